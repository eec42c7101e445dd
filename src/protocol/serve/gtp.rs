//! The engine's side of GTP.

use std::time::Duration;

use joust_core::text::printable;
use joust_core::{Clock, Invalid, Limit, OptionSpec, Seed, Side, Turn, Value};

use super::{Served, Server};

const COMMANDS: &[&str] = &[
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "komi",
    "play",
    "genmove",
    "undo",
    "showboard",
    "final_score",
    "time_settings",
    "time_left",
    "set_random_seed",
    "set_game",
];

#[derive(Default)]
pub(super) struct Gtp {
    /// The id of the command being answered.
    id: String,
    clocks: [Option<Clock>; 2],
    /// The game's length before each `play` or `genmove`, for `undo`.
    lengths: Vec<usize>,
}

impl Server for Gtp {
    fn answer(&mut self, served: &mut Served, line: &str) -> Option<String> {
        let mut words: Vec<&str> =
            line.split('#').next().unwrap_or_default().split_whitespace().collect();
        let Some(first) = words.first() else { return Some(String::new()) };
        self.id =
            if first.parse::<u64>().is_ok() { words.remove(0).to_owned() } else { String::new() };
        (words != ["quit"]).then(|| match self.obey(served, &words) {
            Ok(text) => format!("={} {text}\n\n", self.id),
            Err(error) => format!("?{} {}\n\n", self.id, printable(&error.reason)),
        })
    }

    fn last_words(&self) -> String {
        format!("={} \n\n", self.id)
    }
}

fn side(colour: &str) -> Result<Side, Invalid> {
    match &*colour.to_ascii_lowercase() {
        "b" | "black" => Ok(Side::First),
        "w" | "white" => Ok(Side::Second),
        _ => Err(Invalid::new("syntax error")),
    }
}

fn number(text: &str) -> Result<u32, Invalid> {
    text.parse().map_err(|_| Invalid::new("syntax error"))
}

fn clock(seconds: u32, stones: u32) -> Clock {
    let remaining = Duration::from_secs(seconds.into());
    Clock { remaining, increment: Duration::ZERO, moves_to_go: Some(stones).filter(|&it| it > 0) }
}

impl Gtp {
    fn obey(&mut self, served: &mut Served, words: &[&str]) -> Result<String, Invalid> {
        let options = served.info.options.iter().map(|spec| spec.name.as_str());
        let mut known = COMMANDS.iter().copied().chain(options);
        match *words {
            ["protocol_version"] => return Ok("2".to_owned()),
            ["name"] => return Ok(served.name()),
            ["version"] => return Ok(crate::VERSION.to_owned()),
            ["list_commands"] => return Ok(known.collect::<Vec<_>>().join("\n")),
            ["known_command", name] => return Ok(known.any(|it| it == name).to_string()),
            ["showboard"] => return Ok(served.board()?.position()),
            ["final_score"] => return final_score(served),
            ["genmove", colour] => return self.generate(served, side(colour)?),
            ["play", colour, mv] => self.play(served, side(colour)?, mv)?,
            ["undo"] => served
                .game
                .moves
                .truncate(self.lengths.pop().ok_or_else(|| Invalid::new("cannot undo"))?),
            ["set_game", game] if game.eq_ignore_ascii_case(served.kind.info().name) => {}
            ["boardsize", size] => {
                if served.rules.dialects().gtp.map(|it| it.board_size) != Some(number(size)?) {
                    let change = [("size", Value::Text(size.to_owned()))].into_iter().collect();
                    served.set_settings(&change).map_err(|_| Invalid::new("unacceptable size"))?;
                }
                self.clear(served);
            }
            ["clear_board"] => self.clear(served),
            ["komi", komi] if served.rules.dialects().gtp.is_some_and(|it| it.komi.is_some()) => {
                served.set_settings(
                    &[("komi", Value::Text(komi.to_owned()))].into_iter().collect(),
                )?;
            }
            ["komi", _] => {}
            ["set_random_seed", seed] => {
                (served.seed, served.briefed) = (Seed(number(seed)?.into()), None)
            }
            ["time_settings", main, overtime, stones] => {
                self.clocks = [match [number(main)?, number(overtime)?, number(stones)?] {
                    [_, 1..=u32::MAX, 0] | [0, 0, _] => None,
                    [0, overtime, stones] => Some(clock(overtime, stones)),
                    [main, ..] => Some(clock(main, 0)),
                }; 2];
            }
            ["time_left", colour, seconds, stones] => {
                self.clocks[side(colour)?.index()] = Some(clock(number(seconds)?, number(stones)?));
            }
            [name, ref value @ ..] if OptionSpec::find(&served.info.options, name).is_ok() => {
                served.set_options([(name, Value::Text(value.join(" ")))])?;
            }
            [name, ..] if COMMANDS.contains(&name) => return Err(Invalid::new("syntax error")),
            _ => return Err(Invalid::new("unknown command")),
        }
        Ok(String::new())
    }

    fn clear(&mut self, served: &mut Served) {
        served.new_game();
        self.lengths.clear();
    }

    /// Plays a move. Where it is the other side's turn, that side is taken to have passed.
    fn play(&mut self, served: &mut Served, side: Side, mv: &str) -> Result<(), Invalid> {
        let mut game = served.game.clone();
        if served.board()?.turn() != Turn::Seat(side.index()) {
            game.moves.push("pass".to_owned());
        }
        game.moves.push(mv.to_owned());
        let length = served.game.moves.len();
        served.go_to(game).map_err(|_| Invalid::new("illegal move"))?;
        self.lengths.push(length);
        Ok(())
    }

    fn generate(&mut self, served: &mut Served, side: Side) -> Result<String, Invalid> {
        let length = served.game.moves.len();
        let turn = served.board()?.turn();
        let has_turn = turn == Turn::Seat(side.index()) || served.play("pass").is_ok();
        let mut mv = "pass".to_owned();
        if has_turn && served.board()?.turn() == Turn::Seat(side.index()) {
            let limit = Limit { clock: self.clocks[side.index()], ..Limit::default() };
            let Some(chosen) = served.think(limit)?.choice else { return Ok("resign".to_owned()) };
            served.play(&chosen)?;
            mv = chosen;
        }
        self.lengths.push(length);
        Ok(mv)
    }
}

fn final_score(served: &Served) -> Result<String, Invalid> {
    let Turn::Over(outcome) = served.board()?.turn() else {
        return Err(Invalid::new("cannot score"));
    };
    let margin = outcome.margin.unwrap_or_default().abs();
    Ok(outcome
        .winner
        .map_or("0".to_owned(), |side| format!("{}+{margin}", ["B", "W"][side.index()])))
}
