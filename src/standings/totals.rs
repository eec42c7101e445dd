//! Adds up results, from one run or many, into standings and pairings.

use std::collections::{BTreeMap, HashMap};

use joust_core::{Sample, Termination};
use smallvec::SmallVec;

use super::pairing::{Judge, KnownScores};
use super::points::OwnPoints;
use super::seating::Seating;
use super::{Pairing, Standing};
use crate::competition::{Evidence, Stakes, field};
use crate::job::{Duel, GameResult, PairResult, Usage};
use crate::plan::Players;
use crate::stats::{Estimate, Field, Scale, Solved};

/// The comparisons of an engine's seats with those of others. Head to head, each is a game.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcomes {
    /// Losses, draws and wins.
    pub(super) counts: [u64; 3],
    sum: f64,
}

impl Outcomes {
    fn add(&mut self, duel: &Duel) {
        self.counts = std::array::from_fn(|index| self.counts[index] + duel.outcomes[index]);
        self.sum += duel.score * duel.outcomes.iter().sum::<u64>() as f64;
    }

    pub(super) fn score(self) -> Option<f64> {
        let count: u64 = self.counts.iter().sum();
        (count > 0).then(|| self.sum / count as f64)
    }
}

#[derive(Default)]
struct EngineTotals {
    name: String,
    games: u64,
    score: Outcomes,
    points: OwnPoints,
    forfeits: BTreeMap<&'static str, u64>,
    overruns: u64,
    retries: u64,
    illegal_retries: u64,
    moves: f64,
    seconds: f64,
    /// The nodes reported, and the moves of the games that reported any.
    nodes: (f64, f64),
    measures: BTreeMap<String, Sample>,
    /// The games that did not end by the rules, and so lack the game's own measures.
    cut_short: u64,
}

impl EngineTotals {
    /// Whether games that were cut short are missing from a measure. A bot's counts are in all games.
    fn is_partial(&self, measure: &Sample) -> bool {
        self.cut_short > 0 && measure.count() < self.games
    }

    fn spend(&mut self, usage: &Usage) {
        self.overruns += u64::from(usage.overruns);
        self.retries += u64::from(usage.retries);
        self.illegal_retries += u64::from(usage.illegal_retries);
        self.moves += f64::from(usage.moves);
        self.seconds += usage.seconds;
        if let Some(nodes) = usage.nodes {
            self.nodes = (self.nodes.0 + nodes, self.nodes.1 + f64::from(usage.moves));
        }
    }
}

#[derive(Default)]
struct PairingTotals {
    engines: [usize; 2],
    outcomes: Outcomes,
    evidence: Evidence,
}

#[derive(Default)]
pub(crate) struct Totals {
    engines: Vec<EngineTotals>,
    engine_index: HashMap<String, usize>,
    pairings: Vec<PairingTotals>,
    pairing_index: HashMap<[usize; 2], usize>,
    pub(super) games: u64,
    pub(crate) players: Players,
    /// Whether the games of a pair were judged against each other.
    pub(crate) duplicate: bool,
    /// Whether any margin is that of games which were not.
    has_plain_margins: bool,
    pub(super) seating: Seating,
}

