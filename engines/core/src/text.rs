//! Reading users' files, and quoting them in messages.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::{Invalid, Place};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// How packed files begin.
const PACKED: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip data"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x28\xb5\x2f\xfd", "Zstandard data"),
    (b"\xfd7zXZ", "xz data"),
    (b"BZh91AY", "bzip2 data"),
    (b"7z\xbc\xaf", "a 7z archive"),
];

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
/// one, and with any line ends. The result has `\n` line ends, and no byte-order mark or Ctrl-Z.
/// Binary data is refused.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Invalid> {
    tidy(to_text(bytes, b"")?)
}

/// [`decode`] for a file whose parts name their encodings. Each part comes with that label.
pub fn decode_declared(parts: &[(&[u8], &[u8])]) -> Result<Cow<'static, str>, Invalid> {
    let texts = parts.iter().map(|(bytes, label)| to_text(bytes, label));
    tidy(texts.collect::<Result<String, _>>()?.into())
}

/// One line of a stream or of a very large file, without the byte-order mark that it may begin with.
pub fn unmarked(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(line)
}

fn to_text<'a>(bytes: &'a [u8], label: &[u8]) -> Result<Cow<'a, str>, Invalid> {
    if let Some((_, what)) = PACKED.iter().find(|(mark, _)| bytes.starts_with(mark)) {
        let reason = format!("this is {what}, not text; unpack it first");
        return Err(Invalid::new(reason).at(Place::Line(1)));
    }
    // Programs claim UTF-8 whatever they were given, and a label that was read as ASCII is no UTF-16.
    let declared = Encoding::for_label(label).filter(|named| named.output_encoding() != UTF_8);
    Ok(declared.unwrap_or_else(|| likeliest_encoding(bytes)).decode(bytes).0)
}

fn likeliest_encoding(bytes: &[u8]) -> &'static Encoding {
    // The detector skips leading ASCII, but reads the rest at only a few megabytes a second.
    const SAMPLE_BYTES: usize = 64 << 10;
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    // Without a Western domain as its hint, it takes a lone `Hélène` for Czech.
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}

fn tidy(mut text: Cow<'_, str>) -> Result<Cow<'_, str>, Invalid> {
    // Files joined with `cat` keep their byte-order marks in the middle, and old ones end in Ctrl-Z.
    for mark in [BYTE_ORDER_MARK, "\x1a"] {
        if text.contains(mark) {
            text = text.replace(mark, "").into();
        }
    }
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let Some(at) = text.find('\0') else { return Ok(text) };
    let reason =
        "this is binary data, not text, or UTF-16 with no byte-order mark; save text as UTF-8";
    Err(Invalid::new(reason).at(Place::Line(1 + text[..at].matches('\n').count())))
}

/// The lines that are not blank, trimmed, each with its place.
pub fn lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    (1..).map(Place::Line).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// A player's name in the one form that all ways of typing it share: trimmed, and composed (NFC).
pub fn normal_name(name: &str) -> String {
    name.trim().nfc().collect()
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
            "\u{feff}f5 é\r\n\x1a\u{feff}d6\r\n\x1a".as_bytes().to_vec(),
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
