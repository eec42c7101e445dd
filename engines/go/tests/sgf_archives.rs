//! SGF from servers and collections: their habits, and their bad records.

use std::sync::Arc;

use joust_core::archive::{Entry, Reading, Tags};
use joust_core::conformance::{check_reader_on_garbled, entries};
use joust_core::erased::{GameKind, Rules};
use joust_core::{GameRecord, Options, Termination, ToolCall, ToolKind, Value};

fn rules() -> Arc<dyn Rules> {
    GameKind::from(joust_go::package()).configure(&Options::default()).unwrap()
}

fn read(bytes: impl AsRef<[u8]>, reading: Reading) -> Vec<Result<Entry, String>> {
    entries(&*rules(), "sgf", bytes.as_ref(), reading)
}

fn game(bytes: impl AsRef<[u8]>) -> Result<GameRecord, String> {
    read(bytes, Reading::GAMES).remove(0).map(|entry| entry.record)
}

#[test]
fn a_handicap_may_be_written_as_moves() {
    let set_up = game("(;SZ[9]HA[3]AB[cc][gg][cg];W[ee];B[ff])").unwrap();
    assert_eq!(game("(;SZ[9]HA[3];B[cc];B[gg];B[cg];W[ee];B[ff])").unwrap(), set_up);
    let cut = read("(;SZ[9]HA[3];B[cc];B[gg];B[cg];W[ee];B[ee])", Reading::openings(1)).remove(0);
    assert_eq!(cut.unwrap().record.moves, set_up.moves[..1]);
    for (text, cause) in [
        ("(;SZ[9]HA[3];B[cc];B[gg];W[ee])", "`HA` is 3, but Black begins with 2 moves"),
        ("(;SZ[9]HA[2];W[ee];B[ff])", "no handicap stone is placed"),
        ("(;SZ[9];B[cc];B[gg];W[ee])", "a handicap needs `HA`"),
        ("(;SZ[9]HA[2];B[cc];B[gg];W[gg])", "move 3, G3, is illegal"),
    ] {
        assert!(game(text).unwrap_err().contains(cause), "{:?}", game(text));
    }
}

#[test]
fn each_game_is_read_in_the_encoding_that_it_names() {
    // The second byte of the last character of each name is that of a backslash.
    let japanese = b"(;CA[Shift_JIS]SZ[9]PB[\x89\xc2\x94\\];B[ee];W[ff])\n";
    let chinese = b"(;SZ[9]PB[\xa6\xa8\xa5\\]CA[Big5];B[ee];W[ff])\n";
    let mislabelled = b"(;CA[UTF-8]SZ[9]PB[Zo\xeb];B[ee];W[ff])\n";
    let found = read([&japanese[..], chinese, mislabelled].concat(), Reading::GAMES);
    let found: Vec<_> = found.into_iter().map(|entry| entry.unwrap().record).collect();
    assert_eq!(
        found.iter().map(|game| &game.players[0]).collect::<Vec<_>>(),
        ["可能", "成功", "Zoë"]
    );
    assert!(found.iter().all(|game| game.moves.len() == 2));
    assert_eq!(game(b"(;CA[Shift_JIS]SZ[9]GN[\xff]C[\x94\\];B[ee])").unwrap().moves.len(), 1);
    assert_eq!(game("(;CA[ISO-8859-1]SZ[9]PB[Zoë])").unwrap().players[0], "Zoë");
}

