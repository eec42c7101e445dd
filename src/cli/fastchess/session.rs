//! Where a run is stored, and `-config`, which resumes one.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use joust_core::text::read_file;
use serde::{Deserialize, Serialize};

use super::flag::{Flag, flags};
use super::tournament::without_shortcut;
use crate::error::{Error, Result};
use crate::plan::defaults;
use crate::store::Store;
use crate::system::files;
use crate::system::time::utc;

const CONFIG_NAME: &str = "config.json";
const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// All that a later call needs to go on with a run.
#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    /// The arguments that describe the run.
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
    /// Whether every game that was ever written out is in a journal. A stored file may lack this key.
    #[serde(default)]
    pub(super) has_journals: bool,
    #[serde(skip)]
    config: PathBuf,
    /// Whether the folder holds the run already.
    #[serde(skip)]
    pub(super) resumes: bool,
}

fn random() -> u64 {
    RandomState::new().hash_one(SystemTime::now())
}

fn new_folder() -> PathBuf {
    let (date, time) = utc(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64);
    let moment = format!("{}-{}", date.replace('-', ""), time.replace(':', ""));
    Path::new(defaults::RUNS_FOLDER).join(format!("fastchess-{moment}-{:06x}", random() >> 40))
}

/// The arguments of a run. A whole command line stands for itself, and any other adds to the stored
/// one. A book in random order gets a seed, so that the run can be resumed.
fn merged<'a>(mut stored: Vec<Flag<'a>>, given: Vec<Flag<'a>>) -> Result<Vec<String>> {
    let has = |flags: &[Flag], name| flags.iter().any(|flag| flag.name == name);
    if has(&given, "-engine") || has(&given, "-quick") {
        stored.retain(|flag| flag.name == "-srand");
    }
    let mut all = Vec::new();
    for flag in stored {
        if flag.name == "-each" || !has(&given, flag.name) {
            all.push(flag);
        } else if !has(&all, flag.name) {
            // It takes the stored flag's place, since the order of `-games` and `-repeat` matters.
            all.extend(given.iter().filter(|new| new.name == flag.name));
        }
    }
    let rest: Vec<_> =
        given.into_iter().filter(|new| new.name == "-each" || !has(&all, new.name)).collect();
    all.extend(rest);
    let mut arguments = without_shortcut(&all)?;
    if !has(&all, "-srand") && arguments.iter().any(|word| word == "order=random") {
        arguments.extend(["-srand".to_owned(), (random() >> 1).to_string()]);
    }
    Ok(arguments)
}

impl Session {
    pub(super) fn new(given: &[Flag]) -> Result<Self> {
        let mut earlier = None;
        let mut resumes = true;
        let mut config = None;
        let mut out = None;
        let mut described = Vec::new();
        for &flag in given {
            match flag.name {
                "--out" => out = Some(PathBuf::from(flag.only()?.value)),
                "--print-toml" => _ = flag.switch()?,
                "-config" => {
                    for setting in flag.settings()? {
                        match setting.key {
                            "file" => earlier = Some(Path::new(setting.value)),
                            "outname" => config = Some(Path::new(setting.value)),
                            "discard" if setting.value == "true" => earlier = None,
                            "discard" => {}
                            "stats" => resumes = setting.is_true()?,
                            _ => return Err(setting.unsupported()),
                        }
                    }
                }
                _ => described.push(flag),
            }
        }
        if let Some(path) = config.filter(|path| !Self::may_replace(path)) {
            return Err(Error::NotOurs { path: path.to_owned() });
        }
        let config = config.or(earlier).unwrap_or(Path::new(CONFIG_NAME)).to_owned();
        let earlier = earlier.map(Self::read).transpose()?;
        let stored = flags(earlier.as_ref().map_or(&[], |earlier| &earlier.arguments))?;
        let arguments = merged(stored, described)?;

        let earlier = earlier.filter(|_| resumes);
        let has_journals = earlier.as_ref().is_none_or(|earlier| earlier.has_journals);
        let resumed = earlier.map(|earlier| earlier.folder);
        let folder = out.or(resumed.clone()).unwrap_or_else(new_folder);
        let own_config = folder.join(CONFIG_NAME);
        if !Self::may_replace(&own_config) {
            return Err(Error::NotOurs { path: own_config });
        }
        match (Store::find(&folder)?, resumed.is_some()) {
            // A run that was killed before its first game may have no file to be resumed with.
            (Some(store), false) if !store.stored_run().is_empty() => Err(Error::input(format!(
                "{} holds a run already; to resume it, use `-config file={}`",
                folder.display(),
                own_config.display()
            ))),
            (None, true) => {
                Err(Error::input(format!("the run to resume is not in {}", folder.display())))
            }
            _ => Ok(Self { arguments, folder, has_journals, config, resumes: resumed.is_some() }),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        serde_json::from_slice(&read_file(path, MAX_CONFIG_BYTES)?).map_err(|cause| {
            Error::reading(path, format!("`-config` takes only a file that joust wrote: {cause}"))
        })
    }

    fn may_replace(path: &Path) -> bool {
        !path.metadata().is_ok_and(|file| file.len() > 0) || Self::read(path).is_ok()
    }

    /// Writes the file in the run's folder, and in the usual place unless something else is there.
    pub(super) fn save(&self) -> Result<()> {
        let text = serde_json::to_string_pretty(self)
            .map_err(|cause| Error::writing(&self.config, cause))?;
        files::replace(&self.folder.join(CONFIG_NAME), &text)?;
        if Self::may_replace(&self.config) {
            return files::replace(&self.config, &text);
        }
        let (config, command) = (self.config.display(), self.resuming_command());
        super::printer::warn(&format!(
            "{config} is not joust's and is left as it is; to resume, use: {command}"
        ))
    }

    /// The files that [`Self::save`] writes.
    pub(super) fn configs(&self) -> [PathBuf; 2] {
        [self.folder.join(CONFIG_NAME), self.config.clone()]
    }

    pub(super) fn resuming_command(&self) -> String {
        let config = self.folder.join(CONFIG_NAME);
        if !config.exists() {
            return crate::cli::command_line();
        }
        let setting = config.to_string_lossy();
        format!("joust fastchess -config file={}", shlex::try_quote(&setting).unwrap_or_default())
    }
}
