//! The store on any disk: with readers, read-only, deleted under its run, and damaged.

use std::collections::BTreeMap;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::sys::signal::Signal;

use crate::support::{JOUST, Outcome, Running, Sandbox, json_lines, wait_until};

const RANDOM: &str = "game.kind = 'othello'\nschedule = { pairs = 6, concurrency = 1 }\n\
    engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]";
const ENDLESS: &str = "run t.toml --set schedule.pairs=100000000";
const NOBODY: u32 = 65_534;

pub(crate) fn send(process: &Running, signal: Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(process.0.id() as i32), signal).unwrap();
}

pub(crate) fn exit_status(process: &mut Running) -> Option<i32> {
    wait_until("it exits", || process.0.try_wait().unwrap().is_some());
    process.0.wait().unwrap().code()
}

/// The games that a run's report counts.
pub(crate) fn counted(sandbox: &Sandbox, folder: &str) -> u64 {
    let report = sandbox.run(&format!("rate {folder} --json"));
    if report.err.contains("holds no run")
        || report.err.contains("No such file")
        || report.err.contains("no finished game")
    {
        return 0;
    }
    json_lines(&report.expect(0, &[]).out)[0]["games"].as_u64().unwrap()
}

fn start_endless(sandbox: &Sandbox) -> Running {
    let run = sandbox.start_logged(ENDLESS, &sandbox.path("err"));
    wait_until("it has played", || counted(sandbox, "logs/t") > 0);
    run
}

fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(sandbox.path(folder)).unwrap().map(Result::unwrap);
    let read = |file: std::fs::DirEntry| {
        (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())
    };
    files.map(read).collect()
}

fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, JOUST]).current_dir(sandbox.path(""));
    command
}

fn change(sandbox: &Sandbox, folder: &str, statement: &str) {
    let store =
        rusqlite::Connection::open(sandbox.path(&format!("{folder}/games.sqlite"))).unwrap();
    assert!(store.execute(statement, []).unwrap() > 0, "{statement}");
}

fn copy(sandbox: &Sandbox, from: &str, to: &str) {
    Outcome::of(&mut shell(sandbox, &format!("rm -rf {to}; cp -R {from} {to}"))).expect(0, &[]);
}

/// No process holds a lock on a killed run, which is how a live one looks from another machine.
#[test]
fn a_reader_changes_nothing_of_a_run_whose_locks_it_does_not_see() {
    let sandbox = Sandbox::with(RANDOM);
    drop(start_endless(&sandbox));
    let before = contents(&sandbox, "logs/t");
    assert!(before.contains_key("games.sqlite-wal"));
    let games = sandbox.stored("logs/t");
    assert!(games > 0);
    assert_eq!(sandbox.json("report logs/t --out page")["games"], games);
    assert_eq!(sandbox.json("rate logs/t")["games"], games);
    assert!(contents(&sandbox, "logs/t") == before);
}

#[test]
fn readers_see_a_sound_run_while_it_is_written_at_full_speed() {
    let sandbox = Sandbox::with(RANDOM);
    let mut run = start_endless(&sandbox);
    let mut exports = Vec::new();
    // By then the log has been copied into the file several times.
    wait_until("the store is large", || {
        exports.push(sandbox.ok("export logs/t --format csv"));
        sandbox.path("logs/t/games.sqlite").metadata().unwrap().len() > 1 << 20
    });
    send(&run, Signal::SIGTERM);
    assert_eq!(exit_status(&mut run), Some(130));
    let all = sandbox.ok("export logs/t --format csv");
    assert!(exports.iter().all(|export| all.starts_with(export)));
}

