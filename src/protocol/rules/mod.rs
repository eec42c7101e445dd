//! An outside program as a game's rules, over JSON lines.

mod answer;
mod notations;
mod session;
mod simulation;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use joust_core::text::{printable, quoted};
use joust_core::{Options, Seed};
use serde::Serialize;

use self::answer::Answer;
pub(crate) use self::session::Session;
use super::link::{Link, Timeout};
use crate::plan::{Description, Program, RulesProgram};
use crate::player::Fault;

const VERSION: u32 = 1;
const LONGEST_ERROR: usize = 2000;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Message<'a> {
    Hello { protocol: u32, settings: &'a Options },
    NewGame { seed: Seed, start: Option<&'a str> },
    Play { moves: &'a [SeatMove] },
    Save,
    Restore { seed: Seed },
    PlayOut { most_turns: usize },
}

#[derive(Serialize)]
struct SeatMove {
    seat: usize,
    #[serde(rename = "move")]
    text: String,
}

/// A running rules program. After a fault it is out of step, and must be dropped.
pub(crate) struct RulesProcess {
    /// A search talks to the program while others look at the game.
    link: RefCell<Link>,
    timeout: Duration,
    /// Whether it knows `save`, `restore` and `play_out`.
    can_save: bool,
    pub(crate) game: Description,
}

impl RulesProcess {
    /// Starts a program whose game is not known yet.
    pub(crate) fn greet(
        program: &Program,
        settings: &Options,
        stop: Arc<AtomicBool>,
    ) -> Result<Self, Fault> {
        let mut link = super::open_link("rules", program, &program.arguments, stop)
            .map_err(|fault| blame(fault, None))?;
        let timeout = program.startup_timeout;
        let hello = Message::Hello { protocol: VERSION, settings };
        let read = |answer: Answer| Ok((answer.can_save == Some(true), answer.description()?));
        let (can_save, game) = exchange(&mut link, timeout, &hello, read)?;
        Ok(Self { link: RefCell::new(link), timeout, can_save, game })
    }

    pub(crate) fn start(
        rules: &RulesProgram,
        settings: &Options,
        stop: Arc<AtomicBool>,
    ) -> Result<Self, Fault> {
        let process = Self::greet(&rules.program, settings, stop)?;
        if process.game == rules.game {
            return Ok(process);
        }
        let [now, before] = [&process.game, &rules.game].map(|game| serde_json::json!(game));
        Err(Fault::Rules(format!("answered `hello` with {now}, and earlier with {before}")))
    }

    fn exchange<T>(
        &self,
        message: &Message,
        read: impl FnOnce(Answer) -> Result<T, String>,
    ) -> Result<T, Fault> {
        exchange(&mut self.link.borrow_mut(), self.timeout, message, read)
    }
}

impl Drop for RulesProcess {
    fn drop(&mut self) {
        self.link.get_mut().close(super::jsonl::QUIT);
    }
}

/// Sends a message, and has `read` make sense of the answer.
fn exchange<T>(
    link: &mut Link,
    timeout: Duration,
    message: &Message,
    read: impl FnOnce(Answer) -> Result<T, String>,
) -> Result<T, Fault> {
    let text = serde_json::to_string(message).map_err(|error| Fault::Machine(error.to_string()))?;
    link.allow("answer", Timeout::Rules, timeout);
    let mut skipped = None;
    // A second answer to one message would be taken for the next one's.
    while link.has_line() {
        let line = link.line().map_err(|fault| blame(fault, None))?;
        if line.starts_with('{') {
            return Err(Fault::Rules(format!(
                "answered one message twice, the second time with {}",
                quoted(line)
            )));
        }
    }
    link.send(&(text + "\n")).map_err(|fault| blame(fault, None))?;
    let understood = loop {
        let line = link.line().map_err(|fault| blame(fault, skipped.take()))?;
        if line.starts_with('{') {
            let nonsense =
                |cause: &dyn std::fmt::Display| format!("sent {}: {cause}", quoted(line));
            break match serde_json::from_str::<Answer>(line) {
                Ok(Answer { error: Some(error), .. }) => {
                    let error = &error[..error.floor_char_boundary(LONGEST_ERROR)];
                    Err(format!("answered with an error: {}", printable(error)))
                }
                Ok(answer) => read(answer).map_err(|cause| nonsense(&cause)),
                Err(cause) => Err(nonsense(&cause)),
            };
        }
        if !line.is_empty() {
            skipped = Some(quoted(line));
        }
    };
    understood.map_err(|reason| blame(link.refusal(reason), None))
}

/// What would cost an engine its game stops the run when the rules do it.
fn blame(fault: Fault, skipped: Option<String>) -> Fault {
    match (fault, skipped) {
        (Fault::Forfeit(forfeit), Some(line)) => {
            Fault::Rules(format!("{forfeit}\nThey last sent {line}, which is not a JSON object"))
        }
        (Fault::Stopped, _) => Fault::Stopped,
        (fault, _) => Fault::Rules(fault.to_string()),
    }
}
