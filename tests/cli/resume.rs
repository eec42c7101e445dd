//! A run gives the same games however it is carried out, stopped and resumed.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use joust_core::Seed;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::store::{exit_status, send};
use crate::support::{JOUST, Outcome, Running, Sandbox, assert_no_panic, wait_until};

const THREE_BOTS: &str = r#"
game.kind = "othello"
schedule.pairs = 12
limit.nodes = 2000
engine = [{ bot = "mpc" }, { bot = "probcut", options = { s = 1, d = 3 } }, { bot = "random" }]
"#;

/// Stops a command at random moments until it gets through. One stop at least must come midway.
pub(crate) fn interrupt_until_done(sandbox: &Sandbox, command: &str, folder: &str) {
    for _ in 0..20 {
        let stored = games_stored_at_each_stop(sandbox, command, folder);
        let midway = 1..*stored.last().unwrap();
        if stored.iter().any(|games| midway.contains(games)) {
            return;
        }
        // A short run can end before this thread gets its turn to stop it.
        std::fs::remove_dir_all(sandbox.path(folder)).unwrap();
    }
    panic!("`{command}` was never stopped midway");
}

fn games_stored_at_each_stop(sandbox: &Sandbox, command: &str, folder: &str) -> Vec<usize> {
    let mut generator = Seed(1).generator();
    let mut stored = Vec::new();
    for (stops, signal) in [Signal::SIGKILL, Signal::SIGTERM, Signal::SIGKILL, Signal::SIGINT]
        .into_iter()
        .cycle()
        .enumerate()
    {
        let before = sandbox.games_logged(folder);
        let mut run =
            sandbox.start(&format!("{command} --out {folder} --concurrency {}", 1 + stops % 3));
        // Every other stop comes during the start-up, and the others after some progress.
        if stops % 2 == 1 {
            // A pair may have more games than the first stops wait for.
            let enough = before + 2 + stops / 8;
            wait_until("it has played", || {
                run.0.try_wait().unwrap().is_some() || sandbox.games_logged(folder) > enough
            });
        }
        // The first waits are short, or a fast machine would finish before it was stopped.
        let longest = 1 << stops.min(6);
        std::thread::sleep(Duration::from_millis(generator.random_range(0..longest)));
        if run.0.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(run.0.id() as i32), signal).unwrap();
        }
        let status = run.0.wait().unwrap();
        stored.push(sandbox.stored_if_begun(folder).unwrap_or(0));
        if status.success() {
            break;
        }
        assert!(matches!(status.code(), None | Some(130)), "{status}");
    }
    stored
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs a CPU with AVX2"]
fn games_are_the_same_with_and_without_avx2() {
    assert!(is_x86_feature_detected!("avx2"), "this CPU has no AVX2");
    let sandbox = Sandbox::with(THREE_BOTS);
    for (folder, portable) in [("vector", "0"), ("portable", "1")] {
        let mut command = sandbox.command(&format!("run t.toml --out {folder}"));
        Outcome::of(command.env("JOUST_PORTABLE", portable)).expect(0, &[]);
    }
    assert_eq!(sandbox.stored("vector"), 72);
    assert_eq!(sandbox.games("portable"), sandbox.games("vector"));
}

#[test]
fn games_are_the_same_at_any_concurrency_and_after_kills() {
    let sandbox = Sandbox::with(THREE_BOTS);
    sandbox.ok("run t.toml --out one --concurrency 1");
    let games = sandbox.games("one");
    assert_eq!(games.len(), 72);
    sandbox.ok("run t.toml --out two --concurrency 2");
    assert_eq!(sandbox.games("two"), games);
    interrupt_until_done(&sandbox, "run t.toml", "killed");
    assert_eq!(sandbox.games("killed"), games);
    sandbox.ok("run t.toml --out reseeded --set seed=2");
    assert_ne!(sandbox.games("reseeded"), games);
}

#[test]
fn a_finished_run_plays_nothing_and_more_pairs_extend_it() {
    let sandbox = Sandbox::with(THREE_BOTS);
    sandbox.ok("run t.toml --set schedule.pairs=2");
    let with_times = sandbox.ok("export logs/t --figures");
    sandbox.run("run t.toml --set schedule.pairs=2").expect(0, &["nothing is left to play"]);
    assert_eq!(sandbox.ok("export logs/t --figures"), with_times);
    sandbox.ok("run t.toml --set schedule.pairs=4");
    assert!(sandbox.ok("export logs/t --figures").starts_with(&with_times));
    sandbox.ok("run t.toml --set schedule.pairs=4 --out whole");
    assert_eq!(sandbox.games("logs/t"), sandbox.games("whole"));
    sandbox.refuses("run t.toml --set schedule.pairs=3", &["schedule.pairs was 4, is now 3"]);
}

#[test]
fn a_changed_file_or_book_is_refused_by_name() {
    let sandbox = Sandbox::with(&format!("{THREE_BOTS}openings.file = 'book.txt'"));
    sandbox.write("book.txt", "f5d6\nf5f6\n");
    sandbox.ok("run t.toml --set schedule.pairs=1");
    sandbox.refuses(
        "run t.toml --set engine.probcut.options.t=0.7",
        &["engine `probcut`.options.t", "is now 0.7"],
    );
    sandbox.refuses("run t.toml --set limit.nodes=9", &["limit.nodes was 2000, is now 9"]);
    sandbox.write("book.txt", "f5d6\nf5f4\n");
    sandbox.refuses("run t.toml", &["the book has other openings"]);
    assert_eq!(sandbox.stored("logs/t"), 6);
}

