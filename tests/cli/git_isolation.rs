//! A revision plays its own files, as they were built.

use std::process::Stdio;

use crate::git::{commit, git, joust, json, repository};
use crate::identity::{BOT, PYTHON_BOT};
use crate::support::{Outcome, Running, wait_until};

#[test]
#[ignore = "needs git and python3"]
fn a_revision_that_leads_into_the_working_tree_is_refused() {
    let (sandbox, _) = repository();
    sandbox.write("repo/bot.py", format!("import m{PYTHON_BOT}"));
    sandbox.write("repo/src/m.py", "");
    commit(&sandbox, "false");
    let top = sandbox.path("repo").display().to_string();
    let play = |keys: &str| {
        sandbox.write("repo/e.toml", keys);
        let mut command = joust(&sandbox, "match tictactoe repo/e.toml@HEAD random --pairs 1");
        Outcome::of(command.env("PYTHONPATH", sandbox.path("repo/src")))
    };
    let usual = "command = ['python3', 'bot.py']";
    play(&format!("{usual}\ndir = '{top}'")).expect(2, &["its folder", "in the working tree"]);
    play(&format!("command = ['python3', '{top}/bot.py']")).expect(2, &["its program", "bot.py"]);
    play(usual).expect(2, &["its module", "src/m.py", "PYTHONPATH"]);
    play(&format!("{usual}\nenv.PYTHONPATH = 'src'")).expect(0, &[]);
    sandbox.write("repo/untracked.sh", BOT);
    play(&format!("command = ['sh', '{top}/untracked.sh']\nprotocol = 'jsonl'")).expect(0, &[]);
}

#[test]
#[ignore = "needs git"]
fn each_launch_starts_from_the_files_as_built() {
    let (sandbox, _) = repository();
    sandbox.write("repo/bot.sh", BOT);
    let keys = "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'\n\
        env = { AT_START = '[ -e learnt ] && exit', BEFORE = 'mkdir -p learnt; : > learnt/moves' }";
    sandbox.write("repo/e.toml", keys);
    commit(&sandbox, "false");
    let play = "match tictactoe repo/e.toml@HEAD random --concurrency 1";
    json(&sandbox, &format!("{play} --pairs 1 --out first"));
    let mut long = joust(&sandbox, &format!("{play} --pairs 100000000 --out long"));
    let mut long = Running(long.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("it has played", || sandbox.games_logged("long") > 0);
    json(&sandbox, &format!("{play} --pairs 1 --out beside"));
    assert!(long.0.try_wait().unwrap().is_none());
    let entries = std::fs::read_dir(sandbox.path("cache/joust")).unwrap();
    assert_eq!(entries.filter(|it| it.as_ref().unwrap().path().join("learnt").exists()).count(), 2);
}

#[test]
#[ignore = "needs git"]
fn options_keep_their_types_and_another_engine_file_is_named() {
    let (sandbox, _) = repository();
    sandbox.write("repo/bot.sh", BOT);
    let keys = "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'";
    sandbox.write("repo/e.toml", keys);
    commit(&sandbox, "false");
    let play = || {
        let play = "match tictactoe repo/e.toml@HEAD:quit=false,n=3 random --pairs 1 --strict";
        Outcome::of(joust(&sandbox, play).env("LOG", sandbox.path("sent"))).expect(0, &[]).err
    };
    sandbox.write("repo/e.toml", format!("# A comment changes nothing.\n{keys}"));
    assert!(!play().contains("of its revision"));
    let sent = sandbox.read("sent");
    assert!(sent.contains(r#""quit":false"#) && sent.contains(r#""n":3"#), "{sent}");
    sandbox.write("repo/e.toml", format!("{keys}\nbuild = ['true']"));
    assert!(play().contains("not by the other repo/e.toml of its revision"));
}

#[test]
#[ignore = "needs git"]
fn a_pair_is_played_again_after_the_cache_was_deleted() {
    let (sandbox, _) = repository();
    json(&sandbox, "match tictactoe repo/engine.toml@HEAD random --pairs 1 --out run");
    git(&sandbox, "checkout --quiet main");
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    let again = json(&sandbox, "rerun run --pair 0");
    assert_eq!([0, 1].map(|game| &again["games"][game]["same"]), [true; 2]);
}
