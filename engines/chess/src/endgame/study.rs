//! `joust study endgame-error`: the error of a noisy evaluation in any ending, beside the ratio of
//! the sides' branching factors.

use std::cmp::Ordering;

use joust_core::{
    Chart, Findings, Invalid, Observer, OptionSpec, Sample, Series, Table, Tool, ToolCall, ToolKind,
};
use serde_json::json;

use super::domain::Domain;
use super::grid::{
    self, Curve, ERRORS, ERRORS_LEGEND, Grid, LEAST_SEEDS, describe_errors, plot_errors, tabulate,
};
use super::horizon::{Horizon, horizons};
use super::material::Material;
use super::wins::{Census, Wins};

const BIAS: usize = 1;

pub(crate) fn tool() -> Tool {
    let help = "The endings to compare, as in KRK,KQKR: up to four pieces, no pawns, White's first";
    let mut options = vec![OptionSpec::text("material", "KQKR", help)];
    options.extend(grid::options("0.5,1,3", "The first draw of the noise"));
    Tool {
        kind: ToolKind::Study,
        name: "endgame-error",
        about: "The error and bias of a noisy evaluation in a chess ending, by depth and branching",
        inputs: None,
        product: None,
        options,
        run,
    }
}

/// What is kept of an ending, whose graph is too large to hold beside the next one's.
struct Results {
    name: String,
    census: [Census; 2],
    curves: Vec<Curve<3>>,
    /// By depth. There is none without a search, or beyond the longest mate.
    horizons: Vec<Option<Horizon>>,
}

impl Results {
    /// White's mean number of moves over Black's, in all legal positions.
    fn legal_ratio(&self) -> f64 {
        self.census[0].legal.mean() / self.census[1].legal.mean()
    }

    /// White's mean number of moves over Black's, in the positions that the search meets.
    fn searched_ratio(&self) -> f64 {
        self.census[0].searched.mean() / self.census[1].searched.mean()
    }

    fn bias(&self, curve: usize, cell: usize) -> Sample {
        self.curves[curve].cells[cell].1[BIAS]
    }

    /// The noise level that the findings quote.
    fn middle_curve(&self) -> usize {
        (self.curves.len() - 1) / 2
    }

