//! How sure the figures of a fit are.

use super::fit::{FirstMove, Fit, INVERSE_SHARE, Link, difference};
use crate::stats::bound::TAIL;
use crate::stats::elo::{NORMALIZED_SCALE, Z95};
use crate::stats::{Estimate, Scale, VerdictRule};

/// A list's any-time test is at its best for leads of about so many Elo, or normalized Elo of the margin.
const LIKELY_LEAD: f64 = 100.0;

/// How far a figure moves when each engine takes one more point, and when the first mover does.
struct Influence {
    engines: Vec<f64>,
    first_mover: f64,
}

/// What a link adds to the intervals.
struct Noise {
    places: [usize; 2],
    own_side: f64,
    information: f64,
    bend: f64,
    /// The variance of the sum of its samples.
    variance: f64,
    /// The surplus of one more sample, if it is the worst and if it is the best.
    extremes: [f64; 2],
}

impl Fit {
    /// The scatter seen is used, which draws and paired openings make smaller than a coin's. The fit
    /// itself hides some, as much as the link's leverage, and that is put back at its largest size.
    fn variance_of_sum(&self, link: &Link) -> f64 {
        let at = |row: usize, column: usize| self.inverse.get((row, column)).map_or(0.0, |it| *it);
        let [a, b] = link.places;
        let of_advantage = self.advantage.iter().map(|it| link.own_side.powi(2) / it.information);
        let of_gap = at(a, a) + at(b, b) - 2.0 * at(a, b) + of_advantage.sum::<f64>();
        let leverage = self.weight(link) * of_gap;
        let scatter = link.scatter + self.surplus(link).powi(2) / link.samples;
        scatter + leverage * self.scale.slope(link.gap)
    }

    fn noises(&self) -> Vec<Noise> {
        // A rare worst margin has no long odds to show for it. So one that was never seen is allowed
        // for as often as chance could have hidden it.
        let allowance = match self.scale {
            Scale::Margin { is_limit: true, .. } => -TAIL.ln() / Z95,
            _ => 1.0,
        };
        let noise = |link: &Link| Noise {
            places: link.places,
            own_side: link.own_side,
            information: self.weight(link),
            bend: self.scale.bend(link.gap),
            variance: self.variance_of_sum(link),
            extremes: [self.scale.worst_result(), 1.0]
                .map(|result| allowance * self.scale.surplus(result, link.gap)),
        };
        self.links.iter().map(noise).collect()
    }

    /// That on the lead of one place over another.
    fn influence(&self, places: [usize; 2]) -> Influence {
        let mut engines = vec![0.0; self.free()];
        for (place, sign) in places.into_iter().zip([1.0, -1.0]) {
            if place < self.free() {
                let column = self.inverse.column(place);
                engines.iter_mut().zip(column.as_slice()).for_each(|(sum, own)| *sum += sign * own);
            }
        }
        let first_mover = self.advantage.as_ref().map_or(0.0, |advantage| {
            -difference(advantage.pull.as_slice(), places) / advantage.information
        });
        Influence { engines, first_mover }
    }

    /// The interval of a figure with this influence, by the sandwich estimate. As with the bound
    /// of one pairing, each end also allows for the one further sample that would move it most.
    /// `errors` gives the standard errors that an end lies away, from the size of one.
    fn interval(
        &self,
        noises: &[Noise],
        value: f64,
        influence: &Influence,
        errors: impl Fn(f64) -> f64,
    ) -> Estimate {
        let (mut variance, mut down, mut up) = (0.0, 0.0_f64, 0.0_f64);
        let (mut second, mut third) = (0.0, 0.0);
        for noise in noises {
            let slope = difference(&influence.engines, noise.places)
                + influence.first_mover * noise.own_side;
            second += noise.information * slope * slope;
            third += noise.information * slope.powi(3) * noise.bend;
            variance += noise.variance * slope * slope;
            let [lost, won] = noise.extremes.map(|surplus| slope * surplus);
            down = down.min(lost.min(won));
            up = up.max(lost.max(won));
        }
        let variance = self.shared_luck.variance(variance, |result| {
            let pull =
                self.advantage.iter().map(|it| difference(it.pull.as_slice(), result.engines));
            let own_side = result.side - pull.sum::<f64>();
            difference(&influence.engines, result.engines) + influence.first_mover * own_side
        });
        // At long odds the information grows fast towards even ones, by this much of itself for
        // each logit upwards. So that end lies nearer, and the other further out.
        let growth = third / f64::max(second * second, f64::MIN_POSITIVE);
        let radius = |further: f64, growth: f64| {
            let error = (variance + further * further).sqrt().max(1e-100);
            let plain = errors(error) * error;
            let change = (growth.abs() * plain / 2.0).max(f64::MIN_POSITIVE);
            let nearer = change.ln_1p() / change;
            plain * if growth > 0.0 { nearer } else { 2.0 - nearer }
        };
        Estimate {
            value: Some(value),
            low: Some(value - radius(down, -growth)),
            high: Some(value + radius(up, growth)),
        }
        .map(|rating| rating * self.scale.rating_unit())
    }

