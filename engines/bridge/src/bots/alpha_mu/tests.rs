//! The search against αμ as it is defined: whole fronts, to the last card, with no solver.

use std::collections::BTreeMap;

use joust_core::{Limit, Seed};

use super::*;
use crate::bots::race::Worth;
use crate::cards::{Cards, Seat};
use crate::deal::Hands;
use crate::play::Play;
use crate::{State, dealer};

type Plans = Vec<Vec<u8>>;

fn undominated(mut plans: Plans) -> Plans {
    plans.sort();
    plans.dedup();
    let beats = |a: &Vec<u8>, b: &Vec<u8>| a != b && a.iter().zip(b).all(|(a, b)| a >= b);
    plans.iter().filter(|plan| !plans.iter().any(|it| beats(it, plan))).cloned().collect()
}

/// Declarer's plans, given the ways in which the play may have gone on each deal.
fn plans(deals: &[(Hands, i64)], ways: &[(usize, Play)]) -> Plans {
    let legal = |&(deal, play): &(usize, Play)| {
        play.legal(play.position(&deals[deal].0).hands[play.mover()])
    };
    let after = |(deal, mut play): (usize, Play), card| {
        play.push(card);
        (deal, play)
    };
    let (first, mut tricks) = (ways[0].1, vec![u8::MAX; deals.len()]);
    if first.is_over() {
        ways.iter().for_each(|(deal, play)| tricks[*deal] = play.declarer_tricks);
        return vec![tricks];
    }
    if first.declarer_moves() {
        let with = |card| plans(deals, &ways.iter().map(|&it| after(it, card)).collect::<Vec<_>>());
        return undominated(legal(&ways[0]).iter().flat_map(with).collect());
    }
    let held = first.position(&deals[0].0).hands;
    let declarers: Cards = [1, 3].map(|places| first.mover().after(places)).into_iter().fold(
        Cards::NONE,
        |cards, seat: Seat| {
            let on_table = first.trick().iter().filter(|&&it| first.played[seat].contains(it));
            cards | held[seat] | on_table.copied().collect()
        },
    );
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for way in ways {
        for card in legal(way).iter() {
            let (deal, play) = after(*way, card);
            let winner = play.winning().map_or(play.leader, |it| it.0).index();
            let seen = (card.suit().index(), declarers.above(card).len(), winner);
            alike.entry(seen).or_default().push((deal, play));
        }
    }
    alike.values().fold(vec![tricks], |so_far, ways| {
        let answers = plans(deals, ways);
        let joined = so_far.iter().flat_map(|a| answers.iter().map(|b| front::worse_of(a, b)));
        undominated(joined.collect())
    })
}

fn best_total(deals: &[(Hands, i64)], mut play: Play, card: Card, worth: &Worth) -> i64 {
    play.push(card);
    let total = |plan: Vec<u8>| -> i64 {
        plan.into_iter().zip(deals).map(|(it, deal)| deal.1 * worth[usize::from(it)]).sum()
    };
    let ways: Vec<_> = (0..deals.len()).map(|deal| (deal, play)).collect();
    plans(deals, &ways).into_iter().map(total).max().unwrap()
}

#[test]
fn it_finds_the_best_plan_of_small_endings() {
    let (mut generator, request) = (Seed(1).generator(), Request::new(Limit::default()));
    let (mut endings, mut with_guesses, mut missed) = (0, 0, 0);
    while with_guesses < 20 {
        assert!(endings < 3000, "only {with_guesses} endings have a guess");
        let mut state: State = dealer::board(&mut generator);
        dealer::play_until(&mut state, 36 + endings % 4);
        let view = View::of(&state, state.play.chooser());
        if !view.play.declarer_moves() || forced(&view).is_some() {
            continue;
        }
        let mut bot = MonteCarlo::new(8, true);
        let deals = merged(bot.samples.hands(&view));
        if deals.len() < 5 {
            continue;
        }
        endings += 1;
        let race = bot.race(&view, &Budget::new(&request, &bot.solver), &deals, None);
        let (standings, worth) = (race.standings(), race.worth());
        let mut search = Search::new(&mut bot.solver, &|_| true, &deals, worth);
        let plan = search.best(&view.play, &standings, view.play.tricks_left()).unwrap();

        let seeing = standings[0].results.iter().zip(&deals);
        let seeing: i64 = seeing.map(|(&it, deal)| deal.1 * worth[usize::from(it)]).sum();
        // Guesses are rare and the definition is slow, so it checks only some of the other endings.
        if plan.total == seeing && endings % 25 != 0 {
            continue;
        }
        let total = |card| best_total(&deals, view.play, card, worth);
        let best = standings.iter().map(|it| total(it.card)).max().unwrap();
        assert!(plan.is_complete && (best..=seeing).contains(&plan.total), "{state}");
        with_guesses += usize::from(best < seeing);
        missed += usize::from(plan.total != best || total(plan.card) != best);
    }
    // The search lets declarer cash the right winners, and the defenders keep their higher cards.
    assert!(missed <= with_guesses / 10, "{missed} of {with_guesses}");
}
