//! `joust openings othello`: random openings that leave neither side ahead.

use std::collections::HashSet;

use joust_core::{
    Findings, Invalid, Limit, Observer, OptionSpec, Request, Seed, Tool, ToolCall, ToolKind,
};
use joust_search::alphabeta::{Search, Table};
use rayon::prelude::*;

use crate::Move;
use crate::board::{Board, random_square};
use crate::domain::{discs, with_domain};
use crate::setup::{self, count, count_option};

/// Openings drawn at a time. It is fixed, so that the threads do not change the book.
const BATCH: u64 = 512;

/// After this many batches in a row that add nothing, no more openings are to be had.
const PATIENCE: u32 = 20;

/// A search of this depth weeds out openings that are this many discs beyond the margin.
const SCREEN: (u32, f64) = (5, 3.0);

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Openings,
        name: "othello",
        about: "Makes a book of distinct random openings that a search finds balanced",
        inputs: None,
        product: Some("othello-openings.txt"),
        options: vec![
            count_option("count", 1000, 1..=1_000_000, "The openings to find"),
            count_option("plies", 8, 1..=40, "The moves in each"),
            count_option("depth", 12, 1..=24, "The depth of the search that judges them"),
            OptionSpec::real("margin", 2.0, 0.1..=64.0, "The largest lead allowed, in discs"),
            setup::weights_option(),
            setup::calibration_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let evaluation = setup::weights(options)?;
    let cuts = setup::tool_cuts(&*setup::calibration(options, &evaluation)?);
    let (wanted, depth, margin) =
        (count(options, "count") as usize, count(options, "depth"), options.real("margin"));
    let is_balanced = |table: &mut Result<Table, Invalid>, (board, _): &(Board, String)| {
        let table = table.as_mut().map_err(|error| error.clone())?;
        table.clear();
        let mut lead = |depth| {
            let request = Request::new(Limit::depth(depth));
            with_domain!(&evaluation.weights, domain => discs(Search::new(domain, table, &cuts, &request).think(board).value).abs())
        };
        Ok(lead(SCREEN.0.min(depth)) <= margin + SCREEN.1 && lead(depth) <= margin)
    };
    let (mut seen, mut book) = (HashSet::new(), Vec::new());
    call.on_threads(|| {
        let (mut drawn, mut fruitless) = (0, 0);
        while book.len() < wanted && fruitless < PATIENCE {
            let batch: Vec<(Board, String)> = (drawn..drawn + BATCH)
                .filter_map(|number| {
                    random_opening(count(options, "plies"), call.seed().numbered(number))
                })
                .filter(|(board, _)| seen.insert(board.canonical()))
                .collect();
            let verdicts: Vec<bool> = batch
                .par_iter()
                .map_init(|| Table::new(2 << 20), is_balanced)
                .collect::<Result<_, Invalid>>()?;
            fruitless = if verdicts.contains(&true) { 0 } else { fruitless + 1 };
            book.extend(
                batch
                    .into_iter()
                    .zip(verdicts)
                    .filter_map(|((_, line), kept)| kept.then_some(line)),
            );
            drawn += BATCH;
            observer.progress("openings", book.len().min(wanted) as u64, wanted as u64);
        }
        Ok(())
    })?;
    if book.len() < wanted {
        return Err(Invalid::new(format!(
            "only {} such openings were found, not {wanted}; raise `plies` or `margin`",
            book.len()
        )));
    }
    let note =
        format!("{} of {} distinct openings were within {margin} discs.", book.len(), seen.len());
    let product = Some((book[..wanted].join("\n") + "\n").into_bytes());
    Ok(Findings { notes: vec![note], product, ..Findings::default() })
}

/// A board and its transcript, unless a player was left without a move on the way.
fn random_opening(plies: u32, seed: Seed) -> Option<(Board, String)> {
    let (mut board, mut line, mut generator) = (Board::START, String::new(), seed.generator());
    for _ in 0..plies {
        let square = random_square(board.moves(), &mut generator);
        line += &Move::at(square).to_string();
        board = Some(board.play(square)).filter(|board| board.moves() != 0)?;
    }
    Some((board, line))
}
