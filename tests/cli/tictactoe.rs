//! Tic-tac-toe, and through it what the harness does for a bot that learns.

use serde_json::Value;

use crate::resume::interrupt_until_done;
use crate::support::Sandbox;

/// The small board is solved at once, which matters to a run that is started many times.
const LEARNERS: &str = r#"
game = { kind = "tictactoe", size = 3 }
schedule = { format = "gauntlet", against = ["attacker", "pupil"], pairs = 100 }
engine = [
    { bot = "bayes" },
    { name = "attacker", bot = "fallible", options = { taste = "attack", first_move = "side" } },
    { name = "pupil", bot = "fallible", options = { learning = 50 } },
]
"#;

/// `bayes`, with some more keys, against the attacker alone.
fn rematch(keys: &str) -> String {
    let attacker = LEARNERS.lines().find(|line| line.contains(r#"name = "attacker""#)).unwrap();
    format!(
        "game = {{ kind = 'tictactoe', size = 3 }}\nschedule.pairs = 20\n\
         engine = [{{ bot = 'bayes', {keys} }},\n{attacker}]\n"
    )
}

fn belief<'a>(summary: &'a Value, engine: &str, opponent: &str) -> &'a Value {
    let mut beliefs = summary["beliefs"].as_array().unwrap().iter();
    beliefs.find(|it| it["engine"] == engine && it["opponent"] == opponent).unwrap()
}

#[test]
fn memories_survive_kills_and_are_shown_in_the_report() {
    let sandbox = Sandbox::with(LEARNERS);
    let whole = sandbox.json("run t.toml --concurrency 1");
    let attacker = belief(&whole, "bayes", "attacker");
    assert_eq!(attacker["title"], "After 200 games");
    assert_eq!([&attacker["rows"][0][1], &attacker["rows"][1][1]], ["attack", "side"]);
    assert_eq!(belief(&whole, "bayes", "pupil")["rows"][1][1], "centre");
    assert_eq!(belief(&whole, "pupil", "bayes")["rows"][0][0], 200);
    for report in [sandbox.ok("report logs/t"), sandbox.read("logs/t/report.html")] {
        assert!(report.contains("What bayes believes about attacker"), "{report}");
    }

    interrupt_until_done(&sandbox, "run t.toml", "killed");
    assert_eq!(sandbox.games("killed"), sandbox.games("logs/t"));
    assert_eq!(sandbox.json("report killed")["beliefs"], whole["beliefs"]);
}

#[test]
fn a_memory_is_carried_over_and_can_be_frozen() {
    let sandbox = Sandbox::with(LEARNERS);
    let taught = sandbox.json("run t.toml");
    let run = |name: &str, keys: &str| {
        sandbox.write(&format!("{name}.toml"), rematch(keys));
        sandbox.json(&format!("run {name}.toml"))
    };
    let frozen = run("frozen", "memory = 'logs/t', frozen = true");
    assert_eq!(belief(&frozen, "bayes", "attacker"), belief(&taught, "bayes", "attacker"));
    assert_eq!(run("blank", "frozen = true")["beliefs"], Value::Null);
    assert_ne!(sandbox.games("logs/frozen"), sandbox.games("logs/blank"));

    let carried = run("carried", "memory = 'logs/frozen'");
    assert_eq!(belief(&carried, "bayes", "attacker")["title"], "After 240 games");
    assert_eq!(belief(&carried, "bayes", "pupil"), belief(&taught, "bayes", "pupil"));

    sandbox.write("none.toml", rematch("memory = 'logs/blank'"));
    sandbox.refuses("run none.toml", &["holds no memory of an engine named `bayes`"]);
}

#[test]
fn sprt_refuses_a_bot_for_as_long_as_it_learns() {
    let sandbox = Sandbox::new();
    let needs = "[sprt] needs `frozen = true`";
    sandbox.refuses("match tictactoe:size=3 bayes patient --sprt 0,5", &["`bayes` learns", needs]);
    sandbox.refuses("match tictactoe:size=3 patient fallible:learning=9 --sprt 0,5", &[needs]);
    sandbox.write("t.toml", rematch("frozen = true") + "[sprt]\nelo1 = 50");
    assert_eq!(sandbox.json("run t.toml --set schedule.pairs=500")["sprt"]["verdict"], "H1");
    sandbox.refuses(
        "check t.toml --set engine.attacker.frozen=true",
        &["`fallible` does not learn with these options"],
    );
}

#[test]
fn a_board_too_large_to_solve_is_refused_before_play() {
    let sandbox = Sandbox::new();
    for bot in ["minimax", "patient", "bayes"] {
        let command = format!("match tictactoe:size=5 {bot} random");
        sandbox.refuses(&command, &["a 5x5 board is too large to solve"]);
    }
    assert!(!sandbox.path("logs").exists());
}

#[test]
fn uct_beats_random_play() {
    let sandbox = Sandbox::new();
    for game in ["tictactoe:size=6,line=4", "othello"] {
        let summary = sandbox.json(&format!("match {game} uct:playouts=200 random --pairs 10"));
        assert!(summary["pairings"][0]["score"].as_f64().unwrap() >= 0.9, "{summary}");
    }
}

#[test]
fn the_bundled_tournament_seats_the_minimax_players_as_o() {
    let sandbox = Sandbox::new();
    sandbox.ok("run tictactoe --set schedule.pairs=2");
    let games = sandbox.games("logs/tictactoe");
    assert_eq!(games.len(), 3 * 5 * 2);
    for o in ["minimax", "patient", "bayes"] {
        assert_eq!(games.iter().filter(|game| game["players"][1] == o).count(), 10);
    }
}
