//! Which files make an engine what it is, and which do not.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use crate::growth::standing;
use crate::nats::Server;
use crate::support::{Outcome, Sandbox, project};

pub(crate) const BOT: &str = include_str!("bot.sh");
const NOTHING: &str = "nothing is left to play";
pub(crate) const PYTHON_BOT: &str = "
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    answer = {'move': asked['legal_moves'][0]} if asked['type'] == 'move' else {}
    print(json.dumps(answer), flush=True)
";

/// A sandbox with `bot.sh`, and an engine file `e.toml` that has these keys.
pub(crate) fn with_engine(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bot.sh", BOT);
    sandbox.write("e.toml", format!("protocol = 'jsonl'\n{keys}"));
    sandbox
}

fn play(sandbox: &Sandbox) -> String {
    sandbox.run("match tictactoe e.toml random --pairs 1").expect(0, &[]).err
}

fn edit(sandbox: &Sandbox, file: &str) {
    let old = std::fs::read_to_string(sandbox.path(file)).unwrap_or_default();
    sandbox.write(file, old + "\n# edited\n");
}

/// Checks that a match is played afresh after an edit of each of `parts`, and of no other file.
#[track_caller]
pub(crate) fn assert_made_of(sandbox: &Sandbox, parts: &[&str], others: &[&str]) {
    play(sandbox);
    others.iter().for_each(|file| edit(sandbox, file));
    let said = play(sandbox);
    assert!(said.contains(NOTHING) && said.contains("--out"), "{said}");
    let compared = said.split_once("were compared").unwrap().1;
    for file in parts {
        assert!(compared.contains(file), "{file}: {said}");
        edit(sandbox, file);
        assert!(!play(sandbox).contains(NOTHING), "{file}");
    }
}

#[test]
fn a_script_and_its_data_count_whatever_their_names() {
    let sandbox = with_engine(
        "command = ['sh', 'log', 'log_weights.txt', '--net=net.bin', 'bot.log', '--log=trace']\n\
         files = ['nets/', 'book.log']\noptions = { log_prior = 'prior', LogFile = 'said.txt' }",
    );
    let parts = [
        "log",
        "log_weights.txt",
        "net.bin",
        "prior",
        "nets/a_cache/1",
        "nets/logs/a.zip",
        "book.log",
    ];
    let outputs = ["bot.log", "trace", "said.txt", "nets/logs/1.txt"];
    parts.iter().chain(&outputs).for_each(|file| sandbox.write(file, ""));
    sandbox.write("log", BOT.replace("#!/bin/sh", ""));
    let said = play(&sandbox);
    let note = said.lines().find(|line| line.contains("taken for output of e")).unwrap();
    assert!(outputs.iter().all(|file| note.contains(file)) && !note.contains("book"), "{note}");
    assert_made_of(&sandbox, &parts, &[&outputs[..], &["unrelated.sh"]].concat());

    sandbox.write("nets/new", "");
    assert!(!play(&sandbox).contains(NOTHING));
    std::fs::remove_file(sandbox.path("book.log")).unwrap();
    sandbox.refuses("match tictactoe e.toml random", &["book.log", "cannot read the file"]);
}

#[test]
fn what_an_engine_writes_is_left_out_and_named() {
    let keys = "command = ['sh', 'bot.sh', 'started.bin', 'moves.bin']\n\
        env = { AT_START = 'echo $$ >> started.bin', BEFORE = 'echo $$ >> moves.bin' }";
    let sandbox = with_engine(keys);
    sandbox.write("moves.bin", "");
    sandbox
        .run("match tictactoe e.toml random --pairs 1")
        .expect(1, &["output of e", "started.bin", "moves.bin has changed", "under `writes`"]);
    sandbox.write("e.toml", sandbox.read("e.toml") + "\nwrites = ['moves.bin']");
    assert_made_of(&sandbox, &["bot.sh"], &["started.bin", "moves.bin"]);
}

#[test]
#[ignore = "needs python3"]
fn the_modules_that_a_script_imports_are_part_of_it() {
    let sandbox = with_engine("command = ['python3', 'src/log_reg.py']\nenv.PYTHONPATH = 'extra'");
    let imports = "import os, first as one; from package.inner import (\n  name, # )\n  second)\n\
        # import unrelated\n'''\nimport unrelated\n'''\ndef later():\n    import lazy\n\
        import sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), '..', 'lib'))\n\
        import \\\n  far, on_path\n";
    sandbox.write("src/log_reg.py", format!("\u{feff}{imports}{PYTHON_BOT}").replace('\n', "\r\n"));
    sandbox.write("src/package/inner/__init__.py", "name = 1\nfrom ..third import *");
    sandbox.write("src/first.py", "import importlib\nimportlib.import_module('by_name')");
    let empty = [
        "src/package/__init__.py",
        "src/package/inner/second.py",
        "src/package/third.py",
        "src/lazy.py",
        "src/by_name.py",
        "lib/far.py",
        "extra/on_path.py",
    ];
    let others = ["src/unrelated.py", "src/package/unused.py"];
    empty.iter().chain(&others).for_each(|file| sandbox.write(file, ""));
    let parts = [&["src/log_reg.py", "src/first.py", "src/package/inner/__init__.py"], &empty[..]];
    assert_made_of(&sandbox, &parts.concat(), &others);

    sandbox.write("e.toml", "protocol = 'jsonl'\ncommand = ['python3', '-u', '-m', 'bot']");
    sandbox.write("bot/__main__.py", format!("from . import search\n{PYTHON_BOT}"));
    sandbox.write("bot/search.py", "");
    assert_made_of(&sandbox, &["bot/__main__.py", "bot/search.py"], &["bot/unused.py"]);

    sandbox.write("e.toml", "protocol = 'jsonl'\ncommand = ['sh', 'src/start.sh']");
    sandbox.write("src/start.sh", "# unrelated.py\nexec python3 \"$(dirname \"$0\")/main.py\"");
    sandbox.write("src/main.py", format!("import lazy\n{PYTHON_BOT}"));
    assert_made_of(&sandbox, &["src/main.py", "src/lazy.py"], &["src/unrelated.py"]);
}

