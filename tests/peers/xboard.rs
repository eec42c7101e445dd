//! Debian's XBoard engines against Stockfish.

use crate::support::{Outcome, Sandbox};

#[test]
#[ignore = "needs fairymax, hoichess, phalanx and stockfish"]
fn each_engine_plays_100_games_with_no_forfeit() {
    // Sjeng overlooks castling rights when it claims a repetition, and forfeits by that.
    for engine in ["fairymax", "hoichess", "phalanx"] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&format!(
            "match chess {engine}:protocol=xboard stockfish:Hash=1 --depth 2 --pairs 50 --strict --out run"
        ));
        // They keep files there.
        Outcome::of(command.env("HOME", sandbox.path(""))).expect(0, &[]);
        assert_eq!(sandbox.stored("run"), 100, "{engine}");
    }
}
