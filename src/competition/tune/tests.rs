use joust_core::{Seed, Value};

use super::*;
use crate::competition::simulation::{definition, play_out, result_of, scheduler};
use crate::job::Job;
use crate::plan::{Dimension, Goal, grid};
use crate::stats::Criterion;

fn range(name: &str, [from, to, step]: [f64; 3], start: f64) -> Dimension {
    Dimension {
        name: name.to_owned(),
        from,
        to,
        step,
        integer: false,
        start: Some(start),
        ..Dimension::default()
    }
}

fn tuning(method: Method, pairs: u64, options: &[Dimension]) -> Definition {
    let mut definition =
        definition("engine = [{ bot = 'random', name = 'e' }, { bot = 'random', name = 'rival' }]");
    let against = matches!(method, Method::Sweep | Method::Race).then(|| "rival".to_owned());
    let options = options.to_vec();
    definition.goal = Goal::Tuning(Tune {
        engine: "e".to_owned(),
        method,
        against,
        options,
        confirmation_pairs: 10,
        rate: 1.0,
        measure: Default::default(),
    });
    definition.schedule.pairs = pairs;
    definition
}

fn set_opponent(definition: &mut Definition, against: Option<String>) {
    let Goal::Tuning(tune) = &mut definition.goal else { panic!("it is no tuning") };
    tune.against = against;
}

fn number(options: &Options, name: &str) -> Option<f64> {
    options.get(name).and_then(Value::as_number)
}

/// A parabola that peaks at 1.3, and is 100 Elo lower at a distance of 1.
fn hill(entrant: &Entrant) -> f64 {
    number(&entrant.options, "t").map_or(-50.0, |t| -100.0 * (t - 1.3).powi(2))
}

#[test]
fn a_grid_holds_both_ends_and_clean_decimals() {
    let values: Vec<String> = grid(&[range("t", [0.5, 2.5, 0.1], 1.0)])
        .iter()
        .map(|options| number(options, "t").unwrap().to_string())
        .collect();
    assert_eq!((values.len(), &*values[7], &*values[20]), (21, "1.2", "2.5"));
    assert_eq!(
        grid(&[
            range("a", [0.0, 1.0, 0.5], 0.0),
            Dimension { integer: true, ..range("b", [1.0, 4.0, 0.2], 1.0) }
        ])
        .len(),
        12
    );
}

#[test]
fn every_method_finds_the_top_of_a_hill_by_the_same_path_at_any_concurrency() {
    for method in [Method::Sweep, Method::RoundRobin, Method::Race, Method::Spsa] {
        let definition = tuning(method, 1500, &[range("t", [0.3, 2.3, 0.5], 2.3)]);
        let (outcome, jobs) = play_out(&definition, 1, hill);
        assert_eq!(jobs, play_out(&definition, 500, hill).1);
        let TunerState { pick: best, findings: Findings { candidates, .. }, .. } = outcome.tune();
        assert!((number(&best, "t").unwrap() - 1.3).abs() < 0.2, "{method:?}: {best:?}");
        let far = candidates
            .iter()
            .find(|candidate| number(&candidate.options, "t") == Some(2.3))
            .unwrap();
        assert!(
            if method == Method::Race { far.dropped } else { !far.tied },
            "{method:?}: {far:?}"
        );
    }
}

#[test]
fn equal_values_are_seldom_told_apart() {
    let mut definition = tuning(Method::Sweep, 60, &[range("t", [0.5, 2.5, 0.1], 1.5)]);
    let wrongly_excluded = (0..200).filter(|&seed| {
        definition.seed = Seed(seed);
        !play_out(&definition, 1, |_| 0.0).0.tune().findings.candidates[7].tied
    });
    assert!(wrongly_excluded.count() <= 10);
}

