//! A built-in bot as a player. Its panics cost it the game and nothing more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use joust_core::erased::{AnyBot, Rules};
use joust_core::{
    Briefing, Decision, Invalid, Limit, Memory, Options, Question, Side, Termination,
};

use super::{Fault, MoveRequest, Player, Situation};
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
    pub(crate) bot: AnyBot,
    pub(crate) stop: Arc<AtomicBool>,
}

fn crash(panic: Panic) -> Fault {
    Fault::Forfeit(Termination::Crash, panic.to_string())
}

impl Player for Builtin {
    fn new_game(&mut self, briefing: &Briefing, _: &Limit) -> Result<(), Fault> {
        catch_panic(|| self.bot.new_game(briefing)).map_err(crash)
    }

    fn choose(
        &mut self,
        situation: &Situation,
        ask: &MoveRequest,
    ) -> Result<Decision<String>, Fault> {
        let decision =
            catch_panic(|| situation.board.ask(&mut self.bot, ask.seat, ask.limit, &self.stop));
        // A search that was cut short must not end up in a stored game.
        if self.stop.load(Ordering::Relaxed) {
            Err(Fault::Stopped)
        } else {
            decision.map_err(crash)
        }
    }

    fn answer(
        &mut self,
        situation: &Situation,
        seat: usize,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        catch_panic(|| situation.board.ask_question(&mut self.bot, seat, question)).map_err(crash)
    }

    fn learn(&mut self, situation: &Situation) -> Result<Option<Memory>, Fault> {
        let score = situation.record.score.filter(|&score| score != 0.5);
        let winner = score.map(|score| if score > 0.5 { Side::First } else { Side::Second });
        let opening_length = situation.record.opening_length;
        catch_panic(|| situation.board.teach(&mut self.bot, opening_length, winner)).map_err(crash)
    }
}
