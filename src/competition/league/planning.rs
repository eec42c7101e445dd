//! Choosing a league's next batch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::League;
use crate::competition::batch::all_pairings;
use crate::competition::evidence::{Room, field};
use crate::stats::{Anchor, Design, Encounter, Field, Fit, Group, RatingList, Samples, Solved};

/// A batch is this share of the pairs so far: small enough to follow the results, and large
/// enough that fitting the list costs little.
const BATCH_SHARE: f64 = 0.1;
const SMALLEST_BATCH: u64 = 16;
/// The pairs after which two groups of which one has won them all are left apart.
const MOST_LINKING_PAIRS: u64 = 60;
const LINKING_PAIRS_PER_BATCH: u64 = 4;
/// How close an interval must come to the narrowest that further games could give.
const ABOVE_FLOOR: f64 = 1.25;
/// A pairing that can go on without end counts as playing this many times the pairs of the whole league.
const ENDLESS: f64 = 100.0;

impl League {
    pub(super) fn field(&self) -> Field {
        let pairings = self.pairings.iter().map(|(&engines, pairing)| (engines, &pairing.evidence));
        field(self.names.len(), pairings, self.scale())
    }

    /// Fills the queue, or leaves it empty when nothing more is worth playing.
    pub(super) fn plan_batch(&mut self) -> Solved<()> {
        let field = self.field();
        for pairing in self.pairings.values_mut() {
            pairing.room = pairing.evidence.room(field.scale);
        }
        let mut list = field.rate(&self.anchors, &mut |_| {})?;
        if list.fits.is_empty() {
            list = field.rate_in_groups(&self.anchors, &mut |_| {})?;
        }
        self.link_groups(&list, &field)?;
        if self.anchors.is_empty()
            && let Some(engine) = self.choose_anchor(&list)
        {
            self.anchors.push(Anchor { engine, rating: 0.0 });
            list = field.rate(&self.anchors, &mut |_| {})?;
        }
        self.widest = None;
        self.batch_start = self.recorded;
        for (group, fit) in &list.fits {
            self.narrow(&list, &list.groups[*group], fit)?;
        }
        self.form_groups();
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
        engines
            .sort_by_key(|&engine| list.ratings[engine].value.map(|it| (1e3 * it).round() as i64));
        let playing = (0..self.active).filter(|&engine| self.plays(engine)).count();
        let is_settled =
            engines.len() > 1 && (4 * engines.len() >= 3 * playing || self.queue.is_empty());
        is_settled.then(|| engines[(engines.len() - 1) / 2])
    }

