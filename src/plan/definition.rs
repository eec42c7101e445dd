//! Everything that decides a run's games. It is stored with the run, so that reports need no
//! other file; a field added later needs a default, or stored runs would not open.

use std::time::Duration;

use joust_core::{Options, Seed};
use serde::{Deserialize, Serialize};

use super::{Contest, Engine, RevisionChange, RulesProgram, Tune};
use crate::stats::Sprt;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) seed: Seed,
    pub(crate) game: String,
    pub(crate) settings: Options,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rules_program: Option<RulesProgram>,
    pub(crate) schedule: Schedule,
    pub(crate) openings: Openings,
    pub(crate) referee: Refereeing,
    pub(crate) engines: Vec<Engine>,
    /// Whether workers scale the engines' times to their speed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) scale: bool,
    /// The engines and versions that earlier launches had. They keep their games, and play no more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) retired: Vec<Engine>,
    /// The first pairs, which were played before the engines or the schedule last changed.
    #[serde(default)]
    pub(crate) inherited_pairs: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) contest: Option<Contest>,
    pub(crate) sprt: Option<Sprt>,
    pub(crate) tune: Option<Tune>,
    pub(crate) anchor: Option<String>,
    /// Engines whose ratings are given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) anchors: Vec<(String, f64)>,
    /// The anchor that a league had when it last changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) league_anchor: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) revision_changes: Vec<RevisionChange>,
    /// The rule that the run began under.
    #[serde(default = "first_repeat_rule")]
    pub(crate) repeat_rule: RepeatRule,
}

/// What shows that engines vary, so that pairs from a repeated opening count. All figures follow
/// the default, but a stored tuner's path can be retraced only under the rule that chose it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RepeatRule {
    /// Two pairs that differ, if only by a forfeit.
    AnyDifference,
    /// Two pairs without a forfeit that differ.
    #[default]
    CompletedPairs,
}

fn first_repeat_rule() -> RepeatRule {
    RepeatRule::AnyDifference
}

impl Definition {
    /// An engine that the configuration has checked to exist.
    pub(crate) fn engine(&self, name: &str) -> &Engine {
        let found = self.all_engines().find(|engine| engine.name == name);
        found.expect("competitions name only the engines of their definition")
    }

    /// Those that play, and then the retired.
    pub(crate) fn all_engines(&self) -> impl Iterator<Item = &Engine> + Clone {
        self.engines.iter().chain(&self.retired)
    }

    /// The most threads that an engine is set or tuned to use. XBoard calls them cores.
    pub(crate) fn most_threads(&self) -> usize {
        let set = self.engines.iter().flat_map(|engine| engine.options.iter());
        let set = set.filter_map(|(name, value)| Some((name, value.to_string().parse().ok()?)));
        let tuned = self.tune.iter().flat_map(|tune| &tune.options);
        set.chain(tuned.map(|option| (option.name.as_str(), option.to as usize)))
            .filter(|(name, _)| ["threads", "cores"].iter().any(|it| name.eq_ignore_ascii_case(it)))
            .fold(1, |most, (_, threads)| most.max(threads))
    }

    /// The ratings that are held fixed.
    pub(crate) fn given_ratings(&self) -> Vec<(String, f64)> {
        let opponent = self.tune.as_ref().and_then(|tune| tune.against.as_ref());
        match self.anchor.as_ref().or(opponent).or(self.league_anchor.as_ref()) {
            Some(anchor) if self.anchors.is_empty() => vec![(anchor.clone(), 0.0)],
            _ => self.anchors.clone(),
        }
    }

    pub(crate) fn is_league(&self) -> bool {
        matches!(self.schedule.format, Format::League { .. })
    }

    pub(crate) fn is_oracle(&self, engine: &str) -> bool {
        self.all_engines().any(|own| own.name == engine && own.is_oracle())
    }

    /// Whether more `pairs` only add jobs at the end.
    pub(crate) fn is_extensible(&self) -> bool {
        self.tune.is_none()
            && matches!(self.schedule.format, Format::RoundRobin | Format::Gauntlet { .. })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Schedule {
    #[serde(flatten)]
    pub(crate) format: Format,
    pub(crate) pairs: u64,
    pub(crate) seats: Seating,
}

/// The side that a pairing's first entrant takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Seating {
    Swap,
    First,
    Second,
    /// One game for each opening, with the first side in even rounds.
    Alternate,
}

impl Seating {
    /// For each game of a job, whether the first entrant has the second side.
    pub(crate) fn swaps(self) -> &'static [bool] {
        match self {
            Self::Swap => &[false, true],
            Self::First | Self::Alternate => &[false],
            Self::Second => &[true],
        }
    }

    pub(crate) fn in_round(self, round: u64) -> Self {
        match self {
            Self::Alternate => [Self::First, Self::Second][(round % 2) as usize],
            fixed => fixed,
        }
    }

    pub(crate) fn games(self) -> u32 {
        self.swaps().len() as u32
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename_all = "kebab-case")]
pub(crate) enum Format {
    RoundRobin,
    Gauntlet { against: Vec<String> },
    Swiss { rounds: u64 },
    Knockout { tie_break_pairs: u64 },
    League { precision: f64 },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Openings {
    pub(crate) file: Option<String>,
    pub(crate) shuffled: bool,
    /// The number of openings, or `None` where the game deals them without end.
    pub(crate) count: Option<u64>,
    /// Of the openings as read, so that saving the file in another way changes nothing.
    pub(crate) sha256: String,
    /// The openings that are passed over at first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: u64,
    /// Whether the book is too large to be read whole, which gives it another order and hash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) indexed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refereeing {
    pub(crate) time_margin: Duration,
    pub(crate) move_limit: u64,
    pub(crate) resign: Option<Adjudication>,
    pub(crate) draw: Option<Adjudication>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) tablebases: Option<TablebaseRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TablebaseRule {
    /// Tells one set of tables from another, wherever they lie.
    pub(crate) tables: String,
    pub(crate) pieces: u32,
    pub(crate) fifty_moves: bool,
    pub(crate) wins: bool,
    pub(crate) draws: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Adjudication {
    pub(crate) score: f64,
    /// How many moves in a row an engine must report such a score.
    pub(crate) moves: u64,
    /// The plies, the opening's included, before which the rule does not apply.
    pub(crate) after: u64,
    pub(crate) two_sided: bool,
    /// The same in whole moves, as the position numbers them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) after_move: u64,
    /// Whether a capture or a pawn move starts the count again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reset: bool,
    /// Whether scores count by their size alone, and the loser resigns only after its own move.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) magnitude: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
