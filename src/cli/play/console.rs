//! Questions and answers on standard output and input.

use std::io::{self, BufRead, IsTerminal, Read};

use joust_core::text::{printable, unmarked};

use crate::cli::print;
use crate::error::{Error, Result};

/// No move is this long; the rest of such a line is dropped.
const LONGEST_ANSWER: u64 = 1024;

pub(super) fn tell(line: impl std::fmt::Display) -> Result<()> {
    print(format_args!("{line}\n"))
}

/// The next line without its padding, or `None` at the end of the input.
pub(super) fn ask(prompt: &str) -> Result<Option<String>> {
    print(format_args!("{prompt} "))?;
    let line =
        read_line().map_err(|source| Error::System { action: "read standard input", source })?;
    let text = String::from_utf8_lossy(unmarked(&line));
    let answer = text.trim();
    // A terminal has shown what was typed. Elsewhere the echo keeps the transcript readable.
    if line.is_empty() || !io::stdin().is_terminal() {
        tell(printable(answer))?;
    }
    Ok((!line.is_empty()).then(|| answer.to_owned()))
}

fn read_line() -> io::Result<Vec<u8>> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let length = input.by_ref().take(LONGEST_ANSWER).read_until(b'\n', &mut line)?;
    if length as u64 == LONGEST_ANSWER && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(line)
}

pub(super) fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}
