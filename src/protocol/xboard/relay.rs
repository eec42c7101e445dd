//! Telling an engine the start of its game and the moves that it has not made itself.

use std::sync::Arc;

use joust_core::Effort;
use joust_core::text::quoted;

use super::{Xboard, commands};
use crate::player::{Fault, MoveRequest};

impl Xboard {
    fn move_prefix(&self) -> &'static str {
        if self.features.usermove { "usermove " } else { "" }
    }

    fn set_up(&self, fen: &str) -> Result<String, Fault> {
        if self.features.setboard {
            return Ok(format!("setboard {fen}\n"));
        }
        commands::edit(fen, self.move_prefix()).ok_or_else(|| {
            Fault::Machine(format!(
                "lacks `setboard`, so it cannot be told the castling rights of {fen}"
            ))
        })
    }

    /// The commands that bring it up to date in a game of chess, in the notation that it asks for.
    pub(super) fn untold_chess(&mut self, request: &MoveRequest) -> Result<String, Fault> {
        let situation = &request.situation;
        let lost = |error| Fault::Machine(format!("cannot be told the game: {error}"));
        let known = self.known.take();
        let (start, told) = known
            .as_ref()
            .map_or((situation.record.start.as_deref(), 0), |(fen, told)| (Some(fen), *told));
        let rules = Arc::clone(&self.rules);
        let mut board = rules.board(start).map_err(lost)?;
        let mut commands = String::new();
        let is_usual =
            |fen: &str| fen.starts_with("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq");
        if known.is_none() && (self.is_chess960 || !is_usual(&board.position())) {
            commands = self.set_up(&commands::start_position(board.position(), &request.limit))?;
        }
        for (index, mv) in situation.record.moves.iter().enumerate().skip(told) {
            let san = board.describe_move(&mv.text).unwrap_or_default();
            let text = match san.trim_end_matches(['+', '#']) {
                castling @ ("O-O" | "O-O-O") if self.is_chess960 => castling,
                _ if self.features.san => &san,
                _ => &mv.text,
            };
            // It has played its own last move itself.
            if known.is_none() || index > told {
                commands += &format!("{}{text}\n", self.move_prefix());
            }
            board.play(&mv.text, Effort::Unknown).map_err(|error| {
                Fault::Machine(format!("cannot be told a move that is {error}"))
            })?;
        }
        self.known = Some((board.position(), situation.record.moves.len()));
        Ok(commands)
    }

    /// The commands that bring it up to date in a game whose record is in its notation already.
    pub(super) fn untold_as_written(&mut self, request: &MoveRequest) -> Result<String, Fault> {
        let record = request.situation.record;
        let known = self.known.replace((String::new(), record.moves.len()));
        let mut commands = String::new();
        if let (None, Some(start)) = (&known, &record.start) {
            if !self.features.setboard {
                let reason = format!("lacks `setboard`, so it cannot be given {}", quoted(start));
                return Err(Fault::Machine(reason));
            }
            commands = self.set_up(&commands::start_position(start.clone(), &request.limit))?;
        }
        // It has played its own last move itself.
        for mv in record.moves.iter().skip(known.map_or(0, |(_, told)| told + 1)) {
            commands += &format!("{}{}\n", self.move_prefix(), mv.text);
        }
        Ok(commands)
    }
}
