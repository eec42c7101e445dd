//! The engine's side of GTP.

use std::sync::Arc;
use std::time::Duration;

use joust_core::erased::{Board, Rules};
use joust_core::text::printable;
use joust_core::{
    Clock, Invalid, Limit, Opening, OptionSpec, Options, Picture, Question, Seed, Side, Turn,
    Value, gtp,
};

use super::{Served, Server};
use crate::system::panic::catch_panic;
use crate::system::time::parse_scaled;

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
    "joust-limit",
];

const PASS: &str = "pass";

#[derive(Default)]
pub(super) struct Gtp {
    /// The id of the command being answered.
    id: String,
    clocks: [Option<Clock>; 2],
    /// What `joust-limit` has set, which plain GTP has no words for.
    limit: Limit,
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
        (words != ["quit"]).then(|| match self.handle(served, &words) {
            Ok(text) => format!("={} {text}\n\n", self.id),
            Err(error) => format!("?{} {}\n\n", self.id, printable(&error.reason)),
        })
    }

    fn quit_reply(&self) -> String {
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

fn number<T: std::str::FromStr>(text: &str) -> Result<T, Invalid> {
    text.parse().map_err(|_| Invalid::new("syntax error"))
}

fn clock(seconds: u32, moves: u32) -> Clock {
    let remaining = Duration::from_secs(seconds.into());
    Clock {
        remaining,
        increment: Duration::ZERO,
        moves_to_go: Some(moves).filter(|&moves| moves > 0),
    }
}

impl Gtp {
    fn handle(&mut self, served: &mut Served, words: &[&str]) -> Result<String, Invalid> {
        let options = served.info.options.iter().map(|spec| spec.name.as_str());
        let extension = served.rules.gtp_extension();
        let own = extension.commands(&*served.rules);
        let commands = [COMMANDS, own].concat();
        let mut known = commands.iter().copied().chain(options);
        match *words {
            ["protocol_version"] => return Ok("2".to_owned()),
            ["name"] => return Ok(served.name()),
            ["version"] => return Ok(crate::VERSION.to_owned()),
            ["list_commands"] => return Ok(known.collect::<Vec<_>>().join("\n")),
            ["known_command", name] => return Ok(known.any(|command| command == name).to_string()),
            ["showboard"] => return Ok(diagram(&*served.board()?)),
            ["final_score"] => return final_score(served),
            ["genmove", colour] => return self.generate(served, side(colour)?, "genmove"),
            [name, colour]
                if own.contains(&name)
                    && extension.moves_before(name, &*served.rules.board(None)?).is_some() =>
            {
                return self.generate(served, side(colour)?, name);
            }
            [name, ..] if own.contains(&name) => return extension.execute(served, words),
            ["play", colour, mv] => self.play(served, side(colour)?, mv)?,
            ["undo"] => {
                let (kept, rest) = self.earlier.pop().ok_or_else(|| Invalid::new("cannot undo"))?;
                served.game.moves.splice(kept.., rest);
            }
            ["set_game", game] if game.eq_ignore_ascii_case(served.kind.info().name) => {}
            ["boardsize", size] => {
                extension.clear(served)?;
                if served.rules.dialects().gtp.map(|dialect| dialect.board_size)
                    != Some(number(size)?)
                {
                    let change = [("size", Value::Text(size.to_owned()))].into_iter().collect();
                    served.set_settings(&change).map_err(|_| Invalid::new("unacceptable size"))?;
                }
                self.clear(served);
            }
            ["clear_board"] => {
                extension.clear(served)?;
                self.clear(served);
            }
            ["komi", komi]
                if served.rules.dialects().gtp.is_some_and(|dialect| dialect.komi.is_some()) =>
            {
                served.set_settings(
                    &[("komi", Value::Text(komi.to_owned()))].into_iter().collect(),
                )?;
            }
            ["komi", _] => {}
            ["joust-limit", "nodes", nodes] => {
                self.limit.nodes = Some(number::<u64>(nodes)?.max(1))
            }
            ["joust-limit", "depth", depth] => {
                self.limit.depth = Some(number::<u32>(depth)?.clamp(1, 1000))
            }
            ["joust-limit", "move_time", seconds] => {
                self.limit.move_time =
                    Some(parse_scaled(seconds, 1.0).ok_or_else(|| Invalid::new("syntax error"))?);
            }
            ["set_random_seed", seed] => {
                (served.seed, served.briefed) = (Seed(number(seed)?), None)
            }
            ["time_settings", main, overtime, moves] => {
                self.clocks = [match [number(main)?, number(overtime)?, number(moves)?] {
                    [_, 1..=u32::MAX, 0] | [0, 0, _] => None,
                    [0, overtime, moves] => Some(clock(overtime, moves)),
                    [main, ..] => Some(clock(main, 0)),
                }; 2];
            }
            ["time_left", colour, seconds, moves] => {
                self.clocks[side(colour)?.index()] = Some(clock(number(seconds)?, number(moves)?));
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
        command: &str,
    ) -> Result<String, Invalid> {
        let Some(mut game) = turn_of(served, side)? else {
            self.earlier.push((served.game.moves.len(), Vec::new()));
            return Ok(PASS.to_owned());
        };
        let shown = served.rules.gtp_extension().moves_before(command, &*served.rules.open(&game)?);
        game.moves.extend(shown.unwrap_or_default());
        let before = std::mem::replace(&mut served.game, game);
        let decision = served.think(Limit { clock: self.clocks[side.index()], ..self.limit });
        let mut game = std::mem::replace(&mut served.game, before);
        let Some(chosen) = decision?.choice else { return Ok("resign".to_owned()) };
        game.moves.push(chosen.clone());
        self.advance(served, game).map(|()| chosen)
    }
}

/// The game with a side to move, if it can be. The other side is taken to have passed where it
/// is their turn.
fn turn_of(served: &Served, side: Side) -> Result<Option<Opening>, Invalid> {
    let turn = |game: &Opening| served.rules.open(game).map(|board| board.turn());
    let resume = |game: &mut Opening| served.rules.gtp_extension().reopen(&*served.rules, game);
    let (mut game, wanted) = (served.game.clone(), Turn::Seat(side.index()));
    resume(&mut game);
    if turn(&game)? != wanted {
        game.moves.push(PASS.to_owned());
        resume(&mut game);
    }
    Ok((turn(&game) == Ok(wanted)).then_some(game))
}

impl gtp::Served for Served<'_> {
    fn rules_with(&self, changes: &Options) -> Result<Arc<dyn Rules>, Invalid> {
        self.kind.configure(&self.settings_with(changes))
    }

    fn rules(&self) -> Arc<dyn Rules> {
        Arc::clone(&self.rules)
    }

    fn change_settings(&mut self, changes: &Options) -> Result<(), Invalid> {
        self.set_settings(changes)
    }

    fn game(&self) -> &Opening {
        &self.game
    }

    fn set_game(&mut self, game: Opening) -> Result<(), Invalid> {
        self.go_to(game)
    }

    fn answer(&mut self, question: &Question) -> Result<Option<Vec<String>>, Invalid> {
        let (board, bot) = (self.rules.open(&self.game)?, &mut self.bot);
        catch_panic(|| board.ask_question(bot, 0, question)).map_err(Invalid::from)
    }
}

fn diagram(board: &dyn Board) -> String {
    let Some(Picture::Grid(grid)) = board.picture() else { return board.position() };
    let rows = grid.rows.iter().zip(grid.cells.chunks(grid.columns.len())).map(|(label, cells)| {
        let symbols = cells.iter().flat_map(|cell| [' ', cell.map_or('.', |piece| piece.symbol)]);
        format!("\n{label:>2}{}", String::from_iter(symbols))
    });
    format!("{}\n   {}{}", grid.caption, grid.columns.join(" "), String::from_iter(rows))
}

fn final_score(served: &mut Served) -> Result<String, Invalid> {
    let turn = served.board()?.turn();
    let outcome = match turn {
        Turn::Over(outcome) => Some(outcome),
        Turn::Seat(_) => served.rules.gtp_extension().score(served)?,
    };
    let outcome = outcome.ok_or_else(|| Invalid::new("cannot score"))?;
    let margin = outcome.margin.unwrap_or_default().abs();
    Ok(gtp::format_score(outcome.winner.map_or(0.0, |side| [margin, -margin][side.index()])))
}
