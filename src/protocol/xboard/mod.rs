//! The harness's side of XBoard's protocol, CECP version 2. The engine stays in force mode except
//! while it is asked for a move.

mod commands;
mod features;
mod relay;

use std::sync::Arc;
use std::time::Duration;

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{Briefing, Decision, Effort, Limit, Options, Score, Side, Thought};

use self::features::Features;
use super::link::{Link, Timeout};
use super::{Client, Greeting};
use crate::job::{Forfeit, ForfeitCause, PlayedSeat};
use crate::plan::Program;
use crate::player::{Fault, MoveRequest, Player, Situation};

/// The protocol's wait for more features from an engine that does not say when it is done.
const TIME_FOR_FEATURES: Duration = Duration::from_secs(2);
/// A score beyond this is a mate in the rest.
const MATE: i64 = 100_000;
/// The move by which rules let a side declare that it has won, as in shogi.
const DECLARATION: &str = "win";
const LONGEST_MOVE: usize = 1000;

pub(super) struct Xboard {
    link: Link,
    rules: Arc<dyn Rules>,
    is_chess960: bool,
    /// The argument of `variant`, unless the game is plain chess.
    variant: Option<String>,
    startup_timeout: Duration,
    features: Features,
    pings: u64,
    has_played: bool,
    /// The position that the engine has and the moves that led to it, once a game is set up.
    known: Option<(String, usize)>,
    /// The [`MoveRequest::period`] that it was last told the time control of.
    period: usize,
}

impl Xboard {
    pub(super) fn new(link: Link, rules: Arc<dyn Rules>, program: &Program) -> Self {
        let (pings, has_played, known) = Default::default();
        let is_chess960 = rules.capabilities().chess960;
        let variant = match &program.notation {
            Some(notation) => notation.variant.clone().filter(|name| name != "normal"),
            None => is_chess960.then(|| "fischerandom".to_owned()),
        };
        let features =
            Features { is_denied_san: program.notation.is_some(), ..Features::default() };
        Self {
            link,
            rules,
            is_chess960,
            variant,
            startup_timeout: program.startup_timeout,
            features,
            pings,
            has_played,
            known,
            period: 0,
        }
    }

    /// Sends commands and waits until they are done, if it can tell. Gives its first complaint.
    fn exchange(&mut self, commands: &str) -> Result<Option<String>, Fault> {
        if !self.features.ping {
            return self.link.send(commands).map(|()| None);
        }
        self.pings += 1;
        self.link.send(&format!("{commands}ping {}\n", self.pings))?;
        let (pong, mut complaint) = (format!("pong {}", self.pings), None);
        loop {
            match self.link.line() {
                Ok(line) if line.ends_with(&pong) => return Ok(complaint),
                Ok(line) if is_complaint(line) => {
                    complaint = complaint.or_else(|| Some(line.to_owned()))
                }
                Ok(_) => {}
                // Some exit at a position that they refuse, and the refusal is then the cause.
                Err(Fault::Forfeit(_)) if complaint.as_deref().is_some_and(is_refusal_of_start) => {
                    return Ok(complaint);
                }
                Err(fault) => return Err(fault),
            }
        }
    }

    fn require(&mut self, commands: &str, what: &str) -> Result<(), Fault> {
        match self.exchange(commands)? {
            Some(complaint) => {
                Err(self.link.refusal(format!("refused {what}: {}", quoted(&complaint))))
            }
            None => Ok(()),
        }
    }
}

fn is_complaint(line: &str) -> bool {
    let begins = |words: &str| {
        line.get(..words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words))
    };
    ["illegal move", "error (", "tellusererror illegal"].into_iter().any(begins)
}

fn is_refusal_of_start(line: &str) -> bool {
    line.to_ascii_lowercase().contains("illegal position")
}

/// Many engines take any command that they do not know for an illegal move, and quote it.
fn is_refusal_of_move(line: &str) -> bool {
    const OPTIONAL: [&str; 7] = ["xboard", "accepted", "rejected", "easy", "post", "time", "otim"];
    let mut words = line.split(|letter: char| !letter.is_ascii_alphanumeric());
    line.starts_with("Illegal move") && !words.any(|word| OPTIONAL.contains(&word))
}

