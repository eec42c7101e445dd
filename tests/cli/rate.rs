//! `joust export` and `joust rate`.

use joust_core::Seed;
use joust_core::conformance::garble;
use serde_json::{Value, json};

use crate::rules_program::with_rules;
use crate::support::{Sandbox, shared};

/// What a run and its exports must agree on. Exports have no measures, and not all have times.
fn figures(report: &Value) -> Value {
    let keys = ["engine", "games", "score", "elo", "elo_low", "elo_high", "group", "forfeits"];
    let standing =
        |standing: &Value| keys.map(|key| standing[key].clone()).into_iter().collect::<Value>();
    let standings: Value = report["standings"].as_array().unwrap().iter().map(standing).collect();
    let others = ["game", "games", "anchor", "margin_unit", "first_mover", "pairings"];
    json!([standings, others.map(|key| &report[key])])
}

/// Plays a match, and checks that the run and each export of it rate as it did.
#[track_caller]
fn rates_alike(sandbox: &Sandbox, arguments: &str, own_format: &str) -> Value {
    command_rates_alike(sandbox, &format!("match {arguments}"), own_format)
}

#[track_caller]
fn command_rates_alike(sandbox: &Sandbox, command: &str, own_format: &str) -> Value {
    let run = sandbox.json(&format!("{command} --out run"));
    let mut paths = vec!["run".to_owned()];
    for format in ["jsonl", "csv"].into_iter().chain(own_format.split_whitespace()) {
        sandbox.write(
            &format!("games.{format}"),
            sandbox.ok(&format!("export run --format {format}")),
        );
        sandbox.ok(&format!("export run --format {format} --split {format}"));
        paths.extend([format!("games.{format}"), format.to_owned()]);
    }
    for path in paths {
        assert_eq!(
            figures(&sandbox.json(&format!("rate {path} --strict"))),
            figures(&run),
            "{path} of {command}"
        );
    }
    run
}

fn engines(report: &Value) -> Vec<&str> {
    let mut names: Vec<_> = report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["engine"].as_str().unwrap())
        .collect();
    names.sort_unstable();
    names
}

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
fn every_game_rates_from_each_export_as_its_run_did() {
    for (arguments, format) in [
        ("othello random uct random --pairs 5 --nodes 20", "ggf"),
        ("tictactoe random uct --pairs 8 --nodes 5", ""),
        ("chess random uct --pairs 4 --nodes 5 --set referee.move_limit=200", "pgn"),
        ("krk random optimal --pairs 6", "pgn"),
        ("go:size=7,handicap=2,komi=3.75 random uct --pairs 5 --nodes 5", "sgf"),
        ("bridge:tricks=4 random monte-carlo --pairs 12", "pbn"),
    ] {
        rates_alike(&Sandbox::new(), arguments, format);
    }
}

#[test]
fn every_schedule_rates_from_each_export_as_its_run_did() {
    for settings in [
        "schedule.seats=second",
        "schedule.format=knockout",
        "schedule.format=swiss",
        "schedule.against=['random','random-2']",
        "rating.anchor=random-3",
        "referee.move_limit=52",
    ] {
        let arguments = format!("othello random random random random --pairs 4 --set {settings}");
        rates_alike(&Sandbox::new(), &arguments, "ggf");
    }
}

