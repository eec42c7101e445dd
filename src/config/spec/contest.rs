//! `[contest]`: its limits, what an entrant may not ask for, and who is withdrawn.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use joust_core::erased::Rules;

use super::engine::Entry;
use super::folder::Entrant;
use super::schedule::refuse_learners;
use super::time::allowance;
use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::plan::{Contest, LEAGUE, NotStarted, defaults};
use crate::player::Fault;
use crate::system::secret;

const LARGEST_SIZE: ByteSize = ByteSize::tib(16);
/// These would run a command outside the sandbox, or give an entrant more than the others have.
const ORGANISERS_KEYS: &[&str] = &["bench", "git", "limit", "memory", "writes"];
const NO_SANDBOX: &str =
    "with `sandbox = false`, entrants have all your rights and no cap on memory or processes";

pub(super) fn read(root: &Node, notes: &mut Vec<String>) -> Result<Option<Contest>> {
    let Some(table) = root.get("contest") else { return Ok(None) };
    if let Some(other) = root.first_of(&["tune", "sprt"]) {
        return Err(other.refuse_key(format!("a contest cannot have [{}]", other.key)));
    }
    if let Some(stray) = root.get("referee.retry_timeout") {
        return Err(stray.refuse_key("in a contest, an engine that answers with `retry` forfeits"));
    }
    let sandbox = table.flag("sandbox").unwrap_or(true);
    if !sandbox {
        notes.push(NO_SANDBOX.to_owned());
    }
    Ok(Some(Contest {
        sandbox,
        memory_bytes: size(table, "memory", defaults::CONTEST_MEMORY, 16)?,
        processes: table.count("processes").unwrap_or(defaults::CONTEST_PROCESSES) as usize,
        max_failures: root.count("referee.max_failures").unwrap_or(defaults::MAX_FAILURES),
        has_drawn_seed: root.get("seed").is_none(),
        unstarted: Vec::new(),
        tried: Vec::new(),
        schedule_keys: root.each("schedule").iter().map(|node| node.key.clone()).collect(),
    }))
}

/// The bytes that a key such as `memory` gives.
pub(super) fn size(table: &Node, key: &str, default: &str, least_mib: u64) -> Result<u64> {
    let text = table.text(key).unwrap_or_else(|| default.to_owned());
    let allowed = ByteSize::mib(least_mib)..=LARGEST_SIZE;
    let size = text.parse::<ByteSize>().ok().filter(|size| allowed.contains(size));
    let reason =
        format!(r#"`{key}` must be a size from "{least_mib}MiB" up, such as "512MiB" or "2GiB""#);
    size.map(|size| size.as_u64()).ok_or_else(|| table.refuse_at(key, reason))
}

/// A seed that no entrant can rehearse with. It has 53 bits, which every JSON library reads exactly.
pub(super) fn draw_seed() -> Result<u64> {
    Ok(u64::from_le_bytes(secret::draw()?) >> 11)
}

/// Refuses an entrant's keys if they ask for what an entrant may not have.
pub(super) fn screen(node: &Node, entrant: &Entrant, rules: &dyn Rules) -> Result<()> {
    let bounds = entrant.subfolder().map(canonical);
    let bots_options = node.get("bot").and(node.get("options"));
    if let Some(key) = node.first_of(ORGANISERS_KEYS).or(bots_options) {
        return Err(key.refuse_key(format!("an entrant may not set `{}`", key.key)));
    }
    // A `NAME.toml` is the organiser's own.
    let is_handed_in = bounds.is_some() || entrant.listed.get("from").is_none();
    if let Some(bot) = node.get("bot").filter(|_| is_handed_in) {
        return Err(bot.refuse_key("a submission must be a program, and not a built-in `bot`"));
    }
    let is_its_own = |file: &Node| {
        bounds.as_ref().is_some_and(|folder| canonical(&file.path()).starts_with(folder))
    };
    if let Some(file) = node.each("files").iter().find(|file| !is_its_own(file)) {
        return Err(file.refuse("an entrant's `files` must be in a subfolder of its own"));
    }
    if node.text("bot").is_some_and(|bot| rules.info().bot(&bot).is_ok_and(|bot| bot.oracle)) {
        return Err(node.refuse_at("bot", "an entrant may not be an oracle"));
    }
    let waits =
        [("startup_timeout", defaults::STARTUP_TIMEOUT), ("move_timeout", defaults::MOVE_TIMEOUT)];
    for (key, most) in waits {
        if allowance(node, key)? > Some(most) {
            return Err(node.refuse_at(key, format!("an entrant's `{key}` is at most {most:?}")));
        }
    }
    Ok(())
}

/// Refuses an entrant that the others could not play in this format.
pub(super) fn check_format(root: &Node, entry: &Entry) -> Result<()> {
    match root.text("schedule.format") {
        Some(format) if format == LEAGUE => {
            refuse_learners(std::slice::from_ref(entry), "a league")
        }
        _ => Ok(()),
    }
}

pub(crate) fn withdraw(contest: &mut Contest, name: String, error: &Error) {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let last_words = match causes.find_map(|cause| cause.downcast_ref()) {
        Some(Fault::Forfeit(forfeit)) => forfeit.stderr.last().cloned(),
        _ => None,
    };
    let reason = format!("could not start: {error}");
    contest.unstarted.push(NotStarted { name, reason, last_words });
}

/// Refuses a contest that has lost all entrants but one.
pub(crate) fn check_remaining(contest: &Contest, entries: &[Entry]) -> Result<()> {
    if entries.len() < 2 && !contest.unstarted.is_empty() {
        let reasons: String =
            contest.unstarted.iter().map(|it| format!("\n{} {}", it.name, it.reason)).collect();
        return Err(Error::input(format!("fewer than two entrants could start{reasons}")));
    }
    Ok(())
}

/// The path without links, if it exists.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
