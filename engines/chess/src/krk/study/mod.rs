//! The paper's experiments in KRK. Each measures backed-up evaluations over a grid of noise
//! levels and depths, for several draws of the noise.

mod clustering;
pub(super) mod error;
pub(super) mod play;

use std::borrow::Borrow;

use joust_core::study::{numbers, trials, whole_numbers};
use joust_core::{
    Chart, Invalid, Observer, OptionSpec, Point, Sample, Seed, Series, Table, ToolCall,
};
use serde_json::json;

use super::bots::{MAX_PLIES, MAX_SIGMA, even_plies};
use super::domain::Domain;

/// From this sigma the paper calls an evaluation ignorant. Its curves need a scale of their own.
const HIGH_NOISE: f64 = 3.0;

const DEPTH_LABEL: &str = "search depth (plies)";

fn grid_options() -> Vec<OptionSpec> {
    vec![
        OptionSpec::text("sigma", "0.25..1:0.25,1.5..3:0.5,5,20", "The noise levels, in moves"),
        OptionSpec::text("plies", "0..32:2", "The search depths, all even"),
        OptionSpec::integer("seeds", 10, 1..=1000, "The draws of the noise to average over"),
        OptionSpec::integer(
            "seed",
            1,
            0..=u32::MAX.into(),
            "The first draw, as a bot's `noise_seed`",
        ),
    ]
}

struct Grid {
    sigmas: Vec<f64>,
    plies: Vec<u32>,
    seeds: Vec<Seed>,
    threads: usize,
}

impl Grid {
    fn new(ToolCall { options, threads, .. }: &ToolCall) -> Result<Self, Invalid> {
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
    fn measure<const N: usize, D: Borrow<Domain>>(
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
struct Curve<const N: usize> {
    sigma: f64,
    cells: Vec<(u32, [Sample; N])>,
}

/// A row for each cell: the figures' means, then their standard deviations over the seeds.
fn tabulate<const N: usize>(title: &str, names: [&str; N], curves: &[Curve<N>]) -> Table {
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

/// One figure by depth: a chart for low noise and one for high. No band reaches below `floor`.
fn plot<const N: usize>(
    title: &str,
    y_label: &str,
    figure: usize,
    floor: f64,
    curves: &[Curve<N>],
) -> Vec<Chart> {
    let point = |&(plies, samples): &(u32, [Sample; N])| {
        let point = samples[figure].point(plies.into());
        Point { interval: point.interval.map(|[low, high]| [low.max(floor), high]), ..point }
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

/// Where a figure ends up after the deepest search, as "falls for σ = 1, 2 and rises for σ = 5".
/// `None` with one depth.
fn trend<const N: usize>(figure: usize, curves: &[Curve<N>]) -> Option<String> {
    /// With fewer, two draws that agree by chance would pass for a finding.
    const LEAST_SEEDS: u64 = 3;
    let mut groups = ["falls", "rises", "shows no clear change"].map(|verb| (verb, Vec::new()));
    for Curve { sigma, cells } in curves {
        let [first, .., last] = &cells[..] else { return None };
        let [before, after] = [first, last].map(|(_, samples)| samples[figure]);
        if before.count() < LEAST_SEEDS {
            return Some(format!("cannot be judged from fewer than {LEAST_SEEDS} seeds"));
        }
        let [one, other] = [before, after].map(|sample| sample.margin().unwrap_or(0.0));
        let change = after.mean() - before.mean();
        let group = if change.abs() > one.hypot(other) { usize::from(change > 0.0) } else { 2 };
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
fn example<const N: usize>(curves: &[Curve<N>]) -> (f64, [(u32, [f64; N]); 2]) {
    let Curve { sigma, cells } = &curves[(curves.len() - 1) / 2];
    let ends = [cells[0], cells[cells.len() - 1]];
    (*sigma, ends.map(|(plies, samples)| (plies, samples.map(|sample| sample.mean()))))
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
