//! `-pgnout`, `-epdout` and `-log` hold everything once, whatever stops `joust fastchess`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::fastchess::{ENGINES, with_engines};
use crate::patterns::found;
use crate::support::{JOUST, Outcome, Running, Sandbox, wait_until};

const FILES: &str = "-pgnout file=games.pgn -epdout file=ends.epd -log file=log level=info";
const RESUME: &str = "fastchess -config file=run/config.json";

/// Checks that the files have each stored game once and whole, after `others` games of other runs.
#[track_caller]
fn assert_each_game_once(sandbox: &Sandbox, others: usize) {
    let stored = sandbox.games("run");
    let expected = stored.iter().map(|game| {
        format!("{} {}", game["pair"].as_u64().unwrap() + 1, game["players"][0].as_str().unwrap())
    });
    let pgn = sandbox.read("games.pgn");
    let mut written = found(r#"\[Round "(\d+)"\]\n\[White "(\w+)"\]"#, &pgn);
    assert_eq!(written.split_off(others), Vec::from_iter(expected));
    let games = others + stored.len();
    assert_eq!([pgn.matches("[Event ").count(), found(r"\s(1/2-1/2)\n\n", &pgn).len()], [games; 2]);
    let epd = sandbox.read("ends.epd");
    assert_eq!([epd.lines().count(), found(r"(?m)^(rnbq\S+) w .*;$", &epd).len()], [games; 2]);
}

#[test]
fn twelve_kills_a_closed_pipe_and_a_full_disk_leave_every_stored_game_in_the_files_once() {
    let sandbox = with_engines("");
    sandbox.ok(&format!("{ENGINES} {FILES} -rounds 2 --out other"));
    let begin = format!("{ENGINES} {FILES} -rounds 1000000 -concurrency 2 --out run");
    for kill in 0..12 {
        let logged = sandbox.games_logged("run");
        let run = sandbox.start(if kill == 0 { &begin } else { RESUME });
        wait_until("it has played", || sandbox.games_logged("run") > logged);
        std::thread::sleep(Duration::from_millis(9 * kill));
        drop(run);
    }

    let mut command = sandbox.command(RESUME);
    let mut run = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(run.0.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Finished game")));
    drop(lines);
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
    assert_each_game_once(&sandbox, 4);

    // The PGN is made the largest file, so that it is the one to meet the limit, within a game.
    let padding = format!("{}\n\n", "%".repeat(8 << 20));
    sandbox.write("games.pgn", padding + &sandbox.read("games.pgn"));
    let blocks = sandbox.read("games.pgn").len() / 512 + 5;
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -f {blocks}; exec \"$0\" {RESUME}"), JOUST]);
    Outcome::of(limited.current_dir(sandbox.path("")))
        .expect(1, &["cannot write games.pgn", RESUME]);
    assert!(sandbox.read("games.pgn").ends_with("1/2-1/2\n\n"));

    let mut run = sandbox.start(RESUME);
    let logged = sandbox.games_logged("run");
    wait_until("it has played", || sandbox.games_logged("run") > logged);
    crate::store::send(&run, nix::sys::signal::Signal::SIGINT);
    assert_eq!(crate::store::exit_status(&mut run), Some(130));
    assert_each_game_once(&sandbox, 4);
    assert_eq!(
        sandbox.read("log"),
        sandbox.read("other/joust.log") + &sandbox.read("run/joust.log")
    );
}

#[test]
fn a_resume_writes_just_what_the_files_lack() {
    let sandbox = with_engines("");
    sandbox.ok(&format!("{ENGINES} {FILES} -rounds 3 --out run"));
    let whole = ["games.pgn", "ends.epd"].map(|name| (name, sandbox.read(name)));
    for eighths in [0, 1, 3, 4, 7, 8] {
        for (name, text) in &whole {
            sandbox.write(name, &text[..text.len() * eighths / 8]);
        }
        sandbox.ok(RESUME);
        assert!(whole.iter().all(|(name, text)| sandbox.read(name) == *text), "{eighths}");
    }
    sandbox.ok(&format!("{RESUME} -rounds 4 -event Later"));
    assert_each_game_once(&sandbox, 0);
    assert_eq!(sandbox.read("games.pgn").matches("Later").count(), 2);
    assert_eq!(sandbox.read("log"), sandbox.read("run/joust.log"));
}

