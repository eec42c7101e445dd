//! `game.play`: a referee that plays whole games.

use serde_json::{Value, json};

use crate::support::{Sandbox, wait_until};

const REFEREE: &str = "game.play = ['sh', 'referee.sh', '{seed}', '{players}']";
const ENGINES: &str = "engine = [
    { name = 'strong', command = ['echo', '{level}'], options.level = 3 },
    { name = 'weak', command = ['echo', '0'] },
]";

/// A sandbox whose `t.toml` has the referee `referee.sh`, and these further lines.
pub(crate) fn with_referee(lines: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("{REFEREE}\n{lines}\n{ENGINES}"));
    sandbox.write("referee.sh", include_str!("referee.sh"));
    sandbox
}

/// The same with another script, which gets the seed and the players.
pub(crate) fn with_script(script: &str, lines: &str) -> Sandbox {
    let sandbox = with_referee(lines);
    sandbox.write("referee.sh", script);
    sandbox
}

/// The points that `referee.sh` gives in an exported game, by the level of each engine.
fn points_of(game: &Value, level: impl Fn(&str) -> u64) -> Value {
    let mut seed = game["seed"].as_u64().unwrap();
    assert!(seed < 1 << 31);
    let points = game["players"].as_array().unwrap().iter().map(|name| {
        seed = (seed * 1_103_515_245 + 12345) % (1 << 31);
        (level(name.as_str().unwrap()) + seed / 65536 % 10) as f64
    });
    points.collect()
}

#[test]
fn a_league_by_points_of_unknown_range_plays_on_past_its_first_pairs() {
    let league = "measure = 'margin'\nschedule = { format = 'league', precision = 150 }";
    let summary = with_referee(league).json("run t.toml");
    assert!(summary["games"].as_u64() >= Some(60) && summary["winner"] == "strong", "{summary}");
    // Points that never vary must not keep it going without end.
    let steady = with_script("echo $($2) $($3)", league).json("run t.toml");
    assert!(steady["complete"] == true && steady["games"].as_u64() < Some(200), "{steady}");
}

#[test]
fn each_seat_gets_its_points_at_any_concurrency_and_after_a_pause() {
    for seats in [1, 2, 4] {
        let sandbox = with_referee(&format!("game.players = {seats}\nschedule.pairs = 40"));
        let report = sandbox.json("run t.toml --concurrency 3 --strict");
        assert_eq!((&report["winner"], &report["game"]), (&json!("strong"), &json!("referee")));
        let games = sandbox.games("logs/t");
        for game in &games {
            assert_eq!(game["points"], points_of(game, |name| if name == "weak" { 0 } else { 3 }));
        }
        sandbox.ok("run t.toml --concurrency 1 --set schedule.pairs=7 --out parts");
        sandbox.ok("run t.toml --concurrency 1 --out parts");
        assert_eq!(sandbox.games("parts"), games);

        let rerun = sandbox.json("rerun logs/t --pair 5");
        assert!(rerun["games"].as_array().unwrap().iter().all(|game| game["same"] == true));
        assert!(sandbox.ok("check t.toml").contains("ok: referee"));
    }
}

#[test]
fn one_command_without_a_file_gives_a_verdict() {
    let sandbox = with_referee("");
    let mut command = sandbox.command("match --until-clear --json");
    command.args(["sh referee.sh {seed} {players}:players=4", "echo 0", "echo {level}:level=4"]);
    let report = crate::support::Outcome::of(&mut command).expect(0, &[]).out;
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["winner"], "echo:level=4");
}

#[test]
fn a_changed_referee_or_engine_is_noticed_and_a_league_takes_new_versions() {
    let sandbox = with_referee("game.players = 4\nschedule = { format = 'league', pairs = 20 }");
    sandbox.ok("run t.toml");
    let report =
        sandbox.json("run t.toml --set engine.strong.options.level=9 --set schedule.pairs=60");
    let standings = report["standings"].as_array().unwrap();
    let names = Vec::from_iter(standings.iter().map(|own| own["engine"].as_str().unwrap()));
    assert_eq!(names, ["strong#2", "strong", "weak"]);

    sandbox.write("referee.sh", "echo 1 2 3 4");
    sandbox.refuses("run t.toml", &["the file has other contents"]);
}

