//! Games between a person and a bot, one after another.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use joust_core::erased::AnyBot;
use joust_core::text::quoted;
use joust_core::{BotInfo, Briefing, Effort, Limit, MoveError, Seed};

use super::console::{ask, tell};
use super::memory::PlayerMemory;
use super::tally::{End, Tally};
use super::venue::Venue;
use crate::error::{Error, Result};
use crate::player::{Fault, Position, Status};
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
    pub(super) venue: &'a Venue,
    /// The person's seat.
    pub(super) seat: usize,
    pub(super) info: &'a BotInfo,
    /// One for each other seat, in their order.
    pub(super) bots: Vec<AnyBot>,
    pub(super) limit: Limit,
    pub(super) seed: Seed,
    pub(super) player_memory: Option<PlayerMemory>,
}

/// A game in progress, with all that it takes to set it up again.
struct Game<'a> {
    position: Box<dyn Position + 'a>,
    chance: Seed,
    moves: Vec<(String, Effort)>,
    /// What is yet to be said of moves that the person did not type, by the index of each.
    news: Vec<(usize, String)>,
}

/// What came of a player's turn.
enum Step {
    Moved,
    /// This seat gave up.
    Resigned(usize),
    Left,
}

impl<'a> Series<'a> {
    pub(super) fn play(mut self) -> Result<()> {
        let (bot, side) = (self.info.name, self.seat_name());
        let against = if self.bots.is_empty() { String::new() } else { format!(" against {bot}") };
        tell(format_args!("You play {side}{against}. Type a move, or `help`."))?;
        if let Some(player_memory) = &self.player_memory {
            tell(player_memory.greeting(bot))?;
        }
        let mut tally = Tally::new(self.venue, self.seat, bot);
        while let Some(end) = self.play_game()? {
            tell(tally.add(&end))?;
            if !self.wants_another()? {
                break;
            }
        }
        Ok(())
    }

    /// Plays one game and has the bot learn from it. `None` if the person left before its end.
    fn play_game(&mut self) -> Result<Option<End>> {
        let mut game = self.set_up(self.seed.labelled("chance"), &[])?;
        let end = loop {
            tell_news(&mut game)?;
            let mover = match game.position.status() {
                Status::ToMove(seat) => seat,
                Status::Over(ending) => {
                    self.show(&game)?;
                    break End::ByRule(ending);
                }
            };
            let step = match game.position.board().and_then(|board| board.forced_move()) {
                Some(forced) => self.play_for(&mut game, mover, "must play", &forced, None)?,
                None if mover == self.seat => self.persons_turn(&mut game)?,
                None => self.bots_turn(&mut game, mover)?,
            };
            match step {
                Step::Moved => {}
                Step::Resigned(seat) => break End::Resignation(seat),
                Step::Left => return Ok(None),
            }
        };
        if self.player_memory.is_some()
            && let Some(board) = game.position.board()
        {
            let memory = self.with_bot(0, |bot| board.teach(bot, 0, end.winner()))?;
            if let Some((player_memory, memory)) = self.player_memory.as_mut().zip(memory) {
                player_memory.keep(memory)?;
            }
        }
        Ok(Some(end))
    }

