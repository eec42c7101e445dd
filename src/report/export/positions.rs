//! Training data: each position of a run's games with its score and the game's result.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use clap::ValueEnum;
use joust_core::erased::{Board, Rules};
use joust_core::text::quoted;
use joust_core::{Effort, GameRecord, Invalid, Picture, Score, Side, Turn};

use crate::error::{Error, Result};
use crate::store::Store;
use crate::system::words::counted;

/// The name of the format.
pub(crate) const POSITIONS: &str = "positions";
/// The score of a mate on the board, which like every other score fits in 16 bits.
const MATE: f64 = 32_000.0;
/// The largest score that is no mate.
const LARGEST_SCORE: f64 = 31_000.0;

/// A kind of position that can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Skip {
    /// Those whose move came from the book or from `random_moves`
    Book,
    /// Those in which the mover is in check
    Checks,
    /// Those whose move takes a piece
    Captures,
    /// Those whose score is a mate
    Mates,
}

/// Why a position has no line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Omission {
    Asked(Skip),
    Unscored,
    /// A forfeit says nothing of who stood better.
    Forfeited,
}

/// Writes the positions of a run, and counts them.
pub(crate) struct Positions<'a> {
    store: &'a Store,
    rules: &'a dyn Rules,
    skip: &'a [Skip],
    keeps_unscored: bool,
    /// Whether positions are FEN, and scores are pawns.
    is_fen: bool,
    written: u64,
    left_out: BTreeMap<Omission, u64>,
}

/// The rules of a run, if they can write its positions. Those of an outside program cannot.
pub(super) fn with_positions<'a>(
    store: &Store,
    rules: Option<&'a dyn Rules>,
) -> Option<&'a dyn Rules> {
    rules.filter(|_| store.definition.rules_program.is_none())
}

impl<'a> Positions<'a> {
    pub(crate) fn new(
        store: &'a Store,
        rules: Option<&'a dyn Rules>,
        skip: &'a [Skip],
        keeps_unscored: bool,
    ) -> Result<Self> {
        let game = quoted(&store.definition.game);
        let Some(rules) = with_positions(store, rules) else {
            return Err(Error::input(format!(
                "joust does not know the positions of {game}; `--format jsonl --figures` gives \
                 each game's moves and scores"
            )));
        };
        let is_fen = rules.dialects().uci;
        if skip.contains(&Skip::Checks) && !is_fen {
            return Err(Error::input(format!("{game} has no checks to skip")));
        }
        if skip.contains(&Skip::Captures) && pieces(&*rules.board(None)?).is_none() {
            return Err(Error::input(format!("{game} has no captures to skip")));
        }
        let left_out = BTreeMap::new();
        Ok(Self { store, rules, skip, keeps_unscored, is_fen, written: 0, left_out })
    }

    /// Visits the lines of each game of these pairs.
    pub(crate) fn each_game(
        &mut self,
        pairs: Range<u64>,
        mut visit: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let store = self.store;
        store.each_whole_pair(pairs, Some(self.rules.info()), |_, games| {
            games.iter().try_for_each(|(game, _)| {
                let damaged = |error| store.damaged(format!("game {}: {error}", game.record.round));
                visit(&self.lines(&game.record).map_err(damaged)?)
            })
        })
    }

