//! The harness's side of GTP, kept to what Go and Othello engines all accept.

pub(super) mod analysis;
mod remote;
pub(super) mod reply;
mod time;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::gtp::parse_score;
use joust_core::{
    Briefing, Decision, GtpDialect, Limit, Options, Phase, Question, Seed, Side, Thought,
};

use self::reply::{require, send_command};
use self::time::{Time, Wording};
use super::link::Link;
use super::{Client, Greeting};
use crate::job::MoveInfo;
use crate::plan::Overtime;
use crate::player::{Fault, MoveRequest, Situation};

/// The flags that give Edax a fixed depth.
const EDAX_DEPTH_FLAGS: [&str; 4] = ["-l", "-level", "-d", "-depth"];
/// Between reports of a search, in hundredths of a second. Engines also report at its end.
const REPORT_INTERVAL: u32 = 100;

pub(super) struct Gtp {
    rules: Arc<dyn Rules>,
    dialect: GtpDialect,
    known_commands: HashSet<String>,
    option_names: HashSet<String>,
    is_edax: bool,
    has_depth_flag: bool,
    /// The last reply to each script that it has been tried on.
    trials: HashMap<String, Option<String>>,
    game: GameState,
}

/// What the engine has of the present game.
#[derive(Default)]
struct GameState {
    seed: Seed,
    /// How many of its moves, or `None` before the start.
    moves: Option<usize>,
    /// How the clock was announced, once it has been.
    wording: Option<Wording>,
    knows_of_cleanup: bool,
    move_info: Option<MoveInfo>,
}

fn colour(side: Side) -> &'static str {
    ["b", "w"][side.index()]
}

fn play(link: &mut Link, side: Side, mv: &str) -> Result<(), Fault> {
    require(link, &format!("play {} {mv}", colour(side))).map(drop)
}

impl Gtp {
    pub(super) fn new(rules: &Arc<dyn Rules>, arguments: &[String]) -> Result<Self, Fault> {
        let dialect = rules
            .dialects()
            .gtp
            .ok_or_else(|| Fault::Machine("cannot play this game over GTP".to_owned()))?;
        Ok(Self {
            rules: Arc::clone(rules),
            dialect,
            known_commands: HashSet::new(),
            option_names: HashSet::new(),
            is_edax: false,
            has_depth_flag: arguments.iter().any(|flag| EDAX_DEPTH_FLAGS.contains(&flag.as_str())),
            trials: HashMap::new(),
            game: GameState::default(),
        })
    }

    fn knows(&self, command: &str) -> bool {
        command.split(' ').next().is_some_and(|name| self.known_commands.contains(name))
    }

