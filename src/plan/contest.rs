//! A tournament of entrants that are not trusted to work or to behave.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Engine, EngineKind};
use crate::system::files::serialize_paths;
use crate::system::sandbox::Confinement;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contest {
    pub(crate) sandbox: bool,
    pub(crate) memory_bytes: u64,
    pub(crate) processes: usize,
    /// The forfeits in a row that withdraw an entrant; 0 for never.
    pub(crate) max_failures: u64,
    /// Whether the file has no seed, so that a secret one was drawn. A stored run keeps its own.
    #[serde(skip)]
    pub(crate) has_drawn_seed: bool,
    /// The entrants that could not start at the last launch. They are not among its engines.
    pub(crate) unstarted: Vec<NotStarted>,
    /// The engines that this launch tried to start, whether or not they did.
    #[serde(skip)]
    pub(crate) tried: Vec<Engine>,
    /// The keys that the file gives under `[schedule]`. Some others depend on who has started.
    #[serde(skip)]
    pub(crate) schedule_keys: Vec<String>,
}

impl Contest {
    pub(crate) fn is_unstarted(&self, name: &str) -> bool {
        self.unstarted.iter().any(|entrant| entrant.name == name)
    }
}

/// An entrant that could not start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NotStarted {
    pub(crate) name: String,
    /// Why, in words that follow its name. Any lines after the first give details.
    pub(crate) reason: String,
    /// The last line that it wrote to standard error.
    pub(crate) last_words: Option<String>,
}

/// How the files that an entrant sees differ from the system's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SandboxPaths {
    #[serde(serialize_with = "serialize_paths")]
    pub(crate) hidden: Vec<PathBuf>,
    #[serde(serialize_with = "serialize_paths")]
    pub(crate) shown: Vec<PathBuf>,
}

impl Engine {
    /// Confines a program to what all entrants may use, and to its own [`SandboxPaths`].
    pub(crate) fn confine(&mut self, shared: &Confinement) {
        let EngineKind::Outside(program) = &mut self.kind else { return };
        let mut own = shared.clone();
        program.sandbox_paths.hidden.iter().for_each(|path| own.view.hide(path));
        program.sandbox_paths.shown.iter().for_each(|path| own.view.show(path));
        let files = self.files.values().map(|file| &file.path);
        files.chain([&program.path, &program.dir]).for_each(|path| own.view.lead_to(path));
        program.confinement = Some(Arc::new(own));
    }
}
