//! No command replaces a file that is not its own.

use crate::support::Sandbox;

const MATCH: &str = "match tictactoe random random --pairs 1";
const MINE: &str = "a user's own\n";
const TUNING: &str = "game.kind = 'tictactoe'\nschedule.pairs = 1\nengine = [{ bot = 'uct' }, { bot = 'random' }]\n\
    tune = { against = 'random', options.playouts.values = [1, 2] }";
const CONTEST: &str = "seed = 1\ngame.kind = 'tictactoe'\nschedule.pairs = 1\ncontest.sandbox = false\n\
    engine = [{ bot = 'random', name = 'a' }, { bot = 'random', name = 'b' }]";
const BOOK: &str = "openings othello --count 2 --depth 2";
const STUDY: &str = "study krk-error --sigma 1 --plies 0 --seeds 1 --out s";

#[test]
fn a_file_with_a_name_that_joust_chooses_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("tuning.toml", TUNING);
    sandbox.write("contest.toml", CONTEST);
    sandbox.ok("run tuning.toml");
    sandbox.ok("run contest.toml");
    for (command, file) in [
        ("report logs", "logs/index.html"),
        ("report logs --out site", "site/tuning/report.html"),
        ("report logs/tuning", "logs/tuning/report.html"),
        ("report logs/tuning --out a", "a/best.toml"),
        ("report logs/tuning --out b", "b/score-playouts.svg"),
        ("report logs/contest --out c", "c/marks.csv"),
        ("report logs/contest --out d", "d/entrants/a.html"),
        ("run tuning.toml", "logs/tuning/best.toml"),
        ("rate logs/contest --out e", "e/report.html"),
        (&format!("{MATCH} --out f"), "f/report.html"),
        (&format!("{MATCH} --out g"), "g/.lock"),
        ("fastchess -engine cmd=a -engine cmd=b -each depth=1 --out h", "h/config.json"),
        (BOOK, "othello-openings.txt"),
    ] {
        sandbox.write(file, MINE);
        sandbox.refuses(command, &[&format!("{file} is left as it is")]);
        assert_eq!(sandbox.read(file), MINE, "{command}");
        std::fs::remove_file(sandbox.path(file)).unwrap();
        if !command.starts_with("fastchess") {
            sandbox.ok(command);
            sandbox.ok(command);
        }
    }
}

#[test]
fn its_own_files_are_replaced_when_their_contents_change() {
    let sandbox = Sandbox::with(CONTEST);
    let marks = |pairs| {
        sandbox.ok(&format!("run t.toml --set schedule.pairs={pairs}"));
        sandbox.read("logs/t/marks.csv")
    };
    assert_ne!(marks(1), marks(2));
    // A folder of format 2 has no list of files, and its page names no generator.
    std::fs::remove_file(sandbox.path("logs/t/.joust-written")).unwrap();
    let page = sandbox.read("logs/t/report.html");
    sandbox.write(
        "logs/t/report.html",
        page.replace("<meta name=\"generator\" content=\"joust\">\n", ""),
    );
    assert_ne!(sandbox.read("logs/t/marks.csv"), marks(3));
}

#[test]
fn a_database_of_another_program_is_not_made_a_store() {
    let sandbox = Sandbox::new();
    let database = rusqlite::Connection::open(sandbox.path("games.sqlite")).unwrap();
    database.execute_batch("CREATE TABLE library (title TEXT)").unwrap();
    drop(database);
    let before = std::fs::read(sandbox.path("games.sqlite")).unwrap();
    sandbox.refuses(&format!("{MATCH} --out ."), &["games.sqlite is left as it is"]);
    assert!(std::fs::read(sandbox.path("games.sqlite")).unwrap() == before);
}

#[test]
fn a_repair_keeps_an_earlier_backup() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{MATCH} --out run"));
    sandbox.write("run/damaged.sqlite", MINE);
    let store = rusqlite::Connection::open(sandbox.path("run/games.sqlite")).unwrap();
    store.execute_batch("DELETE FROM games").unwrap();
    drop(store);
    sandbox.ok(&format!("{MATCH} --out run --repair"));
    assert_eq!(sandbox.read("run/damaged.sqlite"), MINE);
    assert!(sandbox.path("run/damaged-2.sqlite").exists());
}

#[test]
fn a_tool_replaces_the_file_that_is_named_for_it_unless_that_is_its_input_or_a_store() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", MINE);
    sandbox.ok(&format!("{BOOK} --out book.txt"));
    let book = sandbox.read("book.txt");
    assert_ne!(book, MINE);
    sandbox.refuses("train othello book.txt --out ./book.txt", &["is one of the inputs"]);
    sandbox.refuses("calibrate othello --weights book.txt --out book.txt", &["one of the inputs"]);
    assert_eq!(sandbox.read("book.txt"), book);
    sandbox.ok(&format!("{MATCH} --out run"));
    sandbox.refuses(&format!("{BOOK} --out run/games.sqlite"), &["the store of a run"]);
    assert_eq!(sandbox.stored("run"), 2);
}

#[test]
fn a_study_removes_no_table_but_its_own() {
    let sandbox = Sandbox::new();
    sandbox.ok(STUDY);
    let tables = (1..).find(|number| !sandbox.path(&format!("s/table-{number}.csv")).exists());
    let further = format!("s/table-{}.csv", tables.unwrap());
    sandbox.write(&further, MINE);
    sandbox.ok(STUDY);
    assert_eq!(sandbox.read(&further), MINE);
}
