//! Which pieces an ending has.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use cozy_chess::{Color, Piece};
use joust_core::Invalid;
use joust_core::text::quoted;

use crate::fen;

pub(super) const MAX_PIECES: usize = 4;

pub(super) type Man = (Color, Piece);

const WHITE_KING: Man = (Color::White, Piece::King);
const BLACK_KING: Man = (Color::Black, Piece::King);

/// White's king, White's pieces and Black's from the strongest down, and Black's king. It reads as
/// a slice of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Material {
    /// Padded with the last.
    men: [Man; MAX_PIECES],
    count: u8,
}

impl Material {
    pub(crate) const KRK: Self =
        Self { men: [WHITE_KING, (Color::White, Piece::Rook), BLACK_KING, BLACK_KING], count: 3 };

    /// The kings and these others, or why the solver cannot take them.
    pub(super) fn with(others: impl IntoIterator<Item = Man>) -> Result<Self, String> {
        let mut men = [BLACK_KING; MAX_PIECES];
        let mut count = 1;
        for man in others {
            if man.1 == Piece::Pawn {
                return Err("the solver knows no pawns".to_owned());
            } else if count + 1 == MAX_PIECES {
                return Err(format!(
                    "the solver takes at most {MAX_PIECES} pieces, kings included"
                ));
            }
            men[count] = man;
            count += 1;
        }
        men[0] = WHITE_KING;
        men[1..count].sort_by_key(|&(colour, piece)| (colour as u8, !(piece as u8)));
        Ok(Self { men, count: count as u8 + 1 })
    }

    /// What is left after the capture of a man who is no king.
    pub(super) fn without(mut self, man: usize) -> Self {
        self.men.copy_within(man + 1.., man);
        self.count -= 1;
        self
    }

    /// Whether White has a mate of more than one move. One minor piece has none, nor two knights.
    pub(super) fn white_can_force_mate(self) -> bool {
        let count = |piece| self.iter().filter(|&&man| man == (Color::White, piece)).count();
        let [queens, rooks, bishops, knights] =
            [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight].map(count);
        queens + rooks > 0 || (bishops > 0 && bishops + knights > 1)
    }

    /// Whether the two men between the kings are alike.
    pub(super) fn has_twins(self) -> bool {
        self.len() == MAX_PIECES && self.men[1] == self.men[2]
    }
}

impl Deref for Material {
    type Target = [Man];

    fn deref(&self) -> &[Man] {
        &self.men[..usize::from(self.count)]
    }
}

/// Reads `KQKR`, or `KQvKR` as Syzygy's files have it, in either case.
impl FromStr for Material {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let refuse = |cause: &str| {
            Invalid::new(format!("{} is not an ending to solve: {cause}", quoted(text)))
        };
        let letters = text.to_ascii_uppercase().replacen("VK", "K", 1);
        let ["", white, black] = letters.split('K').collect::<Vec<_>>()[..] else {
            return Err(refuse("write White's king and pieces and then Black's, as in KQKR"));
        };
        let mut men = Vec::new();
        for (colour, army) in [(Color::White, white), (Color::Black, black)] {
            for letter in army.chars() {
                let unknown = || refuse("the pieces are K, Q, R, B and N");
                men.push((colour, fen::piece(letter).ok_or_else(unknown)?));
            }
        }
        Self::with(men).map_err(|cause| refuse(&cause))
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let army = |side: Color| -> String {
            let pieces = self.iter().filter(|&&(colour, it)| colour == side && it != Piece::King);
            pieces.map(|&(_, piece)| char::from(piece).to_ascii_uppercase()).collect()
        };
        write!(f, "K{}K{}", army(Color::White), army(Color::Black))
    }
}
