//! How a tuner's pick compares with the values that it started from.

use crate::report::text::prose::{counted, interval, percent};
use crate::standings::{Figures, Tuning};

pub(crate) fn judgement(tuning: &Tuning, figures: &Figures) -> String {
    let confirmation = match &tuning.confirmation {
        _ if !figures.complete => {
            return "The run is not finished, so nothing is proven yet.".to_owned();
        }
        _ if tuning.best == tuning.start => {
            return "The search picked the starting values.".to_owned();
        }
        None => {
            return "The pick is not proven better: it played no confirmation match.".to_owned();
        }
        Some(confirmation) => confirmation,
    };
    let finding = match &confirmation.stronger {
        Some(engine) if *engine == confirmation.engines[0] => "is better than",
        Some(_) => "is worse than",
        None => "is not proven better than",
    };
    format!(
        "The pick {finding} the starting values: it scored {} (95%: {}) against them, in {} on unused openings.",
        percent(confirmation.score),
        interval(confirmation.score_low, confirmation.score_high, percent),
        counted(confirmation.pairs(), "pair"),
    )
}
