//! What a bot that learns knows about the person who plays it.

use std::path::{Path, PathBuf};

use joust_core::text::{decode, printable, read_file};
use joust_core::{Invalid, Memory, Table};

use crate::error::{Error, Result};
use crate::system::files::{self, safe_name};
use crate::system::hash::short_hash;

const LARGEST_FILE: u64 = 64 << 20;

type Beliefs = fn(&Memory) -> Result<Table, Invalid>;

pub(super) struct PlayerMemory {
    beliefs: Beliefs,
    /// The player's name and file. Without them the memory lasts for this series of games.
    kept: Option<(String, PathBuf)>,
    memory: Option<Memory>,
}

impl PlayerMemory {
    pub(super) fn of_stranger(beliefs: Beliefs) -> Self {
        Self { beliefs, kept: None, memory: None }
    }

    /// The memory of a name in any letter case. A memory that cannot be read, or could not be
    /// written, is refused now and not after a game.
    pub(super) fn of_player(beliefs: Beliefs, folder: &Path, name: &str) -> Result<Self> {
        let key = name.trim().to_lowercase();
        if key.is_empty() {
            return Err(Error::input("--name must not be empty"));
        }
        // Names that need changing to be file names must still not share a file.
        let file = match safe_name(&key) {
            safe if safe == key => folder.join(format!("{safe}.json")),
            safe => folder.join(format!("{safe}~{}.json", short_hash(&key, 8))),
        };
        files::check_writable(&file)?;
        let read = || {
            let memory = serde_json::from_str(&decode(&read_file(&file, LARGEST_FILE)?)?)
                .map_err(|cause| Invalid::new(format!("this is not a bot's memory: {cause}")))?;
            beliefs(&memory).map(|_| memory)
        };
        let memory = file.exists().then(read).transpose().map_err(|error| error.in_file(&file))?;
        Ok(Self { beliefs, kept: Some((printable(name.trim()), file)), memory })
    }

    pub(super) fn memory(&self) -> Option<&Memory> {
        self.memory.as_ref()
    }

    pub(super) fn keep(&mut self, memory: Memory) -> Result<()> {
        if let Some((_, file)) = &self.kept {
            files::replace(file, format!("{memory}\n"))?;
        }
        self.memory = Some(memory);
        Ok(())
    }

    pub(super) fn beliefs(&self) -> Result<Option<Table>> {
        Ok(self.memory.as_ref().map(self.beliefs).transpose()?)
    }

    pub(super) fn greeting(&self, bot: &str) -> String {
        match (&self.kept, &self.memory) {
            (Some((name, _)), Some(_)) => format!("{bot} remembers you, {name}."),
            (Some((name, file)), None) => {
                format!("{bot} has not met you, {name}. It will keep notes in {}.", file.display())
            }
            (None, _) => format!("{bot} learns as you play. Give --name and it will remember you."),
        }
    }
}
