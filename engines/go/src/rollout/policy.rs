//! The moves of a playout: an answer to the last move if there is one, and otherwise any sound move.

use joust_core::{Generator, Side};
use rand::Rng;

use super::board::{Chain, FastBoard};
use super::shapes::{Catalogue, EMPTY, Traits};
use crate::bits::{Bits, Point};
use crate::board::Board;

// How often in 256 each rule is tried. One that always applied would always make the same mistakes.
const ATARI: u8 = 240;
const VITAL_POINT: u8 = 220;
const TWO_LIBERTIES: u8 = 200;
const CONTACT: u8 = 240;
const EARLIER_CONTACT: u8 = 100;
const CAPTURE: u8 = 200;
const MAKE_EYE: u8 = 200;
const SHUN_EDGE: u8 = 200;
const SHUN_THROW_IN: u8 = 128;

/// The most moves read of a ladder.
const LADDER_STEPS: usize = 20;
/// No larger eye space has a point that kills it.
const LARGEST_KILLED: usize = 6;

/// One of the points offered, each as likely as its weight.
struct Draw<'a> {
    generator: &'a mut Generator,
    total: usize,
    chosen: Option<Point>,
}

impl Draw<'_> {
    #[inline]
    fn below(&mut self, count: usize) -> usize {
        (((self.generator.next_u64() >> 32) * count as u64) >> 32) as usize
    }

    #[inline]
    fn offer(&mut self, point: Point, weight: u16) {
        self.total += usize::from(weight);
        if self.chosen.is_none() || self.below(self.total) < usize::from(weight) {
            self.chosen = Some(point);
        }
    }

    /// Whether nothing is chosen yet and a rule of this frequency is tried.
    #[inline]
    fn tries(&mut self, frequency: u8) -> bool {
        self.chosen.is_none() && self.below(256) < usize::from(frequency)
    }
}

impl<const W: usize> FastBoard<W> {
    /// Plays until neither side has a sound move, and notes the moves. A long cycle is cut off.
    pub(crate) fn play_out(&mut self, generator: &mut Generator, moves: &mut Vec<Option<Point>>) {
        let shapes = Catalogue::get();
        self.passes = 0;
        self.moves_left = self.moves_left.min(3 * self.plain.area.len());
        while self.passes < 2 && self.moves_left > 0 {
            let point = self.choose(shapes, generator);
            self.play(point);
            moves.push(point);
        }
    }

    /// The points that a playout might play: legal, no eye of the mover's and no useless sacrifice.
    pub(crate) fn sound_points(&self) -> Bits<W> {
        let shapes = Catalogue::get();
        let is_sound = |&point: &Point| {
            let traits = shapes.traits(self.shapes[point], self.mover);
            !traits.has(Traits::EYE)
                && (self.is_safe(shapes, point)
                    || (self.is_legal(point)
                        && self.instead_of_self_atari(shapes, point) == Some(point)))
        };
        self.plain.empty().points().filter(is_sound).collect()
    }

    #[inline]
    pub(super) fn choose(
        &mut self,
        shapes: &Catalogue,
        generator: &mut Generator,
    ) -> Option<Point> {
        let mut draw = Draw { generator, total: 0, chosen: None };
        if let Some(last) = self.recent[0] {
            let own = self.chains_beside(last, self.mover).map(|chain| chain.breath);
            let shortest = own.fold(self.chain(last).breath, u16::min);
            if shortest == 1 && draw.tries(ATARI) {
                self.answer_atari(last, &mut draw);
            }
            if shortest <= 2 && draw.tries(TWO_LIBERTIES) {
                self.fight_for_liberties(shapes, last, &mut draw);
            }
            if draw.tries(VITAL_POINT) {
                self.kill_eye_space(shapes, last, &mut draw);
            }
            if draw.tries(CONTACT) {
                self.answer_contact(shapes, last, &mut draw);
            }
        }
        if let Some(earlier) = self.recent[1]
            && draw.tries(EARLIER_CONTACT)
        {
            self.answer_contact(shapes, earlier, &mut draw);
        }
        if draw.tries(CAPTURE) {
            self.tidy_ataris(self.mover.opponent());
            self.in_atari(self.mover.opponent())
                .for_each(|it| self.offer_capture(it, it.size, &mut draw));
        }
        draw.chosen.or_else(|| self.any_sound(shapes, &mut draw))
    }

    /// Whether the mover's stone would be legal and keep two liberties.
    #[inline]
    fn is_safe(&self, shapes: &Catalogue, point: Point) -> bool {
        let is_ample = |it: Point| self.holds(it, self.mover) && self.chain(it).breath > 2;
        shapes.traits(self.shapes[point], self.mover).has(Traits::AIRY)
            || (self.plain.ko != Some(point)
                && (Bits::<W>::neighbours(point).into_iter().any(is_ample)
                    || self.joined(self.mover, point).1.exceeds(1)))
    }

