//! The harness's side of UCI, and of its dialects USI, UAI and UCCI.

pub(super) mod dialect;
mod go;
mod info;

use std::time::Duration;

use joust_core::text::quoted;
use joust_core::{Briefing, Decision, Limit, OptionKind, OptionSpec, Options, Thought, Value};

use self::dialect::Dialect;
pub(crate) use self::info::Info;
pub(super) use self::info::read_info;
use super::link::Link;
use super::{Client, Greeting};
use crate::job::PlayedSeat;
use crate::plan::{Notation, Program, Protocol};
use crate::player::{Fault, MoveRequest, Player, Situation};

const MAX_OPTIONS: usize = 10_000;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const CHESS960: &str = "UCI_Chess960";
/// The names of the option that chooses the game.
const VARIANT: [&str; 2] = ["UCI_Variant", "USI_Variant"];
const MILLISECONDS: &str = "usemillisec";
const NEW_GAME_BUTTON: &str = "newgame";

pub(super) struct Uci {
    link: Link,
    dialect: Dialect,
    notation: Option<Notation>,
    buttons: Vec<String>,
    /// The `position` command so far, which grows with the game, and the moves that it holds.
    command: String,
    moves: usize,
    is_chess960: bool,
    /// The lines of the last search, or the later ones of a flood.
    output: String,
}

impl Uci {
    pub(super) fn new(link: Link, program: &Program, is_chess960: bool) -> Self {
        Self {
            link,
            dialect: Dialect::of(program.protocol),
            notation: program.notation.clone(),
            buttons: Vec::new(),
            command: String::new(),
            moves: 0,
            is_chess960,
            output: String::new(),
        }
    }

    /// The command that sets an option, or that presses a button.
    fn option_command(&self, name: &str, value: Option<&dyn std::fmt::Display>) -> String {
        let [before, between] = self.dialect.option_words;
        match value {
            Some(value) => format!("setoption {before}{name}{between}{value}\n"),
            None => format!("setoption {before}{name}\n"),
        }
    }

    /// Greets the engine, and gives its name and its options.
    fn read_declarations(&mut self) -> Result<(String, Vec<OptionSpec>), Fault> {
        let Dialect { greeting, option_words: [before_name, _], .. } = self.dialect;
        self.link.send(&format!("{greeting}\n"))?;
        let mut name = String::new();
        let mut options = Vec::new();
        loop {
            let line = self.link.line()?;
            // No real declaration is this long, and a flood of them must not fill memory.
            let words: Vec<&str> =
                line[..line.floor_char_boundary(2000)].split_whitespace().collect();
            let declaration = match words[..] {
                [first, ..] if first.strip_suffix("ok") == Some(greeting) => break,
                ["id", "name", ref rest @ ..] => {
                    name = rest.join(" ");
                    continue;
                }
                ["option", "name", ref rest @ ..] => rest,
                ["option", ref rest @ ..] if before_name.is_empty() => rest,
                _ => continue,
            };
            if let Some(option) = parse_option(declaration).filter(|_| options.len() < MAX_OPTIONS)
            {
                if declaration.contains(&"button") {
                    self.buttons.push(option.name.clone());
                }
                options.push(option);
            }
        }
        for implied in self.dialect.implied_options {
            let implied = parse_option(&Vec::from_iter(implied.split(' ')));
            options.extend(implied.filter(|it| OptionSpec::find(&options, &it.name).is_err()));
        }
        Ok((name, options))
    }

    /// The command that tells the engine which game it plays, if it needs one and has one.
    fn variant_command(
        &self,
        options: &[OptionSpec],
        remarks: &mut Vec<String>,
    ) -> Result<String, Fault> {
        if self.is_chess960 {
            OptionSpec::find(options, CHESS960).map_err(|_| {
                Fault::protocol(format!("does not play Chess960: it has no option `{CHESS960}`"))
            })?;
            return Ok(self.option_command(CHESS960, Some(&true)));
        }
        let Some(Notation { name, variant: Some(variant), .. }) = &self.notation else {
            return Ok(String::new());
        };
        let is_own_game = variant == Dialect::of(*name).own_game;
        let game = quoted(variant);
        let Some(option) = VARIANT.iter().find_map(|name| OptionSpec::find(options, name).ok())
        else {
            if !is_own_game {
                remarks.push(format!(
                    "has no option `{}`, and so is taken to play {game} without being told",
                    VARIANT[0]
                ));
            }
            return Ok(String::new());
        };
        match option.check(&Value::Text(variant.clone())) {
            Ok(value) => Ok(self.option_command(&option.name, Some(&value))),
            // It may have another name for that, such as `standard`.
            Err(_) if is_own_game && *name == Protocol::Uci => Ok(String::new()),
            Err(_) => Err(Fault::protocol(format!(
                "does not play {game}: that is not among the values of its `{}`",
                option.name
            ))),
        }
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
        let (name, options) = self.read_declarations()?;
        self.dialect = self.dialect.as_spoken_by(&name);
        let mut remarks = Vec::new();
        let mut commands = self.variant_command(&options, &mut remarks)?;
        if OptionSpec::find(&options, MILLISECONDS).is_ok() {
            self.dialect.counts_seconds = false;
            commands += &self.option_command(MILLISECONDS, Some(&true));
        }
        if self.dialect.loads_when_asked_if_ready {
            self.link.send(&commands)?;
        } else {
            synchronise(&mut self.link, &commands)?;
        }
        Ok(Greeting {
            name,
            options: Some(options),
            shortest_overtime: Duration::from_secs(self.dialect.counts_seconds.into()),
            remarks,
            ..Greeting::default()
        })
    }

