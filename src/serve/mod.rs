//! The engine's side of each protocol, for `joust engine`.

mod gtp;
mod jsonl;
mod nboard;
mod ranking;
mod uci;

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use joust_core::erased::{AnyBot, Board, GameKind, Rules};
use joust_core::{
    BotInfo, Briefing, Decision, Invalid, Limit, Opening, OptionSpec, Options, Seed, Turn, Value,
};

use crate::error::{Error, Result};
use crate::plan::Protocol;
use crate::player::build_bot;
use crate::protocol::MAX_LINE_BYTES;
use crate::system::panic::catch_panic;

/// A built-in bot with the game that it is being led through.
pub(crate) struct Served<'a> {
    kind: &'a GameKind,
    settings: Options,
    rules: Arc<dyn Rules>,
    info: BotInfo,
    options: Options,
    bot: AnyBot,
    /// From the command line; what the protocol sends is added to it.
    limit: Limit,
    seed: Seed,
    /// The seat that the bot was briefed for in this game.
    briefed: Option<usize>,
    game: Opening,
    /// Why the position that was last sent could not be followed. No move is chosen until the next.
    refusal: Option<Invalid>,
    stop: Arc<AtomicBool>,
}

impl<'a> Served<'a> {
    pub(crate) fn new(
        kind: &'a GameKind,
        settings: Options,
        bot: &str,
        options: &Options,
        limit: Limit,
        seed: Seed,
    ) -> Result<Self, Invalid> {
        let (rules, info) = (kind.configure(&settings)?, kind.info().bot(bot)?.clone());
        let options = options.resolve(&info.options)?;
        let bot = build_bot(&*rules, info.name, &options)?;
        let (game, stop) = (Opening::default(), Arc::default());
        Ok(Self {
            kind,
            settings,
            rules,
            info,
            options,
            bot,
            limit,
            seed,
            briefed: None,
            game,
            refusal: None,
            stop,
        })
    }

    pub(crate) fn protocols(&self) -> Vec<Protocol> {
        let mut offered = Protocol::offered(&self.rules.dialects());
        offered.retain(|&protocol| protocol != Protocol::Xboard);
        offered
    }

    fn name(&self) -> String {
        format!("joust {}{}", self.info.name, if self.info.oracle { " (oracle)" } else { "" })
    }

    fn set_options<'b>(
        &mut self,
        changes: impl IntoIterator<Item = (&'b str, Value)>,
    ) -> Result<(), Invalid> {
        let mut options = self.options.clone();
        for (name, value) in changes {
            let spec = OptionSpec::find(&self.info.options, name)?;
            options.set(&spec.name, spec.check(&value)?);
        }
        self.bot = build_bot(&*self.rules, self.info.name, &options)?;
        (self.options, self.briefed) = (options, None);
        Ok(())
    }

    fn settings_with(&self, changes: &Options) -> Options {
        self.settings
            .iter()
            .chain(changes.iter())
            .map(|(name, value)| (name, value.clone()))
            .collect()
    }

    /// Changes some of the game's settings. The moves so far are kept, unchecked.
    fn set_settings(&mut self, changes: &Options) -> Result<(), Invalid> {
        let settings = self.settings_with(changes).resolve(&self.kind.info().settings)?;
        if settings != self.settings {
            let rules = self.kind.configure(&settings)?;
            self.bot = build_bot(&*rules, self.info.name, &self.options)?;
            (self.rules, self.settings, self.briefed) = (rules, settings, None);
        }
        Ok(())
    }

    fn new_game(&mut self) {
        (self.game, self.refusal, self.briefed) = (Opening::default(), None, None);
        self.seed = self.seed.numbered(1);
    }

