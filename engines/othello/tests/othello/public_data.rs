//! Public games and problems, from `shared/data/othello` beside the workspace.

use std::path::{Path, PathBuf};

use joust_core::{ToolKind, Turn};

use crate::{after, moves, read, rules, run};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/othello").join(name)
}

#[test]
#[ignore = "needs the WTHOR base in ../shared"]
fn every_wthor_game_replays_to_its_recorded_score() {
    let (rules, mut games, mut unfinished) = (rules(), 0, 0);
    for file in data("wthor").read_dir().unwrap() {
        for record in read("wthor", std::fs::read(file.unwrap().path()).unwrap()).unwrap() {
            games += 1;
            assert_eq!(record.moves[0].text, "f5");
            match after(&*rules, &moves(&record)).turn() {
                Turn::Over(outcome) => assert_eq!(outcome.margin, record.margin),
                Turn::Seat(_) => unfinished += 1,
            }
        }
    }
    assert_eq!((games, unfinished), (117_833, 433));
}

#[test]
#[ignore = "needs the XOT openings in ../shared"]
fn every_xot_opening_is_read() {
    let records = read("transcript", std::fs::read(data("xot-large.txt")).unwrap()).unwrap();
    assert_eq!(records.iter().filter(|record| record.moves.len() == 8).count(), 10_784);
}

#[test]
#[ignore = "needs the FForum problems in ../shared"]
fn fforum_1_to_39_get_the_exact_score_and_a_best_move() {
    check_fforum(0..39);
}

#[test]
#[ignore = "needs the FForum problems in ../shared"]
fn slow_fforum_40_to_49_get_the_exact_score_and_a_best_move() {
    check_fforum(39..49);
}

fn check_fforum(numbers: std::ops::Range<usize>) {
    let files = ["fforum-1-19.obf", "fforum-20-39.obf", "fforum-40-59.obf"];
    let text = files.map(|name| std::fs::read_to_string(data(name)).unwrap()).join("\n");
    let problems: Vec<&str> = text.lines().filter(|line| line.contains(';')).collect();
    let problems = &problems[numbers];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, problems.join("\n")).unwrap();
    let (_, rows) = run(ToolKind::Solve, "", &[file.path().to_owned()], 2).unwrap();
    assert_eq!(rows.len(), problems.len());
    for (row, problem) in rows.iter().zip(problems) {
        let answers = problem.split(';').filter_map(|answer| answer.trim().split_once(':'));
        let answers: Vec<(i64, String)> =
            answers.map(|(mv, score)| (score.parse().unwrap(), mv.to_lowercase())).collect();
        let found = (row["score"].as_i64().unwrap(), row["move"].as_str().unwrap().to_owned());
        assert!(answers.contains(&found) && found.0 == answers.iter().max().unwrap().0, "{row}");
    }
}
