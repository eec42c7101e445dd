//! `joust fastchess`, as scripts and test frameworks call it.

use crate::chess::write_mock;
use crate::patterns::found;
use crate::support::{Outcome, Sandbox};

const THINKS: &str = "echo info depth 3 seldepth 5 score cp 12 nodes 99 pv $move";
pub(crate) const ENGINES: &str = "fastchess -engine cmd=./dev -engine cmd=./base -each depth=1";

/// With `dev` doing this before each move, and `base` behaving.
pub(crate) fn with_engines(dev: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", &format!("{THINKS}; {dev}"));
    write_mock(&sandbox, "base", THINKS);
    sandbox.write("book.pgn", "[Result \"*\"]\n\n1. Nf3 Nf6 *\n\n[Result \"*\"]\n\n1. Nf3 *\n");
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    Outcome::of(sandbox.command("").args(shlex::split(line).unwrap()))
}

/// Everything that Fishtest's worker prints to, with the flags that it sends.
fn as_fishtest(sandbox: &Sandbox, flags: &str) -> String {
    let line = format!(
        "fastchess -testEnv -recover -repeat -games 2 -rounds 3 -ratinginterval 1 -scoreinterval 1 -autosaveinterval 0 \
         -report penta=true -pgnout file=results.pgn append=false -crc32 pgn=true -site https://example.org/tests/view/1 \
         -event 'Batch 7: new vs master' -srand 18446744073709551615 -resign movecount=3 score=600 \
         -draw movenumber=34 movecount=8 score=20 -variant standard -concurrency 2 \
         -openings file=book.pgn format=pgn order=random plies=16 start=41 -check-mate-pvs \
         -engine name=New-1a tc=600.000+0.100 cmd={} dir=. option.Hash=16 \
         -engine name=Base-2b tc=600.000+0.100 cmd=base dir=. option.Hash=16 -each proto=uci {flags}",
        shlex::try_quote(sandbox.path("dev").to_str().unwrap()).unwrap()
    );
    let Outcome { out, err, .. } = run(sandbox, &line).expect(0, &[]);
    out + &err
}

/// The crashes and the losses on time that Fishtest would count.
fn incidents(printed: &str) -> [usize; 2] {
    [["disconnect", "stall"], ["on time", "timeout"]].map(|words| {
        printed.lines().filter(|line| words.iter().any(|word| line.contains(word))).count()
    })
}

#[test]
fn fishtest_reads_each_pair_the_checksum_and_the_end() {
    let sandbox = with_engines("[ $ply = 5 ] && exit 1");
    sandbox.write("results.pgn", "of an earlier batch");
    let printed = as_fishtest(&sandbox, "timemargin=10000");
    let totals =
        r"Games: ([0-9]+), Wins: ([0-9]+), Losses: ([0-9]+), Draws: ([0-9]+), Points: ([0-9.]+) \(";
    assert_eq!(found(totals, &printed), ["2 0 1 1 0.5", "4 0 2 2 1.0", "6 0 3 3 1.5"]);
    let pairs = r"Ptnml\(0-2\): \[([0-9]+), ([0-9]+), ([0-9]+), ([0-9]+), ([0-9]+)\]";
    assert_eq!(found(pairs, &printed), ["0 1 0 0 0", "0 2 0 0 0", "0 3 0 0 0"]);
    assert_eq!(incidents(&printed), [3, 0], "{printed}");
    assert!(printed.contains("\nFinished match\n"));

    let pgn = sandbox.read("results.pgn");
    let checksum = format!("{:#x}", crc32fast::hash(pgn.as_bytes()));
    assert_eq!(found(r"has CRC32: (\S+)\n", &printed).last(), Some(&checksum));
    assert!(pgn.starts_with(
        "[Event \"Batch 7: new vs master\"]\n[Site \"https://example.org/tests/view/1\"]"
    ));
}

