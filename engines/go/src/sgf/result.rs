//! The result in `RE`: as the standard writes it, or in English, Chinese, Japanese or Korean.

use joust_core::text::quoted;
use joust_core::{Invalid, Side, Termination};

const NONE: [&str; 16] = [
    "?",
    "*",
    "-",
    "void",
    "unknown",
    "unfinished",
    "suspended",
    "no result",
    "none",
    "not played",
    "both lost",
    "打掛",
    "打ち掛け",
    "無勝負",
    "无胜负",
    "무효",
];
const DRAWS: [&str; 9] = ["draw", "jigo", "tie", "和棋", "和局", "平局", "持碁", "ジゴ", "무승부"];
const BLACK: [&str; 4] = ["black", "黑", "黒", "흑"];
const WHITE: [&str; 3] = ["white", "白", "백"];
const WINS: [&str; 7] = ["win", "won", "beats", "beat ", "胜", "勝", "승"];
const LOSES: [&str; 12] = [
    "lose",
    "lost",
    "resigns",
    "resigned",
    "forfeits",
    "forfeited",
    "负",
    "負",
    "败",
    "敗",
    "输",
    "패",
];
const ENDINGS: [(Termination, &[&str]); 3] = [
    (Termination::Resign, &["resign", "中盘", "中盤", "中押", "认输", "投了", "불계"]),
    (Termination::Time, &["time", "超时", "超時", "時間", "时间", "시간"]),
    (Termination::Illegal, &["forfeit", "犯规", "反則", "반칙"]),
];

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Verdict {
    pub(super) winner: Option<Side>,
    /// By how much, where it was counted.
    pub(super) points: Option<f64>,
    pub(super) termination: Termination,
}

/// The result, or `None` if the text says that there is none.
pub(super) fn parse(written: &str) -> Result<Option<Verdict>, Invalid> {
    let text = written.to_lowercase();
    if text.is_empty() || NONE.iter().any(|word| text.starts_with(word)) {
        return Ok(None);
    }
    let draw = Verdict { winner: None, points: Some(0.0), termination: Termination::Normal };
    let is_draw = number(&text) == Some((0.0, "")) || find(&text, &DRAWS).is_some();
    let verdict = standard(&text).or_else(|| in_words(&text)).or(is_draw.then_some(draw));
    verdict.map(Some).ok_or_else(|| {
        let examples = "such as `B+R`, `W+3.5` or `White wins on time`";
        Invalid::new(format!("the result {} is none that is known, {examples}", quoted(written)))
    })
}

/// `B+3.5`, `W+R`, `White by resignation` or `Black`.
fn standard(text: &str) -> Option<Verdict> {
    let (winner, how) = text.split_once('+').or(text.split_once(" by ")).unwrap_or((text, ""));
    let winner = match winner.trim() {
        name if name == "b" || BLACK.contains(&name) => Side::First,
        name if name == "w" || WHITE.contains(&name) => Side::Second,
        _ => return None,
    };
    let termination = match how.trim().chars().next() {
        Some('r') => Termination::Resign,
        Some('t') => Termination::Time,
        Some('f') => Termination::Illegal,
        _ => Termination::Normal,
    };
    Some(Verdict { winner: Some(winner), points: points(how.trim()), termination })
}

/// The first verb goes with the last colour before it, as in `White resigned, Black wins`.
fn in_words(text: &str) -> Option<Verdict> {
    let (wins, loses) = (find(text, &WINS), find(text, &LOSES));
    let verb = wins.into_iter().chain(loses).min()?;
    let subject = &text[..verb];
    let last = |words: &[&str], initial: &str| {
        let named = words.iter().filter_map(|word| subject.rfind(word)).max();
        named.or((subject.trim() == initial).then_some(0))
    };
    let (black, white) = (last(&BLACK, "b"), last(&WHITE, "w"));
    let (named, colour) =
        if black > white { (black?, Side::First) } else { (white?, Side::Second) };
    let ending = ENDINGS.iter().find(|(_, words)| find(text, words).is_some());
    let after = &text[named..];
    let figure = match after.split_once(" by ") {
        Some((_, figure)) => points(figure),
        // Elsewhere a figure is the margin only with a unit, since it may be the number of moves.
        None => (after.find(|c: char| c.is_ascii_digit()).map(|at| &after[at..]))
            .filter(|figure| number(figure).is_some_and(|(_, unit)| unit.starts_with(UNITS)))
            .and_then(points),
    };
    Some(Verdict {
        winner: Some(if wins == Some(verb) { colour } else { colour.opponent() }),
        points: figure.filter(|_| ending.is_none()),
        termination: ending.map_or(Termination::Normal, |&(termination, _)| termination),
    })
}

const UNITS: [char; 6] = ['目', '点', '집', '子', '又', '/'];

fn find(text: &str, words: &[&str]) -> Option<usize> {
    words.iter().filter_map(|word| text.find(word)).min()
}

/// The number that a text begins with, and the rest.
fn number(text: &str) -> Option<(f64, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(text.len());
    let value = text[..end].trim_end_matches(['.', ',']).replace(',', ".").parse().ok();
    Some((value.filter(|value: &f64| value.is_finite())?, &text[end..]))
}

/// A margin such as `3.5`, `6目半` or `2又3/4子`. A stone (子) is two points.
fn points(text: &str) -> Option<f64> {
    let (first, rest) = number(text)?;
    let (whole, numerator, rest) = match rest.strip_prefix(['又', ' ']).and_then(number) {
        Some((numerator, rest)) => (first, numerator, rest),
        None => (0.0, first, rest),
    };
    let (value, unit) = match rest.strip_prefix('/').and_then(number) {
        Some((denominator, unit)) => (whole + numerator / denominator, unit),
        None => (first, rest),
    };
    let half = if unit.chars().take(3).any(|c| "半반½".contains(c)) { 0.5 } else { 0.0 };
    let points = (value + half) * if unit.starts_with('子') { 2.0 } else { 1.0 };
    points.is_finite().then_some(points)
}
