//! Building a program from sources that are not trusted.

use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use joust_core::text::printable;

use super::TOKEN_VARIABLE;
use super::process::Process;
use super::sandbox::Confinement;
use super::upload::Upload;

const TIME_TO_BUILD: Duration = Duration::from_secs(300);
/// A compiler needs more than the program that it makes.
const LEAST_MEMORY_BYTES: u64 = 2 << 30;
const LEAST_PROCESSES: usize = 128;
const OUTPUT_BYTES_READ: u64 = 16 << 10;
/// A compiler's first errors are the ones that matter.
const OUTPUT_LINES_SHOWN: usize = 40;
/// It waits for its input to be closed, by when joust has a hold on its scratch folder.
const SCRIPT: &str = r#"read _; cp -R "$1"/. . && shift && exec "$@" >&2"#;

/// Runs a command in a copy of `source`, and leaves the outcome in the empty folder `built`. In a
/// sandbox that copy is in memory, so the command itself can write to no disk.
pub(crate) fn build(
    words: &[String],
    source: &Path,
    built: &Path,
    shared: Option<&Confinement>,
) -> io::Result<()> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "build"]).arg(source).args(words).env_remove(TOKEN_VARIABLE);
    let mut confinement = shared.cloned();
    if let Some(own) = &mut confinement {
        own.memory_bytes = own.memory_bytes.max(LEAST_MEMORY_BYTES);
        own.processes = own.processes.max(LEAST_PROCESSES);
        own.view.show(source);
        // A compiler's caches are no part of the program.
        command.env("HOME", "/tmp");
    } else {
        command.current_dir(built);
    }
    let mut process = Process::spawn(&mut command, confinement.as_ref())?;
    process.engine.stdin = None;
    let output = process.engine.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let reader = std::thread::Builder::new().spawn(|| first_lines(output))?;

    let status = process.exit_within(TIME_TO_BUILD);
    let sandbox = process.sandbox.as_ref();
    let failure = match (sandbox.and_then(|sandbox| sandbox.breach()), status) {
        (Some(breach), _) => breach.to_owned(),
        (None, None) => format!("took more than {TIME_TO_BUILD:?}"),
        (None, Some(status)) if !status.success() => format!("failed ({status})"),
        (None, Some(_)) => {
            let Some((sandbox, own)) = sandbox.zip(confinement) else { return Ok(()) };
            return Upload::open(&sandbox.scratch()?, own.memory_bytes)?.copy_to(built);
        }
    };
    drop(process);
    Err(io::Error::other(format!("its build {failure}{}", reader.join().unwrap_or_default())))
}

/// The first lines of some output, each after a line break. The rest is read and dropped.
fn first_lines(mut output: impl Read) -> String {
    let mut start = Vec::new();
    let _ = output.by_ref().take(OUTPUT_BYTES_READ).read_to_end(&mut start);
    let _ = io::copy(&mut output, &mut io::sink());
    let text = String::from_utf8_lossy(&start);
    let lines = text.lines().take(OUTPUT_LINES_SHOWN);
    lines.map(|line| format!("\n{}", printable(&line.replace('\t', " ")))).collect()
}
