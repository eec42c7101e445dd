//! Choosing a league's next batch.

use super::League;
use crate::stats::{
    Anchor, Counts, Design, Encounter, Fit, Group, RatingList, Solved, rate, rate_in_groups,
};

/// A batch is this share of the pairs so far: small enough to follow the results, and large
/// enough that fitting the list costs little.
const BATCH_SHARE: f64 = 0.1;
const SMALLEST_BATCH: u64 = 16;
/// The pairs after which two groups of which one has won them all are left apart.
const MOST_LINKING_PAIRS: u64 = 60;
const LINKING_PAIRS_PER_BATCH: u64 = 4;
/// How close a rating must come to the best that a retired anchor's games allow.
const ABOVE_FLOOR: f64 = 1.25;

impl League {
    /// Fills the queue, or leaves it empty when nothing more is worth playing.
    pub(super) fn plan_batch(&mut self) -> Solved<()> {
        let played = self.pairings.iter().map(|(&engines, pairing)| Encounter {
            engines,
            counts: pairing.evidence.tally().counts,
        });
        let encounters: Vec<Encounter> =
            played.filter(|encounter| encounter.counts.total() > 0).collect();
        let mut list = rate(self.names.len(), &encounters, &self.anchors, &mut |_| {})?;
        if list.fits.is_empty() {
            list = rate_in_groups(self.names.len(), &encounters, &self.anchors, &mut |_| {})?;
        }
        self.link_groups(&list, &encounters)?;
        if self.anchors.is_empty()
            && let Some(engine) = self.choose_anchor(&list)
        {
            self.anchors.push(Anchor { engine, elo: 0.0 });
            list = rate(self.names.len(), &encounters, &self.anchors, &mut |_| {})?;
        }
        self.widest = None;
        self.batch_start = self.recorded;
        for (group, fit) in &list.fits {
            self.narrow(&list, &list.groups[*group], fit, &encounters)?;
        }
        Ok(())
    }

