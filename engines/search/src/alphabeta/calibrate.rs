//! Measures how well shallow searches predict deep ones.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use joust_core::{Invalid, Limit, Observer, Request};
use rayon::prelude::*;

use super::calibration::{Calibration, Fit, LONGEST, SIGMAS, SLOPES};
use super::cuts::{Cuts, DEEPEST_CHECK, LOWEST_ENDCUT};
use super::domain::Node;
use super::sigma::{self, Observation, static_features};
use super::tree::Tree;
use super::{Domain, Finding, Goal, Open, OpenEnded, Search, Table};

/// The plies in a stage of the middle game.
const STAGE: u32 = 8;
/// Searches up to this depth are full-width. Deeper ones use the cuts fitted so far.
const FULL_WIDTH_DEPTH: u32 = 8;
/// The deepest full-width search in an open-ended game, whose trees are wider.
const OPEN_FULL_WIDTH_DEPTH: u32 = 5;
/// The threshold of those cuts.
const BOOTSTRAP_T: f64 = 1.8;
/// Solves of up to this many plies are exact. Longer ones stop at a confidence of 95%.
const EXACT_PLIES: u32 = 21;
const FEWEST_SAMPLES: usize = 20;
const TABLE_BYTES: usize = 16 << 20;

/// How much [`calibrate`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// The positions per stage for the cheapest searches. Dearer ones get fewer.
    pub positions: usize,
    /// The deepest search of the middle game.
    pub depth: u32,
    /// The most plies left in a position that is solved.
    pub endgame: u32,
}

/// The points behind one fit, to show how well it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// The fit.
    pub(super) fit: Fit,
    /// Each position's shallow and deep value, in steps.
    pub(super) points: Vec<(f64, f64)>,
}

/// Fits every pair of depths in every stage, on rayon's threads.
///
/// `positions` are typical of the game, in random order. `evaluation` is one word that identifies
/// the domain's evaluation. Each stage's scatter is that of its deepest full-width search against
/// one of half the depth.
pub fn calibrate<D: Domain<Position: Sync> + Sync>(
    domain: D,
    evaluation: &str,
    positions: &[D::Position],
    sampling: Sampling,
    observer: &dyn Observer,
) -> Result<(Calibration, Vec<Scatter>), Invalid> {
    let survey = Survey {
        positions,
        observer,
        stage: &|position| (domain.moves(position) != 0).then(|| domain.remaining(position)),
        sample: &|position, table, cuts, depth, goal| {
            sample(domain, position, table, cuts, depth, goal)
        },
    };
    let (mut calibration, scatters) = survey.midgame(evaluation, sampling, FULL_WIDTH_DEPTH)?;
    for from in (LOWEST_ENDCUT - 1..sampling.endgame).step_by(2) {
        let cuts = Cuts::multi(&calibration, |_| BOOTSTRAP_T);
        let cuts = cuts.clone().with_endcut(&calibration, 0).unwrap_or(cuts);
        let stage = from..=from + 1;
        let count = (sampling.positions >> (from.saturating_sub(12) / 4)).max(FEWEST_SAMPLES);
        let goal =
            Goal { sign_only: false, confidence: if from < EXACT_PLIES { 1.0 } else { 0.95 } };
        let samples =
            survey.measure(&stage, count, &cuts, DEEPEST_CHECK.min(from / 2), Some(goal))?;
        calibration.fits.extend(fits(&stage, None, &samples).into_iter().map(|it| it.fit));
    }
    Ok((finished(calibration)?, scatters))
}

/// As [`calibrate`], in a game that is never solved: `count` and `depth` are those of a
/// [`Sampling`]. Depth 0 is quiescence search. Positions in check are passed over.
pub fn calibrate_open<G: OpenEnded<Position: Sync> + Sync>(
    game: G,
    evaluation: &str,
    positions: &[G::Position],
    count: usize,
    depth: u32,
    observer: &dyn Observer,
) -> Result<(Calibration, Vec<Scatter>), Invalid> {
    let steps = |value: i32| f64::from(value.clamp(-G::DECISIVE, G::DECISIVE)) / f64::from(G::STEP);
    let survey = Survey {
        positions,
        observer,
        stage: &|position| (!game.in_check(position)).then(|| game.stage(position)),
        sample: &|position, table, cuts, depth, _| {
            let (domain, request) = (Open::new(game), Request::new(Limit::depth(depth)));
            let horizon = Search::new(domain, table, cuts, &request).at_the_horizon(position);
            let mut values = vec![steps(horizon)];
            let mut record = |finding: &Finding| values.push(steps(finding.value));
            let search = Search::new(domain, table, cuts, &request).reporting(&mut record);
            // Deepening ends early at a mate, which deeper searches would also find.
            let last = steps(search.think_after(&[], position).value);
            values.resize(depth as usize + 1, last);
            Sample { values, result: None, features: None }
        },
    };
    let sampling = Sampling { positions: count, depth, endgame: 0 };
    let (calibration, scatters) = survey.midgame(evaluation, sampling, OPEN_FULL_WIDTH_DEPTH)?;
    Ok((finished(calibration)?, scatters))
}

