//! A contest's one ranking, its marks, and the pages that go back to its entrants.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::browser::{Browser, Tab, in_both_browsers};
use crate::contest::{contest, enter_script, ranking, with_a_flaky_entrant};
use crate::support::Sandbox;

/// Each entrant's line of `marks.csv`.
fn marks(sandbox: &Sandbox) -> BTreeMap<String, HashMap<String, String>> {
    let mut reader = csv::Reader::from_path(sandbox.path("logs/t/marks.csv")).unwrap();
    let lines = reader.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    lines.map(|line| (line["entrant"].clone(), line)).collect()
}

/// The facts and frames of the games in a page.
fn games_in(page: &str) -> Vec<(Value, Vec<Value>)> {
    let json = page.split("type=\"application/json\">").nth(1).unwrap().split("</script>").next();
    serde_json::from_str::<(Value, _)>(json.unwrap()).unwrap().1
}

/// Checks the ranks in the JSON, the marks, each page and every ranked table of the terminal.
#[track_caller]
fn assert_ranks(sandbox: &Sandbox, expected: &[(&str, usize)]) {
    let (summary, terminal) = (sandbox.json("report logs/t"), sandbox.ok("report logs/t"));
    let marks = marks(sandbox);
    assert_eq!(marks.values().filter(|line| !line["rank"].is_empty()).count(), expected.len());
    let tables =
        terminal.split("\n\n").filter(|it| it.starts_with("Standings") || it.starts_with("Swiss"));
    let rows = Vec::from_iter(
        tables.flat_map(str::lines).map(|row| Vec::from_iter(row.split_whitespace())),
    );
    for &(name, rank) in expected {
        let mut standings = summary["standings"].as_array().unwrap().iter();
        assert_eq!(standings.find(|own| own["engine"] == name).unwrap()["rank"], rank, "{name}");
        assert_eq!(marks[name]["rank"], rank.to_string(), "{name}");
        let page = sandbox.read(&format!("logs/t/{}", marks[name]["page"]));
        assert!(page.contains(&format!("{name} is number {rank} of {},", expected.len())));
        let mut shown =
            Vec::from_iter(rows.iter().filter(|row| row.get(1) == Some(&name)).map(|row| row[0]));
        shown.dedup();
        assert_eq!(shown, [rank.to_string()], "{terminal}");
    }
}

fn bidders(rest: &str, bids: &[(&str, u32)]) -> Sandbox {
    let sandbox = contest("bid", &format!("seed = 1\nschedule.pairs = 2\n{rest}"));
    for (name, bid) in bids {
        enter_script(&sandbox, name, &format!("move={bid}"), "");
    }
    sandbox
}

