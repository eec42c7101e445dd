//! Monte Carlo play that weights each deal by how well it explains the opponent's cards.

use joust_core::{Bot, BotSpec, Briefing, Decision, Memory, OptionSpec, Options, Request, Review};

use super::belief::Belief;
use super::budget::Budget;
use super::competent::Choice;
use super::monte_carlo::{self, Deals, MonteCarlo, forced, merged};
use super::notebook::Notebook;
use super::pool::{Clues, Pool};
use crate::play::Play;
use crate::{Bridge, Card, View};

pub(super) fn spec() -> BotSpec<Bridge> {
    let about =
        "Monte Carlo that learns how an opponent plays, and favours deals that explain its cards";
    let build = |game: &Bridge, options: &Options| {
        Ok(Modelling {
            search: MonteCarlo::from_options(options),
            pool: Pool::default(),
            notebook: Notebook::new(),
            belief: Notebook::new().belief(),
            anticipates: options.flag("anticipate"),
            prelude: game.prelude(),
            declares: false,
        })
    };
    BotSpec::new("modelling", about, build)
        .options(monte_carlo::options())
        .options([OptionSpec::flag(
            "anticipate",
            true,
            "Also expect an opponent who keeps to a style to go on doing so",
        )])
        .randomised()
        .revision(2)
        .learns(Notebook::beliefs)
}

struct Modelling {
    search: MonteCarlo,
    pool: Pool,
    notebook: Notebook,
    belief: Belief,
    anticipates: bool,
    /// The cards that were played before the opponent sat down.
    prelude: usize,
    declares: bool,
}

/// The cards that one side chose after the first `skipped`, each with the play before it.
pub(super) fn cards_of(play: &Play, skipped: usize, of_declarer: bool) -> Vec<(Play, Card)> {
    let chosen = play.history().skip(skipped);
    chosen.filter(|(before, _)| before.declarer_moves() == of_declarer).collect()
}

/// The deals to solve. They are drawn evenly if there are no clues, or no time to weigh them.
pub(super) fn likely_deals(
    search: &mut MonteCarlo,
    pool: &mut Pool,
    view: &View,
    clues: &Clues,
    budget: &Budget,
) -> Deals {
    let (MonteCarlo { samples, solver, .. }, half) = (search, budget.half());
    let weighted = match clues.observed {
        [] => None,
        _ => pool.deals(view, clues, samples, solver, Some(&|nodes| half.allows(nodes))),
    };
    weighted.unwrap_or_else(|| merged(samples.hands(view)))
}

impl Bot<Bridge> for Modelling {
    fn new_game(&mut self, briefing: &Briefing) {
        self.search.new_game(briefing);
        self.declares = briefing.seat == 0;
        let remembered = briefing.memory.and_then(|memory| Notebook::read(memory).ok());
        self.notebook = remembered.unwrap_or_else(Notebook::new);
        (self.belief, self.pool) = (self.notebook.belief(), Pool::default());
    }

    fn choose(&mut self, view: &View, request: &Request) -> Decision<Card> {
        forced(view).unwrap_or_else(|| {
            let budget = Budget::new(request, &self.search.solver);
            let observed = cards_of(&view.play, self.prelude, !view.play.declarer_moves());
            let clues = Clues { observed: &observed, beliefs: [&self.belief; 4] };
            let deals = likely_deals(&mut self.search, &mut self.pool, view, &clues, &budget);
            let expected = self.belief.expectation().filter(|_| self.anticipates);
            let race = self.search.race(view, &budget, &deals, expected);
            self.search.decision(&race, &budget)
        })
    }

    fn learn(&mut self, review: &Review<Bridge>) -> Option<Memory> {
        let mut end = review.start.clone();
        review.moves.iter().try_for_each(|&card| end.play_card(card)).ok()?;
        let skipped = review.start.play.cards().len() + review.opening_length;
        let cards = cards_of(&end.play, skipped, !self.declares);
        let choices = Choice::all(cards, &end.deal.0, &mut self.search.solver);
        self.notebook.learn(&choices, !self.declares);
        serde_json::to_value(&self.notebook).ok()
    }
}
