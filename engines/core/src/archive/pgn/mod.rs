//! The syntax of Portable Game Notation, which chess and Othello share.

mod lexer;

use std::borrow::Cow;

use self::lexer::{Lexer, Token};
use crate::{Invalid, Place};

/// A piece of a game's main line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item<'a> {
    /// A move without its number, or an annotation.
    Word(&'a str),
    /// The text between braces.
    Comment(&'a str),
    /// The word that ends the game.
    Result(&'a str),
}

/// One game, not yet checked against any rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GameText<'a> {
    /// Where it begins.
    pub place: Place,
    /// The place, name and value of each tag.
    pub tags: Vec<(Place, &'a str, Cow<'a, str>)>,
    /// Its main line, up to any fault in the syntax.
    pub items: Vec<(Place, Item<'a>)>,
    /// The first fault in the syntax of its moves. It does not matter to a reader that stops earlier.
    pub fault: Option<Invalid>,
}

/// The games of a text. One with a bad tag is an error, and the next follows it.
pub fn games(
    text: &str,
    is_result: fn(&str) -> bool,
) -> impl Iterator<Item = Result<GameText<'_>, Invalid>> {
    let mut tokens = Lexer::new(text).peekable();
    std::iter::from_fn(move || {
        while tokens.next_if(|(_, token)| matches!(token, Token::Comment(_))).is_some() {}
        let mut draft = Draft::new(tokens.peek()?.0);
        while let Some((place, token)) = tokens.next_if(|(_, token)| !draft.is_ended_by(token)) {
            match token {
                Token::Tag(name, value) => draft.game.tags.push((place, name, value)),
                Token::BadTag(error) => drop(draft.bad_tag.get_or_insert(error.at(place))),
                Token::Fault(error) => drop(draft.game.fault.get_or_insert(error.at(place))),
                Token::Comment(comment) => draft.push(place, Item::Comment(comment)),
                Token::Word(word) if is_result(word) => {
                    draft.push(place, Item::Result(word));
                    break;
                }
                Token::Word(word) => {
                    draft.words += 1;
                    let word = without_number(word);
                    if !word.is_empty() {
                        draft.moves += 1;
                        draft.push(place, Item::Word(word));
                    }
                }
            }
        }
        Some(draft.bad_tag.map_or(Ok(draft.game), Err))
    })
}

struct Draft<'a> {
    game: GameText<'a>,
    bad_tag: Option<Invalid>,
    words: usize,
    moves: usize,
}

impl<'a> Draft<'a> {
    fn new(place: Place) -> Self {
        let game = GameText { place, tags: Vec::new(), items: Vec::new(), fault: None };
        Self { game, bad_tag: None, words: 0, moves: 0 }
    }

    fn push(&mut self, place: Place, item: Item<'a>) {
        if self.game.fault.is_none() {
            self.game.items.push((place, item));
        }
    }

    /// Whether a token begins the next game although this one has had no result, as in books.
    fn is_ended_by(&self, token: &Token) -> bool {
        let has_begun = self.words > 0 || self.game.fault.is_some();
        match token {
            Token::Tag(name, _) => {
                let is_named = |other: &str| other.eq_ignore_ascii_case(name);
                has_begun
                    || ["Event", "White", "FEN"].into_iter().any(is_named)
                        && self.game.tags.iter().any(|(_, other, _)| is_named(other))
            }
            Token::BadTag(_) => has_begun,
            Token::Word(word) => {
                let first_move = word.strip_prefix("1.").is_some_and(|rest| !rest.starts_with('.'));
                first_move && self.game.tags.is_empty() && self.moves > 1
            }
            Token::Comment(_) | Token::Fault(_) => false,
        }
    }
}

/// A word without the move number that it may begin with: `12.e4` gives `e4`, and `12...` nothing.
pub fn without_number(word: &str) -> &str {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.is_empty() || rest.starts_with(['.', '…']) {
        rest.trim_start_matches(['.', '…'])
    } else {
        word
    }
}
