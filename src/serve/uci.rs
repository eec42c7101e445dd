//! The engine's side of UCI.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use joust_core::erased::Rules;
use joust_core::text::{printable, quoted};
use joust_core::{
    Clock, Decision, Effort, Invalid, Limit, Opening, OptionKind, OptionSpec, Score, Thought, Turn,
    Value,
};

use super::{Served, Server};

/// Set when no `stop` can come any more.
pub(super) static INPUT_ENDED: AtomicBool = AtomicBool::new(false);

pub(super) struct Uci;

impl Server for Uci {
    fn answer(&mut self, served: &mut Served, line: &str) -> Option<String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let complaint = |error: Invalid| format!("info string {}\n", printable(&error.to_string()));
        let silently =
            |outcome: Result<(), Invalid>| outcome.err().map(complaint).unwrap_or_default();
        Some(match words[..] {
            ["uci", ..] => {
                let options: String =
                    served.info.options.iter().map(|spec| declaration(spec, served)).collect();
                // The variant is set when it starts.
                let variant = if served.rules.capabilities().chess960 {
                    "option name UCI_Chess960 type check default true\n"
                } else {
                    ""
                };
                format!(
                    "id name {}\nid author the joust project\n{options}{variant}uciok\n",
                    served.name()
                )
            }
            ["isready", ..] => "readyok\n".to_owned(),
            ["ucinewgame", ..] => {
                served.new_game();
                String::new()
            }
            ["setoption", "name", "UCI_Chess960", "value", "true"]
                if served.rules.capabilities().chess960 =>
            {
                String::new()
            }
            ["setoption", "name", ref rest @ ..] => {
                let (name, value) = split_at_word(rest, "value");
                let value = if value == ["<empty>"] { String::new() } else { value.join(" ") };
                silently(served.set_options([(&*name.join(" "), Value::Text(value))]))
            }
            ["position", kind, ref rest @ ..] => {
                let (fen, moves) = split_at_word(rest, "moves");
                let game = played_on(&*served.rules, (kind == "fen").then(|| fen.join(" ")), moves);
                let outcome = game.and_then(|game| served.go_to(game));
                silently(served.follow(outcome))
            }
            ["go", ref rest @ ..] => {
                go(served, rest).unwrap_or_else(|error| complaint(error) + "bestmove 0000\n")
            }
            ["quit", ..] => return None,
            _ => String::new(),
        })
    }
}

fn split_at_word<'a>(words: &'a [&'a str], separator: &str) -> (&'a [&'a str], &'a [&'a str]) {
    let mut parts = words.splitn(2, |&word| word == separator);
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}

/// The game from its last draw on. In UCI a draw is for the other side to claim, so play may go on
/// after a repetition or fifty moves, where the rules here end it.
fn played_on(rules: &dyn Rules, start: Option<String>, moves: &[&str]) -> Result<Opening, Invalid> {
    let mut game = Opening { start, moves: Vec::new() };
    let mut board = rules.open(&game)?;
    for (number, mv) in (1..).zip(moves.iter().map(Some).chain([None])) {
        if matches!(board.turn(), Turn::Over(_)) {
            let position = board.position();
            let without_counts: Vec<&str> = position.split(' ').take(4).collect();
            let afresh =
                Opening { start: Some(without_counts.join(" ") + " 0 1"), moves: Vec::new() };
            if let Ok(open) = rules.open(&afresh) {
                (game, board) = (afresh, open);
            }
        }
        let Some(mv) = mv else { break };
        let refused = |error| Invalid::new(format!("move {number}, {}, is {error}", quoted(mv)));
        game.moves.push(board.play(mv, Effort::Unknown).map_err(refused)?);
    }
    Ok(game)
}

/// The bot's choice among the moves after `searchmoves`, or among all if none of those is legal.
fn decide(served: &mut Served, words: &[&str], limit: Limit) -> Result<Decision<String>, Invalid> {
    let (wanted, legal) = (split_at_word(words, "searchmoves").1, served.board()?.legal_moves());
    let is_wanted = |mv: &&String| wanted.iter().any(|word| word.eq_ignore_ascii_case(mv));
    let allowed: Vec<String> = legal.iter().filter(is_wanted).cloned().collect();
    if allowed.is_empty() || allowed.len() == legal.len() {
        return served.think(limit);
    }
    let mut ranked = served.rank(allowed, limit)?;
    let nodes = ranked.iter().filter_map(|(_, thought)| thought.nodes).reduce(u64::saturating_add);
    let (best, thought) = ranked.swap_remove(0);
    Ok(Decision { choice: Some(best), thought: Thought { nodes, ..thought } })
}

fn declaration(spec: &OptionSpec, served: &Served) -> String {
    let value = served.options.get(&spec.name).unwrap_or(&spec.default).to_string();
    let rest = match &spec.kind {
        OptionKind::Flag => format!("check default {value}"),
        OptionKind::Integer(range) => {
            format!("spin default {value} min {} max {}", range.start(), range.end())
        }
        OptionKind::Choice(words) => format!("combo default {value} var {}", words.join(" var ")),
        _ if value.is_empty() => "string default <empty>".to_owned(),
        _ => format!("string default {value}"),
    };
    format!("option name {} type {rest}\n", spec.name)
}

fn go(served: &mut Served, words: &[&str]) -> Result<String, Invalid> {
    let number = |key| {
        split_at_word(words, key).1.first()?.parse::<i64>().ok().map(|number| number.max(0) as u64)
    };
    let small = |key| number(key).map(|number| number.clamp(1, 1000) as u32);
    let time = |key| number(key).map(|ms| Duration::from_millis(ms.min(u32::MAX.into())));
    let [own_time, own_increment] =
        if served.board()?.turn() == Turn::Seat(0) { ["wtime", "winc"] } else { ["btime", "binc"] };
    let increment = time(own_increment).unwrap_or_default();
    let clock = time(own_time).map(|remaining| Clock {
        remaining,
        increment,
        moves_to_go: small("movestogo"),
    });
    let infinite = words.contains(&"infinite") || words.contains(&"ponder");
    let limit = Limit {
        depth: small("depth"),
        nodes: number("nodes").map(|nodes| nodes.max(1)),
        move_time: time("movetime"),
        clock,
    };

    let started = Instant::now();
    let decision = decide(served, words, limit)?;
    while infinite && !served.stop.load(Ordering::SeqCst) && !INPUT_ENDED.load(Ordering::SeqCst) {
        std::thread::sleep(Duration::from_millis(5));
    }
    // UCI cannot resign.
    let mv =
        decision.choice.or(served.board()?.legal_moves().into_iter().next()).unwrap_or_default();
    let figures = [
        decision.thought.depth.map(|depth| format!(" depth {depth}")),
        decision.thought.score.map(|score| match score {
            Score::Value(pawns) => format!(" score cp {}", (pawns * 100.0).round() as i64),
            Score::Mate(moves) => format!(" score mate {moves}"),
        }),
        decision.thought.nodes.map(|nodes| format!(" nodes {nodes}")),
    ];
    let figures: String = figures.into_iter().flatten().collect();
    Ok(format!("info{figures} time {} pv {mv}\nbestmove {mv}\n", started.elapsed().as_millis()))
}
