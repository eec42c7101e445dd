//! The checks that every game passes. Call [`check`] from a test in the game's crate.

use std::sync::atomic::AtomicBool;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::archive::{Entry, Reading};
use crate::erased::{AnyBot, Board, GameKind, Rules};
use crate::{
    Briefing, Detail, Effort, Findings, Game, GameRecord, Generator, Invalid, Limit, Opening,
    Options, Package, RecordedMove, Seed, Side, Table, Tool, ToolCall, Turn, Value,
};

const RANDOM_GAMES: u64 = 20;
const LONGEST_GAME: usize = 20_000;

/// Checks a game's rules, notation and formats by random play, and its bots under `limit`.
///
/// # Panics
/// With a description of the first thing that is wrong.
pub fn check<G: Game>(package: Package<G>, settings: &Options, limit: Limit) {
    let rules = GameKind::from(package).configure(settings).expect("the settings are valid");
    let rules = rules.as_ref();
    let dealt: Option<Vec<Opening>> = (0..RANDOM_GAMES).map(|n| rules.deal(Seed(n))).collect();
    let openings = dealt.unwrap_or_else(|| rules.book());
    assert!(!openings.is_empty(), "the game offers no opening");
    for (number, opening) in (0..RANDOM_GAMES).zip(openings.iter().cycle()) {
        let mut generator = Seed(number).generator();
        let record = random_game(rules, opening, &mut generator);
        check_formats(rules, &record, &mut generator);
    }
    if let Some(generator) = rules.opening_generator() {
        for opening in (0..RANDOM_GAMES).map(Seed).map(generator.generate) {
            assert_eq!(rules.is_playable(&opening), Ok(true), "{opening:?} cannot be played");
            assert!(opening.moves.len() <= generator.plies, "{opening:?} has too many moves");
        }
    }
    for bot in &rules.info().bots {
        check_bot(rules, bot.name, &openings, limit);
    }
}

/// Every record of a file, with each bad one as its message.
///
/// # Panics
/// If the file is refused as a whole.
pub fn entries(
    rules: &dyn Rules,
    format: &str,
    bytes: &[u8],
    reading: Reading,
) -> Vec<Result<Entry, String>> {
    let mut entries = Vec::new();
    let read = rules.read_entries(format, bytes, reading, &mut |entry| {
        entries.push(entry.map_err(|error| error.to_string()));
        Ok(())
    });
    read.map(|()| entries).expect("the file is of its format")
}

/// Checks what a format's reader makes of any bytes at all: a bad record has a place, a good one is
/// legal and can be written, and cutting the games short spoils none.
///
/// # Panics
/// With a description of the first thing that is wrong.
pub fn check_reader(rules: &dyn Rules, format: &str, bytes: &[u8]) {
    const PLIES: usize = 3;
    let writer = rules.info().formats.iter().find(|format| format.writable);
    let good_records = |reading: Reading| {
        let mut count = 0;
        // A refusal of the whole file is fine here.
        let _ = rules.read_entries(format, bytes, reading, &mut |entry| {
            match entry {
                Err(error) => assert!(error.place.is_some(), "`{error}` has no place"),
                Ok(_) if reading.detail == Detail::Results => {}
                Ok(entry) => {
                    if let Some(writer) = writer {
                        let written = rules.write(writer.name, &entry.record);
                        assert!(written.is_ok(), "{entry:?} was read but cannot be written");
                    }
                    let moves = entry.record.moves.into_iter().map(|mv| mv.text).collect();
                    let opening = Opening { start: entry.record.start, moves };
                    assert!(opening.moves.len() <= reading.plies, "{opening:?} is too long");
                    assert!(rules.open(&opening).is_ok(), "{opening:?} was read but is not legal");
                    count += entry.weight.unwrap_or(1);
                }
            }
            Ok(())
        });
        count
    };
    good_records(Reading::RESULTS);
    let (whole, cut) = (good_records(Reading::GAMES), good_records(Reading::openings(PLIES)));
    assert!(cut >= whole, "{whole} games are read whole, but only {cut} up to move {PLIES}");
}