#[test]
fn a_read_only_run_is_read_whole_even_if_the_release_was_killed_in_it() {
    let sandbox = Sandbox::with_fixtures("0.1.0/runs/gauntlet");
    // Root may write anywhere, so its place is taken by a user who can reach only this copy.
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    let prepare =
        "{ ln \"$0\" joust || cp \"$0\" joust; } && chmod 777 . && chmod -R a=rX stopped finished";
    Outcome::of(&mut shell(&sandbox, prepare)).expect(0, &[]);
    let as_user = |arguments: &str| {
        let mut command = shell(&sandbox, &format!("exec ./joust {arguments}"));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        Outcome::of(&mut command)
    };
    let games = json_lines(&sandbox.read("games.jsonl"));
    for stage in ["stopped", "finished"] {
        let (before, count) =
            (contents(&sandbox, stage), &sandbox.read_json(&format!("{stage}.json"))["games"]);
        as_user(&format!("run t.toml --out {stage}")).expect(1, &["Permission denied"]);
        let exported = json_lines(&as_user(&format!("export {stage}")).expect(0, &[]).out);
        assert!(
            exported.len() == *count
                && exported
                    .iter()
                    .zip(&games)
                    .all(|(own, released)| own["moves"] == released["moves"])
        );
        let report = as_user(&format!("report {stage} --json")).expect(0, &["read-only", "--out"]);
        assert_eq!(json_lines(&report.out)[0]["games"], *count);
        as_user(&format!("rate {stage}")).expect(0, &[]);
        as_user(&format!("report {stage} --out pages/{stage}")).expect(0, &["wrote pages/"]);
        assert!(sandbox.read(&format!("pages/{stage}/report.html")).contains("</html>"));
        as_user(&format!("report {stage} --out {stage}")).expect(1, &["cannot write"]);
        assert!(contents(&sandbox, stage) == before);
    }
    Outcome::of(&mut shell(&sandbox, "chmod -R u+w .")).expect(0, &[]);
}

#[test]
fn a_closed_terminal_ends_a_run_with_everything_in_one_file_unless_under_nohup() {
    let sandbox = Sandbox::with(RANDOM);
    let mut run = start_endless(&sandbox);
    let seen = counted(&sandbox, "logs/t");
    send(&run, Signal::SIGHUP);
    assert_eq!(exit_status(&mut run), Some(130));
    assert!(contents(&sandbox, "logs/t").keys().eq([
        ".lock",
        "games.sqlite",
        "joust.log",
        "report.html"
    ]));
    sandbox.write("copy/games.sqlite", std::fs::read(sandbox.path("logs/t/games.sqlite")).unwrap());
    assert!(counted(&sandbox, "copy") >= seen);

    let mut ignoring = shell(&sandbox, &format!("trap '' HUP; exec \"$0\" {ENDLESS} --out nohup"));
    let mut run = Running(ignoring.stderr(Stdio::null()).spawn().unwrap());
    wait_until("it has played", || counted(&sandbox, "nohup") > 0);
    send(&run, Signal::SIGHUP);
    for _ in 0..3 {
        let before = counted(&sandbox, "nohup");
        wait_until("it plays on", || counted(&sandbox, "nohup") > before);
    }
    assert_eq!(run.0.try_wait().unwrap(), None);
}

#[test]
fn an_export_left_open_holds_up_nothing_and_stays_whole() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.ok("run t.toml --set schedule.pairs=400");
    let whole = sandbox.ok("export logs/t");
    let mut export =
        Running(sandbox.command("export logs/t").stdout(Stdio::piped()).spawn().unwrap());
    let (mut pipe, mut read) = (export.0.stdout.take().unwrap(), vec![0]);
    pipe.read_exact(&mut read).unwrap();
    let resumed = sandbox.run("run t.toml --set schedule.pairs=450").expect(0, &[]);
    assert!(!resumed.err.contains("warning") && !sandbox.path("logs/t/games.sqlite-wal").exists());
    assert_eq!(export.0.try_wait().unwrap(), None, "the export was to be left waiting");
    pipe.read_to_end(&mut read).unwrap();
    assert!(read == whole.as_bytes());
}

