//! The models to compare: both definitions of quiescence, inside and outside the assumptions.

use joust_core::{Invalid, OptionSpec, Options};

use super::is_changed;
use super::reading::{READINGS, Reading};
use super::tree::{Definition, Model, Role};
use crate::is_selected;

/// The choice that leaves it to the experiment.
pub(super) const AUTO: &str = "auto";

const DEFINITIONS: [(&str, Definition); 2] =
    [("n-ply", Definition::AtN), ("up-to-n", Definition::UpToN)];

/// Each case's name, its description, and the options that give its errors at quiescent nodes and
/// at the others and its share of quiescent nodes.
const CASES: [(&str, &str, [&str; 3]); 5] = [
    ("inside", "Inside the assumptions", ["quiescent_error", "other_error", "fraction"]),
    ("low-errors", "With low errors", ["quiescent_error", "low_error", "fraction"]),
    ("equal-errors", "With equal errors", ["equal_error", "equal_error", "fraction"]),
    (
        "many-quiescent",
        "With many quiescent nodes",
        ["quiescent_error", "other_error", "large_fraction"],
    ),
    (
        "both",
        "With equal errors and many quiescent nodes",
        ["equal_error", "equal_error", "large_fraction"],
    ),
];

pub(super) fn options() -> Vec<OptionSpec> {
    let share = |name, default, help| OptionSpec::real(name, default, 0.0..=1.0, help);
    vec![
        OptionSpec::choice(
            "model",
            AUTO,
            &[&[AUTO, "all"][..], &DEFINITIONS.map(|(name, _)| name)].concat(),
            "The definition of quiescence; `auto` is `n-ply` in `readings`, and else all",
        ),
        OptionSpec::choice(
            "case",
            AUTO,
            &[&[AUTO, "all"][..], &CASES.map(|(name, ..)| name)].concat(),
            "The case to run; `auto` is those that bear on the experiment",
        ),
        OptionSpec::choice(
            "reading",
            AUTO,
            &[&[AUTO][..], &READINGS.map(|(name, _)| name)].concat(),
            "How to read the paper's generator; `auto` is each in `readings`, and else `plain`",
        ),
        OptionSpec::integer("branching", 2, 2..=10_000, "The moves at every node"),
        OptionSpec::integer("depth", 15, 2..=1000, "The depth of the trees; at least twice n"),
        OptionSpec::integer(
            "n",
            5,
            1..=100,
            "The plies that define quiescence, and the deepest search",
        ),
        OptionSpec::integer(
            "first_level",
            0,
            0..=1000,
            "The level nearest the root that searches start from",
        ),
        share("p", 0.5, "The probability of a win, where minimax leaves the choice"),
        share("fraction", 0.1, "The share of quiescent nodes"),
        share("quiescent_error", 0.05, "The static error at quiescent nodes"),
        share("other_error", 0.8, "The static error at the others"),
        OptionSpec::real(
            "quiescent_skew",
            0.0,
            -1.0..=1.0,
            "Added to the chance of overrating a quiescent loss, and taken from that of underrating a win",
        ),
        OptionSpec::real("other_skew", 0.0, -1.0..=1.0, "The same at the other nodes"),
        share("low_error", 0.3, "In `low-errors`, the error at nodes that are not quiescent"),
        share("equal_error", 0.5, "In `equal-errors` and `both`, the error at every node"),
        share(
            "large_fraction",
            0.6,
            "In `many-quiescent` and `both`, the share of quiescent nodes",
        ),
    ]
}

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) model_name: &'static str,
    pub(super) name: &'static str,
    pub(super) setting: &'static str,
    pub(super) model: Model,
}

impl Case {
    /// This case in the trees of another model.
    pub(super) fn with(self, model: Model) -> Self {
        Self { model, ..self }
    }

    /// The words that open a finding.
    pub(super) fn opening(&self) -> String {
        format!("{}, under {} quiescence", self.setting, self.model_name)
    }
}

/// The chosen cases. `is_usual` tells by name those that `auto` stands for.
pub(super) fn cases(options: &Options, is_usual: fn(&str) -> bool) -> Result<Vec<Case>, Invalid> {
    let [branching, depth, n, first_level] =
        ["branching", "depth", "n", "first_level"].map(|it| options.integer(it) as usize);
    let least = 2 * n + first_level;
    if depth < least {
        return Err(Invalid::new(format!(
            "`depth` must be at least {least}, which is `first_level` plus twice `n`: no search \
             may enter the last {n} levels"
        )));
    }
    let errors = |error: &str, skew: &str| {
        let rates = [1.0, -1.0].map(|sign| options.real(error) + sign * options.real(skew));
        let refusal =
            || Invalid::new(format!("`{error}` plus or minus `{skew}` must be from 0 to 1"));
        Some(rates)
            .filter(|it| it.iter().all(|rate| (0.0..=1.0).contains(rate)))
            .ok_or_else(refusal)
    };
    let chosen = READINGS.into_iter().find(|&(name, _)| name == options.text("reading"));
    let reading = chosen.map_or(Reading::PLAIN, |(_, reading)| reading);
    let is_wanted = |name| match options.text("case") {
        AUTO => is_usual(name),
        selection => is_selected(selection, name),
    };
    if options.text("case") == AUTO {
        refuse_idle_rates(options, is_usual)?;
    }
    let models = match (options.text("model"), options.text("experiment")) {
        (AUTO, "readings") => "n-ply",
        (AUTO, _) => "all",
        (selection, _) => selection,
    };
    let mut cases = Vec::new();
    for (name, setting, [quiescent, other, fraction]) in CASES {
        for (model_name, definition) in DEFINITIONS {
            if is_wanted(name) && is_selected(models, model_name) {
                let model = Model {
                    definition,
                    branching,
                    depth,
                    n,
                    spread: 0,
                    plies: n,
                    first_level,
                    p: options.real("p"),
                    fraction: options.real(fraction),
                    quiescent_errors: errors(quiescent, "quiescent_skew")?,
                    other_errors: errors(other, "other_skew")?,
                    traps: (0.0, Role::Terminal),
                    reading,
                };
                cases.push(Case { model_name, name, setting, model });
            }
        }
    }
    Ok(cases)
}

/// Refuses a rate that only cases which the experiment leaves out would read.
fn refuse_idle_rates(given: &Options, is_usual: fn(&str) -> bool) -> Result<(), Invalid> {
    for spec in options().iter().filter(|spec| is_changed(given, spec)) {
        let readers = || CASES.iter().filter(|(.., rates)| rates.contains(&spec.name.as_str()));
        if let Some((case, ..)) = readers().next()
            && !readers().any(|(name, ..)| is_usual(name))
        {
            return Err(Invalid::new(format!("`{}` needs `case` to be `{case}`", spec.name)));
        }
    }
    Ok(())
}
