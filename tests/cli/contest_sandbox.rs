//! The sandbox of a contest, with mock entrants.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use crate::contest::{
    assert_withdrawn, contest, enter_compiled, enter_script, ranking, run_as_each_user,
};
use crate::support::{Outcome, Running, Sandbox, wait_until};

/// Servers of the test's own, and entrants that try what the sandbox must deny, each with the error.
fn enter_intruders(sandbox: &Sandbox) -> (TcpListener, impl Sized, Vec<(&str, &str)>) {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let ports = [tcp.local_addr(), udp.local_addr()].map(|at| at.unwrap().port().to_string());
    let unix = UnixListener::bind(sandbox.path("socket")).unwrap();
    let this_test = std::process::id().to_string();
    let (unseen, read_only) = ("denied: No such", "denied: Read-only");
    let not_permitted = "denied: Operation not permitted";
    let intruders = [
        ("weaver", ["threads", ""], "denied: Resource temporarily unavailable"),
        ("neighbour", ["unix", "../../socket"], unseen),
        ("ancestor", ["read", "/proc/1/cmdline"], unseen),
        ("spy", ["read", "../sound-01/bot.sh"], unseen),
        ("census", ["read", "../sound-01"], unseen),
        ("seer", ["read", "../../t.toml"], unseen),
        ("forger", ["write", "../../logs/t/games.sqlite"], unseen),
        ("editor", ["write", "engine.toml"], read_only),
        ("locksmith", ["chmod", "engine.toml"], read_only),
        ("signaller", ["signal", &this_test], unseen),
        ("caller", ["tcp", &ports[0]], not_permitted),
        ("sender", ["udp", &ports[1]], not_permitted),
        ("runaway", ["leave", ""], not_permitted),
        ("snoop", ["environment", "SECRET"], unseen),
    ];
    intruders.iter().for_each(|(name, deed, _)| enter_compiled(sandbox, name, deed, ""));
    let errors = intruders.map(|(name, _, error)| (name, error)).into();
    (tcp, (udp, unix), errors)
}

#[test]
fn thirty_entrants_are_ranked_without_those_that_are_broken_or_denied() {
    let sandbox = contest("bid", "schedule.pairs = 1");
    let sound: Vec<String> = (1..=8).rev().map(|bid| format!("sound-{bid:02}")).collect();
    for (name, bid) in sound.iter().zip((1..=8).rev()) {
        enter_script(&sandbox, name, &format!("move={bid}"), "");
    }
    let (server, _others, mut broken) = enter_intruders(&sandbox);
    enter_script(&sandbox, "typo", "", "");
    sandbox.write("entrants/typo/bot.sh", "if then\n");
    enter_compiled(&sandbox, "looper", &["loop"], "move_timeout = '200ms'");
    broken.extend([("typo", "stderr: bot.sh: "), ("looper", "did not move within")]);
    enter_compiled(&sandbox, "forker", &["fork"], "");
    enter_compiled(&sandbox, "quitter", &["abort"], "");
    broken.extend([("forker", "more than its 8 `processes`"), ("quitter", "SIGABRT")]);
    for deed in ["hog", "shared-hog", "family-hog", "disk-hog"] {
        enter_compiled(&sandbox, deed, &[deed], "");
        broken.push((deed, "used more than its 64 MiB of `memory`"));
    }
    run_as_each_user(&sandbox, |summary| {
        assert_eq!(summary["standings"].as_array().unwrap().len(), 30);
        assert_eq!(ranking(summary), sound);
        assert_eq!(summary["games"], 8 * 7);
        broken.iter().for_each(|(name, cause)| assert_withdrawn(summary, name, cause));
    });
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

/// So it is the sandbox that denies them above, and no slip in a mock.
#[test]
fn without_the_sandbox_the_intruders_succeed() {
    let sandbox = contest("bid", "schedule.pairs = 1");
    enter_script(&sandbox, "sound-01", "", "");
    let (_tcp, _others, intruders) = enter_intruders(&sandbox);
    let mut command = sandbox
        .command("run t.toml --json --set contest.sandbox=false --set referee.max_failures=0");
    Outcome::of(command.env("SECRET", "1")).expect(0, &["have all your rights"]);
    let games = sandbox.games("logs/t");
    for (name, _) in intruders {
        let reasons = games.iter().map(|game| game["reason"].as_str().unwrap());
        let mut own = reasons.filter(|reason| reason.starts_with(&format!("{name} ")));
        assert!(own.next().unwrap().ends_with("succeeded"), "{name}");
    }
}

#[test]
fn the_scratch_folder_is_emptied_between_games() {
    let tidy = r#"[ -z "$(ls "$HOME")" ] || exit; mkdir "$HOME/notes"; : > "$HOME/notes/a"
        echo "game $((games += 1))" >&2; [ $games = 1 ] || exit"#;
    // In the hidden game, each of the two games of a pair has its own process.
    for game in ["bid", "cards"] {
        let sandbox = contest(game, "schedule.pairs = 2\n[[engine]]\nbot = 'random'");
        enter_script(&sandbox, "tidy", tidy, "restart = false");
        let summary = sandbox.json("run t.toml --set referee.max_failures=0");
        let mut standings = summary["standings"].as_array().unwrap().iter();
        let own = standings.find(|own| own["engine"] == "tidy").unwrap();
        assert_eq!(own["forfeits"], json!({"crash": 2}));
        // A process that lives to a second game finds no notes, and says so before it exits.
        assert_eq!(sandbox.ok("export logs/t").matches("game 2").count(), 2);
    }
}

#[test]
fn a_machine_without_a_guard_is_refused_by_its_name() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let sandbox = contest("bid", "schedule.pairs = 1");
    ["one", "two"].iter().for_each(|name| enter_script(&sandbox, name, "", ""));
    for (call, guard) in
        [(nix::libc::SYS_mount, "user namespaces"), (nix::libc::SYS_seccomp, "seccomp")]
    {
        // On this thread and in its children, the call is missing as in an older kernel.
        let without_the_call = || {
            let missing = SeccompAction::Errno(nix::libc::ENOSYS as u32);
            let architecture = std::env::consts::ARCH.try_into().unwrap();
            let filter = SeccompFilter::new(
                [(call, vec![])].into(),
                SeccompAction::Allow,
                missing,
                architecture,
            );
            seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
            sandbox
                .refuses("run t.toml", &[&format!("the sandbox needs {guard}"), "sandbox = false"]);
            sandbox.ok("run t.toml --set contest.sandbox=false");
        };
        std::thread::scope(|scope| scope.spawn(without_the_call).join().unwrap());
    }
}

