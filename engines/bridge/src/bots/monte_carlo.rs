//! Plays the card that does best, double dummy, over deals that fit what is known.

use joust_core::{
    Bot, BotSpec, Briefing, Decision, OptionSpec, Options, Request, Score, Seed, Thought,
};

use super::budget::Budget;
use super::forecast::Forecast;
use super::race::{Race, WHOLE};
use super::samples::{Samples, is_costly};
use super::{Sight, Style};
use crate::deal::Hands;
use crate::{Bridge, Card, Solver, View};

pub(super) fn spec() -> BotSpec<Bridge> {
    let about = "Solves random deals of the unseen cards, and plays the card with the best total";
    BotSpec::new("monte-carlo", about, |_, options| Ok(MonteCarlo::from_options(options)))
        .options(options())
        .randomised()
        .revision(2)
}

pub(super) fn options() -> [OptionSpec; 3] {
    let stop_early = "In the first six tricks, stop solving deals once the choice is settled";
    [
        OptionSpec::integer("samples", 32, 1..=10_000, "The most deals solved for each card"),
        OptionSpec::choice("aim", "score", &["score", "tricks"], "What is added up over the deals"),
        OptionSpec::flag("stop_early", true, stop_early),
    ]
}

/// Different deals, each with the number of times that it was drawn.
pub(super) type Deals = Vec<(Hands, i64)>;

/// A style that the opponent is expected to answer in, and the chance that it will.
pub(super) type Expectation = Option<(Style, f64)>;

pub(super) struct MonteCarlo {
    pub(super) samples: Samples,
    pub(super) solver: Solver,
    aims_at_score: bool,
    stops_early: bool,
}

/// The card of a player who has no choice, counting touching cards as one.
pub(super) fn forced(view: &View) -> Option<Decision<Card>> {
    let sight = Sight::new(&view.play, &view.visible);
    (!sight.has_choice()).then(|| Decision::play(Style::Conservative.card(&sight)))
}

impl MonteCarlo {
    pub(super) fn from_options(options: &Options) -> Self {
        let bot = Self::new(options.integer("samples") as usize, options.text("aim") == "score");
        Self { stops_early: options.flag("stop_early"), ..bot }
    }

    pub(super) fn new(samples: usize, aims_at_score: bool) -> Self {
        Self {
            samples: Samples::new(Seed::default(), samples),
            solver: Solver::new(),
            aims_at_score,
            stops_early: true,
        }
    }

    /// Solves the deals in turn, until the choice is settled or the budget is spent.
    pub(super) fn race(
        &mut self,
        view: &View,
        budget: &Budget,
        deals: &[(Hands, i64)],
        expected: Expectation,
    ) -> Race {
        let trust = expected.map_or(0, |(_, chance)| (chance * WHOLE as f64) as i64);
        let style = expected.filter(|_| trust > 0).map(|(style, _)| style);
        let (mut race, may_go_on) =
            (Race::new(view, self.aims_at_score, trust), |it| budget.allows(it));
        // The deals are alike, so the mean of their tricks is a good guess at the next one's.
        let mut tricks = 0;
        for (solved, (hands, copies)) in deals.iter().enumerate() {
            let guess = (tricks + solved / 2).checked_div(solved).map(|mean| mean as u8);
            let (solver, now) = (&mut self.solver, &view.play);
            let mut forecast = Forecast { solver, patience: Some(&may_go_on), now, hands };
            let Some(prospects) = forecast.results(race.cards(), guess, style) else { break };
            tricks += usize::from(prospects[0].at_best);
            race.add(&prospects, *copies);
            if self.stops_early && is_costly(now) && race.thin_out(deals.len() - solved - 1) {
                break;
            }
        }
        race
    }

    /// Runs a [race](Self::race) over its own samples, with no model of the opponent.
    pub(super) fn even_race(&mut self, view: &View, budget: &Budget) -> Race {
        let deals = merged(self.samples.hands(view));
        self.race(view, budget, &deals, None)
    }

    /// The winner of a race, with what is reported about it.
    pub(super) fn decision(&self, race: &Race, budget: &Budget) -> Decision<Card> {
        let winner = race.standings()[0];
        let thought = Thought {
            nodes: Some(budget.spent(self.solver.nodes())),
            score: race.score(winner).map(Score::Value),
            ..Thought::default()
        };
        Decision { choice: Some(winner.card), thought }
    }
}

/// Each deal once, in the order of first appearance, with the number of its copies.
pub(super) fn merged(deals: Vec<Hands>) -> Deals {
    let mut merged = Deals::new();
    for hands in deals {
        match merged.iter_mut().find(|(known, _)| *known == hands) {
            Some((_, copies)) => *copies += 1,
            None => merged.push((hands, 1)),
        }
    }
    merged
}

impl Bot<Bridge> for MonteCarlo {
    fn new_game(&mut self, briefing: &Briefing) {
        self.samples = Samples::new(briefing.seed, self.samples.count());
        self.solver.forget();
    }

    fn choose(&mut self, view: &View, request: &Request) -> Decision<Card> {
        forced(view).unwrap_or_else(|| {
            let budget = Budget::new(request, &self.solver);
            let race = self.even_race(view, &budget);
            self.decision(&race, &budget)
        })
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Limit;

    use super::*;
    use crate::dealer;

    #[test]
    fn stopping_early_seldom_changes_the_card_and_never_in_the_last_seven_tricks() {
        let (mut generator, request) = (Seed(1).generator(), Request::new(Limit::default()));
        let (mut choices, mut changed, mut solved) = (0, 0, 0);
        for number in 0..160 {
            let mut state = dealer::board(&mut generator);
            dealer::play_until(&mut state, 20 + number % 8);
            let view = View::of(&state, state.play.chooser());
            if forced(&view).is_some() {
                continue;
            }
            let mut bot = MonteCarlo::new(32, false);
            let deals = merged(bot.samples.hands(&view));
            let race = bot.race(&view, &Budget::new(&request, &bot.solver), &deals, None);
            let mut totals = vec![0; view.legal().len()];
            for (hands, copies) in &deals {
                let cards = bot.solver.cards(&view.play.position(hands), None).unwrap();
                totals.iter_mut().zip(cards).for_each(|(sum, it)| *sum += copies * i64::from(it.1));
            }
            let winner = race.standings()[0];
            let at = view.legal().iter().position(|card| card == winner.card).unwrap();
            let is_best = totals.iter().all(|&total| total <= totals[at]);
            if is_costly(&view.play) {
                (choices, changed) = (choices + 1, changed + usize::from(!is_best));
                solved += winner.results.len();
                bot.stops_early = false;
                let race = bot.race(&view, &Budget::new(&request, &bot.solver), &deals, None);
                assert_eq!(race.standings()[0].results.len(), deals.len(), "{state}");
            } else {
                assert!(is_best && winner.results.len() == deals.len(), "{state}");
            }
        }
        assert!(changed * 6 < choices && solved < 24 * choices, "{changed} {solved} {choices}");
    }
}
