//! Forsyth-Edwards notation. cozy-chess reads it too, but gives no causes, wants exactly six
//! fields, and lets adjacent kings and missing ranks through.

use cozy_chess::{Board, BoardBuilder, Color, File, Piece, Rank, Square, get_king_moves};
use joust_core::Invalid;
use joust_core::text::quoted;

use crate::moves::en_passant_capture;
use crate::variant::Variant;

/// Half-moves without a capture or a pawn move that draw the game.
pub(crate) const FIFTY_MOVES: u8 = 100;

pub(crate) fn colour_name(colour: Color) -> &'static str {
    match colour {
        Color::White => "White",
        Color::Black => "Black",
    }
}

/// The piece of a letter in either case.
pub(crate) fn piece(letter: char) -> Option<Piece> {
    letter.to_ascii_lowercase().try_into().ok()
}

/// The letter of what stands on a square.
pub(crate) fn letter_on(board: &Board, square: Square) -> Option<char> {
    let letter = char::from(board.piece_on(square)?);
    Some(if board.colors(Color::White).has(square) { letter.to_ascii_uppercase() } else { letter })
}

/// Six fields of X-FEN, which for standard chess is FEN. The en passant square is given only if
/// the capture is legal, so that equal positions have equal text.
pub(crate) fn write(board: &Board) -> String {
    let mut text = String::with_capacity(90);
    for rank in Rank::ALL.into_iter().rev() {
        let gap = |squares: usize| (squares > 0).then(|| char::from(b'0' + squares as u8));
        let mut next = 0;
        for square in board.occupied() & rank.bitboard() {
            text.extend(
                gap(square.file() as usize - next).into_iter().chain(letter_on(board, square)),
            );
            next = square.file() as usize + 1;
        }
        text.extend(gap(File::NUM - next));
        text.push(if rank == Rank::First { ' ' } else { '/' });
    }
    let rights = castling_rights(board);
    let rights = if rights.is_empty() { "-" } else { &rights };
    let target = en_passant_capture(board).map(|square| square.to_string());
    let (mover, target) = (board.side_to_move(), target.as_deref().unwrap_or("-"));
    let (quiet, number) = (board.halfmove_clock(), board.fullmove_number());
    text + &format!("{mover} {rights} {target} {quiet} {number}")
}

/// `K` and `Q` stand for the outermost rooks, and any other goes by its file.
fn castling_rights(board: &Board) -> String {
    let mut text = String::new();
    for colour in Color::ALL {
        let rooks =
            board.colored_pieces(colour, Piece::Rook) & Rank::First.relative_to(colour).bitboard();
        let (rights, files) = (board.castle_rights(colour), || rooks.iter().map(Square::file));
        let wings = [(rights.short, files().max(), 'k'), (rights.long, files().min(), 'q')];
        for (right, outermost, wing) in wings {
            let letter = right.map(|file| if right == outermost { wing } else { file.into() });
            text.extend(if colour == Color::White {
                letter.map(|letter| letter.to_ascii_uppercase())
            } else {
                letter
            });
        }
    }
    text
}

/// Reads four to six fields of FEN, X-FEN or Shredder-FEN.
pub(crate) fn read(text: &str, variant: Variant) -> Result<Board, Invalid> {
    let fields: Vec<&str> = text.split_whitespace().collect();
    build(&fields, variant).map_err(|cause| {
        Invalid::new(format!("{} is not a valid position: {cause}", quoted(text.trim())))
    })
}

fn build(fields: &[&str], variant: Variant) -> Result<Board, String> {
    let (&[placement, mover, castling, en_passant], counters @ ([] | [_] | [_, _])) =
        fields.split_at(fields.len().min(4))
    else {
        return Err(format!("a FEN has four to six fields, not {}", fields.len()));
    };
    let mut setup = BoardBuilder::empty();
    place_pieces(&mut setup, placement)?;
    check_material(&setup)?;
    setup.side_to_move = match mover {
        "w" | "W" => Color::White,
        "b" | "B" => Color::Black,
        _ => return Err(format!("the side to move must be `w` or `b`, not {}", quoted(mover))),
    };
    let count = |index: usize, what: &str| match counters.get(index) {
        None => Ok(0),
        Some(field) => field.parse::<u16>().map_err(|_| {
            format!("the {what} must be a number from 0 to {}, not {}", u16::MAX, quoted(field))
        }),
    };
    setup.halfmove_clock = count(0, "half-move clock")?.min(FIFTY_MOVES.into()) as u8;
    // Many books number every position 0.
    setup.fullmove_number = count(1, "move number")?.max(1);
    for letter in castling.chars().filter(|_| castling != "-") {
        if !is_right(letter) {
            let field = quoted(castling);
            return Err(format!(
                "castling rights are `-` or of `KQkq` or rooks' files, not {field}"
            ));
        }
        grant_castling(&mut setup, letter, variant)?;
    }

    let waiting = colour_name(!setup.side_to_move);
    let board = setup.build().map_err(|_| format!("{waiting} is in check but not to move"))?;
    if get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
        return Err("the kings are adjacent".to_owned());
    }
    if board.checkers().len() > 2 {
        return Err("more than two pieces give check".to_owned());
    }
    if en_passant == "-" {
        return Ok(board);
    }
    let impossible = || format!("no pawn can just have passed over {}", quoted(en_passant));
    setup.en_passant = Some(en_passant.to_ascii_lowercase().parse().map_err(|_| impossible())?);
    setup.build().map_err(|_| impossible())
}

