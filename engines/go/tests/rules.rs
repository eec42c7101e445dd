//! The rules, against a plain implementation and against known positions.

use std::collections::BTreeSet;
use std::sync::Arc;

use joust_core::erased::{Board, GameKind, Rules};
use joust_core::{Effort, Limit, Options, Phase, Seed, Turn, Value, conformance};
use rand::seq::IndexedRandom;

fn settings(text: &str) -> Options {
    let pairs = text.split_whitespace().map(|pair| pair.split_once('=').expect("NAME=VALUE"));
    pairs.map(|(name, value)| (name, Value::Text(value.to_owned()))).collect()
}

fn rules(text: &str) -> Arc<dyn Rules> {
    GameKind::from(joust_go::package()).configure(&settings(text)).unwrap()
}

fn after<'a>(rules: &'a dyn Rules, start: Option<&str>, moves: &str) -> Box<dyn Board + 'a> {
    let mut board = rules.board(start).unwrap();
    moves.split_whitespace().for_each(|mv| drop(board.play(mv, Effort::Unknown).unwrap()));
    board
}

fn refusal(board: &mut dyn Board, mv: &str) -> String {
    board.play(mv, Effort::Unknown).unwrap_err().to_string()
}

/// Go on an array of `X`, `O` and `.`, row by row from the top, with every position kept.
struct Plain {
    size: usize,
    ko: &'static str,
    suicide: bool,
    history: Vec<Vec<u8>>,
}

impl Plain {
    /// The points joined to one through its own kind, and the kinds that they touch.
    fn region(&self, cells: &[u8], from: usize) -> (BTreeSet<usize>, BTreeSet<u8>) {
        let (mut region, mut border, mut open) = (BTreeSet::new(), BTreeSet::new(), vec![from]);
        while let Some(at) = open.pop() {
            if cells[at] != cells[from] {
                border.insert(cells[at]);
            } else if region.insert(at) {
                open.extend(self.neighbours(at));
            }
        }
        (region, border)
    }

    fn neighbours(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (size, row, column) = (self.size, at / self.size, at % self.size);
        let steps = [(row + 1, column), (row, column + 1)];
        let back = [(row.wrapping_sub(1), column), (row, column.wrapping_sub(1))];
        let inside = steps.into_iter().chain(back).filter(move |it| it.0.max(it.1) < size);
        inside.map(move |(row, column)| row * size + column)
    }

    fn capture(&self, cells: &mut [u8], at: usize) -> usize {
        let (string, border) = self.region(cells, at);
        if border.contains(&b'.') {
            return 0;
        }
        string.iter().for_each(|&stone| cells[stone] = b'.');
        string.len()
    }

    fn after(&self, at: usize) -> Option<Vec<u8>> {
        let played = self.history.len() - 1;
        let mut cells = Some(self.history[played].clone()).filter(|it| it[at] == b'.')?;
        cells[at] = b"XO"[played % 2];
        for beside in self.neighbours(at) {
            if cells[beside] == b"OX"[played % 2] {
                self.capture(&mut cells, beside);
            }
        }
        let lost = self.capture(&mut cells, at);
        let mut earlier = self.history.iter().rev();
        let repeats = match self.ko {
            "simple" => earlier.nth(1) == Some(&cells),
            "situational" => earlier.skip(1).step_by(2).any(|it| *it == cells),
            _ => earlier.any(|it| *it == cells),
        };
        (!repeats && (lost == 0 || (lost > 1 && self.suicide))).then_some(cells)
    }

    fn name(&self, at: usize) -> String {
        let column = char::from(b"ABCDEFGHJKLMNOPQRST"[at % self.size]);
        format!("{column}{}", self.size - at / self.size)
    }

    fn balance(&self) -> f64 {
        let cells = self.history.last().unwrap();
        let owner = |at: usize| match (cells[at], &Vec::from_iter(self.region(cells, at).1)[..]) {
            (b'X', _) | (b'.', b"X") => 1.0,
            (b'O', _) | (b'.', b"O") => -1.0,
            _ => 0.0,
        };
        (0..cells.len()).map(owner).sum()
    }
}

#[test]
fn random_games_agree_with_a_plain_implementation() {
    let kos = ["simple", "positional", "situational"];
    for number in 0..26 {
        let size = if number < 24 { 5 + number / 18 } else { 10 };
        let (ko, suicide) = (kos[number % 3], number % 2 == 0);
        let rules = rules(&format!("size={size} ko={ko} suicide={suicide} max_moves=200"));
        let mut plain = Plain { size, ko, suicide, history: vec![vec![b'.'; size * size]] };
        let (mut board, mut generator) =
            (after(&*rules, None, ""), Seed(number as u64).generator());
        while let Turn::Seat(_) = board.turn() {
            let stones = (0..size * size).filter_map(|at| Some((plain.name(at), plain.after(at)?)));
            let pass = ("pass".to_owned(), plain.history.last().unwrap().clone());
            let moves: Vec<_> = stones.chain([pass]).collect();
            let names: BTreeSet<String> = moves.iter().map(|it| it.0.clone()).collect();
            assert_eq!(BTreeSet::from_iter(board.legal_moves()), names, "{}", board.position());
            let (name, cells) = moves.choose(&mut generator).unwrap();
            board.play(name, Effort::Unknown).unwrap();
            assert!(board.position().replace('/', "").as_bytes().starts_with(cells));
            plain.history.push(cells.clone());
        }
        let Turn::Over(outcome) = board.turn() else { unreachable!() };
        assert_eq!(outcome.margin, Some(plain.balance() - 7.5));
    }
}

