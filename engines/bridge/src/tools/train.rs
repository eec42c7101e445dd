//! `joust train bridge`: fits the order in which the solver tries cards.

use std::sync::Arc;

use joust_core::{
    Findings, Invalid, Observer, OptionSpec, Options, Table, Tool, ToolCall, ToolKind, text,
};
use serde_json::json;

use crate::play::TRICKS;
use crate::solver::Ordering;
use crate::solver::train::{Model, examples};

/// The deals between reports of progress.
const BATCH: u64 = 100;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Train,
        name: "bridge",
        about: "Fits the order in which the double-dummy solver tries cards, on random deals",
        inputs: None,
        product: Some("bridge-weights.bin"),
        options: vec![
            OptionSpec::integer("deals", 5000, 1..=100_000, "The random deals to learn from"),
            OptionSpec::integer("tricks", TRICKS as i64, 4..=TRICKS as i64, "The size of a hand"),
            OptionSpec::integer("epochs", 6, 1..=100, "Passes of the fit over all choices"),
            OptionSpec::real("pace", 0.1, 0.001..=2.0, "The size of the fit's steps"),
            weights_option(),
            OptionSpec::seed(),
        ],
        run: |call, observer| call.on_threads(|| train(call, observer)),
    }
}

pub(super) fn weights_option() -> OptionSpec {
    OptionSpec::file("weights", "Weights from `joust train bridge`, in place of the built-in ones")
}

pub(super) fn ordering(options: &Options) -> Result<Arc<Ordering>, Invalid> {
    let Some(file) = options.file("weights") else { return Ok(Ordering::built_in()) };
    let bytes = text::read_file(file, super::MAX_FILE_BYTES)?;
    Ordering::from_bytes(&bytes).map(Arc::new).map_err(|error| error.in_file(file))
}

fn train(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let count = |name| call.options.integer(name).cast_unsigned();
    let teacher = ordering(&call.options)?;
    let (deals, epochs, seed) = (count("deals"), count("epochs"), call.seed());
    let mut found = Vec::new();
    for done in (0..deals).step_by(BATCH as usize) {
        observer.progress("searching", done, deals);
        let (size, batch) = (count("tricks") as usize, BATCH.min(deals - done));
        found.extend(examples(&teacher, size, batch, seed.numbered(done)));
    }
    let mut model = Model::new(seed.labelled("weights"));
    let mut table = Table::new("Fit", &["epoch", "cost against the best card"]);
    for epoch in 0..epochs {
        observer.progress("fitting", epoch, epochs);
        let pace = call.options.real("pace") * (1.0 - epoch as f64 / epochs as f64);
        let regret = model.epoch(&mut found, pace as f32, seed.labelled("order").numbered(epoch));
        table.rows.push(vec![json!(epoch + 1), json!(regret.exp())]);
    }
    let notes = vec![format!("{} choices from {deals} deals.", found.len())];
    Ok(Findings { tables: vec![table], charts: Vec::new(), notes, product: Some(model.to_bytes()) })
}
