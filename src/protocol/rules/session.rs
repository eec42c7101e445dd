//! One game on a rules program.

use std::sync::Arc;

use joust_core::erased::Board;
use joust_core::text::quoted;
use joust_core::{Seed, Side};

use super::answer::State;
use super::{Message, RulesProcess, SeatMove, exchange};
use crate::job::Trace;
use crate::plan::{Prompt, Relayed};
use crate::player::Fault;

/// Of one game's pictures together. Later ones are not kept.
const MOST_PICTURE_BYTES: usize = 1 << 20;
const NO_MORE_PICTURES: &str = "(The game's pictures are over 1 MiB. No more were kept.)";

pub(crate) struct Session<'a> {
    process: &'a mut RulesProcess,
    seed: Seed,
    start: Option<String>,
    state: State,
    moves: Vec<SeatMove>,
    /// How many of the moves the program has been sent. The rest are of an unfinished turn.
    sent: usize,
    pictures: Vec<Option<String>>,
    picture_bytes: usize,
    digest: Seed,
}

impl RulesProcess {
    pub(crate) fn new_game(
        &mut self,
        seed: Seed,
        start: Option<&str>,
    ) -> Result<Session<'_>, Fault> {
        let mut session = Session {
            process: self,
            seed,
            start: start.map(str::to_owned),
            state: State::Turn(Vec::new()),
            moves: Vec::new(),
            sent: 0,
            pictures: Vec::new(),
            picture_bytes: 0,
            digest: Seed::default(),
        };
        session.advance().map(|()| session)
    }
}

impl Session<'_> {
    fn next(&self) -> Option<&Arc<Prompt>> {
        match &self.state {
            State::Turn(prompts) => prompts.get(self.moves.len() - self.sent),
            State::Over(..) => None,
        }
    }

    /// Who is asked next, unless the game is over. Seats that move at once are asked in turn.
    pub(crate) fn prompt(&self) -> Option<&Prompt> {
        self.next().map(|prompt| &**prompt)
    }

    /// The game as it stands. It is out of date after a move.
    pub(crate) fn board(&self) -> Box<dyn Board> {
        let moment = match &self.state {
            State::Over(outcome, _) => Relayed::Over(outcome.clone()),
            State::Turn(_) => self.next().cloned().map_or(Relayed::Unbegun(None), Relayed::Asking),
        };
        moment.board()
    }

    /// Why the game ended, if it has.
    pub(crate) fn reason(&self) -> Option<&str> {
        if let State::Over(_, reason) = &self.state { Some(reason) } else { None }
    }

    /// [`Trace::digest`] so far.
    pub(crate) fn digest(&self) -> Seed {
        self.digest
    }

    /// Plays one of the prompt's legal moves.
    pub(crate) fn play(&mut self, text: &str) -> Result<(), Fault> {
        let seat = self.prompt().expect("a move is played only when it was asked for").seat;
        self.moves.push(SeatMove { seat, text: text.to_owned() });
        if self.next().is_none() { self.advance() } else { Ok(()) }
    }

    /// Sends the start of the game or the moves of a turn, and takes the state that follows.
    fn advance(&mut self) -> Result<(), Fault> {
        let message = match &self.moves[self.sent..] {
            [] => Message::NewGame { seed: self.seed, start: self.start.as_deref() },
            moves => Message::Play { moves },
        };
        let RulesProcess { link, timeout, game } = &mut *self.process;
        let history = (!game.hidden).then_some(self.moves.len());
        let answer = exchange(link, *timeout, &message, |answer| answer.state(history));
        let (state, picture) = answer.map_err(|fault| match fault {
            Fault::Rules(reason) => self.fault(&reason),
            other => other,
        })?;
        self.digest = match &state {
            State::Turn(prompts) => prompts.iter().fold(self.digest, |digest, prompt| {
                let digest = digest.numbered(prompt.seat as u64).labelled(prompt.view.get());
                prompt.legal_moves.iter().fold(digest, |digest, text| digest.labelled(text))
            }),
            State::Over(outcome, _) => self
                .digest
                .numbered(Side::score_of(outcome.winner).to_bits())
                .numbered(outcome.margin.map_or(u64::MAX, f64::to_bits)),
        };
        (self.state, self.sent) = (state, self.moves.len());
        if let Some(picture) = picture.filter(|_| self.picture_bytes <= MOST_PICTURE_BYTES) {
            self.picture_bytes += picture.len();
            let fits = self.picture_bytes <= MOST_PICTURE_BYTES;
            self.pictures.resize(self.sent, None);
            self.pictures.push(Some(if fits { picture } else { NO_MORE_PICTURES.to_owned() }));
        }
        Ok(())
    }

    /// A fault of the rules, with all that it takes to bring it about again.
    pub(crate) fn fault(&self, reason: &str) -> Fault {
        let start = self.start.as_deref().map(|start| format!(" and start {}", quoted(start)));
        let moves: Vec<&str> = self.moves.iter().map(|played| played.text.as_str()).collect();
        let when = if moves.is_empty() {
            "before its first move".to_owned()
        } else {
            format!("after the moves: {}", moves.join(" "))
        };
        let (seed, start) = (self.seed.0, start.unwrap_or_default());
        Fault::Rules(format!("{reason}\nThat was in a game with seed {seed}{start}, {when}"))
    }

    pub(crate) fn finish(self) -> Trace {
        let seats = self.moves.iter().map(|played| played.seat).collect();
        Trace { seats, pictures: self.pictures, digest: self.digest }
    }
}
