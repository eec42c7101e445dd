//! Outside programs as players, over each engine protocol.

mod gtp;
pub(crate) mod jsonl;
mod link;
pub(crate) mod nboard;
pub(crate) mod rules;
mod search_info;
pub(crate) mod uci;
mod xboard;

use std::io::ErrorKind;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::erased::Rules;
use joust_core::{Briefing, Decision, Limit, OptionSpec, Options, Question, Side};

pub(crate) use self::link::MAX_LINE_BYTES;
use self::link::{Link, Timeout};
use crate::job::MoveInfo;
use crate::plan::{Overtime, Program, Protocol};
use crate::player::{Fault, MoveRequest, Player, Situation};
use crate::system::TOKEN_VARIABLE;

/// What an engine says of itself.
#[derive(Debug, Default)]
pub(crate) struct Greeting {
    pub(crate) name: String,
    /// `None` where the protocol has no way to list them.
    pub(crate) options: Option<Vec<OptionSpec>>,
}

/// The harness's side of one protocol. The caller has set the link's deadline.
/// [`Player`] describes the methods that the two traits share.
trait Client {
    fn greet(&mut self, link: &mut Link) -> Result<Greeting, Fault>;
    /// Says why the engine cannot play under a limit, to follow its name.
    fn check_limit(&self, _limit: &Limit) -> Result<(), &'static str> {
        Ok(())
    }
    /// What it printed during its last search, in UCI.
    fn uci_output(&self) -> Option<&str> {
        None
    }
    fn take_move_info(&mut self) -> Option<MoveInfo> {
        None
    }
    fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }
    /// Whether its scores are in the game's unit.
    fn has_scores(&self) -> bool {
        true
    }
    /// Whether it can be told of this overtime, or of a clock that imitates it.
    fn takes_overtime(&self, _overtime: &Overtime) -> bool {
        true
    }
    fn set_options(&mut self, link: &mut Link, options: &Options) -> Result<(), Fault>;
    fn new_game(
        &mut self,
        link: &mut Link,
        briefing: &Briefing,
        limit: &Limit,
    ) -> Result<(), Fault>;
    /// Sends what of a limit does not go with each move, and gives the keys that it cannot send.
    fn send_limit(&mut self, _link: &mut Link, _limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        Ok(Vec::new())
    }
    fn catch_up(
        &mut self,
        _link: &mut Link,
        _situation: &Situation,
        _request: &MoveRequest,
    ) -> Result<(), Fault> {
        Ok(())
    }
    fn choose(
        &mut self,
        link: &mut Link,
        situation: &Situation,
        request: &MoveRequest,
    ) -> Result<Decision<String>, Fault>;
    fn answer(
        &mut self,
        _link: &mut Link,
        _situation: &Situation,
        _question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        Ok(None)
    }
    fn own_margin(
        &mut self,
        _link: &mut Link,
        _situation: &Situation,
    ) -> Result<Option<f64>, Fault> {
        Ok(None)
    }
    fn game_over(
        &mut self,
        _link: &mut Link,
        _situation: &Situation,
        _side: Side,
    ) -> Result<(), Fault> {
        Ok(())
    }
    fn quit_command(&self) -> &'static str {
        "quit\n"
    }
}

/// A running outside engine.
pub(crate) struct Outside {
    program: Program,
    arguments: Vec<String>,
    /// The options as last sent.
    sent: Options,
    has_played: bool,
    link: Link,
    client: Box<dyn Client>,
}

impl Outside {
    /// Starts a program and shakes hands. Of `options`, only those that are arguments are applied.
    pub(crate) fn start(
        name: &str,
        program: &Program,
        options: &Options,
        rules: &Arc<dyn Rules>,
        settings: &Options,
        stop: Arc<AtomicBool>,
    ) -> Result<(Self, Greeting), Fault> {
        let arguments = program.arguments_with(options);
        let mut link = open_link(name, program, &arguments, stop)?;
        let mut client: Box<dyn Client> = match program.protocol {
            Protocol::Uci => Box::new(uci::Uci::new(rules.capabilities().chess960)),
            Protocol::Xboard => {
                Box::new(xboard::Xboard::new(Arc::clone(rules), program.startup_timeout))
            }
            Protocol::Gtp => Box::new(gtp::Gtp::new(rules, &arguments)?),
            Protocol::Nboard => Box::new(nboard::Nboard::new(Arc::clone(rules))),
            Protocol::Jsonl => Box::new(jsonl::Jsonl::new(rules.info().name, settings)),
        };
        // The protocol may be a default, and the wrong one.
        let protocol = serde_json::json!(program.protocol);
        let task = format!("answer to `protocol = {protocol}`");
        link.allow(task, Timeout::Startup, program.startup_timeout);
        let greeting = client.greet(&mut link)?;
        Ok((
            Self {
                program: program.clone(),
                arguments,
                sent: Options::default(),
                has_played: false,
                link,
                client,
            },
            greeting,
        ))
    }

