//! Go: the end of a game over GTP, SGF, `joust explain`, and GNU Go as a second opinion.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{JOUST, Outcome, Sandbox, project, shared};

/// Plays the moves of its first argument and then passes. Its second argument is its list of dead
/// stones; without one it knows neither that command nor the clean-up. It logs what it is sent.
const SCRIPTED: &str = r#"
moves="$1 "
while read -r line; do
    echo "$line" >> "$LOG"
    reply=
    case $line in
        list_commands) [ $# = 2 ] && reply="final_status_list kgs-genmove_cleanup set_free_handicap" ;;
        *genmove*) reply=${moves%% *}; moves=${moves#* }; reply=${reply:-pass} ;;
        final_status_list*) [ "$2" = crash ] && exit 1; reply=$2 ;;
    esac
    printf '= %s\n\n' "$reply"
done
"#;

/// Black has the left three columns, with two white stones in them, and White the other two.
pub(crate) const WALLS: &str = "(;SZ[5]AB[ca:ce]AW[da:de][ab:ac]PL[B])";

/// One game between two scripted engines, `b` and `w`, with the given arguments.
pub(crate) fn scripted(settings: &str, book: &str, arguments: [&[&str]; 2]) -> (Value, Sandbox) {
    let engines = ["b", "w"].iter().zip(arguments).map(|(name, arguments)| {
        let command = [&["sh", "engine.sh"], arguments].concat();
        format!(
            "[[engine]]\nname = '{name}'\ncommand = {command:?}\nprotocol = 'gtp'\n\
             env = {{ LOG = '{name}.log' }}\n"
        )
    });
    let openings = if book.is_empty() { "" } else { "[openings]\nfile = 'book.sgf'" };
    let sandbox = Sandbox::with(&format!(
        "[game]\nkind = 'go'\nkomi = 0.5\nrandom_moves = 0\n{settings}\n{openings}\n\
         [schedule]\npairs = 1\nseats = 'first'\n{}",
        engines.collect::<String>()
    ));
    sandbox.write("engine.sh", SCRIPTED);
    sandbox.write("book.sgf", book);
    sandbox.ok("run t.toml");
    (sandbox.games("logs/t").remove(0), sandbox)
}

fn ending(game: &Value) -> (Option<f64>, &str) {
    (game["margin"].as_f64(), game["reason"].as_str().unwrap())
}

/// The replies of a GTP program to a script, each without its leading `= `.
fn converse(command: &mut Command, script: &str) -> Vec<String> {
    let mut input = tempfile::NamedTempFile::new().unwrap();
    input.write_all(script.as_bytes()).unwrap();
    let text = Outcome::of(command.stdin(Stdio::from(input.reopen().unwrap()))).expect(0, &[]).out;
    text.split_terminator("\n\n").map(|it| it.trim_start_matches('=').trim().to_owned()).collect()
}

#[test]
fn engines_that_name_the_same_strings_end_the_game() {
    let (game, sandbox) = scripted("size = 5", WALLS, [&["", "a3"], &["", "A4 A3"]]);
    assert_eq!(ending(&game), (Some(4.5), "counted by agreement; dead: A3 A4"));
    let sgf = sandbox.ok("export logs/t --format sgf");
    assert!(sgf.contains("RE[B+4.5]GC[counted by agreement; dead: A3 A4]"), "{sgf}");
    assert!(sandbox.read("b.log").contains("genmove b\nplay w pass\nfinal_status_list dead\n"));
}

#[test]
fn engines_that_disagree_play_on() {
    let (game, sandbox) = scripted("size = 5", WALLS, [&["pass A5 B4 B3 A2", "A3"], &["", ""]]);
    let reason = "counted after playing on; the engines disagreed on the dead stones";
    assert_eq!(ending(&game), (Some(4.5), reason));
    let log = sandbox.read("b.log");
    assert_eq!(log.matches("kgs-genmove_cleanup b\n").count(), 5, "{log}");
    assert_eq!(log.matches("final_status_list").count(), 1, "{log}");
}

