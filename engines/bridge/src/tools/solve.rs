//! `joust solve bridge`: double-dummy tables.

use std::path::Path;

use joust_core::archive::BadRecords;
use joust_core::{Findings, Invalid, Observer, Tool, ToolCall, ToolKind, text};
use serde_json::{Value, json};

use crate::cards::strain_name;
use crate::{Deal, STRAINS, Seat, Solver};

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Solve,
        name: "bridge",
        about: "Solves deals double dummy: the tricks of each declarer in each strain",
        inputs: Some("PBN or LIN files, folders of them, or files with a deal on each line"),
        product: None,
        options: vec![super::train::weights_option()],
        run,
    }
}

fn deals_in(file: &Path, bytes: &[u8], observer: &dyn Observer) -> Result<Vec<Deal>, Invalid> {
    let text = text::decode(bytes)?;
    if super::is_lin(file) || text::lines(&text).any(|(_, line)| line.starts_with('[')) {
        let mut deals = Vec::new();
        super::each_record(file, bytes, observer, |record| {
            deals.push(record?.deal);
            Ok(())
        })?;
        // A board is solved once, however many tables played it.
        deals.dedup();
        return Ok(deals);
    }
    let lines = text::lines(&text).filter(|(_, line)| !line.starts_with(['#', '%', ';']));
    lines
        .map(|(place, line)| line.trim_matches('"').parse().map_err(|it: Invalid| it.at(place)))
        .collect()
}

fn row(deal: &Deal, table: [[u8; 4]; 5]) -> Value {
    let by_seat = |tricks: [u8; 4]| -> Value {
        Seat::ALL.map(|it| it.to_string()).into_iter().zip(tricks).collect()
    };
    let tricks: Value = STRAINS.map(strain_name).into_iter().zip(table.map(by_seat)).collect();
    json!({"deal": deal.to_string(), "tricks": tricks})
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let mut deals = Vec::new();
    super::read_inputs(call, BadRecords::Refuse, observer, |file, bytes, _| {
        let found = deals_in(file, bytes, observer)?;
        deals.extend(&found);
        Ok(found.len())
    })?;
    let ordering = super::train::ordering(&call.options)?;
    let solver = || Ok(Solver::with_ordering(ordering.clone()));
    call.stream_rows("solving", &deals, observer, solver, |solver, _, deal| {
        row(deal, solver.table(deal))
    })?;
    Ok(Findings::default())
}
