//! OpenBench's list of options for SPSA.

use joust_core::Value;
use joust_core::text::quoted;

use super::node::Node;
use super::source::Source;
use crate::error::Result;

const FORM: &str = "name, int or float, value, min, max, C_end, R_end";

/// One line of the list.
pub(super) struct ListedOption {
    /// The file and the line.
    pub(super) place: String,
    pub(super) name: String,
    pub(super) integer: bool,
    pub(super) start: Value,
    pub(super) range: [f64; 3],
    /// The fields after the value, as they were written.
    pub(super) rest: String,
}

pub(super) fn read(node: &Node) -> Result<Vec<ListedOption>> {
    let path = node.path();
    let label = path.display().to_string();
    let source = Source::read(&path, label.clone()).map_err(|error| node.refuse(error))?;
    let lines = (1..).zip(source.text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line): (u32, &str)| {
        let place = format!("{label}, line {number}");
        option(line, place.clone()).map_err(|reason| node.refuse(format!("{place}: {reason}")))
    };
    lines.take(super::shape::MAX_ENTRIES + 1).map(parse).collect()
}

fn option(line: &str, place: String) -> Result<ListedOption, String> {
    let fields: Vec<&str> = line.split(',').map(str::trim).collect();
    let [name, kind, start, from, to, step, rate] = fields[..] else {
        return Err(format!("expected seven fields with commas between them: {FORM}"));
    };
    let integer = kind.eq_ignore_ascii_case("int");
    if !integer && !kind.eq_ignore_ascii_case("float") {
        return Err(format!("expected `int` or `float`, found {}", quoted(kind)));
    }
    let number = |text: &str| {
        let number = text.parse().ok().filter(|number: &f64| number.abs() <= 1e15);
        number.ok_or_else(|| format!("{} is not a number", quoted(text)))
    };
    let (start, range) = (number(start)?, [number(from)?, number(to)?, number(step)?]);
    number(rate)?;
    let start = if integer { Value::Integer(start.round() as i64) } else { Value::Real(start) };
    Ok(ListedOption {
        place,
        name: name.to_owned(),
        integer,
        start,
        range,
        rest: fields[3..].join(", "),
    })
}
