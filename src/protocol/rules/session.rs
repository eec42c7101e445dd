//! One game on a rules program.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::atomic::AtomicBool;

use joust_core::erased::AnyBot;
use joust_core::text::quoted;
use joust_core::{Decision, Effort, Limit, MoveError, Seed};

use super::answer::{Answer, State};
use super::notations::{Spelled, Starts};
use super::{Message, RulesProcess, SeatMove};
use crate::job::Trace;
use crate::plan::Protocol;
use crate::player::{Fault, Position, Prompt, Status, not_among_legal_moves};

/// Of one game's pictures together. Later ones are not kept.
const MOST_PICTURE_BYTES: usize = 1 << 20;
const NO_MORE_PICTURES: &str = "(The game's pictures are over 1 MiB. No more were kept.)";

pub(crate) struct Session<'a> {
    pub(super) process: &'a RulesProcess,
    pub(super) seed: Seed,
    pub(super) start: Option<String>,
    state: State,
    pub(super) moves: Vec<SeatMove>,
    /// The start and each of the moves, as engines of other protocols are sent them.
    starts: Starts,
    spelled: Vec<Spelled>,
    /// One for each state so far, the first included.
    pub(super) turns: Vec<Turn>,
    /// Whether a search has taken the program to another state.
    pub(super) is_astray: Cell<bool>,
    /// How many of the moves the program has been sent. The rest are of an unfinished turn.
    sent: usize,
    pictures: Vec<Option<String>>,
    picture_bytes: usize,
    digest: Seed,
}

/// What it takes to bring the program to a state again, and to know it.
pub(super) struct Turn {
    /// The number of moves that lead to it.
    pub(super) sent: usize,
    /// The game's digest before this state, and after it.
    before: Seed,
    after: Seed,
}

impl Turn {
    pub(super) fn has_state(&self, state: &State) -> bool {
        state.digest_after(self.before) == self.after
    }
}

impl RulesProcess {
    /// Begins a game, after which any earlier session must not be used.
    pub(crate) fn new_game(&self, seed: Seed, start: Option<&str>) -> Result<Session<'_>, Fault> {
        let mut session = Session {
            process: self,
            seed,
            start: start.map(str::to_owned),
            state: State::Turn(Vec::new()),
            moves: Vec::new(),
            starts: Starts::default(),
            spelled: Vec::new(),
            turns: Vec::new(),
            is_astray: Cell::new(false),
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

    pub(super) fn asked(&self) -> &Prompt {
        self.next_prompt().expect("nobody is asked once the game is over")
    }

    /// [`Trace::digest`] so far.
    pub(crate) fn digest(&self) -> Seed {
        self.digest
    }

    /// Plays one of the prompt's legal moves.
    pub(crate) fn play_legal(&mut self, text: &str) -> Result<(), Fault> {
        self.spelled.push(Spelled::of(text, self.asked()));
        self.moves.push(SeatMove { seat: self.asked().seat, text: text.to_owned() });
        if self.next_prompt().is_none() { self.advance() } else { Ok(()) }
    }

    /// Sends the start of the game or the moves of a turn, and takes the state that follows.
    fn advance(&mut self) -> Result<(), Fault> {
        self.return_from_search()?;
        let message = match &self.moves[self.sent..] {
            [] => Message::NewGame { seed: self.seed, start: self.start.as_deref() },
            moves => Message::Play { moves },
        };
        let history = (!self.process.game.hidden).then_some(self.moves.len());
        let players = self.process.game.players;
        let (starts, (state, picture)) = self.exchange(&message, |mut answer| {
            Ok((answer.take_starts()?, answer.state(players, history)?))
        })?;
        if self.turns.is_empty() {
            self.starts = starts;
        }
        let after = state.digest_after(self.digest);
        self.turns.push(Turn { sent: self.moves.len(), before: self.digest, after });
        self.digest = after;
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

    /// Sends a message that is answered with a state, and gives that with its picture.
    pub(super) fn send(
        &self,
        message: &Message,
        history: Option<usize>,
    ) -> Result<(State, Option<String>), Fault> {
        let players = self.process.game.players;
        self.exchange(message, |answer| answer.state(players, history))
    }

    fn exchange<T>(
        &self,
        message: &Message,
        read: impl FnOnce(Answer) -> Result<T, String>,
    ) -> Result<T, Fault> {
        self.process.exchange(message, read).map_err(|fault| match fault {
            Fault::Rules(reason) => self.fault(&reason),
            other => other,
        })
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
        Trace { seats, pictures: self.pictures, digest: self.digest, replay: None }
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
            return Ok(Err(not_among_legal_moves()));
        }
        self.play_legal(text)?;
        Ok(Ok(text.to_owned()))
    }

    fn prompt(&self, _: usize) -> Cow<'_, Prompt> {
        Cow::Borrowed(self.asked())
    }

    fn ask(
        &self,
        bot: &mut AnyBot,
        _: usize,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Result<Decision<String>, Fault> {
        self.ask_bot(bot, limit, stop)
    }

    fn start_in(&self, notation: Protocol) -> Option<&str> {
        self.starts.get(notation)
    }

    fn move_in(&self, notation: Protocol, index: usize) -> Option<&str> {
        self.spelled.get(index)?.get(notation)
    }

    fn text_picture(&self) -> Option<&str> {
        self.pictures.get(self.sent)?.as_deref()
    }
}