#[test]
fn a_race_keeps_to_a_third_of_the_games_and_is_not_misled_by_bad_neighbours() {
    let mut definition = tuning(Method::Race, 300, &[range("t", [0.0, 20.0, 1.0], 0.0)]);
    let comb = |entrant: &Entrant| {
        number(&entrant.options, "t")
            .map_or(0.0, |t| if t == 7.0 { 150.0 } else { -100.0 * ((t + 1.0) % 2.0) })
    };
    let found = (0..40).filter(|&seed| {
        definition.seed = Seed(seed);
        let (outcome, jobs) = play_out(&definition, 1, comb);
        assert!(jobs.iter().filter(|job| job.matchup.stage == Stage::Search).count() <= 21 * 100);
        number(&outcome.tune().pick, "t") == Some(7.0)
    });
    let found = found.count();
    assert!(found >= 36, "{found}");
}

#[test]
fn spsa_finds_a_known_optimum_in_four_dimensions() {
    let options = [
        range("a", [0.0, 1.0, 0.2], 0.1),
        range("b", [-500.0, 500.0, 200.0], 400.0),
        range("c", [0.001, 0.002, 0.0002], 0.002),
        Dimension { integer: true, ..range("d", [0.0, 40.0, 8.0], 2.0) },
    ];
    let optimum = [0.7, -200.0, 0.0014, 25.0];
    let misses = |values: &Options| -> Vec<f64> {
        options
            .iter()
            .zip(optimum)
            .map(|(dimension, best)| {
                (number(values, &dimension.name).or(dimension.start).unwrap() - best)
                    / (dimension.to - dimension.from)
            })
            .collect()
    };
    for against in [None, Some("rival".to_owned())] {
        let mut definition = tuning(Method::Spsa, 10_000, &options);
        set_opponent(&mut definition, against);
        let elo = |entrant: &Entrant| {
            if entrant.name == "rival" {
                -80.0
            } else {
                -200.0 * misses(&entrant.options).iter().map(|miss| miss * miss).sum::<f64>()
            }
        };
        let best = play_out(&definition, 16, elo).0.tune().pick;
        assert!(misses(&best).iter().all(|miss| miss.abs() < 0.08), "{best:?}");
    }
}

#[test]
fn a_whole_number_with_a_small_step_is_rounded_only_when_sent() {
    let definition = tuning(
        Method::Spsa,
        20_000,
        &[Dimension { integer: true, ..range("n", [0.0, 6.0, 0.2], 1.0) }],
    );
    let (outcome, jobs) = play_out(&definition, 16, |entrant| {
        -40.0 * (number(&entrant.options, "n").unwrap_or(1.0) - 4.0).powi(2)
    });
    assert!(
        jobs.iter()
            .all(|job| matches!(job.matchup.entrants[0].options.get("n"), Some(Value::Integer(_))))
    );
    assert_eq!(outcome.tune().pick.get("n"), Some(&Value::Integer(4)));
}

#[test]
fn starting_values_that_win_are_confirmed_against_someone_else() {
    let confirmation = |method| {
        play_out(&tuning(method, 300, &[range("t", [1.3, 5.3, 2.0], 1.3)]), 1, hill)
            .0
            .tune()
            .confirmation
            .unwrap()
    };
    assert_eq!(confirmation(Method::Sweep), ["e (tuned)", "rival"]);
    assert_eq!(confirmation(Method::RoundRobin), ["e (tuned)", "e:t=3.3"]);
}

#[test]
fn a_model_finds_a_peak_within_its_budget_by_the_same_path_at_any_concurrency() {
    for against in [Some("rival".to_owned()), None] {
        let mut definition = tuning(Method::Model, 400, &[range("t", [0.3, 2.3, 0.1], 2.3)]);
        set_opponent(&mut definition, against);
        let steep = |entrant: &Entrant| 4.0 * hill(entrant);
        let (outcome, jobs) = play_out(&definition, 1, steep);
        assert_eq!(jobs, play_out(&definition, 500, steep).1);
        assert_eq!(jobs.iter().filter(|job| job.matchup.stage == Stage::Search).count(), 400);
        assert!(
            jobs.iter().all(|job| job.matchup.entrants[0].name != job.matchup.entrants[1].name)
        );
        let TunerState { pick: best, findings: Findings { intervals, .. }, .. } = outcome.tune();
        let [low, high] = intervals["t"].each_ref().map(|end| end.as_number().unwrap());
        assert!((number(&best, "t").unwrap() - 1.3).abs() < 0.25, "{best:?}");
        assert!(0.3 < low && low <= 1.3 && (1.3..2.3).contains(&high), "{low} to {high}");
    }
}

