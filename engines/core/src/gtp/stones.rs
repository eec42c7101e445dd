//! GTP's commands for handicaps and counting, for any game with [`crate::Game::stones`],
//! [`crate::Game::phase`] and [`crate::Game::count`].

use super::{Extension, Served, SetUp, standard_set_up};
use crate::erased::{Board, Rules};
use crate::{
    Invalid, Opening, OptionSpec, Options, Outcome, Phase, Picture, Question, Side, Turn, Value,
};

/// Like `genmove`, but the engine may not pass while it sees dead stones of its opponent's.
const CLEANUP: &str = "kgs-genmove_cleanup";
/// The last two are for a game with the shorthand [`RULES`] among its settings.
const COMMANDS: &[&str] = &[
    "fixed_handicap",
    "place_free_handicap",
    "set_free_handicap",
    "final_status_list",
    CLEANUP,
    "kgs-rules",
    "joust-rules",
];
const RULES: &str = "rules";
const PASS: &str = "pass";

pub(crate) struct Stones;

impl Extension for Stones {
    fn set_up(&self, rules: &dyn Rules, start: Option<&str>) -> Option<SetUp> {
        let board = rules.board(start).ok()?;
        let Some(stones) = board.stones() else { return standard_set_up(rules, start) };
        // Some engines take two moves in a row only as a handicap.
        let is_handicap = board.turn() == Turn::Seat(1)
            && stones.len() > 1
            && stones.iter().all(|(side, _)| *side == Side::First);
        let points: Vec<&str> = stones.iter().map(|(_, point)| point.as_str()).collect();
        let command = is_handicap.then(|| format!("set_free_handicap {}", points.join(" ")));
        Some(SetUp::new(command, stones))
    }

    fn move_command(&self, board: &dyn Board) -> Option<&'static str> {
        (board.phase() != Phase::Play).then_some(CLEANUP)
    }

    fn commands(&self, rules: &dyn Rules) -> &'static [&'static str] {
        match rules.board(None).is_ok_and(|board| board.stones().is_some()) {
            true if OptionSpec::find(&rules.info().settings, RULES).is_ok() => COMMANDS,
            true => &COMMANDS[..COMMANDS.len() - 2],
            false => &[],
        }
    }

    fn execute(&self, served: &mut dyn Served, words: &[&str]) -> Result<String, Invalid> {
        match *words {
            ["final_status_list", status] => status_list(served, status),
            ["kgs-rules", name] => {
                let rules = served.rules();
                let shorthand = OptionSpec::find(&rules.info().settings, RULES)?;
                let changes = shorthand.meaning(&Value::Text(name.replace('_', "-")));
                let changes = changes.ok_or_else(|| Invalid::new("unknown rules"))?;
                served.change_settings(changes).map(|()| String::new())
            }
            ["joust-rules", ref settings @ ..] => {
                let change = |text: &&str| {
                    let (name, value) = text.split_once('=').filter(|(name, _)| *name != RULES)?;
                    Some((name.to_owned(), Value::Text(value.to_owned())))
                };
                let changes: Option<Options> = settings.iter().map(change).collect();
                let changes = changes.ok_or_else(|| Invalid::new("syntax error"))?;
                served.change_settings(&changes).map(|()| String::new())
            }
            ["fixed_handicap" | "place_free_handicap", count] => {
                let count = count.parse().map_err(|_| Invalid::new("syntax error"))?;
                let points = handicap_points(served, count)?;
                place_handicap(served, &points).map(|()| points.join(" "))
            }
            ["set_free_handicap", ref points @ ..] => {
                place_handicap(served, points).map(|()| String::new())
            }
            _ => Err(Invalid::new("syntax error")),
        }
    }

    fn moves_before(&self, command: &str, board: &dyn Board) -> Option<Vec<String>> {
        let passes = if board.phase() == Phase::Play { 2 } else { 0 };
        (command == CLEANUP).then(|| vec![PASS.to_owned(); passes])
    }

    /// A cleared board is empty, whatever handicap the command line gave.
    fn clear(&self, served: &mut dyn Served) -> Result<(), Invalid> {
        let placed = served.rules().board(None)?.stones().is_some_and(|stones| !stones.is_empty());
        if placed { served.change_settings(&handicap(0)) } else { Ok(()) }
    }

    fn reopen(&self, rules: &dyn Rules, game: &mut Opening) {
        let stopped = rules.open(game).is_ok_and(|board| {
            matches!(board.turn(), Turn::Over(_)) && board.phase() == Phase::Cleanup
        });
        if stopped && game.moves.ends_with(&[PASS, PASS].map(str::to_owned)) {
            game.moves.truncate(game.moves.len() - 2);
        }
    }

    fn score(&self, served: &mut dyn Served) -> Result<Option<Outcome>, Invalid> {
        let Some(dead) = served.answer(&Question::DEAD_STONES)? else { return Ok(None) };
        Ok(served.rules().open(served.game())?.settle(&dead).map(|settled| settled.outcome))
    }
}

fn handicap(stones: u32) -> Options {
    Options::from_iter([("handicap", Value::Integer(stones.into()))])
}

fn handicap_points(served: &dyn Served, count: u32) -> Result<Vec<String>, Invalid> {
    let rules = served.rules_with(&handicap(count)).ok().filter(|_| count > 1);
    let stones = rules.and_then(|rules| rules.board(None).ok()?.stones());
    let stones = stones.ok_or_else(|| Invalid::new("invalid number of stones"))?;
    Ok(stones.into_iter().map(|(_, point)| point).collect())
}

fn place_handicap(served: &mut dyn Served, points: &[impl AsRef<str>]) -> Result<(), Invalid> {
    let rules = served.rules();
    if rules.open(served.game())?.position() != rules.board(None)?.position() {
        return Err(Invalid::new("board not empty"));
    }
    let moves = points.iter().flat_map(|point| [PASS, point.as_ref()]).skip(1).map(str::to_owned);
    let game = Opening { start: None, moves: moves.collect() };
    let placed = rules.open(&game).ok().filter(|board| {
        points.len() > 1 && board.stones().is_some_and(|stones| stones.len() == points.len())
    });
    let start = placed.ok_or_else(|| Invalid::new("bad vertex list"))?.position();
    served.set_game(Opening { start: Some(start), moves: Vec::new() })
}

fn status_list(served: &mut dyn Served, status: &str) -> Result<String, Invalid> {
    let dead = served.answer(&Question::DEAD_STONES)?.ok_or_else(|| Invalid::new("cannot tell"))?;
    let points = match status {
        "dead" => dead,
        "alive" => {
            let picture = served.rules().open(served.game())?.picture();
            picture.iter().flat_map(occupied_points).filter(|point| !dead.contains(point)).collect()
        }
        // Stones in seki are listed as alive, as GTP allows.
        "seki" => Vec::new(),
        _ => return Err(Invalid::new("syntax error")),
    };
    Ok(points.join(" "))
}

fn occupied_points(picture: &Picture) -> Vec<String> {
    let Picture::Grid(grid) = picture else { return Vec::new() };
    let points = grid
        .rows
        .iter()
        .flat_map(|row| grid.columns.iter().map(move |column| column.clone() + row));
    points.zip(&grid.cells).filter(|(_, cell)| cell.is_some()).map(|(point, _)| point).collect()
}