    /// Offers to take a string in atari, unless that is a snapback.
    #[inline]
    fn offer_capture(&self, prey: &Chain<W>, weight: u16, draw: &mut Draw) {
        if let Some(point) = prey.liberties.first().filter(|&it| self.plain.ko != Some(it)) {
            let (stones, liberties, prisoners) = self.joined(self.mover, point);
            if prisoners > 1 || liberties.exceeds(1) || !stones.exceeds(1) {
                draw.offer(point, weight);
            }
        }
    }

    /// Takes the last stone, or saves what it put in atari.
    fn answer_atari(&self, last: Point, draw: &mut Draw) {
        let played = self.chain(last);
        if played.breath == 1 {
            self.offer_capture(played, played.size, draw);
        }
        for chain in self.chains_beside(last, self.mover).filter(|it| it.breath == 1) {
            let beside = chain.stones.beside();
            for prey in self.in_atari(self.mover.opponent()).filter(|it| it.stones.meets(beside)) {
                self.offer_capture(prey, 2 * (chain.size + prey.size), draw);
            }
            let Some(exit) = chain.liberties.first().filter(|&it| self.plain.ko != Some(it)) else {
                continue;
            };
            let escapes = match self.joined(self.mover, exit).1.len() {
                2 => runs_free(&self.plain, self.mover, exit, &mut { LADDER_STEPS }),
                count => count > 2,
            };
            if escapes {
                draw.offer(exit, chain.size);
            }
        }
    }

    /// Whether a string with two liberties, once the first is filled, cannot run at the second.
    #[inline]
    fn is_caught(&self, owner: Side, [atari, exit]: [Point; 2]) -> bool {
        match (self.joined(owner, exit).1 - Bits::single(atari)).len() {
            2 => (self.plain.after(owner.opponent(), atari))
                .is_some_and(|board| !runs_free(&board, owner, exit, &mut { LADDER_STEPS })),
            count => count < 2,
        }
    }

    /// Offers the ataris that catch an enemy string of two liberties.
    fn offer_ataris(&self, shapes: &Catalogue, prey: &Chain<W>, weight: u16, draw: &mut Draw) {
        for pair in both_orders(prey.liberties) {
            if self.is_safe(shapes, pair[0]) && self.is_caught(self.mover.opponent(), pair) {
                draw.offer(pair[0], weight);
            }
        }
    }

    /// Catches the last stone's string, or helps one that it left with two liberties.
    fn fight_for_liberties(&self, shapes: &Catalogue, last: Point, draw: &mut Draw) {
        let (played, enemy) = (self.chain(last), self.mover.opponent());
        if played.breath == 2 {
            self.offer_ataris(shapes, played, played.size, draw);
        }
        for chain in self.chains_beside(last, self.mover).filter(|it| it.breath == 2) {
            let mut rivals = (chain.stones.beside() & self.plain.stones(enemy)) - played.stones;
            while let Some(stone) = rivals.first() {
                let rival = self.chain(stone);
                match rival.breath {
                    1 => self.offer_capture(rival, 2 * chain.size, draw),
                    2 => self.offer_ataris(shapes, rival, chain.size, draw),
                    _ => {}
                }
                rivals -= rival.stones;
            }
            for exit in chain.liberties.points().filter(|&it| self.plain.ko != Some(it)) {
                if self.joined(self.mover, exit).1.exceeds(2) {
                    draw.offer(exit, chain.size);
                }
            }
        }
    }

    /// Takes the vital point of a small space that the last stone closed or emptied.
    #[inline]
    fn kill_eye_space(&self, shapes: &Catalogue, last: Point, draw: &mut Draw) {
        for start in Bits::<W>::neighbours(last) {
            if self.colours[start] == EMPTY
                && shapes.traits(self.shapes[start], self.mover).has(Traits::HOLLOW)
                && let Some(point) = self.enclosed_space(start).and_then(vital_point)
            {
                return draw.offer(point, 1);
            }
        }
    }

    /// The empty space around a point, if it is small and the mover does not touch it.
    fn enclosed_space(&self, start: Point) -> Option<Bits<W>> {
        let (empty, mut space) = (self.plain.empty(), Bits::single(start));
        loop {
            let grown = space.grown();
            if grown.meets(self.plain.stones(self.mover)) || (grown & empty).len() > LARGEST_KILLED
            {
                return None;
            }
            if grown & empty == space {
                return Some(space);
            }
            space = grown & empty;
        }
    }

