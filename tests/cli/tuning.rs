//! Tuning by lists of values, by margins and with a model, and going on with a changed file.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn fallible(method: &str, pairs: u32, values: &str) -> String {
    format!(
        "game.kind = 'tictactoe'\nschedule.pairs = {pairs}\n\
         engine = [{{ name = 'e', bot = 'fallible', options.attention = 0.1 }}, {{ bot = 'random' }}]\n\
         [tune]\nmethod = '{method}'\nconfirmation_pairs = 4\noptions.attention = {{ {values} }}\n"
    )
}

fn othello(tune: &str) -> Sandbox {
    Sandbox::with(&format!(
        "game.kind = 'othello'\nlimit.depth = 1\nschedule.pairs = 4\n\
         engine = [{{ bot = 'probcut', options.table_mb = 1 }}, {{ bot = 'random' }}]\n\
         [tune]\nconfirmation_pairs = 2\n{tune}"
    ))
}

/// The games of the search.
fn search(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let game = |game: &Value| json!([game["players"], game["seed"], game["moves"]]).to_string();
    let mut games: Vec<String> = sandbox.games(folder).iter().map(game).collect();
    games.retain(|game| !game.contains("(tuned"));
    games.sort();
    games
}

#[test]
fn more_pairs_and_values_end_with_the_games_and_the_pick_of_a_fresh_run() {
    for method in ["sweep", "round-robin"] {
        let sandbox = Sandbox::with(&fallible(method, 3, "values = [0.5, 0.2]"));
        sandbox.ok("tune t.toml");
        let before = sandbox.ok("export logs/t --figures");
        sandbox.write("t.toml", fallible(method, 5, "values = [0.9, 0.2, 0.3, 0.5]"));
        let [grown, fresh] =
            ["logs/t", "fresh"].map(|folder| sandbox.json(&format!("tune t.toml --out {folder}")));
        assert_eq!(search(&sandbox, "logs/t"), search(&sandbox, "fresh"));
        assert_eq!(grown["candidates"], fresh["candidates"]);
        assert_eq!(grown["confirmation"]["engines"][0], "e (tuned 2)");
        let after = sandbox.ok("export logs/t --figures");
        assert!(after.starts_with(&before));
        assert_eq!(sandbox.json("tune t.toml"), grown);
        assert_eq!(
            sandbox.ok("report logs/t").contains("Crosstable of values"),
            method == "round-robin"
        );

        sandbox.refuses("tune t.toml --set schedule.pairs=4", &["pairs was 5"]);
        sandbox.refuses("tune t.toml --set tune.method=race", &["method was"]);
        assert_eq!(sandbox.ok("export logs/t --figures"), after);
        // Fewer values need no new game but the confirmation's.
        sandbox.write("t.toml", fallible(method, 5, "values = [0.2, 0.9]"));
        assert_eq!(sandbox.json("tune t.toml")["complete"], true);
        assert_eq!(search(&sandbox, "logs/t"), search(&sandbox, "fresh"));
    }
}

#[test]
fn a_model_goes_on_over_a_wider_range() {
    let sandbox = Sandbox::with(&fallible("model", 70, "from = 0.05, to = 0.3, scale = 'log'"));
    sandbox.ok("tune t.toml");
    let before = search(&sandbox, "logs/t");
    sandbox.write("t.toml", fallible("model", 250, "from = 0, to = 1"));
    let report = sandbox.json("tune t.toml");
    let after = search(&sandbox, "logs/t");
    assert!(
        before.len() == 140 && after.len() == 500 && before.iter().all(|game| after.contains(game))
    );
    assert!(report["best"]["attention"].as_f64() > Some(0.6), "{report}");
    assert_eq!(report["intervals"]["attention"][1], 1.0);
    assert_eq!(sandbox.json("report logs/t"), report);
}

