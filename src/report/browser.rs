//! The games that a page embeds, each with the pictures that replay it.

use std::collections::BTreeMap;

use joust_core::erased::{Board, Rules};
use joust_core::{Effort, GameRecord, Picture, Piece, RecordedMove, Turn};
use serde::Serialize;
use serde_json::json;

use super::export::marked_players;
use crate::error::Result;
use crate::job::Trace;
use crate::standings::Figures;
use crate::store::Store;

const MOST_PAIRS: u64 = 256;
/// While a run goes on its page is written again and again, at the cost of its games.
const MOST_PAIRS_WHILE_RUNNING: usize = 16;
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
        rules: Option<&dyn Rules>,
        wanted: &[u64],
        figures: &Figures,
    ) -> Result<Option<Self>> {
        let (Some(rules), 1..) = (rules, store.counted) else { return Ok(None) };
        // In this order, the sample is evenly spread wherever the room runs out.
        let spread = (0..MOST_PAIRS)
            .map(|index| u64::from((index as u8).reverse_bits()) * store.counted / MOST_PAIRS);
        let (mut pairs, mut bytes) = (BTreeMap::new(), 0);
        let spread =
            spread.take(if figures.complete { usize::MAX } else { MOST_PAIRS_WHILE_RUNNING });
        let collapses = figures.run.collapses.iter().map(|collapse| &collapse.pair);
        let notable = collapses.chain(&figures.run.forfeited_pairs);
        for pair in wanted.iter().chain(notable).copied().chain(spread) {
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
                    "opening": opening_length,
                });
                let frames = match store.trace(game.pair, game.game)? {
                    Some(trace) => traced_frames(trace, &game.record),
                    None => frames(rules, &game.record),
                };
                let frames =
                    serde_json::to_string(&frames).map_err(|cause| store.damaged(cause))?;
                games.push(format!("[{listed},{frames}]"));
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

/// A move with its figures, and the position after it. Scores are the first side's.
#[derive(Default, Serialize)]
struct Frame<'a> {
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    mv: Option<&'a str>,
    side: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i64>,
    /// The whole picture, or else the cells that differ from the last one.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<Picture>,
    changes: Vec<(usize, Option<(usize, char)>)>,
    caption: String,
    /// A rules program's picture, where it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl<'a> Frame<'a> {
    fn after(self, RecordedMove { text, time, thought }: &'a RecordedMove, side: usize) -> Self {
        let (sign, (score, mate)) = ([1, -1][side], thought.score_or_mate());
        Self {
            mv: Some(text),
            side,
            us: time.map(|time| time.as_micros() as u64),
            depth: thought.depth,
            nodes: thought.nodes,
            score: score.map(|score| (sign as f64 * score * 100.0).round() / 100.0),
            mate: mate.map(|moves| sign * if moves == 0 { -1 } else { i64::from(moves) }),
            ..self
        }
    }

    /// Draws a board, given the cells that were last shown, which it brings up to date.
    fn showing(board: &dyn Board, shown: &mut Vec<Option<Piece>>) -> Self {
        match board.picture() {
            Some(Picture::Grid(grid)) if grid.cells.len() == shown.len() => {
                let changed =
                    grid.cells.iter().enumerate().filter(|&(cell, piece)| shown[cell] != *piece);
                let changes = changed
                    .map(|(cell, piece)| {
                        (cell, piece.map(|piece| (piece.side.index(), piece.symbol)))
                    })
                    .collect();
                *shown = grid.cells;
                Self { changes, caption: grid.caption, ..Self::default() }
            }
            Some(picture) => {
                if let Picture::Grid(grid) = &picture {
                    shown.clone_from(&grid.cells);
                }
                Self { picture: Some(picture), ..Self::default() }
            }
            None => Self { caption: board.position(), ..Self::default() },
        }
    }
}

fn frames<'a>(rules: &dyn Rules, record: &'a GameRecord) -> Vec<Frame<'a>> {
    let Ok(mut board) = rules.board(record.start.as_deref()) else { return Vec::new() };
    let mut shown = Vec::new();
    let mut frames = vec![Frame::showing(&*board, &mut shown)];
    for mv in record.moves.iter().take(MOST_PLIES) {
        let (Turn::Seat(seat), Ok(_)) = (board.turn(), board.play(&mv.text, Effort::Unknown))
        else {
            break;
        };
        frames
            .push(Frame::showing(&*board, &mut shown).after(mv, rules.info().seats[seat].index()));
    }
    frames
}

fn traced_frames(Trace { seats, pictures, .. }: Trace, record: &GameRecord) -> Vec<Frame<'_>> {
    let mut pictures = pictures.into_iter();
    let mut frame = || Frame { text: pictures.next().flatten(), ..Frame::default() };
    let mut frames = vec![frame()];
    let moves = record.moves.iter().zip(seats).take(MOST_PLIES);
    frames.extend(moves.map(|(mv, seat)| frame().after(mv, seat)));
    frames
}