#[test]
fn the_harness_scores_for_engines_that_cannot() {
    let (game, sandbox) = scripted("size = 5", WALLS, [&[""], &[""]]);
    let reason = "counted after playing on; b did not list the dead stones";
    assert_eq!(ending(&game), (Some(-7.5), reason));
    assert!(!sandbox.read("b.log").contains("cleanup"));

    let (game, _) = scripted("size = 5", WALLS, [&["", "A3"], &["", "E1 Z99"]]);
    assert_eq!(ending(&game).1, "counted after playing on; w listed `E1 Z99` as dead");
    let (game, _) = scripted("size = 5", WALLS, [&["", "A3"], &["", "crash"]]);
    assert_eq!((&game["termination"], &game["score"]), (&"crash".into(), &1.0.into()));
}

#[test]
fn a_forfeit_names_the_rule_broken() {
    for (book, black, white, rule) in [
        ("(;SZ[5]AB[ad]AW[ac][bd][be]PL[B])", "A1", "", "suicide of several stones"),
        ("(;SZ[5]AB[be][cd][dd][de]AW[ad][bd]PL[B])", "A1 B1", "C1", "positional superko"),
    ] {
        let (game, _) = scripted("size = 5", book, [&[black], &[white]]);
        assert_eq!((&game["termination"], &game["score"]), (&"illegal".into(), &0.0.into()));
        assert!(ending(&game).1.contains(rule), "{game}");
    }
}

#[test]
fn a_handicap_reaches_engines_with_and_without_its_command() {
    let (_, sandbox) = scripted("handicap = 2", "", [&[""], &["", ""]]);
    assert!(sandbox.read("b.log").contains("play b C3\nplay b G7\nplay w pass\ngenmove b\n"));
    assert!(sandbox.read("w.log").contains("set_free_handicap C3 G7\ngenmove w\n"));
}

#[test]
fn a_served_bot_plays_as_it_does_built_in() {
    let games = |second: &str| {
        let sandbox = Sandbox::with(&format!(
            "[game]\nkind = 'go'\nsize = 7\nhandicap = 2\n[schedule]\npairs = 1\n\
             [[engine]]\nname = 'a'\nbot = 'gogol'\n[[engine]]\nname = 'b'\n{second}"
        ));
        sandbox.ok("run t.toml");
        let games = sandbox.games("logs/t");
        games.iter().map(|it| [&it["moves"], &it["reason"]].map(Value::clone)).collect::<Vec<_>>()
    };
    let served =
        format!("command = {:?}\nprotocol = 'gtp'", [JOUST, "engine", "go", "--bot", "gogol"]);
    assert_eq!(games(&served), games("bot = 'gogol'"));
}

#[test]
fn a_gui_can_set_up_score_and_resume() {
    let walls = (1..=5).map(|row| format!("play b C{row}\nplay w D{row}\n")).collect::<String>();
    let passes = "play b pass\nplay w pass\n".repeat(3);
    let steps = [
        ("boardsize 19\nfixed_handicap 3", "D4 D16 Q16"),
        ("fixed_handicap 2", "? board not empty"),
        ("undo", "? cannot undo"),
        ("clear_board\nfixed_handicap 10", "? invalid number of stones"),
        ("set_free_handicap A1 A1", "? bad vertex list"),
        ("set_free_handicap A1 B2\nplay w b2", "? illegal move"),
        ("boardsize 25", "? unacceptable size"),
        (
            &format!(
                "boardsize 5\nkomi 0.5\n{walls}play b B2\nplay b B4\nplay b A3\nplay w A1\nfinal_status_list dead"
            ),
            "A1",
        ),
        ("final_score", "B+4.5"),
        (
            "showboard",
            "Komi 0.5, black to move\n   A B C D E\n 5 . . X O .\n 4 . X X O .\n 3 X . X O .\n 2 . X X O .\n 1 O . X O .",
        ),
        ("kgs-genmove_cleanup b\nkgs-genmove_cleanup b\nfinal_status_list dead", ""),
        (&format!("{passes}play w E3"), ""),
        ("undo\nplay b E3", ""),
    ];
    let script: String = steps.iter().map(|(lines, _)| format!("{lines}\n")).collect();
    let sandbox = Sandbox::new();
    let replies = converse(&mut sandbox.command("engine go"), &script);
    let mut sent = 0;
    for (lines, expected) in steps {
        sent += lines.lines().count();
        assert_eq!(replies[sent - 1], expected, "after {lines}");
    }
}

