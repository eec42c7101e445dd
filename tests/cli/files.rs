//! Tournament files, books and exports, as people write and read them.

use serde_json::json;

use crate::support::{Outcome, Sandbox, project};

const FILE: &str = r#"seed = 3

[game]
kind = "othello"

[schedule]
pairs = 3

[openings]
file = "my book.txt"

[limit]
depth = 2

[[engine]]
name = "cut"
bot = "probcut"
options = { t = 1.5 }

[[engine]]
bot = "random"
"#;
const BOOK: &str = "f5d6c3\nf5f6e6\nf5f4e3\n";

fn sandbox(file: &str) -> Sandbox {
    let sandbox = Sandbox::with(file);
    sandbox.write("my book.txt", BOOK);
    sandbox
}

#[test]
fn a_mistake_is_shown_with_its_line_and_the_nearest_name_or_range() {
    let mistakes = [
        ("pairs = 3", "piars = 3", 7, "did you mean `pairs`"),
        ("pairs = 3", "pairs = 0", 7, "from 1 to"),
        ("pairs = 3", "pairs = 99999999999", 7, "from 1 to"),
        ("pairs = 3", "pairs = ", 7, "not valid TOML"),
        ("pairs = 3", "pairs =\u{a0}3", 7, "no-break space"),
        ("\"othello\"", "“othello”", 4, "curly quotes"),
        ("pairs = 3", "format = \"round-robbin\"", 7, "round-robin"),
        ("\"othello\"", "\"otello\"", 4, "did you mean `othello`"),
        ("\"probcut\"", "\"probcat\"", 17, "did you mean `probcut`"),
        ("t = 1.5", "t = -1", 18, "from 0 to inf"),
        ("t = 1.5", "table_md = 1", 18, "did you mean `table_mb`"),
        ("depth = 2", "move_time = \"soon\"", 13, "100ms"),
        ("depth = 2", "clock = \"10+\"", 13, "10+0.1"),
        ("my book.txt", "no book.txt", 10, "cannot read"),
        ("bot = \"random\"", "bot = \"random\"\nname = \"cut\"", 22, "two engines are named"),
    ];
    for (right, wrong, line, advice) in mistakes {
        let sandbox = sandbox(&FILE.replace(right, wrong));
        let offending = wrong.lines().last().unwrap().trim();
        sandbox.refuses("run t.toml", &[&format!("t.toml:{line}:"), offending, advice]);
        assert!(!sandbox.path("logs").exists());
    }
}

#[test]
fn a_mistake_that_needs_no_program_is_reported_before_any_is_started_or_built() {
    let engines = "
        [[engine]]
        name = 'built'
        command = './engine'
        git.repo = 'no repository'
        [[engine]]
        name = 'script'
        command = ['sh', '-c', 'touch started']
        [[engine]]
        name = 'bot'
        bot = 'random'";
    let sandbox = Sandbox::new();
    sandbox.write("t.toml", format!("game.kind = 'othello'{engines}"));
    sandbox.write("rules.toml", format!("game.command = ['sh', '-c', 'touch started']{engines}"));
    let tune = |options: &str| format!("--set tune={{against='bot',engine='script',{options}}}");
    let in_any_game = [
        ("--set schedule.rounds=2".to_owned(), "applies only with"),
        ("--set schedule.against=nobody".to_owned(), "unknown engine"),
        ("--set rating.anchor=nobody".to_owned(), "unknown engine"),
        ("--set sprt.elo1=5".to_owned(), "exactly two engines"),
        ("--set limit.scale=true".to_owned(), "`scale` needs"),
        ("--set referee.draw.moves=2".to_owned(), "needs `score`"),
        ("--set openings.file=absent.txt".to_owned(), "absent.txt"),
        ("--set engine.bot.options.t=1".to_owned(), "unknown option"),
        ("--set engine.script.command=./absent".to_owned(), "was not found"),
        ("--set engine.script.dir=absent".to_owned(), "is not a folder"),
        ("--set engine.built.build=[]".to_owned(), "`build` is empty"),
        ("--set contest.memory=1KiB".to_owned(), "must be a size"),
        ("--require h1".to_owned(), "needs an [sprt]"),
        (tune("options.t={from=2,to=1}"), "the range is empty"),
        (tune("options.t.values=[1,1]"), "listed twice"),
        (tune("options_file='absent.csv'"), "absent.csv"),
    ];
    for (flags, message) in in_any_game {
        sandbox.refuses(&format!("run t.toml {flags}"), &[message]);
        sandbox.refuses(&format!("run rules.toml {flags}"), &[message]);
    }
    for (file, protocol) in [("t.toml", "uci"), ("rules.toml", "nboard")] {
        let command = format!("run {file} --set engine.script.protocol={protocol}");
        sandbox.refuses(&command, &["must use protocol = "]);
    }
    sandbox.write("illegal.txt", "f5a1");
    let in_othello = [
        ("--set openings.file=illegal.txt", "illegal.txt:1"),
        ("--set engine.bot.options.weights=absent.bin", "absent.bin"),
        ("--set tune={engine='bot',against='script',options.t={from=-1,to=1}}", "from 0 to"),
    ];
    for (flags, message) in in_othello {
        sandbox.refuses(&format!("run t.toml --set engine.bot.bot=probcut {flags}"), &[message]);
    }
    assert!(!sandbox.path("started").exists());

    // Without a mistake of that kind, git is asked for the repository and the rules are started.
    sandbox.refuses("run t.toml", &["cannot read a git repository"]);
    sandbox.refuses("run rules.toml", &["the rules"]);
    assert!(sandbox.path("started").exists());
}

