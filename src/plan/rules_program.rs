//! A game whose rules are an outside program, as a run stores it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use joust_core::Seed;
use joust_core::erased::{OutsideRules, Rules};
use serde::{Deserialize, Serialize};

use super::definition::is_default;
use super::{Definition, Files, LeftOut, Notation, Players, Program, WholeGames};
use crate::Registry;
use crate::stats::Criterion;
use crate::system::hash::Hasher;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RulesProgram {
    /// Its `startup_timeout` is the wait for every answer, or for a referee's whole game.
    #[serde(flatten)]
    pub(crate) program: Program,
    pub(crate) files: Files,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) left_out: LeftOut,
    pub(crate) game: Description,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) whole_games: Option<WholeGames>,
}

/// What a rules program says of its game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) name: String,
    pub(crate) hidden: bool,
    /// A name for each seat.
    pub(crate) sides: Vec<String>,
    pub(crate) margin_unit: Option<String>,
    /// What engines are compared by, unless the user says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) measure: Option<Criterion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) players: Players,
    /// The engine protocols that its game is played in, the most usual first, if it says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) protocols: Vec<Notation>,
}

impl Description {
    /// What is known of the game without its program.
    pub(crate) fn rules(&self) -> OutsideRules {
        // These name the two sides head to head. Any other game goes by `Definition::seat_names`.
        let sides = [0, 1].map(|side| self.sides.get(side).map_or("", |name| interned(name)));
        let margin_unit = self.margin_unit.as_deref().map(interned);
        let rules = OutsideRules::new(interned(&self.name), sides, margin_unit);
        joust_search::uct::add_to(rules, self.hidden)
    }
}

impl RulesProgram {
    /// The seed that the rules get for both games of a pair.
    pub(crate) fn chance_seed(pair: Seed) -> Seed {
        one_way(pair.labelled("chance"))
    }

    /// The seed that a bot gets. Deriving a [`Seed`] can be undone, so a bot that had its own as
    /// it is could work out the pair's, and from that the deal.
    pub(crate) fn bot_seed(seat: Seed) -> Seed {
        one_way(seat)
    }
}

impl Definition {
    /// What is known of a game that is not built in.
    pub(crate) fn description(&self) -> Option<&Description> {
        self.rules_program.as_ref().map(|rules| &rules.game).or(self.caller_game.as_ref())
    }

    /// The rules of a stored run, unless this program lacks its game. No program is started.
    pub(crate) fn rules(&self, registry: &Registry) -> Option<Arc<dyn Rules>> {
        match self.description() {
            Some(game) => Some(Arc::new(game.rules())),
            None => registry.rules(&self.game, &self.settings),
        }
    }

    /// The name of each seat of a lineup.
    pub(crate) fn seat_names(&self, rules: &dyn Rules) -> Vec<String> {
        match self.description() {
            Some(game) => game.sides.clone(),
            None if self.players.count == 2 => rules.info().sides.map(str::to_owned).into(),
            None => self.players.usual_names(),
        }
    }

    /// Whether a referee plays its games whole.
    pub(crate) fn is_refereed(&self) -> bool {
        self.rules_program.as_ref().is_some_and(|rules| rules.whole_games.is_some())
    }

    /// The files that the game's rules depend on. Built-in rules have none.
    pub(crate) fn rules_files(&self) -> Option<&Files> {
        self.rules_program.as_ref().map(|rules| &rules.files)
    }

    /// The files of each engine under its name, and then those of a rules program.
    pub(crate) fn all_files(&self) -> impl Iterator<Item = (&str, &Files, &LeftOut)> {
        let engines = self.engines.iter().map(|it| (it.name.as_str(), &it.files, &it.left_out));
        engines.chain(self.rules_program.iter().map(|it| ("the rules", &it.files, &it.left_out)))
    }

    /// The processes that a table needs beside those of its players.
    pub(crate) fn table_processes(&self) -> usize {
        usize::from(self.rules_program.is_some())
    }

    /// The seed that exports give for the games of the job with this seed.
    pub(crate) fn exported_seed(&self, job: Seed) -> Seed {
        match &self.rules_program {
            Some(rules) if rules.whole_games.is_some() => RulesProgram::referee_seed(job),
            Some(_) => RulesProgram::chance_seed(job),
            None if self.caller_game.is_some() => RulesProgram::referee_seed(job),
            None => job,
        }
    }
}

/// It has 53 bits, which every JSON library reads exactly.
fn one_way(seed: Seed) -> Seed {
    let digest = Hasher::digest(&seed.0.to_le_bytes());
    Seed(u64::from_le_bytes(std::array::from_fn(|index| digest[index])) >> 11)
}

/// A game's names live as long as the process. Each is kept once, however often it is read.
fn interned(text: &str) -> &'static str {
    static KNOWN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = known.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
    known.insert(kept);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored runs resume only while this stays as it is. The value is that of Python's `hashlib`.
    #[test]
    fn the_seeds_of_a_rules_program_are_pinned() {
        assert_eq!(RulesProgram::bot_seed(Seed(1)), Seed(5_849_299_762_467_891));
    }
}
