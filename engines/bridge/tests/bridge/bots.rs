use std::sync::atomic::AtomicBool;
use std::time::Duration;

use joust_core::erased::{AnyBot, Board, Rules};
use joust_core::{Briefing, Decision, Effort, Limit, Memory, Opening, Seed, Turn};
use rand::seq::IndexedRandom;

use crate::{options, rules};

fn bot(rules: &dyn Rules, name: &str, seat: usize, memory: Option<&Memory>) -> AnyBot {
    let samples = [("samples", "6")];
    let takes_samples = ["monte-carlo", "modelling", "alpha-mu"].contains(&name);
    let mut bot = rules.bot(name, &options(if takes_samples { &samples } else { &[] })).unwrap();
    bot.new_game(&Briefing::new(Seed(7).numbered(seat as u64), seat, memory));
    bot
}

fn ask(board: &dyn Board, bot: &mut AnyBot, limit: Limit) -> Decision<String> {
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    board.ask(bot, seat, limit, &AtomicBool::new(false))
}

/// Plays a board out, and gives the bots of the three seats.
fn play(
    rules: &dyn Rules,
    board: &mut dyn Board,
    names: [&str; 2],
    memory: Option<&Memory>,
) -> [AnyBot; 3] {
    let mut bots = [0, 1, 2].map(|seat: usize| bot(rules, names[seat.min(1)], seat, memory));
    while let Turn::Seat(seat) = board.turn() {
        let card = ask(board, &mut bots[seat], Limit::default()).choice.unwrap();
        board.play(&card, Effort::Unknown).unwrap();
    }
    bots
}

/// What `modelling` remembers of an opponent after 40 boards.
fn memory_of(rules: &dyn Rules, opponent: &str) -> Memory {
    let mut memory = None;
    for game in 0..80 {
        let (opening, seat) = (rules.deal(Seed(game / 2)).unwrap(), game as usize % 2);
        let names = if seat == 0 { ["modelling", opponent] } else { [opponent, "modelling"] };
        let mut board = rules.open(&opening).unwrap();
        let mut bots = play(rules, &mut *board, names, memory.as_ref());
        memory = board.teach(&mut bots[seat], opening.moves.len(), None);
    }
    memory.unwrap()
}

#[test]
fn modelling_classifies_both_styles() {
    let rules = rules(6);
    for style in ["conservative", "risky"] {
        let beliefs = rules.info().bot("modelling").unwrap().beliefs.unwrap();
        let table = beliefs(&memory_of(&*rules, style)).unwrap();
        assert_eq!((table.rows[0][0].as_str(), table.rows[0][1].as_u64()), (Some(style), Some(40)));
        assert_eq!(table.rows[0][5..], [style, "100%"]);
    }
}

#[test]
fn modelling_takes_a_good_player_for_neither_style() {
    let rules = rules(6);
    for opponent in ["monte-carlo", "double-dummy"] {
        let beliefs = rules.info().bot("modelling").unwrap().beliefs.unwrap();
        let table = beliefs(&memory_of(&*rules, opponent)).unwrap();
        assert_eq!(table.rows[0][5..], ["competent", "100%"], "{opponent}");
    }
}

/// South needs three of the last four tricks, with AJ2 opposite KT3 and a losing heart. Giving up
/// the heart makes a defender lead spades. On each sampled deal, a guess does as well.
#[test]
fn alpha_mu_takes_the_sure_line_where_monte_carlo_guesses() {
    let cards = "D8 D2 D5 DA DK D9 D3 D6 DQ DT D4 D7 CA C8 C2 C5 CK C9 C3 C6 CQ CT C4 C7 \
                 HK HT H3 H5 HQ HJ H6 H8 DJ CJ H7 H9";
    let rules = rules(4);
    let makes = |name: &str, (east, west): (&str, &str)| {
        let deal = format!("N:AJ2.7632.432.432 {east}.765.765 KT3.KQ4.AKQJ.AKQ {west}.T98.JT98");
        let mut board = rules.board(Some(&format!("{deal}; N None; ; 6NT S; {cards}"))).unwrap();
        let mut bots = [name, "double-dummy"].map(|it| rules.bot(it, &options(&[])).unwrap());
        loop {
            let card = match board.turn() {
                Turn::Seat(seat) => ask(&*board, &mut bots[seat.min(1)], Limit::default()).choice,
                Turn::Over(outcome) => break outcome.margin > Some(0.0),
            };
            board.play(&card.unwrap(), Effort::Unknown).unwrap();
        }
    };
    let layouts = [
        ("Q54.A985", "9876.JT"),
        ("954.A985", "Q876.JT"),
        ("Q954.985", "876.AJT"),
        ("9854.985", "Q76.AJT"),
    ];
    assert!(layouts.into_iter().all(|it| makes("alpha-mu", it)));
    assert!(!layouts.into_iter().all(|it| makes("monte-carlo", it)));
}

#[test]
fn alpha_mu_defends_as_monte_carlo_and_declares_within_its_limits() {
    let (rules, mut deepened) = (rules(8), 0);
    for number in 0..30 {
        let board = rules.open(&rules.deal(Seed(number)).unwrap()).unwrap();
        let Turn::Seat(seat) = board.turn() else { unreachable!() };
        let answer = |name, limit| ask(&*board, &mut bot(&*rules, name, seat, None), limit);
        let [own, plain] = ["alpha-mu", "monte-carlo"].map(|it| answer(it, Limit::default()));
        assert!(seat == 0 || own == plain);
        deepened += usize::from(own.thought.depth > Some(4));
        let hurried = answer("alpha-mu", Limit::move_time(Duration::ZERO));
        assert!(board.legal_moves().contains(&hurried.choice.unwrap()));
        assert_eq!(hurried.thought.nodes.unwrap_or(0), 0);
    }
    assert!(deepened > 3);
}

