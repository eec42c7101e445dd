use joust_core::{Generator, Seed};
use proptest::prelude::*;

use super::*;
use crate::stats::simulation::{pair_score, seeded};

fn test(model: Model, elo0: f64, elo1: f64) -> Sprt {
    Sprt { elo0, elo1, model, alpha: 0.05, beta: 0.1 }
}

#[test]
fn wins_and_losses_alone_give_walds_binomial_ratio() {
    let (p0, p1) = (score_of(0.0), score_of(20.0));
    let wald = 600.0 * (p1 / p0).ln() + 400.0 * ((1.0 - p1) / (1.0 - p0)).ln();
    let llr = test(Model::Logistic, 0.0, 20.0).llr(Counts([400, 0, 0, 0, 600]), 1).unwrap();
    assert!((llr - wald).abs() < 1e-3, "{llr} against {wald}");
}

fn run(sprt: &Sprt, truth: f64, generator: &mut Generator) -> Verdict {
    let mut counts = Counts::default();
    loop {
        counts.add(pair_score(truth, generator));
        if let Some(verdict) = sprt.verdict(sprt.llr(counts, 2).unwrap()) {
            return verdict;
        }
    }
}

#[test]
fn error_rates_agree_with_alpha_and_beta() {
    let mut generator = Seed(2).generator();
    let mut large = Counts::default();
    (0..400_000).for_each(|_| large.add(pair_score(30.0, &mut generator)));
    let normalized = large.normalized_elo(2).unwrap().value.unwrap();
    for sprt in [test(Model::Logistic, 0.0, 30.0), test(Model::Normalized, 0.0, normalized)] {
        let mut rate = |truth, wrong| {
            let errors = (0..1000).filter(|_| run(&sprt, truth, &mut generator) == wrong);
            errors.count() as f64 / 1000.0
        };
        let (alpha, beta) = (rate(0.0, Verdict::H1), rate(30.0, Verdict::H0));
        println!("{:?}: alpha {alpha}, beta {beta}", sprt.model);
        // Three standard errors of 1,000 trials either way.
        assert!((0.029..=0.071).contains(&alpha), "{alpha} for {sprt:?}");
        assert!((0.071..=0.129).contains(&beta), "{beta} for {sprt:?}");
    }
}

#[test]
fn the_expected_length_is_that_of_simulated_tests() {
    let (sprt, mut generator) = (test(Model::Logistic, 0.0, 30.0), Seed(3).generator());
    for truth in [-20.0, 15.0, 60.0] {
        let mut large = Counts::default();
        (0..60_000).for_each(|_| large.add(pair_score(truth, &mut generator)));
        let start = Counts(large.0.map(|count| (count + 500) / 1000));
        let mut taken = 0;
        for _ in 0..300 {
            let mut counts = start;
            while sprt.verdict(sprt.llr(counts, 2).unwrap()).is_none() {
                counts.add(pair_score(truth, &mut generator));
                taken += 1;
            }
        }
        let (expected, taken) =
            (sprt.expected_samples(start, 2).unwrap(), f64::from(taken) / 300.0);
        assert!((0.7..1.4).contains(&(expected / taken)), "{expected} for {taken} at {truth}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_ratio_is_finite_and_changes_sign_with_the_sides(
        cells in prop::array::uniform5(prop_oneof![Just(0), 0..5_u64, 0..1_000_000_u64]),
        elo0 in -200.0..199.0,
        width in 0.5..400.0_f64,
        model in prop_oneof![Just(Model::Normalized), Just(Model::Logistic)],
    ) {
        let elo1 = f64::min(elo0 + width, 200.0);
        let llr = test(model, elo0, elo1).llr(Counts(cells), 2).unwrap();
        let mirrored = test(model, -elo1, -elo0).llr(Counts(cells).reversed(), 2).unwrap();
        prop_assert!(llr.is_finite());
        prop_assert!((llr + mirrored).abs() <= 1e-3 * (1.0 + llr.abs()), "{llr} {mirrored}");
    }
}
