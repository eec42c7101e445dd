//! Finds the games of a text, and the properties on the main line of each.

use std::borrow::Cow;

use joust_core::{Invalid, Place};

/// The most nodes from the root to the end of any variation, and the most variations within
/// each other.
const DEEPEST: usize = 5000;

/// One value of a property. `AB[aa][bb]` is two of these.
pub(super) struct Property<'a> {
    pub(super) name: Cow<'a, str>,
    /// With its escapes.
    pub(super) value: &'a str,
}

impl Property<'_> {
    /// The value as one line, without escapes.
    pub(super) fn text(&self) -> String {
        let (mut text, mut characters) = (String::new(), self.value.chars());
        while let Some(character) = characters.next() {
            let meant = match character {
                '\\' => characters.next().filter(|&escaped| escaped != '\n'),
                _ => Some(character),
            };
            text.extend(meant.map(|c| if c.is_ascii_whitespace() { ' ' } else { c }));
        }
        text.trim().to_owned()
    }
}

/// The games of a text. What stands between them, such as a mail header, is passed over.
pub(super) struct Games<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Iterator for Games<'a> {
    type Item = Result<(Place, Vec<Property<'a>>), Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        let start = next_game(self.rest).unwrap_or(self.rest.len());
        // A misplaced parenthesis must not shorten a game in silence.
        if let Some(at) = stray_move(&self.rest[..start]) {
            self.take(at);
            let error = self.error("a move stands outside any game");
            self.take(start - at);
            return Some(Err(error));
        }
        self.take(start);
        (!self.rest.is_empty()).then(|| self.game())
    }
}

impl<'a> Games<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    fn error(&self, reason: &str) -> Invalid {
        Invalid::new(format!("not SGF: {reason}")).at(Place::Line(self.line))
    }

    /// Reads to the end of the game whatever is wrong in it, so that the next one can be read.
    fn game(&mut self) -> Result<(Place, Vec<Property<'a>>), Invalid> {
        let (place, unclosed) =
            (Place::Line(self.line), self.error("the game is never closed with `)`"));
        let (mut properties, mut name, mut fault) = (Vec::new(), None, None);
        let (mut nodes, mut branches, mut is_main_line) = (0, Vec::new(), true);
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            let Some(character) = self.rest.chars().next() else {
                return Err(fault.unwrap_or(unclosed));
            };
            if !branches.is_empty() && begins_root(self.rest) {
                return Err(fault.unwrap_or(unclosed));
            }
            let mut refuse = |games: &Self, reason: &str| {
                fault.get_or_insert_with(|| games.error(reason));
            };
            if character.is_ascii_alphabetic() {
                name = Some(property_name(self.take(name_length(self.rest))));
                if !self.rest.trim_start().starts_with('[') {
                    refuse(self, "a property has no value");
                }
                continue;
            }
            if character == '[' {
                match (value_length(self.rest), &name) {
                    (Err(length), _) => {
                        refuse(self, "a `[` is never closed");
                        self.take(length);
                    }
                    (Ok(length), None) => {
                        refuse(self, "a value has no property");
                        self.take(length);
                    }
                    (Ok(length), Some(name)) => {
                        let value = &self.take(length)[1..length - 1];
                        properties
                            .extend(is_main_line.then(|| Property { name: name.clone(), value }));
                    }
                }
                continue;
            }
            match character {
                ';' => nodes += 1,
                '(' => branches.push(nodes),
                ')' => (nodes, is_main_line) = (branches.pop().unwrap_or_default(), false),
                _ => refuse(self, &format!("unexpected {character:?}")),
            }
            if nodes.max(branches.len()) > DEEPEST {
                refuse(self, "the game has over 5000 nodes in a line");
            }
            name = None;
            self.take(character.len_utf8());
            if branches.is_empty() {
                return fault.map_or(Ok((place, properties)), Err);
            }
        }
    }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_alphabetic).count()
}

/// Old files spell names out, as in `AddBlack`, and only their capitals count.
fn property_name(written: &str) -> Cow<'_, str> {
    if written.len() > 2 {
        // No name that is read has three letters, so any more make no difference.
        written.chars().filter(char::is_ascii_uppercase).take(3).collect()
    } else if written.bytes().all(|letter| letter.is_ascii_uppercase()) {
        Cow::Borrowed(written)
    } else {
        Cow::Owned(written.to_ascii_uppercase())
    }
}

/// The length of the value that a text begins with, or else of all before the next game.
fn value_length(text: &str) -> Result<usize, usize> {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b']' if !escaped => return Ok(at + 1),
            b'\n' if begins_root(&text[at + 1..]) => {
                return Err(at + 1);
            }
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    Err(text.len())
}

/// Whether a text begins with a node that only a game's root can be. Within a game, that shows
/// that the game was cut off. A comment that quotes a game has its brackets escaped.
fn begins_root(text: &str) -> bool {
    let Some(node) = text.strip_prefix("(;") else { return false };
    let value = ["GM[", "FF[", "CA[", "SZ["].iter().find_map(|name| node.strip_prefix(name));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    value.is_some_and(|value| value.trim_start_matches(is_plain).starts_with(']'))
}

/// Where the next game begins. Some programs leave out the semicolon before its root.
fn next_game(text: &str) -> Option<usize> {
    text.match_indices('(').map(|(at, _)| at).find(|&at| {
        let inside = text[at + 1..].trim_start();
        let (name, after) = inside.split_at(name_length(inside));
        inside.starts_with(';') || !name.is_empty() && after.starts_with('[')
    })
}

fn stray_move(between: &str) -> Option<usize> {
    between.match_indices(';').map(|(at, _)| at).find(|&at| {
        let node = between[at + 1..].trim_start();
        ["B[", "W[", "b[", "w["].iter().any(|start| node.starts_with(start))
    })
}