#[test]
fn a_constant_is_tuned_to_its_optimum() {
    let tune = "game.players = 4\nschedule.pairs = 20\n\
                tune = { against = 'weak', options.level = { from = 1, to = 7, step = 1 } }";
    let sandbox = with_referee(tune);
    sandbox.write(
        "t.toml",
        sandbox.read("t.toml").replace("['echo', '{level}']", "['sh', 'bot.sh', '{level}']"),
    );
    sandbox.write("bot.sh", "echo $((4 - 2 * ($1 - 5) * ($1 - 5)))");
    sandbox.ok("tune t.toml");
    let best: toml::Table = sandbox.read("logs/t/best.toml").parse().unwrap();
    assert_eq!(best["options"]["level"].as_integer(), Some(5));

    let engines = "engine = [{ from = 'logs/t/best.toml' }, { command = ['echo', '0'] }]";
    sandbox.write("again.toml", format!("{REFEREE}\n{engines}"));
    assert_eq!(sandbox.json("run again.toml")["winner"], "best");
}

#[test]
fn only_a_result_that_never_changes_makes_pairs_replays() {
    // It ignores its seed, though it prints that and the time.
    let ignoring = "echo seed=$1 at $(date +%N); sh -c \"$2\"; sh -c \"$3\"";
    let sandbox = with_script(ignoring, "");
    let report = sandbox.json("run t.toml");
    assert_eq!((&report["winner"], &report["pairings"][0]["replays"]), (&Value::Null, &json!(49)));
    assert!(report["notes"].to_string().contains("game.varies"), "{}", report["notes"]);
    let vouched = sandbox.json("run t.toml --set game.varies=true --set schedule.pairs=51");
    assert_eq!(vouched["winner"], "strong");

    // One engine wins every game, but the games are seen to differ.
    let telling = r#"echo "{\"points\": [$(sh -c "$2"), $(sh -c "$3")], \"moves\": $(($1 % 7))}""#;
    // Most pairs have the same points as some earlier one.
    let coarse = r#"if [ $(($1 % 5)) = 0 ]; then echo 0 0; else sh -c "$2"; sh -c "$3"; fi"#;
    for script in [telling, coarse] {
        let report = with_script(script, "").json("run t.toml");
        assert_eq!(report["winner"], "strong", "{script}");
        assert_eq!(report["pairings"][0]["effective_pairs"], 50.0, "{script}");
    }
}

#[test]
fn a_player_that_is_reported_as_failed_forfeits() {
    let script = r#"shift; errors=; for player; do errors=$errors,$(sh -c "$player"); done
        echo "{\"ranks\": [0, 1, 2], \"errors\": [${errors#,}]}""#;
    let sandbox = with_script(script, "game.players = 3\nschedule.pairs = 1");
    let report = sandbox.json("run t.toml");
    for game in sandbox.games("logs/t") {
        let players = game["players"].as_array().unwrap().iter();
        let forfeits = players.map(|name| (name == "strong").then_some("crash"));
        assert_eq!(game["forfeited"], forfeits.collect::<Value>());
    }
    assert_eq!(report["standings"][0]["engine"], "weak");
    sandbox.run("run t.toml --set schedule.pairs=50").expect(1, &["strong", "in a row"]);
}

