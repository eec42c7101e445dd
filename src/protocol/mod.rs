//! Outside programs as players, over each engine protocol.

pub(crate) mod bench;
mod gtp;
pub(crate) mod jsonl;
mod link;
pub(crate) mod nboard;
pub(crate) mod referee;
pub(crate) mod rules;
mod search_info;
mod translation;
pub(crate) mod uci;
mod xboard;

use std::io::ErrorKind;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use joust_core::erased::Rules;
use joust_core::{Briefing, Decision, Limit, OptionSpec, Options, Question, Score, Side};

pub(crate) use self::link::MAX_LINE_BYTES;
use self::link::{Link, Timeout};
use self::translation::Translation;
use crate::job::{ForfeitCause, MoveInfo, PlayedSeat};
use crate::plan::{Program, Protocol};
use crate::player::{Fault, MoveRequest, Player, Situation};
use crate::system::TOKEN_VARIABLE;

/// How long an engine that has overstepped its time gets to show that it has not hung.
const TIME_TO_RESPOND: Duration = Duration::from_secs(2);

/// What an engine says of itself.
#[derive(Debug, Default)]
pub(crate) struct Greeting {
    pub(crate) name: String,
    /// `None` where the protocol has no way to list them.
    pub(crate) options: Option<Vec<OptionSpec>>,
    /// Whether it gives no scores in the game's unit.
    pub(crate) lacks_scores: bool,
    /// It cannot be told of overtime with shorter periods, nor of a clock that imitates that.
    pub(crate) shortest_overtime: Duration,
    /// What the user should know of it, in words that follow its name.
    pub(crate) remarks: Vec<String>,
}

/// The harness's side of one protocol. Before each call, [`Outside`] sets the link's deadline.
trait Client: Player {
    fn link(&mut self) -> &mut Link;
    fn greet(&mut self) -> Result<Greeting, Fault>;
    /// Says why the engine cannot play under a limit, to follow its name.
    fn check_limit(&self, _limit: &Limit) -> Result<(), &'static str> {
        Ok(())
    }
    fn set_options(&mut self, options: &Options) -> Result<(), Fault>;
    /// Whether a change of options is sent with all of them, and not only with those that changed.
    fn takes_all_options(&self) -> bool {
        false
    }
    /// Sends what of a limit does not go with each move, and gives the keys that it cannot send.
    fn send_limit(&mut self, _limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        Ok(Vec::new())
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
    lacks_scores: bool,
    /// Whether it scored its last search for its opponent.
    is_score_reversed: bool,
    /// The game in its own notation, if the rules are a program that has another.
    translation: Option<Translation>,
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
        // The protocol may be a default, and the wrong one.
        let protocol = serde_json::json!(program.protocol);
        let task = format!("answer the handshake of `protocol = {protocol}`");
        link.allow(task, Timeout::Startup, program.startup_timeout);
        let notation = program.notation.as_ref();
        let mut client: Box<dyn Client> = match program.protocol {
            Protocol::Uci | Protocol::Usi | Protocol::Uai | Protocol::Ucci => {
                Box::new(uci::Uci::new(link, program, rules.capabilities().chess960))
            }
            Protocol::Xboard => Box::new(xboard::Xboard::new(link, Arc::clone(rules), program)),
            Protocol::Gtp => Box::new(gtp::Gtp::new(link, rules, notation, &arguments)?),
            Protocol::Nboard => Box::new(nboard::Nboard::new(link, Arc::clone(rules))),
            Protocol::Jsonl => {
                let has_options = options.iter().any(|(name, _)| !program.takes_as_argument(name));
                Box::new(jsonl::Jsonl::new(link, rules.info().name, settings, has_options))
            }
            Protocol::Plain => return Err(Fault::Machine("speaks only to a referee".to_owned())),
        };
        let greeting = client.greet()?;
        let outside = Self {
            program: program.clone(),
            arguments,
            sent: Options::default(),
            has_played: false,
            lacks_scores: greeting.lacks_scores,
            is_score_reversed: false,
            translation: notation.map(|notation| Translation::new(notation.name)),
            client,
        };
        Ok((outside, greeting))
    }

    fn allow_startup_timeout(&mut self, task: &'static str) {
        self.client.link().allow(task, Timeout::Startup, self.program.startup_timeout);
    }

    /// Sends a limit that the file gave it, and gives the keys that it has no way to be told.
    pub(crate) fn send_limit(&mut self, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        self.allow_startup_timeout("take its limit");
        if self.program.limit_is_given { self.client.send_limit(limit) } else { Ok(Vec::new()) }
    }

    pub(crate) fn check_limit(&self, limit: &Limit) -> Result<(), &'static str> {
        self.client.check_limit(limit)
    }

    /// Sends its options, unless it has them already.
    pub(crate) fn configure(&mut self, options: &Options) -> Result<(), Fault> {
        let mut due: Vec<_> =
            options.iter().filter(|(name, _)| !self.program.takes_as_argument(name)).collect();
        let is_new = |&(name, value): &(&str, _)| self.sent.get(name) != Some(value);
        if !due.iter().any(is_new) {
            return Ok(());
        }
        if !self.client.takes_all_options() {
            due.retain(is_new);
        }
        let due = due.into_iter().map(|(name, value)| (name, value.clone())).collect();
        self.allow_startup_timeout("take its options");
        self.sent = options.clone();
        self.client.set_options(&due)
    }
}