#[test]
fn a_bad_book_is_refused_with_its_place() {
    let sandbox = Sandbox::with(
        "[game]\nkind = 'go'\n[openings]\nfile = 'b.sgf'\n[[engine]]\nbot = 'gogol'\n[[engine]]\nbot = 'random'",
    );
    for (game, fault) in [
        ("(;SZ[9];B[ee];W[ee])", "move 2, E5, is illegal"),
        ("(;SZ[9];B[ee];W[];B[])", "this game is already over"),
    ] {
        sandbox.write("b.sgf", format!("(;SZ[9];B[cc])\n{game}"));
        sandbox.refuses("run t.toml", &["b.sgf:2", fault]);
    }
}

#[test]
fn explain_shows_groups_tables_and_the_vital_point() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "p.sgf",
        "(;SZ[9]KM[7.5]AB[ab:ib][ad:id][af:hf][hg:hi][ea:ee]AW[ag:fh][ai][ei:fi];W[ci];B[ha])",
    );
    let text = sandbox.ok("explain go p.sgf --move 1");
    for part in ["unsettled life bases", "Degrees of life", "make a life base", "chooses C1"] {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
    let rows = sandbox.ok("explain go p.sgf --move 1 --json");
    let rows: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    assert_eq!((&rows[0]["move"], &rows[0]["aims"]), (&"C1".into(), &"lives".into()));
    let gain =
        |mv: &str| rows.iter().find(|row| row["move"] == mv).unwrap()["gain"].as_f64().unwrap();
    assert!(gain("C1") > gain("pass") + 10.0, "{rows:?}");
    sandbox.refuses("explain go p.sgf --move 9", &["p.sgf", "there is no move 9"]);
}

#[test]
fn weights_are_learnt_from_an_export_and_play() {
    let sandbox = Sandbox::new();
    sandbox.ok("match go:size=5 gogol random --pairs 10 --out games");
    sandbox.write("games.sgf", sandbox.ok("export games --format sgf"));
    sandbox.ok("train go games.sgf --out own.weights");
    let result = sandbox.json("match go:size=5 gogol:weights=own.weights random --pairs 5");
    assert!(result["pairings"][0]["score"].as_f64() > Some(0.7), "{result}");
    sandbox.refuses("match go gogol:weights=games.sgf random", &["not weights"]);
}

fn gnugo(sandbox: &Sandbox, flags: &str, script: &str) -> Vec<String> {
    let program = which::which("gnugo").unwrap_or_else(|_| "/usr/games/gnugo".into());
    let mut command = Command::new(program);
    command.args(["--mode", "gtp", "--chinese-rules"]).args(flags.split_whitespace());
    converse(command.current_dir(sandbox.path("")), script)
}

/// Saves each exported game of a run as `N.sgf`.
fn export_each(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    let sgf = sandbox.ok(&format!("export {folder} --format sgf"));
    for (number, game) in sgf.split_inclusive(")\n").enumerate() {
        sandbox.write(&format!("{number}.sgf"), game);
    }
    sandbox.games(folder)
}

