//! Null-window partition search: can the leader's side take so many tricks?

use std::sync::Arc;

use super::bounds;
use super::killers::Killers;
use super::node::{Node, Proof, Trick, lane, ranks_before, run, run_tops};
use super::order::{Ordering, Rated};
use super::table::Table;

/// Hears of each choice at which the mover found a card that works. Training listens.
pub(super) trait Watcher {
    fn solved(&mut self, _node: &Node, _trick: &Trick) {}
}

impl Watcher for () {}

pub(super) struct Search<W = ()> {
    pub(super) table: Table,
    ordering: Arc<Ordering>,
    pub(super) watcher: W,
    /// The tricks completed in search.
    pub(super) nodes: u64,
    killers: Killers,
    /// From this many nodes on, the search gives up: its answers mean nothing and are not stored.
    pub(super) horizon: u64,
}

impl<W: Watcher> Search<W> {
    pub(super) fn new(ordering: Arc<Ordering>, watcher: W) -> Self {
        Self {
            table: Table::new(),
            ordering,
            watcher,
            nodes: 0,
            killers: Killers::new(),
            horizon: u64::MAX,
        }
    }

    pub(super) fn forget(&mut self) {
        self.table.clear();
        self.killers.clear();
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.nodes >= self.horizon
    }

    /// Whether the leader's side takes the tricks it needs, once `trick` has been played.
    pub(super) fn makes(&mut self, node: &Node, trick: &Trick) -> bool {
        if node.need <= 0 || node.need > node.left {
            return node.need <= 0;
        }
        let proof = match trick.cards.count_ones() {
            0 => self.start_trick(node),
            1 => self.choose::<1>(node, trick),
            2 => self.choose::<2>(node, trick),
            3 => self.choose::<3>(node, trick),
            _ => self.end_trick(node, trick),
        };
        proof.makes
    }

    #[inline(always)]
    fn start_trick(&mut self, node: &Node) -> Proof {
        if let Some(proof) = bounds::settle(node) {
            return proof;
        }
        if let Some(proof) = self.table.find(node) {
            return proof;
        }
        if self.has_given_up() {
            return Proof { makes: true, ranks: 0 };
        }
        let proof = self.choose::<0>(node, &Trick::default());
        if !self.has_given_up() {
            self.table.insert(node, proof);
        }
        proof
    }

    #[inline(always)]
    fn choose<const SEAT: usize>(&mut self, node: &Node, trick: &Trick) -> Proof {
        let cards = run_tops(node.playable(SEAT, trick));
        if cards & (cards - 1) == 0 {
            self.play::<SEAT>(node, trick, cards.trailing_zeros())
        } else {
            self.try_each::<SEAT>(node, trick, cards)
        }
    }

    #[inline(never)]
    fn try_each<const SEAT: usize>(
        &mut self,
        node: &Node,
        trick: &Trick,
        mut untried: u64,
    ) -> Proof {
        let goal = SEAT.is_multiple_of(2);
        let mut rated = Rated::new();
        let key = (SEAT == 0 || untried & trick.led != 0).then(|| Killers::key(node, trick, SEAT));
        let killer = key.map_or(0, |key| self.killers.get(key)) & untried;
        let mut index = match killer {
            0 => self.ordering.rate::<SEAT>(node, trick, untried, &mut rated),
            _ => killer.trailing_zeros(),
        };
        let mut ranks = 0;
        loop {
            let proof = self.play::<SEAT>(node, trick, index);
            if proof.makes == goal {
                self.watcher.solved(node, trick);
                if let Some(key) = key {
                    self.killers.set(key, index);
                }
                return proof;
            }
            ranks |= proof.ranks;
            // If this card's rank did not matter, the suit's other small cards fail the same way.
            let card = 1 << index;
            untried &= if proof.ranks & card == 0 { proof.ranks | !lane(index) } else { !card };
            index = if untried == 0 {
                return Proof { makes: !goal, ranks };
            } else if untried & (untried - 1) == 0 {
                untried.trailing_zeros()
            } else if rated.is_empty() {
                self.ordering.rate::<SEAT>(node, trick, untried, &mut rated)
            } else {
                rated.best(untried)
            };
        }
    }

    #[inline(always)]
    fn play<const SEAT: usize>(&mut self, node: &Node, trick: &Trick, index: u32) -> Proof {
        let next = trick.with(node, SEAT, index);
        let mut proof = match SEAT {
            0 => self.choose::<1>(node, &next),
            1 => self.choose::<2>(node, &next),
            2 => self.choose::<3>(node, &next),
            _ => self.end_trick(node, &next),
        };
        // A card that works without winning may as well be its run's lowest, which frees a rank.
        if SEAT > 0 {
            let card = 1 << index & !trick.beating;
            let freed = proof.ranks & !(proof.ranks >> 1) & run(node.hands[SEAT], card);
            proof.ranks ^= if proof.makes == SEAT.is_multiple_of(2) { freed } else { 0 };
        }
        proof
    }

    #[inline(never)]
    fn end_trick(&mut self, node: &Node, trick: &Trick) -> Proof {
        self.nodes += 1;
        let kept_lead = trick.winner.is_multiple_of(2);
        let need = if kept_lead { node.need - 1 } else { node.left - node.need };
        let gone = trick.indices();
        let next = if need == 0 {
            Proof { makes: true, ranks: 0 }
        } else {
            self.start_trick(&node.after(trick, gone, need))
        };
        let mut ranks = ranks_before(next.ranks, gone);
        let (best, suit) = (1 << trick.best, lane(trick.best.into()));
        if trick.cards & suit != best {
            // A side that fails has tried one card for a whole run, so all of the run must win.
            let run = run(node.hands[usize::from(trick.winner) % 4], best);
            ranks |= suit & (best - 1) | if next.makes { best } else { run };
        }
        Proof { makes: next.makes == kept_lead, ranks }
    }
}
