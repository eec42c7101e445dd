//! KataGo and Pachi against GNU Go, with a handicap, both scorings and byo-yomi.

use crate::support::{Sandbox, project};

const PAIRS: usize = 5;

const KATAGO_CONFIG: &str = "
rules = tromp-taylor
logToStderr = false
logAllGTPCommunication = false
logSearchInfo = false
allowResignation = false
resignThreshold = -0.9
ponderingEnabled = false
numSearchThreads = 1
maxVisits = 2
maxPlayouts = 2
lagBuffer = 1.0
nnCacheSizePowerOfTwo = 14
";

fn path_in(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"))
}

fn katago() -> String {
    let (program, model) = (path_in("KATAGO"), path_in("KATAGO_MODEL"));
    format!("command = [{program:?}, 'gtp', '-config', 'katago.cfg', '-model', {model:?}]")
}

/// Plays under each scoring, and prints every count that differs. Neither engine resigns.
fn play_gnugo(engine: &str) {
    for (rules, gnugo) in [("aga", "gnugo"), ("japanese", "gnugo-japanese")] {
        let sandbox = Sandbox::with(&format!(
            "game = {{ kind = 'go', handicap = 2, komi = 0.5, rules = '{rules}', ko = 'positional' }}\n\
             schedule.pairs = {PAIRS}\n\
             limit = {{ clock = '1', overtime = {{ periods = 5, time = '1s' }} }}\n\
             [[engine]]\nname = 'peer'\nstartup_timeout = '60s'\n{engine}\n\
             [[engine]]\nfrom = {:?}\noptions.level = 1",
            project(&format!("configs/go/{gnugo}.toml"))
        ));
        sandbox.write("katago.cfg", KATAGO_CONFIG);
        let err = sandbox.run("run t.toml --strict").expect(0, &[]).err;
        let differences: Vec<&str> = err.lines().filter(|line| line.contains(" counts ")).collect();
        println!("{rules}:\n{}", differences.join("\n"));
        let games = sandbox.games("logs/t");
        let counted = games.iter().filter(|game| game["margin"].is_number()).count();
        // Engines misjudge a position now and then, but wrong rules would show in every game.
        let peers = differences.iter().filter(|line| line.contains("peer counts")).count();
        assert!(games.len() == 2 * PAIRS && 2 * peers < counted, "{rules}: {peers} of {counted}");
    }
}

#[test]
#[ignore = "needs gnugo, KATAGO and KATAGO_MODEL"]
fn katago_plays_with_no_forfeit_and_counts_alike() {
    play_gnugo(&format!("{}\noptions.kata-set-param = 'maxVisits 4'", katago()));
}

#[test]
#[ignore = "needs KATAGO and KATAGO_MODEL"]
fn katago_searches_to_the_limit_that_it_is_given_and_not_to_its_own() {
    let first_move = |limit: &str| {
        let sandbox = Sandbox::with(&format!(
            "game = {{ kind = 'go', random_moves = 0 }}\nschedule = {{ pairs = 1, seats = 'first' }}\n\
             referee = {{ move_limit = 1, time_margin = '5s' }}\n\
             [[engine]]\nlimit = {{ {limit} }}\nstartup_timeout = '60s'\n{}\n[[engine]]\nbot = 'random'",
            katago()
        ));
        sandbox.write("katago.cfg", KATAGO_CONFIG);
        let report = sandbox.json("run t.toml --strict");
        let mut standings = report["standings"].as_array().unwrap().iter();
        standings.find(|row| row["engine"] != "random").unwrap().clone()
    };
    // The visits of the root itself are not those of any move.
    let nodes = first_move("nodes = 20")["nodes_per_move"].as_f64().unwrap();
    assert!((15.0..=20.0).contains(&nodes), "{nodes}");
    let seconds = first_move("move_time = '2s'")["seconds_per_move"].as_f64().unwrap();
    assert!(seconds > 1.5, "{seconds}");
}

#[test]
#[ignore = "needs gnugo and PACHI"]
fn pachi_plays_with_no_forfeit_and_counts_alike() {
    let program = path_in("PACHI");
    let options = "threads=1,resign_threshold=0";
    play_gnugo(&format!(
        "command = [{program:?}, '-d0', '--nodcnn', '--nopatterns', '--nojoseki', {options:?}]"
    ));
}
