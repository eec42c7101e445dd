//! Files as people have them. Each in `tests/samples` must give the result of its `.clean` twin.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, json_lines, project};

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// With the arguments of `joust match` but for the engines.
    Book(&'static str),
    Rate,
    Solve(&'static str),
    Explain,
}

const SAMPLES: [(&str, &str, Use); 25] = [
    ("go-kgs-handicap.sgf", "sgf", Use::Book("go:size=19")),
    ("go-shift-jis.sgf", "sgf", Use::Book("go")),
    ("go-no-semicolon.sgf", "sgf", Use::Book("go:size=19")),
    ("go-folder", "sgf", Use::Book("go")),
    ("go-folder", "sgf", Use::Rate),
    ("go-result-words.sgf", "sgf", Use::Rate),
    ("go-katago.sgfs", "sgf", Use::Rate),
    ("go-fox-komi.sgf", "sgf", Use::Explain),
    ("bridge-alerts.pbn", "pbn", Use::Book("bridge")),
    ("bridge-dealer.pbn", "pbn", Use::Book("bridge")),
    ("bridge-bbo.lin", "pbn", Use::Book("bridge:tricks=7")),
    ("bridge-endings.pbn", "txt", Use::Solve("bridge")),
    ("bridge-suit-letters.pbn", "pbn", Use::Book("bridge")),
    ("bridge-teams.pbn", "pbn", Use::Rate),
    ("othello-boards.txt", "obf", Use::Book("othello")),
    ("othello-numbered.txt", "txt", Use::Book("othello")),
    ("othello-board-moves.txt", "ggf", Use::Book("othello")),
    ("othello-ggs-board.txt", "obf", Use::Solve("othello --table-mb 1")),
    ("othello-games.pgn", "ggf", Use::Rate),
    ("othello-komi.ggf", "ggf", Use::Rate),
    ("chess-bad-after-cut.pgn", "pgn", Use::Book("chess --set openings.plies=8")),
    ("chess-past-threefold.pgn", "pgn", Use::Book("chess --set openings.plies=4")),
    ("chess-round-one.pgn", "pgn", Use::Rate),
    ("names.pgn", "pgn", Use::Rate),
    ("results-sheet.csv", "pgn", Use::Rate),
];

fn sandbox() -> Sandbox {
    Sandbox::with_fixtures("../samples")
}

fn book_command(game: &str, book: &str) -> String {
    let sequence =
        "--set openings.order=sequential --set referee.move_limit=1 --set schedule.seats=first";
    format!("match {game} random random --openings {book} --pairs 3 {sequence} --out {book}.run")
}

/// What a file gives, or the message that refuses it.
fn result(sandbox: &Sandbox, file: &str, purpose: Use) -> Result<Value, String> {
    let Outcome { status, out, err } = sandbox.run(&match purpose {
        Use::Book(game) => book_command(game, file),
        Use::Rate => format!("rate {file} --json"),
        Use::Solve(game) => format!("solve {game} {file} --json"),
        Use::Explain => format!("explain go {file} --move 2"),
    });
    if status != Some(0) {
        assert_eq!(status, Some(2), "{err}");
        return Err(err);
    }
    let pick = |objects: Vec<Value>, keys: &[&str]| {
        objects
            .iter()
            .map(|object| keys.iter().map(|&key| object[key].clone()).collect::<Value>())
            .collect()
    };
    Ok(match purpose {
        Use::Book(_) => pick(sandbox.games(&format!("{file}.run")), &["start", "opening"]),
        Use::Rate => pick(json_lines(&out.replace('\n', "")), &["standings", "pairings"]),
        Use::Solve(_) => pick(json_lines(&out), &["deal", "tricks", "score", "empties"]),
        Use::Explain => json!(out),
    })
}

fn twin(file: &str, extension: &str) -> String {
    format!("{}.clean.{extension}", file.split('.').next().unwrap())
}

#[test]
fn every_sample_gives_the_result_of_its_twin() {
    for (file, extension, purpose) in SAMPLES {
        let sandbox = sandbox();
        let expected = result(&sandbox, &twin(file, extension), purpose).unwrap();
        assert_eq!(result(&sandbox, file, purpose), Ok(expected), "{file}");
    }
    let sandbox = sandbox();
    let [csv, lines] = ["csv", "clean.jsonl"]
        .map(|extension| sandbox.json(&format!("rate own-export.{extension} --game tictactoe")));
    assert_eq!(csv, lines);
}

#[test]
fn the_twins_have_the_values_that_can_be_worked_out_by_hand() {
    let sandbox = sandbox();
    // 5.5 of 7 is odds of 11 to 3.
    let pairing = &sandbox.json("rate chess-round-one.pgn")["pairings"][0];
    assert!((pairing["elo"].as_f64().unwrap() - 400.0 * (11.0_f64 / 3.0).log10()).abs() < 0.5);
    // Beta is East-West in the open room, and loses 6, 6 and 6 IMPs.
    let pairing = &sandbox.json("rate bridge-teams.pbn")["pairings"][0];
    assert_eq!(
        (&pairing["engines"], &pairing["pentanomial"]),
        (&json!(["Beta", "Alpha"]), &json!([3, 0, 0, 0, 0]))
    );
    assert!((pairing["margin"].as_f64().unwrap() + 6.0).abs() < 1e-9, "{pairing}");
    assert_eq!(sandbox.json("rate othello-komi.ggf")["skipped"], 1);
}

#[test]
fn another_way_of_saving_a_sample_gives_its_result_or_names_the_line() {
    type Change = fn(&str) -> String;
    let harmless: [Change; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', " \t\n"),
        |text| format!("\n\n{text}\n \n"),
    ];
    let doubtful: [Change; 4] = [
        |text| text.replace('\n', "\n\n"),
        |text| text.to_uppercase(),
        |text| text.to_lowercase(),
        |text| text.replace(' ', "\t").replace(';', if text.contains('[') { ";" } else { "," }),
    ];
    let one_of_each_format = [
        "go-kgs-handicap.sgf",
        "bridge-alerts.pbn",
        "bridge-bbo.lin",
        "othello-board-moves.txt",
        "othello-games.pgn",
        "othello-komi.ggf",
        "chess-bad-after-cut.pgn",
        "results-sheet.csv",
    ];
    for (file, _, purpose) in
        SAMPLES.into_iter().filter(|(file, ..)| one_of_each_format.contains(file))
    {
        let sandbox = sandbox();
        let lower = |value: Value| value.to_string().to_lowercase();
        let expected = result(&sandbox, file, purpose).map(lower);
        for (index, change) in harmless.iter().chain(&doubtful).enumerate() {
            let changed = format!("{index}-{file}");
            sandbox.write(&changed, change(&sandbox.read(file)));
            match result(&sandbox, &changed, purpose).map(lower) {
                Err(message) if index >= harmless.len() => {
                    assert!(message.contains(&format!("{changed}:")), "{message}")
                }
                found => assert_eq!(found, expected, "{changed}"),
            }
        }
    }
}

#[test]
fn a_book_is_strict_until_it_is_told_to_skip() {
    let sandbox = sandbox();
    let command = book_command("chess", "chess-bad-after-cut.pgn");
    sandbox.refuses(
        &command,
        &["chess-bad-after-cut.pgn:9: move 7, `Bb4`", "`skip_invalid = true` under [openings]"],
    );
    let skipping = format!("{command} --set openings.skip_invalid=true");
    sandbox.run(&skipping).expect(0, &["skipped 1 record", "chess-bad-after-cut.pgn:9: move 7"]);
    assert!(
        sandbox
            .games("chess-bad-after-cut.pgn.run")
            .iter()
            .all(|game| game["opening"][0] == "d2d4")
    );
    sandbox.write("bad.txt", "e5\n");
    sandbox.refuses(
        &(book_command("chess", "bad.txt") + " --set openings.skip_invalid=true"),
        &["no openings", "bad.txt:1"],
    );
}

#[test]
fn a_folder_is_read_in_the_order_of_its_names_without_its_other_files() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("b.ggf", "(;B[d3];)"),
        ("a.GGF", "(;B[f5];)"),
        ("c.pgn", "1. e6 *"),
        ("README.txt", "Hello"),
        ("._a.ggf", "\0"),
    ] {
        sandbox.write(&format!("book/{name}"), text);
    }
    let openings = result(&sandbox, "book", Use::Book("othello"));
    assert_eq!(openings, Ok(json!([[null, ["f5"]], [null, ["d3"]], [null, ["e6"]]])));
    sandbox.refuses(&book_command("go", "book").replace(".run", ".other"), &["holds no .sgf"]);
}

