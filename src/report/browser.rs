//! The games that a page embeds, each with the pictures that replay it.

use std::collections::BTreeMap;

use joust_core::erased::Rules;
use joust_core::{Effort, GameRecord, Picture, Score, Side, Turn};
use serde_json::{Value, json};

use super::export::marked_players;
use crate::Registry;
use crate::error::Result;
use crate::store::Store;

const MOST_PAIRS: u64 = 256;
const MOST_BYTES: usize = 5 << 20;
/// Beyond this, a game is listed with its first moves only.
const MOST_PLIES: usize = 2000;

pub(super) struct Selection {
    /// Safe inside a `script` element.
    pub(super) json: String,
    /// Which games these are.
    pub(super) statement: String,
}

impl Selection {
    pub(super) fn of(
        store: &Store,
        registry: &Registry,
        wanted: &[u64],
        forfeited: &[u64],
    ) -> Result<Option<Self>> {
        let definition = &store.definition;
        let rules =
            registry.game(&definition.game).and_then(|kind| kind.configure(&definition.settings));
        let (Ok(rules), 1..) = (rules, store.counted) else { return Ok(None) };
        // In this order, the sample is evenly spread wherever the room runs out.
        let spread = (0..MOST_PAIRS)
            .map(|index| u64::from((index as u8).reverse_bits()) * store.counted / MOST_PAIRS);
        let (mut pairs, mut bytes) = (BTreeMap::new(), 0);
        for pair in wanted.iter().chain(forfeited).copied().chain(spread) {
            if pairs.contains_key(&pair) || (bytes > MOST_BYTES && !wanted.contains(&pair)) {
                continue;
            }
            let mut games = Vec::new();
            store.each_game(pair..pair + 1, |game| {
                let GameRecord { score, margin, termination, reason, opening_length, .. } =
                    &game.record;
                let listed = json!({
                    "pair": game.pair, "game": game.game, "players": marked_players(store, &game),
                    "score": score, "margin": margin, "termination": termination, "reason": reason,
                    "opening": opening_length, "frames": frames(&*rules, &game.record),
                });
                games.push(listed.to_string());
                Ok(())
            })?;
            bytes += games.iter().map(String::len).sum::<usize>();
            pairs.insert(pair, games);
        }
        let statement = match (pairs.len() as u64, store.counted) {
            (shown, all) if shown == all => "Every game is here.".to_owned(),
            (shown, all) => format!(
                "{shown} of the {all} pairs are here: the first ones with a forfeit, and a sample spread evenly over the run. \
                 To add pair N, run: joust report DIR --pair N"
            ),
        };
        let about = json!({"sides": rules.info().sides, "first": wanted.first()});
        let games = pairs.into_values().flatten().collect::<Vec<_>>().join(",");
        Ok(Some(Self { json: format!("[{about},[{games}]]").replace('<', "\\u003c"), statement }))
    }
}

/// The start, and then each move with its figures and what it changed. Scores are the first side's.
fn frames(rules: &dyn Rules, record: &GameRecord) -> Vec<Value> {
    let Ok(mut board) = rules.board(record.start.as_deref()) else { return Vec::new() };
    let mut shown = board.picture();
    let mut frames = vec![drawing(None, shown.as_ref(), || board.position())];
    for mv in record.moves.iter().take(MOST_PLIES) {
        let (Turn::Seat(seat), Ok(_)) = (board.turn(), board.play(&mv.text, Effort::Unknown))
        else {
            break;
        };
        let (side, before) =
            (rules.info().seats[seat], std::mem::replace(&mut shown, board.picture()));
        let sign = if side == Side::First { 1 } else { -1 };
        let mut frame = drawing(before.as_ref(), shown.as_ref(), || board.position());
        let figures = [
            ("move", json!(mv.text)),
            ("side", json!(side.index())),
            ("ms", json!(mv.time.map(|time| time.as_micros() as f64 / 1e3))),
            ("depth", json!(mv.thought.depth)),
            ("nodes", json!(mv.thought.nodes)),
            match mv.thought.score {
                Some(Score::Value(value)) => {
                    ("score", json!((f64::from(sign) * value * 100.0).round() / 100.0))
                }
                Some(Score::Mate(moves)) => (
                    "mate",
                    json!(i64::from(sign) * i64::from(if moves == 0 { -1 } else { moves })),
                ),
                None => ("score", Value::Null),
            },
        ];
        figures
            .into_iter()
            .filter(|(_, figure)| !figure.is_null())
            .for_each(|(key, figure)| frame[key] = figure);
        frames.push(frame);
    }
    frames
}

fn drawing(
    before: Option<&Picture>,
    after: Option<&Picture>,
    position: impl Fn() -> String,
) -> Value {
    match (before, after) {
        (Some(Picture::Grid(before)), Some(Picture::Grid(after))) => {
            let changed = before
                .cells
                .iter()
                .zip(&after.cells)
                .enumerate()
                .filter(|(_, (old, new))| old != new);
            let changes = changed.map(|(cell, (_, new))| {
                new.map_or(json!([cell]), |it| json!([cell, it.side.index(), it.symbol]))
            });
            json!({"changes": changes.collect::<Vec<_>>(), "caption": after.caption})
        }
        (_, Some(picture)) => json!({"picture": picture}),
        (_, None) => json!({"picture": {"kind": "text", "caption": position()}}),
    }
}
