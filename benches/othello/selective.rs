//! What EndCut makes of four more empty squares, in the time of an exact solve.

use joust_core::Game;
use joust_othello::Othello;
use serde_json::Value;

use crate::solve;
use crate::support::Sandbox;

const POSITIONS: usize = 200;
const FURTHER: usize = 4;
const GOALS: [&str; 4] = [
    "--confidence 0.87",
    "--wld --confidence 0.95",
    "--wld --confidence 0.97",
    "--wld --confidence 0.98",
];

pub(crate) fn beyond(empties: usize) {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("match othello mpc full-width --depth 4 --pairs {POSITIONS} --out games"));
    let games = sandbox.games("games");
    for (name, empties) in [("near.obf", empties), ("far.obf", empties + FURTHER)] {
        let first_of_pair = games.iter().step_by(2);
        let boards: Vec<String> = first_of_pair.filter_map(|game| board(game, empties)).collect();
        sandbox.write(name, boards.join("\n"));
    }
    let solve = |arguments: &str| solve(&sandbox, &format!("--table-mb 64 {arguments}"));

    let (rows, budget) = solve("near.obf");
    println!("{} positions with {empties} empties, exact: {budget:.1} s of CPU", rows.len());
    let (truth, seconds) = solve("far.obf --wld");
    println!("{} with {}, outcome proved: {seconds:.1} s", truth.len(), empties + FURTHER);
    for goal in GOALS {
        let (rows, seconds) = solve(&format!("far.obf {goal}"));
        let right =
            rows.iter().zip(&truth).filter(|(row, truth)| row["outcome"] == truth["outcome"]);
        let share = 100.0 * seconds / budget;
        println!("  {goal}: {} outcomes right, in {share:.0}% of the exact time", right.count());
    }
}

/// The position with so many empty squares, if the game got that far.
fn board(game: &Value, empties: usize) -> Option<String> {
    let moves = ["opening", "moves"].into_iter().flat_map(|part| game[part].as_array().unwrap());
    let (mut position, mut left) = (Othello.start(None).unwrap(), 60);
    for mv in moves.map(|mv| mv.as_str().unwrap()) {
        if left == empties {
            return Some(position.to_string());
        }
        Othello.play(&mut position, mv.parse().unwrap()).unwrap();
        left -= usize::from(mv != "pass");
    }
    None
}