    /// Each engine's rating.
    pub(super) fn estimates(
        &self,
        progress: &mut dyn FnMut(f64),
    ) -> impl Iterator<Item = (usize, Estimate)> {
        let free = self.free();
        let noises = self.noises();
        let fitted = (0..free).map(move |place| {
            progress(INVERSE_SHARE + (1.0 - INVERSE_SHARE) * place as f64 / free as f64);
            let influence = self.influence([place, free]);
            (self.engines[place], self.interval(&noises, self.ratings[place], &influence, |_| Z95))
        });
        let given = self.anchors.iter().map(|it| (it.engine, Estimate::around(it.rating, 0.0)));
        fitted.chain(given)
    }

    pub(crate) fn first_move(&self) -> FirstMove {
        match &self.advantage {
            Some(advantage) => {
                let first_mover = 1.0 / advantage.information;
                let influence = Influence { engines: Vec::new(), first_mover };
                FirstMove::Worth(
                    self.interval(&self.noises(), advantage.value, &influence, |_| Z95),
                )
            }
            None if self.has_unequal_sides() => FirstMove::Unknown,
            None => FirstMove::Shared,
        }
    }

    /// The difference of ratings that is worth one Elo, or one normalized Elo of the margin in pairs.
    pub(crate) fn one_elo(&self) -> f64 {
        if self.scale == Scale::Score {
            return 1.0;
        }
        // One more sample with the worst result keeps the deviation above 0.
        let scatter = 1.0 + self.links.iter().map(|link| link.scatter).sum::<f64>();
        let samples = 1.0 + self.links.iter().map(|link| link.samples).sum::<f64>();
        (2.0 * scatter / samples).sqrt() * self.scale.rating_unit() / NORMALIZED_SCALE
    }

    /// The standard errors that a lead must exceed to hold at any stopping time. This is Robbins's
    /// mixture of normal likelihood ratios.
    fn any_time_errors(&self, error: f64) -> f64 {
        let likely_lead = LIKELY_LEAD * self.one_elo() / self.scale.rating_unit();
        let ratio = (likely_lead / error).powi(2);
        ((1.0 + 1.0 / ratio) * (ratio.ln_1p() - 2.0 * (2.0 * TAIL).ln())).sqrt()
    }

    /// The best engine, if its lead over each other one is shown. Naming the wrong one needs the
    /// true best to fail that test, so no correction for their number is due.
    pub(super) fn clear_leader(&self, rule: VerdictRule) -> Option<usize> {
        let mut samples = vec![0.0; self.engines.len()];
        for link in &self.links {
            link.places.into_iter().for_each(|place| samples[place] += link.samples);
        }
        if !samples.into_iter().all(|samples| self.scale.is_enough(samples)) {
            return None;
        }
        let mut places: Vec<usize> = (0..self.engines.len()).collect();
        places.sort_by(|&a, &b| self.ratings[b].total_cmp(&self.ratings[a]));
        let (&top, others) = places.split_first()?;
        let noises = self.noises();
        let errors =
            |error| if rule == VerdictRule::Fixed { Z95 } else { self.any_time_errors(error) };
        let is_behind = |&other: &usize| {
            let lead = self.ratings[top] - self.ratings[other];
            let interval = self.interval(&noises, lead, &self.influence([top, other]), errors);
            lead > 0.0 && interval.low > Some(0.0)
        };
        others.iter().all(is_behind).then(|| self.engines[top])
    }
}
