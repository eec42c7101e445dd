//! Plays games in order, and carries memories from each to the next.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use joust_core::erased::{AnyBot, Board, GameKind, Rules};
use joust_core::{Briefing, Decision, Effort, Limit, Memory, Options, Seed, Side, Turn, Value};

/// Reads `name=value,name=value`.
pub(crate) fn options(text: &str) -> Options {
    let pairs = text
        .split(',')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').expect("NAME=VALUE"));
    pairs.map(|(name, value)| (name, Value::Text(value.to_owned()))).collect()
}

pub(crate) fn rules(settings: &str) -> Arc<dyn Rules> {
    GameKind::from(joust_tictactoe::package()).configure(&options(settings)).unwrap()
}

/// The default game, solved once for all tests.
pub(crate) fn standard() -> &'static dyn Rules {
    static RULES: LazyLock<Arc<dyn Rules>> = LazyLock::new(|| rules(""));
    RULES.as_ref()
}

/// Builds `name` or `name:options`.
pub(crate) fn bot(rules: &dyn Rules, text: &str) -> AnyBot {
    let (name, given) = text.split_once(':').unwrap_or((text, ""));
    rules.bot(name, &options(given)).unwrap()
}

pub(crate) fn ask(board: &dyn Board, bot: &mut AnyBot) -> Decision<String> {
    let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
    board.ask(bot, seat, Limit::nodes(2000), &AtomicBool::new(false))
}

pub(crate) struct Series<'a> {
    rules: &'a dyn Rules,
    bots: [AnyBot; 2],
    pub(crate) memories: [Option<Memory>; 2],
    seed: Seed,
}

impl<'a> Series<'a> {
    pub(crate) fn new(rules: &'a dyn Rules, x: &str, o: &str, seed: u64) -> Self {
        Self {
            rules,
            bots: [bot(rules, x), bot(rules, o)],
            memories: [None, None],
            seed: Seed(seed),
        }
    }

    /// The moves and the winner of one more game.
    pub(crate) fn play(&mut self) -> (Vec<String>, Option<Side>) {
        self.seed = self.seed.labelled("next");
        for (seat, (bot, memory)) in self.bots.iter_mut().zip(&self.memories).enumerate() {
            let seed = self.seed.numbered(seat as u64);
            bot.new_game(&Briefing::new(seed, seat, memory.as_ref()));
        }
        let (mut board, mut moves) = (self.rules.board(None).unwrap(), Vec::new());
        let winner = loop {
            let seat = match board.turn() {
                Turn::Seat(seat) => seat,
                Turn::Over(outcome) => break outcome.winner,
            };
            let Decision { choice, thought } = ask(board.as_ref(), &mut self.bots[seat]);
            let Some(choice) = choice else { break Some(Side::BOTH[seat].opponent()) };
            let effort = thought.nodes.map_or(Effort::Unknown, Effort::Nodes);
            moves.push(board.play(&choice, effort).unwrap());
        };
        self.memories = self.bots.each_mut().map(|bot| board.teach(bot, 0, winner));
        (moves, winner)
    }

    /// The share of some more games that a side wins.
    pub(crate) fn win_rate(&mut self, side: Side, games: u32) -> f64 {
        (0..games).filter(|_| self.play().1 == Some(side)).count() as f64 / f64::from(games)
    }
}
