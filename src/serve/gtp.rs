//! The engine's side of GTP.

use std::time::Duration;

use joust_core::erased::Board;
use joust_core::text::printable;
use joust_core::{
    Clock, Invalid, Limit, Opening, OptionSpec, Options, Phase, Picture, Seed, Side, Turn, Value,
};

use super::{Served, Server};
use crate::protocol::gtp::CLEANUP;
use crate::system::panic::guarded;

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

/// For games whose stones can be set up, and taken off as dead.
const STONE_COMMANDS: &[&str] =
    &["fixed_handicap", "place_free_handicap", "set_free_handicap", "final_status_list", CLEANUP];

const PASS: &str = "pass";

#[derive(Default)]
pub(super) struct Gtp {
    /// The id of the command being answered.
    id: String,
    clocks: [Option<Clock>; 2],
    /// For `undo`, the game before each `play` or `genmove`: how many of its moves still stand,
    /// and the others.
    earlier: Vec<(usize, Vec<String>)>,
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
        let has_stones = served.rules.board(None)?.stones().is_some();
        let commands = [COMMANDS, if has_stones { STONE_COMMANDS } else { &[] }].concat();
        let mut known = commands.iter().copied().chain(options);
        match *words {
            ["protocol_version"] => return Ok("2".to_owned()),
            ["name"] => return Ok(served.name()),
            ["version"] => return Ok(crate::VERSION.to_owned()),
            ["list_commands"] => return Ok(known.collect::<Vec<_>>().join("\n")),
            ["known_command", name] => return Ok(known.any(|it| it == name).to_string()),
            ["showboard"] => return Ok(diagram(&*served.board()?)),
            ["final_score"] => return final_score(served),
            ["final_status_list", status] if has_stones => return status_list(served, status),
            ["genmove", colour] => return self.generate(served, side(colour)?, false),
            [CLEANUP, colour] if has_stones => return self.generate(served, side(colour)?, true),
            ["fixed_handicap" | "place_free_handicap", count] if has_stones => {
                let points = handicap_points(served, number(count)?)?;
                place_handicap(served, &points)?;
                return Ok(points.join(" "));
            }
            ["set_free_handicap", ref points @ ..] if has_stones => place_handicap(served, points)?,
            ["play", colour, mv] => self.play(served, side(colour)?, mv)?,
            ["undo"] => {
                let (kept, rest) = self.earlier.pop().ok_or_else(|| Invalid::new("cannot undo"))?;
                served.game.moves.splice(kept.., rest);
            }
            ["set_game", game] if game.eq_ignore_ascii_case(served.kind.info().name) => {}
            ["boardsize", size] => {
                drop_handicap(served)?;
                if served.rules.dialects().gtp.map(|it| it.board_size) != Some(number(size)?) {
                    let change = [("size", Value::Text(size.to_owned()))].into_iter().collect();
                    served.set_settings(&change).map_err(|_| Invalid::new("unacceptable size"))?;
                }
                self.clear(served);
            }
            ["clear_board"] => {
                drop_handicap(served)?;
                self.clear(served);
            }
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
            [name, ..] if commands.contains(&name) => return Err(Invalid::new("syntax error")),
            _ => return Err(Invalid::new("unknown command")),
        }
        Ok(String::new())
    }

    fn clear(&mut self, served: &mut Served) {
        served.new_game();
        self.earlier.clear();
    }

    /// Moves on to a game, so that `undo` comes back.
    fn advance(&mut self, served: &mut Served, game: Opening) -> Result<(), Invalid> {
        let now = &served.game.moves;
        let kept = now.iter().zip(&game.moves).take_while(|(old, new)| old == new).count();
        let rest = now[kept..].to_vec();
        served.go_to(game)?;
        self.earlier.push((kept, rest));
        Ok(())
    }

    fn play(&mut self, served: &mut Served, side: Side, mv: &str) -> Result<(), Invalid> {
        let mut game = turn_of(served, side)?.ok_or_else(|| Invalid::new("illegal move"))?;
        game.moves.push(mv.to_ascii_lowercase());
        self.advance(served, game).map_err(|_| Invalid::new("illegal move"))
    }

    fn generate(
        &mut self,
        served: &mut Served,
        side: Side,
        cleanup: bool,
    ) -> Result<String, Invalid> {
        let Some(mut game) = turn_of(served, side)? else {
            self.earlier.push((served.game.moves.len(), Vec::new()));
            return Ok(PASS.to_owned());
        };
        if cleanup && served.rules.open(&game)?.phase() == Phase::Play {
            game.moves.extend([PASS, PASS].map(str::to_owned));
        }
        let before = std::mem::replace(&mut served.game, game);
        let decision = served.think(Limit { clock: self.clocks[side.index()], ..Limit::default() });
        let mut game = std::mem::replace(&mut served.game, before);
        let Some(chosen) = decision?.choice else { return Ok("resign".to_owned()) };
        game.moves.push(chosen.clone());
        self.advance(served, game).map(|()| chosen)
    }
}

