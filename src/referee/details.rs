//! Keeping the details of a game of chess or Go as it is played.

use std::time::{Duration, SystemTime};

use joust_core::erased::{Board, Rules};
use joust_core::gtp::format_score;
use joust_core::text::printable;
use joust_core::{GameRecord, Score, Side, Thought};

use super::{collapse, variations};
use crate::job::GameDetails;
use crate::plan::{Figure, Plan, Recording, VariationCheck};
use crate::player::Mover;
use crate::protocol::uci::Info;

const LONGEST_LINE_KEPT: usize = 2000;

/// A search that has just ended, whose move is not yet played.
pub(super) struct Search<'a> {
    pub(super) side: Side,
    pub(super) chosen: &'a str,
    pub(super) thought: Thought,
    /// All that a UCI engine printed.
    pub(super) output: Option<&'a str>,
    /// What another engine reported beyond its thought.
    pub(super) remark: Option<&'a str>,
    pub(super) taken: Duration,
    pub(super) time_left: Option<Duration>,
}

pub(super) struct DetailKeeper<'a> {
    rules: &'a dyn Rules,
    recording: &'a Recording,
    details: GameDetails,
    /// One warning in a game is enough for each side.
    faults: [Option<String>; 2],
}

fn now() -> u32 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32
}

fn shortened(line: &str) -> String {
    printable(&line[..line.floor_char_boundary(LONGEST_LINE_KEPT)])
}

impl<'a> DetailKeeper<'a> {
    pub(super) fn new(plan: &'a Plan) -> Option<Self> {
        plan.keeps_details().then(|| Self {
            rules: &*plan.rules,
            recording: &plan.recording,
            details: GameDetails { started: now(), ..GameDetails::default() },
            faults: Default::default(),
        })
    }

    pub(super) fn see(&mut self, board: &dyn Board, record: &GameRecord, search: &Search) {
        let fault = &mut self.faults[search.side.index()];
        if fault.is_none() {
            *fault = warning(self.recording.check, board, record, search);
        }
        let is_asked_for = !self.recording.figures.is_empty() || !self.recording.lines.is_empty();
        let asked_for = || is_asked_for.then(|| remark(self.recording, search));
        if let Some(remark) = search.remark.map(shortened).or_else(asked_for) {
            self.details.remarks.resize(record.moves.len(), String::new());
            self.details.remarks.push(remark);
        }
    }

    pub(super) fn compare_count(&mut self, record: &GameRecord, side: Side, own: f64) {
        let Some(margin) = record.margin.filter(|margin| (margin - own).abs() > 0.05) else {
            return;
        };
        let (own, [first, second]) = (format_score(own), &record.players);
        self.details.doubts.push(format!(
            "{} counts {own} and the referee {}, in {first} against {second} ({}); \
             does it have the same rules, and the same view of the dead stones?",
            record.players[side.index()],
            format_score(margin),
            record.reason,
        ));
        self.details.remarks.resize(record.moves.len(), String::new());
        if let Some(last) = self.details.remarks.last_mut() {
            let name = self.rules.info().sides[side.index()].to_lowercase();
            *last += &format!("{}{name}_counts={own}", if last.is_empty() { "" } else { ", " });
        }
    }

    pub(super) fn finish(
        mut self,
        record: &GameRecord,
        movers: &[Mover],
        warnings: &mut Vec<String>,
    ) -> GameDetails {
        let is_asked_for = self.recording.check > VariationCheck::Last;
        let told = if is_asked_for { warnings } else { &mut self.details.doubts };
        told.extend(self.faults.into_iter().flatten());
        self.details.remarks.truncate(record.moves.len());
        let is_in_pawns = self.rules.dialects().uci;
        let collapse = is_in_pawns.then(|| collapse::find(self.rules, record, movers)).flatten();
        GameDetails { ended: now(), collapse, ..self.details }
    }
}

fn warning(
    check: VariationCheck,
    board: &dyn Board,
    record: &GameRecord,
    search: &Search,
) -> Option<String> {
    let contradiction = || match (record.moves.last()?.thought.score?, search.thought.score?) {
        (Score::Mate(other), Score::Mate(own)) if own.signum() * other.signum() > 0 => {
            let opponent = &record.players[search.side.opponent().index()];
            Some((
                format!("Sign mismatch in mate scores {other} and {own} from {opponent} and"),
                "",
            ))
        }
        _ => None,
    };
    let fault = variations::fault(check, board, search.output?, search.chosen);
    let (fault, line) = fault.or_else(|| (check > VariationCheck::Last).then(contradiction)?)?;
    let (name, position) = (&record.players[search.side.index()], board.position());
    let shown = if line.is_empty() { String::new() } else { format!(" :: Info; {line}") };
    Some(shortened(&format!("{fault} {name} :: Position; fen {position}{shown}")))
}

/// The figures under the names that fastchess gives them in PGN.
fn remark(recording: &Recording, search: &Search) -> String {
    let lines = || search.output.unwrap_or_default().lines();
    let scored =
        || lines().filter_map(Info::parse).filter(|info| info.is_best() && info.score().is_some());
    let info = scored().rfind(|info| !info.is_bound()).or_else(|| scored().next_back());
    let number = |key| info?.field(key)?.parse::<u64>().ok();
    let counted = |label, key| Some(format!("{label}={}", number(key)?));
    let figures = recording.figures.iter().filter_map(|figure| match figure {
        Figure::Timeleft => Some(format!("tl={:.3}s", search.time_left?.as_secs_f64())),
        Figure::Latency => Some(format!(
            "latency={:.3}s",
            search.taken.as_secs_f64() - number("time")? as f64 / 1e3
        )),
        Figure::Nodes => Some(format!("n={}", search.thought.nodes?)),
        Figure::Seldepth => counted("sd", "seldepth"),
        Figure::Nps => counted("nps", "nps"),
        Figure::Hashfull => counted("hashfull", "hashfull"),
        Figure::Tbhits => counted("tbhits", "tbhits"),
        Figure::Pv => {
            Some(format!("pv=\"{}\"", shortened(&Vec::from_iter(info?.moves()).join(" "))))
        }
    });
    let matched = recording.lines.iter().filter_map(|pattern| {
        Some(format!("line=\"{}\"", shortened(lines().rfind(|line| pattern.is_match(line))?)))
    });
    figures.chain(matched).collect::<Vec<_>>().join(", ")
}
