//! PGN and EPD with bad records, and cut short.

use joust_core::archive::{Entry, Reading, Tags};
use joust_core::conformance::entries;

use crate::{chess, line};

const GOOD: &str =
    "[Event \"x\"]\n[White \"a\"]\n[Result \"1-0\"]\n\n1. e4 {book} e5 {+0.1/3} 1-0\n";

fn all(format: &str, text: &str, reading: Reading) -> Vec<Result<Entry, String>> {
    entries(&*chess(), format, text.as_bytes(), reading)
}

#[test]
fn a_bad_game_spoils_no_other() {
    for (right, wrong, cause) in [
        ("e5", "e4", "is illegal"),
        ("\"1-0\"", "\"won\"", "a result is 1-0"),
        ("\"a\"]", "\"a", "is not a tag"),
        ("e5", "(e5", "a variation is never closed"),
        ("e5", "e5)", "closes nothing"),
        ("/3} 1-0", "", "a comment is never closed"),
        ("} 1-0", "} 0-1", "contradicts"),
        ("[White", "[Variant \"Atomic\"][White", "not standard chess"),
    ] {
        let text = [GOOD, &GOOD.replace(right, wrong), GOOD].join("\n");
        let found = all("pgn", &text, Reading::GAMES);
        let [Ok(first), Err(error), Ok(last)] = &found[..] else { panic!("{wrong}: {found:?}") };
        assert!(error.contains(cause), "{error}");
        assert_eq!((&first.record, last.place), (&last.record, joust_core::Place::Line(13)));
    }
    let found = all("epd", "e4\ne5\nd4\n", Reading::GAMES);
    assert!(matches!(&found[..], [Ok(_), Err(error), Ok(_)] if error.starts_with("line 2")));
}

#[test]
fn nothing_after_the_cut_is_a_fault() {
    let repeated = "2. Nf3 Nf6 3. Ng1 Ng8 4. Nf3 Nf6 5. Ng1 Ng8 6. d4";
    for (format, rest) in
        [("pgn", "2. Ke3"), ("pgn", "2. d4 (d3"), ("pgn", repeated), ("epd", repeated)]
    {
        let text = format!("1. e4 e5 {rest}\n");
        assert_eq!(
            line(&all(format, &text, Reading::openings(2)).remove(0).unwrap().record),
            "e2e4 e7e5"
        );
        assert!(all(format, &text, Reading::GAMES)[0].is_err(), "{rest}");
    }
}

#[test]
fn results_come_with_the_variant_the_tags_and_the_play() {
    let record = all("pgn", GOOD, Reading::GAMES).remove(0).unwrap().record;
    let tags = Tags::from([("pair".into(), "3".into())]);
    let text = chess().write_annotated("pgn", &record, &tags, &Default::default()).unwrap();
    assert!(text.contains("\n[JoustPair \"3\"]\n"), "{text}");
    let entry =
        all("pgn", &format!("[Variant \"Atomic\"]\n{text}"), Reading::RESULTS).remove(0).unwrap();
    assert_eq!((entry.tags, entry.variant.as_deref()), (tags, Some("atomic")));
    assert_eq!(
        (entry.transcript.moves().collect(), entry.transcript.opening_length),
        (vec!["e4", "e5"], 1)
    );
}
