//! What a run compares engines by.

use serde::{Deserialize, Serialize};

use crate::stats::{Criterion, Scale};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Measuring {
    /// What the user or the game chose. Without a choice the score decides, unless the margin
    /// speaks against it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) measure: Option<Criterion>,
    /// The largest margin that the rules allow, where that is known and matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) largest_margin: Option<f64>,
}

impl Measuring {
    pub(crate) fn is_by_margin(self) -> bool {
        self.measure == Some(Criterion::Margin)
    }

    /// The scale of the samples, once margins up to this size have been seen.
    pub(crate) fn scale(self, largest_seen: f64) -> Scale {
        if self.is_by_margin() { self.margin_scale(largest_seen) } else { Scale::Score }
    }

    pub(crate) fn margin_scale(self, largest_seen: f64) -> Scale {
        Scale::Margin { worst: self.worst(largest_seen), is_limit: self.largest_margin.is_some() }
    }

    /// What a game costs that is lost without a margin. It is 1 while every margin has been 0.
    pub(crate) fn worst(self, largest_seen: f64) -> f64 {
        self.largest_margin.unwrap_or(if largest_seen > 0.0 { largest_seen } else { 1.0 })
    }
}

/// The largest margin of a game in which a seat gets from so few to so many points.
pub(crate) fn largest_margin([least, most]: [f64; 2]) -> Result<f64, String> {
    if least < most && least.is_finite() && most.is_finite() {
        Ok(least.abs().max(most.abs()))
    } else {
        Err(format!("must be the least points and then the most, not {least} and {most}"))
    }
}
