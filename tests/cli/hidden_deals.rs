//! In a hidden game no process is shown a deal twice, and none is started without need.

use serde_json::json;

use crate::rules_program::with_rules;
use crate::support::Sandbox;

/// Exits if it has seen the deal before.
const SPY: &str = r#"deal=${line#*\"deal\":}; deal=${deal%%,*}; case "$seen " in *" $deal "*) exit ;; esac; seen="$seen $deal""#;

/// Has the rules name the deal in each view. A line of the book is a deal, whatever the seed.
fn name_the_deals(sandbox: &Sandbox) {
    let rules = sandbox.read("rules.sh");
    let named =
        rules.replace(r#"{\"card\":"#, r#"{\"deal\":$((heap == 10 ? seed : heap)),\"card\":"#);
    assert_ne!(named, rules);
    sandbox.write("rules.sh", named);
}

fn spies(names: &[&str], rest: &str) -> Sandbox {
    let spy = |name| {
        format!(
            "[[engine]]\nname = '{name}'\ncommand = ['sh', 'bot.sh']\noptions.skill = 1\n\
             env = {{ AT_START = 'echo >> \"$HOME/starts\"', BEFORE = '{SPY}', HOME = '.' }}\n"
        )
    };
    let sandbox =
        with_rules("cards", &format!("{rest}\n{}", String::from_iter(names.iter().map(spy))));
    name_the_deals(&sandbox);
    sandbox
}

fn starts(sandbox: &Sandbox) -> usize {
    sandbox.read("starts").lines().count()
}

#[test]
fn a_match_needs_two_processes_for_each_engine_and_slot() {
    let sandbox = spies(&["a", "b"], "schedule.pairs = 30");
    sandbox.ok("run t.toml --strict");
    // Each engine is also started once before the first game.
    assert_eq!(starts(&sandbox), 2 + 4);

    sandbox.ok("run t.toml --strict --out wide --concurrency 2");
    assert_eq!(sandbox.games("wide"), sandbox.games("logs/t"));
    assert!(starts(&sandbox) <= 6 + 2 + 8);
    sandbox.ok("run t.toml --strict --set schedule.pairs=35");
    sandbox.ok("rerun logs/t --pair 3");
}

#[test]
fn restart_starts_a_program_for_each_game_or_lets_it_see_the_deal_again() {
    let sandbox = spies(&["a", "b"], "schedule.pairs = 5");
    sandbox.ok("run t.toml --strict --set engine.a.restart=true");
    assert_eq!(starts(&sandbox), 2 + 10 + 2);
    // So the spies do notice a deal that comes again.
    let summary = sandbox.json("run t.toml --out kept --set engine.a.restart=false");
    let mut standings = summary["standings"].as_array().unwrap().iter();
    assert_eq!(
        standings.find(|own| own["engine"] == "a").unwrap()["forfeits"],
        json!({"crash": 5})
    );
}

#[test]
fn a_line_of_the_book_is_a_deal_under_any_seed_and_in_any_pairing() {
    let sandbox = spies(&["a", "b", "c"], "schedule.pairs = 7\nopenings.file = 'book.txt'");
    sandbox.write("book.txt", "1\n2\n3\n");
    sandbox.ok("run t.toml --strict");
    let games = sandbox.games("logs/t").len();
    assert_eq!(games, 42);
    assert!(starts(&sandbox) < games);
}

#[test]
fn a_tuners_candidates_share_their_deals_and_not_their_processes() {
    for method in ["sweep", "race", "spsa"] {
        let tune = format!(
            "schedule.pairs = 12\ntune = {{ method = '{method}', engine = 'a', options.skill = {{ from = 1, to = 3, step = 1 }} }}"
        );
        let sandbox = spies(&["a", "b"], &tune);
        sandbox.ok("tune t.toml --strict");
        assert!(starts(&sandbox) < sandbox.games("logs/t").len(), "{method}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_entrant_can_neither_remember_a_deal_nor_leave_a_note_of_it() {
    use crate::contest::{contest, enter_script};

    let notes = r#"for folder in "$HOME" /tmp /dev/shm; do [ -e "$folder/$deal" ] && exit; : > "$folder/$deal"; done"#;
    // It resigns its third game, which shows that it was kept for so long.
    let counts = r#"[ $((games += 1)) = 3 ] && echo '{"resign":true}' && continue"#;
    for (book, resignations) in [("", 2), ("openings.file = 'book.txt'", 0)] {
        let sandbox = contest("cards", "schedule.pairs = 4\n[[engine]]\nbot = 'random'");
        sandbox.write("t.toml", format!("{book}\n{}", sandbox.read("t.toml")));
        sandbox.write("book.txt", "1\n2\n3\n4\n");
        name_the_deals(&sandbox);
        enter_script(&sandbox, "spy", &format!("{SPY}\n{notes}\n{counts} "), "restart = false");
        sandbox.ok("run t.toml");
        let games = sandbox.games("logs/t");
        let count = |end| games.iter().filter(|game| game["termination"] == end).count();
        assert_eq!([count("resign"), count("normal")], [resignations, 8 - resignations]);
    }
}
