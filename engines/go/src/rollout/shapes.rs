//! What the eight points around an empty one say about a move there.

use std::sync::LazyLock;

use joust_core::Side;

/// The colours of points that hold no stone. A stone's is its side's index.
pub(super) const EMPTY: u8 = 2;
pub(super) const EDGE: u8 = 3;

/// The colours of a point's ring, two bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape(u16);

impl Shape {
    pub(super) const OFF_BOARD: Self = Self(u16::MAX);

    #[inline]
    pub(super) fn toggle(&mut self, direction: usize, change: u8) {
        self.0 ^= u16::from(change) << (2 * direction);
    }

    /// The colours as [`OWN`] and [`ENEMY`] for a side.
    #[inline]
    fn seen_by(self, side: Side) -> u16 {
        let stones = !self.0 >> 1 & 0x5555;
        self.0 ^ (stones * side.index() as u16)
    }
}

/// A set of the facts below.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traits(u8);

impl Traits {
    /// The mover's eye, which enemy diagonals do not make false.
    pub(super) const EYE: u8 = 1;
    /// Two empty points are beside it, so a stone there is legal and not in atari.
    pub(super) const AIRY: u8 = 2;
    /// A hane, a cut or a block in a contact fight.
    pub(super) const CONTACT: u8 = 4;
    /// It could lie in a small eye space of the opponent's.
    pub(super) const HOLLOW: u8 = 8;
    /// A stone on the one empty point beside it would make it the mover's eye.
    pub(super) const HALF_EYE: u8 = 16;
    /// It lies on the edge with no stone near.
    pub(super) const BARE_EDGE: u8 = 32;

    #[inline]
    pub(super) fn has(self, fact: u8) -> bool {
        self.0 & fact != 0
    }
}

/// The traits of every shape.
pub(super) struct Catalogue(Box<[u8; 1 << 16]>);

impl Catalogue {
    pub(super) fn get() -> &'static Self {
        static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
            let ring = |code: usize| std::array::from_fn(|at| (code >> (2 * at) & 3) as u8);
            Catalogue(Box::new(std::array::from_fn(|code| traits(ring(code)))))
        });
        &CATALOGUE
    }

    #[inline]
    pub(super) fn traits(&self, shape: Shape, mover: Side) -> Traits {
        Traits(self.0[usize::from(shape.seen_by(mover))])
    }
}

const OWN: u8 = 0;
const ENEMY: u8 = 1;

fn traits(ring: [u8; 8]) -> u8 {
    let count =
        |first: usize, colour| ring[first..].iter().step_by(2).filter(|&&it| it == colour).count();
    let (beside, diagonal) = (|colour| count(0, colour), |colour| count(1, colour));
    let is_sound = diagonal(ENEMY) + usize::from(beside(EDGE) > 0) < 2;
    let walled = is_sound && beside(ENEMY) == 0;
    let stones = ring.iter().filter(|&&it| it < EMPTY).count();
    let turned = |turn: usize| {
        std::array::from_fn(|at| ring[(2 * turn + if turn < 4 { at } else { 8 - at }) % 8])
    };
    let facts = [
        (Traits::EYE, walled && beside(EMPTY) == 0),
        (Traits::AIRY, beside(EMPTY) >= 2),
        (Traits::CONTACT, stones >= 2 && (0..8).map(turned).any(is_contact)),
        (
            Traits::HOLLOW,
            beside(OWN) == 0 && beside(EMPTY) > 0 && beside(EMPTY) + diagonal(EMPTY) <= 4,
        ),
        (Traits::HALF_EYE, walled && beside(EMPTY) == 1),
        (Traits::BARE_EDGE, stones == 0 && beside(EDGE) > 0),
    ];
    facts.into_iter().filter(|it| it.1).map(|it| it.0).sum()
}

/// Whether the move answers a stone to its north. One side's good point is mostly the other's too,
/// so few of the rules ask whose stone that is.
fn is_contact(ring: [u8; 8]) -> bool {
    let [north, north_east, east, south_east, south, south_west, west, north_west] = ring;
    if north >= EMPTY || [east, west].contains(&EDGE) {
        // On the edge, a crawl or a block under an enemy stone.
        let chases = north == EMPTY && west < EMPTY && north_west == west ^ 1;
        return chases && south == EDGE;
    }
    let (same, other) = (north, north ^ 1);
    if south == EDGE {
        let separates = east == other && west != other;
        let descends = north_east == other && (same == OWN || east != same);
        let blocks = north_east == other && east == same && west == other;
        return separates || descends || blocks;
    }
    let free = east == EMPTY && south == EMPTY;
    let hane = north_west == other
        && match west {
            EMPTY if north_east == other => east == EMPTY,
            EMPTY => free && (north_east == EMPTY || same == ENEMY),
            _ => west == other && free,
        };
    let is_guarded = [[east, south], [south, east]].contains(&[same, EMPTY]);
    let cut = north_west == other && west == same && !is_guarded;
    let push = west == other && east == other && ![south_west, south, south_east].contains(&other);
    hane || cut || push
}
