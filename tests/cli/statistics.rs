//! Verdicts, ratings and tuning, from the command line.

use serde_json::{Value, json};

use crate::resume::interrupt_until_done;
use crate::support::{Sandbox, shared};

const SPRT: &str = r#"
game.kind = "othello"
sprt = { elo0 = 0, elo1 = 50 }
engine = [
    { name = "deep", bot = "full-width", limit.depth = 3, options.table_mb = 1 },
    { name = "shallow", bot = "full-width", limit.depth = 1, options.table_mb = 1 },
]
"#;

const TUNE: &str = r#"
game.kind = "othello"
schedule.pairs = 9
limit.nodes = 600
engine = [
    { bot = "probcut", options = { s = 1, d = 3, t = 1.5, table_mb = 1 } },
    { bot = "full-width", options.table_mb = 1 },
]

[tune]
engine = "probcut"
options = { t = { from = 0, to = 0.9, step = 0.3 } }
"#;

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
#[ignore = "needs pentanomial.csv in ../shared"]
fn figures_from_counts_agree_with_fishtest() {
    let (sandbox, mut rows) = (Sandbox::new(), 0);
    for row in csv::Reader::from_path(shared("stats/pentanomial.csv")).unwrap().records() {
        let row: Vec<String> = row.unwrap().iter().map(str::to_owned).collect();
        let stats = |model| {
            sandbox.json(&format!(
                "stats --pentanomial {} --elo0 0 --elo1 5 --model {model}",
                row[..5].join(",")
            ))
        };
        let (logistic, normalized) = (stats("logistic"), stats("normalized"));
        let ours = ["elo", "elo_low", "elo_high", "los", "nelo"]
            .map(|key| &logistic[key])
            .into_iter()
            .chain([&logistic["llr"], &normalized["llr"]]);
        for (column, (ours, theirs)) in
            ours.zip(&row[5..]).enumerate().filter(|(_, (_, theirs))| !theirs.is_empty())
        {
            let theirs: f64 = theirs.parse().unwrap();
            let pairs: f64 = row[..5].iter().map(|count| count.parse::<f64>().unwrap()).sum();
            let width = || row[7].parse::<f64>().unwrap() - row[6].parse::<f64>().unwrap();
            let allowed = match column {
                // Fishtest's intervals are too narrow for few pairs.
                1..=3 if pairs < 1000.0 => continue,
                1 | 2 => 0.07 * width(),
                3 => 0.02,
                0 | 4 => 0.01,
                _ => (theirs.abs() * 1e-4).max(0.01),
            };
            assert!(
                (ours.as_f64().unwrap() - theirs).abs() <= allowed,
                "{row:?}, column {column}: {ours}"
            );
        }
        rows += 1;
    }
    assert!(rows > 10);
}

#[test]
fn lopsided_counts_give_finite_figures_or_a_bound() {
    let sandbox = Sandbox::new();
    let stats = |counts| sandbox.json(&format!("stats --pentanomial {counts}"));
    for counts in ["0,0,0,0,9", "0,0,9,0,0", "0,0,0,1,0", "150,2,1,0,0"] {
        let figures = stats(counts);
        assert!(
            figures["llr"].is_f64()
                && (figures["elo_low"].is_f64() || figures["elo_high"].is_f64()),
            "{figures}"
        );
    }
    let sweep = stats("0,0,0,0,9");
    assert!(
        sweep["elo"].is_null()
            && sweep["elo_high"].is_null()
            && sweep["elo_low"].as_f64() > Some(100.0)
    );
    sandbox.refuses("stats --pentanomial 1,2,3", &["five counts"]);
    sandbox.refuses("stats --pentanomial 1,2,3,4,-5", &["whole number"]);
    sandbox.refuses("stats --pentanomial 1,2,3,4,5 --elo0 5 --elo1 -5", &["above `elo0`"]);
}

#[test]
fn an_sprt_stops_at_the_same_pair_at_any_concurrency() {
    let sandbox = Sandbox::with(SPRT);
    let alone = sandbox.json("run t.toml --out alone --concurrency 1 --require h1");
    assert_eq!(alone["sprt"]["verdict"], "H1");
    assert!(alone["sprt"]["llr"].as_f64() >= alone["sprt"]["upper"].as_f64());
    assert_eq!(sandbox.json("run t.toml --out crowd --concurrency 32")["sprt"], alone["sprt"]);
    assert_eq!(sandbox.games("crowd"), sandbox.games("alone"));
    sandbox.run("run t.toml --out alone --require h0").expect(3, &["H0 was required"]);
    sandbox.refuses("run t.toml --set sprt.elo1=0", &["above `elo0`"]);
    sandbox.refuses("match othello random random --require h1", &["[sprt]"]);
}

