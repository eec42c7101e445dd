//! `bench`: a commit must search as many nodes as its message says.

use joust_core::text::quoted;
use regex::Regex;

use super::program::find;
use crate::config::spec::engine::Entry;
use crate::error::Result;
use crate::plan::{Bench, EngineKind};
use crate::protocol::bench::run;
use crate::system::cache::{BUILDING, CacheEntry};
use crate::system::git::short;
use crate::system::hash::short_hash;

/// Two runs show whether the count varies, and take no longer than one.
const COPIES: usize = 2;

/// Finds an engine's benchmark, and refuses a build that does not match its commit's signature.
pub(super) fn check(entry: &mut Entry, notes: &mut Vec<String>) -> Result<()> {
    let Entry { engine, node, .. } = entry;
    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(()) };
    let name = quoted(&engine.name);
    let signed = program
        .git
        .as_ref()
        .and_then(|build| Some((short(&build.commit).to_owned(), signature(&build.message)?)));
    let Some(key) = node.get("bench") else {
        notes.extend(signed.map(|(commit, nodes)| {
            format!(
                "the message of {commit} gives a bench of {nodes}, which is not checked, as {name} \
                 has no `bench` key"
            )
        }));
        return Ok(());
    };
    let Some((executable, _)) = key.children().split_first() else {
        return Err(key.refuse("`bench` is empty"));
    };
    let bench = Bench {
        path: find(executable, program.tree.as_deref().unwrap_or(executable.folder()))?,
        arguments: node.strings("bench").split_off(1),
    };
    program.bench = Some(bench.clone());
    let Some((commit, expected)) = signed else { return Ok(()) };

    // Machines may share a cache, and one program may search differently on another CPU.
    let machine = nix::unistd::gethostname().unwrap_or_default();
    let hashes = Vec::from_iter(engine.files.values().map(|file| &file.sha256));
    let facts = format!("{:?}", (machine, hashes, &bench, &program.dir, &program.env, expected));
    let passed = CacheEntry::open(&format!("bench-{commit}-{}", short_hash(&facts, 16)))?;
    passed.fill_once(|| {
        tracing::info!(target: BUILDING, "running the bench of {name} at {commit}");
        let refuse = |what| key.refuse(format!("the bench of {name} at {commit} {what}"));
        let readings = run(program, &bench, COPIES).map_err(|error| refuse(error.to_string()))?;
        let claim = format!("the commit's message says {expected}");
        match (readings[0].nodes, readings[1].nodes) {
            (one, other) if one != other => Err(refuse(format!(
                "is not deterministic: it searched {one} nodes and then {other}, and {claim}"
            ))),
            (nodes, _) if nodes != expected => {
                Err(refuse(format!("searched {nodes} nodes, but {claim}")))
            }
            _ => Ok(()),
        }
    })
}

/// The nodes that a commit's message claims: its last `Bench: N`, or else a line `Nodes: N`.
fn signature(message: &str) -> Option<u64> {
    let patterns = [
        // Without a colon or an equals sign, a short number is part of a sentence.
        r"(?i)\bbench(?:[ \t]*[:=][ \t:=]*([0-9][0-9,]*)|[ \t]+([0-9][0-9,]{3,}))(\.[0-9]|[%\w])?",
        r"(?im)^[ \t]*nodes[ \t:=]+([0-9][0-9,]*)\s*$",
    ];
    patterns.into_iter().find_map(|pattern| {
        let pattern = Regex::new(pattern).expect("the pattern is valid");
        let last = pattern.captures_iter(message).filter(|found| found.get(3).is_none()).last()?;
        last.get(1).or(last.get(2))?.as_str().replace(',', "").parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::signature;

    #[test]
    fn a_signature_is_told_from_a_sentence() {
        for message in [
            "Add LMR\n\nBench: 1234567",
            "Add LMR\r\n\r\nbench 1234567\r\n",
            "Add LMR (BENCH=1,234,567) (#12)",
            "Squash\n\nBench: 55\nBench : 1234567.\n\nSigned-off-by: a",
            "Bench: 1234567 nodes\n\nTested at nodes=5000\nNodes: 5000",
            "Add LMR\n\nNodes: 1234567\n",
        ] {
            assert_eq!(signature(message), Some(1234567), "{message}");
        }
        for message in [
            "No functional change",
            "Run the bench 3 times",
            "Bench: 10% faster, bench: 1.5x",
            "Visit nodes 2 times, on the workbench 2024",
        ] {
            assert_eq!(signature(message), None, "{message}");
        }
    }
}
