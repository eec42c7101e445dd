//! Contests: withdrawals, and what an entrant may ask for.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::resume::interrupt_until_done;
use crate::rules_program::with_rules;
use crate::support::{JOUST, Outcome, Sandbox, project};

const CONTEST: &str = "engines.dir = 'entrants'\nreferee.max_failures = 2\n\
    contest = { memory = '64MiB', processes = 8 }";
const NOBODY: u32 = 65534;

pub(crate) fn contest(game: &str, rest: &str) -> Sandbox {
    // Without a seed, a contest draws another each time.
    let seed = if rest.starts_with("seed = ") { "" } else { "seed = 1" };
    with_rules(game, &format!("{seed}\n{CONTEST}\n{rest}"))
}

/// Enters `bot.sh`, which runs `before` ahead of each move.
pub(crate) fn enter_script(sandbox: &Sandbox, name: &str, before: &str, keys: &str) {
    sandbox.write(&format!("entrants/{name}/bot.sh"), include_str!("bot.sh"));
    let before = before.replace('\n', ";");
    let file = format!("command = ['sh', 'bot.sh']\nenv.BEFORE = '''{before}'''\n{keys}");
    sandbox.write(&format!("entrants/{name}/engine.toml"), file);
}

/// Enters `entrant.c` with these arguments.
pub(crate) fn enter_compiled(sandbox: &Sandbox, name: &str, arguments: &[&str], keys: &str) {
    if !sandbox.path("entrant").exists() {
        let mut compiler = Command::new("cc");
        compiler.arg(project("tests/cli/entrant.c")).arg("-o").arg(sandbox.path("entrant"));
        Outcome::of(&mut compiler).expect(0, &[]);
    }
    let command = json!([&["./entrant"], arguments].concat());
    sandbox.write(&format!("entrants/{name}/engine.toml"), format!("command = {command}\n{keys}"));
    let copy = sandbox.path(&format!("entrants/{name}/entrant"));
    std::fs::hard_link(sandbox.path("entrant"), copy).unwrap();
}

pub(crate) fn ranking(summary: &Value) -> Vec<&str> {
    let standings = summary["standings"].as_array().unwrap().iter();
    let ranked = standings.filter(|standing| standing["withdrawn"].is_null());
    ranked.map(|standing| standing["engine"].as_str().unwrap()).collect()
}

#[track_caller]
pub(crate) fn assert_withdrawn(summary: &Value, engine: &str, cause: &str) {
    let mut standings = summary["standings"].as_array().unwrap().iter();
    let reason = &standings.find(|standing| standing["engine"] == engine).unwrap()["withdrawn"];
    assert!(reason.as_str().is_some_and(|reason| reason.contains(cause)), "{engine}: {reason}");
}

/// Runs `t.toml` as this user and, where that is root, as an ordinary one too.
pub(crate) fn run_as_each_user(sandbox: &Sandbox, check: impl Fn(&Value)) {
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    for user in [None].into_iter().chain(is_root.then_some(Some(NOBODY))) {
        let mut command = Command::new(JOUST);
        if let Some(user) = user {
            std::fs::remove_dir_all(sandbox.path("logs")).unwrap();
            // Copied by another process, or one that a test forks meanwhile would hold it open.
            Outcome::of(Command::new("cp").arg(JOUST).arg(sandbox.path("joust"))).expect(0, &[]);
            let owner = format!("{user}:{user}");
            Outcome::of(Command::new("chown").args(["-R", &owner]).arg(sandbox.path("")))
                .expect(0, &[]);
            command = Command::new(sandbox.path("joust"));
            command.uid(user).gid(user);
        }
        command.args(["run", "t.toml", "--json"]).current_dir(sandbox.path("")).env("SECRET", "1");
        command.env("XDG_CACHE_HOME", sandbox.path("logs/cache"));
        check(&serde_json::from_str(&Outcome::of(&mut command).expect(0, &[]).out).unwrap());
    }
}

