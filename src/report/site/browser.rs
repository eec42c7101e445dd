//! The games that a page embeds, each with the pictures that replay it.

use std::collections::BTreeMap;
use std::ops::Range;

use joust_core::erased::Rules;
use joust_core::{FormatInfo, Picture};
use serde::Serialize;
use serde_json::{Value, json};

use super::frames;
use super::kept::{Kept, run_id};
use super::listing::{Listed, Listing};
use super::sample::{Adds, Sample};
use crate::error::Result;
use crate::job::{Cause, PairResult};
use crate::report::export::{Contents, Exporter, marked_players, marked_record, writable_formats};
use crate::standings::Figures;
use crate::store::{Store, StoredGame};

/// What a page has room for.
#[derive(Clone, Copy, Default)]
struct Room {
    pairs: usize,
    bytes: usize,
    /// Of games in which each card has to be judged by a solver.
    cards: usize,
}

const ROOM: Room = Room { pairs: 256, bytes: 5 << 20, cards: 3200 };
/// While a run goes on its page is written again and again, at the cost of its games.
const ROOM_WHILE_RUNNING: Room = Room { pairs: 16, bytes: 5 << 20, cards: 400 };
/// The first pair of a pairing may take the page to so many times its room.
const STRETCH: usize = 2;
/// An unfinished run shows so many of its last pairs.
const LATEST_PAIRS: u64 = 2;

pub(crate) struct Selection {
    /// Safe inside a `script` element.
    pub(super) json: String,
    /// Which games these are.
    pub(super) statement: String,
}

/// A game as an entrant may see it, which is without its rivals' search.
pub(crate) struct OwnGame {
    pub(crate) pair: u64,
    pub(crate) game: u64,
    pub(crate) seats: Vec<usize>,
    /// What to say of its end.
    pub(crate) reason: String,
}

impl Selection {
    /// A sample of the run, in which the `kept` pairs are sure to be.
    pub(crate) fn of(
        store: &Store,
        rules: Option<&dyn Rules>,
        mut kept: Kept,
        figures: &Figures,
    ) -> Result<Option<Self>> {
        let (Some(rules), 1..) = (rules, store.counted) else { return Ok(None) };
        // Such games have nothing to replay.
        if store.definition.caller_game.is_some() {
            return Ok(None);
        }
        let room = if figures.complete { ROOM } else { ROOM_WHILE_RUNNING };
        let sample = Sample::of(store, room.pairs)?;
        let (for_engines, rest) =
            sample.order.split_at(sample.order.partition_point(|&(adds, _)| adds == Adds::Engine));
        let stretched =
            |&(adds, pair): &(Adds, u64)| (pair, if adds <= Adds::Pairing { STRETCH } else { 1 });
        let collapses = figures.run.collapses.iter().map(|collapse| &collapse.pair);
        let notable = collapses.chain(&figures.run.forfeited_pairs).map(|&pair| (pair, STRETCH));
        let mut certain = [&kept.asked[..], &kept.sampled[..]].concat();
        let latest = if figures.complete { 0..0 } else { latest_pairs(store) };
        certain.extend(latest.clone());
        let candidates = (certain.iter().map(|&pair| (pair, usize::MAX)))
            .chain(for_engines.iter().map(stretched))
            .chain(notable)
            .chain(rest.iter().map(stretched));
        let (mut pairs, mut outcomes, mut used) = (BTreeMap::new(), Vec::new(), Room::default());
        for (pair, stretch) in candidates {
            let is_full =
                [(used.pairs, room.pairs), (used.bytes, room.bytes), (used.cards, room.cards)]
                    .into_iter()
                    .any(|(used, room)| used >= room.saturating_mul(stretch));
            if is_full || pairs.contains_key(&pair) {
                continue;
            }
            let result = result_of(store, pair)?;
            let games = embedded(store, rules, &result, None)?;
            let judged =
                result.games.iter().filter(|game| frames::total_loss(rules, &game.measures) > 0.0);
            used.cards += judged
                .flat_map(|game| &game.seats)
                .map(|seat| seat.usage.moves as usize)
                .sum::<usize>();
            used.bytes += games.iter().map(String::len).sum::<usize>();
            used.pairs += 1;
            outcomes
                .push((result.entrants.iter().map(|it| it.name.clone()).collect(), result.score));
            pairs.insert(pair, games);
        }
        if !figures.complete {
            // The latest pairs come and go, unless there is room to keep them.
            let has_room = pairs.len() as u64 == store.counted && pairs.len() <= room.pairs;
            let is_kept =
                |pair: &u64| has_room || !latest.contains(pair) || kept.sampled.contains(pair);
            kept.sampled = pairs.keys().copied().filter(is_kept).collect();
            kept.sampled.retain(|pair| !kept.asked.contains(pair));
        }
        let about = about(store, rules, json!({"kept": kept}));
        let games: Vec<String> = pairs.into_values().flatten().collect();
        Ok(Some(Self::new(
            &about,
            &games,
            sample.statement(outcomes, store.history.pairs_below(store.counted)),
        )))
    }

    /// These games, in this order.
    pub(crate) fn of_games(
        store: &Store,
        rules: &dyn Rules,
        wanted: &[OwnGame],
        statement: String,
    ) -> Result<Self> {
        let mut games = Vec::new();
        for own in wanted {
            games.extend(embedded(store, rules, &result_of(store, own.pair)?, Some(own))?);
        }
        Ok(Self::new(&about(store, rules, json!({})), &games, statement))
    }

    /// No games, for a page that asks its server for them.
    pub(super) fn served(store: &Store, rules: &dyn Rules, listing: &Listing) -> Self {
        let latest = listing.since(latest_pairs(store).start);
        let choices =
            json!({"engines": listing.engines(), "endings": listing.endings(), "latest": latest});
        Self::new(&about(store, rules, choices), &[], "Every game is here.".to_owned())
    }

