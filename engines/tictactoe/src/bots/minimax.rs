//! Conventional minimax, which knows only wins, draws and losses.

use std::sync::atomic::{AtomicBool, Ordering};

use joust_core::{Bot, BotSpec, Briefing, Decision, OptionSpec, Request, Score, Thought};
use rustc_hash::FxHashMap;

use crate::symmetry::Symmetries;
use crate::{Cell, Position, TicTacToe};

const WIN: i8 = 1;
const DRAW: i8 = 0;
const LOSS: i8 = -1;

pub(crate) fn spec() -> BotSpec<TicTacToe> {
    let about = "Searches to the end and plays the first best cell, expecting perfect play";
    BotSpec::new("minimax", about, |game: &TicTacToe, options| {
        Ok(Minimax {
            symmetries: Symmetries::of(game.shape)?,
            prunes: options.flag("alpha_beta"),
            resigns: options.text("when_lost") == "resign",
            bounds: FxHashMap::default(),
            nodes: 0,
        })
    })
    .options([
        OptionSpec::flag("alpha_beta", true, "Prune; the moves are the same either way"),
        OptionSpec::choice(
            "when_lost",
            "first-empty",
            &["first-empty", "resign"],
            "What to do when every move loses",
        ),
    ])
}

struct Minimax {
    symmetries: Symmetries,
    prunes: bool,
    resigns: bool,
    /// The lowest and highest possible value of the positions searched in this game.
    /// Without it, a search that does not prune would take hours.
    bounds: FxHashMap<u32, (i8, i8)>,
    nodes: u64,
}

impl Minimax {
    /// The value for the mover, or a bound on it outside the window; `None` when stopped.
    fn search(
        &mut self,
        position: &Position,
        alpha: i8,
        beta: i8,
        stop: &AtomicBool,
    ) -> Option<i8> {
        self.nodes += 1;
        if position.is_lost() {
            return Some(LOSS);
        } else if position.free().is_empty() {
            return Some(DRAW);
        } else if stop.load(Ordering::Relaxed) {
            return None;
        }
        let (alpha, beta) = if self.prunes { (alpha, beta) } else { (LOSS, WIN) };
        let key = self.symmetries.key(position);
        let (low, high) = self.bounds.get(&key).copied().unwrap_or((LOSS, WIN));
        if low == high || low >= beta {
            return Some(low);
        } else if high <= alpha {
            return Some(high);
        }
        let urgent = position.urgent();
        let mut best = LOSS;
        for cell in urgent.chain(position.free() - urgent) {
            best = best.max(-self.search(&position.after(cell), -beta, -alpha.max(best), stop)?);
            if self.prunes && best >= beta {
                break;
            }
        }
        let bounds = (if best > alpha { best } else { low }, if best < beta { best } else { high });
        self.bounds.insert(key, bounds);
        Some(best)
    }

    /// The first cell with the best value, and that value.
    fn first_best(&mut self, position: &Position, stop: &AtomicBool) -> Option<(Cell, i8)> {
        let mut best = (position.moves().next()?, LOSS);
        for cell in position.moves() {
            let value = -self.search(&position.after(cell), LOSS, -best.1, stop)?;
            if value > best.1 {
                best = (cell, value);
            }
            if self.prunes && value == WIN {
                break;
            }
        }
        Some(best)
    }
}

impl Bot<TicTacToe> for Minimax {
    fn new_game(&mut self, _: &Briefing) {
        self.bounds.clear();
    }

    fn choose(&mut self, position: &Position, request: &Request) -> Decision<Cell> {
        self.nodes = 0;
        let Some((cell, value)) = self.first_best(position, request.stop) else {
            return position.moves().next().map_or_else(Decision::resign, Decision::play);
        };
        let thought = Thought {
            nodes: Some(self.nodes),
            depth: Some(position.free().size()),
            score: Some(Score::Value(value.into())),
            confidence: Some(1.0),
        };
        Decision { choice: (value != LOSS || !self.resigns).then_some(cell), thought }
    }
}