    fn check_limit(&self, limit: &Limit) -> Result<(), &'static str> {
        let Limit { depth, nodes, move_time, clock } = limit;
        let given = [depth.is_some(), nodes.is_some(), move_time.is_some(), clock.is_some()];
        if self.dialect.has_one_limit && given.into_iter().filter(|&it| it).count() > 1 {
            return Err(
                "speaks UCCI, which can limit only one of `depth`, `nodes`, `move_time` and `clock`",
            );
        }
        let increment = clock.map(|clock| clock.increment).filter(|time| !time.is_zero());
        let is_short = move_time.iter().chain(&increment).any(|time| time.as_secs() == 0);
        if self.dialect.counts_seconds && is_short {
            return Err(
                "lacks the option `usemillisec`, and so cannot be told of less than a second",
            );
        }
        Ok(())
    }

    fn set_options(&mut self, options: &Options) -> Result<(), Fault> {
        let mut options: Vec<_> = options.iter().collect();
        // Engines size their other tables by their threads.
        options.sort_by_key(|(name, _)| !name.eq_ignore_ascii_case("threads"));
        let mut commands = String::new();
        for (name, value) in options {
            if name.eq_ignore_ascii_case(MILLISECONDS) {
                self.dialect.counts_seconds = *value == Value::Flag(false);
            }
            if !self.buttons.iter().any(|button| button == name) {
                commands += &self.option_command(name, Some(value));
            } else if *value != Value::Flag(false) {
                commands += &self.option_command(name, None);
            }
        }
        synchronise(&mut self.link, &commands)
    }
}

impl Player for Uci {
    fn new_game(&mut self, _: &Briefing, _: &Limit) -> Result<(), Fault> {
        self.command.clear();
        self.moves = 0;
        let [before, after] = self.dialect.new_game;
        if self.dialect.new_game == [""; 2] && self.buttons.iter().any(|it| it == NEW_GAME_BUTTON) {
            self.link.send(&self.option_command(NEW_GAME_BUTTON, None))?;
        }
        synchronise(&mut self.link, before)?;
        self.link.send(after)
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault> {
        let record = request.situation.record;
        let command = &mut self.command;
        if command.is_empty() {
            *command = match &record.start {
                Some(fen) => format!("position {} {fen}", self.dialect.position),
                None => "position startpos".to_owned(),
            };
        }
        for mv in &record.moves[self.moves..] {
            command.push_str(if self.moves == 0 { " moves " } else { " " });
            command.push_str(&mv.text);
            self.moves += 1;
        }
        let position_length = command.len();
        go::write(command, request, &self.dialect)
            .map_err(|error| Fault::Machine(error.to_string()))?;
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
                Some("info") => read_info(words, &mut thought, &self.dialect),
                Some("bestmove") => {
                    let resigns = self.dialect.may_resign && words.clone().any(|it| it == "resign");
                    let text = words.next().unwrap_or_default();
                    return Ok(Decision { choice: (!resigns).then(|| text.to_owned()), thought });
                }
                Some("nobestmove") => {
                    return Err(Fault::protocol(
                        "answered `nobestmove` in a game that is not over",
                    ));
                }
                _ => {}
            }
        }
    }

    fn is_responsive(&mut self) -> bool {
        synchronise(&mut self.link, "stop\n").is_ok()
    }

    fn game_over(&mut self, _: &Situation, seat: &PlayedSeat) -> Result<(), Fault> {
        if !self.dialect.is_told_result {
            return Ok(());
        }
        self.link.send(match seat.score {
            1.0 => "gameover win\n",
            0.0 => "gameover lose\n",
            _ => "gameover draw\n",
        })
    }

    fn uci_output(&self) -> Option<&str> {
        Some(&self.output)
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
