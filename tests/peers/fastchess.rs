//! The same command lines through fastchess and through joust, and joust's bots under fastchess.

use std::process::Command;

use crate::patterns::found;
use crate::support::{JOUST, Outcome, Sandbox, shared};

fn fastchess(sandbox: &Sandbox) -> Command {
    let path = std::env::var("FASTCHESS").expect("FASTCHESS is the path of fastchess");
    let mut command = Command::new(std::path::absolute(path).unwrap());
    command.current_dir(sandbox.path(""));
    command
}

/// Checks that both print the same lines, and write the same moves, scores and last positions.
fn compare(sandbox: &Sandbox, flags: &str, games: usize) -> String {
    let stockfish = which::which("stockfish").unwrap_or("/usr/games/stockfish".into());
    let arguments = |name: &str| {
        format!(
            "-engine name=more nodes=1500 -engine name=less nodes=1000 -each cmd={} option.Hash=1 option.Threads=1 \
             -pgnout file={name}.pgn append=false seldepth=true pv=true -epdout file={name}.epd append=false \
             -config outname={name}.json {flags}",
            stockfish.display()
        )
    };
    let mut theirs = fastchess(sandbox);
    theirs.args(arguments("theirs").split_whitespace());
    let printed = [
        Outcome::of(&mut theirs).expect(0, &[]).out,
        sandbox.ok(&format!("fastchess {}", arguments("ours"))),
    ];
    let lines = r"(?m)^((?:Started|Finished|Results|Elo|LOS|Games|Ptnml|LLR|SPRT).*)";
    let [theirs, ours] = printed.map(|out| found(lines, &out.replace("-nan", "nan")));
    assert_eq!(ours, theirs);
    assert_eq!(ours.iter().filter(|line| line.starts_with("Finished game")).count(), games);

    let [their_moves, our_moves] = ["theirs.pgn", "ours.pgn"].map(|file| {
        let text = sandbox.read(file).replace('\n', " ").replace("{+0.00", "{0.00");
        found(r"(\S+) \{(?:(book)|(\S+) [\d.]+s, ([^}]*))\}", &text)
    });
    assert!(our_moves.len() > 20 * games);
    our_moves.iter().zip(&their_moves).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(our_moves.len(), their_moves.len());
    let [their_ends, our_ends] = ["theirs.epd", "ours.epd"]
        .map(|file| found(r"(?m)^(\S+ \S) \S+ (.*)", &sandbox.read(file)));
    assert_eq!(our_ends, their_ends);
    ours.join("\n")
}

fn with_public_data() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(shared("chess"), sandbox.path("data")).unwrap();
    sandbox
}

#[test]
#[ignore = "needs fastchess, stockfish and ../shared"]
fn standard_chess_is_the_same() {
    let flags = "-openings file=data/openings.epd format=epd order=sequential start=7 -rounds 50 \
        -resign movecount=3 score=600 -draw movenumber=34 movecount=8 score=20 -tb data/syzygy \
        -sprt elo0=0 elo1=2 alpha=0.05 beta=0.05";
    let lines = compare(&with_public_data(), flags, 100);
    for ending in ["wins by adjudication}", "Draw by adjudication}", "SyzygyTB"] {
        assert!(lines.contains(ending), "{lines}");
    }
}

#[test]
#[ignore = "needs fastchess, stockfish and ../shared"]
fn chess960_is_the_same() {
    let sandbox = with_public_data();
    sandbox.ok("match chess:variant=double-chess960 random random --pairs 50 --set referee.move_limit=1 --out starts");
    let starts = found(r#""start":"([^"]*)""#, &sandbox.ok("export starts"));
    sandbox.write("book.epd", starts.into_iter().step_by(2).collect::<Vec<_>>().join("\n"));
    let flags = "-variant fischerandom -openings file=book.epd format=epd order=sequential -rounds 50 \
        -resign movecount=2 score=300 twosided=true -draw movenumber=20 movecount=3 score=40 -maxmoves 70";
    compare(&sandbox, flags, 100);
    assert!(sandbox.read("ours.pgn").matches("O-O").count() > 30);
}

#[test]
#[ignore = "needs fastchess, stockfish and ../shared"]
fn other_schedules_and_the_other_style_are_the_same() {
    let book = "-openings file=data/openings.pgn format=pgn plies=5";
    compare(
        &with_public_data(),
        &format!("{book} -games 1 -rounds 9 -output format=cutechess -ratinginterval 3"),
        9,
    );
    compare(
        &with_public_data(),
        &format!("{book} -reverse -rounds 4 -report penta=false -ratinginterval 4"),
        8,
    );
}

/// What fastchess prints, run where `./joust` is this build.
fn hosted(arguments: &[&str]) -> Outcome {
    let sandbox = with_public_data();
    std::os::unix::fs::symlink(JOUST, sandbox.path("joust")).unwrap();
    Outcome::of(fastchess(&sandbox).args(arguments))
}

#[test]
#[ignore = "needs fastchess and ../shared"]
fn the_chess_bots_pass_its_compliance_check() {
    for bot in ["full-width", "probcut", "mpc", "null-move"] {
        let checked = hosted(&["--compliance", "./joust", &format!("engine chess --bot {bot}")]);
        assert!(checked.expect(0, &[]).out.contains("passed all compliance checks"), "{bot}");
    }
}

#[test]
#[ignore = "needs fastchess and ../shared"]
fn the_chess_bots_play_100_games_on_its_clock_with_no_forfeit() {
    let mut arguments = vec!["-engine", "name=mpc", "args=engine chess --bot mpc"];
    arguments.extend(["-engine", "name=full-width", "args=engine chess --bot full-width"]);
    let flags =
        "-each cmd=./joust tc=1+0.03 -openings file=data/openings.epd format=epd -rounds 50";
    arguments.extend(flags.split(' '));
    let printed = hosted(&arguments).expect(0, &[]).out;
    let by_the_rules =
        r"(?m)^Finished game .*\{(\w+ mates|Draw by (?:3-fold|fifty|insuff|stale).*)\}";
    assert_eq!(found(by_the_rules, &printed).len(), 100, "{printed}");
    assert!(!printed.contains("Warning"), "{printed}");
}
