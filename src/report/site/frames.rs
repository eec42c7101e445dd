//! A game as the frames that replay it.

use joust_core::erased::{Board, Rules};
use joust_core::{Effort, GameRecord, Measure, Opening, Picture, Piece, RecordedMove, Side, Turn};
use serde::Serialize;

use crate::job::{MoveInfo, Replay, Trace};
use crate::referee::Timer;
use crate::store::StoredGame;

/// Beyond this, a game is replayed with its first moves only.
const MOST_PLIES: usize = 2000;
/// A referee's replay is shown in place of a picture, if it is text and no longer than this.
const MOST_REPLAY_BYTES: usize = 256 << 10;
const CARDS_IN_A_TRICK: usize = 4;

/// At a place in a text, counted in characters: so many are removed, and these put in.
type Edit = (usize, usize, String);

/// A move with its figures, and the position after it. Head to head, scores are the first side's,
/// and otherwise the mover's own.
#[derive(Default, Serialize)]
pub(super) struct Frame {
    /// As players write it.
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    mv: Option<String>,
    /// As in `12.` or `12...`. A move that nobody chooses has none.
    #[serde(rename = "n", skip_serializing_if = "Option::is_none")]
    number: Option<String>,
    side: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    us: Option<u64>,
    /// The seconds on the mover's clock afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winrate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pv: Option<String>,
    /// What the move gave away, such as tricks in bridge.
    #[serde(skip_serializing_if = "Option::is_none")]
    lost: Option<f64>,
    /// The whole picture, or else the cells that differ from the last one.
    #[serde(skip_serializing_if = "Option::is_none")]
    picture: Option<Picture>,
    changes: Vec<(usize, Option<(usize, char)>)>,
    caption: String,
    /// What turns the text of the last position into this one's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<Edit>,
    /// A rules program's picture, where it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

/// What the frames so far have shown.
#[derive(Default)]
struct Shown {
    cells: Vec<Option<Piece>>,
    position: Vec<char>,
}

fn edits(old: &[char], new: &[char]) -> Vec<Edit> {
    /// Changes that are closer than this take less room as one edit.
    const GAP: usize = 10;
    let is_same = |(old, new): &(&char, &char)| old == new;
    if old.len() == new.len() {
        let changed: Vec<usize> = (0..new.len()).filter(|&at| old[at] != new[at]).collect();
        let runs = changed
            .chunk_by(|one, next| next - one < GAP)
            .map(|run| run[0]..run[run.len() - 1] + 1);
        return runs.map(|run| (run.start, run.len(), new[run].iter().collect())).collect();
    }
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    vec![(head, old.len() - head - tail, new[head..new.len() - tail].iter().collect())]
}

impl Frame {
    fn after(self, mv: &RecordedMove, side: usize, is_head_to_head: bool) -> Self {
        let RecordedMove { text, time, thought } = mv;
        let (score, mate) = thought.score_or_mate();
        let sign = if is_head_to_head && side == 1 { -1 } else { 1 };
        Self {
            mv: Some(text.clone()),
            side,
            us: time.map(|time| time.as_micros() as u64),
            depth: thought.depth,
            nodes: thought.nodes,
            score: score.map(|score| (sign as f64 * score * 100.0).round() / 100.0),
            mate: mate.map(|moves| sign * if moves == 0 { -1 } else { i64::from(moves) }),
            ..self
        }
    }

