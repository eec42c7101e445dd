//! PGN cut into tags, comments and words. Variations and annotations are dropped here.

use std::borrow::Cow;

use joust_core::text::quoted;
use joust_core::{Invalid, Place};

pub(super) enum Token<'a> {
    Tag(&'a str, Cow<'a, str>),
    Comment(&'a str),
    Word(&'a str),
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: usize,
}

/// The bytes that end a word.
const BREAKS: [bool; 256] = {
    let (mut breaks, marks, mut index) = ([false; 256], b" \t\n\x0b\x0c\x1a[]{}();$", 0);
    while index < marks.len() {
        breaks[marks[index] as usize] = true;
        index += 1;
    }
    breaks
};

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next token of the main line.
    pub(super) fn next(&mut self) -> Result<Option<(Place, Token<'a>)>, Invalid> {
        let mut depth = 0_usize;
        let mut opened = Place::Line(self.line);
        let unclosed = |at| Invalid::new("a variation is never closed with `)`").at(at);
        loop {
            self.skip_space();
            let place = Place::Line(self.line);
            let token = match self.rest.as_bytes().first() {
                None | Some(b'[') if depth > 0 => return Err(unclosed(opened)),
                None => return Ok(None),
                Some(b'[') => self.tag().map_err(|error| error.at(place))?,
                Some(b'{') => self.comment().map_err(|error| error.at(place))?,
                Some(b';' | b'%') => {
                    self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
                    continue;
                }
                Some(b'$') => {
                    self.take(1 + self.rest[1..].bytes().take_while(u8::is_ascii_digit).count());
                    continue;
                }
                Some(b'(') => {
                    if depth == 0 {
                        opened = place;
                    }
                    depth += 1;
                    self.take(1);
                    continue;
                }
                Some(b')') if depth > 0 => {
                    depth -= 1;
                    self.take(1);
                    continue;
                }
                Some(b')' | b']' | b'}') => {
                    return Err(
                        Invalid::new(format!("`{}` closes nothing", self.take(1))).at(place)
                    );
                }
                Some(_) => Token::Word(self.word()),
            };
            if depth == 0 {
                return Ok(Some((place, token)));
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) {
        // Joined files keep their byte-order marks, and old ones end in Ctrl-Z.
        let is_space = |c: &char| c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a');
        while let Some(space) = self.rest.chars().next().filter(is_space) {
            self.line += usize::from(space == '\n');
            self.take(space.len_utf8());
        }
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.bytes().position(|byte| BREAKS[usize::from(byte)]);
        let word = &self.rest[..end.unwrap_or(self.rest.len())];
        let wide_space = if word.is_ascii() { None } else { word.find(char::is_whitespace) };
        self.take(wide_space.unwrap_or(word.len()))
    }

    fn comment(&mut self) -> Result<Token<'a>, Invalid> {
        let unclosed = || Invalid::new("a comment is never closed with `}`");
        let end = self.rest.find('}').ok_or_else(unclosed)?;
        let comment = &self.take(end + 1)[1..end];
        if comment.contains('\n') {
            // A game cut off in a comment would otherwise swallow the beginning of the next.
            if comment.contains("\n[Event \"") && comment.contains("\n[Result \"") {
                return Err(unclosed());
            }
            self.line += comment.matches('\n').count();
        }
        Ok(Token::Comment(comment))
    }

    fn tag(&mut self) -> Result<Token<'a>, Invalid> {
        let Some((name, value, length)) = split_tag(self.rest) else {
            let line = quoted(self.rest.lines().next().unwrap_or_default());
            return Err(Invalid::new(format!("{line} is not a tag of the form [Name \"value\"]")));
        };
        self.take(length);
        Ok(Token::Tag(name, unescape(value)))
    }
}

/// The name and value of the tag that a text begins with, and the tag's length.
fn split_tag(text: &str) -> Option<(&str, &str, usize)> {
    let open = text.find(['"', '\n']).filter(|&at| text[at..].starts_with('"'))?;
    let name = Some(text[1..open].trim())
        .filter(|name| !name.is_empty() && !name.contains([' ', '[', ']']))?;
    // Some programs escape nothing, so a quote ends the value only before the bracket, and one
    // that looks escaped will do if there is no other.
    let (mut escaped, mut found) = (false, None);
    for (at, byte) in text.bytes().enumerate().skip(open + 1).take_while(|&(_, it)| it != b'\n') {
        if byte == b'"'
            && let Some(after) = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix(']')
        {
            found = Some((name, &text[open + 1..at], text.len() - after.len()));
            if !escaped {
                break;
            }
        }
        escaped = byte == b'\\' && !escaped;
    }
    found
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return Cow::Borrowed(value);
    }
    let parts: Vec<String> = value.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
    Cow::Owned(parts.join("\\"))
}