#[test]
fn an_entrants_file_cannot_claim_more_than_the_others_have() {
    let sandbox = contest("bid", "seed = 123456\nschedule.pairs = 1");
    let claims = [
        ("clock", "limit.clock = '9999'", "may not set `limit`"),
        ("builder", "git.repo = '.'\nbuild = ['touch', 'built']", "may not set `git`"),
        ("patient", "move_timeout = '1h'", "at most 60s"),
        ("reader", "from = '../../t.toml'", "leads out of"),
        ("garbled", "command = [", "not valid TOML"),
    ];
    claims.iter().for_each(|(name, keys, _)| enter_script(&sandbox, name, "", keys));
    ["one", "two"].iter().for_each(|name| enter_script(&sandbox, name, "", ""));
    sandbox.write("entrants/copyist/engine.toml", "command = ['sh', '../one/bot.sh']");
    let summary = sandbox.json("run t.toml");
    claims.iter().for_each(|(name, _, cause)| assert_withdrawn(&summary, name, cause));
    assert_withdrawn(&summary, "copyist", "No such file");
    let checked = sandbox.ok("check t.toml");
    assert!(checked.contains("copyist could not start") && !checked.contains("\nok"));
    assert!(checked.lines().last().unwrap().starts_with("6 of the 8 engines cannot play: "));

    sandbox.refuses("run t.toml --out entrants/one/run", &["would be able to read"]);
    sandbox.refuses("check t.toml --set contest.read=entrants", &["holds the tournament file or"]);
    sandbox.refuses("check t.toml --set contest.memory=512", &["such as \"512MiB\""]);
    sandbox.refuses("check t.toml --set sprt.elo1=5", &["cannot have [sprt]"]);
    sandbox.ok("check t.toml --set rating.anchor=clock");
    std::fs::remove_dir_all(sandbox.path("entrants/two")).unwrap();
    sandbox.refuses("check t.toml", &["fewer than two entrants could start", "garbled"]);
}

#[test]
fn an_engine_of_the_organisers_reads_what_it_names_and_what_is_shared() {
    let engine = |name: &str, start: &str| {
        format!(
            "[[engine]]\nname = '{name}'\ncommand = ['sh', '{name}/bot.sh']\nenv.AT_START = '{start}'\n"
        )
    };
    let engines =
        engine("own", ". own/part.sh; . library/part.sh") + &engine("prying", ". own/part.sh");
    let sandbox = contest("bid", &format!("schedule.pairs = 1\n{engines}"));
    for name in ["own/bot.sh", "prying/bot.sh"] {
        sandbox.write(name, include_str!("bot.sh"));
    }
    ["own/part.sh", "library/part.sh"].iter().for_each(|name| sandbox.write(name, ""));
    enter_script(&sandbox, "student", "move=2", "");
    let summary = sandbox.json("run t.toml --set contest.read=library");
    assert_eq!(ranking(&summary), ["student", "own"]);
    assert_withdrawn(&summary, "prying", "No such file");
}

/// Three that play by chance, and one that forfeits only against some bids.
pub(crate) fn with_a_flaky_entrant(rest: &str) -> Sandbox {
    let sandbox = contest("nim", &format!("seed = 987654321\n{rest}"));
    for name in ["ann", "bo", "=cy"] {
        sandbox.write(&format!("entrants/{name}.toml"), "bot = 'random'");
    }
    let flaky =
        r#"case $line in *'"heap":1,'* | *'"heap":2,'*) echo '<i>lost my way' >&2; exit ;; esac"#;
    enter_script(&sandbox, "flaky", flaky, "");
    sandbox
}

#[test]
fn a_withdrawal_is_the_same_in_every_format_at_any_concurrency_and_after_kills() {
    for format in ["round-robin", "swiss", "knockout", "league"] {
        let length = if format == "league" { "precision = 100" } else { "pairs = 30" };
        let sandbox =
            with_a_flaky_entrant(&format!("schedule.format = '{format}'\nschedule.{length}"));
        let summary = sandbox.json("run t.toml");
        assert_withdrawn(&summary, "flaky", "forfeited 2 games in a row; the last: flaky exited");
        assert_eq!(ranking(&summary).len(), 3, "{format}");
        let games = sandbox.games("logs/t");
        assert_eq!(summary["games"], games.len());
        assert_eq!(sandbox.json("rate logs/t")["games"], games.len());
        sandbox.ok("run t.toml --out wide --concurrency 4");
        interrupt_until_done(&sandbox, "run t.toml", "killed");
        for folder in ["wide", "killed"] {
            assert_eq!(sandbox.games(folder), games, "{format}");
            assert_eq!(
                sandbox.read(&format!("{folder}/marks.csv")),
                sandbox.read("logs/t/marks.csv")
            );
        }
    }
}

#[test]
fn the_others_are_ranked_as_if_the_withdrawn_had_never_entered() {
    let sandbox = with_a_flaky_entrant("schedule.pairs = 20");
    let with = sandbox.json("run t.toml");
    std::fs::remove_dir_all(sandbox.path("entrants/flaky")).unwrap();
    let without = sandbox.json("run t.toml --out without");
    assert_eq!(with["pairings"], without["pairings"]);
    assert_eq!(ranking(&with), ranking(&without));
}

