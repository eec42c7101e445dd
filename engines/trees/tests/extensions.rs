//! The extensions of `quiescence`, against what theory gives in simple trees.

use joust_core::Findings;
use joust_core::conformance::{column, run_tool};

fn run(settings: &str) -> Findings {
    run_tool(&joust_trees::tools()[1], settings, 1).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn each_extension_starts_from_the_papers_model() {
    let errors = |settings: &str, table: usize| {
        let findings = run(&format!("case=inside model=n-ply trees=50 {settings}"));
        column(&findings.tables[table], "error")[..6].to_vec()
    };
    let plain = errors("", 0);
    assert_eq!(errors("experiment=random-n", 0), plain);
    assert_eq!(errors("experiment=traps densities=0", 0), plain);
    assert_eq!(errors("experiment=search", 1), plain);
}

#[test]
fn traps_give_the_error_of_pearls_recursion() {
    // Above level n nothing is forced, so errors are independent. With p = 0, the children of a
    // won node all lose, and those of a lost one all win.
    let settings = "experiment=traps case=equal-errors equal_error=0.3 model=n-ply densities=0.25 \
                    n=4 depth=8 p=0 trees=20000";
    let errors = column(&run(settings).tables[0], "error");
    for (errors, ends_the_game) in errors.chunks(5).zip([true, false]) {
        let (mut lost, mut won) = (0.3, 0.3);
        for (plies, &error) in errors[..4].iter().enumerate() {
            assert_near(error, lost, 0.012);
            let fallible = if ends_the_game || plies == 0 { 0.75 } else { 1.0 };
            (lost, won) = (1.0 - f64::powi(1.0 - fallible * won, 2), f64::powi(fallible * lost, 2));
        }
    }
}

#[test]
fn stopping_at_nodes_that_are_quiescent_up_to_n_saves_nodes_and_changes_no_value() {
    let findings = run("experiment=search case=inside model=up-to-n trees=200");
    let [selective, fixed] = &findings.tables[..] else { panic!("two tables") };
    assert_eq!(column(selective, "error"), column(fixed, "error")[1..]);
    let nodes = column(selective, "nodes").into_iter().zip(column(fixed, "nodes").split_off(1));
    assert!(nodes.into_iter().all(|(selective, fixed)| selective < fixed));
    assert!(findings.notes[0].contains("less than fixed depths with equal nodes at 5 of 5"));
}

#[test]
fn a_search_that_finds_nothing_quiescent_has_a_fixed_depth() {
    for settings in ["fraction=0", "fraction=1 misjudged=1"] {
        let findings = run(&format!("experiment=search case=inside trees=20 {settings}"));
        column(&findings.tables[0], "against_nearest")
            .iter()
            .for_each(|&it| assert_near(it, 0.0, 1e-12));
    }
    let findings =
        run("experiment=search case=inside model=n-ply trees=20 fraction=1 full_width=2");
    assert_eq!(column(&findings.tables[0], "nodes"), [column(&findings.tables[1], "nodes")[2]; 3]);
}

#[test]
fn searches_prune_as_knuth_and_moore_count() {
    // With p = 0 and no errors, every first move is a best one.
    let settings = "experiment=search case=inside model=up-to-n p=0 fraction=1 quiescent_error=0 \
                    branching=3 n=4 depth=8 trees=1";
    assert_eq!(column(&run(settings).tables[1], "nodes"), [1.0, 4.0, 7.0, 16.0, 25.0]);
}

#[test]
fn redrawn_siblings_have_the_papers_clustering() {
    for (shape, expected) in [("branching=2", 0.6), ("branching=4 n=3 depth=9", 9.0 / 23.0)] {
        let tables =
            run(&format!("reading=redrawn case=inside model=n-ply trees=100 {shape}")).tables;
        assert_near(column(&tables[1], "clustering")[0], expected, 0.005);
    }
}

#[test]
fn the_share_reading_achieves_p_where_minimax_allows() {
    let settings = "experiment=readings reading=share model=n-ply p_values=0.55,0.65 trees=500";
    let wins = column(&run(settings).tables[0], "wins");
    assert_near(wins[0], 0.55, 0.015);
    assert_near(wins[1], 0.65, 0.015);
}

#[test]
fn the_trend_with_p_turns_on_whose_win_it_is() {
    let findings = run("experiment=readings model=n-ply p_values=0.2,0.9 trees=300");
    let note = &findings.notes[0];
    let (shrinks, grows) = note.split_once("grows under").expect(note);
    assert!(shrinks.contains("as the paper says, under parent"), "{note}");
    assert!(grows.starts_with(" plain"), "{note}");
    assert!(findings.notes[1].contains("in 22 of 22 settings"), "{}", findings.notes[1]);
}

#[test]
fn the_rise_grows_as_siblings_differ() {
    let findings = run("experiment=readings reading=redrawn p_values=0.3,0.6,0.9 trees=300");
    assert!(findings.notes[1].contains("Of the 3 pairs"), "{}", findings.notes[1]);
    assert!(findings.notes[1].contains(", 3 have the greater rise"), "{}", findings.notes[1]);
    let columns = ["wins", "at_wins", "at_losses", "rise"];
    let [wins, at_wins, at_losses, rise] = columns.map(|it| column(&findings.tables[0], it));
    for row in 0..3 {
        assert_near(wins[row] * at_wins[row] + (1.0 - wins[row]) * at_losses[row], rise[row], 1e-9);
    }
}

#[test]
fn extreme_settings_give_finite_charts_and_claim_nothing() {
    for settings in [
        "random-n n=4 depth=8 spreads=0,3 fraction=1",
        "traps densities=1 n=1 depth=3 first_level=1",
        "search n=1 depth=2 p=1",
        "readings n=2 depth=4 p_values=0,1",
    ] {
        for trees in [1, 3] {
            let findings = run(&format!("experiment={settings} case=all trees={trees}"));
            let series = findings.charts.iter().flat_map(|chart| &chart.series);
            assert!(series.flat_map(|it| &it.points).all(|it| it.y.is_finite()));
            let claims = ["NaN", "damps", "strengthens", "grows", "shrinks", "search lowers"];
            for note in &findings.notes {
                assert!(!claims.iter().any(|claim| note.contains(claim)), "{note}");
            }
        }
    }
}
