//! A run's notes and warnings as sentences.

use std::fmt::{self, Display, Formatter};

use joust_core::text::{printable, quoted};

use crate::executor::{Disturbance, Note, Warning};
use crate::system::words::counted;

const MOST_PAIRS_LISTED: usize = 20;
const MOST_FILES_LISTED: usize = 12;

impl Display for Note {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Setting { remark } => remark,
            Self::NoWorkersToScale => {
                "`limit.scale` applies only to a cluster's workers; this machine uses the times in the file"
            }
            Self::Enters { engine } => &format!("{engine} joins the run"),
            Self::Retires { engine } => {
                &format!("{engine} retires: it plays no more, but its games still count")
            }
            Self::KeptOption { engine, option, value } => &printable(&format!(
                "{engine} keeps this run's {option}={value}, which is not the default"
            )),
            Self::LeftOut { owner, paths } => &printable(&format!(
                "taken for output of {owner}, and not compared between launches: {}; list any input under `files`",
                first_few(paths, MOST_FILES_LISTED)
            )),
            Self::Unread { owner, paths } => &printable(&format!(
                "these folders of {owner} are too large or cannot be read, and are not compared between launches: {}; list under `files` what may change in them",
                first_few(paths, MOST_FILES_LISTED)
            )),
            Self::NotCompared { owner, paths } => &printable(&format!(
                "an earlier joust stored no hash of these files of {owner}, which are taken to be unchanged: {}",
                first_few(paths, MOST_FILES_LISTED)
            )),
            Self::Unchanged { files } => &unchanged(files),
            Self::Undamaged => "nothing is damaged",
            Self::Repaired { pairs, lost } => &repaired(pairs, lost),
            Self::Replayed { pair, cause } => &format!("pair {pair} is played again: {cause}"),
            Self::WaitingForServer { url, cause } => {
                &format!("waiting for the NATS server at {url}: {cause}")
            }
            Self::QueuesReplicated { servers: 1 } => {
                "the queues are on one server of the cluster, and the run waits while that is down"
            }
            Self::QueuesReplicated { servers } => {
                &format!("the queues are replicated on {servers} servers")
            }
            Self::RunListNotReplicated { cause } => {
                &format!("the number of replicas of the list of runs could not be changed: {cause}")
            }
            Self::WaitingForRun { run } => &format!("waiting for the run {}", quoted(run)),
            Self::WorkerJoins { worker, run, concurrency } => &format!(
                "{} joins {} with concurrency {concurrency}",
                printable(worker),
                quoted(run)
            ),
            Self::TimesScaled { factor } => {
                &format!("times are scaled by {factor:.2}, for this machine's speed")
            }
            Self::WaitingForTests => "waiting for tests",
            Self::TestLeft { run, pairs } => {
                &format!("leaving {}; this worker played {}", quoted(run), counted(pairs, "pair"))
            }
            Self::WorkerRefuses { worker, cause } => {
                &format!("the worker {worker} cannot play this: {cause}")
            }
            Self::WorkerLeaves { is_complete, pairs } => {
                let ending = if *is_complete { "is complete" } else { "was stopped" };
                &format!("the run {ending}; this worker played {}", counted(pairs, "pair"))
            }
        };
        out.write_str(sentence)
    }
}

fn repaired(again: &[u64], lost: &[u64]) -> String {
    let why_lost = "as an engine has retired or the pair's own row is damaged";
    let again_if_needed = "What the schedule still needs is played under a new number";
    match (again, lost) {
        ([], []) => "the store is repaired, and has lost no pair".to_owned(),
        (_, []) => format!("to be played again: {}", listed(again)),
        ([], _) => format!("taken out, {why_lost}: {}. {again_if_needed}", listed(lost)),
        _ => format!("{}; {}", repaired(again, &[]), repaired(&[], lost)),
    }
}

fn unchanged(files: &[(String, Vec<String>)]) -> String {
    let mut text = "these files were compared, and have not changed:".to_owned();
    for (owner, paths) in files {
        text += &format!("\n  {}: ", printable(owner));
        text += &printable(&first_few(paths, MOST_FILES_LISTED));
    }
    text + "\n  If a program depends on another file, list that under `files`."
}

fn listed(pairs: &[u64]) -> String {
    let noun = if pairs.len() == 1 { "pair" } else { "pairs" };
    format!("{noun} {}", first_few(pairs, MOST_PAIRS_LISTED))
}

fn first_few(items: &[impl Display], most: usize) -> String {
    let mut listed: Vec<_> = items.iter().take(most).map(ToString::to_string).collect();
    if items.len() > most {
        listed.push(format!("and {} more", items.len() - most));
    }
    listed.join(", ")
}

impl Display for Disturbance {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::SlowMove { engine, allowed } => write!(
                out,
                "{} took over {allowed:?} for a move, and now gets longer (`move_timeout`)",
                quoted(engine)
            ),
            Self::FileWritten => {
                write!(out, "a file of the run was rewritten, though with the same contents")
            }
            Self::Pause(pause) => write!(out, "joust was paused for {pause:.1?}"),
        }
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Setting { remark } | Self::Misconduct { remark } => remark,
            Self::Forfeit { pair, termination, reason } => {
                &format!("pair {pair}: {} forfeit: {reason}", termination.name())
            }
            Self::SameMoves { engines: [first, second], pairs } => &printable(&format!(
                "{first} and {second} played the very same moves in their first {pairs} pairs; \
                 if they should differ, check that each has the program and options that you meant"
            )),
            Self::NotStarted { engine, cause } => {
                let cause = cause.lines().next().unwrap_or_default();
                &printable(&format!("{engine} is withdrawn: it {cause}"))
            }
            Self::Withdrawn { engine, pair } => {
                &format!("{engine} is withdrawn after pair {pair} (`max_failures`)")
            }
            Self::Replaced { pair } => &format!(
                "pair {pair} is replaced, because a repaired pair has changed who plays next"
            ),
            Self::PairFailed { pair, cause } => &format!("pair {pair} failed: {cause}"),
            Self::TestRefused { run, cause } => &format!("cannot play {}: {cause}", quoted(run)),
            Self::GamesInLog => {
                "the last games are still in games.sqlite-wal, as the disk is full or another \
                 program is reading the store; keep the two files together"
            }
        };
        out.write_str(sentence)
    }
}
