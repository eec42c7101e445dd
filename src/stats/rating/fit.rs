//! Bradley-Terry ratings of engines that results tie together, and how sure they are.

use std::collections::HashMap;
use std::f64::consts::LN_10;

use nalgebra::{DMatrix, DVector};

use super::matrix::Laplacian;
use super::{Anchor, Encounter};
use crate::stats::elo::Z95;
use crate::stats::{Estimate, Solved, Unsolved};

pub(super) const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
const FAILURE: Unsolved = Unsolved("the ratings");
/// No step changes a gap by more than a logit, and given ratings may be 115 logits apart.
const MOST_STEPS: usize = 1000;
/// How far an engine's mean score may lie from the one that the ratings expect of it.
const RESIDUAL: f64 = 1e-9;
/// The share of a large fit's time that goes into the inverse.
const INVERSE_SHARE: f64 = 0.75;

/// Two engines that met, by their places in the fit.
struct Link {
    places: [usize; 2],
    /// The first one's expected score.
    expected: f64,
    /// Its samples times the variance of a coin with that chance.
    information: f64,
    /// The variance of the sum of its samples.
    scatter: f64,
}

pub(crate) struct Fit {
    /// The engine at each place. Anchors come last.
    pub(super) engines: Vec<usize>,
    /// In logits, by place.
    pub(super) ratings: Vec<f64>,
    pub(crate) anchors: Vec<Anchor>,
    /// The inverse of the information, for the places before the anchors'.
    pub(super) inverse: DMatrix<f64>,
    links: Vec<Link>,
}

pub(super) fn expected_score(ratings: &[f64], [first, second]: [usize; 2]) -> f64 {
    1.0 / (1.0 + (ratings[second] - ratings[first]).exp())
}

/// The variance of a coin with the expected score as its chance. It is above 0 at any odds.
fn coin_variance(ratings: &[f64], [first, second]: [usize; 2]) -> f64 {
    expected_score(ratings, [first, second]) * expected_score(ratings, [second, first])
}

fn information(ratings: &[f64], free: usize, encounters: &[Encounter]) -> Laplacian {
    let edges = encounters.iter().map(|&Encounter { engines, counts }| {
        (engines, counts.total() as f64 * coin_variance(ratings, engines))
    });
    Laplacian { free, edges: edges.collect() }
}

/// The points that each engine took beyond those expected, which is the likelihood's gradient.
fn surpluses(ratings: &[f64], encounters: &[Encounter]) -> Vec<f64> {
    let mut surpluses = vec![0.0; ratings.len()];
    for &Encounter { engines: [first, second], counts } in encounters {
        let [own, other] = [[first, second], [second, first]].map(|at| expected_score(ratings, at));
        // In this form the points of a lopsided encounter keep their digits.
        let surplus = counts.sum(|score| score * other - (1.0 - score) * own);
        surpluses[first] += surplus;
        surpluses[second] -= surplus;
    }
    surpluses
}

/// Newton's method, on the first `free` ratings.
///
/// A step is shortened until no gap changes by more than a logit. Over that distance the curvature
/// grows by a factor of e at most, so each step gains over a quarter of what its slope promises.
/// The log-likelihood is concave, so the steps converge to its maximum.
fn maximise_likelihood(ratings: &mut [f64], free: usize, encounters: &[Encounter]) -> Solved<()> {
    for _ in 0..MOST_STEPS {
        let gradient = DVector::from_column_slice(&surpluses(ratings, encounters)[..free]);
        let step = information(ratings, free, encounters).solve(gradient);
        let at = |place: usize| step.get(place).copied().unwrap_or(0.0);
        let gaps = encounters
            .iter()
            .map(|encounter| (at(encounter.engines[0]) - at(encounter.engines[1])).abs());
        let longest = gaps.fold(0.0, f64::max);
        ratings.iter_mut().zip(&step).for_each(|(rating, step)| *rating += step / longest.max(1.0));
        if longest < 1e-7 {
            break;
        }
    }
    let mut samples = vec![0.0; ratings.len()];
    for &Encounter { engines, counts } in encounters {
        engines.into_iter().for_each(|engine| samples[engine] += counts.total() as f64);
    }
    let mut each = surpluses(ratings, encounters).into_iter().zip(samples).take(free);
    each.try_for_each(|(surplus, samples)| FAILURE.unless_within(surplus, RESIDUAL * samples))
}

