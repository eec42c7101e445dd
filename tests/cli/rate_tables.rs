//! `joust rate` on other people's tables of games and matches between two players.

use joust_core::Seed;
use joust_core::conformance::garble;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::Value;

use crate::support::{Outcome, Sandbox};

fn rate(table: &str, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table);
    sandbox.run(&format!("rate t.csv --json --strict {flags}"))
}

/// The wins, draws and losses of `ann`, where standard error must have these texts.
#[track_caller]
fn record(table: &str, flags: &str, texts: &[&str]) -> [u64; 3] {
    let list: Value = serde_json::from_str(&rate(table, flags).expect(0, texts).out).unwrap();
    let mut record = [0; 3];
    for pairing in list["pairings"].as_array().unwrap() {
        let [wins, draws, losses] =
            ["wins", "draws", "losses"].map(|key| pairing[key].as_u64().unwrap());
        let own = match pairing["engines"].as_array().unwrap().iter().position(|it| it == "ann") {
            Some(0) => [wins, draws, losses],
            Some(_) => [losses, draws, wins],
            None => continue,
        };
        record = std::array::from_fn(|index| record[index] + own[index]);
    }
    record
}

/// In each, `ann` has two wins, a draw and a loss.
const PLAIN: [(&str, &str); 27] = [
    ("Home,Away,Score\nann,bo,1-0\nbo,ann,2-3\nann,bo,0-0\nbo,ann,1-0", ""),
    (
        "Away,Score,Home\nann,1-0,bo\nbo,2-3,ann\nann,0 - 0,bo\nbo,1-0,ann",
        "--columns first=Away,second=Home",
    ),
    (
        "white,black,winner,outcome\nann,bo,ann,mate\nbo,ann,ann,time\nann,bo,,draw\nbo,ann,bo,mate",
        "",
    ),
    ("model_a,model_b,winner\nann,bo,A\nbo,ann,B\nann,bo,tie (bothbad)\nbo,ann,A", ""),
    ("white_player,black_player,winner\nann,bo,white\nbo,ann,black\nann,bo,draw\nbo,ann,bo", ""),
    ("model_a,model_b,winner\nann,bo,model_a\nbo,ann,model_b\nann,bo,tie\nbo,ann,A", ""),
    ("Player,Opponent,Result\nann,bo,W\nann,bo,l\nann,bo,D\nbo,ann,L", ""),
    ("White,Black,Result\nann,bo,W\nann,bo,L\nann,bo,D\nbo,ann,L", ""),
    ("Player 1,Player 2,Winner\nann,bo,Player 1\nbo,ann,P2\nann,bo,Draw\nann,bo,player 2 wins", ""),
    ("player1,player2,winner\nann,bo,1\nbo,ann,2.0\nann,bo,draw\nann,bo,2", ""),
    ("player0,player1,winner\nann,bo,0\nbo,ann,1\nann,bo,draw\nann,bo,1", ""),
    ("player0,player1,score\nann,bo,1\nbo,ann,0\nann,bo,0.5\nann,bo,0", ""),
    ("player0,player1,result\nann,bo,0\nbo,ann,1\nann,bo,2\nann,bo,1", "--columns codes=0/1/2"),
    ("player1,player2,winner\nann,bo,0\nbo,ann,1\nann,bo,\nann,bo,1.0", "--columns codes=0/1/"),
    ("Home,Away,FTR\nann,bo,H\nbo,ann,A\nann,bo,D\nann,bo,A", "--columns result=ftr,codes=H/A/D"),
    ("Home,Score,Away,Score\nann,3,bo,1\nbo,0,ann,1\nann,1,bo,1\nann,1,bo,2", ""),
    ("Opponent,Player,Score,Score.1\nbo,ann,0,1\nbo,ann,1,2\nbo,ann,0,0\nbo,ann,2,1", ""),
    ("Player,Opponent,Score,Opponent score\nann,bo,1,0\nann,bo,5,2\nann,bo,1,1\nann,bo,1,2", ""),
    (
        "Team,Goals,Team,Goals\nann,3,bo,1\nbo,0,ann,1\nann,1,bo,1\nann,1,bo,2",
        "--columns first=Team#1,second=Team#2,first_points=Goals#1,second_points=Goals#2",
    ),
    (
        "Rot;Blau;Ausgang\nann;bo;1\nbo;ann;0-1\nann;bo;0,5\nbo;ann;Rot",
        "--columns first=Rot,second=Blau,result=Ausgang",
    ),
    ("Engine,Opponent,Wins,Losses,Draws,Score,Score %\nann,bo,2,1,1,2.5-1.5,62.5", ""),
    ("Engine 1,Engine 2,Games,W,L\nbo,ann,4,1,2", ""),
    ("Bot A,Bot B,Wins B,Wins A,Ties\nann,bo,1,2,1", ""),
    ("Black,White,Black wins,White wins,Draws\nann,bo,2,1,1", ""),
    ("Engine,Opponent,Games,Score\nbo,ann,4,1.5-2.5", ""),
    ("Player 1,Player 2,Points 1,Points 2,Games\nann,bo,2.5,1.5,4", ""),
    (
        "Engine,Opponent,Games,Score\nann,bo,7,1\nann,bo,8,1\nann,bo,9,0.5\nann,bo,1,0",
        "--columns games=",
    ),
];