    fn analysis_command(&self) -> Option<&'static str> {
        analysis::COMMANDS.into_iter().find(|command| self.knows(command))
    }

    /// Any word of time makes Edax give up a fixed depth.
    fn shuns_time(&self, limit: &Limit) -> bool {
        self.is_edax && (limit.depth.is_some() || self.has_depth_flag)
    }

    /// Sends a command that an engine can do without, and gives the reply if it is obeyed.
    fn send_if_known(&self, link: &mut Link, command: &str) -> Result<Option<String>, Fault> {
        if self.knows(command) { send_command(link, command).map(Result::ok) } else { Ok(None) }
    }

    fn place_start(&mut self, link: &mut Link, start: Option<&str>) -> Result<(), Fault> {
        let set_up =
            self.rules.gtp_extension().set_up(&*self.rules, start).ok_or_else(|| {
                Fault::Machine("cannot be given this position over GTP".to_owned())
            })?;
        let rules = Arc::clone(&self.rules);
        let board = rules.board(start).map_err(|error| Fault::Machine(error.to_string()))?;
        self.lend(link, |engine| board.tell_rules(engine))?;
        if let Some(command) = &set_up.command
            && self.send_if_known(link, command)?.is_some()
        {
            return Ok(());
        }
        set_up.moves.iter().try_for_each(|(side, mv)| play(link, *side, mv))
    }

    /// Sends what the engine does not have yet of the game.
    fn relay(&mut self, link: &mut Link, situation: &Situation) -> Result<(), Fault> {
        if self.game.moves.is_none() {
            self.place_start(link, situation.record.start.as_deref())?;
        }
        let told = self.game.moves.replace(situation.movers.len()).unwrap_or(0);
        let moves = situation.record.moves.iter().zip(situation.movers).skip(told);
        // Some Othello engines refuse a forced pass, and all of them infer it.
        let mut chosen = moves.filter(|(_, mover)| !mover.forced);
        chosen.try_for_each(|(mv, mover)| play(link, mover.side, &mv.text))
    }

    fn clear(&self, link: &mut Link) -> Result<(), Fault> {
        require(link, &format!("boardsize {}", self.dialect.board_size))?;
        require(link, "clear_board")?;
        self.dialect.komi.map_or(Ok(()), |komi| require(link, &format!("komi {komi}")).map(drop))
    }

    /// Clears the board for the present game.
    fn begin(&self, link: &mut Link) -> Result<(), Fault> {
        self.clear(link)?;
        let seed = (self.game.seed.0 >> 33).max(1);
        self.send_if_known(link, &format!("set_random_seed {seed}")).map(drop)
    }

    /// Announces the clock in the best words that the engine takes.
    fn announce(&self, link: &mut Link, time: Time) -> Result<Wording, Fault> {
        for wording in Wording::ALL {
            if self.send_if_known(link, &time.settings(wording))?.is_some() {
                return Ok(wording);
            }
        }
        Ok(Wording::Plain)
    }

    fn send_time(&mut self, link: &mut Link, request: &MoveRequest) -> Result<(), Fault> {
        let time =
            Time::of(&request.limit, request.overtime).filter(|_| !self.shuns_time(&request.limit));
        let Some(time) = time else { return Ok(()) };
        let time = if self.is_edax { time.without_overtime() } else { time };
        let wording = self.game.wording.map_or_else(|| self.announce(link, time), Ok)?;
        self.game.wording = Some(wording);
        let command = format!("time_left {} {}", colour(request.side), time.left(wording));
        self.send_if_known(link, &command).map(drop)
    }

    /// Asks for a move with the engine's analysis, unless it has none to give.
    fn analyse(&mut self, link: &mut Link, side: Side) -> Result<Option<(String, Thought)>, Fault> {
        while let Some(command) = self.analysis_command() {
            let sent = format!("{command} {} {REPORT_INTERVAL}", colour(side));
            if let Ok(reply) = send_command(link, &sent)? {
                let analysis = analysis::parse(command, &reply);
                self.game.move_info = analysis.info;
                return Ok(Some((analysis.chosen.to_owned(), analysis.thought)));
            }
            self.known_commands.remove(command);
        }
        Ok(None)
    }
}

impl Client for Gtp {
    fn greet(&mut self, link: &mut Link) -> Result<Greeting, Fault> {
        let name = [send_command(link, "name")?, send_command(link, "version")?]
            .map(Result::unwrap_or_default)
            .join(" ");
        let listed = send_command(link, "list_commands")?.unwrap_or_default();
        self.known_commands = listed.split_whitespace().map(str::to_owned).collect();
        self.is_edax = name.to_ascii_lowercase().starts_with("edax");
        self.clear(link)?;
        Ok(Greeting { name: name.trim().to_owned(), options: None })
    }

    fn take_move_info(&mut self) -> Option<MoveInfo> {
        self.game.move_info.take()
    }

    fn has_scores(&self) -> bool {
        self.analysis_command().is_some()
    }

    fn takes_overtime(&self, overtime: &Overtime) -> bool {
        overtime.time.as_secs() > 0 || self.knows(Wording::Katago.command())
    }

    fn set_options(&mut self, link: &mut Link, options: &Options) -> Result<(), Fault> {
        self.option_names.extend(options.iter().map(|(name, _)| name.to_owned()));
        options
            .iter()
            .try_for_each(|(name, value)| require(link, &format!("{name} {value}")).map(drop))
    }

