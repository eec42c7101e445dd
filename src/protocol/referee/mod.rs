//! A referee that plays one whole game, and prints its result.

mod result;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::text::printable;

pub(crate) use self::result::Reported;
use super::link::{Link, Timeout};
use crate::plan::Program;
use crate::player::Fault;
use crate::system::files::path_text;
use crate::system::shell::command_line;

const MOST_OUTPUT_BYTES: usize = 64 << 20;
/// Of each of its two outputs, when it has failed.
const LINES_SHOWN: usize = 20;
const LONGEST_LINE_SHOWN: usize = 300;

/// Runs a referee to its end, and has `read` make sense of its output. Then its children are ended.
/// Whatever goes wrong is the referee's fault, and is told with all that is needed to try it by hand.
pub(crate) fn run<T>(
    program: &Program,
    arguments: &[String],
    stop: Arc<AtomicBool>,
    read: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, Fault> {
    let mut link = super::open_link("referee", program, arguments, stop)?;
    link.allow("finish a game", Timeout::Game, program.startup_timeout);
    let mut output = String::new();
    let reason = match link.read_to_exit(&mut output, MOST_OUTPUT_BYTES) {
        Ok(status) if status.success() => match read(&output) {
            Ok(result) => return Ok(result),
            Err(reason) => reason,
        },
        Ok(status) => format!("failed ({status})"),
        Err(Fault::Forfeit(forfeit)) => forfeit.message,
        Err(fault) => return Err(fault),
    };
    Err(Fault::Rules(account(reason, program, arguments, &output, &mut link)))
}

fn account(
    reason: String,
    program: &Program,
    arguments: &[String],
    output: &str,
    link: &mut Link,
) -> String {
    let folder = command_line(&[path_text(&program.dir)]);
    let command = command_line(&[&[path_text(&program.path)], arguments].concat());
    let mut lines = vec![reason, printable(&format!("command: cd {folder} && {command}"))];
    let printed = Vec::from_iter(output.lines().rev().take(LINES_SHOWN));
    for line in printed.into_iter().rev() {
        let shown = &line[..line.floor_char_boundary(LONGEST_LINE_SHOWN)];
        let mark = if shown.len() < line.len() { "..." } else { "" };
        lines.push(format!("stdout: {}{mark}", printable(shown)));
    }
    lines.extend(link.last_errors(LINES_SHOWN).iter().map(|line| format!("stderr: {line}")));
    lines.join("\n")
}
