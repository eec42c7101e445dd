//! `bayes`.

use joust_core::{Briefing, Effort, Memory, Seed, Side, Table, Turn};

use crate::bots::{outcome, random_positions};
use crate::series::{Series, ask, bot, rules, standard};

fn beliefs(memory: Option<&Memory>) -> Table {
    standard().info().bot("bayes").unwrap().beliefs.unwrap()(memory.unwrap()).unwrap()
}

fn memory_after(games: u32, opponent: &str, seed: u64) -> Option<Memory> {
    let mut series = Series::new(standard(), opponent, "bayes", seed);
    series.win_rate(Side::Second, games);
    series.memories[1].take()
}

fn assert_tendencies_are_named(seeds: u64) {
    for (taste, tendency) in
        [("attack", "attack"), ("defence", "defence"), ("none", "attack and defence")]
    {
        let is_right = |&seed: &u64| {
            let memory = memory_after(60, &format!("fallible:taste={taste}"), seed);
            beliefs(memory.as_ref()).rows[0][..2] == ["tendency", tendency]
        };
        let right = (0..seeds).filter(is_right).count() as u64;
        println!("taste {taste}: named rightly for {right} of {seeds} seeds");
        assert!(10 * right >= 9 * seeds);
    }
}

#[test]
fn names_the_tendency_after_sixty_games() {
    assert_tendencies_are_named(10);
}

#[test]
#[ignore = "plays 18,000 games"]
fn slow_names_the_tendency_for_nine_seeds_in_ten() {
    assert_tendencies_are_named(100);
}

#[test]
fn wins_87_percent_from_an_empty_memory() {
    let rate = Series::new(standard(), "fallible", "bayes", 1).win_rate(Side::Second, 2000);
    println!("bayes against fallible: {rate}");
    assert!(rate >= 0.87);
}

#[test]
fn wins_more_than_patient_against_an_attacker_and_a_defender() {
    for x in ["fallible:taste=attack", "fallible:taste=defence"] {
        let rate = |o, games| Series::new(standard(), x, o, 1).win_rate(Side::Second, games);
        let (bayes, patient) = (rate("bayes", 500), rate("patient", 10_000));
        println!("against {x}: bayes {bayes}, patient {patient}");
        assert!(bayes - patient > 3.0 * (bayes * (1.0 - bayes) / 500.0).sqrt());
    }
}

#[test]
fn believes_what_the_opponent_does() {
    let table = beliefs(memory_after(200, "fallible:attention=0.6,first_move=side", 1).as_ref());
    let probability = |name: &str, belief: &str| {
        let row = table.rows.iter().find(|row| row[..2] == [name, belief]);
        row.unwrap()[2].as_f64().unwrap()
    };
    assert_eq!(table.title, "After 200 games");
    assert!(probability("first move", "side") > 0.8);
    // A careless move finds the block now and then.
    assert!((probability("when under attack", "blocks") - 0.64).abs() < 0.1, "{table:?}");
}

#[test]
fn no_memory_makes_it_give_up_a_result_and_the_papers_mode_keeps_the_end_depth() {
    // It blocks even when it could win, which tempts `bayes` to threaten when it should block.
    let timid = memory_after(100, "fallible:taste=defence,bias=1", 1);
    let mut departures = 0;
    for rules in [standard(), rules("size=3").as_ref()] {
        let patient = &mut bot(rules, "patient");
        for (seed, position) in (0..).zip(random_positions(rules, 60, 1)) {
            let board = rules.board(Some(&position)).unwrap();
            let Turn::Seat(seat) = board.turn() else { panic!("the game is over") };
            let mut value_for_the_opponent = |choice: Option<String>| {
                let mut next = rules.board(Some(&position)).unwrap();
                next.play(&choice.unwrap(), Effort::Unknown).unwrap();
                match next.turn() {
                    Turn::Seat(_) => ask(next.as_ref(), patient).thought.score,
                    Turn::Over(end) => {
                        Some(joust_core::Score::Value(-f64::from(end.winner.is_some())))
                    }
                }
            };
            let [best, free, paper] = ["patient", "bayes", "bayes:mode=paper"].map(|name| {
                let mut bot = bot(rules, name);
                bot.new_game(&Briefing::new(Seed(seed), seat, timid.as_ref()));
                value_for_the_opponent(ask(board.as_ref(), &mut bot).choice)
            });
            assert_eq!((outcome(free), paper), (outcome(best), best), "{position}");
            departures += u32::from(free != best);
        }
    }
    assert!(departures > 0, "the default mode never left the end-depth rule");
}

#[test]
fn learns_from_either_seat_and_not_from_the_opening() {
    let rules = rules("size=3");
    let mut series = Series::new(rules.as_ref(), "bayes", "fallible:first_move=side", 1);
    assert!(series.win_rate(Side::First, 40) > 0.9);
    assert_eq!(beliefs(series.memories[0].as_ref()).rows[1][1], "side");

    let mut board = rules.board(None).unwrap();
    for cell in ["a1", "a2", "b1", "b2", "c1"] {
        board.play(cell, Effort::Unknown).unwrap();
    }
    let mut bayes = bot(rules.as_ref(), "bayes");
    bayes.new_game(&Briefing::new(Seed(1), 1, None));
    let memory = board.teach(&mut bayes, 4, Some(Side::First)).unwrap();
    assert_eq!(
        memory["counts"]["Situation"],
        serde_json::json!([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])
    );
}
