//! Recovers data from the words in which formats 1 and 2 stored it. No other code reads them.

use joust_core::{GameRecord, Termination};

use crate::job::{Cause, Forfeit, ForfeitCause, MoveInfo};

/// What follows the rule in the reason of a game whose players did not agree on its end.
const DISPUTES: [&str; 3] = [" did not list ", " listed `", "the engines disagreed on "];

/// What ended a game, given its players, its termination and its reason.
pub(in crate::store) fn cause(record: &GameRecord) -> Cause {
    let reason = record.reason.as_str();
    match record.termination {
        Termination::Normal => normal_ending(reason),
        Termination::Resign if reason.ends_with(" was withdrawn") => Cause::Walkover,
        Termination::Resign => Cause::Resignation,
        Termination::Adjudicated if reason.starts_with("tablebases") => Cause::Tablebases,
        Termination::Adjudicated => Cause::Scores,
        Termination::MoveLimit => Cause::MoveLimit,
        _ => Cause::Forfeit(forfeit(record)),
    }
}

/// Reads `RULE`, `RULE; DISPUTE` or `RULE; CLAIM: ANSWER`.
fn normal_ending(reason: &str) -> Cause {
    let Some((rule, rest)) = reason.split_once("; ") else { return Cause::Rule(reason.to_owned()) };
    if DISPUTES.iter().any(|words| rest.contains(words)) {
        return Cause::Rule(rule.to_owned());
    }
    match rest.rsplit_once(": ") {
        Some((_, "none")) => Cause::Agreement(Vec::new()),
        Some((_, answer)) => Cause::Agreement(answer.split(' ').map(str::to_owned).collect()),
        None => Cause::Rule(reason.to_owned()),
    }
}

/// Reads `PLAYER MESSAGE | stderr: LINE | stderr: LINE`.
fn forfeit(record: &GameRecord) -> Forfeit {
    let reason = record.reason.as_str();
    let reason = reason.strip_suffix("; a draw, as its opponent has too little to win with");
    let reason = reason.unwrap_or(&record.reason);
    // One name may begin with the other, and the score of a draw does not say whose fault it was.
    let after_name = |name: &String| reason.strip_prefix(name.as_str())?.strip_prefix(' ');
    let text = record.players.iter().filter_map(after_name).min_by_key(|text| text.len());

    let mut parts = text.unwrap_or(reason).split(" | stderr: ").map(str::to_owned);
    let message = parts.next().unwrap_or_default();
    let played = message.strip_prefix("played `").and_then(|rest| rest.split_once("`, which is "));
    let cause = match (record.termination, played) {
        (Termination::Time, _) if message.contains("`startup_timeout`") => ForfeitCause::Stall,
        (Termination::Time, _) => ForfeitCause::Time,
        (Termination::Illegal, _) => {
            ForfeitCause::IllegalMove(played.unwrap_or_default().0.to_owned())
        }
        (Termination::Protocol, Some((text, _))) => ForfeitCause::GarbledMove(text.to_owned()),
        (Termination::Protocol, None) => ForfeitCause::Protocol,
        _ => ForfeitCause::Crash,
    };
    Forfeit { cause, message, stderr: parts.collect() }
}

/// Finds the last line of standard error in the reason why an entrant could not start.
pub(super) fn last_words(reason: &str) -> Option<&str> {
    reason.lines().rev().find_map(|line| line.strip_prefix("stderr: "))
}

