//! A duplicate game in which every challenger has the same side against one opponent.
//!
//! Wins then say more about the side than about the engines: in KRK nearly all of them mate. But
//! they had the same openings, so their margins can be compared.

use joust_core::erased::Rules;

use super::{Figures, RunKind, Standing};
use crate::plan::{Definition, Seating};

/// Orders the standings of such a run by margin, and gives its kind. Leaves any other alone.
pub(super) fn rank_by_margin(
    figures: &mut Figures,
    definition: &Definition,
    rules: &dyn Rules,
) -> Option<RunKind> {
    let (side, sign) = match definition.schedule.seats {
        Seating::First => (0, 1.0),
        Seating::Second => (1, -1.0),
        Seating::Swap | Seating::Alternate => return None,
    };
    let opponent = &figures.pairings.first()?.engines[1];
    let one_opponent = figures.pairings.iter().all(|pairing| &pairing.engines[1] == opponent);
    if !one_opponent || !definition.goal.has_fixed_pairings() {
        return None;
    }
    let margin = |standing: &Standing| {
        figures.pairings.iter().find(|pairing| pairing.engines[0] == standing.engine)?.margin
    };
    let merit =
        |standing: &Standing| Some(sign * rules.duplicate_margin([sign * margin(standing)?, 0.0])?);
    figures.standings.iter().find_map(merit)?;

    // Those whose mean is withheld come last.
    let faults =
        |standing: &Standing| (margin(standing).is_none(), standing.forfeits.values().sum::<u64>());
    let shortfall = |standing: &Standing| -merit(standing).unwrap_or(0.0);
    figures
        .standings
        .sort_by(|a, b| faults(a).cmp(&faults(b)).then(shortfall(a).total_cmp(&shortfall(b))));

    Some(RunKind::FixedSeats { side: rules.info().sides[side], opponent: opponent.clone() })
}
