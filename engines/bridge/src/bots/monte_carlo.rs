//! Plays the card that does best, double dummy, over deals that fit what is known.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Generator, Limit, OptionSpec, Options, Request, Score, Seed,
    Thought,
};

use super::sampler::Sampler;
use super::{Sight, Style};
use crate::bidding::{self, Range};
use crate::deal::Hands;
use crate::{Bridge, Card, Solver, View};

pub(super) fn spec() -> BotSpec<Bridge> {
    let about = "Solves random deals of the unseen cards, and plays the card with the best total";
    BotSpec::new("monte-carlo", about, |_, options| Ok(MonteCarlo::new(options)))
        .options(options())
        .randomised()
}

pub(super) fn options() -> [OptionSpec; 2] {
    [
        OptionSpec::integer("samples", 32, 1..=10_000, "The deals solved for each card"),
        OptionSpec::choice("aim", "score", &["score", "tricks"], "What is added up over the deals"),
    ]
}

pub(super) struct MonteCarlo {
    samples: usize,
    aims_at_score: bool,
    seed: Seed,
    solver: Solver,
    /// What this game's auction says.
    readings: Option<Vec<[Range; 4]>>,
}

/// The time to spend on a card. The first tricks cost far more than the rest.
fn allowance(limit: &Limit) -> Duration {
    let share = limit.clock.map(|it| (it.remaining / 6 + it.increment / 2).min(it.remaining / 2));
    share.into_iter().chain(limit.move_time).min().unwrap_or(Duration::MAX)
}

impl MonteCarlo {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            samples: options.integer("samples") as usize,
            aims_at_score: options.text("aim") == "score",
            seed: Seed::default(),
            solver: Solver::new(),
            readings: None,
        }
    }

    /// Chooses a card over the deals that `pick` gives, which is told how many are wanted.
    pub(super) fn choose_over(
        &mut self,
        view: &View,
        request: &Request,
        pick: impl FnOnce(&mut Sampler, &mut Generator, usize) -> Vec<Hands>,
    ) -> Decision<Card> {
        let (play, started, first_node) = (&view.play, Instant::now(), self.solver.nodes());
        let sight = Sight::new(play, &view.visible);
        let by_rule = Style::Conservative.card(&sight);
        if !sight.has_choice() {
            return Decision::play(by_rule);
        }
        let readings = self.readings.get_or_insert_with(|| bidding::readings(&view.auction));
        let mut generator = self.seed.numbered(play.cards().len() as u64).generator();
        let deals = pick(&mut Sampler::new(view, readings), &mut generator, self.samples);

        let (time, most) = (allowance(&request.limit), request.limit.nodes.unwrap_or(u64::MAX));
        let may_go_on = |nodes: u64| {
            let late = request.limit.is_timed() && started.elapsed() >= time;
            nodes - first_node < most && !late && !request.stop.load(Ordering::Relaxed)
        };
        let sign = if play.declarer_moves() { 1 } else { -1 };
        // For each card, the side's total score and tricks.
        let mut totals: Vec<(Card, i64, i64)> = view.legal().iter().map(|it| (it, 0, 0)).collect();
        let mut solved = 0;
        for (hands, copies) in merged(deals) {
            let Some(values) = self.solver.cards(&play.position(&hands), &may_go_on) else { break };
            for ((_, score, tricks), (_, taken)) in totals.iter_mut().zip(values) {
                let points = play.contract.score(play.final_tricks(taken), view.vulnerability);
                *score += copies * sign * i64::from(points);
                *tricks += copies * i64::from(taken);
            }
            solved += copies;
        }

        // Of equal cards the lowest is kept back least, and the rules' own choice comes before it.
        let merit = |&(card, score, tricks): &(Card, i64, i64)| {
            let aims = if self.aims_at_score { (score, tricks) } else { (tricks, score) };
            (aims, card == by_rule, std::cmp::Reverse(card.rank()))
        };
        let (card, score, _) = totals.into_iter().max_by_key(merit).unwrap_or((by_rule, 0, 0));
        let thought = Thought {
            nodes: Some(self.solver.nodes() - first_node),
            score: (solved > 0).then(|| Score::Value(score as f64 / solved as f64)),
            ..Thought::default()
        };
        Decision { choice: Some(card), thought }
    }
}

/// Each deal once, in the order of first appearance, with the number of its copies.
fn merged(deals: Vec<Hands>) -> Vec<(Hands, i64)> {
    let mut merged: Vec<(Hands, i64)> = Vec::new();
    for hands in deals {
        match merged.iter_mut().find(|(known, _)| *known == hands) {
            Some((_, copies)) => *copies += 1,
            None => merged.push((hands, 1)),
        }
    }
    merged
}

pub(super) fn uniform(
    sampler: &mut Sampler,
    generator: &mut Generator,
    count: usize,
) -> Vec<Hands> {
    (0..count).map(|_| sampler.draw(generator)).collect()
}

impl Bot<Bridge> for MonteCarlo {
    fn new_game(&mut self, briefing: &Briefing) {
        (self.seed, self.readings) = (briefing.seed, None);
        self.solver.forget();
    }

    fn choose(&mut self, view: &View, request: &Request) -> Decision<Card> {
        self.choose_over(view, request, uniform)
    }
}
