//! A board that keeps its strings, liberties and shapes up to date as moves are made.
//!
//! It knows only the simple ko, and allows no suicide.

use joust_core::Side;

use super::shapes::{EDGE, EMPTY, Shape};
use crate::bits::{Bits, Cells, Point};
use crate::board::Board;
use crate::state::State;

#[derive(Clone, Copy, Debug)]
pub(super) struct Chain<const W: usize> {
    pub(super) stones: Bits<W>,
    pub(super) liberties: Bits<W>,
    pub(super) size: u16,
    /// How many liberties it has.
    pub(super) breath: u16,
}

#[derive(Clone)]
pub(crate) struct FastBoard<const W: usize> {
    pub(crate) plain: Board<W>,
    pub(crate) mover: Side,
    /// The last move and the one before it, where they were stones.
    pub(crate) recent: [Option<Point>; 2],
    /// The passes in a row.
    pub(crate) passes: u8,
    /// The moves until the board is counted as it stands.
    pub(crate) moves_left: usize,
    /// A side's index, [`EMPTY`] or [`EDGE`].
    pub(super) colours: Cells<u8>,
    pub(super) shapes: Cells<Shape>,
    /// For each stone, the one under which its string is kept.
    heads: Cells<Point>,
    chains: [[Chain<W>; 64]; W],
    /// For each side, a stone of every string in atari, among others that are out of date.
    ataris: [Bits<W>; 2],
    /// The empty points in no order, how many there are, and the place of each in the list.
    empties: [[Point; 64]; W],
    pub(super) open: usize,
    places: Cells<u16>,
}

impl<const W: usize> FastBoard<W> {
    pub(crate) fn new(state: &State) -> Self {
        let plain: Board<W> = state.now.board.resized();
        let none = Chain { stones: Bits::EMPTY, liberties: Bits::EMPTY, size: 0, breath: 0 };
        let mut board = Self {
            plain,
            mover: state.now.mover,
            recent: state.recent().map(|it| it.map(Bits::<W>::point)),
            passes: state.now.passes,
            moves_left: state.rules.max_moves.saturating_sub(state.moves.len()),
            colours: Cells::new(EDGE),
            shapes: Cells::new(Shape::OFF_BOARD),
            heads: Cells::new(Point::FIRST),
            chains: [[none; 64]; W],
            ataris: [Bits::EMPTY; 2],
            empties: [[Point::FIRST; 64]; W],
            open: 0,
            places: Cells::new(0),
        };
        plain.empty().points().for_each(|point| board.vacate(point));
        for side in Side::BOTH {
            for stones in plain.stones(side).parts() {
                let (head, liberties) =
                    (stones.first().unwrap_or(Point::FIRST), plain.liberties(stones));
                for stone in stones.points() {
                    board.paint(stone, side.index() as u8);
                    board.heads[stone] = head;
                }
                let (size, breath) = (stones.len() as u16, liberties.len() as u16);
                *board.chain_mut(head) = Chain { stones, liberties, size, breath };
                board.ataris[side.index()].insert(head);
            }
        }
        board
    }

    #[inline]
    pub(super) fn holds(&self, point: Point, side: Side) -> bool {
        self.colours[point] == side.index() as u8
    }

    /// The string of a stone.
    #[inline]
    pub(super) fn chain(&self, stone: Point) -> &Chain<W> {
        &self.chains.as_flattened()[self.heads[stone].index()]
    }

    #[inline]
    fn chain_mut(&mut self, stone: Point) -> &mut Chain<W> {
        &mut self.chains.as_flattened_mut()[self.heads[stone].index()]
    }

    /// The strings of a side beside a point, each once.
    #[inline]
    pub(super) fn chains_beside(
        &self,
        point: Point,
        side: Side,
    ) -> impl Iterator<Item = &Chain<W>> {
        let (neighbours, mut seen) = (Bits::<W>::neighbours(point), [None; 4]);
        (0..4).filter_map(move |at| {
            let stone = neighbours[at];
            if !self.holds(stone, side) || seen.contains(&Some(self.heads[stone])) {
                return None;
            }
            seen[at] = Some(self.heads[stone]);
            Some(self.chain(stone))
        })
    }

    /// The strings of a side that have one liberty. A string may come twice.
    #[inline]
    pub(super) fn in_atari(&self, side: Side) -> impl Iterator<Item = &Chain<W>> {
        let stones = (self.ataris[side.index()] & self.plain.stones(side)).points();
        stones.map(|stone| self.chain(stone)).filter(|chain| chain.breath == 1)
    }

    /// Drops what is out of date from the list behind [`Self::in_atari`].
    #[inline]
    pub(super) fn tidy_ataris(&mut self, side: Side) {
        for stone in self.ataris[side.index()].points() {
            if !self.holds(stone, side) || self.chain(stone).breath != 1 {
                self.ataris[side.index()].remove(stone);
            }
        }
    }

    /// The empty point at a place in the list.
    #[inline]
    pub(super) fn empty_at(&self, place: usize) -> Point {
        self.empties.as_flattened()[place]
    }

    /// Swaps an empty point with the one at a place in the list.
    #[inline]
    pub(super) fn move_to(&mut self, point: Point, place: usize) {
        let (other, from) = (self.empty_at(place), self.places[point]);
        let list = self.empties.as_flattened_mut();
        (list[usize::from(from)], list[place]) = (other, point);
        (self.places[other], self.places[point]) = (from, place as u16);
    }

