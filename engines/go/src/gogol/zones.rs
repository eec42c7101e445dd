//! Friend and shared intersections.
//!
//! A group can be connected to the points that it reaches in a few steps over open points, where
//! a point beside a living enemy stone can be entered but not passed. If the enemy needs two steps
//! more, no move of theirs takes the point away, and it is a friend. Otherwise it is shared.

use joust_core::Side;

use super::groups::Group;
use crate::bits::Bits;
use crate::board::Board;

/// The open points of one group. No point is in the zones of two groups of a colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone<const W: usize> {
    /// Its friend intersections, and the dead enemy stones among them.
    pub(crate) room: Bits<W>,
    /// Shared points that it reaches a step before the enemy.
    pub(crate) near: Bits<W>,
    /// Shared points that both reach at once.
    pub(crate) tied: Bits<W>,
    /// Shared points that it reaches a step after the enemy.
    pub(crate) far: Bits<W>,
}

impl<const W: usize> Zone<W> {
    pub(super) const NONE: Self =
        Self { room: Bits::EMPTY, near: Bits::EMPTY, tied: Bits::EMPTY, far: Bits::EMPTY };

    pub(super) fn shared(&self) -> Bits<W> {
        self.near | self.tied | self.far
    }
}

/// The edge guards a group's back, so it reaches this much further on the outer three lines.
const EDGE_STEPS: usize = 2;

/// Gives each living group its zone. `reach` is the steps that a group reaches into the open.
pub(super) fn assign<const W: usize>(
    board: &Board<W>,
    groups: &mut [Group<W>],
    dead: Bits<W>,
    reach: usize,
) {
    let open = board.empty() | dead;
    let rim = open - board.area.inner().inner().inner();
    let walls = Side::BOTH.map(|side| (board.stones(side.opponent()) - dead).beside());
    let mut fronts: Vec<Bits<W>> = groups.iter().map(|group| group.stones - dead).collect();
    let mut claims = vec![Bits::EMPTY; groups.len()];
    let (mut reached, mut last) = ([Bits::EMPTY; 2], [Bits::EMPTY; 2]);
    let (mut beaten, mut near, mut tied) = ([Bits::EMPTY; 2], [Bits::EMPTY; 2], Bits::EMPTY);
    for step in 0..reach + EDGE_STEPS {
        let (ground, earlier) = (if step < reach { open } else { rim }, reached);
        for ((group, front), claim) in groups.iter().zip(&mut fronts).zip(&mut claims) {
            let side = group.side.index();
            let entered = (front.beside() & ground) - reached[side];
            reached[side] |= entered;
            *claim |= entered;
            *front = entered - walls[side];
        }
        let fresh = [reached[0] - earlier[0], reached[1] - earlier[1]];
        tied |= fresh[0] & fresh[1];
        for side in 0..2 {
            near[side] |= last[side] & fresh[1 - side];
            beaten[side] |= fresh[side] & earlier[1 - side];
        }
        last = fresh;
    }
    // However deep a walled-in space is, the enemy cannot be connected to it.
    let mut enclosed = [0, 1].map(|side| open - open.joined_to(walls[side]) - reached[side]);
    for (group, claim) in groups.iter_mut().zip(claims) {
        let side = group.side.index();
        let depths = enclosed[side].joined_to(claim.beside());
        enclosed[side] -= depths;
        group.zone = Zone {
            room: (claim - beaten[side] - near[side] - tied) | depths,
            near: claim & near[side],
            tied: claim & tied,
            far: claim & near[1 - side],
        };
    }
}
