//! Measuring backed-up evaluations over a grid of noise levels and depths, for several draws of
//! the noise.

use std::borrow::Borrow;
use std::cmp::Ordering;

use joust_core::study::{numbers, trials, whole_numbers};
use joust_core::{
    Chart, Invalid, Observer, OptionSpec, Point, Sample, Seed, Series, Table, ToolCall,
};
use serde_json::json;

use super::domain::Domain;

pub(crate) const MAX_SIGMA: f64 = 1000.0;
pub(crate) const MAX_PLIES: u32 = 1000;

/// With fewer, two draws that agree by chance would pass for a finding.
pub(super) const LEAST_SEEDS: u64 = 3;

/// From this sigma the paper calls an evaluation ignorant. Its curves need a scale of their own.
const HIGH_NOISE: f64 = 3.0;

pub(crate) const DEPTH_LABEL: &str = "search depth (plies)";

/// The columns of [`Domain::errors`], and what they mean.
pub(crate) const ERRORS: [&str; 3] = ["rmse", "bias", "armse"];
pub(crate) const ERRORS_LEGEND: &str = "Bias is the true value less the backed-up one, so a \
    positive bias flatters White. ARMSE is the error left when the bias is taken out. Each _sd is \
    the standard deviation over the seeds, and the charts show 95% intervals of the means.";

pub(crate) fn even_plies(plies: u32) -> Result<u32, Invalid> {
    if plies.is_multiple_of(2) {
        return Ok(plies);
    }
    let cause = "only positions with Black to move are evaluated";
    Err(Invalid::new(format!("`plies` must be even, not `{plies}`: {cause}")))
}

/// The options, with a study's default noise levels and its help for `seed`.
pub(crate) fn options(sigmas: &str, seed_help: &str) -> Vec<OptionSpec> {
    vec![
        OptionSpec::text("sigma", sigmas, "The noise levels, in moves"),
        OptionSpec::text("plies", "0..32:2", "The search depths, all even"),
        OptionSpec::integer("seeds", 10, 1..=1000, "The draws of the noise to average over"),
        OptionSpec::integer("seed", 1, 0..=u32::MAX.into(), seed_help),
    ]
}

pub(crate) struct Grid {
    sigmas: Vec<f64>,
    pub(crate) plies: Vec<u32>,
    pub(crate) seeds: Vec<Seed>,
    threads: usize,
}

impl Grid {
    pub(crate) fn new(ToolCall { options, threads, .. }: &ToolCall) -> Result<Self, Invalid> {
        let plies = whole_numbers(options, "plies", 0..=MAX_PLIES)?;
        Ok(Self {
            sigmas: numbers(options, "sigma", 0.0..=MAX_SIGMA)?,
            plies: plies.into_iter().map(even_plies).collect::<Result<_, _>>()?,
            seeds: (options.integer("seed") as u64..)
                .take(options.integer("seeds") as usize)
                .map(Seed)
                .collect(),
            threads: *threads,
        })
    }

    /// Takes `N` figures of the evaluation in each cell, with each seed's domain and noise.
    pub(crate) fn measure<const N: usize, D: Borrow<Domain>>(
        &self,
        task: &str,
        observer: &dyn Observer,
        domain: impl Fn(Seed) -> D + Sync,
        figures: impl Fn(&Domain, &[f64]) -> [f64; N] + Sync,
    ) -> Vec<Curve<N>> {
        let draws: Vec<(f64, Seed)> = (self.sigmas.iter())
            .flat_map(|&sigma| self.seeds.iter().map(move |&seed| (sigma, seed)))
            .collect();
        let results = trials(task, &draws, self.threads, observer, |&(sigma, seed)| {
            let domain = domain(seed);
            let domain = domain.borrow();
            let (mut evaluation, mut reached) = (domain.corrupted(sigma, seed), 0);
            let deepen = |&plies: &u32| {
                domain.back_up(&mut evaluation, plies - std::mem::replace(&mut reached, plies));
                figures(domain, &evaluation)
            };
            self.plies.iter().map(deepen).collect::<Vec<_>>()
        });
        let curve = |(&sigma, draws): (&f64, &[Vec<[f64; N]>])| {
            let cell = |(depth, &plies): (usize, &u32)| {
                (
                    plies,
                    std::array::from_fn(|figure| {
                        draws.iter().map(|it| it[depth][figure]).collect()
                    }),
                )
            };
            Curve { sigma, cells: self.plies.iter().enumerate().map(cell).collect() }
        };
        self.sigmas.iter().zip(results.chunks(self.seeds.len())).map(curve).collect()
    }
}

/// One noise level's figures by depth.
pub(crate) struct Curve<const N: usize> {
    pub(super) sigma: f64,
    pub(super) cells: Vec<(u32, [Sample; N])>,
}

/// A row for each cell: the figures' means, then their standard deviations over the seeds.
pub(crate) fn tabulate<const N: usize>(
    title: &str,
    names: [&str; N],
    curves: &[Curve<N>],
) -> Table {
    let mut table = Table::new(title, &[&["sigma", "plies"][..], &names].concat());
    table.columns.extend(names.map(|name| format!("{name}_sd")));
    for Curve { sigma, cells } in curves {
        for (plies, samples) in cells {
            let mut row = vec![json!(sigma), json!(plies)];
            row.extend(samples.map(|sample| json!(sample.mean())));
            row.extend(samples.map(|sample| json!(sample.deviation())));
            table.rows.push(row);
        }
    }
    table
}

