//! Trying moves on a rules program for a built-in bot, without showing it the chance to come.
//!
//! A program that can `save` its game restores it with a new seed for each try. Any other is taken
//! through the game's moves again under a new seed, which leads to the same state only if chance
//! has played no part. Either way the real game is played again before it goes on.

use std::sync::atomic::AtomicBool;

use joust_core::erased::{AnyBot, RulesFailed, Simulated, Simulation};
use joust_core::{Decision, Generator, Limit, Request, Seed};
use rand::seq::IndexedRandom;

use super::answer::State;
use super::{Message, SeatMove, Session};
use crate::job::{Payout, share_beaten};
use crate::plan::RulesProgram;
use crate::player::{Fault, Prompt};
use crate::stats::Criterion;

/// A playout that has not ended by then counts as a tie.
const MOST_PLAYOUT_TURNS: usize = 2000;
const CANNOT_BE_SEARCHED: &str = "cannot be searched by `uct`, which must not foresee chance: \
    another seed gives another game, and they cannot `save` a game and `restore` it with new \
    chance. In Python, a game whose `start` draws from `rng` needs a `resample` method for that";

impl Session<'_> {
    pub(super) fn ask_bot(
        &self,
        bot: &mut AnyBot,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Result<Decision<String>, Fault> {
        let mut request = Request::new(limit);
        request.stop = stop;
        let mut game = ImaginedGame {
            real: self,
            is_saved: None,
            prompts: Vec::new(),
            key: Seed::default(),
            fault: None,
        };
        let decision = bot.choose_in(&mut game, &request);
        decision.map_err(|RulesFailed| game.fault.expect("the failure was kept"))
    }

    /// Brings the program back to the real game, if a search has taken it elsewhere.
    pub(super) fn return_from_search(&self) -> Result<(), Fault> {
        if self.is_astray.take() && self.replay(self.seed)?.is_none() {
            return Err(self.fault(
                "gave another state when a game was played again after a search; all chance must \
                 follow from `seed`, and nothing may be kept from an earlier game",
            ));
        }
        Ok(())
    }

    /// Plays the finished turns again under a seed, unless the game then goes another way.
    fn replay(&self, seed: Seed) -> Result<Option<State>, Fault> {
        let mut last = None;
        let mut sent = 0;
        for turn in &self.turns {
            let message = match last {
                None => Message::NewGame { seed, start: self.start.as_deref() },
                Some(_) => Message::Play { moves: &self.moves[sent..turn.sent] },
            };
            let (state, _) = self.send(&message, None)?;
            if !turn.has_state(&state) {
                return Ok(None);
            }
            last = Some(state);
            sent = turn.sent;
        }
        Ok(last)
    }

    fn save(&self) -> Result<bool, Fault> {
        if !self.process.can_save {
            return Ok(false);
        }
        self.return_from_search()?;
        self.process.exchange(&Message::Save, |answer| {
            answer.saved.ok_or_else(|| "the answer to `save` needs `saved`".to_owned())
        })
    }

    /// Goes back to the saved game, unless the copy turns out to differ from it.
    fn restore(&self, seed: Seed) -> Result<Option<State>, Fault> {
        let (state, _) = self.send(&Message::Restore { seed }, None)?;
        let is_same = self.turns.last().is_some_and(|turn| turn.has_state(&state));
        Ok(is_same.then_some(state))
    }

    /// What each seat plays for: its points if the game goes by those, and otherwise its score.
    fn results(&self, payout: &Payout) -> Vec<f64> {
        let game = &self.process.game;
        let is_for_stakes =
            game.measure == Some(Criterion::Margin) || game.players.goes_by_points();
        let seats = 0..game.players.count;
        let standings: Vec<f64> = seats.clone().map(|seat| payout.standing(seat)).collect();
        match payout {
            &Payout::Winner { margin: Some(margin), .. } if is_for_stakes => vec![margin, -margin],
            Payout::Winner { winner: None, .. } if is_for_stakes => vec![0.0; seats.len()],
            Payout::Points(points) if is_for_stakes => points.clone(),
            _ => seats.map(|seat| share_beaten(&standings, seat)).collect(),
        }
    }
}

