//! The indirect ways in which a command leads to an engine's files, before a run and during it.

use std::os::unix::fs::symlink;

use crate::identity::{BOT, PYTHON_BOT, assert_made_of, with_engine};

#[test]
#[ignore = "needs python3"]
fn modules_are_found_through_shells_and_wrappers() {
    for (command, script, module) in [
        ("'sh', 'run.sh'", "cd src && exec python3 bot.py", "src/m.py"),
        ("'sh', '-c', 'cd src; exec python3 bot.py'", "", "src/m.py"),
        ("'sh', 'run.sh'", "PY=python3\ncd src\nexec $PY -m bot", "src/m.py"),
        ("'sh', 'run.sh'", "exec sh inner.sh", "src/m.py"),
        ("'sh', 'run.sh'", "export PYTHONPATH=lib:$PYTHONPATH\npython3 src/bot.py", "lib/m.py"),
        ("'env', 'PYTHONPATH=lib', 'python3', 'src/bot.py'", "", "lib/m.py"),
        ("'nice', 'python3', '-um', 'src.bot'", "", "m.py"),
        ("'python3', 'src/bot.py', '-m', 'unused'", "", "src/p/starred.py"),
    ] {
        let sandbox = with_engine(&format!("command = [{command}]"));
        sandbox.write("run.sh", script);
        sandbox.write("inner.sh", "exec python3 src/bot.py");
        let import = if module.ends_with("m.py") { "import m" } else { "from p import *" };
        sandbox.write("src/bot.py", format!("{import}{PYTHON_BOT}"));
        sandbox.write("src/p/__init__.py", "__all__ = ['starred']");
        let others = ["unused.py", "src/unused.py", "src/p/unused.py"];
        others.iter().chain([&module]).for_each(|file| sandbox.write(file, ""));
        assert_made_of(&sandbox, &[module], &others);
    }
}

#[test]
fn a_file_counts_if_its_argument_is_filled_in_or_its_folder_is_written() {
    let sandbox = with_engine(
        "command = ['sh', 'bot.sh', 'nets/{n}.txt', 'nets/{slot}.txt', 'book']\n\
         options.n = 'a'\nwrites = ['.']",
    );
    let parts = ["nets/a.txt", "nets/0.txt", "nets/1.txt", "book"];
    parts.iter().for_each(|file| sandbox.write(file, ""));
    assert_made_of(&sandbox, &parts, &["nets/b.txt"]);
}

#[test]
#[ignore = "needs python3"]
fn a_repointed_link_or_a_new_file_stops_the_run() {
    for (script, change, cause) in [
        ("now/bot.py", "ln -sfn v2 now", Some("now leads to another place")),
        ("bot.py", "ln -sf v2/bot.py bot.py", Some("now leads to another place")),
        ("v1/bot.py", "mkdir -p v1/m; touch v1/m/__init__.py", Some("__init__.py is new")),
        ("v1/bot.py", "mkdir -p nets/b; touch nets/b/2", Some("nets/b/2 is new")),
        ("now/bot.py", "touch nets/a.log nets/.a.swp nets/out v1/unused.py", None),
    ] {
        let keys =
            format!("command = ['python3', '{script}']\nfiles = 'nets'\nwrites = 'nets/out'");
        let sandbox = with_engine(&keys);
        let hook = format!("    if asked['type'] == 'move': os.system('{change}')\n    answer =");
        for version in ["v1", "v2"] {
            let bot = PYTHON_BOT.replace("    answer =", &hook);
            sandbox.write(&format!("{version}/bot.py"), format!("import m, os{bot}"));
            sandbox.write(&format!("{version}/m.py"), format!("name = '{version}'"));
        }
        sandbox.write("nets/1", BOT);
        symlink("v1", sandbox.path("now")).unwrap();
        symlink("v1/bot.py", sandbox.path("bot.py")).unwrap();
        let outcome = sandbox.run("match tictactoe e.toml random --pairs 1 --out run");
        outcome.expect(i32::from(cause.is_some()), cause.as_slice());
        assert_eq!(sandbox.games("run").len(), if cause.is_some() { 0 } else { 2 });
    }
}

#[test]
fn a_build_may_not_change_the_files_of_another_engine() {
    let play = "match tictactoe e.toml f.toml --pairs 1";
    let engine = |source: &str, net: &str, flag: &str| {
        format!(
            "build = ['cp', '{source}', '{net}']\ncommand = ['sh', 'bot.sh', '{net}', '{flag}']"
        )
    };
    let sandbox = with_engine(&engine("one", "x.net", "--slow"));
    ["one", "other"].iter().for_each(|file| sandbox.write(file, file));
    let second = |keys: String| sandbox.write("f.toml", format!("protocol = 'jsonl'\n{keys}"));
    second(engine("other", "x.net", "--fast"));
    sandbox.refuses(play, &["x.net", "one would overwrite the other"]);
    second(engine("other", "y.net", "--fast"));
    sandbox.ok(play);

    // A build that finds the other's binary up to date writes nothing.
    let first =
        "protocol = 'jsonl'\nbuild = ['cp', '/bin/sh', 'bot']\ncommand = ['./bot', 'bot.sh']";
    sandbox.write("e.toml", first);
    second("build = ['true']\ncommand = ['nice', './bot', 'bot.sh']".to_owned());
    sandbox.refuses(play, &["one would overwrite the other"]);
}
