//! The words in which UCI and the protocols that copy it differ.

use crate::plan::Protocol;

#[derive(Clone, Copy)]
pub(in crate::protocol) struct Dialect {
    /// The greeting, which the engine answers with this word and `ok`.
    pub(super) greeting: &'static str,
    /// The game of an engine that is told no other.
    pub(super) own_game: &'static str,
    /// What goes before an option's name, and between the name and the value.
    pub(super) option_words: [&'static str; 2],
    /// The options that every engine takes without declaring them, as their declarations.
    pub(super) implied_options: &'static [&'static str],
    /// Whether `isready` makes the engine load its files, and so must wait for the options.
    pub(super) loads_when_asked_if_ready: bool,
    /// What is sent for a new game before `isready`, and after its answer.
    pub(super) new_game: [&'static str; 2],
    /// What goes before a position other than `startpos`.
    pub(super) position: &'static str,
    pub(super) clocks: Clocks,
    /// Whether a time for each move can be given as `byoyomi`.
    pub(super) has_byoyomi: bool,
    /// Whether times are in whole seconds, unless the engine has the option `usemillisec`.
    pub(super) counts_seconds: bool,
    /// Whether `go` takes only one of a depth, a number of nodes and a clock.
    pub(super) has_one_limit: bool,
    /// Whether `score mate` counts plies, and not moves.
    pub(super) counts_mate_in_plies: bool,
    /// Whether `bestmove` may have the word `resign`.
    pub(super) may_resign: bool,
    /// Whether the engine is told the result with `gameover`.
    pub(super) is_told_result: bool,
}

/// The words for two clocks, each as its time and its increment.
#[derive(Clone, Copy)]
pub(super) enum Clocks {
    /// The first side's, and then the second side's.
    BySide([[&'static str; 2]; 2]),
    /// The mover's, and then the opponent's.
    ByTurn([[&'static str; 2]; 2]),
}

const WHITE: [&str; 2] = ["wtime", "winc"];
const BLACK: [&str; 2] = ["btime", "binc"];

pub(in crate::protocol) const UCI: Dialect = Dialect {
    greeting: "uci",
    own_game: "chess",
    option_words: ["name ", " value "],
    implied_options: &[],
    loads_when_asked_if_ready: false,
    new_game: ["ucinewgame\n", ""],
    position: "fen",
    clocks: Clocks::BySide([WHITE, BLACK]),
    has_byoyomi: false,
    counts_seconds: false,
    has_one_limit: false,
    counts_mate_in_plies: false,
    may_resign: false,
    is_told_result: false,
};

/// With the additions of the Shogidokoro GUI, which shogi engines are written for.
pub(in crate::protocol) const USI: Dialect = Dialect {
    greeting: "usi",
    own_game: "shogi",
    implied_options: &["USI_Hash type spin default 0 min 0", "USI_Ponder type check default false"],
    loads_when_asked_if_ready: true,
    new_game: ["", "usinewgame\n"],
    position: "sfen",
    clocks: Clocks::BySide([BLACK, WHITE]),
    has_byoyomi: true,
    counts_mate_in_plies: true,
    may_resign: true,
    is_told_result: true,
    ..UCI
};

const UAI: Dialect = Dialect {
    greeting: "uai",
    own_game: "ataxx",
    new_game: ["uainewgame\n", ""],
    clocks: Clocks::BySide([BLACK, WHITE]),
    ..UCI
};

/// It has no command for a new game, but an engine may have a button `newgame`.
pub(in crate::protocol) const UCCI: Dialect = Dialect {
    greeting: "ucci",
    own_game: "xiangqi",
    option_words: ["", " "],
    new_game: ["", ""],
    clocks: Clocks::ByTurn([["time", "increment"], ["opptime", "oppincrement"]]),
    counts_seconds: true,
    has_one_limit: true,
    may_resign: true,
    ..UCI
};

impl Dialect {
    pub(in crate::protocol) fn of(protocol: Protocol) -> Self {
        match protocol {
            Protocol::Usi => USI,
            Protocol::Uai => UAI,
            Protocol::Ucci => UCCI,
            _ => UCI,
        }
    }

    /// The dialect as the engine of this name speaks it. Fairy-Stockfish is the usual engine of
    /// many games, and departs from USI and UCCI in ways that it does not declare.
    pub(super) fn as_spoken_by(self, engine: &str) -> Self {
        let Some(version) = engine.strip_prefix("Fairy-Stockfish ") else { return self };
        // Releases before 13, of which Debian ships one, take `wtime` for the first side's.
        let is_old = matches!(version.split(['.', ' ']).next(), Some("10" | "11"));
        match self.greeting {
            "usi" => Self {
                clocks: if is_old { UCI.clocks } else { self.clocks },
                // It clears its table then, which must not be on the clock.
                new_game: ["usinewgame\n", ""],
                ..self
            },
            "ucci" => Self { counts_seconds: false, new_game: ["uccinewgame\n", ""], ..self },
            _ => self,
        }
    }
}
