//! The evaluation's weights, the value that they give, and their file.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use cozy_chess::{Board, Color, Piece};
use joust_core::text::{self, quoted};
use joust_core::{Invalid, Place, Seed};

use super::domain::PAWN;
use super::exchange::WORTH;
use super::terms::{self, FULL_PHASE, GROUPS, TERMS};

const HEADER: &str = "joust-chess-weights";
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// No weight is larger either way.
pub(super) const LARGEST: i32 = 5_000;

/// What the weights' value is divided by where the leader can seldom win.
const DRAWISH: i32 = 8;

/// The bonus for each step that a bare king is from the centre, and that the other is nearer to it.
const CORNERING: [i32; 2] = [24, 16];

/// A term's weight with all pieces on the board, and with only pawns.
pub(super) type Pair = [i32; 2];

pub(super) struct Weights {
    /// Each pair in one number, so that one addition sums both.
    packed: [i64; TERMS],
    /// A hash of them, by which a calibration knows them.
    pub(super) name: String,
}

/// The weights in a file, or else the built-in ones.
pub(super) fn load(file: Option<&Path>) -> Result<Arc<Weights>, Invalid> {
    static BUILT_IN: LazyLock<Result<Arc<Weights>, Invalid>> =
        LazyLock::new(|| include_str!("../../data/weights.txt").parse().map(Arc::new));
    let Some(file) = file else { return BUILT_IN.clone() };
    let bytes = text::read_file(file, MAX_BYTES)?;
    let read = text::decode(&bytes).and_then(|text| text.parse());
    read.map(Arc::new).map_err(|error| error.in_file(file))
}

#[inline(always)]
fn unpack(packed: i64) -> Pair {
    let low = packed as i32;
    [low, ((packed - i64::from(low)) >> 32) as i32]
}

impl Weights {
    pub(super) fn new(pairs: impl Fn(usize) -> Pair) -> Self {
        let pack = |[middle, end]: Pair| i64::from(middle) + (i64::from(end) << 32);
        let packed = std::array::from_fn(|term| pack(pairs(term)));
        let hash = packed.iter().fold(Seed(0), |seed, pair| seed.numbered(pair.cast_unsigned()));
        Self { packed, name: format!("{:016x}", hash.0) }
    }

    /// The textbook's values of the pieces, and nothing else.
    pub(super) fn untrained() -> Self {
        Self::new(|term| [WORTH[..5].get(term).map_or(0, |worth| worth * PAWN); 2])
    }

    pub(super) fn pair(&self, term: usize) -> Pair {
        unpack(self.packed[term])
    }

    /// The mover's value.
    pub(super) fn value(&self, board: &Board) -> i32 {
        let mut sum = 0;
        terms::each(board, |term, count| sum += self.packed[term] * i64::from(count));
        let ([middle, end], phase) = (unpack(sum), terms::phase(board));
        let value = (middle * phase + end * (FULL_PHASE - phase)) / FULL_PHASE;
        let leader = if value > 0 { board.side_to_move() } else { !board.side_to_move() };
        match Ending::of(board, leader) {
            _ if value == 0 => 0,
            None => value,
            Some(Ending::Drawish) => value / DRAWISH,
            Some(Ending::BareKing) => value + value.signum() * cornering(board, leader),
        }
    }
}

/// The endings that no sum of terms describes. Training leaves them out.
pub(super) enum Ending {
    /// The leader has no pawn, and less than a rook more or only two knights.
    Drawish,
    /// The leader has a piece, and the other side nothing.
    BareKing,
}

impl Ending {
    #[inline(always)]
    pub(super) fn of(board: &Board, leader: Color) -> Option<Self> {
        let (own, pawns) = (board.colors(leader), board.pieces(Piece::Pawn));
        let kings = board.pieces(Piece::King);
        if own.is_disjoint(pawns) {
            let worth = |side| -> i32 {
                let of = |piece| board.colored_pieces(side, piece).len() as i32;
                Piece::ALL[1..].iter().map(|&piece| WORTH[piece as usize] * of(piece)).sum()
            };
            let two_knights = own.len() == 3 && own.is_subset(kings | board.pieces(Piece::Knight));
            if two_knights || worth(leader) - worth(!leader) < 4 {
                return Some(Self::Drawish);
            }
        }
        let is_bare = board.colors(!leader).is_subset(kings) && !own.is_subset(kings | pawns);
        is_bare.then_some(Self::BareKing)
    }
}

/// Leads the search to a mate that lies beyond its horizon.
fn cornering(board: &Board, leader: Color) -> i32 {
    let [own, bare] = [leader, !leader]
        .map(|side| board.king(side))
        .map(|it| [it.file() as i32, it.rank() as i32]);
    let from_centre = ((2 * bare[0] - 7).abs() + (2 * bare[1] - 7).abs()) / 2;
    let nearness = 14 - (own[0] - bare[0]).abs() - (own[1] - bare[1]).abs();
    CORNERING[0] * from_centre + CORNERING[1] * nearness
}

impl fmt::Display for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER} {FORMAT}\n# term, with all pieces, with only pawns")?;
        for (term, label) in labels().enumerate() {
            let [middle, end] = self.pair(term);
            writeln!(f, "{label} {middle} {end}")?;
        }
        Ok(())
    }
}

/// Each term's group, and its number if the group has several.
fn labels() -> impl Iterator<Item = String> {
    GROUPS.iter().flat_map(|&(group, length)| {
        let group = group.to_ascii_lowercase();
        (0..length).map(move |n| if length > 1 { format!("{group}.{n}") } else { group.clone() })
    })
}

impl FromStr for Weights {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let mut lines = text::lines(text)
            .map(|(place, line)| (place, line.split_once('#').map_or(line, |(kept, _)| kept)))
            .filter(|(_, line)| !line.is_empty());
        let (place, line) = lines.next().unwrap_or((Place::Line(1), ""));
        let refusal = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [HEADER, format] if format.parse() == Ok(FORMAT) => None,
            [HEADER, format] => Some(format!(
                "the weights have format {}; this joust reads {FORMAT}",
                quoted(format)
            )),
            _ => Some("not a weights file from `joust train chess`".to_owned()),
        };
        refusal.map_or(Ok(()), |reason| Err(Invalid::new(reason).at(place)))?;
        let read = |label: String| {
            let missing = || Invalid::new(format!("the weights are cut short before `{label}`"));
            let (place, line) = lines.next().ok_or_else(missing)?;
            parse_pair(&label, line).map_err(|error| error.at(place))
        };
        let pairs: Vec<Pair> = labels().map(read).collect::<Result<_, _>>()?;
        match lines.next() {
            Some((place, line)) => {
                Err(Invalid::new(format!("{} follows the last term", quoted(line))).at(place))
            }
            None => Ok(Self::new(|term| pairs[term])),
        }
    }
}

fn parse_pair(label: &str, line: &str) -> Result<Pair, Invalid> {
    let number = |word: &str| word.parse().ok().filter(|it| (-LARGEST..=LARGEST).contains(it));
    let pair = match line.split_whitespace().collect::<Vec<_>>()[..] {
        [found, middle, end] if found == label => number(middle).zip(number(end)),
        _ => None,
    };
    pair.map(Pair::from).ok_or_else(|| {
        Invalid::new(format!(
            "expected `{label}` and two whole numbers from -{LARGEST} to {LARGEST}, but found {}",
            quoted(line)
        ))
    })
}