#[test]
#[ignore = "needs gnugo"]
fn gnugo_accepts_random_games_and_loads_their_sgf() {
    for (size, handicap, settings, flags) in [
        (5, 0, "ko=positional", "--positional-superko"),
        (5, 0, "ko=situational,suicide=true", "--situational-superko --allow-suicide"),
        // Not both at once: if a suicide empties the board, `loadsgf` places the handicap again.
        (9, 0, "ko=simple,suicide=true", "--simple-ko --allow-suicide"),
        (9, 5, "ko=simple", "--simple-ko"),
        (13, 0, "ko=situational,max_moves=450", "--situational-superko"),
        (19, 9, "ko=positional,max_moves=450", "--positional-superko"),
    ] {
        let sandbox = Sandbox::new();
        let game = format!("go:size={size},handicap={handicap},{settings}");
        sandbox.ok(&format!("match {game} random random --pairs 10 --out games"));
        for (number, game) in export_each(&sandbox, "games").iter().enumerate() {
            let moves = ["opening", "moves"].iter().flat_map(|it| game[it].as_array().unwrap());
            let colours = ["b", "w"].into_iter().cycle().skip(usize::from(handicap > 0));
            let plays =
                moves.zip(colours).map(|(mv, by)| format!("play {by} {}\n", mv.as_str().unwrap()));
            let stones = "list_stones b\nlist_stones w\n";
            let placed =
                if handicap > 0 { format!("fixed_handicap {handicap}\n") } else { String::new() };
            let plays: String = plays.collect();
            let script =
                format!("boardsize {size}\n{placed}{plays}{stones}loadsgf {number}.sgf\n{stones}");
            let replies = gnugo(&sandbox, flags, &script);
            assert_eq!(replies.len(), script.lines().count());
            assert_eq!(replies.iter().find(|it| it.starts_with('?')), None, "{game}");
            let [.., black, white, _, loaded_black, loaded_white] = &replies[..] else { panic!() };
            assert_eq!([black, white], [loaded_black, loaded_white], "{game}");
        }
    }
}

#[test]
#[ignore = "needs gnugo"]
fn gnugo_scores_finished_games_as_the_referee_does() {
    // An engine that lists no dead stones makes every game go on until they are captured.
    for listing in ["cat", "sed -u s/final_status_list/unknown/"] {
        let relay = format!("{listing} | '{JOUST}' engine go --bot gogol");
        let sandbox = Sandbox::with(&format!(
            "[game]\nkind = 'go'\n[schedule]\npairs = 2\n\
             [[engine]]\nfrom = {:?}\noptions = {{ level = 1 }}\n\
             [[engine]]\nname = 'gogol'\ncommand = ['sh', '-c', {relay:?}]\nprotocol = 'gtp'",
            project("configs/go/gnugo.toml")
        ));
        sandbox.ok("run t.toml");
        let games = export_each(&sandbox, "logs/t");
        let agreed = games.iter().filter(|it| ending(it).1.contains("by agreement")).count();
        assert_eq!(agreed > 0, listing == "cat");
        for (number, game) in games.iter().enumerate() {
            let margin = game["margin"].as_f64().unwrap();
            let expected = format!("{}+{}", if margin > 0.0 { "B" } else { "W" }, margin.abs());
            let replies = gnugo(&sandbox, "", &format!("loadsgf {number}.sgf\nfinal_score\n"));
            assert_eq!(replies[1], expected, "{game}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn server_games_load_as_books_and_are_explained() {
    for (name, size) in [("2010-12-05-pachi-CzechBot", 9), ("2011-06-05-Zen19-pachi2", 19)] {
        let sandbox = Sandbox::with(&format!(
            "[game]\nkind = 'go'\nsize = {size}\n[openings]\nfile = 'g.sgf'\n[schedule]\npairs = 1\n\
             [[engine]]\nbot = 'gogol'\n[[engine]]\nbot = 'random'"
        ));
        let sgf = std::fs::read_to_string(shared(&format!("go/{name}.sgf"))).unwrap();
        sandbox.write("g.sgf", &sgf);
        let played = sgf.matches(";B[").count() + sgf.matches(";W[").count();
        assert!(sandbox.ok("explain go g.sgf").contains(&format!("For move {} ", played + 1)));
        sandbox.ok("check t.toml");
    }
}
