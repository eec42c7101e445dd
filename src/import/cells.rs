//! What every kind of table has in its cells.

use csv::StringRecord;
use joust_core::Invalid;
use joust_core::archive::Tags;
use joust_core::archive::table::plain;

use super::game::termination_named;
use crate::job::exported::{ExportedGame, Origin, parse_tag};

/// The columns of an export that are read, beside [`Origin::TAGS`].
const OTHERS: [&str; 10] = [
    "pair",
    "game",
    "margin",
    "termination",
    "reason",
    "start",
    "opening",
    "moves",
    "kind",
    "event",
];

/// The columns that a table has beside its players and its results.
pub(super) struct Extras(Vec<(&'static str, usize)>);

impl Extras {
    pub(super) fn of(headings: &StringRecord) -> Self {
        let names = Vec::from_iter(headings.iter().map(plain));
        let column = |name| Some((name, names.iter().position(|own| own == name)?));
        Self(OTHERS.into_iter().chain(Origin::TAGS).filter_map(column).collect())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| *own == name)
    }

    /// Whether the table is one that joust wrote. In others, such columns as `Opening` mean other things.
    pub(super) fn is_export(&self) -> bool {
        self.has("pair") && self.has("moves")
    }

    pub(super) fn cells(&self, row: &StringRecord) -> Tags {
        let cell = |&(name, index): &(&str, usize)| {
            Some((name.to_owned(), without_guard(row.get(index)?).to_owned()))
        };
        self.0.iter().filter_map(cell).filter(|(_, cell)| !cell.is_empty()).collect()
    }

    /// Fills in all that an export has of a game, but for its players and its result.
    pub(super) fn read_exported(
        &self,
        row: &StringRecord,
        game: &mut ExportedGame,
    ) -> Result<(), Invalid> {
        let mut cells = self.cells(row);
        let whole = |text: &str| text.trim_end_matches(".0").parse().ok();
        game.pair = parse_tag(&cells, "pair", whole)?;
        game.game = parse_tag(&cells, "game", whole)?.unwrap_or(0);
        game.margin = parse_tag(&cells, "margin", number)?;
        game.termination = parse_tag(&cells, "termination", termination_named)?.unwrap_or_default();
        game.origin = Origin::from_tags(&cells)?;
        let mut words = |name| {
            let cell = cells.remove(name).unwrap_or_default();
            cell.split_whitespace().map(str::to_owned).collect()
        };
        game.opening = words("opening");
        game.moves = words("moves");
        game.start = cells.remove("start");
        game.kind = cells.remove("kind");
        game.reason = cells.remove("reason").unwrap_or_default();
        Ok(())
    }
}

/// The score that a word in lower case stands for.
pub(super) fn outcome(word: &str) -> Option<f64> {
    match word {
        "win" | "won" | "w" | "+/-" | "+:-" => Some(1.0),
        "draw" | "drawn" | "d" | "tie" | "t" | "jigo" | "=" => Some(0.5),
        "loss" | "lost" | "lose" | "l" | "-/+" | "-:+" => Some(0.0),
        _ => None,
    }
}

/// Without the apostrophe that keeps a spreadsheet from running a cell as a formula.
pub(super) fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@']))
        .unwrap_or(cell)
}

pub(super) fn number(text: &str) -> Option<f64> {
    match text.trim() {
        "½" | "1/2" => Some(0.5),
        text => {
            let text = text.replace(',', ".").replace('−', "-");
            text.parse().ok().filter(|number: &f64| number.is_finite())
        }
    }
}
