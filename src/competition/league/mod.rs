//! A standing rating list, which plays until every rating is known well enough.
//!
//! It plays in batches. Each is chosen from all results before it and from nothing else, so the
//! games are the same at any concurrency.

mod groups;
mod planning;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use joust_core::Seed;

use super::evidence::Room;
use super::meetings::Meetings;
use super::{Competition, Evidence, Phase, Played};
use crate::history::{History, LeagueState, Outcome};
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::plan::{Definition, Measuring, Players, Rotation, Seating};
use crate::stats::{Anchor, Scale, Solved};

#[derive(Default)]
struct Pairing {
    evidence: Evidence,
    next_round: u64,
    /// What its book could still add when the batch was chosen, if there is a limit.
    room: Option<Room>,
}

#[derive(Default)]
pub(super) struct League {
    /// Those that play, and then the retired.
    names: Vec<String>,
    number_of: HashMap<String, usize>,
    active: usize,
    withdrawn: Vec<usize>,
    anchors: Vec<Anchor>,
    precision: f64,
    most_pairs: u64,
    measuring: Measuring,
    seed: Seed,
    /// Each with its engines in the order of their names.
    pairings: BTreeMap<[usize; 2], Pairing>,
    played: Rc<Played>,
    players: Players,
    /// Where jobs are groups of engines: how often each two have met, and the next round that no job has had.
    meetings: Meetings,
    round: u64,
    /// The engines and rounds of this batch's jobs that are not handed out yet.
    queue: VecDeque<(Vec<usize>, u64)>,
    in_play: u64,
    /// The pairs from before the schedule last changed, and those since.
    inherited: u64,
    recorded: u64,
    /// The widest interval when the batch was chosen, as a multiple of the one wanted.
    widest: Option<f64>,
    /// The pairs that were recorded then.
    batch_start: u64,
}

impl League {
    pub(super) fn new(definition: &Definition, history: &History, precision: f64) -> Self {
        let names: Vec<String> =
            history.all_engines(definition).map(|engine| engine.name.clone()).collect();
        let number_of: HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
        let mut given = definition.given_ratings();
        if given.is_empty() {
            given.extend(history.inherited_anchor.clone().map(|anchor| (anchor, 0.0)));
        }
        let anchor = |(name, rating)| Some(Anchor { engine: *number_of.get(&name)?, rating });
        Self {
            anchors: given.into_iter().filter_map(anchor).collect(),
            players: definition.players,
            meetings: Meetings::new(if definition.players.is_head_to_head() {
                0
            } else {
                names.len()
            }),
            names,
            number_of,
            active: definition.engines.len(),
            precision,
            most_pairs: definition.schedule.pairs,
            measuring: definition.measuring,
            seed: definition.seed,
            ..Self::default()
        }
    }

    fn learn(&mut self, pair: &PairResult) {
        for duel in pair.duels() {
            let engines = duel.entrants.map(|entrant| self.number_of[&pair.entrants[entrant].name]);
            let in_order = self.in_order(engines);
            if engines.iter().all(|engine| !self.withdrawn.contains(engine)) {
                let duel = if engines == in_order { duel } else { duel.reversed() };
                self.pairings.entry(in_order).or_default().evidence.add(&duel);
            }
        }
    }

    /// The results that `pairs` still allows.
    fn unspent(&self) -> u64 {
        self.most_pairs.saturating_sub(self.inherited + self.recorded)
    }

    /// The results that this batch still lacks.
    fn rest_of_batch(&self) -> u64 {
        self.in_play + self.queue.len() as u64
    }

    fn plays(&self, engine: usize) -> bool {
        engine < self.active && !self.withdrawn.contains(&engine)
    }

    fn in_order(&self, [one, other]: [usize; 2]) -> [usize; 2] {
        if self.names[one] < self.names[other] { [one, other] } else { [other, one] }
    }

    fn scale(&self) -> Scale {
        let margins = self.pairings.values().map(|pairing| pairing.evidence.largest_margin());
        self.measuring.scale(margins.fold(0.0, f64::max))
    }

    fn room(&self, engines: [usize; 2]) -> Option<Room> {
        self.pairings.get(&self.in_order(engines))?.room
    }

    /// Whether two engines both play, and another pair of theirs could be new evidence.
    fn may_meet(&self, engines: [usize; 2]) -> bool {
        engines.iter().all(|&engine| self.plays(engine))
            && !self.room(engines).is_some_and(Room::is_used_up)
    }

    /// Adds so many pairs to the batch.
    fn enqueue(&mut self, engines: [usize; 2], mut pairs: u64) {
        let engines = self.in_order(engines);
        while pairs > 0 {
            let next_round = &mut self.pairings.entry(engines).or_default().next_round;
            let round = std::mem::replace(next_round, *next_round + 1);
            let names = engines.map(|engine| &*self.names[engine]);
            if !(self.players.is_head_to_head() && self.played.has(names, round)) {
                self.queue.push_back((engines.into(), round));
                pairs -= 1;
            }
        }
    }
}

impl Competition for League {
    fn inherit(&mut self, pair: &PairResult) {
        self.learn(pair);
        self.inherited += 1;
        self.inherit_group(pair);
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.played = Rc::clone(played);
        self.plan_batch()
    }

    fn next(&mut self) -> Option<Matchup> {
        if self.in_play == self.unspent() {
            return None;
        }
        let (engines, round) = self.queue.pop_front()?;
        self.in_play += 1;
        let entrants = Vec::from_iter(engines.iter().map(|&own| Entrant::plain(&self.names[own])));
        let rotation = Rotation { seating: Seating::Swap, players: self.players, field: 0 };
        Some(Matchup::new(entrants, rotation, Stage::Main, round))
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.learn(pair);
        self.in_play -= 1;
        self.recorded += 1;
        if self.rest_of_batch() == 0 { self.plan_batch() } else { Ok(()) }
    }

    fn remaining(&self) -> u64 {
        if self.rest_of_batch() == 0 { 0 } else { self.unspent() }
    }

    fn expected(&self) -> u64 {
        // An interval narrows with the square root of the pairs.
        let in_all = self.widest.map_or(0.0, |widest| self.batch_start as f64 * widest * widest);
        let to_narrow = (in_all as u64).saturating_sub(self.recorded);
        self.rest_of_batch().max(to_narrow).min(self.remaining())
    }

    // Most pairings play few pairs. If each began at the book's start, all would play the same few.
    fn opening(&self, matchup: &Matchup) -> u64 {
        let own = matchup.entrants.iter().fold(self.seed, |seed, it| seed.labelled(&it.name));
        (own.0 >> 32) + matchup.round
    }

    fn withdraw(&mut self, engine: &str) {
        let engine = self.number_of[engine];
        self.withdrawn.push(engine);
        self.pairings.retain(|engines, _| !engines.contains(&engine));
        self.anchors.retain(|anchor| anchor.engine != engine);
    }

    fn outcome(&self) -> Solved<Outcome> {
        Ok(Outcome::League(LeagueState {
            precision: self.precision,
            capped: self.unspent() == 0 && !self.queue.is_empty(),
            anchor: self.anchors.first().map(|anchor| self.names[anchor.engine].clone()),
        }))
    }

    fn phase(&self) -> Option<Phase> {
        Some(Phase::Narrowing { widest: self.widest? * self.precision, wanted: self.precision })
    }
}

#[cfg(test)]
mod tests;
