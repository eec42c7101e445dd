//! The harness's side of GTP, kept to what Go and Othello engines all accept.

pub(super) mod analysis;
mod katago;
mod remote;
pub(super) mod reply;
mod time;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use joust_core::erased::Rules;
use joust_core::gtp::{Remote, parse_score};
use joust_core::{Briefing, Decision, Limit, Options, Phase, Question, Seed, Side, Thought};

use self::time::{Time, Wording};
use super::link::Link;
use super::{Client, Greeting};
use crate::job::MoveInfo;
use crate::plan::Notation;
use crate::player::{Fault, MoveRequest, Player, Situation};

/// The flags that give Edax a fixed depth.
const EDAX_DEPTH_FLAGS: [&str; 4] = ["-l", "-level", "-d", "-depth"];
/// Between reports of a search, in hundredths of a second. Engines also report at its end.
const REPORT_INTERVAL: u32 = 100;

pub(super) struct Gtp {
    link: Link,
    rules: Arc<dyn Rules>,
    board_size: Option<u32>,
    komi: Option<f64>,
    known_commands: HashSet<String>,
    /// The command that each of its options was last sent as, by the option's name.
    option_commands: HashMap<String, String>,
    is_edax: bool,
    has_depth_flag: bool,
    /// The last reply to each script that it has been tried on.
    trials: HashMap<String, Option<String>>,
    game: GameState,
    /// What went wrong while the game was telling it of the rules.
    fault: Option<Fault>,
}

/// What the engine has of the present game.
#[derive(Default)]
struct GameState {
    seed: Seed,
    /// How many of its moves, or `None` before the start.
    moves: Option<usize>,
    /// How the clock was announced, once it has been.
    wording: Option<Wording>,
    /// The [`MoveRequest::period`] that was announced.
    period: usize,
    knows_of_cleanup: bool,
    move_info: Option<MoveInfo>,
}

fn colour(side: Side) -> &'static str {
    ["b", "w"][side.index()]
}

impl Gtp {
    pub(super) fn new(
        link: Link,
        rules: &Arc<dyn Rules>,
        notation: Option<&Notation>,
        arguments: &[String],
    ) -> Result<Self, Fault> {
        let (board_size, komi) = match (notation, rules.dialects().gtp) {
            (Some(notation), _) => (notation.board_size, None),
            (None, Some(dialect)) => (Some(dialect.board_size), dialect.komi),
            (None, None) => {
                return Err(Fault::Machine("cannot play this game over GTP".to_owned()));
            }
        };
        Ok(Self {
            link,
            rules: Arc::clone(rules),
            board_size,
            komi,
            known_commands: HashSet::new(),
            option_commands: HashMap::new(),
            is_edax: false,
            has_depth_flag: arguments.iter().any(|flag| EDAX_DEPTH_FLAGS.contains(&flag.as_str())),
            trials: HashMap::new(),
            game: GameState::default(),
            fault: None,
        })
    }

