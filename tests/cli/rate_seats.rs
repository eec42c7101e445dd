//! `joust rate` on tables that have a column for each seat.

use joust_core::Seed;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::support::Sandbox;

const NAMES: [&str; 4] = ["ada", "bo", "cy", "dot"];

fn rate(table: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("games.csv", table);
    sandbox.json(&format!("rate games.csv --strict {flags}"))
}

fn standing<'a>(list: &'a Value, engine: &str) -> &'a Value {
    list["standings"].as_array().unwrap().iter().find(|own| own["engine"] == engine).unwrap()
}

fn verdict(list: &Value) -> &str {
    list["verdict"].as_str().unwrap()
}

/// Games of four in which `dot` and the first seat lead by so many Elo. With this chance `ada` is
/// given the first seat, and otherwise the seats are drawn.
fn table(seed: u64, games: usize, [lead, advantage]: [f64; 2], chance: f64) -> String {
    let mut dice = Seed(seed).generator();
    let mut table =
        "Player 1,Player 2,Player 3,Player 4,Points 1,Points 2,Points 3,Points 4\n".to_owned();
    for _ in 0..games {
        let mut players = NAMES;
        players[usize::from(dice.random_bool(chance))..].shuffle(&mut dice);
        // With Gumbel's noise, each two finish as their Elo difference says.
        let points = [0, 1, 2, 3].map(|seat| {
            let elo = lead * f64::from(players[seat] == "dot") + advantage * f64::from(seat == 0);
            format!("{:.1}", elo - 173.7 * (-dice.random::<f64>().ln()).ln())
        });
        table += &format!("{},{}\n", players.join(","), points.join(","));
    }
    table
}

#[test]
fn an_engine_in_any_column_is_rated_as_far_ahead_as_it_is() {
    let list = rate(&table(1, 1500, [100.0, 0.0], 0.0), "--anchor bo");
    assert_eq!(
        [&list["winner"], &list["players"], &list["games"]],
        [&json!("dot"), &json!(4), &json!(1500)]
    );
    let [low, high] =
        ["elo_low", "elo_high"].map(|key| standing(&list, "dot")[key].as_f64().unwrap());
    assert!(70.0 < low && low < 100.0 && 100.0 < high && high < 130.0, "{list}");
}

#[test]
fn a_seats_advantage_is_not_taken_for_strength() {
    for flags in ["", "--measure margin"] {
        for (seed, chance) in [(1, 1.0), (2, 0.5), (3, 0.25)] {
            let list = rate(&table(seed, 400, [0.0, 400.0], chance), flags);
            let mut pairings = list["pairings"].as_array().unwrap().iter();
            assert!(pairings.all(|own| own["stronger"] != "ada"), "{list}");
            assert!(
                list["winner"].is_null() && verdict(&list).contains("due to the seats"),
                "{list}"
            );
        }
        assert_eq!(rate(&table(4, 400, [250.0, 100.0], 0.25), flags)["winner"], "dot");
    }
    let fixed = "North,East,South,Winner\n".to_owned() + &"ada,bo,cy,ada\n".repeat(50);
    assert!(rate(&fixed, "")["winner"].is_null());
}

#[test]
fn points_places_and_penalties_under_any_usual_headings_give_the_same_scores() {
    let tables = [
        "player0,player1,player2,points0,points1,points2\nada,bo,cy,7,5,-2\ncy,ada,bo,9,4,4\n",
        "Bot A;Score A;Bot B;Score B;Bot C;Score C\nada;7,5;bo;5,125;cy;−2\ncy;1 009;ada;4;bo;4\n",
        "Cup\n\nP1,P2,P3,P1 rank,P2 rank,P3 rank\nada,bo,cy,0,1,2\ncy,ada,bo,0,1,1\n",
        "Red,Blue,Green,Red place,Blue place,Green place\nada,bo,cy,1st,2nd,DNF\ncy,ada,bo,1.,T2,T2\n",
        "North,East,South,West,Penalty North,Penalty East,Penalty South,Penalty West\n\
         ada,bo,cy,,0,6,20,\ncy,ada,bo,,0,13,13,\n",
        "player_1_name,player_2_name,player_3_name,player_1_score,player_2_score,player_3_score,Winner\n\
         ada,bo,cy,7,7,1,ada\ncy,ada,bo,9,4,4,cy\n",
    ];
    for table in tables {
        let list = rate(table, "");
        let scores =
            ["ada", "bo", "cy"].map(|name| standing(&list, name)["score"].as_f64().unwrap());
        assert_eq!(scores, [0.625, 0.375, 0.5], "{table}");
    }
    let finishers = "1st,2nd,3rd\n".to_owned() + &"ada,bo,cy\nada,cy,bo\n".repeat(10);
    assert_eq!(rate(&finishers, "")["winner"], "ada");
}

