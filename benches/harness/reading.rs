//! How the time to read a file grows with its records.

use crate::process::measure;
use crate::support::{Sandbox, project};

/// The smaller file of each format has about so many bytes.
const BYTES: usize = 4_000_000;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/samples").join(name)).unwrap()
}

fn compare(sandbox: &Sandbox, name: &str, command: &str, file: impl Fn(usize) -> Vec<u8>) {
    let [small, large] = [1, 10].map(|times| {
        let bytes = file(times);
        sandbox.write(name, &bytes);
        let command = command.replace("FILE", name).replace("OUT", &format!("{name}-{times}"));
        (bytes.len() as f64 / 1e6, measure(&mut sandbox.command(&command)).own_cpu)
    });
    println!(
        "{name}: {:.1} MB in {:.2} s of CPU, {:.1} MB in {:.2} s; {:.1} times as long",
        small.0,
        small.1,
        large.0,
        large.1,
        large.1 / small.1
    );
}

pub(crate) fn scaling() {
    let sandbox = Sandbox::new();
    let book =
        |game: &str| format!("match {game} random random --pairs 1 --openings FILE --out OUT");
    let rate = || "rate FILE".to_owned();
    for (name, command) in [
        ("chess-round-one.pgn", rate()),
        ("othello-games.pgn", rate()),
        ("othello-games.clean.ggf", rate()),
        ("go-katago.sgfs", rate()),
        ("bridge-teams.pbn", rate()),
        ("bridge-bbo.lin", rate()),
        ("own-export.csv", rate() + " --game tictactoe"),
        ("own-export.clean.jsonl", rate()),
        ("chess-round-one.clean.pgn", book("chess")),
        ("go-kgs-handicap.sgf", book("go:size=19")),
        ("othello-numbered.txt", book("othello")),
        ("othello-boards.clean.obf", book("othello")),
    ] {
        let text = [sample(name), b"\n".to_vec()].concat();
        compare(&sandbox, name, &command, |times| text.repeat(times * (BYTES / text.len())));
    }
    compare(&sandbox, "tags.pbn", &rate(), |times| {
        let tags =
            (0..50_000 * times).flat_map(|number| format!("[Tag{number} \"x\"]\n").into_bytes());
        tags.chain(sample("bridge-teams.pbn")).collect()
    });
}