#[test]
fn the_spelling_of_the_syntax_does_not_matter() {
    let clean = game("(;GM[1]SZ[9]PB[a]AB[cc];W[ee];B[ff])").unwrap();
    for text in [
        "From: someone (at home)\n(GM[1]SZ[9]PB[a]AB[cc];W[ee];B[ff])",
        "(;gm[1]sz[9]pb[a]ab[cc];w[ee];b[ff])",
        "( ;GaMe [1]SiZe[9]PlayerBlack[a]AddBlack[cc];White[ee];Black[ff])",
        "(;GM[1]GM[1]SZ[ 9 ]PB[a];AB[cc]AW[]C[(;GM[1\\];B[aa\\])](;W[ee](;B[ff]))(;W[aa]))",
    ] {
        assert_eq!(game(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn results_are_read_in_words() {
    use Termination::{Normal, Resign, Time};
    let result = |text: &str| read(format!("(;KM[7.5]RE[{text}])"), Reading::RESULTS).remove(0);
    for (text, score, margin, termination) in [
        ("White wins by resignation", 0.0, None, Resign),
        ("Black won by 3.5 points", 1.0, Some(3.5), Normal),
        ("B wins on time after 120 moves", 1.0, None, Time),
        ("White resigned, Black wins", 1.0, None, Resign),
        ("Black loses on time", 0.0, None, Time),
        ("White by resignation", 0.0, None, Resign),
        ("Black wins by 2½", 1.0, Some(2.5), Normal),
        ("W+3,5", 0.0, Some(-3.5), Normal),
        ("W+3.25", 0.0, Some(-6.5), Normal),
        ("Jigo", 0.5, Some(0.0), Normal),
        ("白中盘胜", 0.0, None, Resign),
        ("黑胜2又3/4子", 1.0, Some(5.5), Normal),
        ("白超时负", 1.0, None, Time),
        ("黑超时白胜", 0.0, None, Time),
        ("257手完, 白6目半勝ち", 0.0, Some(-6.5), Normal),
        ("黒中押し勝ち", 1.0, None, Resign),
        ("흑 불계승", 1.0, None, Resign),
        ("백 3집반승", 0.0, Some(-3.5), Normal),
        ("무승부", 0.5, Some(0.0), Normal),
    ] {
        let record = result(text).unwrap().record;
        assert_eq!(
            (record.score, record.margin, record.termination),
            (Some(score), margin, termination),
            "{text}"
        );
    }
    for none in ["", "?", "Void", "Unfinished"] {
        assert_eq!(result(none).unwrap().record.score, None);
    }
    assert!(result("Lee by a mile").unwrap_err().starts_with("line 1: the result `Lee by a mile`"));
}

#[test]
fn komi_may_be_in_stones_or_hundredths() {
    let (rules, folder) = (rules(), tempfile::tempdir().unwrap());
    let tool = rules.info().tools.iter().find(|tool| tool.kind == ToolKind::Explain).unwrap();
    let verdict = |properties: &str| {
        let file = folder.path().join("game.sgf");
        std::fs::write(&file, format!("(;SZ[5]{properties};B[cc])")).unwrap();
        let call = ToolCall::new(Options::default().resolve(&tool.options).unwrap(), vec![file], 1);
        (tool.run)(&call, &()).unwrap().notes.remove(0)
    };
    assert_ne!(verdict("KM[7.5]"), verdict("KM[6.5]"));
    for (written, points) in [
        ("KM[375]RU[Chinese]AP[GNU Go:3.8]AP[foxwq]", 7.5),
        ("KM[325]", 6.5),
        ("KM[650]RU[Japanese]AP[foxwq]", 6.5),
        ("KM[750]RU[Chinese]AP[foxwq]", 7.5),
        ("KM[350]RU[Chinese]AP[foxwq]", 7.0),
        ("KM[50]RU[Japanese]AP[foxwq]", 0.5),
        ("KM[3.75]", 7.5),
        ("KM[6,5]", 6.5),
    ] {
        let scoring = if written.contains("Japanese") { "RU[Japanese]" } else { "" };
        assert_eq!(verdict(written), verdict(&format!("KM[{points}]{scoring}")), "{written}");
    }
}

#[test]
fn a_bad_game_spoils_no_other() {
    let good = "(;GM[1]SZ[9];B[aa](;W[bb])(;W[cc]))\n";
    let deep = format!("(;SZ[9]{}{}", "(;".repeat(5001), ")".repeat(5002));
    for (bad, cause) in [
        ("(;GM[1]SZ[9];B[ee];W[ee])", "occupied"),
        ("(;GM[1]SZ[9];B[ee]", "never closed with `)`"),
        ("(;GM[1]SZ[9];B[ee]C[cut", "`[` is never closed"),
        ("(;GM[1]SZ[9];B[ee]?(;W[aa])(;W[bb]))", "unexpected '?'"),
        ("(;GM[1]SZ[19];B[ee])", "the board is 19x19"),
        ("(;GM[6])", "not Go"),
        (&deep, "over 5000 nodes"),
    ] {
        let found = read(format!("{good}{bad}\n{good}"), Reading::GAMES);
        let [Ok(_), Err(error), Ok(last)] = &found[..] else { panic!("{bad}: {found:?}") };
        assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
        assert_eq!(last.record.moves.len(), 2);
    }
}

#[test]
fn nothing_after_the_cut_is_a_fault() {
    for rest in [";W[ee]", ";W[zz]", ";B[aa]", ";AW[aa]"] {
        let text = format!("(;SZ[9];B[ee]{rest})");
        assert!(read(&text, Reading::openings(1))[0].is_ok() && game(&text).is_err(), "{rest}");
    }
}

#[test]
fn results_come_with_the_size_the_tags_and_the_play() {
    let record = game("(;SZ[9]AB[cc];W[ee];B[])").unwrap();
    let tags = Tags::from([("pair".into(), "3".into()), ("settings".into(), "size=9".into())]);
    let text = rules().write_annotated("sgf", &record, &tags, &Default::default()).unwrap();
    let entry = read(text, Reading::RESULTS).remove(0).unwrap();
    assert_eq!((entry.tags, entry.settings.get("size")), (tags, Some(&Value::Integer(9))));
    assert_eq!(entry.transcript.moves().collect::<Vec<_>>(), ["E5", "pass"]);
    assert_eq!(entry.transcript.start, record.start);
}

#[test]
fn a_garbled_file_gives_errors_or_legal_games() {
    let sample = "(;CA[GBK]SZ[9]HA[2]KM[375]RE[黑胜2又3/4子];B[cc];B[gg];W[ee](;B[ef]C[a\\]];W[])(;B[aa]))\n\
                  (GM[1]SZ[9]AB[aa:bb]AE[ab]PL[W]RE[White wins by 3.5];W[dd];B[tt])";
    check_reader_on_garbled(&*rules(), "sgf", sample.as_bytes(), 3000);
}
