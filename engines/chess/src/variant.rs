//! Standard chess and Chess960, which differ in how they start and how they castle.

use cozy_chess::Board;
use joust_core::{Opening, OptionSpec, Options, Seed};
use rand::RngExt;

use crate::fen;

const SETTING: &str = "variant";
const ARRAYS: u32 = 960;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Standard,
    Chess960,
}

/// The `variant` setting. Double Chess960 has the rules of Chess960, and other starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Starts {
    Standard,
    Mirrored,
    Independent,
}

impl Variant {
    /// The variant that a PGN tag names.
    pub(crate) fn named(tag: &str) -> Option<Self> {
        match &*tag.to_ascii_lowercase().replace([' ', '-', '_'], "") {
            "" | "standard" | "normal" | "chess" | "fromposition" => Some(Self::Standard),
            "chess960" | "fischerandom" | "fischerrandom" | "frc" | "dfrc" | "doublechess960" => {
                Some(Self::Chess960)
            }
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Chess960 => "chess960",
        }
    }

    pub(crate) fn state_in(self, settings: &mut Options) {
        settings.set(SETTING, joust_core::Value::Text(self.name().to_owned()));
    }
}

impl Starts {
    pub(crate) fn setting() -> OptionSpec {
        let words = ["standard", "chess960", "double-chess960"];
        OptionSpec::choice(SETTING, words[0], &words, "How the pieces are set up")
    }

    pub(crate) fn of(settings: &Options) -> Self {
        // A program written before there was a setting passes none.
        match settings.get(SETTING).map(ToString::to_string).as_deref() {
            Some("chess960") => Self::Mirrored,
            Some("double-chess960") => Self::Independent,
            _ => Self::Standard,
        }
    }

    pub(crate) fn variant(self) -> Variant {
        if self == Self::Standard { Variant::Standard } else { Variant::Chess960 }
    }
}

fn opening(white: u32, black: u32) -> Opening {
    let start = fen::write(&Board::double_chess960_startpos(white, black));
    Opening { start: Some(start), moves: Vec::new() }
}

pub(crate) fn mirrored_starts() -> Vec<Opening> {
    (0..ARRAYS).map(|array| opening(array, array)).collect()
}

pub(crate) fn independent_start(seed: Seed) -> Opening {
    let mut generator = seed.generator();
    opening(generator.random_range(0..ARRAYS), generator.random_range(0..ARRAYS))
}
