//! The positions of a solved ending that White wins, numbered and joined by their moves.

use cozy_chess::{Board, Color};
use joust_core::Sample;

use super::domain::{Domain, Id, Layer, Moves};
use super::material::Material;
use super::placement::Placement;
use super::solver::{Tablebase, winner};

/// Marks a slot that holds no win for White.
const NOT_WON: Id = Id::MAX;

/// One for each class of positions that the symmetries equate. Those with the full material come
/// first, and then those that captures leave.
pub(crate) struct Wins {
    pub(crate) domain: Domain,
    /// By side to move, the positions with the full material.
    pub(super) census: [Census; Color::NUM],
    ids: Ids,
}

/// One side's positions, and its moves in them.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    /// The moves in each legal position, whatever its result.
    pub(super) legal: Sample,
    /// In each that White wins and that is not yet mate, the moves that keep the win.
    pub(super) searched: Sample,
    pub(super) won: usize,
    pub(super) longest_mate: u8,
}

/// By material, side to move and slot.
struct Ids(Vec<(Material, [Vec<Id>; Color::NUM])>);

impl Ids {
    fn find(&self, placement: Placement, mover: Color) -> Option<Id> {
        let (_, ids) = self.0.iter().find(|(material, _)| *material == placement.material)?;
        Some(ids[mover as usize][placement.slot()]).filter(|&id| id != NOT_WON)
    }
}

impl Wins {
    pub(crate) fn solve(material: Material) -> Self {
        let tablebase = Tablebase::solve(material);
        let mut to_mate = [Vec::new(), Vec::new()];
        let mut number = |material, mover: Color| {
            let mut ids = vec![NOT_WON; Placement::slots(material)];
            for (slot, placement) in Placement::classes(material, mover) {
                let plies = tablebase.plies(placement, mover);
                if let Some(plies) = plies.filter(|&it| winner(mover, it) == Color::White) {
                    ids[slot] = to_mate[mover as usize].len() as Id;
                    to_mate[mover as usize].push(plies.div_ceil(2));
                }
            }
            ids
        };
        let numbered = |material| (material, Color::ALL.map(|mover| number(material, mover)));
        let ids = Ids(tablebase.materials().map(numbered).collect());
        let [(white, whites), (black, blacks)] =
            Color::ALL.map(|mover| link(&ids, mover, std::mem::take(&mut to_mate[mover as usize])));
        let domain = Domain { white, black, measured: blacks.won };
        Self { domain, census: [whites, blacks], ids }
    }

    /// The class of a board, or `None` if White does not win it.
    pub(crate) fn find(&self, board: &Board) -> Option<Id> {
        self.ids.find(Placement::of(board).ok()?, board.side_to_move())
    }

    /// White's moves to mate with best play by both, if it wins.
    pub(crate) fn moves_to_mate(&self, board: &Board) -> Option<u8> {
        let layer = match board.side_to_move() {
            Color::White => &self.domain.white,
            Color::Black => &self.domain.black,
        };
        self.find(board).map(|class| layer.distance(class))
    }

    /// A member of each class with Black to move, in the order of their numbers.
    pub(crate) fn black_to_move(&self) -> impl Iterator<Item = Placement> {
        self.ids.0.iter().flat_map(|(material, [_, ids])| {
            let won = ids.iter().enumerate().filter(|&(_, &id)| id != NOT_WON);
            won.map(|(slot, _)| Placement::in_slot(*material, slot))
        })
    }
}

/// One side's positions with their moves, less those of White's that give up the win.
fn link(ids: &Ids, mover: Color, to_mate: Vec<u8>) -> (Layer, Census) {
    let (mut moves, mut census, mut targets) = (Moves::default(), Census::default(), Vec::new());
    for (index, (material, own)) in ids.0.iter().enumerate() {
        for (slot, placement) in Placement::classes(*material, mover) {
            let (id, mut legal) = (own[mover as usize][slot], 0);
            placement.moves(mover, |next| {
                legal += 1;
                if id != NOT_WON {
                    targets.extend(ids.find(next, !mover));
                }
            });
            if index == 0 {
                census.add(legal, targets.len(), to_mate.get(id as usize).copied());
            }
            if id != NOT_WON {
                moves.push(targets.drain(..));
            }
        }
    }
    (Layer { moves, to_mate }, census)
}

impl Census {
    fn add(&mut self, legal: u32, searched: usize, to_mate: Option<u8>) {
        self.legal.add(legal.into());
        if searched > 0 {
            self.searched.add(searched as f64);
        }
        self.won += usize::from(to_mate.is_some());
        self.longest_mate = self.longest_mate.max(to_mate.unwrap_or(0));
    }
}
