//! Engines that speak XBoard's protocol.

use crate::programs::write_script;
use crate::support::{Outcome, Sandbox};

/// Writes `./dev`, which has these features and answers each `go` with a command.
fn write_mock(sandbox: &Sandbox, features: &str, reply: &str) {
    let script = format!(
        "while read -r command rest; do case $command in
            protover) echo 'feature ping=1 {features} done=1' ;;
            ping) echo pong $rest ;;
            go) {reply} ;;
            quit) exit ;;
        esac; done"
    );
    write_script(sandbox, "dev", &script);
}

#[test]
fn an_engine_is_told_the_game_as_its_features_ask() {
    let sandbox = Sandbox::new();
    let features = r#"san=1 usermove=1 setboard=1 reuse=0 memory=1 variants="normal,fischerandom" option="Own Book -check 1""#;
    write_mock(&sandbox, features, "echo 4 -31 0 1200 O-O; echo move O-O");
    sandbox.write("book.epd", "1k6/8/8/8/8/8/8/RK5R b KQ - 0 1 moves b8c7");
    let mut command = sandbox.command("match chess:variant=chess960 --clock 40/90+0.5 --depth 4 --openings book.epd --pairs 2 --strict");
    command.args(
        "--set referee.transcript=true --set referee.move_limit=1 --concurrency 1 --out run"
            .split(' '),
    );
    Outcome::of(command.args(["./dev:protocol=xboard,Hash=8,own book=false", "random"]))
        .expect(0, &[]);
    let transcript = sandbox.read("run/transcript.log");
    let sent = transcript.lines().filter_map(|line| Some(line.split_once(" < ")?.1));
    let sent: Vec<&str> =
        sent.filter(|line| !line.starts_with("accepted") && !line.starts_with("ping")).collect();
    let game = "xboard|protover 2|memory 8|option Own Book=0|new|variant fischerandom|force|easy|post|level 40 1:30 0.5|sd 4|\
        setboard 1k6/8/8/8/8/8/8/RK5R b KQ - 0 1|usermove Kc7|time 9000|otim 9000|go|force|result 1/2-1/2 {move-limit}|quit";
    assert_eq!(sent.join("|").matches(game).count(), 2, "{sent:?}");
    assert_eq!(sandbox.games("run")[0]["moves"][0], "b1h1");
    assert!(sandbox.ok("export run --format pgn").contains("O-O {-0.31/4 "));
}

#[test]
fn an_engine_may_resign_but_not_claim_what_is_false() {
    for (reply, termination) in [
        ("resign", "resign"),
        ("0-1 {resigns}", "resign"),
        ("1/2-1/2 {bored}", "protocol"),
        ("move e2e5", "illegal"),
    ] {
        let sandbox = Sandbox::new();
        write_mock(&sandbox, "", &format!("echo '{reply}'"));
        sandbox.ok("match chess ./dev:protocol=xboard random --depth 1 --pairs 1 --openings none --set schedule.seats=first --out run");
        let game = &sandbox.games("run")[0];
        assert_eq!(
            (game["score"].as_f64(), game["termination"].as_str()),
            (Some(0.0), Some(termination))
        );
    }
}

#[test]
fn what_an_engine_cannot_do_is_refused_before_the_first_game() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "variants=\"normal\"", "");
    sandbox.refuses(
        "match chess ./dev:protocol=xboard random --nodes 5",
        &["lacks the feature `nps`"],
    );
    sandbox.refuses("match chess ./dev:protocol=xboard,Hash=1 random --depth 1", &["`Hash`"]);
    sandbox.refuses(
        "match chess:variant=chess960 ./dev:protocol=xboard random --depth 1",
        &["does not play Chess960"],
    );
}

#[test]
fn an_engine_that_lists_no_variants_plays_chess960_unless_it_objects() {
    let sandbox = Sandbox::new();
    let play = "match chess:variant=chess960 ./dev:protocol=xboard random --depth 1 --pairs 1";
    write_mock(&sandbox, "setboard=1", "echo resign");
    sandbox.ok(&format!("{play} --strict"));
    write_mock(&sandbox, "setboard=1", ":;; variant) echo 'Error (unknown variant): variant'");
    sandbox.refuses(play, &["refused to play Chess960"]);
}

#[test]
fn what_an_engine_without_ping_says_after_a_game_does_not_reach_the_next() {
    let sandbox = Sandbox::new();
    let script = "while read -r command board side rest; do case $command in
            protover) echo 'feature setboard=1 done=1' ;;
            easy) echo 'Illegal move: easy' ;;
            setboard) mover=$side ;;
            go) [ $mover = w ] && printf 'move a1a8\\n1-0 {Mate}\\n' || printf 'move h8h1\\n0-1 {Mate}\\n' ;;
            quit) exit ;;
        esac; done";
    write_script(&sandbox, "dev", script);
    sandbox.write("book.epd", "7k/6pp/8/8/8/8/8/R6K w - -\nk6r/8/8/8/8/8/PP6/K7 b - -");
    sandbox.ok(
        "match chess ./dev:protocol=xboard ./dev:protocol=xboard --depth 1 --openings book.epd \
         --pairs 2 --set openings.order=sequential --concurrency 1 --strict --out run",
    );
    let games = sandbox.games("run");
    assert!(games.iter().all(|game| game["termination"] == "normal"), "{games:?}");
    assert_eq!(Vec::from_iter(games.iter().map(|game| &game["score"])), [1.0, 1.0, 0.0, 0.0]);
}