#[test]
fn an_idle_option_and_a_best_value_at_the_edge_are_named() {
    for method in ["sweep", "round-robin", "model"] {
        let pairs = if method == "model" { 64 } else { 2 };
        // ProbCut cuts nothing at this depth.
        let sandbox = othello(&format!("method = '{method}'\noptions.t.values = [1, 2, 3]"));
        sandbox.write(
            "t.toml",
            sandbox.read("t.toml").replace("'random'", "'full-width', options.table_mb = 1"),
        );
        let report = sandbox.json(&format!("tune t.toml --set schedule.pairs={pairs}"));
        assert_eq!(report["no_effect"], json!(["t"]), "{report}");
        assert!(report["notes"].to_string().contains("t had no effect"));
    }
    let report = Sandbox::with(&fallible("sweep", 40, "values = [0, 0.1, 1]")).json("tune t.toml");
    assert!(report["notes"].to_string().contains("attention=1 is at the edge"), "{report}");
    assert_eq!(report["no_effect"], json!([]));
}

#[test]
fn margins_rank_values_that_all_win_even_where_one_is_missing() {
    for method in ["sweep", "race", "spsa", "model"] {
        let sandbox = othello(&format!(
            "method = '{method}'\nmeasure = 'margin'\noptions.t = {{ from = 1, to = 2, step = 0.5 }}"
        ));
        let report = sandbox.json("tune t.toml");
        assert!(report["candidates"][0]["margin"].is_number(), "{report}");
        let cut = sandbox.json("tune t.toml --set referee.move_limit=4 --out cut");
        assert!(cut["candidates"][0]["margin"].as_f64().unwrap().abs() < 0.1, "{cut}");
        // Every game is drawn, and a pick that scores exactly 50% has not won.
        assert_eq!(cut["recommended"]["t"], 0.5, "{cut}");
    }
    let sandbox = othello("measure = 'margin'\noptions.t.values = [1, 2]");
    let margin = sandbox.json("tune t.toml")["candidates"][0]["margin"].as_f64().unwrap();
    let own = sandbox.games("logs/t").into_iter().filter_map(|game| {
        let side = game["players"].as_array()?.iter().position(|name| name == "probcut:t=1")?;
        Some(game["margin"].as_f64()? * [1.0, -1.0][side])
    });
    assert_eq!(margin, own.sum::<f64>() / 8.0);
}

#[test]
fn flags_and_choices_are_tuned_by_a_list() {
    for method in ["sweep", "round-robin", "race", "model"] {
        let sandbox = Sandbox::with(&format!(
            "game = {{ kind = 'tictactoe', size = 3 }}\nschedule.pairs = 8\nengine = [{{ bot = 'minimax' }}, {{ bot = 'random' }}]\n\
             [tune]\nmethod = '{method}'\nconfirmation_pairs = 2\n\
             options = {{ alpha_beta.values = [true, false], when_lost.values = ['RESIGN', 'first-empty'] }}"
        ));
        let report = sandbox.json("tune t.toml");
        assert!(report["best"]["alpha_beta"].is_boolean() && report["complete"] == true);
        let played = serde_json::to_string(&sandbox.games("logs/t")).unwrap();
        assert!(played.contains("alpha_beta=false,when_lost=resign"), "{method}");
        assert_eq!(sandbox.json("report logs/t"), report);
    }
}

#[test]
fn openbenchs_list_comes_back_in_its_own_form() {
    let sandbox = othello("options_file = 'spsa.txt'");
    sandbox.write(
        "spsa.txt",
        "\u{feff}t, float, 1.5, 0.5, 2.5, 0.2, 0.002\r\n\r\ntable_mb,INT,2.0,1,4,1,0.002 \r\n",
    );
    let printed = sandbox.ok("tune t.toml");
    let values = &sandbox.json("report logs/t")["recommended"];
    let list = format!(
        "t, float, {}, 0.5, 2.5, 0.2, 0.002\ntable_mb, int, {}, 1, 4, 1, 0.002\n",
        values["t"].as_f64().unwrap(),
        values["table_mb"]
    );
    assert!(printed.contains(&list) && sandbox.read("logs/t/best.txt") == list, "{printed}");
    for (line, cause) in [
        ("t, float, 1, 0, 2, 0.2", "seven fields"),
        ("t, float, 1,5, 0, 2, 0.2, 0.002", "seven fields"),
        ("t, real, 1, 0, 2, 0.2, 0.002", "`int` or `float`"),
        ("t, float, nan, 0, 2, 0.2, 0.002", "not a number"),
        ("t, float, 1, 2, 1, 0.2, 0.002", "range is empty"),
        ("x, float, 1, 0, 2, 0.2, 0.002", "unknown option"),
    ] {
        sandbox.write("spsa.txt", format!("\n{line}"));
        sandbox.refuses("tune t.toml", &["spsa.txt, line 2", cause]);
    }
}

