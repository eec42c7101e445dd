//! The openings that follow the lines of the built-in book.
//!
//! This file is frozen: stored runs rely on the opening that each seed gives. So it has a judgement
//! of its own and shares none with the engine, and no result depends on the order of the moves.

use cozy_chess::{
    BitBoard, Board, Color, File, Move, Piece, Rank, Square, get_bishop_moves, get_king_moves,
    get_knight_moves, get_pawn_attacks, get_rook_moves,
};
use joust_core::openings::OpeningGenerator;
use joust_core::{Opening, Seed};

use crate::fen;
use crate::variant::Variant;

/// White's lead in a balanced opening, in centipawns. The first move is worth about the middle.
const LEAD: std::ops::RangeInclusive<i32> = -10..=50;

/// The value of each piece, in pawns.
const WORTH: [i32; Piece::NUM] = [1, 3, 3, 5, 9, 0];
const MATE: i32 = 100;

/// The value of the first move and of each of [`terms`], in centipawns. They were fitted by least
/// squares to Stockfish 15.1's values, at 8,000 nodes, of 3,000 and 2,000 lines of 12 plies.
const STANDARD_WEIGHTS: (i32, [i32; TERMS]) =
    (34, [8, 3, 6, 0, 15, 33, 17, -33, -39, 13, -23, -30, -68, 8, -51]);
const CHESS960_WEIGHTS: (i32, [i32; TERMS]) =
    (48, [11, 6, 7, 4, 0, 26, 4, 4, -14, 8, -2, -19, -82, 16, -19]);
const TERMS: usize = 15;

pub(crate) fn of(variant: Variant) -> OpeningGenerator {
    let generate: fn(Seed) -> Opening = match variant {
        Variant::Standard => |seed| balanced_line(Variant::Standard, seed).opening(),
        Variant::Chess960 => |seed| balanced_line(Variant::Chess960, seed).opening(),
    };
    OpeningGenerator { version: 1, plies: plies(variant), generate }
}

/// Each further ply makes a line harder to judge, and the starts of Chess960 are varied already.
fn plies(variant: Variant) -> usize {
    match variant {
        Variant::Standard => 12,
        Variant::Chess960 => 6,
    }
}

fn balanced_line(variant: Variant, seed: Seed) -> Line {
    let mut lines =
        (0..).filter_map(|attempt| Line::draw(variant, plies(variant), seed.numbered(attempt)));
    let is_balanced =
        |line: &Line| LEAD.contains(&white_lead(variant, &line.end)) && is_even(&line.end);
    lines.find(is_balanced).expect("the attempts have no end")
}

/// Quiet moves that develop the pieces and leave nothing to be taken.
pub(crate) struct Line {
    variant: Variant,
    start: Board,
    moves: Vec<Move>,
    pub(crate) end: Board,
}

impl Line {
    /// A random line, unless a side runs out of such moves.
    pub(crate) fn draw(variant: Variant, plies: usize, seed: Seed) -> Option<Self> {
        let start = match variant {
            Variant::Standard => Board::startpos(),
            Variant::Chess960 => Board::chess960_startpos((seed.labelled("array").0 % 960) as u32),
        };
        let mut line = Self { variant, end: start.clone(), start, moves: Vec::new() };
        for ply in 0..plies {
            let mv = safe_move(&line.end, seed.numbered(ply as u64))?;
            line.moves.push(mv);
            line.end.play_unchecked(mv);
        }
        Some(line)
    }

    pub(crate) fn opening(&self) -> Opening {
        let mut board = self.start.clone();
        let mut moves = Vec::new();
        for &mv in &self.moves {
            moves.push(match self.variant {
                Variant::Standard => crate::Move::standard(&board, mv).to_string(),
                Variant::Chess960 => mv.to_string(),
            });
            board.play_unchecked(mv);
        }
        let start = (self.variant == Variant::Chess960).then(|| fen::write(&self.start));
        Opening { start, moves }
    }
}

/// Draws moves by their appeal, until one leaves the opponent nothing to win by captures.
fn safe_move(board: &Board, seed: Seed) -> Option<Move> {
    let mut tickets = Vec::new();
    board.generate_moves(|moves| {
        for mv in moves {
            tickets.extend(std::iter::repeat_n(mv, appeal(board, moves.piece, mv)));
        }
        false
    });
    tickets.sort_unstable_by_key(|mv| (mv.from, mv.to));
    while !tickets.is_empty() {
        let count = tickets.len() as u64;
        let mv = tickets[(seed.numbered(count).0 % count) as usize];
        let next = after(board, mv);
        if next.checkers().is_empty() && material_search(&next, 0, 0) <= 0 {
            return Some(mv);
        }
        tickets.retain(|&other| other != mv);
    }
    None
}