fn finished(mut calibration: Calibration) -> Result<Calibration, Invalid> {
    if calibration.fits.is_empty() {
        return Err(Invalid::new("the evaluation predicts nothing, so no fit was found"));
    }
    calibration.fits.sort_by_key(|fit| (fit.deep.is_none(), *fit.remaining.start()));
    Ok(calibration)
}

/// One position's values by depth from 0, and its result if it was solved, in steps.
struct Sample {
    values: Vec<f64>,
    result: Option<f64>,
    /// As [`Tree::unsearched_features`], in a game that has them.
    features: Option<[f32; 3]>,
}

/// Searches a position to a depth with an empty table, and solves it if there is a goal.
type Sampler<'a, P> = dyn Fn(&P, &mut Table, &Cuts, u32, Option<Goal>) -> Sample + Sync + 'a;

struct Survey<'a, P> {
    positions: &'a [P],
    observer: &'a dyn Observer,
    /// The stage of a position that is fit to be measured.
    stage: &'a (dyn Fn(&P) -> Option<u32> + Sync),
    sample: &'a Sampler<'a, P>,
}

impl<P: Sync> Survey<'_, P> {
    fn midgame(
        &self,
        evaluation: &str,
        sampling: Sampling,
        full_width_depth: u32,
    ) -> Result<(Calibration, Vec<Scatter>), Invalid> {
        let (mut scatters, mut observed) = (Vec::new(), Vec::new());
        let mut calibration = Calibration {
            evaluation: evaluation.to_owned(),
            fits: Vec::new(),
            sigma_models: Vec::new(),
        };
        let (mut fitted, mut count) = (0, sampling.positions);
        while fitted < sampling.depth {
            let depth = (fitted + 3).max(full_width_depth).min(sampling.depth);
            let cuts = Cuts::multi(&calibration, |_| BOOTSTRAP_T);
            for from in (0..LONGEST).step_by(STAGE as usize) {
                let stage = from + 1..=from + STAGE;
                let samples = self.measure(&stage, count, &cuts, depth, None)?;
                for deep in fitted + 1..=depth {
                    for scatter in fits(&stage, Some(deep), &samples) {
                        calibration.fits.push(scatter.fit.clone());
                        if fitted == 0 && deep == depth && scatter.fit.shallow == depth / 2 {
                            scatters.push(scatter);
                        }
                    }
                }
                if fitted == 0 {
                    observed.push((stage.clone(), observations(&stage, &samples, &calibration)));
                }
            }
            (fitted, count) = (depth, (count / 2).max(FEWEST_SAMPLES));
        }
        calibration.sigma_models = sigma::fit(&observed);
        Ok((calibration, scatters))
    }

    fn measure(
        &self,
        stage: &RangeInclusive<u32>,
        count: usize,
        cuts: &Cuts,
        depth: u32,
        goal: Option<Goal>,
    ) -> Result<Vec<Sample>, Invalid> {
        let in_stage = |position: &&P| (self.stage)(position).is_some_and(|it| stage.contains(&it));
        let chosen: Vec<_> = self.positions.iter().filter(in_stage).take(count).collect();
        let reach = goal.map_or(format!("depth {depth}"), |_| "to the end".to_owned());
        let task = format!("stage {} to {}, {reach}", stage.start(), stage.end());
        let done = AtomicU64::new(0);
        let sample = |table: &mut Result<Table, Invalid>, position: &&P| {
            let table = table.as_mut().map_err(|it| it.clone())?;
            table.clear();
            let sample = (self.sample)(position, table, cuts, depth, goal);
            self.observer.progress(
                &task,
                done.fetch_add(1, Ordering::Relaxed) + 1,
                chosen.len() as u64,
            );
            Ok(sample)
        };
        chosen.par_iter().map_init(|| Table::new(TABLE_BYTES), sample).collect()
    }
}

