//! The keys of an outside program.

use std::path::{Path, PathBuf};

use joust_core::Limit;
use joust_core::erased::Rules;

use super::time::allowance;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Program, Protocol, defaults};

/// The protocol that an engine's table names, or else the usual one.
pub(super) fn protocol(node: &Node, limit: &Limit, offered: &[Protocol]) -> Result<Protocol> {
    let usual = if is_script(node) { Protocol::Jsonl } else { offered[0] };
    let protocol = node.word("protocol").unwrap_or(usual);
    if !offered.contains(&protocol) {
        return Err(node.refuse_at("protocol", only_protocols(offered.iter().copied())));
    }
    if node.get("notation").is_some() && offered != Protocol::FOR_RULES_PROGRAMS {
        return Err(node.refuse_at("notation", "`notation` applies only with a rules program"));
    }
    if protocol == Protocol::Nboard && limit.depth.is_none() {
        let reason = "NBoard can limit only depth: give this engine `limit = { depth = N }`";
        return Err(node.refuse_at("protocol", reason));
    }
    Ok(protocol)
}

/// The protocols that fit the game, as far as is known before any rules program is greeted.
pub(super) fn offered_protocols(root: &Node, rules: &dyn Rules) -> Vec<Protocol> {
    if root.get("game.command").is_some() {
        Protocol::FOR_RULES_PROGRAMS.into()
    } else {
        Protocol::offered(&rules.dialects())
    }
}

/// Says that no other protocol fits the game.
pub(crate) fn only_protocols(offered: impl IntoIterator<Item = Protocol>) -> String {
    let names: Vec<String> = offered.into_iter().map(|it| format!("\"{}\"", it.name())).collect();
    format!("engines for this game must use protocol = {}", names.join(" or "))
}

/// Whether an engine is a Python file, which speaks JSON lines unless its table says otherwise.
pub(crate) fn is_script(node: &Node) -> bool {
    node.strings("command").iter().any(|word| is_python(word))
}

/// The program that a table names. Its executable and its folder are found when it is prepared.
pub(super) fn read(node: &Node, protocol: Protocol) -> Result<Program> {
    let command = node.strings("command");
    let Some((executable, arguments)) = command.split_first() else {
        return Err(node.refuse_at("command", "`command` is empty"));
    };
    if let Some(build) = node.get("build").filter(|_| node.each("build").is_empty()) {
        return Err(build.refuse("`build` is empty"));
    }
    for value in node.each("options").iter().chain(node.each("env")) {
        if value.key.is_empty() || (value.string() + &value.key).contains(char::is_control) {
            return Err(value.refuse("a name or value for a program must be text on one line"));
        }
    }
    Ok(Program {
        path: executable.into(),
        arguments: arguments.to_vec(),
        protocol,
        notation: None,
        dir: PathBuf::new(),
        build: Vec::new(),
        tree: None,
        listed: Vec::new(),
        layout: Default::default(),
        env: node.values("env").map(|(name, value)| (name.to_owned(), value.to_string())).collect(),
        restart: node.is_true("restart"),
        stays_for_new_deals: false,
        white_pov: node.is_true("white_pov"),
        startup_timeout: allowance(node, "startup_timeout")?.unwrap_or(defaults::STARTUP_TIMEOUT),
        move_timeout: allowance(node, "move_timeout")?.unwrap_or(defaults::MOVE_TIMEOUT),
        limit_is_given: false,
        git: None,
        bench: None,
        confinement: None,
        sandbox_paths: Default::default(),
        identity: String::new(),
    })
}

pub(crate) fn is_python(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}