#[test]
fn none_plays_from_the_standard_start() {
    for game in ["othello", "chess", "go", "tictactoe"] {
        let openings = result(&Sandbox::new(), "none", Use::Book(game));
        assert_eq!(openings, Ok(json!([[null, []], [null, []], [null, []]])), "{game}");
    }
}

#[test]
fn a_deal_that_is_turned_by_a_seat_draws_a_warning() {
    let sandbox = Sandbox::new();
    let deal = "E:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5";
    sandbox.write("turned.pbn", format!(
        "[West \"a\"][North \"b\"][Deal \"{deal}\"][Declarer \"S\"][Contract \"3NT\"][Result \"9\"][Play \"W\"]\nH2 HA H8 H6\n*"
    ));
    for command in
        [&book_command("bridge", "turned.pbn"), "study bridge-styles turned.pbn", "rate turned.pbn"]
    {
        sandbox.run(command).expect(0, &["turned.pbn:1: ", "turned by a seat"]);
    }
}

#[test]
fn tools_skip_bad_records_unless_they_are_strict() {
    let sandbox = sandbox();
    sandbox.write("bad.lin", sandbox.read("bridge-bbo.lin").replacen("pc|D6", "pc|S6", 1));
    sandbox.ok("match go:size=5 gogol gogol --pairs 2 --nodes 10 --out go");
    sandbox.write(
        "bad.sgf",
        format!("(;SZ[5];B[cc];W[cc])\n{}", sandbox.ok("export go --format sgf")),
    );
    for (command, place) in [
        ("study bridge-styles bad.lin", "bad.lin:1: North does not hold S6"),
        (
            "train othello othello-komi.ggf --games 0 --label --exact 0 --depth 1",
            "othello-komi.ggf:2: `TY`",
        ),
        ("train go bad.sgf --epochs 1", "bad.sgf:1: move 2"),
        ("rate othello-komi.ggf", "othello-komi.ggf:2: `TY`"),
    ] {
        sandbox.run(command).expect(0, &["skipped 1 record", place]);
        sandbox.refuses(&format!("{command} --strict"), &[place]);
    }
}

#[test]
fn every_file_of_the_folder_is_in_a_test() {
    for entry in std::fs::read_dir(project("tests/samples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let is_listed = SAMPLES
            .iter()
            .any(|&(file, extension, _)| name == file || name == twin(file, extension));
        assert!(is_listed || name.starts_with("own-export."), "{name}");
    }
}