#[test]
fn files_beyond_the_limits_are_refused() {
    let sandbox = sandbox(&FILE.replace("bot = \"random\"", "from = \"0.toml\""));
    (0..20)
        .for_each(|it| sandbox.write(&format!("{it}.toml"), format!("from = '{}.toml'", it + 1)));
    sandbox.refuses("check t.toml", &["over the limit of 16"]);
    sandbox.write("1.toml", "from = '0.toml'");
    sandbox.refuses("check t.toml", &["leads back"]);
    sandbox.write("t.toml", FILE.to_owned() + &"# padding\n".repeat(500_000));
    sandbox.refuses("check t.toml", &["t.toml", "limit"]);
    sandbox.write("t.toml", FILE.to_owned() + &"[[engine]]\nbot = 'random'\n".repeat(5000));
    sandbox.refuses("check t.toml", &["limit"]);
    sandbox.write("t.toml", format!("a = {}", "[".repeat(100_000)));
    sandbox.refuses("check t.toml", &["t.toml:1"]);
}

#[test]
fn an_engine_file_is_relative_to_its_user_and_can_be_overridden() {
    let sandbox = sandbox(FILE);
    sandbox.ok("run t.toml");
    sandbox.write(
        "engines/base.toml",
        "bot = 'probcut'\noptions = { t = 0.1, s = 4 }\nlimit.depth = 2",
    );
    sandbox.write("engines/cut.toml", "from = 'base.toml'");
    sandbox.write(
        "u.toml",
        FILE.replace("bot = \"probcut\"", "from = 'engines/cut.toml'")
            .replace("depth = 2", "depth = 1"),
    );
    sandbox.ok("run u.toml");
    assert_eq!(sandbox.games("logs/u"), sandbox.games("logs/t"));
}

#[test]
fn files_give_the_same_games_however_they_are_saved() {
    let sandbox = sandbox(FILE);
    sandbox.ok("run t.toml");
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "  \n \t\n\n").trim_end().into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (index, save) in savers.into_iter().enumerate() {
        sandbox.write("t.toml", save(&FILE.replace("\"othello\"", "\"Othello\"")));
        sandbox.write("my book.txt", save(&BOOK.to_uppercase()));
        sandbox.ok(&format!("run t.toml --out {index}"));
        assert_eq!(sandbox.games(&index.to_string()), sandbox.games("logs/t"));
        sandbox.run("run t.toml").expect(0, &["nothing is left to play"]);
    }
}

#[test]
fn a_bad_book_is_refused_with_its_file_and_line() {
    let sandbox = sandbox(FILE);
    let books: [(&[u8], &[&str]); 4] = [
        (b"f5d6\nf5a1\n", &["my book.txt:2:", "a1"]),
        (b"f5d6\n\ne6f4e3f6g5d6e7f5c5\n", &["my book.txt:3:", "already over"]),
        (b"\x1f\x8b\x08\0\0\0\0\0", &["my book.txt", "gzip"]),
        (b"\n", &["no openings"]),
    ];
    for (book, texts) in books {
        sandbox.write("my book.txt", book);
        sandbox.refuses("run t.toml", texts);
    }
    sandbox.write("kingless.epd", "4k3/8/8/8/8/8/4P3/4K3 w - -\n8/8/8/8/8/8/4P3/8 w - -\n");
    sandbox
        .refuses("match chess random random --openings kingless.epd", &["kingless.epd:2:", "king"]);
    assert!(!sandbox.path("logs").exists());
}

