//! SGF as servers, editors and people write it.

use joust_core::erased::GameKind;
use joust_core::{Detail, GameRecord, Options, Termination};

fn read(text: impl AsRef<[u8]>) -> Result<Vec<GameRecord>, String> {
    let rules = GameKind::from(joust_go::package()).configure(&Options::default()).unwrap();
    let mut records = Vec::new();
    let read = rules.read("sgf", text.as_ref(), Detail::Moves, &mut |_, record| {
        records.push(record);
        Ok(())
    });
    read.map(|()| records).map_err(|error| error.to_string())
}

fn moves(text: &str) -> String {
    let texts: Vec<String> =
        read(text).unwrap().remove(0).moves.into_iter().map(|it| it.text).collect();
    texts.join(" ")
}

#[test]
fn a_compressed_point_list_is_a_rectangle() {
    let start = read("(;SZ[9]AB[aa:bb])").unwrap().remove(0).start.unwrap();
    assert!(start.starts_with("XX......./XX......./........./"), "{start}");
    assert_eq!(start.matches('X').count(), 4);
}

#[test]
fn points_count_from_the_top_and_both_passes_are_read() {
    assert_eq!(moves("(;SZ[9];B[aa];W[ii];B[];W[ha];B[tt])"), "A9 J1 pass H9 pass");
    assert_eq!(moves("(;SZ[9];B[aa](;W[bb];B[cc])(;W[dd]))"), "A9 B8 C7");
}

#[test]
fn the_way_that_a_file_was_saved_does_not_matter() {
    let clean = "(;SZ[9]PB[Zoë];B[ee];W[cc])\n(;SZ[9];B[dd])\n";
    let expected = read(clean).unwrap();
    assert_eq!(expected.len(), 2);
    let spaced = clean.replace(';', "\r\n  \r\n;");
    assert_eq!(read(format!("\u{feff}{spaced}")).unwrap(), expected);
    let latin: Vec<u8> = clean.chars().map(|it| it as u8).collect();
    assert_eq!(read(latin).unwrap(), expected);
    assert_eq!(read(clean.replace("[ee]", "[EE]").replace("[cc]", "[CC]")).unwrap(), expected);
}

#[test]
fn faults_are_refused_with_their_line_and_move() {
    for (game, fault) in [
        ("(;SZ[9];B[ee];W[ee])", "move 2, E5, is illegal: the point is occupied"),
        ("(;SZ[9];B[ee];W[aa];B[jj])", "move 3, `jj`, is illegal: the point is off the board"),
        ("(;SZ[9];B[ba];W[ee];B[ab];W[aa])", "move 4, A9, is illegal: suicide"),
        ("(;SZ[9]AB[ab][ba]AW[bb][ca];W[aa];B[ba])", "move 2, B9, is illegal: it retakes a ko"),
        ("(;SZ[9];B[ee];B[ff])", "move 2, F4, is illegal: black moves twice"),
        ("(;SZ[9];B[e5])", "move 1, `e5`, is not a move"),
        ("(;SZ[9]AB[ab][ba]AW[aa])", "before move 1: the stone at A9 has no liberty"),
        ("(;SZ[9]AB[zz])", "before move 1: a stone is off the board"),
        ("(;SZ[9];B[ee];AW[aa])", "after move 1: stones can be set up only before"),
        ("(;SZ[13];B[ee])", "the board is 13x13, but `size` is 9"),
        ("(;SZ[9];B[ee]", "not SGF: the game is never closed"),
        ("(;SZ[9];B[ee]);W[aa])", "not SGF: a move stands outside any game"),
        ("(;GM[2]SZ[9])", "`GM` says that this is not Go"),
    ] {
        let error = read(format!("(;SZ[9];B[aa])\n\n{game}")).unwrap_err();
        assert!(error.starts_with(&format!("line 3: {fault}")), "{error}");
    }
}

#[test]
fn names_and_results_survive_an_export() {
    let rules = GameKind::from(joust_go::package()).configure(&Options::default()).unwrap();
    for (names, score, margin, termination) in [
        (["<b>\"a\"]", "=1+1"], 1.0, Some(3.5), Termination::Normal),
        (["../x", "a\\"], 0.0, None, Termination::Resign),
        (["];B[aa]", "(;:é)"], 0.5, Some(0.0), Termination::Normal),
        (["a", "b"], 1.0, None, Termination::Time),
    ] {
        let (players, score) = (names.map(str::to_owned), Some(score));
        let record = GameRecord { players, score, margin, termination, ..GameRecord::default() };
        assert_eq!(read(rules.write("sgf", &record).unwrap()).unwrap(), [record]);
    }
}
