//! Clocks with periods, as each protocol is told them.

use crate::chess::write_mock;
use crate::patterns::found;
use crate::programs::write_script;
use crate::support::Sandbox;

/// An XBoard engine that shuffles its knight from g1.
const XBOARD: &str = "while read -r command rest; do case $command in
    protover) echo 'feature ping=1 setboard=1 done=1' ;;
    ping) echo pong $rest ;;
    go) [ \"$move\" = g1f3 ] && move=f3g1 || move=g1f3; echo move $move ;;
    quit) exit ;;
esac; done";

/// Plays one game with these flags, and gives its transcript.
fn transcript(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.ok(&format!(
        "match chess {flags} --pairs 1 --set schedule.seats=first --set referee.transcript=true --strict --out run"
    ));
    sandbox.read("run/transcript.log")
}

#[test]
fn each_period_adds_its_time_and_brings_its_increment() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", "");
    let told = transcript(&sandbox, "./dev ./dev --openings none --clock 2/7200,1/900,1800+100");
    // The moves take a moment, so the clock is a little below each round number.
    let clocks = found(r"dev < go wtime (\d+)\d{5} btime \d+ (winc \d+) binc \d+ ?(.*)", &told);
    let expected = ["72 winc 0 movestogo 2", "71 winc 0 movestogo 1", "80 winc 0 movestogo 1"];
    assert_eq!(clocks[..3], expected);
    assert_eq!(clocks[3].trim(), "98 winc 100000");
    let pgn = sandbox.ok("export run --format pgn");
    assert!(pgn.contains("[TimeControl \"2/7200:1/900:1800+100\"]"), "{pgn}");
    assert!(sandbox.ok("report run").contains("2/7200s, then"));
    sandbox.refuses(
        "match chess ./dev ./dev --openings none --clock 2/7200,1/900,1700+100 --pairs 1 --set schedule.seats=first --out run",
        &["later_periods"],
    );
}

#[test]
fn a_clock_that_would_be_misread_is_refused() {
    let sandbox = Sandbox::new();
    let refuses = |clock: &str, texts: &[&str]| {
        sandbox.write(
            "t.toml",
            format!("game.kind = 'chess'\nlimit.clock = {clock}\nengine = [{{ bot = 'random' }}, {{ bot = 'random', name = 'b' }}]"),
        );
        sandbox.refuses("check t.toml", texts);
    };
    refuses("'40/7200:3600'", &[r#"["40/7200", "3600"]"#, "fewer than 60 seconds"]);
    refuses("['40/60', '1:60']", &["fewer than 60 seconds"]);
    refuses("['60+1', '30']", &["this period would never begin"]);
    refuses("[]", &["a list of periods"]);
}

#[test]
fn with_an_xboard_engine_the_books_moves_count_towards_the_period_of_both_sides() {
    let sandbox = Sandbox::new();
    write_script(&sandbox, "xb", XBOARD);
    write_mock(&sandbox, "uci", "[ \"$last\" = g8f6 ] && move=f6g8 || move=g8f6; last=$move");
    sandbox.write("book.epd", "4k1n1/p7/8/8/8/8/P7/4K1N1 w - - 0 17 moves a2a3 a7a6");
    let told =
        transcript(&sandbox, "./xb:protocol=xboard ./uci --openings book.epd --clock 3/1000");
    assert_eq!(found(r"< (level .*)", &told), ["level 3 16:40 0"]);
    assert_eq!(found(r"< setboard .* (\d+)\n", &told), ["1"]);
    assert_eq!(found(r"< time (\d+)\d{4}", &told)[..3], ["10", "9", "19"]);
    assert_eq!(found(r"movestogo (\d+)", &told)[..3], ["2", "1", "3"]);
}

#[test]
fn an_xboard_engine_is_told_of_each_new_period() {
    let sandbox = Sandbox::new();
    write_script(&sandbox, "xb", XBOARD);
    write_mock(&sandbox, "uci", "");
    let told =
        transcript(&sandbox, "./xb:protocol=xboard ./uci --openings none --clock 2/600,90+5");
    assert_eq!(found(r"< level (\d+ \d+)\S* (\d+)", &told), ["2 10 0", "0 11 5"]);
}
