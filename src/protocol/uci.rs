//! The harness's side of UCI.

use std::fmt::Write;

use joust_core::{
    Briefing, Decision, Limit, OptionKind, OptionSpec, Options, Score, Side, Thought, Value,
};

use super::link::Link;
use super::{Client, Greeting};
use crate::player::{Fault, MoveRequest, Player};

const MAX_OPTIONS: usize = 10_000;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const CHESS960: &str = "UCI_Chess960";

pub(super) struct Uci {
    link: Link,
    buttons: Vec<String>,
    /// The `position` command so far, which grows with the game, and the moves that it holds.
    command: String,
    moves: usize,
    is_chess960: bool,
    /// The lines of the last search, or the later ones of a flood.
    output: String,
}

impl Uci {
    pub(super) fn new(link: Link, is_chess960: bool) -> Self {
        Self {
            link,
            buttons: Vec::new(),
            command: String::new(),
            moves: 0,
            is_chess960,
            output: String::new(),
        }
    }
}

/// An `info` line, other than a string.
#[derive(Clone, Copy)]
pub(crate) struct Info<'a> {
    pub(crate) line: &'a str,
    /// The line up to any `string`.
    fields: &'a str,
}

/// Where a word of a line begins. Most lines are never split into words, which would cost more.
fn find_word(line: &str, word: &str) -> Option<usize> {
    let (bytes, word) = (line.as_bytes(), word.as_bytes());
    let is_gap = |at| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    memchr::memchr_iter(word[0], bytes).find(|&at| {
        is_gap(at.wrapping_sub(1)) && bytes[at..].starts_with(word) && is_gap(at + word.len())
    })
}

impl<'a> Info<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let fields = line.strip_prefix("info")?;
        Some(Self { line, fields: &fields[..find_word(fields, "string").unwrap_or(fields.len())] })
    }

    fn after(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let rest = find_word(self.fields, key).map_or("", |at| &self.fields[at + key.len()..]);
        rest.split_ascii_whitespace()
    }

    pub(crate) fn field(self, key: &str) -> Option<&'a str> {
        self.after(key).next()
    }

    pub(crate) fn score(self) -> Option<Score> {
        let mut words = self.after("score");
        read_score(words.next()?, words.next()?)
    }

    pub(crate) fn is_best(self) -> bool {
        self.field("multipv").is_none_or(|rank| rank == "1")
    }

    pub(crate) fn is_bound(self) -> bool {
        ["lowerbound", "upperbound"].iter().any(|word| find_word(self.fields, word).is_some())
    }

    /// The variation, which other fields may follow.
    pub(crate) fn moves(self) -> impl Iterator<Item = &'a str> {
        self.after("pv").take_while(|word| {
            matches!(word.as_bytes(), [b'a'..=b'z', b'0'..=b'9', b'a'..=b'z', b'0'..=b'9', ..])
        })
    }
}

fn read_score(unit: &str, number: &str) -> Option<Score> {
    match unit {
        "cp" => number.parse().ok().map(|cp: f64| Score::Value(cp / 100.0)),
        "mate" => number.parse().ok().map(Score::Mate),
        _ => None,
    }
}

fn synchronise(link: &mut Link, commands: &str) -> Result<(), Fault> {
    link.send(&format!("{commands}isready\n"))?;
    while link.line()? != "readyok" {}
    Ok(())
}

impl Client for Uci {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn greet(&mut self) -> Result<Greeting, Fault> {
        self.link.send("uci\n")?;
        let mut name = String::new();
        let mut options = Vec::new();
        loop {
            let line = self.link.line()?;
            // No real declaration is this long, and a flood of them must not fill memory.
            let words: Vec<&str> =
                line[..line.floor_char_boundary(2000)].split_whitespace().collect();
            match words[..] {
                ["uciok", ..] => break,
                ["id", "name", ref rest @ ..] => name = rest.join(" "),
                ["option", "name", ref rest @ ..] if options.len() < MAX_OPTIONS => {
                    let Some(option) = parse_option(rest) else { continue };
                    if rest.contains(&"button") {
                        self.buttons.push(option.name.clone());
                    }
                    options.push(option);
                }
                _ => {}
            }
        }
        let mut variant = String::new();
        if self.is_chess960 {
            OptionSpec::find(&options, CHESS960).map_err(|_| {
                Fault::protocol(format!("does not play Chess960: it has no option `{CHESS960}`"))
            })?;
            variant = format!("setoption name {CHESS960} value true\n");
        }
        synchronise(&mut self.link, &variant)?;
        Ok(Greeting { name, options: Some(options), ..Greeting::default() })
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        let mut options: Vec<_> = options.iter().collect();
        // Engines size their other tables by their threads.
        options.sort_by_key(|(name, _)| !name.eq_ignore_ascii_case("threads"));
        let mut commands = String::new();
        for (name, value) in options {
            if !self.buttons.iter().any(|button| button == name) {
                commands += &format!("setoption name {name} value {value}\n");
            } else if *value != Value::Flag(false) {
                commands += &format!("setoption name {name}\n");
            }
        }
        synchronise(&mut self.link, &commands)
    }
}

