//! A repository with branches of a small engine, for the queue's tests and benchmarks.

use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

/// It resigns a share of its games, as their seeds decide, and otherwise plays its first legal move.
/// If `TRACE` names a file, it notes there when its first move of each game begins and ends.
const ENGINE: &str = r#"#!/bin/sh
[ "$1" = bench ] && echo "1000 nodes 50000 nps" && exit
while read -r line; do
    case $line in
    *'"new_game"'*)
        seed=${line#*\"seed\":}; seed=00${seed%%[!0-9]*}; roll=1${seed#"${seed%??}"}; first=1
        echo '{}' ;;
    *'"legal_moves"'*)
        [ "$crashes" ] && exit 1
        if [ "$TRACE" ] && [ "$first" ]; then
            echo "begin $name $(date +%s.%N)" >> "$TRACE"; sleep "$pause"; echo "end $name" >> "$TRACE"
        fi
        first=; moves=${line#*\"legal_moves\":\[}
        [ $((roll - 100)) -lt "$resigns" ] && echo '{"resign": true}' || echo "{\"move\": ${moves%%[],]*}}" ;;
    *'"quit"'*) exit ;;
    *) echo '{}' ;;
    esac
done
"#;

/// It notes each build in `builds`, and waits while a file `hold-BRANCH` lies there too.
/// It fails if the branch sets `error`.
const BUILD: &str = r#"set -e
. ./settings.sh
echo "$name" >> "$1/builds"
while [ -e "$1/hold-$name" ]; do sleep 0.05; done
if [ "$error" ]; then echo "$error"; exit 1; fi
{ echo '#!/bin/sh'; cat settings.sh source.sh; } > engine
chmod +x engine
"#;

pub(crate) const STAGES: &str = r#"
game.kind = "tictactoe"
sprt = { alpha = 0.01, beta = 0.01 }

[[engine]]
from = "repo/engine.toml"

[[stage]]
name = "short"
limit = { nodes = 100 }
sprt = { elo0 = 0, elo1 = 120 }

[[stage]]
name = "long"
limit = { nodes = 1000 }
sprt = { elo0 = 0, elo1 = 100 }

[[stage]]
name = "fixed"
alone = true
"#;

pub(crate) fn git(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
    git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null");
    Outcome::of(git.current_dir(sandbox.path("repo"))).expect(0, &[]).out.trim().to_owned()
}

/// Commits an engine on a branch that leaves from `main`. Its `settings` are lines of shell.
pub(crate) fn branch(sandbox: &Sandbox, name: &str, settings: &str, message: &str) -> String {
    git(sandbox, &["checkout", "--quiet", "-B", name]);
    sandbox.write("repo/settings.sh", format!("name={name} resigns=40 pause=0\n{settings}\n"));
    git(sandbox, &["add", "."]);
    git(sandbox, &["commit", "--quiet", "--allow-empty", "--message", message]);
    git(sandbox, &["checkout", "--quiet", "main"]);
    git(sandbox, &["rev-parse", name])
}

/// A sandbox with [`STAGES`] as `t.toml`, and the branches `main`, `better`, `equal` and `worse`.
pub(crate) fn branches() -> Sandbox {
    let sandbox = Sandbox::with(STAGES);
    sandbox.write("repo/source.sh", ENGINE);
    sandbox.write("repo/build.sh", BUILD);
    let build = serde_json::json!(["sh", "build.sh", sandbox.path("")]);
    let keys = "command = ['./engine']\nbench = ['./engine', 'bench']\nprotocol = 'jsonl'";
    sandbox.write("repo/engine.toml", format!("build = {build}\n{keys}\n"));
    git(&sandbox, &["init", "--quiet", "--initial-branch", "main"]);
    for (name, resigns) in [("main", 40), ("better", 0), ("equal", 40), ("worse", 80)] {
        branch(&sandbox, name, &format!("resigns={resigns}"), "Change\n\nBench: 1000");
    }
    sandbox
}

/// The rows of `joust queue list`.
pub(crate) fn tests(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.json("queue list")["tests"].as_array().unwrap().clone()
}

/// Makes the queue hold so many tests, all copies of its first.
pub(crate) fn multiply(sandbox: &Sandbox, count: u32) {
    let copy = "WITH RECURSIVE ids (id) AS (SELECT 2 UNION SELECT id + 1 FROM ids WHERE id < ?1)
        INSERT INTO tests SELECT ids.id, is_open, json_set(test, '$.id', ids.id) FROM ids, tests";
    let store = rusqlite::Connection::open(sandbox.path("logs/queue.sqlite")).unwrap();
    store.execute(copy, [count]).unwrap();
    let copy = "INSERT INTO files SELECT tests.id, file FROM tests, files WHERE tests.id > 1";
    store.execute(copy, []).unwrap();
}
