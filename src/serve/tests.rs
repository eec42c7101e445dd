use joust_core::conformance::garble;

use super::*;
use crate::Registry;

/// The answers to a script, with every search stopped at once.
fn answers(mut served: Served, protocol: Protocol, script: &str) -> String {
    let mut server = server(protocol);
    served.stop = Arc::new(AtomicBool::new(true));
    script.lines().map_while(|line| server.answer(&mut served, line.trim())).collect()
}

fn served(registry: &Registry, game: &str, protocol: Protocol, script: &str) -> String {
    let served = Served::new(
        registry.game(game).unwrap(),
        Options::default(),
        "random",
        &Options::default(),
        Limit::default(),
        Seed(1),
    );
    answers(served.unwrap(), protocol, script)
}

const SCRIPTS: [(&str, Protocol, &str, &str); 4] = [
    (
        "chess",
        Protocol::Uci,
        "uci\nsetoption name Hash value 1\nposition fen 7k/8/8/8/8/8/6q1/7K w - - 0 1\ngo wtime 9 btime 9 movestogo 2\n\
         position startpos moves e2e4 e7e5\ngo depth 1\n",
        "bestmove h1g2\n",
    ),
    (
        "othello",
        Protocol::Gtp,
        "1 boardsize 8\nclear_board\ntime_settings 5 0 0\ntime_left b 3 0\nplay b f5\ngenmove w\nundo\n7 play w a1\nfinal_score\n",
        "?7 illegal move\n\n",
    ),
    (
        "othello",
        Protocol::Nboard,
        "nboard 2\nset depth 2\nset game (;GM[Othello]TY[8]BO[8 ---------------------------O*------*O--------------------------- *]B[F5];)\n\
         move F6/1.5/0.1\ngo\nhint 1\nping 7\n",
        "pong 7\n",
    ),
    (
        "chess",
        Protocol::Jsonl,
        "{\"type\":\"hello\",\"protocol\":1,\"game\":\"chess\",\"settings\":{}}\n{\"type\":\"new_game\",\"seat\":0,\"seed\":1}\n\
         {\"type\":\"move\",\"seat\":0,\"view\":7,\"legal_moves\":[],\"history\":[],\"limit\":{\"clock_ms\":5}}\n",
        "{\"error\":",
    ),
];

#[test]
fn served_bots_answer_their_scripts_and_survive_them_garbled() {
    let (registry, mut generator) = (Registry::builtin(), Seed(1).generator());
    for (game, protocol, script, expected) in SCRIPTS {
        let answers = served(&registry, game, protocol, script);
        assert!(answers.contains(expected), "{answers}");
        for _ in 0..1000 {
            let answers = served(
                &registry,
                game,
                protocol,
                &String::from_utf8_lossy(&garble(script.as_bytes(), &mut generator)),
            );
            assert!(
                !answers.contains("panicked") && (answers.is_empty() || answers.ends_with('\n')),
                "{answers}"
            );
        }
    }
}
