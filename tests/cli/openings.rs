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
