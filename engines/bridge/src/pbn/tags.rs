//! Splits PBN into games, tags and the words that follow a tag.

use joust_core::text::quoted;
use joust_core::{Invalid, Place};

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

/// The games of a file. One ends at a blank line, or where one of its tags comes again.
pub(super) struct Games<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Games<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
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
        self.take_until(|c| c == '\n' || !c.is_whitespace() && c != '\u{feff}');
    }

    /// The next game's tags, or none at the end of the file.
    pub(super) fn next_game(&mut self) -> Result<Vec<Tag<'a>>, Invalid> {
        let mut tags: Vec<Tag> = Vec::new();
        loop {
            self.skip_spaces();
            match self.rest.chars().next() {
                // Old editors end a file with a control character.
                None | Some('\u{1a}') => return Ok(tags),
                Some('\n') => {
                    self.take(1);
                    self.skip_spaces();
                    if self.rest.starts_with('\n') && !tags.is_empty() {
                        return Ok(tags);
                    }
                }
                Some('%' | ';') => drop(self.take_until(|c| c == '\n')),
                Some('{') => match self.rest.find('}') {
                    Some(end) => drop(self.take(end + 1)),
                    None => return self.refuse("this comment has no closing }"),
                },
                Some('[') => {
                    let before = (self.rest, self.line);
                    let tag = self.tag()?;
                    if !tag.is("Note") && tags.iter().any(|earlier| earlier.is(tag.name)) {
                        (self.rest, self.line) = before;
                        return Ok(tags);
                    }
                    // A note may stand in the middle of the section that it explains.
                    if !tag.is("Note") || tags.is_empty() {
                        tags.push(tag);
                    }
                }
                Some(_) => {
                    let word = self.word();
                    match tags.last_mut() {
                        Some(tag) => tag.section.push((Place::Line(self.line), word)),
                        None => {
                            return self.refuse(format!("expected a tag, not {}", quoted(word)));
                        }
                    }
                }
            }
        }
    }

    fn word(&mut self) -> &'a str {
        let line = self.rest.lines().next().unwrap_or_default();
        // The cells of a table may be strings.
        match line.strip_prefix('"').and_then(|inside| inside.find('"')) {
            Some(end) => self.take(end + 2),
            None => self.take_until(|c| c.is_whitespace() || "[{;".contains(c)),
        }
    }

    fn tag(&mut self) -> Result<Tag<'a>, Invalid> {
        let line = self.rest.lines().next().unwrap_or_default();
        let Some((name, value, length)) = split_tag(line) else {
            return self.refuse(format!("{} is not a tag such as [Dealer \"N\"]", quoted(line)));
        };
        self.take(length);
        Ok(Tag { name, value, place: Place::Line(self.line), section: Vec::new() })
    }
}

/// The name, value and length of the tag that a line starts with.
fn split_tag(line: &str) -> Option<(&str, String, usize)> {
    let (name, mut rest) = line[1..].split_once('"')?;
    let name =
        Some(name.trim()).filter(|it| it.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
    let mut value = String::new();
    loop {
        let mut chars = rest.chars();
        match chars.next()? {
            '\\' if chars.as_str().starts_with(['\\', '"']) => value.extend(chars.next()),
            // Some programs leave the quotes in a name unescaped, so only one before `]` closes.
            '"' if chars.as_str().trim_start().starts_with(']') => {
                return Some((name, value, line.len() - chars.as_str().trim_start().len() + 1));
            }
            other => value.push(other),
        }
        rest = chars.as_str();
    }
}
