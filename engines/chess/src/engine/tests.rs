//! The search and the evaluation against plain definitions.

use cozy_chess::{Board, BoardBuilder, Color, Piece, Square};
use joust_core::{Limit, Request, Seed};
use joust_search::alphabeta::{Cuts, Open, OpenEnded, Search, Table};
use rand::seq::IndexedRandom;

use super::domain::{Evaluator, Step};
use super::exchange::loses_material;
use super::weights::{self, Weights};

const MATE: i32 = 30_000;

fn steps(evaluator: Evaluator, board: &Board) -> Vec<Step> {
    let mut steps = Vec::new();
    evaluator.moves(board, &mut steps);
    steps
}

/// The boards of a random game of Chess960.
fn random_game(evaluator: Evaluator, seed: u64) -> Vec<Board> {
    let mut generator = Seed(seed).generator();
    let next = |board: &Board| {
        let step = *steps(evaluator, board).choose(&mut generator)?;
        Some(evaluator.play(board, step)).filter(|next| !evaluator.is_drawn(next))
    };
    std::iter::successors(Some(Board::chess960_startpos(seed as u32 * 97 % 960)), next).collect()
}

/// Alpha-beta as in a textbook, with no table, null windows or history. The last board of `line`
/// is searched. `depth` is `None` in quiescence.
fn plain(
    game: Evaluator,
    line: &mut Vec<Board>,
    depth: Option<u32>,
    mut alpha: i32,
    beta: i32,
) -> i32 {
    let (board, ply) = (line[line.len() - 1].clone(), line.len() - 1);
    let is_check = !board.checkers().is_empty();
    if ply > 0 && (line[1..ply].iter().any(|it| it.same_position(&board)) || game.is_drawn(&board))
    {
        return 0;
    }
    let depth = depth.and_then(|depth| (depth + u32::from(is_check && ply > 0)).checked_sub(1));
    let mut steps = steps(game, &board);
    if depth.is_none() && !is_check {
        alpha = alpha.max(game.evaluate(&board));
        steps.retain(|&step| game.urgency(&board, step) > 0);
    } else if steps.is_empty() {
        return if is_check { ply as i32 - MATE } else { 0 };
    }
    steps.sort_by_key(|&step| -i32::from(game.urgency(&board, step)));
    for step in steps {
        if alpha < beta {
            line.push(game.play(&board, step));
            alpha = alpha.max(-plain(game, line, depth, -beta, -alpha));
            line.pop();
        }
    }
    alpha
}

/// Deeper, the table can rightly answer with a deeper search of the same position.
#[test]
fn the_search_equals_plain_alpha_beta() {
    let weights = weights::load(None).unwrap();
    let (game, cuts, mut table) = (Evaluator(&weights), Cuts::none(), Table::new(1 << 16).unwrap());
    for (number, board) in (0..6).flat_map(|seed| random_game(game, seed)).step_by(7).enumerate() {
        let depth = 1 + number as u32 % 3;
        table.clear();
        let search =
            Search::new(Open::new(game), &mut table, &cuts, &Request::new(Limit::depth(depth)));
        let expected = plain(game, &mut vec![board.clone()], Some(depth), -MATE, MATE);
        assert_eq!(search.think_after(&[], &board).value, expected, "{board:#} at depth {depth}");
    }
}

#[test]
fn the_value_is_the_same_for_either_colour_and_either_wing() {
    let weights = weights::load(None).unwrap();
    let image = |board: &Board, swaps_colours: bool| {
        let colour = |colour: Color| if swaps_colours { !colour } else { colour };
        let mut image =
            BoardBuilder { side_to_move: colour(board.side_to_move()), ..BoardBuilder::empty() };
        for square in board.occupied() {
            let to = if swaps_colours { square.flip_rank() } else { square.flip_file() };
            *image.square_mut(to) = board.piece_on(square).zip(board.color_on(square).map(colour));
        }
        image.build().unwrap()
    };
    for board in (0..20).flat_map(|seed| random_game(Evaluator(&weights), seed)) {
        let values = [true, false].map(|it| weights.value(&image(&board, it)));
        assert_eq!(values, [weights.value(&board); 2], "{board:#}");
    }
}

#[test]
fn exchanges_are_followed_to_their_end() {
    for (fen, mv, loses) in [
        ("4k3/8/2p5/3p4/8/8/3R4/4K3 w - - 0 1", "d2d5", true),
        ("3rk3/8/8/3p4/8/8/3R4/4K3 w - - 0 1", "d2d5", true),
        // The second rook takes part through the first.
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", false),
        ("4k3/8/2p5/3n4/8/8/6B1/4K3 w - - 0 1", "g2d5", false),
        ("8/8/4k3/3p4/8/8/3R4/4K3 w - - 0 1", "d2d5", true),
        // The king cannot take a guarded piece.
        ("8/8/4k3/3p4/8/8/3R2B1/4K3 w - - 0 1", "d2d5", false),
    ] {
        let (board, mv): (Board, cozy_chess::Move) = (fen.parse().unwrap(), mv.parse().unwrap());
        let step = Step { piece: board.piece_on(mv.from).unwrap(), mv };
        assert_eq!(loses_material(&board, step, board.piece_on(mv.to)), loses, "{fen}");
    }
}

#[test]
fn taking_en_passant_is_forcing_and_castling_is_quiet() {
    let weights = Weights::untrained();
    let (game, mut forcing) = (Evaluator(&weights), Vec::new());
    let board = "4k3/8/8/3pP3/8/8/8/4K2R w K d6 0 2".parse().unwrap();
    game.forcing_moves(&board, &mut forcing);
    let mut urgent = steps(game, &board);
    urgent.retain(|&step| game.urgency(&board, step) != 0);
    assert_eq!(urgent, forcing);
    assert!(matches!(forcing[..], [Step { piece: Piece::Pawn, mv }] if mv.to == Square::D6));
}

#[test]
fn a_weights_file_reads_back_as_written_and_damage_is_refused_with_its_line() {
    let file = include_str!("../../data/weights.txt");
    assert_eq!(file.parse::<Weights>().unwrap().to_string(), file);
    let file = Weights::untrained().to_string();
    for (from, to, expected) in [
        ("weights 1", "weights 2", "line 1: the weights have format `2`"),
        ("joust-chess", "joust", "line 1: not a weights file"),
        ("100 100", "100", "line 3: expected `material.0` and two whole numbers"),
        ("900 900", "900 5001", "line 7: expected `material.4` and two whole numbers from -5000"),
        ("tempo 0 0\n", "", "line 8: expected `tempo`"),
        ("threats.5 0 0", "", "cut short before `threats.5`"),
        ("threats.5 0 0", "threats.5 0 0\nmore", "`more` follows the last term"),
    ] {
        let error = file.replace(from, to).parse::<Weights>().err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
