//! The verdict holds however the run was made: looked at early, played on, or played for stakes.

use joust::{Canceller, Event, Plan, Registry, Run};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// A game of one move each. `wild` beats `safe` by 1 chip four times in five, and otherwise loses
/// 10. The three other moves are rock, paper and scissors, which win 70% of the time.
const RULES: &str = r#"
import json, random, sys
BEATS = {("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")}
MOVES = ["safe", "wild", "rock", "paper", "scissors"]
def gain(own, other, luck):
    if (own, other) == ("wild", "safe"):
        return 1 if luck < 0.8 else -10
    return (1 if luck < 0.7 else -1) if (own, other) in BEATS else 0
for message in map(json.loads, sys.stdin):
    if message["type"] == "hello":
        answer = {"name": "stakes", "margin_unit": "chips", **json.loads(message["settings"].get("says", "{}"))}
    elif message["type"] == "new_game":
        luck = random.Random(message["seed"]).random()
        answer = {"turn": [{"seat": seat, "legal_moves": MOVES} for seat in (0, 1)]}
    elif message["type"] == "play":
        first, second = (move["move"] for move in message["moves"])
        margin = gain(first, second, luck) - gain(second, first, luck)
        answer = {"over": {"score": 0.5 if margin == 0 else float(margin > 0), "margin": margin}}
    else:
        break
    print(json.dumps(answer), flush=True)
"#;

const BOT: &str = r#"
while read -r line; do
    case $line in
        *'"type":"move"'*) echo "{\"move\":\"$1\"}" ;;
        *'"type":"quit"'*) exit ;;
        *) echo '{}' ;;
    esac
done
"#;

/// Engines that always play the move that they are named after. The rules add what they `say` to `hello`.
fn stakes(keys: &str, says: &str, moves: &[&str]) -> Sandbox {
    let engine = |name| {
        format!(
            "[[engine]]\nname = '{name}'\nprotocol = 'jsonl'\ncommand = ['sh', 'bot.sh', '{name}']\n"
        )
    };
    let game = format!("[game]\ncommand = ['python3', 'rules.py']\nsays = '{{{says}}}'\n");
    let sandbox =
        Sandbox::with(&format!("{keys}\n{game}{}", String::from_iter(moves.iter().map(engine))));
    sandbox.write("rules.py", RULES);
    sandbox.write("bot.sh", BOT);
    sandbox
}

fn verdict(report: &Value) -> &str {
    report["verdict"].as_str().unwrap()
}

/// Checks that `rate` on each kind of export of a run comes to the run's own result.
#[track_caller]
fn assert_rate_agrees(sandbox: &Sandbox, folder: &str) {
    let report = sandbox.json(&format!("report {folder}"));
    for format in ["jsonl", "csv"] {
        let file = format!("games.{format}");
        sandbox.write(&file, sandbox.ok(&format!("export {folder} --format {format}")));
        let rated = sandbox.json(&format!("rate {file}"));
        for key in ["winner", "measure", "verdict_rule", "cycles", "pairings"] {
            assert_eq!(rated[key], report[key], "{key} of {format}");
        }
    }
}

#[test]
fn where_score_and_margin_disagree_there_is_no_winner_until_one_is_chosen() {
    let sandbox = stakes("schedule.pairs = 300", "", &["wild", "safe"]);
    let unchosen = sandbox.json("run t.toml");
    assert!(unchosen["winner"].is_null() && unchosen["pairings"][0]["stronger"].is_null());
    assert!(verdict(&unchosen).contains("score and margin disagree"), "{unchosen}");
    assert_rate_agrees(&sandbox, "logs/t");
    assert_eq!(
        sandbox.json("rate games.jsonl --measure margin --points-range -10,10")["winner"],
        "safe"
    );
    sandbox.refuses("rate games.jsonl --measure margin --points-range -4,4", &["a margin of 10"]);
    sandbox.refuses("rate games.jsonl --points-range -10,10", &["only with --measure margin"]);

    let test = sandbox.run("run t.toml --set sprt.elo1=5 --require h1 --out test");
    test.expect(3, &["The SPRT has no verdict", "score and margin disagree"]);

    let games = sandbox.ok("export logs/t --figures --pair 0");
    assert_eq!(sandbox.json("run t.toml --set measure=score")["winner"], "wild");
    let by_margin = sandbox.json("run t.toml --set measure=margin");
    assert_eq!([&by_margin["winner"], &by_margin["verdict_rule"]], ["safe", "fixed"]);
    assert!(verdict(&by_margin).contains("chips a game (approximate 95%: +"), "{by_margin}");
    assert_eq!(by_margin["standings"][1]["margin"], by_margin["pairings"][0]["margin"]);
    assert_rate_agrees(&sandbox, "logs/t");
    let seconds = |export: &str| export.split_once("\"figures\"").unwrap().1[..60].to_owned();
    assert_eq!(seconds(&sandbox.ok("export logs/t --figures --pair 0")), seconds(&games));
}

