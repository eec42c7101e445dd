//! `[referee]`.

use joust_core::erased::Rules;
use regex::Regex;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Adjudication, Recording, Refereeing, defaults};
use crate::system::time::parse_duration;

pub(super) fn read(root: &Node, rules: &dyn Rules) -> Result<Refereeing> {
    let rule = |key| root.get(key).map(|node| adjudication(node, rules)).transpose();
    let margin = root.text("referee.time_margin").and_then(|text| parse_duration(&text));
    Ok(Refereeing {
        time_margin: margin.unwrap_or(defaults::TIME_MARGIN),
        move_limit: root.count("referee.move_limit").unwrap_or(defaults::MOVE_LIMIT),
        illegal_retries: root.count("referee.illegal_retries").unwrap_or(0),
        resign: rule("referee.resign")?,
        draw: rule("referee.draw")?,
        tablebases: None,
    })
}

fn adjudication(node: &Node, rules: &dyn Rules) -> Result<Adjudication> {
    let rule = Adjudication {
        score: node.require_real("score")?,
        moves: node.count("moves").unwrap_or(defaults::ADJUDICATION_MOVES),
        after: node.count("after").unwrap_or(defaults::ADJUDICATION_AFTER),
        two_sided: node.flag("two_sided").unwrap_or(defaults::ADJUDICATION_TWO_SIDED),
        after_move: node.count("after_move").unwrap_or_default(),
        reset: node.is_true("reset"),
        magnitude: node.is_true("magnitude"),
    };
    if rule.magnitude && (node.key != "resign" || !rule.two_sided) {
        return Err(node.refuse_at("magnitude", "`magnitude` applies only to a two-sided `resign`"));
    }
    match node.first_of(&["reset", "after_move"]) {
        Some(stray) if !rules.board(None).is_ok_and(|board| board.counters().is_some()) => {
            Err(not_for_this_game(stray, rules))
        }
        _ => Ok(rule),
    }
}

fn not_for_this_game(stray: &Node, rules: &dyn Rules) -> crate::error::Error {
    stray.refuse_key(format!("`{}` does not apply to {}", stray.key, rules.info().name))
}

pub(super) fn recording(root: &Node, rules: &dyn Rules) -> Result<Recording> {
    let keys = ["referee.check_variations", "referee.record", "referee.record_lines"];
    let keeps_uci_output = rules.dialects().uci && rules.capabilities().annotated.is_some();
    if !keeps_uci_output && let Some(stray) = root.first_of(&keys) {
        return Err(not_for_this_game(stray, rules));
    }
    let figure = |node: &Node| serde_json::from_value(node.string().into()).ok();
    let mut figures: Vec<_> = root.each("referee.record").iter().filter_map(figure).collect();
    figures.sort();
    figures.dedup();
    let pattern = |node: &Node| Regex::new(&node.string()).map_err(|error| node.refuse(error));
    Ok(Recording {
        check: root.word("referee.check_variations").unwrap_or_default(),
        figures,
        lines: root.each("referee.record_lines").iter().map(pattern).collect::<Result<_>>()?,
    })
}