impl Client for Xboard {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn greet(&mut self) -> Result<Greeting, Fault> {
        const AWAITED: &str = "send its features";
        self.link.allow(AWAITED, Timeout::Startup, self.startup_timeout);
        self.link.send("xboard\nprotover 2\n")?;
        let mut has_begun = false;
        while self.features.done != Some(true) {
            let line = match self.link.line() {
                Err(Fault::Forfeit(Forfeit { cause: ForfeitCause::Stall, .. }))
                    if has_begun && self.features.done.is_none() =>
                {
                    break;
                }
                line => line?,
            };
            // It may follow a prompt.
            let Some((_, declared)) = line.split_once("feature ") else { continue };
            let was_waiting = self.features.done.is_some();
            let replies = self.features.read(declared);
            if !has_begun || (!was_waiting && self.features.done.is_some()) {
                let is_awaited = self.features.done.is_some();
                let time = if is_awaited { self.startup_timeout } else { TIME_FOR_FEATURES };
                self.link.allow(AWAITED, Timeout::Startup, time);
            }
            has_begun |= !replies.is_empty();
            self.link.send(&replies)?;
        }
        let variant = self.variant.clone();
        let game =
            if self.is_chess960 { "Chess960" } else { variant.as_deref().unwrap_or("chess") };
        if let Some(variant) = variant.as_ref().filter(|name| !self.features.has_variant(name)) {
            return Err(Fault::protocol(format!(
                "does not play {game}: `{variant}` is not among its variants"
            )));
        }
        self.link.allow("answer `ping`", Timeout::Startup, self.startup_timeout);
        // Some complain of `accepted`, which does no harm.
        self.exchange("")?;
        if let Some(variant) = variant.as_ref().filter(|_| self.features.variants.is_none()) {
            self.require(&format!("new\nvariant {variant}\n"), &format!("to play {game}"))?;
        }
        let options = self.features.options.iter().map(|option| option.spec.clone()).collect();
        Ok(Greeting {
            name: self.features.name.clone(),
            options: Some(options),
            ..Greeting::default()
        })
    }

    fn check_limit(&self, limit: &Limit) -> Result<(), &'static str> {
        let given = [limit.nodes.is_some(), limit.move_time.is_some(), limit.clock.is_some()];
        match given {
            [true, _, _] if !self.features.nps => Err(
                "cannot limit its nodes, as it lacks the feature `nps`; give it a `depth`, `move_time` or `clock`",
            ),
            [true, true, _] | [true, _, true] | [_, true, true] => {
                Err("speaks XBoard, which can limit only one of `nodes`, `move_time` and `clock`")
            }
            _ => Ok(()),
        }
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        let declared = self.features.options.iter();
        let commands =
            declared.filter_map(|option| Some(option.command(options.get(&option.spec.name)?)));
        self.require(&commands.collect::<String>(), "an option")
    }
}

impl Player for Xboard {
    fn new_game(&mut self, _: &Briefing, limit: &Limit) -> Result<(), Fault> {
        // Without `ping`, nothing tells what it said after its last move from what it says next.
        let can_play_again = self.features.ping && !self.features.plays_once;
        if std::mem::replace(&mut self.has_played, true) && !can_play_again {
            return Err(Fault::protocol("needs a new process for each game"));
        }
        self.known = None;
        self.period = 0;
        let variant =
            self.variant.as_ref().map_or(String::new(), |name| format!("variant {name}\n"));
        // An engine need not know all of these, nor the last game's `result`.
        self.exchange(&format!("new\n{variant}force\neasy\npost\n"))?;
        self.require(&commands::time_control(limit), "the time control")?;
        if let Some(depth) = limit.depth
            && self.exchange(&format!("sd {depth}\n"))?.is_some()
        {
            // GNU Chess 4's word for it, which its heirs have kept.
            self.require(&format!("depth {depth}\n"), "the limit on depth")?;
        }
        Ok(())
    }

    fn catch_up(&mut self, request: &MoveRequest) -> Result<(), Fault> {
        let commands = match request.situation.position.board() {
            Some(_) => self.untold_chess(request)?,
            None => self.untold_as_written(request)?,
        };
        self.require(&commands, "a legal position or move")?;
        if std::mem::replace(&mut self.period, request.period) != request.period {
            self.require(&commands::time_control(&request.limit), "the time control")?;
        }
        Ok(())
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let clocks =
            if self.features.refuses_time { String::new() } else { commands::clocks(request) };
        self.link.send(&format!("{clocks}go\n"))?;
        let mut thought = Thought::default();
        let [claimed, conceded] =
            if request.side == Side::First { ["1-0", "0-1"] } else { ["0-1", "1-0"] };
        let position = request.situation.position;
        let mut legs = String::new();
        loop {
            let line = self.link.line()?;
            let words: Vec<&str> = line.split_ascii_whitespace().take(5).collect();
            match words[..] {
                // A move of several legs may come as a line for each.
                ["move", leg, ..] if leg.ends_with(',') && legs.len() < LONGEST_MOVE => legs += leg,
                ["move", text, ..] | [_, "...", text] => {
                    // SAN is as good as coordinates here, and so draws no warning.
                    let board =
                        position.board().and_then(|it| self.rules.board(Some(&it.position())).ok());
                    let standard =
                        board.and_then(|mut board| board.play(text, Effort::Unknown).ok());
                    let choice = Some(standard.unwrap_or_else(|| legs + text));
                    self.link.send("force\n")?;
                    return Ok(Decision { choice, thought });
                }
                [first, ..] if first == "resign" || first == conceded => {
                    self.link.send("force\n")?;
                    return Ok(Decision { choice: None, thought });
                }
                [first, ..] if first == claimed && may_declare_win(request) => {
                    self.link.send("force\n")?;
                    return Ok(Decision { choice: Some(DECLARATION.to_owned()), thought });
                }
                ["1-0" | "0-1" | "1/2-1/2", ..] => {
                    return Err(Fault::protocol(format!(
                        "claimed {} in a game that is not over",
                        quoted(line)
                    )));
                }
                _ if !self.features.ping && is_refusal_of_move(line) => {
                    return Err(Fault::protocol(format!("refused a legal move: {}", quoted(line))));
                }
                _ => thought = read_thinking(&words).unwrap_or(thought),
            }
        }
    }

