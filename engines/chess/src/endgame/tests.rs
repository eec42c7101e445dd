//! The solver against whole boards, published figures and Syzygy's tables.

use std::sync::LazyLock;

use cozy_chess::{BitBoard, Board, Color};
use joust_core::Seed;
use rand::seq::IndexedRandom;

use super::horizon::horizons;
use super::material::Material;
use super::placement::Placement;
use super::solver::{Tablebase, winner};
use super::wins::Wins;
use crate::moves::legal_from;

/// The plies of the longest mate with either side to move, as the engine Texel lists them.
const LONGEST: [(&str, Option<u8>); 24] = [
    ("KQKR", Some(70)),
    ("KBNK", Some(66)),
    ("KRKB", Some(58)),
    ("KRKN", Some(80)),
    ("KRK", Some(32)),
    ("KQK", Some(20)),
    ("KBK", None),
    ("KNK", None),
    ("KQQK", Some(20)),
    ("KQRK", Some(32)),
    ("KQBK", Some(20)),
    ("KQNK", Some(20)),
    ("KRRK", Some(32)),
    ("KRBK", Some(32)),
    ("KRNK", Some(32)),
    ("KBBK", Some(38)),
    ("KNNK", Some(1)),
    ("KQKQ", Some(25)),
    ("KQKB", Some(34)),
    ("KQKN", Some(42)),
    ("KRKR", Some(38)),
    ("KBKB", Some(1)),
    ("KBKN", Some(1)),
    ("KNKN", Some(1)),
];

fn successors(board: &Board) -> Vec<Board> {
    legal_from(board, BitBoard::FULL).iter().map(|mv| mv.apply(board).unwrap()).collect()
}

fn plies(table: &Tablebase, board: &Board) -> Option<u8> {
    table.plies(Placement::of(board).unwrap(), board.side_to_move())
}

/// Every `stride`th class, each in one of its images.
fn boards(material: Material, stride: usize) -> impl Iterator<Item = Board> {
    Color::ALL.into_iter().flat_map(move |mover| {
        let classes = Placement::classes(material, mover).step_by(stride).enumerate();
        classes.map(move |(count, (_, placement))| placement.image(count).board(mover))
    })
}

fn solved(name: &str) -> Tablebase {
    let table = Tablebase::solve(name.parse().unwrap());
    let longest = Color::ALL.into_iter().flat_map(|mover| {
        let (table, classes) = (&table, Placement::classes(table.material, mover));
        classes.filter_map(move |(_, placement)| table.plies(placement, mover))
    });
    assert!(LONGEST.contains(&(name, longest.max())), "{name}");
    table
}

/// Both sides win in the first, and the second has twins.
#[test]
fn distances_obey_the_minimax_rule_on_whole_boards() {
    for table in ["KQKR", "KBBK"].map(solved) {
        for board in boards(table.material, 61) {
            let next: Vec<_> = successors(&board).iter().map(|it| plies(&table, it)).collect();
            let expected = match next.iter().flatten().filter(|it| it.is_multiple_of(2)).min() {
                Some(quickest) => Some(quickest + 1),
                None if next.is_empty() => (!board.checkers().is_empty()).then_some(0),
                None if next.contains(&None) => None,
                None => next.iter().flatten().max().map(|slowest| slowest + 1),
            };
            assert_eq!(plies(&table, &board), expected, "{board}");
        }
    }
}

#[cfg(any(target_arch = "x86_64", target_vendor = "apple"))]
fn compare_with_syzygy(endings: &[(&str, Option<u8>)], stride: usize) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/chess/syzygy");
    let syzygy = crate::syzygy::open(&[folder.into()]).unwrap();
    for (name, _) in endings {
        let table = solved(name);
        for board in boards(table.material, stride) {
            let found = plies(&table, &board).map(|it| winner(board.side_to_move(), it));
            let expected = syzygy.probe(&crate::fen::write(&board)).unwrap().winner_without_limit;
            assert_eq!(found.map(crate::position::side), expected, "{board}");
        }
    }
}

#[cfg(any(target_arch = "x86_64", target_vendor = "apple"))]
#[test]
#[ignore = "needs ../shared"]
fn a_sample_of_the_studied_endings_agrees_with_syzygy() {
    compare_with_syzygy(&LONGEST[..5], 53);
}

