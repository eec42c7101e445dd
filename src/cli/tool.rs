//! The commands that games bring: `solve`, `train`, `calibrate`, `openings`, `study` and `explain`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use joust_core::{
    Findings, Observer, OptionKind, OptionSpec, Options, Table, Tool, ToolCall, ToolKind, Value,
};

use super::{print, print_json};
use crate::error::{Error, Result};
use crate::progress::{Progress, say};
use crate::referee::guarded;
use crate::report::{chart, export, page, terminal};
use crate::{Registry, config, files};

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
    let needs_file = tool.inputs.is_some() && tool.product.is_none();
    format!("Example:\n  joust {word} {}{}", tool.name, if needs_file { " FILE" } else { "" })
}

fn flag(spec: &OptionSpec) -> Arg {
    let default = Some(spec.default.to_string()).filter(|it| !it.is_empty());
    let help =
        default.map_or(spec.help.clone(), |default| format!("{} [default: {default}]", spec.help));
    let flag =
        Arg::new(format!("option {}", spec.name)).long(spec.name.replace('_', "-")).help(help);
    match &spec.kind {
        OptionKind::Flag => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        OptionKind::Choice(words) => flag.value_name(words.join("|")),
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
    let out = match (tool.product, tool.kind) {
        (Some(name), _) => {
            Some(path("out", "FILE").long("out").help("The file to write").default_value(name))
        }
        (None, ToolKind::Study) => Some(
            path("out", "DIR")
                .long("out")
                .help("The folder to write")
                .default_value(format!("logs/{}", tool.name)),
        ),
        _ => None,
    };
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
        .arg(
            Arg::new("json")
                .long("json")
                .action(ArgAction::SetTrue)
                .help("Print the result as JSON lines"),
        )
}

/// Lets `joust train` stand for `joust train othello`. That holds for the first game that offers
/// the command, so a later game cannot change its meaning.
pub(super) fn name_the_only_tool(registry: &Registry, arguments: &mut Vec<OsString>) {
    let Some(word) = arguments.get(1).and_then(|it| it.to_str()) else { return };
    let tools = tools_of(registry, word);
    let next = arguments.get(2).map(|it| it.to_string_lossy()).unwrap_or_default();
    if let Some(first) =
        tools.first().filter(|tool| tool.product.is_some() && registry.game(&next).is_err())
    {
        arguments.insert(2, first.name.into());
    }
}

pub(super) fn chosen<'a>(
    registry: &'a Registry,
    matches: &'a ArgMatches,
) -> Option<(&'a Tool, &'a ArgMatches)> {
    let (word, family) = matches.subcommand()?;
    let (name, arguments) = family.subcommand()?;
    Some((tools_of(registry, word).into_iter().find(|tool| tool.name == name)?, arguments))
}

/// Shows a tool's progress, and prints its rows as they come.
struct Console {
    json: bool,
    progress: Progress,
    task: (String, u64, u64),
    /// The widths of the columns, once a row has been printed.
    widths: Option<Vec<usize>>,
}

impl Console {
    fn print_row(&mut self, row: &serde_json::Value) -> Result<()> {
        let cells: Vec<(&String, String)> = row
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, it)| (key, terminal::cell(it)))
            .collect();
        let first = self.widths.is_none();
        let widths = self.widths.get_or_insert_with(|| {
            cells.iter().map(|(key, cell)| key.len().max(cell.len()).max(10)).collect()
        });
        let line = |texts: Vec<&String>| {
            let padded = texts
                .iter()
                .zip(widths.iter().chain(std::iter::repeat(&0)))
                .map(|(text, width)| format!(" {text:>width$}"));
            padded.collect::<String>() + "\n"
        };
        let heading =
            if first { line(cells.iter().map(|(key, _)| *key).collect()) } else { String::new() };
        let text = if self.json {
            format!("{row}\n")
        } else if let Some(table) = inner_table(row) {
            terminal::findings(&[table], &[])
        } else {
            heading + &line(cells.iter().map(|(_, cell)| cell).collect())
        };
        self.progress.aside(|| print(text))
    }
}

