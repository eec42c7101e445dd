//! Counting a game, by area or by territory.

use joust_core::Side;
use serde::{Deserialize, Serialize};

use crate::bits::{Bits, WIDE};
use crate::board::Board;
use crate::state::{Position, State};

/// No eye in a seki is larger, or its group would live without the seki.
const LARGEST_SEKI_EYE: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    /// Stones and the points that they surround.
    #[default]
    Area,
    /// Prisoners and surrounded points, but none in a seki.
    Territory,
}

/// What White gets for a handicap of n stones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Compensation {
    #[default]
    #[serde(rename = "none")]
    None,
    #[serde(rename = "n")]
    EachStone,
    #[serde(rename = "n-1")]
    AllButOne,
}

impl Compensation {
    pub(crate) fn points(self, handicap: usize) -> f64 {
        match self {
            Self::None => 0.0,
            Self::EachStone => handicap as f64,
            Self::AllButOne => handicap.saturating_sub(1) as f64,
        }
    }
}

impl Position {
    /// The handicap of a game that starts here, whether a setting or a book placed it.
    pub(crate) fn handicap(&self) -> usize {
        let [black, white] = Side::BOTH.map(|side| self.board.stones(side).len());
        if black > 1 && white == 0 && self.mover == Side::Second { black } else { 0 }
    }

    /// Black's stones less White's.
    pub(crate) fn surplus(&self) -> f64 {
        let [black, white] = Side::BOTH.map(|side| self.board.stones(side).len() as f64);
        black - white
    }
}

impl State {
    /// What comes off Black's lead in area to give its margin, as the game stands.
    pub(crate) fn area_komi(&self) -> f64 {
        let komi = self.rules.komi + self.rules.compensation.points(self.start.handicap());
        if self.rules.scoring == Scoring::Area {
            return komi;
        }
        // A stone that was played is on the board or a prisoner. Either way, area values it a
        // point higher than territory does.
        let end =
            if self.start.cleanup { 0 } else { self.agreement_at.unwrap_or(self.moves.len()) };
        let signs = [1.0, -1.0].into_iter().cycle().skip(self.start.mover.index());
        let stones = self.moves[..end].iter().zip(signs).filter(|(mv, _)| mv.vertex().is_some());
        komi + self.start.surplus() + stones.map(|(_, sign)| sign).sum::<f64>()
    }

    /// Black's margin once these stones are taken off.
    pub(crate) fn margin_without(&self, dead: Bits<WIDE>) -> f64 {
        let mut board = self.now.board;
        board.set(dead, None);
        if self.rules.scoring == Scoring::Area {
            return board.area_balance() - self.area_komi();
        }
        // Playing on would cost territory, so it only shows which stones were dead.
        let (mut counted, areas) = (self.stopped_board(), board.areas());
        for side in Side::BOTH {
            let lost = counted.stones(side).parts().filter(|it| !it.meets(areas[side.index()]));
            counted.set(lost.collect(), None);
        }
        let [black, white] = counted.seki_eyes().map(|eyes| eyes.len() as f64);
        counted.area_balance() - black + white - self.area_komi()
    }

    /// The board when both players had first passed, or else as it stands.
    fn stopped_board(&self) -> Board<WIDE> {
        let mut stopped = self.restarted();
        for &mv in &self.moves {
            if stopped.now.cleanup || stopped.play(mv).is_err() {
                break;
            }
        }
        stopped.now.board
    }
}

impl Board<WIDE> {
    /// Each side's eyes in groups that live by seki, on a board with no dead stones.
    fn seki_eyes(&self) -> [Bits<WIDE>; 2] {
        let areas = self.areas();
        let neutral = self.area - areas[0] - areas[1];
        let [black, white] = Side::BOTH.map(|side| self.left_after_filling(side, neutral));
        let shared = black & white;
        areas.map(|area| {
            let eyes = area.parts_at(shared.beside()).map(|group| group & self.empty());
            let is_too_little = |eyes: &Bits<WIDE>| {
                eyes.len() <= 2 || eyes.len() <= LARGEST_SEKI_EYE && eyes.parts().count() == 1
            };
            eyes.filter(is_too_little).collect()
        })
    }

    /// Those of these points that a side cannot fill without putting itself in atari. Engines
    /// leave dame open under territory scoring, and only this tells them from a seki's liberties.
    fn left_after_filling(mut self, side: Side, mut points: Bits<WIDE>) -> Bits<WIDE> {
        loop {
            let before = points;
            for point in before.points() {
                let mut filled = self;
                filled.set(Bits::single(point), Some(side));
                if filled.liberties(filled.string(side, point)).len() > 1 {
                    (self, points) = (filled, points - Bits::single(point));
                }
            }
            if points == before {
                return points;
            }
        }
    }
}
