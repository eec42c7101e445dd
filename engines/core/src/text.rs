//! Reading users' files, and quoting them in messages.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::{Invalid, Place};

/// Reads a whole file, or refuses one of more than `max_bytes`.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Invalid> {
    let refuse = |reason: String| Invalid::new(reason).in_file(path);
    let unreadable = |error| refuse(format!("cannot read the file: {error}"));
    let too_large = || refuse(format!("the file is over the limit of {} MiB", max_bytes >> 20));
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > max_bytes {
        return Err(too_large());
    }
    // Pipes and devices have no length to check beforehand.
    let mut bytes = Vec::new();
    file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// Text as people save it, in the encoding that its byte-order mark names or else the likeliest
/// one, and with any line ends. The result has `\n` line ends. Binary data is refused.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Invalid> {
    decode_as(bytes, likeliest_encoding(bytes))
}

/// [`decode`] for a file that names its encoding, or `None` if no encoding has that label. A
/// false claim to be UTF-8 also gives `None`, since programs make it whatever they were given.
pub fn decode_declared<'a>(bytes: &'a [u8], label: &[u8]) -> Option<Cow<'a, str>> {
    // The label itself was read as ASCII.
    let encoding = Encoding::for_label(label).filter(|encoding| encoding.is_ascii_compatible())?;
    let fits = encoding != UTF_8 || str::from_utf8(bytes).is_ok();
    decode_as(bytes, encoding).ok().filter(|_| fits)
}

fn decode_as<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>, Invalid> {
    let refuse = |reason: &str, line| Err(Invalid::new(reason).at(Place::Line(line)));
    if bytes.starts_with(&[0x1f, 0x8b]) {
        return refuse("this is gzip data, not text; unpack it first", 1);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return refuse("this is a zip archive, not text; unpack it first", 1);
    }
    let (text, ..) = encoding.decode(bytes);
    let text = if text.contains('\r') {
        Cow::Owned(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        text
    };
    match text.find('\0') {
        Some(at) => refuse(
            "this is binary data, not text, or UTF-16 with no byte-order mark; save text as UTF-8",
            1 + text[..at].matches('\n').count(),
        ),
        None => Ok(text),
    }
}

fn likeliest_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector skips leading ASCII, but reads the rest at only a few megabytes a second.
    const SAMPLE_BYTES: usize = 64 << 10;
    // Without a Western domain as its hint, it takes a lone `Hélène` for Czech.
    const WESTERN_DOMAIN: &[u8] = b"fr";
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}

/// The lines that are not blank, trimmed, each with its place.
pub fn lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    (1..)
        .map(Place::Line)
        .zip(text.lines().map(|line| line.trim_matches(is_padding)))
        .filter(|(_, line)| !line.is_empty())
}

/// Files joined with `cat` keep their byte-order marks in the middle, and old ones end in Ctrl-Z.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a')
}

/// A player's name in the one form that all ways of typing it share: trimmed, and composed (NFC).
pub fn normal_name(name: &str) -> String {
    name.trim_matches(is_padding).nfc().collect()
}

/// Text with its control characters escaped, so that it cannot drive a terminal or break a line.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

const LONGEST_QUOTE: usize = 80;

/// [`quoted`] for the first line of a text, without a search for the end of a long one.
pub fn quoted_line(text: &str) -> String {
    quoted(&text.chars().take_while(|&c| c != '\n').take(LONGEST_QUOTE + 1).collect::<String>())
}

/// Someone else's text for a message: printable, in backticks, and shortened if long.
pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text))
}

/// Makes someone else's text printable, and shortens it if it is long.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

/// An error for a name that is not known, with the nearest that is, or else the whole list.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Invalid {
    Invalid::new(format!("unknown {what} {}; {}", quoted(name), suggestion(name, known)))
}

/// Advice on a name that is not known: the nearest known one, or else a list of them.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let typed: String = name.chars().take(100).collect::<String>().to_lowercase();
    let distance = |other: &str| strsim::damerau_levenshtein(&typed, &other.to_lowercase());
    let nearest = known.iter().min_by_key(|other| distance(other));
    match nearest {
        None => "there are none".to_owned(),
        Some(other) if distance(other) <= (other.len() / 3).max(1) => {
            format!("did you mean {}?", quoted(other))
        }
        Some(_) => {
            let listed: Vec<String> = known.iter().take(40).map(|it| printable(it)).collect();
            let more = if known.len() > listed.len() { ", ..." } else { "" };
            format!("expected one of {}{more}", listed.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let clean = "f5 é\nd6\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for saved in [
            "\u{feff}f5 é\r\nd6\r\n".as_bytes().to_vec(),
            b"f5 \xe9\rd6\r".to_vec(),
            wide("\u{feff}f5 é\r\nd6\r\n", u16::to_le_bytes),
            wide("\u{feff}f5 é\nd6\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&saved).unwrap(), clean);
        }
        let unmarked = decode(&wide(clean, u16::to_le_bytes)).unwrap_err();
        assert!(unmarked.reason.contains("UTF-16 with no byte-order mark"), "{unmarked}");
    }

    #[test]
    fn names_in_older_encodings_are_read() {
        use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        let western = "Zoë Hélène Loïc Benoît Anaïs Müller Weiß Jørgen Æbelø Muñoz Inês Þór ½–½";
        let others = [
            ("井山裕太", SHIFT_JIS),
            ("白中盘胜", GBK),
            ("周俊勳", BIG5),
            ("이세돌", EUC_KR),
            ("Иванов", WINDOWS_1251),
        ];
        for (name, encoding) in western.split(' ').map(|name| (name, WINDOWS_1252)).chain(others) {
            let text = format!("[White \"{name}\"]\n");
            assert_eq!(decode(&encoding.encode(&text).0).unwrap(), text);
        }
    }

    #[test]
    fn a_character_cut_by_the_end_of_the_sample_is_still_utf8() {
        for padding in ["", " "] {
            let text = format!("é{padding}{}", "é".repeat(40_000));
            assert_eq!(decode(text.as_bytes()).unwrap(), text);
        }
    }

    #[test]
    fn binary_data_is_refused_with_its_line() {
        assert!(
            decode(b"\x1f\x8b\x08").unwrap_err().to_string().starts_with("line 1: this is gzip")
        );
        assert_eq!(decode(b"f5\nd6\0").unwrap_err().place, Some(Place::Line(2)));
    }

    #[test]
    fn quoted_text_is_short_and_inert() {
        assert_eq!(quoted("a\u{1b}[2J\n"), "`a\\u{1b}[2J\\n`");
        assert_eq!(quoted(&"é".repeat(500)).chars().count(), 85);
    }
}
