//! A group's prospects: how often groups like it, with such neighbours, survived in real games.
//!
//! The paper's attributes are all grounds for life that a group already has. This one covers the
//! fight that is still open: room to run, a race for liberties, and whose move it is.

use joust_core::Side;

use super::groups::{Group, Link};
use super::network::Network;
use crate::bits::Bits;
use crate::tactics::Survey;

pub(super) type Net = Network<32>;

const OWN_FACTS: usize = 24;
const FACTS: usize = OWN_FACTS + 4;
/// Each fact is a level below this.
const LEVELS: usize = 12;
pub(super) const INPUTS: usize = FACTS * LEVELS;

/// One living group as the network sees it.
#[derive(Clone, Debug)]
pub(super) struct Case {
    /// Its index among the groups.
    pub(super) group: usize,
    facts: [u8; OWN_FACTS],
    /// The cases of the groups that it could join, and of the enemy groups that it touches.
    friends: Vec<usize>,
    foes: Vec<usize>,
}

/// Counts from 0 to 5 as they are, and greater ones ever more roughly.
fn level(count: usize) -> usize {
    count.min(5) + [6, 7, 9, 12, 16, 24].iter().filter(|&&step| count >= step).count()
}

pub(super) fn cases<const W: usize>(
    survey: &Survey<W>,
    groups: &[Group<W>],
    links: &[Link<W>],
    mover: Side,
) -> Vec<Case> {
    let board = &survey.board;
    let living: Vec<(usize, &Group<W>)> =
        groups.iter().enumerate().filter(|it| !it.1.dead).collect();
    let dead: Bits<W> = groups.iter().filter(|it| it.dead).map(|it| it.stones).collect();
    // The points of its room that only its own side touches, which is where eyes can form.
    let core = |group: &Group<W>| {
        let own: Bits<W> =
            groups.iter().filter(|it| it.side == group.side).map(|it| it.zone.room).collect();
        let foreign = board.area - own - (board.stones(group.side) - dead);
        let enemy = board.stones(group.side.opponent()) - dead;
        group.zone.room - foreign.beside() - board.falsified_by(enemy)
    };
    let cores: Vec<Bits<W>> = living.iter().map(|(_, group)| core(group)).collect();
    let describe = |(case, &(at, group)): (usize, &(usize, &Group<W>))| {
        let (zone, attributes, beside) = (&group.zone, &group.attributes, group.stones.beside());
        let others = || living.iter().enumerate().filter(|&(other, _)| other != case);
        let is_friend = |&(other, it): &(usize, &Group<W>)| {
            let endangered = it.in_danger || group.in_danger;
            it.side == group.side
                && (links
                    .iter()
                    .any(|link| link.groups == [at, other] || link.groups == [other, at])
                    || (endangered && it.liberties.meets(group.liberties.grown())))
        };
        let friends: Vec<usize> = others().filter(|it| is_friend(it.1)).map(|it| it.0).collect();
        let is_foe = |it: &Group<W>| {
            it.side != group.side && it.stones.meets(beside | group.liberties.beside())
        };
        let foes: Vec<usize> = others().filter(|it| is_foe(it.1.1)).map(|it| it.0).collect();
        let weakest = foes.iter().map(|&foe| (living[foe].1, cores[foe].len()));
        let weakest = weakest.min_by_key(|(foe, core)| foe.liberties.len() + 2 * core);
        let endangered = |side: Side, near: Bits<W>| -> usize {
            let all = others().map(|it| it.1.1).filter(|it| it.in_danger && it.side == side);
            all.filter(|it| it.stones.meets(near)).map(|it| it.stones.len()).max().unwrap_or(0)
        };
        let turn = usize::from(group.side == mover);
        let shortest = survey.short.iter().position(|it| it.meets(group.stones)).unwrap_or(3);
        let inland = std::iter::successors(Some(board.area), |it| Some(it.inner()));
        let facts = [
            2 * usize::from(group.in_danger) + turn,
            2 * shortest + turn,
            2 * attributes.unsettled_life_bases + 4 * attributes.won_life_bases + turn,
            3 * attributes.won_eyes.min(2) + attributes.unsettled_eyes.min(2),
            level(attributes.stones),
            level(group.liberties.len()),
            level(zone.room.len()),
            level(zone.near.len()),
            level(zone.tied.len()),
            level(zone.far.len()),
            level(cores[case].len()),
            cores[case].parts().count().min(3),
            (zone.room & dead).len().min(6),
            2 * friends.len().min(3) + turn,
            inland.take(4).filter(|it| it.meets(group.stones)).count(),
            (8 * board.empty().len() / board.area.len()).min(7),
            endangered(group.side, board.area).min(4),
            2 * endangered(group.side.opponent(), beside).min(4) + turn,
            weakest.map_or(11, |(foe, _)| {
                (group.liberties.len() + 5).saturating_sub(foe.liberties.len()).min(10)
            }),
            weakest.map_or(11, |(_, core)| level(core).min(10)),
            weakest.map_or(11, |(foe, _)| level(foe.zone.shared().len()).min(10)),
            level((zone.room | zone.near).joined_to(zone.near).len()),
            board.size() / 4,
            level(friends.iter().map(|&friend| cores[friend].len()).sum()),
        ];
        Case { group: at, facts: facts.map(|fact| fact as u8), friends, foes }
    };
    living.iter().enumerate().map(describe).collect()
}

impl Case {
    /// The network's inputs, given the first estimates of all cases where there are any yet.
    pub(super) fn inputs(&self, first: &[f32]) -> [u16; FACTS] {
        let step = |chance: Option<f32>| chance.map_or(1, |it| 2 + (it * 9.99) as usize);
        let sorted = |cases: &[usize], sign: f32| {
            let mut two = [None::<f32>; 2];
            for chance in cases.iter().map(|&case| first[case]) {
                if two[0].is_none_or(|best| sign * chance > sign * best) {
                    two = [Some(chance), two[0]];
                } else if two[1].is_none_or(|next| sign * chance > sign * next) {
                    two[1] = Some(chance);
                }
            }
            two.map(step)
        };
        let neighbours = match first {
            [] => [[0; 2]; 2],
            _ => [sorted(&self.friends, 1.0), sorted(&self.foes, -1.0)],
        };
        std::array::from_fn(|fact| {
            let level = match self.facts.get(fact) {
                Some(&level) => usize::from(level),
                None => neighbours.as_flattened()[fact - OWN_FACTS],
            };
            (fact * LEVELS + level) as u16
        })
    }

    pub(super) fn foes(&self) -> &[usize] {
        &self.foes
    }
}

/// An S-curve from 0 to 1. It avoids `exp`, whose last digit differs between systems.
pub(super) fn chance(output: f32) -> f32 {
    let squashed = output / (4.0 + output * output).sqrt();
    (0.5 + 0.52 * squashed).clamp(0.0, 1.0)
}

/// Each case's chance of survival: first alone, then knowing its best friends and weakest foes.
pub(super) fn estimate(network: &Net, cases: &[Case]) -> Vec<f32> {
    let round = |first: &[f32]| -> Vec<f32> {
        let outputs = cases.iter().map(|case| network.output(&network.hidden(&case.inputs(first))));
        outputs.map(chance).collect()
    };
    round(&round(&[]))
}
