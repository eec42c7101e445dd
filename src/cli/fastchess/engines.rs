//! `-engine` and `-each` as `[[engine]]` tables.

use std::path::{Path, PathBuf};

use joust_core::text::quoted;

use super::flag::Setting;
use crate::cli::named_engine::number_namesakes;
use crate::config::Node;
use crate::error::{Error, Result};

/// fastchess waits without end for a move that has no time limit.
const MOVE_TIMEOUT: &str = "1000h";

/// The tables, and the one time margin that the engines share, in milliseconds.
pub(super) fn tables(
    engines: &[Vec<Setting>],
    each: &[Setting],
    wait_ms: u32,
) -> Result<(Vec<Node>, u32)> {
    if engines.len() < 2 {
        return Err(Error::input("name two engines or more, each as `-engine cmd=PROGRAM`"));
    }
    let mut tables = Vec::new();
    let mut margins = Vec::new();
    for own in engines {
        let (mut table, margin) = table(own.iter().chain(each).copied())?;
        table.set("startup_timeout", format!("{wait_ms}ms"));
        tables.push(table);
        margins.extend(margin);
    }
    number_namesakes(&mut tables, '_');
    margins.dedup();
    if margins.len() > 1 {
        return Err(Error::input(
            "`timemargin` must be the same for all engines with a time limit",
        ));
    }
    Ok((tables, margins.pop().unwrap_or(0)))
}

/// One table, with its time margin if its time is limited.
fn table<'a>(settings: impl Iterator<Item = Setting<'a>>) -> Result<(Node, Option<u32>)> {
    let mut table = Node::from(toml::toml!(protocol = "uci"));
    let mut options = toml::Table::new();
    let mut program = None;
    let mut command = Vec::new();
    let mut margin = 0;
    for setting in settings {
        let value = setting.value;
        match setting.key {
            "cmd" => program = Some(value),
            "name" | "dir" => table.set(setting.key, value),
            "args" => {
                let unclosed = || setting.refuse("has an unclosed quotation mark");
                command = shlex::split(value).ok_or_else(unclosed)?;
            }
            "arg" => command.push(value.to_owned()),
            "proto" => {
                table.set("protocol", setting.choice(&[("uci", "uci"), ("xboard", "xboard")])?)
            }
            "restart" => {
                let choices = [("on", true), ("off", false), ("auto", false)];
                table.set("restart", setting.choice(&choices)?);
            }
            "tc" if value.contains("hg") => return Err(setting.unsupported()),
            "tc" => {
                let clock = value.trim_start_matches("infinite/").trim_start_matches("inf/");
                let is_unlimited = matches!(clock, "inf" | "infinite" | "0");
                table.set_optional("limit.clock", (!is_unlimited).then_some(clock));
            }
            "st" => table.set("limit.move_time", format!("{}s", value.trim_end_matches('s'))),
            "nodes" => table.set_optional("limit.nodes", setting.limit()?),
            "depth" | "plies" => table.set_optional("limit.depth", setting.limit()?),
            "whitepov" => table.set("white_pov", setting.is_true()?),
            "timemargin" => margin = setting.count()?,
            key => {
                let option = key.strip_prefix("option.").ok_or_else(|| setting.unsupported())?;
                options.insert(option.to_owned(), value.into());
            }
        }
    }

    let program = program.ok_or_else(|| Error::input("each `-engine` needs `cmd=PROGRAM`"))?;
    let beside = Path::new(table.text("dir").as_deref().unwrap_or(".")).join(program);
    let is_path = program.contains('/') || beside.is_file();
    let path: PathBuf = if is_path { beside.components().collect() } else { program.into() };
    command.insert(0, path.to_string_lossy().into_owned());
    table.set("command", command);
    table.set("name", table.engine_name());
    if !options.is_empty() {
        table.set("options", options);
        table.set("skip_invalid_options", true);
    }
    let refuse = |reason| Err(Error::input(format!("the engine {} {reason}", quoted(program))));
    match (table.get("limit"), table.get("limit.clock"), table.get("limit.move_time")) {
        (None, ..) => refuse("needs a limit: `tc`, `st`, `nodes` or `depth`"),
        (_, Some(_), Some(_)) => refuse("has both `tc` and `st`"),
        (_, None, None) => {
            table.set("move_timeout", MOVE_TIMEOUT);
            Ok((table, None))
        }
        _ => Ok((table, Some(margin))),
    }
}