    fn analysis_command(&self) -> Option<&'static str> {
        analysis::COMMANDS.into_iter().find(|command| self.knows(command))
    }

    /// Any word of time makes Edax give up a fixed depth.
    fn shuns_time(&self, limit: &Limit) -> bool {
        self.is_edax && (limit.depth.is_some() || self.has_depth_flag)
    }

    /// Sends a command that an engine can do without, and gives the reply if it is obeyed.
    fn send_if_known(&mut self, command: &str) -> Result<Option<String>, Fault> {
        if self.knows(command) { self.send_command(command).map(Result::ok) } else { Ok(None) }
    }

    fn play(&mut self, side: Side, mv: &str) -> Result<(), Fault> {
        self.require(&format!("play {} {mv}", colour(side))).map(drop)
    }

    fn place_start(&mut self, situation: &Situation) -> Result<(), Fault> {
        let start = situation.record.start.as_deref();
        if situation.position.board().is_none() {
            // A rules program gives the start as the commands that lead to it.
            let commands = start.unwrap_or_default().split(';').map(str::trim);
            let mut commands = commands.filter(|command| !command.is_empty());
            return commands.try_for_each(|command| self.require(command).map(drop));
        }
        let set_up =
            self.rules.gtp_extension().set_up(&*self.rules, start).ok_or_else(|| {
                Fault::Machine("cannot be given this position over GTP".to_owned())
            })?;
        let rules = Arc::clone(&self.rules);
        let board = rules.board(start).map_err(|error| Fault::Machine(error.to_string()))?;
        self.tell_rules(&*board)?;
        if let Some(command) = &set_up.command
            && self.send_if_known(command)?.is_some()
        {
            return Ok(());
        }
        set_up.moves.iter().try_for_each(|(side, mv)| self.play(*side, mv))
    }

    /// Sends what the engine does not have yet of the game.
    fn relay(&mut self, situation: &Situation) -> Result<(), Fault> {
        if self.game.moves.is_none() {
            self.place_start(situation)?;
        }
        let told = self.game.moves.replace(situation.movers.len()).unwrap_or(0);
        let moves = situation.record.moves.iter().zip(situation.movers).skip(told);
        // Some Othello engines refuse a forced pass, and all of them infer it.
        let mut chosen = moves.filter(|(_, mover)| !mover.forced);
        chosen.try_for_each(|(mv, mover)| self.play(mover.side, &mv.text))
    }

    fn clear(&mut self) -> Result<(), Fault> {
        if let Some(size) = self.board_size {
            self.require(&format!("boardsize {size}"))?;
        }
        self.require("clear_board")?;
        self.komi.map_or(Ok(()), |komi| self.require(&format!("komi {komi}")).map(drop))
    }

    /// Clears the board for the present game.
    fn begin(&mut self) -> Result<(), Fault> {
        self.clear()?;
        let seed = (self.game.seed.0 >> 33).max(1);
        self.send_if_known(&format!("set_random_seed {seed}")).map(drop)
    }

    /// Announces the clock in the best words that the engine takes.
    fn announce(&mut self, time: Time) -> Result<Wording, Fault> {
        for wording in Wording::ALL {
            if self.send_if_known(&time.settings(wording))?.is_some() {
                return Ok(wording);
            }
        }
        Ok(Wording::Plain)
    }

    fn send_time(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        if self.shuns_time(&request.limit) {
            return Ok(());
        }
        let Some(time) = Time::of(&request.limit, request.overtime) else { return Ok(()) };
        let time = if self.is_edax { time.without_overtime() } else { time };
        if std::mem::replace(&mut self.game.period, request.period) != request.period {
            self.game.wording = None;
        }
        let wording = self.game.wording.map_or_else(|| self.announce(time), Ok)?;
        self.game.wording = Some(wording);
        let command = format!("time_left {} {}", colour(request.side), time.left(wording));
        // The engines of the Benzene family, such as MoHex, refuse the number of stones.
        if self.send_if_known(&command)?.is_none()
            && let Some(without_stones) = command.strip_suffix(" 0")
        {
            self.send_if_known(without_stones)?;
        }
        Ok(())
    }

    /// Asks for a move with the engine's analysis, unless it has none to give.
    fn analyse(&mut self, side: Side) -> Result<Option<(String, Thought)>, Fault> {
        while let Some(command) = self.analysis_command() {
            let sent = format!("{command} {} {REPORT_INTERVAL}", colour(side));
            if let Ok(reply) = self.send_command(&sent)? {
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
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn greet(&mut self) -> Result<Greeting, Fault> {
        let name = [self.send_command("name")?, self.send_command("version")?]
            .map(Result::unwrap_or_default)
            .join(" ");
        let listed = self.send_command("list_commands")?.unwrap_or_default();
        self.known_commands = listed.split_whitespace().map(str::to_owned).collect();
        self.is_edax = name.to_ascii_lowercase().starts_with("edax");
        self.clear()?;
        let takes_fractions = self.knows(Wording::Katago.command());
        Ok(Greeting {
            name: name.trim().to_owned(),
            options: None,
            lacks_scores: self.analysis_command().is_none(),
            shortest_overtime: Duration::from_secs(if takes_fractions { 0 } else { 1 }),
            remarks: Vec::new(),
        })
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        for (name, value) in options.iter() {
            let command = format!("{name} {value}");
            self.require(&command)?;
            self.option_commands.insert(name.to_owned(), command);
        }
        Ok(())
    }

    fn send_limit(&mut self, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        self.lift_katago_limits(limit)?;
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
            let mut replies =
                commands.iter().map(|command| self.send_if_known(&format!("{command} {value}")));
            if replies.find_map(Result::transpose).transpose()?.is_none() {
                untold.push(key);
            }
        }
        untold.extend(limit.clock.filter(|_| !knows_time).map(|_| "clock"));
        Ok(untold)
    }
}

impl Player for Gtp {
    fn new_game(&mut self, briefing: &Briefing, _: &Limit) -> Result<(), Fault> {
        self.game = GameState { seed: briefing.seed, ..GameState::default() };
        self.begin()
    }

    fn catch_up(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        self.relay(&request.situation)?;
        if let Some(board) = request.situation.position.board()
            && board.phase() != Phase::Play
            && !std::mem::replace(&mut self.game.knows_of_cleanup, true)
        {
            self.tell_rules(board)?;
        }
        self.send_time(request)
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let board = request.situation.position.board();
        let preferred = board.and_then(|board| self.rules.gtp_extension().move_command(board));
        let preferred = preferred.filter(|command| self.knows(command));
        let analysed = if preferred.is_none() { self.analyse(request.side)? } else { None };
        let command = format!("{} {}", preferred.unwrap_or("genmove"), colour(request.side));
        let (reply, thought) = match analysed {
            Some(analysed) => analysed,
            None => (self.require(&command)?, Thought::default()),
        };
        // Each of these commands also plays the move.
        self.game.moves = Some(request.situation.movers.len() + 1);
        let choice = Some(reply).filter(|reply| !reply.eq_ignore_ascii_case("resign"));
        Ok(Decision { choice, thought })
    }

    fn answer(
        &mut self,
        situation: &Situation,
        _: usize,
        question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        let Some(command) = question.gtp_command else { return Ok(None) };
        self.relay(situation)?;
        let listed = self.send_if_known(command)?;
        Ok(listed.map(|list| list.split_whitespace().map(str::to_owned).collect()))
    }

    fn own_margin(&mut self, situation: &Situation) -> Result<Option<f64>, Fault> {
        // An engine would play out an unfinished board, or refuse it.
        let was_counted = situation.record.margin.is_some()
            && situation.position.board().is_some_and(|board| board.phase() != Phase::Play);
        if !was_counted || self.game.moves.is_none() || !self.knows("final_score") {
            return Ok(None);
        }
        // Some engines take no move after the last pass, and then have no count of this board.
        for (mv, mover) in
            situation.record.moves.iter().zip(situation.movers).skip(self.game.moves.unwrap_or(0))
        {
            if self.send_command(&format!("play {} {}", colour(mover.side), mv.text))?.is_err() {
                return Ok(None);
            }
        }
        Ok(self.send_if_known("final_score")?.and_then(|reply| parse_score(&reply)))
    }

    fn take_move_info(&mut self) -> Option<MoveInfo> {
        self.game.move_info.take()
    }
}
