//! One maximum-likelihood rating list for many engines.

mod design;
mod fit;
mod groups;
mod interval;
mod matrix;
mod misfit;
mod model;
mod shared;
mod winner;

pub(crate) use self::design::Design;
pub(crate) use self::fit::{FirstMove, Fit};
pub(crate) use self::groups::Group;
pub(crate) use self::misfit::Misfit;
pub(crate) use self::shared::{Shared, StartResult};
use super::{Estimate, Samples, Scale, Solved, VerdictRule, elo_of};

/// An engine whose rating is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub(crate) engine: usize,
    pub(crate) rating: f64,
}

/// Results between two different engines, from the side of the first.
#[derive(Clone, Debug)]
pub(crate) struct Encounter {
    pub(crate) engines: [usize; 2],
    pub(crate) samples: Samples,
    /// 1 if the first engine moved first in them all, -1 if the other did, and 0 if neither was favoured.
    pub(crate) side: f64,
}

impl Encounter {
    /// Results in which the engines had the sides equally often.
    pub(crate) fn fair(engines: [usize; 2], samples: Samples) -> Self {
        Self { engines, samples, side: 0.0 }
    }

    fn reversed(&self) -> Self {
        let [first, second] = self.engines;
        Self { engines: [second, first], samples: self.samples.reversed(), side: -self.side }
    }

    /// The engines, if one is shown to be stronger, with that one first.
    pub(crate) fn clear_result(&self, rule: VerdictRule) -> Solved<Option<[usize; 2]>> {
        let stronger = if self.side == 0.0 { self.samples.stronger(rule)? } else { None };
        Ok(stronger.map(|index| [self.engines[index], self.engines[1 - index]]))
    }
}

/// The engines to be rated, and their results.
pub(crate) struct Field {
    pub(crate) engines: usize,
    /// Ratings of scores are in Elo, and those of margins in the game's unit.
    pub(crate) scale: Scale,
    /// All the results of each two engines that met.
    pub(crate) pairings: Vec<Encounter>,
    /// The same results as the ratings take them, where that is otherwise: by side if the engines had
    /// the sides unequally often, and with less weight if several pairings share their games.
    pub(crate) weighted: Option<Vec<Encounter>>,
    /// The same results by what several pairings may have shared.
    pub(crate) shared: Shared,
}

pub(crate) struct RatingList {
    /// Each engine's rating within its group.
    pub(crate) ratings: Vec<Estimate>,
    /// A group comes before those that it beat.
    pub(crate) groups: Vec<Group>,
    /// The anchor of the group that the bounds of unbeaten and winless engines refer to.
    pub(crate) anchor: Option<usize>,
    /// The fit of each group that has one, with the group's index.
    pub(crate) fits: Vec<(usize, Fit)>,
    /// Each engine's index in `groups`.
    group_of: Vec<usize>,
}

impl Field {
    /// Engines that had the sides equally often.
    pub(crate) fn fair(engines: usize, scale: Scale, pairings: Vec<Encounter>) -> Self {
        Self { engines, scale, pairings, weighted: None, shared: Shared::default() }
    }

    /// The results that the ratings are fitted to.
    fn encounters(&self) -> &[Encounter] {
        self.weighted.as_ref().unwrap_or(&self.pairings)
    }

    /// The one pairing of a field of two.
    fn only_pairing(&self) -> Option<&Encounter> {
        self.pairings.first().filter(|_| self.engines == 2)
    }

    /// Rates engines on the scale of the anchors. A group without one is rated around its busiest
    /// engine. `progress` gets the fraction done.
    pub(crate) fn rate(
        &self,
        anchors: &[Anchor],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<RatingList> {
        let list = self.rate_in_groups(anchors, progress)?;
        match self.only_pairing() {
            Some(pairing) if anchors.len() < 2 => {
                Ok(RatingList { fits: list.fits, ..rate_two(pairing, anchors.first())? })
            }
            _ => Ok(list),
        }
    }

    /// Rates engines as [`Self::rate`] does, but two of which one has won everything stay in two groups.
    pub(crate) fn rate_in_groups(
        &self,
        anchors: &[Anchor],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<RatingList> {
        let (mut groups, group_of) = groups::find(self.engines, self.encounters(), anchors);
        let mut samples = vec![0.0; self.engines];
        let mut inside = vec![Vec::new(); groups.len()];
        for encounter in self.encounters() {
            for engine in encounter.engines {
                samples[engine] += encounter.samples.total();
            }
            let [first, second] = encounter.engines.map(|engine| group_of[engine]);
            if first == second {
                inside[first].push(encounter);
            }
        }
        let mut ratings = vec![Estimate::default(); self.engines];
        let mut fits = Vec::new();
        for (index, (group, encounters)) in groups.iter_mut().zip(inside).enumerate() {
            if group.members.len() == 1 {
                continue;
            }
            let mut held = anchors.to_vec();
            held.retain(|anchor| group_of[anchor.engine] == index);
            if held.is_empty() {
                let members = group.members.iter().rev();
                let busiest = members.max_by_key(|&&engine| (1e6 * samples[engine]).round() as u64);
                held.extend(busiest.map(|&engine| Anchor { engine, rating: 0.0 }));
            }
            group.anchor = held.first().map(|anchor| anchor.engine);
            let mut fit = Fit::new(self.scale, &group.members, &encounters, &held, progress)?;
            fit.allow_for(&self.shared);
            fit.estimates(progress).for_each(|(engine, estimate)| ratings[engine] = estimate);
            fits.push((index, fit));
        }
        let given = anchors.first().and_then(|anchor| groups[group_of[anchor.engine]].anchor);
        let anchor = given.or_else(|| groups.iter().find_map(|group| group.anchor));
        let mut list = RatingList { ratings, groups, anchor, fits, group_of };
        let sweeps = list.sweeps(self.encounters());
        list.order_groups(&sweeps);
        list.bound_sweeps(&sweeps)?;
        Ok(list)
    }
}

/// Two engines have the interval of their pairing, and so even a clean sweep has its bound. Without
/// an anchor each has half the difference in Elo, or its own mean margin.
fn rate_two(pairing: &Encounter, anchor: Option<&Anchor>) -> Solved<RatingList> {
    let mut ratings = vec![Estimate::default(); 2];
    for Encounter { engines: [engine, _], samples, .. } in [pairing.clone(), pairing.reversed()] {
        let (lead, own_share) = match samples.scale {
            Scale::Score => (samples.estimate()?.map(elo_of), 0.5),
            Scale::Margin { .. } => (samples.estimate()?, 1.0),
        };
        ratings[engine] = match anchor {
            None => lead.map(|difference| difference * own_share),
            Some(anchor) if anchor.engine == engine => Estimate::around(anchor.rating, 0.0),
            Some(anchor) => lead.map(|difference| anchor.rating + difference),
        };
    }
    let anchor = anchor.map(|anchor| anchor.engine);
    let whole = Group { members: vec![0, 1], anchor, ..Group::default() };
    Ok(RatingList { ratings, groups: vec![whole], anchor, fits: Vec::new(), group_of: vec![0; 2] })
}

#[cfg(test)]
mod tests;
