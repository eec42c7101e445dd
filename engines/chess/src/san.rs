//! Standard algebraic notation: written strictly, and read as people and programs write it.

use cozy_chess::{BitBoard, Board, File, Piece, Square};
use joust_core::MoveError;
use joust_core::archive::Notation;

use crate::fen;
use crate::moves::{self, Move, can_move, legal_from, piece_name};

/// Writes a move in SAN, or as it is if it is illegal.
pub(crate) fn describe(board: &Board, mv: Move) -> String {
    mv.apply(board).map_or(mv.to_string(), |after| write(board, mv, &after, Notation::Short))
}

/// Writes a legal move, given the boards before and after it.
pub(crate) fn write(before: &Board, mv: Move, after: &Board, notation: Notation) -> String {
    let mut text = match mv.castles(before) {
        _ if notation == Notation::Engine => return mv.to_string(),
        Some(rook) if rook > mv.from.file() => "O-O".to_owned(),
        Some(_) => "O-O-O".to_owned(),
        None => write_plain(before, mv, after, notation),
    };
    if !after.checkers().is_empty() {
        text.push(if can_move(after) { '+' } else { '#' });
    }
    text
}

fn write_plain(board: &Board, mv: Move, after: &Board, notation: Notation) -> String {
    let captures = after.occupied().len() < board.occupied().len();
    let capital = |piece| char::from(piece).to_ascii_uppercase();
    let mut text = String::new();
    match board.piece_on(mv.from) {
        piece if notation == Notation::Long => {
            text.extend(piece.filter(|&piece| piece != Piece::Pawn).map(capital));
            text.push_str(&mv.from.to_string());
        }
        Some(Piece::Pawn) | None => text.extend(captures.then(|| char::from(mv.from.file()))),
        Some(piece) => {
            text.push(capital(piece));
            let others = legal_from(board, board.pieces(piece) ^ mv.from.bitboard());
            let rivals: BitBoard =
                others.iter().filter(|it| it.to == mv.to).map(|it| it.from).collect();
            let shares_file = !rivals.is_disjoint(mv.from.file().bitboard());
            let shares_rank = !rivals.is_disjoint(mv.from.rank().bitboard());
            if !rivals.is_empty() && (!shares_file || shares_rank) {
                text.push(mv.from.file().into());
            }
            text.extend(shares_file.then(|| char::from(mv.from.rank())));
        }
    }
    text.extend(captures.then_some('x'));
    text.push_str(&mv.to.to_string());
    text.extend(mv.promotion.into_iter().flat_map(|piece| ['=', capital(piece)]));
    text
}

/// Reads a move in either letter case, with or without marks for capture, check and quality.
pub(crate) fn read(board: &Board, text: &str) -> Result<Move, MoveError> {
    let text = text.trim_end_matches(['+', '#', '!', '?']);
    let text = text.strip_suffix("e.p.").or(text.strip_suffix("ep")).unwrap_or(text);
    let letters: Vec<u8> = text.chars().filter_map(plain_letter).collect();
    if let Some(file) = castling_target(&letters) {
        let (mover, rights) = (board.side_to_move(), board.castle_rights(board.side_to_move()));
        if let Some(rook) = if file == File::G { rights.short } else { rights.long } {
            let from = board.king(mover);
            let to = Square::new(rook, from.rank());
            return Ok(Move::standard(board, cozy_chess::Move { from, to, promotion: None }));
        }
        let from = Square::E1.relative_to(mover);
        let mv = Move { from, to: Square::new(file, from.rank()), promotion: None };
        // With the king elsewhere, these squares could make a legal move of a rook or queen.
        let refusal = || MoveError::Illegal("the king has moved".to_owned());
        return mv.castles(board).map(|_| mv).ok_or_else(refusal);
    }
    let (prefix, to, promotion) = split(&letters).ok_or(MoveError::Garbled)?;
    let origins = origins(board, text, prefix, to);
    let (piece, _) = *origins.first().ok_or(MoveError::Garbled)?;
    let squares = origins.iter().fold(BitBoard::EMPTY, |all, &(_, squares)| all | squares);
    let mut found = legal_from(board, squares);
    found
        .retain(|mv| mv.to == to && (mv.promotion.is_none() || mv.promotion == Some(Piece::Queen)));
    match found[..] {
        [mv] => Ok(Move { promotion, ..mv }),
        [] => Err(MoveError::Illegal(format!("no such {} can go to {to}", piece_name(piece)))),
        _ => Err(MoveError::Illegal(format!("ambiguous, as more than one piece can go to {to}"))),
    }
}