/// The hands of a position, from North to West.
fn hands(start: &str) -> Vec<Vec<String>> {
    let cards = |hand: &str| {
        let suits = "SHDC".chars().zip(hand.split('.'));
        suits.flat_map(|(suit, ranks)| ranks.chars().map(move |it| format!("{suit}{it}"))).collect()
    };
    start[2..].split(';').next().unwrap().split(' ').map(cards).collect()
}

/// Exchanges two cards of an opening that the mover cannot see, if that is legal.
fn exchanged(rules: &dyn Rules, opening: &Opening, seed: Seed) -> Option<Opening> {
    let (board, start) = (rules.open(opening).ok()?, opening.start.as_ref()?);
    let Turn::Seat(seat) = board.turn() else { return None };
    let (view, mut hands) = (board.view(seat).to_string(), hands(start));
    let unseen: Vec<(usize, usize)> = (0..52)
        .map(|card| (card / 13, card % 13))
        .filter(|&(hand, card)| !view.contains(&format!("\"{}\"", hands[hand][card])))
        .collect();
    let [one, other] = unseen.sample_array(&mut seed.generator()).filter(|[a, b]| a.0 != b.0)?;
    let cards = (hands[other.0][other.1].clone(), hands[one.0][one.1].clone());
    (hands[one.0][one.1], hands[other.0][other.1]) = cards;
    let written = |hand: &Vec<String>| {
        let holding =
            |suit| hand.iter().filter_map(|card| card.strip_prefix(suit)).collect::<String>();
        ['S', 'H', 'D', 'C'].map(holding).join(".")
    };
    let deal: Vec<String> = hands.iter().map(written).collect();
    let start = Some(format!("N:{};{}", deal.join(" "), start.split_once(';')?.1));
    Some(Opening { start, ..opening.clone() }).filter(|it| rules.open(it).is_ok())
}

#[test]
fn exchanging_two_unseen_cards_changes_no_bots_card_but_the_oracles() {
    let memory = memory_of(&*rules(5), "risky");
    let mut changed = std::collections::BTreeMap::new();
    // The first positions are opening leads, where three hands are hidden.
    for (number, tricks) in [13; 3].into_iter().chain([7; 300]).enumerate() {
        let (rules, seed) = (rules(tricks), Seed(number as u64));
        let mut opening = rules.deal(seed).unwrap();
        for _ in 0..if tricks == 13 { 0 } else { number % 14 } {
            let legal = rules.open(&opening).unwrap().legal_moves();
            opening.moves.push(legal.choose(&mut seed.generator()).unwrap().clone());
        }
        let twin = (0..50).find_map(|attempt| exchanged(&*rules, &opening, seed.numbered(attempt)));
        let Some(twin) = twin else { continue };
        for info in &rules.info().bots {
            let [one, other] = [&opening, &twin].map(|opening| {
                let board = rules.open(opening).unwrap();
                let Turn::Seat(seat) = board.turn() else { unreachable!() };
                ask(
                    &*board,
                    &mut bot(&*rules, info.name, seat, Some(&memory)),
                    Limit::nodes(500_000),
                )
            });
            assert!(info.oracle || one == other, "{} at {opening:?} and {twin:?}", info.name);
            *changed.entry(info.name).or_insert(0) += usize::from(one.choice != other.choice);
        }
    }
    assert!(changed["double-dummy"] > 10, "the exchanges must matter: {changed:?}");
}

#[test]
fn the_oracle_never_loses_a_trick() {
    let (rules, mut lost) = (rules(8), [0.0; 2]);
    for number in 0..60 {
        let (opening, side) = (rules.deal(Seed(number)).unwrap(), number as usize % 2);
        let mut board = rules.open(&opening).unwrap();
        let names = if side == 0 { ["double-dummy", "risky"] } else { ["risky", "double-dummy"] };
        play(&*rules, &mut *board, names, None);
        let measures = board.measures(opening.moves.len());
        lost = [lost[0] + measures[side].value, lost[1] + measures[1 - side].value];
    }
    assert!(lost[0] == 0.0 && lost[1] > 10.0, "{lost:?}");
}

#[test]
fn limits_and_the_stop_flag_end_a_search_with_a_legal_card() {
    let rules = rules(13);
    let board = rules.open(&rules.deal(Seed(1)).unwrap()).unwrap();
    for (limit, stop, most) in [
        (Limit::nodes(50_000), false, 200_000),
        (Limit::move_time(Duration::ZERO), false, 0),
        (Limit::default(), true, 0),
    ] {
        let mut bot = rules.bot("monte-carlo", &options(&[("samples", "1000")])).unwrap();
        let decision = board.ask(&mut bot, 1, limit, &AtomicBool::new(stop));
        assert!(board.legal_moves().contains(&decision.choice.unwrap()));
        assert!(decision.thought.nodes.unwrap() <= most);
    }
}

#[test]
fn aiming_at_tricks_can_cost_score_on_the_same_samples() {
    let rules = rules(7);
    let differ = (0..150).filter(|&number| {
        let board = rules.open(&rules.deal(Seed(number)).unwrap()).unwrap();
        let [score, tricks] = ["score", "tricks"].map(|aim| {
            ask(
                &*board,
                &mut rules.bot("monte-carlo", &options(&[("aim", aim)])).unwrap(),
                Limit::default(),
            )
        });
        let value = |it: &Decision<String>| match it.thought.score {
            Some(joust_core::Score::Value(value)) => value,
            _ => 0.0,
        };
        assert!(value(&score) >= value(&tricks));
        value(&score) > value(&tricks)
    });
    assert!(differ.count() > 0);
}
