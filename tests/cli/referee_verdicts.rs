//! What a run says of a referee's games, where the true answer is known.

use serde_json::Value;

use crate::referee::{with_referee, with_script};
use crate::support::Sandbox;

/// `strong` gets 3 points more than `weak` with seven seeds in eight. With the others it gets 90
/// fewer, and fails. So its mean is far the worse.
const GAMBLE: &str = r#"seed=$1; shift; points=; errors=
    for player; do
        level=$(sh -c "$player"); failed=0
        if [ $level = 3 ] && [ $((seed % 8)) = 0 ]; then level=-90; failed=1; fi
        points=$points,$((100 + level + seed % 2)); errors=$errors,$failed
    done
    echo "{\"points\": [${points#,}], \"errors\": [${errors#,}], \"moves\": $seed}""#;

/// Adds an engine whose level is this.
fn add_engine(sandbox: &Sandbox, name: &str, level: i32) {
    let entry = format!("engine = [{{ name = '{name}', command = ['echo', '{level}'] }},");
    sandbox.write("t.toml", sandbox.read("t.toml").replace("engine = [", &entry));
}

#[track_caller]
fn assert_asks_for_a_range(summary: &Value) {
    assert_eq!(summary["winner"], Value::Null, "{summary}");
    assert!(summary["verdict"].as_str().unwrap().contains("`points_range`"), "{summary}");
}

#[test]
fn an_engine_that_forfeits_its_worst_games_does_not_win_by_the_margin() {
    for (seats, payoffs) in [(1, "own"), (2, "opposed"), (4, "opposed")] {
        let game = format!("game.players = {seats}\ngame.payoffs = '{payoffs}'\n");
        let sandbox = with_script(GAMBLE, &(game + "measure = 'margin'\nschedule.pairs = 40"));
        let summary = sandbox.json("run t.toml");
        assert!(summary["pairings"][0]["margin_low"].as_f64() > Some(0.0), "{summary}");
        assert_asks_for_a_range(&summary);
        assert_asks_for_a_range(&sandbox.json("rate logs/t"));
    }
}

#[test]
fn it_passes_no_test_and_heads_no_list_and_a_range_gives_its_true_place() {
    let sandbox = with_script(GAMBLE, "game.players = 1");
    let tested = sandbox.json("run t.toml --out tested --set sprt.elo1=100");
    assert!(tested["sprt"]["llr"].as_f64() > tested["sprt"]["upper"].as_f64(), "{tested}");
    assert_eq!(tested["sprt"]["verdict"], Value::Null);
    assert_asks_for_a_range(&tested);
    let cleared = sandbox.json("run t.toml --out cleared --set schedule.until_clear=true");
    assert_eq!(cleared["clear"], Value::Null);
    assert_asks_for_a_range(&cleared);

    add_engine(&sandbox, "third", -1);
    assert_asks_for_a_range(&sandbox.json("run t.toml"));
    let ranged = sandbox.json("run t.toml --out ranged --set game.points_range=[0,110]");
    assert_eq!(ranged["standings"][2]["engine"], "strong");

    // The forfeits of an engine that is behind anyway hold up no verdict.
    add_engine(&sandbox, "best", 30);
    assert_eq!(sandbox.json("run t.toml")["winner"], "best");
}

#[test]
fn a_newcomer_that_wins_every_game_is_also_ahead_of_a_version_that_it_never_met() {
    let sandbox = with_referee("game.players = 3\nschedule.pairs = 20");
    sandbox.ok("run t.toml");
    sandbox.write("t.toml", sandbox.read("t.toml").replace("name = 'weak'", "name = 'twin'"));
    add_engine(&sandbox, "best", 30);
    assert_eq!(sandbox.json("run t.toml")["winner"], "best");
}

#[test]
fn the_notes_fit_the_number_of_seats() {
    let halved = "half the difference of their points";
    let two = with_referee("schedule.pairs = 4").ok("run t.toml");
    assert!(two.contains(halved) && two.contains("pentanomial:"), "{two}");

    // Each pair has all three engines, and so three comparisons, of which two are with `strong`.
    let sandbox = with_script(GAMBLE, "game.players = 3\nschedule.pairs = 20");
    add_engine(&sandbox, "third", -1);
    let three = sandbox.ok("run t.toml");
    assert!(!three.contains(halved) && !three.contains("pentanomial"), "{three}");
    assert!(three.contains("of 40 comparisons ended without a margin"), "{three}");
    let by_margin = sandbox.ok("run t.toml --set measure=margin");
    assert!(by_margin.contains("Some seats got no points"), "{by_margin}");
}

#[test]
fn a_pick_that_is_confirmed_on_new_seeds_is_not_said_to_reuse_starts() {
    let tune = "schedule.pairs = 4\ntune.options.level.values = [3, 9]";
    let tuned = with_referee(tune).ok("tune t.toml");
    assert!(tuned.contains("level=9") && !tuned.contains("starts are few"), "{tuned}");
}

#[test]
fn engines_that_are_in_every_team_together_are_not_called_equal() {
    let teams = |[one, other]: [&str; 2]| {
        let script = format!(
            r#"a=$(sh -c "$2"); b=$(sh -c "$3"); c=$(sh -c "$4"); d=$(sh -c "$5")
            lead=$(({one} + $1 % 1000 / 100 - 5)); rest=$((-lead))
            echo "{{\"points\": [{other}], \"moves\": $1}}""#
        );
        with_script(&script, "game.players = 4\nschedule.pairs = 30")
    };
    let neighbours = teams(["a + b - c - d", "$lead, $lead, $rest, $rest"]);
    let cleared = neighbours.json(
        "run t.toml --out cleared --set schedule.until_clear=true --set schedule.precision=60",
    );
    let tested = neighbours.json("run t.toml --out tested --set sprt.elo1=200");
    assert_eq!((&cleared["clear"], &tested["sprt"]["verdict"]), (&Value::Null, &Value::Null));
    for summary in [cleared, tested] {
        assert!(summary["verdict"].as_str().unwrap().contains("each team has both"), "{summary}");
    }
    let advised = "run t.toml --set schedule.format=gauntlet --set schedule.pairs=15";
    assert_eq!(neighbours.json(advised)["winner"], "strong");

    let opposite = teams(["a + c - b - d", "$lead, $rest, $lead, $rest"]);
    assert_eq!(opposite.json("run t.toml")["winner"], "strong");
}
