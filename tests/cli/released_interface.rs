//! The commands, flags, file keys, options and JSON keys of each release are all still there.

use serde_json::{Value, json};

use crate::comparison::{Same, assert_keeps};
use crate::support::{Sandbox, json_lines};

/// Declares each check as a test of each release, whose snapshot it is given.
macro_rules! for_each_release {
    ($($check:ident)*) => {
        $(mod $check {
            use crate::support::Sandbox;

            #[test]
            fn of_2968fbb() {
                super::$check(&Sandbox::with_fixtures("0.1.0/interface"));
            }

            #[test]
            fn of_04d41ba() {
                super::$check(&Sandbox::with_fixtures("04d41ba/interface"));
            }
        })*
    };
}

for_each_release! {
    every_command_and_flag_is_accepted
    every_file_key_is_accepted
    the_schemas_allow_all_that_they_allowed
    every_game_setting_bot_option_and_bundled_tournament_is_accepted
    every_json_key_is_printed
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
fn named<'a>(list: &'a Value, then: &Value) -> &'a Value {
    let found = items(list).iter().find(|now| now["name"] == then["name"]);
    found.unwrap_or_else(|| panic!("{} is no longer listed", then["name"]))
}

/// A command line after the changelog's upgrade step: a tool now needs its game, which was Othello.
fn with_game(line: &str) -> String {
    let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_tool = ["train", "calibrate", "openings"].contains(&command);
    if is_tool && (rest.is_empty() || rest.starts_with('-')) {
        format!("{command} othello {rest}")
    } else {
        line.to_owned()
    }
}

fn every_command_and_flag_is_accepted(sandbox: &Sandbox) {
    // Arguments are parsed from the left, so help comes only if all before it are accepted.
    sandbox.refuses("run --unknown --help", &["--unknown"]);
    sandbox.refuses("stats --model unknown --help", &["unknown"]);
    for line in sandbox.read("flags.txt").lines() {
        sandbox.ok(&format!("{} --help", with_game(line)));
    }
    // A tool checks its words only as it starts work, but its help lists the same ones.
    for line in sandbox.read("tool-words.txt").lines() {
        let (command, rest) = line.split_once(" --").unwrap();
        let (flag, word) = rest.split_once(' ').unwrap();
        let help = sandbox.ok(&format!("{} --help", with_game(command)));
        let help = Vec::from_iter(help.split_whitespace()).join(" ");
        let own = help.split_once(&format!("--{flag} <")).unwrap().1;
        let listed = own.split_once("[possible values: ").unwrap().1.split_once(']').unwrap().0;
        assert!(listed.split(", ").any(|listed| listed == word), "{line}");
    }
}

fn every_file_key_is_accepted(sandbox: &Sandbox) {
    for command in sandbox.read("files.txt").lines() {
        sandbox.ok(command);
    }
}

/// The first place where a schema allows less than it did.
fn narrowing(path: &str, now: &Value, then: &Value) -> Option<String> {
    if let Some(choices) = now["anyOf"].as_array().or(now["oneOf"].as_array()) {
        let narrowings = choices.iter().map(|choice| narrowing(path, choice, then));
        return narrowings.collect::<Option<Vec<_>>>().map(|all| all.join(", and "));
    }
    let listed = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let is_narrower = |key: &str| match (key, &now[key], &then[key]) {
        (_, Value::Null, _) => false,
        ("type" | "enum", now, then) => listed(then).iter().any(|item| !listed(now).contains(item)),
        ("minimum", now, then) => now.as_f64() > then.as_f64(),
        (_, now, then) => then.is_null() || now.as_f64() < then.as_f64(),
    };
    let rules = ["type", "enum", "minimum", "maximum", "maxItems", "required"];
    if !now.is_object() {
        return Some(format!("`{path}` is missing"));
    } else if let Some(rule) = rules.into_iter().find(|rule| is_narrower(rule)) {
        return Some(format!("the {rule} of `{path}` was {}, is {}", then[rule], now[rule]));
    }
    let keys = then["properties"].as_object().into_iter().flatten();
    let keys = keys.map(|(key, then)| (key.as_str(), &now["properties"][key], then));
    let others = ["items", "additionalProperties"].map(|key| (key, &now[key], &then[key]));
    keys.chain(others)
        .filter(|(.., then)| then.is_object())
        .find_map(|(key, now, then)| narrowing(&format!("{path}.{key}"), now, then))
}

