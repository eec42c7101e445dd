//! The four searching bots.

use joust_core::{Limit, Opening, Thought};

use crate::{after, options, rules};

/// One game, with 44, 30 and 18 empty squares after each part.
const GAME: [&str; 3] = [
    "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7 d7 g6 f8 f7 g5 h6",
    "c2 d8 e8 g8 f2 c7 c8 b8 h5 c6 h7 e3 d2 c5",
    "b5 a4 a6 b3 b6 a5 a3 a2 a1 g1 b4 e2",
];

fn thought(bot: &str, given: &str, parts: usize, limit: Limit) -> Thought {
    let rules = rules();
    let mut bot = rules.bot(bot, &options(given)).unwrap();
    after(&*rules, &GAME[..parts].join(" ")).ask(&mut bot, 0, limit, &false.into()).thought
}

/// A change to the search, the weights or the calibration changes these. Nothing else may.
#[test]
fn a_fixed_node_count_signs_each_search() {
    let signature = |bot: &str| {
        let searches = [(1, 9), (2, 10), (3, 18)];
        searches
            .map(|(parts, depth)| thought(bot, "", parts, Limit::depth(depth)).nodes.unwrap())
            .iter()
            .sum::<u64>()
    };
    assert_eq!(
        ["full-width", "probcut", "mpc", "endcut"].map(signature),
        [1_820_033, 1_367_718, 1_193_496, 786_192]
    );
}

#[test]
fn with_an_infinite_threshold_every_bot_returns_the_full_width_value() {
    let rules = rules();
    let infinite = "t_opening=inf,t_middle=inf";
    let openings: Vec<Opening> = rules.book().into_iter().take(8).collect();
    for opening in &openings {
        let values = [
            ("full-width", ""),
            ("probcut", "t=inf,s=2,d=5"),
            ("mpc", infinite),
            ("endcut", infinite),
            ("mpc", "t_opening=inf,t_middle=inf,sigma=position"),
            ("full-width", "threads=2"),
        ]
        .map(|(bot, given)| {
            let mut bot = rules.bot(bot, &options(given)).unwrap();
            rules
                .open(opening)
                .unwrap()
                .ask(&mut bot, 0, Limit::depth(7), &false.into())
                .thought
                .score
        });
        assert_eq!(values, [values[0]; 6], "after {opening:?}");
    }
}

#[test]
fn cuts_buy_depth() {
    let depth = |bot| thought(bot, "", 1, Limit::nodes(1_000_000)).depth.unwrap();
    let [full_width, probcut, mpc] = ["full-width", "probcut", "mpc"].map(depth);
    assert!(full_width <= probcut && full_width + 3 <= mpc, "{full_width}, {probcut}, {mpc}");
}

#[test]
fn endcut_grows_more_confident_until_it_has_a_proof() {
    let at = |nodes| thought("endcut", "", 3, Limit::nodes(nodes));
    let confidences: Vec<Option<f64>> = (10..24).map(|bits| at(1 << bits).confidence).collect();
    assert!(confidences.is_sorted() && confidences[0].is_none(), "{confidences:?}");
    assert!(confidences.iter().flatten().any(|&confidence| confidence < 1.0), "{confidences:?}");
    let (proof, exact) = (at(1 << 24), thought("full-width", "", 3, Limit::depth(60)));
    assert_eq!((proof.confidence, proof.score), (Some(1.0), exact.score));
}

#[test]
fn depths_that_do_not_fit_together_are_refused() {
    let error = rules().bot("probcut", &options("s=8,d=8")).err().unwrap();
    assert!(error.reason.contains("must be less than"), "{error}");
}
