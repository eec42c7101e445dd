//! `[referee]`.

use std::sync::Arc;

use joust_core::Tablebases;
use joust_core::erased::Rules;
use regex::Regex;

use super::node::Node;
use crate::error::Result;
use crate::plan::{Adjudication, Recording, Refereeing, TablebaseRule, defaults};
use crate::system::hash::short_hash;
use crate::system::time::parse_duration;

pub(super) fn read(
    root: &Node,
    rules: &dyn Rules,
) -> Result<(Refereeing, Option<Arc<dyn Tablebases>>)> {
    let rule = |key| root.get(key).map(|node| adjudication(node, rules)).transpose();
    let margin = root.text("referee.time_margin").and_then(|text| parse_duration(&text));
    let tablebases = root.get("referee.tablebases").map(|node| tablebases(node, rules));
    let (tablebases, tables) = tablebases.transpose()?.unzip();
    let refereeing = Refereeing {
        time_margin: margin.unwrap_or(defaults::TIME_MARGIN),
        move_limit: root.count("referee.move_limit").unwrap_or(defaults::MOVE_LIMIT),
        resign: rule("referee.resign")?,
        draw: rule("referee.draw")?,
        tablebases,
    };
    Ok((refereeing, tables))
}

fn adjudication(node: &Node, rules: &dyn Rules) -> Result<Adjudication> {
    let rule = Adjudication {
        score: node.require("score").map(|_| node.real("score"))?.unwrap_or_default(),
        moves: node.count("moves").unwrap_or(defaults::ADJUDICATION_MOVES),
        after: node.count("after").unwrap_or(defaults::ADJUDICATION_AFTER),
        two_sided: node.flag("two_sided").unwrap_or(defaults::ADJUDICATION_TWO_SIDED),
        after_move: node.count("after_move").unwrap_or_default(),
        reset: node.flag("reset").unwrap_or_default(),
        magnitude: node.flag("magnitude").unwrap_or_default(),
    };
    if rule.magnitude && (node.key != "resign" || !rule.two_sided) {
        return Err(node.refuse_at("magnitude", "`magnitude` applies only to a two-sided `resign`"));
    }
    match node.get("reset").or(node.get("after_move")) {
        Some(stray) if !rules.board(None).is_ok_and(|board| board.counters().is_some()) => {
            Err(not_for_this_game(stray, rules))
        }
        _ => Ok(rule),
    }
}

fn not_for_this_game(stray: &Node, rules: &dyn Rules) -> crate::error::Error {
    stray.key_location.refuse(format!("`{}` does not apply to {}", stray.key, rules.info().name))
}

fn tablebases(node: &Node, rules: &dyn Rules) -> Result<(TablebaseRule, Arc<dyn Tablebases>)> {
    let path = node.require("path")?;
    let folders: Vec<_> = std::env::split_paths(&path.string())
        .filter(|folder| !folder.as_os_str().is_empty())
        .map(|folder| path.location.source.folder.join(folder))
        .collect();
    let tables = rules.tablebases(&folders).map_err(|error| path.refuse(error))?;
    let pieces = node.count("pieces").map_or(u32::MAX, |pieces| pieces as u32);
    let used: Vec<_> = tables.tables().iter().filter(|(_, size)| *size <= pieces).collect();
    let Some(pieces) = used.iter().map(|(_, size)| *size).max() else {
        return Err(
            node.refuse_at("pieces", format!("none of these tables has {pieces} pieces or fewer"))
        );
    };
    let names: Vec<&str> = used.iter().map(|(name, _)| name.as_str()).collect();
    let results = node.text("results").unwrap_or_default();
    let rule = TablebaseRule {
        tables: format!("{} tables, {}", names.len(), short_hash(&names.join(" "), 8)),
        pieces,
        fifty_moves: node.flag("fifty_moves").unwrap_or(true),
        wins: results != "draws",
        draws: results != "wins",
    };
    Ok((rule, tables))
}

pub(super) fn recording(root: &Node, rules: &dyn Rules) -> Result<Recording> {
    let keys = ["referee.check_variations", "referee.record", "referee.record_lines"];
    if let Some(stray) = keys.iter().find_map(|key| root.get(key)).filter(|_| !rules.dialects().uci)
    {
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
