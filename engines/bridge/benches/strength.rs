//! The bots' strength in IMPs a board, all on the same boards, with 95% intervals.
//!
//! `cargo bench -p joust-bridge --bench strength -- [BOARDS] [TRICKS] [SEED] [BOT OTHER]`. A bot may
//! have options, as in `alpha-mu:depth=2`. With none named, it plays a standard set of pairings.
//! A gain is the mean of the differences board by board, which is far more precise than two means
//! set side by side.

mod support;

use std::sync::atomic::AtomicBool;

use joust_core::erased::Rules;
use joust_core::{Briefing, Effort, Limit, Memory, Seed, Turn};

use self::support::{arguments, bot_named, cpu_seconds, interval, rules};

/// One bot's results against another, board by board.
struct Results {
    imps: Vec<f64>,
    /// The tricks that each of the two gave away, against double dummy.
    lost: [Vec<f64>; 2],
    memory: Option<Memory>,
}

/// Plays each board twice. Only the first bot may learn.
fn play(rules: &dyn Rules, names: [&str; 2], boards: &[Seed]) -> Results {
    let started = cpu_seconds();
    let mut tables =
        [[0, 1, 1], [1, 0, 0]].map(|seats| seats.map(|bot| bot_named(rules, names[bot])));
    let mut results = Results { imps: Vec::new(), lost: Default::default(), memory: None };
    for &seed in boards {
        let (opening, mut margins, mut lost) = (rules.deal(seed).unwrap(), [0.0; 2], [0.0; 2]);
        for (table, bots) in tables.iter_mut().enumerate() {
            for (seat, bot) in bots.iter_mut().enumerate() {
                let (seed, memory) = (seed.numbered(seat as u64), results.memory.as_ref());
                bot.new_game(&Briefing::new(seed, seat, memory));
            }
            let mut board = rules.open(&opening).unwrap();
            margins[table] = loop {
                let seat = match board.turn() {
                    Turn::Seat(seat) => seat,
                    Turn::Over(outcome) => break outcome.margin.unwrap(),
                };
                let decision =
                    board.ask(&mut bots[seat], seat, Limit::default(), &AtomicBool::new(false));
                board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap();
            };
            results.memory = board.teach(&mut bots[table], opening.moves.len(), None);
            for measure in board.measures(opening.moves.len()) {
                lost[measure.side.index() ^ table] += measure.value;
            }
        }
        results.imps.push(rules.duplicate_margin(margins).unwrap());
        results.lost.iter_mut().zip(lost).for_each(|(all, lost)| all.push(lost));
    }
    let [own, other] = results.lost.each_ref().map(|lost| interval(lost));
    let imps = interval(&results.imps);
    let ([first, second], time) = (names, 1e3 * (cpu_seconds() - started) / boards.len() as f64);
    println!("{first} against {second}: {imps} IMPs; tricks lost {own} and {other}; {time:.0} ms");
    results
}

fn main() {
    let ([boards, tricks, seed], names) = arguments([2000, 7, 1]);
    let rules = rules(tricks);
    let beliefs = rules.info().bot("modelling").unwrap().beliefs.unwrap();
    println!("{boards} boards of {tricks} tricks");
    let boards: &Vec<Seed> = &(0..boards).map(|number| Seed(seed).numbered(number)).collect();
    if let [first, second] = &names[..] {
        play(&*rules, [first, second], boards);
        return;
    }
    assert!(names.is_empty(), "name two bots, or none");
    for style in ["conservative", "risky"] {
        let plain = play(&*rules, ["monte-carlo", style], boards);
        for learner in ["modelling:anticipate=false", "modelling"] {
            let Results { imps, memory, .. } = play(&*rules, [learner, style], boards);
            let gains: Vec<f64> = imps.iter().zip(&plain.imps).map(|(a, b)| a - b).collect();
            let class = beliefs(&memory.unwrap()).unwrap().rows[0][0].clone();
            println!("  classed as {class}; gain over monte-carlo {}", interval(&gains));
        }
    }
    for pairing in [["monte-carlo", "monte-carlo:samples=4"], ["double-dummy", "monte-carlo"]] {
        play(&*rules, pairing, boards);
    }
}
