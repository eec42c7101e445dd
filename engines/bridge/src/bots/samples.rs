//! The deals over which a player chooses, from one card to the next.

use joust_core::{Generator, Seed};

use super::sampler::Sampler;
use crate::bidding::{self, Range};
use crate::deal::Hands;
use crate::play::Play;
use crate::{Deal, View};

/// Whether a deal costs enough to solve that it pays to keep it, or to do without it. Each trick
/// more than doubles the cost, so the last seven are a small part of a board's.
pub(super) fn is_costly(play: &Play) -> bool {
    play.tricks_left() > 7
}

/// The deals that `monte-carlo` samples for one seat in one game.
///
/// Every deal that fits the view and the auction is equally likely. In the first six tricks, those
/// from the player's last choice that still fit come first, since a solver knows much about them.
pub struct Samples {
    seed: Seed,
    count: usize,
    /// What this game's auction says.
    readings: Option<Vec<[Range; 4]>>,
    last: Vec<Hands>,
}

impl Samples {
    /// So many for each card, as a bot with this seed in its briefing has them.
    pub fn new(seed: Seed, count: usize) -> Self {
        Self { seed, count, readings: None, last: Vec::new() }
    }

    /// The hands as they may have been dealt. The bots ask only when they have a choice of cards.
    pub fn deals(&mut self, view: &View) -> Vec<Deal> {
        self.hands(view).into_iter().map(Deal).collect()
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn hands(&mut self, view: &View) -> Vec<Hands> {
        let (mut deals, count) = (std::mem::take(&mut self.last), self.count);
        deals.retain(|hands| is_costly(&view.play) && view.allows(hands));
        if deals.len() < count {
            let (mut sampler, mut generator) = self.source(view);
            deals.resize_with(count, || sampler.draw(&mut generator));
        }
        self.last.clone_from(&deals);
        deals
    }

    /// Where new deals for this card come from.
    pub(super) fn source<'a>(&'a mut self, view: &'a View) -> (Sampler<'a>, Generator) {
        let readings = self.readings.get_or_insert_with(|| bidding::readings(&view.auction));
        let generator = self.seed.numbered(view.play.cards().len() as u64).generator();
        (Sampler::new(view, readings), generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Seat, dealer};

    #[test]
    fn the_deals_that_are_kept_are_as_evenly_drawn_as_new_ones() {
        let mut generator = Seed(1).generator();
        for _ in 0..10 {
            let mut state = dealer::board(&mut generator);
            let (declarer, mut samples) =
                (state.play.contract.declarer, Samples::new(Seed(2), 3000));
            dealer::play_until(&mut state, 5);
            let before = samples.hands(&View::of(&state, declarer));
            dealer::play_until(&mut state, 7);
            let view = View::of(&state, declarer);
            let (kept, new) = (samples.hands(&view), Samples::new(Seed(3), 3000).hands(&view));
            assert!(before.contains(&kept[0]) && kept.iter().all(|it| view.allows(it)));
            for (seat, card) in Seat::ALL
                .iter()
                .flat_map(|&seat| crate::cards::Cards::PACK.iter().map(move |card| (seat, card)))
            {
                let count = |all: &[Hands]| all.iter().filter(|it| it[seat].contains(card)).count();
                assert!(count(&kept).abs_diff(count(&new)) < 160, "{card} in {state}");
            }
        }
    }
}