#[test]
fn fishtest_finds_each_warning_that_it_looks_for() {
    let mates = |moves: i32, line: &str| format!("echo info score mate {moves} pv $move {line}");
    for (dev, flags, pattern) in [
        (String::new(), "option.Threads=1", "Warning;.*doesn't have option"),
        (String::new(), "option.Hash=999", "Warning; Invalid value for option"),
        ("move=e2e5".to_owned(), "", "Warning; Illegal move e2e5 played by New-1a"),
        ("echo info pv $move a1a8".to_owned(), "", "Warning; Illegal PV move"),
        (
            "[ $ply = 7 ] && echo info pv $move g1f3".to_owned(),
            "",
            "Warning; PV continues after threefold",
        ),
        (
            "[ $ply = 4 ] && echo info pv f2f3 e7e5 g2g4 d8h4 a2a3".to_owned(),
            "",
            "Warning; PV continues after checkmate",
        ),
        (mates(2, ""), "", "Warning; Incomplete mating PV"),
        (mates(1, "a7a6"), "", "Warning; Too long mating PV"),
        (mates(1, ""), "", "Warning; Mating PV does not end with checkmate"),
        (
            "[ $ply = 4 ] && echo info score cp 0 pv a2a3".to_owned(),
            "",
            "Warning; Bestmove does not match beginning of last PV",
        ),
    ] {
        let printed = as_fishtest(&with_engines(&dev), flags);
        assert!(!found(pattern, &printed).is_empty(), "{pattern}\n{printed}");
        assert_eq!(incidents(&printed), [0, 0], "{printed}");
    }
}

#[test]
fn a_loss_on_time_is_told_once() {
    let printed = as_fishtest(&with_engines("sleep 60"), "tc=inf st=0.5 -rounds 1");
    assert_eq!(incidents(&printed), [0, 2], "{printed}");
}

#[test]
fn openbench_reads_each_game_and_its_pgn() {
    let sandbox = with_engines("echo info string pgncomment café; [ $ply = 5 ] && move=e2e5");
    std::fs::create_dir(sandbox.path("Engines")).unwrap();
    for name in ["dev", "base"] {
        std::fs::rename(sandbox.path(name), sandbox.path("Engines").join(name)).unwrap();
    }
    let play = |games| {
        let line = format!(
            "fastchess -recover -variant standard -testEnv -concurrency 2 -rounds 2 -games {games} \
             -resign movecount=3 score=400 -draw movenumber=40 movecount=8 score=10 \
             -engine dir=Engines/ cmd=./dev proto=uci tc=inf nodes=5000 option.Hash=8 name=Zoë-dev \
             -engine dir=Engines/ cmd=./base proto=uci st=600.00 timemargin=250 option.Hash=8 name=Zoë-base \
             -openings file=book.pgn format=pgn order=random start=3 -srand 42 \
             -pgnout file=PGNs/{games}.pgn seldepth=true nodes=true match_line='^info string pgncomment .*'"
        );
        let out = run(&sandbox, &line).expect(0, &[]).out;
        assert!(out.is_ascii() && out.lines().all(|line| !line.trim().is_empty()), "{out}");
        let finished = out.lines().filter(|line| line.contains("Finished game")).map(|line| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let is_illegal = line.split(':').nth(1).unwrap().contains("illegal");
            format!("{} {} {} {is_illegal}", words[2], words[3], words[6])
        });
        finished.collect::<Vec<_>>()
    };
    let games = [
        "1 (Zo?-dev 1/2-1/2 false",
        "2 (Zo?-base 1-0 true",
        "3 (Zo?-dev 1/2-1/2 false",
        "4 (Zo?-base 1-0 true",
    ];
    assert_eq!(play(2), games);
    assert_eq!(play(1), games[..2]);

    let pgn = sandbox.read("PGNs/2.pgn");
    assert_eq!(
        found(r#"\[Termination "(.*)"\]"#, &pgn),
        ["normal", "illegal move", "normal", "illegal move"]
    );
    let moves = pgn.split("\n\n").nth(1).unwrap().replace('\n', " ");
    let commented =
        found(r"\s*(?:\d+\.{1,3} )?([a-zA-Z0-9+=#*-]+) (?:\s*\{\s*([^}]*)\s*\})?", &moves);
    assert_eq!(commented.len(), 8, "{commented:?}");
    let figures = r#"^Ng1 \+0\.12/3 [\d.]+s, n=99, sd=5, line="info string pgncomment café"$"#;
    assert_eq!(found(figures, &commented[2]).len(), 1, "{commented:?}");
}

