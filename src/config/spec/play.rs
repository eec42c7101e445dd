//! `game.play`: a referee that plays whole games, and what cannot be asked of one.

use std::path::Path;

use joust_core::Limit;
use joust_core::text::quoted;

use super::engine::Entry;
use crate::config::tree::{Node, keys};
use crate::error::Result;
use crate::plan::{EngineKind, Placeholders, Players, Program, Protocol, WholeGames};
use crate::system::words::counted;

/// The keys of `[game]` that are no settings of a referee.
pub(super) const KEYS: [&str; 5] = ["play", "players", "payoffs", "points_range", "varies"];

const NO_MOVES: &str = "the referee runs the players itself, so joust sees no moves";
/// The keys of a tournament that need joust to see the moves.
const MOVE_KEYS: &[&str] = &[
    "openings.plies",
    "referee.time_margin",
    "referee.move_limit",
    "referee.illegal_retries",
    "referee.retry_timeout",
    "referee.resign",
    "referee.draw",
    "referee.tablebases",
];
/// The keys of an engine that need joust to talk to it.
const PROTOCOL_KEYS: &[&str] = &[
    "protocol",
    "notation",
    "restart",
    "white_pov",
    "skip_invalid_options",
    "startup_timeout",
    "move_timeout",
];

/// What `[game]` says of a referee's game, since the referee itself is not asked.
pub(crate) struct Play {
    pub(crate) name: String,
    pub(crate) players: Players,
    pub(crate) whole_games: WholeGames,
}

/// Whether the tournament's games are played by a referee. Beside a rules program, `play` is a setting.
pub(super) fn is_refereed(root: &Node) -> bool {
    root.get("game.play").is_some() && root.first_of(&["game.kind", "game.command"]).is_none()
}

/// `referee` is the table that an engine with the referee's command and options would have.
pub(super) fn read(root: &Node, referee: &Node, program: &Program) -> Result<Play> {
    let game = checked(root)?;
    let players = players(&game)?;
    check_seats(&game, players.count)?;
    check_start(root, &game)?;
    for setting in referee.each("options") {
        let placeholder = format!("{{{}}}", setting.key);
        let reason = if Placeholders::in_argument(&placeholder).next().is_some() {
            format!(
                "{} is joust's to fill in, so no setting can have its name",
                quoted(&placeholder)
            )
        } else if !game.strings("play").iter().skip(1).any(|it| it.contains(&placeholder)) {
            format!("the referee gets a setting only where `play` has {}", quoted(&placeholder))
        } else {
            continue;
        };
        return Err(setting.refuse_key(reason));
    }
    refuse_what_needs_moves(root)?;
    let whole_games = WholeGames { varies: game.is_true("varies") };
    Ok(Play { name: game_name(program), players, whole_games })
}

/// `[game]`, with the keys that describe its seats in their own types.
pub(super) fn checked(root: &Node) -> Result<Node> {
    let mut game = root.require("game")?.clone();
    keys::REFEREED_GAME.check(&mut game)?;
    Ok(game)
}

pub(super) fn players(game: &Node) -> Result<Players> {
    Ok(Players {
        count: game.count("players").map_or(Players::default().count, |count| count as usize),
        payoffs: game.word("payoffs").unwrap_or_default(),
        points_range: game.get("points_range").map(points_range).transpose()?,
    })
}

fn points_range(given: &Node) -> Result<[f64; 2]> {
    let ends = given.children().iter().map(|end| end.value()?.as_number());
    match Vec::from_iter(ends)[..] {
        [Some(least), Some(most)] if least < most && (most - least).is_finite() => {
            Ok([least, most])
        }
        _ => Err(given.refuse("`points_range` must be the least and the most, as in [0, 100]")),
    }
}

