//! `joust rerun`.

use std::path::{Path, PathBuf};

use clap::Args;
use joust_core::GameRecord;
use joust_core::text::printable;
use serde::Serialize;

use super::{progress, say};
use crate::error::Result;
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
    players: &'a [String; 2],
    start: Option<&'a str>,
    opening: Vec<&'a str>,
    moves: Vec<&'a str>,
    score: Option<f64>,
    termination: &'static str,
    reason: &'a str,
    /// Whether its moves and its ending are those of the stored game.
    same: bool,
}

fn moves(record: &GameRecord) -> Vec<&str> {
    record.moves.iter().map(|mv| mv.text.as_str()).collect()
}

impl<'a> Game<'a> {
    fn of(played: &'a GameRecord, stored: &GameRecord) -> Self {
        let mut opening = moves(played);
        let ending = |record: &GameRecord| (record.score, record.termination);
        Self {
            same: opening == moves(stored) && ending(played) == ending(stored),
            players: &played.players,
            start: played.start.as_deref(),
            moves: opening.split_off(played.opening_length),
            opening,
            score: played.score,
            termination: played.termination.name(),
            reason: &played.reason,
        }
    }

    fn in_words(&self, stored: &GameRecord) -> String {
        let [first, second] = self.players;
        let score = self.score.unwrap_or(0.5);
        let mut lines = vec![format!("{first} scores {score} against {second}: {}", self.reason)];
        lines.extend(self.start.map(|start| format!("  start: {start}")));
        if !self.opening.is_empty() {
            lines.push(format!("  opening: {}", self.opening.join(" ")));
        }
        lines.push(format!("  moves: {}", self.moves.join(" ")));
        if self.same {
            lines.push("  It is the same as the stored game.".to_owned());
        } else {
            let own = self.opening.iter().chain(&self.moves);
            let shared = own.zip(moves(stored)).take_while(|(own, stored)| *own == stored).count();
            lines.push(format!(
                "  After ply {shared} it differs from the stored game, where {first} scored {}: {}",
                stored.score.unwrap_or(0.5),
                stored.reason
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
        let games = Vec::from_iter(both.map(|(game, stored)| Game::of(&game.record, stored)));
        let text = games.iter().zip(&rerun.stored).map(|(game, stored)| game.in_words(stored));
        let json = serde_json::json!({"pair": self.pair, "games": games});
        self.output.print_as(&json, Vec::from_iter(text).join("\n"))
    }
}