#[test]
fn in_a_league_a_resubmission_plays_only_its_own_games() {
    let sandbox = with_a_flaky_entrant("schedule.format = 'league'\nschedule.precision = 150");
    sandbox.ok("run t.toml");
    let before = sandbox.games("logs/t");
    sandbox.write("entrants/flaky/bot.sh", "if then\n");
    assert_withdrawn(&sandbox.json("run t.toml"), "flaky#2", "could not start");
    enter_script(&sandbox, "flaky", "", "");
    assert!(ranking(&sandbox.json("run t.toml")).contains(&"flaky#2"));
    let after = sandbox.games("logs/t");
    assert_eq!(after[..before.len()], before);
    let is_its_own = |game: &Value| game["players"].as_array().unwrap().contains(&json!("flaky#2"));
    assert!(after.len() > before.len() && after[before.len()..].iter().all(is_its_own));
    let marks = sandbox.read("logs/t/marks.csv");
    assert!(marks.lines().count() == 5 && marks.contains("\nflaky,2,"), "{marks}");
}

#[test]
fn a_contest_ends_even_if_every_entrant_is_withdrawn() {
    let sandbox = contest("bid", "schedule.pairs = 5");
    enter_script(&sandbox, "crashes", "exit", "");
    enter_script(&sandbox, "hangs", "echo '{\"move\":\"1\"}'; sleep 100", "startup_timeout = '3s'");
    enter_script(&sandbox, "illegal", "move=0", "");
    let summary = sandbox.json("run t.toml --set referee.max_failures=1");
    assert!(ranking(&summary).len() <= 1 && summary["complete"] == true);
    assert_withdrawn(&summary, "hangs", "did not take the result");
}

#[test]
fn a_withdrawals_brief_reason_ends_with_the_entrants_last_line() {
    let sandbox = contest("bid", "schedule.pairs = 2");
    let last_words = "echo first >&2; echo 'stderr: last' >&2; exit 3";
    for (name, before) in [("one", ""), ("two", ""), ("quitter", last_words), ("unborn", "")] {
        enter_script(&sandbox, name, before, "");
    }
    sandbox.write("entrants/unborn/bot.sh", last_words);
    sandbox.ok("run t.toml");
    let marks = sandbox.read("logs/t/marks.csv");
    for cause in ["in a row; the last: quitter", "could not start: the engine `unborn`"] {
        let expected = format!("{cause} exited (exit status: 3): stderr: last,");
        assert!(marks.contains(&expected), "{marks}");
    }
}

#[test]
fn a_contest_without_a_seed_draws_a_secret_one_and_keeps_it() {
    let engines = "engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]";
    for game in ["othello", "bridge"] {
        let keys = "schedule.pairs = 2\ncontest = {}";
        let sandbox = Sandbox::with(&format!("game.kind = '{game}'\n{keys}\n{engines}"));
        sandbox.ok("run t.toml");
        sandbox.ok("run t.toml --out other");
        assert_ne!(sandbox.games("logs/t")[0]["seed"], sandbox.games("other")[0]["seed"]);

        sandbox.ok("run t.toml --set schedule.pairs=5");
        let store = rusqlite::Connection::open(sandbox.path("logs/t/games.sqlite")).unwrap();
        let stored = "SELECT json_extract(definition, '$.seed') FROM run";
        let seed: u64 = store.query_row(stored, [], |row| row.get(0)).unwrap();
        assert!(sandbox.read("logs/t/report.html").contains(&seed.to_string()));
        sandbox.ok(&format!("run t.toml --set schedule.pairs=5 --set seed={seed} --out given"));
        assert_eq!(sandbox.games("logs/t"), sandbox.games("given"));
        sandbox.refuses("run t.toml --set schedule.pairs=5 --set seed=1", &["seed was"]);
    }
}

#[test]
fn a_new_max_failures_holds_from_the_next_game_on() {
    let sandbox = contest("bid", "[[engine]]\nbot = 'random'");
    enter_script(&sandbox, "sound", "", "");
    enter_script(&sandbox, "illegal", "move=0", "");
    let run = |pairs: u32, most: u32| {
        sandbox.json(&format!(
            "run t.toml --set schedule.pairs={pairs} --set referee.max_failures={most}"
        ))
    };
    assert_eq!(ranking(&run(1, 10)).len(), 3);
    // It has forfeited four games in a row by now.
    assert_eq!(ranking(&run(1, 3)).len(), 3);
    assert_withdrawn(&run(2, 3), "illegal", "forfeited 3 games in a row");
    assert_withdrawn(&run(3, 10), "illegal", "forfeited 3 games in a row");
}
