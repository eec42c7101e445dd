//! Where games begin: random moves, and built-in books that go on after their lines.

use std::collections::HashSet;

use serde_json::Value;

use crate::rules_program::with_rules;
use crate::support::Sandbox;

const RANDOM: &str = "engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]";

fn texts(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|mv| mv.as_str().unwrap().to_owned()).collect()
}

/// The start and the moves of each pair's opening, which both of its games must have.
fn openings(games: &[Value]) -> Vec<(Value, Vec<String>)> {
    let opening = |game: &Value| (game["start"].clone(), texts(&game["opening"]));
    let of_pair = |pair: &[Value]| {
        assert_eq!(opening(&pair[0]), opening(&pair[1]));
        opening(&pair[0])
    };
    games.chunks(2).map(of_pair).collect()
}

#[test]
fn random_moves_follow_the_books_line_in_every_game() {
    let games = ["othello", "chess", "chess:variant=chess960", "krk", "go", "bridge", "tictactoe"];
    for game in games {
        let sandbox = Sandbox::new();
        let command = format!("match {game} random random --pairs 6 --set referee.move_limit=4");
        sandbox.ok(&format!("{command} --out plain"));
        sandbox.ok(&format!("{command} --out varied --random-moves 3 --strict"));
        let [plain, varied] = ["plain", "varied"].map(|run| openings(&sandbox.games(run)));
        for ((start, line), (varied_start, varied_line)) in plain.iter().zip(&varied) {
            assert_eq!(start, varied_start, "{game}");
            assert_eq!(line[..], varied_line[..varied_line.len() - 3], "{game}");
        }
        let tails: HashSet<_> = varied.iter().map(|(_, line)| &line[line.len() - 3..]).collect();
        assert!(tails.len() >= 5, "{game}: {tails:?}");
    }
}

#[test]
fn random_moves_are_uniform_pinned_and_the_same_in_every_pairing() {
    let sandbox = Sandbox::new();
    sandbox.ok("match tictactoe random random random --pairs 1200 --random-moves 2 --out t");
    let games = sandbox.games("t");
    let all = openings(&games);
    let of_pairing = |names: [&str; 2]| -> Vec<String> {
        let pairs = games.iter().step_by(2).zip(&all);
        let own = pairs.filter(|(game, _)| texts(&game["players"]) == names);
        own.map(|(_, (_, line))| line.join(" ")).collect()
    };
    let lines = of_pairing(["random", "random-2"]);
    assert!(lines == of_pairing(["random-2", "random-3"]));
    // Stored runs go on alike only while these stay as they are.
    assert_eq!(lines[..3], ["c1 a3", "d4 c3", "d3 a1"]);
    let distinct: HashSet<&String> = lines.iter().collect();
    // Each of the 240 lines is expected 5 times. Chi-squared is above 312 once in a thousand times.
    let count = |line: &String| lines.iter().filter(|other| *other == line).count() as f64;
    let chi_squared: f64 =
        distinct.iter().map(|line| count(line).powi(2) / 5.0).sum::<f64>() - 1200.0;
    assert!(chi_squared < 312.0, "{chi_squared}");
}

#[test]
fn random_moves_never_end_the_game() {
    let sandbox = Sandbox::new();
    sandbox.ok("match tictactoe random random --pairs 100 --random-moves 11 --out t --strict");
    for game in sandbox.games("t") {
        assert_eq!(texts(&game["opening"]).len(), 11);
        assert!(!texts(&game["moves"]).is_empty(), "{game}");
    }
    sandbox.refuses(
        "match tictactoe random random --random-moves 16",
        &["16 random moves", "most 15"],
    );
}

#[test]
fn a_rules_program_gets_random_moves_and_fewer_where_its_game_is_too_short() {
    let rest = format!("schedule.pairs = 40\nopenings.random_moves = 3\n{RANDOM}");
    let sandbox = with_rules("nim", &rest);
    sandbox.ok("run t.toml --strict");
    let games = sandbox.games("logs/t");
    let lines: HashSet<_> = openings(&games).into_iter().map(|(_, line)| line).collect();
    assert!(lines.len() > 15 && lines.iter().all(|line| line.len() == 3), "{lines:?}");
    for game in &games {
        let moves = [texts(&game["opening"]), texts(&game["moves"])].concat();
        assert_eq!(moves.iter().map(|mv| mv.parse::<u32>().unwrap()).sum::<u32>(), 10);
    }
    sandbox.ok("run t.toml --out wide --concurrency 3");
    assert_eq!(sandbox.games("wide"), games);
    sandbox.refuses("run t.toml --set openings.random_moves=2", &["random_moves was 3, is now 2"]);

    sandbox.write("heaps.txt", "2\n20\n");
    let short = "run t.toml --out short --set openings.file=heaps.txt";
    sandbox.run(short).expect(0, &["fewer than 3 random moves"]);
    for (heap, line) in openings(&sandbox.games("short")) {
        assert_eq!(line.len(), if heap == "2" { 1 } else { 3 });
    }
}

