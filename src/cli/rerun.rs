//! `joust rerun`.

use std::path::{Path, PathBuf};

use clap::Args;
use joust_core::GameRecord;
use joust_core::text::printable;
use serde::Serialize;

use super::{progress, say};
use crate::error::Result;
use crate::job::{PlayedGame, PlayedSeat};
use crate::store::StoredGame;
use crate::system::log::TRANSCRIPT;
use crate::{Registry, runner};

/// Play a stored pair again with a transcript, and store nothing
#[derive(Args)]
#[command(after_help = "Example:\n  joust rerun logs/probcut --pair 7 2> transcript.txt")]
pub(super) struct Rerun {
    /// The run's folder
    folder: PathBuf,
    /// The pair's number, as a warning or an export gives it
    #[arg(long, value_name = "N")]
    pair: u64,
    #[command(flatten)]
    output: super::OutputFlag,
}

/// The command that plays a pair again, as it would be typed.
pub(super) fn command(folder: &Path, pair: u64) -> String {
    let folder = folder.to_string_lossy();
    format!("joust rerun {} --pair {pair}", shlex::try_quote(&folder).unwrap_or_default())
}

/// A game that was played again.
#[derive(Serialize)]
struct Game<'a> {
    players: Vec<&'a str>,
    start: Option<&'a str>,
    opening: Vec<&'a str>,
    moves: Vec<&'a str>,
    score: Option<f64>,
    /// Each seat's, where the game gives any.
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<Vec<Option<f64>>>,
    termination: &'static str,
    reason: &'a str,
    /// Whether its moves and its ending are those of the stored game.
    same: bool,
    #[serde(skip)]
    seats: &'a [PlayedSeat],
}

fn moves(record: &GameRecord) -> Vec<&str> {
    record.moves.iter().map(|mv| mv.text.as_str()).collect()
}

/// Whether a game's result is told by each seat's points, and not by the first one's score.
fn has_points(seats: &[PlayedSeat]) -> bool {
    seats.len() != 2 || seats.iter().any(|seat| seat.points.is_some())
}

impl<'a> Game<'a> {
    fn of(game: &'a PlayedGame, stored: &StoredGame) -> Self {
        let PlayedGame { record: played, seats, .. } = game;
        let mut opening = moves(played);
        let result = |seat: &PlayedSeat| (seat.score, seat.points);
        let ends_alike = played.termination == stored.record.termination
            && seats.iter().map(result).eq(stored.seats.iter().map(result));
        Self {
            same: opening == moves(&stored.record) && ends_alike,
            players: seats.iter().map(|seat| seat.name.as_str()).collect(),
            start: played.start.as_deref(),
            moves: opening.split_off(played.opening_length),
            opening,
            score: played.score,
            points: has_points(seats).then(|| seats.iter().map(|seat| seat.points).collect()),
            termination: played.termination.name(),
            reason: &played.reason,
            seats,
        }
    }

    fn in_words(&self, stored: &StoredGame) -> String {
        let result = match self.seats {
            [first, second] if self.points.is_none() => {
                format!("{} scores {} against {}", first.name, first.score, second.name)
            }
            seats => PlayedSeat::listed(seats).join(", "),
        };
        let mut lines = vec![format!("{result}: {}", self.reason)];
        lines.extend(self.start.map(|start| format!("  start: {start}")));
        if !self.opening.is_empty() {
            lines.push(format!("  opening: {}", self.opening.join(" ")));
        }
        lines.push(format!("  moves: {}", self.moves.join(" ")));
        if self.same {
            lines.push("  It is the same as the stored game.".to_owned());
        } else {
            let own = self.opening.iter().chain(&self.moves);
            let both = own.zip(moves(&stored.record));
            let shared = both.take_while(|(own, stored)| *own == stored).count();
            let result = match &stored.seats[..] {
                seats if has_points(seats) => {
                    format!("the points were {}", PlayedSeat::listed(seats).join(", "))
                }
                seats => format!("{} scored {}", seats[0].name, seats[0].score),
            };
            lines.push(format!(
                "  After ply {shared} it differs from the stored game, where {result}: {}",
                stored.record.reason
            ));
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}

impl Rerun {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let rerun = runner::Rerun::prepare(registry, &self.folder, self.pair)?;
        let warn = |warning: &String| say(format_args!("warning: {warning}"));
        rerun.warnings().iter().for_each(warn);
        let _transcript = progress::show_events(TRANSCRIPT);
        let played = rerun.play()?;
        played.warnings.iter().for_each(warn);

        let both = played.games.iter().zip(&rerun.stored);
        let games = Vec::from_iter(both.map(|(game, stored)| Game::of(game, stored)));
        let text = games.iter().zip(&rerun.stored).map(|(game, stored)| game.in_words(stored));
        let json = serde_json::json!({"pair": self.pair, "games": games});
        self.output.print_as(&json, Vec::from_iter(text).join("\n"))
    }
}
