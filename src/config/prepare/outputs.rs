//! Telling what a program writes from what it is made of.

use std::path::{Path, PathBuf};

use crate::config::spec::folder::name_of;
use crate::plan::Program;
use crate::store;
use crate::system::cache;
use crate::system::hash::short_hash;

const LOG_EXTENSIONS: [&str; 7] = ["log", "txt", "out", "old", "csv", "json", "jsonl"];
const RECORD_EXTENSIONS: [&str; 4] = ["pgn", "sgf", "ggf", "pbn"];
const OUTPUT_KEYS: [&str; 14] = [
    "log", "logs", "logfile", "logdir", "out", "outdir", "output", "save", "record", "dump",
    "trace", "tmp", "tmpdir", "temp",
];
const OUTPUT_FOLDERS: [&str; 6] = ["log", "logs", "out", "output", "games", "records"];

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).collect()
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own == *it))
}

/// Whether a flag, an option or a variable is about one of these, as `--log-dir` is about a log.
fn is_about(key: &str, subjects: &[&str]) -> bool {
    let fillers = ["file", "name", "path", "to", "dir", "directory", "folder"];
    let words = words(key);
    let subject = words.iter().rfind(|word| !fillers.contains(&word.as_str()));
    subject.is_some_and(|word| subjects.contains(&word.as_str()))
}

/// Whether an option or a flag asks for a log, as `Debug Log File` does and `log_weights` does not.
pub(super) fn is_log_key(key: &str) -> bool {
    is_about(key, &["log", "logfile"])
}

pub(super) fn is_output_key(key: &str) -> bool {
    is_about(key, &OUTPUT_KEYS)
}

/// Whether a name is that of a log, as `bot.log.1` and `bot_log.txt` are and `log_reg.txt` is not.
pub(super) fn is_log(path: &Path) -> bool {
    let mut words = words(&name_of(path));
    if words.len() > 1 && path.extension().is_some() {
        words.pop_if(|extension| extension != "log" && LOG_EXTENSIONS.contains(&&**extension));
    }
    let has_the_name = words.last().is_some_and(|word| word == "log" || word == "logfile");
    has_the_name && !super::files::is_script(path)
}

/// In a folder named `logs`, any text is a log, but a saved model is not.
pub(super) fn is_log_in_folder(relative: &Path, path: &Path) -> bool {
    let mut folders = relative.ancestors().skip(1).map(|folder| name_of(folder).to_lowercase());
    let is_text = has_extension(path, &LOG_EXTENSIONS);
    path.is_file() && (is_log(path) || is_text && folders.any(|it| it == "log" || it == "logs"))
}

/// Whether a folder has a name such as `games`, and these files of it are all text or games.
pub(super) fn holds_only_records(folder: &Path, files: &[PathBuf]) -> bool {
    let extensions = [&LOG_EXTENSIONS[..], &RECORD_EXTENSIONS].concat();
    OUTPUT_FOLDERS.contains(&&*name_of(folder).to_lowercase())
        && files.iter().all(|file| has_extension(file, &extensions))
}

/// Whether Python, git, a file manager or joust itself keeps this, so that no program is made of it.
pub(super) fn is_bookkeeping(path: &Path) -> bool {
    let kept = ["__pycache__", ".pytest_cache", ".mypy_cache", ".git", ".DS_Store"];
    let is_a_run = || [store::FILE_NAME, "joust.log"].iter().all(|file| path.join(file).is_file());
    kept.contains(&&*name_of(path)) || is_a_run()
}

/// Whether the tool that made a folder has marked it as one that can be made again.
pub(super) fn is_tagged_cache(path: &Path) -> bool {
    path.join("CACHEDIR.TAG").is_file()
}

/// The file in the cache which says that a program has been seen to fill a place that was empty.
/// A later launch finds that place full, and could not tell it from an input.
pub(super) fn mark_of(program: &Program, place: &Path) -> PathBuf {
    let subject = format!("{:?}", (&program.path, &program.arguments, place));
    cache::folder().join("outputs").join(short_hash(&subject, 32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_of_a_log_is_taken_for_one() {
        for name in ["a.log", "A.LOG.1", "log", "log.txt", "log-2.txt", "bot_log.csv", "a.log.old"]
        {
            assert!(is_log(Path::new(name)), "{name}");
        }
        for name in ["log.py", "log_reg.txt", "catalog.txt", "log.bin", "log_reg", "txt"] {
            assert!(!is_log(Path::new(name)), "{name}");
        }
        assert!(["Debug Log File", "LogFile", "--log", "log_path"].into_iter().all(is_log_key));
        assert!(!["log_weights", "EvalFile", "Dialog", ""].into_iter().any(is_log_key));
    }
}
