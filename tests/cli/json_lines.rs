//! What a bot is told over JSON lines, and what it may answer.

use serde_json::{Value, json};

use crate::rules_program::with_rules;
use crate::support::{Sandbox, json_lines};

const LOGGED: &str = "{ name = 'a', command = ['sh', 'bot.sh'], env.LOG = 'a.log' }";

/// The values of a key in the messages of one type that `a` was sent.
fn received(sandbox: &Sandbox, kind: &str, key: &str) -> Vec<Value> {
    let messages = json_lines(&sandbox.read("a.log")).into_iter();
    messages.filter(|message| message["type"] == kind).map(|message| message[key].clone()).collect()
}

#[test]
fn every_options_message_has_all_the_options() {
    let engine = LOGGED.replace(" }", ", options = { fixed = 'yes', tuned = 1 } }");
    let sandbox = with_rules(
        "nim",
        &format!(
            "engine = [{engine}, {{ bot = 'random' }}]\nschedule.pairs = 2\n\
             tune = {{ method = 'sweep', against = 'random', options.tuned.values = [1, 2, 3] }}"
        ),
    );
    sandbox.ok("run t.toml");
    let sent = received(&sandbox, "options", "options");
    assert!(sent.iter().all(|options| options["fixed"] == "yes" && !options["tuned"].is_null()));
    assert!(sent.iter().any(|options| options["tuned"] == 3), "{sent:?}");
    assert!(received(&sandbox, "hello", "has_options").iter().all(|has| has == true));
}

#[test]
fn a_bot_is_told_the_books_line_unless_the_game_is_hidden() {
    let rest = format!("engine = [{LOGGED}, {{ bot = 'random' }}]\nschedule.pairs = 1\n");
    let start = |sandbox: Sandbox, flags: &str| {
        sandbox.ok(&format!("run t.toml {flags}"));
        let mut starts = received(&sandbox, "new_game", "start");
        starts.dedup();
        starts
    };
    for (game, expected) in [("nim", json!("7")), ("cards", Value::Null)] {
        let sandbox = with_rules(game, &rest);
        sandbox.write("book.txt", "7\n");
        assert_eq!(start(sandbox, "--set openings.file=book.txt"), [expected], "{game}");
    }
    let position = "4k3/8/8/8/8/8/8/R3K3 w - - 0 1";
    for (game, file, book, expected) in [
        ("othello", "book.txt", "F5D6".to_owned(), json!("f5 d6")),
        ("chess", "book.epd", position.to_owned(), json!(position)),
        (
            "chess",
            "book.epd",
            format!("{position} moves Ra2"),
            json!(format!("{position} moves a1a2")),
        ),
        ("othello", "none", String::new(), Value::Null),
        ("bridge", "", String::new(), Value::Null),
    ] {
        let rest = rest.replace("env.LOG", "protocol = 'jsonl', env.LOG");
        let sandbox =
            Sandbox::with(&format!("game.kind = '{game}'\nreferee.move_limit = 2\n{rest}"));
        sandbox.write("bot.sh", include_str!("bot.sh"));
        if !book.is_empty() {
            sandbox.write(file, book);
        }
        let flags =
            if file.is_empty() { String::new() } else { format!("--set openings.file={file}") };
        assert_eq!(start(sandbox, &flags), [expected], "{game}");
    }
}

#[test]
fn a_number_stands_for_the_legal_move_that_has_its_value() {
    for (answer, termination) in
        [("1", "normal"), ("1.0", "normal"), ("7", "illegal"), ("[1]", "protocol")]
    {
        let sandbox = with_rules("nim", &format!("engine = [{LOGGED}, {{ bot = 'random' }}]"));
        sandbox.write("bot.sh", include_str!("bot.sh").replace(r#"\"$move\""#, answer));
        sandbox.ok("run t.toml --set schedule.pairs=1");
        assert_eq!(sandbox.games("logs/t")[0]["termination"], termination, "{answer}");
    }
}
