//! A contest's entrants as they are handed in: folders, archives and single files.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Cursor, Write};
use std::os::unix::ffi::OsStrExt;

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::contest::{assert_withdrawn, enter_script, ranking, run_as_each_user};
use crate::rules_program::with_rules;
use crate::support::Sandbox;

const CONTEST: &str = r#"
seed = 1
engines.dir = "entrants"
schedule.pairs = 1
[contest]
size = "1MiB"
[contest.languages]
"*.c" = { build = ["cc", "{file}", "-o", "bot"], command = ["./bot"] }
"*.sh" = { command = ["sh", "{file}"] }
"#;

fn script(bid: u32) -> String {
    format!("BEFORE=move={bid}\n{}", include_str!("bot.sh"))
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn with_two_sound_entrants() -> Sandbox {
    let sandbox = with_rules("bid", CONTEST);
    sandbox.write("entrants/ann.sh", script(2));
    sandbox.write("entrants/bo.sh", script(1));
    sandbox
}

#[test]
fn an_entrant_is_a_folder_an_archive_or_a_single_file() {
    let sandbox = with_two_sound_entrants();
    sandbox.write("entrants/cy/Main.SH", ". ./lib.sh");
    sandbox.write("entrants/cy/lib.sh", script(3));
    sandbox.write("entrants/cy/tests/bot.sh", "exit");
    let wrapped = [("fay/src/-x.sh", &*script(4)), ("__MACOSX/fay/src/._x.sh", "")];
    sandbox.write("entrants/fay.zip", zip(&wrapped));
    let own_keys =
        [("engine.toml", "command = './go'"), ("go", &format!("#!/bin/sh\n{}", script(5)))];
    sandbox.write("entrants/Gus Li_1/final.ZIP", zip(&own_keys));
    sandbox.write("entrants/hal/bot.c", include_str!("entrants/bot.c"));
    sandbox.write("entrants/hal/more.c", "int more;");
    sandbox.write("entrants/ivy/bot.in", script(6));
    let built = "build = ['cp', 'bot.in', 'bot.out']\ncommand = ['sh', 'bot.out']";
    sandbox.write("entrants/ivy/engine.toml", built);
    run_as_each_user(&sandbox, |summary| {
        assert_eq!(ranking(summary), ["hal", "ivy", "Gus Li_1", "fay", "cy", "ann", "bo"]);
    });
    assert!(!sandbox.path("entrants/ivy/bot.out").exists());
}

#[test]
fn everything_in_the_folder_has_a_row_or_a_warning() {
    let sandbox = with_rules("bid", &format!("engine = [{{ bot = 'random' }}]{CONTEST}"));
    let passed_over = ["fay.rar", "ann.zip", ".cy.sh", "random.sh"];
    passed_over.iter().for_each(|name| sandbox.write(&format!("entrants/{name}"), ""));
    sandbox.write("entrants/ann/bot.sh", script(1));
    sandbox.write("entrants/dot/essay.pdf", "");
    ["a", "b"].iter().for_each(|stem| sandbox.write(&format!("entrants/eve/{stem}.sh"), ""));
    sandbox.write("entrants/.DS_Store", "");
    let run = sandbox.run("run t.toml --json").expect(0, &[]);
    for name in passed_over {
        assert!(run.err.contains(&format!("warning: entrants/{name} ")), "{}", run.err);
    }
    assert!(!run.err.contains("DS_Store"));
    let summary: Value = serde_json::from_str(&run.out).unwrap();
    assert_withdrawn(&summary, "dot", "no file with a name like `*.c` or `*.sh`");
    assert_withdrawn(&summary, "eve", "which of `a.sh`, `b.sh` to start");
    assert_eq!(sandbox.read("logs/t/marks.csv").lines().count(), 5);
    sandbox.refuses("check t.toml --set contest.size=5", &["from \"1MiB\" up"]);
    sandbox.refuses("check t.toml --set contest.languages.x.build=cc", &["needs a `command`"]);
}

#[test]
fn a_submission_that_cannot_be_used_withdraws_only_its_entrant() {
    let sandbox = with_two_sound_entrants();
    enter_script(&sandbox, "sparse", "", "");
    File::create(sandbox.path("entrants/sparse/net")).unwrap().set_len(1 << 40).unwrap();
    sandbox.write("entrants/pointer/engine.toml", "command = ['false', '../sparse/net']");
    sandbox.write("entrants/bomb.zip", zip(&[("bot.sh", &" ".repeat(2 << 20))]));
    let mut understated = zip(&[("bot.sh", &" ".repeat(0x20_0001))]);
    for at in 0..understated.len() {
        if understated[at..].starts_with(&[1, 0, 0x20, 0]) {
            understated[at + 2] = 0;
        }
    }
    sandbox.write("entrants/liar.zip", understated);
    sandbox.write("entrants/slip.zip", zip(&[("../../slip.sh", "")]));
    sandbox.write("entrants/torn.zip", &zip(&[("bot.sh", "exit")])[..40]);
    (0..=10_000).for_each(|number| sandbox.write(&format!("entrants/many/{number}.sh"), ""));
    let summary = sandbox.json("run t.toml");
    assert_eq!(ranking(&summary), ["ann", "bo"]);
    for (name, cause) in [
        ("sparse", "it has 1.0 TiB, and `contest.size` allows 1.0 MiB"),
        ("pointer", "exited"),
        ("bomb", "2.0 MiB when unpacked"),
        ("liar", "its files cannot be read"),
        ("slip", "leads out of the archive"),
        ("torn", "torn.zip cannot be used"),
        ("many", "more than 10000 files"),
    ] {
        assert_withdrawn(&summary, name, cause);
    }
}

#[test]
fn a_project_is_found_among_other_files_or_the_reason_says_why_not() {
    let sandbox = with_two_sound_entrants();
    let (reader, keys) = (". ./rest.txt", "command = ['sh', 'b.sh']");
    let files = [("report.pdf", ""), ("p/bot.sh", reader), ("p/rest.txt", &script(3))];
    sandbox.write("entrants/cy.zip", zip(&files));
    let files = [("notes", ""), ("p/a.sh", ""), ("p/b.sh", &script(4)), ("p/engine.toml", keys)];
    sandbox.write("entrants/dot.zip", zip(&files));
    sandbox.write("entrants/eve/README.md", "");
    sandbox.write("entrants/eve/final.zip", zip(&[("bot.sh", &script(5))]));
    sandbox.write("entrants/setup.zip", zip(&[("setup.sh", ""), ("src/bot.sh", &script(1))]));
    sandbox.write("entrants/nest.zip", zip(&[("inner.zip", "")]));
    sandbox.write("entrants/twice.zip", zip(&[("a/engine.toml", keys), ("b/engine.toml", keys)]));
    sandbox.write("entrants/idle/engine.toml", "bot = 'random'");
    sandbox.write("entrants/idler.zip", zip(&[("engine.toml", "bot = 'random'")]));
    for name in [b"M\xfcller.sh", b"M\xf6ller.sh"] {
        std::fs::write(sandbox.path("entrants").join(OsStr::from_bytes(name)), "").unwrap();
    }
    let run = sandbox.run("run t.toml --json").expect(0, &["not UTF-8 and that reads like"]);
    let summary: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(ranking(&summary), ["eve", "dot", "cy", "ann", "bo"]);
    for (name, cause) in [
        ("setup", "was started as `sh setup.sh`"),
        ("nest", "holds the archive `inner.zip`"),
        ("twice", "both a/engine.toml and b/engine.toml"),
        ("idle", "not a built-in `bot`"),
        ("idler", "not a built-in `bot`"),
    ] {
        assert_withdrawn(&summary, name, cause);
    }
}

#[test]
fn names_that_are_not_utf8_do_no_harm() {
    let sandbox = with_two_sound_entrants();
    enter_script(&sandbox, "cy", "move=3", "");
    enter_script(&sandbox, "renamed", "move=4", "");
    let path = |name: &[u8]| sandbox.path("entrants").join(OsStr::from_bytes(name));
    std::fs::write(path(b"cy/\xdcbung.txt"), "").unwrap();
    std::fs::rename(path(b"renamed"), path(b"Zo\xeb")).unwrap();
    std::fs::write(path(b"Ren\xe9.sh"), script(5)).unwrap();
    let summary = sandbox.json("run t.toml");
    assert_eq!(ranking(&summary), ["Ren\u{fffd}", "Zo\u{fffd}", "cy", "ann", "bo"]);
}

#[test]
fn a_learner_is_withdrawn_from_a_league() {
    let keys = "schedule = { format = 'league', pairs = 4 }\nengines.dir = 'entrants'\nseed = 1\n[contest]";
    let sandbox = Sandbox::with(&format!("game = {{ kind = 'tictactoe', size = 3 }}\n{keys}"));
    for (name, bot) in [("ann", "random"), ("bo", "random"), ("cy", "bayes")] {
        sandbox.write(&format!("entrants/{name}.toml"), format!("bot = '{bot}'"));
    }
    assert_withdrawn(&sandbox.json("run t.toml"), "cy", "learns");
}

#[test]
fn a_build_is_confined_and_its_failure_is_on_the_entrants_page() {
    let sandbox = with_two_sound_entrants();
    sandbox.write("entrants/typo.c", "int main(void) { return <b>missing; }");
    let rival = sandbox.path("entrants/ann.sh");
    sandbox.write("entrants/copyist.c", format!("#include {rival:?}"));
    let marker = sandbox.path("marker");
    enter_script(
        &sandbox,
        "writer",
        "",
        &format!("build = ['sh', '-c', ': > \"$0\"', {marker:?}]"),
    );
    let summary = sandbox.json("run t.toml");
    assert_withdrawn(&summary, "copyist", "No such file");
    assert!(!marker.exists());
    let page = sandbox.read("logs/t/entrants/typo.html");
    assert!(page.contains("its build failed") && page.contains("typo.c:1:25: error"), "{page}");
    assert!(!page.contains("<b>missing"));
}

#[test]
fn an_entrant_is_its_sources_and_its_build_command_whatever_the_build_makes() {
    let sandbox = with_two_sound_entrants();
    let build =
        "build = ['sh', '-c', '(cat bot.in; date +#%N) > bot.out']\ncommand = ['sh', 'bot.out']";
    let submit = |keys: &str, bid| {
        sandbox.write("entrants/cy.zip", zip(&[("engine.toml", keys), ("bot.in", &script(bid))]));
    };
    submit(build, 3);
    sandbox.run("run t.toml").expect(0, &["building `cy`"]);
    assert!(!sandbox.run("run t.toml").expect(0, &[]).err.contains("building"));
    sandbox.run("rerun logs/t --pair 1").expect(0, &["plays from the copy of its files"]);
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.refuses("rerun logs/t --pair 1", &["no longer in the cache; `joust check`"]);
    sandbox.ok("check t.toml");
    sandbox.ok("rerun logs/t --pair 1");
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.run("run t.toml --set schedule.pairs=2").expect(0, &["building `cy`"]);
    submit(build, 4);
    assert!(ranking(&sandbox.json("run t.toml --set schedule.pairs=2")).contains(&"cy#2"));

    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.write("cache", "");
    sandbox.run("run t.toml --out other").expect(1, &["XDG_CACHE_HOME"]);
}