#[test]
fn a_referee_that_fails_stops_the_run_and_costs_nobody_a_game() {
    for (script, settings, cause) in [
        ("echo 1 0; exit 3", "", "the referee failed (exit status: 3)"),
        ("echo 1 0; kill -9 $$", "", "SIGKILL"),
        ("true", "", "printed no result"),
        ("printf 7", "", "1 number, in a game of 2 seats"),
        ("echo 1 0", "--set game.points_range=[2,5]", "outside the `points_range`"),
        ("echo 1 0", "--set game.payoffs=shared", "shared"),
        (r#"echo '{"ranks": [1, 0]}'"#, "--set measure=margin", "only `ranks`"),
        ("sleep 1000", "--set referee.rules_timeout=1s", "within `referee.rules_timeout`"),
        ("exec >&-; sleep 1000", "--set referee.rules_timeout=1s", "did not finish a game"),
    ] {
        let sandbox = with_script(&format!("echo hello; echo oh no >&2; {script}"), "");
        let texts = [cause, "stdout: hello", "stderr: oh no", "sh referee.sh ", r"echo\ 3"];
        sandbox.run(&format!("run t.toml {settings}")).expect(1, &texts);
        assert_eq!(sandbox.stored("logs/t"), 0);
        sandbox.run(&format!("check t.toml {settings}")).expect(1, &texts[..3]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_referees_children_end_with_its_game_and_with_the_run() {
    let children = "sleep 1000 & echo $! >> ids; setsid sh -c 'echo $$ >> ids; exec sleep 1000' &";
    let count = |sandbox: &Sandbox| sandbox.read("ids").lines().count();
    let has_ended = |id: &str| {
        std::fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |it| it.contains(") Z"))
    };
    let all_end = |sandbox: &Sandbox| {
        wait_until("the children end", || sandbox.read("ids").lines().all(has_ended));
    };
    let wait = "until [ $(($(wc -l < ids) % 2)) = 0 ]; do :; done";
    let sandbox = with_script(&format!("{children} {wait}; echo 1 0"), "schedule.pairs = 1");
    sandbox.ok("run t.toml");
    assert_eq!(count(&sandbox), 4);
    all_end(&sandbox);

    sandbox.write("ids", "");
    sandbox.write("referee.sh", format!("{children} wait"));
    let running = sandbox.start("run t.toml --out killed");
    wait_until("the children start", || count(&sandbox) == 2);
    drop(running);
    all_end(&sandbox);
}

#[test]
fn no_name_or_option_is_run_by_a_shell() {
    let odd = "a  'b' \"c\" $(touch run) `touch run`; touch run & * ~ {seed} \\";
    let sandbox = Sandbox::new();
    sandbox.write("my bots/bot.sh", r#"printf '%s|%s' "$1" "$WORD" > seen; echo 1"#);
    let engine = json!({
        "name": odd, "command": ["sh", "bot.sh", "{word}"], "dir": "my bots",
        "options": {"word": odd}, "env": {"WORD": odd},
    });
    let file = |script: &str| {
        let play = json!(["sh", "-c", script, "sh", "{player0}", "{player1}"]);
        let engines = json!([engine, {"command": ["echo", "0"]}]);
        let file = json!({"game": {"play": play}, "schedule": {"pairs": 1}, "engine": engines});
        sandbox.write("t.toml", toml::to_string(&file).unwrap());
    };
    for (run, script) in [r#"eval "$1"; sh -c "$2""#, "({player0}); ({player1})"].iter().enumerate()
    {
        file(script);
        sandbox.ok(&format!("run t.toml --out {run}"));
        assert_eq!(sandbox.read("my bots/seen"), format!("{odd}|{odd}"));
        std::fs::remove_file(sandbox.path("my bots/seen")).unwrap();
    }
    // psyleague's example puts each command line between double quotes.
    file(r#"sh -c ": \"$1\" \"$2\"" && echo 1 0"#);
    sandbox.ok("run t.toml --out quoted");
    assert!(!sandbox.path("run").exists() && !sandbox.path("my bots/run").exists());
}

#[test]
fn a_referee_may_split_command_lines_at_spaces() {
    // The sandbox's own folder has a space in its name.
    let sandbox = Sandbox::with(
        "game.play = ['sh', '-c', '$1; ${2#-p2=}', 'sh', '{player0}', '-p2={player1}']\nschedule.pairs = 1\n\
         engine = [{ command = ['./bot', '--level={n}'], options.n = 5 }, { from = 'old/old.toml' }]",
    );
    sandbox.write("old/old.toml", "command = ['./a=b', '--level=1']\nenv.MORE = 2");
    for bot in ["bot", "old/a=b"] {
        sandbox.write("script", "#!/bin/sh\necho $((${1#--level=} + ${MORE:-0}))");
        let mut install = std::process::Command::new("install");
        crate::support::Outcome::of(install.args(["script", bot]).current_dir(sandbox.path("")))
            .expect(0, &[]);
    }
    sandbox.ok("run t.toml");
    assert_eq!(sandbox.games("logs/t")[0]["points"], json!([5.0, 3.0]));
}

#[test]
fn starts_and_settings_reach_the_referee_and_its_replays_are_kept() {
    let sandbox = Sandbox::with(&format!(
        "game = {{ play = ['sh', 'r.sh', '{{replay}}.txt', '{{start}}', '{{size}}', '{{players}}'], size = 9 }}\n\
         schedule.pairs = 3\nopenings = {{ file = 'maps', order = 'sequential' }}\n{ENGINES}"
    ));
    sandbox.write("maps", "hills & <dales>\r\n\r\nbinary\nnone\n");
    let script = r#"case $2 in binary) printf '\377\0' > "$1";; none) ;; *) echo "$2 $3" > "$1";; esac; echo 1 0"#;
    sandbox.write("r.sh", script);
    sandbox.ok("run t.toml");
    sandbox.ok("export logs/t --split replays");
    assert_eq!(sandbox.read("replays/000000-1.txt"), "hills & <dales> 9\n");
    assert_eq!(std::fs::read(sandbox.path("replays/000001-0.txt")).unwrap(), b"\xff\0");
    assert_eq!(std::fs::read_dir(sandbox.path("replays")).unwrap().count(), 4);
    assert!(sandbox.read("logs/t/report.html").contains(r"hills & \u003cdales> 9"));
}

#[test]
fn what_cannot_be_enforced_or_passed_on_is_refused() {
    let sandbox = with_referee("");
    sandbox.write("book", "a\n");
    for (setting, cause) in [
        ("limit.nodes=5", "can enforce no `limit`"),
        ("engine.weak.limit.clock=1+0", "can enforce no `limit`"),
        ("contest.processes=3", "cannot put them in its sandbox"),
        ("openings.random_moves=2", "sees no moves"),
        ("referee.move_limit=9", "sees no moves"),
        ("referee.draw.score=0", "sees no moves"),
        ("engine.weak.protocol=jsonl", "only the referee talks"),
        ("engine.weak.options.depth=2", "has `{depth}`"),
        ("tune.options.depth.values=[1,2]", "has `{depth}`"),
        ("game.size=9", "has `{size}`"),
        ("game.seed=9", "joust's to fill in"),
        ("openings.file=book", "has `{start}`"),
        ("game.players=17", "from 1 to 16"),
        ("game.payoffs=mine", "opposed"),
        ("game.points_range=[5,1]", "the least and the most"),
        ("game.kind=othello", "in place of `kind`"),
        ("game.play=['sh','{start}','{players}']", "needs a book"),
        ("game.play=['sh','{player0}']", "`{player1}`"),
        ("game.play=['sh','{player1}','{player2}']", "the first is `{player0}`"),
        ("game.play=['sh','-p={players}']", "must stand alone"),
        ("game.play=['./missing','{players}']", "was not found"),
    ] {
        sandbox.refuses(&format!("run t.toml --set {setting}"), &[cause]);
    }
    sandbox.write(
        "t.toml",
        format!("{REFEREE}\nengine = [{{ bot = 'random' }}, {{ command = 'true' }}]"),
    );
    sandbox.refuses("run t.toml", &["each needs a `command`"]);
}

#[test]
fn a_contest_without_the_sandbox_withdraws_an_entrant_and_plays_on() {
    let sandbox = Sandbox::with(&format!(
        "{REFEREE}\ngame.players = 3\ngame.points_range = [0, 99]\nschedule.pairs = 12\nengines.dir = 'in'\n\
         contest = {{ sandbox = false, languages.'*.sh'.command = ['sh', '{{file}}'] }}"
    ));
    sandbox.write(
        "referee.sh",
        include_str!("referee.sh").replace(r#""$player")"#, r#""$player" || echo -99)"#),
    );
    for (name, script) in [("a", "echo 20"), ("b", "echo 10"), ("c", "echo 0"), ("d", "exit 1")] {
        sandbox.write(&format!("in/{name}/bot.sh"), script);
    }
    let report = sandbox.json("run t.toml");
    let standings = report["standings"].as_array().unwrap().iter();
    let ranks =
        standings.map(|own| json!([own["engine"], own["rank"], own["withdrawn"].is_string()]));
    let expected = json!([["a", 1, false], ["b", 2, false], ["c", 3, false], ["d", null, true]]);
    assert_eq!(ranks.collect::<Value>(), expected);
}
