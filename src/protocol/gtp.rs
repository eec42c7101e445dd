//! The harness's side of GTP, kept to what Go and Othello engines all accept.

use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{Briefing, Decision, GtpDialect, Limit, Options, Question, Side};

use super::link::{Link, MAX_LINE_BYTES};
use super::{Client, Greeting, refusal};
use crate::player::{Fault, MoveRequest, Situation};

pub(super) struct Gtp {
    rules: Arc<dyn Rules>,
    dialect: GtpDialect,
    known_commands: Vec<String>,
    /// How many of the game's moves the engine has, or `None` before it has the start.
    told: Option<usize>,
}

fn colour(side: Side) -> &'static str {
    ["b", "w"][side.index()]
}

/// Sends a command. The inner error is the engine's refusal.
fn send_command(link: &mut Link, command: &str) -> Result<Result<String, String>, Fault> {
    link.send(&format!("{command}\n"))?;
    let (accepted, mut text) = loop {
        if let Some((accepted, text)) = parse_reply(link.line()?) {
            break (accepted, text.to_owned());
        }
    };
    loop {
        match link.line()? {
            "" => return Ok(if accepted { Ok(text) } else { Err(text) }),
            _ if text.len() > MAX_LINE_BYTES => {
                return Err(Fault::protocol("sent a reply of over 1 MiB"));
            }
            line if text.is_empty() => text.push_str(line),
            line => text.extend(["\n", line]),
        }
    }
}

/// The first line of a reply: whether it is a success, and its text.
pub(super) fn parse_reply(line: &str) -> Option<(bool, &str)> {
    let text = line.strip_prefix(['=', '?'])?;
    // A banner's rule of equals signs is no reply.
    (!text.starts_with(['=', '?'])).then(|| (line.starts_with('='), text.trim()))
}

fn require(link: &mut Link, command: &str) -> Result<String, Fault> {
    send_command(link, command)?
        .map_err(|text| refusal(link, format!("refused {}: {}", quoted(command), quoted(&text))))
}

fn play(link: &mut Link, side: Side, mv: &str) -> Result<(), Fault> {
    require(link, &format!("play {} {mv}", colour(side))).map(drop)
}

impl Gtp {
    pub(super) fn new(rules: &Arc<dyn Rules>) -> Result<Self, Fault> {
        let dialect = rules
            .dialects()
            .gtp
            .ok_or_else(|| Fault::Machine("cannot play this game over GTP".to_owned()))?;
        Ok(Self { rules: Arc::clone(rules), dialect, known_commands: Vec::new(), told: None })
    }

    fn knows(&self, command: &str) -> bool {
        self.known_commands.iter().any(|known| command.split(' ').next() == Some(known))
    }

    /// Sends a command that an engine can do without, and gives the reply if it is obeyed.
    fn send_if_known(&self, link: &mut Link, command: &str) -> Result<Option<String>, Fault> {
        if self.knows(command) { send_command(link, command).map(Result::ok) } else { Ok(None) }
    }

    fn place_start(&self, link: &mut Link, start: Option<&str>) -> Result<(), Fault> {
        let set_up =
            self.rules.gtp_extension().set_up(&*self.rules, start).ok_or_else(|| {
                Fault::Machine("cannot be given this position over GTP".to_owned())
            })?;
        if let Some(command) = &set_up.command
            && self.send_if_known(link, command)?.is_some()
        {
            return Ok(());
        }
        set_up.moves.iter().try_for_each(|(side, mv)| play(link, *side, mv))
    }

    /// Sends what the engine does not have yet of the game.
    fn relay(&mut self, link: &mut Link, situation: &Situation) -> Result<(), Fault> {
        if self.told.is_none() {
            self.place_start(link, situation.record.start.as_deref())?;
        }
        let told = self.told.replace(situation.movers.len()).unwrap_or(0);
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
}

/// GTP's times are whole seconds. A clock is `[main, 0, 0]`, and a time per move is overtime.
fn time_settings(limit: &Limit) -> Option<[u64; 3]> {
    let per_move = limit.move_time.map(|time| time.as_secs()).filter(|&seconds| seconds > 0);
    let clock = limit.clock.map(|clock| [clock.remaining.as_secs().max(1), 0, 0]);
    per_move.map(|seconds| [seconds, seconds, 1]).or(clock)
}

impl Client for Gtp {
    fn greet(&mut self, link: &mut Link) -> Result<Greeting, Fault> {
        let name = [send_command(link, "name")?, send_command(link, "version")?]
            .map(Result::unwrap_or_default)
            .join(" ");
        let listed = send_command(link, "list_commands")?.unwrap_or_default();
        self.known_commands = listed.split_whitespace().map(str::to_owned).collect();
        self.clear(link)?;
        Ok(Greeting { name: name.trim().to_owned(), options: None })
    }

    fn set_options(&mut self, link: &mut Link, options: &Options) -> Result<(), Fault> {
        options
            .iter()
            .try_for_each(|(name, value)| require(link, &format!("{name} {value}")).map(drop))
    }

    fn new_game(
        &mut self,
        link: &mut Link,
        briefing: &Briefing,
        limit: &Limit,
    ) -> Result<(), Fault> {
        self.told = None;
        self.clear(link)?;
        self.send_if_known(link, &format!("set_random_seed {}", (briefing.seed.0 >> 33).max(1)))?;
        time_settings(limit).map_or(Ok(()), |[main, overtime, moves]| {
            self.send_if_known(link, &format!("time_settings {main} {overtime} {moves}")).map(drop)
        })
    }

    fn send_limit(&mut self, link: &mut Link, limit: &Limit) -> Result<Vec<&'static str>, Fault> {
        let mut untold = Vec::new();
        let knows_time = self.knows("time_settings") || self.knows("time_left");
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
        ask: &MoveRequest,
    ) -> Result<(), Fault> {
        self.relay(link, situation)?;
        time_settings(&ask.limit).map_or(Ok(()), |[seconds, _, moves]| {
            let moves = ask
                .limit
                .clock
                .and_then(|clock| clock.moves_to_go)
                .filter(|_| moves == 0)
                .map_or(moves, u64::from);
            self.send_if_known(link, &format!("time_left {} {seconds} {moves}", colour(ask.side)))
                .map(drop)
        })
    }

    fn choose(
        &mut self,
        link: &mut Link,
        situation: &Situation,
        ask: &MoveRequest,
    ) -> Result<Decision<String>, Fault> {
        let preferred = self.rules.gtp_extension().move_command(situation.board);
        let command = preferred.filter(|command| self.knows(command)).unwrap_or("genmove");
        let reply = require(link, &format!("{command} {}", colour(ask.side)))?;
        // Either command also plays the move.
        self.told = Some(situation.movers.len() + 1);
        Ok(if reply.eq_ignore_ascii_case("resign") {
            Decision::resign()
        } else {
            Decision::play(reply)
        })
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
