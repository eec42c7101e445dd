//! Where a run stands, in a few words for the progress line.

use std::fmt;

use crate::competition::{Phase, Score};
use crate::executor::Status;
use crate::stats::Estimate;

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            self.score.as_ref().and_then(score),
            self.phase.as_ref().map(phase),
            self.executor.clone(),
        ];
        formatter.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

fn score(Score { engine, opponents, games, elo }: &Score) -> Option<String> {
    let elo = match elo {
        Estimate { value: Some(elo), low: Some(low), high: Some(high) } => {
            format!("{elo:+.1} ({low:+.1} to {high:+.1})")
        }
        Estimate { low: Some(low), .. } => format!("at least {low:+.1}"),
        Estimate { high, .. } => format!("at most {:+.1}", (*high)?),
    };
    let against = if *opponents > 1 { " against the others" } else { "" };
    let [losses, draws, wins] = games;
    Some(format!("{engine}{against}: W-D-L {wins}-{draws}-{losses}, Elo {elo}"))
}

fn phase(phase: &Phase) -> String {
    match phase {
        Phase::Testing { llr, bounds: [lower, upper] } => {
            format!("LLR {llr:.2} ({lower:.2}, {upper:.2})")
        }
        Phase::Round { number, of: Some(rounds) } => format!("round {number} of {rounds}"),
        Phase::Round { number, of: None } => format!("round {number}"),
        Phase::Narrowing { widest, wanted } => {
            format!("the widest interval is ±{widest:.0} Elo, for ±{wanted}")
        }
        Phase::Searching { pick } => pick.clone(),
        Phase::Racing { runners } => format!("{runners} values left"),
        Phase::Confirming => "confirming".to_owned(),
    }
}
