//! Where the lines of best play stand when a search ends. The bias arises in the last plies, so
//! it should follow the branching there, which need not be that of the root.

use super::domain::{Domain, Layer};
use super::wins::Wins;

/// Means over the measured positions, each of which is shared equally among its best moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Horizon {
    /// The share of the lines that have ended in mate before the last two plies.
    pub(super) mated: f64,
    /// The share of the others that have had a capture before the last ply.
    pub(super) captured: f64,
    /// White's mean number of moves at the last ply over Black's at the one before.
    pub(super) ratio: f64,
}

/// The horizons of searches of 2, 4, 6 plies and so on, for as long as any line goes on.
pub(super) fn horizons(wins: &Wins) -> impl Iterator<Item = Horizon> {
    let Domain { white, black, measured } = &wins.domain;
    let mut at_black = vec![0.0; black.to_mate.len()];
    at_black[..*measured].fill(1.0);
    std::iter::from_fn(move || {
        let (at_white, black_moves) = follow(&at_black, black, white, 0);
        let (next, white_moves) = follow(&at_white, white, black, 1);
        let (full, smaller) = at_white.split_at(wins.census[0].won);
        let [full, smaller] = [full, smaller].map(|it| it.iter().fold(0.0, |sum, it| sum + it));
        let lines = full + smaller;
        at_black = next;
        (lines > 0.0).then(|| Horizon {
            mated: (1.0 - lines / *measured as f64).max(0.0),
            captured: smaller / lines,
            ratio: white_moves / black_moves,
        })
    })
}

/// Passes each position's weight on along its best moves, which bring the mate `gain` moves
/// nearer. It also returns the weighted sum of the numbers of moves.
fn follow(weights: &[f64], from: &Layer, to: &Layer, gain: u8) -> (Vec<f64>, f64) {
    let (mut next, mut moves) = (vec![0.0; to.to_mate.len()], 0.0);
    for ((&weight, targets), &to_mate) in weights.iter().zip(from.moves.iter()).zip(&from.to_mate) {
        if weight > 0.0 {
            let best = || targets.iter().filter(|&&target| to.distance(target) + gain == to_mate);
            let share = weight / best().count() as f64;
            best().for_each(|&target| next[target as usize] += share);
            moves += weight * targets.len() as f64;
        }
    }
    (next, moves)
}
