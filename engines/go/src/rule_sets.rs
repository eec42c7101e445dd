//! The rule sets that have names, and how SGF states any rules.

use joust_core::{OptionSpec, Options, Value};

use crate::rules::{Go, Ko};
use crate::scoring::{Compensation, Scoring};

/// The settings in which rule sets differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RuleSet {
    pub(crate) scoring: Scoring,
    pub(crate) compensation: Compensation,
    pub(crate) ko: Ko,
    pub(crate) suicide: bool,
}

const fn area(compensation: Compensation, ko: Ko, suicide: bool) -> RuleSet {
    RuleSet { scoring: Scoring::Area, compensation, ko, suicide }
}

/// The rules that a record is read under if it names none. All rules forbid the simple ko.
const PLAIN: RuleSet = area(Compensation::None, Ko::Simple, false);

/// Each with its name in a tournament file and in SGF.
const NAMED: [(&str, &str, RuleSet); 5] = [
    ("chinese", "Chinese", area(Compensation::EachStone, Ko::Positional, false)),
    ("japanese", "Japanese", RuleSet { scoring: Scoring::Territory, ..PLAIN }),
    ("tromp-taylor", "Tromp-Taylor", area(Compensation::None, Ko::Positional, true)),
    ("aga", "AGA", area(Compensation::AllButOne, Ko::Situational, false)),
    ("new-zealand", "NZ", area(Compensation::None, Ko::Situational, true)),
];

pub(crate) fn shorthand() -> OptionSpec {
    let meanings = NAMED.map(|(name, _, rules)| (name.to_owned(), rules.settings()));
    let help = "Stands for `scoring`, `compensation`, `ko` and `suicide`, where they are not given";
    OptionSpec::shorthand("rules", meanings.into(), help)
}

/// A setting's value as a tournament file has it.
fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

impl Go {
    pub(crate) fn rule_set(&self) -> RuleSet {
        let Self { scoring, compensation, ko, suicide, .. } = *self;
        RuleSet { scoring, compensation, ko, suicide }
    }
}

impl RuleSet {
    pub(crate) fn settings(self) -> Options {
        Options::from_iter([
            ("scoring", Value::Text(word(self.scoring))),
            ("compensation", Value::Text(word(self.compensation))),
            ("ko", Value::Text(word(self.ko))),
            ("suicide", Value::Flag(self.suicide)),
        ])
    }

    /// KataGo's words for the ko, the scoring, the tax on eyes and the compensation.
    pub(crate) fn katago_words(self) -> [String; 4] {
        let tax = if self.scoring == Scoring::Area { "none" } else { "seki" };
        let compensation = word(self.compensation).replace("none", "0");
        [word(self.ko), word(self.scoring), tax.to_owned(), compensation]
            .map(|it| it.to_uppercase())
    }

    /// The value of `RU`. Rules without a name are spelled out, as KataGo does.
    pub(crate) fn sgf_name(self, handicap: usize) -> String {
        let fits = |rules: RuleSet| {
            rules == self
                || handicap == 0 && Self { compensation: self.compensation, ..rules } == self
        };
        if let Some((_, name, _)) = NAMED.into_iter().find(|&(.., rules)| fits(rules)) {
            return name.to_owned();
        }
        let [ko, scoring, tax, compensation] = self.katago_words();
        let bonus = if compensation == "0" { String::new() } else { format!("whb{compensation}") };
        format!("ko{ko}score{scoring}tax{tax}sui{}{bonus}", u8::from(self.suicide))
    }

    /// The rules that a value of `RU` names, with only the simple ko forbidden.
    pub(crate) fn of_sgf(name: &str) -> Self {
        let name = name.to_ascii_lowercase().replace([' ', '_'], "-");
        let name = match &*name {
            "korean" | "jp" => "japanese",
            "goe" | "ing" => "nz",
            other => other,
        };
        let is_named = |(own, in_sgf, _): &(&str, &str, Self)| {
            name.starts_with(own) || name.eq_ignore_ascii_case(in_sgf)
        };
        let spelled_out = Self {
            scoring: if name.contains("scoreterritory") {
                Scoring::Territory
            } else {
                Scoring::Area
            },
            compensation: match name.split_once("whbn") {
                Some((_, rest)) if rest.starts_with("-1") => Compensation::AllButOne,
                Some(_) => Compensation::EachStone,
                None => Compensation::None,
            },
            suicide: name.contains("sui1"),
            ..PLAIN
        };
        let named = NAMED.into_iter().find(is_named);
        named.map_or(spelled_out, |(.., rules)| Self { ko: Ko::Simple, ..rules })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_rules_are_read_back_from_their_name_in_sgf() {
        for scoring in [Scoring::Area, Scoring::Territory] {
            for compensation in
                [Compensation::None, Compensation::EachStone, Compensation::AllButOne]
            {
                for (ko, suicide) in [Ko::Simple, Ko::Positional, Ko::Situational]
                    .into_iter()
                    .flat_map(|ko| [(ko, false), (ko, true)])
                {
                    let rules = RuleSet { scoring, compensation, ko, suicide };
                    let name = rules.sgf_name(2);
                    assert!(
                        RuleSet::of_sgf(&name) == RuleSet { ko: Ko::Simple, ..rules },
                        "{name}"
                    );
                }
            }
        }
    }
}
