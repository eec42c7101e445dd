//! `joust openings othello`: random openings that leave neither side ahead.

use std::sync::Arc;

use joust_core::openings::{BookMaker, Candidate};
use joust_core::{
    Findings, Invalid, Limit, Observer, OptionSpec, Request, Seed, Tool, ToolCall, ToolKind,
};
use joust_search::alphabeta::{Cuts, Search, Table};

use crate::Move;
use crate::board::{Board, random_square};
use crate::domain::{discs, with_domain};
use crate::eval::Named;
use crate::setup::{self, count, count_option};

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
    let maker =
        Maker { evaluation, cuts, plies: count(options, "plies"), depth: count(options, "depth") };
    maker.make_book(call, observer)
}

struct Maker {
    evaluation: Arc<Named>,
    cuts: Cuts,
    plies: u32,
    depth: u32,
}

impl BookMaker for Maker {
    type Position = Board;
    type Judge = Table;

    const UNIT: &'static str = "discs";
    const BATCH: u64 = 512;

    /// There is none if a player is left without a move on the way.
    fn draw(&self, seed: Seed) -> Option<Candidate<Board>> {
        let mut generator = seed.generator();
        let mut board = Board::START;
        let mut record = String::new();
        for _ in 0..self.plies {
            let square = random_square(board.moves(), &mut generator);
            record += &Move::at(square).to_string();
            board = Some(board.play(square)).filter(|board| board.moves() != 0)?;
        }
        Some(Candidate { position: board, key: board.canonical().key(), record })
    }

    fn judge(&self) -> Result<Table, Invalid> {
        Table::new(2 << 20)
    }

    fn is_balanced(&self, table: &mut Table, board: &Board, margin: f64) -> bool {
        table.clear();
        let mut lead = |depth| {
            let request = Request::new(Limit::depth(depth));
            let found = with_domain!(&self.evaluation.weights, domain => {
                Search::new(domain, table, &self.cuts, &request).think(board)
            });
            discs(found.value).abs()
        };
        lead(SCREEN.0.min(self.depth)) <= margin + SCREEN.1 && lead(self.depth) <= margin
    }
}
