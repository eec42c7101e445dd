//! The distance-to-mate table: one entry for each class of positions that the symmetries equate.

use std::sync::OnceLock;

use cozy_chess::{Board, Color};

use super::domain::{Domain, Id};
use super::placement::Placement;

pub(super) struct Table {
    pub(super) domain: Domain,
    /// A placement of each class that Black, to move, cannot draw.
    pub(super) black_to_move: Vec<Placement>,
    /// By side to move and placement, the class.
    classes: [Vec<Option<Id>>; Color::NUM],
}

/// The table, built on first use.
pub(super) fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(Table::build)
}

impl Table {
    fn build() -> Self {
        let (white_to_move, white) = classify(|it| it.is_legal(Color::White));
        let (black_to_move, black) =
            classify(|it| it.is_legal(Color::Black) && it.black_moves().is_some());
        let white_moves =
            white_to_move.iter().map(|from| from.white_moves().filter_map(|to| black[to.index()]));
        let black_moves = black_to_move.iter().map(|from| {
            from.black_moves().into_iter().flatten().filter_map(|to| white[to.index()])
        });
        let domain = Domain::solve(white_moves.collect(), black_moves.collect());
        Self { domain, black_to_move, classes: [white, black] }
    }

    /// The class of a board, or `None` for a draw.
    pub(super) fn find(&self, board: &Board) -> Option<Id> {
        self.classes[board.side_to_move() as usize][Placement::of(board)?.index()]
    }

    /// White's moves to mate with best play by both, or `None` for a draw.
    pub(super) fn moves_to_mate(&self, board: &Board) -> Option<u8> {
        let layer = match board.side_to_move() {
            Color::White => &self.domain.white,
            Color::Black => &self.domain.black,
        };
        self.find(board).map(|class| layer.distance(class))
    }

    /// The classes that games start from: Black is to move, and is lost but not yet mated.
    pub(super) fn starts(&self) -> impl Iterator<Item = Id> {
        (0..self.black_to_move.len() as Id).filter(|&class| self.domain.black.distance(class) > 0)
    }
}

/// A member of each class of the wanted placements, and every placement's class.
fn classify(wanted: fn(Placement) -> bool) -> (Vec<Placement>, Vec<Option<Id>>) {
    let (mut members, mut classes) = (Vec::new(), vec![None; Placement::COUNT]);
    for placement in Placement::all() {
        if classes[placement.index()].is_none() && wanted(placement) {
            for image in placement.images() {
                classes[image.index()] = Some(members.len() as Id);
            }
            members.push(placement);
        }
    }
    (members, classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classes_have_their_known_counts() {
        let table = table();
        let (all_black, _) = classify(|it| it.is_legal(Color::Black));
        let (all_white, _) = classify(|it| it.is_legal(Color::White));
        let (wins, starts) = (table.black_to_move.len(), table.starts().count());
        assert_eq!((all_white.len(), all_black.len()), (21_959, 28_056));
        assert_eq!((starts, wins - starts, all_black.len() - wins), (25_233, 27, 2796));

        let total: f64 = table.domain.black.to_mate.iter().copied().map(f64::from).sum();
        assert_eq!(format!("{:.4}", total / starts as f64), "11.5154");
        let white_moves = all_white.iter().flat_map(|it| it.white_moves()).count();
        assert_eq!(format!("{:.3}", white_moves as f64 / all_white.len() as f64), "19.317");
    }
}
