//! A contest that is launched again, after its entrants have changed or failed to start.

use crate::contest::{assert_withdrawn, contest, enter_script, ranking};
use crate::support::Sandbox;

/// Five bidders, of whom `cy` starts only while the file `shared/up` is there.
fn with_an_unreliable_entrant(format: &str) -> Sandbox {
    let rest = format!("seed = 1\nschedule.format = '{format}'\nschedule.pairs = 2");
    let sandbox = contest("bid", &rest);
    for (bid, name) in (1..).zip(["ann", "bo", "cy", "dot", "eve"]) {
        let keys = if name == "cy" { "env.AT_START = '. ../../shared/up'" } else { "" };
        enter_script(&sandbox, name, &format!("move={bid}"), keys);
    }
    sandbox.write("shared/up", "");
    sandbox
}

const RUN: &str = "run t.toml --set contest.read=shared";

#[test]
fn an_unchanged_entrant_keeps_its_mark_though_it_fails_to_start() {
    for format in ["round-robin", "gauntlet", "swiss", "knockout", "league"] {
        let sandbox = with_an_unreliable_entrant(format);
        sandbox.ok(RUN);
        let marks = sandbox.read("logs/t/marks.csv");
        sandbox.write("shared/up", "exit");
        sandbox.run(RUN).expect(0, &["cy did not start this time"]);
        assert_eq!(sandbox.read("logs/t/marks.csv"), marks, "{format}");
        if format == "round-robin" {
            let longer = sandbox.json(&format!("{RUN} --set schedule.pairs=3"));
            assert_withdrawn(&longer, "cy", "forfeited 2 games in a row");
        }
    }
}

#[test]
fn an_entrant_that_never_started_is_tried_again_unless_the_rounds_have_begun() {
    for (format, joins) in [("round-robin", true), ("swiss", false), ("knockout", false)] {
        let sandbox = with_an_unreliable_entrant(format);
        sandbox.write("shared/up", "exit");
        assert_withdrawn(&sandbox.json(RUN), "cy", "could not start");
        sandbox.write("shared/up", "");
        assert_eq!(ranking(&sandbox.json(RUN)).contains(&"cy"), joins, "{format}");
    }
}

#[test]
fn a_resubmission_is_a_new_version_or_the_error_says_whose_files_to_put_back() {
    for format in ["round-robin", "gauntlet", "swiss", "knockout"] {
        let sandbox = with_an_unreliable_entrant(format);
        sandbox.ok(RUN);
        enter_script(&sandbox, "bo", "move=6", "");
        if matches!(format, "swiss" | "knockout") {
            sandbox.refuses(RUN, &["put back the files that it began with for: bo\n"]);
            continue;
        }
        for _ in 0..2 {
            assert!(ranking(&sandbox.json(RUN)).contains(&"bo#2"), "{format}");
        }
        let marks = sandbox.read("logs/t/marks.csv");
        assert!(marks.lines().count() == 6 && marks.contains("\nbo,2,"), "{marks}");
    }
}

#[test]
fn a_league_says_who_came_after_its_pairs_were_used_up() {
    let sandbox = with_an_unreliable_entrant("league");
    let run = format!("{RUN} --set schedule.pairs=20");
    sandbox.ok(&run);
    enter_script(&sandbox, "late", "", "");
    let shown = sandbox.ok(&run);
    assert!(shown.contains("No game was left for late") && shown.contains("`schedule.pairs`"));
}

#[test]
fn a_contest_goes_on_without_an_anchor_or_an_opponent_that_cannot_start() {
    for (format, key, games) in [
        ("round-robin", "rating.anchor='cy'", Some(24)),
        ("league", "rating.anchor='cy'", None),
        ("swiss", "rating.anchors={cy=100,bo=50}", None),
        ("gauntlet", "schedule.against=['cy','bo']", Some(12)),
        ("gauntlet", "schedule.against=['cy']", Some(24)),
        ("gauntlet", "schedule.against=['ann','bo','dot','eve']", Some(24)),
    ] {
        for (file, text) in [("shared/up", "exit"), ("entrants/cy/engine.toml", "[garbled")] {
            let sandbox = with_an_unreliable_entrant(format);
            let run = format!("{RUN} --set {key}");
            let sound = sandbox.read(file);
            sandbox.write(file, text);
            let summary = sandbox.json(&run);
            assert_withdrawn(&summary, "cy", "could not start");
            assert_eq!(ranking(&summary).len(), 4, "{key}");
            assert!(games.is_none_or(|games| summary["games"] == games), "{key}: {summary}");
            assert_eq!(
                summary["notes"].to_string().contains("anchor cy"),
                key.starts_with("rating"),
                "{}",
                summary["notes"]
            );
            sandbox.write(file, sound);
            assert_eq!(ranking(&sandbox.json(&run)).contains(&"cy"), format != "swiss", "{key}");
        }
    }
}

#[test]
fn an_unchanged_entrant_keeps_its_mark_though_it_cannot_be_built_again() {
    for command in ["'./made'", "'sh', 'made'"] {
        let sandbox = with_an_unreliable_entrant("round-robin");
        let up = sandbox.path("shared/up");
        let build = format!("['sh', '-c', '. \"$0\" && cp bot.sh made', {up:?}]");
        sandbox.write("entrants/cy/engine.toml", format!("build = {build}\ncommand = [{command}]"));
        assert!(ranking(&sandbox.json(RUN)).contains(&"cy"));
        let marks = sandbox.read("logs/t/marks.csv");
        std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
        sandbox.write("shared/up", "exit 1");
        sandbox.run(RUN).expect(0, &["cy did not start this time"]);
        assert_eq!(sandbox.read("logs/t/marks.csv"), marks, "{command}");
        let longer = sandbox.json(&format!("{RUN} --set schedule.pairs=3"));
        assert_withdrawn(&longer, "cy", "forfeited 2 games in a row");
    }
}
