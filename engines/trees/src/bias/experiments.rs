//! The kinds of tree that each experiment compares.

use joust_core::study::{numbers, whole_numbers};
use joust_core::{Invalid, OptionSpec, Options};

use super::tree::{Horizon, Model};
use crate::{is_selected, selection};

const MAX_BRANCHING: u32 = 10_000;
const MAX_DEPTH: u32 = 64;
const MAX_VALUE: f64 = 1e6;

const ONE_LEVEL: &str = "in trees of one level";

const NAMES: [&str; 7] =
    ["branching", "noise", "interval", "equal", "unequal", "asymmetric", "mixed"];

pub(super) fn options() -> Vec<OptionSpec> {
    let branching =
        |name, default, help| OptionSpec::integer(name, default, 1..=MAX_BRANCHING.into(), help);
    let value = |name, default, help| OptionSpec::real(name, default, 0.0..=MAX_VALUE, help);
    vec![
        selection("experiment", &NAMES, "The experiment to run"),
        branching("branching", 20, "The moves in a tree of one level"),
        value("noise", 1.5, "The standard deviation of the noise"),
        value("interval", 20.0, "True leaf values are uniform between 0 and this"),
        OptionSpec::text("branchings", "1..5,10..100:5", "What `branching` tries"),
        OptionSpec::text("noises", "0..2:0.25,3..10", "What `noise` tries"),
        OptionSpec::text("intervals", "1..5,10..100:5", "What `interval` tries"),
        OptionSpec::text("depths", "0..8", "What `equal`, `unequal` and `asymmetric` try"),
        branching("equal_branching", 5, "Both sides' moves in `equal` and `asymmetric`"),
        branching("odd_branching", 9, "In `unequal`, the moves of the side just above the leaves"),
        branching("even_branching", 3, "In `unequal`, the moves of the other side"),
        value("asymmetric_noise", 1.0, "The noise in `asymmetric`"),
        OptionSpec::real(
            "optimism",
            0.7,
            0.0..=1.0,
            "The share of optimistic errors in `asymmetric`",
        ),
        OptionSpec::integer("mixed_depth", 4, 2..=MAX_DEPTH.into(), "The full depth in `mixed`"),
        OptionSpec::text(
            "short",
            "0,0.1,0.25,0.5,0.75,0.9,1",
            "The shares that `mixed` ends a ply early",
        ),
    ]
}

/// One curve: a kind of tree for each value of the parameter that varies.
pub(super) struct Sweep {
    pub(super) name: String,
    /// The words that tell it from the other curves on its axis.
    pub(super) setting: String,
    pub(super) axis: Axis,
    pub(super) models: Vec<(f64, Model)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Branching,
    Noise,
    Interval,
    Depth,
    ShortShare,
}

impl Axis {
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Branching => "branching",
            Self::Noise => "noise",
            Self::Interval => "interval",
            Self::Depth => "depth",
            Self::ShortShare => "short",
        }
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Branching => "branching factor",
            Self::Noise => "noise level",
            Self::Interval => "true value interval",
            Self::Depth => "depth",
            Self::ShortShare => "share searched a ply short",
        }
    }
}

pub(super) fn sweeps(options: &Options) -> Result<Vec<Sweep>, Invalid> {
    let count = |name| options.integer(name) as u32;
    let counts = |name, allowed| -> Result<Vec<f64>, Invalid> {
        Ok(whole_numbers(options, name, allowed)?.into_iter().map(f64::from).collect())
    };
    let one_level = Model {
        odd_branching: count("branching"),
        even_branching: count("equal_branching"),
        depth: 1,
        interval: options.real("interval"),
        noise: options.real("noise"),
        optimism: 0.5,
        horizon: Horizon::Uniform,
    };
    let equal = Model { odd_branching: count("equal_branching"), ..one_level };
    let unequal = Model {
        odd_branching: count("odd_branching"),
        even_branching: count("even_branching"),
        ..one_level
    };
    let asymmetric = Model {
        noise: options.real("asymmetric_noise"),
        optimism: options.real("optimism"),
        ..equal
    };

    let mut sweeps = Vec::new();
    let mut add = |name: &str,
                   setting: &str,
                   axis,
                   values: &[f64],
                   model: &dyn Fn(f64) -> Model| {
        let experiment = name.split('-').next().unwrap_or(name);
        if is_selected(options.text("experiment"), experiment) {
            let models = values.iter().map(|&value| (value, model(value))).collect();
            sweeps.push(Sweep { name: name.to_owned(), setting: setting.to_owned(), axis, models });
        }
    };
    add(
        "branching",
        ONE_LEVEL,
        Axis::Branching,
        &counts("branchings", 1..=MAX_BRANCHING)?,
        &|moves| Model { odd_branching: moves as u32, ..one_level },
    );
    let values = |name| numbers(options, name, 0.0..=MAX_VALUE);
    add("noise", ONE_LEVEL, Axis::Noise, &values("noises")?, &|noise| Model { noise, ..one_level });
    add("interval", ONE_LEVEL, Axis::Interval, &values("intervals")?, &|interval| Model {
        interval,
        ..one_level
    });
    let depths = counts("depths", 0..=MAX_DEPTH)?;
    let shapes = [
        ("equal", "with equal branching", equal),
        ("unequal", "with unequal branching", unequal),
        ("asymmetric", "with asymmetric noise", asymmetric),
    ];
    for (name, setting, model) in shapes {
        add(name, setting, Axis::Depth, &depths, &|depth| Model { depth: depth as u32, ..model });
    }
    let (shares, depth) = (numbers(options, "short", 0.0..=1.0)?, count("mixed_depth"));
    for &(shape, setting, model) in &shapes[..2] {
        for (unit, horizon) in
            [("lines", Horizon::ByLine as fn(_) -> _), ("moves", Horizon::ByMove)]
        {
            let model = |share| Model { depth, horizon: horizon(share), ..model };
            let setting = format!("{setting} and short {unit}");
            add(&format!("mixed-{shape}-{unit}"), &setting, Axis::ShortShare, &shares, &model);
        }
    }
    Ok(sweeps)
}
