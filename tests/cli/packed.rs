//! Books and records in `.gz`, `.zst` and `.zip` files.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use joust_core::Seed;
use joust_core::archive::{RecordFile, read_files};
use joust_core::conformance::garble;
use rand::RngExt;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::chess::{large_book, starts};
use crate::support::{Outcome, Sandbox};

const PACKINGS: [&str; 3] = ["gz", "zst", "zip"];
const GAMES: &str =
    "[White \"a\"][Black \"b\"]\n1. e4 e5 1-0\n[White \"b\"][Black \"a\"]\n1. d4 d5 0-1\n";

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn packed(name: &str, packing: &str, bytes: &[u8]) -> Vec<u8> {
    match packing {
        "gz" => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
        "zst" => compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => zipped(&[(name, bytes)]),
    }
}

/// Writes a packed file, and gives its name.
fn write_packed(sandbox: &Sandbox, name: &str, packing: &str, bytes: impl AsRef<[u8]>) -> String {
    let file = format!("{name}.{packing}");
    sandbox.write(&file, packed(name.rsplit('/').next().unwrap(), packing, bytes.as_ref()));
    file
}

fn unpacked(sandbox: &Sandbox, file: &str, max_bytes: u64) -> Result<Vec<u8>, String> {
    let read = RecordFile::open(&sandbox.path(file), &[], max_bytes).and_then(|mut it| it.read(0));
    read.map_err(|error| error.to_string())
}

#[test]
fn every_command_makes_of_a_packed_file_what_it_makes_of_the_plain_one() {
    let play = "random random --pairs 2 --set referee.move_limit=1 --out run --openings";
    let chess = format!("match chess {play}");
    let deal = "N:A32.AQ.54. T9.T9.QJ.8 KQ.J7..AQJ 7.K4.AK.K5";
    let board = format!("--{} X", "XO".repeat(31));
    for (command, name, text) in [
        (&*chess, "book.epd", "e4 e5\nd4 d5\n"),
        (&chess, "book.PGN", GAMES),
        (&chess, "book.tsv", "name\tpgn\nOpen\t1. e4 e5\n"),
        (&format!("match othello {play}"), "book.txt", "f5d6\nf5f6\n"),
        ("rate", "games.pgn", GAMES),
        ("rate", "games.csv", "White,Black,Result\na,b,1-0\n"),
        ("solve othello", "boards.obf", &board),
        ("solve krk", "boards.epd", "k7/8/8/8/8/8/8/1K5R w - -"),
        ("solve bridge", "deals.txt", deal),
    ] {
        let result = |packing: Option<&str>| {
            let sandbox = Sandbox::new();
            sandbox.write(name, text);
            let file = packing.map_or(name.to_owned(), |it| write_packed(&sandbox, name, it, text));
            let printed = sandbox.ok(&format!("{command} {file}"));
            match command.split(' ').next().unwrap() {
                "match" => format!("{:?}", sandbox.games("run")),
                "rate" => printed,
                // The rest is times.
                _ => printed.lines().count().to_string(),
            }
        };
        let plain = result(None);
        for packing in PACKINGS {
            assert_eq!(result(Some(packing)), plain, "{command} {name}.{packing}");
        }
    }
}

#[test]
fn fastchess_mode_plays_from_a_packed_book() {
    let sandbox = Sandbox::new();
    let start = "4k3/8/8/8/8/8/8/R3K3 w - - 0 7";
    sandbox.write("book.epd.zip", zipped(&[("book.epd", start.as_bytes())]));
    let mut command = sandbox.command(
        "fastchess -openings file=book.epd.zip format=epd -rounds 1 -maxmoves 1 -pgnout file=out.pgn -each nodes=1",
    );
    for name in ["name=a", "name=b"] {
        let program = format!("cmd={}", crate::support::JOUST);
        command.args(["-engine", &program, "args=engine chess --bot random", name]);
    }
    Outcome::of(&mut command).expect(0, &[]);
    assert_eq!(sandbox.read("out.pgn").matches(start).count(), 2);
}

#[test]
fn a_run_goes_on_with_its_large_book_packed() {
    let (sandbox, mut book) = (Sandbox::new(), large_book());
    book[0] = "4k3/8/8/8/8/8/8/R3K3 w KQ - 0 1".to_owned();
    book[1] = "f3 e5 g4 Qh4 a3".to_owned();
    book[3] = "4k3/8/8/8/8/8/8/R3K4 w - -".to_owned();
    sandbox.write("book.epd", book.join("\n"));
    let play = |file: &str, pairs: usize| {
        let keys =
            "--set openings.order=sequential --set openings.plies=4 --set referee.move_limit=1";
        let flags = format!("--openings {file} --pairs {pairs} --concurrency 1 --out run {keys}");
        sandbox.run(&format!("match chess random random {flags}"))
    };
    play("book.epd", 1).expect(0, &["book.epd:1: the castling right `K` is dropped"]);
    play(&write_packed(&sandbox, "book.epd", "gz", book.join("\r\n")), 3).expect(0, &[]);
    // The game that ends within `plies` gives way to one from the far end.
    let expected = ["4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", &book[book.len() - 2], &book[2]];
    assert_eq!(starts(&sandbox, "run"), expected);
    play(&write_packed(&sandbox, "book.epd", "zip", book.join("\n")), 4)
        .expect(1, &["book.epd.zip/book.epd:4: ", "9 squares"]);
}