#[test]
fn what_is_plain_or_settled_is_read() {
    for (table, flags) in PLAIN {
        assert_eq!(record(table, flags, &[]), [2, 1, 1], "{table}");
    }
    let matches =
        "Engine,Opponent,Games,Score\nann,bo,100,60-40\nbo,cy,100,55.5-44.5\ncy,ann,100,35-65";
    assert_eq!(record(matches, "", &["no column gives their draws"]), [125, 0, 75]);
    let three = "Player 1,Player 2,Player 3,Winner\nann,bo,cy,Player 1\nbo,cy,ann,Player 3";
    assert_eq!(record(three, "", &[]), record(&three.replace(",Player 1\n", ",ann\n"), "", &[]));
}

#[test]
fn what_could_be_misread_is_refused_with_its_column() {
    let seats = "player1,player2,winner\nann,bo,0\nbo,ann,1";
    for (table, flags, causes) in [
        (seats, "", ["t.csv:2: `winner` is `0`", "codes=0/1"]),
        (seats, "--columns first=player1,second=player2,result=winner", ["`winner`", "codes"]),
        ("player1,player2,winner\nann,bo,1\nbo,ann,1", "", ["`winner` is `1`", "codes"]),
        ("player0,player1,result\nann,bo,0\nbo,ann,1", "", ["`result` is `0`", "winner's seat"]),
        ("White,Black,Result\nann,bo,1\nann,bo,0\nbo,ann,-1", "", ["t.csv:4: `Result`", "codes"]),
        ("Engine,Opponent,Games,Score\nann,bo,100,30-20", "", ["`Games` is `100`", "`30-20`"]),
        ("Engine,Opponent,Games,Score\nann,bo,100,1", "", ["`Games` is `100`", "games="]),
        ("Engine,Opponent,Games,W,L,D\nann,bo,9,1,1,1", "", ["`Games` is `9`", "add up to 3"]),
        ("Player,Opponent,Result,W,L\nann,bo,W,1,0", "", ["`Result` is `W`", "or a match"]),
        ("Player,Opponent,Score,W,L\nann,bo,5-2,2,0", "", ["`Score` is `5-2`", "or a match"]),
        ("Player,Opponent,W,L\nann,bo,1.200,3", "", ["`W` is `1.200`", "plain digits"]),
        ("Player,Opponent,W,L\nann,bo,4000000000,3", "", ["t.csv:2: ", "limit of 2000000 games"]),
        ("White,Black,Result,Result\nann,bo,1-0,0-1", "", ["2 columns", "result=Result#1"]),
        ("Black,White,Result\nann,bo,W\nann,bo,L", "--game go", ["`Result`", "a win or White"]),
        ("white,black,result,winner\nann,bo,win,black", "", ["`result` is `win`", "`winner` is"]),
        ("White,Black,Score,Score,Result\nann,bo,3,1,0-1", "", ["`Result` is `0-1`", "`Score`"]),
        ("Away,Score,Home\nann,3-1,bo", "", ["`Away` stands before `Home`", "first="]),
        ("Player,Opponent,Color,Result\nann,bo,Black,0-1", "", ["`Color` is `Black`", "first="]),
        ("P1,P2,P3,Winner,Games\nann,bo,cy,ann,5", "", ["`Games`", "several games"]),
        (
            "P1,P2,P3,Winner\nann,bo,cy,ann",
            "--columns winner=Winner",
            ["--columns", "more players"],
        ),
        ("model_0,model_1,model_2,winner\nann,bo,cy,bo", "", ["no row has", "--columns"]),
        (seats, "--columns result=outcome", ["`outcome`", "no row has that heading"]),
        (seats, "--columns first=player1", ["`first` and `second`", "go together"]),
        (seats, "--columns reslt=winner", ["unknown key", "`result`"]),
    ] {
        rate(table, flags).expect(2, &causes);
    }
    let sandbox = Sandbox::new();
    sandbox.write("t.pgn", "[White \"a\"][Black \"b\"] 1-0");
    sandbox.refuses("rate t.pgn --columns result=x", &["--columns is for tables"]);
}

