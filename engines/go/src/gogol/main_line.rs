//! What `gogol-search` found, in the paper's terms.

use joust_core::Table;
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::choice::{Node, Thinker};
use super::explain::{aims, rounded};
use super::groups::Group;
use super::search::{Step, Verdict};
use crate::bits::WIDE;
use crate::state::State;
use crate::vertex::{colour_name, symbol};

const MOST_FIRST_MOVES: usize = 10;
/// A smaller change in a degree of life is not worth a mention.
const NOTABLE: f32 = 0.2;

pub(super) fn summary(verdict: &Verdict, mover: &str) -> String {
    let action = match verdict.resigns {
        true => "resigns".to_owned(),
        false => format!("chooses {}", verdict.chosen),
    };
    let (playouts, margin) = (verdict.playouts, verdict.margin.unwrap_or_default());
    format!(
        "gogol-search {action} after {playouts} playouts, whose mean margin for {mover} is {margin:.1}."
    )
}

pub(super) fn first_moves(verdict: &Verdict) -> Table {
    let columns = ["move", "visits", "by playouts", "by lives", "surprise"];
    let mut table = Table::new("The search's moves, with values from 0 to 1", &columns);
    let mut moves: Vec<&Step> = verdict.moves.iter().collect();
    moves.sort_by_key(|it| (it.mv != verdict.chosen, std::cmp::Reverse(it.visits)));
    for step in moves.into_iter().take(MOST_FIRST_MOVES) {
        table.rows.push(vec![
            json!(step.mv.to_string()),
            json!(step.visits),
            rounded(step.by_playouts as f32, 100.0),
            step.by_lives.map_or(Value::Null, |it| rounded(it as f32, 100.0)),
            rounded(step.surprise, 10.0),
        ]);
    }
    table
}

pub(super) fn table(state: &State, verdict: &Verdict, thinker: &mut Thinker<WIDE>) -> Table {
    let first = state.now.mover;
    let title = format!("The search's main line, with the evaluation for {}", colour_name(first));
    let mut table = Table::new(title, &["move", "visits", "evaluation", "aims", "degrees of life"]);
    let mut node = Node::of(state);
    let mut before = thinker.analyse(&node);
    for step in &verdict.line {
        let mover = node.mover;
        node = node.after(step.mv.vertex());
        let after = thinker.analyse(&node);
        let evaluation = after.evaluation(thinker.style);
        table.rows.push(vec![
            json!(format!("{} {}", symbol(Some(mover)), step.mv)),
            json!(step.visits),
            rounded(if node.mover == first { evaluation } else { -evaluation }, 10.0),
            json!(aims(&before, step.mv)),
            json!(changes(&before, &after)),
        ]);
        before = after;
    }
    table
}

/// The groups whose degree of life changed much, each named by a stone, since numbers shift.
fn changes(before: &Analysis<WIDE>, after: &Analysis<WIDE>) -> String {
    let describe = |old: &Group<WIDE>| {
        let heirs =
            after.groups.iter().filter(|it| it.side == old.side && it.stones.meets(old.stones));
        let now = match heirs.max_by_key(|it| (it.stones & old.stones).len()) {
            None => "captured".to_owned(),
            Some(new) if (new.degree - old.degree).abs() >= NOTABLE => format!("{:.2}", new.degree),
            Some(_) => return None,
        };
        let stone = old.stones.vertices().next()?;
        Some(format!("{} {stone} {:.2} to {now}", symbol(Some(old.side)), old.degree))
    };
    before.groups.iter().filter_map(describe).collect::<Vec<_>>().join(", ")
}
