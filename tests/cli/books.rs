//! Books as they are published: Polyglot, tables, and those with small faults.

use std::collections::BTreeMap;

use joust_core::archive::Reading;
use joust_core::conformance::check_reader_on_garbled;
use joust_core::erased::{GameKind, Rules};
use joust_core::{Effort, Opening, Options, Seed, Turn};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::{Outcome, Sandbox};

const MATE: &str = "[Result \"0-1\"]\n1. f3 e5 2. g4 Qh4# 0-1\n";

fn chess() -> std::sync::Arc<dyn Rules> {
    GameKind::from(joust_chess::package()).configure(&Options::default()).unwrap()
}

fn play(game: &str, name: &str, book: impl AsRef<[u8]>, flags: &str) -> (Sandbox, Outcome) {
    let sandbox = Sandbox::new();
    sandbox.write(name, book);
    let keys = "--set openings.order=sequential --set referee.move_limit=1";
    let command = format!("match {game} random random --out run {keys} --openings {name} {flags}");
    let outcome = sandbox.run(&command);
    (sandbox, outcome)
}

/// The start and the moves of each pair, where standard error must have these notes.
#[track_caller]
fn played(
    game: &str,
    name: &str,
    book: impl AsRef<[u8]>,
    flags: &str,
    notes: &[&str],
) -> Vec<String> {
    let (sandbox, outcome) = play(game, name, book, flags);
    outcome.expect(0, notes);
    let line = |game: serde_json::Value| {
        let words = [&game["start"]].into_iter().chain(game["opening"].as_array().unwrap());
        Vec::from_iter(words.filter_map(|word| word.as_str())).join(" ")
    };
    sandbox.games("run").into_iter().step_by(2).map(line).collect()
}

#[test]
fn a_castling_right_without_its_rook_is_dropped_with_a_note() {
    let odds =
        |rights: &str| format!("rnbqkbn1/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w {rights} - 0 1");
    let stale = odds("KQkq");
    for (game, name, book) in [
        ("chess", "odds.epd", stale.clone()),
        ("chess:variant=chess960", "odds.epd", odds("HAha")),
        ("chess", "odds.pgn", format!("[FEN \"{stale}\"] *")),
        ("chess", "odds.csv", format!("id,fen\n1,{stale}")),
    ] {
        assert_eq!(played(game, name, book, "--pairs 1", &[name, "is dropped"]), [odds("Kq")]);
    }
    // With a rook elsewhere on that side, it may be a position of Chess960.
    play("chess", "b.epd", "1r2k3/8/8/8/8/8/8/4K3 w Qq -", "").1.expect(2, &["chess960"]);
}

#[test]
fn a_fen_tag_may_end_as_a_line_of_epd_does() {
    let fen = "4k3/8/8/8/8/8/8/R3K3 w - -";
    for end in [" 3 9;", " 3 9 ; ", " hmvc 3; fmvn 9;"] {
        let book = format!("[FEN \"{fen}{end}\"]\n\n*");
        assert_eq!(played("chess", "b.pgn", book, "--pairs 1", &[]), [format!("{fen} 3 9")]);
    }
}

#[test]
fn a_game_that_ends_within_plies_is_left_out_with_a_note() {
    let book = format!("{MATE}[Result \"*\"]\n1. e4 e5 2. Nf3 Nc6 3. Bb5 *\n");
    let flags = "--pairs 2 --set openings.plies=4";
    let lines = played("chess", "b.pgn", &book, flags, &["b.pgn:1: this game ends within `plies`"]);
    assert_eq!(lines, ["e2e4 e7e5 g1f3 b8c6"; 2]);
    play("chess", "b.pgn", &book, "").1.expect(2, &["already over", "set `plies`"]);
    play("chess", "b.pgn", MATE, flags).1.expect(2, &["ends within `plies`"]);
}

const TABLES: [&str; 5] = [
    "eco\tname\tpgn\nC20\tKing's Pawn, Open\t1. e4 e5\nD00\tClosed\t1. d4 d5\n",
    "eco,name,pgn,uci,epd\nC20,\"Open, early\",1. e4 e5,e2e4 e7e5,\
     rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -\nD00,Closed,1. d4 d5,d2d4 d7d5,\n",
    "My openings;\n\nName;Moves\nOpen;e2e4 e7e5\n;\nName;Moves\nClosed;1.d4 d5 *\n",
    "Moves\ne4 e5\nd4 d5\n",
    "\"e4 e5\"\nd4 d5\n",
];

