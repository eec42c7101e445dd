//! One sound bot in each usual language plays the same games in the sandbox as outside it.

use serde_json::{Value, json};

use crate::contest::{ranking, run_as_each_user};
use crate::rules_program::with_rules;
use crate::support::{Sandbox, project};

const LANGUAGES: &str = r#"
[contest.languages]
"*.py" = { command = ["/usr/bin/python3", "{file}"] }
"*.c" = { build = ["cc", "{file}", "-o", "bot"], command = ["./bot"] }
"*.cpp" = { build = ["g++", "{file}", "-o", "bot"], command = ["./bot"] }
"*.sh" = { command = ["sh", "{file}"] }
"*.js" = { command = ["node", "{file}"] }
"*.go" = { build = ["go", "build", "-o", "bot", "{file}"], command = ["./bot"] }
"*.cs" = { build = ["dotnet", "build", "{file}", "-o", "out"], command = ["dotnet", "out/main.dll"] }
# As on a machine with 64 GB.
"*.java" = { build = ["javac", "{file}"], command = ["java", "-XX:MaxRAM=64g", "Bot"] }
"#;

fn games(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    let games = sandbox.games(folder).into_iter();
    games.map(|game| json!([game["players"], game["moves"], game["score"]])).collect()
}

/// Enters a file of `entrants/` under the name `main_file`, with the default limits.
fn assert_same_games(file: &str, main_file: &str) {
    let keys = "seed = 1\nengines.dir = 'entrants'\nschedule.pairs = 3\nreferee.strict = true";
    let sandbox = with_rules("nim", &format!("{keys}\nengine = [{{ bot = 'random' }}]{LANGUAGES}"));
    let source = |file| std::fs::read(project("tests/cli/entrants").join(file)).unwrap();
    sandbox.write(&format!("entrants/ann/{main_file}"), source(file));
    if file.ends_with(".py") {
        sandbox.write("entrants/ann/plain.py", source("plain.py"));
    }
    sandbox.ok("run t.toml --out free --set contest.sandbox=false");
    let free = games(&sandbox, "free");
    assert_eq!(free.len(), 6);
    run_as_each_user(&sandbox, |summary| {
        assert_eq!(ranking(summary).len(), 2, "{summary}");
        assert_eq!(games(&sandbox, "logs/t"), free);
    });
}

#[test]
fn c() {
    assert_same_games("bot.c", "main.c");
}

#[test]
fn shell() {
    assert_same_games("bot.sh", "main.sh");
}

#[test]
#[ignore = "needs g++"]
fn cpp() {
    assert_same_games("bot.cpp", "main.cpp");
}

#[test]
#[ignore = "needs python3"]
fn python_with_multiprocessing() {
    assert_same_games("with_processes.py", "main.py");
}

#[test]
#[ignore = "needs python3-numpy"]
fn slow_python_with_numpy() {
    assert_same_games("with_numpy.py", "main.py");
}

#[test]
#[ignore = "needs a JDK"]
fn slow_java() {
    assert_same_games("Bot.java", "Bot.java");
}

#[test]
#[ignore = "needs Node.js"]
fn slow_node() {
    assert_same_games("bot.js", "main.js");
}

#[test]
#[ignore = "needs Go"]
fn slow_go() {
    assert_same_games("bot.go", "main.go");
}

#[test]
#[ignore = "needs the .NET SDK, 10 or later"]
fn slow_dotnet() {
    assert_same_games("bot.cs", "main.cs");
}
