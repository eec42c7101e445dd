//! Whole boards of `monte-carlo` against DDS solving the same samples, in CPU time on one thread.
//!
//! `cargo bench -p joust-bridge --bench sampling -- [BOARDS] [SAMPLES] [SEED]` needs `libdds-dev`
//! and a C compiler. The bot sits in all seats. At each of its choices DDS finds every card's tricks
//! on every sample, which also shows what the bot gives up by stopping early.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/bridge/dds.rs"]
mod dds;
mod support;

use std::sync::atomic::AtomicBool;

use joust_bridge::{Card, Contract, Deal, STRAINS, Samples, Seat, Vulnerability};
use joust_core::{Briefing, Effort, Limit, Seed, Turn};
use serde_json::Value;

use self::support::{arguments, bot_named, cpu_seconds, interval, rules};

fn seat(name: &Value) -> usize {
    "NESW".find(name.as_str().unwrap()).unwrap()
}

/// What a view says of the play, given who led to each trick so far.
struct Position {
    contract: Contract,
    vulnerability: Vulnerability,
    played: Vec<Card>,
    leaders: Vec<usize>,
    declares: bool,
}

impl Position {
    fn new(view: &Value, leaders: &[usize]) -> Self {
        let declarer = Seat::ALL[seat(&view["declarer"])];
        let cards = view["played"].as_array().unwrap().iter();
        Self {
            contract: Contract::parse(view["contract"].as_str().unwrap(), declarer).unwrap(),
            vulnerability: match view["vulnerable"].as_str().unwrap() {
                "NS" => Vulnerability::NorthSouth,
                "EW" => Vulnerability::EastWest,
                "All" => Vulnerability::Both,
                _ => Vulnerability::Neither,
            },
            played: cards.map(|card| Card::parse(card.as_str().unwrap()).unwrap()).collect(),
            leaders: leaders.to_vec(),
            declares: view["seat"] == view["declarer"],
        }
    }

    /// The driver's line for it, if the cards were dealt so.
    fn question(&self, deal: &Deal) -> String {
        let held = |(suit, ranks): (char, &str)| -> String {
            let is_held = |rank: &char| {
                !self.played.contains(&Card::parse(&format!("{suit}{rank}")).unwrap())
            };
            ranks.chars().filter(is_held).collect()
        };
        let hand =
            |it: &str| "SHDC".chars().zip(it.split('.')).map(held).collect::<Vec<_>>().join(".");
        let hands = deal.to_string()[2..].split(' ').map(hand).collect::<Vec<_>>().join(" ");
        let trick = &self.played[self.played.len() / 4 * 4..];
        let [suits, ranks] = [|card: &Card| card.suit() as u8, |card: &Card| card.rank()]
            .map(|part| [0, 1, 2].map(|at| trick.get(at).map_or(0, part).to_string()).join(" "));
        let strain = STRAINS.iter().position(|&it| it == self.contract.strain()).unwrap();
        format!("{strain} {} {suits} {ranks} N:{hands}", self.leaders.last().unwrap())
    }

    /// The mover's side's score after a card, by the driver's answer.
    fn score(&self, answer: &str, card: Card) -> i32 {
        let (suit, rank) = (card.suit() as usize, usize::from(card.rank()));
        let figures = dds::numbers(answer);
        let is_it = |it: &&[usize]| it[0] == suit && (it[1] == rank || it[2] >> rank & 1 == 1);
        let tricks = figures.chunks(4).find(is_it).unwrap()[3];
        let side = self.contract.declarer as usize % 2;
        let won = self.leaders[1..].iter().filter(|&leader| leader % 2 == side).count();
        let to_come = if self.declares { tricks } else { 13 - self.played.len() / 4 - tricks };
        let score = self.contract.score((won + to_come) as u8, self.vulnerability);
        if self.declares { score } else { -score }
    }
}

fn main() {
    let ([boards, samples, seed], _) = arguments([30, 32, 1]);
    let (rules, mut driver) = (rules(13), dds::Driver::start());
    let mut bots = [(); 3].map(|()| bot_named(&*rules, &format!("monte-carlo:samples={samples}")));
    let (mut own, mut theirs, mut shortfalls) = (vec![], vec![], vec![]);
    let (mut choices, mut best_cards) = (0, 0);
    for seed in (0..boards).map(|number| Seed(seed).numbered(number)) {
        let (mut board, mut leaders) = (rules.open(&rules.deal(seed).unwrap()).unwrap(), vec![]);
        let (mut own_time, mut their_time, mut shortfall) = (0.0, 0.0, 0.0);
        let mut sources = [0, 1, 2].map(|seat| {
            bots[seat].new_game(&Briefing::new(seed.numbered(seat as u64), seat, None));
            Samples::new(seed.numbered(seat as u64), samples as usize)
        });
        while let Turn::Seat(mover) = board.turn() {
            let view = board.view(mover);
            if view["played"].as_array().unwrap().len().is_multiple_of(4) {
                leaders.push(seat(&view["turn"]));
            }
            let started = cpu_seconds();
            let decision =
                board.ask(&mut bots[mover], mover, Limit::default(), &AtomicBool::new(false));
            own_time += cpu_seconds() - started;
            let card = decision.choice.unwrap();
            if decision.thought.nodes.is_some() {
                let position = Position::new(&view, &leaders);
                let deals = sources[mover].deals(&serde_json::from_value(view).unwrap());
                let mut answers: Vec<String> = Vec::new();
                for (at, deal) in deals.iter().enumerate() {
                    // DDS need not solve a repeated deal again either.
                    let (answer, seconds) = match deals[..at].iter().position(|it| it == deal) {
                        Some(earlier) => (answers[earlier].clone(), 0.0),
                        None => driver.ask(&position.question(deal)),
                    };
                    their_time += seconds;
                    answers.push(answer);
                }
                let total = |card: &String| -> i32 {
                    answers.iter().map(|it| position.score(it, Card::parse(card).unwrap())).sum()
                };
                let behind = board.legal_moves().iter().map(total).max().unwrap() - total(&card);
                assert!(behind == 0 || leaders.len() <= 6, "late cards are chosen on all samples");
                (choices, best_cards) = (choices + 1, best_cards + usize::from(behind == 0));
                shortfall += f64::from(behind) / samples as f64;
            }
            board.play(&card, Effort::Unknown).unwrap();
        }
        own.push(own_time);
        theirs.push(their_time);
        shortfalls.push(shortfall);
    }
    let [own_mean, their_mean] = [("joust", &own), ("DDS", &theirs)].map(|(name, times)| {
        let mut times = times.clone();
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / boards as f64;
        let (median, most) = (times[times.len() / 2], times[times.len() - 1]);
        println!("{name:>5}: {mean:.2} s a board, median {median:.2}, slowest {most:.2}");
        mean
    });
    // Each board's pull on the ratio of the means, which gives that ratio's interval.
    let ratio = own_mean / their_mean;
    let pull = |(own, theirs): (&f64, &f64)| ratio + (own - ratio * theirs) / their_mean;
    let ratio = interval(&own.iter().zip(&theirs).map(pull).collect::<Vec<_>>());
    println!("{boards} boards with {samples} samples: {ratio} of DDS's time");
    println!("{best_cards} of {choices} cards have the best total over all samples");
    println!("the rest cost {} points a board on those samples", interval(&shortfalls));
}