#[test]
fn a_table_gives_its_moves_or_its_positions() {
    for table in TABLES {
        assert_eq!(played("chess", "b.csv", table, "--pairs 2", &[]), ["e2e4 e7e5", "d2d4 d7d5"]);
    }
    let fen = "4k3/8/8/8/8/8/8/R3K3 w - - 0 1";
    let puzzles = format!("Id,FEN,Moves\n1,{fen},a1a7 e8d8\n2,{fen},\n");
    let lines = played("chess", "b.csv", puzzles, "--pairs 2 --set openings.plies=1", &[]);
    assert_eq!(lines, [&format!("{fen} a1a7"), fen]);
    assert_eq!(played("othello", "b.csv", "name,moves\nTiger,f5d6\n", "--pairs 1", &[]), ["f5 d6"]);
    for (table, causes) in [
        ("name,moves\na,e4\n\nb,e5\n", ["b.csv:4: ", "`e5`"]),
        ("name,moves\na,12\n", ["b.csv:2: ", "`12`"]),
        ("name,line\na,e4\n", ["b.csv:1: ", "a table needs a heading"]),
        (&format!("fen,moves\n{fen},e4 e5\n"), ["b.csv:2: ", "neither lead to the position"]),
    ] {
        play("chess", "b.csv", table, "").1.expect(2, &causes);
    }
}

#[test]
fn a_table_of_random_lines_gives_those_lines_and_a_garbled_one_only_legal_ones() {
    let (rules, mut dice) = (chess(), Seed(1).generator());
    for _ in 0..200 {
        let mut board = rules.board(None).unwrap();
        let mut walk = |plies| {
            let mut moves = Vec::new();
            while moves.len() < plies && matches!(board.turn(), Turn::Seat(_)) {
                let mv = board.legal_moves().choose(&mut dice).unwrap().clone();
                moves.push(board.play(&mv, Effort::Unknown).unwrap());
            }
            (moves, board.position())
        };
        let (first, middle) = walk(9);
        let (second, _) = walk(3);
        let rows = [["FEN", "Moves"], [&middle, &first.join(" ")], [&middle, &second.join(" ")]];
        let separator = [",", ";", "\t", "|"][dice.random_range(0..4)];
        let table = rows.map(|row| row.join(separator)).join("\n");
        let mut found = Vec::new();
        let read = rules.read_entries("table", table.as_bytes(), Reading::GAMES, &mut |entry| {
            let record = entry?.record;
            let moves = record.moves.into_iter().map(|mv| mv.text).collect();
            found.push(Opening { start: record.start, moves });
            Ok(())
        });
        read.unwrap();
        let expected = [(None, first), (Some(middle), second)];
        assert_eq!(found, expected.map(|(start, moves)| Opening { start, moves }));
    }
    for table in TABLES {
        check_reader_on_garbled(&*rules, "table", table.as_bytes(), 500);
    }
}

/// A Polyglot book with these weights for e4, d4, an illegal move, and d5 and e5 after e4.
fn polyglot(weights: [u16; 5]) -> Vec<u8> {
    // The keys are among the examples in the format's description. A move is two squares in octal.
    let [start, after_e4] = [0x463b_9618_1691_fc9c_u64, 0x823c_9b50_fd11_4196];
    let moves: [(u64, u16); 5] =
        [(start, 0o1434), (start, 0o1333), (start, 0o1444), (after_e4, 0o6343), (after_e4, 0o6444)];
    let record = |((key, mv), weight): ((u64, u16), u16)| {
        [&key.to_be_bytes()[..], &mv.to_be_bytes(), &weight.to_be_bytes(), &[0; 4]].concat()
    };
    moves.into_iter().zip(weights).flat_map(record).collect()
}