#[test]
fn a_long_search_holds_its_folder_and_ends_at_ctrl_c_without_a_forfeit() {
    let sandbox =
        Sandbox::with(&THREE_BOTS.replace("limit.nodes = 2000", "limit.move_time = '60s'"));
    let mut run = sandbox.start("run t.toml");
    wait_until("it has a page", || sandbox.path("logs/t/report.html").exists());
    sandbox.refuses("run t.toml", &["another run is using"]);
    assert_eq!(sandbox.json("report logs/t")["complete"], false);
    let asked = Instant::now();
    kill(Pid::from_raw(run.0.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
    assert!(asked.elapsed() < Duration::from_secs(10), "it waited for the search");
    assert_eq!(sandbox.stored("logs/t"), 0);
}

#[test]
fn a_full_disk_loses_nothing_and_the_run_resumes() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nschedule.pairs = 1500\nengine = [{ bot = 'random', name = 'a' }, { bot = 'random' }]",
    );
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "ulimit -f 1500; exec \"$0\" run t.toml", JOUST])
        .current_dir(sandbox.path(""));
    Outcome::of(&mut limited).expect(1, &["cannot write", "games.sqlite"]);
    let kept = sandbox.games("logs/t");
    assert!(kept.len() < 3000);
    sandbox.ok("run t.toml");
    sandbox.ok("run t.toml --out whole");
    let whole = sandbox.games("whole");
    assert!(whole.starts_with(&kept));
    assert_eq!(sandbox.games("logs/t"), whole);

    sandbox.run("run t.toml --out t.toml/inside").expect(1, &["cannot write t.toml/inside"]);
}

#[test]
fn a_store_from_a_newer_version_is_refused_untouched() {
    let sandbox = Sandbox::with(THREE_BOTS);
    sandbox.ok("run t.toml --set schedule.pairs=1");
    let file = sandbox.path("logs/t/games.sqlite");
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(&file).unwrap();
    for command in ["run t.toml", "report logs/t", "export logs/t", "rate logs/t"] {
        sandbox.refuses(command, &["format 99, from a newer joust"]);
    }
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Signal(Signal),
    FullDisk,
}

/// Has a run meet each fault twice, in a seeded order and among readers, and then finish.
fn ends_as_an_unbroken_run_does(extra: &str) {
    let sandbox = Sandbox::with(&format!("game.kind = 'othello'\nlimit.nodes = 40\n{extra}"));
    let unbroken = sandbox.json("run t.toml --out whole");
    let whole = sandbox.ok("export whole");
    let mut generator = Seed(1).labelled(extra).generator();
    let mut faults =
        [Fault::Signal(Signal::SIGKILL), Fault::Signal(Signal::SIGHUP), Fault::FullDisk].repeat(2);
    faults.shuffle(&mut generator);
    let (mut left_open, mut kept) = (Vec::new(), 0);
    for fault in faults {
        let blocks = match fault {
            Fault::FullDisk => generator.random_range(100..200).to_string(),
            Fault::Signal(_) => "unlimited".to_owned(),
        };
        let concurrency = generator.random_range(1..=3);
        let script = format!(
            "ulimit -f {blocks}; exec \"$0\" run t.toml --concurrency {concurrency} > /dev/null 2> err"
        );
        let mut command = Command::new("sh");
        let mut run = Running(
            command.args(["-c", &script, JOUST]).current_dir(sandbox.path("")).spawn().unwrap(),
        );
        let logged = || sandbox.games_logged("logs/t");
        let target = logged() + generator.random_range(2..20);
        wait_until("it has played", || logged() >= target || run.0.try_wait().unwrap().is_some());
        for reader in ["export logs/t", "report logs/t", "rate logs/t"] {
            left_open.push(Running(
                sandbox
                    .command(reader)
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()
                    .unwrap(),
            ));
        }
        std::thread::sleep(Duration::from_millis(generator.random_range(0..60)));
        if let Fault::Signal(signal) = fault {
            send(&run, signal);
        }
        let expected = match fault {
            Fault::Signal(signal) => (signal == Signal::SIGHUP).then_some(130),
            Fault::FullDisk => Some(1),
        };
        assert_eq!(exit_status(&mut run), expected, "{fault:?}: {}", sandbox.read("err"));
        assert_no_panic(&sandbox.read("err"));
        if sandbox.stored_if_begun("logs/t").is_some() {
            let so_far = sandbox.ok("export logs/t");
            assert!(whole.starts_with(&so_far) && so_far.len() >= kept, "{fault:?}");
            kept = so_far.len();
        }
    }
    assert!(kept > 0);
    assert_eq!(sandbox.json("run t.toml")["verdict"], unbroken["verdict"]);
    sandbox.write("copy/games.sqlite", std::fs::read(sandbox.path("logs/t/games.sqlite")).unwrap());
    assert!(sandbox.ok("export copy") == whole);
}

#[test]
fn a_round_robin_survives_every_fault() {
    ends_as_an_unbroken_run_does(
        "schedule.pairs = 400\nengine = [{ bot = 'mpc', options.table_mb = 1 }, { bot = 'random' }, { bot = 'random', name = 'other' }]",
    );
}

#[test]
fn an_sprt_survives_every_fault() {
    ends_as_an_unbroken_run_does(
        "sprt = { elo0 = 0, elo1 = 0.8 }\nschedule.pairs = 2000\n\
         engine = [{ bot = 'mpc', options.table_mb = 1 }, { bot = 'random' }]",
    );
}

#[test]
fn a_tuner_survives_every_fault() {
    ends_as_an_unbroken_run_does(
        "tune = { method = 'spsa', confirmation_pairs = 20, options.t_middle = { from = 0, to = 2 } }\n\
         schedule.pairs = 700\nengine = [{ bot = 'mpc', options.table_mb = 1 }]",
    );
}
