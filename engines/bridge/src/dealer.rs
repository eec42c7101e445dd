//! New boards, and the tricks that are played before the engines take over.

use joust_core::{Generator, Seed};
use rand::RngExt;

use crate::bidding;
use crate::bots::{Sight, Style};
use crate::cards::Seat;
use crate::contract::Vulnerability;
use crate::deal::Deal;
use crate::play::TRICKS;
use crate::state::State;

/// A random board, bid by the natural system. A deal that is passed out is dealt again.
pub(crate) fn board(generator: &mut Generator) -> State {
    loop {
        let (deal, number) = (Deal::random(TRICKS, generator), generator.random_range(1..=16));
        let auction = bidding::bid(&deal, Seat::dealer_of_board(number));
        if let Some(contract) = auction.contract() {
            return State::new(deal, Vulnerability::of_board(number), auction, contract);
        }
    }
}

/// Plays on until so many cards are gone. Each is chosen in one of the two styles at random, so
/// that the ending favours neither. The result depends on the board alone.
pub(crate) fn play_until(state: &mut State, cards: usize) {
    let mut generator = Seed::default().labelled(&state.deal.to_string()).generator();
    while state.play.cards().len() < cards {
        let style = Style::BOTH[usize::from(generator.random_bool(0.5))];
        let card = style.card(&Sight::new(&state.play, &state.deal.0));
        state.play.push(card);
    }
}