#[test]
fn an_sprt_out_of_pairs_has_no_verdict_until_it_is_extended() {
    let sandbox = Sandbox::with(SPRT);
    sandbox.run("run t.toml --set schedule.pairs=2 --require h1").expect(3, &["no verdict"]);
    let report = sandbox.json("report logs/t");
    assert!(report["sprt"]["verdict"].is_null() && report["complete"] == true);
    sandbox.ok("run t.toml --require H1");
}

#[test]
fn replays_are_no_evidence_but_chance_repeats_are() {
    let sandbox = Sandbox::new();
    sandbox.write("three.txt", "f5d6\nf5f6\nf5f4\n");
    let play = |bots| {
        sandbox.json(&format!("match othello {bots} --depth 1 --pairs 100 --openings three.txt"))
    };
    let counted = |report: &Value| {
        report["pairings"][0]["pentanomial"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_u64)
            .sum::<u64>()
    };
    let same = play("full-width:table_mb=1 mpc:table_mb=1");
    assert_eq!((counted(&same), &same["games"]), (3, &json!(200)));
    assert!(notes(&same).contains("97 pairs were replays"));
    assert_eq!(counted(&play("random random")), 100);
}

fn lines(games: &[(&str, &str, f64)]) -> String {
    games
        .iter()
        .map(|(first, second, score)| {
            format!("{}\n", json!({"players": [first, second], "score": score}))
        })
        .collect()
}

#[test]
fn engines_that_never_met_are_rated_through_a_common_opponent() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "b.jsonl",
        lines(&[("a", "b", 1.0), ("b", "a", 0.0), ("a", "b", 1.0), ("b", "a", 1.0)]),
    );
    sandbox.write("c.jsonl", lines(&[("a", "c", 0.0), ("c", "a", 1.0), ("a", "c", 1.0)]));
    let report = sandbox.json("rate b.jsonl c.jsonl");
    let elo = |report: &Value| -> Vec<i64> {
        (0..3)
            .map(|rank| report["standings"][rank]["elo"].as_f64().unwrap().round() as i64)
            .collect()
    };
    // Odds of 2 to 1 and 1 to 3.
    assert_eq!((elo(&report), &report["anchor"]), (vec![120, 0, -191], &json!("a")));
    assert_eq!(elo(&sandbox.json("rate b.jsonl c.jsonl --anchor b")), [311, 191, 0]);

    sandbox.write("apart.jsonl", lines(&[("x", "y", 0.5), ("z", "x", 1.0)]));
    let explained = notes(&sandbox.json("rate b.jsonl apart.jsonl"));
    assert!(explained.contains("never met") && explained.contains("won every game"), "{explained}");
    sandbox.refuses("rate b.jsonl ./b.jsonl", &["twice"]);
    sandbox.refuses("rate b.jsonl --anchor q", &["unknown engine"]);
    sandbox.write("bad.jsonl", lines(&[("a", "b", 1.0), ("a", "b", 7.0)]));
    sandbox.refuses("rate bad.jsonl --strict", &["bad.jsonl:2:", "`score`"]);
}

#[test]
fn a_first_mover_that_always_wins_is_explained() {
    let sandbox = Sandbox::new();
    let game = |round, white, black| {
        format!(
            "[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"1-0\"]\n\n1. e4 1-0\n\n"
        )
    };
    sandbox.write(
        "games.pgn",
        (1..=4).map(|round| game(round, "a", "b") + &game(round, "b", "a")).collect::<String>(),
    );
    let report = sandbox.json("rate games.pgn");
    assert_eq!(report["pairings"][0]["pentanomial"], json!([0, 0, 4, 0, 0]));
    assert!(notes(&report).contains("The White side won every game"));
}

#[test]
fn a_run_and_its_exports_rate_alike() {
    let sandbox = Sandbox::new();
    let run = sandbox.json("match othello random random random --pairs 20 --out run");
    for format in ["jsonl", "ggf"] {
        sandbox.write(
            &format!("games.{format}"),
            sandbox.ok(&format!("export run --format {format}")),
        );
    }
    assert_eq!(sandbox.json("rate run")["pairings"], run["pairings"]);
    assert_eq!(sandbox.json("rate games.jsonl")["pairings"], run["pairings"]);
    assert_eq!(sandbox.json("rate games.ggf")["pairings"][0]["wins"], run["pairings"][0]["wins"]);
    sandbox.ok("match chess random random --pairs 1 --out chess");
    sandbox.refuses("rate run chess", &["`chess`", "`othello`"]);
}