/// How likely a move is to be drawn. Captures and moves that no player would think of never are.
fn appeal(board: &Board, piece: Piece, mv: Move) -> usize {
    let side = board.side_to_move();
    let [from_rank, to_rank] = [mv.from, mv.to].map(|it| it.rank().relative_to(side) as usize);
    let from_edge = (mv.to.file() as usize).min(7 - mv.to.file() as usize);
    let is_capture =
        board.colors(!side).has(mv.to) || (piece == Piece::Pawn && mv.from.file() != mv.to.file());
    if is_capture || to_rank > 4 {
        return 0;
    }
    match piece {
        // A king castles by moving onto its rook.
        Piece::King if board.colors(side).has(mv.to) => 12,
        Piece::Pawn if from_rank == 1 => [2, 2, 3, 8][from_edge],
        Piece::Pawn => 1,
        Piece::Knight if from_rank == 0 => [1, 3, 8, 5][from_edge],
        Piece::Bishop if from_rank == 0 => [1, 4, 4, 4][from_edge],
        Piece::Queen if from_rank == 0 && to_rank > 0 => 1,
        _ => 0,
    }
}

fn after(board: &Board, mv: Move) -> Board {
    let mut next = board.clone();
    next.play_unchecked(mv);
    next
}

/// Whether neither side can win material with its next move, as by a fork.
fn is_even(board: &Board) -> bool {
    material_search(board, 2, 0) <= 0 && material_search(board, 3, -1) > -1
}

/// A value that is above `bound` just if the mover's material is, after so many plies and then
/// any captures.
fn material_search(board: &Board, depth: u32, bound: i32) -> i32 {
    let side = board.side_to_move();
    let count = |piece, side| board.colored_pieces(side, piece).len() as i32;
    let lead = |piece: Piece| WORTH[piece as usize] * (count(piece, side) - count(piece, !side));
    let material: i32 = Piece::ALL.into_iter().map(lead).sum();
    let may_stand = depth == 0 && board.checkers().is_empty();
    let mut best = if may_stand { material } else { -MATE };
    if best > bound {
        return best;
    }
    // The largest victims come first, for speed, and then the moves that take nothing.
    let victims = [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight, Piece::Pawn];
    let captures = victims
        .into_iter()
        .filter(|&victim| !may_stand || material + WORTH[victim as usize] > bound)
        .map(|victim| board.colored_pieces(!side, victim));
    for squares in captures.chain((!may_stand).then(|| !board.colors(!side))) {
        let is_refuted = board.generate_moves(|mut moves| {
            moves.to &= squares;
            moves.into_iter().any(|mv| {
                let next = after(board, mv);
                best = best.max(-material_search(&next, depth.saturating_sub(1), -bound - 1));
                best > bound
            })
        });
        if is_refuted {
            break;
        }
    }
    best
}

/// In centipawns, where material is even and White is to move.
fn white_lead(variant: Variant, board: &Board) -> i32 {
    let (first_move, weights) = match variant {
        Variant::Standard => STANDARD_WEIGHTS,
        Variant::Chess960 => CHESS960_WEIGHTS,
    };
    let value = |side| -> i32 {
        let terms = terms(board, side).into_iter().zip(weights);
        terms.map(|(count, weight)| count as i32 * weight).sum()
    };
    first_move + value(Color::White) - value(Color::Black)
}