    /// Draws a board, given what was last shown, which it brings up to date.
    fn showing(board: &dyn Board, shown: &mut Shown) -> Self {
        let old = std::mem::replace(&mut shown.position, board.position().chars().collect());
        let frame = Self { edits: edits(&old, &shown.position), ..Self::default() };
        match board.picture() {
            Some(Picture::Grid(grid)) if grid.cells.len() == shown.cells.len() => {
                let changed = grid
                    .cells
                    .iter()
                    .enumerate()
                    .filter(|&(cell, piece)| shown.cells[cell] != *piece);
                let changes = changed
                    .map(|(cell, piece)| {
                        (cell, piece.map(|piece| (piece.side.index(), piece.symbol)))
                    })
                    .collect();
                shown.cells = grid.cells;
                Self { changes, caption: grid.caption, ..frame }
            }
            Some(picture) => {
                if let Picture::Grid(grid) = &picture {
                    shown.cells.clone_from(&grid.cells);
                }
                Self { picture: Some(picture), ..frame }
            }
            None => Self { caption: board.position(), ..frame },
        }
    }
}

pub(super) fn by_rules(rules: &dyn Rules, record: &GameRecord) -> Vec<Frame> {
    let Ok(mut board) = rules.board(record.start.as_deref()) else { return Vec::new() };
    let (mut shown, mut chosen) = (Shown::default(), 0);
    let mut frames = vec![Frame::showing(&*board, &mut shown)];
    let is_cards = matches!(frames[0].picture, Some(Picture::Cards(_)));
    for (index, mv) in record.moves.iter().take(MOST_PLIES).enumerate() {
        let Turn::Seat(seat) = board.turn() else { break };
        let side = rules.info().seats[seat];
        let number = match move_number(&*board, side) {
            Some(number) => Some(number),
            None if is_cards => Some(format!("{}.", index / CARDS_IN_A_TRICK + 1)),
            None if board.forced_move().is_some() => None,
            None => {
                chosen += 1;
                Some(format!("{chosen}."))
            }
        };
        let (written @ Some(_), Ok(_)) =
            (board.describe_move(&mv.text), board.play(&mv.text, Effort::Unknown))
        else {
            break;
        };
        let frame = Frame::showing(&*board, &mut shown).after(mv, side.index(), true);
        frames.push(Frame { mv: written, number, ..frame });
    }
    frames
}

pub(super) fn by_trace(
    Trace { seats, pictures, replay, .. }: Trace,
    record: &GameRecord,
    is_head_to_head: bool,
) -> Vec<Frame> {
    let replay = replay.map(|replay| match replay {
        Replay::Text(text) if text.len() <= MOST_REPLAY_BYTES => text,
        _ => "`joust export --split` writes out this game's replay.".to_owned(),
    });
    let mut pictures = pictures.into_iter().chain([replay]);
    let mut frame = |number| Frame { text: pictures.next().flatten(), number, ..Frame::default() };
    let mut frames = vec![frame(None)];
    let moves = (1..=MOST_PLIES).zip(record.moves.iter().zip(seats));
    frames.extend(moves.map(|(number, (mv, seat))| {
        frame(Some(format!("{number}."))).after(mv, seat, is_head_to_head)
    }));
    frames
}

/// Adds what the engines reported of each move beyond its score. The first frame is the start.
pub(super) fn add_move_infos(frames: &mut [Frame], infos: &[MoveInfo], rules: &dyn Rules) {
    let mut position: Vec<char> = Vec::new();
    for (ply, info) in (1..frames.len()).zip(infos) {
        for (at, removed, added) in &frames[ply - 1].edits {
            position.splice(*at..at + removed, added.chars());
        }
        frames[ply].winrate = info.winrate;
        frames[ply].pv =
            info.pv.as_ref().map(|moves| variation(rules, &String::from_iter(&position), moves));
    }
}

/// The number of the move that is due, as in `12.` or `12...`, in a game that counts its moves.
fn move_number(board: &dyn Board, side: Side) -> Option<String> {
    let dots = if side == Side::First { "." } else { "..." };
    Some(format!("{}{dots}", board.counters()?.move_number))
}

/// A line of moves from a position, as players write it. From a move that is refused on, it stays
/// as the engine gave it.
fn variation(rules: &dyn Rules, position: &str, moves: &[String]) -> String {
    let Ok(mut board) = rules.board(Some(position)) else { return moves.join(" ") };
    let mut words = Vec::new();
    for mv in moves {
        let Turn::Seat(seat) = board.turn() else { break };
        let side = rules.info().seats[seat];
        let number = move_number(&*board, side).filter(|_| side == Side::First || words.is_empty());
        let (Some(written), Ok(_)) = (board.describe_move(mv), board.play(mv, Effort::Unknown))
        else {
            break;
        };
        words.push(number.map_or(written.clone(), |number| format!("{number} {written}")));
    }
    [&words[..], &moves[words.len()..]].concat().join(" ")
}

/// Runs the referee's clocks over the game again, and gives each side's seconds at the start.
pub(super) fn add_clocks(frames: &mut [Frame], game: &StoredGame) -> Vec<Option<f64>> {
    // A worker that scales its times has had other clocks than the engines' own.
    if game.scale.is_some() {
        return Vec::new();
    }
    let mut timers = Vec::from_iter(game.versions.iter().map(|own| Timer::of(&own.engine)));
    let seconds = |timer: &Timer| Some(timer.reading()?.as_millis() as f64 / 1e3);
    let counts_book = game.versions.iter().any(|own| own.engine.counts_opening_moves());
    let at_start = timers.iter().map(seconds).collect();
    for (ply, (frame, mv)) in frames.iter_mut().skip(1).zip(&game.record.moves).enumerate() {
        let Some(timer) = timers.get_mut(frame.side) else { continue };
        match mv.time {
            Some(taken) => timer.charge(taken),
            None if ply < game.record.opening_length && counts_book => timer.count_move(),
            None => {}
        }
        frame.clock = seconds(timer);
    }
    at_start
}

/// Takes out what the other sides reported of their moves, and how long they took.
pub(super) fn keep_only_search_of(sides: &[usize], frames: &mut [Frame], record: &mut GameRecord) {
    for (index, mv) in record.moves.iter_mut().enumerate() {
        if frames.get(index + 1).is_none_or(|frame| !sides.contains(&frame.side)) {
            *mv = RecordedMove::bare(std::mem::take(&mut mv.text));
        }
    }
    for frame in frames.iter_mut().filter(|frame| !sides.contains(&frame.side)) {
        let Frame { mv, number, side, picture, changes, caption, edits, text, .. } =
            std::mem::take(frame);
        *frame =
            Frame { mv, number, side, picture, changes, caption, edits, text, ..Frame::default() };
    }
}

/// Adds up what the moves of a game gave away, by the measures that the game names for that.
pub(super) fn total_loss(rules: &dyn Rules, measures: &[Measure]) -> f64 {
    let names = rules.capabilities().loss_measures;
    let losses = measures.iter().filter(|measure| names.contains(&measure.name.as_str()));
    losses.map(|measure| measure.value).sum()
}

/// Marks the moves that gave away the `total` that was measured when the game was played.
pub(super) fn mark_losses(
    frames: &mut [Frame],
    rules: &dyn Rules,
    record: &GameRecord,
    total: f64,
) {
    let mut left = total;
    // From the end, as the first moves take by far the longest to judge.
    for ply in (record.opening_length + 1..frames.len()).rev() {
        if left <= 0.0 {
            return;
        }
        let moves = record.moves[..ply - 1].iter().map(|mv| mv.text.clone()).collect();
        let Ok(mut board) = rules.open(&Opening { start: record.start.clone(), moves }) else {
            return;
        };
        let lost = if ply == record.opening_length + 1 {
            left
        } else if board.legal_moves().len() > 1
            && board.play(&record.moves[ply - 1].text, Effort::Unknown).is_ok()
        {
            total_loss(rules, &board.measures(ply - 1))
        } else {
            0.0
        };
        frames[ply].lost = Some(lost).filter(|&lost| lost > 0.0);
        left -= lost;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn edits_turn_one_text_into_the_other(old in "[aé]{0,30}", new in "[aé]{0,30}") {
            let [mut text, new]: [Vec<char>; 2] = [old, new].map(|text| text.chars().collect());
            for (at, removed, added) in edits(&text, &new) {
                text.splice(at..at + removed, added.chars());
            }
            prop_assert_eq!(text, new);
        }
    }
}
