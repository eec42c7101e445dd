//! The games that a page embeds, each with the pictures that replay it.

use std::collections::BTreeMap;

use joust_core::FormatInfo;
use joust_core::erased::Rules;
use serde::Serialize;
use serde_json::{Value, json};

use super::frames;
use super::listing::{Listed, Listing};
use super::sample::{Adds, Sample};
use crate::error::Result;
use crate::job::PairResult;
use crate::report::export::{marked_players, marked_record, writable_formats};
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
    /// A sample of the run, in which the pairs in `wanted` are sure to be.
    pub(crate) fn of(
        store: &Store,
        rules: Option<&dyn Rules>,
        wanted: &[u64],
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
        let candidates = (wanted.iter().map(|&pair| (pair, usize::MAX)))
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
        let about = about(store, rules, json!({"first": wanted.first()}));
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
        let choices = json!({"engines": listing.engines(), "endings": listing.endings()});
        Self::new(&about(store, rules, choices), &[], "Every game is here.".to_owned())
    }

    fn new(about: &Value, games: &[String], statement: String) -> Self {
        Self { json: format!("[{about},[{}]]", games.join(",")).replace('<', "\\u003c"), statement }
    }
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
    record: String,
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
        if let Some(details) = &stored.details {
            frames::add_move_infos(&mut frames, &details.moves);
        }
        if let Some(own) = only {
            frames::keep_only_search_of(&own.seats, &mut frames, &mut record);
            record.reason.clone_from(&own.reason);
        }
        let loss = frames::total_loss(rules, &result.measures);
        frames::mark_losses(&mut frames, rules, &record, loss);
        let written =
            record_format(rules).and_then(|format| rules.write(format.name, &record).ok());
        let moves = || record.moves.iter().map(|mv| mv.text.as_str()).collect::<Vec<_>>().join(" ");
        let facts = Facts {
            listed: listing.listed(game),
            players: marked_players(&stored),
            reason: &record.reason,
            opening: record.opening_length,
            record: written.unwrap_or_else(moves),
        };
        serde_json::to_string(&(facts, frames)).map_err(|cause| store.damaged(cause))
    };
    let games = store.games_of(pair.number)?.into_iter();
    games.filter(|stored| only.is_none_or(|own| own.game == stored.game)).map(text).collect()
}
