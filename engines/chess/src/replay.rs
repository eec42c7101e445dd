//! Playing through the moves of a file, for any game on a chessboard.

use cozy_chess::Board;
use joust_core::archive::Entry;
use joust_core::text::quoted;
use joust_core::{Game, Invalid, MoveError, Turn};

use crate::variant::Variant;
use crate::{Move, fen};

/// A game whose records are FEN and chess moves.
pub(crate) trait OnChessboard: Game<Move = Move> {
    fn board(state: &Self::State) -> &Board;

    fn variant(&self) -> Variant {
        Variant::Standard
    }
}

/// Starts a record from a FEN as a file writes it. Books of odds often take a rook off the board
/// and leave its castling right, so such a right is dropped.
pub(crate) fn start<G: OnChessboard>(
    game: &G,
    fen: &str,
    entry: &mut Entry,
) -> Result<G::State, Invalid> {
    let state = game.start(Some(fen)).or_else(|error| {
        let (mended, dropped) = fen::without_stale_rights(fen).ok_or(error)?;
        entry.warning = Some(format!(
            "the castling right `{dropped}` is dropped, as its rook or its king is not there"
        ));
        game.start(Some(&mended))
    })?;
    entry.record.start = Some(game.position(&state));
    Ok(state)
}

/// Plays a move as a file writes it.
pub(crate) fn play<G: OnChessboard>(
    game: &G,
    state: &mut G::State,
    text: &str,
) -> Result<Move, Invalid> {
    let number = G::board(state).fullmove_number();
    let refuse = |error| Invalid::new(format!("move {number}, {}, is {error}", quoted(text)));
    if let Turn::Over(outcome) = game.turn(state) {
        return Err(refuse(MoveError::Illegal(format!("the game is over ({})", outcome.reason))));
    }
    let mv = Move::parse(G::board(state), text, game.variant()).map_err(refuse)?;
    game.play(state, mv).map_err(refuse)?;
    Ok(mv)
}

/// White's score for a word that ends a game; the inner `None` is a game without a result.
pub(crate) fn result(word: &str) -> Option<Option<f64>> {
    match word {
        "1-0" | "1–0" => Some(Some(1.0)),
        "0-1" | "0–1" => Some(Some(0.0)),
        "1/2-1/2" | "1/2" | "½-½" | "½–½" => Some(Some(0.5)),
        "*" => Some(None),
        _ => None,
    }
}
