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
    /// Those that describe the run.
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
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

impl Session {
    pub(super) fn new(given: &[Flag]) -> Result<Self> {
        let (mut earlier, mut resumes, mut config, mut out) = (None, true, None, None);
        let (own, described): (Vec<Flag>, Vec<Flag>) = given
            .iter()
            .partition(|flag| matches!(flag.name, "-config" | "--out" | "--print-toml"));
        for flag in own {
            match flag.name {
                "--out" => out = Some(PathBuf::from(flag.only()?.value)),
                "--print-toml" => _ = flag.switch()?,
                _ => {
                    for setting in flag.settings()? {
                        match setting.key {
                            "file" => earlier = Some(Path::new(setting.value)),
                            "outname" => config = Some(Path::new(setting.value)),
                            "discard" => earlier = earlier.filter(|_| setting.value != "true"),
                            "stats" => resumes = setting.is_true()?,
                            _ => return Err(setting.unsupported()),
                        }
                    }
                }
            }
        }
        let config = config.or(earlier).unwrap_or(Path::new(CONFIG_NAME)).to_owned();
        let earlier = earlier.map(Self::read).transpose()?;
        let has = |flags: &[Flag], name| flags.iter().any(|flag| flag.name == name);
        let mut kept = flags(earlier.as_ref().map_or(&[], |earlier| &earlier.arguments))?;
        // A whole command line stands for itself, and any other adds to the stored one.
        if has(&described, "-engine") || has(&described, "-quick") {
            kept.retain(|flag| flag.name == "-srand");
        }
        kept.retain(|flag| flag.name == "-each" || !has(&described, flag.name));
        kept.extend(described);
        let mut arguments = without_shortcut(&kept)?;
        if !has(&kept, "-srand") && arguments.iter().any(|word| word == "order=random") {
            arguments.extend(["-srand".to_owned(), (random() >> 1).to_string()]);
        }

        let resumed = earlier.filter(|_| resumes).map(|earlier| earlier.folder);
        let folder = out.or(resumed.clone()).unwrap_or_else(new_folder);
        match (Store::find(&folder)?.is_some(), resumed.is_some()) {
            (true, false) => Err(Error::input(format!(
                "{} holds a run already; to resume it, use `-config file={}`",
                folder.display(),
                folder.join(CONFIG_NAME).display()
            ))),
            (false, true) => {
                Err(Error::input(format!("the run to resume is not in {}", folder.display())))
            }
            _ => Ok(Self { arguments, folder, config, resumes: resumed.is_some() }),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        serde_json::from_slice(&read_file(path, MAX_CONFIG_BYTES)?).map_err(|cause| {
            Error::reading(path, format!("`-config` takes only a file that joust wrote: {cause}"))
        })
    }

    /// Writes the file in the run's folder, and in the usual place unless something else is there.
    pub(super) fn save(&self) -> Result<()> {
        let text = serde_json::to_string_pretty(self)
            .map_err(|cause| Error::writing(&self.config, cause))?;
        files::write(&self.folder.join(CONFIG_NAME), &text)?;
        if !self.config.exists() || Self::read(&self.config).is_ok() {
            return files::write(&self.config, &text);
        }
        let (config, command) = (self.config.display(), self.resuming_command());
        super::printer::warn(&format!(
            "{config} is not joust's and is left as it is; to resume, use: {command}"
        ))
    }

    pub(super) fn resuming_command(&self) -> String {
        let setting = format!("{}", self.folder.join(CONFIG_NAME).display());
        format!("joust fastchess -config file={}", shlex::try_quote(&setting).unwrap_or_default())
    }
}
