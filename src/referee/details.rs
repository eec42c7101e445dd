//! Keeping the details of an annotated game as it is played.

use std::time::{Duration, SystemTime};

use joust_core::erased::{Board, Rules};
use joust_core::gtp::format_score;
use joust_core::text::printable;
use joust_core::{GameRecord, Score, Side, Thought};
use regex::Regex;

use super::{collapse, variations};
use crate::job::{GameDetails, MoveInfo};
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
    /// Whether the scores in `output` are the mover's, and not its opponent's.
    pub(super) has_own_scores: bool,
    /// What another engine reported beyond its thought.
    pub(super) info: Option<MoveInfo>,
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
        plan.rules.capabilities().annotated.map(|_| Self {
            rules: &*plan.rules,
            recording: &plan.recording,
            details: GameDetails { started: now(), ..GameDetails::default() },
            faults: Default::default(),
        })
    }

    pub(super) fn see(&mut self, board: &dyn Board, record: &GameRecord, search: Search) {
        let fault = &mut self.faults[search.side.index()];
        if fault.is_none() {
            *fault = warning(self.recording.check, board, record, &search);
        }
        let is_asked_for = !self.recording.figures.is_empty() || !self.recording.lines.is_empty();
        let asked_for = is_asked_for.then(|| recorded_info(self.recording, &search));
        if let Some(info) = search.info.or(asked_for) {
            self.details.moves.resize_with(record.moves.len(), MoveInfo::default);
            self.details.moves.push(info);
        }
    }

    pub(super) fn compare_count(&mut self, record: &GameRecord, side: Side, own: f64) {
        let Some(margin) = record.margin.filter(|margin| (margin - own).abs() > 0.05) else {
            return;
        };
        let [first, second] = &record.players;
        self.details.doubts.push(format!(
            "{} counts {} and the referee {}, in {first} against {second} ({}); \
             does it have the same rules, and the same view of the dead stones?",
            record.players[side.index()],
            format_score(own),
            format_score(margin),
            record.reason,
        ));
        self.details.moves.resize_with(record.moves.len(), MoveInfo::default);
        if let Some(last) = self.details.moves.last_mut() {
            let name = self.rules.info().sides[side.index()].to_lowercase();
            last.own_counts.push((name, own));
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
        self.details.moves.truncate(record.moves.len());
        if self.rules.capabilities().collapses {
            self.details.collapse = collapse::find(self.rules, record, movers);
        }
        GameDetails { ended: now(), ..self.details }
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
    let fault = variations::fault(check, board, search.output?, search);
    let (fault, line) = fault.or_else(|| (check > VariationCheck::Last).then(contradiction)?)?;
    let (name, position) = (&record.players[search.side.index()], board.position());
    let shown = if line.is_empty() { String::new() } else { format!(" :: Info; {line}") };
    Some(shortened(&format!("{fault} {name} :: Position; fen {position}{shown}")))
}

/// Picks what `referee.record` and `referee.record_lines` ask for out of a UCI engine's output.
fn recorded_info(recording: &Recording, search: &Search) -> MoveInfo {
    let lines = || search.output.unwrap_or_default().lines();
    let scored =
        || lines().filter_map(Info::parse).filter(|info| info.is_best() && info.score().is_some());
    let last = scored().rfind(|info| !info.is_bound()).or_else(|| scored().next_back());
    let number = |key| last?.field(key)?.parse::<u64>().ok();
    let to_milliseconds = |seconds: f64| (seconds * 1e3).round() / 1e3;

    let mut info = MoveInfo::default();
    for figure in &recording.figures {
        match figure {
            Figure::Timeleft => {
                info.time_left = search.time_left.map(|time| to_milliseconds(time.as_secs_f64()));
            }
            Figure::Latency => {
                let reported = number("time").map(|milliseconds| milliseconds as f64 / 1e3);
                let taken = search.taken.as_secs_f64();
                info.latency = reported.map(|reported| to_milliseconds(taken - reported));
            }
            Figure::Nodes => info.nodes = search.thought.nodes,
            Figure::Seldepth => info.seldepth = number("seldepth"),
            Figure::Nps => info.nps = number("nps"),
            Figure::Hashfull => info.hashfull = number("hashfull"),
            Figure::Tbhits => info.tbhits = number("tbhits"),
            Figure::Pv => {
                let moves = last.map(|last| shortened(&Vec::from_iter(last.moves()).join(" ")));
                info.pv = moves.map(|moves| moves.split_whitespace().map(str::to_owned).collect());
            }
        }
    }
    let last_match = |pattern: &Regex| lines().rfind(|line| pattern.is_match(line));
    info.lines = recording.lines.iter().filter_map(last_match).map(shortened).collect();
    info
}
