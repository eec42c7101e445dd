//! Both studies against values computed independently of joust.

use joust_core::conformance::{column, run_tool};
use joust_core::{Findings, Invalid};

fn run(name: &str, settings: &str, threads: usize) -> Result<Findings, Invalid> {
    let tools = joust_trees::tools();
    run_tool(tools.iter().find(|tool| tool.name == name).unwrap(), settings, threads)
}

fn assert_near(found: &[f64], expected: &[f64], tolerance: impl Fn(usize) -> f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance(index), "{found:.3?} is not {expected:?}");
    }
}

#[test]
fn bias_in_random_trees_matches_independent_values() {
    let cases: [(&str, &[f64], &[f64]); 4] = [
        (
            "branching branchings=1,5,20,100",
            &[50.0, 57.1, 72.7, 97.6],
            &[0.0, -0.254, -0.736, -1.672],
        ),
        ("equal depths=1..4", &[56.9, 50.1, 50.8, 49.9], &[-0.24, -0.01, -0.02, 0.0]),
        (
            "unequal depths=1..5",
            &[62.0, 52.4, 66.1, 59.1, 80.5],
            &[-0.42, -0.07, -0.32, -0.13, -0.30],
        ),
        ("asymmetric depths=0..2", &[70.1, 73.9, 70.4], &[-0.32, -0.42, -0.32]),
    ];
    for (settings, optimistic, bias) in cases {
        let findings = run("tree-bias", &format!("leaves=10000000 experiment={settings}"), 1);
        let table = &findings.unwrap().tables[0];
        for (name, expected, rounding) in [("optimistic", optimistic, 0.05), ("bias", bias, 0.005)]
        {
            // The other values are estimates too, so this is about three deviations of the difference.
            let margins = column(table, &format!("{name}_ci"));
            assert_near(&column(table, name), expected, |row| 2.0 * margins[row] + rounding);
        }
    }
}

#[test]
fn the_best_of_two_equal_moves_has_the_bias_that_theory_gives() {
    let table =
        &run("tree-bias", "experiment=interval intervals=0 branching=2", 1).unwrap().tables[0];
    assert_near(&column(table, "bias"), &[-1.5 / std::f64::consts::PI.sqrt()], |_| 0.012);
    assert_near(&column(table, "optimistic"), &[75.0], |_| 0.45);
}

#[test]
fn mixed_depths_move_the_bias_from_one_sides_to_the_others() {
    // With all true values equal, only the noise is backed up. Two moves each: a short search gives
    // the least of two errors, and a full one the least of two greatest of two.
    let settings =
        "experiment=mixed interval=0 noise=1 equal_branching=2 mixed_depth=2 short=0,0.5,1";
    let table = &run("tree-bias", settings, 1).unwrap().tables[0];
    // Half short: each move looks good with probability (3/4 + 1/2) / 2, and both must.
    let optimistic = [56.25, 39.0625, 25.0].repeat(2);
    assert_near(&column(table, "optimistic")[..6], &optimistic, |_| 0.5);
}

#[test]
fn quiescence_errors_match_independent_values() {
    for (settings, expected) in [
        ("model=n-ply case=inside", [0.685, 0.551, 0.545, 0.426, 0.329, 0.235]),
        ("model=up-to-n case=inside", [0.609, 0.469, 0.438, 0.373, 0.309, 0.283]),
        ("model=n-ply case=equal-errors", [0.495, 0.472, 0.494, 0.474, 0.485, 0.503]),
        ("model=n-ply case=low-errors", [0.301, 0.345, 0.375, 0.434, 0.516, 0.622]),
    ] {
        // The other values have a standard deviation of 0.01, and do not say which levels were
        // searched from. They are nearest to the deepest two.
        for (first_level, tolerance) in [(0, 0.02), (4, 0.01)] {
            let findings = run("quiescence", &format!("{settings} first_level={first_level}"), 1);
            assert_near(&column(&findings.unwrap().tables[0], "error"), &expected, |_| tolerance);
        }
    }
}

#[test]
fn the_theorems_hold_in_achieved_rates() {
    let settings = "trees=200 branching=3 depth=9 n=3 quiescent_skew=0.03 other_skew=-0.1";
    let tables = run("quiescence", settings, 1).unwrap().tables;
    assert_eq!(tables[2].rows.len(), 5 * (1 + 3));
    assert_near(&column(&tables[2], "measured"), &column(&tables[2], "predicted"), |_| 1e-12);

    // In the n-ply model, a search of n plies keeps a quiescent value and reverses any other.
    let first = |table: usize, name| column(&tables[table], name)[0];
    let fraction = first(1, "fraction");
    let expected = fraction * first(0, "quiescent") + (1.0 - fraction) * (1.0 - first(0, "other"));
    assert_near(&column(&tables[0], "error")[3..4], &[expected], |_| 1e-12);
    assert!(first(1, "other_over") + 0.1 < first(1, "other_under"));
}

