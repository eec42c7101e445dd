//! Sets of hands, by suit lengths and high-card points.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::cards::Cards;

/// A hand's suit lengths, from spades to clubs.
pub(crate) type Shape = [u8; 4];

/// The most points that a hand can hold.
pub(super) const MOST_POINTS: i32 = 37;

/// A set of point counts, one bit for each. What lies outside 0 to 37 is dropped.
pub(super) fn points(range: RangeInclusive<i32>) -> u64 {
    let below = |count: i32| (1_u64 << count.clamp(0, MOST_POINTS + 1)) - 1;
    below(range.end() + 1) & !below(*range.start())
}

/// The shapes that a hand may have, in order, each with its possible points as bits.
#[derive(Clone, Debug)]
pub(crate) struct Range(Vec<(Shape, u64)>);

impl Range {
    pub(crate) fn any() -> Self {
        static ANY: LazyLock<Range> = LazyLock::new(|| {
            let mut shapes = Vec::new();
            for spades in 0..=13 {
                for hearts in 0..=13 - spades {
                    for diamonds in 0..=13 - spades - hearts {
                        let shape = [spades, hearts, diamonds, 13 - spades - hearts - diamonds];
                        shapes.push((shape, points(0..=MOST_POINTS)));
                    }
                }
            }
            Range(shapes)
        });
        ANY.clone()
    }

    pub(crate) fn shapes(&self) -> &[(Shape, u64)] {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps, for each shape, only the points given.
    pub(super) fn narrow(&mut self, allowed: impl Fn(Shape) -> u64) {
        self.0.retain_mut(|(shape, points)| {
            *points &= allowed(*shape);
            *points != 0
        });
    }

    /// The points that go with a shape, as bits.
    pub(crate) fn points_with(&self, shape: Shape) -> u64 {
        self.0.binary_search_by_key(&shape, |it| it.0).map_or(0, |index| self.0[index].1)
    }

    pub(crate) fn contains(&self, hand: Cards) -> bool {
        self.points_with(hand.lengths()) >> hand.points() & 1 == 1
    }

    pub(super) fn least_points(&self) -> i32 {
        self.0.iter().fold(0, |all, it| all | it.1).trailing_zeros() as i32
    }

    #[cfg(test)]
    pub(super) fn most_points(&self) -> u32 {
        self.0.iter().fold(0, |all, it| all | it.1).ilog2()
    }

    /// The least length of each suit.
    pub(super) fn shortest(&self) -> Shape {
        let shorter =
            |a: Shape, b: &(Shape, u64)| std::array::from_fn(|suit| a[suit].min(b.0[suit]));
        self.0.iter().fold([13; 4], shorter)
    }
}
