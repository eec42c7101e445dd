//! What game records teach: the moves played, and the areas at the end.

use joust_core::archive::{BadRecords, Skipped};
use joust_core::{Invalid, Observer, ToolCall};

use super::ownership;
use super::samples::{Lesson, each_move};
use crate::bits::{Bits, WIDE};
use crate::sgf;
use crate::state::State;
use crate::vertex::Vertex;

pub(super) struct Record {
    end: State,
    /// Whether each side's moves are learnt.
    teaches: [bool; 2],
    margin: Option<f64>,
}

pub(super) fn read(call: &ToolCall, observer: &dyn Observer) -> Result<Vec<Record>, Invalid> {
    let ignored = call.options.text("ignore_moves_of");
    let record = |game: &sgf::SgfGame| {
        let (heading, end) = (game.heading(), game.replay(game.own_rules()?, usize::MAX)?);
        let teaches = heading.players.map(|name| ignored.is_empty() || !name.starts_with(ignored));
        Ok(Record { end, teaches, margin: heading.margin })
    };
    let (mut records, mut skipped) =
        (Vec::new(), Skipped::new(BadRecords::from_options(&call.options)));
    for input in &call.inputs {
        skipped.read_files(input, sgf::EXTENSIONS, 1 << 30, |_, bytes, skip| {
            sgf::each_game(bytes, |game| {
                game.and_then(|game| record(&game).map_err(|error: Invalid| error.at(game.place)))
                    .map(|record| records.push(record))
                    .or_else(&mut *skip)
            })
        })?;
    }
    skipped.report(observer);
    Ok(records)
}

impl Record {
    pub(super) fn lesson(&self) -> Lesson {
        let mut choices = Vec::new();
        each_move(&self.end, |state, mv| {
            let taught = mv.vertex().filter(|_| self.teaches[state.now.mover.index()]);
            choices.push(taught.map(|vertex| (vertex, 1.0)).into_iter().collect());
        });
        let areas = self.margin.and_then(|margin| ownership::areas(&self.end, margin));
        let holdings = areas.map(|areas| {
            let held = |vertex| areas.map(|area| f32::from(area.has(Bits::<WIDE>::point(vertex))));
            Vertex::all(self.end.rules.size).map(|vertex| (vertex, held(vertex))).collect()
        });
        Lesson { end: self.end.clone(), choices, holdings: holdings.into_iter().collect() }
    }
}