#[test]
fn exports_group_random_starts_as_the_run_does() {
    let steady = "engine = [{ name = 'a', command = ['sh', 'bot.sh'] }, { name = 'b', command = ['sh', 'bot.sh'] }]";
    let sandbox =
        with_rules("nim", &format!("schedule.pairs = 60\nopenings.random_moves = 2\n{steady}"));
    let run = sandbox.json("run t.toml");
    let distinct: HashSet<_> = openings(&sandbox.games("logs/t")).into_iter().collect();
    assert_eq!(distinct.len(), 3 * 3);
    let store = rusqlite::Connection::open(sandbox.path("logs/t/games.sqlite")).unwrap();
    let query = "SELECT count(DISTINCT opening_hash) FROM pairs";
    assert_eq!(store.query_row(query, [], |row| row.get(0)), Ok(9));
    for format in ["jsonl", "csv"] {
        let file = format!("games.{format}");
        sandbox.write(&file, sandbox.ok(&format!("export logs/t --format {format}")));
        assert_eq!(sandbox.json(&format!("rate {file}"))["pairings"], run["pairings"], "{format}");
    }
}

/// A match whose games end after one move, as only their openings matter.
fn brief_match(game: &str, rest: &str) -> String {
    format!("match {game} random random --set referee.move_limit=1 {rest}")
}

fn othello_lines() -> HashSet<String> {
    include_str!("../../engines/othello/data/book.txt").lines().map(str::to_owned).collect()
}

fn transcripts(games: &[Value]) -> Vec<String> {
    openings(games).into_iter().map(|(_, line)| line.concat()).collect()
}

#[test]
fn a_built_in_book_goes_on_after_its_lines_with_openings_that_follow_from_the_seed() {
    for (game, lines) in [("othello", 1000), ("chess", 406), ("chess:variant=chess960", 960)] {
        let sandbox = Sandbox::new();
        let play = |out: &str, rest: String| {
            sandbox.ok(&brief_match(game, &format!("--out {out} {rest}")));
            openings(&sandbox.games(out))
        };
        let all = play("all", format!("--pairs {}", lines + 40));
        assert_eq!(all.iter().collect::<HashSet<_>>().len(), lines + 40, "{game}");
        let length = all[0].1.len();
        assert_eq!(all.iter().position(|(_, line)| line.len() != length), Some(lines), "{game}");
        let from = |start: usize| format!("--pairs 20 --set openings.start={}", start + 1);
        assert_eq!(play("across", from(lines - 5)), all[lines - 5..lines + 15], "{game}");
        assert_eq!(play("beyond", from(lines + 20)), all[lines + 20..], "{game}");
        let other = play("other", from(lines) + " --seed 2");
        assert!(other.iter().all(|opening| !all.contains(opening)), "{game}");
    }
}

#[test]
fn a_book_that_is_cut_short_or_comes_from_a_file_starts_again() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "f5d6\nf5f6\n");
    for (out, book) in [("file", "--openings book.txt"), ("cut", "--set openings.plies=1")] {
        sandbox.ok(&brief_match("othello", &format!("--pairs 12 --out {out} {book}")));
        let lines = transcripts(&sandbox.games(out));
        assert_eq!(lines[..8], lines[4..], "{book}");
    }
}

#[test]
fn a_league_plays_the_lines_before_generated_openings() {
    let rest = "schedule = { format = 'league', precision = 1, pairs = 1020 }";
    let sandbox = Sandbox::with(&format!("game.kind = 'othello'\n{rest}\n{RANDOM}"));
    sandbox.ok("run t.toml");
    let lines = transcripts(&sandbox.games("logs/t"));
    assert!(HashSet::from_iter(lines[..1000].iter().cloned()) == othello_lines());
    assert_eq!(lines.iter().collect::<HashSet<_>>().len(), 1020);
}

const TUNING: &str = "game.kind = 'othello'\nlimit.depth = 1\nreferee.move_limit = 1
    tune = { against = 'random', options.t.values = [1, 2], confirmation_pairs = 20 }
    engine = [{ bot = 'probcut', options.table_mb = 1 }, { bot = 'random' }]";

/// The openings of a tuning's search, and those of its checks.
fn by_stage(sandbox: &Sandbox) -> [HashSet<String>; 2] {
    let (checks, search): (Vec<Value>, Vec<Value>) = sandbox
        .games("logs/t")
        .into_iter()
        .partition(|game| game["players"].to_string().contains("(tuned"));
    [search, checks].map(|games| transcripts(&games).into_iter().collect())
}