#[test]
fn a_run_whose_folder_is_replaced_stops_and_touches_nothing() {
    let sandbox = Sandbox::with(RANDOM);
    let mut old = start_endless(&sandbox);
    send(&old, Signal::SIGSTOP);
    std::fs::remove_dir_all(sandbox.path("logs/t")).unwrap();
    let new = sandbox.start(ENDLESS);
    wait_until("the new run has played", || counted(&sandbox, "logs/t") > 0);
    drop(new);
    let before = contents(&sandbox, "logs/t");
    send(&old, Signal::SIGCONT);
    assert_eq!(exit_status(&mut old), Some(1));
    assert!(sandbox.read("err").contains("deleted, moved or replaced"));
    assert!(contents(&sandbox, "logs/t") == before);
}

#[test]
fn a_run_that_loses_its_folder_or_its_log_stops_and_keeps_what_it_can() {
    for (script, kept) in [
        ("rm -r logs", None),
        ("mv logs/t moved", Some("moved")),
        ("rm logs/t/games.sqlite-wal", Some("logs/t")),
    ] {
        let sandbox = Sandbox::with(RANDOM);
        let mut run = start_endless(&sandbox);
        let seen = counted(&sandbox, "logs/t");
        Outcome::of(&mut shell(&sandbox, &format!("until {script}; do :; done"))).expect(0, &[]);
        assert_eq!(exit_status(&mut run), Some(1), "{script}");
        match kept {
            Some(folder) => assert!(counted(&sandbox, folder) >= seen, "{script}"),
            None => assert!(!sandbox.path("logs").exists()),
        }
    }
}

#[test]
fn a_run_on_a_machine_whose_locks_are_not_seen_keeps_its_folder() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.write("logs/t/.lock", "elsewhere\n7\n0\n");
    let (mut second, mut beat) = (sandbox.start("run t.toml"), 0);
    wait_until("the second run gives up", || {
        beat += 1;
        sandbox.write("beat", format!("elsewhere\n7\n{beat}\n"));
        std::fs::rename(sandbox.path("beat"), sandbox.path("logs/t/.lock")).unwrap();
        second.0.try_wait().unwrap().is_some()
    });
    assert_eq!(exit_status(&mut second), Some(2));

    // Once the other is silent its folder can be had, and the same goes for this one's.
    let mut run = start_endless(&sandbox);
    send(&run, Signal::SIGSTOP);
    sandbox.write("logs/t/.lock", "elsewhere\n8\n0\n");
    send(&run, Signal::SIGCONT);
    assert_eq!(exit_status(&mut run), Some(1));
    assert!(sandbox.read("err").contains("another run has taken it over"));
    assert_eq!(sandbox.read("logs/t/.lock"), "elsewhere\n8\n0\n");
}

