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

#[test]
#[ignore = "needs python3"]
fn a_module_counts_if_its_name_is_given_or_worked_out() {
    let by_argument = "importlib.import_module(sys.argv[1].split(':')[0])";
    for (keys, code, module) in [
        ("'runner.py', 'mybot']", by_argument, "mybot.py"),
        ("'runner.py', 'bots.a:Bot']", by_argument, "bots/a.py"),
        ("'runner.py', '--bot=mybot']", "__import__(sys.argv[1][6:])", "mybot.py"),
        ("'runner.py', 'a']", "importlib.import_module(f'bots.{sys.argv[1]}')", "bots/a.py"),
        ("'runner.py', 'a']", "importlib.import_module('.' + sys.argv[1], 'bots')", "bots/a.py"),
        ("'runner.py']\nenv.BOT = 'mybot'", "__import__(os.environ['BOT'])", "mybot.py"),
        ("'runner.py', 'bot.cfg']", "__import__(open(sys.argv[1]).read()[4:9])", "mybot.py"),
        ("'runner.py']", "import settings; __import__(settings.BOT)", "mybot.py"),
        ("'runner.py']", "__import__('my%s' % chr(98) + chr(111) + chr(116))", "mybot.py"),
        (
            "'runner.py']",
            "[__import__(f'more.{it[:-3]}') for it in os.listdir('more') if '.' in it]",
            "more/c.py",
        ),
        ("'runner.py']", "import runpy; runpy.run_path('bots/a.py')", "bots/a.py"),
        ("'runner.py']", "exec(open(os.path.join('bots', 'a.py')).read())", "bots/a.py"),
        ("'-m', 'runpy', 'runner']", "import mybot", "mybot.py"),
    ] {
        let sandbox = with_engine(&format!("command = ['python3', {keys}"));
        sandbox.write("runner.py", format!("import importlib, os, sys\n{code}{PYTHON_BOT}"));
        sandbox.write("bot.cfg", "bot=mybot");
        sandbox.write("settings.py", "BOT = 'mybot'");
        sandbox.write(module, "import helper");
        let others = ["unused.py", "bots/b.py"];
        others.iter().chain(&["helper.py"]).for_each(|file| sandbox.write(file, ""));
        assert_made_of(&sandbox, &[module, "helper.py"], &others);
    }
}

#[test]
fn what_a_folder_argument_or_a_variable_names_counts() {
    let sandbox = with_engine(
        "command = ['sh', 'bot.sh', 'model', '--book=books/', '-cp', '.:out:lib/a.jar']\n\
         options.NetDir = 'nets'\nenv = { WEIGHTS = 'w.bin', DATA = 'data', PYTHONPATH = 'other' }",
    );
    let parts = [
        "model/deep/w.txt",
        "books/main.pgn",
        "Bot.class",
        "out/Search.class",
        "lib/a.jar",
        "nets/1",
        "w.bin",
        "data/2",
    ];
    let others = ["unrelated.sh", "model/train.log", "lib/b.jar", "other/unused.py"];
    parts.iter().chain(&others).for_each(|file| sandbox.write(file, ""));
    assert_made_of(&sandbox, &parts, &others);
}

#[test]
fn a_folder_that_is_written_or_huge_neither_stops_a_run_nor_makes_it_another() {
    let sandbox = with_engine(
        "command = ['sh', 'bot.sh', 'empty', 'made', 'games', '--save-dir', 'kept', 'many', 'big']\n\
         options.SyzygyPath = 'tables:tables'\nenv.SEEN = 'seen.bin'\n\
         env.BEFORE = 'mkdir -p made; for it in empty/$$ made/$$ games/$$.pgn kept/all $SEEN; \
         do echo >> $it; done'",
    );
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    for file in ["games/1.pgn", "kept/all", "tables/KQvK.rtbw", "big/net"] {
        sandbox.write(file, "");
    }
    (0..1001).for_each(|number| sandbox.write(&format!("many/{number}"), ""));
    std::fs::File::create(sandbox.path("big/net")).unwrap().set_len(1 << 40).unwrap();
    let play = |pairs| sandbox.run(&format!("match tictactoe e.toml random --pairs {pairs}"));
    play(1).expect(0, &["too large", "many, big, tables;"]);
    play(2).expect(0, &["output of e", "seen.bin, empty, made, games, kept;"]);
    play(2).expect(0, &["nothing is left to play"]);
    assert_eq!(std::fs::read_dir(sandbox.path("logs")).unwrap().count(), 1);
}
