//! What an XBoard engine declares of itself.

use joust_core::{OptionKind, OptionSpec, Value};

const MAX_OPTIONS: usize = 10_000;

/// Features that are honoured, or that switch off something that is never sent.
const ACCEPTED: &[&str] = &[
    "ping",
    "setboard",
    "san",
    "usermove",
    "time",
    "reuse",
    "myname",
    "variants",
    "nps",
    "memory",
    "smp",
    "egt",
    "option",
    "done",
    "debug",
    "draw",
    "analyze",
    "colors",
    "name",
    "ics",
    "pause",
    "playother",
];

#[derive(Default)]
pub(super) struct Features {
    pub(super) name: String,
    pub(super) ping: bool,
    pub(super) setboard: bool,
    pub(super) san: bool,
    /// Whether the feature `san` is rejected, as a rules program's moves have no SAN.
    pub(super) is_denied_san: bool,
    pub(super) usermove: bool,
    pub(super) nps: bool,
    pub(super) refuses_time: bool,
    pub(super) plays_once: bool,
    /// `None` if it does not say.
    pub(super) variants: Option<String>,
    /// `Some(false)` asks for more time.
    pub(super) done: Option<bool>,
    pub(super) options: Vec<Setting>,
}

/// An option, and how it is sent.
pub(super) struct Setting {
    pub(super) spec: OptionSpec,
    /// What goes before the value; all of it for a button.
    command: String,
    is_button: bool,
}

impl Setting {
    pub(super) fn command(&self, value: &Value) -> String {
        match value {
            Value::Flag(false) if self.is_button => String::new(),
            _ if self.is_button => format!("{}\n", self.command),
            &Value::Flag(flag) => format!("{}{}\n", self.command, u8::from(flag)),
            _ => format!("{}{value}\n", self.command),
        }
    }
}

impl Features {
    /// Reads what follows `feature`, and gives the replies.
    pub(super) fn read(&mut self, mut text: &str) -> String {
        let mut replies = String::new();
        while let Some((name, rest)) = text.split_once('=') {
            let (value, rest) = match rest.strip_prefix('"') {
                Some(rest) => rest.split_once('"').unwrap_or((rest, "")),
                None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            };
            let name = name.trim();
            self.set(name, value);
            let is_accepted = ACCEPTED.contains(&name) || (name.starts_with("sig") && value == "0");
            let is_accepted = is_accepted && !(name == "san" && value == "1" && !self.san);
            replies += &format!("{} {name}\n", if is_accepted { "accepted" } else { "rejected" });
            text = rest;
        }
        replies
    }

    /// An engine that lists no variants is taken to play them all.
    pub(super) fn has_variant(&self, variant: &str) -> bool {
        let is_listed = |listed: &str| listed.split(',').any(|name| name.trim() == variant);
        self.variants.as_deref().is_none_or(is_listed)
    }

    fn set(&mut self, name: &str, value: &str) {
        let is_on = value == "1";
        match name {
            "myname" => value.clone_into(&mut self.name),
            "ping" => self.ping = is_on,
            "setboard" => self.setboard = is_on,
            "san" => self.san = is_on && !self.is_denied_san,
            "usermove" => self.usermove = is_on,
            "nps" => self.nps = is_on,
            "time" => self.refuses_time = !is_on,
            "reuse" => self.plays_once = !is_on,
            "variants" => self.variants = Some(value.to_owned()),
            "done" => self.done = Some(is_on),
            _ if self.options.len() >= MAX_OPTIONS => {}
            // UCI's names serve too, so that one setting fits engines of both kinds.
            "memory" if is_on => self.add_numbers(["memory", "Hash"]),
            "smp" if is_on => self.add_numbers(["cores", "Threads"]),
            "egt" => self.options.extend(value.split(',').map(str::trim).map(|kind| Setting {
                spec: OptionSpec::text(&format!("egtpath {kind}"), "", ""),
                command: format!("egtpath {kind} "),
                is_button: false,
            })),
            "option" => {
                let Some(option) = parse_option(value) else { return };
                self.options.retain(|old| !old.spec.name.eq_ignore_ascii_case(&option.spec.name));
                self.options.push(option);
            }
            _ => {}
        }
    }

    fn add_numbers(&mut self, names: [&str; 2]) {
        self.options.extend(names.map(|name| Setting {
            spec: OptionSpec::integer(name, 1, 1..=i32::MAX.into(), ""),
            command: format!("{} ", names[0]),
            is_button: false,
        }));
    }
}

/// Reads `NAME -KIND VALUES`.
fn parse_option(text: &str) -> Option<Setting> {
    let kinds =
        ["button", "save", "reset", "check", "string", "file", "path", "spin", "slider", "combo"];
    let (name, kind, rest) = text.match_indices(" -").find_map(|(at, _)| {
        let (kind, rest) = text[at + 2..].split_once(' ').unwrap_or((&text[at + 2..], ""));
        kinds.contains(&kind).then(|| (text[..at].trim(), kind, rest.trim()))
    })?;
    let is_button = matches!(kind, "button" | "save" | "reset");
    let (kind, default) = match kind {
        "spin" | "slider" => {
            let mut numbers = rest.split_whitespace().map(str::parse);
            let mut next = || numbers.next()?.ok();
            let (default, low, high) = (next()?, next()?, next()?);
            (OptionKind::Integer(low..=high), Value::Integer(default))
        }
        "combo" => {
            let choices = || rest.split("///").map(str::trim);
            let default =
                choices().find_map(|choice| choice.strip_prefix('*')).or(choices().next());
            let words = choices().map(|choice| choice.trim_start_matches('*').to_owned());
            (OptionKind::Choice(words.collect()), Value::Text(default?.to_owned()))
        }
        "string" | "file" | "path" => (OptionKind::Text, Value::Text(rest.to_owned())),
        _ => (OptionKind::Flag, Value::Flag(rest == "1")),
    };
    let command = format!("option {name}{}", if is_button { "" } else { "=" });
    let spec = OptionSpec::new(name, kind, default, "");
    (!name.is_empty()).then_some(Setting { spec, command, is_button })
}
