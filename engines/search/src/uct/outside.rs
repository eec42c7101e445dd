//! UCT for a game whose rules are a program, and which may have any number of seats, chance and
//! moves that are made at once.
//!
//! Each seat plays for its own result. A node has a child for each outcome of a turn that has been
//! seen, chance included. Seats that move at once choose by their own figures, unaware of each other.

use std::collections::HashMap;

use joust_core::erased::{OutsideBot, OutsideRules, RulesFailed, Simulated, Simulation};
use joust_core::{Decision, Generator, Invalid, Options, Request, Seed, Thought};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};

use super::{ABOUT, NAME, Settings};

/// A playout crosses a pipe several times, so a limit that is meant for others would take minutes.
const PLAYOUT_CEILING: Option<u64> = Some(1000);
/// The tree stops growing at about 50 MiB; the playouts go on from its leaves.
const MOST_MOVES_IN_TREE: usize = 1 << 19;

/// Adds the `uct` bot, which refuses to play if the game `is_hidden`.
pub fn add_to(rules: OutsideRules, is_hidden: bool) -> OutsideRules {
    let build = move |options: &Options| {
        if is_hidden {
            return Err(Invalid::new(
                "`uct` searches the whole state, so it cannot play a game with hidden information; \
                 `random` can",
            ));
        }
        Ok(Uct(Settings::new(options, PLAYOUT_CEILING)))
    };
    rules.with_bot(NAME, ABOUT, Settings::options(PLAYOUT_CEILING), build)
}

struct Uct(Settings);

/// What has come of one move.
#[derive(Clone, Default)]
struct Tally {
    visits: u32,
    /// The playouts that reached the end of the game. The others count as ties.
    finished: u32,
    /// The sum of the mover's results in those.
    total: f64,
}

/// The moves of one seat in one state.
struct Choice {
    seat: usize,
    visits: u32,
    moves: Vec<Tally>,
}

struct Search<'a> {
    settings: &'a Settings,
    /// For the key of each state, a choice for each seat that moves there.
    tree: HashMap<Seed, Vec<Choice>>,
    moves_in_tree: usize,
    /// The worst and the best result so far, which count as 0 and 1.
    worst: f64,
    best: f64,
}

impl OutsideBot for Uct {
    fn choose(
        &mut self,
        game: &mut dyn Simulation,
        request: &Request,
        generator: &mut Generator,
    ) -> Result<Decision<String>, RulesFailed> {
        let budget = self.0.budget(*request);
        let mut search = Search {
            settings: &self.0,
            tree: HashMap::new(),
            moves_in_tree: 0,
            worst: f64::INFINITY,
            best: f64::NEG_INFINITY,
        };
        let count = game.legal_moves().len();
        let mut playouts = 0;
        let mut root = None;
        while count > 1 && budget.allows_more_than(playouts) {
            root = search.iterate(game, generator)?;
            playouts += 1;
        }
        let index = match root {
            Some(key) => search.pick(&search.tree[&key], game.seat(), generator),
            None => generator.random_range(0..count as u32) as usize,
        };
        let thought = Thought { nodes: Some(playouts), ..Thought::default() };
        Ok(Decision { choice: Some(game.legal_moves()[index].clone()), thought })
    }
}

impl Search<'_> {
    /// Goes down to a new state, plays it out, and credits the result to the moves on the way.
    /// Gives the key of the root.
    fn iterate(
        &mut self,
        game: &mut dyn Simulation,
        generator: &mut Generator,
    ) -> Result<Option<Seed>, RulesFailed> {
        let mut state = game.restart(Seed(generator.next_u64()))?;
        let mut path: Vec<(Seed, Vec<usize>)> = Vec::new();
        while let Simulated::Turn { key, movers } = state {
            let is_new = !self.tree.contains_key(&key);
            if is_new && self.moves_in_tree < MOST_MOVES_IN_TREE {
                self.expand(key, &movers);
            }
            // A new state other than the root is only played out.
            if is_new && !path.is_empty() {
                state = game.play_out(generator)?;
                break;
            }
            let choices = self.tree[&key].iter();
            let moves: Vec<usize> = choices.map(|choice| self.select(choice, generator)).collect();
            state = game.play(&moves)?;
            path.push((key, moves));
        }
        match &state {
            Simulated::Over(results) => self.credit(&path, Some(results)),
            Simulated::Turn { .. } => self.credit(&path, None),
        }
        Ok(path.first().map(|(key, _)| *key))
    }

    fn expand(&mut self, key: Seed, movers: &[(usize, usize)]) {
        let choice =
            |&(seat, count)| Choice { seat, visits: 0, moves: vec![Tally::default(); count] };
        self.tree.insert(key, movers.iter().map(choice).collect());
        self.moves_in_tree += movers.iter().map(|(_, count)| count).sum::<usize>();
    }

    fn credit(&mut self, path: &[(Seed, Vec<usize>)], results: Option<&[f64]>) {
        for &result in results.unwrap_or_default() {
            self.worst = self.worst.min(result);
            self.best = self.best.max(result);
        }
        for (key, moves) in path {
            for (choice, &index) in self.tree.get_mut(key).into_iter().flatten().zip(moves) {
                choice.visits += 1;
                let tally = &mut choice.moves[index];
                tally.visits += 1;
                if let Some(results) = results {
                    tally.finished += 1;
                    tally.total += results[choice.seat];
                }
            }
        }
    }

    /// A move's mean result, between 0 and 1.
    fn mean(&self, tally: &Tally) -> f64 {
        if self.best <= self.worst || tally.visits == 0 {
            return 0.5;
        }
        let gained = tally.total - self.worst * f64::from(tally.finished);
        let ties = f64::from(tally.visits - tally.finished);
        (gained / (self.best - self.worst) + ties / 2.0) / f64::from(tally.visits)
    }

    /// A move that is not yet tried, or else the one with the highest upper confidence bound.
    /// Ties are broken at random, or seats that move at once would stay in step.
    fn select(&self, choice: &Choice, generator: &mut Generator) -> usize {
        let log_visits = libm::log(choice.visits.into());
        let bound = |tally: &Tally| match tally.visits {
            0 => f64::INFINITY,
            visits => self.settings.upper_bound(self.mean(tally), visits.into(), log_visits),
        };
        let bounds: Vec<f64> = choice.moves.iter().map(bound).collect();
        let highest = bounds.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let best = (0..bounds.len()).filter(|&index| bounds[index] == highest);
        best.choose(generator).unwrap_or(0)
    }

    /// The most visited move. Where seats move at once a fixed choice could be exploited, so each
    /// move is then as likely as it was visited.
    fn pick(&self, root: &[Choice], seat: usize, generator: &mut Generator) -> usize {
        let own =
            root.iter().find(|choice| choice.seat == seat).expect("the seat asked is to move");
        let moves: Vec<(usize, &Tally)> = own.moves.iter().enumerate().collect();
        let picked = if root.len() > 1 {
            moves.choose_weighted(generator, |(_, tally)| tally.visits).ok()
        } else {
            moves.iter().max_by(|(_, one), (_, other)| {
                one.visits.cmp(&other.visits).then(self.mean(one).total_cmp(&self.mean(other)))
            })
        };
        picked.map_or(0, |&(index, _)| index)
    }
}
