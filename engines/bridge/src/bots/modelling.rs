//! Monte Carlo play that weights each deal by how likely the opponent's class makes its play.

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Generator, Memory, OptionSpec, Options, Request, Review,
};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::Sight;
use super::monte_carlo::{self, MonteCarlo, uniform};
use super::notebook::{Model, Notebook, Tally};
use super::sampler::Sampler;
use crate::deal::Hands;
use crate::play::Play;
use crate::{Bridge, Card, View};

/// The most deals weighed for each one that is solved.
const POOL_PER_SAMPLE: usize = 40;
const LARGEST_POOL: usize = 20_000;
/// A good player often agrees with the rules without sharing their mistakes, so only an opponent
/// who lapses this seldom is expected to make them.
const DEPENDABLE_LAPSE: f64 = 0.15;

pub(super) fn spec() -> BotSpec<Bridge> {
    let about =
        "Monte Carlo that learns an opponent's style, and favours deals that explain its play";
    let build = |game: &Bridge, options: &Options| {
        let (search, notebook) = (MonteCarlo::new(options), Notebook::new());
        let anticipates = options.flag("anticipate");
        Ok(Modelling { search, notebook, anticipates, prelude: game.prelude(), declares: false })
    };
    BotSpec::new("modelling", about, build)
        .options(monte_carlo::options())
        .options([OptionSpec::flag(
            "anticipate",
            true,
            "Also expect the next cards to be in that style",
        )])
        .randomised()
        .learns(Notebook::beliefs)
}

struct Modelling {
    search: MonteCarlo,
    notebook: Notebook,
    anticipates: bool,
    /// The cards that were played before the opponent sat down.
    prelude: usize,
    declares: bool,
}

/// The cards that one side chose after the first `skipped`, each with the play before it.
fn choices(play: &Play, skipped: usize, of_declarer: bool) -> Vec<(Play, Card)> {
    let chosen = play.history().skip(skipped);
    chosen.filter(|(before, _)| before.declarer_moves() == of_declarer).collect()
}

/// The chance that the opponent plays these cards from these hands.
fn likelihood(model: Model, observed: &[(Play, Card)], hands: &Hands) -> f64 {
    let chance = |(play, card): &(Play, Card)| {
        let sight = Sight::new(play, hands);
        let by_rule = if model.style.card(&sight) == *card { 1.0 - model.lapse } else { 0.0 };
        by_rule + model.lapse / sight.legal().len() as f64
    };
    observed.iter().map(chance).product()
}

/// Draws deals in proportion to a weight. Weighing is cheap beside solving, so a pool is weighed
/// until it is worth `count` deals of equal weight, and those to solve are spaced evenly along it.
fn weighted(
    sampler: &mut Sampler,
    generator: &mut Generator,
    count: usize,
    weigh: impl Fn(&Hands) -> f64,
) -> Vec<Hands> {
    let (mut pool, mut total, mut squares) = (Vec::new(), 0.0, 0.0);
    let most = (POOL_PER_SAMPLE * count).min(LARGEST_POOL);
    while pool.len() < most && (pool.len() < 4 * count || total * total < count as f64 * squares) {
        let hands = sampler.draw(generator);
        let weight = weigh(&hands);
        (total, squares) = (total + weight, squares + weight * weight);
        pool.push((total, hands));
    }
    let offset: f64 = generator.random();
    let at = |number: usize| {
        let mark = (number as f64 + offset) * total / count as f64;
        pool[pool.partition_point(|it| it.0 < mark).min(pool.len() - 1)].1
    };
    let mut deals: Vec<Hands> = (0..count).map(at).collect();
    // A limit may end the solving early.
    deals.shuffle(generator);
    deals
}

impl Bot<Bridge> for Modelling {
    fn new_game(&mut self, briefing: &Briefing) {
        self.search.new_game(briefing);
        self.declares = briefing.seat == 0;
        let remembered = briefing.memory.and_then(|memory| Notebook::read(memory).ok());
        self.notebook = remembered.unwrap_or_else(Notebook::new);
    }

    fn choose(&mut self, view: &View, request: &Request) -> Decision<Card> {
        let observed = choices(&view.play, self.prelude, !view.play.declarer_moves());
        let model = self.notebook.model();
        let pick = |sampler: &mut Sampler, generator: &mut Generator, count| match model {
            Some(model) if !observed.is_empty() => {
                weighted(sampler, generator, count, |hands| likelihood(model, &observed, hands))
            }
            _ => uniform(sampler, generator, count),
        };
        let expected = model.filter(|it| self.anticipates && it.lapse <= DEPENDABLE_LAPSE);
        self.search.choose_over(view, request, expected, pick)
    }

    fn learn(&mut self, review: &Review<Bridge>) -> Option<Memory> {
        let mut end = review.start.clone();
        review.moves.iter().try_for_each(|&card| end.play_card(card)).ok()?;
        let skipped = review.start.play.cards().len() + review.opening_length;
        let mut tally = Tally::default();
        for (play, card) in choices(&end.play, skipped, !self.declares) {
            tally.note(&Sight::new(&play, &end.deal.0), card);
        }
        self.notebook.add(tally, !self.declares);
        serde_json::to_value(&self.notebook).ok()
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::bots::Style;
    use crate::{Seat, State, bidding};

    /// The paper's example: a cautious West would have covered the jack with the king.
    #[test]
    fn a_cautious_player_who_does_not_cover_lacks_the_king() {
        let deal = "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 -";
        let state: State = format!("{deal}; N None; ; 2NT S; C5 C2 C6 C9 HJ H2").parse().unwrap();
        let (view, readings) = (View::of(&state, Seat::South), bidding::readings(&state.auction));
        let (observed, king) = (choices(&state.play, 4, false), Card::parse("HK").unwrap());
        let with_west = |style| {
            let weigh = |hands: &Hands| likelihood(Model { style, lapse: 0.02 }, &observed, hands);
            let sampler = &mut Sampler::new(&view, &readings);
            let deals = weighted(sampler, &mut Seed(1).generator(), 400, weigh);
            deals.iter().filter(|hands| hands[Seat::West].contains(king)).count()
        };
        assert!(with_west(Style::Conservative) < 20);
        assert!((140..260).contains(&with_west(Style::Risky)));
    }
}