#[test]
fn openbenchs_list_is_read_as_spreadsheets_and_programs_write_it() {
    let sandbox = othello("options_file = 'spsa.txt'");
    sandbox.write("spsa.txt", "t, float, 1.5, 0.5, 2.5, 0.2, 0.002");
    let clean = sandbox.json("tune t.toml");
    for text in [
        "t\tfloat\t1.5\t0.5\t2.5\t0.2\t0.002\t\n\t\t\t\n",
        "t;float;1.5;0.5;2.5;0.2;0.002\n;;;;;;\n",
        "t;float;1,5;0,5;2,5;0,2;0,002",
        "t,\tfloat,\t1.5,\t0.5,\t2.5,\t0.2,\t0.002",
        "t, float, 1.5, 0.5, 2.5, 0.2, 0.002,",
        "\"t\", \"float\", \"1.5\",\"0.5\",2.5,0.2,\"0.002\"",
        "'t, float, 1.5, 0.5, 2.5, 0.2, 0.002',",
    ] {
        sandbox.write("spsa.txt", text);
        // Any other reading would be refused, or would play again.
        assert_eq!(sandbox.json("tune t.toml"), clean, "{text}");
    }
}

#[test]
fn an_option_with_a_step_of_0_stays_as_it_is() {
    let sandbox = othello("options_file = 'spsa.txt'");
    let fixed = "table_mb, int, 2, 1, 8, 0, 0.002\ns, int, 3, 3, 3, 0.0, 0\n";
    sandbox.write("spsa.txt", format!("t, float, 1.5, 0.5, 2.5, 0.2, 0.002\n{fixed}"));
    let report = sandbox.json("tune t.toml");
    assert_eq!([&report["best"]["table_mb"], &report["recommended"]["s"]], [2, 3]);
    assert!(sandbox.read("logs/t/best.txt").ends_with(fixed));
    let games = sandbox.games("logs/t");
    let sent = games.iter().flat_map(|game| game["options"].as_array().unwrap());
    let sent: Vec<&Value> = sent.filter(|options| options["t"].is_number()).collect();
    assert!(sent.iter().all(|options| options["table_mb"] == 2 && options["s"] == 3));
    assert!(sent.iter().any(|options| options["t"] != 1.5));
    sandbox.write("spsa.txt", fixed);
    sandbox.refuses("tune t.toml --out other", &["every option has a step of 0"]);

    for method in ["spsa", "round-robin"] {
        let options = "{ t = { from = 0, to = 2, step = 0 }, s = { from = 1, to = 3, step = 1 } }";
        let report =
            othello(&format!("method = '{method}'\noptions = {options}")).json("tune t.toml");
        assert_eq!(report["best"]["t"], 0.5, "{report}");
    }
}

#[test]
fn spsa_takes_5000_options() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 2\n\
         tune = { options_file = 'spsa.txt', confirmation_pairs = 1 }\n\
         engine = [{ name = 'e', command = ['python3', 'bot.py'] }]",
    );
    sandbox.write(
        "bot.py",
        "import json, sys\nfor line in sys.stdin:\n    asked = json.loads(line)\n    \
         answer = {'move': asked['legal_moves'][0]} if asked['type'] == 'move' else {}\n    \
         print(json.dumps(answer), flush=True)\n",
    );
    let list =
        |count| String::from_iter((0..count).map(|n| format!("W{n}, int, 0, -9, 9, 6, 0.002\n")));
    sandbox.write("spsa.txt", list(5000));
    let report = sandbox.json("tune t.toml");
    assert_eq!(report["games"], 6);
    assert!(report["verdict"].as_str().unwrap().len() < 500, "{}", report["verdict"]);
    assert_eq!(sandbox.read("logs/t/best.txt"), list(5000));
    let sent = sandbox.games("logs/t")[0]["options"][0].as_object().unwrap().clone();
    assert!(sent.len() == 5000 && sent.values().all(|value| *value == 6 || *value == -6));
    sandbox.write("spsa.txt", list(10_001));
    sandbox.refuses("tune t.toml", &["at most 10000 options"]);
}

