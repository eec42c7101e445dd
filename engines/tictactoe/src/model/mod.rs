//! What is believed about one opponent: the network of seven nodes, and what it has counted.

mod forecast;
mod form;
mod memory;
mod observation;
#[cfg(test)]
mod tests;

pub(crate) use forecast::{Forecast, Habit};
use form::Form;
pub(crate) use memory::beliefs;
pub(crate) use observation::Observation;
use observation::{Pace, Style};

use crate::features::{Deed, KINDS, Region, Situation};
use crate::network::{Case, Network, Variable, normalise};

/// A stranger is taken to see half of the wins and blocks.
const PRIOR_ATTENTION: f64 = 0.5;
/// The imagined moves in each situation, under each tendency.
const PRIOR_MOVES: f64 = 2.0;

/// The probability of each tendency.
pub(crate) type Belief = [f64; Style::ALL.len()];

#[derive(Clone, Copy)]
struct Nodes {
    tendency: Variable,
    situation: Variable,
    first_move: Variable,
    strategy: Variable,
    time_taken: Variable,
    block: Variable,
    build: Variable,
}

impl Nodes {
    fn of_move(&self, situation: Situation, deed: Deed) -> Vec<(Variable, usize)> {
        vec![
            (self.situation, situation as usize),
            (self.strategy, Style::of(deed) as usize),
            (self.block, deed.blocks.into()),
            (self.build, deed.builds.into()),
        ]
    }

    fn of(&self, seen: &Observation) -> Vec<(Variable, usize)> {
        let mut case = self.of_move(seen.situation, seen.deed);
        case.extend(seen.first_move.map(|region| (self.first_move, region as usize)));
        case.extend(seen.pace.map(|pace| (self.time_taken, pace as usize)));
        case
    }
}

#[derive(Clone)]
pub(crate) struct Model {
    network: Network,
    nodes: Nodes,
    /// By situation: the deeds that random moves would have scored in the opponent's place.
    chances: [[f64; KINDS]; Situation::ALL.len()],
    form: Form,
    games: u64,
}

/// For the imagined moves: rough shares of each deed for a random player and for a stranger.
fn prior_shares(situation: Situation) -> [[f64; KINDS]; 2] {
    let (chance, attentive) = match situation {
        Situation::Initial => ([1.0, 0.0, 0.0, 0.0], None),
        Situation::Scarce | Situation::Dense => ([0.5, 0.5, 0.0, 0.0], None),
        Situation::BeforeWin => ([0.8, 0.2, 0.0, 0.0], Some([0.0, 1.0, 0.0, 0.0])),
        Situation::UnderAttack | Situation::Trap => {
            ([0.4, 0.4, 0.1, 0.1], Some([0.0, 0.0, 0.5, 0.5]))
        }
        Situation::AttackedBeforeWin => ([0.6, 0.18, 0.2, 0.02], Some([0.0, 0.9, 0.0, 0.1])),
    };
    let attentive = attentive.unwrap_or(chance);
    let stranger = |kind: usize| chance[kind] + PRIOR_ATTENTION * (attentive[kind] - chance[kind]);
    [chance, std::array::from_fn(stranger)]
}

impl Model {
    /// The model of a stranger.
    pub(crate) fn new() -> Self {
        let mut network = Network::default();
        let styles = Style::ALL.len();
        let tendency = network.add("Strategy_Tendency", styles, &[], 1.0);
        let situation = network.add("Situation", Situation::ALL.len(), &[], 1.0);
        let first_move = network.add("First_move", Region::ALL.len(), &[tendency], 1.0);
        // These three have entries that the rules exclude, so their prior is the imagined moves.
        let strategy = network.add("Strategy", styles, &[tendency, situation], 0.0);
        let block = network.add("Block", 2, &[situation, strategy], 0.0);
        let build = network.add("Build_3", 2, &[strategy, block], 0.0);
        let time_taken = network.add("Time_taken", Pace::NAMES.len(), &[tendency, strategy], 1.0);
        let nodes = Nodes { tendency, situation, first_move, strategy, time_taken, block, build };

        for situation in Situation::ALL {
            let [_, stranger] = prior_shares(situation);
            for (deed, share) in Deed::ALL.into_iter().zip(stranger) {
                for style in Style::ALL {
                    let mut case = nodes.of_move(situation, deed);
                    case.push((tendency, style as usize));
                    network.imagine(&case, PRIOR_MOVES * share);
                }
            }
        }
        Self { network, nodes, chances: Default::default(), form: Form::new(), games: 0 }
    }

    /// Counts the opponent's moves of one game, after scaling the earlier counts by `fade`.
    pub(crate) fn learn(&mut self, moves: &[Observation], fade: f64) {
        let counts = self.network.counts_mut().flat_map(|(_, counts)| counts);
        counts.chain(self.chances.as_flattened_mut()).for_each(|count| *count *= fade);
        self.games = self.games.saturating_add(1);
        self.form.add_game(moves);
        for seen in moves {
            let mut case = self.nodes.of(seen);
            case.push((self.nodes.tendency, self.form.tendency() as usize));
            self.network.learn(&case);
            for (total, chance) in
                self.chances[seen.situation as usize].iter_mut().zip(seen.chances)
            {
                *total += chance;
            }
        }
    }

    fn infer<const N: usize>(&self, query: &[Variable], evidence: &Case) -> [f64; N] {
        let joint = self.network.infer(query, evidence).expect("the prior allows every legal move");
        joint.try_into().expect("the caller knows how many states it asks about")
    }

    /// The opponent's tendency, before any move of this game.
    pub(crate) fn belief(&self) -> Belief {
        self.infer(&[self.nodes.tendency], &[])
    }

    /// The belief after one more move. The moves of a game are independent given the tendency.
    pub(crate) fn revised(&self, belief: Belief, seen: &Observation) -> Belief {
        let prior = self.belief();
        let posterior: Belief = self.infer(&[self.nodes.tendency], &self.nodes.of(seen));
        let mut revised: Belief = std::array::from_fn(|it| belief[it] * posterior[it] / prior[it]);
        normalise(&mut revised).map_or(belief, |()| revised)
    }

    /// How the opponent is expected to move.
    pub(crate) fn forecast(&self, belief: Belief) -> Forecast {
        let Nodes { tendency, first_move, block, build, .. } = self.nodes;
        Situation::ALL.map(|situation| {
            let evidence = [(self.nodes.situation, situation as usize)];
            let mix = |query: &[Variable]| {
                let mut joint =
                    self.network.infer(query, &evidence).expect("any situation can arise");
                let (mut played, kinds) = ([0.0; KINDS], joint.len() / belief.len());
                for (row, weight) in joint.chunks_mut(kinds).zip(belief) {
                    normalise(row);
                    played.iter_mut().zip(row).for_each(|(sum, share)| *sum += weight * *share);
                }
                played
            };
            if situation == Situation::Initial {
                return Habit::fixed(mix(&[tendency, first_move]));
            }
            let ([imagined, _], counted) =
                (prior_shares(situation), self.chances[situation as usize]);
            let mut chance =
                std::array::from_fn(|kind| PRIOR_MOVES * imagined[kind] + counted[kind]);
            normalise(&mut chance);
            Habit::against_chance(mix(&[tendency, block, build]), chance)
        })
    }
}
