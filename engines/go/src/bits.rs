//! Sets of intersections, one bit each.
//!
//! Rows are one bit wider than the widest board, so that a shift never wraps onto a real point.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Index, IndexMut, Sub, SubAssign};

use crate::vertex::Vertex;

/// The words of a set on boards up to [`NARROW_SIZE`], where searches are three times as fast.
pub(crate) const NARROW: usize = 2;
pub(crate) const NARROW_SIZE: usize = 9;
/// The words of a set on any board.
pub(crate) const WIDE: usize = 6;

/// The index of an intersection's bit. It has a meaning only for one width of set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point(u16);

impl Point {
    /// A1 in every width.
    pub(crate) const FIRST: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A value for each point, and for those just off the board.
#[derive(Clone, Debug)]
pub(crate) struct Cells<T>([T; CELLS]);

/// A power of two, so that the points before the first wrap round to unused cells.
const CELLS: usize = 512;

impl<T: Copy> Cells<T> {
    pub(crate) fn new(value: T) -> Self {
        Self([value; CELLS])
    }
}

impl<T> Index<Point> for Cells<T> {
    type Output = T;

    #[inline]
    fn index(&self, point: Point) -> &T {
        &self.0[point.index() % CELLS]
    }
}

impl<T> IndexMut<Point> for Cells<T> {
    #[inline]
    fn index_mut(&mut self, point: Point) -> &mut T {
        &mut self.0[point.index() % CELLS]
    }
}

#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Bits<const W: usize>([u64; W]);

/// The derived comparison calls `memcmp` for a wide set, in the middle of every flood fill.
impl<const W: usize> PartialEq for Bits<W> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Self::from_words(|i| self.0[i] ^ other.0[i]).is_empty()
    }
}

impl<const W: usize> Bits<W> {
    const STRIDE: usize = if W == NARROW { NARROW_SIZE + 1 } else { 20 };
    pub(crate) const EMPTY: Self = Self([0; W]);

    /// Every intersection of a board.
    pub(crate) fn square(size: usize) -> Self {
        Vertex::all(size).map(Self::point).collect()
    }

    pub(crate) fn point(vertex: Vertex) -> Point {
        Point(u16::from(vertex.row) * Self::STRIDE as u16 + u16::from(vertex.column))
    }

    pub(crate) fn vertex(point: Point) -> Vertex {
        Vertex::new(point.index() % Self::STRIDE, point.index() / Self::STRIDE)
    }

    /// The eight points around one, clockwise from the one above, so that even places are beside
    /// it. Those off the board are good only for [`Cells`].
    #[inline]
    pub(crate) fn ring(point: Point) -> [Point; 8] {
        let (up, by) = (Self::STRIDE as i16, |step| Point(point.0.wrapping_add_signed(step)));
        [by(up), by(up + 1), by(1), by(1 - up), by(-up), by(-up - 1), by(-1), by(up - 1)]
    }

    /// The four points of [`Self::ring`] that are beside one.
    #[inline]
    pub(crate) fn neighbours(point: Point) -> [Point; 4] {
        let [above, _, right, _, below, _, left, _] = Self::ring(point);
        [above, right, below, left]
    }

    /// Copies these intersections into a set of another width.
    pub(crate) fn resized<const V: usize>(self) -> Bits<V> {
        self.vertices().map(Bits::<V>::point).collect()
    }

