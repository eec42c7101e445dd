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
