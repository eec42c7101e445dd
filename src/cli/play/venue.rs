//! The game that a person plays, whether it is built in or a rules program.

use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::{printable, quoted, unknown};
use joust_core::{Picture, Seed, Side};

use super::console::has_colour;
use super::drawing::Drawing;
use crate::Registry;
use crate::cli::{bots, named_engine};
use crate::config::rules_alone;
use crate::error::{Error, Result};
use crate::plan::{Players, RulesProgram};
use crate::player::{Fault, Position, Status};
use crate::protocol::rules::RulesProcess;

pub(super) struct Venue {
    pub(super) rules: Arc<dyn Rules>,
    pub(super) players: Players,
    pub(super) seat_names: Vec<String>,
    start: Option<String>,
    process: Option<RulesProcess>,
}

impl Venue {
    /// The game that a text such as `go:size=9` or `./nim.py:heap=7` names, from this start.
    pub(super) fn open(registry: &Registry, text: &str, start: Option<String>) -> Result<Self> {
        let table = named_engine::game_table(registry, text)?;
        let program = match table.get("command") {
            Some(_) => rules_alone(registry, table)?,
            None => None,
        };
        let venue = match program {
            Some((program, settings)) => {
                let process = RulesProcess::start(&program, &settings, Arc::default());
                let game = program.game;
                let failed =
                    |fault: Fault| Error::Rules { game: game.name.clone(), source: fault.into() };
                let process = Some(process.map_err(failed)?);
                let rules = Arc::new(game.rules());
                Self { rules, players: game.players, seat_names: game.sides, start, process }
            }
            None => Self::builtin(registry, text, start)?,
        };
        venue.check_start()?;
        Ok(venue)
    }

    fn builtin(registry: &Registry, text: &str, start: Option<String>) -> Result<Self> {
        let (kind, settings) = bots::game(registry, text)?;
        let (rules, game) = (kind.configure(&settings)?, kind.info());
        let board = rules.board(start.as_deref())?;
        let has_grid = matches!(board.picture(), Some(Picture::Grid(_)));
        if game.seats != Side::BOTH || (!has_grid && board.view(0) != board.view(1)) {
            let name = game.name;
            return Err(Error::input(format!(
                "`play` is for games of two players with nothing hidden, which {name} is not"
            )));
        }
        drop(board);
        let seat_names = game.sides.map(str::to_owned).into();
        Ok(Self { rules, players: Players::default(), seat_names, start, process: None })
    }

    fn check_start(&self) -> Result<()> {
        // Without a start of the person's, it may be chance that ends a game at once.
        let Some(start) = &self.start else { return Ok(()) };
        let position = self.new_game(Seed::default())?;
        let Status::Over(ending) = position.status() else { return Ok(()) };
        let start = position.board().map_or_else(|| start.clone(), |board| board.position());
        Err(Error::input(format!(
            "the game is already over at {}: {}",
            quoted(&start),
            ending.rule
        )))
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.game.hidden)
    }

    /// The seat that a name stands for. Seats also go by `first` and `second`.
    pub(super) fn seat(&self, text: &str) -> Result<usize> {
        let own = self.seat_names.iter().map(String::as_str).enumerate();
        let mut names =
            own.chain(["first", "second"].into_iter().enumerate().take(self.players.count));
        let all = names.clone().map(|(_, name)| name);
        let found = names.find(|(_, name)| name.eq_ignore_ascii_case(text));
        Ok(found.ok_or_else(|| unknown("side", text, all))?.0)
    }

    /// A game at its start. It takes the place of any earlier one.
    pub(super) fn new_game(&self, chance: Seed) -> Result<Box<dyn Position + '_>> {
        let start = self.start.as_deref();
        let Some(process) = &self.process else { return Ok(Box::new(self.rules.board(start)?)) };
        let session = process.new_game(RulesProgram::chance_seed(chance), start);
        Ok(Box::new(session.map_err(|fault| self.failure(fault))?))
    }

    pub(super) fn failure(&self, fault: Fault) -> Error {
        Error::Rules { game: self.rules.info().name.to_owned(), source: fault.into() }
    }

    /// The game as the person on this seat may see it: when it is that seat's turn, or at the end.
    pub(super) fn drawing(
        &self,
        position: &dyn Position,
        seat: usize,
        last_move: Option<&str>,
    ) -> String {
        if let Some(board) = position.board() {
            let sides = self.rules.info().sides;
            let viewer = Side::BOTH[seat];
            return Drawing { sides, viewer, last_move, coloured: has_colour() }.of(board);
        }
        let picture = position
            .text_picture()
            .map(|text| text.lines().map(printable).collect::<Vec<_>>().join("\n"));
        if matches!(position.status(), Status::Over(_)) {
            return picture.unwrap_or_default();
        }
        // A picture shows the whole state.
        let picture = picture.filter(|_| !self.is_hidden());
        picture.unwrap_or_else(|| printable(position.prompt(seat).view.get()))
    }
}