fn place_pieces(setup: &mut BoardBuilder, placement: &str) -> Result<(), String> {
    let rows: Vec<&str> = placement.split('/').collect();
    if rows.len() != Rank::NUM {
        return Err(format!("a board has 8 ranks, not {}", rows.len()));
    }
    for (row, rank) in rows.iter().rev().zip(Rank::ALL) {
        let mut width = 0;
        for letter in row.chars() {
            if let Some(gap @ 1..) = letter.to_digit(10) {
                width += gap as usize;
                continue;
            }
            let piece = piece(letter)
                .ok_or_else(|| format!("{} is not a piece", quoted(&letter.to_string())))?;
            if piece == Piece::Pawn && matches!(rank, Rank::First | Rank::Eighth) {
                return Err(format!("a pawn stands on rank {rank}"));
            }
            if let Some(file) = File::try_index(width) {
                *setup.square_mut(Square::new(file, rank)) = Some((piece, colour_of(letter)));
            }
            width += 1;
        }
        if width != File::NUM {
            return Err(format!("rank {rank} has {width} squares, not 8"));
        }
    }
    Ok(())
}

fn check_material(setup: &BoardBuilder) -> Result<(), String> {
    for colour in Color::ALL {
        let own = || setup.board.iter().flatten().filter(|(_, owner)| *owner == colour);
        let count = |kind| own().filter(|(piece, _)| *piece == kind).count();
        let fault = match (count(Piece::King), count(Piece::Pawn), own().count()) {
            (0, ..) => "no king",
            (2.., ..) => "more than one king",
            (_, 9.., _) => "more than 8 pawns",
            (.., 17..) => "more than 16 pieces",
            _ => continue,
        };
        return Err(format!("{} has {fault}", colour_name(colour)));
    }
    Ok(())
}

/// A FEN without the castling rights that no variant could give it, and those, if it has any.
pub(crate) fn without_stale_rights(text: &str) -> Option<(String, String)> {
    let mut fields: Vec<&str> = text.split_whitespace().collect();
    let mut setup = BoardBuilder::empty();
    place_pieces(&mut setup, fields.first()?).ok()?;
    let is_stale = |&letter: &char| is_right(letter) && castlers(&setup, letter).1.is_none();
    let (stale, kept): (String, String) = fields.get(2)?.chars().partition(is_stale);
    fields[2] = if kept.is_empty() { "-" } else { &kept };
    (!stale.is_empty()).then(|| (fields.join(" "), stale))
}

fn is_right(letter: char) -> bool {
    matches!(letter.to_ascii_lowercase(), 'k' | 'q' | 'a'..='h')
}

fn colour_of(letter: char) -> Color {
    if letter.is_ascii_uppercase() { Color::White } else { Color::Black }
}

/// The file that a right's rook usually has, and those of its king and its rook if they are there.
fn castlers(setup: &BoardBuilder, letter: char) -> (File, Option<(File, File)>) {
    let colour = colour_of(letter);
    let on = move |file| Square::new(file, Rank::First.relative_to(colour));
    let files_of = |piece| {
        File::ALL.into_iter().filter(move |&file| setup.square(on(file)) == Some((piece, colour)))
    };
    let (king, mut rooks) = (files_of(Piece::King).next(), files_of(Piece::Rook));
    let (usual, rook) = match letter.to_ascii_lowercase() {
        'k' => (File::H, rooks.next_back().filter(|&rook| Some(rook) > king)),
        'q' => (File::A, rooks.next().filter(|&rook| Some(rook) < king)),
        named => {
            let file = File::try_from(named).unwrap_or(File::A);
            (file, rooks.find(|&rook| rook == file))
        }
    };
    (usual, king.zip(rook))
}

fn grant_castling(setup: &mut BoardBuilder, letter: char, variant: Variant) -> Result<(), String> {
    let colour = colour_of(letter);
    let on = |file| Square::new(file, Rank::First.relative_to(colour));
    let (usual, files) = castlers(setup, letter);
    let needs = |what: String| format!("the castling right `{letter}` needs {what}");
    let (king, rook) = match (files, variant) {
        (Some(files), Variant::Chess960) | (Some(files @ (File::E, File::A | File::H)), _) => files,
        (found, Variant::Standard) => {
            let advice = found.map_or("", |_| "; for Chess960, set `variant = \"chess960\"`");
            let corner = on(if usual < File::E { File::A } else { File::H });
            return Err(needs(format!(
                "the king on {} and a rook on {corner}{advice}",
                on(File::E)
            )));
        }
        (None, _) => {
            let place = match letter {
                'K' | 'k' | 'Q' | 'q' => "that side of it".to_owned(),
                _ => on(usual).to_string(),
            };
            return Err(needs(format!("the king on its first rank and a rook on {place}")));
        }
    };
    let rights = setup.castle_rights_mut(colour);
    let right = if rook > king { &mut rights.short } else { &mut rights.long };
    if right.replace(rook).is_some_and(|earlier| earlier != rook) {
        return Err(format!("{} has two castling rights on one side", colour_name(colour)));
    }
    Ok(())
}
