//! The tags and remarks that other programs expect in an exported game.

use std::fmt;
use std::time::Duration;

use joust_core::archive::Annotations;
use joust_core::erased::Rules;
use joust_core::gtp::format_score;
use joust_core::{Clock, ClockTags, Limit};

use crate::job::{GameDetails, MoveInfo};
use crate::plan::Engine;
use crate::store::StoredGame;
use crate::system::time::utc;

pub(crate) fn of(rules: &dyn Rules, game: &StoredGame) -> Annotations {
    let mut annotations = Annotations::default();
    let Some(clock_tags) = rules.capabilities().annotated else { return annotations };
    let mut add = |name: &str, value| annotations.headers.push((name.to_owned(), value));
    // Only built-in games are annotated, and those have two sides.
    let engines = [0, 1].map(|side| &game.versions[side].engine);
    if clock_tags == ClockTags::TimeControl {
        match engines.map(whole_time_control) {
            [white, black] if white == black => add("TimeControl", white),
            [white, black] => {
                add("WhiteTimeControl", white);
                add("BlackTimeControl", black);
            }
        }
    }
    // `TimeControl` has no form for overtime.
    if clock_tags == ClockTags::MainTime || engines.iter().any(|engine| engine.overtime.is_some()) {
        let [main, overtime] = match engines.map(main_time_and_overtime) {
            [first, second] if first == second => first,
            // A record has one clock, so two are put in words.
            each => {
                let own = rules.info().sides.iter().zip(each).map(|(side, [main, overtime])| {
                    let main = if main.is_empty() { "no clock" } else { &format!("{main} s") };
                    format!("{side}: {main} {overtime}").trim_end().to_owned()
                });
                [String::new(), Vec::from_iter(own).join("; ")]
            }
        };
        add("MainTime", main);
        add("Overtime", overtime);
    }
    if let Some(GameDetails { started, ended, ref moves, .. }) = game.details {
        let [(date, start), (end_date, end)] = [started, ended].map(|time| utc(time.into()));
        add("Date", date.replace('-', "."));
        add("GameStartTime", format!("{date}T{start} +0000"));
        add("GameEndTime", format!("{end_date}T{end} +0000"));
        add("GameDuration", hours_minutes_seconds(ended.saturating_sub(started).into()));
        annotations.remarks = moves.iter().map(MoveInfo::to_string).collect();
    }
    annotations
}

/// The seconds of a clock, and what follows them in the words of Go servers. Either may be empty.
fn main_time_and_overtime(engine: &Engine) -> [String; 2] {
    let Engine { limit, overtime, later_periods, .. } = engine;
    let seconds = |time: Duration| (time.as_micros() as f64 / 1e6).to_string();
    let Some(clock) = limit.clock else {
        let per_move = |time| ["0".to_owned(), format!("1x{} byo-yomi", seconds(time))];
        return limit.move_time.map(per_move).unwrap_or_default();
    };
    if !later_periods.is_empty() {
        return [seconds(clock.remaining), format!("{} in periods", whole_time_control(engine))];
    }
    let more = [
        overtime.map(|overtime| overtime.to_string()),
        clock.moves_to_go.map(|moves| format!("{moves}/{} repeating", seconds(clock.remaining))),
        (!clock.increment.is_zero()).then(|| format!("{} fischer", seconds(clock.increment))),
    ];
    [seconds(clock.remaining), Vec::from_iter(more.into_iter().flatten()).join(", ")]
}

/// Puts each move's nodes before its remark, unless they were recorded there.
pub(crate) fn add_nodes(annotations: &mut Annotations, game: &StoredGame) {
    annotations.remarks.resize(game.record.moves.len(), String::new());
    for (ply, remark) in annotations.remarks.iter_mut().enumerate() {
        let is_recorded = game.move_infos().get(ply).is_some_and(|info| info.nodes.is_some());
        if !is_recorded && let Some(nodes) = game.record.moves[ply].thought.nodes {
            let separator = if remark.is_empty() { "" } else { ", " };
            *remark = format!("n={nodes}{separator}{remark}");
        }
    }
}

/// Writes a move's remark, with the names that fastchess uses in PGN.
impl fmt::Display for MoveInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = [
            self.time_left.map(|seconds| format!("tl={seconds:.3}s")),
            self.latency.map(|seconds| format!("latency={seconds:.3}s")),
            self.nodes.map(|nodes| format!("n={nodes}")),
            self.seldepth.map(|depth| format!("sd={depth}")),
            self.nps.map(|speed| format!("nps={speed}")),
            self.hashfull.map(|share| format!("hashfull={share}")),
            self.tbhits.map(|hits| format!("tbhits={hits}")),
            self.winrate.map(|chance| format!("winrate={chance:.4}")),
            self.pv.as_ref().map(|moves| format!("pv=\"{}\"", moves.join(" "))),
        ];
        let mut fields: Vec<String> = fields.into_iter().flatten().collect();
        fields.extend(self.lines.iter().map(|line| format!("line=\"{line}\"")));
        for (side, margin) in &self.own_counts {
            fields.push(format!("{side}_counts={}", format_score(*margin)));
        }
        f.write_str(&fields.join(", "))
    }
}

/// As the PGN standard writes it, with cutechess's form for a time per move.
pub(crate) fn time_control(limit: &Limit) -> String {
    match (limit.clock, limit.move_time) {
        (Some(clock), _) => period(&clock),
        (None, Some(time)) => format!("{}/move", time.as_micros() as f64 / 1e6),
        (None, None) => "-".to_owned(),
    }
}

/// An engine's time control with all its periods, which PGN separates by colons.
fn whole_time_control(engine: &Engine) -> String {
    let later = engine.later_periods.iter().map(|clock| format!(":{}", period(clock)));
    time_control(&engine.limit) + &String::from_iter(later)
}

/// One period of a clock, as in `40/60+1`.
pub(crate) fn period(clock: &Clock) -> String {
    let moves = clock.moves_to_go.map_or(String::new(), |moves| format!("{moves}/"));
    let [base, increment] =
        [clock.remaining, clock.increment].map(|time| time.as_micros() as f64 / 1e6);
    if increment == 0.0 { format!("{moves}{base}") } else { format!("{moves}{base}+{increment}") }
}

pub(crate) fn hours_minutes_seconds(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