impl Player for Uci {
    fn new_game(&mut self, _: &Briefing, _: &Limit) -> Result<(), Fault> {
        self.command.clear();
        self.moves = 0;
        synchronise(&mut self.link, "ucinewgame\n")
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let record = request.situation.record;
        let command = &mut self.command;
        if command.is_empty() {
            *command = match &record.start {
                Some(fen) => format!("position fen {fen}"),
                None => "position startpos".to_owned(),
            };
        }
        for mv in &record.moves[self.moves..] {
            command.push_str(if self.moves == 0 { " moves " } else { " " });
            command.push_str(&mv.text);
            self.moves += 1;
        }
        let position_length = command.len();
        write_go(command, request).map_err(|error| Fault::Machine(error.to_string()))?;
        self.link.send(command)?;
        command.truncate(position_length);

        let mut thought = Thought::default();
        self.output.clear();
        loop {
            let line = self.link.line()?;
            if self.output.len() > MAX_OUTPUT_BYTES {
                self.output.clear();
            }
            self.output.extend([line, "\n"]);
            let mut words = line.split_ascii_whitespace();
            match words.next() {
                Some("info") => read_info(words, &mut thought),
                Some("bestmove") => {
                    return Ok(Decision {
                        choice: Some(words.next().unwrap_or_default().to_owned()),
                        thought,
                    });
                }
                _ => {}
            }
        }
    }

    fn is_responsive(&mut self) -> bool {
        synchronise(&mut self.link, "stop\n").is_ok()
    }

    fn uci_output(&self) -> Option<&str> {
        Some(&self.output)
    }
}

fn write_go(command: &mut String, request: &MoveRequest) -> std::fmt::Result {
    command.push_str("\ngo");
    let limit = &request.limit;
    if let Some(own) = limit.clock {
        // Engines expect both clocks, even where the opponent has none.
        let other = request.opponent_clock.unwrap_or(own);
        let [white, black] = if request.side == Side::First { [own, other] } else { [other, own] };
        write!(
            command,
            " wtime {} btime {}",
            white.remaining.as_millis(),
            black.remaining.as_millis()
        )?;
        write!(
            command,
            " winc {} binc {}",
            white.increment.as_millis(),
            black.increment.as_millis()
        )?;
        own.moves_to_go.map_or(Ok(()), |moves| write!(command, " movestogo {moves}"))?;
    }
    limit.move_time.map_or(Ok(()), |time| write!(command, " movetime {}", time.as_millis()))?;
    limit.depth.map_or(Ok(()), |depth| write!(command, " depth {depth}"))?;
    limit.nodes.map_or(Ok(()), |nodes| write!(command, " nodes {nodes}"))?;
    writeln!(command)
}

/// Keeps the last exact score of the best line, and the last node count of any.
pub(super) fn read_info<'a>(mut words: impl Iterator<Item = &'a str>, thought: &mut Thought) {
    let (mut depth, mut score, mut counts) = (None, None, true);
    while let Some(word) = words.next() {
        match word {
            "string" | "pv" | "refutation" | "currline" if score.is_some() || word == "string" => {
                break;
            }
            "depth" => depth = words.next().and_then(|word| word.parse().ok()),
            "nodes" => {
                thought.nodes = words.next().and_then(|word| word.parse().ok()).or(thought.nodes)
            }
            "cp" | "mate" => score = words.next().and_then(|number| read_score(word, number)),
            "multipv" => counts &= words.next() == Some("1"),
            "lowerbound" | "upperbound" => counts = false,
            _ => {}
        }
    }
    if counts && score.is_some() {
        (thought.score, thought.depth) = (score, depth.or(thought.depth));
    } else if thought.score.is_none() {
        thought.depth = depth.or(thought.depth);
    }
}

/// Reads what follows `option name`.
pub(super) fn parse_option(words: &[&str]) -> Option<OptionSpec> {
    let at = words.iter().position(|&word| word == "type").filter(|&at| at > 0)?;
    let (name, rest) = (words[..at].join(" "), words.get(at + 2..)?);
    let is_key = |word: &&str| matches!(*word, "default" | "min" | "max" | "var");
    let fields = |key: &'static str| {
        rest.chunk_by(move |_, next| !is_key(next))
            .filter(move |field| field[0] == key)
            .map(|field| field[1..].join(" "))
    };
    let number = |key| fields(key).next().and_then(|text| text.parse().ok());
    let real = |key| fields(key).next()?.parse().ok().filter(|real: &f64| real.is_finite());
    let is_fraction = |key| real(key).is_some() && fields(key).any(|text| text.contains('.'));
    let default = fields("default").next().filter(|text| text != "<empty>").unwrap_or_default();
    let (kind, default) = match words[at + 1] {
        "check" | "button" => (OptionKind::Flag, Value::Flag(default == "true")),
        // UCI has only whole numbers, but engines that are being tuned declare fractions too.
        "spin" if ["default", "min", "max"].into_iter().any(is_fraction) => {
            let range = real("min").unwrap_or(f64::MIN)..=real("max").unwrap_or(f64::MAX);
            (OptionKind::Real(range), Value::Real(real("default").unwrap_or(0.0)))
        }
        "spin" => {
            let range = number("min").unwrap_or(i64::MIN)..=number("max").unwrap_or(i64::MAX);
            (OptionKind::Integer(range), Value::Integer(number("default").unwrap_or(0)))
        }
        "combo" => (OptionKind::Choice(fields("var").collect()), Value::Text(default)),
        _ => (OptionKind::Text, Value::Text(default)),
    };
    Some(OptionSpec::new(&name, kind, default, ""))
}
