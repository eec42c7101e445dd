//! What the opponent model sees of a position and a move.

use crate::board::{Cell, Cells, Position, Shape};

/// The state of the board, for the player about to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Situation {
    /// The rival can complete a line.
    UnderAttack,
    /// The player can complete a line.
    BeforeWin,
    /// The rival can complete a line on two or more cells.
    Trap,
    /// The player has not moved yet.
    Initial,
    /// No line can be completed, and over half of the board is free.
    Scarce,
    /// No line can be completed, and at most half of the board is free.
    Dense,
    /// Both can complete a line.
    AttackedBeforeWin,
}

impl Situation {
    pub(crate) const ALL: [Self; 7] = [
        Self::UnderAttack,
        Self::BeforeWin,
        Self::Trap,
        Self::Initial,
        Self::Scarce,
        Self::Dense,
        Self::AttackedBeforeWin,
    ];
}

/// A part of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Corner,
    Side,
    Centre,
}

impl Region {
    pub(crate) const ALL: [Self; 3] = [Self::Corner, Self::Side, Self::Centre];
    pub(crate) const NAMES: [&str; 3] = ["corner", "side", "centre"];

    pub(crate) fn of(shape: Shape, cell: Cell) -> Self {
        let on_edge = |at: u8, length: u8| at == 0 || at == length - 1;
        match (on_edge(cell.column(), shape.width), on_edge(cell.row(), shape.height)) {
            (true, true) => Self::Corner,
            (false, false) => Self::Centre,
            _ => Self::Side,
        }
    }

    pub(crate) fn cells(self, shape: Shape) -> Cells {
        shape.cells.filter(|&cell| Self::of(shape, cell) == self).collect()
    }
}

/// What a move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Deed {
    /// It takes a cell where the rival would complete a line.
    pub(crate) blocks: bool,
    /// It completes a line where that is possible, and elsewhere threatens to.
    pub(crate) builds: bool,
}

impl Deed {
    pub(crate) const ALL: [Self; KINDS] = [
        Self { blocks: false, builds: false },
        Self { blocks: false, builds: true },
        Self { blocks: true, builds: false },
        Self { blocks: true, builds: true },
    ];

    /// Its place in [`Self::ALL`].
    pub(crate) fn index(self) -> usize {
        2 * usize::from(self.blocks) + usize::from(self.builds)
    }
}

/// The number of kinds into which [`Choices::kind`] sorts moves.
pub(crate) const KINDS: usize = 4;

/// The moves of an unfinished position, sorted by what they do.
pub(crate) struct Choices {
    pub(crate) situation: Situation,
    shape: Shape,
    free: Cells,
    blocks: Cells,
    builds: Cells,
}

impl Choices {
    pub(crate) fn at(position: &Position) -> Self {
        let (shape, free) = (position.shape, position.free());
        let (wins, blocks) = (position.wins(), position.blocks());
        let situation = match (wins.size(), blocks.size()) {
            (1.., 1..) => Situation::AttackedBeforeWin,
            (1.., 0) => Situation::BeforeWin,
            (0, 2..) => Situation::Trap,
            (0, 1) => Situation::UnderAttack,
            (0, 0) if position.own.is_empty() => Situation::Initial,
            (0, 0) if 2 * free.size() > shape.cells.size() => Situation::Scarce,
            (0, 0) => Situation::Dense,
        };
        Self { situation, shape, free, blocks, builds: position.attacks() }
    }

    pub(crate) fn deed(&self, cell: Cell) -> Deed {
        Deed { blocks: self.blocks.has(cell), builds: self.builds.has(cell) }
    }

    /// The index of a first move's region, or of a later move's deed.
    pub(crate) fn kind(&self, cell: Cell) -> usize {
        match self.situation {
            Situation::Initial => Region::of(self.shape, cell) as usize,
            _ => self.deed(cell).index(),
        }
    }

    /// How likely each deed is for a player who moves at random.
    pub(crate) fn chances(&self) -> [f64; KINDS] {
        let mut chances = [0.0; KINDS];
        for cell in self.free {
            chances[self.deed(cell).index()] += 1.0;
        }
        chances.map(|count| count / f64::from(self.free.size()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::parse_cell;

    #[test]
    fn situations_and_deeds_are_told_apart() {
        for (text, situation, cell, blocks, builds) in [
            ("..../.X../..../....", Situation::Initial, "a1", false, false),
            ("X..O/..../..../....", Situation::Scarce, "b2", false, true),
            ("X..O/..../..../....", Situation::Scarce, "c1", false, true),
            ("X..O/..../..../....", Situation::Scarce, "a4", false, false),
            ("XOXO/XOXO/..../....", Situation::AttackedBeforeWin, "b3", true, false),
            ("XXOO/OOXX/..../....", Situation::AttackedBeforeWin, "a4", false, false),
            ("XOX/XO./O..", Situation::UnderAttack, "b3", true, false),
            ("XOX/.O./OX.", Situation::Dense, "a2", false, false),
            ("OO../..../...X/X...", Situation::UnderAttack, "c1", true, false),
            (".OO./..../...X/X...", Situation::Trap, "d1", true, true),
            ("XX../..../...O/O...", Situation::BeforeWin, "c1", false, true),
            ("XX../..../...O/O...", Situation::BeforeWin, "b2", false, false),
        ] {
            let position = Position::parse(text, 3).unwrap();
            let choices = Choices::at(&position);
            let deed = choices.deed(parse_cell(position.shape, cell).unwrap());
            assert_eq!((choices.situation, deed), (situation, Deed { blocks, builds }), "{text}");
        }
    }
}
