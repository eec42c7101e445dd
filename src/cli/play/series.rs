//! Games between a person and a bot, one after another.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use joust_core::erased::{AnyBot, Board, Rules};
use joust_core::text::quoted;
use joust_core::{BotInfo, Briefing, Effort, Limit, MoveError, Outcome, Seed, Side, Turn};

use super::console::{ask, has_colour, tell};
use super::drawing::Drawing;
use super::memory::PlayerMemory;
use crate::error::{Error, Result};
use crate::report::terminal;
use crate::system::panic::catch_panic;

const HELP: &str = "\
Type a move, or one of these:
  moves     list the legal moves
  board     show the board again
  undo      take back your last move
  beliefs   show what a bot that learns thinks of you
  resign    give up this game
  quit      leave; an unfinished game does not count";

pub(super) struct Series<'a> {
    pub(super) rules: &'a dyn Rules,
    pub(super) start: Option<&'a str>,
    /// The person's side.
    pub(super) side: Side,
    pub(super) info: &'a BotInfo,
    pub(super) bot: AnyBot,
    pub(super) limit: Limit,
    pub(super) seed: Seed,
    pub(super) player_memory: Option<PlayerMemory>,
}

/// A game in progress, with the moves that it takes to set it up again.
struct Game<'a> {
    board: Box<dyn Board + 'a>,
    moves: Vec<(String, Effort)>,
}

impl Game<'_> {
    fn play(&mut self, text: &str, effort: Effort) -> Result<String, MoveError> {
        let standard = self.board.play(text, effort)?;
        self.moves.push((standard.clone(), effort));
        Ok(standard)
    }
}

/// What came of a player's turn.
enum Step {
    Moved,
    Resigned(Side),
    Left,
}

impl<'a> Series<'a> {
    pub(super) fn play(mut self) -> Result<()> {
        let (bot, side) = (self.info.name, self.side_name(self.side));
        tell(format_args!("You play {side} against {bot}. Type a move, or `help`."))?;
        if let Some(player_memory) = &self.player_memory {
            tell(player_memory.greeting(bot))?;
        }
        let [mut won, mut drawn, mut lost] = [0; 3];
        while let Some(outcome) = self.play_game()? {
            let (tally, verdict) = match outcome.winner {
                Some(winner) if winner == self.side => (&mut won, "You win".to_owned()),
                Some(_) => (&mut lost, format!("{bot} wins")),
                None => (&mut drawn, "A draw".to_owned()),
            };
            *tally += 1;
            let margin = outcome.margin.zip(self.rules.info().margin_unit);
            let margin = margin.map(|(margin, unit)| format!("; {unit}: {}", margin.abs()));
            tell(format_args!("{verdict} ({}{}).", outcome.reason, margin.unwrap_or_default()))?;
            tell(format_args!("You have won {won}, drawn {drawn} and lost {lost}."))?;
            if !self.wants_another()? {
                break;
            }
        }
        Ok(())
    }

    /// Plays one game and has the bot learn from it. `None` if the person left before its end.
    fn play_game(&mut self) -> Result<Option<Outcome>> {
        let mut game = self.set_up(&[])?;
        let outcome = loop {
            let mover = match game.board.turn() {
                Turn::Seat(seat) => Side::BOTH[seat],
                Turn::Over(outcome) => {
                    self.show(&game)?;
                    break outcome;
                }
            };
            let step = match game.board.forced_move() {
                Some(forced) => self.announce(&mut game, mover, "must play", &forced, None)?,
                None if mover == self.side => self.persons_turn(&mut game)?,
                None => self.bots_turn(&mut game)?,
            };
            match step {
                Step::Moved => {}
                Step::Resigned(side) => {
                    let winner = Some(side.opponent());
                    break Outcome { winner, margin: None, reason: "resignation" };
                }
                Step::Left => return Ok(None),
            }
        };
        if self.player_memory.is_some() {
            let memory = self.with_bot(|bot| game.board.teach(bot, 0, outcome.winner))?;
            if let Some((player_memory, memory)) = self.player_memory.as_mut().zip(memory) {
                player_memory.keep(memory)?;
            }
        }
        Ok(Some(outcome))
    }

