//! Whether a list shows one engine to be stronger than each of the others.

use super::{Field, FirstMove, RatingList};
use crate::stats::{Solved, VerdictRule};

impl RatingList {
    /// The engine that is stronger than each of the others, if the results show one to be.
    pub(crate) fn winner(&self, field: &Field, rule: VerdictRule) -> Solved<Option<usize>> {
        if let Some(pairing) = field.only_pairing() {
            return Ok(pairing.clear_result(rule)?.map(|[winner, _]| winner));
        }
        let Some(leader) = self.leader_of_top_group(field, rule)? else { return Ok(None) };
        for pairing in field.pairings.iter().filter(|pairing| pairing.engines.contains(&leader)) {
            // Even a match that the leader had to play from one side only speaks against it.
            let ahead = pairing.samples.stronger(VerdictRule::Fixed)?;
            if ahead.is_some_and(|index| pairing.engines[index] != leader) {
                return Ok(None);
            }
        }
        Ok(self.is_ahead_of_other_groups(leader, field, rule)?.then_some(leader))
    }

    fn leader_of_top_group(&self, field: &Field, rule: VerdictRule) -> Solved<Option<usize>> {
        let Some(top) = self.groups.first() else { return Ok(None) };
        let Some((0, fit)) = self.fits.first() else { return Ok(Some(top.members[0])) };
        if fit.misfit().is_none() && fit.first_move() != FirstMove::Unknown {
            return Ok(fit.clear_leader(rule));
        }
        // Ratings that cannot be trusted leave only the engines' own matches.
        let mut wins = vec![0; field.engines];
        for pairing in &field.pairings {
            if pairing.engines.iter().all(|&engine| self.group_of[engine] == 0)
                && let Some([winner, _]) = pairing.clear_result(rule)?
            {
                wins[winner] += 1;
            }
        }
        Ok(wins.iter().position(|&wins| wins == top.members.len() - 1))
    }

    /// Whether the leader of the top group is also clearly ahead of everyone outside it.
    fn is_ahead_of_other_groups(
        &self,
        leader: usize,
        field: &Field,
        rule: VerdictRule,
    ) -> Solved<bool> {
        let group_of = &self.group_of;
        // Intervals hold only for a planned length, on one scale, and with nobody favoured by the sides.
        let has_equal_sides = field.weighted.iter().flatten().all(|own| own.side == 0.0);
        let may_use_intervals =
            rule == VerdictRule::Fixed && self.fits.len() == 1 && has_equal_sides;
        let is_below = |engine: usize| {
            let ends = self.ratings[leader].low.zip(self.ratings[engine].high);
            may_use_intervals && ends.is_some_and(|(low, high)| low > high)
        };
        let mut behind: Vec<bool> =
            (0..field.engines).map(|engine| group_of[engine] == 0 || is_below(engine)).collect();
        for sweep in self.sweeps(&field.pairings) {
            let [winner, loser] = sweep.engines;
            behind[loser] =
                behind[loser] || (behind[winner] && sweep.clear_result(rule)?.is_some());
        }
        Ok(!behind.contains(&false))
    }
}
