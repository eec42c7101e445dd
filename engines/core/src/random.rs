//! The bot that every game has.

use rand::seq::IndexedRandom;

use crate::{Bot, BotSpec, Briefing, Decision, Game, Generator, Request, Seed};

struct Random<G> {
    game: G,
    generator: Generator,
}

pub(crate) fn spec<G: Game>() -> BotSpec<G> {
    BotSpec::new("random", "Plays any legal move, each equally likely", |game: &G, _| {
        Ok(Random { game: game.clone(), generator: Seed::default().generator() })
    })
    .randomised()
}

impl<G: Game> Bot<G> for Random<G> {
    fn new_game(&mut self, briefing: &Briefing) {
        self.generator = briefing.seed.generator();
    }

    fn choose(&mut self, view: &G::View, _: &Request) -> Decision<G::Move> {
        let moves = self.game.legal_moves(view);
        moves.choose(&mut self.generator).map_or_else(Decision::resign, |&mv| Decision::play(mv))
    }
}