    fn board(&self) -> Result<Box<dyn Board + '_>, Invalid> {
        self.refusal.clone().map_or_else(|| self.rules.open(&self.game), Err)
    }

    /// Moves to another position, unless it is refused.
    fn go_to(&mut self, game: Opening) -> Result<(), Invalid> {
        self.rules.open(&game)?;
        self.game = game;
        Ok(())
    }

    /// Notes how a change of position went, in a protocol whose other side goes on regardless.
    fn follow(&mut self, outcome: Result<(), Invalid>) -> Result<(), Invalid> {
        self.refusal = outcome.clone().err();
        outcome
    }

    fn play(&mut self, mv: &str) -> Result<(), Invalid> {
        let mut game = self.game.clone();
        game.moves.push(mv.to_owned());
        self.go_to(game)
    }

    /// What was asked for, with the command line's limits where it says nothing.
    fn limit_with(&self, asked: Limit) -> Limit {
        let limit = Limit {
            depth: asked.depth.or(self.limit.depth),
            nodes: asked.nodes.or(self.limit.nodes),
            move_time: asked.move_time.or(self.limit.move_time),
            clock: asked.clock,
        };
        if limit == Limit::default() { self.rules.default_limit() } else { limit }
    }

    fn brief(&mut self, seat: usize) {
        if self.briefed.replace(seat) != Some(seat) {
            self.bot.new_game(&Briefing::new(self.seed, seat, None));
        }
    }

    fn think(&mut self, asked: Limit) -> Result<Decision<String>, Invalid> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let rules = Arc::clone(&self.rules);
        self.think_on(&*rules.open(&self.game)?, self.limit_with(asked))
    }

    fn think_on(&mut self, board: &dyn Board, limit: Limit) -> Result<Decision<String>, Invalid> {
        let Turn::Seat(seat) = board.turn() else { return Err(Invalid::new("the game is over")) };
        if let Some(forced) = board.forced_move() {
            return Ok(Decision::play(forced));
        }
        let search = || {
            self.brief(seat);
            board.ask(&mut self.bot, seat, limit, &self.stop)
        };
        catch_panic(search).map_err(Invalid::from)
    }
}

/// The engine's side of one protocol.
trait Server {
    /// The whole lines to send back, or `None` to quit.
    fn answer(&mut self, served: &mut Served, line: &str) -> Option<String>;

    /// What to send before quitting.
    fn quit_reply(&self) -> String {
        String::new()
    }
}

fn server(protocol: Protocol) -> Box<dyn Server> {
    match protocol {
        Protocol::Uci => Box::new(uci::Uci),
        Protocol::Gtp => Box::new(gtp::Gtp::default()),
        Protocol::Nboard => Box::new(nboard::Nboard::default()),
        Protocol::Jsonl => Box::new(jsonl::Jsonl),
        _ => unreachable!("it is not among the protocols served"),
    }
}

fn send(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Error::output)
}

/// Answers standard input until it ends or says to quit.
pub(crate) fn serve(mut served: Served, protocol: Protocol) -> Result<()> {
    let (lines, received) = mpsc::sync_channel(1024);
    let searching = Arc::new(AtomicBool::new(false));
    let still_searching = Arc::clone(&searching);
    // A thread of its own reads, so that a search can be stopped. Each search has its own flag,
    // or a `stop` that is read early would hit the search before the one that it means.
    std::thread::spawn(move || {
        let (mut input, mut stop) = (io::stdin().lock(), Arc::new(AtomicBool::new(false)));
        let mut bytes = Vec::new();
        while input
            .by_ref()
            .take(MAX_LINE_BYTES as u64)
            .read_until(b'\n', &mut bytes)
            .is_ok_and(|read| read > 0)
        {
            let line = String::from_utf8_lossy(&std::mem::take(&mut bytes)).trim().to_owned();
            match (protocol, line.split_whitespace().next()) {
                (Protocol::Uci, Some("go")) | (Protocol::Nboard, Some("go" | "hint")) => {
                    stop = Arc::default();
                    still_searching.store(true, Ordering::SeqCst);
                }
                (Protocol::Uci, Some("stop" | "quit" | "ponderhit"))
                | (Protocol::Nboard, Some("ping" | "quit")) => {
                    stop.store(true, Ordering::SeqCst);
                }
                (Protocol::Uci, Some("isready")) if still_searching.load(Ordering::SeqCst) => {
                    let _ = send("readyok\n");
                    continue;
                }
                _ => {}
            }
            if lines.send((line, Arc::clone(&stop))).is_err() {
                break;
            }
        }
        uci::INPUT_ENDED.store(true, Ordering::SeqCst);
    });
    let mut server = server(protocol);
    for (line, stop) in received {
        served.stop = stop;
        let Some(answer) = server.answer(&mut served, &line) else {
            return send(&server.quit_reply());
        };
        if line.starts_with("go") {
            searching.store(false, Ordering::SeqCst);
        }
        send(&answer)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
