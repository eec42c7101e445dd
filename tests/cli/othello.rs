//! Othello's solver and bots, through the binary.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// FForum problem 40, where a2 wins by 38.
const PROBLEM: &str = "O--OOOOX-OOOOOOXOOXXOOOXOOXOOOXXOOOOOOXX---OOOOX----O--X-------- X";

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs a CPU with AVX2"]
fn a_solve_has_the_same_nodes_with_and_without_avx2() {
    assert!(is_x86_feature_detected!("avx2"), "this CPU has no AVX2");
    let sandbox = Sandbox::new();
    sandbox.write("p.obf", PROBLEM);
    let [vector, portable] = ["0", "1"].map(|portable| {
        let mut command = sandbox.command("solve othello p.obf --table-mb 8 --json");
        let out =
            crate::support::Outcome::of(command.env("JOUST_PORTABLE", portable)).expect(0, &[]).out;
        let row: Value = serde_json::from_str(&out).unwrap();
        assert_eq!(json!([row["move"], row["score"], row["confidence"]]), json!(["a2", 38, 1.0]));
        row["nodes"].as_u64().unwrap()
    });
    assert_eq!(vector, portable);
}

#[test]
fn threads_share_a_single_position_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("p.obf", PROBLEM);
    let [one, unasked, three] = ["--threads 1", "", "--threads 3"].map(|flag| {
        let row = sandbox.json(&format!("solve othello p.obf --table-mb 8 {flag}"));
        assert_eq!(json!([row["move"], row["score"], row["confidence"]]), json!(["a2", 38, 1.0]));
        row["nodes"].as_u64().unwrap()
    });
    assert!(one == unasked && one != three, "{one}, {unasked} and {three} nodes");
}

#[test]
fn a_malformed_board_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("p.obf", format!("{PROBLEM}\n{}", &PROBLEM[1..]));
    sandbox.refuses("solve othello p.obf", &["p.obf:2", "64 cells"]);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_follows_the_table_size() {
    let sandbox = Sandbox::new();
    sandbox.write("p.obf", PROBLEM);
    let peak_mib = |table_mb: u64| {
        sandbox.start(&format!("solve othello p.obf --threads 1 --table-mb {table_mb}")).peak_mib()
    };
    let (small, large) = (peak_mib(1), peak_mib(65));
    assert!(
        small < 50.0 && (small + 32.0..=small + 68.0).contains(&large),
        "{small} and {large} MiB"
    );
}

#[test]
fn a_game_clock_is_put_to_use() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nschedule.pairs = 1\nlimit.clock = '0.5'\nreferee.time_margin = '2s'\n\
         engine = [{ bot = 'endcut' }, { bot = 'full-width' }]",
    );
    sandbox.ok("run t.toml");
    for line in sandbox.ok("export logs/t --figures").lines() {
        let game: Value = serde_json::from_str(line).unwrap();
        let figures = game["figures"].as_array().unwrap();
        let seconds: f64 = figures.iter().filter_map(|mv| mv["seconds"].as_f64()).sum();
        assert!(game["termination"] == "normal" && seconds > 0.25, "{seconds} s: {game}");
    }
}
