//! Retrograde analysis: the distance to mate, for either side, of every position of an ending.

use cozy_chess::Color;

use super::material::Material;
use super::placement::Placement;

/// Stands for the plies of a draw, and of a slot that holds no position.
const DRAW: u8 = u8::MAX;

/// The side to move and the slot.
type Entry = (Color, u32);

/// A solved ending. It knows neither castling nor the fifty-move rule.
pub(crate) struct Tablebase {
    pub(super) material: Material,
    /// By side to move and slot.
    plies: [Vec<u8>; Color::NUM],
    /// Every ending that captures can lead to. Theirs are here too, and not nested.
    smaller: Vec<Tablebase>,
}

impl Tablebase {
    pub(crate) fn solve(material: Material) -> Self {
        let mut smaller = Vec::new();
        solve_smaller(material, &mut smaller);
        Self { plies: Analysis::run(material, &smaller), material, smaller }
    }

    /// Its own material, and then what captures can leave of it.
    pub(super) fn materials(&self) -> impl Iterator<Item = Material> {
        [self].into_iter().chain(&self.smaller).map(|table| table.material)
    }

    /// The plies to mate with best play, which are odd if the mover wins, or `None` for a draw.
    pub(crate) fn plies(&self, placement: Placement, mover: Color) -> Option<u8> {
        look_up([self].into_iter().chain(&self.smaller), placement, mover)
    }
}

/// The winner of a position that is so many plies from mate.
pub(super) fn winner(mover: Color, plies: u8) -> Color {
    if plies.is_multiple_of(2) { !mover } else { mover }
}

fn look_up<'a>(
    tables: impl IntoIterator<Item = &'a Tablebase>,
    placement: Placement,
    mover: Color,
) -> Option<u8> {
    let table = tables.into_iter().find(|table| table.material == placement.material);
    let plies = table.expect("the ending is solved").plies[mover as usize][placement.slot()];
    (plies != DRAW).then_some(plies)
}

fn solve_smaller(material: Material, solved: &mut Vec<Tablebase>) {
    for material in (1..material.len() - 1).map(|man| material.without(man)) {
        if solved.iter().all(|table| table.material != material) {
            solve_smaller(material, solved);
            let plies = Analysis::run(material, solved);
            solved.push(Tablebase { material, plies, smaller: Vec::new() });
        }
    }
}

/// Works outward from the mates, a ply at a time. A position is won by its first move that is
/// found to win, and lost by its last that is found to lose.
struct Analysis {
    plies: [Vec<u8>; Color::NUM],
    /// For each unsolved position, the [`weight`] of its moves not yet found to lose; else 0.
    open: [Vec<u8>; Color::NUM],
    /// The positions solved in this round.
    solved: Vec<Entry>,
}

/// Moves are counted from one member of a class and taken back from one member of another. The
/// two counts agree if each is weighted by the size of the class that it starts from.
fn weight(placement: Placement) -> u8 {
    if placement.is_symmetric() { 1 } else { 2 }
}

impl Analysis {
    fn run(material: Material, smaller: &[Tablebase]) -> [Vec<u8>; Color::NUM] {
        let filled = |value| Color::ALL.map(|_| vec![value; Placement::slots(material)]);
        let mut analysis = Self { plies: filled(DRAW), open: filled(0), solved: Vec::new() };
        let captures = analysis.survey(material, smaller);
        let placement = |slot: u32| Placement::in_slot(material, slot as usize);
        let mut plies = 0;
        while !analysis.solved.is_empty() || usize::from(plies) < captures.len() {
            for (mover, slot) in std::mem::take(&mut analysis.solved) {
                let (reached, weight) = (placement(slot), weight(placement(slot)));
                reached.retractions(!mover, |before| {
                    analysis.learn((!mover, before.slot() as u32), plies, weight);
                });
            }
            for &entry in captures.get(usize::from(plies)).into_iter().flatten() {
                analysis.learn(entry, plies, weight(placement(entry.1)));
            }
            plies += 1;
        }
        analysis.plies
    }

    /// Counts the moves and finds the mates. It returns, by the plies that are left after a
    /// capture, the positions that have one.
    fn survey(&mut self, material: Material, smaller: &[Tablebase]) -> Vec<Vec<Entry>> {
        let mut captures: Vec<Vec<Entry>> = Vec::new();
        for mover in Color::ALL {
            for (slot, placement) in Placement::classes(material, mover) {
                let (entry, mut moves) = ((mover, slot as u32), 0);
                placement.moves(mover, |next| {
                    moves += 1;
                    if next.material.len() < material.len()
                        && let Some(plies) = look_up(smaller, next, !mover).map(usize::from)
                    {
                        captures.resize(captures.len().max(plies + 1), Vec::new());
                        captures[plies].push(entry);
                    }
                });
                self.open[mover as usize][slot] = moves * weight(placement);
                if moves == 0 && placement.is_in_check(mover) {
                    self.plies[mover as usize][slot] = 0;
                    self.solved.push(entry);
                }
            }
        }
        captures
    }

    /// Takes in that a position has a move to one that is so many plies from mate.
    fn learn(&mut self, (mover, slot): Entry, plies: u8, weight: u8) {
        let open = &mut self.open[mover as usize][slot as usize];
        if *open > 0 {
            *open = if winner(!mover, plies) == mover { 0 } else { *open - weight };
            if *open == 0 {
                self.plies[mover as usize][slot as usize] = plies + 1;
                self.solved.push((mover, slot));
            }
        }
    }
}