#[test]
#[ignore = "needs python3"]
fn a_rules_program_is_made_of_files_as_an_engine_is() {
    let sandbox = Sandbox::with(
        "game = { command = ['python3', 'log_rules.py'], files = ['board.txt'] }\n\
         schedule.pairs = 1\nengine = [{ bot = 'random' }, { name = 'b', bot = 'random' }]",
    );
    sandbox.write("rules.sh", include_str!("rules.sh"));
    sandbox.write("log_rules.py", "import os, scoring\nos.execvp('sh', ['sh', 'rules.sh', 'nim'])");
    let parts = [("scoring.py", "module scoring.py"), ("board.txt", "file board.txt")];
    parts.iter().for_each(|(file, _)| sandbox.write(file, ""));
    sandbox.ok("run t.toml");
    sandbox
        .run("run t.toml")
        .expect(0, &[NOTHING, "the rules: log_rules.py, board.txt, scoring.py"]);
    for (file, role) in parts.into_iter().chain([("log_rules.py", "argument 1")]) {
        edit(&sandbox, file);
        sandbox.refuses("run t.toml", &[&format!("{role}: the file has other contents")]);
    }
}

#[test]
fn a_resubmission_that_changes_only_a_cache_or_a_log_gets_a_new_mark() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule = { format = 'league', pairs = 2 }\n\
         engines.dir = 'entrants'\nengine = [{ bot = 'random' }]\nseed = 1\n[contest]",
    );
    sandbox.write("entrants/ada/engine.toml", "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'");
    sandbox.write("entrants/ada/bot.sh", BOT);
    sandbox.write("entrants/ada/opening_cache/lines", "");
    sandbox.ok("run t.toml");
    sandbox.write("entrants/ada/__pycache__/bot.pyc", "");
    sandbox.run("run t.toml").expect(0, &[NOTHING]);
    for (version, file) in (2..).zip(["opening_cache/lines", "logs/weights.txt", "bot.pyc"]) {
        edit(&sandbox, &format!("entrants/ada/{file}"));
        let report = sandbox.json(&format!("run t.toml --set schedule.pairs={}", 2 * version));
        assert_eq!(standing(&report, &format!("ada#{version}"))["games"], 4);
    }
}

