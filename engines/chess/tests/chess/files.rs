//! PGN and EPD.

use std::time::Duration;

use joust_core::conformance::check_reader_on_garbled;
use joust_core::{Detail, GameRecord, RecordedMove, Score, Termination, Thought};

use crate::{chess, line, read, shared};

const ANNOTATED: &str = r#"% exported for a test
[Event "Club \"open\""]
[White "O"Kelly"] [Black "C:\"]
[Result "1-0"]

{A quiet start (or is it?)
over two lines} 1.e4! e5 $1 2. Nf3 (2. f4 exf4 {a gambit)} (2... d5) 3. Nf3) 2... Nc6 ; so {far
3. Bb5 a6?! 4. 0-0 +- axb5 1-0

[FEN "4k3/1P6/8/3pP3/8/8/8/4K3 w - d6"]
1. exd6 e.p. Kd7 2. b8N+ 1/2-1/2
"#;

const EPD: &str = "# a comment
rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6
k7/8/8/8/8/8/8/1K5R w - - bm Rh7; hmvc 7; fmvn 30; id \"rook\";
k7/8/8/8/8/8/8/1K5R b - - 3 0; c0 \"x\"
k7/8/8/8/8/8/8/1K5R w - - 0 1 moves h1h7 Kb8
1. e4 c5 2. Nf3
";

pub(crate) fn thoughtful_game() -> GameRecord {
    let mv = |text: &str, score, depth| RecordedMove {
        text: text.to_owned(),
        time: Some(Duration::from_millis(250)),
        thought: Thought { score, depth, ..Thought::default() },
    };
    GameRecord {
        event: "../x".to_owned(),
        round: "3.1".to_owned(),
        players: ["<b>\"a\"]".to_owned(), "=1+1\\".to_owned()],
        moves: vec![
            RecordedMove::bare("f2f3".to_owned()),
            mv("e7e5", Some(Score::Value(0.75)), Some(12)),
            mv("g2g4", Some(Score::Mate(-1)), None),
            mv("d8h4", Some(Score::Mate(1)), Some(1)),
        ],
        opening_length: 1,
        score: Some(0.0),
        reason: "checkmate".to_owned(),
        ..GameRecord::default()
    }
}

#[test]
fn annotations_leave_the_main_line() {
    let games = read("pgn", ANNOTATED, Detail::Moves).unwrap();
    let lines: Vec<String> = games.iter().map(line).collect();
    assert_eq!(lines, ["e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 e1g1 a6b5", "e5d6 e8d7 b7b8n"]);
    assert_eq!(games[0].event, "Club \"open\"");
    assert_eq!(games[0].players, ["O\"Kelly", "C:\\"]);
    assert_eq!((games[0].score, games[1].score), (Some(1.0), Some(0.5)));
    assert_eq!(games[1].start.as_deref(), Some("4k3/1P6/8/3pP3/8/8/8/4K3 w - d6 0 1"));
}

#[test]
fn results_are_read_without_checking_moves() {
    let text = "[White \"a\"]\n[Black \"b\"]\n[Variant \"atomic\"]\n1. Ke5 {0-1} 1-0\n\
                [White \"c\"]\n[Result \"0-1\"]\n[White \"d\"]\n*";
    let games = read("pgn", text, Detail::Results).unwrap();
    let found: Vec<_> = games.iter().map(|game| (game.players[0].as_str(), game.score)).collect();
    assert_eq!(found, [("a", Some(1.0)), ("c", Some(0.0)), ("d", None)]);
    assert!(read("pgn", "Dear reader", Detail::Results).is_err());
}

#[test]
fn a_game_is_written_with_its_figures_and_read_back() {
    let game = thoughtful_game();
    let text = chess().write("pgn", &game).unwrap();
    let moves = "\n\n1. f3 {book} 1... e5 {+0.75/12 0.250s} 2. g4 {-M2 0.250s} 2... Qh4#\n\
                 {+M1/1 0.250s} {checkmate} 0-1\n\n";
    assert!(text.ends_with(moves), "{text}");
    assert_eq!(read("pgn", &text, Detail::Moves).unwrap(), [game]);
}

#[test]
fn a_name_or_a_reason_cannot_forge_a_game() {
    let forged = "x\"]\n} 1-0\n[Event \"y\"]";
    let game = GameRecord {
        players: [forged.to_owned(), String::new()],
        score: Some(0.0),
        termination: Termination::Illegal,
        reason: forged.repeat(9),
        ..GameRecord::default()
    };
    let back = read("pgn", &chess().write("pgn", &game).unwrap(), Detail::Moves).unwrap();
    assert_eq!((back.len(), back[0].score, back[0].termination), (1, Some(0.0), game.termination));
}

#[test]
fn each_kind_of_line_is_an_opening() {
    let book = read("epd", EPD, Detail::Moves).unwrap();
    let ending = |record: &GameRecord| {
        let fen = record.start.as_deref().unwrap_or_default();
        format!("{}|{}", fen.split_once(' ').unwrap_or_default().1, line(record))
    };
    assert_eq!(
        book.iter().map(ending).collect::<Vec<_>>(),
        ["w KQkq d6 0 1|", "w - - 7 30|", "b - - 3 1|", "w - - 0 1|h1h7 a8b8", "|e2e4 c7c5 g1f3"]
    );
}

#[test]
fn an_untidy_book_reads_like_a_clean_one() {
    let clean = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 bxc6 5. O-O\n1. b4 b5\n";
    let untidy = format!("\u{feff} \r\n{}", clean.to_uppercase().replace('\n', " \r\n\t\r\n"));
    for format in ["pgn", "epd"] {
        let expected = read(format, clean, Detail::Moves).unwrap();
        assert_eq!(expected.len(), 2);
        assert_eq!(read(format, &untidy, Detail::Moves).unwrap(), expected);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for (format, text, expected) in [
        ("pgn", "1. e4 e5\n{\n}2. Ke3 *", "line 3: move 2, `Ke3`, is illegal"),
        ("pgn", "1. f3 e5 2. g4 Qh4\n3. a3", "line 2: move 3, `a3`, is illegal: the game is over"),
        ("pgn", "1. e4 -- 2. d4", "line 1: move 1, `--`, is not a move"),
        ("pgn", "\n[FEN \"8/8/8/8/8/8/8/8 w - -\"]", "line 2: `8/8/8/8/8/8/8/8 w - -` is not a"),
        ("pgn", "1. e4\n{cut off", "line 2: a comment is never closed"),
        ("pgn", "1. e4\n(1. d4\n[Event \"\"]", "line 2: a variation is never closed"),
        ("pgn", "[White \"a", "line 1: `[White \"a` is not a tag"),
        ("pgn", "[Result \"1-0\"]\n1. e4 0-1", "line 2: the result after the moves contradicts"),
        ("pgn", "[Variant \"Chess960\"]", "line 1: `Chess960` is not standard chess"),
        ("epd", "e4\ne2e4 e2e4", "line 2: move 1, `e2e4`, is illegal"),
        ("epd", "[Event \"?\"]", "line 1: this looks like PGN"),
    ] {
        let error = read(format, text, Detail::Moves).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{text}: {error}");
    }
}

#[test]
fn a_garbled_file_gives_errors_or_legal_games() {
    for (format, text) in [("pgn", ANNOTATED), ("epd", EPD)] {
        check_reader_on_garbled(&*chess(), format, text.as_bytes(), 2000);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn public_books_are_read_whole() {
    let text = |name| std::fs::read_to_string(shared(name)).unwrap();
    let (epd, pgn) = (text("openings.epd"), text("openings.pgn"));
    let starts = read("epd", &epd, Detail::Moves).unwrap().into_iter().map(|it| it.start.unwrap());
    // The file gives an en passant square after every double step.
    let other_fields = |fen: &str| {
        let fields: Vec<&str> = fen.split(' ').collect();
        [&fields[..3], &fields[4..]].concat().join(" ")
    };
    assert!(starts.map(|fen| other_fields(&fen)).eq(epd.lines().map(other_fields)));
    let games = read("pgn", &pgn, Detail::Moves).unwrap();
    assert_eq!(games.len(), pgn.matches("[Event").count());
    assert!(games.iter().all(|game| game.moves.len() == 16));
}
