//! Starting a match from a book as large as those that Fishtest uses.

use std::io::{BufWriter, Write};

use joust_core::erased::GameKind;
use joust_core::{Effort, Options, Seed, Turn};
use rand::seq::IndexedRandom;

use crate::process::measure;
use crate::support::Sandbox;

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
    for command in
        ["run t.toml", "check t.toml", "run t.toml --set openings.index=false --out whole"]
    {
        let cost = measure(&mut sandbox.command(command));
        println!(
            "{command}: {:.2} s, {:.2} s of CPU, {:.0} MiB",
            cost.seconds, cost.own_cpu, cost.peak_mib
        );
    }
}