impl Fit {
    /// The likeliest ratings of `members`, among which are the anchors and all who meet in `encounters`.
    pub(crate) fn new(
        members: &[usize],
        encounters: &[Encounter],
        anchors: &[Anchor],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<Self> {
        let is_free = |engine: &usize| anchors.iter().all(|anchor| anchor.engine != *engine);
        let mut engines: Vec<usize> = members.iter().copied().filter(is_free).collect();
        let free = engines.len();
        engines.extend(anchors.iter().map(|anchor| anchor.engine));
        let place_of: HashMap<usize, usize> = engines.iter().copied().zip(0..).collect();
        let placed = |encounter: &Encounter| Encounter {
            engines: encounter.engines.map(|engine| place_of[&engine]),
            ..*encounter
        };
        let encounters: Vec<Encounter> = encounters.iter().map(placed).collect();

        let given = anchors.iter().map(|anchor| anchor.elo / ELO_PER_LOGIT);
        let mut ratings = vec![given.clone().sum::<f64>() / anchors.len() as f64; free];
        ratings.extend(given);
        maximise_likelihood(&mut ratings, free, &encounters)?;
        let inverse = information(&ratings, free, &encounters)
            .inverse(&mut |done| progress(INVERSE_SHARE * done))
            .ok_or(FAILURE)?;

        // The scatter seen is used, which draws and paired openings make smaller than a coin's.
        // The fit itself hides some, as much as the encounter's leverage, and that part is put
        // back at its largest possible size.
        let at = |row: usize, column: usize| inverse.get((row, column)).map_or(0.0, |entry| *entry);
        let links = encounters.iter().map(|&Encounter { engines: places @ [a, b], counts }| {
            let expected = expected_score(&ratings, places);
            let coin = coin_variance(&ratings, places);
            let leverage = counts.total() as f64 * coin * (at(a, a) + at(b, b) - 2.0 * at(a, b));
            Link {
                places,
                expected,
                information: counts.total() as f64 * coin,
                scatter: counts.sum(|score| (score - expected).powi(2)) + leverage * coin,
            }
        });
        let links = links.collect();
        Ok(Self { engines, ratings, anchors: anchors.to_vec(), inverse, links })
    }

    /// Each engine with its Elo.
    pub(crate) fn ratings(&self) -> impl Iterator<Item = (usize, f64)> {
        self.engines
            .iter()
            .zip(&self.ratings)
            .map(|(&engine, logits)| (engine, logits * ELO_PER_LOGIT))
    }

    /// How far the rating at a place moves when each engine takes one more point.
    fn influence(&self, place: usize) -> Vec<f64> {
        let mut influence = vec![0.0; self.engines.len()];
        let free = self.inverse.nrows();
        if place < free {
            influence[..free].copy_from_slice(self.inverse.column(place).as_slice());
        }
        influence
    }

    /// The interval of a figure with this influence, by the sandwich estimate. As with the bound
    /// of one pairing, each end also allows for the one further sample that would move it most.
    fn interval(&self, value: f64, influence: &[f64]) -> Estimate {
        let (mut variance, mut down, mut up) = (0.0, 0.0_f64, 0.0_f64);
        let (mut second, mut third) = (0.0, 0.0);
        for &Link { places: [a, b], expected, information, scatter } in &self.links {
            let slope = influence[a] - influence[b];
            second += information * slope * slope;
            third += information * slope.powi(3) * (1.0 - 2.0 * expected);
            variance += scatter * slope * slope;
            let (lost, won) = (-slope * expected, slope * (1.0 - expected));
            (down, up) = (down.min(lost.min(won)), up.max(lost.max(won)));
        }
        // At long odds the information grows fast towards even ones, by this much of itself for
        // each logit upwards. So that end lies nearer, and the other further out.
        let growth = third / f64::max(second * second, f64::MIN_POSITIVE);
        let radius = |further: f64, growth: f64| {
            let plain = Z95 * (variance + further * further).sqrt();
            let change = (growth.abs() * plain / 2.0).max(f64::MIN_POSITIVE);
            let nearer = change.ln_1p() / change;
            plain * if growth > 0.0 { nearer } else { 2.0 - nearer }
        };
        Estimate {
            value: Some(value),
            low: Some(value - radius(down, -growth)),
            high: Some(value + radius(up, growth)),
        }
        .map(|logits| logits * ELO_PER_LOGIT)
    }

    /// Each engine's rating.
    pub(super) fn estimates(
        &self,
        progress: &mut dyn FnMut(f64),
    ) -> impl Iterator<Item = (usize, Estimate)> {
        let free = self.inverse.nrows();
        let fitted = (0..free).map(move |place| {
            progress(INVERSE_SHARE + (1.0 - INVERSE_SHARE) * place as f64 / free as f64);
            (self.engines[place], self.interval(self.ratings[place], &self.influence(place)))
        });
        fitted.chain(
            self.anchors.iter().map(|anchor| (anchor.engine, Estimate::around(anchor.elo, 0.0))),
        )
    }

    /// The best engine, if the interval of its lead over each other one lies above 0. Naming the
    /// wrong one needs the true best to fail that test, so no correction for their number is due.
    pub(super) fn clear_leader(&self) -> Option<usize> {
        let mut places: Vec<usize> = (0..self.engines.len()).collect();
        places.sort_by(|&a, &b| self.ratings[b].total_cmp(&self.ratings[a]));
        let (&top, others) = places.split_first()?;
        let own = self.influence(top);
        let is_behind = |&other: &usize| {
            let influence: Vec<f64> =
                own.iter().zip(self.influence(other)).map(|(own, other)| own - other).collect();
            self.interval(self.ratings[top] - self.ratings[other], &influence).low > Some(0.0)
        };
        others.iter().all(is_behind).then(|| self.engines[top])
    }
}
