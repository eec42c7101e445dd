//! `tune.options_file`: OpenBench's list of options for SPSA.

use joust_core::Value;
use joust_core::text::quoted;

use super::tune_option::{Line, TunedOption};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::Dimension;

pub(super) const MAX_OPTIONS: usize = 10_000;
const FORM: &str = "name, int or float, value, min, max, C_end, R_end";
/// Word processors make quotes curly, and web pages put spaces of no width around words.
const QUOTES: &str = "\"'“”„‘’\u{200b}";
const SEPARATORS: [char; 3] = [';', '\t', ','];

pub(super) fn read(node: &Node) -> Result<Vec<TunedOption>> {
    let path = node.path();
    let source = node.location.source.read_named(&path).map_err(|error| node.refuse(error))?;
    let lines = (1..).zip(source.text.lines()).filter(|(_, line)| !line.chars().all(is_filler));
    let read_line = |(number, text): (u32, &str)| {
        let place = format!("{}, line {number}", path.display());
        let (dimension, start) =
            parse(text).map_err(|reason| node.refuse(format!("{place}: {reason}")))?;
        let line = Some(Line { place, start });
        TunedOption { dimension, node: node.clone(), line }.with_checked_range()
    };
    lines.take(MAX_OPTIONS + 1).map(read_line).collect()
}

/// Whether a character is of the kind that stands between fields, or around one.
fn is_filler(character: char) -> bool {
    character.is_whitespace() || SEPARATORS.contains(&character) || QUOTES.contains(character)
}

/// A line's fields, if this separator gives seven.
fn fields(line: &str, separator: char) -> Option<[String; 7]> {
    let fields = line.trim_matches(is_filler).split(separator).map(|it| it.trim_matches(is_filler));
    let mut fields: [String; 7] = Vec::from_iter(fields.map(str::to_owned)).try_into().ok()?;
    // Spreadsheets separate with semicolons where numbers have a decimal comma.
    if separator == ';' {
        fields[2..].iter_mut().for_each(|number| *number = number.replace(',', "."));
    }
    Some(fields)
}

/// The range that a line gives, and its starting value.
fn parse(line: &str) -> Result<(Dimension, Value), String> {
    let fields = SEPARATORS.into_iter().find_map(|separator| fields(line, separator));
    let fields =
        fields.ok_or_else(|| format!("expected seven fields with commas between them: {FORM}"))?;
    let [name, kind, start, from, to, step, rate] = fields.each_ref().map(String::as_str);
    let integer = kind.eq_ignore_ascii_case("int");
    if !integer && !kind.eq_ignore_ascii_case("float") {
        return Err(format!("expected `int` or `float`, found {}", quoted(kind)));
    }
    let number = |text: &str| {
        let number = text.parse().ok().filter(|number: &f64| number.abs() <= 1e15);
        number.ok_or_else(|| format!("{} is not a number", quoted(text)))
    };
    let start = number(start)?;
    let start = if integer { Value::Integer(start.round() as i64) } else { Value::Real(start) };
    let dimension = Dimension {
        name: name.to_owned(),
        from: number(from)?,
        to: number(to)?,
        step: number(step)?,
        integer,
        rest_of_line: Some(fields[3..].join(", ")),
        ..Dimension::default()
    };
    number(rate)?;
    Ok((dimension, start))
}
