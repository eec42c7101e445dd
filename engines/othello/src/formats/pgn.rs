//! Othello in PGN, as clubs and federations publish it. Black moves first, `Result` is the discs
//! of Black and White, and passes need not be written.

use joust_core::archive::pgn::{self, GameText, Item};
use joust_core::archive::{Entry, EntrySink, Reading};
use joust_core::text::{self, quoted};
use joust_core::{Detail, GameRecord, Invalid};

use super::{Replay, discs, score_of, transcript};
use crate::{Othello, Position};

pub(super) fn read(
    _: &Othello,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let is_result = |word: &str| matches!(word, "*" | "1/2-1/2") || discs(word).is_some();
    pgn::games(&text::decode(bytes)?, is_result).try_for_each(|game| {
        sink(game.and_then(|game| entry(&game, reading).map_err(|error| error.at(game.place))))
    })
}

fn entry(game: &GameText, reading: Reading) -> Result<Entry, Invalid> {
    let tag = |name: &str| {
        let (place, _, value) =
            game.tags.iter().find(|(_, other, _)| other.eq_ignore_ascii_case(name))?;
        Some((*place, value.trim())).filter(|(_, value)| !matches!(*value, "" | "?" | "*"))
    };
    let start = match tag("FEN") {
        Some((place, board)) => {
            board.replace('/', "").parse().map_err(|error: Invalid| error.at(place))?
        }
        None => Position::START,
    };
    // Results need the moves too, where `Result` does not give the discs.
    let (mut replay, mut last_word) = (Replay::new(start, reading.plies), None);
    let played = game.items.iter().try_for_each(|&(place, item)| {
        match item {
            Item::Word("--") => {}
            Item::Word(word) => transcript::play(&mut replay, word.trim_end_matches(['!', '?']))
                .map_err(|error| error.at(place))?,
            Item::Result(word) if word != "*" => last_word = Some((place, word)),
            _ => {}
        }
        Ok(())
    });
    let played =
        played.and_then(|()| game.fault.clone().filter(|_| !replay.is_cut()).map_or(Ok(()), Err));
    let mut entry = replay.entry(game.place);
    let text = |name| tag(name).map(|(_, value)| value.to_owned()).unwrap_or_default();
    let players = [text("Black"), text("White")];
    entry.record =
        GameRecord { event: text("Event"), round: text("Round"), players, ..entry.record };

    let result = tag("Result").or(last_word);
    let counted =
        result.and_then(|(_, text)| discs(text)).filter(|[black, white]| black + white > 1);
    if reading.detail == Detail::Moves || counted.is_none() {
        played?;
    }
    if let Some([black, white]) = counted {
        let lead = f64::from(black) - f64::from(white);
        // Some federations leave the empty squares out, which here go to the winner.
        let empties = if lead == 0.0 { 0.0 } else { f64::from(64 - black - white).copysign(lead) };
        (entry.record.score, entry.record.margin) = (Some(score_of(lead)), Some(lead + empties));
    } else if let Some((place, text)) = result.filter(|_| entry.record.score.is_none()) {
        match text {
            "1/2-1/2" if !entry.record.moves.is_empty() => entry.record.score = Some(0.5),
            _ if reading.detail == Detail::Moves && !entry.record.moves.is_empty() => {}
            _ if reading.plies == 0 => {}
            // In `1-0`, some programs put Black first and others White.
            _ => {
                let reason = format!(
                    "the result {} is not the discs of Black and White, such as 40-24",
                    quoted(text)
                );
                return Err(Invalid::new(reason).at(place));
            }
        }
    }
    Ok(entry)
}
