//! Adds up results, from one run or many, into standings and pairings.

use std::collections::{BTreeMap, HashMap};

use joust_core::{Sample, Termination};

use super::pairing::{Judge, KnownScores};
use super::{Pairing, Standing};
use crate::competition::{Evidence, Stakes, field};
use crate::job::{PairResult, Usage};
use crate::stats::{Field, Scale, Solved};

#[derive(Default)]
struct EngineTotals {
    name: String,
    games: u64,
    points: f64,
    forfeits: BTreeMap<&'static str, u64>,
    overruns: u64,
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
    /// Losses, draws and wins.
    outcomes: [u64; 3],
    evidence: Evidence,
}

#[derive(Default)]
pub(crate) struct Totals {
    engines: Vec<EngineTotals>,
    engine_index: HashMap<String, usize>,
    pairings: Vec<PairingTotals>,
    pairing_index: HashMap<[usize; 2], usize>,
    pub(super) games: u64,
    /// Whether the games of a pair were judged against each other.
    pub(crate) duplicate: bool,
    /// Whether any margin is that of games which were not.
    has_plain_margins: bool,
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

    /// Adds a result between two different engines. Gives its pairing's index, and its score for
    /// that pairing's first engine.
    pub(crate) fn add(&mut self, mut pair: PairResult) -> (usize, f64) {
        self.duplicate |= pair.duplicate;
        self.has_plain_margins |= !pair.duplicate && pair.margin.is_some();
        let engines = pair.names().map(|name| self.enter(name));
        for (game, score) in pair.games.iter().zip(pair.game_scores()) {
            self.games += 1;
            for seat in &game.seats {
                let own = &mut self.engines[engines[seat.entrant]];
                own.games += 1;
                own.points += [score, 1.0 - score][seat.entrant];
                own.cut_short += u64::from(game.termination != Termination::Normal);
                own.spend(&seat.usage);
            }
            if let Some(entrant) = game.forfeiter() {
                *self.engines[engines[entrant]]
                    .forfeits
                    .entry(game.termination.name())
                    .or_default() += 1;
            }
            for measure in &game.measures {
                let own = &mut self.engines[engines[game.seats[measure.side.index()].entrant]];
                own.measures.entry(measure.name.clone()).or_default().add(measure.value);
            }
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
            pair = pair.reversed();
        }
        pair.count_games(&mut met.outcomes);
        met.evidence.add(&pair);
        (index, pair.score)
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
        let own = &self.engines[engine];
        (own.games > 0).then(|| own.points / own.games as f64)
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
            group,
            forfeits: own.forfeits.clone(),
            overruns: own.overruns,
            seconds_per_move: ratio(own.seconds, own.moves),
            nodes_per_move: ratio(own.nodes.0, own.nodes.1),
            measures: means.collect(),
            ..Standing::default()
        }
    }

    pub(super) fn pairings(&self, judge: &Judge) -> Solved<Vec<Pairing>> {
        let mut known = KnownScores::default();
        let pairing = |met: &PairingTotals| {
            let names = met.engines.map(|engine| self.name(engine).to_owned());
            judge.pairing(names, met.outcomes, &met.evidence, &mut known)
        };
        self.pairings.iter().map(pairing).collect()
    }
}
