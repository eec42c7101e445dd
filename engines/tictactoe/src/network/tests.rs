use joust_core::{Generator, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Network, Variable};

/// A variable of a plain network, which shares no code with the real one.
struct Known {
    parents: Vec<usize>,
    /// A distribution for each joint state of the parents.
    rows: Vec<Vec<f64>>,
}

fn states(known: &[Known], variable: usize) -> usize {
    known[variable].rows[0].len()
}

fn joint_index(known: &[Known], variables: &[usize], world: &[usize]) -> usize {
    variables.iter().fold(0, |index, &it| index * states(known, it) + world[it])
}

fn row<'a>(known: &'a [Known], variable: usize, world: &[usize]) -> &'a [f64] {
    &known[variable].rows[joint_index(known, &known[variable].parents, world)]
}

fn random_tables(size: usize, zeros: f64, generator: &mut Generator) -> Vec<Known> {
    let mut known: Vec<Known> = Vec::new();
    for variable in 0..size {
        let mut parents: Vec<usize> = (0..variable).collect();
        parents.shuffle(generator);
        parents.truncate(generator.random_range(0..=3));
        let count = generator.random_range(2..=3);
        let random_row = |_| {
            let weight =
                |_| f64::from(!generator.random_bool(zeros)) * generator.random_range(0.2..1.0);
            let mut weights: Vec<f64> = (0..count).map(weight).collect();
            weights[generator.random_range(0..count)] += 0.5;
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
        };
        let rows = (0..parents.iter().map(|&it| states(&known, it)).product()).map(random_row);
        let rows = rows.collect();
        known.push(Known { parents, rows });
    }
    known
}

fn variables(numbers: &[usize]) -> Vec<Variable> {
    numbers.iter().map(|&number| Variable::new(number)).collect()
}

fn untrained(known: &[Known], prior: f64) -> Network {
    let mut network = Network::default();
    for (variable, Known { parents, .. }) in known.iter().enumerate() {
        network.add("", states(known, variable), &variables(parents), prior);
    }
    network
}

fn enumerate(known: &[Known], query: &[usize], evidence: &[(Variable, usize)]) -> Option<Vec<f64>> {
    let mut worlds = vec![Vec::new()];
    for variable in 0..known.len() {
        let extend = |world: Vec<usize>| {
            (0..states(known, variable)).map(move |state| [&world[..], &[state]].concat())
        };
        worlds = worlds.into_iter().flat_map(extend).collect();
    }
    worlds.retain(|world| evidence.iter().all(|&(it, state)| world[it.index()] == state));
    let mut joint = vec![0.0; query.iter().map(|&it| states(known, it)).product()];
    for world in &worlds {
        joint[joint_index(known, query, world)] +=
            (0..known.len()).map(|it| row(known, it, world)[world[it]]).product::<f64>();
    }
    let total: f64 = joint.iter().sum();
    (total > 0.0).then(|| joint.iter().map(|weight| weight / total).collect())
}

fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().all(|probability| probability.is_finite()));
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn inference_equals_enumeration_on_random_networks() {
    let mut impossible = 0;
    for seed in 0..500 {
        let generator = &mut Seed(seed).generator();
        let size = generator.random_range(1..=8);
        let known = random_tables(size, 0.2, generator);
        let mut network = untrained(&known, 0.0);
        for ((_, counts), variable) in network.counts_mut().zip(&known) {
            counts.copy_from_slice(&variable.rows.concat());
        }
        let mut query: Vec<usize> = (0..size).collect();
        query.shuffle(generator);
        query.truncate(generator.random_range(1..=3));
        // Evidence may be about a queried variable, and may contradict itself.
        let evidence: Vec<(Variable, usize)> = (0..generator.random_range(0..=size))
            .map(|_| {
                let variable = generator.random_range(0..size);
                (Variable::new(variable), generator.random_range(0..states(&known, variable)))
            })
            .collect();
        match (network.infer(&variables(&query), &evidence), enumerate(&known, &query, &evidence)) {
            (Some(found), Some(expected)) => assert!(distance(&found, &expected) < 1e-12, "{seed}"),
            (None, None) => impossible += 1,
            (found, expected) => panic!("seed {seed}: {found:?} instead of {expected:?}"),
        }
    }
    assert!((20..250).contains(&impossible), "{impossible} cases had impossible evidence");
}

#[test]
fn learning_recovers_known_tables_from_samples() {
    for seed in 0..3 {
        let generator = &mut Seed(seed).generator();
        let known = random_tables(5, 0.0, generator);
        let mut network = untrained(&known, 1.0);
        for _ in 0..200_000 {
            let mut world = Vec::new();
            for variable in 0..known.len() {
                let (row, mut left) = (row(&known, variable, &world), generator.random::<f64>());
                let passed = row[..row.len() - 1].iter().take_while(|&share| {
                    left -= share;
                    left >= 0.0
                });
                world.push(passed.count());
            }
            network.learn(&(0..).map(Variable::new).zip(world).collect::<Vec<_>>());
        }
        for (node, variable) in network.graph.node_weights().zip(&known) {
            assert!(distance(&node.probabilities().values, &variable.rows.concat()) < 0.04);
        }
    }
}

#[test]
fn the_prior_counts_as_cases_and_a_partial_case_teaches_only_whole_families() {
    let mut network = Network::default();
    let cause = network.add("cause", 2, &[], 1.0);
    let effect = network.add("effect", 2, &[cause], 1.0);
    network.imagine(&[(cause, 0), (effect, 1)], 2.0);
    network.learn(&[(cause, 0)]);
    network.learn(&[(effect, 0)]);
    assert!(distance(&network.infer(&[cause], &[]).unwrap(), &[0.8, 0.2]) < 1e-12);
    assert!(distance(&network.infer(&[effect], &[(cause, 0)]).unwrap(), &[0.25, 0.75]) < 1e-12);
}