/// Drops the signs that say nothing about which move is meant, and spells out figurines.
fn plain_letter(letter: char) -> Option<u8> {
    match letter {
        'x' | 'X' | ':' | '-' | '–' | '=' => None,
        '♔'..='♟' => Some(b"KQRBNP"[(letter as usize - '♔' as usize) % 6]),
        _ => Some(u8::try_from(letter).unwrap_or(b'?')),
    }
}

fn castling_target(letters: &[u8]) -> Option<File> {
    match letters.to_ascii_uppercase().as_slice() {
        b"OO" | b"00" => Some(File::G),
        b"OOO" | b"000" => Some(File::C),
        _ => None,
    }
}

/// What comes before the target square, that square, and the promotion.
fn split(letters: &[u8]) -> Option<(&[u8], Square, Option<Piece>)> {
    let (rest, promotion) = match letters.split_last()? {
        (&last, rest) if last.is_ascii_alphabetic() => (rest, Some(fen::piece(last.into())?)),
        _ => (letters, None),
    };
    let (prefix, &[file, rank]) = rest.split_last_chunk()?;
    Some((prefix, moves::square(file, rank)?, promotion))
}

/// Each reading of the prefix, as a kind of piece and the squares that it may come from.
/// There are two only where the letter case does not tell a bishop from the b-file.
fn origins(board: &Board, text: &str, prefix: &[u8], to: Square) -> Vec<(Piece, BitBoard)> {
    let of = |piece, hint| Some((piece, board.pieces(piece) & squares_of(hint)?));
    let Some((&first, hint)) = prefix.split_first() else {
        return vec![(Piece::Pawn, board.pieces(Piece::Pawn) & to.file().bitboard())];
    };
    let named = fen::piece(first.into()).and_then(|piece| of(piece, hint));
    let unnamed = match *prefix {
        [file, rank] => moves::square(file, rank)
            .map(|from| (board.piece_on(from).unwrap_or(Piece::Pawn), from.bitboard())),
        [file] if moves::file(file).is_some() => of(Piece::Pawn, prefix),
        _ => None,
    };
    let beside_b = matches!(to.file(), File::A | File::C);
    let readings = match first {
        b'B' if text.bytes().any(|letter| letter.is_ascii_lowercase()) => [named, None],
        b'b' if prefix.len() == 2 && unnamed.is_some() => [unnamed, None],
        b'b' if hint.is_empty() && beside_b && text.contains('x') => [unnamed, None],
        b'B' | b'b' if hint.is_empty() && !(beside_b && text.contains('X')) => {
            [named, unnamed.filter(|_| first == b'b' && beside_b)]
        }
        _ => [named, unnamed],
    };
    readings.into_iter().flatten().collect()
}

/// The squares that fit a file, a rank, both or neither.
fn squares_of(hint: &[u8]) -> Option<BitBoard> {
    match *hint {
        [] => Some(BitBoard::FULL),
        [letter] => {
            let rank = || Some(moves::rank(letter)?.bitboard());
            moves::file(letter).map(File::bitboard).or_else(rank)
        }
        [file, rank] => moves::square(file, rank).map(Square::bitboard),
        _ => None,
    }
}
