//! One command and its reply.

use joust_core::text::quoted;

use crate::player::Fault;
use crate::protocol::link::{Link, MAX_LINE_BYTES};

/// Sends a command. The inner error is the engine's refusal. Of the lines of analysis in a reply,
/// which a long search prints many of, only the last is kept.
pub(super) fn send_command(
    link: &mut Link,
    command: &str,
) -> Result<Result<String, String>, Fault> {
    link.send(&format!("{command}\n"))?;
    let (accepted, mut text) = loop {
        if let Some((accepted, text)) = parse_reply(link.line()?) {
            break (accepted, text.to_owned());
        }
    };
    loop {
        match link.line()? {
            "" => return Ok(if accepted { Ok(text) } else { Err(text) }),
            line if text.is_empty() || line.starts_with("info move ") => line.clone_into(&mut text),
            _ if text.len() > MAX_LINE_BYTES => {
                return Err(Fault::protocol("sent a reply of over 1 MiB"));
            }
            line => text.extend(["\n", line]),
        }
    }
}

/// The first line of a reply: whether it is a success, and its text.
pub(in crate::protocol) fn parse_reply(line: &str) -> Option<(bool, &str)> {
    let text = line.strip_prefix(['=', '?'])?;
    // A banner's rule of equals signs is no reply.
    (!text.starts_with(['=', '?'])).then(|| (line.starts_with('='), text.trim()))
}

pub(super) fn require(link: &mut Link, command: &str) -> Result<String, Fault> {
    send_command(link, command)?
        .map_err(|text| link.refusal(format!("refused {}: {}", quoted(command), quoted(&text))))
}
