//! Games of 1 to 16 seats whose rules are a program: playing them, and what a forfeit does.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::nats::Server;
use crate::resume::interrupt_until_done;
use crate::support::{Sandbox, json_lines, wait_until};

/// A tournament of the game of `seats.sh`, as `t.toml`.
pub(crate) fn with_seats(seats: usize, payoffs: &str, rest: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        "game.command = ['sh', 'seats.sh', '{seats}', '{payoffs}']\nschedule.concurrency = 1\n{rest}"
    ));
    sandbox.write("seats.sh", include_str!("seats.sh"));
    sandbox.write("bot.sh", include_str!("bot.sh"));
    sandbox
}

/// Engines `e0`, `e1` and so on, which play at random.
pub(crate) fn random(engines: usize) -> String {
    (0..engines).map(|number| format!("[[engine]]\nname = 'e{number}'\nbot = 'random'\n")).collect()
}

/// An engine that runs `before` ahead of each move, and logs what it is sent to `NAME.log`.
pub(crate) fn script(name: &str, before: &str) -> String {
    format!(
        "[[engine]]\nname = '{name}'\ncommand = ['sh', 'bot.sh']\n\
         env = {{ LOG = '{name}.log', BEFORE = '''{before}''' }}\n"
    )
}

pub(crate) fn list<T: serde::de::DeserializeOwned>(game: &Value, key: &str) -> Vec<T> {
    serde_json::from_value(game[key].clone()).unwrap()
}

/// The points that the rules give to each seat for a whole game's moves.
fn due_points(game: &Value) -> Vec<f64> {
    let picks: Vec<u64> =
        list::<String>(game, "moves").iter().map(|mv| mv.parse().unwrap()).collect();
    let (seats, seed) = (list::<String>(game, "players").len(), game["seed"].as_u64().unwrap());
    assert_eq!(picks.len(), 2 * seats);
    let own =
        |seat: usize| picks[seats - 1 - seat] + picks[seats + seat] + seed / (seat as u64 + 1) % 4;
    (0..seats).map(|seat| own(seat) as f64).collect()
}

/// Checks a game that was played to its end, and in which these engines came last with no points.
#[track_caller]
pub(crate) fn assert_played_out(game: &Value, out: &[&str]) {
    let players = list::<String>(game, "players");
    let kept = |(name, due): (&String, f64)| (!out.contains(&name.as_str())).then_some(due);
    let points = Vec::from_iter(players.iter().zip(due_points(game)).map(kept));
    assert_eq!(game["points"], json!(points), "{game}");
    for (own, score) in points.iter().zip(list::<f64>(game, "scores")) {
        let behind = points.iter().filter(|other| *other < own).count() as f64;
        let level = points.iter().filter(|other| *other == own).count() as f64 - 1.0;
        let others = points.len() as f64 - 1.0;
        assert_eq!(score, if others == 0.0 { 0.5 } else { (behind + level / 2.0) / others });
    }
}

fn received(sandbox: &Sandbox, engine: &str, kind: &str) -> Vec<Value> {
    let mut messages = json_lines(&sandbox.read(&format!("{engine}.log")));
    messages.retain(|message| message["type"] == kind);
    messages
}

pub(crate) fn standing<'a>(summary: &'a Value, engine: &str) -> &'a Value {
    summary["standings"].as_array().unwrap().iter().find(|own| own["engine"] == engine).unwrap()
}

#[test]
fn any_number_of_seats_gets_the_rules_points_and_the_same_games_at_any_concurrency() {
    for (seats, engines) in [(1, 3), (3, 2), (3, 5), (4, 4), (16, 3), (16, 16)] {
        let sandbox =
            with_seats(seats, "opposed", &format!("schedule.pairs = 2\n{}", random(engines)));
        let summary = sandbox.json("run t.toml --strict");
        let games = sandbox.games("logs/t");
        assert_eq!((&summary["players"], &summary["games"]), (&json!(seats), &json!(games.len())));
        for game in &games {
            assert_eq!(list::<String>(game, "players").len(), seats);
            assert_played_out(game, &[]);
        }
        sandbox.ok("run t.toml --out wide --concurrency 3");
        assert_eq!(sandbox.games("wide"), games);
        let again = sandbox.json("rerun logs/t --pair 1");
        assert!(again["games"].as_array().unwrap().iter().all(|game| game["same"] == true));
        assert!(sandbox.ok("check t.toml").contains("50 random games were played twice"));
    }
}

