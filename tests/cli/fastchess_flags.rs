//! The flags that fastchess and cutechess-cli read in ways of their own.

use crate::chess::write_mock;
use crate::fastchess::{ENGINES, with_engines};
use crate::patterns::found;
use crate::support::Sandbox;

#[test]
fn a_fraction_for_a_spin_is_sent_as_it_is_written() {
    let sandbox = with_engines("");
    let out = sandbox
        .ok("fastchess -engine cmd=./dev option.Hash=12.750 -engine cmd=./base option.Hash=65.5 \
         -each depth=1 -rounds 1 -log file=log engine=true");
    assert_eq!(
        found(r"(\w+) < setoption (.*)", &sandbox.read("log")),
        ["dev name Hash value 12.750"]
    );
    assert_eq!(found(r"Invalid value for option Hash of (\w+)", &out), ["base"]);
    sandbox.refuses("match chess ./dev:Hash=12.75 ./base", &["`Hash` must be"]);
}

#[test]
fn a_spin_that_is_declared_with_fractions_takes_them() {
    let sandbox = Sandbox::new();
    let mock = include_str!("mock.sh").replace("default 1 min 1", "default 1 min 0.5");
    sandbox.write("mock.sh", mock);
    let engine = |hash| {
        format!("{{ name = 'h{hash}', command = ['sh', 'mock.sh'], options.Hash = {hash} }}")
    };
    let file = |hash| {
        format!(
            "game.kind = 'chess'\nopenings.file = 'none'\nengine = [{}, {}]",
            engine(hash),
            engine(2.0)
        )
    };
    sandbox.write("t.toml", file(0.75));
    sandbox.ok("check t.toml");
    sandbox.write("t.toml", file(0.25));
    sandbox.refuses("check t.toml", &["`Hash` must be"]);
}

#[test]
fn plies_of_minus_one_is_the_whole_record() {
    let sandbox = with_engines("");
    sandbox.ok(&format!("{ENGINES} -openings file=book.pgn plies=-1 -rounds 1 --out run"));
    assert_eq!(sandbox.games("run")[0]["opening"].as_array().unwrap().len(), 2);
}

#[test]
fn a_matchs_length_is_read_as_fastchess_does_unless_only_cutechess_can() {
    let sandbox = Sandbox::new();
    for (flags, pairs, seats, remark) in [
        ("-games 2 -rounds 7 -repeat", 7, "swap", ""),
        ("-rounds 7 -repeat", 7, "swap", ""),
        ("-games 6 -rounds 1", 6, "alternate", ""),
        ("-games 10 -repeat", 5, "swap", "as in cutechess-cli"),
        ("-repeat -games 10 -rounds 3", 15, "swap", "as in cutechess-cli"),
        ("-games 10 -rounds 3", 30, "alternate", "as in cutechess-cli"),
        ("-games 5 -repeat", 3, "swap", "one more game"),
        ("-games 10", 10, "swap", "10 is taken for the number of rounds"),
        ("-repeat -games 10", 10, "swap", "`-repeat 2` is dropped"),
        ("-games 1 -repeat -rounds 7", 7, "swap", "`-games 1` is dropped"),
    ] {
        let printed = sandbox.run(&format!("{ENGINES} {flags} --print-toml")).expect(0, &[remark]);
        let schedule = &printed.out.parse::<toml::Table>().unwrap()["schedule"];
        assert_eq!(
            (&schedule["pairs"], &schedule["seats"]),
            (&pairs.into(), &seats.into()),
            "{flags}"
        );
        assert_eq!(printed.err.is_empty(), remark.is_empty(), "{flags}");
    }
    sandbox.refuses(&format!("{ENGINES} -games 12 -repeat 4"), &["`-repeat 4`"]);
    sandbox.refuses(&format!("{ENGINES} -games 6 -repeat -openings policy=round"), &["6 times"]);

    let sandbox = with_engines("");
    let out = sandbox.ok(&format!("{ENGINES} -games 10 -repeat --out run"));
    assert!(out.contains("Warning; `-games 10` is read as in cutechess-cli"), "{out}");
    assert_eq!(sandbox.stored("run"), 10);
    sandbox.ok("fastchess -config file=config.json -games 14");
    assert_eq!(sandbox.stored("run"), 14);
}

#[test]
fn engines_that_score_for_white_are_not_adjudicated_by_the_wrong_sign() {
    let sandbox = Sandbox::new();
    for name in ["dev", "base"] {
        write_mock(&sandbox, name, "echo info depth 1 score cp -900 pv $move");
    }
    for rule in ["movecount=1", "movecount=3", "movecount=2 twosided=true"] {
        let play = format!("{ENGINES} -rounds 1 -resign score=500 {rule}");
        let doubted = sandbox.ok(&play);
        assert_eq!(found(r"\): (\S+) \{", &doubted), ["1/2-1/2"; 2], "{rule}");
        assert!(doubted.contains("both said that they were losing"), "{doubted}");
        let told = sandbox.ok(&format!("{play} -each whitepov"));
        assert_eq!(
            found(r"Finished game .*\): (.*)", &told),
            ["0-1 {Black wins by adjudication}"; 2],
            "{rule}"
        );
        assert!(!told.contains("both said"), "{told}");
    }
}

#[test]
fn fishtest_is_told_of_a_hang_but_not_of_a_slow_move() {
    let hangs = |sandbox: &Sandbox| {
        let out =
            sandbox.ok(&format!("{ENGINES} -each st=0.5 -rounds 1 -recover -startup-ms 1000"));
        (found("Warning; Engine (.*) is not responsive", &out), out.matches("on time").count())
    };
    assert_eq!(hangs(&with_engines("sleep 60")), (vec!["dev".to_owned(); 2], 2));
    assert_eq!(hangs(&with_engines("sleep 0.6")), (Vec::new(), 2));
    let after_a_game = with_engines("AFTER='[ $ply = 6 ] && sleep 60'");
    assert_eq!(hangs(&after_a_game), (vec!["dev".to_owned()], 0));
}
