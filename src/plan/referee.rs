//! A referee that plays whole games, and the command line that starts it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use joust_core::{Options, Seed};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::definition::is_default;
use super::{Program, RulesProgram};
use crate::system::files::path_text;
use crate::system::shell::command_line;

/// What joust fills in. `{replay}` may be followed by the extension that the file is to have.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(?<name>seed|start|replay|players|player(?<seat>[0-9]+))\}")
        .expect("it is valid")
});
static REPLAY_EXTENSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{replay\}\.([0-9A-Za-z.]+)").expect("it is valid"));

/// Marks a rules program as a referee, which is started for each game and runs the players itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct WholeGames {
    /// Whether the user vouches that every seed gives a new game, even with the same result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) varies: bool,
}

/// What a referee's placeholders stand for in one game.
pub(crate) struct Placeholders<'a> {
    pub(crate) seed: Seed,
    pub(crate) start: Option<&'a str>,
    /// The command line for each seat.
    pub(crate) players: &'a [String],
    /// The path of the replay, without its extension.
    pub(crate) replay: &'a Path,
}

impl Placeholders<'_> {
    /// The name in each placeholder of an argument, and the seat if it names one.
    pub(crate) fn in_argument(argument: &str) -> impl Iterator<Item = (&str, Option<usize>)> {
        PLACEHOLDER.captures_iter(argument).filter_map(|found| {
            let seat = found.name("seat").map(|it| it.as_str().parse().unwrap_or(usize::MAX));
            Some((found.name("name")?.as_str(), seat))
        })
    }

    /// Fills in a referee's arguments. What is put in is not searched for further placeholders.
    pub(crate) fn fill(&self, arguments: &[String]) -> Vec<String> {
        let value = |found: &Captures| match &found["name"] {
            "seed" => self.seed.0.to_string(),
            "start" => self.start.unwrap_or_default().to_owned(),
            "replay" => path_text(self.replay),
            _ => {
                let seat = found.name("seat").and_then(|seat| seat.as_str().parse::<usize>().ok());
                seat.and_then(|seat| self.players.get(seat)).cloned().unwrap_or_default()
            }
        };
        let mut filled = Vec::new();
        for argument in arguments {
            if argument == "{players}" {
                filled.extend_from_slice(self.players);
            } else {
                filled.push(PLACEHOLDER.replace_all(argument, value).into_owned());
            }
        }
        filled
    }
}

impl RulesProgram {
    /// The seed that a referee gets for all games of a pair. It fits in a signed integer of 32 bits.
    pub(crate) fn referee_seed(pair: Seed) -> Seed {
        Seed(Self::chance_seed(pair).0 >> 22)
    }

    /// Whether it is a referee that is given a file for its replay.
    pub(crate) fn writes_replays(&self) -> bool {
        self.whole_games.is_some() && self.program.takes_as_argument("replay")
    }

    /// What follows the dot in an argument such as `{replay}.json`.
    pub(crate) fn replay_extension(&self) -> Option<&str> {
        let mut arguments = self.program.arguments.iter();
        Some(arguments.find_map(|it| REPLAY_EXTENSION.captures(it))?.get(1)?.as_str())
    }
}

impl Program {
    /// The command line with which a referee that works in `folder` starts this engine.
    ///
    /// Many referees split it at spaces and undo no quoting. So paths are relative where they can
    /// be, which keeps the spaces in the names of outer folders out of it.
    pub(crate) fn command_line_from(&self, folder: &Path, options: &Options) -> String {
        let mut words = Vec::new();
        if self.dir != folder {
            words.extend(["-C".to_owned(), path_text(&relative(&self.dir, folder))]);
        }
        words.extend(self.env.iter().map(|(name, value)| format!("{name}={value}")));
        let executable = path_text(&relative(&self.path, &self.dir));
        if !words.is_empty() {
            words.insert(0, "env".to_owned());
            // `env` would take such a path for one more variable.
            if executable.contains('=') {
                words.extend(["nice", "-n0"].map(str::to_owned));
            }
        }
        words.push(executable);
        words.extend(self.arguments_with(options));
        command_line(&words)
    }
}

/// The path as seen from a folder, if it lies in that.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    path.strip_prefix(folder).map_or_else(|_| path.to_owned(), |inner| Path::new(".").join(inner))
}
