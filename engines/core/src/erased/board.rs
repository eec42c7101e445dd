//! [`Board`] for any typed game.

use std::sync::atomic::AtomicBool;

use super::{AnyBot, Board, written};
use crate::bot::Instance;
use crate::{
    Counters, Decision, Effort, Followed, Game, Limit, Measure, Memory, MoveError, Phase, Picture,
    Question, Request, Review, Settlement, Side, Turn,
};

pub(super) struct Typed<'a, G: Game> {
    game: &'a G,
    start: G::State,
    state: G::State,
    moves: Vec<G::Move>,
    efforts: Vec<Effort>,
}

impl<'a, G: Game> Typed<'a, G> {
    pub(super) fn new(game: &'a G, start: G::State) -> Self {
        Self { game, state: start.clone(), start, moves: Vec::new(), efforts: Vec::new() }
    }

    fn moves_at(&self, state: &G::State) -> Vec<G::Move> {
        match self.game.turn(state) {
            Turn::Seat(seat) => self.game.legal_moves(&self.game.view(state, seat)),
            Turn::Over(_) => Vec::new(),
        }
    }

    fn after(&self, state: &G::State, moves: &[G::Move]) -> G::State {
        let mut next = state.clone();
        for &mv in moves {
            self.game.play(&mut next, mv).expect("a game accepts its own legal moves");
        }
        next
    }

    fn play_at(&self, state: &mut G::State, seat: usize, text: &str) -> Result<G::Move, MoveError> {
        let mv = self.game.parse_move(&self.game.view(state, seat), text)?;
        self.game.play(state, mv).map(|()| mv)
    }

    fn parse_all(&self, texts: &[String]) -> Option<Vec<G::Move>> {
        let view = self.game.view(&self.state, 0);
        texts.iter().map(|text| self.game.parse_move(&view, text).ok()).collect()
    }

    fn leaves(&self, state: &G::State, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }
        let moves = self.moves_at(state);
        if depth == 1 {
            return moves.len() as u64;
        }
        moves.into_iter().map(|mv| self.leaves(&self.after(state, &[mv]), depth - 1)).sum()
    }
}

impl<G: Game> Board for Typed<'_, G> {
    fn turn(&self) -> Turn {
        self.game.turn(&self.state)
    }

    fn legal_moves(&self) -> Vec<String> {
        self.moves_at(&self.state).into_iter().map(|mv| self.game.format_move(mv)).collect()
    }

    fn forced_move(&self) -> Option<String> {
        self.game.forced_move(&self.state).map(|mv| self.game.format_move(mv))
    }

    fn play(&mut self, text: &str, effort: Effort) -> Result<String, MoveError> {
        let Turn::Seat(seat) = self.turn() else {
            return Err(MoveError::Illegal("the game is over".to_owned()));
        };
        let mv = self.game.parse_move(&self.game.view(&self.state, seat), text)?;
        self.game.play(&mut self.state, mv)?;
        self.moves.push(mv);
        self.efforts.push(effort);
        Ok(self.game.format_move(mv))
    }

    fn follow(&self, line: &mut dyn Iterator<Item = &str>) -> Followed {
        let mut state = self.state.clone();
        let mut followed = Followed { plies: 0, turn: self.turn(), error: None, is_dead: false };
        while let Turn::Seat(seat) = followed.turn
            && let Some(text) = line.next()
        {
            followed.error = self.play_at(&mut state, seat, text).err();
            if followed.error.is_some() {
                break;
            }
            (followed.plies, followed.turn) = (followed.plies + 1, self.game.turn(&state));
        }
        followed.is_dead = Side::BOTH.into_iter().all(|side| !self.game.can_win(&state, side));
        followed
    }

    fn describe_move(&self, text: &str) -> Option<String> {
        let Turn::Seat(seat) = self.turn() else { return None };
        let mv = self.play_at(&mut self.state.clone(), seat, text).ok()?;
        Some(self.game.describe_move(&self.state, mv))
    }

    fn can_win(&self, side: Side) -> bool {
        self.game.can_win(&self.state, side)
    }

    fn counters(&self) -> Option<Counters> {
        self.game.counters(&self.state)
    }

    fn phase(&self) -> Phase {
        self.game.phase(&self.state)
    }

    fn question(&self) -> Option<Question> {
        self.game.question(&self.state)
    }

    fn settle(&self, answer: &[String]) -> Option<Settlement> {
        self.game.settle(&self.state, &self.parse_all(answer)?)
    }

    fn stones(&self) -> Option<Vec<(Side, String)>> {
        let stones = self.game.stones(&self.state)?;
        Some(stones.into_iter().map(|(side, mv)| (side, self.game.format_move(mv))).collect())
    }

    fn tell_rules(&self, engine: &mut dyn crate::gtp::Remote) {
        self.game.tell_rules(&self.state, engine);
    }

    fn position(&self) -> String {
        self.game.position(&self.state)
    }

    fn picture(&self) -> Option<Picture> {
        self.game.picture(&self.state)
    }

    fn view(&self, seat: usize) -> serde_json::Value {
        serde_json::to_value(self.game.view(&self.state, seat)).expect("a view has a JSON form")
    }

    fn ask(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Decision<String> {
        let request = Request { limit, stop, efforts: &self.efforts };
        let decision = match bot.typed::<G>() {
            Instance::Fair(bot) => bot.choose(&self.game.view(&self.state, seat), &request),
            Instance::Oracle(bot) => bot.choose(&self.state, &request),
        };
        written(self.game, decision)
    }

    fn ask_question(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        question: &Question,
    ) -> Option<Vec<String>> {
        let answer = match bot.typed::<G>() {
            Instance::Fair(bot) => {
                bot.answer_question(&self.game.view(&self.state, seat), question)
            }
            Instance::Oracle(bot) => bot.answer_question(&self.state, question),
        };
        Some(answer?.into_iter().map(|mv| self.game.format_move(mv)).collect())
    }

    fn teach(
        &self,
        bot: &mut AnyBot,
        opening_length: usize,
        winner: Option<Side>,
    ) -> Option<Memory> {
        let (start, moves, efforts) = (&self.start, &self.moves[..], &self.efforts[..]);
        let review = Review { start, moves, opening_length, efforts, winner };
        match bot.typed::<G>() {
            Instance::Fair(bot) => bot.learn(&review),
            Instance::Oracle(bot) => bot.learn(&review),
        }
    }

    fn measures(&self, opening_length: usize) -> Vec<Measure> {
        self.game.measures(&self.after(&self.start, &self.moves[..opening_length]), &self.state)
    }

    fn perft(&self, depth: u32) -> u64 {
        self.leaves(&self.state, depth)
    }
}
