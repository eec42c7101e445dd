//! Adds up results, from one run or many, into standings and pairings.

use std::collections::{BTreeMap, HashMap};

use joust_core::Sample;

use super::{FirstMover, Pairing, Standing};
use crate::competition::Evidence;
use crate::job::{PairResult, Usage};
use crate::stats::{Counts, Encounter, Estimate, RatingList, rate};

#[derive(Default)]
struct Account {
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
}

impl Account {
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
struct Meeting {
    engines: [usize; 2],
    /// Losses, draws and wins.
    outcomes: [u64; 3],
    evidence: Evidence,
}

#[derive(Default)]
pub(crate) struct Ledger {
    accounts: Vec<Account>,
    account_of: HashMap<String, usize>,
    meetings: Vec<Meeting>,
    meeting_of: HashMap<[usize; 2], usize>,
    pub(super) games: u64,
    /// Whether the games of a pair were judged against each other.
    pub(super) duplicate: bool,
}

impl Ledger {
    /// Opens an engine's account, if it has none.
    pub(crate) fn enter(&mut self, name: &str) -> usize {
        self.account_of.get(name).copied().unwrap_or_else(|| {
            self.account_of.insert(name.to_owned(), self.accounts.len());
            self.accounts.push(Account { name: name.to_owned(), ..Account::default() });
            self.accounts.len() - 1
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.accounts.iter().map(|account| account.name.as_str())
    }

    /// Adds a result between two different engines. Gives its pairing's index, and its score for
    /// that pairing's first engine.
    pub(crate) fn add(&mut self, mut pair: PairResult) -> (usize, f64) {
        self.duplicate |= pair.duplicate;
        let engines = [self.enter(&pair.names[0]), self.enter(&pair.names[1])];
        for (game, score) in pair.games.iter().zip(pair.game_scores()) {
            self.games += 1;
            for (entrant, points) in [score, 1.0 - score].into_iter().enumerate() {
                let account = &mut self.accounts[engines[entrant]];
                account.games += 1;
                account.points += points;
                account.spend(&game.usage[game.entrant(entrant)]);
            }
            if let Some(entrant) = game.forfeiter() {
                *self.accounts[engines[entrant]]
                    .forfeits
                    .entry(game.termination.name())
                    .or_default() += 1;
            }
            for measure in &game.measures {
                let account = &mut self.accounts[engines[game.entrant(measure.side.index())]];
                account.measures.entry(measure.name.clone()).or_default().add(measure.value);
            }
        }
        let index = *self
            .meeting_of
            .entry([engines[0].min(engines[1]), engines[0].max(engines[1])])
            .or_insert_with(|| {
                self.meetings.push(Meeting { engines, ..Meeting::default() });
                self.meetings.len() - 1
            });
        let meeting = &mut self.meetings[index];
        if meeting.engines != engines {
            pair = pair.reversed();
        }
        pair.game_scores()
            .for_each(|score| meeting.outcomes[((2.0 * score).round() as usize).min(2)] += 1);
        meeting.evidence.add(&pair);
        (index, pair.score)
    }

    pub(super) fn rate(&self, anchor: Option<&str>) -> RatingList {
        let encounter =
            |it: &Meeting| Encounter { engines: it.engines, counts: it.evidence.tally().counts };
        let encounters: Vec<Encounter> = self.meetings.iter().map(encounter).collect();
        rate(
            self.accounts.len(),
            &encounters,
            anchor.and_then(|name| self.account_of.get(name).copied()),
        )
    }

    pub(super) fn name(&self, engine: usize) -> &str {
        &self.accounts[engine].name
    }

    /// Group by group, the best first.
    pub(super) fn standings(&self, ratings: &RatingList) -> Vec<Standing> {
        let ratio = |sum: f64, count: f64| (count > 0.0).then(|| sum / count);
        let members = ratings
            .groups
            .iter()
            .enumerate()
            .flat_map(|(group, it)| it.members.iter().map(move |&engine| (group, engine)));
        let standings = members.map(|(group, engine)| {
            let (account, elo) = (&self.accounts[engine], ratings.elo[engine]);
            Standing {
                engine: account.name.clone(),
                games: account.games,
                score: ratio(account.points, account.games as f64),
                elo: elo.value,
                elo_low: elo.low,
                elo_high: elo.high,
                group,
                oracle: false,
                forfeits: account.forfeits.clone(),
                overruns: account.overruns,
                seconds_per_move: ratio(account.seconds, account.moves),
                nodes_per_move: ratio(account.nodes.0, account.nodes.1),
                measures: account
                    .measures
                    .iter()
                    .filter_map(|(name, mean)| Some((name.clone(), mean.checked_mean()?)))
                    .collect(),
            }
        });
        let mut standings: Vec<Standing> = standings.collect();
        let strength = |it: &Standing| it.elo.or(it.score).unwrap_or(0.0);
        standings.sort_by(|a, b| a.group.cmp(&b.group).then(strength(b).total_cmp(&strength(a))));
        standings
    }

    pub(super) fn pairings(&self) -> Vec<Pairing> {
        let pairing = |meeting: &Meeting| {
            let (tally, [losses, draws, wins]) = (meeting.evidence.tally(), meeting.outcomes);
            let (score, elo, margin) =
                (tally.counts.score(), tally.counts.elo(), Estimate::of_mean(tally.margin));
            let games_per_sample = 1 + u32::from(tally.first_side.total() > 0);
            Pairing {
                engines: meeting.engines.map(|engine| self.name(engine).to_owned()),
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
                nelo: tally.counts.normalized_elo(games_per_sample).value,
                los: tally.counts.los(),
                margin: margin.value,
                margin_low: margin.low,
                margin_high: margin.high,
                replays: meeting.evidence.replays(),
            }
        };
        self.meetings.iter().map(pairing).collect()
    }

    pub(super) fn first_mover(&self) -> Option<FirstMover> {
        let counts = self
            .meetings
            .iter()
            .fold(Counts::default(), |sum, it| sum.merged(it.evidence.tally().first_side));
        let elo = counts.elo();
        (counts.total() > 0).then(|| FirstMover {
            score: counts.score().value,
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
        })
    }
}
