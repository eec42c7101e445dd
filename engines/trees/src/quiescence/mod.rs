//! `joust study quiescence`: Scheucher and Kaindl, "The reason for the benefits of minimax search".

mod assumptions;
mod cases;
mod census;
mod larger_p;
mod random_n;
mod reading;
mod report;
mod search;
mod survey;
mod traps;
mod tree;

use joust_core::{Findings, Invalid, Observer, OptionSpec, Options, Tool, ToolCall, ToolKind};

struct Experiment {
    name: &'static str,
    /// The options that no other has.
    options: fn() -> Vec<OptionSpec>,
    run: fn(&ToolCall, &dyn Observer) -> Result<Findings, Invalid>,
}

const EXPERIMENTS: [Experiment; 5] = [
    Experiment { name: "assumptions", options: Vec::new, run: assumptions::run },
    Experiment { name: "random-n", options: random_n::options, run: random_n::run },
    Experiment { name: "traps", options: traps::options, run: traps::run },
    Experiment { name: "search", options: search::options, run: search::run },
    Experiment { name: "readings", options: larger_p::options, run: larger_p::run },
];

pub(crate) fn tool() -> Tool {
    let names = EXPERIMENTS.map(|it| it.name);
    let mut options =
        vec![OptionSpec::choice("experiment", names[0], &names, "The experiment to run")];
    options.extend(cases::options());
    options.extend(EXPERIMENTS.iter().flat_map(|it| (it.options)()));
    options.extend(survey::options());
    Tool {
        kind: ToolKind::Study,
        name: "quiescence",
        about: "When deeper search lowers the error, in trees with quiescent nodes",
        inputs: None,
        product: None,
        options,
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let (chosen, others): (Vec<_>, Vec<_>) =
        EXPERIMENTS.iter().partition(|it| it.name == call.options.text("experiment"));
    for Experiment { name, options, .. } in others {
        if let Some(stray) = options().iter().find(|spec| is_changed(&call.options, spec)) {
            return Err(Invalid::new(format!(
                "`{}` needs `experiment` to be `{name}`",
                stray.name
            )));
        }
    }
    (chosen[0].run)(call, observer)
}

fn is_changed(options: &Options, spec: &OptionSpec) -> bool {
    options.get(&spec.name) != Some(&spec.default)
}
