//! Where a run stands, in a few words for the progress line.

use std::fmt;

use super::prose::{counted, hundredths, interval, rounded, signed};
use crate::competition::{Phase, Score};
use crate::executor::Status;

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // An SPRT has its own bounds to reach.
        let is_sprt = matches!(self.phase, Some(Phase::Testing { .. }));
        let clarity = self.score.as_ref().filter(|_| !is_sprt).map(clarity);
        let parts = [
            self.score.as_ref().map(score),
            clarity,
            self.phase.as_ref().map(phase),
            self.executor.clone(),
        ];
        formatter.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

fn score(score: &Score) -> String {
    let Score { engine, games: [losses, draws, wins], lead, .. } = score;
    let against = if score.opponents > 1 { " against the others" } else { "" };
    let mut text = format!("{engine}{against}: W-D-L {wins}-{draws}-{losses}");
    if lead.value.is_some() {
        let name = if score.is_by_margin { "margin" } else { "Elo" };
        let show = if score.is_by_margin { hundredths } else { signed };
        text += &format!(", {name} {} ({})", show(lead.value), interval(lead.low, lead.high, show));
    }
    if score.replays > 0 {
        text += &format!(", {}", counted(score.replays, "replay"));
    }
    text
}

fn clarity(score: &Score) -> String {
    if score.is_clear { "clear" } else { "not clear yet" }.to_owned()
}

fn phase(phase: &Phase) -> String {
    match phase {
        Phase::Testing { llr, bounds: [lower, upper] } => {
            format!("LLR {} (fails at {lower:.2}, passes at {upper:.2})", rounded(*llr, 2))
        }
        Phase::Round { number, of: Some(rounds) } => format!("round {number} of {rounds}"),
        Phase::Round { number, of: None } => format!("round {number}"),
        Phase::Narrowing { widest, wanted } => {
            format!("the widest interval is ±{widest:.0} Elo, and the goal is ±{wanted}")
        }
        Phase::Searching { pick } => format!("best so far: {pick}"),
        Phase::Racing { runners } => format!("{} left", counted(runners, "value")),
        Phase::Confirming => "confirming the best values".to_owned(),
    }
}