/// A row that holds an object of objects is a table of its own, titled by the row's other cells.
fn inner_table(row: &serde_json::Value) -> Option<Table> {
    let cells = row.as_object()?;
    let (name, lines) = cells.iter().find_map(|(key, cell)| Some((key, cell.as_object()?)))?;
    let title: Vec<String> =
        cells.values().filter(|it| !it.is_object()).map(terminal::cell).collect();
    let headings = lines.values().next()?.as_object()?.keys();
    let columns: Vec<&str> = [name].into_iter().chain(headings).map(String::as_str).collect();
    let mut table = Table::new(title.join(", "), &columns);
    for (label, line) in lines {
        let figures = line.as_object()?.values().cloned();
        table.rows.push([label.as_str().into()].into_iter().chain(figures).collect());
    }
    Some(table)
}

struct Shared(Mutex<Console>);

impl Shared {
    fn console(&self) -> MutexGuard<'_, Console> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Shared {
    fn progress(&self, task: &str, done: u64, total: u64) {
        let mut console = self.console();
        if console.task.0 != task {
            console.progress.restart();
        }
        console.task = (task.to_owned(), done, total);
        console.progress.show(done, total, task, "");
    }

    fn status(&self, text: &str) {
        let Console { progress, task: (task, done, total), .. } = &mut *self.console();
        progress.show(*done, *total, task, text);
    }

    fn row(&self, row: serde_json::Value) {
        // A tool cannot be told to stop, and with nobody reading there is no point in going on.
        if let Err(error) = self.console().print_row(&row) {
            say(&error);
            std::process::exit(error.status().into());
        }
    }
}

pub(super) fn execute(tool: &Tool, arguments: &ArgMatches) -> Result<()> {
    let given = tool.options.iter().filter_map(|spec| {
        Some((
            &spec.name,
            Value::Text(arguments.get_one::<String>(&format!("option {}", spec.name))?.clone()),
        ))
    });
    let call = ToolCall {
        options: given.collect::<Options>().resolve(&tool.options)?,
        inputs: arguments
            .try_get_many("inputs")
            .ok()
            .flatten()
            .into_iter()
            .flatten()
            .cloned()
            .collect(),
        threads: arguments
            .get_one::<u16>("threads")
            .map_or_else(config::cores, |&threads| threads.into()),
    };
    let (json, out) =
        (arguments.get_flag("json"), arguments.try_get_one::<PathBuf>("out").ok().flatten());
    // Hours of work must not end on a folder that is not there.
    if let Some(file) = out.filter(|_| tool.product.is_some()) {
        files::check_writable(file)?;
    }
    let observer = Shared(Mutex::new(Console {
        json,
        progress: Progress::new(0),
        task: Default::default(),
        widths: None,
    }));
    let findings = guarded(|| (tool.run)(&call, &observer))
        .map_err(|panic| Error::Failed(format!("{} {panic}", tool.name)))??;
    let streamed = observer.console().widths.is_some();
    drop(observer);

    let saved = out.map_or(Ok(()), |out| save(tool, &findings, out));
    if !json {
        print(terminal::findings(&findings.tables, &findings.notes))?;
    } else if let Some(table) = findings.tables.first().filter(|_| !streamed) {
        for row in &table.rows {
            print_json(
                &table.columns.iter().zip(row.iter().cloned()).collect::<serde_json::Value>(),
            )?;
        }
    }
    saved
}

fn save(tool: &Tool, findings: &Findings, out: &Path) -> Result<()> {
    let write = |path: &Path, bytes: &[u8]| {
        files::write(path, bytes).map(|()| say(format_args!("wrote {}", path.display())))
    };
    let page = || page::of_findings(tool.name, tool.about, &super::command_line(), findings);
    if let Some(product) = &findings.product {
        write(out, product)?;
        let has_page =
            !findings.charts.is_empty() && out.symlink_metadata().is_ok_and(|it| it.is_file());
        return if has_page {
            write(&out.with_added_extension("html"), page().as_bytes())
        } else {
            Ok(())
        };
    }
    files::create_folder(out)?;
    for (number, table) in (1..).zip(&findings.tables) {
        write(&out.join(format!("table-{number}.csv")), &export::table_csv(table))?;
    }
    for (number, curves) in (1..).zip(&findings.charts) {
        write(&out.join(format!("chart-{number}.svg")), chart::svg(curves).as_bytes())?;
    }
    // What an earlier, larger study left would pass for part of this one.
    for (stem, extension, count) in
        [("table", "csv", findings.tables.len()), ("chart", "svg", findings.charts.len())]
    {
        let mut number = count + 1;
        while std::fs::remove_file(out.join(format!("{stem}-{number}.{extension}"))).is_ok() {
            number += 1;
        }
    }
    write(&out.join(page::FILE_NAME), page().as_bytes())
}
