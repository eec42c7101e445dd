//! How often each two engines have shared a job, and the groups that even that out.

use std::cmp::Reverse;

use joust_core::Seed;

#[derive(Default)]
pub(super) struct Meetings {
    /// By both engines' numbers.
    counts: Vec<Vec<u64>>,
    /// All the meetings of each engine.
    totals: Vec<u64>,
}

impl Meetings {
    pub(super) fn new(engines: usize) -> Self {
        Self { counts: vec![vec![0; engines]; engines], totals: vec![0; engines] }
    }

    pub(super) fn between(&self, [one, other]: [usize; 2]) -> u64 {
        self.counts[one][other]
    }

    pub(super) fn add(&mut self, group: &[usize]) {
        for &one in group {
            for &other in group.iter().filter(|&&other| other != one) {
                self.counts[one][other] += 1;
                self.totals[one] += 1;
            }
        }
    }

    /// Fills a group up to a size from these engines, and gives it in the order of their numbers.
    /// Each further one is the most `wanted` beside the group so far, and then the one that has met it least.
    pub(super) fn fill(
        &self,
        mut group: Vec<usize>,
        size: usize,
        engines: &[usize],
        round: u64,
        wanted: impl Fn(&[usize], usize) -> usize,
    ) -> Vec<usize> {
        if size >= engines.len() {
            group.extend(engines);
        }
        while group.len() < size.min(engines.len()) {
            let order = |&engine: &usize| {
                let met: u64 = group.iter().map(|&member| self.between([member, engine])).sum();
                let lot = Seed(round).numbered(engine as u64).0;
                (Reverse(wanted(&group, engine)), met, self.totals[engine], lot)
            };
            let outside = engines.iter().copied().filter(|engine| !group.contains(engine));
            let Some(next) = outside.min_by_key(order) else { break };
            group.push(next);
        }
        group.sort_unstable();
        group.dedup();
        group
    }
}