impl Player for Outside {
    fn new_game(&mut self, briefing: &Briefing, limit: &Limit) -> Result<(), Fault> {
        // What it wrote while it started stays for its first game.
        if self.has_played
            && let Some(sandbox) = self.client.link().sandbox()
        {
            let failed = |cause| {
                Fault::protocol(format!("kept its scratch folder from being emptied: {cause}"))
            };
            sandbox.empty_scratch().map_err(failed)?;
        }
        self.has_played = true;
        self.translation.iter_mut().for_each(Translation::restart);
        self.allow_startup_timeout("get ready for a game");
        let ready = self.client.new_game(briefing, limit).and_then(|()| self.send_limit(limit));
        self.client.link().end_turn(ready.map(drop))
    }

    fn catch_up(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        self.allow_startup_timeout("take the moves played");
        let told = match &mut self.translation {
            Some(translation) => self.client.catch_up(&translation.of(request)?),
            None => self.client.catch_up(request),
        };
        self.client.link().end_turn(told)
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        match request.allowed {
            Some(time) => self.client.link().allow("move", Timeout::Clock, time),
            None => self.client.link().allow("move", Timeout::Move, self.program.move_timeout),
        }
        let decision = match &mut self.translation {
            Some(translation) => self.client.choose(&translation.of(request)?),
            None => self.client.choose(request),
        };
        let mut decision = self.client.link().end_turn(decision)?;
        if let Some((translation, text)) = self.translation.as_ref().zip(decision.choice.as_mut()) {
            *text = translation.read(request, text)?;
        }
        self.is_score_reversed = !self.has_own_scores(request.side);
        if self.is_score_reversed {
            decision.thought.score = decision.thought.score.map(for_opponent);
        }
        Ok(decision)
    }

    fn answer(
        &mut self,
        situation: &Situation,
        seat: usize,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        let task = format!("list {}", question.subject);
        self.client.link().allow(task, Timeout::Move, self.program.move_timeout);
        let answer = self.client.answer(situation, seat, question);
        self.client.link().end_turn(answer)
    }

    fn own_margin(&mut self, situation: &Situation) -> Result<Option<f64>, Fault> {
        self.client.link().allow("count the game", Timeout::Move, self.program.move_timeout);
        let margin = self.client.own_margin(situation);
        self.client.link().end_turn(margin)
    }

    fn game_over(&mut self, situation: &Situation, seat: &PlayedSeat) -> Result<(), Fault> {
        self.allow_startup_timeout("take the result");
        let told = self.client.game_over(situation, seat);
        self.client.link().end_turn(told)
    }

    fn time_held_up(&mut self) -> Duration {
        self.client.link().time_checking() + self.client.time_held_up()
    }

    fn takes_rejections(&self) -> bool {
        self.client.takes_rejections()
    }

    fn take_retries(&mut self) -> u32 {
        self.client.take_retries()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.client.take_warnings()
    }

    fn is_responsive(&mut self) -> bool {
        self.client.link().allow("respond", Timeout::Startup, TIME_TO_RESPOND);
        self.client.is_responsive()
    }

    fn has_own_scores(&self, side: Side) -> bool {
        !self.program.white_pov || side == Side::First
    }

    fn retune(&mut self, options: &Options) -> bool {
        // No protocol can take an option back.
        let keeps_all = self.sent.iter().all(|(name, _)| options.get(name).is_some());
        keeps_all
            && self.program.arguments_with(options) == self.arguments
            && self.configure(options).is_ok()
    }

    fn uci_output(&self) -> Option<&str> {
        self.client.uci_output()
    }

    fn take_move_info(&mut self) -> Option<MoveInfo> {
        let mut info = self.client.take_move_info()?;
        if self.is_score_reversed {
            info.winrate = info.winrate.map(|chance| ((1.0 - chance) * 1e4).round() / 1e4);
        }
        Some(info)
    }

    fn has_known_unit(&self) -> bool {
        !self.lacks_scores
    }
}

fn for_opponent(score: Score) -> Score {
    match score {
        // Unlike a minus sign, this leaves 0 as it is.
        Score::Value(value) => Score::Value(0.0 - value),
        Score::Mate(moves) => Score::Mate(moves.saturating_neg()),
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        let quit = self.client.quit_command();
        self.client.link().close(quit);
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
    if program.protocol != Protocol::Plain {
        command.env("JOUST_PROTOCOL", program.protocol.name());
    }
    Link::open(name, &mut command, program.confinement.as_deref(), stop).map_err(|cause| {
        let hint = match cause.kind() {
            ErrorKind::NotFound if program.confinement.is_some() => {
                "; is it, or its interpreter, outside what an entrant may read (`contest.read`)?"
            }
            ErrorKind::NotFound => "; is it, or its interpreter, missing?",
            _ => "",
        };
        let message = format!("could not be started as {}: {cause}{hint}", program.path.display());
        // An entrant that lacks its program must not stop a contest.
        let is_entrant = program.confinement.is_some() || !program.build.is_empty();
        if is_entrant && cause.kind() == ErrorKind::NotFound {
            Fault::forfeit(ForfeitCause::Crash, message)
        } else {
            Fault::Machine(message)
        }
    })
}

#[cfg(test)]
mod tests;
