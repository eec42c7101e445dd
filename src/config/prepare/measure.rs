//! `measure`: what engines are compared by.

use joust_core::erased::Rules;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Description, Measuring, Players, Seating};
use crate::stats::{Criterion, Model};

/// What the file asks for, or else what a rules `program` does.
pub(super) fn read(
    root: &Node,
    rules: &dyn Rules,
    program: Option<&Description>,
    players: Players,
    seats: Seating,
) -> Result<Measuring> {
    let measure = root.word("measure").or(program.and_then(|game| game.measure));
    let measure = measure.or(players.goes_by_points().then_some(Criterion::Margin));
    let is_by_margin = measure == Some(Criterion::Margin);
    let asking = ["measure", "tune.measure"];
    let asking = asking.into_iter().find(|key| root.word(key) == Some(Criterion::Margin));
    if !is_by_margin && asking.is_none() {
        return Ok(Measuring { measure, largest_margin: None });
    }
    // A rules program need not name the unit of its margins, so only its games show that it has none.
    if let Some(key) = asking.filter(|_| program.is_none() && rules.info().margin_unit.is_none()) {
        return Err(root.refuse_at(key, "this game has no margins"));
    }

    let way_out = "remove it, or set `measure = \"score\"`";
    if let Some(rule) = root.first_of(&["referee.resign", "referee.draw", "referee.tablebases"]) {
        let reason = "engines are compared by their margins, and an adjudicated game has none";
        return Err(rule.refuse_key(format!("{reason}; {way_out}")));
    }
    if root.word("sprt.model") == Some(Model::Logistic) {
        let reason = "a test of margins is in normalized Elo, so it has no logistic model";
        return Err(root.refuse_at("sprt.model", format!("{reason}; {way_out}")));
    }
    if let Some(anchors) = root.get("rating.anchors").filter(|_| is_by_margin) {
        let reason = "`anchors` gives ratings in Elo, but this list is of margins; use `anchor`";
        return Err(anchors.refuse_key(reason));
    }

    let largest_margin = match program {
        Some(_) => players.largest_margin(),
        None => largest_margin(rules, seats == Seating::Swap),
    };
    Ok(Measuring { measure, largest_margin })
}

/// That of one sample of a built-in game, which is a pair or a single game.
pub(crate) fn largest_margin(rules: &dyn Rules, is_pair: bool) -> Option<f64> {
    let capabilities = rules.capabilities();
    if is_pair && rules.duplicate_margin([0.0; 2]).is_some() {
        capabilities.largest_duplicate_margin
    } else {
        capabilities.largest_margin
    }
}
