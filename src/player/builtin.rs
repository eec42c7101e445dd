//! A built-in bot as a player. Its panics cost it the game and nothing more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use joust_core::erased::{AnyBot, Rules};
use joust_core::{Briefing, Decision, GameRecord, Invalid, Limit, Memory, Options, Question, Side};

use super::watch::{Call, Timing, Watch};
use super::{Fault, MoveRequest, Player, Situation};
use crate::job::ForfeitCause;
use crate::system::panic::{Panic, catch_panic};

pub(crate) fn build_bot(
    rules: &dyn Rules,
    bot: &str,
    options: &Options,
) -> Result<AnyBot, Invalid> {
    catch_panic(|| rules.bot(bot, options))
        .map_err(|message| Invalid::new(format!("`{bot}` {message}")))?
}

pub(crate) struct Builtin {
    bot: AnyBot,
    caller: Caller,
}

/// Calls a bot's code, each time with a deadline.
pub(crate) struct Caller {
    pub(crate) engine: Arc<str>,
    pub(crate) move_timeout: Option<Duration>,
    pub(crate) watch: Arc<Watch>,
    /// Set when the run is stopped.
    pub(crate) stop: Arc<AtomicBool>,
}

fn crash(panic: Panic) -> Fault {
    Fault::forfeit(ForfeitCause::Crash, panic.to_string())
}

impl Caller {
    fn call_to(&self, task: &'static str, allowed: Option<Duration>) -> Call {
        let allowed = allowed.or(self.move_timeout).unwrap_or_else(|| self.watch.default_timeout());
        Call { engine: Arc::clone(&self.engine), task, allowed }
    }

    /// For work that cannot be told to stop, and so is good whenever it ends.
    fn off_the_clock<T>(
        &self,
        task: &'static str,
        record: Option<&GameRecord>,
        work: impl FnOnce() -> T,
    ) -> Result<T, Fault> {
        self.watch.time(self.call_to(task, None), record, |_| catch_panic(work)).0.map_err(crash)
    }
}

impl Builtin {
    pub(crate) fn build(
        rules: &dyn Rules,
        bot: &str,
        options: &Options,
        caller: Caller,
    ) -> Result<Self, Fault> {
        let built = caller.off_the_clock("start", None, || build_bot(rules, bot, options))?;
        let bot = built.map_err(|error| Fault::Machine(format!("could not be built: {error}")))?;
        Ok(Self { bot, caller })
    }
}

impl Player for Builtin {
    fn new_game(&mut self, briefing: &Briefing, _: &Limit) -> Result<(), Fault> {
        self.caller.off_the_clock("get ready for a game", None, || self.bot.new_game(briefing))
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let Self { bot, caller } = self;
        let call = caller.call_to("move", request.allowed);
        let position = request.situation.position;
        let search = |stop: &AtomicBool| {
            catch_panic(|| position.ask(bot, request.seat, request.limit, stop))
        };
        let (decision, timing) =
            caller.watch.time(call.clone(), Some(request.situation.record), search);
        // A search that was cut short must not end up in a stored game.
        if caller.stop.load(Ordering::Relaxed) {
            return Err(Fault::Stopped);
        }
        let decision = decision.map_err(crash)??;
        let within = match (timing, request.allowed, caller.move_timeout) {
            (Timing::InTime, ..) => return Ok(decision),
            (Timing::Overdue, Some(_), _) => "in time",
            (Timing::Overdue, None, Some(_)) => "within `move_timeout`",
            (Timing::Overdue, None, None) => {
                caller.watch.allow_more_than(call);
                return Err(Fault::Stopped);
            }
        };
        Err(Fault::forfeit(
            ForfeitCause::Time,
            format!("did not move {within} ({:.1?})", call.allowed),
        ))
    }

    fn answer(
        &mut self,
        situation: &Situation,
        seat: usize,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        let board = situation.board()?;
        let ask = || board.ask_question(&mut self.bot, seat, question);
        self.caller.off_the_clock("answer the rules' question", Some(situation.record), ask)
    }

    fn counts(&self) -> Vec<(&'static str, u64)> {
        catch_panic(|| self.bot.counts()).unwrap_or_default()
    }

    fn learn(&mut self, situation: &Situation) -> Result<Option<Memory>, Fault> {
        let score = situation.record.score.filter(|&score| score != 0.5);
        let winner = score.map(|score| if score > 0.5 { Side::First } else { Side::Second });
        let board = situation.board()?;
        let teach = || board.teach(&mut self.bot, situation.record.opening_length, winner);
        self.caller.off_the_clock("learn from a game", Some(situation.record), teach)
    }
}