#[test]
fn a_tuner_holds_back_a_stream_of_its_own() {
    let sandbox = Sandbox::with(TUNING);
    sandbox.ok("run t.toml --set schedule.pairs=1030");
    let [search, checks] = by_stage(&sandbox);
    assert_eq!((search.len(), checks.len()), (1030, 20));
    assert!(search.is_disjoint(&checks) && search.is_superset(&othello_lines()));
}

#[test]
fn a_tuner_holds_back_lines_of_a_book_file_and_varies_their_random_moves() {
    let sandbox = Sandbox::with(TUNING);
    sandbox.write("book.txt", "f5d6\nf5f6\n");
    let book = "--set openings.file=book.txt --set openings.random_moves=6";
    sandbox.ok(&format!("run t.toml --set schedule.pairs=20 {book}"));
    let stages = by_stage(&sandbox);
    let [search, checks] =
        stages.each_ref().map(|all| all.iter().map(|it| &it[..4]).collect::<HashSet<_>>());
    assert!(search.len() == 1 && search.is_disjoint(&checks), "{stages:?}");
    assert_eq!(stages.map(|all| all.len()), [20, 20]);
}

/// A file of the built-in lines is stored as the releases stored the book itself, with no generator.
#[test]
fn a_run_that_went_round_the_book_keeps_its_games_and_goes_on() {
    let book = include_str!("../../engines/othello/data/book.txt");
    let sandbox = Sandbox::with(TUNING);
    sandbox.write("book.txt", book);
    let old = sandbox.json(&brief_match("othello", "--pairs 1010 --openings book.txt"));
    let folder = format!("logs/{}", old["name"].as_str().unwrap());
    let stored = sandbox.games(&folder);
    sandbox.ok(&brief_match("othello", "--pairs 1030"));
    let games = sandbox.games(&folder);
    assert!(games[..stored.len()] == stored);
    assert_eq!(transcripts(&games).iter().collect::<HashSet<_>>().len(), 1020);

    sandbox.ok("run t.toml --set schedule.pairs=10 --set openings.file=book.txt");
    sandbox.ok("run t.toml --set schedule.pairs=1010");
    let [search, checks] = by_stage(&sandbox);
    assert_eq!((search.len(), checks.len()), (980, 20));
    assert!(&search | &checks == othello_lines());
}

#[test]
fn a_run_does_not_go_on_with_another_generator() {
    let sandbox = Sandbox::new();
    sandbox.ok(&brief_match("othello", "--pairs 1 --out t"));
    let store = rusqlite::Connection::open(sandbox.path("t/games.sqlite")).unwrap();
    let change = "UPDATE run SET definition = json_replace(definition, '$.openings.generator', 2)";
    store.execute(change, []).unwrap();
    drop(store);
    sandbox.refuses(&brief_match("othello", "--pairs 2 --out t"), &["generator was 2, is now 1"]);
}

#[test]
fn the_books_that_joust_makes_can_be_played_and_do_not_depend_on_the_threads() {
    let books = [
        ("chess", "chess --depth 3 --plies 6", "book.txt"),
        ("chess:variant=chess960", "chess --depth 3 --plies 6 --variant chess960", "book.txt"),
        (
            "go:size=7,komi=5.5",
            "go --size 7 --komi 5.5 --plies 6 --playouts 30 --margin 5",
            "book.sgf",
        ),
    ];
    for (game, tool, file) in books {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("openings {tool} --count 12 --threads 1 --out {file}"));
        sandbox.ok(&format!("openings {tool} --count 12 --threads 3 --out again"));
        assert_eq!(sandbox.read(file), sandbox.read("again"), "{game}");
        sandbox.ok(&brief_match(game, &format!("--pairs 12 --openings {file} --out t --strict")));
        let played: HashSet<_> = openings(&sandbox.games("t")).into_iter().collect();
        assert!(played.len() == 12 && played.iter().all(|(_, line)| line.len() == 6), "{game}");
    }
    // Of the 9 inner points of the smallest board, 3 differ under symmetry.
    let single = "openings go --size 5 --plies 1 --playouts 10 --margin 100 --count 7";
    Sandbox::new().refuses(single, &["only 3 such openings"]);
}

/// Stored runs of Go go on alike only while its dealer stays as it is.
#[test]
fn the_openings_of_go_are_those_of_the_releases() {
    let sandbox = Sandbox::new();
    sandbox.ok(&brief_match("go", "--pairs 3 --out t"));
    assert_eq!(transcripts(&sandbox.games("t")), ["C7C6F4", "F5C5E5", "G3G5F3"]);
}
