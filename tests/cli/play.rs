//! `joust play`.

use std::fs::File;

use crate::support::{Outcome, Sandbox};

/// Against `minimax` on 3x3, which answers b2, b1 and b3.
const LOSING_GAME: &str = "a1\nc1\na2\n";
const MEMORY: &str = "logs/players/tictactoe/bayes/ada.json";

pub(crate) fn sit(sandbox: &Sandbox, arguments: &str, typed: impl AsRef<[u8]>) -> Outcome {
    sandbox.write("typed", typed);
    let input = File::open(sandbox.path("typed")).unwrap();
    Outcome::of(sandbox.command(&format!("play {arguments}")).stdin(input))
}

/// Checks that a sitting ends well, and shows these texts in this order.
#[track_caller]
pub(crate) fn shows(outcome: Outcome, texts: &[&str]) {
    let out = outcome.expect(0, &[]).out;
    texts.iter().fold(out.as_str(), |rest, text| {
        rest.split_once(text).unwrap_or_else(|| panic!("no {text:?} in its place in:\n{out}")).1
    });
}

#[test]
fn a_game_is_drawn_played_to_its_end_and_followed_by_another() {
    let typed = format!("{LOSING_GAME}maybe\ny\nresign\nn\nb2\n");
    let last_board = "    a  b  c\n 1  X  O  X  1\n 2  X  O  .  2\n 3  . [O] .  3\n    a  b  c\n";
    shows(
        sit(&Sandbox::new(), "tictactoe:size=3 --bot minimax", typed),
        &[
            "You play X against minimax.",
            "minimax plays b2.",
            last_board,
            "minimax wins (line).",
            "Type `y`, `n`",
            "minimax wins (resignation).\nYou have won 0, drawn 0 and lost 2.",
        ],
    );
}

#[test]
fn a_mistyped_move_asks_again_and_the_end_of_input_leaves_cleanly() {
    let long = "x".repeat(100_000);
    let typed =
        [b"zz\r\n\n\xff\x1b[2J\nd9\n", long.as_bytes(), b"\n A1 \r\nb2\nmoves\nhelp"].concat();
    let outcome = sit(&Sandbox::new(), "tictactoe:size=3 --bot minimax", typed);
    assert_eq!(outcome.out.matches("is not a move").count(), 3);
    assert!(!outcome.out.contains('\x1b') && outcome.out.ends_with("Your move as X: \n"));
    shows(
        outcome,
        &[
            "`zz` is not a move",
            "`d9` is illegal: the board runs from a1 to c3",
            "`b2` is illegal: b2 is not free",
            "b1 c1 a2 c2 a3 b3 c3\n",
            "take back",
        ],
    );
}

#[test]
fn undo_takes_back_the_move_and_its_answer() {
    let typed = "undo\nb2\nundo\nmoves\n";
    shows(
        sit(&Sandbox::new(), "tictactoe:size=3 --bot minimax --side o", typed),
        &["plays a1", "no move to take back", "plays b1", "b1 c1 a2 b2 c2 a3 b3 c3\n"],
    );
}

#[test]
fn bayes_remembers_a_named_player_between_sittings() {
    let sandbox = Sandbox::new();
    let play = |name: &str, typed: &str| sit(&sandbox, &format!("tictactoe:size=3 {name}"), typed);
    let game = "b1\nresign\n";
    shows(play("", &format!("{game}y\n{game}beliefs\n")), &["Give --name", "After 2 games"]);
    assert!(!sandbox.path("logs").exists());
    shows(play("--name Ada", game), &["bayes has not met you, Ada"]);
    shows(play("--name Ada", "b1\nquit\n"), &["bayes remembers you, Ada"]);
    let outcome = play("--name ADA", &format!("{game}beliefs\n"));
    shows(outcome, &["After 2 games", "first move", "side", "time taken", "short"]);
    for stranger in ["../ada", "._/ada", "..*ada"] {
        shows(play(&format!("--name {stranger}"), game), &["has not met you"]);
    }
    assert_eq!(sandbox.path(MEMORY).parent().unwrap().read_dir().unwrap().count(), 4);

    let newer = sandbox.read(MEMORY).replace(r#""format":1"#, r#""format":2"#);
    for (text, cause) in [(newer.as_str(), "is in format 2"), ("{", "not a bot's memory")] {
        sandbox.write(MEMORY, text);
        play("--name Ada", game).expect(2, &[MEMORY, cause]);
        assert_eq!(sandbox.read(MEMORY), text);
    }
    play("--name Ada --memories typed", game).expect(1, &["cannot write", "typed/tictactoe"]);
}

#[test]
fn othello_marks_the_legal_moves_and_passes_by_itself() {
    let sandbox = Sandbox::new();
    shows(
        sit(&sandbox, "othello --depth 1", "f5\n"),
        &[" 4  .  .  *  O  X  .  .  .  4", "X is Black, O is White", "full-width plays"],
    );
    let ending = format!("OX{}OO------OO{}X", "-".repeat(25), "-".repeat(27));
    shows(
        sit(&sandbox, &format!("othello --position {ending}"), ""),
        &["You must play pass.", "plays c1.", "full-width wins (no moves left; discs: 64)."],
    );
}

#[test]
fn chess_takes_san_and_turns_the_board_for_black() {
    shows(
        sit(&Sandbox::new(), "chess --side black --nodes 5", "Nf6\n"),
        &[
            "full-width plays",
            "h  g  f  e  d  c  b  a\n 1 ",
            " 8  r  n  b  k  q  b  n  r  8",
            "full-width plays",
        ],
    );
}

#[test]
fn every_board_game_can_be_played_with_its_usual_bot() {
    let sandbox = Sandbox::new();
    for game in sandbox.json("list")["games"].as_array().unwrap() {
        let name = game["name"].as_str().unwrap();
        let outcome = sit(&sandbox, &format!("{name} --side second --nodes 5"), "resign\n");
        if name == "bridge" {
            outcome.expect(2, &["nothing hidden"]);
        } else {
            let baseline = ["against random", "against uct"].map(|it| outcome.out.contains(it));
            assert_eq!(baseline, [false; 2], "{}", outcome.out);
            shows(outcome, &[" plays ", "[", "Your move", "wins (resignation)"]);
        }
    }
}

#[test]
fn bad_arguments_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.refuses("play othello --side whit", &["did you mean `White`"]);
    sandbox.refuses("play tictactoe --bot pateint", &["did you mean `patient`"]);
    sandbox.refuses("play tictactoe:size=5", &["too large to solve", "another --bot"]);
    sandbox.refuses("play tictactoe:size=3 --position XXX/OO./...", &["already over"]);
    sandbox.refuses("play tictactoe:size=3 --name=", &["--name must not be empty"]);
}
