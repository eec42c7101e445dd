//! Games of more seats once they are stored: exports, the page, repair and contests.

use serde_json::{Value, json};

use crate::browser::{Browser, Tab, in_both_browsers};
use crate::page::saved;
use crate::report_server::ReportServer;
use crate::seats::{assert_played_out, list, random, script, standing, with_seats};
use crate::support::Sandbox;

/// A finished run of four seats, in which `high` always picks 3 and `cheat` forfeits.
fn played() -> Sandbox {
    let high = script("high", "echo {\\\"move\\\":3,\\\"score\\\":7}; continue");
    let engines = [high, script("cheat", "move=9"), random(2)].concat();
    let sandbox = with_seats(4, "opposed", &format!("schedule.pairs = 2\n{engines}"));
    sandbox.ok("run t.toml");
    sandbox
}

#[test]
fn a_table_has_columns_for_each_seat_and_other_formats_are_refused() {
    let sandbox = played();
    let table = sandbox.ok("export logs/t --format csv");
    let rows = csv::Reader::from_reader(table.as_bytes()).into_deserialize();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.map(Result::unwrap).collect();
    let games = sandbox.games("logs/t");
    assert_eq!(rows.len(), 8);
    for (row, game) in rows.iter().zip(&games) {
        for seat in 0..4 {
            assert_eq!(game["players"][seat], row[&format!("player{seat}")]);
            for (key, column) in
                [("points", "points"), ("scores", "score"), ("forfeited", "forfeited")]
            {
                let cell = &row[&format!("{column}{seat}")];
                let word = Value::from((!cell.is_empty()).then_some(&**cell));
                assert_eq!(game[key][seat], serde_json::from_str(cell).unwrap_or(word));
            }
        }
    }
    sandbox.refuses("export logs/t --format pgn", &["picks games cannot be exported as `pgn`"]);
}

#[test]
fn a_seat_whose_points_do_not_fit_its_score_is_damage_and_is_played_again() {
    let sandbox = played();
    let games = sandbox.games("logs/t");
    let store = rusqlite::Connection::open(sandbox.path("logs/t/games.sqlite")).unwrap();
    let last = list::<f64>(&games[4], "scores").iter().position(|&score| score == 0.0).unwrap();
    let damage = format!(
        "UPDATE games SET seats = json_set(seats, '$[{last}][5]', 50) WHERE pair = 1 AND game = 0"
    );
    assert_eq!(store.execute(&damage, []), Ok(1));
    drop(store);
    sandbox.refuses("report logs/t", &["pair 1 is damaged"]);
    sandbox.ok("run t.toml --repair");
    assert_eq!(sandbox.games("logs/t"), games);
}

#[test]
fn the_served_list_filters_by_any_seat() {
    let sandbox = played();
    let (games, server) = (sandbox.games("logs/t"), ReportServer::start(&sandbox, "logs/t"));
    let all = server.json("/games");
    for (listed, game) in all["games"].as_array().unwrap().iter().zip(&games) {
        assert_eq!((&listed["engines"], &listed["points"]), (&game["players"], &game["points"]));
    }
    let is_won = |game: &&Value| {
        let seat = list::<String>(game, "players").iter().position(|name| name == "high");
        game["scores"][seat.unwrap()] == 1.0
    };
    let won = games.iter().filter(is_won).count();
    assert!((1..8).contains(&won));
    for (query, total) in [
        ("engine=high&opponent=e1&result=won", won),
        ("engine=cheat&result=lost", 8),
        ("engine=high&opponent=high", 0),
    ] {
        assert_eq!(server.json(&format!("/games?{query}"))["total"], total, "{query}");
    }
}

in_both_browsers!(the_page_shows_each_seat_and_who_made_each_move);

fn the_page_shows_each_seat_and_who_made_each_move(browser: Browser) {
    let sandbox = played();
    let game = &sandbox.games("logs/t")[7];
    let players = list::<String>(game, "players");
    let (server, mut tab) = (ReportServer::start(&sandbox, "logs/t"), Tab::new(browser));
    for address in [saved(&sandbox, "logs/t"), server.address.clone()] {
        let seat = players.iter().position(|name| name == "high").unwrap();
        tab.open(&format!("{address}#game=1.3&move={}", 4 - seat));
        let seats = json!(["Seat 0", "Seat 1", "Seat 2", "Seat 3"]);
        let shown = "[texts('.seat b'), texts('.seat .side'), texts('#moves th').slice(1)]";
        assert_eq!(tab.eval(shown), json!([players, seats, seats]));
        assert_eq!(tab.eval("one('#moves .current').parentNode.cellIndex"), seat + 1);
        let points = tab.eval("all('.seat').map((seat) => parseFloat(seat.querySelector('.points')?.textContent)).map((own) => (own >= 0 ? own : null))");
        let points: Vec<Option<f64>> = serde_json::from_value(points).unwrap();
        assert_eq!(points, list::<Option<f64>>(game, "points"));
        let outcome = format!("{} · pair 1, game 3", game["reason"].as_str().unwrap());
        assert_eq!(tab.eval("text('#outcome').trim()"), outcome);
        let figures = tab.eval("text('#figures')");
        let expected = format!("3 by Seat {seat}, +7 for Seat {seat}");
        assert!(figures.as_str().unwrap().contains(&expected), "{figures}");
        tab.filter("engine", "cheat");
        tab.filter("result", "won");
        assert_eq!(tab.eval("count('#game-list .entry')"), 0);
        tab.filter("result", "lost");
        assert_eq!(tab.eval("count('#game-list .entry')"), 8);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_contest_plays_on_without_a_withdrawn_entrant_alike_at_any_concurrency() {
    use crate::contest::{assert_withdrawn, enter_script, ranking};

    let rest = "seed = 5\nengines.dir = 'entrants'\nreferee.max_failures = 5\nschedule.pairs = 12\n\
        contest = { memory = '64MiB', processes = 8 }";
    let sandbox = with_seats(4, "opposed", rest);
    for (name, before) in [("low", "move=1"), ("mid", "move=2"), ("top", "move=3")] {
        enter_script(&sandbox, name, before, "");
    }
    enter_script(&sandbox, "broken", "echo private words >&2; exit 1", "");
    let summary = sandbox.json("run t.toml");
    assert_eq!(ranking(&summary), ["top", "mid", "low"]);
    assert_withdrawn(&summary, "broken", "forfeited 5 games in a row; the last: broken exited");
    assert_eq!(standing(&summary, "low")["games"], 48);

    let games = sandbox.games("logs/t");
    assert_eq!(games.len(), 48);
    for game in &games {
        assert_played_out(game, &["broken"]);
        let is_withdrawn = game["reason"] == "broken was withdrawn; counted";
        assert_eq!(is_withdrawn, game["pair"].as_u64() > Some(1), "{game}");
    }
    sandbox.ok("run t.toml --out wide --concurrency 2");
    assert_eq!(sandbox.games("wide"), games);
    crate::resume::interrupt_until_done(&sandbox, "run t.toml", "killed");
    assert_eq!(sandbox.games("killed"), games);
    let again = sandbox.json("rerun logs/t --pair 5");
    assert!(again["games"].as_array().unwrap().iter().all(|game| game["same"] == true));

    let [own, rivals] =
        ["broken", "low"].map(|it| sandbox.read(&format!("logs/t/entrants/{it}.html")));
    assert!(own.contains("private words") && !rivals.contains("private words"));
    assert!(rivals.contains("broken forfeited"));
}