#[test]
fn each_record_is_right_by_itself_when_one_engine_wins_both_games() {
    let sandbox = sandbox(FILE);
    let report = sandbox.json("run t.toml --set limit.depth=4");
    assert_eq!(report["pairings"][0]["pentanomial"], json!([0, 0, 0, 0, 3]));
    assert_eq!(
        (&report["format"], &report["complete"], &report["games"]),
        (&json!(1), &json!(true), &json!(6))
    );
    let (games, ggf) = (sandbox.games("logs/t"), sandbox.ok("export logs/t --format ggf"));
    assert_eq!(ggf.lines().count(), 6);
    for (index, (game, ggf)) in games.iter().zip(ggf.lines()).enumerate() {
        let (players, score) =
            if index % 2 == 0 { (["cut", "random"], 1.0) } else { (["random", "cut"], 0.0) };
        assert_eq!((&game["pair"], &game["game"]), (&json!(index / 2), &json!(index % 2)));
        assert_eq!((&game["players"], &game["score"]), (&json!(players), &json!(score)));
        assert_eq!(game["margin"].as_f64().unwrap() > 0.0, score == 1.0);
        assert_eq!(game["opening"], games[index ^ 1]["opening"]);
        assert!(
            ggf.contains(&format!("PB[{}]", players[0]))
                && ggf.contains(["RE[+", "RE[-"][index % 2]),
            "{ggf}"
        );
    }
    let figures = &serde_json::from_str::<serde_json::Value>(
        sandbox.ok("export logs/t --pair 1 --figures").lines().nth(1).unwrap(),
    )
    .unwrap()["figures"][0];
    assert!(
        figures["depth"] == 4
            && figures["nodes"].as_u64() > Some(4)
            && figures["score"].is_f64()
            && figures["seconds"].is_f64()
    );
    sandbox.refuses("export logs/t --format pgn", &["jsonl, csv, ggf"]);
    sandbox.refuses("export logs/t --pair 3", &["no pair 3"]);
}

#[test]
fn odd_names_stay_text_in_every_output() {
    let names = ["<b>\"a\"]</script>\\", "=1+1", "../x"];
    // GGF cannot escape a bracket, so it gets a stand-in.
    for (game, format, written) in
        [("othello", "ggf", "<b>\"a\"_</script>_"), ("chess", "pgn", names[0])]
    {
        let engines: String = names
            .iter()
            .map(|name| format!("[[engine]]\nbot = 'random'\nname = '{name}'\n"))
            .collect();
        let sandbox = Sandbox::with(&format!(
            "name = '../x'\ngame.kind = '{game}'\nschedule.pairs = 1\n{engines}"
        ));
        sandbox.ok("run t.toml");
        let folder = "logs/_.._x";
        let page = sandbox.read(&format!("{folder}/report.html"));
        assert!(!page.contains("<b>\"a") && !page.contains("</script>\\"));
        assert_eq!(sandbox.games(folder)[0]["players"], json!(names[..2]));

        let csv = sandbox.ok(&format!("export {folder} --format csv"));
        let first = csv::Reader::from_reader(csv.as_bytes()).records().next().unwrap().unwrap();
        assert_eq!([&first[2], &first[3]], [names[0], "'=1+1"]);

        sandbox.write(
            &format!("games.{format}"),
            sandbox.ok(&format!("export {folder} --format {format}")),
        );
        let rated = sandbox.json(&format!("rate games.{format}"));
        assert_eq!(
            (&rated["games"], &rated["pairings"][0]["engines"]),
            (&json!(6), &json!([written, names[1]]))
        );
    }
}

#[test]
fn a_match_needs_no_file_and_a_gauntlet_plays_only_its_challenges() {
    let sandbox = sandbox(FILE);
    let command = "match othello probcut:t=1.2,s=3 random random --depth 1 --pairs 2";
    let report = sandbox.json(&format!("{command} --set schedule.against=['random']"));
    let pairings: Vec<_> =
        report["pairings"].as_array().unwrap().iter().map(|it| &it["engines"]).collect();
    assert_eq!(pairings, [&json!(["probcut:t=1.2,s=3", "random"]), &json!(["random-2", "random"])]);
    assert_eq!(sandbox.json(command)["games"], 12);
    let named = sandbox.run(&format!("{command} --set name=mine"));
    named.expect(0, &["nothing is left to play", "`name` is not used"]);
    sandbox.refuses("match othello probcut:t random", &["NAME=VALUE"]);
    sandbox.refuses("match othello mcp random", &["did you mean `mpc`"]);
    sandbox
        .refuses("run probcot", &["no file or bundled tournament is named probcot", "`probcut`"]);
    assert!(sandbox.ok("perft othello 6").ends_with(" 8200\n"));
}

#[test]
fn init_copies_the_bundled_files_and_overwrites_none() {
    let sandbox = Sandbox::new();
    sandbox.write("tournaments/tune-t.toml", "mine");
    sandbox.run("init").expect(0, &["kept", "tune-t.toml"]);
    assert_eq!(sandbox.read("tournaments/tune-t.toml"), "mine");
    let copy = "configs/chess/stockfish.toml";
    assert_eq!(sandbox.read(copy), std::fs::read_to_string(project(copy)).unwrap());
}

#[test]
#[ignore = "needs the outside engines that some of them name"]
fn every_bundled_tournament_passes_its_check() {
    let sandbox = Sandbox::new();
    for tournament in sandbox.json("list")["tournaments"].as_array().unwrap() {
        assert_ne!(tournament["about"], "");
        let checked =
            Outcome::of(sandbox.command("check").arg(tournament["name"].as_str().unwrap()));
        assert!(checked.expect(0, &[]).out.contains("ok: "));
    }
}