/// Checks that the referee is given a player for each seat, and for no other.
fn check_seats(game: &Node, count: usize) -> Result<()> {
    let mut is_given = vec![false; count];
    for argument in game.each("play").iter().skip(1) {
        let text = argument.string();
        for (name, seat) in Placeholders::in_argument(&text) {
            match seat {
                Some(seat) if seat < count => is_given[seat] = true,
                Some(_) => {
                    let seats = counted(count, "seat");
                    return Err(argument.refuse(format!(
                        "there is no `{{{name}}}`: `game.players` gives {seats}, and the first is `{{player0}}`"
                    )));
                }
                None if name == "players" && text != "{players}" => {
                    return Err(argument.refuse(
                        "`{players}` becomes an argument for each seat, and so must stand alone; \
                         within a text, write `{player0}`, `{player1}` and so on",
                    ));
                }
                None if name == "players" => is_given.fill(true),
                None => {}
            }
        }
    }
    match is_given.iter().position(|is_given| !is_given) {
        Some(seat) => Err(game.refuse_at(
            "play",
            format!("the referee is not told of every player; its arguments need `{{players}}` or `{{player{seat}}}`"),
        )),
        None => Ok(()),
    }
}

/// Checks that there is a book if the referee takes a start, and only then.
fn check_start(root: &Node, game: &Node) -> Result<()> {
    let taking = game.each("play").iter().find(|it| it.string().contains("{start}"));
    let book = root.get("openings.file").filter(|it| !it.string().eq_ignore_ascii_case("none"));
    match (taking, book) {
        (Some(argument), None) => {
            Err(argument.refuse("`{start}` needs a book, in `openings.file`"))
        }
        (None, Some(book)) => {
            Err(book.refuse("the referee gets a book's line only where `game.play` has `{start}`"))
        }
        _ => Ok(()),
    }
}

fn refuse_what_needs_moves(root: &Node) -> Result<()> {
    refuse_limit(root)?;
    let random_moves = root.get("openings.random_moves").filter(|it| it.string() != "0");
    if let Some(stray) = root.first_of(MOVE_KEYS).or(random_moves) {
        let reason = format!("`{}` does not apply with `game.play`: {NO_MOVES}", stray.key);
        return Err(stray.refuse_key(reason));
    }
    match root.get("contest") {
        Some(contest) if contest.flag("sandbox") != Some(false) => Err(contest.refuse_key(
            "with `game.play` the referee starts the entrants, so joust cannot put them in its \
             sandbox; if you trust them, or the referee confines them, set `sandbox = false`",
        )),
        _ => Ok(()),
    }
}

fn refuse_limit(table: &Node) -> Result<()> {
    match table.get("limit").filter(|limit| !limit.children().is_empty()) {
        Some(limit) => Err(limit.refuse_key(format!(
            "with `game.play` {NO_MOVES} and can enforce no `limit`; give it to the referee or to \
             the engines as an argument"
        ))),
        None => Ok(()),
    }
}

/// Makes an engine a plain command line, and refuses the keys that it then has no use for.
pub(super) fn as_command_line(mut entry: Entry) -> Result<Entry> {
    let Entry { engine, node, .. } = &mut entry;
    let EngineKind::Outside(program) = &mut engine.kind else {
        let reason =
            "a referee starts its players from their command lines, so each needs a `command`";
        return Err(node.refuse_at("bot", reason));
    };
    refuse_limit(node)?;
    if let Some(stray) = node.first_of(PROTOCOL_KEYS) {
        return Err(stray.refuse_key(format!(
            "`{}` does not apply with `game.play`: only the referee talks to the engines",
            stray.key
        )));
    }
    program.protocol = Protocol::Plain;
    engine.limit = Limit::default();
    for option in node.each("options") {
        program.check_takes(&option.key).map_err(|reason| option.refuse_key(reason))?;
    }
    Ok(entry)
}

/// The game is named after its referee: the program, or the script that an interpreter is given.
fn game_name(program: &Program) -> String {
    let script = program.arguments.iter().find(|it| !it.starts_with('-'));
    let script = script.filter(|it| program.is_interpreter() && !it.contains(['{', ' ']));
    let path = script.map_or(program.path.as_path(), Path::new);
    let is_module = program.arguments.first().is_some_and(|flag| flag == "-m");
    let name = if is_module { path.extension().or(path.file_name()) } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}