#[test]
fn swiss_and_knockout_find_the_strongest_of_five() {
    let engines: String =
        (1..5).map(|it| format!("[[engine]]\nbot = 'random'\nname = 'r{it}'\n")).collect();
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'othello'\nschedule.pairs = 2\nlimit.depth = 3\n{engines}[[engine]]\nbot = 'mpc'"
    ));
    let swiss = sandbox.json("run t.toml --set schedule.format=swiss --out swiss");
    assert_eq!((&swiss["swiss"][0]["engine"], &swiss["games"]), (&json!("mpc"), &json!(24)));
    assert_eq!(
        sandbox.json("run t.toml --set schedule.format=knockout --out cup")["knockout"]["winner"],
        "mpc"
    );
}

#[test]
fn every_tuner_confirms_on_unused_openings_and_writes_its_winner() {
    for method in ["sweep", "round-robin", "race", "spsa"] {
        let sandbox = Sandbox::with(&format!("{TUNE}method = '{method}'"));
        let report = sandbox.json("tune t.toml");
        let (best, confirmation) = (&report["best"], &report["confirmation"]);
        assert_eq!(confirmation["engines"], json!(["probcut (tuned)", "probcut"]));
        assert!(confirmation["score_low"].as_f64() < confirmation["score_high"].as_f64());
        assert!(
            report["candidates"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["options"] == *best && it["tied"] == true)
        );

        let (checks, search): (Vec<Value>, _) = sandbox
            .games("logs/t")
            .into_iter()
            .partition(|it| it["players"].to_string().contains("(tuned)"));
        assert!(
            checks.iter().all(|check| search.iter().all(|it| it["opening"] != check["opening"]))
        );
        assert_eq!(
            (&checks[0]["options"][0]["t"], &checks[0]["options"][1]["t"]),
            (&best["t"], &json!(1.5))
        );
        assert!(
            sandbox
                .read("logs/t/best.toml")
                .contains(&format!("t = {}", report["recommended"]["t"]))
        );
        assert!(sandbox.read("logs/t/score-t.svg").contains("<polyline"));
        sandbox.ok("match othello logs/t/best.toml random --pairs 1 --depth 1");
    }
}

#[test]
fn a_tuning_run_that_is_stopped_goes_on_along_the_same_path() {
    for method in ["race", "spsa"] {
        let sandbox = Sandbox::with(&format!(
            "{}method = '{method}'",
            TUNE.replace("pairs = 9", "pairs = 30")
        ));
        sandbox.ok("tune t.toml");
        interrupt_until_done(&sandbox, "tune t.toml", "stopped");
        assert_eq!(sandbox.games("stopped"), sandbox.games("logs/t"));
    }
}

#[test]
fn a_range_that_makes_no_sense_is_refused_before_any_game() {
    let mistakes = [
        ("to = 0.9", "to = 0", "empty"),
        ("step = 0.3", "step = 0", "nothing is left to tune"),
        ("{ t = {", "{ tt = {", "did you mean `t`"),
        ("from = 0", "from = -1", "from 0 to"),
        ("step = 0.3", "step = 1e-9", "over the limit"),
    ];
    for (right, wrong, advice) in mistakes {
        let sandbox = Sandbox::with(&TUNE.replace(right, wrong));
        sandbox.refuses("tune t.toml", &["t.toml:12:", advice]);
        assert!(!sandbox.path("logs").exists());
    }
    Sandbox::with(SPRT).refuses("tune t.toml", &["no [tune]"]);
}

#[test]
fn several_tuned_options_get_a_column_each_and_ties_name_only_what_differs() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 2\nengine = [{ bot = 'fallible' }]\n\
         [tune.options]\nattention = { from = 0.5, to = 0.6, step = 0.1 }\n\
         bias = { from = 0.1, to = 0.2, step = 0.1 }",
    );
    let printed = sandbox.ok("tune t.toml");
    let heading: Vec<&str> = printed.lines().nth(1).unwrap().split_whitespace().take(3).collect();
    assert_eq!(heading, ["attention", "bias", "score"]);
    let ties = printed.lines().find(|line| line.starts_with("3 other values")).unwrap();
    assert_eq!(["attention=", "bias=", " with "].map(|it| ties.matches(it).count()), [2, 2, 1]);
}