fn the_schemas_allow_all_that_they_allowed(sandbox: &Sandbox) {
    for (command, file) in [("schema", "schema.json"), ("schema --engine", "engine-schema.json")] {
        let mut now: Value = serde_json::from_str(&sandbox.ok(command)).unwrap();
        let then = sandbox.read_json(file);
        assert_eq!(narrowing("", &now, &then), None, "{command}");
        now["properties"]["limit"]["properties"]["depth"]["maximum"] = 9.into();
        assert!(narrowing("", &now, &then).unwrap().contains("maximum of `.limit.depth`"));
    }
}

/// The ends of `a number from 0 to 9`.
fn range(option: &Value) -> Option<[f64; 2]> {
    let (low, high) = text(&option["takes"]).split_once(" from ")?.1.split_once(" to ")?;
    Some([low, high].map(|end| end.parse().unwrap()))
}

/// Checks that no option has gone or takes less, and gives a table of their released defaults.
fn kept_options(now: &Value, then: &Value) -> Value {
    let words = |option: &Value| -> Vec<String> {
        let listed = text(&option["takes"]).strip_prefix("one of ").into_iter();
        listed.flat_map(|listed| listed.split(", ")).map(str::to_owned).collect()
    };
    for then in items(then) {
        let now = named(now, then);
        let keeps_range = range(then).is_none_or(|[low, high]| {
            range(now).is_some_and(|[new_low, new_high]| new_low <= low && high <= new_high)
        });
        let keeps_words = words(then).iter().all(|word| words(now).contains(word));
        assert!(keeps_range && keeps_words, "{then} is now {now}");
    }
    // A choice that is unset by default has no word for that.
    let has_default = |option: &&Value| option["default"] != "" || words(option).is_empty();
    items(then)
        .iter()
        .filter(has_default)
        .map(|option| (text(&option["name"]), option["default"].clone()))
        .collect()
}

fn every_game_setting_bot_option_and_bundled_tournament_is_accepted(sandbox: &Sandbox) {
    let (now, then) = (sandbox.json("list"), sandbox.read_json("list.json"));
    assert_keeps("list", &now, &then, Same::Types);
    for tournament in items(&then["tournaments"]) {
        named(&now["tournaments"], tournament);
    }
    for then in items(&then["games"]) {
        let now = named(&now["games"], then);
        for format in items(&then["formats"]) {
            assert!(items(&now["formats"]).contains(format), "{format}");
        }
        let mut game = kept_options(&now["settings"], &then["settings"]);
        game["kind"] = then["name"].clone();
        let engine = |bot: &Value| {
            let options = kept_options(&named(&now["bots"], bot)["options"], &bot["options"]);
            json!({"bot": bot["name"], "options": options})
        };
        let engines: Value = items(&then["bots"]).iter().map(engine).collect();
        let file = json!({"game": game, "limit": {"nodes": 10}, "engine": engines});
        sandbox.write("t.toml", toml::to_string(&file).unwrap());
        sandbox.ok("check t.toml");
    }
}

fn every_json_key_is_printed(sandbox: &Sandbox) {
    for case in json_lines(&sandbox.read("outputs.jsonl")) {
        let command = text(&case["command"]);
        if command.starts_with("run contest.toml") {
            // The changelog's upgrade step: a contest needs a seed to play the release's games.
            sandbox.write("contest.toml", format!("seed = 1\n{}", sandbox.read("contest.toml")));
        }
        let printed = json_lines(&sandbox.ok(command)).into();
        assert_keeps(command, &printed, &case["printed"], Same::Types);
    }
    let columns = sandbox.read("columns.csv");
    assert!(sandbox.ok("export outside --format csv").starts_with(columns.trim_end()));
    // The engine writes down what it is sent, here with every kind of limit.
    sandbox.ok("check keys.toml");
    let [sent, released] =
        ["heard.log", "messages.jsonl"].map(|file| json_lines(&sandbox.read(file)));
    for message in released {
        let alike = sent.iter().filter(|now| now["type"] == message["type"]).cloned().collect();
        assert_keeps("to an engine", &alike, &json!([message]), Same::Types);
    }
}
