//! The ways to read the paper's sketch of its generator.

use joust_core::Generator;
use rand::RngExt;

pub(super) const READINGS: [(&str, Reading); 11] = {
    let plain = Reading::PLAIN;
    let redrawn = Reading { siblings: Siblings::Redrawn, ..plain };
    [
        ("plain", plain),
        ("share", Reading { p: Meaning::Share, ..plain }),
        ("parent", Reading { p: Meaning::Parent, ..plain }),
        ("first-player", Reading { p: Meaning::First, ..plain }),
        ("redrawn", redrawn),
        ("repaired", Reading { siblings: Siblings::Repaired, ..plain }),
        ("least-change", Reading { branch: Branch::Evaluated, ..plain }),
        ("true-branch", Reading { branch: Branch::True, ..plain }),
        ("deep-roots", Reading { deep_roots: true, ..plain }),
        ("parent-redrawn", Reading { p: Meaning::Parent, ..redrawn }),
        ("first-player-redrawn", Reading { p: Meaning::First, ..redrawn }),
    ]
};

/// What `p` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    /// Where minimax leaves the choice, the chance of a win for the side to move.
    Mover,
    /// Where minimax leaves the choice, the chance of a win for the side that has just moved.
    Parent,
    /// Where minimax leaves the choice, the chance of a win for the side to move at the root.
    First,
    /// The share of all nodes that their movers win, as nearly as minimax allows.
    Share,
}

/// How a won node comes by the lost child that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Siblings {
    /// One is chosen to be lost, and the others are drawn.
    Chosen,
    /// All are drawn, again and again until one is lost.
    Redrawn,
    /// All are drawn once, and one is changed if none is lost.
    Repaired,
}

/// Which branch is followed where one is enough to force a search's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Branch {
    Random,
    /// On the last step, one whose evaluation needs no change.
    Evaluated,
    /// One that truly wins.
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reading {
    p: Meaning,
    pub(super) siblings: Siblings,
    pub(super) branch: Branch,
    /// Whether shallow searches start also from the levels that leave no room for deep ones.
    pub(super) deep_roots: bool,
}

impl Reading {
    pub(super) const PLAIN: Self = Self {
        p: Meaning::Mover,
        siblings: Siblings::Chosen,
        branch: Branch::Random,
        deep_roots: false,
    };

    /// The chance that a node of this level is won for its mover, where minimax leaves the choice.
    pub(super) fn chance_of_a_win(self, p: f64, level: usize, branching: usize) -> f64 {
        match self.p {
            Meaning::Mover => p,
            Meaning::First if level.is_multiple_of(2) => p,
            Meaning::First | Meaning::Parent => 1.0 - p,
            Meaning::Share if level == 0 => p,
            Meaning::Share => {
                // Every child of a loss wins, so p = 1 - p + p * free * chance.
                let free = 1.0 - 1.0 / branching as f64;
                ((2.0 - 1.0 / p) / free).clamp(0.0, 1.0)
            }
        }
    }
}

/// The true values of a won node's children, one at a time.
pub(super) struct Family {
    p: f64,
    next: u32,
    /// A child that is lost for certain.
    lost: u32,
    /// The children before this one are won for certain.
    drawn_from: u32,
}

impl Siblings {
    pub(super) fn draw(self, p: f64, count: usize, generator: &mut Generator) -> Family {
        let (count, family) = (count as u32, Family { p, next: 0, lost: 0, drawn_from: 0 });
        if self == Self::Chosen {
            return Family { lost: generator.random_range(0..count), ..family };
        }
        // The wins before the first loss are geometric. Redrawing cuts off the tail in which all
        // win, and this needs no loop that a `p` of 1 would never leave.
        let tail = if self == Self::Redrawn { p.powi(count as i32) } else { 0.0 };
        let wins = (1.0 - generator.random::<f64>() * (1.0 - tail)).log(p);
        if p < 1.0 && wins < f64::from(count) {
            Family { lost: wins as u32, drawn_from: wins as u32, ..family }
        } else {
            Family { lost: generator.random_range(0..count), drawn_from: count, ..family }
        }
    }
}

impl Family {
    pub(super) fn next(&mut self, generator: &mut Generator) -> bool {
        let index = self.next;
        self.next += 1;
        index != self.lost && (index < self.drawn_from || generator.random_bool(self.p))
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;

    #[test]
    fn families_have_the_chances_that_their_rules_give() {
        let generator = &mut Seed(1).generator();
        for p in [0.0, 0.3, 0.8, 1.0 - 1e-6, 1.0] {
            // At 1 the rules leave only their limits.
            let near = f64::min(p, 1.0 - 1e-6);
            for siblings in [Siblings::Chosen, Siblings::Redrawn, Siblings::Repaired] {
                let mut shares = [0.0; 8];
                for _ in 0..20_000 {
                    let mut family = siblings.draw(p, 3, generator);
                    let wins = (0..3).map(|child| usize::from(family.next(generator)) << child);
                    shares[wins.sum::<usize>()] += 1.0 / 20_000.0;
                }
                assert_eq!(shares[7], 0.0);
                for (pattern, share) in (0_u32..7).zip(shares) {
                    let wins = pattern.count_ones() as i32;
                    let free = near.powi(wins) * (1.0 - near).powi(3 - wins);
                    let expected = match siblings {
                        Siblings::Chosen => free / (1.0 - near) * f64::from(3 - wins) / 3.0,
                        Siblings::Redrawn => free / (1.0 - near.powi(3)),
                        Siblings::Repaired => free + f64::from(wins == 2) * near.powi(3) / 3.0,
                    };
                    assert!((share - expected).abs() < 0.015, "{siblings:?} at {p}: {shares:?}");
                }
            }
        }
    }
}
