//! Everything that decides a run's games. It is stored with the run, so that reports need no
//! other file; a field added later needs a default, or stored runs would not open.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use joust_core::{Dialects, Limit, Memory, Options, Seed, Value};
use serde::{Deserialize, Serialize};

use crate::job::Seats;
use crate::stats::Sprt;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) seed: Seed,
    pub(crate) game: String,
    pub(crate) settings: Options,
    pub(crate) schedule: Schedule,
    pub(crate) openings: Openings,
    pub(crate) referee: Refereeing,
    pub(crate) engines: Vec<Engine>,
    pub(crate) sprt: Option<Sprt>,
    pub(crate) tune: Option<Tune>,
    pub(crate) anchor: Option<String>,
}

impl Definition {
    /// An engine that the configuration has checked to exist.
    pub(crate) fn engine(&self, name: &str) -> &Engine {
        let found = self.engines.iter().find(|engine| engine.name == name);
        found.expect("competitions name only the engines of their definition")
    }

    pub(crate) fn is_oracle(&self, engine: &str) -> bool {
        self.engines.iter().any(|it| it.name == engine && it.is_oracle())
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
    pub(crate) seats: Seats,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "format", rename_all = "kebab-case")]
pub(crate) enum Format {
    RoundRobin,
    Gauntlet { against: Vec<String> },
    Swiss { rounds: u64 },
    Knockout { tie_break_pairs: u64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Openings {
    pub(crate) file: Option<String>,
    pub(crate) shuffled: bool,
    /// The number of openings, or `None` where the game deals them without end.
    pub(crate) count: Option<u64>,
    /// Of the openings as read, so that saving the file in another way changes nothing.
    pub(crate) sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Refereeing {
    pub(crate) time_margin: Duration,
    pub(crate) move_limit: u64,
    pub(crate) resign: Option<Adjudication>,
    pub(crate) draw: Option<Adjudication>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Adjudication {
    pub(crate) score: f64,
    /// How many moves in a row an engine must report such a score.
    pub(crate) moves: u64,
    /// The plies, the opening's included, before which the rule does not apply.
    pub(crate) after: u64,
    pub(crate) two_sided: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Engine {
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) kind: EngineKind,
    pub(crate) options: Options,
    /// A clock's `remaining` and `moves_to_go` are those of one whole period.
    pub(crate) limit: Limit,
    /// The files that it depends on, by their role.
    pub(crate) files: BTreeMap<String, HashedFile>,
    /// What it knows of each opponent before the first game.
    pub(crate) memories: BTreeMap<String, Memory>,
}

impl Engine {
    /// The role of an outside engine's executable among its files.
    pub(crate) const PROGRAM_ROLE: &str = "program";

    /// The role of the file that an option names.
    pub(crate) fn file_role(option: &str) -> String {
        format!("option {}", option.to_lowercase())
    }

    /// Whether its memory changes during the run.
    pub(crate) fn learns(&self) -> bool {
        matches!(self.kind, EngineKind::Builtin { learns: true, frozen: false, .. })
    }

    pub(crate) fn is_oracle(&self) -> bool {
        matches!(self.kind, EngineKind::Builtin { oracle: true, .. })
    }

    /// Whether it may play differently when an opening comes round again.
    pub(crate) fn is_known_to_vary(&self) -> bool {
        self.learns() || matches!(self.kind, EngineKind::Builtin { randomised: true, .. })
    }

    /// Its options with some changed.
    pub(crate) fn options_with(&self, changes: &Options) -> Options {
        self.options
            .iter()
            .chain(changes.iter())
            .map(|(name, value)| (name, value.clone()))
            .collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum EngineKind {
    Builtin { bot: String, oracle: bool, randomised: bool, learns: bool, frozen: bool },
    Outside(Program),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Program {
    /// The executable that the command's first word was found to mean.
    pub(crate) path: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) protocol: Protocol,
    pub(crate) dir: PathBuf,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) restart: bool,
    pub(crate) startup_timeout: Duration,
    pub(crate) move_timeout: Duration,
    /// What it called itself in the handshake.
    pub(crate) identity: String,
}

impl Program {
    /// Whether the option stands in an argument as `{name}`, instead of being sent by protocol.
    pub(crate) fn takes_as_argument(&self, option: &str) -> bool {
        self.arguments.iter().any(|argument| argument.contains(&format!("{{{option}}}")))
    }

    /// The arguments with the options' values put in.
    pub(crate) fn arguments_with(&self, options: &Options) -> Vec<String> {
        let fill = |text: String, (name, value): (&str, &Value)| {
            text.replace(&format!("{{{name}}}"), &value.to_string())
        };
        self.arguments.iter().map(|argument| options.iter().fold(argument.clone(), fill)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    Uci,
    Gtp,
    Nboard,
    Jsonl,
}

impl Protocol {
    /// Those that fit a game, the most usual first.
    pub(crate) fn offered(dialects: &Dialects) -> Vec<Self> {
        let all = [
            (Self::Uci, dialects.uci),
            (Self::Gtp, dialects.gtp.is_some()),
            (Self::Nboard, dialects.nboard),
            (Self::Jsonl, true),
        ];
        all.into_iter().filter_map(|(protocol, fits)| fits.then_some(protocol)).collect()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Uci => "uci",
            Self::Gtp => "gtp",
            Self::Nboard => "nboard",
            Self::Jsonl => "jsonl",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HashedFile {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tune {
    pub(crate) engine: String,
    pub(crate) method: Method,
    pub(crate) against: Option<String>,
    pub(crate) options: Vec<Dimension>,
    pub(crate) confirmation_pairs: u64,
    /// Scales SPSA's steps.
    pub(crate) rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    Sweep,
    RoundRobin,
    Race,
    Spsa,
}

/// An option being tuned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dimension {
    pub(crate) name: String,
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) step: f64,
    pub(crate) integer: bool,
    /// The engine's own value, or `None` if that is not finite.
    pub(crate) start: Option<f64>,
}

impl Dimension {
    /// The distance between the values of a grid.
    pub(crate) fn spacing(&self) -> f64 {
        if self.integer { self.step.max(1.0) } else { self.step }
    }

    /// The number of values in a grid.
    pub(crate) fn count(&self) -> u64 {
        (((self.to - self.from) / self.spacing() + 1e-9) as u64).saturating_add(1)
    }

    /// The point at this fraction of the range.
    pub(crate) fn at(&self, fraction: f64) -> f64 {
        self.from + fraction * (self.to - self.from)
    }

    /// The value to send for a point of the range.
    pub(crate) fn value(&self, point: f64) -> Value {
        let point = point.clamp(self.from, self.to);
        if self.integer {
            return Value::Integer(point.round() as i64);
        }
        // Rounding keeps 0.5 + 7 × 0.1 from being shown and sent as 1.2000000000000002.
        let decimals = (8.0 - (self.to - self.from).log10()).clamp(0.0, 300.0) as usize;
        let rounded: f64 = format!("{point:.decimals$}").parse().unwrap_or(point);
        Value::Real(rounded.clamp(self.from, self.to) + 0.0)
    }
}
