//! What each card leads to on one sampled deal.

use super::{Sight, Style};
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
    /// The prospects of each legal card in order, or `None` if patience runs out.
    pub(super) fn results(&mut self, opponent: Option<Style>) -> Option<Vec<Prospect>> {
        let sight = Sight::new(self.now, self.hands);
        let mut prospects: Vec<Prospect> = Vec::new();
        let mut last_run = None;
        for (card, tricks) in self.solver.cards(&self.now.position(self.hands), self.patience)? {
            let (at_best, run) = (self.now.final_tricks(tricks), sight.lowest_equal(card));
            let by_rule = match (opponent, prospects.last()) {
                (None, _) => at_best,
                (_, Some(touching)) if last_run == Some(run) => touching.by_rule,
                (Some(style), _) => self.after(*self.now, card, style, at_best)?,
            };
            last_run = Some(run);
            prospects.push(Prospect { at_best, by_rule });
        }
        Some(prospects)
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
                for Prospect { at_best, by_rule } in forecast.results(Some(style)).unwrap() {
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