#[test]
fn a_damaged_pair_is_named_and_played_again() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.ok("run t.toml --out sound");
    let (games, timed) = (sandbox.games("sound"), sandbox.ok("export sound --figures --pair 4"));
    let (all, with_moves) =
        (&["export", "report", "rate", "run t.toml --out"][..], &["export", "report"][..]);
    for (damage, cause, readers) in [
        (
            "UPDATE games SET seats = json_set(seats, '$[0][0]', -5) WHERE pair = 3",
            "the score -5",
            all,
        ),
        ("UPDATE pairs SET score = -5 WHERE pair = 3", "its score, -5", all),
        ("UPDATE pairs SET margin = margin + 1 WHERE pair = 3", "does not follow", all),
        (r#"UPDATE pairs SET entrants = '["a","a"]' WHERE pair = 3"#, "`a` plays itself", all),
        ("UPDATE games SET termination = 'x' WHERE pair = 3", "ends by `x`", all),
        ("UPDATE games SET seats = json_set(seats, '$[0][2]', -1) WHERE pair = 3", "took -1", all),
        ("UPDATE games SET seats = json_set(seats, '$[0][1]', 'x') WHERE pair = 3", "seats", all),
        ("DELETE FROM games WHERE pair = 3 AND game = 1", "lacks a game", all),
        ("DELETE FROM pairs WHERE pair = 3", "missing", all),
        (r#"UPDATE pairs SET entrants = '["c","b"]' WHERE pair = 3"#, "`c` is not the engine", all),
        ("UPDATE pairs SET versions = '[0,9]' WHERE pair = 3", "a version", all),
        ("UPDATE pairs SET lineups = '[[0,0],[1,0]]' WHERE pair = 3", "do not fill", all),
        ("UPDATE pairs SET round = 4 WHERE pair = 3", "its seed", all),
        (
            r#"UPDATE pairs SET entrants = '["b","a"]', versions = '[1,0]' WHERE pair = 3"#,
            "its seed",
            all,
        ),
        ("DELETE FROM moves WHERE id = 196609", "missing", with_moves),
        ("UPDATE moves SET figures = '[[' WHERE id = 196609", "figures", with_moves),
        ("UPDATE moves SET moves = 'f5' WHERE id = 196609", "1 moves", with_moves),
        ("UPDATE moves SET opening_length = 900 WHERE id = 196609", "its moves", with_moves),
        (
            "UPDATE moves SET moves = substr(moves, 1, 60) || 'd4' || substr(moves, 63) WHERE id = 196609",
            "",
            &[],
        ),
    ] {
        copy(&sandbox, "sound", "run");
        change(&sandbox, "run", damage);
        for reader in readers {
            sandbox.refuses(&format!("{reader} run"), &["pair 3 is damaged", cause, "--repair"]);
        }
        sandbox.run("run t.toml --out run --repair").expect(0, &["played again: pair 3\n"]);
        assert_eq!(sandbox.games("run"), games, "{damage}");
        assert_eq!(sandbox.ok("export run --figures --pair 4"), timed);
        assert!(sandbox.path("run/damaged.sqlite").exists());
    }
    sandbox.run("run t.toml --out sound --repair").expect(0, &["nothing is damaged"]);
    assert!(!sandbox.path("sound/damaged.sqlite").exists());
}

#[test]
fn a_file_with_a_blank_page_or_cut_short_is_repaired() {
    let sandbox = Sandbox::with(&RANDOM.replace("pairs = 6", "pairs = 150"));
    sandbox.ok("run t.toml --out sound");
    let (games, bytes) =
        (sandbox.games("sound"), std::fs::read(sandbox.path("sound/games.sqlite")).unwrap());
    let page = bytes.len() / 4096 / 2 * 4096;
    let mut blanked = bytes.clone();
    blanked[page..page + 4096].fill(0);
    for (folder, damaged) in [("blanked", &blanked[..]), ("short", &bytes[..page + 100])] {
        sandbox.write(&format!("{folder}/games.sqlite"), damaged);
        sandbox.refuses(&format!("export {folder}"), &["is damaged", "--repair"]);
        sandbox.run(&format!("run t.toml --out {folder} --repair")).expect(0, &["played again"]);
        assert_eq!(sandbox.games(folder), games);
    }
}

#[test]
fn a_repair_gives_the_games_of_a_sound_run_where_later_pairs_depend_on_the_damaged_one() {
    for name in ["swiss", "spsa", "learning"] {
        let sandbox = Sandbox::with_fixtures("");
        let run = format!("run {name}.toml --out again");
        sandbox.ok(&run);
        let games = sandbox.games("again");
        change(&sandbox, "again", "UPDATE games SET termination = 'x' WHERE pair = 1");
        change(&sandbox, "again", "UPDATE pairs SET seed = 1 WHERE pair = 2");
        sandbox.ok(&format!("{run} --repair"));
        assert_eq!(sandbox.games("again"), games, "{name}");
    }
}

#[test]
fn a_limit_on_file_size_fails_a_report_cleanly() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.ok("run t.toml");
    let before = contents(&sandbox, "logs/t");
    Outcome::of(&mut shell(&sandbox, "ulimit -f 8; exec \"$0\" report logs/t"))
        .expect(1, &["cannot write logs/t/report.html", "File too large"]);
    assert!(contents(&sandbox, "logs/t") == before);
}
