//! One move of the opponent, in the terms of the network.

use std::time::Duration;

use joust_core::Effort;

use crate::board::{Cell, Cells, Position};
use crate::features::{Choices, Deed, KINDS, Region, Situation};

/// The states of both `Strategy` and `Strategy_Tendency`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    Attack,
    Defence,
    Mixed,
}

impl Style {
    pub(super) const ALL: [Self; 3] = [Self::Attack, Self::Defence, Self::Mixed];
    pub(super) const NAMES: [&str; 3] = ["attack", "defence", "attack and defence"];

    pub(super) fn of(deed: Deed) -> Self {
        match (deed.builds, deed.blocks) {
            (true, false) => Self::Attack,
            (false, true) => Self::Defence,
            _ => Self::Mixed,
        }
    }
}

/// The states of `Time_taken`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    Short,
    Medium,
    Long,
}

impl Pace {
    pub(super) const NAMES: [&str; 3] = ["short", "medium", "long"];

    fn of(effort: Effort) -> Option<Self> {
        let (medium, long) = match effort {
            Effort::Unknown => return None,
            Effort::Nodes(nodes) => (nodes > 1, nodes > 1000),
            Effort::Time(time) => (time > Duration::from_secs(2), time > Duration::from_secs(10)),
        };
        Some(match (medium, long) {
            (_, true) => Self::Long,
            (true, false) => Self::Medium,
            (false, false) => Self::Short,
        })
    }
}

/// The probability of a move for a player who picks evenly among the moves of one sort.
pub(super) struct Odds {
    pub(super) random: f64,
    pub(super) attentive: f64,
    /// `None` where there is nothing to attack with.
    pub(super) attacking: Option<f64>,
    /// `None` where there is nothing to defend against.
    pub(super) defending: Option<f64>,
}

impl Odds {
    fn of(before: &Position, cell: Cell) -> Self {
        let among = |cells: Cells| {
            (!cells.is_empty()).then(|| f64::from(cells.has(cell)) / f64::from(cells.size()))
        };
        let random = 1.0 / f64::from(before.free().size());
        Self {
            random,
            attentive: among(before.urgent()).unwrap_or(random),
            attacking: among(before.attacks()),
            defending: among(before.defences()),
        }
    }
}

pub(crate) struct Observation {
    pub(super) situation: Situation,
    pub(super) deed: Deed,
    /// How likely each deed was for a player who moves at random.
    pub(super) chances: [f64; KINDS],
    pub(super) odds: Odds,
    pub(super) first_move: Option<Region>,
    pub(super) pace: Option<Pace>,
}

impl Observation {
    pub(crate) fn new(before: &Position, cell: Cell, effort: Effort) -> Self {
        let choices = Choices::at(before);
        let is_first = choices.situation == Situation::Initial;
        Self {
            situation: choices.situation,
            deed: choices.deed(cell),
            chances: choices.chances(),
            odds: Odds::of(before, cell),
            first_move: is_first.then(|| Region::of(before.shape, cell)),
            pace: Pace::of(effort),
        }
    }
}
