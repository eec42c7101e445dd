//! `-engine` and `-each` as `[[engine]]` tables.

use std::path::Path;

use joust_core::text::quoted;
use serde_json::{Value, json};

use super::flag::Setting;
use crate::error::{Error, Result};

/// fastchess waits without end for a move that has no time limit.
const MOVE_TIMEOUT: &str = "1000h";

/// The tables, and the one time margin that the engines share, in milliseconds.
pub(super) fn tables(
    engines: &[Vec<Setting>],
    each: &[Setting],
    wait_ms: u32,
) -> Result<(Vec<Value>, u32)> {
    if engines.len() < 2 {
        return Err(Error::input("name two engines or more, each as `-engine cmd=PROGRAM`"));
    }
    let (mut tables, mut names, mut margins) = (Vec::new(), Vec::new(), Vec::new());
    for own in engines {
        let (mut table, margin) = table(own.iter().chain(each).copied())?;
        let name = table["name"].as_str().unwrap_or_default().to_owned();
        let earlier = names.iter().filter(|&other| *other == name).count();
        if earlier > 0 {
            table["name"] = json!(format!("{name}_{}", earlier + 1));
        }
        table["startup_timeout"] = json!(format!("{wait_ms}ms"));
        names.push(name);
        margins.extend(margin);
        tables.push(table);
    }
    margins.dedup();
    match margins[..] {
        [_, _, ..] => {
            Err(Error::input("`timemargin` must be the same for all engines with a time limit"))
        }
        _ => Ok((tables, margins.pop().unwrap_or(0))),
    }
}

/// One table, with its time margin if its time is limited.
fn table<'a>(settings: impl Iterator<Item = Setting<'a>>) -> Result<(Value, Option<u32>)> {
    let mut table = json!({"name": null, "command": null, "protocol": "uci", "limit": {}});
    let (mut program, mut arguments, mut margin) = (None, Vec::new(), 0);
    let positive = |number: u64| Some(number).filter(|&number| number > 0);
    for setting in settings {
        let value = setting.value;
        match setting.key {
            "cmd" => program = Some(value),
            "name" | "dir" => table[setting.key] = json!(value),
            "args" => {
                arguments = shlex::split(value)
                    .ok_or_else(|| setting.refuse("has an unclosed quotation mark"))?
            }
            "arg" => arguments.push(value.to_owned()),
            "proto" => {
                table["protocol"] = json!(setting.choice(&[("uci", "uci"), ("xboard", "xboard")])?)
            }
            "restart" => {
                table["restart"] =
                    json!(setting.choice(&[("on", true), ("off", false), ("auto", false)])?)
            }
            "tc" if value.contains("hg") => return Err(setting.unsupported()),
            "tc" => {
                let clock = value.trim_start_matches("infinite/").trim_start_matches("inf/");
                let is_unlimited = matches!(clock, "inf" | "infinite" | "0");
                table["limit"]["clock"] = json!((!is_unlimited).then_some(clock));
            }
            "st" => {
                table["limit"]["move_time"] = json!(format!("{}s", value.trim_end_matches('s')))
            }
            "nodes" => {
                table["limit"]["nodes"] = json!(positive(
                    setting
                        .parse::<i64>("a whole number")?
                        .try_into()
                        .map_err(|_| setting.unsupported())?
                ))
            }
            "depth" | "plies" => table["limit"]["depth"] = json!(positive(setting.count()?.into())),
            "timemargin" => margin = setting.count()?,
            key => match key.strip_prefix("option.") {
                Some(option) => table["options"][option] = json!(value),
                None => return Err(setting.unsupported()),
            },
        }
    }

    let program = program.ok_or_else(|| Error::input("each `-engine` needs `cmd=PROGRAM`"))?;
    let beside = Path::new(table["dir"].as_str().unwrap_or(".")).join(program);
    let is_path = program.contains('/') || beside.is_file();
    let path: std::path::PathBuf = beside.components().collect();
    arguments
        .insert(0, if is_path { path.to_string_lossy().into_owned() } else { program.to_owned() });
    table["command"] = json!(arguments);
    if table["name"].is_null() {
        table["name"] = json!(Path::new(program).file_stem().map(|stem| stem.to_string_lossy()));
    }
    if !table["options"].is_null() {
        table["skip_invalid_options"] = json!(true);
    }
    let limits = ["clock", "move_time", "nodes", "depth"].map(|key| !table["limit"][key].is_null());
    let refuse = |reason| Error::input(format!("the engine {} {reason}", quoted(program)));
    match limits {
        [true, true, ..] => Err(refuse("has both `tc` and `st`")),
        [false, false, false, false] => {
            Err(refuse("needs a limit: `tc`, `st`, `nodes` or `depth`"))
        }
        [false, false, ..] => {
            table["move_timeout"] = json!(MOVE_TIMEOUT);
            Ok((table, None))
        }
        _ => Ok((table, Some(margin))),
    }
}