    /// The game after these moves, with bots that know nothing of any others.
    fn set_up(&mut self, chance: Seed, moves: &[(String, Effort)]) -> Result<Game<'a>> {
        let position = self.venue.new_game(chance)?;
        let mut game = Game { position, chance, moves: Vec::new(), news: Vec::new() };
        for (text, effort) in moves {
            let refused = |error| self.venue.failure(Fault::refused_own_move(text, &error));
            self.play_move(&mut game, text, *effort)?.map_err(refused)?;
        }
        let memory = self.player_memory.as_ref().and_then(PlayerMemory::memory).cloned();
        self.seed = self.seed.labelled("next");
        let mut seed = self.seed;
        for index in 0..self.bots.len() {
            let seat = index + usize::from(index >= self.seat);
            let mut briefing = Briefing::new(seed, seat, memory.as_ref());
            briefing.players = self.venue.players.count;
            self.with_bot(index, |bot| bot.new_game(&briefing))?;
            seed = seed.labelled("seat");
        }
        Ok(game)
    }

    fn with_bot<T>(&mut self, index: usize, work: impl FnOnce(&mut AnyBot) -> T) -> Result<T> {
        catch_panic(|| work(&mut self.bots[index]))
            .map_err(|panic| Error::Engine { engine: quoted(self.info.name), source: panic.into() })
    }

    /// The inner error refuses the move, and the outer one is a failure of the rules.
    fn play_move(
        &self,
        game: &mut Game,
        text: &str,
        effort: Effort,
    ) -> Result<Result<String, MoveError>> {
        let played = game.position.play(text, effort).map_err(|fault| self.venue.failure(fault))?;
        Ok(played.inspect(|standard| game.moves.push((standard.clone(), effort))))
    }

    fn bots_turn(&mut self, game: &mut Game, seat: usize) -> Result<Step> {
        let (limit, never) = (self.limit, AtomicBool::new(false));
        let index = seat - usize::from(seat > self.seat);
        let decision = self.with_bot(index, |bot| game.position.ask(bot, seat, limit, &never))?;
        let decision = decision.map_err(|fault| self.venue.failure(fault))?;
        match decision.choice {
            Some(text) => self.play_for(game, seat, "plays", &text, decision.thought.nodes),
            None => Ok(Step::Resigned(seat)),
        }
    }

    /// Plays a move that the person did not type, and adds it to the news.
    fn play_for(
        &self,
        game: &mut Game,
        seat: usize,
        verb: &str,
        text: &str,
        nodes: Option<u64>,
    ) -> Result<Step> {
        let who = match self.bots.len() {
            _ if seat == self.seat => "You".to_owned(),
            1 => self.info.name.to_owned(),
            _ => format!("{} as {}", self.info.name, self.venue.seat_names[seat]),
        };
        let played = self.play_move(game, text, nodes.map_or(Effort::Unknown, Effort::Nodes))?;
        let standard = played.map_err(|error| {
            let source = format!("played {}, which is {error}", quoted(text)).into();
            Error::Engine { engine: who.clone(), source }
        })?;
        game.news.push((game.moves.len() - 1, format!("{who} {verb} {standard}.")));
        Ok(Step::Moved)
    }

    fn persons_turn(&mut self, game: &mut Game<'a>) -> Result<Step> {
        self.show(game)?;
        let mut shown = Instant::now();
        while let Some(answer) = ask(&format!("Your move as {}:", self.seat_name()))? {
            let legal_moves = game.position.prompt(self.seat).into_owned().legal_moves;
            // A rules program may have a move that is spelt like a command.
            let command = (!legal_moves.contains(&answer)).then(|| answer.to_ascii_lowercase());
            match command.as_deref() {
                Some("") => {}
                Some("quit" | "exit" | "q") => break,
                Some("resign") => return Ok(Step::Resigned(self.seat)),
                Some("help" | "?") => tell(HELP)?,
                Some("moves") => tell(legal_moves.join(" "))?,
                Some("board") => self.show(game)?,
                Some("beliefs") => self.show_beliefs()?,
                // Only the person's moves are timed.
                Some("undo") => {
                    match game.moves.iter().rposition(|played| matches!(played.1, Effort::Time(_)))
                    {
                        Some(last) => {
                            *game = self.set_up(game.chance, &game.moves[..last])?;
                            self.show(game)?;
                            shown = Instant::now();
                        }
                        None => tell("You have no move to take back.")?,
                    }
                }
                _ => match self.play_move(game, &answer, Effort::Time(shown.elapsed()))? {
                    Ok(_) => return Ok(Step::Moved),
                    Err(error) => tell(format_args!(
                        "{} is {error}. Try one such as {}, or `help`.",
                        quoted(&answer),
                        legal_moves.first().map_or("", String::as_str)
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
        let last_move = game.moves.last().map(|(text, _)| text.as_str());
        tell(format_args!("\n{}\n", self.venue.drawing(&*game.position, self.seat, last_move)))
    }

    fn show_beliefs(&self) -> Result<()> {
        match self.player_memory.as_ref().map(PlayerMemory::beliefs).transpose()? {
            Some(Some(table)) => tell(terminal::table(&table)),
            Some(None) => tell("It has seen no whole game of yours yet."),
            None => tell(format_args!("{} does not learn.", self.info.name)),
        }
    }

    fn seat_name(&self) -> &'a str {
        &self.venue.seat_names[self.seat]
    }
}

/// Tells of the moves that the person may know by now. In a hidden game that is none before its
/// end, and moves that are made at once wait for the last of them.
fn tell_news(game: &mut Game) -> Result<()> {
    let known = match game.position.status() {
        Status::ToMove(seat) => game.position.prompt(seat).history.unwrap_or(0),
        Status::Over(_) => usize::MAX,
    };
    let due = game.news.partition_point(|&(index, _)| index < known);
    game.news.drain(..due).try_for_each(|(_, line)| tell(line))
}