#[test]
fn a_killed_run_goes_on_to_the_same_games() {
    let sandbox = with_seats(3, "opposed", &format!("schedule.pairs = 30\n{}", random(4)));
    sandbox.ok("run t.toml --strict");
    interrupt_until_done(&sandbox, "run t.toml", "killed");
    assert_eq!(sandbox.games("killed"), sandbox.games("logs/t"));
}

#[test]
fn each_seat_of_an_engine_has_its_own_process_seed_view_and_points() {
    let sandbox =
        with_seats(4, "opposed", &format!("schedule.pairs = 1\n{}{}", script("a", ""), random(1)));
    sandbox.ok("run t.toml --strict");
    let games = sandbox.games("logs/t");
    let mut own_seats = Vec::new();
    for game in &games {
        let players = list::<String>(game, "players").into_iter().enumerate();
        own_seats.extend(players.filter(|(_, name)| name == "a").map(|(seat, _)| (game, seat)));
    }
    assert_eq!(own_seats.len(), 4);
    // One more start is the check before the first game.
    assert_eq!(received(&sandbox, "a", "hello").len(), 5);
    let [begun, ended] = ["new_game", "game_over"].map(|kind| received(&sandbox, "a", kind));
    assert_eq!(BTreeSet::from_iter(begun.iter().map(|it| it["seed"].as_u64())).len(), 4);
    for (index, &(game, seat)) in own_seats.iter().enumerate() {
        assert_eq!((&begun[index]["seat"], &begun[index]["players"]), (&json!(seat), &json!(4)));
        assert_eq!(ended[index]["points"], game["points"][seat]);
        assert_eq!(ended[index]["score"], game["scores"][seat]);
    }
    for asked in received(&sandbox, "a", "move") {
        let luck = games[0]["seed"].as_u64().unwrap() / (asked["seat"].as_u64().unwrap() + 1) % 4;
        assert_eq!((&asked["view"], asked.get("history")), (&json!({"luck": luck}), None));
    }
}

#[test]
fn engines_that_take_turns_in_a_seat_get_the_same_seeds() {
    let sandbox = with_seats(1, "opposed", &format!("schedule.pairs = 10\n{}", random(2)));
    sandbox.run("run t.toml").expect(0, &["the very same moves"]);
    let games = sandbox.games("logs/t");
    assert!(games.chunks(2).all(|pair| pair[0]["moves"] == pair[1]["moves"]));
    assert!(games.iter().any(|game| game["moves"] != games[0]["moves"]));
}

#[test]
fn two_opposed_seats_may_give_points_in_place_of_a_score_and_a_margin() {
    let sandbox = with_seats(2, "opposed", &format!("schedule.pairs = 10\n{}", random(2)));
    sandbox.ok("run t.toml --strict");
    for game in sandbox.games("logs/t") {
        let points = due_points(&game);
        let lead = points[0] - points[1];
        assert_eq!(game["points"], json!(points));
        assert_eq!(game["margin"], lead / 2.0);
        assert_eq!(game["score"], if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) });
    }
}

