//! One command and its reply.

use joust_core::text::quoted;

use super::Gtp;
use crate::player::Fault;
use crate::protocol::link::MAX_LINE_BYTES;

impl Gtp {
    /// Sends a command. The inner error is the engine's refusal. Of the lines of analysis in a reply,
    /// which a long search prints many of, only the last is kept.
    pub(super) fn send_command(&mut self, command: &str) -> Result<Result<String, String>, Fault> {
        self.link.send(&format!("{command}\n"))?;
        let (accepted, mut text) = loop {
            if let Some((accepted, text)) = parse_reply(self.link.line()?) {
                break (accepted, text.to_owned());
            }
        };
        loop {
            match self.link.line()? {
                "" => return Ok(if accepted { Ok(text) } else { Err(text) }),
                line if text.is_empty() || line.starts_with("info move ") => {
                    line.clone_into(&mut text)
                }
                _ if text.len() > MAX_LINE_BYTES => {
                    return Err(Fault::protocol("sent a reply of over 1 MiB"));
                }
                line => text.extend(["\n", line]),
            }
        }
    }

    pub(super) fn require(&mut self, command: &str) -> Result<String, Fault> {
        self.send_command(command)?.map_err(|text| {
            self.link.refusal(format!("refused {}: {}", quoted(command), quoted(&text)))
        })
    }
}

/// The first line of a reply: whether it is a success, and its text.
pub(in crate::protocol) fn parse_reply(line: &str) -> Option<(bool, &str)> {
    let text = line.strip_prefix(['=', '?'])?;
    // A banner's rule of equals signs is no reply.
    (!text.starts_with(['=', '?'])).then(|| (line.starts_with('='), text.trim()))
}