#[test]
fn go_conforms() {
    for text in ["size=5 ko=simple suicide=true", "size=7 handicap=3 komi=0 max_moves=120"] {
        conformance::check(joust_go::package(), &settings(text), Limit::nodes(30));
    }
}

#[test]
fn a_refusal_names_the_rule_broken() {
    let (strict, lax) = (rules("size=5"), rules("size=5 suicide=true"));
    let corners = Some("...O./....O/O..../XO.../.O... black");
    for (mv, rule) in [
        ("A1", "suicide of several stones"),
        ("E5", "suicide of a single stone"),
        ("B1", "occupied"),
        ("F1", "off the board"),
        ("I1", "not a move"),
    ] {
        assert!(refusal(&mut *after(&*strict, corners, ""), mv).contains(rule), "{mv}");
    }
    assert_eq!(after(&*lax, corners, "A1").position(), "...O./....O/O..../.O.../.O... white");

    let ko = Some("...../...../...../XO.../.XO.. white");
    assert!(refusal(&mut *after(&*strict, ko, "A1"), "B1").contains("retakes a ko"));
    after(&*strict, ko, "A1 E5 E3 B1");
}

#[test]
fn the_three_ko_rules_differ_on_sending_two_and_returning_one() {
    // Black adds a stone, White takes the two, and Black takes one back: the same stones, with
    // the other player to move. With a pass of White's first, the same player is to move too.
    let repeats = |ko: &str, first_mover: &str, moves: &str| {
        let rules = rules(&format!("size=5 ko={ko}"));
        let start = format!("...../...../...../OOXX./.X.X. {first_mover}");
        let played = after(&*rules, Some(&start), moves).play("B1", Effort::Unknown);
        played
            .map_err(|error| assert!(error.to_string().contains(&format!("{ko} superko"))))
            .is_err()
    };
    let kos = ["simple", "positional", "situational"];
    assert_eq!(kos.map(|ko| repeats(ko, "black", "A1 C1")), [false, true, false]);
    assert_eq!(kos.map(|ko| repeats(ko, "white", "pass A1 C1")), [false, true, true]);
}

#[test]
fn handicap_stones_stand_where_gtp_puts_them() {
    let stones = |text| {
        let rules = rules(text);
        let board = after(&*rules, None, "");
        assert_eq!(board.turn(), Turn::Seat(1));
        board.stones().unwrap().into_iter().map(|it| it.1).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(stones("size=19 handicap=3"), "D4 D16 Q16");
    assert_eq!(stones("size=19 handicap=6"), "D4 Q4 D10 Q10 D16 Q16");
    assert_eq!(stones("size=9 handicap=5"), "C3 G3 E5 C7 G7");
    for text in ["handicap=1", "size=6 handicap=2", "size=8 handicap=5", "size=4", "size=20"] {
        assert!(GameKind::from(joust_go::package()).configure(&settings(text)).is_err(), "{text}");
    }
}

#[test]
fn two_passes_stop_play_and_two_more_end_it() {
    let (rules, start) = (rules("size=5 komi=0.5"), Some("..XO./O.XO./O.XO./..XO./..XO. black"));
    let mut board = after(&*rules, start, "pass pass");
    assert_eq!(board.phase(), Phase::Agreement);
    let count = board.settle(&["a3".to_owned()]).unwrap();
    assert_eq!((count.answer.join(" "), count.outcome.margin), ("A3 A4".to_owned(), Some(4.5)));
    assert_eq!(board.settle(&["A1".to_owned()]), None);
    board.play("pass", Effort::Unknown).unwrap();
    assert_eq!(board.phase(), Phase::Cleanup);
    board.play("pass", Effort::Unknown).unwrap();
    let Turn::Over(outcome) = board.turn() else { panic!("four passes end the game") };
    assert_eq!((outcome.margin, outcome.reason), (Some(-7.5), "counted after playing on"));
}

#[test]
fn a_game_is_counted_at_its_move_limit() {
    let rules = rules("size=5 komi=0 max_moves=3");
    let Turn::Over(outcome) = after(&*rules, None, "A1 C3 E5").turn() else { panic!("not over") };
    assert_eq!((outcome.margin, outcome.reason), (Some(1.0), "counted at the move limit"));
}