    fn allow_startup_timeout(&mut self, task: &'static str) {
        self.link.allow(task, Timeout::Startup, self.program.startup_timeout);
    }

    /// Sends a limit that the file gave it, and gives the keys that it has no way to be told.
    pub(crate) fn send_limit(&mut self, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        self.allow_startup_timeout("take its limit");
        if self.program.limit_is_given {
            self.client.send_limit(&mut self.link, limit)
        } else {
            Ok(Vec::new())
        }
    }

    pub(crate) fn check_limit(&self, limit: &Limit) -> Result<(), &'static str> {
        self.client.check_limit(limit)
    }

    pub(crate) fn takes_overtime(&self, overtime: &Overtime) -> bool {
        self.client.takes_overtime(overtime)
    }

    /// Sends the options that it does not have yet.
    pub(crate) fn configure(&mut self, options: &Options) -> Result<(), Fault> {
        let changed = options.iter().filter(|&(name, value)| {
            !self.program.takes_as_argument(name) && self.sent.get(name) != Some(value)
        });
        let changed: Options = changed.map(|(name, value)| (name, value.clone())).collect();
        self.allow_startup_timeout("take its options");
        self.sent = options.clone();
        if changed.is_empty() { Ok(()) } else { self.client.set_options(&mut self.link, &changed) }
    }
}

impl Player for Outside {
    fn new_game(&mut self, briefing: &Briefing, limit: &Limit) -> Result<(), Fault> {
        // What it wrote while it started stays for its first game.
        if let Some(sandbox) = self.link.sandbox().filter(|_| self.has_played) {
            let failed = |cause| {
                Fault::protocol(format!("kept its scratch folder from being emptied: {cause}"))
            };
            sandbox.empty_scratch().map_err(failed)?;
        }
        self.has_played = true;
        self.allow_startup_timeout("get ready for a game");
        self.client.new_game(&mut self.link, briefing, limit)?;
        self.send_limit(limit).map(drop)
    }

    fn catch_up(&mut self, situation: &Situation, request: &MoveRequest) -> Result<(), Fault> {
        self.allow_startup_timeout("take the moves played");
        self.client.catch_up(&mut self.link, situation, request)
    }

    fn choose(
        &mut self,
        situation: &Situation,
        request: &MoveRequest,
    ) -> Result<Decision<String>, Fault> {
        match request.allowed {
            Some(time) => self.link.allow("move", Timeout::Clock, time),
            None => self.link.allow("move", Timeout::Move, self.program.move_timeout),
        }
        self.client.choose(&mut self.link, situation, request)
    }

    fn answer(
        &mut self,
        situation: &Situation,
        _: usize,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        let task = format!("list {}", question.subject);
        self.link.allow(task, Timeout::Move, self.program.move_timeout);
        self.client.answer(&mut self.link, situation, question)
    }

    fn own_margin(&mut self, situation: &Situation) -> Result<Option<f64>, Fault> {
        self.link.allow("count the game", Timeout::Move, self.program.move_timeout);
        self.client.own_margin(&mut self.link, situation)
    }

    fn game_over(&mut self, situation: &Situation, side: Side) -> Result<(), Fault> {
        self.allow_startup_timeout("take the result");
        self.client.game_over(&mut self.link, situation, side)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.client.take_warnings()
    }

    fn retune(&mut self, options: &Options) -> bool {
        self.program.arguments_with(options) == self.arguments && self.configure(options).is_ok()
    }

    fn uci_output(&self) -> Option<&str> {
        self.client.uci_output()
    }

    fn take_move_info(&mut self) -> Option<MoveInfo> {
        self.client.take_move_info()
    }

    fn has_known_unit(&self) -> bool {
        self.client.has_scores()
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        self.link.close(self.client.quit_command());
    }
}

fn open_link(
    name: &str,
    program: &Program,
    arguments: &[String],
    stop: Arc<AtomicBool>,
) -> Result<Link, Fault> {
    let mut command = Command::new(&program.path);
    command.args(arguments).current_dir(&program.dir).env_remove(TOKEN_VARIABLE).envs(&program.env);
    // The Python package then keeps `print` off the protocol from the moment that it is imported.
    command.env("JOUST_PROTOCOL", program.protocol.name());
    Link::open(name, &mut command, program.confinement.as_deref(), stop).map_err(|cause| {
        let hint = match cause.kind() {
            ErrorKind::NotFound => "; is it, or its interpreter, missing?",
            ErrorKind::PermissionDenied if program.confinement.is_some() => {
                "; is it, or its interpreter, outside what an entrant may read (`contest.read`)?"
            }
            _ => "",
        };
        Fault::Machine(format!("could not be started as {}: {cause}{hint}", program.path.display()))
    })
}

#[cfg(test)]
mod tests;
