//! The command line. Each subcommand parses, calls and prints.

mod bench;
mod bots;
mod caller;
mod check;
mod engine;
mod export;
mod failure;
mod fastchess;
mod init;
mod list;
mod named_engine;
mod perft;
mod play;
mod progress;
mod queue;
mod quick_match;
mod rate;
mod report;
mod rerun;
mod run;
mod stats;
mod tool;
mod worker;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, CommandFactory, FromArgMatches, Parser};

use self::failure::Failure;
use self::progress::say;
use crate::Registry;
use crate::config::{self, FileKind};
use crate::error::{Error, Result};
use crate::executor::cluster::without_secrets;
use crate::report::Summary;
use crate::system::git::without_logins;
use crate::system::signals;

/// A tournament harness for game engines: which is stronger, by how much, and how surely
#[derive(Parser)]
#[command(
    name = "joust",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  joust match othello ./bot.py random
  joust match chess ./dev ./base --clock 10+0.1 --sprt 0,5
  joust run probcut

Exit status: 0 done, 1 failed while running, 2 bad input,
3 a required verdict was not reached, 130 interrupted."
)]
enum Command {
    /// Play a tournament file. The same command resumes it, or extends it to more `pairs`
    #[command(after_help = run::RUN_EXAMPLES)]
    Run(run::RunFile),
    Match(quick_match::Match),
    Fastchess(fastchess::Fastchess),
    /// Find the best values of an engine's options, from a file with a `[tune]` table
    #[command(after_help = run::TUNE_EXAMPLES)]
    Tune(run::RunFile),
    Queue(queue::QueueCommand),
    Check(check::Check),
    Bench(bench::Bench),
    Rerun(rerun::Rerun),
    Report(report::Report),
    Export(export::Export),
    Stats(stats::Stats),
    Rate(rate::Rate),
    List(list::List),
    Init(init::Init),
    Perft(perft::Perft),
    Play(play::Play),
    Engine(engine::Engine),
    Worker(worker::Worker),
    #[command(hide = true)]
    Caller,
    /// Print the JSON schema of tournament files, for editors
    #[command(after_help = "Example:\n  joust schema > joust.schema.json")]
    Schema {
        /// Print the schema of engine files instead
        #[arg(long)]
        engine: bool,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  joust completions bash > ~/.local/share/bash-completion/completions/joust"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The headings of `--help`, each with its commands.
const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Playing tournaments",
        &["match", "run", "tune", "queue", "check", "bench", "rerun", "fastchess", "worker"],
    ),
    ("Reading results", &["report", "export", "rate", "stats"]),
    ("Setting up", &["list", "init", "schema", "completions"]),
    ("Using the built-in games and bots", &["play", "engine", "perft"]),
    ("Game tools", &["solve", "explain", "openings", "train", "calibrate", "study"]),
];

fn grammar(registry: &Registry) -> clap::Command {
    let grammar = Command::command().subcommands(tool::commands(registry));
    // clap lists all commands under one heading, so the list is written into its template.
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        let commands = names.iter().filter_map(|name| grammar.find_subcommand(name));
        let lines = commands.filter_map(|command| {
            Some(format!("  {:13}{}\n", command.get_name(), command.get_about()?))
        });
        if let Some(lines) = lines.reduce(|all, line| all + &line) {
            template += &format!("\n{heading}:\n{lines}");
        }
    }
    grammar.help_template(template + "\nOptions:\n{options}{after-help}")
}

fn completions(registry: &Registry, shell: clap_complete::Shell) -> String {
    // The script would offer a hidden command too, so it is made of the others alone.
    let grammar = grammar(registry);
    let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut shown = clap::Command::new("joust").version(crate::VERSION).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut shown, "joust", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Runs the command line of this process, with the games of a registry.
pub fn main(registry: Registry) -> ExitCode {
    let _building = progress::show_events(crate::system::cache::BUILDING);
    let matches = grammar(&registry).get_matches();
    match dispatch(&Arc::new(registry), &matches) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report().into(),
    }
}

fn dispatch(registry: &Arc<Registry>, matches: &clap::ArgMatches) -> Result<(), Failure> {
    signals::survive_file_size_limit()?;
    if let Some((tool, arguments)) = tool::chosen(registry, matches) {
        return tool::execute(tool, arguments);
    }
    match Command::from_arg_matches(matches).map_err(|error| Error::input(error.to_string()))? {
        Command::Run(command) => command.execute(registry)?,
        Command::Match(command) => command.execute(registry)?,
        Command::Fastchess(command) => command.execute(registry)?,
        Command::Tune(command) => command.tune(registry)?,
        Command::Queue(command) => command.execute(registry)?,
        Command::Check(command) => command.execute(registry)?,
        Command::Bench(command) => command.execute(registry)?,
        Command::Rerun(command) => command.execute(registry)?,
        Command::Report(command) => command.execute(registry)?,
        Command::Export(command) => command.execute(registry)?,
        Command::Stats(command) => command.execute()?,
        Command::Rate(command) => command.execute(registry)?,
        Command::List(command) => command.execute(registry)?,
        Command::Init(command) => command.execute()?,
        Command::Perft(command) => command.execute(registry)?,
        Command::Play(command) => command.execute(registry)?,
        Command::Engine(command) => command.execute(registry)?,
        Command::Worker(command) => command.execute(registry)?,
        Command::Caller => caller::execute(registry)?,
        Command::Schema { engine } => {
            let file = if engine { FileKind::Engine } else { FileKind::Tournament };
            print(format_args!("{:#}\n", config::schema(file)))?
        }
        Command::Completions { shell } => print(completions(registry, shell))?,
    }
    Ok(())
}

fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush()).map_err(Error::output)
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer(&mut out, value).map_err(io::Error::from);
    written.and_then(|()| writeln!(out)).and_then(|()| out.flush()).map_err(Error::output)
}

#[derive(Args)]
struct OutputFlag {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl OutputFlag {
    fn print(&self, summary: &Summary) -> Result<()> {
        self.print_as(summary, summary)
    }

    fn print_as(&self, json: &impl serde::Serialize, text: impl std::fmt::Display) -> Result<()> {
        if self.json { print_json(json) } else { print(text) }
    }
}

fn say_written(path: &Path) {
    say(format_args!("wrote {}", path.display()));
}

/// This process's command line as it would be typed, without the secret in the address of a server
/// or a repository.
fn command_line() -> String {
    let mut words = vec!["joust".to_owned()];
    for argument in std::env::args_os().skip(1) {
        let text = argument.to_string_lossy();
        let text = match text.strip_prefix("--cluster=") {
            Some(url) => format!("--cluster={}", without_secrets(url)),
            None if words.last().is_some_and(|last| last == "--cluster") => without_secrets(&text),
            None if text.contains("repo") => without_logins(&text),
            None => text.into_owned(),
        };
        // Quoting fails only on a NUL, which no argument can hold.
        words.push(shlex::try_quote(&text).unwrap_or_default().into_owned());
    }
    words.join(" ")
}
