//! `train`, `calibrate`, `openings` and `solve`.

use std::collections::HashSet;
use std::path::PathBuf;

use joust_core::{Limit, Score, ToolKind};
use serde_json::json;
use tempfile::TempDir;

use crate::{after, moves, options, read, rules, run};

fn save(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let file = folder.path().join(name);
    std::fs::write(&file, bytes).unwrap();
    file
}

/// The tool's file, which must not depend on the threads.
fn product(kind: ToolKind, given: &str) -> Vec<u8> {
    let [one, three] =
        [1, 3].map(|threads| run(kind, given, &[], threads).unwrap().0.product.unwrap());
    assert!(one == three, "{kind:?} depends on the threads");
    one
}

#[test]
fn new_weights_play_only_with_their_own_calibration() {
    let folder = TempDir::new().unwrap();
    let weights =
        save(&folder, "weights.bin", product(ToolKind::Train, "games=60,depth=2,exact=4"));
    let weights = format!("weights={}", weights.display());
    let refusal =
        |given: &str| rules().bot("endcut", &options(given)).err().map(|error| error.to_string());
    assert!(
        refusal(&weights).unwrap().starts_with("the built-in calibration was made for the weights")
    );

    let fits = product(ToolKind::Calibrate, &format!("{weights},positions=30,depth=4,empties=12"));
    let calibration = format!("calibration={}", save(&folder, "fits.txt", fits).display());
    assert_eq!(refusal(&format!("{weights},{calibration}")), None);
    assert!(
        refusal(&calibration)
            .unwrap()
            .contains("fits.txt: the calibration was made for the weights")
    );
}

#[test]
fn sigma_by_position_needs_a_calibration_that_was_asked_for_it() {
    let folder = TempDir::new().unwrap();
    let [by_stage, by_position] = ["stage", "position"].map(|sigma| {
        let given = format!("positions=30,depth=4,empties=10,sigma={sigma}");
        let file = save(&folder, sigma, product(ToolKind::Calibrate, &given));
        let given = format!("sigma=position,calibration={}", file.display());
        (std::fs::read_to_string(file).unwrap(), rules().bot("mpc", &options(&given)).err())
    });
    assert!(by_stage.0.starts_with("joust-calibration 1\n"));
    assert!(by_stage.1.unwrap().to_string().contains("no model of sigma by position"));
    assert!(by_position.0.starts_with("joust-calibration 2\n") && by_position.1.is_none());
}

#[test]
fn rounds_from_nothing_give_the_same_weights_for_a_seed() {
    let given = "rounds=3,games=250,depth=2,exact=4,fresh=true,pace=1";
    let other = run(ToolKind::Train, &format!("{given},seed=2"), &[], 2).unwrap().0;
    let first = product(ToolKind::Train, given);
    assert!(first != other.product.unwrap());
    // The rounds have 52, 78 and 118 games.
    assert_eq!(other.notes, ["248 games, of which 4 were held out."]);

    let folder = TempDir::new().unwrap();
    let made = |given: &str| run(ToolKind::Train, given, &[], 2).unwrap().0.product.unwrap();
    let weights = save(&folder, "weights.bin", first).display().to_string();
    let by_hand = made(&format!("weights={weights},games=60,depth=2,exact=4,pace=0.25,epochs=1"));
    assert!(made(&format!("{given},refine=60")) == by_hand);

    let refusal = |given| run(ToolKind::Train, given, &[], 1).err().unwrap().to_string();
    assert_eq!(refusal("rounds=3,games=237"), "3 rounds need at least 238 `games`, not 237");
    assert!(refusal("rounds=2,label=true").contains("only one round"));
    assert_eq!(refusal("refine=49"), "`refine` must be 0, or at least 50");
}

#[test]
fn training_from_nothing_learns_to_predict_held_out_games() {
    let (findings, _) =
        run(ToolKind::Train, "games=1000,depth=1,exact=6,fresh=true,pace=1", &[], 2).unwrap();
    // Margins in these games spread by over 14 discs, which is the error of knowing nothing.
    let last_moves = &findings.tables[0].rows[0];
    assert!(last_moves[3].as_f64().unwrap() < 10.0, "{last_moves:?}");
}

#[test]
fn training_reads_finished_games_and_refuses_a_file_without_any() {
    let folder = TempDir::new().unwrap();
    let train =
        |text: String| run(ToolKind::Train, "games=0", &[save(&folder, "games.txt", text)], 1);
    let (findings, _) = train("f5d6\ne6f4e3f6g5d6e7f5c5\n".repeat(50)).unwrap();
    assert!(findings.notes[0].starts_with("50 games"), "{:?}", findings.notes);
    assert!(
        train("f5d6".to_owned())
            .unwrap_err()
            .to_string()
            .ends_with("games.txt: no finished game was found")
    );
}

#[test]
fn openings_are_distinct_and_balanced() {
    let (rules, book) = (rules(), product(ToolKind::Openings, "count=30,plies=6,depth=6,margin=1"));
    let (mut positions, mut lead) = (HashSet::new(), 0.0);
    for record in read("transcript", book).unwrap() {
        let (board, mut judge) =
            (after(&*rules, &moves(&record)), rules.bot("full-width", &options("")).unwrap());
        positions.insert((record.moves.len(), board.position()));
        let Some(Score::Value(value)) =
            board.ask(&mut judge, 0, Limit::depth(8), &false.into()).thought.score
        else {
            panic!("the bot gives a value");
        };
        lead += value.abs() / 30.0;
    }
    assert!(
        positions.len() == 30 && positions.iter().all(|(plies, _)| *plies == 6) && lead < 1.5,
        "{lead}"
    );

    let error = run(ToolKind::Openings, "count=5,plies=1,depth=2,margin=64", &[], 1).unwrap_err();
    assert!(error.reason.starts_with("only 1 such openings"), "{error}");
}

#[test]
fn solve_handles_a_move_a_pass_and_a_finished_game() {
    let folder = TempDir::new().unwrap();
    // Black's h8 turns g8 and leaves White with a1 alone.
    let cells = format!("O{}O-", "X".repeat(61));
    let file = save(
        &folder,
        "end.obf",
        format!("{cells} X\n{} O\n{} O", cells.replacen('O', "X", 1), "X".repeat(64)),
    );
    let solve = |given| {
        let (_, rows) = run(ToolKind::Solve, given, std::slice::from_ref(&file), 2).unwrap();
        Vec::from_iter(rows.iter().map(|row| json!([row["move"], row["score"], row["outcome"]])))
    };
    assert_eq!(
        solve("table_mb=1"),
        [json!(["h8", 62, "win"]), json!(["pass", -64, "loss"]), json!([null, -64, "loss"])]
    );
    assert_eq!(solve("table_mb=1,wld=true")[0], json!(["h8", null, "win"]));

    let error =
        run(ToolKind::Solve, "", &[save(&folder, "bad.obf", format!("{cells} X\n{cells}"))], 1)
            .unwrap_err();
    assert!(error.to_string().contains("bad.obf:2: a board has 64 cells"), "{error}");
}
