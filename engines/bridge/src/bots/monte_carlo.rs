//! Plays the card that does best, double dummy, over deals that fit what is known.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Generator, Limit, OptionSpec, Options, Request, Score, Seed,
    Thought,
};

use super::forecast::Forecast;
use super::notebook::Model;
use super::sampler::Sampler;
use super::{Sight, Style};
use crate::bidding::{self, Range};
use crate::deal::Hands;
use crate::{Bridge, Card, Solver, View};

/// Shares are whole hundredths, so that cards that do equally well tie exactly.
const WHOLE: i64 = 100;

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
    /// With a model, the opponent is expected to answer by its rules.
    pub(super) fn choose_over(
        &mut self,
        view: &View,
        request: &Request,
        model: Option<Model>,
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
        // The share of each deal in which the opponent follows its rules, and does not play its best.
        let trust = model.map_or(0, |model| ((1.0 - model.lapse) * WHOLE as f64) as i64);
        // For each card, the side's total score, and declarer's total tricks with the side's sign.
        let mut totals: Vec<(Card, i64, i64)> = view.legal().iter().map(|it| (it, 0, 0)).collect();
        let mut solved = 0;
        for (hands, copies) in merged(deals) {
            let style = model.filter(|_| trust > 0).map(|model| model.style);
            let mut forecast = Forecast {
                solver: &mut self.solver,
                patience: Some(&may_go_on),
                now: play,
                hands: &hands,
            };
            let Some(results) = forecast.results(style) else { break };
            for ((_, score, tricks), result) in totals.iter_mut().zip(results) {
                for (share, taken) in [(WHOLE - trust, result.at_best), (trust, result.by_rule)] {
                    let points = play.contract.score(taken, view.vulnerability);
                    *score += copies * share * sign * i64::from(points);
                    *tricks += copies * share * sign * i64::from(taken);
                }
            }
            solved += copies * WHOLE;
        }

        // Of cards that do equally well: the one that the rules would play, or else the lowest.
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
        self.choose_over(view, request, None, uniform)
    }
}