    #[inline]
    fn paint(&mut self, point: Point, colour: u8) {
        let change = self.colours[point] ^ colour;
        self.colours[point] = colour;
        for (direction, other) in Bits::<W>::ring(point).into_iter().enumerate() {
            self.shapes[other].toggle(direction ^ 4, change);
        }
    }

    #[inline]
    fn vacate(&mut self, point: Point) {
        self.paint(point, EMPTY);
        self.empties.as_flattened_mut()[self.open] = point;
        self.places[point] = self.open as u16;
        self.open += 1;
    }

    /// Whether the mover may play on an empty point.
    #[inline]
    pub(super) fn is_legal(&self, point: Point) -> bool {
        let breathes = |other: Point| match self.colours[other] {
            EMPTY => true,
            EDGE => false,
            _ => self.holds(other, self.mover) != (self.chain(other).breath == 1),
        };
        self.plain.ko != Some(point) && Bits::<W>::neighbours(point).into_iter().any(breathes)
    }

    /// The stones and liberties of the string that a side would make on an empty point, and the
    /// number of stones that it would capture.
    #[inline]
    pub(super) fn joined(&self, side: Side, point: Point) -> (Bits<W>, Bits<W>, u16) {
        let (mut stones, mut liberties) = (Bits::single(point), Bits::EMPTY);
        let (mut captured, mut prisoners) = (Bits::EMPTY, 0);
        for other in Bits::<W>::neighbours(point) {
            match self.colours[other] {
                EMPTY => liberties |= Bits::single(other),
                EDGE => {}
                _ if self.holds(other, side) => {
                    stones |= self.chain(other).stones;
                    liberties |= self.chain(other).liberties;
                }
                _ if self.chain(other).breath == 1 && !captured.has(other) => {
                    captured |= self.chain(other).stones;
                    prisoners += self.chain(other).size;
                }
                _ => {}
            }
        }
        if prisoners > 0 {
            liberties |= captured & stones.beside();
        }
        (stones, liberties - stones, prisoners)
    }

    /// Makes a legal move, or passes.
    pub(crate) fn play(&mut self, point: Option<Point>) {
        self.plain.ko = None;
        match point {
            Some(point) => {
                self.place(point);
                self.passes = 0;
            }
            None => self.passes = self.passes.saturating_add(1),
        }
        self.recent = [point, self.recent[0]];
        self.mover = self.mover.opponent();
        self.moves_left = self.moves_left.saturating_sub(1);
    }

    #[inline]
    fn place(&mut self, point: Point) {
        let (mover, enemy) = (self.mover, self.mover.opponent());
        self.paint(point, mover.index() as u8);
        self.plain.put(mover, point);
        self.open -= 1;
        self.move_to(point, self.open);
        self.join(point);

        let (mut prisoners, mut last_taken) = (0, point);
        for other in Bits::<W>::neighbours(point) {
            if self.holds(other, enemy) && self.chain(other).liberties.has(point) {
                let chain = self.chain_mut(other);
                chain.liberties.remove(point);
                chain.breath -= 1;
                match chain.breath {
                    0 => (prisoners, last_taken) = (prisoners + self.capture(other), other),
                    1 => self.ataris[enemy.index()].insert(other),
                    _ => {}
                }
            }
        }
        let &Chain { size, breath, .. } = self.chain(point);
        if breath == 1 {
            self.ataris[mover.index()].insert(point);
            if size == 1 && prisoners == 1 {
                self.plain.ko = Some(last_taken);
            }
        }
    }

    /// Makes one string of a new stone and the mover's strings beside it.
    #[inline]
    fn join(&mut self, point: Point) {
        let neighbours = Bits::<W>::neighbours(point);
        let (mut stones, mut liberties) = (Bits::single(point), Bits::EMPTY);
        let (mut head, mut largest, mut size, mut breath) = (point, 0, 1, 0);
        for other in neighbours {
            if self.colours[other] == EMPTY {
                liberties |= Bits::single(other);
                breath += 1;
            } else if self.holds(other, self.mover) && !stones.has(other) {
                let chain = self.chain(other);
                stones |= chain.stones;
                liberties |= chain.liberties;
                size += chain.size;
                if chain.size > largest {
                    (head, largest) = (self.heads[other], chain.size);
                }
            }
        }
        if size > 1 {
            liberties -= stones;
            breath = liberties.len() as u16;
        }
        if size > largest + 1 {
            (stones - self.chain(head).stones).points().for_each(|it| self.heads[it] = head);
        }
        self.heads[point] = head;
        *self.chain_mut(point) = Chain { stones, liberties, size, breath };
    }

    /// Takes a string off, and gives its size.
    fn capture(&mut self, stone: Point) -> u16 {
        let &Chain { stones, size, .. } = self.chain(stone);
        self.plain.set(stones, None);
        for point in stones.points() {
            self.vacate(point);
            for other in Bits::<W>::neighbours(point) {
                if self.holds(other, self.mover) && !self.chain(other).liberties.has(point) {
                    let chain = self.chain_mut(other);
                    chain.liberties.insert(point);
                    chain.breath += 1;
                }
            }
        }
        size
    }
}