fn sample<D: Domain>(
    domain: D,
    position: &D::Position,
    table: &mut Table,
    cuts: &Cuts,
    depth: u32,
    goal: Option<Goal>,
) -> Sample {
    let steps = |value: i32| f64::from(value) / f64::from(D::STEP);
    let mut values = vec![steps(domain.evaluate(position, &domain.features(position)))];
    let request = Request::new(Limit::depth(depth.min(domain.remaining(position) - 1)));
    let mut record = |finding: &Finding| values.push(steps(finding.value));
    Search::new(domain, table, cuts, &request).reporting(&mut record).think(position);
    let request = Request::new(Limit::default());
    let result = goal
        .map(|goal| steps(Search::new(domain, table, cuts, &request).solve(position, goal).value));
    let features = Some(domain.unsearched_features(&Node::new(domain, *position)));
    Sample { values, result, features }
}

/// Each position's mean error over the stage's fits, in their sigmas. Searches under two plies are
/// left out, since the spread is a part of their error.
fn observations(
    stage: &RangeInclusive<u32>,
    samples: &[Sample],
    calibration: &Calibration,
) -> Vec<Observation> {
    let fits = || calibration.fits.iter().filter(|fit| fit.remaining == *stage && fit.shallow > 1);
    let observe = |Sample { values, features, .. }: &Sample| {
        let value = |depth: u32| values.get(depth as usize).map(|&value| value as f32);
        let error = |fit: &Fit| {
            Some((value(fit.deep?)? - fit.a * value(fit.shallow)? - fit.b).abs() / fit.sigma)
        };
        let errors: Vec<f32> = fits().filter_map(error).collect();
        let [a, b, c, d] = static_features(value(0)?, (*features)?);
        let features = [a, b, c, d, (value(1)? - value(0)?).abs()];
        (!errors.is_empty()).then(|| (features, errors.iter().sum::<f32>() / errors.len() as f32))
    };
    samples.iter().filter_map(observe).collect()
}

/// The fit of each shallow depth that has enough samples.
fn fits(stage: &RangeInclusive<u32>, deep: Option<u32>, samples: &[Sample]) -> Vec<Scatter> {
    let fit = |shallow: u32| {
        let pair = |sample: &Sample| {
            let target =
                deep.map_or(sample.result, |deep| sample.values.get(deep as usize).copied());
            Some((*sample.values.get(shallow as usize)?, target?))
        };
        let pairs: Vec<(f64, f64)> = samples.iter().filter_map(pair).collect();
        let [a, b, sigma, r] = regress(&pairs)?.map(|it| it as f32);
        let (remaining, samples, sigma) =
            (stage.clone(), pairs.len() as u32, sigma.max(*SIGMAS.start()));
        let fit = Fit { remaining, deep, shallow, a, b, sigma, r, samples };
        SLOPES.contains(&a).then_some(Scatter { fit, points: pairs })
    };
    (0..deep.unwrap_or(LONGEST).min(DEEPEST_CHECK + 1)).filter_map(fit).collect()
}

/// The least-squares slope, intercept, residual standard deviation and correlation.
fn regress(pairs: &[(f64, f64)]) -> Option<[f64; 4]> {
    let count = pairs.len() as f64;
    let mean =
        |of: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / count;
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let xx = mean(&|x, _| (x - mean_x) * (x - mean_x));
    let xy = mean(&|x, y| (x - mean_x) * (y - mean_y));
    let yy = mean(&|_, y| (y - mean_y) * (y - mean_y));
    let a = xy / xx;
    let sigma = ((yy - a * xy).max(0.0) * count / (count - 2.0)).sqrt();
    (pairs.len() >= FEWEST_SAMPLES && xx > 0.0 && yy > 0.0)
        .then(|| [a, mean_y - a * mean_x, sigma, xy / (xx * yy).sqrt()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regression_recovers_a_known_line_and_noise() {
        let point =
            |n: i32| (f64::from(n / 2), 1.25 * f64::from(n / 2) - 3.0 + f64::from(n % 2 * 4 - 2));
        let [a, b, sigma, _] = regress(&(0..1000).map(point).collect::<Vec<_>>()).unwrap();
        assert!((a - 1.25).abs() < 1e-9 && (b + 3.0).abs() < 1e-9 && (sigma - 2.0).abs() < 0.01);
        assert_eq!(regress(&[(1.0, 2.0); 100]), None);
    }
}
