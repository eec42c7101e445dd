//! What the referee asks beyond the rules.

use joust_core::erased::GameKind;
use joust_core::{Options, Side, Turn};

use crate::{chess, shared};

#[test]
fn a_side_can_win_if_any_moves_lead_to_its_mate() {
    for (placement, expected) in [
        ("4k3/8/8/8/8/8/4P3/4K3", [true, false]),
        ("3nk3/8/8/8/8/8/4P3/4K3", [true, true]),
        ("3nk3/8/8/8/8/8/8/2Q1K3", [true, false]),
        ("3nk3/8/8/8/8/8/8/R3K3", [true, true]),
        ("3bk3/8/8/8/8/8/8/R3K3", [true, false]),
        ("3bk3/8/8/8/8/8/8/4KB2", [true, true]),
        ("2nnk3/8/8/8/8/8/8/4K3", [false, true]),
    ] {
        let rules = chess();
        let board = rules.board(Some(&format!("{placement} w - -"))).unwrap();
        assert_eq!(Side::BOTH.map(|side| board.can_win(side)), expected, "{placement}");
    }
}

#[test]
fn a_line_is_followed_to_its_first_fault() {
    let rules = chess();
    let board = rules.board(None).unwrap();
    let follow = |line: &str| {
        let followed = board.follow(&mut line.split(' '));
        (followed.plies, matches!(followed.turn, Turn::Over(_)), followed.error.is_some())
    };
    assert_eq!(follow("e2e4 e7e5"), (2, false, false));
    assert_eq!(follow("e2e4 e2e4 e7e5"), (1, false, true));
    assert_eq!(follow("f2f3 e7e5 g2g4 d8h4 a2a3"), (4, true, false));
}

#[test]
fn damaged_or_missing_tables_are_refused_by_name() {
    let (folder, rules) = (tempfile::tempdir().unwrap(), chess());
    let refusal = || rules.tablebases(&[folder.path().to_owned()]).err().unwrap().to_string();
    assert!(refusal().contains("holds no Syzygy table"));
    for bytes in [&[0x71, 0xe8, 0x23, 0x5d, 0][..], &[0; 80]] {
        std::fs::write(folder.path().join("KRvK.rtbw"), bytes).unwrap();
        assert!(refusal().contains("KRvK.rtbw: this table is cut short or damaged"));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn syzygy_agrees_with_the_krk_table_on_every_position() {
    let (rules, krk) = (chess(), GameKind::from(joust_chess::krk_package()));
    let tables = rules.tablebases(&[shared("syzygy")]).unwrap();
    let wins = krk.configure(&Options::default()).unwrap().book();
    assert_eq!(wins.len(), 25_233);
    for start in wins.iter().flat_map(|opening| &opening.start) {
        assert_eq!(tables.probe(start).unwrap().winner, Some(Side::First), "{start}");
    }

    // The database that the table is tested against has the draws too.
    let database = std::fs::read_to_string(shared("krkopt.data")).unwrap();
    for row in database.lines().skip(1) {
        let fields: Vec<&str> = row.trim().split(',').collect();
        let mut ranks = [['1'; 8]; 8];
        for (square, piece) in fields.chunks_exact(2).zip(['K', 'R', 'k']) {
            let [file, rank] = [square[0], square[1]].map(|field| field.as_bytes()[0]);
            ranks[usize::from(b'8' - rank)][usize::from(file - b'a')] = piece;
        }
        let fen = ranks.map(String::from_iter).join("/") + " b - - 0 1";
        let winner = (fields[6] != "draw").then_some(Side::First);
        assert_eq!(tables.probe(&fen).unwrap().winner, winner, "{fen}");
    }

    let winner = |fen| tables.probe(fen).map(|probe| probe.winner);
    assert_eq!(winner("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1"), None);
    // Only the capture en passant stops the pawn.
    assert_eq!(winner("8/8/8/8/Pp6/8/8/4K2k b - - 0 1"), Some(Some(Side::First)));
    assert_eq!(winner("8/8/8/8/Pp6/8/8/4K2k b - a3 0 1"), Some(Some(Side::Second)));
}