    fn new(about: &Value, games: &[String], statement: String) -> Self {
        Self { json: format!("[{about},[{}]]", games.join(",")).replace('<', "\\u003c"), statement }
    }
}

fn latest_pairs(store: &Store) -> Range<u64> {
    store.counted.saturating_sub(LATEST_PAIRS)..store.counted
}

/// Adds what holds for every game to an object.
fn about(store: &Store, rules: &dyn Rules, mut about: Value) -> Value {
    let oracles = store.engines().filter(|engine| engine.is_oracle());
    about["oracles"] = oracles.map(|engine| engine.name.as_str()).collect();
    about["sides"] = json!(store.definition.seat_names(rules));
    about["headToHead"] = json!(store.definition.players.is_head_to_head());
    about["units"] = json!({
        "score": rules.score_scale().map(|scale| scale.unit),
        "margin": rules.info().margin_unit,
        "lead": rules.info().duplicate_unit,
    });
    about["format"] = json!(record_format(rules).map(|format| format.name));
    if let Some(scale) = rules.score_scale() {
        about["scale"] = json!({"level": scale.level, "largest": scale.largest});
    }
    if let Some(Picture::Grid(grid)) = rules.board(None).ok().and_then(|board| board.picture()) {
        about["style"] = json!(grid.style);
    }
    about
}

/// The format in which players pass a game around. One with a line for each game is often a book's.
fn record_format(rules: &dyn Rules) -> Option<&FormatInfo> {
    writable_formats(rules).min_by_key(|format| format.by_line)
}

fn result_of(store: &Store, pair: u64) -> Result<PairResult> {
    store.require_pair(pair)?;
    let mut found = PairResult::default();
    store.each_result(pair..pair + 1, |result| {
        found = result;
        Ok(())
    })?;
    Ok(found)
}

/// The games of a pair as a JSON array, in the form that a page embeds.
pub(super) fn pair_json(store: &Store, rules: &dyn Rules, pair: u64) -> Result<String> {
    Ok(format!("[{}]", embedded(store, rules, &result_of(store, pair)?, None)?.join(",")))
}

#[derive(Serialize)]
struct Facts<'a> {
    #[serde(flatten)]
    listed: Listed<'a>,
    players: Vec<String>,
    reason: &'a str,
    opening: usize,
    /// The stones that the players agreed to be dead.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    dead: &'a [String],
    /// Each side's seconds at the start, if it had a clock.
    clocks: Vec<Option<f64>>,
    /// Whether it has more moves than frames.
    cut: bool,
    record: String,
    run: String,
}

/// What `joust export` writes of each game of a pair, unless the format cannot hold it.
fn exports(store: &Store, rules: &dyn Rules, pair: u64) -> Option<BTreeMap<u64, String>> {
    let format = record_format(rules).map_or("jsonl", |format| format.name);
    let exporter = Exporter::new(store, Some(rules), format, Contents::Moves).ok()?;
    let mut texts = BTreeMap::new();
    let written = exporter.each_game(pair..pair + 1, |[_, game], bytes| {
        texts.insert(game, String::from_utf8_lossy(&bytes).into_owned());
        Ok(())
    });
    written.ok().map(|()| texts)
}

/// The facts and frames of a pair's games, or of `only` one of them, each as JSON.
fn embedded(
    store: &Store,
    rules: &dyn Rules,
    pair: &PairResult,
    only: Option<&OwnGame>,
) -> Result<Vec<String>> {
    let mut listing = Listing::default();
    listing.add(pair);
    // An export has the search of both sides, which an entrant may not see.
    let exports = if only.is_some() { None } else { exports(store, rules, pair.number) };
    let text = |stored: StoredGame| {
        let game = stored.game as usize;
        let Some(result) = pair.games.get(game) else {
            return Err(store.damaged_pair(pair.number, "it changed while it was read"));
        };
        let mut record = marked_record(&stored);
        let mut frames = match store.trace(stored.pair, stored.game)? {
            Some(mut trace) => {
                // A referee's replay may hold what a rival has printed.
                trace.replay.take_if(|_| only.is_some());
                frames::by_trace(trace, &record, pair.players.is_head_to_head())
            }
            None => frames::by_rules(rules, &record),
        };
        frames::add_move_infos(&mut frames, stored.move_infos(), rules);
        let clocks = frames::add_clocks(&mut frames, &stored);
        if let Some(own) = only {
            frames::keep_only_search_of(&own.seats, &mut frames, &mut record);
            record.reason.clone_from(&own.reason);
        }
        let loss = frames::total_loss(rules, &result.measures);
        frames::mark_losses(&mut frames, rules, &record, loss);
        let bare = || rules.write(record_format(rules)?.name, &record).ok();
        let written = exports.as_ref().and_then(|texts| texts.get(&stored.game).cloned());
        let moves = || record.moves.iter().map(|mv| mv.text.as_str()).collect::<Vec<_>>().join(" ");
        let facts = Facts {
            listed: listing.listed(game),
            players: marked_players(&stored),
            reason: &record.reason,
            opening: record.opening_length,
            dead: match &stored.cause {
                Cause::Agreement(stones) => stones,
                _ => &[],
            },
            clocks,
            cut: frames.len() <= record.moves.len(),
            record: written.or_else(bare).unwrap_or_else(moves),
            run: run_id(store),
        };
        serde_json::to_string(&(facts, frames)).map_err(|cause| store.damaged(cause))
    };
    let games = store.games_of(pair.number)?.into_iter();
    games.filter(|stored| only.is_none_or(|own| own.game == stored.game)).map(text).collect()
}
