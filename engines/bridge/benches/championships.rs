//! The tricks that a bot gives away over all thirteen, beside the real players' on the same boards.
//!
//! `cargo bench -p joust-bridge --bench championships -- [BOARDS] [BOT]` takes boards evenly from the
//! archive in `../shared/data`. The bot plays the real contract, after the real auction, in all seats.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/bridge/dds.rs"]
mod dds;
mod support;

use std::sync::atomic::AtomicBool;

use joust_bridge::Solver;
use joust_bridge::pbn::{self, Record};
use joust_core::erased::Board;
use joust_core::{Briefing, Detail, Effort, Limit, Seed, Turn};

use self::support::{arguments, bot_named, cpu_seconds, interval, rules};

const PARTS: [&str; 4] = ["declarer", "opening lead", "later defence", "in all"];

/// The tricks given away in each of the [`PARTS`].
fn lost(board: &dyn Board, leads: &[(String, u8)], lead: &str) -> [f64; 4] {
    let best = leads.iter().map(|it| it.1).max().unwrap();
    let on_lead = f64::from(best - leads.iter().find(|it| it.0 == lead).unwrap().1);
    let later = board.measures(1);
    let [declarer, defence] = [later[0].value, later[1].value];
    [declarer, on_lead, defence, declarer + on_lead + defence]
}

fn main() {
    let ([count], names) = arguments([300]);
    let (rules, name) = (rules(13), names.first().map_or("monte-carlo", String::as_str));
    let bytes = std::fs::read(dds::shared("championships-pavlicek.pbn")).unwrap();
    let mut records: Vec<Record> = Vec::new();
    let mut keep = |record: Record| {
        records.extend(Some(record).filter(|it| it.contract.is_some()));
        Ok(())
    };
    pbn::read(&bytes, &mut keep).unwrap();
    let mut games = Vec::new();
    let mut keep = |_, game| {
        games.push(game);
        Ok(())
    };
    rules.read("pbn", &bytes, Detail::Moves, &mut keep).unwrap();
    assert_eq!(records.len(), games.len());
    let was_played = |record: &Record| record.cards.len() >= 4 && record.tricks.is_some();
    let played: Vec<_> = records.iter().zip(&games).filter(|it| was_played(it.0)).collect();

    let mut bots = [(); 3].map(|()| bot_named(&*rules, name));
    let (mut results, mut seconds) = (Vec::new(), 0.0);
    for number in 0..count {
        let (record, game) = played[number as usize * played.len() / count as usize];
        let contract = record.contract.unwrap();
        let leads =
            Solver::new().leads(&record.deal, contract.strain(), contract.declarer.after(1));
        let leads: Vec<_> = leads.into_iter().map(|(card, it)| (card.to_string(), it)).collect();

        let mut board = rules.board(game.start.as_deref()).unwrap();
        for card in &record.cards {
            board.play(&card.to_string(), Effort::Unknown).unwrap();
        }
        let mut real = lost(&*board, &leads, &record.cards[0].to_string());
        // Where a claim differs from double dummy, the side that it costs has given those away too.
        let due = 13.0 - f64::from(leads.iter().map(|it| it.1).max().unwrap());
        let surplus = f64::from(record.tricks.unwrap()) - (due - real[0] + real[1] + real[2]);
        real[if surplus < 0.0 { 0 } else { 2 }] += surplus.abs();
        real[3] += surplus.abs();

        let (mut board, mut cards) = (rules.board(game.start.as_deref()).unwrap(), Vec::new());
        for (seat, bot) in bots.iter_mut().enumerate() {
            bot.new_game(&Briefing::new(Seed(number).numbered(seat as u64), seat, None));
        }
        let started = cpu_seconds();
        while let Turn::Seat(seat) = board.turn() {
            let decision =
                board.ask(&mut bots[seat], seat, Limit::default(), &AtomicBool::new(false));
            cards.push(board.play(&decision.choice.unwrap(), Effort::Unknown).unwrap());
        }
        seconds += cpu_seconds() - started;
        results.push([real, lost(&*board, &leads, &cards[0])]);
        eprintln!("board {}: {:?}", number + 1, results[number as usize]);
    }
    println!("{count} boards; {name} took {:.2} s a board", seconds / count as f64);
    for (at, part) in PARTS.into_iter().enumerate() {
        let mean = |figure: fn(f64, f64) -> f64| {
            interval(
                &results.iter().map(|[real, bot]| figure(real[at], bot[at])).collect::<Vec<_>>(),
            )
        };
        let (real, bot, gap) =
            (mean(|real, _| real), mean(|_, bot| bot), mean(|real, bot| bot - real));
        println!("{part}: real players {real}, {name} {bot}, difference {gap}");
    }
}