/// The game with a side to move, if it can be. The other side is taken to have passed where it
/// is their turn. Passes end no game of stones, since the controller may always play on.
fn turn_of(served: &Served, side: Side) -> Result<Option<Opening>, Invalid> {
    let turn = |game: &Opening| served.rules.open(game).map(|board| board.turn());
    let resume = |game: &mut Opening| {
        let stopped = served.rules.open(game).is_ok_and(|board| {
            matches!(board.turn(), Turn::Over(_)) && board.phase() == Phase::Cleanup
        });
        if stopped && game.moves.ends_with(&[PASS, PASS].map(str::to_owned)) {
            game.moves.truncate(game.moves.len() - 2);
        }
    };
    let (mut game, wanted) = (served.game.clone(), Turn::Seat(side.index()));
    resume(&mut game);
    if turn(&game)? != wanted {
        game.moves.push(PASS.to_owned());
        resume(&mut game);
    }
    Ok((turn(&game) == Ok(wanted)).then_some(game))
}

fn handicap(stones: u32) -> Options {
    Options::from_iter([("handicap", Value::Integer(stones.into()))])
}

/// A cleared board is empty, whatever handicap the command line gave.
fn drop_handicap(served: &mut Served) -> Result<(), Invalid> {
    let placed = served.rules.board(None)?.stones().is_some_and(|stones| !stones.is_empty());
    if placed { served.set_settings(&handicap(0)) } else { Ok(()) }
}

fn handicap_points(served: &Served, count: u32) -> Result<Vec<String>, Invalid> {
    let mut settings = served.settings.clone();
    handicap(count).iter().for_each(|(name, value)| settings.set(name, value.clone()));
    let rules = served.kind.configure(&settings).ok().filter(|_| count > 1);
    let stones = rules.and_then(|rules| rules.board(None).ok()?.stones());
    let stones = stones.ok_or_else(|| Invalid::new("invalid number of stones"))?;
    Ok(stones.into_iter().map(|(_, point)| point).collect())
}

fn place_handicap(served: &mut Served, points: &[impl AsRef<str>]) -> Result<(), Invalid> {
    if served.board()?.position() != served.rules.board(None)?.position() {
        return Err(Invalid::new("board not empty"));
    }
    let moves = points.iter().flat_map(|point| [PASS, point.as_ref()]).skip(1).map(str::to_owned);
    let game = Opening { start: None, moves: moves.collect() };
    let placed = served.rules.open(&game).ok().filter(|board| {
        points.len() > 1 && board.stones().is_some_and(|it| it.len() == points.len())
    });
    let start = placed.ok_or_else(|| Invalid::new("bad vertex list"))?.position();
    served.go_to(Opening { start: Some(start), moves: Vec::new() })
}

/// The stones that the bot holds to be dead, if it can tell.
fn dead_stones(served: &mut Served) -> Result<Option<Vec<String>>, Invalid> {
    let (board, bot) = (served.rules.open(&served.game)?, &mut served.bot);
    guarded(|| board.ask_dead_stones(bot, 0)).map_err(Invalid::new)
}

fn status_list(served: &mut Served, status: &str) -> Result<String, Invalid> {
    let dead = dead_stones(served)?.ok_or_else(|| Invalid::new("cannot tell"))?;
    let board = served.board()?;
    let points = match status {
        "dead" => dead,
        "alive" => {
            let cells = board.picture().map(|picture| stones_in(&picture)).unwrap_or_default();
            cells.into_iter().filter(|point| !dead.contains(point)).collect()
        }
        // Under area scoring, stones in seki count as any living stones do.
        "seki" => Vec::new(),
        _ => return Err(Invalid::new("syntax error")),
    };
    Ok(points.join(" "))
}

fn diagram(board: &dyn Board) -> String {
    let Some(Picture::Grid(grid)) = board.picture() else { return board.position() };
    let rows = grid.rows.iter().zip(grid.cells.chunks(grid.columns.len())).map(|(label, cells)| {
        let symbols = cells.iter().flat_map(|cell| [' ', cell.map_or('.', |piece| piece.symbol)]);
        format!("\n{label:>2}{}", String::from_iter(symbols))
    });
    format!("{}\n   {}{}", grid.caption, grid.columns.join(" "), String::from_iter(rows))
}

fn stones_in(picture: &Picture) -> Vec<String> {
    let Picture::Grid(grid) = picture else { return Vec::new() };
    let points =
        grid.rows.iter().flat_map(|row| grid.columns.iter().map(move |it| it.clone() + row));
    points.zip(&grid.cells).filter(|(_, cell)| cell.is_some()).map(|(point, _)| point).collect()
}

fn final_score(served: &mut Served) -> Result<String, Invalid> {
    let turn = served.board()?.turn();
    let outcome = match turn {
        Turn::Over(outcome) => Some(outcome),
        Turn::Seat(_) => {
            let dead = dead_stones(served)?;
            dead.and_then(|dead| served.board().ok()?.count(&dead)).map(|count| count.outcome)
        }
    };
    let outcome = outcome.ok_or_else(|| Invalid::new("cannot score"))?;
    let margin = outcome.margin.unwrap_or_default().abs();
    Ok(outcome
        .winner
        .map_or("0".to_owned(), |side| format!("{}+{margin}", ["B", "W"][side.index()])))
}