    /// A line for the position before each move.
    fn lines(&mut self, record: &GameRecord) -> Result<String, Invalid> {
        let mut lines = String::new();
        let Some(result) = record.score.filter(|_| !record.termination.is_forfeit()) else {
            self.leave_out(Omission::Forfeited, record.moves.len());
            return Ok(lines);
        };
        let mut board = self.rules.board(record.start.as_deref())?;
        for (ply, mv) in record.moves.iter().enumerate() {
            let Turn::Seat(seat) = board.turn() else { break };
            let position = board.position();
            let before = if self.skip.contains(&Skip::Captures) { pieces(&*board) } else { None };
            board.play(&mv.text, Effort::Unknown).map_err(|error| {
                Invalid::new(format!("move {}, {}, is {error}", ply + 1, quoted(&mv.text)))
            })?;
            let score = mv.thought.score;
            let applies = |kind: &&Skip| match kind {
                Skip::Book => ply < record.opening_length,
                Skip::Checks => is_in_check(self.rules, &position),
                Skip::Captures => takes_a_piece(before, &*board, self.rules.info().seats[seat]),
                Skip::Mates => matches!(score, Some(Score::Mate(_))),
            };
            if let Some(&kind) = self.skip.iter().find(applies) {
                self.leave_out(Omission::Asked(kind), 1);
            } else if score.is_none() && !self.keeps_unscored {
                self.leave_out(Omission::Unscored, 1);
            } else {
                let score = self.score_text(score, self.rules.info().seats[seat]);
                writeln!(lines, "{position} | {score} | {result:.1}")
                    .expect("text takes any write");
                self.written += 1;
            }
        }
        Ok(lines)
    }

    fn leave_out(&mut self, omission: Omission, count: usize) {
        *self.left_out.entry(omission).or_default() += count as u64;
    }

    /// The mover's score from the first side's view. The trainers of chess read whole centipawns.
    fn score_text(&self, score: Option<Score>, mover: Side) -> String {
        let own = match score {
            None => return "-".to_owned(),
            Some(Score::Mate(moves)) => {
                let size = (MATE - f64::from(moves).abs()).max(LARGEST_SCORE + 1.0);
                if moves > 0 { size } else { -size }
            }
            Some(Score::Value(value)) => {
                let value = if self.is_fen { (100.0 * value).round() } else { value };
                (1e4 * value.clamp(-LARGEST_SCORE, LARGEST_SCORE)).round() / 1e4
            }
        };
        // Adding zero turns -0 into 0.
        (if mover == Side::First { own } else { -own } + 0.0).to_string()
    }

    /// How many positions were written, and how many were left out for each reason.
    pub(crate) fn tally(&self) -> String {
        let mut tally = format!("wrote {}", counted(self.written, "position"));
        let omissions = self.left_out.iter().filter(|(_, count)| **count > 0);
        for (index, (omission, count)) in omissions.enumerate() {
            let reason = match omission {
                Omission::Asked(Skip::Book) => "in the opening",
                Omission::Asked(Skip::Checks) => "in check",
                Omission::Asked(Skip::Captures) => "before a capture",
                Omission::Asked(Skip::Mates) => "with a mate score",
                Omission::Unscored => "without a score (--unscored keeps those)",
                Omission::Forfeited => "of forfeited games",
            };
            tally += &format!("{} {count} {reason}", if index == 0 { "; left out" } else { "," });
        }
        tally
    }
}

/// Each side's pieces, in a game that is played on a board.
fn pieces(board: &dyn Board) -> Option<[usize; 2]> {
    let Some(Picture::Grid(grid)) = board.picture() else { return None };
    let of_side = |side| grid.cells.iter().flatten().filter(|piece| piece.side == side).count();
    Some(Side::BOTH.map(of_side))
}

/// Whether a move has taken one of the opponent's pieces off the board. One that is turned over, as
/// in Othello, stays on it.
fn takes_a_piece(before: Option<[usize; 2]>, after: &dyn Board, mover: Side) -> bool {
    let Some((before, after)) = before.zip(pieces(after)) else { return false };
    let opponent = mover.opponent().index();
    after[opponent] < before[opponent] && after.iter().sum::<usize>() <= before.iter().sum()
}

/// Whether the mover of a FEN is in check, which is when it would be illegal for the other side to
/// have the move.
fn is_in_check(rules: &dyn Rules, fen: &str) -> bool {
    let (placement, rest) = fen.split_once(' ').unwrap_or_default();
    let other_side = if rest.starts_with('w') { 'b' } else { 'w' };
    rules.board(Some(&format!("{placement} {other_side} - -"))).is_err()
}