    #[inline]
    fn answer_contact(&self, shapes: &Catalogue, centre: Point, draw: &mut Draw) {
        let ring = Bits::<W>::ring(centre);
        // Gathered without a branch, since which points match cannot be predicted.
        let mut matches = 0_u32;
        for (at, &point) in ring.iter().enumerate() {
            let fits = shapes.traits(self.shapes[point], self.mover).has(Traits::CONTACT);
            matches |= u32::from(fits & (self.colours[point] == EMPTY)) << at;
        }
        while matches != 0 {
            let point = ring[matches.trailing_zeros() as usize % 8];
            matches &= matches - 1;
            if self.is_safe(shapes, point) {
                draw.offer(point, 1);
            }
        }
    }

    #[inline]
    fn any_sound(&mut self, shapes: &Catalogue, draw: &mut Draw) -> Option<Point> {
        let mut last_resort = None;
        for untried in (1..=self.open).rev() {
            let point = self.empty_at(draw.below(untried));
            let traits = shapes.traits(self.shapes[point], self.mover);
            if traits.has(Traits::EYE) {
            } else if self.is_safe(shapes, point) {
                if traits.has(Traits::HALF_EYE) && draw.tries(MAKE_EYE) {
                    let mut beside = Bits::<W>::neighbours(point).into_iter();
                    let door = beside.find(|&it| self.colours[it] == EMPTY);
                    return door.filter(|&it| self.is_safe(shapes, it)).or(Some(point));
                }
                if !(traits.has(Traits::BARE_EDGE) && draw.tries(SHUN_EDGE)) {
                    return Some(point);
                }
                last_resort = Some(point);
            } else if self.is_legal(point)
                && let Some(better) = self.instead_of_self_atari(shapes, point)
            {
                if better != point || !draw.tries(SHUN_THROW_IN) {
                    return Some(better);
                }
                last_resort = Some(point);
            }
            self.move_to(point, untried - 1);
        }
        last_resort
    }

    /// For a legal move that leaves one liberty: the move itself if it captures or its sacrifice
    /// could kill, or that liberty if the string is better extended there. A seki gets neither.
    fn instead_of_self_atari(&self, shapes: &Catalogue, point: Point) -> Option<Point> {
        let (stones, liberties, prisoners) = self.joined(self.mover, point);
        let size = stones.len();
        if prisoners > 0 || size == 1 {
            return Some(point);
        }
        let other = liberties.first()?;
        let is_eye = shapes.traits(self.shapes[other], self.mover).has(Traits::EYE);
        if !is_eye && self.is_safe(shapes, other) {
            return Some(other);
        }
        let kills =
            size <= 3 || (size == 4 && joints(stones) == 4) || vital_point(stones).is_some();
        kills.then_some(point)
    }
}

fn both_orders<const W: usize>(two: Bits<W>) -> impl Iterator<Item = [Point; 2]> {
    let mut points = two.points();
    points.next().zip(points.next()).into_iter().flat_map(|(a, b)| [[a, b], [b, a]])
}

fn degree<const W: usize>(space: Bits<W>, point: Point) -> usize {
    Bits::<W>::neighbours(point).into_iter().filter(|&it| space.has(it)).count()
}

/// The pairs of neighbours in a set.
fn joints<const W: usize>(space: Bits<W>) -> usize {
    space.points().map(|point| degree(space, point)).sum::<usize>() / 2
}

/// The point of a connected eye space that decides between one eye and two.
pub(super) fn vital_point<const W: usize>(space: Bits<W>) -> Option<Point> {
    let size = space.len();
    if !(3..=LARGEST_KILLED).contains(&size) {
        return None;
    }
    let centre = space.points().max_by_key(|&point| degree(space, point))?;
    // Besides the centre's neighbours, there may be one point that completes a square.
    let beyond = size - 1 - degree(space, centre);
    (beyond == 0 || (beyond == 1 && size > 4 && joints(space) == size)).then_some(centre)
}

/// Whether a string in atari gets out of a ladder by running at its liberty. It does if the steps
/// run out.
pub(super) fn runs_free<const W: usize>(
    board: &Board<W>,
    runner: Side,
    exit: Point,
    steps: &mut usize,
) -> bool {
    let Some(left) = steps.checked_sub(1) else { return true };
    *steps = left;
    let Some(board) = board.after(runner, exit) else { return false };
    let (chaser, string) = (runner.opponent(), board.string(runner, exit));
    let liberties = board.liberties(string);
    if liberties.len() != 2 {
        return liberties.len() > 2;
    }
    let catches = |[atari, exit]: [Point; 2]| {
        // From an exit with three empty points beside it the string is plainly free.
        degree(board.empty() - Bits::single(atari), exit) < 3
            && board.after(chaser, atari).is_some_and(|after| {
                after.liberties(after.string(chaser, atari)).exceeds(1)
                    && !runs_free(&after, runner, exit, steps)
            })
    };
    !board.last_liberties(chaser, Bits::single(exit), 1).is_empty()
        || !both_orders(liberties).any(catches)
}