#[test]
fn no_early_stop_and_no_short_run_names_a_bot_that_wins_hands_and_loses_chips() {
    let sandbox = stakes("", "", &["wild", "safe"]);
    for seed in 1..=4 {
        let play = |keys: &str, folder: &str| {
            sandbox.json(&format!("run t.toml --set seed={seed} --set {keys} --out {folder}{seed}"))
        };
        let clear = play("schedule.until_clear=true", "clear");
        assert!(clear["winner"].is_null() && clear["clear"].is_null(), "{clear}");
        assert!(verdict(&clear).contains("score and margin disagree"), "{clear}");
        let test = play("sprt.elo1=100", "test");
        assert!(test["sprt"]["verdict"].is_null() && test["complete"] == true, "{test}");
    }
    let short = sandbox.json("run t.toml --set schedule.pairs=25");
    assert!(short["winner"].is_null() && short["pairings"][0]["elo_low"].as_f64() > Some(0.0));
    assert!(verdict(&short).contains("its losses are larger than its wins"), "{short}");
    assert_rate_agrees(&sandbox, "logs/t");
}

#[test]
fn a_list_names_no_winner_whose_margins_speak_against_it_only_together() {
    let sandbox = Sandbox::new();
    let rate = |loss: i32| {
        let game = |index: usize| {
            let margin = if index % 10 < 8 { 1 } else { loss };
            let mut players = ["wild".to_owned(), format!("safe{}", index / 10)];
            players.rotate_left(index % 2);
            let margin = if index.is_multiple_of(2) { margin } else { -margin };
            format!(
                "{}\n",
                json!({"players": players, "score": u8::from(margin > 0), "margin": margin})
            )
        };
        // The others are level, and have met so often that their ratings are sure.
        let level = (0..1200).map(|index| {
            let players =
                [index % 6, (index + 1 + index / 6 % 5) % 6].map(|it| format!("safe{it}"));
            format!("{}\n", json!({"players": players, "score": 0.5, "margin": 0}))
        });
        sandbox.write("games.jsonl", String::from_iter((0..60).map(game).chain(level)));
        sandbox.json("rate games.jsonl")
    };
    assert_eq!(rate(-1)["winner"], "wild");
    let list = rate(-5);
    assert!(list["winner"].is_null(), "{list}");
    assert!(verdict(&list).contains("But its losses are larger than its wins"), "{list}");
}

#[test]
fn given_ratings_make_no_engine_the_winner() {
    let sandbox = Sandbox::new();
    let rate = |results: [&str; 2]| {
        let rows = ["a,b", "a,c"].map(|two| results.map(|it| format!("{two},{it}\n")).concat());
        let level = "b,c,1-0\nb,c,0-1\n";
        sandbox.write(
            "games.csv",
            format!("Engine,Opponent,Result\n{}", (rows.concat() + level).repeat(50)),
        );
        sandbox.json("rate games.csv --anchor a=3000 --anchor b=2000")["winner"].clone()
    };
    assert_eq!(rate(["1-0", "0-1"]), Value::Null);
    assert_eq!(rate(["1-0", "1/2-1/2"]), "a");

    let keys = "schedule.pairs = 10\nrating.anchors = { scissors = -50, rock = 1500 }";
    let sandbox = stakes(keys, "", &["rock", "paper", "scissors"]);
    let ratings = |list: Value| {
        let each = list["standings"].as_array().unwrap().iter();
        (Vec::from_iter(each.map(|own| own["elo"].clone())), list["anchor"].clone())
    };
    let of_run = ratings(sandbox.json("run t.toml"));
    for format in ["jsonl", "csv"] {
        sandbox.write(
            &format!("games.{format}"),
            sandbox.ok(&format!("export logs/t --format {format}")),
        );
        assert_eq!(ratings(sandbox.json(&format!("rate games.{format}"))), of_run);
    }
}

