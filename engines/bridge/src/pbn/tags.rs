//! Splits PBN into games, tags and the words that follow a tag.

use std::collections::HashSet;

use joust_core::text::quoted;
use joust_core::{Invalid, Place};

use crate::Card;
use crate::auction::Call;

pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) value: String,
    pub(super) place: Place,
    /// The words up to the next tag.
    pub(super) section: Vec<(Place, &'a str)>,
}

impl Tag<'_> {
    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// The tags of one game, and the first thing in its text that is not PBN.
#[derive(Default)]
pub(super) struct GameText<'a> {
    pub(super) tags: Vec<Tag<'a>>,
    pub(super) fault: Option<Invalid>,
}

impl GameText<'_> {
    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.fault.is_none()
    }
}

/// The games of a file. One ends at a blank line, or where one of its tags comes again.
pub(super) struct Games<'a> {
    rest: &'a str,
    line: usize,
    has_had_tags: bool,
    /// Known after one search, so that a file full of `{` is not searched again for each.
    lacks_closing_brace: bool,
}

impl<'a> Iterator for Games<'a> {
    type Item = GameText<'a>;

    fn next(&mut self) -> Option<GameText<'a>> {
        let (mut game, mut names) = (GameText::default(), HashSet::new());
        loop {
            self.skip_spaces();
            let read = match self.rest.chars().next() {
                // Old editors end a file with a control character.
                None | Some('\u{1a}') => return Some(game).filter(|game| !game.is_empty()),
                Some('\n') => {
                    self.take(1);
                    self.skip_spaces();
                    if self.rest.starts_with('\n') && !game.is_empty() {
                        return Some(game);
                    }
                    continue;
                }
                Some('%' | ';') => {
                    self.take_line();
                    continue;
                }
                Some('{') => self.comment(),
                Some('[') => {
                    let before = (self.rest, self.line);
                    match self.tag() {
                        // A note may stand in the middle of the section that it explains.
                        Ok(tag) if tag.is("Note") && !game.tags.is_empty() => Ok(()),
                        Ok(tag) if !names.insert(tag.name.to_ascii_lowercase()) => {
                            (self.rest, self.line) = before;
                            return Some(game);
                        }
                        tag => tag.map(|tag| game.tags.push(tag)),
                    }
                }
                Some(_) => match game.tags.last_mut() {
                    Some(tag) => {
                        tag.section.push((Place::Line(self.line), self.word()));
                        continue;
                    }
                    None => self.loose_line(),
                },
            };
            self.has_had_tags |= !game.tags.is_empty();
            game.fault = game.fault.or(read.err());
        }
    }
}

impl<'a> Games<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, has_had_tags: false, lacks_closing_brace: false }
    }

    fn refuse<T>(&self, reason: impl Into<String>) -> Result<T, Invalid> {
        Err(Invalid::new(reason).at(Place::Line(self.line)))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    fn skip_spaces(&mut self) {
        self.take_until(|c| c == '\n' || !c.is_whitespace());
    }

    fn take_line(&mut self) -> &'a str {
        self.take_until(|c| c == '\n')
    }

    fn comment(&mut self) -> Result<(), Invalid> {
        let end = if self.lacks_closing_brace { None } else { self.rest.find('}') };
        let Some(end) = end else {
            self.lacks_closing_brace = true;
            self.take_line();
            return self.refuse("this comment has no closing }");
        };
        self.take(end + 1);
        Ok(())
    }

    /// Passes over text between games, such as the statistics that Dealer prints after its boards,
    /// unless it looks like a part of one.
    fn loose_line(&mut self) -> Result<(), Invalid> {
        let line = self.take_line();
        let word = line.split_whitespace().next().unwrap_or_default();
        let bare = word.split(['=', '$', '!', '?', '*']).next().unwrap_or_default();
        let is_play = Call::parse(bare).is_ok() || Card::parse(bare).is_some() || bare == "AP";
        if self.has_had_tags && !is_play && !line.contains(['[', ']']) {
            return Ok(());
        }
        let hint = if line.contains("md|") {
            "; this looks like LIN, whose extension is `.lin`"
        } else {
            ""
        };
        self.refuse(format!("expected a tag, not {}{hint}", quoted(word)))
    }

    fn word(&mut self) -> &'a str {
        // The cells of a table may be strings.
        let end = self.rest.strip_prefix('"').and_then(|inside| inside.find(['"', '\n']));
        match end.filter(|end| self.rest[end + 1..].starts_with('"')) {
            Some(end) => self.take(end + 2),
            None => self.take_until(|c| c.is_whitespace() || "[{;".contains(c)),
        }
    }

    fn tag(&mut self) -> Result<Tag<'a>, Invalid> {
        let Some((name, value, length)) = split_tag(self.rest) else {
            let line = quoted(self.take_line());
            return self.refuse(format!("{line} is not a tag such as [Dealer \"N\"]"));
        };
        self.take(length);
        Ok(Tag { name, value, place: Place::Line(self.line), section: Vec::new() })
    }
}

/// The name, value and length of the tag that a text starts with, all on one line.
fn split_tag(text: &str) -> Option<(&str, String, usize)> {
    let open = text.find(['"', '\n'])?;
    let mut rest = text[open..].strip_prefix('"')?;
    let name = Some(text[1..open].trim())
        .filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
    let mut value = String::new();
    loop {
        let mut chars = rest.chars();
        match chars.next().filter(|&c| c != '\n')? {
            '\\' if chars.as_str().starts_with(['\\', '"']) => value.extend(chars.next()),
            // Some programs leave the quotes in a name unescaped, so only one before `]` closes.
            '"' if let Some(after) =
                chars.as_str().trim_start_matches([' ', '\t']).strip_prefix(']') =>
            {
                return Some((name, value, text.len() - after.len()));
            }
            other => value.push(other),
        }
        rest = chars.as_str();
    }
}
