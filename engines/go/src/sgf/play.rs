//! The stones that a game sets up, and its moves.

use joust_core::archive::Transcript;
use joust_core::text::quoted;
use joust_core::{Invalid, Side};

use super::SgfGame;
use crate::bits::{Bits, WIDE};
use crate::board::Board;
use crate::rules::Go;
use crate::state::{Position, State};
use crate::vertex::{COLUMNS, Move, Vertex, colour_name};

pub(super) struct Play<'a> {
    board: Board<WIDE>,
    mover: Side,
    /// Each move's side and value.
    moves: Vec<(Side, &'a str)>,
    /// The moves before them that placed the handicap, which still count in messages.
    handicap_moves: usize,
}

impl<'a> Play<'a> {
    /// The start of a game, and at most so many of its moves.
    pub(super) fn read(game: &SgfGame<'a>, size: usize, plies: usize) -> Result<Self, Invalid> {
        if !(2..=COLUMNS.len()).contains(&size) {
            return Err(Invalid::new(format!("a board of {size}x{size} cannot be played")));
        }
        let refuse = |reason: &str| Invalid::new(format!("before move 1: {reason}"));
        let (mut board, mut mover, mut moves) = (Board::new(size), None, Vec::new());
        let mut late_setup = None;
        for property in &game.properties {
            let (name, value) = (&*property.name, property.value.trim());
            match name {
                "B" => moves.push((Side::First, value)),
                "W" => moves.push((Side::Second, value)),
                "AB" | "AW" | "AE" if value.is_empty() => {}
                "AB" | "AW" | "AE" if !moves.is_empty() => {
                    late_setup = late_setup.or(Some(moves.len()));
                }
                "AB" | "AW" | "AE" => {
                    let stone = [("AB", Side::First), ("AW", Side::Second)]
                        .into_iter()
                        .find(|&(adds, _)| adds == name);
                    let points = points(name, value, size).map_err(|reason| refuse(&reason))?;
                    board.set(points, stone.map(|(_, side)| side));
                }
                "PL" if moves.is_empty() => {
                    mover = Some(match &*value.to_ascii_uppercase() {
                        "B" | "1" => Side::First,
                        "W" | "2" => Side::Second,
                        _ => return Err(refuse("`PL` has a value that cannot be read")),
                    });
                }
                _ => {}
            }
        }
        let mut play = Self { board, mover: Side::First, moves, handicap_moves: 0 };
        play.place_handicap(game.text("HA").parse().unwrap_or(0))?;
        if let Some(played) =
            late_setup.filter(|played| played.saturating_sub(play.handicap_moves) < plies)
        {
            let reason = "stones can be set up only before the first move";
            return Err(Invalid::new(format!("after move {played}: {reason}")));
        }
        let [black, white] = Side::BOTH.map(|side| !play.board.stones(side).is_empty());
        let usual = if black && !white { Side::Second } else { Side::First };
        let stated = mover.filter(|_| play.handicap_moves == 0);
        play.mover = play.moves.first().map(|&(side, _)| side).or(stated).unwrap_or(usual);
        play.moves.truncate(plies);
        Ok(play)
    }

    /// KGS writes a handicap as so many Black moves in a row.
    fn place_handicap(&mut self, handicap: usize) -> Result<(), Invalid> {
        if handicap < 2 || self.board.empty() != self.board.area {
            return Ok(());
        }
        let in_a_row = self.moves.iter().take_while(|(side, _)| *side == Side::First).count();
        if in_a_row == 0 && !self.moves.is_empty() {
            return Err(Invalid::new(format!(
                "`HA` is {handicap}, but no handicap stone is placed"
            )));
        }
        if in_a_row < 2 {
            return Ok(());
        }
        let size = self.board.size();
        let stones = self
            .moves
            .drain(..in_a_row)
            .filter_map(|(_, value)| read_move(value, size).ok()?.vertex());
        let stones: Bits<WIDE> = stones.map(Bits::<WIDE>::point).collect();
        if stones.len() != handicap || in_a_row != handicap {
            let placed = stones.len();
            return Err(Invalid::new(format!(
                "`HA` is {handicap}, but Black begins with {in_a_row} moves, which place {placed} stones"
            )));
        }
        self.board.set(stones, Some(Side::First));
        self.handicap_moves = handicap;
        Ok(())
    }

    pub(super) fn replay(self, rules: Go) -> Result<State, Invalid> {
        let mut state = State::set_up(rules, self.board, self.mover)
            .map_err(|error| Invalid::new(format!("before move 1: {}", error.reason)))?;
        for (number, (side, value)) in (self.handicap_moves + 1..).zip(self.moves) {
            let played = read_move(value, rules.size).and_then(|mv| {
                if side != state.now.mover {
                    let advice = if number == 2 { "; a handicap needs `HA`" } else { "" };
                    let colour = colour_name(side);
                    return Err(format!("{mv}, is illegal: {colour} moves twice{advice}"));
                }
                state.play(mv).map_err(|error| format!("{mv}, is {error}"))
            });
            played.map_err(|reason| Invalid::new(format!("move {number}, {reason}")))?;
        }
        Ok(state)
    }

    pub(super) fn transcribe(self, transcript: &mut Transcript) {
        let Self { board, mover, moves, .. } = self;
        if board.empty() != board.area || mover != Side::First {
            transcript.start =
                Some(Position { board, mover, passes: 0, cleanup: false }.to_string());
        }
        for mv in moves.into_iter().map_while(|(_, value)| read_move(value, board.size()).ok()) {
            transcript.push(&mv.to_string());
        }
    }
}

/// A move, or its text with what is wrong with it.
fn read_move(value: &str, size: usize) -> Result<Move, String> {
    if ["", "tt", "pass"].iter().any(|pass| pass.eq_ignore_ascii_case(value)) {
        return Ok(Move::Pass);
    }
    match lines(value) {
        Some([column, row]) if column.max(row) < size => Ok(Move::Stone(vertex(column, row, size))),
        Some(_) => Err(format!("{}, is illegal: the point is off the board", quoted(value))),
        None => Err(format!("{}, is not a move", quoted(value))),
    }
}

/// One point, or a rectangle such as `aa:bb`.
fn points(name: &str, value: &str, size: usize) -> Result<Bits<WIDE>, String> {
    let (first, last) = value.split_once(':').unwrap_or((value, value));
    let ([left, top], [right, bottom]) = (lines(first).zip(lines(last)))
        .filter(|([left, top], [right, bottom])| left <= right && top <= bottom)
        .ok_or_else(|| format!("`{name}` has a value that cannot be read"))?;
    if right.max(bottom) >= size {
        return Err("a stone is off the board".to_owned());
    }
    let row = |row| (left..=right).map(move |column| vertex(column, row, size));
    Ok((top..=bottom).flat_map(row).map(Bits::<WIDE>::point).collect())
}

/// A point's column and its row from the top. Capitals are the lines from 27 up, which no board
/// here has, so they are read as small letters.
fn lines(value: &str) -> Option<[usize; 2]> {
    let letters: [u8; 2] = value.as_bytes().try_into().ok()?;
    (letters.iter().all(u8::is_ascii_alphabetic))
        .then(|| letters.map(|letter| usize::from(letter.to_ascii_lowercase() - b'a')))
}

fn vertex(column: usize, row_from_top: usize, size: usize) -> Vertex {
    Vertex::new(column, size - 1 - row_from_top)
}