/// [`check_reader`] on a sample file and on so many garbled copies of it, the same in every run.
pub fn check_reader_on_garbled(rules: &dyn Rules, format: &str, sample: &[u8], copies: usize) {
    let mut generator = Seed(1).generator();
    check_reader(rules, format, sample);
    (0..copies).for_each(|_| check_reader(rules, format, &garble(sample, &mut generator)));
}

/// Runs a tool with settings such as `sigma=1,3 seeds=2`, as the command line would give them.
pub fn run_tool(tool: &Tool, settings: &str, threads: usize) -> Result<Findings, Invalid> {
    let options =
        settings.split_whitespace().map(|word| word.split_once('=').unwrap_or((word, "")));
    let options: Options = options.map(|(name, text)| (name, Value::Text(text.into()))).collect();
    let inputs = Vec::new();
    (tool.run)(&ToolCall::new(options.resolve(&tool.options)?, inputs, threads), &())
}

/// The numbers in one column of a table; NaN for any other cell.
///
/// # Panics
/// If there is no such column.
pub fn column(table: &Table, name: &str) -> Vec<f64> {
    let index = table.columns.iter().position(|it| it == name).expect("the column exists");
    table.rows.iter().map(|row| row[index].as_f64().unwrap_or(f64::NAN)).collect()
}

/// A copy of `bytes` that is truncated, or has a few bytes changed, added or removed.
pub fn garble(bytes: &[u8], generator: &mut Generator) -> Vec<u8> {
    let mut garbled = bytes.to_vec();
    for _ in 0..generator.random_range(1..4) {
        let at = generator.random_range(0..=garbled.len());
        let borrowed = bytes.choose(generator).copied().unwrap_or(b' ');
        match generator.random_range(0..6) {
            0 => garbled.truncate(at),
            1 => garbled.insert(at, generator.random()),
            2 => drop(garbled.splice(at..at, "é99999999999999999999".bytes())),
            3 if at < garbled.len() => drop(garbled.remove(at)),
            4 if at < garbled.len() => garbled[at] = borrowed,
            _ => garbled.insert(at, borrowed),
        }
    }
    garbled
}

fn garble_text(text: &str, generator: &mut Generator) -> String {
    String::from_utf8_lossy(&garble(text.as_bytes(), generator)).into_owned()
}

fn random_game(rules: &dyn Rules, opening: &Opening, generator: &mut Generator) -> GameRecord {
    let mut board = rules.open(opening).expect("the game's own opening is legal");
    assert!(matches!(board.turn(), Turn::Seat(_)), "{opening:?} is a finished game");
    let mut moves = opening.moves.clone();
    let outcome = loop {
        let seat = match board.turn() {
            Turn::Seat(seat) => seat,
            Turn::Over(outcome) => break outcome,
        };
        assert!(seat < rules.info().seats.len(), "seat {seat} is not declared");
        assert!(moves.len() < LONGEST_GAME, "a random game does not end");
        check_position(rules, board.as_ref(), seat, generator);
        let legal = board.legal_moves();
        let chosen = legal.choose(generator).expect("an unfinished game has a legal move");
        assert!(!chosen.contains(char::is_whitespace), "the move `{chosen}` has white space");
        assert_eq!(board.play(chosen, Effort::Unknown).as_ref(), Ok(chosen));
        moves.push(chosen.clone());
    };
    GameRecord {
        players: ["one".to_owned(), "two".to_owned()],
        start: opening.start.clone(),
        moves: moves.into_iter().map(RecordedMove::bare).collect(),
        opening_length: opening.moves.len(),
        score: Some(outcome.winner.map_or(0.5, |side| f64::from(side == Side::First))),
        margin: outcome.margin,
        reason: outcome.reason.to_owned(),
        ..GameRecord::default()
    }
}

