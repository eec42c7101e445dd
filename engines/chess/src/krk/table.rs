//! KRK's distance-to-mate table.

use std::sync::OnceLock;

use crate::endgame::domain::Id;
use crate::endgame::material::Material;
use crate::endgame::wins::Wins;

/// The table, built on first use.
pub(super) fn table() -> &'static Wins {
    static TABLE: OnceLock<Wins> = OnceLock::new();
    TABLE.get_or_init(|| Wins::solve(Material::KRK))
}

/// The classes that games start from: Black is to move, and is lost but not yet mated.
pub(super) fn starts() -> impl Iterator<Item = Id> {
    (0..).zip(&table().domain.black.to_mate).filter(|&(_, &moves)| moves > 0).map(|(it, _)| it)
}

#[cfg(test)]
mod tests {
    use cozy_chess::Color;

    use super::*;
    use crate::endgame::placement::Placement;

    #[test]
    fn the_classes_have_their_known_counts() {
        let [all_white, all_black] =
            Color::ALL.map(|mover| Placement::classes(Material::KRK, mover).count());
        let (wins, starts) = (table().black_to_move().count(), starts().count());
        assert_eq!((all_white, all_black), (21_959, 28_056));
        assert_eq!((starts, wins - starts, all_black - wins), (25_233, 27, 2796));

        let total: f64 = table().domain.black.to_mate.iter().copied().map(f64::from).sum();
        assert_eq!(format!("{:.4}", total / starts as f64), "11.5154");
        let mut white_moves = 0;
        for (_, placement) in Placement::classes(Material::KRK, Color::White) {
            placement.moves(Color::White, |_| white_moves += 1);
        }
        assert_eq!(format!("{:.3}", f64::from(white_moves) / all_white as f64), "19.317");
    }
}
