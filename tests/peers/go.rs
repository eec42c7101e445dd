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
maxVisits = 4
nnCacheSizePowerOfTwo = 14
";

fn path_in(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"))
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
    let (program, model) = (path_in("KATAGO"), path_in("KATAGO_MODEL"));
    play_gnugo(&format!(
        "command = [{program:?}, 'gtp', '-config', 'katago.cfg', '-model', {model:?}]"
    ));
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
