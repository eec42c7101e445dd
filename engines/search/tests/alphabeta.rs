//! The search against plain minimax, on a made-up game with transpositions and passes.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use joust_core::{Limit, Request, Seed};
use joust_search::alphabeta::{
    Calibration, Cuts, Domain, Finding, Goal, Sampling, Search, Table, calibrate,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ITEMS: u32 = 20;
const EXACT: Goal = Goal { sign_only: false, confidence: 1.0 };

/// The players take items in turn. Chance, fixed by the position, decides which are on offer.
#[derive(Clone, Copy)]
struct Draft;

/// The mover's items and the other player's.
type Hands = [u64; 2];

fn chance([own, other]: Hands, purpose: u64) -> u64 {
    Seed(own << 32 | other).numbered(purpose).0
}

fn lead(hands: Hands) -> i32 {
    let worth = |hand: u64| {
        (0..ITEMS).map(|item| ((hand >> item & 1) * u64::from(item % 5)) as i32).sum::<i32>()
    };
    worth(hands[0]) - worth(hands[1])
}

impl Domain for Draft {
    type Position = Hands;
    type Features = i32;

    const STEP: i32 = 16;
    const MAX_RESULT: i32 = 60;
    const FINISH: u32 = 2;
    const FINISH_IF_CLEAR: u32 = 4;

    fn moves(self, hands: &Hands) -> u64 {
        !(hands[0] | hands[1])
            & ((1 << ITEMS) - 1)
            & chance(*hands, 0)
            & (chance(*hands, 1) | chance(*hands, 2))
    }

    fn play(self, hands: &Hands, item: u8) -> Hands {
        [hands[1], hands[0] | 1 << item]
    }

    fn pass(self, hands: &Hands) -> Option<Hands> {
        Some([hands[1], hands[0]]).filter(|passed| self.moves(passed) != 0)
    }

    fn result(self, hands: &Hands) -> i32 {
        lead(*hands)
    }

    fn remaining(self, hands: &Hands) -> u32 {
        ITEMS - (hands[0] | hands[1]).count_ones()
    }

    fn key(self, hands: &Hands) -> u64 {
        chance(*hands, 3)
    }

    fn features(self, hands: &Hands) -> i32 {
        lead(*hands)
    }

    fn advance(self, features: &i32, before: &Hands, after: &Hands) -> i32 {
        -features - lead([after[1] ^ before[0], 0])
    }

    fn evaluate(self, hands: &Hands, lead: &i32) -> i32 {
        let is_over = self.moves(hands) == 0 && self.pass(hands).is_none();
        lead * Self::STEP + if is_over { 0 } else { (chance(*hands, 4) % 31) as i32 - 15 }
    }

    fn finish(self, hands: &Hands, _: i32, _: &mut u64) -> i32 {
        minimax(hands, ITEMS) / Self::STEP
    }

    fn solve_cost(self, remaining: u32) -> u64 {
        1 << remaining
    }
}

fn items(set: u64) -> impl Iterator<Item = u8> {
    (0..ITEMS as u8).filter(move |item| set >> item & 1 == 1)
}

fn minimax(hands: &Hands, depth: u32) -> i32 {
    if depth == 0 {
        return Draft.evaluate(hands, &lead(*hands));
    }
    let best =
        items(Draft.moves(hands)).map(|item| -minimax(&Draft.play(hands, item), depth - 1)).max();
    best.or_else(|| Some(-minimax(&Draft.pass(hands)?, depth)))
        .unwrap_or(lead(*hands) * Draft::STEP)
}

/// A position with so many items left, shared out at random.
fn position(seed: u64, remaining: u32) -> Hands {
    let mut order: Vec<u64> = (0..ITEMS.into()).collect();
    order.sort_by_key(|&item| Seed(seed).numbered(item).0);
    let hand = |first| {
        order[remaining as usize..].iter().skip(first).step_by(2).map(|item| 1 << item).sum()
    };
    [hand(0), hand(1)]
}

fn calibration_on(threads: usize) -> Calibration {
    let positions: Vec<Hands> =
        (0..1000).map(|seed| position(seed, 1 + seed as u32 % 16)).collect();
    let sampling = Sampling { positions: 60, depth: 9, endgame: 14 };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| calibrate(Draft, "draft", &positions, sampling, &())).unwrap().0
}

static CALIBRATION: LazyLock<Calibration> = LazyLock::new(|| calibration_on(1));

/// ProbCut, Multi-ProbCut, EndCut, and Multi-ProbCut with sigma by position.
fn selective(t: f64) -> [Cuts; 4] {
    let multi = Cuts::multi(&CALIBRATION, |_| t);
    [
        Cuts::probcut(&CALIBRATION, t, 1, 3).unwrap(),
        multi.clone(),
        multi.clone().with_endcut(&CALIBRATION, 3).unwrap(),
        multi.with_sigma_by_position(&CALIBRATION).unwrap(),
    ]
}

fn think(hands: &Hands, cuts: &Cuts, limit: Limit, table_bytes: usize) -> Finding {
    Search::new(Draft, &mut Table::new(table_bytes).unwrap(), cuts, &Request::new(limit))
        .think(hands)
}