#[test]
fn a_log_scale_has_equal_factors() {
    let powers = Dimension {
        scale: crate::plan::Scale::Log,
        integer: true,
        ..range("n", [1.0, 256.0, 4.0], 1.0)
    };
    assert_eq!(powers.grid(), [1, 4, 16, 64, 256].map(Value::Integer));
    assert!((powers.place(&Value::Integer(16)).unwrap() - 0.5).abs() < 1e-12);
}

#[test]
fn every_fit_of_a_model_converges_against_a_far_weaker_or_stronger_opponent() {
    for (names, rival) in [(&["a"][..], -700.0), (&["a"], 2000.0), (&["a", "b", "c"], -700.0)] {
        let options: Vec<_> = names.iter().map(|name| range(name, [0.0, 2.0, 0.1], 0.5)).collect();
        let mut definition = tuning(Method::Model, 400, &options);
        set_opponent(&mut definition, Some("rival".to_owned()));
        let elo = |entrant: &Entrant| {
            number(&entrant.options, "a").map_or(rival, |a| -1000.0 * (a - 1.3).powi(2))
        };
        let TunerState { pick: best, findings: Findings { candidates, .. }, .. } =
            play_out(&definition, 1, elo).0.tune();
        let pick = candidates.iter().find(|candidate| candidate.options == best).unwrap();
        assert!((pick.score.unwrap() - f64::from(rival < 0.0)).abs() < 0.1, "{pick:?}");
    }
}

fn interval_of_t(findings: &Findings) -> [f64; 2] {
    findings.intervals["t"].each_ref().map(|end| end.as_number().unwrap())
}

#[test]
fn a_round_robin_has_an_interval_that_holds_the_peak_and_the_pick() {
    let mut definition = tuning(Method::RoundRobin, 60, &[range("t", [0.0, 4.0, 0.5], 3.0)]);
    definition.engines[0].options.set("t", Value::Real(3.0));
    let mut covered = 0;
    for seed in 0..20 {
        definition.seed = Seed(seed);
        let TunerState { pick, findings, .. } = play_out(&definition, 1, hill).0.tune();
        let [low, high] = interval_of_t(&findings);
        assert!((low..=high).contains(&number(&pick, "t").unwrap()) && high - low <= 2.0);
        assert!(findings.undetermined.is_empty());
        covered += u32::from((low..=high).contains(&1.3));
        // The starting value is 289 Elo below the peak, which makes a score of 84%.
        let promised = findings.promise.unwrap().score.unwrap();
        assert!((promised - 0.84).abs() < 0.08, "{promised}");
    }
    assert!(covered >= 19, "{covered}");
}

#[test]
fn a_round_robin_of_two_options_has_an_interval_for_each() {
    let options = [range("idle", [0.0, 2.0, 1.0], 0.0), range("t", [0.0, 4.0, 1.0], 3.0)];
    let findings = play_out(&tuning(Method::RoundRobin, 30, &options), 1, hill).0.tune().findings;
    let [low, high] = interval_of_t(&findings);
    assert!(low <= 1.0 && (2.0..4.0).contains(&high), "{low} to {high}");
    assert_eq!(Vec::from_iter(findings.undetermined.keys()), ["idle"]);
}

/// Of the tunings that leave `t` undetermined and forecast a length, how many that length settles.
fn settled_as_forecast(method: Method, pairs: u64, step: f64, seeds: Range<u64>) -> [u32; 2] {
    let gentle = |entrant: &Entrant| 0.15 * hill(entrant);
    let [mut settled, mut forecasts] = [0, 0];
    for seed in seeds {
        let mut definition = tuning(method, pairs, &[range("t", [0.0, 4.0, step], 2.0)]);
        definition.seed = Seed(seed);
        let findings = play_out(&definition, 1, gentle).0.tune().findings;
        assert!(findings.undetermined.is_empty() || interval_of_t(&findings) == [0.0, 4.0]);
        if let Some(&Some(needed)) = findings.undetermined.get("t") {
            assert!(needed >= 2 * pairs);
            definition.schedule.pairs = needed;
            let longer = play_out(&definition, 1, gentle).0.tune().findings;
            settled += u32::from(longer.undetermined.is_empty());
            forecasts += 1;
        }
    }
    [settled, forecasts]
}