#[test]
fn a_table_has_from_one_seat_to_sixteen() {
    let alone = (0..40).map(|seed| {
        format!("{seed},ada,{}\n{seed},bo,{}\n", 100 * seed + 2 + seed % 3, 100 * seed)
    });
    let list = rate(&format!("Seed,Engine,Score\n{}", String::from_iter(alone)), "");
    assert_eq!([&list["winner"], &list["measure"]], ["ada", "margin"]);
    assert_eq!(standing(&list, "bo")["margin"], 1950.0);

    let two = rate("Player 1,Player 2,Points 1,Points 2\nada,bo,7,3\nbo,ada,5,5\n", "");
    assert_eq!(
        [&two["pairings"][0]["wins"], &two["pairings"][0]["margin"]],
        [&json!(1), &json!(1.0)]
    );

    let wide = |seats: usize| {
        let cells =
            |stem: &str| Vec::from_iter((1..=seats).map(|seat| format!("{stem}{seat}"))).join(",");
        format!("{},{}\n{},{}\n", cells("Player "), cells("Points "), cells("e"), cells(""))
    };
    assert_eq!(standing(&rate(&wide(16), ""), "e11")["score"], 10.0 / 15.0);
    let sandbox = Sandbox::new();
    sandbox.write("games.csv", wide(17));
    sandbox.refuses("rate games.csv", &["17 players", "16 is the most"]);
}

#[test]
fn a_table_that_could_be_meant_otherwise_is_refused_with_its_column() {
    let sandbox = Sandbox::new();
    let players = "Player 1,Player 2,Player 3";
    for (headings, cells, causes) in [
        ("Result", ["1-0"; 3], ["3 players", "how `Player 1` did"]),
        ("Points 1,Points 2", ["3,1"; 3], ["3 players", "how `Player 3` did"]),
        ("Score 1,Score 2,Score 3", ["1,2,3", "3,1,2", "1,1,3"], ["`Score 1`", "places or points"]),
        ("Result 1,Result 2,Result 3", ["1,2,3"; 3], ["`Result 1`", "a place or points"]),
        ("Rank 1,Rank 2,Rank 3", ["1,2,1500"; 3], ["`Rank 3`", "no place among 3"]),
        (
            "Score 1,Score 2,Score 3,Winner",
            ["0,13,13,a"; 3],
            ["`Score 1`", "`Penalty` if less is better"],
        ),
        ("Points 1,Points 2,Points 3", ["4,4,4", "9,9,9", "2,2,2"], ["`Points 1`", "cooperative"]),
        (
            "Points 1,Points 2,Points 3",
            ["4,\"1,250\",7"; 3],
            ["`Points 2`", "thousands or decimals"],
        ),
        ("Points 1,Points 2,Points 3", ["4,,7"; 3], ["`Points 2`", "games.csv:2"]),
        ("Points 1,Points 2,Points 3", ["400,1.250,7"; 3], ["`1.250`", "thousands or decimals"]),
        ("Winner", ["0"; 3], ["the winner `0`", "give its name"]),
    ] {
        let rows = cells.map(|cells| format!("a,b,c,{cells}\n")).concat();
        sandbox.write("games.csv", format!("{players},{headings}\n{rows}"));
        sandbox.refuses("rate games.csv --strict", &causes);
    }
    sandbox.write("games.csv", format!("{players},Winner\na,b,c,a\n"));
    sandbox.refuses("rate games.csv --measure margin", &["won without one"]);
    sandbox.write("two.csv", "White,Black,Result\na,b,1-0\n");
    sandbox.refuses("rate games.csv two.csv", &["3 seats", "2 seats"]);
}