    fn is_responsive(&mut self) -> bool {
        self.exchange("?\n").is_ok()
    }

    fn game_over(&mut self, situation: &Situation, _: &PlayedSeat) -> Result<(), Fault> {
        let result = match situation.record.score {
            Some(1.0) => "1-0",
            Some(0.0) => "0-1",
            _ => "1/2-1/2",
        };
        self.link.send(&format!("result {result} {{{}}}\n", situation.record.termination.name()))
    }
}

/// Reads `PLY SCORE TIME NODES`, unless the move comes from the engine's book.
fn read_thinking(words: &[&str]) -> Option<Thought> {
    let [depth, score, time, nodes, ref rest @ ..] = *words else { return None };
    let depth: u32 = depth.trim_end_matches(['.', '&', '+', '-']).parse().ok()?;
    let (score, nodes): (i64, u64) = (score.parse().ok()?, nodes.parse().ok()?);
    time.parse::<f64>().ok()?;
    let score = match i32::try_from(score.saturating_abs() - MATE) {
        Ok(moves @ 0..) => Score::Mate(moves * score.signum() as i32),
        _ => Score::Value(score as f64 / 100.0),
    };
    let is_book = rest.first().is_some_and(|word| word.starts_with('('));
    (!is_book).then_some(Thought {
        nodes: Some(nodes),
        depth: Some(depth),
        score: Some(score),
        confidence: None,
    })
}

fn may_declare_win(request: &MoveRequest) -> bool {
    let prompt = request.situation.position.prompt(request.seat);
    prompt.legal_moves.iter().any(|legal| legal == DECLARATION)
}

#[cfg(test)]
mod tests {
    use joust_core::conformance::garble;
    use joust_core::{OptionKind, Seed, Value};

    use super::*;

    const FEATURES: &str = r#"myname="A B" sigint=1 option="Pawn -value -spin 100 -5 200" option="Style -combo a /// *b c" option="Clear -button" memory=1 done=1"#;

    #[test]
    fn features_are_read_and_answered() {
        let mut features = Features::default();
        let replies = features.read(FEATURES);
        assert!(replies.starts_with("accepted myname\nrejected sigint\n"), "{replies}");
        assert_eq!((&*features.name, features.done), ("A B", Some(true)));
        let [pawn, style, clear, _, hash] = &features.options[..] else { panic!() };
        assert_eq!(pawn.spec.kind, OptionKind::Integer(-5..=200));
        assert_eq!(pawn.command(&Value::Integer(7)), "option Pawn -value=7\n");
        assert_eq!(style.spec.default, Value::Text("b c".to_owned()));
        assert_eq!(clear.command(&Value::Flag(true)), "option Clear\n");
        assert_eq!(hash.command(&Value::Integer(16)), "memory 16\n");
    }

    #[test]
    fn thinking_gives_a_score_unless_it_is_of_the_book() {
        let score = |line: &str| read_thinking(&line.split(' ').collect::<Vec<_>>())?.score;
        assert_eq!(score("9 156 1084 48000 Nf3"), Some(Score::Value(1.56)));
        assert_eq!(score("3& -100002 0 65"), Some(Score::Mate(-2)));
        assert_eq!(score("0 0 0 0 (e4"), None);
    }

    #[test]
    fn edit_is_used_only_where_it_can_say_the_castling_rights() {
        let edit = |rights| commands::edit(&format!("4k3/8/8/8/8/8/8/R3K3 b {rights} - 0 1"), "");
        assert_eq!(edit("Q").unwrap(), "a2a3\nedit\n#\nRa1\nKe1\nc\nKe8\n.\n");
        assert_eq!(edit("-"), None);
    }

    #[test]
    fn garbled_output_never_panics() {
        let mut generator = Seed(3).generator();
        for _ in 0..5000 {
            let mut garbled = |line: &str| {
                String::from_utf8_lossy(&garble(line.as_bytes(), &mut generator)).into_owned()
            };
            let mut features = Features::default();
            features.read(&garbled(FEATURES));
            assert!(features.options.iter().all(|option| !option.spec.name.is_empty()));
            read_thinking(&garbled("9 -9223372036854775808 1 2 e4").split(' ').collect::<Vec<_>>());
        }
    }
}
