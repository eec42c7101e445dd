//! The encoding that each game names in `CA`.

use std::borrow::Cow;

use joust_core::Invalid;
use joust_core::text::{decode, decode_declared};

const LONGEST_LABEL: usize = 40;

/// The text of a file. It has to be decoded before it is parsed, since in Shift_JIS, GBK and Big5
/// the second byte of a character can be that of `\` or `]`.
pub(super) fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, Invalid> {
    // Editors save as UTF-8 and leave `CA` as it was.
    if str::from_utf8(bytes).is_ok() {
        return decode(bytes);
    }
    // A collection may have been joined from files in different encodings.
    let mut parts = Vec::new();
    let (mut start, mut label) = (0, &b""[..]);
    for (next_start, next_label) in labels(bytes) {
        parts.push((&bytes[start..next_start], label));
        (start, label) = (next_start, next_label);
    }
    parts.push((&bytes[start..], label));
    decode_declared(&parts)
}

/// The start of each game that names another encoding than the last, with its label.
fn labels(bytes: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut found, mut start): (Vec<(usize, &[u8])>, _) = (Vec::new(), 0);
    for at in 0..bytes.len() {
        let rest = &bytes[at..];
        if rest.starts_with(b"(;") {
            start = at;
        }
        if !rest.get(..3).is_some_and(|name| name.eq_ignore_ascii_case(b"CA[")) {
            continue;
        }
        let length = rest[3..].iter().take(LONGEST_LABEL).position(|&byte| byte == b']');
        if let Some(label) = length.map(|length| &rest[3..3 + length])
            && found.last().is_none_or(|&(last, known)| last != start && known != label)
        {
            found.push((start, label));
        }
    }
    found
}