    /// The horizon's ratio and the bias at that noise level, while most lines are not yet mated.
    fn bias_by_horizon(&self) -> impl Iterator<Item = (f64, Sample)> {
        self.horizons.iter().enumerate().filter_map(|(cell, horizon)| {
            let horizon = horizon.filter(|it| it.mated < 0.5)?;
            Some((horizon.ratio, self.bias(self.middle_curve(), cell)))
        })
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let (materials, grid) = (materials(call.options.text("material"))?, Grid::new(call)?);
    let (mut endings, last) = (Vec::new(), grid.plies.len() - 1);
    for material in materials {
        let name = material.to_string();
        observer.progress(&format!("solving {name}"), 0, 1);
        let wins = Wins::solve(material);
        let all: Vec<Horizon> = horizons(&wins).take(grid.plies[last] as usize / 2).collect();
        let horizon = |&plies: &u32| all.get((plies as usize / 2).checked_sub(1)?).copied();
        let horizons = grid.plies.iter().map(horizon).collect();
        let curves = grid.measure(&name, observer, |_| &wins.domain, Domain::errors);
        endings.push(Results { name, census: wins.census, curves, horizons });
    }
    // The paper finds most of the bias after the first search, so that stands beside the deepest.
    let mut cells = vec![grid.plies.iter().position(|&plies| plies > 0).unwrap_or(last), last];
    cells.dedup();

    let mut findings = Findings {
        tables: vec![
            errors(&endings),
            branching(&endings),
            bias_by_ratio(&endings, &cells),
            horizon_table(&endings, &grid.plies),
        ],
        ..Findings::default()
    };
    endings.sort_by(|a, b| a.searched_ratio().total_cmp(&b.searched_ratio()));
    for &cell in &cells {
        findings.notes.push(finding(&endings, cell));
        findings.charts.extend((endings.len() > 1).then(|| plot(&endings, cell)));
    }
    findings.notes.extend(horizon_finding(&endings));
    findings.charts.extend(horizon_plot(&endings));
    for Results { name, curves, .. } in &endings {
        findings.charts.extend(plot_errors(name, curves));
        findings.notes.push(describe_errors(name, curves));
    }
    findings.notes.push(format!(
        "{ERRORS_LEGEND} Each _ci is half of such an interval. A ratio is White's mean number of \
         moves over Black's: the legal one in all positions, and the searched one in White's wins, \
         without the moves that give the win away. The horizon's is the searched ratio in a \
         search's last two plies, along the lines of best play. `mated` is the share of those \
         lines that have ended, and `captured` that of the others that have had a capture."
    ));
    Ok(findings)
}

fn materials(list: &str) -> Result<Vec<Material>, Invalid> {
    let mut materials = Vec::new();
    for name in list.split(',').map(str::trim) {
        let material: Material = name.parse()?;
        if !material.white_can_force_mate() {
            return Err(Invalid::new(format!(
                "{material} has nothing to study: White, whose pieces come first, can force no \
                 mate of more than one move"
            )));
        } else if !materials.contains(&material) {
            materials.push(material);
        }
    }
    Ok(materials)
}

fn errors(endings: &[Results]) -> Table {
    let mut whole = Table::default();
    for Results { name, curves, .. } in endings {
        let Table { title, columns, rows } = tabulate("Error by search depth", ERRORS, curves);
        whole.title = title;
        whole.columns = [vec!["material".to_owned()], columns].concat();
        whole.rows.extend(rows.into_iter().map(|row| [vec![json!(name)], row].concat()));
    }
    whole
}

fn branching(endings: &[Results]) -> Table {
    let columns =
        ["material", "to_move", "positions", "white_wins", "longest_mate", "legal", "searched"];
    let mut table = Table::new("Positions and their moves", &columns);
    for Results { name, census, .. } in endings {
        for (side, it) in ["White", "Black"].into_iter().zip(census) {
            table.rows.push(vec![
                json!(name),
                json!(side),
                json!(it.legal.count()),
                json!(it.won),
                json!(it.longest_mate),
                json!(it.legal.mean()),
                json!(it.searched.mean()),
            ]);
        }
    }
    table
}

fn bias_by_ratio(endings: &[Results], cells: &[usize]) -> Table {
    let columns =
        ["material", "legal_ratio", "searched_ratio", "sigma", "plies", "bias", "bias_ci"];
    let mut table = Table::new("Bias and the branching ratio", &columns);
    for ending in endings {
        for curve in &ending.curves {
            for (plies, samples) in cells.iter().map(|&cell| curve.cells[cell]) {
                table.rows.push(vec![
                    json!(ending.name),
                    json!(ending.legal_ratio()),
                    json!(ending.searched_ratio()),
                    json!(curve.sigma),
                    json!(plies),
                    json!(samples[BIAS].mean()),
                    json!(samples[BIAS].margin()),
                ]);
            }
        }
    }
    table
}

fn horizon_table(endings: &[Results], plies: &[u32]) -> Table {
    let columns = ["material", "plies", "mated", "captured", "horizon_ratio"];
    let mut table = Table::new("The lines of best play at the horizon", &columns);
    for Results { name, horizons, .. } in endings {
        for (plies, horizon) in plies.iter().zip(horizons) {
            table.rows.extend(horizon.map(|Horizon { mated, captured, ratio }| {
                vec![json!(name), json!(plies), json!(mated), json!(captured), json!(ratio)]
            }));
        }
    }
    table
}

fn horizon_plot(endings: &[Results]) -> Option<Chart> {
    let series = |ending: &Results| {
        let mut points: Vec<_> = ending.bias_by_horizon().map(|(x, bias)| bias.point(x)).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        Series { name: ending.name.clone(), points }
    };
    let series: Vec<_> = endings.iter().map(series).filter(|it| !it.points.is_empty()).collect();
    let sigma = endings[0].curves[endings[0].middle_curve()].sigma;
    (!series.is_empty()).then(|| Chart {
        title: format!("Bias by the ratio at the horizon, σ = {sigma}"),
        x_label: "ratio in the last two plies".to_owned(),
        y_label: "Bias (moves)".to_owned(),
        series,
    })
}

/// Which ratio tells the bias better, over all endings and depths.
fn horizon_finding(endings: &[Results]) -> Option<String> {
    let (mut at_horizon, mut at_root) = (Vec::new(), Vec::new());
    for ending in endings {
        for (ratio, bias) in ending.bias_by_horizon() {
            at_horizon.push([ratio.ln(), bias.mean()]);
            at_root.push([ending.searched_ratio().ln(), bias.mean()]);
        }
    }
    let root = correlation(&at_root).map(|it| format!(", and {it:+.2} with that at the root"));
    Some(format!(
        "At σ = {}, over the {} searches in which most lines of best play go on, the bias has a \
         correlation of {:+.2} with the logarithm of the ratio at the horizon{}.",
        endings[0].curves[endings[0].middle_curve()].sigma,
        at_horizon.len(),
        correlation(&at_horizon)?,
        root.unwrap_or_default(),
    ))
}

/// Pearson's. `None` if either figure is constant, or for two points, which always lie on a line.
fn correlation(points: &[[f64; 2]]) -> Option<f64> {
    let [x, y] = [0, 1].map(|axis| points.iter().map(|it| it[axis]).collect::<Sample>());
    let products: f64 = points.iter().map(|it| (it[0] - x.mean()) * (it[1] - y.mean())).sum();
    // Rounding leaves a constant some scatter.
    let varies = |axis: usize| points.iter().any(|it| it[axis] != points[0][axis]);
    (points.len() > 2 && varies(0) && varies(1))
        .then(|| products / (x.scatter() * y.scatter()).sqrt())
}

/// The bias at one depth, of endings in order of their searched ratios.
fn plot(endings: &[Results], cell: usize) -> Chart {
    let series = |(index, curve): (usize, &Curve<3>)| Series {
        name: format!("σ = {}", curve.sigma),
        points: endings.iter().map(|it| it.bias(index, cell).point(it.searched_ratio())).collect(),
    };
    let names: Vec<&str> = endings.iter().map(|it| it.name.as_str()).collect();
    Chart {
        title: format!("Bias at {} plies by branching ratio", endings[0].curves[0].cells[cell].0),
        x_label: format!("searched ratio ({})", names.join(", ")),
        y_label: "Bias (moves)".to_owned(),
        series: endings[0].curves.iter().enumerate().map(series).collect(),
    }
}

/// Says in words each ending's bias at one depth and the middle noise level.
fn finding(endings: &[Results], cell: usize) -> String {
    let index = endings[0].middle_curve();
    let Curve { sigma, cells } = &endings[0].curves[index];
    let clause = |it: &Results| {
        let bias = it.bias(index, cell);
        let margin = bias.margin().map(|it| format!(" ± {it:.3}")).unwrap_or_default();
        format!("{:+.3}{margin} in {} ({:.2})", bias.mean(), it.name, it.searched_ratio())
    };
    let clauses = endings.iter().map(clause).collect::<Vec<_>>().join(", ");
    let biases: Vec<_> = endings.iter().map(|it| it.bias(index, cell)).collect();
    format!(
        "At {} plies and σ = {sigma}, with the searched ratio in brackets, the bias is {clauses}.{}",
        cells[cell].0,
        agreement(&biases)
    )
}

/// How often the later of two biases is the greater, beyond their intervals.
fn agreement(biases: &[Sample]) -> String {
    if biases.len() < 2 || biases[0].count() < LEAST_SEEDS {
        return String::new();
    }
    let pairs = (0..biases.len()).flat_map(|later| (0..later).map(move |it| (it, later)));
    let changes: Vec<_> = pairs.map(|(a, b)| grid::change(biases[a], biases[b])).collect();
    let [greater, smaller] = [Ordering::Greater, Ordering::Less]
        .map(|order| changes.iter().filter(|&&it| it == order).count());
    format!(
        " Taken in pairs, the ending with the greater ratio has clearly the greater bias in \
         {greater} of {}, and clearly the smaller in {smaller}.",
        changes.len()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_correlation_of_anscombes_first_set_is_the_published_one() {
        let x = [10.0, 8.0, 13.0, 9.0, 11.0, 14.0, 6.0, 4.0, 12.0, 7.0, 5.0];
        let y = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68];
        let points: Vec<_> = x.into_iter().zip(y).map(<[f64; 2]>::from).collect();
        assert!((correlation(&points).unwrap() - 0.816).abs() < 0.001);
        assert_eq!(correlation(&points[..2]), None);
        assert_eq!(correlation(&y.map(|y| [0.1, y])), None);
    }
}
