//! A duplicate game in which every challenger has the same side against one opponent.
//!
//! Wins then say more about the side than about the engines: in KRK nearly all of them mate. But
//! they had the same openings, so their margins can be compared.

use super::Summary;
use super::ledger::Standing;
use super::prose::signed;
use crate::Registry;
use crate::plan::{Definition, Seats};

/// Orders the standings of such a run by margin, and gives its verdict. Leaves any other alone.
pub(super) fn rank_by_margin(
    summary: &mut Summary,
    definition: &Definition,
    registry: &Registry,
) -> Option<String> {
    let (side, sign) = match definition.schedule.seats {
        Seats::First => (0, 1.0),
        Seats::Second => (1, -1.0),
        Seats::Swap => return None,
    };
    let opponent = &summary.pairings.first()?.engines[1];
    let one_opponent = summary.pairings.iter().all(|it| &it.engines[1] == opponent);
    if !one_opponent || !definition.is_extensible() || definition.sprt.is_some() {
        return None;
    }
    let rules = registry.game(&definition.game).ok()?.configure(&definition.settings).ok()?;
    let margin = |standing: &Standing| {
        summary.pairings.iter().find(|it| it.engines[0] == standing.engine)?.margin
    };
    let merit =
        |standing: &Standing| Some(sign * rules.duplicate_margin([sign * margin(standing)?, 0.0])?);
    summary.standings.iter().find_map(merit)?;

    // A forfeited game has no margin, and must not improve its loser's mean.
    let faults = |it: &Standing| (margin(it).is_none(), it.forfeits.values().sum::<u64>());
    let shortfall = |it: &Standing| -merit(it).unwrap_or(0.0);
    summary
        .standings
        .sort_by(|a, b| faults(a).cmp(&faults(b)).then(shortfall(a).total_cmp(&shortfall(b))));

    let (best, side) = (&summary.standings[0], rules.info().sides[side]);
    let verdict = format!(
        "As {side} against {opponent}, {} {} a mean of {} {}.",
        best.engine,
        if summary.pairings.len() > 1 { "heads the list with" } else { "has" },
        signed(margin(best)),
        summary.margin_unit.unwrap_or("points"),
    );
    summary.notes = vec![format!(
        "Every challenger had {side} in the same openings, so the order is by fewest forfeits, \
         then by margin."
    )];
    summary.by_margin = true;
    Some(verdict)
}