    fn new_game(&mut self, link: &mut Link, briefing: &Briefing, _: &Limit) -> Result<(), Fault> {
        self.game = GameState { seed: briefing.seed, ..GameState::default() };
        self.begin(link)
    }

    fn send_limit(&mut self, link: &mut Link, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        let mut untold = Vec::new();
        let commands = Wording::ALL.map(Wording::command);
        let knows_time = !self.shuns_time(limit)
            && (self.knows("time_left") || commands.iter().any(|command| self.knows(command)));
        let seconds = limit
            .move_time
            .filter(|time| time.as_secs() == 0 || !knows_time)
            .map(|time| time.as_secs_f64().to_string());
        let limits = [
            (
                "nodes",
                limit.nodes.map(|nodes| nodes.to_string()),
                &[
                    "joust-limit nodes",
                    "kata-set-param maxVisits",
                    "lz-setoption name visits value",
                ][..],
            ),
            ("depth", limit.depth.map(|depth| depth.to_string()), &["joust-limit depth"]),
            ("move_time", seconds, &["joust-limit move_time", "kata-set-param maxTime"]),
        ];
        for (key, value, commands) in limits {
            let Some(value) = value else { continue };
            let mut replies = commands
                .iter()
                .map(|command| self.send_if_known(link, &format!("{command} {value}")));
            if replies.find_map(Result::transpose).transpose()?.is_none() {
                untold.push(key);
            }
        }
        untold.extend(limit.clock.filter(|_| !knows_time).map(|_| "clock"));
        Ok(untold)
    }

    fn catch_up(
        &mut self,
        link: &mut Link,
        situation: &Situation,
        request: &MoveRequest,
    ) -> Result<(), Fault> {
        self.relay(link, situation)?;
        let board = situation.board()?;
        if board.phase() != Phase::Play && !std::mem::replace(&mut self.game.knows_of_cleanup, true)
        {
            self.lend(link, |engine| board.tell_rules(engine))?;
        }
        self.send_time(link, request)
    }

    fn choose(
        &mut self,
        link: &mut Link,
        situation: &Situation,
        request: &MoveRequest,
    ) -> Result<Decision<String>, Fault> {
        let preferred = self.rules.gtp_extension().move_command(situation.board()?);
        let preferred = preferred.filter(|command| self.knows(command));
        let analysed = if preferred.is_none() { self.analyse(link, request.side)? } else { None };
        let command = format!("{} {}", preferred.unwrap_or("genmove"), colour(request.side));
        let (reply, thought) = match analysed {
            Some(analysed) => analysed,
            None => (require(link, &command)?, Thought::default()),
        };
        // Each of these commands also plays the move.
        self.game.moves = Some(situation.movers.len() + 1);
        let choice = Some(reply).filter(|reply| !reply.eq_ignore_ascii_case("resign"));
        Ok(Decision { choice, thought })
    }

    fn own_margin(&mut self, link: &mut Link, situation: &Situation) -> Result<Option<f64>, Fault> {
        // An engine would play out an unfinished board, or refuse it.
        let was_counted =
            situation.record.margin.is_some() && situation.board()?.phase() != Phase::Play;
        if !was_counted || self.game.moves.is_none() || !self.knows("final_score") {
            return Ok(None);
        }
        // Some engines take no move after the last pass, and then have no count of this board.
        for (mv, mover) in
            situation.record.moves.iter().zip(situation.movers).skip(self.game.moves.unwrap_or(0))
        {
            if send_command(link, &format!("play {} {}", colour(mover.side), mv.text))?.is_err() {
                return Ok(None);
            }
        }
        Ok(self.send_if_known(link, "final_score")?.and_then(|reply| parse_score(&reply)))
    }

    fn answer(
        &mut self,
        link: &mut Link,
        situation: &Situation,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        let Some(command) = question.gtp_command else { return Ok(None) };
        self.relay(link, situation)?;
        let listed = self.send_if_known(link, command)?;
        Ok(listed.map(|list| list.split_whitespace().map(str::to_owned).collect()))
    }
}
