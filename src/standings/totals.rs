//! Adds up results, from one run or many, into standings and pairings.

use std::collections::{BTreeMap, HashMap};

use joust_core::{Sample, Termination};

use super::{FirstMover, Pairing, Standing};
use crate::competition::Evidence;
use crate::job::{PairResult, Usage};
use crate::stats::{Anchor, Counts, Encounter, Estimate, RatingList, Solved, elo_of, rate};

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
    pub(super) duplicate: bool,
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

    pub(super) fn rate(
        &self,
        given: &[(String, f64)],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<RatingList> {
        let encounter = |met: &PairingTotals| Encounter {
            engines: met.engines,
            counts: met.evidence.tally().counts,
        };
        let encounters: Vec<Encounter> = self.pairings.iter().map(encounter).collect();
        let anchors = given.iter().filter_map(|(name, elo)| {
            Some(Anchor { engine: *self.engine_index.get(name)?, elo: *elo })
        });
        rate(self.engines.len(), &encounters, &anchors.collect::<Vec<_>>(), progress)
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

    /// Group by group, the best first.
    pub(super) fn standings(&self, ratings: &RatingList) -> Vec<Standing> {
        let members =
            ratings.groups.iter().enumerate().flat_map(|(group, rated)| {
                rated.members.iter().map(move |&engine| (group, engine))
            });
        let standings = members.map(|(group, engine)| {
            let (own, elo) = (&self.engines[engine], ratings.elo[engine]);
            Standing {
                score: (own.games > 0).then(|| own.points / own.games as f64),
                elo: elo.value,
                elo_low: elo.low,
                elo_high: elo.high,
                ..self.unrated(&own.name, group)
            }
        });
        let mut standings: Vec<Standing> = standings.collect();
        // Equal ratings keep the order of entry. The fit leaves them equal only up to its rounding.
        let strength = |standing: &Standing| standing.elo.or(standing.score).unwrap_or(0.0);
        standings.sort_by_key(|own| (own.group, -(1e6 * strength(own)).round() as i64));
        standings
    }

    pub(super) fn pairings(&self) -> Solved<Vec<Pairing>> {
        // A large field has few different results, and an interval takes a search.
        let mut known = HashMap::new();
        let pairing = |met: &PairingTotals| {
            let (tally, [losses, draws, wins]) = (met.evidence.tally(), met.outcomes);
            let (counts, games_per_sample) =
                (tally.counts, 1 + u32::from(tally.first_side.total() > 0));
            let (score, nelo, los) =
                (*known.entry((counts, games_per_sample)).or_insert_with(|| {
                    Ok((
                        counts.score()?,
                        counts.normalized_elo(games_per_sample)?.value,
                        counts.los()?,
                    ))
                }))?;
            let elo = score.map(elo_of);
            // Games that were resigned, adjudicated or forfeited are no fair sample, and nor are the rest.
            let margin = if tally.margin.count() == counts.total() {
                Estimate::of_mean(tally.margin)
            } else {
                Estimate::default()
            };
            let stronger =
                [score.low > Some(0.5), score.high < Some(0.5)].iter().position(|&shown| shown);
            let to_settle = counts.samples_to_settle().filter(|_| stronger.is_none());
            Ok(Pairing {
                engines: met.engines.map(|engine| self.name(engine).to_owned()),
                wins,
                draws,
                losses,
                score: Some((wins as f64 + draws as f64 / 2.0) / (wins + draws + losses) as f64),
                score_low: score.low,
                score_high: score.high,
                pentanomial: tally.counts.0,
                elo: elo.value,
                elo_low: elo.low,
                elo_high: elo.high,
                nelo,
                los,
                margin: margin.value,
                margin_low: margin.low,
                margin_high: margin.high,
                replays: met.evidence.replays(),
                stronger: stronger.map(|side| self.name(met.engines[side]).to_owned()),
                margins: tally.margin.count(),
                pairs_to_settle: to_settle
                    .map(|pairs| (pairs as u64).saturating_sub(counts.total()).max(1)),
            })
        };
        self.pairings.iter().map(pairing).collect()
    }

    pub(super) fn first_mover(&self) -> Solved<Option<FirstMover>> {
        let counts = self
            .pairings
            .iter()
            .fold(Counts::default(), |sum, met| sum.merged(met.evidence.tally().first_side));
        let score = counts.score()?;
        let elo = score.map(elo_of);
        Ok((counts.total() > 0).then_some(FirstMover {
            score: score.value,
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
        }))
    }
}