#[test]
fn each_call_is_a_new_run_unless_it_resumes_one() {
    let sandbox = with_engines("");
    let runs = || std::fs::read_dir(sandbox.path("logs")).unwrap().count();
    let play = format!(
        "{ENGINES} -openings file=book.pgn order=random -pgnout file=games.pgn -epdout file=ends.epd"
    );
    sandbox.ok(&play);
    sandbox.ok(&play);
    assert_eq!(runs(), 2);
    let resumed = sandbox.ok("fastchess -config file=config.json -rounds 3");
    assert_eq!(found(r"Finished game (\d+)|Games: (\d+)", &resumed), ["5", "6", "6"]);
    assert!(resumed.contains("Warning; 1 of 3 pairs repeat earlier ones"), "{resumed}");
    assert_eq!((runs(), sandbox.read("games.pgn").matches("[Event ").count()), (2, 10));
    assert!(sandbox.read("ends.epd").ends_with("RNBQKBNR w KQkq - hmvc 8; fmvn 5;\n"));
    sandbox.refuses("fastchess -config file=config.json -each depth=2", &["differs"]);

    sandbox.write("config.json", "{}");
    sandbox.refuses("fastchess -config file=config.json", &["only a file that joust wrote"]);
    assert!(sandbox.ok(&play).contains("is left as it is"));
    assert_eq!(sandbox.read("config.json"), "{}");
}

#[test]
fn a_crash_stops_the_run_without_recover() {
    let sandbox = with_engines("exit 1");
    let stopped = sandbox.run(&format!("{ENGINES} -rounds 1000 --out run"));
    let stopped =
        stopped.expect(1, &["game 1: dev exited", "-recover", "-config file=run/config.json"]);
    assert!(!stopped.out.contains("Finished match"));
    assert!(sandbox.ok(&format!("{ENGINES} -rounds 12 -recover")).contains("Losses: 24"));
}

#[test]
fn the_printed_file_plays_the_same_games() {
    let sandbox = with_engines("");
    let flags = format!(
        "{ENGINES} -openings file=book.pgn order=random start=2 -srand 5 -rounds 3 -draw movecount=2 score=12"
    );
    sandbox.ok(&format!("{flags} --out direct"));
    sandbox.write("t.toml", sandbox.ok(&format!("{flags} --print-toml")));
    sandbox.ok("run t.toml");
    let games = |folder| {
        found(r#"("opening".*"reason":"[^"]*")"#, &sandbox.ok(&format!("export {folder}")))
    };
    assert_eq!(games("direct"), games("logs/t"));
    assert!(games("direct").len() == 6 && games("direct")[0].contains("adjudicated"));
}

#[test]
fn cutechess_style_has_its_score_and_sprt_lines() {
    let sandbox = with_engines("[ $ply = 4 ] && move=e2e5");
    let flags = "-games 4 -rounds 1 -output format=cutechess -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05 -log file=run.log engine=true -pgnout old.pgn notation=lan min=true";
    let out = sandbox.ok(&format!("{ENGINES} {flags}"));
    assert!(out.contains("Score of dev vs base: 0 - 2 - 2  [0.250] 4\n"), "{out}");
    assert_eq!(found(r"(Elo difference: -190.85) \+/- .*\nSPRT: llr -0.\d\d \(.*%\), lbound -2.94, ubound 2.94\n", &out).len(), 1, "{out}");
    assert!(sandbox.read("run.log").contains("dev < go depth 1"));
    assert!(
        sandbox.read("old.pgn").contains("[Result \"0-1\"]\n\n1. Ng1f3 Ng8f6 2. Nf3g1 Nf6g8 0-1")
    );
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let sandbox = with_engines("");
    for (flags, named) in [
        ("-wait 100", "`-wait`"),
        ("-show-latency", "`-show-latency`"),
        ("-each ponder", "`-each ponder`"),
        ("-each stderr=log", "`-each stderr=log`"),
        ("-each tc=hg10", "`-each tc=hg10`"),
        ("-sprt model=bayesian", "model=bayesian"),
        ("-use-affinity 1-3", "`-use-affinity`"),
        ("-variant atomic", "`-variant atomic`"),
        ("-noswap", "`-noswap`"),
        ("-tbpieces 5", "need `-tb`"),
        ("-rounds many", "`-rounds many` needs a whole number"),
        ("-recover 1", "takes no value"),
        ("-log compress=true", "`-log compress=true`"),
        ("-engine name=third", "needs `cmd=PROGRAM`"),
    ] {
        sandbox.refuses(&format!("{ENGINES} {flags}"), &[named]);
    }
    assert!(!sandbox.path("logs").exists());
    for flag in ["-version", "--version"] {
        assert!(sandbox.ok(&format!("fastchess {flag}")).starts_with("joust 0."));
    }
}
