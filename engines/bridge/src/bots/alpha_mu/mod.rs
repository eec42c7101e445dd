//! A declarer that searches the sampled deals together: αμ, by Tristan Cazenave and Véronique Ventos.
//!
//! Monte Carlo credits a card with the best line on each deal, though declarer will not know which
//! deal it is. Here declarer must play the same card on all deals that look alike so far.

mod front;
mod search;
#[cfg(test)]
mod tests;

use joust_core::{Bot, BotSpec, Briefing, Decision, OptionSpec, Options, Request, Score};

use self::search::Search;
use super::budget::Budget;
use super::monte_carlo::{self, MonteCarlo, forced, merged};
use crate::play::TRICKS;
use crate::{Bridge, Card, View};

pub(super) fn spec() -> BotSpec<Bridge> {
    let about = "Declares with one plan for all its sampled deals, and defends as monte-carlo";
    let build = |_: &Bridge, options: &Options| {
        Ok(AlphaMu {
            search: MonteCarlo::from_options(options),
            depth: options.integer("depth") as usize,
            effort: options.integer("effort").cast_unsigned(),
        })
    };
    let tricks = TRICKS as i64;
    let effort = "The nodes for each card, beyond monte-carlo's, after which it looks no deeper";
    BotSpec::new("alpha-mu", about, build)
        .options(monte_carlo::options())
        .options([
            OptionSpec::integer("depth", tricks, 1..=tricks, "The most tricks that a plan covers"),
            OptionSpec::integer("effort", 200_000, 1..=1_000_000_000, effort),
        ])
        .randomised()
}

struct AlphaMu {
    search: MonteCarlo,
    depth: usize,
    effort: u64,
}

impl Bot<Bridge> for AlphaMu {
    fn new_game(&mut self, briefing: &Briefing) {
        self.search.new_game(briefing);
    }

    fn choose(&mut self, view: &View, request: &Request) -> Decision<Card> {
        if !view.play.declarer_moves() || forced(view).is_some() {
            return self.search.choose(view, request);
        }
        let budget = Budget::new(request, &self.search.solver);
        let deals = merged(self.search.samples.hands(view));
        let race = self.search.race(view, &budget, &deals, None);
        let mut decision = self.search.decision(&race, &budget);

        let (standings, solver) = (race.standings(), &mut self.search.solver);
        let deals = &deals[..standings[0].results.len()];
        if standings.len() == 1 || deals.len() < 2 {
            return decision;
        }
        let last_node = solver.nodes() + self.effort;
        let may_go_on = |nodes: u64| nodes < last_node && budget.allows(nodes);
        let mut search = Search::new(solver, &may_go_on, deals, race.worth());
        for depth in 1..=self.depth.min(view.play.tricks_left()) {
            let Some(plan) = search.best(&view.play, &standings, depth) else { break };
            decision.choice = Some(plan.card);
            decision.thought.depth = Some(4 * depth as u32 - view.play.trick().len() as u32);
            decision.thought.score = race.mean_score(plan.total).map(Score::Value);
            if plan.is_complete {
                break;
            }
        }
        decision.thought.nodes = Some(budget.spent(search.nodes()));
        decision
    }
}
