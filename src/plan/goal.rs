//! What a run is to find out.

use std::collections::BTreeMap;

use joust_core::Value;
use serde::{Deserialize, Serialize};

use super::{Engine, Tune};
use crate::stats::Sprt;

/// The value of `schedule.format` that asks for a league.
pub(crate) const LEAGUE: &str = "league";

/// What a run is to find out, which decides who plays whom and when the run ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Goal {
    /// The ranking after a fixed schedule.
    Schedule(Format),
    /// The answer of a sequential test. The format says which engine is the one under test.
    Test {
        format: Format,
        #[serde(flatten)]
        question: Question,
    },
    /// Every engine's rating, to within so many Elo.
    League { precision: f64 },
    /// The best values of an engine's options.
    Tuning(Tune),
}

/// What a match of two engines is played until it can answer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Question {
    /// Which of two hypotheses holds.
    Sprt(Sprt),
    /// Which engine is stronger, unless they are within so many Elo of each other.
    Clear { precision: f64 },
}

impl Goal {
    pub(crate) fn format(&self) -> Option<&Format> {
        match self {
            Self::Schedule(format) | Self::Test { format, .. } => Some(format),
            Self::League { .. } | Self::Tuning(_) => None,
        }
    }

    pub(crate) fn sprt(&self) -> Option<Sprt> {
        if let Self::Test { question: Question::Sprt(sprt), .. } = self {
            Some(*sprt)
        } else {
            None
        }
    }

    /// Whether it is played until one engine is clearly stronger, or both are clearly close.
    pub(crate) fn is_until_clear(&self) -> bool {
        matches!(self, Self::Test { question: Question::Clear { .. }, .. })
    }

    pub(crate) fn tune(&self) -> Option<&Tune> {
        if let Self::Tuning(tune) = self { Some(tune) } else { None }
    }

    /// Hears that an engine's option has another value, which is where a tuner of it starts.
    pub(crate) fn start_from(&mut self, engine: &Engine, option: &str) {
        if let Self::Tuning(tune) = self
            && tune.engine == engine.name
            && let Some(tuned) = tune.options.iter_mut().find(|tuned| tuned.name == option)
        {
            let value = engine.options.get(option).and_then(Value::as_number);
            tuned.start = value.filter(|start| start.is_finite());
        }
    }

    /// Whether its rating list is of the engines. A tuning rates its candidates instead.
    pub(crate) fn rates_engines(&self) -> bool {
        self.tune().is_none()
    }

    /// Whether it can use pairs that it did not ask for. A format in which results decide who meets
    /// next cannot.
    pub(crate) fn can_inherit(&self) -> bool {
        self.format().is_none_or(|format| format.has_fixed_pairings)
    }

    /// Whether the pairings are known in advance, so that more `pairs` only add jobs at the end.
    pub(crate) fn has_fixed_pairings(&self) -> bool {
        self.format().is_some_and(|format| format.has_fixed_pairings)
    }
}

/// A tournament format, such as a round-robin or a Swiss, with its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Format {
    pub(crate) name: String,
    pub(crate) has_fixed_pairings: bool,
    /// The engines that all the others challenge. It is empty in a format without such roles.
    pub(crate) against: Vec<String>,
    /// The format's own keys under `[schedule]`.
    pub(crate) settings: BTreeMap<String, u64>,
}

impl Format {
    pub(crate) fn setting(&self, key: &str) -> u64 {
        *self.settings.get(key).expect("a format has a value for each of its keys")
    }
}
