//! PGN cut into tags, comments and words. Variations and annotations are dropped here.

use std::borrow::Cow;

use crate::text::quoted_line;
use crate::{Invalid, Place};

pub(super) enum Token<'a> {
    Tag(&'a str, Cow<'a, str>),
    Comment(&'a str),
    Word(&'a str),
    BadTag(Invalid),
    /// A bracket among the moves that has no partner.
    Fault(Invalid),
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    /// Known after one search, so that a file full of `{` is not searched again for each.
    lacks_closing_brace: bool,
}

/// The characters that end a word.
const BREAKS: [bool; 128] = {
    let (mut breaks, marks, mut index) = ([false; 128], b" \t\n\x0b\x0c[]{}();$", 0);
    while index < marks.len() {
        breaks[marks[index] as usize] = true;
        index += 1;
    }
    breaks
};

impl<'a> Iterator for Lexer<'a> {
    type Item = (Place, Token<'a>);

    /// The next token of the main line.
    fn next(&mut self) -> Option<Self::Item> {
        let mut depth = 0_usize;
        let mut opened = Place::Line(self.line);
        loop {
            self.skip_space();
            let place = Place::Line(self.line);
            let token = match self.rest.as_bytes().first() {
                None | Some(b'[') if depth > 0 => {
                    let unclosed = Invalid::new("a variation is never closed with `)`");
                    return Some((opened, Token::Fault(unclosed)));
                }
                None => return None,
                Some(b'[') => self.tag(),
                Some(b'{') => self.comment(),
                Some(b';' | b'%') => {
                    self.take_line();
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
                    Token::Fault(Invalid::new(format!("`{}` closes nothing", self.take(1))))
                }
                Some(_) => Token::Word(self.word()),
            };
            if depth == 0 || matches!(token, Token::Fault(_)) {
                return Some((place, token));
            }
        }
    }
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, lacks_closing_brace: false }
    }

    fn take_line(&mut self) {
        self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn skip_space(&mut self) {
        while let Some(space) = self.rest.chars().next().filter(|c| c.is_whitespace()) {
            self.line += usize::from(space == '\n');
            self.take(space.len_utf8());
        }
    }

    fn word(&mut self) -> &'a str {
        let ends = |c: char| if c.is_ascii() { BREAKS[c as usize] } else { c.is_whitespace() };
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    fn comment(&mut self) -> Token<'a> {
        match self.comment_length() {
            Some(length) => {
                let comment = &self.take(length)[1..length - 1];
                self.line += comment.matches('\n').count();
                Token::Comment(comment)
            }
            None => {
                self.take_line();
                Token::Fault(Invalid::new("a comment is never closed with `}`"))
            }
        }
    }

    fn comment_length(&mut self) -> Option<usize> {
        if self.lacks_closing_brace {
            return None;
        }
        // Where the latest run of lines that look like tags begins.
        let mut tags = None;
        for (at, mark) in self.rest.match_indices(['}', '\n']) {
            if mark == "}" {
                return Some(at + 1);
            }
            // A game cut off in a comment would otherwise swallow the beginning of the next.
            let line = &self.rest[at + 1..];
            if let Some(tags) = tags.filter(|_| line.starts_with("[Result \"")) {
                let skipped = self.take(tags);
                self.line += skipped.matches('\n').count();
                return None;
            }
            tags = tags.or(Some(at)).filter(|_| line.starts_with('['));
        }
        self.lacks_closing_brace = true;
        None
    }

    fn tag(&mut self) -> Token<'a> {
        let Some((name, value, length)) = split_tag(self.rest) else {
            let line = quoted_line(self.rest);
            self.take_line();
            let reason = format!("{line} is not a tag of the form [Name \"value\"]");
            return Token::BadTag(Invalid::new(reason));
        };
        self.take(length);
        Token::Tag(name, unescape(value))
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
