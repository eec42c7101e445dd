//! What a rules program says for engines that do not speak JSON lines, and whether it makes sense.

use std::collections::{BTreeMap, HashSet};

use joust_core::text::quoted;

use crate::plan::{Notation, Protocol};
use crate::player::Prompt;

/// A game's start, as engines are sent it.
#[derive(Default)]
pub(super) struct Starts {
    usual: Option<String>,
    others: BTreeMap<Protocol, String>,
}

impl Starts {
    pub(super) fn new(
        usual: Option<String>,
        others: BTreeMap<Protocol, String>,
    ) -> Result<Self, String> {
        let broken = usual.iter().chain(others.values()).find(|text| !is_one_line(text));
        match broken {
            Some(text) => Err(format!("the position {} is empty or not one line", quoted(text))),
            None => Ok(Self { usual, others }),
        }
    }

    pub(super) fn get(&self, notation: Protocol) -> Option<&str> {
        self.others.get(&notation).or(self.usual.as_ref()).map(String::as_str)
    }
}

/// A move that was played, in each protocol that has a spelling of its own.
pub(super) struct Spelled(Vec<(Protocol, String)>);

impl Spelled {
    pub(super) fn of(text: &str, prompt: &Prompt) -> Self {
        let spell = |(&notation, spellings): (&Protocol, &Vec<String>)| {
            let index = prompt.legal_moves.iter().position(|legal| legal == text)?;
            Some((notation, spellings[index].split(' ').next()?.to_owned()))
        };
        Self(prompt.spellings.iter().filter_map(spell).collect())
    }

    pub(super) fn get(&self, notation: Protocol) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == notation).map(|(_, text)| text.as_str())
    }
}

fn is_one_line(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains(char::is_control)
}

fn is_word(text: &str) -> bool {
    is_one_line(text) && !text.contains(char::is_whitespace)
}

pub(super) fn check_declared(protocols: &[Notation]) -> Result<(), String> {
    for Notation { name, variant, .. } in protocols {
        if !Protocol::FOR_RULES_PROGRAMS.contains(name) {
            return Err(format!(
                "`protocols` has `{}`, which is not for rules programs",
                name.name()
            ));
        }
        if let Some(variant) = variant.as_ref().filter(|variant| !is_word(variant)) {
            return Err(format!("the `variant` {} is not one word", quoted(variant)));
        }
    }
    Ok(())
}

/// Each legal move must have its spellings, and share none with another.
pub(super) fn check_spellings(
    spellings: &BTreeMap<Protocol, Vec<String>>,
    legal_moves: usize,
) -> Result<(), String> {
    for (notation, spellings) in spellings {
        let name = notation.name();
        if spellings.len() != legal_moves {
            let count = spellings.len();
            return Err(format!(
                "`spellings` has {count} for `{name}`, and `legal_moves` has {legal_moves}"
            ));
        }
        let mut seen = HashSet::with_capacity(legal_moves);
        for text in spellings.iter().flat_map(|spelled| spelled.split(' ')) {
            if !is_word(text) {
                return Err(format!("the spelling {} for `{name}` is not a word", quoted(text)));
            }
            if !seen.insert(text) {
                return Err(format!("the spelling {} for `{name}` is listed twice", quoted(text)));
            }
        }
    }
    Ok(())
}
