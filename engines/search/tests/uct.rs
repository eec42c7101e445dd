//! `uct` on a take-away game, whose right moves are known in closed form.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use joust_core::erased::GameKind;
use joust_core::{
    Briefing, Clock, Decision, Game, Invalid, Limit, MoveError, Options, Outcome, Package, Seed,
    Side, Turn, Value, conformance,
};
use joust_search::uct;

const CEILING: u64 = 30_000;

/// A move takes one to three counters, and the last counter wins: leave a multiple of four.
#[derive(Clone)]
struct TakeAway;

/// The counters left, and the mover.
type Heap = (u8, Side);

impl Game for TakeAway {
    type State = Heap;
    type View = Heap;
    type Move = u8;

    const NAME: &'static str = "take-away";
    const ABOUT: &'static str = "";
    const SIDES: [&'static str; 2] = ["first", "second"];

    fn new(_: &Options) -> Result<Self, Invalid> {
        Ok(Self)
    }

    fn start(&self, position: Option<&str>) -> Result<Heap, Invalid> {
        let text = position.unwrap_or("21");
        let side = if text.ends_with('*') { Side::Second } else { Side::First };
        Ok((text.trim_end_matches('*').parse().map_err(|_| Invalid::new("no heap"))?, side))
    }

    fn position(&self, &(counters, mover): &Heap) -> String {
        format!("{counters}{}", "*".repeat(mover.index()))
    }

    fn turn(&self, &(counters, mover): &Heap) -> Turn {
        let over = Outcome { winner: Some(mover.opponent()), margin: None, reason: "empty" };
        if counters == 0 { Turn::Over(over) } else { Turn::Seat(mover.index()) }
    }

    fn view(&self, heap: &Heap, _: usize) -> Heap {
        *heap
    }

    fn legal_moves(&self, heap: &Heap) -> Vec<u8> {
        (1..=heap.0.min(3)).collect()
    }

    fn play(&self, heap: &mut Heap, taken: u8) -> Result<(), MoveError> {
        if !(1..=heap.0.min(3)).contains(&taken) {
            return Err(MoveError::Illegal("take one to three".to_owned()));
        }
        *heap = (heap.0 - taken, heap.1.opponent());
        Ok(())
    }

    fn parse_move(&self, _: &Heap, text: &str) -> Result<u8, MoveError> {
        text.parse().map_err(|_| MoveError::Garbled)
    }

    fn format_move(&self, taken: u8) -> String {
        taken.to_string()
    }
}

impl uct::Domain for TakeAway {
    const PLAYOUT_CEILING: Option<u64> = Some(CEILING);
}

fn package() -> Package<TakeAway> {
    Package::new().bot(uct::spec())
}

fn ask(heap: &str, playouts: i64, limit: Limit, stopped: bool) -> Decision<String> {
    let rules = GameKind::from(package()).configure(&Options::default()).unwrap();
    let options = Options::from_iter([("playouts", Value::Integer(playouts))]);
    let mut bot = rules.bot("uct", &options).unwrap();
    let seat = usize::from(heap.ends_with('*'));
    bot.new_game(&Briefing::new(Seed(1).labelled(heap), seat, None));
    rules.board(Some(heap)).unwrap().ask(&mut bot, seat, limit, &AtomicBool::new(stopped))
}

#[test]
fn it_conforms() {
    conformance::check(package(), &Options::default(), Limit::nodes(50));
}

#[test]
fn it_finds_the_only_winning_move_for_either_side() {
    for counters in (1..=11).filter(|counters| counters % 4 != 0) {
        for heap in [format!("{counters}"), format!("{counters}*")] {
            let choice = ask(&heap, 0, Limit::nodes(5000), false).choice;
            assert_eq!(choice, Some((counters % 4).to_string()), "at {heap}");
        }
    }
}

#[test]
fn playouts_follow_the_option_and_else_the_limit() {
    let playouts = |option, limit| ask("5", option, limit, false).thought.nodes.unwrap();
    assert_eq!(playouts(0, Limit::nodes(77)), 77);
    assert_eq!(playouts(500, Limit::nodes(77)), 500);
    assert_eq!(playouts(0, Limit::depth(3)), 1000);
    assert_eq!(playouts(0, Limit::default()), CEILING);
    assert_eq!(playouts(40_000, Limit::default()), 40_000);
    assert_eq!(ask("1", 0, Limit::nodes(77), false).thought.nodes, Some(0));
}

#[test]
fn time_and_the_stop_flag_end_the_search_with_a_move() {
    let stopped = ask("200", 0, Limit::nodes(1000), true);
    assert_eq!((stopped.choice.is_some(), stopped.thought.nodes), (true, Some(0)));

    let remaining = Duration::from_secs(2);
    let clock = Some(Clock { remaining, increment: Duration::ZERO, moves_to_go: None });
    for limit in [Limit::move_time(remaining / 40), Limit { clock, ..Limit::default() }] {
        let started = Instant::now();
        assert!(ask("200", 0, limit, false).choice.is_some());
        assert!((remaining / 40..remaining).contains(&started.elapsed()), "under {limit:?}");
    }
}