#[test]
fn the_pairs_that_are_forecast_mostly_settle_a_round_robin() {
    let [settled, forecasts] = settled_as_forecast(Method::RoundRobin, 2, 0.5, 0..40);
    assert!(forecasts >= 10 && 3 * settled >= 2 * forecasts, "{settled} of {forecasts}");
}

#[test]
#[ignore = "it fits some thousand curves"]
fn slow_the_pairs_that_are_forecast_mostly_settle_a_model() {
    let [settled, forecasts] = settled_as_forecast(Method::Model, 64, 0.2, 0..30);
    assert!(forecasts >= 10 && 3 * settled >= 2 * forecasts, "{settled} of {forecasts}");
}

/// Extends SPSA from 100 pairs to 6,000. Gives `t` as picked before and after, and the new matchups.
fn extend_spsa(against: Option<&str>, measure: Criterion) -> ([f64; 2], Vec<Matchup>) {
    let mut definition = tuning(Method::Spsa, 100, &[range("t", [0.0, 4.0, 0.1], 3.5)]);
    set_opponent(&mut definition, against.map(str::to_owned));
    let (outcome, earlier) = play_out(&definition, 1, hill);
    let reached = outcome.tune().pick;
    let first_pair = earlier.len() as u64;
    let extension = Extension { number: 1, openings_kept: 10, pick: reached.clone(), first_pair };
    let history =
        History { inherited: first_pair, extension: Some(extension), ..History::default() };
    definition.schedule.pairs = 6000;
    let Goal::Tuning(tune) = &mut definition.goal else { panic!("it is no tuning") };
    tune.measure = measure;

    let mut scheduler = scheduler(&definition, history);
    let play = |job: &Job| {
        let pair = result_of(job, hill, definition.seed.numbered(job.number));
        PairResult { margin: Some(20.0 * (pair.score - 0.5)), ..pair }
    };
    earlier.iter().for_each(|job| scheduler.count(&play(job)).unwrap());
    let mut later = Vec::new();
    while let Some(job) = scheduler.next() {
        scheduler.count(&play(&job)).unwrap();
        later.push(job.matchup);
    }
    let pick = scheduler.sum_up().unwrap().outcome.clone().tune().pick;
    ([reached, pick].map(|values| number(&values, "t").unwrap()), later)
}

#[test]
fn spsa_goes_on_from_its_pick_and_comes_closer_with_more_pairs() {
    for against in [None, Some("rival")] {
        let ([reached, pick], later) = extend_spsa(against, Criterion::Score);
        let first_sent = number(&later[0].entrants[0].options, "t").unwrap();
        assert!(later[0].round == 100 && ((first_sent - reached).abs() - 0.1).abs() < 1e-6);
        assert_eq!(later.iter().rfind(|it| it.stage == Stage::Search).unwrap().round, 5999);
        // Against an opponent the path moves at half the pace, and ends a third of the way out.
        let share_left = (pick - 1.3).abs() / (reached - 1.3);
        assert!(reached > 2.3 && share_left < 0.4, "{reached}, {pick}");
    }
}

#[test]
fn an_extended_spsa_keeps_its_scale_of_margins() {
    let (_, later) = extend_spsa(None, Criterion::Margin);
    let sent =
        |matchup: &Matchup, side: usize| number(&matchup.entrants[side].options, "t").unwrap();
    let path = Vec::from_iter(later[..200].iter().map(|it| sent(it, 0).midpoint(sent(it, 1))));
    let longest = path.windows(2).map(|step| (step[1] - step[0]).abs()).fold(0.0, f64::max);
    // By scores, a won pair would move it by 4 / √6000 steps of 0.1.
    assert!((0.0025..0.01).contains(&longest), "{longest}");
}