fn check_position(rules: &dyn Rules, board: &dyn Board, seat: usize, generator: &mut Generator) {
    let (position, legal) = (board.position(), board.legal_moves());
    if let Some(forced) = board.forced_move() {
        assert_eq!(legal, [forced], "a forced move is the only one at {position}");
    }
    let mut random = rules.bot("random", &Options::default()).expect("every game has `random`");
    let request = crate::Request::new(Limit::default());
    let decision = rules.ask_view(&mut random, board.view(seat), &request);
    let choice = decision.expect("a view survives JSON").choice.expect("a view has a move");
    assert!(legal.contains(&choice), "{choice} from the view is not legal at {position}");

    let mut copy = rules.board(Some(&position)).expect("the game reads its own positions");
    assert_eq!(copy.position(), position);
    let allowed = copy.legal_moves();
    match copy.play(&garble_text(&choice, generator), Effort::Unknown) {
        Ok(played) => assert!(allowed.contains(&played), "{played} was accepted at {position}"),
        Err(_) => assert_eq!(copy.position(), position, "a refused move changed the position"),
    }
    if let Ok(garbled) = rules.board(Some(&garble_text(&position, generator))) {
        let over = matches!(garbled.turn(), Turn::Over(_));
        assert_eq!(over, garbled.perft(1) == 0, "at {}", garbled.position());
    }
}

fn check_formats(rules: &dyn Rules, record: &GameRecord, generator: &mut Generator) {
    let texts = |record: &GameRecord| -> Vec<String> {
        record.moves.iter().map(|mv| mv.text.clone()).collect()
    };
    for format in rules.info().formats.iter().filter(|format| format.writable) {
        let written = rules.write(format.name, record).expect("a legal game can be written");
        let mut found = Vec::new();
        let read = rules.read(format.name, written.as_bytes(), Detail::Moves, &mut |_, record| {
            found.push(record);
            Ok(())
        });
        assert_eq!((read, found.len()), (Ok(()), 1), "reading back {written}");
        let back = &found[0];
        assert_eq!((&back.start, texts(back)), (&record.start, texts(record)), "in {written}");
        assert_eq!((&back.players, back.score), (&record.players, record.score), "in {written}");
        for _ in 0..20 {
            let garbled = garble(written.as_bytes(), generator);
            // A refusal is fine here; what is accepted must be a legal game.
            let _ = rules.read(format.name, &garbled, Detail::Moves, &mut |_, record| {
                let opening = Opening { moves: texts(&record), start: record.start };
                assert!(rules.open(&opening).is_ok(), "{opening:?} was read but is not legal");
                Ok(())
            });
        }
    }
}

/// A used bot must play exactly as a new one does, or results would depend on the schedule.
fn check_bot(rules: &dyn Rules, name: &str, openings: &[Opening], limit: Limit) {
    let build = |_| rules.bot(name, &Options::default()).expect("the default options are valid");
    let mut bots: Vec<AnyBot> = rules.info().seats.iter().map(build).collect();
    let (first, last) = (&openings[0], &openings[openings.len() - 1]);
    let fresh = self_play(rules, &mut bots, first, Seed(1), limit);
    self_play(rules, &mut bots, last, Seed(2), limit);
    let used = self_play(rules, &mut bots, first, Seed(1), limit);
    assert_eq!(fresh, used, "`{name}` remembers an earlier game");
}

fn self_play(
    rules: &dyn Rules,
    bots: &mut [AnyBot],
    opening: &Opening,
    seed: Seed,
    limit: Limit,
) -> Vec<(String, Option<u64>)> {
    for (seat, bot) in bots.iter_mut().enumerate() {
        bot.new_game(&Briefing::new(seed.numbered(seat as u64), seat, None));
    }
    let mut board = rules.open(opening).expect("the game's own opening is legal");
    let mut played = Vec::new();
    while let Turn::Seat(seat) = board.turn() {
        assert!(played.len() < LONGEST_GAME, "a bot's game does not end");
        let decision = board.ask(&mut bots[seat], seat, limit, &AtomicBool::new(false));
        let Some(choice) = decision.choice else { break };
        let text = board.play(&choice, Effort::Unknown).expect("a bot plays legal moves");
        played.push((text, decision.thought.nodes));
    }
    played
}