    #[inline]
    fn from_words(word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(word))
    }

    #[inline]
    pub(crate) fn single(point: Point) -> Self {
        Self::from_words(|i| u64::from(i == point.index() / 64) << (point.index() % 64))
    }

    #[inline]
    pub(crate) fn has(self, point: Point) -> bool {
        self.0.get(point.index() / 64).is_some_and(|word| word >> (point.index() % 64) & 1 != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, point: Point) {
        self.0[point.index() / 64] |= 1 << (point.index() % 64);
    }

    #[inline]
    pub(crate) fn remove(&mut self, point: Point) {
        self.0[point.index() / 64] &= !(1 << (point.index() % 64));
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it has more than a few points, which is quicker to tell than how many.
    #[inline]
    pub(crate) fn exceeds(self, few: usize) -> bool {
        match self.0[..] {
            [low, high] => {
                let both = u128::from(high) << 64 | u128::from(low);
                (0..few).fold(both, |rest, _| rest & rest.wrapping_sub(1)) != 0
            }
            _ => self.len() > few,
        }
    }

    #[inline]
    pub(crate) fn first(self) -> Option<Point> {
        let at = self.0.iter().position(|&word| word != 0)?;
        Some(Point((at * 64) as u16 + self.0[at].trailing_zeros() as u16))
    }

    /// The point that has so many before it.
    pub(crate) fn nth(self, mut before: u32) -> Option<Point> {
        for (at, mut word) in self.0.into_iter().enumerate() {
            if before < word.count_ones() {
                (0..before).for_each(|_| word &= word - 1);
                return Some(Point((at * 64) as u16 + word.trailing_zeros() as u16));
            }
            before -= word.count_ones();
        }
        None
    }

    #[inline]
    pub(crate) fn points(self) -> impl Iterator<Item = Point> {
        let (mut at, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                at += 1;
                word = *self.0.get(at)?;
            }
            let point = Point((at * 64) as u16 + word.trailing_zeros() as u16);
            word &= word - 1;
            Some(point)
        })
    }

    pub(crate) fn vertices(self) -> impl Iterator<Item = Vertex> {
        self.points().map(Self::vertex)
    }

    #[inline]
    fn raised(self, by: usize) -> Self {
        Self::from_words(|i| self.0[i] << by | if i > 0 { self.0[i - 1] >> (64 - by) } else { 0 })
    }

    #[inline]
    fn lowered(self, by: usize) -> Self {
        let carry = |i: usize| self.0.get(i + 1).map_or(0, |word| word << (64 - by));
        Self::from_words(|i| self.0[i] >> by | carry(i))
    }

    /// The points beside any of these, which may lie off the board.
    #[inline]
    pub(crate) fn beside(self) -> Self {
        self.raised(1) | self.lowered(1) | self.raised(Self::STRIDE) | self.lowered(Self::STRIDE)
    }

    /// These points and those beside them.
    #[inline]
    pub(crate) fn grown(self) -> Self {
        self | self.beside()
    }

    /// The points that have at least one of these on a diagonal, and those with at least two.
    #[inline]
    pub(crate) fn diagonal(self) -> [Self; 2] {
        let (a, b) = (self.raised(Self::STRIDE - 1), self.raised(Self::STRIDE + 1));
        let (c, d) = (self.lowered(Self::STRIDE - 1), self.lowered(Self::STRIDE + 1));
        [a | b | c | d, (a & b) | (c & d) | ((a | b) & (c | d))]
    }

    /// The points that have all four neighbours in the set.
    pub(crate) fn inner(self) -> Self {
        self.raised(1) & self.lowered(1) & self.raised(Self::STRIDE) & self.lowered(Self::STRIDE)
    }

    /// The points of this set that are joined through it to a seed.
    #[inline]
    pub(crate) fn joined_to(self, seeds: Self) -> Self {
        let mut found = seeds & self;
        loop {
            let next = found.grown() & self;
            if next == found {
                return found;
            }
            found = next;
        }
    }

    /// The connected parts that hold a seed.
    #[inline]
    pub(crate) fn parts_at(self, seeds: Self) -> impl Iterator<Item = Self> {
        let mut seeds = seeds & self;
        std::iter::from_fn(move || {
            let part = self.joined_to(Self::single(seeds.first()?));
            seeds -= part;
            Some(part)
        })
    }

    /// The union of the connected parts that hold a seed, but for those that are ruled out. The test
    /// gets a growing piece of a part with the points beside it, so a part need not be traced to its end.
    #[inline]
    pub(crate) fn parts_unless(self, seeds: Self, is_ruled_out: impl Fn(Self) -> bool) -> Self {
        let (mut seeds, mut kept, mut dropped) = (seeds & self, Self::EMPTY, Self::EMPTY);
        while let Some(seed) = seeds.first() {
            let mut part = Self::single(seed);
            loop {
                let grown = part.grown();
                let next = grown & self;
                if next.meets(dropped) || is_ruled_out(grown) {
                    dropped |= next;
                    break;
                }
                if next == part {
                    kept |= part;
                    break;
                }
                part = next;
            }
            seeds -= kept | dropped;
        }
        kept
    }

    /// The connected parts.
    #[inline]
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        self.parts_at(self)
    }

    /// Mixes the set into a hash.
    #[inline]
    pub(crate) fn hashed(self, hash: u64) -> u64 {
        self.0.iter().fold(hash, |hash, &word| {
            let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        })
    }
}

macro_rules! set_operator {
    ($operator:ident $method:ident $assigning:ident $assign:ident $words:expr) => {
        impl<const W: usize> $operator for Bits<W> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let words: fn(u64, u64) -> u64 = $words;
                Self::from_words(|i| words(self.0[i], other.0[i]))
            }
        }

        impl<const W: usize> $assigning for Bits<W> {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

set_operator!(BitAnd bitand BitAndAssign bitand_assign |a, b| a & b);
set_operator!(BitOr bitor BitOrAssign bitor_assign |a, b| a | b);
set_operator!(Sub sub SubAssign sub_assign |a, b| a & !b);

impl<const W: usize> FromIterator<Point> for Bits<W> {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        points.into_iter().map(Self::single).collect()
    }
}

/// The union of sets.
impl<const W: usize> FromIterator<Self> for Bits<W> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::EMPTY, BitOr::bitor)
    }
}
