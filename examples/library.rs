//! Plays a tournament from Rust, for ten seconds at most: `cargo run --example library -- [FILE]`.

use std::time::Duration;

use joust::{Canceller, Event, Plan, Registry, Run, RunKind};

const SPRT: &str = r#"
name = "library-example"
game.kind = "othello"
limit.nodes = 2000
sprt = { elo0 = 0, elo1 = 50 }
engine = [{ bot = "full-width" }, { bot = "uct" }]
"#;

fn main() -> Result<(), joust::Error> {
    let registry = Registry::builtin();
    let plan = match std::env::args_os().nth(1) {
        Some(file) => Plan::from_file(&registry, file, &[])?,
        None => Plan::from_text(&registry, SPRT, &[])?,
    };

    let canceller = Canceller::default();
    let timer = canceller.clone();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(10));
        timer.cancel();
    });
    let watch = |event: Event| match event {
        Event::Progress(progress) => eprint!("\r{} games", progress.games),
        Event::Warning(warning) => eprintln!("\n{warning}"),
        _ => {}
    };
    let summary = Run::new(plan).on_event(watch).cancelled_by(&canceller).play()?;

    println!("\n{}", summary.verdict);
    for standing in &summary.figures.standings {
        println!("{}: {:.1}%", standing.engine, 100.0 * standing.score.unwrap_or_default());
    }
    if let RunKind::Sprt(sprt) = &summary.figures.kind {
        println!("LLR {:.2}", sprt.llr);
    }
    Ok(())
}
