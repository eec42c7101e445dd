//! `joust perft`.

use clap::Args;

use crate::Registry;
use crate::error::Result;

/// Count the move sequences of a given length, to check a game's rules
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust perft othello 11\n  joust perft chess 4 --position '8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -'"
)]
pub(super) struct Perft {
    /// The game, with any settings, as in go:size=9
    game: String,
    /// The length, in plies
    #[arg(value_parser = clap::value_parser!(u32).range(..=100))]
    depth: u32,
    /// Start from this position [default: the standard one]
    #[arg(long, allow_hyphen_values = true)]
    position: Option<String>,
}

impl Perft {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (kind, settings) = super::bots::game(registry, &self.game)?;
        let leaves = kind.configure(&settings)?.board(self.position.as_deref())?.perft(self.depth);
        super::print(format_args!("{} perft {}: {leaves}\n", kind.info().name, self.depth))
    }
}
