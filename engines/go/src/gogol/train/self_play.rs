//! What `gogol-search` teaches itself: where its visits went, and whose the points became.

use std::sync::Arc;

use joust_core::{Bot, Briefing, Game, Limit, Request, Seed};
use rand::seq::IndexedRandom;

use super::samples::Lesson;
use crate::gogol::network::Weights;
use crate::gogol::search::{GogolSearch, Holdings, Verdict};
use crate::rules::Go;
use crate::vertex::{Move, Vertex};

/// Openings have up to so many random stones.
const MOST_RANDOM_STONES: u64 = 3;
/// How much of a turn's holdings come from the searches after it rather than its own. The end
/// alone would blame a group for every later blunder and sacrifice.
const HINDSIGHT: f32 = 0.9;
/// A move with less than this share of the best move's visits was only looked at.
const LEAST_SHARE: f32 = 0.02;

/// One game, until a side resigns or passes.
pub(super) fn play(rules: Go, weights: &Arc<Weights>, playouts: u64, seed: Seed) -> Lesson {
    let mut state = rules.standard_start();
    let opening = rules.deal(seed.numbered(0)).map(|it| it.moves).unwrap_or_default();
    for text in opening.iter().take((seed.0 % (MOST_RANDOM_STONES + 1)) as usize) {
        Move::parse(text, rules.size).and_then(|mv| state.play(mv)).expect("an opening is legal");
    }
    let mut bot = GogolSearch::with_weights(Arc::clone(weights));
    bot.new_game(&Briefing::new(seed.numbered(1), 0, None));
    let (request, mut generator) = (Request::new(Limit::nodes(playouts)), seed.generator());
    let first = state.moves.len();
    let (mut choices, mut holdings) = (vec![Vec::new(); first], Vec::new());
    while !state.is_over() {
        let verdict = bot.search(&state, &request);
        let (visited, chosen) = (visited(&verdict), verdict.chosen);
        holdings.push(verdict.holdings);
        if verdict.resigns || chosen == Move::Pass {
            break;
        }
        // The first moves go by chance in proportion to their visits, so that games differ.
        let drawn = visited.choose_weighted(&mut generator, |it| it.1).ok();
        let drawn = drawn.filter(|_| state.moves.len() < rules.size);
        state
            .play(drawn.map_or(chosen, |it| Move::Stone(it.0)))
            .expect("the root's moves are legal");
        // Squares, since the search flattens its priors and would do so again with each round.
        choices.push(visited.into_iter().map(|(stone, visits)| (stone, visits * visits)).collect());
    }
    add_hindsight(&mut holdings);
    let opening: Vec<_> = holdings.first().into_iter().cycle().take(first).cloned().collect();
    Lesson { end: state, choices, holdings: [opening, holdings].concat() }
}

/// The moves with their visits, from the most visited down.
fn visited(verdict: &Verdict) -> Vec<(Vertex, f32)> {
    let stones = verdict.moves.iter().filter_map(|it| Some((it.mv.vertex()?, it.visits as f32)));
    let mut stones: Vec<_> = stones.collect();
    stones.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least = stones.first().map_or(0.0, |best| LEAST_SHARE * best.1);
    stones.retain(|it| it.1 >= least);
    stones
}

fn add_hindsight(holdings: &mut [Holdings]) {
    for turn in (1..holdings.len()).rev() {
        let (earlier, later) = holdings.split_at_mut(turn);
        for ((_, own), (_, next)) in earlier[turn - 1].iter_mut().zip(&later[0]) {
            *own = [0, 1].map(|side| own[side] + HINDSIGHT * (next[side] - own[side]));
        }
    }
}
