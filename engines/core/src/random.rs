//! The bot that every game has.

use rand::seq::IndexedRandom;

use crate::{Bot, BotInfo, BotSpec, Briefing, Decision, Game, Generator, Options, Request, Seed};

struct Random<G> {
    game: G,
    generator: Generator,
}

pub(crate) fn info() -> BotInfo {
    let mut info = BotInfo::new("random", "Plays any legal move, each equally likely");
    info.randomised = true;
    info
}

pub(crate) fn spec<G: Game>() -> BotSpec<G> {
    let build = |game: &G, _: &Options| {
        Ok(Random { game: game.clone(), generator: Seed::default().generator() })
    };
    BotSpec { info: info(), ..BotSpec::new("", "", build) }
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