#[test]
fn a_polyglot_book_is_played_by_its_weights() {
    let book = polyglot([30, 10, 99, 2, 1]);
    let lines = |flags| {
        let mut lines = played("chess", "b.bin", &book, flags, &[]);
        lines.sort();
        lines
    };
    assert_eq!(lines("--pairs 4"), ["d2d4", "e2e4 d7d5", "e2e4 d7d5", "e2e4 e7e5"]);
    assert_eq!(lines("--pairs 4 --set openings.plies=1"), ["d2d4", "e2e4", "e2e4", "e2e4"]);
    assert_eq!(
        lines("--pairs 3 --set openings.keep_repeats=false"),
        ["d2d4", "e2e4 d7d5", "e2e4 e7e5"]
    );
    // In the file's order too, the first openings are a fair sample.
    let first = played("chess", "b.bin", polyglot([7500, 2501, 0, 0, 0]), "--pairs 100", &[]);
    assert!((12..=38).contains(&first.iter().filter(|line| *line == "d2d4").count()), "{first:?}");

    for (book, cause) in [
        (&book[..20], "multiple of 16"),
        (&book[48..], "no move for the standard start"),
        (&book.repeat(2), "record 6: "),
    ] {
        play("chess", "b.bin", book, "").1.expect(2, &["b.bin", "Polyglot", cause]);
    }
    let sandbox = Sandbox::new();
    sandbox.write("club/b.bin", &book);
    sandbox.write("club/games.csv", "White,Black,Result\na,b,1-0\n");
    sandbox.refuses("rate club/b.bin", &["no results"]);
    assert_eq!(sandbox.json("rate club --strict")["games"], 1);
}

#[test]
fn any_weights_are_shared_out_to_within_rounding_and_a_garbled_book_gives_only_legal_lines() {
    let (rules, mut dice) = (chess(), Seed(1).generator());
    for _ in 0..300 {
        let weights = [0; 5].map(|_| dice.random_range(1..=u16::MAX));
        let mut found = BTreeMap::new();
        let read =
            rules.read_entries("polyglot", &polyglot(weights), Reading::GAMES, &mut |entry| {
                let entry = entry?;
                found
                    .insert(entry.record.moves.last().unwrap().text.clone(), entry.weight.unwrap());
                Ok(())
            });
        read.unwrap();
        assert_eq!(found.values().sum::<u64>(), 55_440);
        let [e4, d4, _, d5, e5] = weights.map(f64::from);
        let open = e4 / (e4 + d4) / (d5 + e5);
        for (mv, share) in [("d2d4", d4 / (e4 + d4)), ("d7d5", open * d5), ("e7e5", open * e5)] {
            let draws = found.get(mv).copied().unwrap_or(0) as f64;
            assert!((draws - 55_440.0 * share).abs() < 2.0, "{weights:?}: {found:?}");
        }
    }
    check_reader_on_garbled(&*rules, "polyglot", &polyglot([3, 1, 1, 2, 1]), 2000);
}

/// Takes lines with their draws, and compares each position's shares with the book's weights.
const COMPARE: &str = "
import collections, sys, chess, chess.polyglot
draws = collections.defaultdict(collections.Counter)
for line in open('lines.txt'):
    count, *moves = line.split()
    for ply in range(min(len(moves) + 1, int(sys.argv[2]))):
        draws[tuple(moves[:ply])][''.join(moves[ply:ply + 1])] += int(count)
book = chess.polyglot.open_reader(sys.argv[1])
for moves, found in draws.items():
    board, weights = chess.Board(), collections.Counter()
    for move in moves:
        board.push_uci(move)
    for entry in book.find_all(board):
        weights[entry.move.uci()] += entry.weight
    weights = weights or collections.Counter({'': 1})
    assert set(found) <= set(weights), (moves, found, weights)
    for move, weight in weights.items():
        owed = found.total() * weight / weights.total()
        assert abs(found[move] - owed) < 1, (moves, found, weights)
print(len(draws))
";

#[test]
#[ignore = "needs gnuchess-book and python-chess"]
fn a_real_polyglot_book_has_the_moves_and_weights_that_python_chess_reads() {
    const BOOK: &str = "/usr/share/games/gnuchess/book.bin";
    const PLIES: usize = 10;
    let (sandbox, mut lines) = (Sandbox::new(), String::new());
    let bytes = std::fs::read(BOOK).unwrap();
    let read = chess().read_entries("polyglot", &bytes, Reading::openings(PLIES), &mut |entry| {
        let entry = entry?;
        let moves = Vec::from_iter(entry.record.moves.into_iter().map(|mv| mv.text));
        lines += &format!("{} {}\n", entry.weight.unwrap(), moves.join(" "));
        Ok(())
    });
    read.unwrap();
    assert!(lines.contains("e1g1"));
    sandbox.write("lines.txt", lines);
    let mut python = std::process::Command::new("python3");
    python.args(["-c", COMPARE, BOOK, &PLIES.to_string()]).current_dir(sandbox.path(""));
    let positions: usize = Outcome::of(&mut python).expect(0, &[]).out.trim().parse().unwrap();
    println!("{positions} positions agree");
    assert!(positions > 5000);
}