/// What is counted for a side: the moves of its knights, bishops, rooks and queen, and then the
/// features that are named below.
fn terms(board: &Board, side: Color) -> [u32; TERMS] {
    let own = |piece| board.colored_pieces(side, piece);
    let rank = |rank: Rank| rank.relative_to(side).bitboard();
    let pawn_attacks = |side| {
        let pawns = board.colored_pieces(side, Piece::Pawn).into_iter();
        pawns.fold(BitBoard::EMPTY, |all, pawn| all | get_pawn_attacks(pawn, side))
    };
    let free = !board.colors(side) & !pawn_attacks(!side);
    let mobility = |piece, reach: &dyn Fn(Square) -> BitBoard| -> u32 {
        own(piece).into_iter().map(|square| (reach(square) & free).len()).sum()
    };
    let diagonals = |square| get_bishop_moves(square, board.occupied());
    let lines = |square| get_rook_moves(square, board.occupied());
    let central_files = File::D.bitboard() | File::E.bitboard();
    let pawns = own(Piece::Pawn);
    let advanced = pawns - rank(Rank::Second);
    let pieces = board.colors(side) - pawns;
    let king = board.king(side);
    let is_blocked =
        |pawn: &Square| (pieces & rank(Rank::Third) & pawn.file().bitboard()) != BitBoard::EMPTY;

    let central_pawns = (advanced & central_files).len();
    let far_central_pawns = ((advanced & central_files) - rank(Rank::Third)).len();
    let flank_pawns = (advanced & (File::C.bitboard() | File::F.bitboard())).len();
    let f_pawn = (advanced & File::F.bitboard()).len();
    let blocked_pawns = ((pawns - advanced) & central_files).into_iter().filter(is_blocked).count();
    let centre = central_files & (rank(Rank::Fourth) | rank(Rank::Fifth));
    let centre_held = (pawn_attacks(side) & centre).len();
    let undeveloped = ((own(Piece::Knight) | own(Piece::Bishop)) & rank(Rank::First)).len();
    let knights_on_rim = (own(Piece::Knight) & (File::A.bitboard() | File::H.bitboard())).len();
    let attacked_pieces = (pieces & pawn_attacks(!side)).len();
    let shelter = (pawns & get_king_moves(king)).len();
    [
        mobility(Piece::Knight, &get_knight_moves),
        mobility(Piece::Bishop, &diagonals),
        mobility(Piece::Rook, &lines),
        mobility(Piece::Queen, &|square| diagonals(square) | lines(square)),
        central_pawns,
        far_central_pawns,
        flank_pawns,
        f_pawn,
        blocked_pawns as u32,
        centre_held,
        undeveloped,
        knights_on_rim,
        attacked_pieces,
        shelter,
        u32::from(central_files.has(king)),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use joust_core::Options;
    use joust_core::erased::GameKind;

    use super::*;

    /// The generator's version and a digest of its first openings, which must be legal and distinct.
    fn stream(variant: Variant) -> (u32, u64) {
        let mut settings = Options::default();
        variant.state_in(&mut settings);
        let rules = GameKind::from(crate::package()).configure(&settings).unwrap();
        let generator = rules.opening_generator().unwrap();
        let mut ends = HashSet::new();
        let mut digest = Seed(0);
        for opening in (0..500).map(Seed).map(generator.generate) {
            let end = rules.open(&opening).unwrap().position();
            digest = digest.labelled(&end).labelled(&opening.moves.join(" "));
            assert!(ends.insert(end), "{opening:?} comes twice");
        }
        (generator.version, digest.0)
    }

    #[test]
    fn the_streams_are_pinned() {
        let first = balanced_line(Variant::Standard, Seed(0)).opening().moves.join(" ");
        assert_eq!(first, "g1f3 e7e6 d2d3 c7c6 e2e3 a7a5 a2a4 d7d6 b1d2 g8e7 g2g3 d6d5");
        let streams = [Variant::Standard, Variant::Chess960].map(stream);
        assert_eq!(streams, [(1, 14_673_066_263_958_630_039), (1, 6_887_854_876_424_818_385)]);
    }

    #[test]
    #[ignore = "takes two minutes"]
    fn slow_generated_openings_rarely_repeat() {
        for variant in [Variant::Standard, Variant::Chess960] {
            let end = |number| balanced_line(variant, Seed(number)).end.hash_without_ep();
            let repeats = 200_000 - (0..200_000).map(end).collect::<HashSet<_>>().len();
            println!("{}: {repeats} repeats", variant.name());
            assert!(repeats < 2000);
        }
    }

    #[test]
    fn a_fork_makes_a_position_uneven() {
        let is_even = |fen| is_even(&Board::from_fen(fen, false).unwrap());
        // With the bishop on d6, e5 attacks it and the knight. On e7 it is safe.
        assert!(!is_even("r5k1/pppp1ppp/3b1n2/8/3PP3/2N2N2/PPP3PP/R5K1 w - - 0 1"));
        assert!(is_even("r5k1/ppppbppp/5n2/8/3PP3/2N2N2/PPP3PP/R5K1 w - - 0 1"));
    }
}
