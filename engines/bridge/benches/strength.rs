//! The bots' strength in IMPs a board, all on the same boards, with 95% intervals.
//!
//! `cargo bench -p joust-bridge --bench strength -- [BOARDS] [TRICKS]`. A gain is the mean of the
//! differences board by board, which is far more precise than two means set side by side.

use std::sync::atomic::AtomicBool;

use joust_core::erased::{GameKind, Rules};
use joust_core::{Briefing, Effort, Limit, Memory, Options, Sample, Seed, Turn, Value};

/// One bot's results against another, board by board.
struct Results {
    imps: Vec<f64>,
    /// The tricks that each of the two gave away, against double dummy.
    lost: [Vec<f64>; 2],
    memory: Option<Memory>,
}

/// Options written as `name=value`.
fn options<'a>(texts: impl Iterator<Item = &'a str>) -> Options {
    let pairs = texts.filter_map(|text| text.split_once('='));
    pairs.map(|(name, value)| (name.to_owned(), Value::Text(value.to_owned()))).collect()
}

/// Plays each board twice. Only the first bot may learn.
fn play(rules: &dyn Rules, names: [&str; 2], boards: u64) -> Results {
    let build =
        |text: &str| rules.bot(text.split(':').next().unwrap(), &options(text.split(':'))).unwrap();
    let mut tables = [[0, 1, 1], [1, 0, 0]].map(|seats| seats.map(|bot| build(names[bot])));
    let mut results = Results { imps: Vec::new(), lost: Default::default(), memory: None };
    for seed in (0..boards).map(|number| Seed(1).numbered(number)) {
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
    println!("{} against {}: {imps} IMPs; tricks lost {own} and {other}", names[0], names[1]);
    results
}

fn interval(values: &[f64]) -> String {
    let sample: Sample = values.iter().copied().collect();
    format!("{:.3} ± {:.3}", sample.mean(), sample.margin().expect("two boards or more"))
}

fn main() {
    let mut numbers = std::env::args().filter_map(|it| it.parse::<u64>().ok());
    let (boards, tricks) = (numbers.next().unwrap_or(2000), numbers.next().unwrap_or(7));
    let settings = options([&*format!("tricks={tricks}")].into_iter());
    let rules = GameKind::from(joust_bridge::package()).configure(&settings).unwrap();
    let beliefs = rules.info().bot("modelling").unwrap().beliefs.unwrap();
    println!("{boards} boards of {tricks} tricks");
    for style in ["conservative", "risky"] {
        let plain = play(&*rules, ["monte-carlo", style], boards);
        for learner in ["modelling:anticipate=false", "modelling"] {
            let Results { imps, memory, .. } = play(&*rules, [learner, style], boards);
            let gains: Vec<f64> = imps.iter().zip(&plain.imps).map(|(a, b)| a - b).collect();
            let class = beliefs(&memory.unwrap()).unwrap().rows[0][0].clone();
            println!("  classed as {class}; gain over monte-carlo {}", interval(&gains));
        }
    }
    for pairing in [
        ["monte-carlo", "monte-carlo:samples=4"],
        ["double-dummy", "monte-carlo"],
        ["modelling", "monte-carlo"],
    ] {
        play(&*rules, pairing, boards);
    }
}