#[test]
fn replays_stay_replays_and_declared_chance_still_counts() {
    for (game, bots, format, book) in [
        ("othello", "full-width probcut --depth 1", "ggf", "f5d6\nf5f6\n"),
        ("krk", "optimal optimal", "pgn", "k7/8/8/8/8/8/8/1K5R w - -\n8/8/8/k7/8/8/8/1K5R w - -\n"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("book.txt", book);
        let run =
            rates_alike(&sandbox, &format!("{game} {bots} --pairs 6 --openings book.txt"), format);
        assert_eq!(run["pairings"][0]["replays"], 4, "{game}");

        // The same games again, with the engines in the other order or from another kind of file.
        let mut words: Vec<&str> = bots.split(' ').collect();
        words.swap(0, 1);
        sandbox.ok(&format!(
            "match {game} {} --pairs 2 --openings book.txt --seed 2 --out again",
            words.join(" ")
        ));
        for path in ["run", "games.jsonl", "games.csv", &format!("games.{format}")] {
            assert_eq!(
                sandbox.json(&format!("rate {path} again"))["pairings"][0]["replays"],
                6,
                "{path}"
            );
        }
    }
    // Under another limit the games differ, which does not make either run's repeats count.
    let sandbox = Sandbox::new();
    for depth in [1, 2] {
        sandbox.ok(&format!("match othello full-width probcut --depth {depth} --pairs 3 --openings none --out {depth}"));
        sandbox.write(&format!("{depth}.jsonl"), sandbox.ok(&format!("export {depth}")));
    }
    for paths in ["1 2", "1.jsonl 2.jsonl", "1 2.jsonl"] {
        assert_eq!(sandbox.json(&format!("rate {paths}"))["pairings"][0]["replays"], 4, "{paths}");
    }
    // With one move left even random players repeat themselves.
    let run = rates_alike(
        &Sandbox::new(),
        "go:size=5,max_moves=1,random_moves=0 random random --pairs 9",
        "sgf",
    );
    assert_eq!(run["pairings"][0]["replays"], 0);
}

#[test]
fn a_tuning_run_and_an_sprt_rate_from_each_export_as_they_did() {
    let engines = "engine = [{ bot = 'probcut' }, { bot = 'random' }]\nlimit.depth = 1\ngame.kind = 'othello'";
    for rest in [
        "schedule.pairs = 4\ntune = { against = 'random', options.t = { from = 1, to = 2, step = 1 } }",
        "sprt = { elo0 = 0, elo1 = 100 }",
    ] {
        command_rates_alike(&Sandbox::with(&format!("{engines}\n{rest}")), "run t.toml", "ggf");
    }
}

#[test]
fn a_rules_programs_chance_survives_each_export() {
    let engine = |name| format!("{{ name = '{name}', command = ['sh', 'bot.sh'] }}");
    let rest = format!("schedule.pairs = 12\nengine = [{}, {}]", engine('a'), engine('b'));
    for (game, replays) in [("nim", 11), ("cards", 0)] {
        let sandbox = with_rules(game, &rest);
        let run = sandbox.json("run t.toml");
        assert_eq!(run["pairings"][0]["replays"], replays);
        for format in ["jsonl", "csv"] {
            sandbox.write(
                &format!("games.{format}"),
                sandbox.ok(&format!("export logs/t --format {format}")),
            );
            let rated = sandbox.json(&format!("rate games.{format}"));
            assert_eq!((&rated["game"], &rated["pairings"]), (&run["game"], &run["pairings"]));
        }
    }
}

#[test]
fn forfeits_survive_each_export() {
    for (game, format) in [("othello", "ggf"), ("chess", "pgn"), ("go", "sgf"), ("bridge", "pbn")] {
        let sandbox = Sandbox::new();
        let script = "while read -r line; do case $line in *quit*) exit;; *legal_moves*) echo '{\"move\": \"zz\"}';; *) echo '{}';; esac; done";
        sandbox.write(
            "bad.toml",
            format!("protocol = 'jsonl'\ncommand = ['sh', '-c', '''{script}''']"),
        );
        let run = rates_alike(
            &sandbox,
            &format!("{game} random bad.toml --pairs 2 --set referee.max_failures=0"),
            format,
        );
        assert_eq!(run["standings"][1]["forfeits"]["protocol"], 4, "{run}");
    }
}

#[test]
fn the_csv_has_each_sides_options_time_and_nodes() {
    let sandbox = Sandbox::new();
    sandbox.ok("match othello probcut:t=1.25 full-width --depth 2 --pairs 1 --out run");
    let text = sandbox.ok("export run --format csv");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    assert!(
        rows[0]["first_options"].contains("t=1.25") && rows[1]["second_options"].contains("t=1.25")
    );
    let game = &crate::support::json_lines(&sandbox.ok("export run --figures"))[1];
    let total = |key: &str| {
        game["figures"].as_array().unwrap().iter().filter_map(|mv| mv[key].as_f64()).sum::<f64>()
    };
    for key in ["nodes", "seconds"] {
        let sides = ["first", "second"]
            .map(|side| rows[1][&format!("{side}_{key}")].parse::<f64>().unwrap());
        assert!(
            sides[0] > 0.0 && (sides[0] + sides[1] - total(key)).abs() < 1e-3,
            "{key}: {sides:?}"
        );
    }
}

#[test]
fn split_writes_a_file_for_each_game_and_replaces_no_other() {
    let sandbox = Sandbox::new();
    sandbox.ok("match go:size=5 random random --pairs 2 --out run");
    for _ in 0..2 {
        assert_eq!(sandbox.ok("export run --split games"), "");
    }
    let files =
        ["000000-0", "000000-1", "000001-0", "000001-1"].map(|stem| format!("games/{stem}.sgf"));
    assert_eq!(
        files.each_ref().map(|file| sandbox.read(file)).concat(),
        sandbox.ok("export run --format sgf")
    );
    assert_eq!(
        figures(&sandbox.json(&format!("rate {}", files.join(" ")))),
        figures(&sandbox.json("rate run"))
    );
    sandbox.ok("match go:size=5 random random --pairs 1 --seed 2 --out other");
    sandbox.refuses("export other --split games", &["000000-0.sgf holds another game"]);
}

#[test]
fn other_games_are_refused_by_name_but_komi_makes_none() {
    let sandbox = Sandbox::new();
    for (folder, game) in
        [("small", "size=5"), ("large", "size=7"), ("odds", "size=7,komi=0.5,handicap=2")]
    {
        sandbox.ok(&format!("match go:{game} random random --pairs 1 --out {folder}"));
        sandbox
            .write(&format!("{folder}.sgf"), sandbox.ok(&format!("export {folder} --format sgf")));
    }
    sandbox.write("server.sgf", "(;SZ[19]PB[a]PW[b]RE[B+R])");
    for paths in ["small large", "small.sgf large", "small large.sgf"] {
        sandbox.refuses(
            &format!("rate {paths}"),
            &["`go:size=5`", "`go:size=7`", "small", "large", "--merge"],
        );
        assert_eq!(sandbox.json(&format!("rate {paths} --merge"))["games"], 4);
    }
    sandbox.refuses("rate small server.sgf", &["`go:size=19`"]);
    for paths in ["large odds", "large odds.sgf", "large odds odds.sgf"] {
        assert_eq!(sandbox.json(&format!("rate {paths}"))["games"], 4, "{paths}");
    }

    // Within one file, the fewer are records of another variant.
    sandbox.write(
        "mixed.sgf",
        ["server", "large", "odds"].map(|name| sandbox.read(&format!("{name}.sgf"))).concat(),
    );
    let counts = |flags: &str| {
        let report = sandbox.json(&format!("rate mixed.sgf {flags}"));
        [report["games"].clone(), report["skipped"].clone()]
    };
    assert_eq!(
        [counts(""), counts("--game go:size=19"), counts("--merge")],
        [[4, 1], [1, 4], [5, 0]]
    );
    sandbox.refuses("rate mixed.sgf --strict", &["mixed.sgf:1: this game is `go:size=19`"]);
    sandbox.refuses("rate small --game chess", &["`go`", "`chess`"]);
}

#[test]
fn builds_that_share_a_name_are_rated_apart() {
    let sandbox = Sandbox::new();
    for (folder, t, seed) in [("old", 1, 1), ("new", 2, 1), ("more", 1, 2)] {
        sandbox.write("base.toml", format!("bot = 'probcut'\noptions.t = {t}"));
        sandbox.ok(&format!(
            "match othello base.toml random --depth 1 --pairs 2 --seed {seed} --out {folder}"
        ));
    }
    sandbox.write("new.ggf", sandbox.ok("export new --format ggf"));
    for new in ["new", "new.ggf"] {
        let report = sandbox.json(&format!("rate old {new} more --anchor base"));
        assert_eq!(engines(&report), ["base", "base#2", "random"]);
        let base =
            report["standings"].as_array().unwrap().iter().find(|row| row["engine"] == "base");
        assert!(base.unwrap()["games"] == 8 && notes(&report).contains("`base#2`"), "{report}");
        assert_eq!(engines(&sandbox.json(&format!("rate old {new} --merge"))), ["base", "random"]);
    }
}

#[test]
fn versions_are_numbered_by_the_dates_of_their_runs_and_pages_are_passed_over() {
    let sandbox = Sandbox::new();
    for (folder, t, pairs) in [("v9", 1, 1), ("v10", 2, 2)] {
        sandbox.write("base.toml", format!("bot = 'probcut'\noptions.t = {t}"));
        let flags = format!("--depth 1 --pairs {pairs} --out logs/{folder}");
        sandbox.ok(&format!("match othello base.toml random {flags}"));
    }
    sandbox.ok("report logs");
    sandbox.ok("rate logs/v9 --out logs/ratings");
    let report = sandbox.json("rate logs/index.html logs/ratings logs/v10 logs/v9");
    let games = |engine| crate::growth::standing(&report, engine)["games"].clone();
    assert_eq!([games("base"), games("base#2")], [2, 4]);
}

#[test]
fn a_pair_that_two_runs_played_from_one_seed_counts_once() {
    let sandbox = Sandbox::new();
    let play = |flags| sandbox.json(&format!("match othello random uct --nodes 5 {flags}"));
    play("--pairs 4 --out short");
    let long = play("--pairs 6 --out long");
    play("--pairs 4 --seed 2 --out other");
    let mut copies = vec!["short".to_owned()];
    for format in ["jsonl", "csv", "ggf"] {
        copies.push(format!("short.{format}"));
        let export = sandbox.ok(&format!("export short --format {format}"));
        sandbox.write(&format!("short.{format}"), export);
    }
    for copy in copies {
        let pooled = sandbox.json(&format!("rate long {copy}"));
        assert_eq!(pooled["pairings"], long["pairings"], "{copy}");
        assert!(notes(&pooled).contains("games that are the same: 8 games"), "{pooled}");
        assert_eq!(sandbox.json(&format!("rate other {copy}"))["games"], 16, "{copy}");
    }
}

#[test]
fn other_programs_games_are_paired_only_where_that_is_sure() {
    let sandbox = Sandbox::new();
    let rate = |games: &[(&str, &str, &str)]| {
        let game = |(index, (round, moves, result)): (usize, &(&str, &str, &str))| {
            let [white, black] = if index % 2 == 0 { ["a", "b"] } else { ["b", "a"] };
            format!("[Round \"{round}\"][White \"{white}\"][Black \"{black}\"]\n{moves} {result}\n")
        };
        sandbox.write("games.pgn", games.iter().enumerate().map(game).collect::<String>());
        sandbox.json("rate games.pgn")
    };
    let cells = |report: &Value| report["pairings"][0]["pentanomial"].clone();
    let from_book = [
        ("1", "e4 {book} e5", "1-0"),
        ("1", "e4 {book} c5", "1/2-1/2"),
        ("1", "d4 {book} d5", "0-1"),
        ("1", "d4 {book} f5", "0-1"),
    ];
    assert_eq!(cells(&rate(&from_book)), json!([0, 0, 1, 1, 0]));
    assert_eq!(rate(&from_book.repeat(3))["pairings"][0]["replays"], 4);
    let unmarked = from_book.map(|(round, moves, result)| (round, &moves[..2], result));
    assert_eq!(cells(&rate(&unmarked)), json!([1, 0, 1, 0, 2]));

    // One odd game among few spoils the pairs, and among many is left out.
    let odd = [("1", "c4 {book} e5", "1-0")];
    let few = rate(&[&from_book[..], &odd].concat());
    assert!(cells(&few) == json!([1, 0, 1, 0, 3]) && notes(&few).contains("one by one"), "{few}");
    let many = rate(&[from_book.repeat(13), odd.to_vec()].concat());
    assert!(many["games"] == 52 && notes(&many).contains("is missing: 1 game"), "{many}");
    // Exactly one game in 50 is not too many.
    let last = [("1", "c4 {book} e5", "1-0"), ("1", "b3 {book} e5", "1-0")];
    let at_the_limit = rate(&[&from_book.repeat(24), &from_book[..2], &last].concat());
    assert_eq!(at_the_limit["games"], 98);
}

#[test]
fn a_team_match_is_scored_in_imps_whoever_declares() {
    let sandbox = Sandbox::new();
    let table = |north: &str, east: &str, deal: &str, contract: &str| {
        format!(
            "[North \"{north}\"][South \"{north}\"][East \"{east}\"][West \"{east}\"][Vulnerable \"None\"]\
             [Deal \"{deal}:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5\"]{contract}\n\n"
        )
    };
    let made = |contract, declarer, tricks| {
        format!("[Contract \"{contract}\"][Declarer \"{declarer}\"][Result \"{tricks}\"]")
    };
    let tables = [
        // Making 420 at one table and 110 at the other is 11 IMPs.
        table("a", "b", "N", &made("4S", "S", 10)),
        table("b", "a", "N", &made("3D", "W", 9)),
        // 140 against a board that is passed out is 4.
        table("a", "b", "E", &made("3S", "N", 9)),
        table("b", "a", "E", "[Contract \"Pass\"]"),
        table("a", "b", "S", &made("7S", "N", 0)),
    ];
    sandbox.write("match.pbn", tables.concat());
    let report = sandbox.json("rate match.pbn");
    let pairing = &report["pairings"][0];
    assert_eq!(
        (&pairing["score"], &pairing["margin"], &report["margin_unit"]),
        (&json!(1.0), &json!(7.5), &json!("IMPs"))
    );
    assert!(notes(&report).contains("is missing: 1 game"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_imps_of_a_real_qualifier_are_those_that_its_file_gives() {
    let (sandbox, text) = (
        Sandbox::new(),
        std::fs::read_to_string(shared("bridge/online-qualifier-2021.pbn")).unwrap(),
    );
    sandbox.write("games.pbn", &text);
    let report = sandbox.json("rate games.pbn --strict");
    // One match lacks a table.
    let pairings = report["pairings"].as_array().unwrap().iter();
    let boards = |pairing: &Value| {
        pairing["pentanomial"].as_array().unwrap().iter().filter_map(Value::as_u64).sum::<u64>()
    };
    let whole: Vec<&Value> = pairings.filter(|pairing| boards(pairing) == 10).collect();
    assert_eq!(whole.len(), 14);
    for pairing in whole {
        let home = format!("[HomeTeam {}]", pairing["engines"][0]);
        let imps = text.split("[Event").filter(|table| table.contains(&home)).filter_map(|table| {
            table.split_once("[ScoreIMP \"NS ")?.1.split(' ').next()?.parse::<f64>().ok()
        });
        assert!(
            (pairing["margin"].as_f64().unwrap() * 10.0 - imps.sum::<f64>()).abs() < 1e-6,
            "{pairing}"
        );
    }
}

#[test]
fn the_first_releases_csv_needs_its_game_named_and_is_then_rated_as_its_run() {
    for arguments in ["bridge:tricks=4 random monte-carlo", "krk random optimal"] {
        let sandbox = Sandbox::new();
        let run = sandbox.json(&format!("match {arguments} --pairs 8 --out run"));
        let text = sandbox.ok("export run --format csv");
        let mut old = csv::Writer::from_path(sandbox.path("old.csv")).unwrap();
        for row in
            csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).records()
        {
            old.write_record(row.unwrap().iter().take(11)).unwrap();
        }
        drop(old);
        sandbox.refuses("rate old.csv", &["old.csv", "name the game with --game"]);
        let game = run["game"].as_str().unwrap();
        assert_eq!(figures(&sandbox.json(&format!("rate old.csv --game {game}"))), figures(&run));
    }
}

#[test]
fn a_sheet_may_be_laid_out_in_many_ways() {
    let sandbox = Sandbox::new();
    let rate = |text: &str, flags: &str| {
        sandbox.write("sheet.csv", text);
        sandbox.run(&format!("rate sheet.csv --json --strict {flags}"))
    };
    let standings = |text: &str, flags: &str| {
        serde_json::from_str::<Value>(&rate(text, flags).expect(0, &[]).out).unwrap()["standings"]
            .take()
    };
    let expected = standings("first,second,score\na,b,1\nb,a,0.5\nb,a,1\na,b,1\n", "");
    for (text, flags) in [
        ("sep=;\nLeague;;\n\nPlayer 1;Player 2;Score\na;b;1,0\nb;a;0,5\n;;\nb ;a;1\na;b;1\n", ""),
        (
            "Date\tRESULT\tWHITE\tBLACK\nx\t1:0\ta\tb\nx\t½–½\tb\ta\nx\t+/-\tb\ta\nx\t1 - 0\ta\tb\nx\t*\ta\tb\n",
            "",
        ),
        ("White,Black,Winner\na,b,A\nb,a,draw\nWhite,Black,Winner\nb,a,White\nb,a,Black\n", ""),
        ("Black,White,Result\na,b,B+R\nb,a,Jigo\na,b,W+3.5\nb,a,W+T\n", ""),
        ("Black,White,Result\na,b,40-24\nb,a,32-32\nb,a,1-0\nb,a,0-1\n", "--game othello"),
        ("Black,White,Result\na,b,0-1\nb,a,1/2\nb,a,0-1\nb,a,1-0\n", "--game chess"),
    ] {
        assert_eq!(standings(text, flags), expected, "{text}");
    }
    for (text, cause) in [
        ("Black,White,Result\na,b,1-0\n", "sheet.csv:2: Black's column is before White's"),
        ("White,Black,Result\n\n\na,b,Jan-00\n", "sheet.csv:4: the result `Jan-00`"),
        ("White,Black,Result\na,b,01-02\n", "the result `01-02`"),
        ("White,Black,Result\na,b,0,5\n", "more cells than there are headings"),
        ("White,Black,Result\n\"a,b,1-0\nb,a,1-0\n", "a quote is never closed"),
        ("Name,Points\na,3\n", "no row has the headings"),
    ] {
        rate(text, "").expect(2, &[cause]);
    }
    rate("White,Black,Result\nAnn,Bo,1-0\nBo,ANN,1-0\n", "").expect(0, &["`Ann` and `ANN`"]);
}

#[test]
fn garbled_exports_are_rated_or_refused() {
    let (sandbox, mut generator) = (Sandbox::new(), Seed(1).generator());
    sandbox.ok("match bridge:tricks=1 random random --pairs 1 --out run");
    for format in ["csv", "jsonl", "pbn"] {
        let text = sandbox.ok(&format!("export run --format {format}"));
        for copy in 0..300 {
            sandbox.write(
                &format!("{format}/{copy}.{format}"),
                garble(text.as_bytes(), &mut generator),
            );
        }
        let report = sandbox.json(&format!("rate {format}"));
        assert!(
            report["skipped"].as_u64() > Some(0) && report["games"].as_u64() > Some(0),
            "{report}"
        );
    }
}
