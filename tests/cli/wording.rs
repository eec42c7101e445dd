//! Results and errors read plainly to a newcomer.

use crate::support::Sandbox;

#[test]
fn a_match_gives_its_elo_once_and_explains_its_table() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("match tictactoe patient random --pairs 30 --out run");
    let text = sandbox.ok("report run");
    let elo = format!("{:+.1}", report["pairings"][0]["elo"].as_f64().unwrap());
    assert_eq!(text.matches(&elo).count(), 1, "{text}");
    for shown in [text, sandbox.read("run/report.html")] {
        for wanted in ["\nnElo: ", "\nLOS: ", "\npentanomial: ", "The X side scored"] {
            assert!(shown.contains(wanted), "no {wanted:?} in {shown}");
        }
        assert!(!shown.contains(" DIR "));
    }
}

#[test]
fn a_match_says_what_limits_it_was_played_under() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.toml", "bot = 'random'\nlimit.depth = 2");
    for (arguments, limits) in [
        ("random random --nodes 1", "Each engine had a limit of 1 node a move."),
        ("random random --set limit.move_time=9s", "Each engine had a limit of 9s a move."),
        ("random random --clock 60+0.5", "Each engine had a limit of 60+0.5s on the clock."),
        (
            "random slow.toml --nodes 50",
            "random had a limit of 50 nodes a move, and slow had a limit of depth 2.",
        ),
    ] {
        let report = sandbox.json(&format!("match tictactoe {arguments} --pairs 1"));
        assert!(report["verdict"].as_str().unwrap().ends_with(limits), "{report}");
    }
}

#[test]
fn a_count_of_one_has_a_singular_noun() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule = { pairs = 1, seats = 'first' }\nopenings.file = 'none'\n\
         engine = [{ bot = 'random' }, { bot = 'patient' }]",
    );
    assert!(sandbox.ok("check t.toml").contains("1 opening, 1 game planned"));
    sandbox.ok("run t.toml");
    assert!(sandbox.read("logs/t/report.html").contains("tictactoe, 1 game, seed"));
    sandbox.run("export logs/t --format jsonl --split games").expect(0, &["wrote 1 file to"]);
}

#[test]
fn the_error_for_a_silent_engine_names_the_likely_causes() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nreferee.max_failures = 1\n\
         engine = [{ name = 'e', command = ['sh', 'e.sh'] }, { bot = 'random' }]",
    );
    let causes = ["may not flush its output", "another `protocol`"];
    sandbox.write("e.sh", "while read -r line; do :; done");
    sandbox.refuses("run t.toml --set engine.e.startup_timeout=100ms", &causes);

    sandbox.write(
        "e.sh",
        "while read -r line; do case $line in *legal_moves*) ;; *) echo '{}';; esac; done",
    );
    sandbox.refuses("check t.toml --set limit.move_time=10ms", &causes);
    sandbox.run("run t.toml --set limit.move_time=10ms").expect(1, &causes);
}

#[test]
fn a_clean_sweep_that_is_proof_gives_the_least_lead() {
    let sandbox = Sandbox::new();
    for length in ["--pairs 10", "--sprt 0,100"] {
        let play = format!("match othello random full-width:table_mb=1 --depth 3 {length}");
        let report = sandbox.json(&play);
        let least = -report["pairings"][0]["elo_high"].as_f64().unwrap();
        let lead = format!(", which is a lead of at least {least:+.1} Elo with 95% confidence.");
        assert!(least > 0.0 && report["verdict"].as_str().unwrap().contains(&lead), "{report}");
    }
}

#[test]
fn a_slip_of_a_newcomer_is_answered_with_what_to_write() {
    let sandbox = Sandbox::with("game.kind = 'othello'\n[[engines]]\nbot = 'random'");
    sandbox.refuses("check t.toml", &["did you mean `[[engine]]`?"]);

    let with_command = |command: &str| {
        let engines = format!("engine = [{{ name = 'e', {command} }}, {{ bot = 'random' }}]");
        sandbox.write("t.toml", format!("game.kind = 'othello'\n{engines}"));
    };
    with_command("command = ['full-width']");
    sandbox.refuses("check t.toml", &["A built-in bot is named with `bot`"]);
    with_command("command = ['false']");
    sandbox.refuses("check t.toml", &["It was greeted in `gtp`", "protocol=jsonl"]);
}

#[test]
fn a_sweep_that_may_be_luck_shows_no_bound() {
    let sandbox = Sandbox::new();
    let league = "match othello random full-width mpc --depth 2 --pairs 1";
    let text = sandbox.ok(league);
    assert_eq!(text.matches("too few games").count(), 2, "{text}");
}

#[test]
fn no_top_rating_is_named_among_engines_that_never_met() {
    let sandbox = Sandbox::new();
    let rows = [("a,b,1-0", 12), ("b,a,1-0", 12), ("c,d,1-0", 18), ("d,c,0-1", 18), ("c,d,0-1", 4)];
    let rows = rows.map(|(row, times)| format!("{row}\n").repeat(times)).concat();
    sandbox.write("games.csv", format!("White,Black,Result\n{rows}"));
    let list = sandbox.json("rate games.csv");
    let verdict = list["verdict"].as_str().unwrap();
    assert!(verdict.contains("c is stronger than d") && !verdict.contains("top"), "{verdict}");
}