#[cfg(any(target_arch = "x86_64", target_vendor = "apple"))]
#[test]
#[ignore = "needs ../shared, and takes minutes"]
fn slow_every_position_of_every_ending_agrees_with_syzygy() {
    compare_with_syzygy(&LONGEST, 1);
}

/// Plain minimax on whole boards. Like the paper's, it sees where White has no win.
fn search(wins: &Wins, board: &Board, plies: u32, evaluation: &[f64]) -> f64 {
    let Some(class) = wins.find(board) else { return f64::INFINITY };
    let replies = successors(board);
    if plies == 0 || replies.is_empty() {
        return evaluation[class as usize];
    }
    let best = |reply: &Board| {
        let values =
            successors(reply).into_iter().map(|it| search(wins, &it, plies - 2, evaluation));
        values.fold(f64::INFINITY, f64::min)
    };
    1.0 + replies.iter().map(best).fold(f64::NEG_INFINITY, f64::max)
}

/// The smallest set of wins with captures that keep the win.
static KRKB: LazyLock<Wins> = LazyLock::new(|| Wins::solve("KRKB".parse().unwrap()));

#[test]
fn the_back_up_equals_a_forward_search() {
    let krk = Wins::solve(Material::KRK);
    for (wins, strides) in [(&krk, &[1, 251, 12_007][..]), (&KRKB, &[23, 1009])] {
        let noisy = wins.domain.corrupted(2.0, Seed(1));
        for (plies, &stride) in [2, 4, 6].into_iter().zip(strides) {
            let mut backed_up = noisy.clone();
            wins.domain.back_up(&mut backed_up, plies);
            for (id, placement) in wins.black_to_move().enumerate().step_by(stride) {
                let board = placement.image(id).board(Color::Black);
                let expected = search(wins, &board, plies, &noisy);
                assert_eq!(backed_up[id], expected, "{board}, {plies} plies");
            }
        }
    }
}

#[test]
fn the_horizon_is_where_games_with_random_best_moves_stand() {
    let (wins, generator) = (&*KRKB, &mut Seed(1).generator());
    // Mates, captures, and Black's and White's moves at plies 3 and 4.
    let mut sums = [0.0; 4];
    let starts: Vec<_> = wins.black_to_move().take(wins.domain.measured).step_by(5).collect();
    for start in &starts {
        let mut board = start.board(Color::Black);
        for ply in 0..4 {
            let mut next = successors(&board);
            next.retain(|it| wins.find(it).is_some());
            let distances = next.iter().map(|it| wins.moves_to_mate(it).unwrap());
            let Some(best) = (if ply % 2 == 0 { distances.max() } else { distances.min() }) else {
                sums[0] += 1.0;
                break;
            };
            sums[1] += f64::from(ply == 3 && board.occupied().len() == 3);
            if ply >= 2 {
                sums[ply] += next.len() as f64;
            }
            next.retain(|it| wins.moves_to_mate(it) == Some(best));
            board = next.choose(generator).unwrap().clone();
        }
    }
    let (horizon, games) = (horizons(wins).nth(1).unwrap(), starts.len() as f64);
    assert!((horizon.mated - sums[0] / games).abs() < 0.005, "{horizon:?}, {sums:?}");
    assert!((horizon.captured - sums[1] / (games - sums[0])).abs() < 0.015, "{horizon:?}");
    assert!((horizon.ratio - sums[3] / sums[2]).abs() < 0.05, "{horizon:?}, {sums:?}");
}

#[test]
fn krk_is_drawn_only_by_stalemate_or_the_loss_of_the_rook() {
    let wins = Wins::solve(Material::KRK);
    for board in boards(Material::KRK, 1) {
        let replies = successors(&board);
        let stalemate = replies.is_empty() && board.checkers().is_empty();
        let is_drawn = stalemate || replies.iter().any(|reply| reply.occupied().len() == 2);
        assert_eq!(wins.find(&board).is_none(), is_drawn, "{board}");
    }
}

#[test]
fn material_is_read_in_any_order_and_case() {
    for (text, name) in [("knbk", "KBNK"), ("KQvKR", "KQKR"), ("KKRQ", "KKQR"), ("KK", "KK")] {
        assert_eq!(text.parse::<Material>().unwrap().to_string(), name);
    }
    assert_eq!("KRK".parse::<Material>().unwrap(), Material::KRK);
}