#[test]
fn spsa_goes_on_with_more_pairs_from_where_it_was() {
    let sandbox = Sandbox::with(&fallible("spsa", 40, "from = 0.0, to = 1.0, step = 0.05"));
    let reached = sandbox.json("tune t.toml")["best"]["attention"].as_f64().unwrap();
    let before = sandbox.games("logs/t");
    sandbox
        .refuses("tune t.toml --set tune.options.attention.step=0.1", &["raise `schedule.pairs`"]);
    sandbox.refuses("tune t.toml --set schedule.pairs=39", &["pairs was 40"]);
    let report = sandbox.json("tune t.toml --set schedule.pairs=100");
    let after = sandbox.games("logs/t");
    assert!(after.starts_with(&before) && report["complete"] == true);
    assert_eq!(report["confirmation"]["engines"][0], "e (tuned 2)");
    let nudged =
        after.iter().filter(|game| game["players"].as_array().unwrap().contains(&json!("e+")));
    assert_eq!(nudged.count(), 200);
    let sent =
        [0, 1].map(|side| after[before.len()]["options"][side]["attention"].as_f64().unwrap());
    assert!(reached != 0.1 && (sent[0].midpoint(sent[1]) - reached).abs() < 1e-6, "{sent:?}");
    assert_eq!(sandbox.json("tune t.toml --set schedule.pairs=100"), report);
    assert_eq!(sandbox.json("report logs/t"), report);
}

#[test]
fn bad_values_are_refused() {
    for (method, values, cause) in [
        ("sweep", "values = [0.5]", "at least two"),
        ("sweep", "values = [0.5, 0.5]", "listed twice"),
        ("sweep", "values = [0.5, 7]", "attention"),
        ("sweep", "values = [0, 1], step = 1", "not both"),
        ("spsa", "values = [0, 1]", "only a linear range"),
        ("model", "from = 0, to = 1, scale = 'log'", "above 0"),
        ("model", "from = 0, to = 1, step = 1e-9", "from 2 to 1000 values"),
    ] {
        Sandbox::with(&fallible(method, 1, values)).refuses("tune t.toml", &[cause]);
    }
    Sandbox::with(&fallible("sweep", 1, "values = [0, 1]"))
        .refuses("tune t.toml --set tune.measure=margin", &["no margins"]);
}

#[test]
fn values_that_play_each_other_must_have_both_sides() {
    let sandbox = Sandbox::with(&fallible("round-robin", 2, "values = [0.2, 0.5]"));
    sandbox.refuses("tune t.toml --set schedule.seats=first", &["must have both sides"]);
}

#[test]
fn openings_are_called_unused_only_if_they_are() {
    let sandbox = Sandbox::with(&fallible("sweep", 60, "values = [0.2, 0.5]"));
    for (random_moves, are_reused) in [(1, true), (5, false)] {
        let flags = format!("--set openings.random_moves={random_moves} --out {random_moves}");
        let notes = sandbox.json(&format!("tune t.toml {flags}"))["notes"].to_string();
        assert_eq!(notes.contains("had to reuse"), are_reused, "{notes}");
    }
}

#[test]
fn an_option_that_is_given_a_step_of_0_later_stays_where_spsa_had_led_it() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 20\n\
         engine = [{ bot = 'uct', options = { playouts = 5, exploration = 1.0 } }]\n\
         [tune]\nmethod = 'spsa'\nconfirmation_pairs = 2\n\
         options.playouts = { from = 1, to = 60, step = 10 }\noptions.exploration = { from = 0.5, to = 2.0 }",
    );
    let reached = sandbox.json("tune t.toml")["best"]["playouts"].clone();
    assert_ne!(reached, 5);
    let earlier = sandbox.stored("logs/t");
    for pairs in [30, 30, 40] {
        let flags = format!("--set schedule.pairs={pairs} --set tune.options.playouts.step=0");
        assert_eq!(sandbox.json(&format!("tune t.toml {flags}"))["best"]["playouts"], reached);
    }
    let games = sandbox.games("logs/t").split_off(earlier);
    let sent = games.iter().flat_map(|game| game["options"].as_array().unwrap());
    let sent = Vec::from_iter(sent.filter_map(|options| options.get("playouts")));
    // These are the two sides of the ten further pairs of the search.
    assert_eq!(sent[..40], [&reached; 40]);
}