fn solve(hands: &Hands, cuts: &Cuts, goal: Goal) -> Finding {
    Search::new(Draft, &mut Table::new(1 << 16).unwrap(), cuts, &Request::new(Limit::default()))
        .solve(hands, goal)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn full_width_finds_the_minimax_value_and_move(seed: u64, remaining in 0..13_u32, depth in 1..8_u32, table_bits in 6..16) {
        let hands = position(seed, remaining);
        let found = think(&hands, &Cuts::none(), Limit::depth(depth), 1_usize << table_bits);
        prop_assert_eq!(found.value, minimax(&hands, depth));
        prop_assert_eq!(found.best.is_some(), Draft.moves(&hands) != 0);
        if let Some(best) = found.best {
            prop_assert_eq!(found.value, -minimax(&Draft.play(&hands, best), depth - 1));
        }
    }

    #[test]
    fn an_infinite_threshold_gives_the_full_width_value(seed: u64, remaining in 6..17_u32, depth in 2..11_u32) {
        let value = |cuts: &Cuts| think(&position(seed, remaining), cuts, Limit::depth(depth), 1 << 16).value;
        prop_assert_eq!(selective(f64::INFINITY).each_ref().map(value), [value(&Cuts::none()); 4]);
    }

    #[test]
    fn solving_is_exact_whatever_the_cuts(seed: u64, remaining in 0..11_u32) {
        let hands = position(seed, remaining);
        let exact = minimax(&hands, ITEMS);
        for cuts in selective(0.1) {
            for found in [solve(&hands, &cuts, EXACT), think(&hands, &cuts, Limit::depth(ITEMS), 1 << 10)] {
                prop_assert_eq!((found.value, found.confidence), (exact, Some(1.0)));
            }
            let sign = solve(&hands, &cuts, Goal { sign_only: true, ..EXACT }).value.signum();
            prop_assert_eq!(sign, exact.signum());
        }
    }

    #[test]
    fn threads_prove_the_same_result(seed: u64, remaining in 8..17_u32, threads in 2..5_usize, table_bits in 8..18) {
        let (hands, request) = (position(seed, remaining), Request::new(Limit::default()));
        let (cuts, mut table) = (&selective(1.0)[2], Table::new(1_usize << table_bits).unwrap());
        let found = Search::new(Draft, &mut table, cuts, &request).on_threads(threads, |search| search.solve(&hands, EXACT));
        let exact = |hands: &Hands| solve(hands, &Cuts::none(), EXACT).value;
        prop_assert_eq!((found.value, found.confidence), (exact(&hands), Some(1.0)));
        prop_assert_eq!(found.best.is_some(), Draft.moves(&hands) != 0);
        if let Some(best) = found.best {
            prop_assert_eq!(found.value, -exact(&Draft.play(&hands, best)));
        }
    }

    #[test]
    fn threads_find_the_full_width_value(seed: u64, depth in 6..10_u32, threads in 2..5_usize) {
        let (hands, cuts, request) = (position(seed, 18), Cuts::none(), Request::new(Limit::depth(depth)));
        let mut table = Table::new(1 << 16).unwrap();
        let found = Search::new(Draft, &mut table, &cuts, &request).on_threads(threads, |search| search.think(&hands));
        prop_assert_eq!(found.value, think(&hands, &cuts, Limit::depth(depth), 1 << 16).value);
    }

    #[test]
    fn selective_passes_leave_nothing_that_misleads_the_exact_one(seed: u64, remaining in 12..18_u32) {
        let hands = position(seed, remaining);
        let widened = think(&hands, &selective(0.1)[2], Limit::depth(ITEMS), 1 << 18);
        prop_assert_eq!(widened.value, solve(&hands, &Cuts::none(), EXACT).value);
    }
}

#[test]
fn a_finite_threshold_saves_nodes() {
    let nodes = |search: &dyn Fn(&Hands) -> Finding| {
        (0..20).map(|seed| search(&position(seed, 16)).nodes).sum::<u64>()
    };
    let deep = |cuts: &Cuts| nodes(&|hands| think(hands, cuts, Limit::depth(9), 1 << 16));
    let [probcut, multi, endcut, by_position] = selective(1.0);
    assert!(deep(&multi) < deep(&probcut) && deep(&probcut) < deep(&Cuts::none()));
    assert!(deep(&by_position) != deep(&multi) && deep(&by_position) < deep(&probcut));
    let to_the_end =
        |confidence| nodes(&|hands| solve(hands, &endcut, Goal { confidence, ..EXACT }));
    assert!(to_the_end(0.6) < to_the_end(1.0));
}

#[test]
fn a_calibration_does_not_depend_on_the_threads() {
    assert_eq!(calibration_on(3), *CALIBRATION);
}

#[test]
fn a_search_that_is_cut_short_still_has_a_move() {
    let (hands, cuts) = (position(1, 18), Cuts::none());
    let few = think(&hands, &cuts, Limit::nodes(500), 1 << 16);
    assert!((500..600).contains(&few.nodes) && few.depth > 1 && few.confidence.is_none());

    let (mut request, stop) = (Request::new(Limit::depth(18)), AtomicBool::new(true));
    request.stop = &stop;
    let stopped =
        Search::new(Draft, &mut Table::new(1 << 16).unwrap(), &cuts, &request).think(&hands);
    assert!(
        stopped.depth <= 2 && items(Draft.moves(&hands)).any(|item| Some(item) == stopped.best)
    );
}

#[test]
fn threads_share_a_limit_on_nodes() {
    let (hands, cuts, request) = (position(1, 20), Cuts::none(), Request::new(Limit::nodes(6000)));
    let mut table = Table::new(1 << 16).unwrap();
    let found = Search::new(Draft, &mut table, &cuts, &request)
        .on_threads(3, |search| search.think(&hands));
    assert!((2000..6600).contains(&found.nodes) && found.best.is_some(), "{found:?}");
}
