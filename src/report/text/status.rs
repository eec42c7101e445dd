//! Where a run stands, in a few words for the progress line.

use std::fmt;

use super::prose::{counted, interval, rounded, signed};
use crate::competition::{Phase, Score};
use crate::executor::Status;

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts =
            [self.score.as_ref().map(score), self.phase.as_ref().map(phase), self.executor.clone()];
        formatter.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

fn score(Score { engine, opponents, games, elo }: &Score) -> String {
    let elo = elo.value.map_or(String::new(), |value| {
        format!(", Elo {} ({})", signed(Some(value)), interval(elo.low, elo.high, signed))
    });
    let against = if *opponents > 1 { " against the others" } else { "" };
    let [losses, draws, wins] = games;
    format!("{engine}{against}: W-D-L {wins}-{draws}-{losses}{elo}")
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