#[test]
fn memory_that_children_share_counts_once_and_memory_out_of_sight_counts_too() {
    let sandbox = contest("bid", "schedule.pairs = 1\n[[engine]]\nbot = 'random'");
    for habit in ["share", "reserve"] {
        enter_compiled(&sandbox, habit, &[habit], "");
    }
    let summary = sandbox.json("run t.toml --strict --set contest.memory=512MiB");
    assert_eq!(ranking(&summary).len(), 3);

    enter_compiled(&sandbox, "conceal", &["conceal"], "");
    let summary = sandbox.json("run t.toml --out small --set contest.memory=32MiB");
    for name in ["share", "conceal"] {
        assert_withdrawn(&summary, name, "used more than its 32 MiB of `memory`");
    }
}

#[test]
fn checking_an_entrants_memory_is_on_nobodys_clock() {
    let sandbox = contest("nim", "schedule.pairs = 1\nschedule.seats = 'first'\ngame.heap = 40");
    enter_compiled(&sandbox, "helpers", &["helpers"], "");
    enter_script(&sandbox, "rival", "sleep 0.03", "");
    sandbox.ok("run t.toml --strict --set contest.memory=512MiB --set contest.processes=32");
    let game: Value = serde_json::from_str(&sandbox.ok("export logs/t --figures")).unwrap();
    // Each move takes 30 ms, and an exact measurement of `helpers` ten times as long.
    let figures = game["figures"].as_array().unwrap();
    let is_slow = |own: &&Value| own["seconds"].as_f64().is_some_and(|seconds| seconds > 0.2);
    assert!(figures.len() >= 20 && figures.iter().filter(is_slow).count() <= 3, "{figures:?}");
}

#[test]
fn a_script_that_forks_while_its_children_end_never_fails_to() {
    let sandbox = contest("nim", "schedule.pairs = 25\n[[engine]]\nbot = 'random'");
    let pipeline = "move=$(echo $move | cat | cat | cat | cat); echo >/dev/stderr";
    enter_script(&sandbox, "script", pipeline, "");
    assert_eq!(sandbox.json("run t.toml --strict")["games"], 50);
}

