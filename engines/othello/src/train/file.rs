//! Labelled games on disk, so that several fits can share the cost of playing them.
//!
//! After a header, each game is its number of positions in a byte, and then each position as the
//! mover's discs, the other side's discs and the label.

use joust_core::Invalid;

use super::games::Example;
use crate::board::Board;
use crate::eval::STAGES;

const MAGIC: &[u8] = b"joust othello labelled games\n";
const FORMAT: u8 = 1;
const EXAMPLE_BYTES: usize = 8 + 8 + 4;

pub(crate) fn encode(games: &[Vec<Example>]) -> Vec<u8> {
    let mut bytes = [MAGIC, &[FORMAT]].concat();
    for game in games {
        bytes.push(game.len() as u8);
        for Example { board, label } in game {
            bytes.extend(board.mover.to_le_bytes());
            bytes.extend(board.waiting.to_le_bytes());
            bytes.extend(label.to_le_bytes());
        }
    }
    bytes
}

/// The games in a file, or `None` for a file of another kind.
pub(crate) fn decode(bytes: &[u8]) -> Result<Option<Vec<Vec<Example>>>, Invalid> {
    let mut rest = match bytes.strip_prefix(MAGIC) {
        Some([FORMAT, rest @ ..]) => rest,
        Some([other, ..]) => {
            let reason = format!("the games have format {other}; this joust reads {FORMAT}");
            return Err(Invalid::new(reason));
        }
        _ => return Ok(None),
    };
    let mut games = Vec::new();
    while let [length, after @ ..] = rest {
        let damaged = || Invalid::new(format!("game {} is damaged or cut short", games.len() + 1));
        let (game, after) =
            after.split_at_checked(usize::from(*length) * EXAMPLE_BYTES).ok_or_else(damaged)?;
        let game: Option<_> = game.chunks(EXAMPLE_BYTES).map(example).collect();
        games.push(game.ok_or_else(damaged)?);
        rest = after;
    }
    Ok(Some(games))
}

fn example(bytes: &[u8]) -> Option<Example> {
    let ([mover, waiting], label) = bytes.as_chunks() else { return None };
    let board = Board { mover: u64::from_le_bytes(*mover), waiting: u64::from_le_bytes(*waiting) };
    let label = f32::from_le_bytes(label.try_into().ok()?);
    let is_sound = board.mover & board.waiting == 0 && (board.empties() as usize) < STAGES;
    (is_sound && label.abs() <= 64.0).then_some(Example { board, label })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_read_back_as_written_and_damage_is_refused() {
        let game = |label| vec![Example { board: Board::START, label }; 2];
        let bytes = encode(&[game(-1.5), game(3.0)]);
        assert_eq!(decode(&bytes).unwrap(), Some(vec![game(-1.5), game(3.0)]));
        assert_eq!(decode(b"f5d6").unwrap(), None);

        let reason = |bytes: &[u8]| decode(bytes).unwrap_err().reason;
        assert!(reason(&bytes[..bytes.len() - 1]).starts_with("game 2 is damaged"));
        assert!(reason(&encode(&[game(f32::NAN)])).starts_with("game 1 is damaged"));
        assert!(reason(&[MAGIC, &[2]].concat()).contains("format 2"));
    }
}
