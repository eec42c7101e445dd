//! A league of a game that is not two seats against each other. It chooses pairings as any league
//! does, and then seats as many of them together as it can.

use std::collections::BTreeMap;

use super::League;
use crate::job::PairResult;

impl League {
    pub(super) fn inherit_group(&mut self, pair: &PairResult) {
        if !self.players.is_head_to_head() {
            let engines = pair.entrants.iter().map(|entrant| self.number_of[&entrant.name]);
            self.meetings.add(&Vec::from_iter(engines));
            self.round = self.round.max(pair.round + 1);
        }
    }

    /// Turns the pairings in the queue into groups in which they all meet.
    pub(super) fn form_groups(&mut self) {
        if self.players.is_head_to_head() {
            return;
        }
        let playing = Vec::from_iter((0..self.active).filter(|&engine| self.plays(engine)));
        let size = self.players.group_size(playing.len());
        let key = |one: usize, other: usize| [one.min(other), one.max(other)];
        let chosen = Vec::from_iter(self.queue.drain(..).map(|(two, _)| key(two[0], two[1])));
        let mut wanted = BTreeMap::new();
        chosen.iter().for_each(|&pairing| *wanted.entry(pairing).or_insert(0_u64) += 1);
        for pairing in chosen {
            let is_wanted = |pairing| wanted.get(&pairing).is_some_and(|&times| times > 0);
            if !is_wanted(pairing) {
                continue;
            }
            let served = |group: &[usize], engine| {
                group.iter().filter(|&&member| is_wanted(key(member, engine))).count()
            };
            let group = self.meetings.fill(pairing.into(), size, &playing, self.round, served);
            for (place, &one) in group.iter().enumerate() {
                for &other in &group[place + 1..] {
                    wanted.entry([one, other]).and_modify(|times| *times = times.saturating_sub(1));
                }
            }
            self.meetings.add(&group);
            self.queue.push_back((group, self.round));
            self.round += 1;
        }
    }
}