impl Totals {
    /// Adds an engine, unless it is known.
    pub(crate) fn enter(&mut self, name: &str) -> usize {
        self.engine_index.get(name).copied().unwrap_or_else(|| {
            self.engine_index.insert(name.to_owned(), self.engines.len());
            self.engines.push(EngineTotals { name: name.to_owned(), ..EngineTotals::default() });
            self.engines.len() - 1
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.engines.iter().map(|own| own.name.as_str())
    }

    /// Adds a result of different engines. Gives the index of its first pairing, and its score for
    /// that pairing's first engine.
    pub(crate) fn add(&mut self, pair: &PairResult) -> Option<(usize, f64)> {
        self.add_among(pair, |_| true)
    }

    /// Adds what a result says of the engines that count, unless fewer than two do.
    pub(crate) fn add_among(
        &mut self,
        pair: &PairResult,
        counts: impl Fn(&str) -> bool,
    ) -> Option<(usize, f64)> {
        pair.entrants.iter().filter(|entrant| counts(&entrant.name)).nth(1)?;
        let engines =
            pair.entrants.iter().map(|own| counts(&own.name).then(|| self.enter(&own.name)));
        let engines: SmallVec<[Option<usize>; 4]> = engines.collect();
        self.players = pair.players;
        self.duplicate |= pair.duplicate;
        self.has_plain_margins |= !pair.duplicate && pair.margin.is_some();
        for game in &pair.games {
            self.add_game(game, pair, &engines);
        }
        if let [only] = &pair.games[..]
            && !pair.players.is_head_to_head()
            && !pair.has_unknown_sides
            && let Some(lineup) = only.seats.iter().map(|seat| engines[seat.entrant]).collect()
        {
            self.seating.add(only, lineup);
        }
        let mut first = None;
        for duel in pair.duels() {
            if let [Some(one), Some(other)] = duel.entrants.map(|entrant| engines[entrant]) {
                let added = self.add_duel([one, other], duel);
                first.get_or_insert(added);
            }
        }
        first
    }

    /// `engines` has the number of each of the pair's entrants that counts.
    fn add_game(&mut self, game: &GameResult, pair: &PairResult, engines: &[Option<usize>]) {
        self.games += u64::from(game.seats.iter().any(|seat| engines[seat.entrant].is_some()));
        for (index, seat) in game.seats.iter().enumerate() {
            let Some(engine) = engines[seat.entrant] else { continue };
            let own = &mut self.engines[engine];
            own.spend(&seat.usage);
            own.points.add(seat, game, pair);
            let is_first_of_its_seats =
                game.seats[..index].iter().all(|earlier| earlier.entrant != seat.entrant);
            if is_first_of_its_seats {
                own.games += 1;
                own.cut_short += u64::from(game.termination != Termination::Normal);
            }
        }
        for (entrant, kind) in game.forfeiters() {
            let Some(engine) = engines[entrant] else { continue };
            *self.engines[engine].forfeits.entry(kind.name()).or_default() += 1;
        }
        for measure in &game.measures {
            if let Some(engine) = engines[game.seats[measure.side.index()].entrant] {
                let own = &mut self.engines[engine];
                own.measures.entry(measure.name.clone()).or_default().add(measure.value);
            }
        }
    }

    fn add_duel(&mut self, engines: [usize; 2], mut duel: Duel) -> (usize, f64) {
        if !duel.is_between_challengers() {
            self.engines[engines[0]].score.add(&duel);
            self.engines[engines[1]].score.add(&duel.reversed());
        }
        let index = *self
            .pairing_index
            .entry([engines[0].min(engines[1]), engines[0].max(engines[1])])
            .or_insert_with(|| {
                self.pairings.push(PairingTotals { engines, ..PairingTotals::default() });
                self.pairings.len() - 1
            });
        let met = &mut self.pairings[index];
        if met.engines != engines {
            duel = duel.reversed();
        }
        met.outcomes.add(&duel);
        met.evidence.add(&duel);
        (index, duel.score)
    }

    /// What a seat that was given up counts for: the least points that the rules allow, or that were seen.
    fn worst_points(&self) -> Option<f64> {
        let seen = self.engines.iter().filter_map(|own| own.points.least()).reduce(f64::min)?;
        Some(self.players.points_range.map_or(seen, |[least, _]| least))
    }

    /// An engine's mean points in a game of one seat.
    pub(super) fn points_alone(&self, engine: usize) -> Solved<Estimate> {
        let Some(worst) = self.worst_points() else { return Ok(Estimate::default()) };
        self.engines[engine].points.estimate(worst, self.players.points_range)
    }

    /// Whether some margins are of pairs and others of single games, which have another unit.
    pub(crate) fn has_mixed_margins(&self) -> bool {
        self.duplicate && self.has_plain_margins
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.engine_index.get(name).copied()
    }

    pub(super) fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        self.pairings.iter().map(|met| &met.evidence)
    }

    /// All of an engine's results by both measures, if margins have a say beside scores.
    pub(super) fn stakes(&self, engine: usize, judge: &Judge) -> Option<Stakes> {
        let own = self.pairings.iter().filter(|met| met.engines.contains(&engine));
        let stakes = own.filter_map(|met| {
            let stakes = judge.stakes(&met.evidence)?;
            Some(if met.engines[0] == engine { stakes } else { stakes.reversed() })
        });
        stakes.reduce(Stakes::merged)
    }

    pub(super) fn field(&self, scale: Scale) -> Field {
        let pairings = self.pairings.iter().map(|met| (met.engines, &met.evidence));
        field(self.engines.len(), pairings, scale)
    }

    pub(super) fn score(&self, engine: usize) -> Option<f64> {
        self.engines[engine].score.score()
    }

    /// The engines whose measures would be means over some of their games only.
    pub(super) fn with_partial_measures(&self) -> Vec<String> {
        let partial =
            self.engines.iter().filter(|own| own.measures.values().any(|it| own.is_partial(it)));
        partial.map(|own| own.name.clone()).collect()
    }

    pub(super) fn name(&self, engine: usize) -> &str {
        &self.engines[engine].name
    }

    /// An engine's line without a score or a rating.
    pub(super) fn unrated(&self, engine: &str, group: usize) -> Standing {
        let ratio = |sum: f64, count: f64| (count > 0.0).then(|| sum / count);
        let unknown = EngineTotals::default();
        let own = self.engine_index.get(engine).map_or(&unknown, |&index| &self.engines[index]);
        let means = own
            .measures
            .iter()
            .filter(|(_, measure)| !own.is_partial(measure))
            .filter_map(|(name, mean)| Some((name.clone(), mean.checked_mean()?)));
        Standing {
            engine: engine.to_owned(),
            games: own.games,
            points: self.worst_points().and_then(|worst| own.points.mean(worst)),
            group,
            forfeits: own.forfeits.clone(),
            overruns: own.overruns,
            retries: own.retries,
            illegal_retries: own.illegal_retries,
            nodes: (own.nodes != (0.0, 0.0)).then_some(own.nodes.0 as u64),
            seconds_per_move: ratio(own.seconds, own.moves),
            nodes_per_move: ratio(own.nodes.0, own.nodes.1),
            measures: means.collect(),
            ..Standing::default()
        }
    }

    pub(super) fn pairings(&self, judge: &Judge) -> Solved<Vec<Pairing>> {
        let mut known = KnownScores::default();
        let of_seats = self.seating.leads(judge.scale);
        let pairing = |met: &PairingTotals| {
            let of_seats = of_seats.get(&met.engines).copied().unwrap_or(0.0);
            let names = met.engines.map(|engine| self.name(engine).to_owned());
            judge.pairing(names, met.outcomes, &met.evidence, of_seats, &mut known)
        };
        self.pairings.iter().map(pairing).collect()
    }
}
