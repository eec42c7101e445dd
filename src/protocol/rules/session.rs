//! One game on a rules program.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use joust_core::erased::AnyBot;
use joust_core::text::quoted;
use joust_core::{Decision, Effort, MoveError, Seed, Side};

use super::answer::State;
use super::{Message, RulesProcess, SeatMove, exchange};
use crate::job::{Payout, Trace};
use crate::player::{Fault, MoveRequest, Position, Prompt, Status};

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
    /// The prompt of the seat that is asked next, unless the game is over. Seats that move at once
    /// are asked in turn.
    pub(crate) fn next_prompt(&self) -> Option<&Prompt> {
        match &self.state {
            State::Turn(prompts) => prompts.get(self.moves.len() - self.sent),
            State::Over(_) => None,
        }
    }

    fn asked(&self) -> &Prompt {
        self.next_prompt().expect("nobody is asked once the game is over")
    }

    /// [`Trace::digest`] so far.
    pub(crate) fn digest(&self) -> Seed {
        self.digest
    }

    /// Plays one of the prompt's legal moves.
    pub(crate) fn play_legal(&mut self, text: &str) -> Result<(), Fault> {
        self.moves.push(SeatMove { seat: self.asked().seat, text: text.to_owned() });
        if self.next_prompt().is_none() { self.advance() } else { Ok(()) }
    }

    /// Sends the start of the game or the moves of a turn, and takes the state that follows.
    fn advance(&mut self) -> Result<(), Fault> {
        let message = match &self.moves[self.sent..] {
            [] => Message::NewGame { seed: self.seed, start: self.start.as_deref() },
            moves => Message::Play { moves },
        };
        let RulesProcess { link, timeout, game } = &mut *self.process;
        let history = (!game.hidden).then_some(self.moves.len());
        let answer =
            exchange(link, *timeout, &message, |answer| answer.state(game.players, history));
        let (state, picture) = answer.map_err(|fault| match fault {
            Fault::Rules(reason) => self.fault(&reason),
            other => other,
        })?;
        self.digest = match &state {
            State::Turn(prompts) => prompts.iter().fold(self.digest, |digest, prompt| {
                let digest = digest.numbered(prompt.seat as u64).labelled(prompt.view.get());
                prompt.legal_moves.iter().fold(digest, |digest, text| digest.labelled(text))
            }),
            State::Over(ending) => match &ending.payout {
                &Payout::Winner { winner, margin } => self
                    .digest
                    .numbered(Side::score_of(winner).to_bits())
                    .numbered(margin.map_or(u64::MAX, f64::to_bits)),
                Payout::Points(points) => {
                    points.iter().fold(self.digest, |digest, own| digest.numbered(own.to_bits()))
                }
            },
        };
        self.state = state;
        self.sent = self.moves.len();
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

impl Position for Session<'_> {
    fn status(&self) -> Status {
        match &self.state {
            State::Turn(_) => Status::ToMove(self.asked().seat),
            State::Over(ending) => Status::Over(ending.clone()),
        }
    }

    fn play(&mut self, text: &str, _: Effort) -> Result<Result<String, MoveError>, Fault> {
        let legal_moves = self.next_prompt().map_or(&[][..], |prompt| &prompt.legal_moves);
        if !legal_moves.iter().any(|legal| legal == text) {
            return Ok(Err(MoveError::Illegal("it is not among the legal moves".to_owned())));
        }
        self.play_legal(text)?;
        Ok(Ok(text.to_owned()))
    }

    fn prompt(&self, _: usize) -> Cow<'_, Prompt> {
        Cow::Borrowed(self.asked())
    }

    fn ask(&self, bot: &mut AnyBot, _: &MoveRequest, _: &AtomicBool) -> Decision<String> {
        bot.choose_among(&self.asked().legal_moves)
    }
}
