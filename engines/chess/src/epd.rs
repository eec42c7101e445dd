//! Books with an opening on each line: EPD, FEN, moves, or a FEN followed by `moves ...`.

use joust_core::archive::pgn::without_number;
use joust_core::archive::{ArchiveFormat, Entry, EntrySink, Reading, table};
use joust_core::{GameRecord, Invalid, Place, RecordedMove, text};

use crate::replay::{self, OnChessboard};

pub(crate) const EXTENSIONS: &[&str] = &["epd", "fen", "txt"];

pub(crate) fn format<G: OnChessboard>() -> ArchiveFormat<G> {
    ArchiveFormat::new("epd", EXTENSIONS, read).by_line()
}

/// Tables that have such lines in their cells.
pub(crate) fn table<G: OnChessboard>() -> ArchiveFormat<G> {
    table::book_format(read, " moves ")
}

pub(crate) fn read<G: OnChessboard>(
    game: &G,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let text = text::decode(bytes)?;
    for (place, line) in text::lines(&text).filter(|(_, line)| !line.starts_with('#')) {
        sink(read_line(game, place, line, reading.plies).map_err(|error| error.at(place)))?;
    }
    Ok(())
}

fn read_line<G: OnChessboard>(
    game: &G,
    place: Place,
    line: &str,
    plies: usize,
) -> Result<Entry, Invalid> {
    if line.starts_with('[') {
        return Err(Invalid::new("this looks like PGN; give the file the extension `.pgn`"));
    }
    // A spreadsheet may have put the line in quotes.
    let line = line.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(line);
    let (fen, moves) = split(line);
    let mut entry = Entry::new(place, GameRecord::default());
    let mut state = match fen {
        Some(fen) => replay::start(game, &fen, &mut entry)?,
        None => game.start(None)?,
    };
    let words = moves.split_whitespace().filter(|word| replay::result(word).is_none());
    for text in words.map(without_number).filter(|text| !text.is_empty()).take(plies) {
        let mv = replay::play(game, &mut state, text)?;
        entry.record.moves.push(RecordedMove::bare(mv.to_string()));
    }
    Ok(entry)
}

/// A line's FEN and its moves. Of EPD's operations only the two counters matter.
pub(crate) fn split(line: &str) -> (Option<String>, &str) {
    if !line.split_whitespace().next().is_some_and(|word| word.contains('/')) {
        return (None, line);
    }
    let mut rest = line;
    let mut fields = Vec::new();
    loop {
        let end = rest.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        // An operation begins with a letter, so anything else here is meant as a counter.
        let is_field = fields.len() < 4 || !word.starts_with(char::is_alphabetic);
        if word.is_empty() || fields.len() == 6 || !is_field {
            break;
        }
        fields.push(word);
        rest = after.trim_start();
    }
    if fields.len() == 4 {
        let operand = |code| {
            let mut operations = rest.split(';').map(|operation| operation.split_whitespace());
            operations.find_map(|mut words| words.next().filter(|&it| it == code).and(words.next()))
        };
        fields.extend([operand("hmvc").unwrap_or("0"), operand("fmvn").unwrap_or("1")]);
    }
    let moves =
        rest.split_once(char::is_whitespace).filter(|(word, _)| word.eq_ignore_ascii_case("moves"));
    (Some(fields.join(" ")), moves.map_or("", |(_, moves)| moves))
}
