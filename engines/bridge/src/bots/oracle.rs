//! The player that sees all four hands.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;

use joust_core::{Bot, BotSpec, Briefing, Decision, Request, Score, Thought};

use super::{Sight, Style};
use crate::{Bridge, Card, Solver, State};

pub(super) fn spec() -> BotSpec<Bridge> {
    let about = "Sees all four hands, and never gives away a trick";
    BotSpec::oracle("double-dummy", about, |_, _| Ok(DoubleDummy::default()))
}

#[derive(Default)]
pub(super) struct DoubleDummy(Solver);

impl Bot<Bridge, State> for DoubleDummy {
    fn new_game(&mut self, _: &Briefing) {
        self.0.forget();
    }

    /// It takes the time that it needs: with a limit it would be no yardstick.
    fn choose(&mut self, state: &State, request: &Request) -> Decision<Card> {
        let (play, first_node) = (&state.play, self.0.nodes());
        let may_go_on = |_| !request.stop.load(Ordering::Relaxed);
        let values =
            self.0.cards(&play.position(&state.deal.0), Some(&may_go_on)).unwrap_or_default();
        let best = values.into_iter().max_by_key(|&(card, tricks)| (tricks, Reverse(card.rank())));
        let Some((card, tricks)) = best else {
            return Decision::play(Style::Conservative.card(&Sight::new(play, &state.deal.0)));
        };
        let score = play.contract.score(play.final_tricks(tricks), state.vulnerability);
        let thought = Thought {
            nodes: Some(self.0.nodes() - first_node),
            depth: None,
            score: Some(Score::Value(if play.declarer_moves() { score } else { -score }.into())),
            confidence: Some(1.0),
        };
        Decision { choice: Some(card), thought }
    }
}