#[test]
fn every_entrant_has_a_page_and_a_line_of_marks() {
    let sandbox = with_a_flaky_entrant("schedule.pairs = 5");
    enter_script(&sandbox, "stuck", "", "env.AT_START = 'echo no module >&2; exit'");
    let summary = sandbox.json("run t.toml");
    let mut reader = csv::Reader::from_path(sandbox.path("logs/t/marks.csv")).unwrap();
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    let names: Vec<String> = rows.iter().map(|row| row[0].replace("'=", "=")).collect();
    assert_eq!(names, [ranking(&summary), vec!["flaky", "stuck"]].concat());
    assert!(&rows[0][2] == "1" && rows[3][2].is_empty() && rows[3][10].starts_with("forfeited"));
    assert_eq!(rows[0][3].parse::<f64>().ok(), summary["standings"][0]["score"].as_f64());

    let lost = |game: &&Value| game["players"][game["score"].as_f64().unwrap() as usize] == "ann";
    let losses = sandbox.games("logs/t").iter().filter(lost).count();
    let page = sandbox.read("logs/t/entrants/ann.html");
    assert_eq!(page.matches(r#"{"pair":"#).count(), losses);
    assert!(
        page.contains("ann is number") && !page.contains("987654321") && !page.contains("flaky")
    );
    let page = sandbox.read("logs/t/entrants/flaky.html");
    assert!(
        page.contains("<h2>Forfeits") && page.contains("lost my way") && !page.contains("<i>lost")
    );
    assert!(sandbox.read("logs/t/entrants/stuck.html").contains("no module"));
    assert!(sandbox.ok("report logs/t").contains("Withdrawn"));
}

#[test]
fn a_swiss_ranks_by_its_table_and_a_knockout_by_the_round_reached() {
    let names = ["ann", "bo", "cy", "dot"];
    let mut ratings_disagreed = false;
    for (format, seed) in
        ["swiss", "knockout"].into_iter().flat_map(|it| (1..=4).map(move |seed| (it, seed)))
    {
        let keys = format!("seed = {seed}\nschedule.pairs = 3\nschedule.format = '{format}'");
        let sandbox = contest("nim", &keys);
        names
            .iter()
            .for_each(|name| sandbox.write(&format!("entrants/{name}.toml"), "bot = 'random'"));
        let summary = sandbox.json("run t.toml");
        let rank = |name: &str| match summary["swiss"].as_array() {
            Some(table) => {
                let merits = |place: &Value| {
                    ["points", "buchholz", "sonneborn_berger", "score"]
                        .map(|key| place[key].as_f64())
                };
                let own = merits(table.iter().find(|place| place["engine"] == name).unwrap());
                1 + table.iter().filter(|place| merits(place) > own).count()
            }
            None => {
                let mut matches = summary["knockout"]["matches"].as_array().unwrap().iter();
                matches
                    .find(|it| it["loser"] == name)
                    .map_or(1, |it| if it["round"] == 1 { 3 } else { 2 })
            }
        };
        assert_ranks(&sandbox, &names.map(|name| (name, rank(name))));
        let first = ranking(&summary)[0];
        assert!(
            rank(first) == 1
                && summary["verdict"].as_str().unwrap().contains(&format!("{first} wins"))
        );
        let elos = summary["standings"].as_array().unwrap().iter().map(|own| own["elo"].as_f64());
        ratings_disagreed |= !elos.rev().is_sorted();
    }
    assert!(ratings_disagreed);
}

#[test]
fn deterministic_entrants_all_get_a_rank_and_equals_share_one() {
    let sandbox = bidders("", &[("ann", 1), ("bo", 5), ("cy", 5), ("dot", 9)]);
    sandbox.ok("run t.toml");
    assert_ranks(&sandbox, &[("dot", 1), ("bo", 2), ("cy", 2), ("ann", 4)]);
    // These two are rated against each other, and one of them is held at 0.
    let marks = marks(&sandbox);
    let has_interval = ["bo", "cy"]
        .map(|name| [&marks[name]["elo_low"], &marks[name]["elo_high"]].map(|end| !end.is_empty()));
    assert!(has_interval.contains(&[false; 2]) && has_interval.contains(&[true; 2]), "{marks:?}");

    // No game orders two challengers that both won everything.
    let sandbox = bidders("schedule.against = 'ann'", &[("ann", 1), ("bo", 5), ("dot", 9)]);
    assert!(sandbox.ok("run t.toml").contains("bo, dot rank joint first of 3 engines."));
    assert_ranks(&sandbox, &[("bo", 1), ("dot", 1), ("ann", 3)]);
}

#[test]
fn an_entrant_that_has_left_has_no_rank_and_no_page_and_is_not_the_winner() {
    let sandbox = bidders("", &[("ann", 9), ("bo", 5), ("cy", 1)]);
    sandbox.ok("run t.toml");
    sandbox.write("logs/t/entrants/notes.html", "the organiser's own");
    std::fs::remove_dir_all(sandbox.path("entrants/ann")).unwrap();
    let summary = sandbox.json("run t.toml");
    assert_ranks(&sandbox, &[("bo", 1), ("cy", 2)]);
    let verdict = summary["verdict"].as_str().unwrap();
    assert!(
        verdict.contains("bo ranks first of 2 engines") && !verdict.contains(" ann "),
        "{verdict}"
    );
    assert!(summary["winner"].is_null());
    assert!(!sandbox.path("logs/t/entrants/ann.html").exists());
    assert!(sandbox.path("logs/t/entrants/notes.html").exists());
}

#[test]
fn a_pages_name_does_not_depend_on_the_results() {
    let names = ["Li Wei", "Li_Wei", "Sam", "sam", "Zoë"];
    let pages = [[1, 2, 3, 4, 5], [5, 4, 3, 2, 1]].map(|bids| {
        let sandbox = bidders("", &Vec::from_iter(names.into_iter().zip(bids)));
        sandbox.ok("run t.toml --set schedule.pairs=1");
        let marks = marks(&sandbox);
        names.map(|name| {
            let page = &marks[name]["page"];
            assert!(sandbox.read(&format!("logs/t/{page}")).contains(&format!("<h1>{name}</h1>")));
            page.to_lowercase()
        })
    });
    assert_eq!(pages[0], pages[1]);
    assert_ne!(pages[0][2], pages[0][3]);
    assert_eq!(pages[0][4], "entrants/zoë.html");
}

/// `weak` loses 60 games by play, and then forfeits one with a traceback. Both report `nodes`.
fn with_a_late_forfeiter() -> Sandbox {
    let sandbox = contest("bid", "seed = 1\nschedule.pairs = 31");
    let moving = |bid, nodes| format!(r#"echo '{{"move":"{bid}","nodes":{nodes}}}'; continue"#);
    let traceback = r#"printf 'Traceback:\n  File "%s/bot.py"\nKeyError\n' "$(pwd -P)" >&2"#;
    let weak =
        format!("[ $((games += 1)) -gt 60 ] && {traceback} && exit || {{ {}; }}", moving(1, 1111));
    enter_script(&sandbox, "weak", &weak, "");
    enter_script(&sandbox, "strong", &moving(2, 987654), "");
    sandbox.ok("run t.toml --set referee.max_failures=0");
    sandbox
}

#[test]
fn a_page_holds_its_forfeits_first_and_nothing_of_the_rivals_search_or_the_organisers_folders() {
    let sandbox = with_a_late_forfeiter();
    let page = sandbox.read("logs/t/entrants/weak.html");
    let games = games_in(&page);
    assert_eq!((games.len(), &games[0].0["termination"]), (50, &"crash".into()));
    assert!(
        page.contains(r##"<a href="#game=30.0">pair 30, game 0</a>"##) && games[0].0["pair"] == 30
    );
    assert!(page.contains("<pre>Traceback:\n  File &#34;bot.py&#34;\nKeyError</pre>"), "{page}");
    assert!(page.contains(r#""nodes":1111"#) && !page.contains("987654"));
    assert!(sandbox.read("logs/t/report.html").contains("987654"));

    sandbox.write("entrants/typo/engine.toml", "command = ['./missing']");
    enter_script(
        &sandbox,
        "stuck",
        "",
        "env.AT_START = 'echo \"first $PWD/a\" >&2; echo last >&2; exit'",
    );
    sandbox.ok("run t.toml --set referee.max_failures=0");
    let page = |name| sandbox.read(&format!("logs/t/entrants/{name}.html"));
    assert!(
        page("stuck").contains("(exit status: 0)</p>") && page("stuck").contains("first a\nlast")
    );
    for name in ["weak", "typo", "stuck"] {
        assert!(
            ["joust test", "entrants", "t.toml"].iter().all(|path| !page(name).contains(path)),
            "{name}"
        );
    }
}

in_both_browsers!(a_forfeits_link_opens_its_game);

fn a_forfeits_link_opens_its_game(browser: Browser) {
    let sandbox = with_a_late_forfeiter();
    let mut tab = Tab::new(browser);
    let page = sandbox.path("logs/t/entrants/weak.html");
    tab.open(&format!("file://{}#game=0.1", page.display()).replace(' ', "%20"));
    tab.click("#table-forfeits a");
    tab.until("chosen() === '30.0' && text('#outcome').includes('exited')");
}

#[test]
fn marks_by_margin_are_named_so_and_not_rounded() {
    let sandbox = contest("cards", "seed = 1\nschedule.pairs = 7\nmeasure = 'margin'");
    for name in ["ann", "bo", "=cy"] {
        sandbox.write(&format!("entrants/{name}.toml"), "bot = 'random'");
    }
    let (summary, marks) = (sandbox.json("run t.toml"), marks(&sandbox));
    assert!(marks.contains_key("'=cy") && !marks["ann"].contains_key("elo"), "{marks:?}");
    let standings = summary["standings"].as_array().unwrap().iter();
    for own in standings.filter(|own| own["engine"] != "=cy") {
        let margin: f64 = marks[own["engine"].as_str().unwrap()]["margin"].parse().unwrap();
        assert!((margin - own["margin"].as_f64().unwrap()).abs() < 1e-12);
    }
}

#[test]
fn a_withdrawn_anchor_gets_a_note_and_a_spoilt_answer_a_hint() {
    let sandbox = bidders("rating.anchor = 'dots'", &[("ann", 1), ("bo", 2)]);
    enter_script(&sandbox, "dots", "printf ...", "move_timeout = '1s'");
    let summary = sandbox.json("run t.toml");
    assert!(summary["notes"].to_string().contains("The anchor dots was withdrawn."));
    assert!(marks(&sandbox)["dots"]["withdrawn"].contains("it printed `...{"));
}