    /// Pairs groups that seem to be neighbours, to bring them onto one scale.
    fn link_groups(&mut self, list: &RatingList, field: &Field) -> Solved<()> {
        let mut groups: Vec<&Group> =
            list.groups.iter().filter(|group| self.active_in(group).next().is_some()).collect();
        if groups.len() < 2 {
            return Ok(());
        }
        let guesses = self.guess_ratings(field)?;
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
            let played: u64 =
                between.map(|(_, pairing)| pairing.next_round.max(pairing.evidence.pairs())).sum();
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
    fn guess_ratings(&self, field: &Field) -> Solved<Vec<i64>> {
        let imagined = self.names.len();
        let mut draw = Samples::new(field.scale);
        draw.add(field.scale.even(), 1.0, 0.0);
        let draws = (0..imagined).map(|engine| Encounter::fair([engine, imagined], draw.clone()));
        let draws = Vec::from_iter(draws);
        let fit = Fit::new(
            field.scale,
            &Vec::from_iter(0..=imagined),
            &Vec::from_iter(field.pairings.iter().chain(&draws)),
            &[Anchor { engine: imagined, rating: 0.0 }],
            &mut |_| {},
        )?;
        let one_elo = fit.one_elo();
        let mut guesses = vec![0; imagined + 1];
        fit.ratings()
            .for_each(|(engine, rating)| guesses[engine] = (rating / one_elo).round() as i64);
        Ok(guesses)
    }

    /// Each engine's interval as a multiple of the one wanted. One that further games could hardly
    /// narrow, as its books are used up or the anchor has retired, is as narrow as is wanted.
    fn widths(&self, list: &RatingList, fit: &Fit) -> Solved<Vec<f64>> {
        let endless = ENDLESS * (self.inherited + self.recorded) as f64;
        let further = |engines| match self.room(engines) {
            _ if !self.may_meet(engines) => 0.0,
            Some(room) => room.most - room.now,
            None => endless,
        };
        let wanted = self.precision * fit.one_elo();
        let mut widths = vec![0.0; self.names.len()];
        // A few margins of unknown range give no interval, or one that is narrow only by chance.
        let has_enough = self.scale().is_enough((self.inherited + self.recorded) as f64);
        for (engine, least) in fit.least_widths(further)? {
            let radius =
                if has_enough { list.ratings[engine].radius() } else { Some(f64::INFINITY) };
            if let Some(radius) = radius.filter(|_| self.plays(engine)) {
                widths[engine] = (radius / wanted).min(1.0 / (ABOVE_FLOOR * least));
            }
        }
        Ok(widths)
    }

    /// Adds the pairs that narrow a group's widest intervals most.
    fn narrow(&mut self, list: &RatingList, group: &Group, fit: &Fit) -> Solved<()> {
        let widths = self.widths(list, fit)?;
        let too_wide = widths.iter().filter(|&&width| width > 1.0).count() as u64;
        let own = self.active_in(group).count() as u64;
        let size = ((BATCH_SHARE * self.recorded as f64) as u64).max(SMALLEST_BATCH);
        let size = (size.max(2 * too_wide) * own / self.active as u64).max(1);
        if too_wide > 0 {
            self.widest = Some(widths.iter().copied().fold(self.widest.unwrap_or(0.0), f64::max));
        }
        if fit.misfit().is_some() {
            self.fill_evenly(group, size, too_wide > 0);
            return Ok(());
        }
        if too_wide == 0 {
            return Ok(());
        }
        let worth = |engines| match self.room(engines) {
            _ if !self.may_meet(engines) => 0.0,
            room => room.map_or(1.0, Room::next_pair),
        };
        // A choice takes time by the square of the engines, so a large batch takes several pairs at once.
        let at_once = (size / (3 * own)).max(1);
        let mut design = Design::new(fit, |engine| widths[engine], worth);
        for chosen in 0..size.div_ceil(at_once) {
            if chosen * at_once >= SMALLEST_BATCH && design.is_enough() {
                break;
            }
            let Some(engines) = design.choose(at_once) else { break };
            self.enqueue(engines, at_once);
        }
        Ok(())
    }

    /// Adds up to so many pairs to the pairings that have fewest. Where no ratings explain the results,
    /// the ranks would otherwise depend on who met whom most. Unless it `wants_more`, it only levels them.
    fn fill_evenly(&mut self, group: &Group, size: u64, wants_more: bool) {
        let members = Vec::from_iter(self.active_in(group));
        let pairings = all_pairings(members.len()).into_iter().map(|two| two.map(|at| members[at]));
        let with_pairs = |engines| {
            let pairing = self.pairings.get(&self.in_order(engines));
            Reverse((pairing.map_or(0, |pairing| pairing.evidence.pairs()), engines))
        };
        let mut fewest: BinaryHeap<_> =
            pairings.filter(|&engines| self.may_meet(engines)).map(with_pairs).collect();
        let most = fewest.iter().map(|Reverse((pairs, _))| *pairs).max().unwrap_or(0);
        for _ in 0..size {
            let Some(Reverse((pairs, engines))) = fewest.pop() else { break };
            if pairs >= most && !wants_more {
                break;
            }
            self.enqueue(engines, 1);
            fewest.push(Reverse((pairs + 1, engines)));
        }
    }
}