#[test]
fn clustering_is_the_share_that_the_true_values_imply() {
    // Far from the root, 4/7 of the nodes are wins, of which half have two losing children.
    let tables = run("quiescence", "model=n-ply case=inside trees=200", 1).unwrap().tables;
    assert_near(&column(&tables[1], "clustering"), &[5.0 / 7.0], |_| 0.005);
}

#[test]
fn the_error_per_ply_is_the_slope_of_least_squares() {
    let tables = run("quiescence", "model=n-ply case=inside trees=50 n=3", 1).unwrap().tables;
    let [a, b, c, d] = column(&tables[0], "error")[..] else { panic!("four depths") };
    let slope = (3.0 * (d - a) + c - b) / 10.0;
    assert_near(&column(&tables[1], "error_per_ply"), &[slope], |_| 1e-12);
}

#[test]
fn the_first_note_states_the_finding() {
    // The best of two equal moves has a bias of -noise / √π.
    for (name, settings, finding) in [
        (
            "tree-bias",
            "experiment=interval intervals=0,1e6 branching=2 noise=1.01 trees=1000000",
            "As the true value interval goes from 0 to 1000000, the bias goes from -0.57 to +0.00 \
             in trees of one level.",
        ),
        (
            "tree-bias",
            "trees=1 noise=0 asymmetric_noise=0 depths=0..2",
            "When the depth is 2, the bias is +0.00 with equal branching; +0.00 with unequal \
             branching; +0.00 with asymmetric noise.",
        ),
        (
            "quiescence",
            "trees=1 n=1 depth=2 fraction=0 other_error=1",
            "Inside the assumptions, a 1-ply search takes the chance of error from 1.00 to 0.00 \
             with n-ply quiescence, and from 1.00 to 0.00 with up-to-n quiescence.",
        ),
    ] {
        assert_eq!(run(name, settings, 1).unwrap().notes[0], finding);
    }
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_threads() {
    for (name, settings) in [
        ("tree-bias", "experiment=equal depths=4 trees=7000"),
        ("quiescence", "trees=30"),
        ("quiescence", "experiment=search misjudged=0.2 trees=30"),
    ] {
        let tables =
            |seed, threads| run(name, &format!("{settings} seed={seed}"), threads).unwrap().tables;
        assert_eq!(tables(1, 1), tables(1, 3));
        assert_ne!(tables(1, 1), tables(2, 1));
    }
}

#[test]
fn extreme_settings_run() {
    for (name, settings) in [
        ("tree-bias", "trees=1 noise=0 interval=0 depths=0,1 optimism=1 mixed_depth=2"),
        ("quiescence", "trees=1 n=1 depth=2 p=1 fraction=0 large_fraction=1 other_error=1"),
    ] {
        let findings = run(name, settings, 1).unwrap();
        let series = findings.charts.iter().flat_map(|chart| &chart.series);
        assert!(
            series.flat_map(|it| &it.points).all(|it| it.y.is_finite() && it.interval.is_none())
        );
    }
}

#[test]
fn impossible_settings_are_refused_with_the_cause() {
    for (name, settings, cause) in [
        ("quiescence", "depth=40", "too big for memory: it needs 393216 MiB"),
        ("quiescence", "depth=1000 branching=10000", "too big for memory"),
        ("quiescence", "first_level=6", "at least 16"),
        ("quiescence", "depth=9", "at least 10"),
        ("quiescence", "quiescent_skew=0.1", "`quiescent_error` plus or minus"),
        ("quiescence", "spreads=3", "`spreads` needs `experiment` to be `random-n`"),
        ("quiescence", "experiment=random-n spreads=5", "`spreads` must be from 0 to 4"),
        ("quiescence", "experiment=random-n n=3", "at least 4"),
        ("quiescence", "experiment=random-n n=20 depth=40 spreads=19", "too big for memory"),
        ("quiescence", "experiment=traps densities=0..1:0.002", "4008 kinds of tree"),
        ("quiescence", "experiment=traps densities=2", "`densities` must be from 0 to 1"),
        ("quiescence", "experiment=search full_width=5", "less than `n`"),
        ("quiescence", "experiment=search reading=deep-roots", "the same roots"),
        ("quiescence", "experiment=readings p=0.3", "in `p_values`"),
        ("quiescence", "experiment=search equal_error=0.4", "needs `case` to be `equal-errors`"),
        ("quiescence", "experiment=readings n=1", "at least 2"),
        ("tree-bias", "depths=30", "too big: at depth 30"),
        ("tree-bias", "noise=-1", "`noise` must be a number from 0"),
        ("tree-bias", "branchings=0", "`branchings` must be from 1"),
        ("tree-bias", "depths=1.5", "whole numbers"),
    ] {
        let error = run(name, settings, 1).unwrap_err().to_string();
        assert!(error.contains(cause), "{settings}: {error}");
    }
}
