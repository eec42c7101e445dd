//! A position with as much of its past as the rules need.

use std::sync::Arc;

use cozy_chess::{BitBoard, Board, Color, File, Piece, Rank, Square};
use joust_core::{Counters, Grid, GridStyle, Invalid, MoveError, Picture, Side};
use serde::{Deserialize, Serialize};

use crate::fen;
use crate::moves::{Move, can_move, en_passant_capture, legal_from};
use crate::variant::Variant;

/// A chess position, and the earlier ones that could still be repeated.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Json", try_from = "Json")]
pub struct Position {
    pub(crate) board: Board,
    /// The boards since the last capture or pawn move, oldest first. A view shares them.
    pub(crate) earlier: Arc<Vec<Board>>,
    /// How often this position has stood before, with the same moves open to both sides.
    pub(crate) repetitions: usize,
    pub(crate) can_move: bool,
}

impl Position {
    pub(crate) fn new(board: Board) -> Self {
        Self::after(Vec::new(), board)
    }

    fn after(earlier: Vec<Board>, board: Board) -> Self {
        let (repetitions, can_move) = (repetitions(&earlier, &board), can_move(&board));
        Self { board, earlier: earlier.into(), repetitions, can_move }
    }

    pub(crate) fn mover(&self) -> Side {
        side(self.board.side_to_move())
    }

    pub(crate) fn moves(&self) -> Vec<Move> {
        legal_from(&self.board, BitBoard::FULL)
    }

    pub(crate) fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        let next = mv.apply(&self.board)?;
        let previous = std::mem::replace(&mut self.board, next);
        if self.board.halfmove_clock() > 0 {
            Arc::make_mut(&mut self.earlier).push(previous);
        } else if let Some(own) = Arc::get_mut(&mut self.earlier) {
            own.clear();
        } else {
            self.earlier = Arc::default();
        }
        self.repetitions = repetitions(&self.earlier, &self.board);
        self.can_move = can_move(&self.board);
        Ok(())
    }

    pub(crate) fn lacks_material(&self) -> bool {
        lacks_material(&self.board)
    }

    /// Whether a side has the material to mate, with all the help that the other can give.
    pub(crate) fn can_mate(&self, side: Side) -> bool {
        let (board, of) = (&self.board, |piece| self.board.pieces(piece));
        let own = board.colors(Color::index(side.index())) - of(Piece::King);
        let blockers = board.occupied() - own - of(Piece::King);
        if own.is_subset(of(Piece::Bishop)) {
            // Whatever else hems the king in can also take the bishop or step in its way.
            let is_helpless = has_one_colour_of_bishops(board)
                && blockers.is_disjoint(of(Piece::Pawn) | of(Piece::Knight));
            return !own.is_empty() && !is_helpless;
        }
        own.len() > 1 || !own.is_subset(of(Piece::Knight)) || !blockers.is_subset(of(Piece::Queen))
    }

    pub(crate) fn counters(&self) -> Counters {
        Counters::new(self.board.halfmove_clock().into(), self.board.fullmove_number().into())
    }

    pub(crate) fn picture(&self, caption: String) -> Picture {
        let mut cells = vec![None; Square::NUM];
        for piece in Piece::ALL {
            let letter = char::from(piece);
            for (colour, symbol) in
                [(Color::White, letter.to_ascii_uppercase()), (Color::Black, letter)]
            {
                for square in self.board.colored_pieces(colour, piece) {
                    cells[square.flip_rank() as usize] =
                        Some(joust_core::Piece { side: side(colour), symbol });
                }
            }
        }
        Picture::Grid(Grid {
            style: GridStyle::Chess,
            columns: ["a", "b", "c", "d", "e", "f", "g", "h"].map(str::to_owned).into(),
            rows: ["8", "7", "6", "5", "4", "3", "2", "1"].map(str::to_owned).into(),
            cells,
            caption,
        })
    }

    /// Whose move it is, in words.
    pub(crate) fn prompt(&self) -> String {
        let check = if self.board.checkers().is_empty() { "" } else { ", in check" };
        [fen::colour_name(self.board.side_to_move()), " to move", check].concat()
    }
}

/// Whether the material allows no mate: one minor piece, or bishops all on one colour.
pub(crate) fn lacks_material(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    (others == board.pieces(Piece::Bishop) && has_one_colour_of_bishops(board))
        || (others.len() == 1 && others == board.pieces(Piece::Knight))
}

fn has_one_colour_of_bishops(board: &Board) -> bool {
    let bishops = board.pieces(Piece::Bishop);
    bishops.is_subset(BitBoard::DARK_SQUARES) || bishops.is_subset(BitBoard::LIGHT_SQUARES)
}

fn repetitions(earlier: &[Board], board: &Board) -> usize {
    let same = |other: &&Board| {
        other.hash_without_ep() == board.hash_without_ep()
            && en_passant_capture(other) == en_passant_capture(board)
    };
    earlier.iter().filter(same).count()
}

pub(crate) fn side(colour: Color) -> Side {
    match colour {
        Color::White => Side::First,
        Color::Black => Side::Second,
    }
}

/// The squares as White sees them, from the top left.
fn rows() -> impl Iterator<Item = [Square; File::NUM]> {
    Rank::ALL.into_iter().rev().map(|rank| File::ALL.map(|file| Square::new(file, rank)))
}

/// The view of the JSON-lines protocol. Only `fen` and `history` are read back; the rest spares
/// a bot from parsing FEN.
#[derive(Serialize, Deserialize)]
struct Json {
    fen: String,
    #[serde(skip_deserializing)]
    board: Vec<String>,
    #[serde(skip_deserializing)]
    to_move: String,
    #[serde(skip_deserializing)]
    check: bool,
    #[serde(default)]
    history: Vec<String>,
}

impl From<Position> for Json {
    fn from(Position { board, earlier, .. }: Position) -> Self {
        let letter = |square| fen::letter_on(&board, square).unwrap_or('.');
        Self {
            fen: fen::write(&board),
            board: rows().map(|row| row.into_iter().map(letter).collect()).collect(),
            to_move: fen::colour_name(board.side_to_move()).to_lowercase(),
            check: !board.checkers().is_empty(),
            history: earlier.iter().map(fen::write).collect(),
        }
    }
}

impl TryFrom<Json> for Position {
    type Error = Invalid;

    fn try_from(json: Json) -> Result<Self, Invalid> {
        // Whether the castling rights fit the variant is for the game to say.
        let read = |text: &String| fen::read(text, Variant::Chess960);
        let earlier = json.history.iter().map(read).collect::<Result<_, _>>()?;
        Ok(Self::after(earlier, read(&json.fen)?))
    }
}
