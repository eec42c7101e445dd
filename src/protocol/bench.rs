//! An engine's own benchmark: running it, and reading its nodes and speed.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use joust_core::Options;
use joust_core::text::{printable, quoted};
use regex::Regex;

use crate::error::Error;
use crate::plan::{Bench, Program};
use crate::system::TOKEN_VARIABLE;
use crate::system::process::Process;

const OUTPUT_BYTES_KEPT: usize = 1 << 18;
const OUTPUT_LINES_SHOWN: usize = 5;
const NUMBER: &str = r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?";

/// What one run of a benchmark gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub(crate) nodes: u64,
    pub(crate) nodes_per_second: f64,
}

/// Runs so many copies of a program's benchmark at once. The error follows "the bench of NAME".
pub(crate) fn run(program: &Program, bench: &Bench, copies: usize) -> io::Result<Vec<Reading>> {
    std::thread::scope(|scope| {
        let start = |slot| {
            let program = program.in_slot(slot, &Options::default());
            std::thread::Builder::new().spawn_scoped(scope, move || run_one(&program, bench))
        };
        let threads = (0..copies).map(start).collect::<io::Result<Vec<_>>>()?;
        let lost = |_| Err(io::Error::other("could not be read"));
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(lost)).collect()
    })
}

pub(crate) fn failure(engine: &str, cause: io::Error) -> Error {
    Error::Engine { engine: format!("the bench of {}", quoted(engine)), source: cause.into() }
}

fn run_one(program: &Program, bench: &Bench) -> io::Result<Reading> {
    let (output, writer) = io::pipe()?;
    let mut command = Command::new(&bench.path);
    command.args(&bench.arguments).current_dir(&program.dir);
    command.env_remove(TOKEN_VARIABLE).envs(&program.env);
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut process = Process::guarded(&mut command, None)
        .map_err(|cause| io::Error::other(format!("could not be started: {cause}")))?;
    // The output ends only when every copy of the pipe is closed.
    drop(command);
    let reader = std::thread::Builder::new().spawn(|| end_of(output))?;
    let status = process.exit_within(program.move_timeout);
    drop(process);
    let output = reader.join().unwrap_or_default();

    let failure = match (status, figures(&output)) {
        (None, _) => format!("did not end within `move_timeout` ({:.1?})", program.move_timeout),
        (Some(status), _) if !status.success() => format!("failed ({status})"),
        (_, [Some(nodes), Some(speed)]) if speed > 0 => {
            return Ok(Reading { nodes, nodes_per_second: speed as f64 });
        }
        (_, [nodes, _]) => {
            let lacking = if nodes.is_some() { "speed above 0" } else { "count of nodes" };
            format!("printed no {lacking}; it should end with a line like `1234 nodes 5678 nps`")
        }
    };
    let lines = Vec::from_iter(output.trim().lines());
    let last = &lines[lines.len().saturating_sub(OUTPUT_LINES_SHOWN)..];
    let shown = |line: &&str| format!("\n{}", printable(&line[..line.floor_char_boundary(200)]));
    let heading = if last.is_empty() { "" } else { "\nIts output ends:" };
    Err(io::Error::other(format!(
        "{failure}{heading}{}",
        String::from_iter(last.iter().map(shown))
    )))
}

/// Reads all of some output, and keeps its end.
fn end_of(mut output: impl Read) -> String {
    let mut kept = Vec::new();
    while let Ok(1..) = output.by_ref().take(OUTPUT_BYTES_KEPT as u64).read_to_end(&mut kept) {
        kept.drain(..kept.len().saturating_sub(OUTPUT_BYTES_KEPT));
    }
    String::from_utf8_lossy(&kept).into_owned()
}

/// The nodes and the nodes a second, each from the last line that has it.
fn figures(output: &str) -> [Option<u64>; 2] {
    let colours = Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid");
    let output = colours.replace_all(output, "");
    let mut found = [None, None];
    for [nodes, speed] in output.rsplit(['\n', '\r']).map(figures_of_line) {
        found = [found[0].or(nodes), found[1].or(speed)];
        if !found.contains(&None) {
            break;
        }
    }
    found
}

/// A line has its numbers before their labels, as in `12 nodes 34 nps`, or after them.
fn figures_of_line(line: &str) -> [Option<u64>; 2] {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?i)(nps|nodes(?:/s\b|\W+(?:per )?sec(?:ond)?\b))|nodes(?: searched)?",
            &format!(r"{NUMBER}[^a-zA-Z0-9]+$"),
            &format!(r"^[^a-zA-Z0-9]+{NUMBER}"),
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [label, number_before, number_after] = &*PATTERNS;
    let number = |pattern: &Regex, text: &str| -> Option<u64> {
        pattern.captures(text)?[1].replace(',', "").parse().ok()
    };
    let mut labels = Vec::new();
    let mut are_numbers_first = !line.starts_with("info ") || line.starts_with("info string ");
    for found in label.captures_iter(line) {
        let whole = found.get_match();
        let (start, rest) = (&line[..whole.start()], &line[whole.end()..]);
        let (before, after) = (number(number_before, start), number(number_after, rest));
        if after.is_some() && (before.is_none() || rest.trim_start().starts_with([':', '='])) {
            are_numbers_first = false;
        }
        labels.push((found.get(1).is_some(), before, after));
    }
    [false, true].map(|is_speed| {
        let mut own = labels.iter().filter(|label| label.0 == is_speed);
        own.find_map(|&(_, before, after)| match are_numbers_first {
            true => before.or(after),
            false => after.or(before),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_forms_of_output_are_read() {
        for output in [
            "7270 nodes 73434 nps",
            "Bench: 7270 nodes, 73434 nps, 99 ms\r\n",
            "OVERALL:   7270 nodes    73434 nps\nbye",
            "info string 12 ms\ninfo string 7270 nodes 73434 nps",
            "info depth 3 nodes 5 nps 6\nTotal time (ms) : 99\nNodes searched  : 7270\nNodes/second    : 73434",
            "Time  : 99ms\nNodes : 7270\nNPS   : 73434",
            "nodes 7270 nps 73434",
            "Time: 99 Nodes: 7270 NPS: 73434",
            "info depth 10 nodes 7270 time 99 nps 73434",
            "Nodes: \u{1b}[1;32m7270\u{1b}[0m\nNPS: \u{1b}[32m73434",
            "7,270 nodes in 0.1 s, 73,434.5 nodes/s",
            "\u{1b}[32m7270 nodes\u{1b}[0m 73434 nodes per second",
        ] {
            assert_eq!(figures(output), [Some(7270), Some(73434)], "{output}");
        }
        assert_eq!(figures("Nodes/second: 5\nall nodes done"), [None, Some(5)]);
        assert_eq!(figures(&format!("{} nodes", "9".repeat(30))), [None, None]);
    }

    #[test]
    fn only_the_end_of_a_long_output_is_kept() {
        let output = "x".repeat(3 * OUTPUT_BYTES_KEPT - 5) + "\n1 nodes 2 nps";
        let kept = end_of(output.as_bytes());
        assert_eq!((kept.len(), figures(&kept)), (OUTPUT_BYTES_KEPT, [Some(1), Some(2)]));
    }
}
