//! A simulated person.

use joust_core::text::quoted;
use joust_core::{
    Bot, BotSpec, Briefing, Decision, Generator, Invalid, Memory, OptionSpec, Request, Review,
    Seed, Table, Thought,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::recall;
use crate::board::{Cells, Shape};
use crate::features::Region;
use crate::notation::parse_cell;
use crate::{Cell, Position, TicTacToe};

const FORMAT: u64 = 1;

pub(crate) fn spec() -> BotSpec<TicTacToe> {
    let about = "A simulated person, who sometimes overlooks a win or a threat";
    BotSpec::new("fallible", about, |game: &TicTacToe, options| {
        Ok(Fallible {
            attention: options.real("attention"),
            taste: match options.text("taste") {
                "attack" => Some(Position::attacks),
                "defence" | "defense" => Some(Position::defences),
                _ => None,
            },
            bias: options.real("bias"),
            favourite: favourite(game.shape, options.text("first_move"))?,
            learning: options.integer("learning") as u64,
            games: 0,
            generator: Seed::default().generator(),
        })
    })
    .options([
        OptionSpec::real(
            "attention",
            0.8,
            0.0..=1.0,
            "How often it takes a win or else makes a needed block; other moves are random",
        ),
        OptionSpec::choice(
            "taste",
            "none",
            &["none", "attack", "defence", "defense"],
            "Whether it tends to see only its own lines, or only the opponent's",
        ),
        OptionSpec::real("bias", 0.5, 0.0..=1.0, "How often its taste decides a move"),
        OptionSpec::text(
            "first_move",
            "any",
            "Its first move: any, corner, side, centre or a cell",
        ),
        OptionSpec::integer(
            "learning",
            0,
            0..=1_000_000,
            "The games over which it learns to start in the middle; 0 for never",
        ),
    ])
    .randomised()
    .learns(beliefs)
    .only_learns_if(|options| options.integer("learning") > 0)
}

fn favourite(shape: Shape, text: &str) -> Result<Cells, Invalid> {
    match text.trim().to_ascii_lowercase().as_str() {
        "any" => Ok(shape.cells),
        "corner" => Ok(Region::Corner.cells(shape)),
        "side" => Ok(Region::Side.cells(shape)),
        "centre" | "center" => Ok(Region::Centre.cells(shape)),
        cell => parse_cell(shape, cell).map(|cell| Cells::default().with(cell)).map_err(|_| {
            Invalid::new(format!(
                "`first_move` must be any, corner, side, centre or a cell of the board, not {}",
                quoted(text)
            ))
        }),
    }
}

/// The cells nearest the middle of the board.
fn middle(shape: Shape) -> Cells {
    let is_midway = |at: u8, length: u8| (2 * at + 1).abs_diff(length) <= 1;
    let is_middle =
        |cell: &Cell| is_midway(cell.column(), shape.width) && is_midway(cell.row(), shape.height);
    shape.cells.filter(is_middle).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Experience {
    format: u64,
    games: u64,
}

fn beliefs(memory: &Memory) -> Result<Table, Invalid> {
    let experience: Experience = recall(memory, "fallible", FORMAT)?;
    let mut table = Table::new("Experience", &["games"]);
    table.rows.push(vec![json!(experience.games)]);
    Ok(table)
}

struct Fallible {
    attention: f64,
    /// The moves that its taste suggests.
    taste: Option<fn(&Position) -> Cells>,
    bias: f64,
    favourite: Cells,
    learning: u64,
    games: u64,
    generator: Generator,
}

impl Fallible {
    /// The moves that it has in mind, and whether it looked the whole board over to find them.
    fn candidates(&mut self, position: &Position) -> (Cells, bool) {
        if position.own.is_empty() {
            let knows_better =
                self.learning > 0 && self.generator.random_range(0..self.learning) < self.games;
            return (if knows_better { middle(position.shape) } else { self.favourite }, false);
        }
        let suggested = self.taste.map(|taste| taste(position)).unwrap_or_default();
        if !suggested.is_empty() && self.generator.random_bool(self.bias) {
            (suggested, false)
        } else if self.generator.random_bool(self.attention) {
            (position.urgent(), true)
        } else {
            (position.moves(), false)
        }
    }
}

impl Bot<TicTacToe> for Fallible {
    fn new_game(&mut self, briefing: &Briefing) {
        let experience = briefing.memory.and_then(|it| recall(it, "fallible", FORMAT).ok());
        self.games = experience.map_or(0, |experience: Experience| experience.games);
        self.generator = briefing.seed.generator();
    }

    fn choose(&mut self, position: &Position, _: &Request) -> Decision<Cell> {
        let (moves, (candidates, looked)) = (position.moves(), self.candidates(position));
        let choice = (candidates & moves).or_else(|| moves).pick(&mut self.generator);
        let nodes = Some(if looked { moves.size().into() } else { 1 });
        Decision { choice, thought: Thought { nodes, ..Thought::default() } }
    }

    fn learn(&mut self, _: &Review<TicTacToe>) -> Option<Memory> {
        let games = self.games.saturating_add(1);
        (self.learning > 0).then(|| json!(Experience { format: FORMAT, games }))
    }
}