#[test]
fn a_run_that_has_no_journals_knows_its_games_by_their_text() {
    let sandbox = with_engines("");
    sandbox.ok(&format!("{ENGINES} {FILES} -rounds 3 --out run"));
    let mut config = sandbox.read_json("run/config.json");
    config.as_object_mut().unwrap().remove("has_journals").unwrap();
    sandbox.write("run/config.json", config.to_string());
    for journal in ["run/.pgn-journal", "run/.epd-journal"] {
        std::fs::remove_file(sandbox.path(journal)).unwrap();
    }
    for rounds in [4, 5] {
        sandbox.ok(&format!("{RESUME} -rounds {rounds}"));
        assert_each_game_once(&sandbox, 0);
    }
}

#[test]
fn games_that_a_user_has_annotated_are_not_written_again() {
    let sandbox = with_engines("");
    sandbox.ok(&format!("{ENGINES} {FILES} -rounds 1 --out other"));
    let other = sandbox.read("games.pgn");
    sandbox.ok(&format!("{ENGINES} {FILES} -rounds 2 --out run"));
    let whole = sandbox.read("games.pgn");
    let edited = whole.replace("[Site \"?\"]", "[Site \"Home\"]");
    let edited = edited.replace("\n\n1. ", "\n\n{Nice [%eval 1]} $1 (1. e4 (1. d4) e5) 1. ");
    assert!(edited.contains("Home") && edited.contains("Nice"));
    for text in [edited, whole + "A note of mine\n"] {
        sandbox.write("games.pgn", &text);
        sandbox.write("ends.epd", sandbox.read("ends.epd").replace(";\n", "; c0 \"seen\";\n"));
        assert!(!sandbox.ok(RESUME).contains("added again"));
        assert_eq!(sandbox.read("games.pgn"), text);
        assert_eq!(sandbox.read("ends.epd").lines().count(), 6);
    }
    // The other run's games have the same moves, and must not be taken for this one's.
    sandbox.write("games.pgn", other);
    assert!(sandbox.ok(RESUME).contains("added again"));
    assert_each_game_once(&sandbox, 2);
}

#[test]
fn no_output_may_be_an_input_a_store_or_a_configuration_of_the_users() {
    let sandbox = with_engines("");
    let book = sandbox.read("book.pgn");
    sandbox.ok(&format!("{ENGINES} -rounds 1 --out run"));
    for flag in ["-pgnout", "-epdout", "-log"] {
        for file in ["book.pgn", "dev", "config.json", "run/games.sqlite"] {
            let before = std::fs::read(sandbox.path(file)).unwrap();
            let flags =
                format!("-openings file=book.pgn format=pgn {flag} file=./{file} append=false");
            sandbox.refuses(&format!("{ENGINES} {flags}"), &[flag, file, "would be lost"]);
            assert!(std::fs::read(sandbox.path(file)).unwrap() == before, "{file}");
        }
    }
    sandbox.write("games.pgn", "of an earlier match");
    sandbox.ok(&format!("{ENGINES} -rounds 1 -pgnout file=games.pgn append=false"));
    assert!(sandbox.read("games.pgn").starts_with("[Event "));
    sandbox.refuses(&format!("{ENGINES} -config outname=book.pgn"), &["book.pgn"]);
    assert_eq!(sandbox.read("book.pgn"), book);
}

#[test]
fn the_same_lines_of_another_run_are_not_taken_for_this_ones() {
    let sandbox = with_engines("");
    let play = |out: &str| format!("{ENGINES} -epdout file=ends.epd -rounds 3 --out {out}");
    let lines = || sandbox.read("ends.epd").lines().filter(|line| line.contains("hmvc")).count();
    sandbox.ok(&play("earlier"));
    sandbox.ok(&play("run"));
    let whole = sandbox.read("ends.epd");
    sandbox.write("ends.epd", String::from_iter(whole.split_inclusive('\n').take(8)));
    sandbox.ok(RESUME);
    assert_eq!(sandbox.read("ends.epd"), whole);

    // The disk is full at the first line, and then has room for a later run's.
    sandbox.write("ends.epd", format!("{}\n", "%".repeat(8 << 20)));
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -f 16384; exec \"$0\" {}", play("full")), JOUST]);
    Outcome::of(limited.current_dir(sandbox.path(""))).expect(1, &["cannot write ends.epd"]);
    sandbox.ok(&play("later"));
    sandbox.ok("fastchess -config file=full/config.json");
    assert_eq!(lines(), 12);
}