    /// The game after these moves, with a bot that knows nothing of any others.
    fn set_up(&mut self, moves: &[(String, Effort)]) -> Result<Game<'a>> {
        let mut game = Game { board: self.rules.board(self.start)?, moves: Vec::new() };
        for (text, effort) in moves {
            game.play(text, *effort).expect("a move that was legal is legal again");
        }
        self.seed = self.seed.labelled("next");
        let memory = self.player_memory.as_ref().and_then(PlayerMemory::memory).cloned();
        let briefing = Briefing::new(self.seed, self.side.opponent().index(), memory.as_ref());
        self.with_bot(|bot| bot.new_game(&briefing)).map(|()| game)
    }

    fn with_bot<T>(&mut self, work: impl FnOnce(&mut AnyBot) -> T) -> Result<T> {
        catch_panic(|| work(&mut self.bot))
            .map_err(|panic| Error::Engine { engine: quoted(self.info.name), source: panic.into() })
    }

    fn bots_turn(&mut self, game: &mut Game) -> Result<Step> {
        let (side, limit, never) = (self.side.opponent(), self.limit, AtomicBool::new(false));
        let decision = self.with_bot(|bot| game.board.ask(bot, side.index(), limit, &never))?;
        match decision.choice {
            Some(text) => self.announce(game, side, "plays", &text, decision.thought.nodes),
            None => Ok(Step::Resigned(side)),
        }
    }

    /// Plays a move that the person did not type, and says so.
    fn announce(
        &self,
        game: &mut Game,
        side: Side,
        verb: &str,
        text: &str,
        nodes: Option<u64>,
    ) -> Result<Step> {
        let who = if side == self.side { "You" } else { self.info.name };
        let standard =
            game.play(text, nodes.map_or(Effort::Unknown, Effort::Nodes)).map_err(|error| {
                let source = format!("played {}, which is {error}", quoted(text)).into();
                Error::Engine { engine: who.to_owned(), source }
            })?;
        tell(format_args!("{who} {verb} {standard}.")).map(|()| Step::Moved)
    }

    fn persons_turn(&mut self, game: &mut Game<'a>) -> Result<Step> {
        self.show(game)?;
        let mut shown = Instant::now();
        while let Some(answer) = ask(&format!("Your move as {}:", self.side_name(self.side)))? {
            match answer.to_ascii_lowercase().as_str() {
                "" => {}
                "quit" | "exit" | "q" => break,
                "resign" => return Ok(Step::Resigned(self.side)),
                "help" | "?" => tell(HELP)?,
                "moves" => tell(game.board.legal_moves().join(" "))?,
                "board" => self.show(game)?,
                "beliefs" => self.show_beliefs()?,
                // Only the person's moves are timed.
                "undo" => {
                    match game.moves.iter().rposition(|played| matches!(played.1, Effort::Time(_)))
                    {
                        Some(last) => {
                            *game = self.set_up(&game.moves[..last])?;
                            self.show(game)?;
                            shown = Instant::now();
                        }
                        None => tell("You have no move to take back.")?,
                    }
                }
                _ => match game.play(&answer, Effort::Time(shown.elapsed())) {
                    Ok(_) => return Ok(Step::Moved),
                    Err(error) => tell(format_args!(
                        "{} is {error}. Try one such as {}, or `help`.",
                        quoted(&answer),
                        game.board.legal_moves().first().map_or("", String::as_str)
                    ))?,
                },
            }
        }
        Ok(Step::Left)
    }

    fn wants_another(&self) -> Result<bool> {
        while let Some(answer) = ask("Another game? [Y/n]")? {
            match answer.to_ascii_lowercase().as_str() {
                "" | "y" | "yes" => return Ok(true),
                "n" | "no" | "quit" | "exit" | "q" => break,
                "beliefs" => self.show_beliefs()?,
                _ => tell("Type `y`, `n` or `beliefs`.")?,
            }
        }
        Ok(false)
    }

    fn show(&self, game: &Game) -> Result<()> {
        let drawing = Drawing {
            sides: self.rules.info().sides,
            viewer: self.side,
            last_move: game.moves.last().map(|(text, _)| text.as_str()),
            coloured: has_colour(),
        };
        tell(format_args!("\n{}\n", drawing.of(&*game.board)))
    }

    fn show_beliefs(&self) -> Result<()> {
        match self.player_memory.as_ref().map(PlayerMemory::beliefs).transpose()? {
            Some(Some(table)) => tell(terminal::table(&table)),
            Some(None) => tell("It has seen no whole game of yours yet."),
            None => tell(format_args!("{} does not learn.", self.info.name)),
        }
    }

    fn side_name(&self, side: Side) -> &'a str {
        self.rules.info().sides[side.index()]
    }
}
