//! `joust openings chess`: random developing moves that leave neither side ahead.

use std::sync::Arc;

use cozy_chess::Board;
use joust_core::openings::{BookMaker, Candidate};
use joust_core::{
    Findings, Invalid, Limit, Observer, OptionSpec, Request, Seed, Tool, ToolCall, ToolKind,
};
use joust_search::alphabeta::players::{self, count, count_option};
use joust_search::alphabeta::{Cuts, Open, OpenEnded, Search, Table};

use super::domain::{Evaluator, PAWN};
use super::weights::Weights;
use super::{Players, REDUCTION};
use crate::Position;
use crate::generator::Line;
use crate::variant::Variant;

/// A search of this depth weeds out openings that are this many pawns beyond the margin.
const SCREEN: (u32, f64) = (3, 0.4);

pub(super) fn tool() -> Tool {
    let variants = [Variant::Standard, Variant::Chess960].map(Variant::name);
    Tool {
        kind: ToolKind::Openings,
        name: "chess",
        about: "Makes a book of distinct random openings that a search finds balanced",
        inputs: None,
        product: Some("chess-openings.txt"),
        options: vec![
            count_option("count", 1000, 1..=1_000_000, "The openings to find"),
            count_option("plies", 10, 1..=24, "The moves in each"),
            count_option("depth", 7, 1..=24, "The depth of the search that judges them"),
            OptionSpec::real("margin", 0.3, 0.01..=10.0, "The largest lead allowed, in pawns"),
            OptionSpec::choice("variant", variants[0], &variants, "How the pieces are set up"),
            players::weights_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let maker = Maker {
        weights: players::weights::<Players>(options)?,
        variant: Variant::named(options.text("variant")).expect("the option is checked"),
        plies: count(options, "plies") as usize,
        depth: count(options, "depth"),
    };
    maker.make_book(call, observer)
}

struct Maker {
    weights: Arc<Weights>,
    variant: Variant,
    plies: usize,
    depth: u32,
}

impl BookMaker for Maker {
    type Position = Board;
    type Judge = Table;

    const UNIT: &'static str = "pawns";
    const BATCH: u64 = 128;

    fn draw(&self, seed: Seed) -> Option<Candidate<Board>> {
        let line = Line::draw(self.variant, self.plies, seed)?;
        let opening = line.opening();
        let moves = opening.moves.join(" ");
        let record = match opening.start {
            Some(fen) => format!("{fen} moves {moves}"),
            None => moves,
        };
        let key = Evaluator(&self.weights).key(&line.end);
        Some(Candidate { position: line.end, key, record })
    }

    fn judge(&self) -> Result<Table, Invalid> {
        Table::new(2 << 20)
    }

    fn is_balanced(&self, table: &mut Table, board: &Board, margin: f64) -> bool {
        table.clear();
        let evaluator = Evaluator(&self.weights);
        let cuts = Cuts::none().with_null_move(REDUCTION);
        let position = Position::new(board.clone());
        let mut lead = |depth| {
            let request = Request::new(Limit::depth(depth));
            let search = Search::new(Open::new(evaluator), table, &cuts, &request);
            let (_, found) = evaluator.think(search, &position);
            f64::from(found.value.abs()) / f64::from(PAWN)
        };
        lead(SCREEN.0.min(self.depth)) <= margin + SCREEN.1 && lead(self.depth) <= margin
    }
}