#[test]
fn a_forfeit_puts_every_seat_of_its_engine_last_and_the_others_play_on() {
    // It would win each game, but forfeits in one of its two seats.
    let quitter = script("quitter", "move=3; case $line in *\\\"seat\\\":[012],*) move=9;; esac");
    let rest = format!("schedule.pairs = 2\nreferee.max_failures = 0\n{quitter}{}", random(2));
    let sandbox = with_seats(6, "opposed", &rest);
    sandbox.run("run t.toml").expect(0, &["quitter played `9`"]);
    let games = sandbox.games("logs/t");
    for game in &games {
        assert_played_out(game, &["quitter"]);
        let players = list::<String>(game, "players");
        assert_eq!(
            game["forfeited"],
            json!(Vec::from_iter(players.iter().map(|it| (it == "quitter").then_some("illegal"))))
        );
        assert_eq!(game["termination"], "illegal");
        assert!(game["reason"].as_str().unwrap().ends_with("legal moves; counted"), "{game}");
    }
    let summary = sandbox.json("report logs/t");
    let quitter = standing(&summary, "quitter");
    assert_eq!((&quitter["score"], &quitter["forfeits"]), (&json!(0.0), &json!({"illegal": 6})));
    sandbox.ok("run t.toml --out wide --concurrency 3");
    assert_eq!(sandbox.games("wide"), games);
    let limited = sandbox.run("run t.toml --out limited --set referee.max_failures=4");
    limited.expect(1, &["quitter forfeited 4 games in a row", "the last: quitter played `9`"]);
}

#[test]
fn a_game_ends_when_one_engine_is_left_and_those_that_are_out_tie_for_last() {
    let engines = [script("crash", "exit 3"), script("cheat", "move=9"), random(1)].concat();
    let sandbox = with_seats(3, "opposed", &format!("schedule.pairs = 1\n{engines}"));
    sandbox.run("run t.toml").expect(0, &["crash exited", "cheat played `9`"]);
    for game in sandbox.games("logs/t") {
        let score = |name: &String| if name == "e0" { 1.0 } else { 0.25 };
        let scores = Vec::from_iter(list::<String>(&game, "players").iter().map(score));
        assert_eq!(
            (&game["scores"], &game["points"]),
            (&json!(scores), &json!([null, null, null]))
        );
        assert!(list::<String>(&game, "moves").len() < 3);
    }
    let summary = sandbox.json("report logs/t");
    assert_eq!(standing(&summary, "crash")["forfeits"], json!({"crash": 3}));
    assert_eq!(standing(&summary, "cheat")["forfeits"], json!({"illegal": 3}));
}

#[test]
fn no_engine_gains_by_giving_up_whatever_the_payoffs() {
    let resign = "echo {\\\"resign\\\":true}; continue";
    for (seats, payoffs) in [(1, "opposed"), (3, "opposed"), (2, "own"), (3, "own"), (3, "shared")]
    {
        // No play gets fewer points than that of `worst`.
        let engines = [script("worst", ""), script("crash", "exit"), script("resigner", resign)];
        let rest = "measure = 'margin'\nschedule.pairs = 2\nreferee.max_failures = 0\n".to_owned();
        let sandbox = with_seats(seats, payoffs, &(rest + &engines.concat() + &random(1)));
        let summary = sandbox.json("run t.toml");
        let margin = |engine| standing(&summary, engine)["margin"].as_f64().unwrap();
        for engine in ["crash", "resigner"] {
            assert!(margin(engine) < margin("worst"), "{seats} {payoffs}: {summary}");
        }
        assert_eq!(standing(&summary, "resigner")["forfeits"], json!({}));
    }
}

#[test]
fn a_game_that_reaches_the_move_limit_is_a_tie_with_no_points() {
    let sandbox = with_seats(
        3,
        "opposed",
        &format!("schedule.pairs = 1\nreferee.move_limit = 4\n{}", random(3)),
    );
    sandbox.ok("run t.toml");
    for game in sandbox.games("logs/t") {
        assert_eq!(
            (&game["scores"], &game["points"]),
            (&json!([0.5, 0.5, 0.5]), &json!([null, null, null]))
        );
        assert_eq!(game["termination"], "move-limit");
    }
}

#[test]
fn what_is_only_for_two_opposed_seats_is_refused_by_name() {
    for (seats, payoffs, game) in [
        (1, "opposed", "has 1 seat"),
        (3, "opposed", "has 3 seats"),
        (2, "own", "goes by its own points"),
        (2, "shared", "share their points"),
    ] {
        let sandbox = with_seats(seats, payoffs, &random(4));
        for (setting, name) in [
            ("format=swiss", "`swiss`"),
            ("format=knockout", "`knockout`"),
            ("seats=first", "`seats`"),
        ] {
            sandbox.refuses(&format!("run t.toml --set schedule.{setting}"), &[name, game]);
        }
    }
}

