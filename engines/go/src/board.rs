//! Stones on a board: captures, the simple ko, and area.

use joust_core::Side;

use crate::bits::{Bits, Point};
use crate::vertex::{Vertex, symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Board<const W: usize> {
    stones: [Bits<W>; 2],
    /// Every intersection.
    pub(crate) area: Bits<W>,
    /// Where the next move would retake a ko at once.
    pub(crate) ko: Option<Point>,
}

impl<const W: usize> Board<W> {
    pub(crate) fn new(size: usize) -> Self {
        Self { stones: [Bits::EMPTY; 2], area: Bits::square(size), ko: None }
    }

    /// Copies this position into sets of another width.
    pub(crate) fn resized<const V: usize>(&self) -> Board<V> {
        Board {
            stones: self.stones.map(Bits::resized),
            area: self.area.resized(),
            ko: self.ko.map(|ko| Bits::<V>::point(Bits::<W>::vertex(ko))),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.area.len().isqrt()
    }

    #[inline]
    pub(crate) fn stones(&self, side: Side) -> Bits<W> {
        self.stones[side.index()]
    }

    #[inline]
    pub(crate) fn empty(&self) -> Bits<W> {
        self.area - self.stones[0] - self.stones[1]
    }

    pub(crate) fn stone_at(&self, vertex: Vertex) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.stones(side).has(Bits::<W>::point(vertex)))
    }

    /// Puts stones on some points, or clears them, without capturing.
    pub(crate) fn set(&mut self, points: Bits<W>, stone: Option<Side>) {
        self.stones = self.stones.map(|stones| stones - points);
        if let Some(side) = stone {
            self.stones[side.index()] |= points;
        }
    }

    /// Puts a stone on an empty point without capturing.
    #[inline]
    pub(crate) fn put(&mut self, side: Side, point: Point) {
        self.stones[side.index()].insert(point);
    }

    /// The string of a side at a point; empty if the side has no stone there.
    #[inline]
    pub(crate) fn string(&self, side: Side, point: Point) -> Bits<W> {
        self.stones(side).joined_to(Bits::single(point))
    }

    #[inline]
    pub(crate) fn liberties(&self, stones: Bits<W>) -> Bits<W> {
        stones.beside() & self.empty()
    }

    /// The strings of a side that touch some points.
    #[inline]
    pub(crate) fn strings_beside(
        &self,
        side: Side,
        points: Bits<W>,
    ) -> impl Iterator<Item = Bits<W>> + use<W> {
        self.stones(side).parts_at(points.beside())
    }

    /// The side's strings that hold a seed and have no liberty.
    #[inline]
    pub(crate) fn smothered(&self, side: Side, seeds: Bits<W>) -> Bits<W> {
        let empty = self.empty();
        self.stones(side).parts_unless(seeds - empty.beside(), |piece| piece.meets(empty))
    }

    /// Puts a stone on an empty point and captures. Gives the mover's own stones that are left
    /// without a liberty, which stay on the board.
    #[inline]
    pub(crate) fn place(&mut self, side: Side, point: Point) -> Bits<W> {
        let stone = Bits::single(point);
        self.stones[side.index()] |= stone;
        let captured = self.smothered(side.opponent(), stone.beside());
        self.ko = None;
        if captured.is_empty() {
            return self.smothered(side, stone);
        }
        let surrounded = (stone.beside() & self.area) - self.stones(side.opponent()) == Bits::EMPTY;
        if surrounded && captured.len() == 1 {
            self.ko = captured.first();
        }
        self.stones[side.opponent().index()] -= captured;
        Bits::EMPTY
    }

    /// The board after a move on an empty point, unless it is suicide or retakes a ko.
    #[inline]
    pub(crate) fn after(&self, side: Side, point: Point) -> Option<Self> {
        let mut next = *self;
        (self.ko != Some(point) && next.place(side, point).is_empty()).then_some(next)
    }

    #[inline]
    pub(crate) fn after_pass(&self) -> Self {
        Self { ko: None, ..*self }
    }

    /// The points that cannot be real eyes if these points hold living enemy stones.
    #[inline]
    pub(crate) fn falsified_by(&self, enemy: Bits<W>) -> Bits<W> {
        let [once, twice] = enemy.diagonal();
        twice | (once - self.area.inner())
    }

    /// The empty points surrounded by a side's stones that enemy diagonals do not make false.
    #[inline]
    pub(crate) fn eyes(&self, side: Side) -> Bits<W> {
        let surrounded = self.empty() - (self.area - self.stones(side)).beside();
        surrounded - self.falsified_by(self.stones(side.opponent()))
    }

    /// Each side's stones, with the empty points that reach only them.
    pub(crate) fn areas(&self) -> [Bits<W>; 2] {
        let reach = self.stones.map(|stones| stones | self.empty().joined_to(stones.beside()));
        [reach[0] - reach[1], reach[1] - reach[0]]
    }

    /// Black's area less White's, with every stone counted as alive.
    pub(crate) fn area_balance(&self) -> f64 {
        let [black, white] = self.areas();
        black.len() as f64 - white.len() as f64
    }

    /// Equal for equal stones, whatever the ko.
    pub(crate) fn hash(&self) -> u64 {
        self.stones[1].hashed(self.stones[0].hashed(0))
    }

    /// The rows from the top, as `X`, `O` and `.`.
    pub(crate) fn diagram(&self) -> Vec<String> {
        let size = self.size();
        let symbols: Vec<char> = Vertex::all(size).map(|at| symbol(self.stone_at(at))).collect();
        symbols.chunks(size).map(String::from_iter).collect()
    }
}