#[test]
fn an_archive_is_read_as_a_folder_and_no_game_counts_twice() {
    let sandbox = Sandbox::new();
    let other = GAMES.replace("\"b\"", "\"c\"");
    let files: [(&str, &[u8]); 5] = [
        ("club/1.pgn", GAMES.as_bytes()),
        ("club/2.pgn", other.as_bytes()),
        ("club/README.txt", b"Our games"),
        ("club/results.csv", b"White,Black,Result\na,b,1-0\n"),
        ("__MACOSX/club/._1.pgn", b"\0\x05"),
    ];
    sandbox.write("all/club.zip", zipped(&files));
    assert_eq!(sandbox.json("rate all/club.zip --strict")["games"], 4);
    sandbox.write("all/1.pgn", GAMES);
    write_packed(&sandbox, "all/1.pgn", "gz", GAMES);
    write_packed(&sandbox, "all/2.pgn", "zst", GAMES.replace("\"b\"", "\"d\""));
    sandbox.write("all/photos.zip", zipped(&[("1.jpg", b"\0")]));
    assert_eq!(sandbox.json("rate all --strict")["games"], 6);

    sandbox.write("notes.zip", zipped(&[("a.doc", b""), ("b.doc", b"")]));
    sandbox.refuses("match chess random random --openings notes.zip", &["holds no .epd or"]);
    sandbox.write("games.tar.gz", packed("", "gz", b""));
    sandbox.refuses("rate games.tar.gz", &["no tar archive"]);
    sandbox.write("games.pgn", packed("", "zst", GAMES.as_bytes()));
    sandbox.refuses("rate games.pgn", &["Zstandard data, not text"]);
}

#[test]
fn a_file_is_read_up_to_the_limit_and_refused_past_it() {
    let sandbox = Sandbox::new();
    let bytes = vec![b'\n'; 1 << 20];
    for packing in PACKINGS {
        let file = write_packed(&sandbox, "book.epd", packing, &bytes);
        assert!(unpacked(&sandbox, &file, 1 << 20).unwrap() == bytes);
        let error = unpacked(&sandbox, &file, (1 << 20) - 1).unwrap_err();
        assert!(error.contains("unpacked, it is over the limit"), "{error}");
    }
    sandbox.write("two.zip", zipped(&[("1.epd", &bytes), ("2.epd", b"\n")]));
    assert!(read_files(&sandbox.path("two.zip"), &["epd"], 1 << 20, |_, _| Ok(())).is_err());

    // An archive's list may give any size.
    for (size, cause) in [(9_u32, "cannot unpack"), (1 << 31, "over the limit of 1024 MiB")] {
        let mut archive = zipped(&[("book.epd", &bytes)]);
        let list = archive.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        archive[list + 24..list + 28].copy_from_slice(&size.to_le_bytes());
        sandbox.write("book.zip", archive);
        sandbox.refuses("match chess random random --openings book.zip", &["book.zip", cause]);
    }
}

#[test]
fn a_stream_in_several_pieces_is_read_whole_and_a_damaged_one_never_gives_other_bytes() {
    let (sandbox, mut dice) = (Sandbox::new(), Seed(1).generator());
    for case in 0..240 {
        let packing = PACKINGS[case % 3];
        let file = format!("file.{packing}");
        let mut piece = || GAMES.repeat(3).as_bytes()[dice.random_range(0..100)..].to_vec();
        let pieces = [piece(), piece()];
        // pzstd puts a frame that is to be skipped before each.
        let gap: &[u8] = if packing == "zst" { b"\x50\x2a\x4d\x18\x04\0\0\0size" } else { b"" };
        let whole = match packing {
            "zip" => packed("file", packing, &pieces.concat()),
            _ => pieces.iter().flat_map(|it| [gap, &packed("", packing, it)].concat()).collect(),
        };
        sandbox.write(&file, &whole);
        assert_eq!(unpacked(&sandbox, &file, 1 << 20), Ok(pieces.concat()));
        sandbox.write(&file, &whole[..whole.len() - dice.random_range(1..20)]);
        assert!(unpacked(&sandbox, &file, 1 << 20).is_err(), "{file} was cut short");

        let mut changed = whole.clone();
        changed[dice.random_range(0..whole.len())] ^= 1 << dice.random_range(0..8);
        sandbox.write(&file, changed);
        if let Ok(bytes) = unpacked(&sandbox, &file, 1 << 20) {
            assert_eq!(bytes, pieces.concat(), "{file}");
        }
        sandbox.write(&file, garble(&whole, &mut dice));
        assert!(unpacked(&sandbox, &file, 300).unwrap_or_default().len() <= 300);
    }
}

#[test]
#[ignore = "needs zstd and zip"]
fn what_the_usual_programs_pack_is_read() {
    let sandbox = Sandbox::new();
    let text = large_book()[..20_000].join("\n");
    sandbox.write("b", &text);
    let script = "gzip -k b; zstd -q --long b; pzstd -q b -o parallel.zst; zip -q b.zip b; zip -q - - < b | cat > piped.zip";
    let mut command = std::process::Command::new("sh");
    Outcome::of(command.args(["-ec", script]).current_dir(sandbox.path(""))).expect(0, &[]);
    for file in ["b.gz", "b.zst", "parallel.zst", "b.zip", "piped.zip"] {
        assert!(unpacked(&sandbox, file, 1 << 20).unwrap() == text.as_bytes(), "{file}");
    }
}