/// Reads a move's remark, such as `tl=1.250s, n=300, pv="e2e4 e7e5", line="info string hello"`.
pub(in crate::store) fn move_info(remark: &str) -> MoveInfo {
    let mut info = MoveInfo::default();
    // The engine's own words may hold commas and quotes, so they are taken out first.
    let (fields, lines) = remark.split_once("line=\"").unzip();
    if let Some(lines) = lines {
        let lines = lines.strip_suffix('"').unwrap_or(lines);
        info.lines = lines.split("\", line=\"").map(str::to_owned).collect();
    }
    let fields = fields.unwrap_or(remark);
    let (before, rest) = fields.split_once("pv=\"").unzip();
    // A very long variation was cut off before its closing quote.
    let (pv, after) = rest.map(|rest| rest.rsplit_once('"').unwrap_or((rest, ""))).unzip();
    info.pv = pv.map(|moves| moves.split_whitespace().map(str::to_owned).collect());

    let fields = before.unwrap_or(fields).split(", ").chain(after.unwrap_or_default().split(", "));
    for (name, value) in fields.filter_map(|field| field.split_once('=')) {
        match name {
            "tl" => info.time_left = value.trim_end_matches('s').parse().ok(),
            "latency" => info.latency = value.trim_end_matches('s').parse().ok(),
            "n" => info.nodes = value.parse().ok(),
            "sd" => info.seldepth = value.parse().ok(),
            "nps" => info.nps = value.parse().ok(),
            "hashfull" => info.hashfull = value.parse().ok(),
            "tbhits" => info.tbhits = value.parse().ok(),
            "winrate" => info.winrate = value.parse().ok(),
            _ => {
                let side = name.strip_suffix("_counts").map(str::to_owned);
                info.own_counts.extend(side.zip(joust_core::gtp::parse_score(value)));
            }
        }
    }
    info
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause_of(termination: Termination, reason: &str) -> Cause {
        let players = ["a".to_owned(), "a b".to_owned()];
        let record =
            GameRecord { players, termination, reason: reason.to_owned(), ..GameRecord::default() };
        let cause = cause(&record);
        assert_eq!(cause.termination(), termination);
        cause
    }

    fn strings(words: &[&str]) -> Vec<String> {
        words.iter().copied().map(str::to_owned).collect()
    }

    #[test]
    fn the_end_of_a_game_without_a_forfeit_is_recovered() {
        let rule = |name: &str| Cause::Rule(name.to_owned());
        let agreed = |answer| Cause::Agreement(strings(answer));
        for (termination, reason, expected) in [
            (Termination::Normal, "checkmate", rule("checkmate")),
            (Termination::Normal, "area; dead: A1 B2", agreed(&["A1", "B2"])),
            (Termination::Normal, "area; dead: none", agreed(&[])),
            (Termination::Normal, "area; x: y did not list the dead stones", rule("area")),
            (Termination::Normal, "fold; no cards shown", rule("fold; no cards shown")),
            (Termination::Resign, "a resigned", Cause::Resignation),
            (Termination::Resign, "a was withdrawn", Cause::Walkover),
            (Termination::Adjudicated, "tablebases, with 3 pieces left", Cause::Tablebases),
            (Termination::Adjudicated, "two-sided draw rule: score 0 for 2 moves", Cause::Scores),
            (Termination::MoveLimit, "the limit of 9 plies", Cause::MoveLimit),
        ] {
            assert_eq!(cause_of(termination, reason), expected);
        }
    }

    #[test]
    fn a_forfeit_is_recovered_whatever_the_engine_wrote_to_standard_error() {
        for (cause, message) in [
            (ForfeitCause::Time, "did not move in time (1.0s)"),
            (ForfeitCause::Stall, "did not get ready for a game within `startup_timeout` (1.0s)"),
            (ForfeitCause::IllegalMove("e2e5".into()), "played `e2e5`, which is illegal: no"),
            (ForfeitCause::GarbledMove("`".into()), "played ```, which is not a move"),
            (ForfeitCause::Protocol, "sent a line of over 1 MiB"),
            (ForfeitCause::Crash, "exited (exit status: 1)"),
        ] {
            let reason = format!("a b {message} | stderr: `startup_timeout` | stderr: bye");
            let stderr = strings(&["`startup_timeout`", "bye"]);
            let recovered = cause_of(cause.termination(), &reason);
            assert_eq!(
                recovered,
                Cause::Forfeit(Forfeit { cause, message: message.into(), stderr })
            );
        }
        let drawn = "a took 2s; a draw, as its opponent has too little to win with";
        let expected = Forfeit::new(ForfeitCause::Time, "took 2s");
        assert_eq!(cause_of(Termination::Time, drawn), Cause::Forfeit(expected));
    }

    #[test]
    fn the_last_words_of_an_entrant_that_could_not_start_are_recovered() {
        let reason = "could not start: it exited\n --> bot.toml:1:1\nstderr: one\nstderr: two";
        assert_eq!(last_words(reason), Some("two"));
        assert_eq!(last_words("could not start: no file is named `stderr: x`"), None);
    }

    #[test]
    fn a_remark_is_recovered_and_is_written_as_it_was() {
        let chess = "tl=1.250s, latency=-0.001s, n=300, sd=7, nps=9000, hashfull=2, tbhits=0, \
            pv=\"e2e4 e7e5\", line=\"info string n=1, pv=\"x\"\", line=\"two\"";
        let go = "winrate=0.2500, pv=\"E5 pass\", black_counts=W+3.5, white_counts=0";
        for remark in [chess, go, "pv=\"\"", "line=\"\"", "black_counts=B+1", ""] {
            assert_eq!(move_info(remark).to_string(), remark);
        }
        let info = move_info(chess);
        assert_eq!((info.time_left, info.nodes), (Some(1.25), Some(300)));
        assert_eq!(info.pv, Some(strings(&["e2e4", "e7e5"])));
        assert_eq!(info.lines, ["info string n=1, pv=\"x\"", "two"]);
        assert_eq!(move_info(go).own_counts, [("black".into(), -3.5), ("white".into(), 0.0)]);
    }
}
