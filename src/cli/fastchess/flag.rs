//! The grammar of fastchess's command line: `-flag VALUE...`, where a value may be `KEY=VALUE`.

use std::fmt::Display;
use std::str::FromStr;

use joust_core::text::quoted;

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Flag<'a> {
    pub(super) name: &'a str,
    pub(super) values: &'a [String],
}

/// A value of a flag. `key` is empty where the flag takes just one.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    flag: &'a str,
    pub(super) key: &'a str,
    pub(super) value: &'a str,
}

pub(super) fn flags(arguments: &[String]) -> Result<Vec<Flag<'_>>> {
    let is_flag = |word: &str| word.starts_with('-') && word.parse::<f64>().is_err();
    if let Some(first) = arguments.first().filter(|first| !is_flag(first)) {
        return Err(Error::input(format!(
            "expected a flag such as -engine, not {}",
            quoted(first)
        )));
    }
    let groups = arguments.chunk_by(|_, next| !is_flag(next));
    Ok(groups.map(|words| Flag { name: &words[0], values: &words[1..] }).collect())
}

impl<'a> Flag<'a> {
    pub(super) fn refuse(self, reason: impl Display) -> Error {
        Error::input(format!("{} {reason}", quoted(self.name)))
    }

    /// Checks that it has no value, and gives `true`.
    pub(super) fn switch(self) -> Result<bool> {
        match self.values.first() {
            Some(stray) => Err(self.refuse(format!("takes no value, but has {}", quoted(stray)))),
            None => Ok(true),
        }
    }

    pub(super) fn only(self) -> Result<Setting<'a>> {
        match self.values {
            [value] => Ok(Setting { flag: self.name, key: "", value }),
            _ => Err(self.refuse(format!("takes one value, not {}", self.values.len()))),
        }
    }

    pub(super) fn settings(self) -> Result<Vec<Setting<'a>>> {
        let setting = |word: &'a String| match word.split_once('=') {
            Some((key, value)) => Ok(Setting { flag: self.name, key, value }),
            // cutechess writes it without a value.
            None if word == "whitepov" => Ok(Setting { flag: self.name, key: word, value: "true" }),
            None => Err(Setting { flag: self.name, key: "", value: word }.unsupported()),
        };
        self.values.iter().map(setting).collect()
    }
}

impl Setting<'_> {
    pub(super) fn refuse(self, reason: impl Display) -> Error {
        let sign = if self.key.is_empty() { "" } else { "=" };
        let shown = quoted(&format!("{} {}{sign}{}", self.flag, self.key, self.value));
        Error::input(format!("{shown} {reason}"))
    }

    pub(super) fn unsupported(self) -> Error {
        self.refuse("is not supported")
    }

    pub(super) fn count(self) -> Result<u32> {
        self.parse("a whole number, 0 or more")
    }

    /// A count for which 0 means that there is no limit.
    pub(super) fn limit(self) -> Result<Option<i64>> {
        match self.value.parse() {
            Ok(0) => Ok(None),
            Ok(limit @ 1..) => Ok(Some(limit)),
            _ => Err(self.refuse("needs a whole number, 0 or more")),
        }
    }

    pub(super) fn real(self) -> Result<f64> {
        let real = self.value.parse().ok().filter(|real: &f64| real.is_finite());
        real.ok_or_else(|| self.refuse("needs a number"))
    }

    pub(super) fn is_true(self) -> Result<bool> {
        self.parse("true or false")
    }

    pub(super) fn parse<T: FromStr>(self, wanted: &str) -> Result<T> {
        self.value.parse().map_err(|_| self.refuse(format!("needs {wanted}")))
    }

    /// The meaning of its word, out of these.
    pub(super) fn choice<T: Copy>(self, words: &[(&str, T)]) -> Result<T> {
        let found = words.iter().find(|(word, _)| *word == self.value);
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<&str> = words.iter().map(|&(word, _)| word).collect();
            self.refuse(format!("is not supported; use one of {}", words.join(", ")))
        })
    }
}