    fn active_in<'a>(&self, group: &'a Group) -> impl Iterator<Item = usize> + Clone + use<'a> {
        // A withdrawn engine has no games, and so is in a group of its own.
        let active = if self.withdrawn.contains(&group.members[0]) { 0 } else { self.active };
        group.members.iter().copied().filter(move |&engine| engine < active)
    }

    /// The middle engine of the largest group, once that holds most engines or can gain no more.
    /// From there the chains of opponents to the others are shortest.
    fn choose_anchor(&self, list: &RatingList) -> Option<usize> {
        let largest = list.groups.iter().max_by_key(|group| self.active_in(group).count())?;
        let mut engines: Vec<usize> = self.active_in(largest).collect();
        engines.sort_by_key(|&engine| list.elo[engine].value.map(|elo| elo.round() as i64));
        let playing = (0..self.active).filter(|&engine| self.plays(engine)).count();
        let is_settled =
            engines.len() > 1 && (4 * engines.len() >= 3 * playing || self.queue.is_empty());
        is_settled.then(|| engines[(engines.len() - 1) / 2])
    }

    /// Pairs groups that seem to be neighbours, to bring them onto one scale.
    fn link_groups(&mut self, list: &RatingList, encounters: &[Encounter]) -> Solved<()> {
        let mut groups: Vec<&Group> =
            list.groups.iter().filter(|group| self.active_in(group).next().is_some()).collect();
        if groups.len() < 2 {
            return Ok(());
        }
        let guesses = self.guess_ratings(encounters)?;
        let mean = |group: &Group| {
            self.active_in(group).map(|engine| guesses[engine]).sum::<i64>()
                / self.active_in(group).count() as i64
        };
        groups.sort_by_cached_key(|group| (mean(group), group.members[0]));
        // Engines that are not placed yet meet the largest group, and not only each other.
        let largest = groups
            .iter()
            .copied()
            .max_by_key(|group| group.members.len())
            .filter(|group| group.members.len() > 1);
        let neighbours = groups.windows(2).map(|two| [two[0], two[1]]);
        let with_largest = groups.iter().filter_map(|&group| {
            Some([group, largest.filter(|largest| largest.island != group.island)?])
        });
        for [one, other] in neighbours.chain(with_largest) {
            let is_in = |group: &Group, engine| group.members.binary_search(&engine).is_ok();
            let between = self.pairings.iter().filter(|&(&[a, b], _)| {
                (is_in(one, a) && is_in(other, b)) || (is_in(one, b) && is_in(other, a))
            });
            let played: u64 = between
                .map(|(_, pairing)| pairing.next_round.max(pairing.evidence.tally().counts.total()))
                .sum();
            let pairings =
                self.active_in(one).flat_map(|a| self.active_in(other).map(move |b| [a, b]));
            let closest = pairings
                .filter(|&engines| self.may_meet(engines))
                .min_by_key(|&[a, b]| guesses[a].abs_diff(guesses[b]));
            if let Some(engines) = closest {
                self.enqueue(
                    engines,
                    played
                        .clamp(1, LINKING_PAIRS_PER_BATCH)
                        .min(MOST_LINKING_PAIRS.saturating_sub(played)),
                );
            }
        }
        Ok(())
    }

    /// A finite rating for every engine, as if each had also drawn a pair with one imagined opponent.
    fn guess_ratings(&self, encounters: &[Encounter]) -> Solved<Vec<i64>> {
        let imagined = self.names.len();
        let draws = (0..imagined).map(|engine| Encounter {
            engines: [engine, imagined],
            counts: Counts([0, 0, 1, 0, 0]),
        });
        let encounters: Vec<Encounter> = encounters.iter().copied().chain(draws).collect();
        let fit = Fit::new(
            &Vec::from_iter(0..=imagined),
            &encounters,
            &[Anchor { engine: imagined, elo: 0.0 }],
            &mut |_| {},
        )?;
        let mut guesses = vec![0; imagined + 1];
        fit.ratings().for_each(|(engine, elo)| guesses[engine] = elo.round() as i64);
        Ok(guesses)
    }

    /// Adds the pairs that narrow a group's widest intervals most.
    fn narrow(
        &mut self,
        list: &RatingList,
        group: &Group,
        fit: &Fit,
        encounters: &[Encounter],
    ) -> Solved<()> {
        let (wanted, active) =
            (self.precision.max(ABOVE_FLOOR * self.floor(fit, encounters)?), self.active);
        let width = |engine: usize| {
            list.elo[engine]
                .radius()
                .filter(|_| engine < active)
                .map_or(0.0, |radius| radius / wanted)
        };
        let too_wide = group.members.iter().filter(|&&engine| width(engine) > 1.0).count() as u64;
        if too_wide == 0 {
            return Ok(());
        }
        let widest = group.members.iter().map(|&engine| width(engine)).fold(0.0, f64::max);
        self.widest = Some(self.widest.unwrap_or(0.0).max(widest));
        let own = self.active_in(group).count() as u64;
        let so_far = self.recorded as f64;
        let size = ((BATCH_SHARE * so_far) as u64).max(SMALLEST_BATCH).max(2 * too_wide) * own
            / active as u64;
        // A choice takes time by the square of the engines, so a large batch takes several pairs at once.
        let at_once = (size / (3 * own)).max(1);
        let mut design = Design::new(fit, width, |engines| self.may_meet(engines));
        for chosen in 0..size.div_ceil(at_once).max(1) {
            let is_done = chosen * at_once >= SMALLEST_BATCH && design.is_enough();
            if is_done || !design.choose(at_once, |engines| self.enqueue(engines, at_once)) {
                break;
            }
        }
        Ok(())
    }

    /// The interval that is left however much the others play, if every anchor has retired.
    fn floor(&self, fit: &Fit, encounters: &[Encounter]) -> Solved<f64> {
        let playing = fit.ratings().filter(|&(engine, _)| engine < self.active);
        let known: Vec<Anchor> = playing.map(|(engine, elo)| Anchor { engine, elo }).collect();
        if known.is_empty() || fit.anchors.iter().any(|anchor| anchor.engine < self.active) {
            return Ok(0.0);
        }
        let list = rate(self.names.len(), encounters, &known, &mut |_| {})?;
        Ok(fit
            .anchors
            .iter()
            .filter_map(|anchor| list.elo[anchor.engine].radius())
            .reduce(f64::min)
            .unwrap_or(0.0))
    }
}
