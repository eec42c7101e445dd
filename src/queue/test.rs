//! A test, from the request for it to its end.

use serde::{Deserialize, Serialize};

use crate::config::Revision;
use crate::system::files::safe_name;

/// The characters of a revision or a stage that go into the name of a folder.
const MOST_OF_A_NAME: usize = 30;

/// What is asked to be tested with a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Request {
    /// Each gets a test of its own. A tuning may have none.
    pub(crate) revisions: Vec<String>,
    pub(crate) base: Option<String>,
    /// The only stage to play.
    pub(crate) stage: Option<String>,
    pub(crate) priority: i64,
    /// As for `--set`.
    pub(crate) settings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Waiting,
    Running,
    Passed,
    Failed,
    Undecided,
    Stopped,
    Error,
}

impl State {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Undecided => "undecided",
            Self::Stopped => "stopped",
            Self::Error => "error",
        }
    }

    /// Whether the queue has work to do for a test in this state.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Running)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stage {
    pub(super) name: String,
    /// In words.
    pub(super) limit: String,
}

/// Where a stage stands. It is a copy of what its run says, so that a list opens no run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) games: u64,
    pub(crate) llr: Option<f64>,
    pub(crate) elo: Option<f64>,
    pub(crate) elo_low: Option<f64>,
    pub(crate) elo_high: Option<f64>,
    pub(crate) seconds_left: Option<u64>,
}

/// A test as it is stored. A field that is added later needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    pub(crate) id: u64,
    pub(super) revision: Option<Revision>,
    /// A tuning has none.
    pub(super) base: Option<Revision>,
    pub(super) priority: i64,
    pub(super) stages: Vec<Stage>,
    /// The index of its latest stage. It has passed those before.
    pub(super) stage: usize,
    /// The openings that those have played.
    pub(super) used_openings: u64,
    pub(crate) state: State,
    /// What its state is due to, where its figures do not say so.
    pub(crate) error: Option<String>,
    pub(super) standing: Standing,
}

impl Test {
    /// It gets its `id` when it is stored.
    pub(super) fn new(sides: [Option<Revision>; 2], stages: Vec<Stage>, priority: i64) -> Self {
        let [revision, base] = sides;
        Self {
            id: 0,
            revision,
            base,
            priority,
            stages,
            stage: 0,
            used_openings: 0,
            state: State::Waiting,
            error: None,
            standing: Standing::default(),
        }
    }

    pub(super) fn latest_stage(&self) -> &Stage {
        &self.stages[self.stage]
    }

    /// The name of the folder of the stage with this index, such as `7-lmr-short`.
    pub(super) fn folder_name(&self, index: usize) -> String {
        let short = |name: &str| safe_name(&String::from_iter(name.chars().take(MOST_OF_A_NAME)));
        let folded = |stage: &Stage| short(&stage.name).to_lowercase();
        let stage = &self.stages[index];
        let mut parts = vec![self.id.to_string()];
        parts.extend(self.revision.iter().map(|revision| short(&revision.name)));
        parts.push(short(&stage.name));
        // Two names can give one safe name, and some disks ignore case.
        if self.stages[..index].iter().any(|earlier| folded(earlier) == folded(stage)) {
            parts.push(format!("@{}", index + 1));
        }
        parts.join("-")
    }

    /// What messages call it, such as `test 7 (lmr, short)`.
    pub(crate) fn label(&self) -> String {
        let revision = self.revision.iter().map(|revision| &*revision.name);
        let names = Vec::from_iter(revision.chain([&*self.latest_stage().name])).join(", ");
        format!("test {} ({})", self.id, joust_core::text::printable(&names))
    }
}