#[test]
fn rows_are_not_skipped_where_that_would_favour_some_results() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "Home,Away,Result\nann,bo,H\nann,bo,D\nbo,ann,H\nann,bo,D");
    sandbox.refuses("rate t.csv", &["t.csv:2", "2 rows have it", "codes="]);
    sandbox.write("t.csv", "Engine,Opponent,W,L\nann,bo,\"1,200\",800\nann,cy,1,9");
    sandbox.refuses("rate t.csv", &["`W` is `1,200`"]);
}

#[test]
fn a_column_of_margins_goes_before_the_points() {
    let table = "White,Black,Score,Score,Margin\nann,bo,40,24,16\nbo,ann,22,42,20";
    let list: Value = serde_json::from_str(&rate(table, "--measure margin").out).unwrap();
    assert_eq!(list["pairings"][0]["margin"], 18.0);
}

#[test]
fn a_bye_is_no_player_unless_a_run_called_its_engine_so() {
    let table =
        "White,Black,Result\nann,bo,1-0\nann,BYE,3\nnot paired,ann,0-1\nann,???,1-0\nann,-,+";
    assert_eq!(record(table, "", &["left out 4 records", "`BYE`"]), [1, 0, 0]);
    let sandbox = Sandbox::new();
    sandbox.write("t.pgn", "[White \"a\"][Black \"b\"] 1-0\n[White \"a\"][Black \"???\"] 1-0");
    assert_eq!(sandbox.json("rate t.pgn")["games"], 1);
    sandbox.write("bye.toml", "bot = 'random'");
    sandbox.ok("match tictactoe bye.toml random --pairs 2 --out run");
    sandbox.write("run.csv", sandbox.ok("export run --format csv"));
    assert_eq!(sandbox.json("rate run.csv")["games"], 4);
}

#[test]
fn a_crosstable_that_has_each_result_twice_counts_it_once() {
    let matches = "Engine,Opponent,W,D,L\nann,bo,30,50,20\nbo,ann,20,50,30\n";
    assert_eq!(record(matches, "", &["counted once"]), [30, 50, 20]);
    assert_eq!(record(&matches.replace("20,50,30", "20,51,30"), "", &[]), [60, 101, 40]);
    assert_eq!(record(&format!("{matches}bo,cy,1,2,3"), "", &["stand twice"]), [60, 100, 40]);
    let games = "Player,Opponent,Result\nann,bo,W\nann,cy,D\nbo,ann,L\nbo,bye,W\ncy,ann,D\n";
    assert_eq!(record(games, "", &["counted once"]), [1, 1, 0]);
}

#[test]
fn random_results_in_a_random_layout_are_counted_right() {
    let players = [["Player 1", "Player 2"], ["white_name", "black_name"], ["Bot A", "Bot B"]];
    let results: [(&[&str], [&[&str]; 3]); 5] = [
        (&["Result"], [&["W"], &["D"], &["L"]]),
        (&["Outcome"], [&["1-0"], &["½-½"], &["0-1"]]),
        (&["Score", "Score"], [&["7", "1"], &["0", "0"], &["1", "7"]]),
        (&["Wins", "Draws", "Losses"], [&["1", "0", "0"], &["0", "1", "0"], &["0", "0", "1"]]),
        (&["Games", "Score"], [&["1", "1"], &["1", "0.5"], &["1", "0"]]),
    ];
    let mut dice = Seed(1).generator();
    for _ in 0..40 {
        let (headings, cells) = results.choose(&mut dice).unwrap();
        let mut blocks = [0, 1, 2];
        blocks.shuffle(&mut dice);
        let separator = [",", ";", "\t"].choose(&mut dice).unwrap();
        let row = |parts: [&[&str]; 3]| blocks.map(|it| parts[it]).concat().join(separator) + "\n";
        let mut table = row([players.choose(&mut dice).unwrap(), headings, &["Date"]]);
        let mut expected = [0; 3];
        for _ in 0..dice.random_range(1..30) {
            let (result, is_first) = (dice.random_range(0..3), dice.random_bool(0.5));
            expected[if is_first { result } else { 2 - result }] += 1;
            let names = if is_first { ["ann", "bo"] } else { ["bo", "ann"] };
            table += &row([&names, cells[result], &["1 May"]]);
        }
        assert_eq!(record(&table, "", &[]), expected, "{table}");
    }
}

#[test]
fn a_garbled_table_is_read_or_refused() {
    let mut dice = Seed(1).generator();
    for (table, _) in PLAIN {
        (0..30).for_each(|_| joust::check_table_reader(&garble(table.as_bytes(), &mut dice)));
    }
}
