//! The clustering factor: the spread of values among siblings over that in the whole domain.

use joust_core::{Sample, Seed, Table};
use rand::seq::SliceRandom;
use serde_json::json;

use crate::endgame::domain::{Domain, Layer};

pub(super) fn tabulate(krk: &Domain, seeds: &[Seed]) -> Table {
    let mut table = Table::new("Clustering factor", &["domain", "white_moves", "black_moves"]);
    let mut add = |name: &str, draws: Vec<[f64; 2]>| {
        let mean = |side: usize| draws.iter().map(|it| it[side]).collect::<Sample>().mean();
        table.rows.push(vec![json!(name), json!(mean(0)), json!(mean(1))]);
    };
    add("krk", vec![factors(krk)]);
    add("random", seeds.iter().map(|&seed| factors(&krk.randomised(seed))).collect());
    add("shuffled", seeds.iter().map(|&seed| factors(&shuffled(krk, seed))).collect());
    table
}

/// A copy of a domain, whose values are dealt out in disregard of the minimax rule.
fn shuffled(domain: &Domain, seed: Seed) -> Domain {
    let (mut domain, mut generator) = (domain.clone(), seed.generator());
    domain.white.to_mate.shuffle(&mut generator);
    domain.black.to_mate.shuffle(&mut generator);
    domain
}

fn factors(Domain { white, black, .. }: &Domain) -> [f64; 2] {
    [factor(white, black), factor(black, white)]
}

fn factor(parents: &Layer, children: &Layer) -> f64 {
    let (mut among_siblings, mut moves) = (0.0, 0);
    for targets in parents.moves.iter() {
        among_siblings += squared_deviations(targets.iter().map(|&it| children.distance(it)));
        moves += targets.len();
    }
    let overall = squared_deviations(children.to_mate.iter().copied());
    (among_siblings / moves as f64 / (overall / children.to_mate.len() as f64)).sqrt()
}

fn squared_deviations(values: impl Iterator<Item = u8> + Clone) -> f64 {
    let values = values.map(f64::from);
    let mean = values.clone().collect::<Sample>().mean();
    values.map(|value| (value - mean) * (value - mean)).sum()
}