/// One figure by depth: a chart for low noise and one for high. The bands stay from `least` to `most`.
pub(crate) fn plot<const N: usize>(
    title: &str,
    y_label: &str,
    figure: usize,
    [least, most]: [f64; 2],
    curves: &[Curve<N>],
) -> Vec<Chart> {
    let point = |&(plies, samples): &(u32, [Sample; N])| {
        let point = samples[figure].point(plies.into());
        Point { interval: point.interval.map(|ends| ends.map(|it| it.clamp(least, most))), ..point }
    };
    let series = |Curve { sigma, cells }: &Curve<N>| Series {
        name: format!("σ = {sigma}"),
        points: cells.iter().map(point).collect(),
    };
    let (low, high) = curves.split_at(curves.partition_point(|curve| curve.sigma < HIGH_NOISE));
    let groups = [("low", low), ("high", high)].into_iter().filter(|(_, it)| !it.is_empty());
    let chart = |(level, curves): (&str, &[Curve<N>])| Chart {
        title: format!("{title}, {level} noise"),
        x_label: DEPTH_LABEL.to_owned(),
        y_label: y_label.to_owned(),
        series: curves.iter().map(series).collect(),
    };
    groups.map(chart).collect()
}

/// How the second mean compares with the first. They are equal within their intervals.
pub(super) fn change(before: Sample, after: Sample) -> Ordering {
    let [one, other] = [before, after].map(|sample| sample.margin().unwrap_or(0.0));
    let change = after.mean() - before.mean();
    if change.abs() > one.hypot(other) { change.total_cmp(&0.0) } else { Ordering::Equal }
}

/// Where a figure ends up after the deepest search, as "falls for σ = 1, 2 and rises for σ = 5".
/// `None` with one depth.
pub(crate) fn trend<const N: usize>(figure: usize, curves: &[Curve<N>]) -> Option<String> {
    let mut groups = ["falls", "rises", "shows no clear change"].map(|verb| (verb, Vec::new()));
    for Curve { sigma, cells } in curves {
        let [first, .., last] = &cells[..] else { return None };
        let [before, after] = [first, last].map(|(_, samples)| samples[figure]);
        if before.count() < LEAST_SEEDS {
            return Some(format!("cannot be judged from fewer than {LEAST_SEEDS} seeds"));
        }
        let group = match change(before, after) {
            Ordering::Less => 0,
            Ordering::Greater => 1,
            Ordering::Equal => 2,
        };
        groups[group].1.push(sigma.to_string());
    }
    let clause = |(verb, sigmas): &(&str, Vec<String>)| match sigmas.len() {
        0 => None,
        count if count == curves.len() && count > 1 => Some(format!("{verb} for every σ")),
        _ => Some(format!("{verb} for σ = {}", sigmas.join(", "))),
    };
    let clauses: Vec<String> = groups.iter().filter_map(clause).collect();
    Some(clauses.join(" and "))
}

/// The shallowest cell and the deepest of the middle noise level, for a finding to quote.
pub(crate) fn example<const N: usize>(curves: &[Curve<N>]) -> (f64, [(u32, [f64; N]); 2]) {
    let Curve { sigma, cells } = &curves[(curves.len() - 1) / 2];
    let ends = [cells[0], cells[cells.len() - 1]];
    (*sigma, ends.map(|(plies, samples)| (plies, samples.map(|sample| sample.mean()))))
}

/// The charts of [`Domain::errors`].
pub(crate) fn plot_errors(domain: &str, curves: &[Curve<3>]) -> Vec<Chart> {
    let figures = [("RMSE", 0.0), ("Bias", f64::NEG_INFINITY), ("ARMSE", 0.0)];
    let charts = |(figure, (name, floor))| {
        let range = [floor, f64::INFINITY];
        plot(&format!("{name} in {domain}"), &format!("{name} (moves)"), figure, range, curves)
    };
    figures.into_iter().enumerate().flat_map(charts).collect()
}

/// What they show, in a sentence.
pub(crate) fn describe_errors(domain: &str, curves: &[Curve<3>]) -> String {
    let (sigma, [(first, _), (last, [rmse, bias, armse])]) = example(curves);
    match trend(0, curves).zip(trend(2, curves)) {
        Some((rmse, armse)) => format!(
            "From {first} to {last} plies in {domain}, the error {rmse}; with the bias taken out, \
             it {armse}."
        ),
        None => format!(
            "At {last} plies and σ = {sigma}, the error in {domain} is {rmse:.2} moves, with a bias \
             of {bias:.2}, and {armse:.2} without it."
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trend_names_only_changes_beyond_their_interval() {
        let curve = |sigma, shift: f64| {
            let cell =
                |plies, shift: f64| (plies, [Sample::from_iter([shift, shift + 0.4, shift + 0.8])]);
            Curve { sigma, cells: vec![cell(0, 0.0), cell(2, shift)] }
        };
        let curves = [curve(1.0, -5.0), curve(2.0, -5.0), curve(3.0, 0.5), curve(4.0, 5.0)];
        assert_eq!(
            trend(0, &curves).unwrap(),
            "falls for σ = 1, 2 and rises for σ = 4 and shows no clear change for σ = 3"
        );
        assert_eq!(trend(0, &curves[..2]).unwrap(), "falls for every σ");
        assert_eq!(trend(0, &curves[2..3]).unwrap(), "shows no clear change for σ = 3");
    }
}
