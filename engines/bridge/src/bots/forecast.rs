//! What each card leads to on one sampled deal.

use super::{Sight, Style};
use crate::cards::Cards;
use crate::deal::Hands;
use crate::play::Play;
use crate::solver::Patience;
use crate::{Card, Solver};

/// Declarer's tricks at the end of the board, after some card.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// If everyone plays double dummy.
    pub(super) at_best: u8,
    /// If the opponent follows its rules until the mover's side plays to a later trick.
    pub(super) by_rule: u8,
}

pub(super) struct Forecast<'a> {
    pub(super) solver: &'a mut Solver,
    pub(super) patience: Patience<'a>,
    pub(super) now: &'a Play,
    pub(super) hands: &'a Hands,
}

impl Forecast<'_> {
    /// The prospects of some legal cards in order, or `None` if patience runs out. The guess is at
    /// declarer's tricks.
    pub(super) fn results(
        &mut self,
        cards: Cards,
        guess: Option<u8>,
        opponent: Option<Style>,
    ) -> Option<Vec<Prospect>> {
        let guess = guess.map(|tricks| self.now.movers_tricks(tricks));
        let position = self.now.position(self.hands);
        let values = self.solver.cards_among(&position, cards, guess, self.patience)?;
        let prospect = |(card, tricks)| {
            let at_best = self.now.final_tricks(tricks);
            let by_rule = opponent.map(|style| self.after(*self.now, card, style, at_best));
            Some(Prospect { at_best, by_rule: by_rule.unwrap_or(Some(at_best))? })
        };
        values.into_iter().map(prospect).collect()
    }

    fn after(&mut self, mut play: Play, card: Card, opponent: Style, guess: u8) -> Option<u8> {
        play.push(card);
        while !play.is_over() && play.declarer_moves() != self.now.declarer_moves() {
            play.push(opponent.card(&Sight::new(&play, self.hands)));
        }
        if play.tricks_left() < self.now.tricks_left() {
            let (declarer, taken) = (play.contract.declarer, play.declarer_tricks);
            let (position, guess) = (play.position(self.hands), guess.saturating_sub(taken));
            let rest = self.solver.tricks_while(&position, declarer, Some(guess), self.patience)?;
            return Some(taken + rest);
        }
        let sight = Sight::new(&play, self.hands);
        let cards = sight.legal().iter().filter(|&card| sight.lowest_equal(card) == card);
        let results = cards.map(|card| self.after(play, card, opponent, guess));
        let results = results.collect::<Option<Vec<u8>>>()?.into_iter();
        if play.declarer_moves() { results.max() } else { results.min() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::State;

    #[test]
    fn a_style_is_expected_to_make_its_own_mistakes() {
        let mut generator = joust_core::Seed(1).generator();
        let mut gains = [0; 2];
        for _ in 0..200 {
            let mut state: State = crate::dealer::board(&mut generator);
            crate::dealer::play_until(&mut state, 32);
            let (now, solver) = (&state.play, &mut Solver::new());
            let mut forecast = Forecast { solver, patience: None, now, hands: &state.deal.0 };
            for (gains, style) in gains.iter_mut().zip(Style::BOTH) {
                for Prospect { at_best, by_rule } in
                    forecast.results(Cards::PACK, None, Some(style)).unwrap()
                {
                    let gain = i32::from(by_rule) - i32::from(at_best);
                    let gain = if now.declarer_moves() { gain } else { -gain };
                    assert!(gain >= 0, "no rule beats best play, at {state}");
                    *gains += gain;
                }
            }
        }
        assert!(gains[0] > 10 && gains[1] > 10 && gains[0] != gains[1], "{gains:?}");
    }
}