#[test]
fn file_names_need_not_be_utf8() {
    let outer = Sandbox::new();
    let inner = outer.path("").join(OsStr::from_bytes(b"caf\xe9"));
    let write = |name: &[u8], text: &str| {
        let path = inner.join(OsStr::from_bytes(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let joust = |arguments| Outcome::of(outer.command(arguments).current_dir(&inner));
    write(b"t.toml", "game.kind = 'tictactoe'\nschedule.pairs = 1\nengines.dir = 'entrants'");
    write(b"entrants/bo.toml", "bot = 'random'");
    write(b"entrants/ada/engine.toml", "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'");
    write(b"entrants/ada/bot.sh", BOT);
    write(b"entrants/ada/\xe8", "one");
    write(b"entrants/ada/\xe9", "other");
    let weights = inner.join("weights.bin");
    std::fs::copy(project("tests/fixtures/weights/othello.bin"), weights).unwrap();
    for command in [
        "run t.toml",
        "match tictactoe entrants/ada/engine.toml random --pairs 1",
        "match othello full-width:weights=weights.bin random --pairs 1 --depth 1",
    ] {
        joust(command).expect(0, &[]);
        joust(command).expect(0, &[NOTHING]);
    }
    for command in ["report logs --json", "report logs/t", "export logs/t", "rate logs/t --json"] {
        joust(command).expect(0, &[]);
    }
    write(b"entrants/ada/\xe8", "changed");
    write(b"entrants/ren\xe9.toml", "bot = 'random'");
    joust("check t.toml").expect(0, &[]).out.find("has a name that is not UTF-8").unwrap();
    joust("run t.toml").expect(2, &[r"file \xe8: the file has other contents"]);
}

#[test]
fn a_large_book_that_is_rewritten_in_place_stops_the_run() {
    let book = |rooks: &str| -> String {
        (0..100_001)
            .map(|number| format!("4k3/8/8/8/8/8/8/{rooks} w - - 0 {}\n", number % 999 + 1))
            .collect()
    };
    let sandbox = with_engine(
        "command = ['sh', 'bot.sh']\nenv.BEFORE = 'echo >> moves; \
         [ $(wc -l < moves) = 3 ] && dd if=other.epd of=book.epd conv=notrunc 2> /dev/null'",
    );
    sandbox.write("book.epd", book("R3K3"));
    sandbox.write("other.epd", book("3RK3"));
    let play = "match chess e.toml random --openings book.epd --pairs 6 --concurrency 1 \
        --set referee.move_limit=1 --out run";
    sandbox.run(play).expect(1, &["the book: ", "book.epd has changed"]);
    sandbox.write("book.epd", book("R3K3"));
    sandbox.ok(play);
    let games = sandbox.games("run");
    assert_eq!(games.len(), 12);
    assert!(games.iter().all(|game| game["start"].as_str().unwrap().contains("R3K3")));
}

/// A league in `here`, whose worker has its own copy in `there`.
struct Cluster {
    sandbox: Sandbox,
    server: Server,
}

impl Cluster {
    fn new(command: &str) -> Self {
        let sandbox = Sandbox::new();
        for machine in ["here", "there"] {
            let file = "game.kind = 'tictactoe'\nschedule.format = 'league'\n\
                engine = [{ bot = 'random' }]\nengines.dir = 'entrants'";
            sandbox.write(&format!("{machine}/t.toml"), file);
            sandbox.write(&format!("{machine}/entrants/c/bot.sh"), BOT);
            let keys = format!("command = {command}\nprotocol = 'jsonl'");
            sandbox.write(&format!("{machine}/entrants/c/engine.toml"), keys);
        }
        Self { server: Server::start(&sandbox, ""), sandbox }
    }

    /// Installs a program, which some bytes at its end make another.
    fn install(&self, machine: &str, program: &[u8], ending: &str) {
        let file = format!("{machine}/entrants/c/program");
        self.sandbox.write(&file, [program, ending.as_bytes()].concat());
        std::fs::set_permissions(self.sandbox.path(&file), Permissions::from_mode(0o755)).unwrap();
    }

    /// What the worker makes of a launch with so many pairs.
    fn work(&self, pairs: u32) -> Outcome {
        let flags = format!("--cluster {} --set schedule.pairs={pairs}", self.server.url());
        let mut run = self.sandbox.start(&format!("run here/t.toml {flags}"));
        let worker = self.sandbox.run(&format!("worker there/t.toml {flags}"));
        if worker.status == Some(0) {
            assert!(run.0.wait().unwrap().success());
        }
        worker
    }
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_must_have_the_coordinators_script() {
    let cluster = Cluster::new("['./program']");
    cluster.install("here", BOT.as_bytes(), "# new");
    cluster.install("there", BOT.as_bytes(), "# old");
    cluster.sandbox.write("here/entrants/c/opening_cache/lines", "");
    let causes = ["program: the file has other contents", "opening_cache/lines is there present"];
    cluster.work(2).expect(2, &causes);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_may_have_its_own_binary_but_not_that_of_another_version() {
    let cluster = Cluster::new("['./program', 'bot.sh']");
    let shell = std::fs::read("/bin/sh").unwrap();
    cluster.install("here", &shell, "first, built here");
    cluster.install("there", &shell, "first, built there");
    cluster.work(2).expect(0, &["played 2 pairs"]);

    cluster.install("here", &shell, "second, built here");
    let stale = "engine `c#2`: the program here is also that of `c`";
    cluster.work(4).expect(2, &[stale]);
    cluster.install("there", &shell, "first, built here");
    cluster.work(4).expect(2, &[stale]);
    cluster.install("there", &shell, "second, built there");
    cluster.work(4).expect(0, &[]);
    assert_eq!(standing(&cluster.sandbox.json("report logs/t"), "c#2")["games"], 4);
}

#[test]
#[ignore = "needs nats-server"]
fn a_worker_may_have_its_own_binary_behind_a_wrapper() {
    let cluster = Cluster::new("['nice', './program', 'bot.sh']");
    let shell = std::fs::read("/bin/sh").unwrap();
    cluster.install("here", &shell, "first, built here");
    cluster.install("there", &shell, "first, built there");
    cluster.work(2).expect(0, &["played 2 pairs"]);
    cluster.install("here", &shell, "second, built here");
    cluster.work(4).expect(2, &["the program here is also that of `c`"]);
}

#[test]
fn a_stored_run_without_the_hash_of_a_file_goes_on_and_then_has_it() {
    let sandbox = Sandbox::with_fixtures("04d41ba/runs/contest");
    let weights = "entrants/bold/opening_cache/lines";
    sandbox.write(weights, "");
    let play = "run t.toml --out finished";
    sandbox.run(play).expect(0, &[NOTHING, "stored no hash", weights]);
    edit(&sandbox, weights);
    assert!(sandbox.ok(play).contains("bold#2"));
}
