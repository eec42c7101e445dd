//! The commands that games bring: `solve`, `train`, `calibrate`, `openings`, `study` and `explain`.

mod console;

use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use joust_core::{OptionKind, OptionSpec, Options, Tool, ToolCall, ToolKind, Value};

use self::console::Console;
use super::{Failure, print, print_json};
use crate::Registry;
use crate::error::Result;
use crate::plan::defaults;
use crate::report::files::{check_page, write_findings};
use crate::report::terminal;
use crate::system::panic::catch_panic;
use crate::system::{self, files, own_files};

const KINDS: [(ToolKind, &str, &str); 6] = [
    (ToolKind::Solve, "solve", "Find the exact values of positions"),
    (ToolKind::Train, "train", "Fit a game's evaluation weights"),
    (ToolKind::Calibrate, "calibrate", "Fit the parameters of selective search"),
    (ToolKind::Openings, "openings", "Generate a balanced opening book"),
    (ToolKind::Study, "study", "Run a paper's experiment: tables, CSV and charts"),
    (ToolKind::Explain, "explain", "Say why a bot would choose its move"),
];

fn tools_of<'a>(registry: &'a Registry, word: &str) -> Vec<&'a Tool> {
    registry
        .tools()
        .filter(|tool| KINDS.iter().any(|&(kind, name, _)| kind == tool.kind && name == word))
        .collect()
}

pub(super) fn commands(registry: &Registry) -> impl Iterator<Item = Command> {
    KINDS.into_iter().filter_map(|(_, word, about)| {
        let tools = tools_of(registry, word);
        let family =
            Command::new(word).about(about).subcommand_required(true).arg_required_else_help(true);
        let family = family.after_help(example(word, tools.first()?)).disable_help_subcommand(true);
        Some(family.subcommands(tools.into_iter().map(|tool| command(word, tool))))
    })
}

fn example(word: &str, tool: &Tool) -> String {
    format!("Example:\n  joust {word} {}{}", tool.name, tool.inputs.map_or("", |_| " FILE"))
}

fn flag(spec: &OptionSpec) -> Arg {
    let mut help = spec.help.clone();
    // As the name of the value, the choices would leave no room for the help beside them.
    if let OptionKind::Choice(words) = &spec.kind {
        help += &format!(" [possible values: {}]", words.join(", "));
    }
    if !spec.default.to_string().is_empty() {
        help += &format!(" [default: {}]", spec.default);
    }
    let flag =
        Arg::new(format!("option {}", spec.name)).long(spec.name.replace('_', "-")).help(help);
    match &spec.kind {
        OptionKind::Flag => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        OptionKind::Choice(_) => flag.value_name("WORD"),
        OptionKind::Integer(_) => flag.value_name("N").allow_negative_numbers(true),
        OptionKind::Real(_) => flag.value_name("X").allow_negative_numbers(true),
        OptionKind::Text => flag.value_name("TEXT").allow_hyphen_values(true),
        OptionKind::File => flag.value_name("FILE"),
    }
}

fn command(word: &str, tool: &Tool) -> Command {
    let path = |id: &'static str, name: &'static str| {
        Arg::new(id).value_name(name).value_parser(value_parser!(PathBuf))
    };
    let out = |name| path("out", name).long("out");
    let study_folder = format!("{}/{}", defaults::RUNS_FOLDER, tool.name);
    let out = match (tool.product, tool.kind) {
        (Some(file), _) => Some(out("FILE").help("The file to write").default_value(file)),
        (None, ToolKind::Study) => {
            Some(out("FOLDER").help("The folder to write").default_value(study_folder))
        }
        _ => None,
    };
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue);
    let threads = Arg::new("threads")
        .long("threads")
        .value_name("N")
        .value_parser(value_parser!(u16).range(1..=1024));
    Command::new(tool.name)
        .about(tool.about)
        .after_help(example(word, tool))
        .args(tool.inputs.map(|help| path("inputs", "FILE").num_args(0..).help(help)))
        .args(tool.options.iter().map(flag))
        .args(out)
        .arg(threads.help("The threads to use [default: the cores available]"))
        .arg(json.help("Print the result as JSON lines"))
}

pub(super) fn chosen<'a>(
    registry: &'a Registry,
    matches: &'a ArgMatches,
) -> Option<(&'a Tool, &'a ArgMatches)> {
    let (word, family) = matches.subcommand()?;
    let (name, arguments) = family.subcommand()?;
    Some((tools_of(registry, word).into_iter().find(|tool| tool.name == name)?, arguments))
}

fn check_product(file: &Path, has_named: bool, tool: &Tool, call: &ToolCall) -> Result<()> {
    let file_options = tool.options.iter().filter(|spec| spec.kind == OptionKind::File);
    let mut inputs = call.inputs.clone();
    inputs.extend(
        file_options
            .filter_map(|spec| call.options.get(&spec.name))
            .map(|value| value.to_string().into()),
    );
    own_files::check_named(file, inputs.iter().map(PathBuf::as_path))?;
    if !has_named {
        own_files::check(file)?;
    }
    files::check_writable(file)
}

pub(super) fn execute(tool: &Tool, arguments: &ArgMatches) -> Result<(), Failure> {
    let given = tool.options.iter().filter_map(|spec| {
        let text = arguments.get_one::<String>(&format!("option {}", spec.name))?;
        Some((&spec.name, Value::Text(text.clone())))
    });
    let mut call = ToolCall::new(
        given.collect::<Options>().resolve(&tool.options)?,
        arguments.try_get_many("inputs").ok().flatten().into_iter().flatten().cloned().collect(),
        arguments.get_one::<u16>("threads").map_or_else(system::cores, |&threads| threads.into()),
    );
    call.threads_are_given = arguments.contains_id("threads");
    let json = arguments.get_flag("json");
    let out = arguments.try_get_one::<PathBuf>("out").ok().flatten();
    let has_named =
        out.is_some() && arguments.value_source("out") == Some(ValueSource::CommandLine);
    // Hours of work must not end on a file that cannot be written.
    match out {
        Some(file) if tool.product.is_some() => check_product(file, has_named, tool, &call)?,
        Some(folder) => check_page(folder)?,
        None => {}
    }
    let observer = Console::new(json);
    let findings = catch_panic(|| (tool.run)(&call, &observer))
        .map_err(|panic| Failure::ToolPanicked { tool: tool.name, source: panic.into() })??;
    let streamed = observer.has_printed_rows();
    drop(observer);

    let command = super::command_line();
    let saved = out
        .map(|out| write_findings(tool, &findings, &command, out, has_named, super::say_written));
    if !json {
        print(terminal::findings(&findings.tables, &findings.notes))?;
    } else if let Some(table) = findings.tables.first().filter(|_| !streamed) {
        for row in &table.rows {
            let cells = table.columns.iter().zip(row.iter().cloned());
            print_json(&serde_json::Value::from_iter(cells))?;
        }
    }
    saved.transpose()?;
    Ok(())
}
