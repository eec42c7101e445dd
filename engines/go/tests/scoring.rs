//! Territory and compensation, against model-labelled positions and a plain algorithm.

use joust_core::erased::{Board, GameKind};
use joust_core::{Effort, Opening, Options, Phase, Seed, Turn, Value};
use rand::seq::IndexedRandom;

fn options(settings: &str) -> Options {
    let pairs = settings.split(' ').map(|setting| setting.split_once('=').unwrap());
    pairs.map(|(name, value)| (name, Value::Text(value.to_owned()))).collect()
}

/// Black's margin after some moves, with these stones agreed to be dead unless the game is over.
fn margin(settings: &str, start: Option<&str>, moves: &str, dead: &str) -> f64 {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let rules = GameKind::from(joust_go::package()).configure(&options(settings)).unwrap();
    let board =
        rules.open(&Opening { start: start.map(str::to_owned), moves: words(moves) }).unwrap();
    match board.turn() {
        Turn::Over(outcome) => outcome.margin.unwrap(),
        Turn::Seat(_) => board.settle(&words(dead)).unwrap().outcome.margin.unwrap(),
    }
}

#[test]
fn white_is_compensated_for_a_handicap_from_a_setting_or_a_book() {
    let book = "........./........./..X...X../........./........./........./..X....../........./......... white";
    for (rules, points) in [
        ("compensation=none", 0.0),
        ("compensation=n", 3.0),
        ("compensation=n-1", 2.0),
        ("rules=chinese", 3.0),
        ("rules=AGA", 2.0),
        ("rules=tromp-taylor", 0.0),
        ("rules=chinese compensation=none", 0.0),
        // Three stones are not territory.
        ("rules=japanese", 3.0),
    ] {
        let handicap = format!("komi=0 handicap=3 {rules}");
        assert_eq!(margin(&handicap, None, "pass pass", ""), 81.0 - points, "{rules}");
        let plain = format!("komi=0 {rules}");
        assert_eq!(margin(&plain, Some(book), "pass pass", ""), 81.0 - points, "{rules}");
    }
    assert_eq!(margin("komi=0 rules=chinese", None, "E5 pass pass", ""), 81.0);
}

#[test]
fn playing_on_to_capture_costs_no_territory() {
    // Black has ten points and two prisoners, and White five points.
    let (rules, start) = ("size=5 komi=0 rules=japanese", "..XO./O.XO./O.XO./..XO./..XO. black");
    assert_eq!(margin(rules, Some(start), "pass pass", "A3"), 7.0);
    let capture = "A5 pass B4 pass B3 pass A2 pass pass";
    assert_eq!(margin(rules, Some(start), &format!("pass pass {capture}"), ""), 7.0);
    assert_eq!(margin(rules, Some(start), capture, ""), 3.0);
}

#[test]
fn the_eyes_of_a_seki_are_area_but_not_territory() {
    // Along the top each side has one eye, and they share C9. D1 to D3 are dame, left open.
    let seki = ".X.O.OX../XXXOOOX../OOOXXXX../..OX...../..OX...../..OX...../..O.X..../..O.X..../..O.X.... black";
    let count = |rules| margin(&format!("komi=0 rules={rules}"), Some(seki), "pass pass", "");
    let [black, white] = [6.0 + 15.0 + 12.0, 12.0];
    assert_eq!(count("japanese"), black - white);
    assert_eq!(count("chinese"), (black + 1.0 + 16.0) - (white + 1.0 + 14.0));
}

fn rows(board: &dyn Board) -> Vec<Vec<u8>> {
    let position = board.position();
    position.split(' ').next().unwrap().split('/').map(|row| row.bytes().collect()).collect()
}

fn stones(rows: &[Vec<u8>], colour: u8) -> f64 {
    rows.concat().iter().filter(|&&stone| stone == colour).count() as f64
}

/// The empty points from which no stone of this colour can be reached, if one of the other can.
fn out_of_reach(rows: &[Vec<u8>], colour: u8) -> f64 {
    let mut rows = rows.to_vec();
    let size = rows.len();
    for _ in 0..size * size {
        for (row, column) in (0..size * size).map(|point| (point / size, point % size)) {
            let near = [
                (row + 1, column),
                (row.wrapping_sub(1), column),
                (row, column + 1),
                (row, column.wrapping_sub(1)),
            ];
            let touches =
                near.iter().any(|&(r, c)| rows.get(r).and_then(|it| it.get(c)) == Some(&colour));
            if rows[row][column] == b'.' && touches {
                rows[row][column] = colour;
            }
        }
    }
    stones(&rows, b'.')
}

#[test]
fn territory_is_surrounded_points_and_prisoners_in_random_games() {
    let settings = options("size=5 komi=0.5 rules=japanese suicide=true");
    let rules = GameKind::from(joust_go::package()).configure(&settings).unwrap();
    let (mut generator, mut compared) = (Seed(5).generator(), 0);
    for _ in 0..300 {
        let (mut board, mut prisoners) = (rules.board(None).unwrap(), 0.0);
        while let (Turn::Seat(seat), Phase::Play) = (board.turn(), board.phase()) {
            let (mv, before) =
                (board.legal_moves().choose(&mut generator).unwrap().clone(), rows(&*board));
            board.play(&mv, Effort::Unknown).unwrap();
            let lost = |side: usize| {
                let colour = [b'X', b'O'][side];
                stones(&before, colour) + f64::from(seat == side && mv != "pass")
                    - stones(&rows(&*board), colour)
            };
            prisoners += lost(1) - lost(0);
        }
        let end = rows(&*board);
        let [black, white] = [b'O', b'X'].map(|enemy| out_of_reach(&end, enemy));
        // With a neutral point there may be a seki, which this count does not know.
        if black + white == stones(&end, b'.') {
            let counted = board.settle(&[]).unwrap().outcome.margin;
            assert_eq!(counted, Some(black - white + prisoners - 0.5), "{}", board.position());
            compared += 1;
        }
    }
    assert!(compared > 50, "{compared}");
}