struct ImaginedGame<'a> {
    real: &'a Session<'a>,
    /// Whether the program has saved the real game. It is asked before the first try.
    is_saved: Option<bool>,
    /// Those of the present state.
    prompts: Vec<Prompt>,
    /// A digest of the moves and the states since the real one.
    key: Seed,
    fault: Option<Fault>,
}

impl ImaginedGame<'_> {
    fn state_at_start(&mut self, seed: Seed) -> Result<State, Fault> {
        let is_saved = self.is_saved.map_or_else(|| self.real.save(), Ok)?;
        self.real.is_astray.set(true);
        let restored = if is_saved { self.real.restore(seed)? } else { None };
        self.is_saved = Some(restored.is_some());
        match restored {
            Some(state) => Ok(state),
            None => self.real.replay(seed)?.ok_or_else(|| self.real.fault(CANNOT_BE_SEARCHED)),
        }
    }

    /// Sends a message about the imagined game, and takes the state that follows.
    fn send(&mut self, message: &Message) -> Result<Simulated, RulesFailed> {
        let state = self.real.send(message, None).map(|(state, _)| state);
        self.take(state.map_err(|fault| match fault {
            Fault::Rules(reason) => Fault::Rules(format!("{reason}, and more that `uct` tried")),
            other => other,
        }))
    }

    fn take(&mut self, state: Result<State, Fault>) -> Result<Simulated, RulesFailed> {
        let state = state.map_err(|fault| {
            self.fault = Some(fault);
            RulesFailed
        })?;
        self.key = state.digest_after(self.key);
        match state {
            State::Over(ending) => Ok(Simulated::Over(self.real.results(&ending.payout))),
            State::Turn(prompts) => {
                let movers = prompts.iter().map(|it| (it.seat, it.legal_moves.len())).collect();
                self.prompts = prompts;
                Ok(Simulated::Turn { key: self.key, movers })
            }
        }
    }

    fn play_texts(&mut self, texts: Vec<String>) -> Result<Simulated, RulesFailed> {
        self.key = texts.iter().fold(self.key, |key, text| key.labelled(text));
        let seat_move = |(prompt, text): (&Prompt, _)| SeatMove { seat: prompt.seat, text };
        let moves: Vec<SeatMove> = self.prompts.iter().zip(texts).map(seat_move).collect();
        self.send(&Message::Play { moves: &moves })
    }

    fn play_at_random(&mut self, generator: &mut Generator) -> Result<Simulated, RulesFailed> {
        let choices = self.prompts.iter().filter_map(|it| it.legal_moves.choose(generator));
        self.play_texts(choices.cloned().collect())
    }
}

impl Simulation for ImaginedGame<'_> {
    fn seat(&self) -> usize {
        self.real.asked().seat
    }

    fn legal_moves(&self) -> &[String] {
        &self.real.asked().legal_moves
    }

    fn restart(&mut self, seed: Seed) -> Result<Simulated, RulesFailed> {
        self.key = Seed::default();
        let state = self.state_at_start(RulesProgram::chance_seed(seed));
        self.take(state)
    }

    fn play(&mut self, moves: &[usize]) -> Result<Simulated, RulesFailed> {
        let text = |(prompt, &index): (&Prompt, &usize)| prompt.legal_moves[index].clone();
        self.play_texts(self.prompts.iter().zip(moves).map(text).collect())
    }

    fn play_out(&mut self, generator: &mut Generator) -> Result<Simulated, RulesFailed> {
        if self.is_saved == Some(true) {
            return self.send(&Message::PlayOut { most_turns: MOST_PLAYOUT_TURNS });
        }
        for _ in 1..MOST_PLAYOUT_TURNS {
            if let over @ Simulated::Over(_) = self.play_at_random(generator)? {
                return Ok(over);
            }
        }
        self.play_at_random(generator)
    }
}
