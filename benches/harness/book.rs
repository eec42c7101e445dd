//! Starting a match from a book as large as those that Fishtest uses.

use std::io::{BufWriter, Write};
use std::process::Command;

use joust_core::erased::GameKind;
use joust_core::{Effort, Options, Seed, Turn};
use rand::seq::IndexedRandom;

use crate::process::{Cost, measure, measure_until_exit};
use crate::support::{Outcome, Sandbox};

const LINES: usize = 2_600_000;
const DIFFERENT_POSITIONS: u64 = 13_000;

/// Positions after sixteen random plies, each under many move numbers.
fn write_book(sandbox: &Sandbox) {
    let rules = GameKind::from(joust_chess::package()).configure(&Options::default()).unwrap();
    let position = |seed| {
        let (mut board, mut generator) = (rules.board(None).unwrap(), Seed(seed).generator());
        for _ in 0..16 {
            board.play(board.legal_moves().choose(&mut generator)?, Effort::Unknown).ok()?;
        }
        matches!(board.turn(), Turn::Seat(_)).then(|| board.position())
    };
    let positions: Vec<String> = (0..DIFFERENT_POSITIONS).filter_map(position).collect();
    let mut book = BufWriter::new(std::fs::File::create(sandbox.path("book.epd")).unwrap());
    for (index, position) in positions.iter().cycle().take(LINES).enumerate() {
        let (fields, _) = position.rsplit_once(' ').unwrap();
        writeln!(book, "{fields} {}", 1 + index / positions.len()).unwrap();
    }
}

pub(crate) fn large() {
    let sandbox = Sandbox::with(
        "game.kind = 'chess'\nopenings.file = 'book.epd'\nschedule.pairs = 1\n\
         engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]",
    );
    write_book(&sandbox);
    let megabytes = sandbox.path("book.epd").metadata().unwrap().len() / 1_000_000;
    println!("{LINES} lines, {megabytes} MB");
    // The fastest level of each looks back too little to see that the positions come round again.
    shell(&sandbox, "zip -q -1 book.zip book.epd; gzip -1k book.epd; zstd -q -1 book.epd");
    for command in [
        "run t.toml",
        "run t.toml --set openings.file=book.zip --out zip",
        "run t.toml --set openings.file=book.epd.gz --out gz",
        "run t.toml --set openings.file=book.epd.zst --out zst",
        "check t.toml",
        "run t.toml --set openings.index=false --out whole",
    ] {
        show(command, measure(&mut sandbox.command(command)));
    }
}

/// Small files that unpack to 5 GiB.
pub(crate) fn past_the_limit() {
    let sandbox = Sandbox::new();
    let script = "head -c 64M /dev/zero > part; gzip -k part; zstd -q part
        for _ in $(seq 80); do cat part.gz >> a.pgn.gz; cat part.zst >> a.pgn.zst; done
        truncate -s 5G a.pgn; zip -q -1 a.zip a.pgn";
    shell(&sandbox, script);
    for file in ["a.zip", "a.pgn.gz", "a.pgn.zst"] {
        for command in ["match chess random random --openings", "rate"] {
            let command = format!("{command} {file}");
            show(&command, measure_until_exit(&mut sandbox.command(&command), 2));
        }
    }
}

fn shell(sandbox: &Sandbox, script: &str) {
    Outcome::of(Command::new("sh").args(["-ec", script]).current_dir(sandbox.path("")))
        .expect(0, &[]);
}

fn show(command: &str, cost: Cost) {
    let Cost { seconds, own_cpu, peak_mib, .. } = cost;
    println!("{command}: {seconds:.2} s, {own_cpu:.2} s of CPU, {peak_mib:.0} MiB");
}