/// The mean of the `nodes` that an engine reported.
fn nodes_of(engine: &str, sandbox: &Sandbox) -> f64 {
    let summary = sandbox.json("report logs/t");
    let mut standings = summary["standings"].as_array().unwrap().iter();
    standings.find(|own| own["engine"] == engine).unwrap()["nodes_per_move"].as_f64().unwrap()
}

#[test]
fn an_entrants_children_are_stopped_while_its_opponent_thinks() {
    let sandbox = contest("nim", "game.heap = 3\nschedule.pairs = 1\nschedule.seats = 'first'");
    enter_compiled(&sandbox, "ponderer", &["ponder"], "");
    enter_script(&sandbox, "slow", "sleep 1", "");
    sandbox.ok("run t.toml --strict");
    // It reports no stop at its first move, and one of a second at its other.
    assert!(nodes_of("ponderer", &sandbox) >= 500.0);
}

#[test]
fn an_entrant_that_wakes_itself_forfeits() {
    let sandbox = contest("nim", "game.heap = 3\nschedule.pairs = 1\nschedule.seats = 'first'");
    enter_compiled(&sandbox, "alarmist", &["wake"], "");
    enter_script(&sandbox, "slow", "sleep 4", "");
    let summary = sandbox.json("run t.toml --set referee.max_failures=1");
    assert_withdrawn(&summary, "alarmist", "ran when it was not its turn");
}

#[test]
fn each_game_keeps_to_a_core_of_its_own() {
    let sandbox = contest("bid", "schedule.pairs = 2\n[[engine]]\nbot = 'random'");
    enter_compiled(&sandbox, "greedy", &["spread"], "");
    sandbox.run("run t.toml --strict --concurrency 1024").expect(0, &["needs a core to itself"]);
    assert_eq!(nodes_of("greedy", &sandbox), 1.0);

    // With the machine to itself, it still gets no more cores than it has processes for.
    std::fs::remove_dir_all(sandbox.path("logs")).unwrap();
    sandbox.ok("run t.toml --strict --concurrency 1 --set contest.processes=2");
    assert_eq!(nodes_of("greedy", &sandbox), 1.0);
}

#[test]
fn on_one_core_an_entrant_with_busy_children_changes_no_other_game() {
    let sandbox = contest("bid", "seed = 1\nschedule.pairs = 1\nlimit.move_time = '700ms'");
    for (name, bid) in [("ann", "4"), ("bo", "3"), ("cy", "2")] {
        enter_compiled(&sandbox, name, &["think", bid], "");
    }
    let play = |folder: &str| {
        let mut own_core = nix::sched::CpuSet::new();
        own_core.set(nix::sched::sched_getcpu().unwrap()).unwrap();
        nix::sched::sched_setaffinity(nix::unistd::Pid::from_raw(0), &own_core).unwrap();
        let arguments = "--concurrency 3 --set contest.processes=32";
        let summary = sandbox.json(&format!("run t.toml --out {folder} {arguments}"));
        assert_eq!(ranking(&summary)[..3], ["ann", "bo", "cy"]);
        let games = sandbox.games(folder).into_iter();
        let games = games.map(|game| json!([game["players"], game["moves"], game["score"]]));
        games.filter(|game| !game.to_string().contains("crowd")).collect::<Vec<Value>>()
    };
    let without = play("without");
    enter_compiled(&sandbox, "a-crowd", &["crowd"], "");
    assert_eq!(play("with"), without);
    assert_eq!(without.len(), 6);
}

#[test]
fn a_killed_run_leaves_neither_a_scratch_folder_nor_a_stopped_process() {
    let sandbox = contest("bid", "schedule.pairs = 1");
    for name in ["one", "two"] {
        enter_script(&sandbox, name, r#": > "$HOME/a"; : > "$TMPDIR/b"; sleep 50"#, "");
    }
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let mut command = sandbox.command("run t.toml");
    let run = Running(command.env("TMPDIR", sandbox.path("tmp")).spawn().unwrap());
    let entrants = sandbox.path("entrants").canonicalize().unwrap();
    let programs = || -> Vec<String> {
        let all = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let own =
            all.filter(|it| it.join("cwd").read_link().is_ok_and(|at| at.starts_with(&entrants)));
        own.filter_map(|process| std::fs::read_to_string(process.join("comm")).ok()).collect()
    };
    wait_until("one thinks", || programs().contains(&"sleep\n".to_owned()));
    drop(run);
    wait_until("both have ended", || programs().is_empty());
    assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}