#[test]
fn the_report_says_what_engines_are_compared_by() {
    for (seats, payoffs, note) in [
        (1, "opposed", "differences of their points"),
        (3, "opposed", "the share of other engines' seats"),
        (2, "own", "each engine goes by its own points"),
        (2, "shared", "The seats share their points"),
    ] {
        let sandbox = with_seats(seats, payoffs, &format!("schedule.pairs = 1\n{}", random(2)));
        let notes = sandbox.json("run t.toml")["notes"].to_string();
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn rules_that_contradict_their_seats_stop_the_run_with_the_cause() {
    let hello = |keys: &str| ("name", format!(r#"{{"name":"x",{keys}}}"#), 2);
    let over = |keys: &str| ("over", format!(r#"{{"over":{{{keys}}}}}"#), 1);
    let turn = |seats: [u8; 2]| {
        let movers = seats.map(|seat| json!({"seat": seat, "legal_moves": ["1"]}));
        ("turn", json!({"turn": movers}).to_string(), 2)
    };
    for (seats, payoffs, (key, answer, status), cause) in [
        (3, "own", hello(r#""players":17"#), "`players` is 17, and must be from 1 to 16"),
        (3, "own", hello(r#""players":0"#), "`players` is 0"),
        (3, "own", hello(r#""payoffs":"mine""#), "unknown variant `mine`"),
        (3, "own", hello(r#""players":3,"sides":["a","b"]"#), "`sides` has 2 names"),
        (3, "own", hello(r#""points_range":[3,1]"#), "`points_range` must be the least"),
        (3, "own", turn([0, 3]), "there is no seat 3"),
        (3, "own", turn([2, 2]), "lists seat 2 twice"),
        (3, "own", over(r#""score":1"#), "`over` needs `points`"),
        (3, "own", over(r#""points":[2,3]"#), "`points` has 2 numbers"),
        (3, "own", over(r#""points":[2,3,97]"#), "seat 2 has 97 `points`, outside"),
        (3, "own", over(r#""points":[2,3,1e999]"#), "out of range"),
        (3, "shared", over(r#""points":[2,2,3]"#), "seats 0 and 2 differ"),
        (2, "opposed", over(r#""points":[2,3],"score":1"#), "contradicts the `points`"),
        (2, "opposed", over(r#""points":[2,4],"margin":-2"#), "not half the difference"),
    ] {
        let sandbox = with_seats(seats, payoffs, &random(2));
        sandbox.write("mischief", format!("case $answer in *{key}*) answer='{answer}';; esac"));
        sandbox.run("run t.toml").expect(status, &[cause]);
    }
    let adjudicated = format!("referee.resign = {{ score = 1, moves = 1 }}\n{}", random(2));
    with_seats(3, "opposed", &adjudicated).refuses("run t.toml", &["two opposed seats"]);
}

#[test]
#[ignore = "needs nats-server"]
fn workers_play_the_games_of_a_local_run_and_each_seats_points_are_audited() {
    let engines = script("cheat", "move=9") + &random(3);
    let rest = format!("schedule.pairs = 3\nreferee.max_failures = 0\n{engines}");
    let sandbox = with_seats(4, "opposed", &rest);
    sandbox.ok("run t.toml --out local");
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let hire = |file: &str| {
        let worker =
            sandbox.start_logged(&format!("worker {file} {cluster}"), &sandbox.path("log"));
        wait_until("the worker is ready", || sandbox.read("log").contains('\n'));
        worker
    };
    let worker = hire("t.toml");
    sandbox.ok(&format!("run t.toml {cluster}"));
    drop(worker);
    assert_eq!(sandbox.games("logs/t"), sandbox.games("local"));

    for name in ["t.toml", "seats.sh", "bot.sh"] {
        sandbox.write(&format!("other/{name}"), sandbox.read(name));
    }
    sandbox.write("other/mischief", "picks3=20");
    let _worker = hire("other/t.toml");
    sandbox.run(&format!("run t.toml {cluster} --out cheated")).expect(1, &["does not follow"]);
}
