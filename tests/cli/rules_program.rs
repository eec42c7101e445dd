//! Games whose rules are an outside program.

use std::io::Write;

use serde_json::{Value, json};

use crate::nats::Server;
use crate::resume::interrupt_until_done;
use crate::support::{Outcome, Sandbox, json_lines, wait_until};

const RANDOM: &str = "engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]";
const STEADY: &str = "engine = [
    { name = 'a', command = ['sh', 'bot.sh'], env.LOG = 'a.log' },
    { name = 'b', command = ['sh', 'bot.sh'], env.LOG = 'b.log' },
]";
/// Leaves a multiple of four while its option `skill` is at least 1.
const SKILLED: &str = r#"{ name = 'skilled', command = ['sh', 'bot.sh', '{skill}'], options.skill = 1, env.BEFORE = '''
    heap=${line#*\"heap\":}; heap=${heap%%,*}; [ $1 -ge 1 ] && move=$((heap % 4 ? heap % 4 : 1))''' }"#;

/// A tournament of a game of `rules.sh`, as `t.toml`.
pub(crate) fn with_rules(game: &str, rest: &str) -> Sandbox {
    let rest = rest.replace("'''\n    ", "'''");
    let sandbox = Sandbox::with(&format!(
        "game.command = ['sh', 'rules.sh', '{game}']\nschedule.concurrency = 1\n{rest}"
    ));
    sandbox.write("rules.sh", include_str!("rules.sh"));
    sandbox.write("bot.sh", include_str!("bot.sh"));
    sandbox
}

fn received(sandbox: &Sandbox, engine: &str, kind: &str) -> Vec<Value> {
    let mut messages = json_lines(&sandbox.read(&format!("{engine}.log")));
    messages.retain(|message| message["type"] == kind);
    messages
}

fn moves(game: &Value) -> Vec<&str> {
    game["moves"].as_array().unwrap().iter().map(|mv| mv.as_str().unwrap()).collect()
}

#[test]
fn games_follow_the_rules_and_are_the_same_at_any_concurrency_and_after_kills() {
    let sandbox = with_rules("nim", &format!("schedule.pairs = 150\ngame.heap = 30\n{RANDOM}"));
    let summary = sandbox.json("run t.toml --strict");
    assert_eq!((&summary["game"], &summary["games"]), (&json!("nim"), &json!(300)));
    let games = sandbox.games("logs/t");
    for game in &games {
        let taken: Vec<u32> = moves(game).iter().map(|mv| mv.parse().unwrap()).collect();
        assert_eq!(taken.iter().sum::<u32>(), 30);
        assert_eq!(game["score"], (taken.len() % 2) as f64);
        assert_eq!(game["reason"], "took the last");
    }
    sandbox.ok("run t.toml --out wide --concurrency 3");
    assert_eq!(sandbox.games("wide"), games);
    interrupt_until_done(&sandbox, "run t.toml", "killed");
    assert_eq!(sandbox.games("killed"), games);
}

#[test]
fn every_format_the_sprt_and_tuning_work() {
    let others = "{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }";
    for format in ["'swiss'", "'knockout'", "'gauntlet'\nschedule.against = ['a', 'b']"] {
        let rest = format!(
            "schedule.pairs = 8\nschedule.format = {format}\nengine = [{others}, {SKILLED}]"
        );
        let summary = with_rules("nim", &rest).json("run t.toml --strict");
        assert_eq!(summary["standings"][0]["engine"], "skilled", "{format}");
    }
    let duel = format!("limit.clock = '60+1'\nengine = [{SKILLED}, {{ bot = 'random' }}]");
    with_rules("nim", &format!("sprt = {{ elo0 = 0, elo1 = 100 }}\n{duel}"))
        .ok("run t.toml --strict --require h1");
    let tune = "tune = { against = 'random', options.skill = { from = 0, to = 1, step = 1 } }";
    let tuned = with_rules("nim", &format!("schedule.pairs = 20\n{tune}\n{duel}"));
    assert_eq!(tuned.json("tune t.toml --strict")["best"]["skill"], 1);
}

#[test]
fn a_hidden_game_tells_a_bot_only_its_view_and_has_a_process_for_each_seat() {
    let sandbox = with_rules("cards", &format!("schedule.pairs = 5\n{STEADY}"));
    sandbox.ok("run t.toml --strict");
    let games = sandbox.games("logs/t");
    let asked = received(&sandbox, "a", "move");
    assert_eq!(asked.len(), 10);
    for (game, message) in games.iter().zip(&asked) {
        let seed = game["seed"].as_u64().unwrap();
        let cards = [seed % 1000, seed / 1000 % 1000];
        assert!(seed < 1 << 53 && !sandbox.read("a.log").contains(&seed.to_string()));
        assert_eq!(game["margin"], cards[0] as f64 - cards[1] as f64);
        assert_eq!(message["view"]["card"], cards[message["seat"].as_u64().unwrap() as usize]);
        assert_eq!(message.get("history"), None);
    }
    assert!(games.chunks(2).all(|pair| pair[0]["seed"] == pair[1]["seed"]));
    assert_ne!(games[0]["seed"], games[2]["seed"]);
    assert!(!sandbox.read("a.log").contains("secret"));
    // One more start is the check before the first game.
    assert_eq!(received(&sandbox, "a", "hello").len(), 3);

    sandbox.write("a.log", "");
    sandbox.ok("run t.toml --out kept --set engine.a.restart=false");
    assert_eq!(received(&sandbox, "a", "hello").len(), 2);
}

#[test]
fn a_move_made_at_once_is_not_in_the_other_seats_history() {
    let sandbox = with_rules("match", &format!("schedule.pairs = 1\n{STEADY}"));
    sandbox.ok("run t.toml --strict --set engine.b.env.BEFORE=move=tails");
    let histories = |engine| -> Vec<Value> {
        received(&sandbox, engine, "move").iter().map(|asked| asked["history"].clone()).collect()
    };
    let expected = [json!([]), json!(["heads", "tails"]), json!([]), json!(["tails", "heads"])];
    assert_eq!([histories("a"), histories("b")], [expected.clone(), expected]);
    assert_eq!(moves(&sandbox.games("logs/t")[0]), ["heads", "tails", "heads", "tails"]);
}

#[test]
fn a_view_reaches_the_bot_as_written_and_a_move_that_is_not_listed_is_forfeited() {
    let sandbox = with_rules("nim", &format!("schedule.pairs = 1\n{STEADY}"));
    sandbox.ok("run t.toml --set engine.b.env.BEFORE=move=4");
    assert!(sandbox.read("a.log").contains(r#"{"heap":10,"wide":1208925819614629174706177}"#));
    let game = &sandbox.games("logs/t")[0];
    assert_eq!((&game["termination"], &game["score"]), (&json!("illegal"), &json!(1.0)));
}

#[test]
fn repeats_are_replays_only_where_the_rules_use_no_chance() {
    for (game, replays) in [("nim", 19), ("cards", 0)] {
        let sandbox = with_rules(game, &format!("schedule.pairs = 20\n{STEADY}"));
        let pairing = sandbox.json("run t.toml")["pairings"][0].clone();
        assert_eq!(pairing["replays"], replays, "{game}");
        sandbox.write("games.jsonl", sandbox.ok("export logs/t"));
        for path in ["logs/t", "games.jsonl"] {
            let rated = sandbox.json(&format!("rate {path}"));
            assert_eq!(rated["pairings"][0]["replays"], replays, "{game} from {path}");
        }
    }
}

#[test]
fn a_stored_run_is_read_without_the_program_even_under_a_built_in_name() {
    let sandbox = with_rules("nim", &format!("schedule.pairs = 2\n{STEADY}"));
    sandbox.write("mischief", "name=bridge");
    let summary = sandbox.json("run t.toml");
    assert_eq!(summary["game"], "bridge (program)");
    assert_eq!(received(&sandbox, "a", "hello")[0]["game"], "bridge");
    for name in ["rules.sh", "logs/t/report.html"] {
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
    assert_eq!(sandbox.json("report logs/t"), summary);
    let page = sandbox.read("logs/t/report.html");
    for part in [r#""text":"heap of 10""#, r#""text":"\u003cb>none""#, r#"["Ann","Bo"]"#] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(sandbox.json("rate logs/t")["games"], 4);
    assert_eq!(sandbox.ok("export logs/t --format csv").lines().count(), 5);
    sandbox.refuses("export logs/t --format pbn", &["jsonl, csv"]);
}

#[test]
fn changed_rules_or_settings_do_not_resume_a_run() {
    let sandbox = with_rules("nim", &format!("schedule.pairs = 1\n{RANDOM}"));
    sandbox.ok("run t.toml");
    sandbox.ok("run t.toml --set schedule.pairs=2 --set referee.rules_timeout=30s");
    sandbox.refuses("run t.toml --set schedule.pairs=3 --set game.heap=9", &["settings.heap"]);
    sandbox.write("rules.sh", sandbox.read("rules.sh") + "# changed\n");
    sandbox.refuses("run t.toml --set schedule.pairs=3", &["rules_program", "other contents"]);
}

#[test]
fn a_book_has_a_start_on_each_line_which_the_rules_check() {
    let rest = "schedule.pairs = 2\nopenings = { file = 'book.txt', order = 'sequential' }";
    let sandbox = with_rules("nim", &format!("{rest}\n{STEADY}"));
    sandbox.write("book.txt", "\u{feff}3\r\n\r\n 5 \r\n");
    sandbox.ok("run t.toml");
    let games = sandbox.games("logs/t");
    assert_eq!((&games[0]["start"], moves(&games[0]).len()), (&json!("3"), 3));
    assert_eq!((&games[3]["start"], moves(&games[3]).len()), (&json!("5"), 5));
    for (book, cause) in [("3\nmany\n", "that is no heap"), ("3\n0\n", "already over")] {
        sandbox.write("book.txt", book);
        sandbox.refuses("check t.toml", &["book.txt:2", cause]);
    }
}

#[test]
fn a_book_may_come_through_a_pipe() {
    let rest = format!("schedule.pairs = 1\nopenings.file = '/dev/stdin'\n{RANDOM}");
    let sandbox = with_rules("nim", &rest);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"3\n").unwrap();
    drop(writer);
    Outcome::of(sandbox.command("run t.toml").stdin(reader)).expect(0, &[]);
    assert_eq!(sandbox.games("logs/t")[0]["start"], "3");
}

#[test]
fn rules_that_fail_stop_the_run_with_the_cause_and_the_moves() {
    let say = |line: &str| format!("echo '{line}'; continue");
    let asks = |movers: &str| say(&format!(r#"{{"turn":[{movers}]}}"#));
    let mover = r#"{"seat":0,"legal_moves":["1"]}"#;
    let cases = [
        ("echo out of stones >&2; exit 3".to_owned(), "stderr: out of stones"),
        (say(r#"{"error":"no such pile"}"#), "answered with an error: no such pile"),
        (say("{turn"), "sent `{turn`"),
        (say("{}"), "needs `turn` or `over`"),
        (say(&format!(r#"{{"turn":[{mover}],"over":{{"score":1}}}}"#)), "not both"),
        (say(r#"{"over":{"score":2}}"#), "must be 0, 0.5 or 1"),
        (say(r#"{"over":{"score":0,"margin":3}}"#), "contradicts"),
        (asks(""), "`turn` is empty"),
        (asks(&format!("{mover},{mover}")), "lists seat 0 twice"),
        (asks(r#"{"seat":2,"legal_moves":["1"]}"#), "no seat 2"),
        (asks(r#"{"seat":0,"legal_moves":[]}"#), "no legal move"),
        (asks(r#"{"seat":0,"legal_moves":["a b"]}"#), "white space"),
        (asks(r#"{"seat":0,"legal_moves":["1","1"]}"#), "listed twice"),
        (asks(r#"{"seat":0,"legal_moves":[1]}"#), "expected a string"),
        (
            format!("printf '%s\\n%s\\n' '{{\"turn\":[{mover}]}}' '{{}}'; continue"),
            "answered one message twice",
        ),
        (say("thinking") + " # for ever", "They last sent `thinking`"),
    ];
    for (mischief, cause) in cases {
        let sandbox = with_rules("nim", &format!("schedule.pairs = 3\n{STEADY}"));
        sandbox.write("mischief", format!("if [ $games$turns = 32 ]; then\n{mischief}\nfi"));
        let timeout = if mischief.contains("for ever") { "3s" } else { "60s" };
        let run = format!("run t.toml --set referee.rules_timeout={timeout}");
        sandbox.run(&run).expect(1, &["the rules of nim", cause, "after the moves: 1 1"]);
        std::fs::remove_file(sandbox.path("mischief")).unwrap();
        sandbox.ok("run t.toml");
        let games = sandbox.games("logs/t");
        assert!(games.len() == 6 && games.iter().all(|game| game["termination"] == "normal"));
    }
}

#[test]
fn rules_that_fail_before_the_first_game_are_bad_input() {
    let sandbox = with_rules("nim", RANDOM);
    for (mischief, cause) in [
        (r#"echo '{"error":"no such setting"}'; continue"#, "no such setting"),
        ("echo '{}'; continue", "needs the game's `name`"),
        ("[ $turns = 0 ] && exit 4", "before its first move"),
    ] {
        sandbox.write("mischief", mischief);
        sandbox.refuses("run t.toml", &["t.toml", cause]);
    }
    assert!(!sandbox.path("logs/t").exists());
    sandbox.refuses("run t.toml --set game.kind=go", &["not both"]);
    sandbox.refuses("run t.toml --set game.command=./absent", &["was not found"]);
    sandbox.refuses("match go random random --set referee.rules_timeout=1s", &["applies only"]);
}

#[test]
fn check_catches_rules_that_ignore_the_seed_or_remember_a_game() {
    assert!(with_rules("nim", RANDOM).ok("check t.toml").contains("seem not to use chance"));
    let sandbox = with_rules("cards", RANDOM);
    assert!(
        sandbox
            .ok("check t.toml")
            .contains("50 random games were played twice, with the same result; they use")
    );
    for mischief in ["seed=$$", "[ $turns = 2 ] && seed=$((seed + games))"] {
        sandbox.write("mischief", mischief);
        sandbox.refuses("check t.toml", &["all chance must follow from `seed`"]);
    }
    sandbox.write("mischief", "seed=$games");
    sandbox.run("run t.toml").expect(1, &["began two games differently"]);
}

#[test]
fn match_takes_a_rules_program_with_settings() {
    let sandbox = with_rules("nim", "");
    let mut command = sandbox.command("match --pairs 1 --out quick");
    command.args(["sh rules.sh nim:heap=1", "random", "sh bot.sh"]);
    crate::support::Outcome::of(&mut command).expect(0, &[]);
    assert_eq!(moves(&sandbox.games("quick")[0]), ["1"]);
}

#[test]
#[ignore = "needs nats-server"]
fn workers_play_the_games_of_a_local_run_and_are_audited_by_the_coordinators_rules() {
    let sandbox = with_rules("cards", &format!("schedule.pairs = 6\n{RANDOM}"));
    sandbox.ok("run t.toml --out local");
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let hire = |file: &str| {
        let worker =
            sandbox.start_logged(&format!("worker {file} {cluster}"), &sandbox.path("log"));
        wait_until("the worker is ready", || sandbox.read("log").contains('\n'));
        worker
    };
    let worker = hire("t.toml");
    sandbox.ok(&format!("run t.toml {cluster}"));
    drop(worker);
    assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));
    assert!(sandbox.read("logs/t/report.html").contains(r#""text":"secret""#));

    for name in ["t.toml", "rules.sh"] {
        sandbox.write(&format!("other/{name}"), sandbox.read(name));
    }
    sandbox.write("other/mischief", "seed=1000001");
    let _worker = hire("other/t.toml");
    sandbox.run(&format!("run t.toml {cluster} --out cheated")).expect(1, &["does not follow"]);
}