#[test]
fn a_game_that_two_runs_share_counts_once_whatever_their_seats() {
    let sandbox = Sandbox::new();
    for seats in ["alternate", "swap"] {
        let flags = format!("--pairs 10 --set schedule.seats={seats} --out {seats}");
        sandbox.ok(&format!("match othello random random {flags}"));
        sandbox.write(&format!("{seats}.jsonl"), sandbox.ok(&format!("export {seats}")));
    }
    let lines = sandbox.read("alternate.jsonl") + &sandbox.read("swap.jsonl");
    let play = |line| {
        let game: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", game["players"], game["moves"])
    };
    let different = std::collections::HashSet::<_>::from_iter(lines.lines().map(play)).len();
    // Half of the ten single games are copies. The others go with them, or one side would be left.
    assert_eq!(different, 25);
    for paths in ["alternate swap", "alternate.jsonl swap.jsonl", "alternate swap.jsonl"] {
        assert_eq!(sandbox.json(&format!("rate {paths}"))["games"], 20, "{paths}");
    }
}

#[test]
fn a_game_with_deals_is_not_said_to_have_one_start() {
    let says_so = |says| {
        let report = stakes("", says, &["rock", "scissors"]).json("run t.toml");
        verdict(&report).contains("holds for the one start")
    };
    assert!(says_so("") && !says_so(r#""hidden": true"#));
}

#[test]
fn a_game_for_stakes_decides_tests_lists_and_knockouts_by_the_margin() {
    let says = r#""measure": "margin", "points_range": [-10, 10]"#;
    let sandbox = stakes("", says, &["wild", "safe"]);
    let test = sandbox.json("run t.toml --set sprt.elo1=50 --out test");
    assert_eq!([&test["sprt"]["verdict"], &test["measure"]], ["H0", "margin"]);
    assert!(!verdict(&test).contains("approximate"), "{test}");
    assert_rate_agrees(&sandbox, "test");
    assert_eq!(
        sandbox.json("run t.toml --set schedule.until_clear=true --out clear")["winner"],
        "safe"
    );
    let knockout = "run t.toml --set schedule.format=knockout --set schedule.pairs=200 --out cup";
    assert_eq!(sandbox.json(knockout)["knockout"]["winner"], "safe");
    let league =
        sandbox.json("run t.toml --set schedule.format=league --set schedule.precision=60");
    assert_eq!(league["standings"][0]["engine"], "safe");

    for (key, cause) in [
        ("referee.resign.score=5", "an adjudicated game has none"),
        ("sprt.model=logistic", "no logistic model"),
        ("rating.anchors.safe=2000", "this list is of margins"),
    ] {
        sandbox.refuses(&format!("run t.toml --set {key} --out refused"), &[cause]);
    }
    let narrow = stakes("", r#""measure": "margin", "points_range": [-2, 2]"#, &["wild", "safe"]);
    narrow.run("run t.toml").expect(1, &["beyond their `points_range`"]);
    sandbox.refuses("match chess mpc random --measure margin", &["this game has no margins"]);
}

#[test]
fn a_forfeit_costs_the_worst_margin_and_margins_without_a_range_need_30_pairs() {
    let says = r#""measure": "margin", "points_range": [-10, 10]"#;
    let keys = "schedule.pairs = 4\nreferee.max_failures = 0";
    let report = stakes(keys, says, &["cheat", "safe"]).json("run t.toml");
    assert_eq!(report["pairings"][0]["margin"], -10.0);

    let sandbox = Sandbox::new();
    for (games, winner) in [(29, Value::Null), (30, json!("a"))] {
        let row = |game| format!("a,b,1,{}\n", 1 + game % 3);
        let rows = String::from_iter((0..games).map(row));
        sandbox.write("games.csv", format!("Engine,Opponent,Score,Margin\n{rows}"));
        assert_eq!(sandbox.json("rate games.csv --measure margin")["winner"], winner);
    }
    sandbox.write("games.csv", "Engine,Opponent,Score\na,b,1\n");
    sandbox.refuses("rate games.csv --measure margin", &["won without one"]);
}

#[test]
fn a_league_of_rock_paper_and_scissors_names_the_cycle_and_plays_evenly() {
    let keys = "schedule = { format = 'league', precision = 40 }";
    let sandbox = stakes(keys, "", &["rock", "paper", "scissors"]);
    let report = sandbox.json("run t.toml");
    assert!(report["winner"].is_null(), "{report}");
    assert_eq!(report["cycles"], json!([["rock", "scissors", "paper"]]));
    assert!(
        verdict(&report).contains("rock beats scissors, scissors beats paper, paper beats rock")
    );
    let pairs = [0, 1, 2].map(|index| &report["pairings"][index]["effective_pairs"]);
    assert!(pairs[0] == pairs[1] && pairs[1] == pairs[2], "{pairs:?}");
    assert_rate_agrees(&sandbox, "logs/t");

    // From one side only, the cycle looks like an advantage of that side.
    sandbox.write(
        "t.toml",
        sandbox.read("t.toml").replace(keys, "schedule = { seats = 'first', pairs = 200 }"),
    );
    let one_sided = sandbox.json("run t.toml --out first");
    assert!(one_sided["winner"].is_null() && one_sided["first_mover"].is_null(), "{one_sided}");
}

#[test]
fn margins_of_single_tables_are_not_mixed_with_those_of_pairs() {
    let sandbox = Sandbox::new();
    for (seats, seed) in [("swap", 1), ("alternate", 2)] {
        let flags = format!("--pairs 4 --seed {seed} --set schedule.seats={seats} --out {seats}");
        sandbox.ok(&format!("match bridge random random {flags}"));
    }
    assert!(sandbox.json("rate swap alternate")["pairings"][0]["margin"].is_null());
    sandbox.refuses("rate swap alternate --measure margin", &["different units"]);
}

#[test]
fn a_run_that_is_played_on_needs_a_larger_lead_but_one_that_gains_an_engine_does_not() {
    // Of six or seven pairs that are all won, only a planned length shows anything.
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nlimit.depth = 3\nschedule.pairs = 6\n\
         engine = [{ bot = 'full-width', options.table_mb = 1 }, { bot = 'random' }]",
    );
    let planned = sandbox.json("run t.toml");
    assert_eq!([&planned["winner"], &planned["verdict_rule"]], ["full-width", "fixed"]);
    assert_rate_agrees(&sandbox, "logs/t");

    let longer = sandbox.json("run t.toml --set schedule.pairs=7");
    assert!(longer["winner"].is_null() && longer["verdict_rule"] == "any-time", "{longer}");
    assert!(
        verdict(&longer).contains("not clear yet")
            && verdict(&longer).contains("About 1 more pair ")
    );
    let fresh = sandbox.json("run t.toml --set schedule.pairs=7 --out fresh");
    assert_eq!(fresh["winner"], "full-width");
    assert_eq!(longer["pairings"][0]["elo_low"], fresh["pairings"][0]["elo_low"]);
    assert_rate_agrees(&sandbox, "logs/t");
    assert_eq!(sandbox.json("run t.toml --set schedule.pairs=8")["winner"], "full-width");

    let export = sandbox.ok("export fresh");
    sandbox.write("cut.jsonl", String::from_iter(export.split_inclusive('\n').take(12)));
    assert_eq!(sandbox.json("rate cut.jsonl")["verdict_rule"], "any-time");

    sandbox.write(
        "t.toml",
        sandbox.read("t.toml").replace("}]", "}, { bot = 'random', name = 'new' }]"),
    );
    assert_eq!(
        sandbox.json("run t.toml --set schedule.pairs=7 --out fresh")["verdict_rule"],
        "fixed"
    );
    assert_rate_agrees(&sandbox, "fresh");
}

#[test]
fn a_match_until_clear_ends_with_either_answer_and_takes_over_an_undecided_one() {
    let sandbox = Sandbox::new();
    let play = "match tictactoe:size=3 fallible:attention=0.3 random";
    let short = sandbox.json(&format!("{play} --pairs 3"));
    let clear = sandbox.json(&format!("{play} --until-clear"));
    assert_eq!(
        [&clear["clear"], &clear["verdict_rule"], &clear["name"]],
        [&json!("stronger"), &json!("any-time"), &short["name"]]
    );
    assert!(verdict(&clear).contains("This holds for the one start"), "{clear}");

    let equal = sandbox.json("match tictactoe:size=3 random random --until-clear 60");
    assert!(equal["clear"] == "equal" && equal["games"].as_u64() > Some(100), "{equal}");
    assert!(verdict(&equal).contains("are within 60 Elo of each other"), "{equal}");
    let capped =
        sandbox.json("match tictactoe:size=3 random random --until-clear --pairs 5 --seed 2");
    assert!(capped["clear"].is_null() && capped["complete"] == true && capped["games"] == 10);

    let steady =
        sandbox.json("match othello full-width mpc --depth 1 --openings none --until-clear");
    assert!(steady["clear"].is_null() && verdict(&steady).contains("random_moves"), "{steady}");
    let one_sided = "match tictactoe:size=3 random random --sprt 0,50 --set schedule.seats=first";
    sandbox.run(&format!("{one_sided} --require h1")).expect(3, &["cannot be told from strength"]);
    let test = &sandbox.json(one_sided)["sprt"];
    assert!(test["llr"].as_f64() > test["upper"].as_f64() && test["verdict"].is_null(), "{test}");
    sandbox.refuses("match othello random random random --until-clear", &["exactly two engines"]);
    sandbox.refuses(
        "match othello random random --until-clear --set schedule.seats=first",
        &["both sides"],
    );
}

#[test]
fn a_run_that_is_stopped_once_its_progress_line_is_clear_has_a_winner() {
    let sandbox = Sandbox::new();
    let canceller = Canceller::default();
    let mut lines = Vec::new();
    let watch = |event: Event| {
        if let Event::Progress(progress) = event {
            lines.push(progress.status.to_string());
            if lines[lines.len() - 1].ends_with(", clear") {
                canceller.cancel();
            }
        }
    };
    let text = "game.kind = 'othello'\nlimit.depth = 2\nschedule.pairs = 100_000\n\
                engine = [{ bot = 'full-width', options.table_mb = 1 }, { bot = 'random' }]";
    let plan = Plan::from_text(&Registry::builtin(), text, &[]).unwrap();
    let run = Run::new(plan).folder(sandbox.path("run")).on_event(watch);
    run.cancelled_by(&canceller).play().unwrap();
    assert!(lines[0].ends_with(", not clear yet"), "{lines:?}");
    let report = sandbox.json("report run");
    assert_eq!([&report["winner"], &report["verdict_rule"]], ["full-width", "any-time"]);
    assert_rate_agrees(&sandbox, "run");
}

#[test]
fn engines_that_play_the_very_same_moves_are_noticed_early() {
    let sandbox = Sandbox::new();
    let play = |other| {
        sandbox.run(&format!("match othello full-width:table_mb=1 {other} --depth 2 --pairs 9"))
    };
    play("full-width:table_mb=2").expect(0, &["played the very same moves in their first 8 pairs"]);
    assert!(!play("random").err.contains("same moves"));
}

#[test]
fn the_first_movers_advantage_is_not_taken_for_strength() {
    let sandbox = Sandbox::new();
    let rate = |headings: &str, rows: &[(&str, usize)]| {
        let rows =
            String::from_iter(rows.iter().map(|(row, times)| format!("{row}\n").repeat(*times)));
        sandbox.write("games.csv", format!("{headings},Result\n{rows}"));
        sandbox.json("rate games.csv")
    };
    let rows = [("a,b,1-0", 126), ("a,b,0-1", 54), ("b,a,1-0", 14), ("b,a,0-1", 6)];
    let unequal = rate("White,Black", &rows);
    assert!(
        unequal["winner"].is_null() && unequal["pairings"][0]["elo"].as_f64().unwrap().abs() < 0.01
    );
    assert!((unequal["first_mover"]["elo"].as_f64().unwrap() - 147.2).abs() < 0.05, "{unequal}");

    let one_sided = rate("White,Black", &rows[..2]);
    assert!(
        one_sided["winner"].is_null()
            && verdict(&one_sided).contains("cannot be told from strength")
    );
    assert_eq!(rate("Engine,Opponent", &rows[..2])["winner"], "a");
}

#[test]
fn groups_that_the_games_order_are_ranked_in_order_and_others_are_not() {
    let sandbox = Sandbox::new();
    let level = ["a,b", "c,d", "e,f"].map(|two| format!("{two},1-0\n{two},0-1\n")).concat();
    sandbox.write("games.csv", format!("White,Black,Result\n{level}b,c,1-0\nc,b,0-1\n"));
    let list = sandbox.json("rate games.csv");
    let elo = |name: &str| {
        let mut standings = list["standings"].as_array().unwrap().iter();
        standings.find(|own| own["engine"] == name).unwrap()["elo"].as_f64().unwrap()
    };
    assert!(elo("a") - elo("d") > 200.0, "{list}");
    let table = sandbox.ok("rate games.csv");
    let rank = |name| {
        let mut rows = table.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        rows.find(|cells| cells.get(1) == Some(&name)).unwrap()[0].to_owned()
    };
    assert_eq!(["a", "b", "c", "d", "e", "f"].map(rank), ["1", "2", "3", "4", "1", "2"], "{table}");
}
