//! A model as it is stored, and as it is put into words.

use std::collections::BTreeMap;

use joust_core::{Invalid, Memory, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::observation::{Pace, Style};
use super::{Form, Model};
use crate::bots::recall;
use crate::features::{KINDS, Region, Situation};
use crate::network::Variable;

const FORMAT: u64 = 1;
/// Larger counts are no record of play, and would drown the prior in rounding.
const LARGEST_COUNT: f64 = 1e12;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: u64,
    games: u64,
    counts: BTreeMap<String, Vec<f64>>,
    chances: [[f64; KINDS]; Situation::ALL.len()],
    form: Form,
}

impl Model {
    pub(crate) fn to_memory(&self) -> Memory {
        let counts = self.network.counts().map(|(name, counts)| (name.to_owned(), counts.to_vec()));
        let Self { games, chances, form, .. } = *self;
        json!(Stored { format: FORMAT, games, counts: counts.collect(), chances, form })
    }

    pub(crate) fn from_memory(memory: &Memory) -> Result<Self, Invalid> {
        let Stored { games, counts, chances, form, .. } = recall(memory, "bayes", FORMAT)?;
        let damaged = |part: &str| Invalid::new(format!("the memory's table `{part}` is damaged"));
        let is_sound = |counts: &[f64]| counts.iter().all(|it| (0.0..=LARGEST_COUNT).contains(it));
        for (name, table) in [("chances", chances.as_flattened()), ("form", form.0.as_flattened())]
        {
            if !is_sound(table) {
                return Err(damaged(name));
            }
        }
        let mut model = Self { chances, form, games, ..Self::new() };
        for (name, table) in model.network.counts_mut() {
            let stored = counts.get(name).filter(|it| it.len() == table.len() && is_sound(it));
            table.copy_from_slice(stored.ok_or_else(|| damaged(name))?);
        }
        Ok(model)
    }
}

/// What the network says about the opponent that a memory describes. What was never seen is left
/// out, since the prior would pass for a finding.
pub(crate) fn beliefs(memory: &Memory) -> Result<Table, Invalid> {
    let model = Model::from_memory(memory)?;
    let nodes = model.nodes;
    let games =
        if model.games == 1 { "1 game".to_owned() } else { format!("{} games", model.games) };
    let mut table = Table::new(format!("After {games}"), &["trait", "belief", "probability"]);
    let mut add = |name: &str, belief: &str, probability: f64| {
        table.rows.push(vec![json!(name), json!(belief), json!((probability * 1e3).round() / 1e3)]);
    };
    let likeliest = |variable: Variable, names: [&'static str; 3]| {
        let states = names.into_iter().zip(model.infer::<3>(&[variable], &[]));
        states.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a variable has states")
    };
    for (name, variable, names) in [
        ("tendency", nodes.tendency, Style::NAMES),
        ("first move", nodes.first_move, Region::NAMES),
        ("time taken", nodes.time_taken, Pace::NAMES),
    ] {
        if model.network.has_seen(variable) {
            let (state, probability) = likeliest(variable, names);
            add(name, state, probability);
        }
    }
    for (name, situation, deed, variable) in [
        ("when it can win", Situation::BeforeWin, "wins", nodes.build),
        ("when under attack", Situation::UnderAttack, "blocks", nodes.block),
        ("when both can win", Situation::AttackedBeforeWin, "wins", nodes.build),
        ("when both can win", Situation::AttackedBeforeWin, "blocks", nodes.block),
        ("on an open board", Situation::Scarce, "threatens", nodes.build),
    ] {
        if model.chances[situation as usize].iter().any(|&count| count > 0.0) {
            let [_, yes] = model.infer(&[variable], &[(nodes.situation, situation as usize)]);
            add(name, deed, yes);
        }
    }
    Ok(table)
}
