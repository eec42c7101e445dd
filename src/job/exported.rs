//! A game as exports hold it.

use std::sync::Arc;

use joust_core::archive::Tags;
use joust_core::erased::GameInfo;
use joust_core::text::quoted;
use joust_core::{Invalid, Options, Termination};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{EngineVersion, Entrant};
use crate::plan::{Definition, Engine, Payoffs, Seating};
use crate::stats::{Criterion, VerdictRule};
use crate::system::hash::short_hash;

pub(super) const HASH_DIGITS: usize = 12;

/// One game of `--format jsonl`. Without `figures`, it is the same wherever and by whichever
/// builds it was played, so that two runs can be compared line by line.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExportedGame {
    pub(crate) pair: Option<u64>,
    pub(crate) game: u64,
    /// The name in each seat.
    pub(crate) players: Vec<String>,
    pub(crate) start: Option<String>,
    pub(crate) opening: Vec<String>,
    pub(crate) moves: Vec<String>,
    /// The first seat's, in a game of two.
    pub(crate) score: Option<f64>,
    /// The first seat's, head to head.
    pub(crate) margin: Option<f64>,
    /// Each seat's, where the game gives any. A seat that has left the game has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) points: Option<Vec<Option<f64>>>,
    /// Each seat's share of the other seats that it finished ahead of, unless head to head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scores: Option<Vec<f64>>,
    /// The kind of each seat's forfeit, unless head to head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) forfeited: Option<Vec<Option<Termination>>>,
    pub(crate) termination: Termination,
    pub(crate) reason: String,
    pub(crate) kind: Option<String>,
    pub(crate) seed: u64,
    #[serde(flatten)]
    pub(crate) origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) oracles: Option<Vec<bool>>,
    /// Each seat's options, in a tuning run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) options: Option<Vec<Options>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) figures: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) worker: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
}

/// What a game needs to take along from its run, to be rated as it was there. Lists go by seat.
/// Records from elsewhere have none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    pub(crate) settings: Options,
    /// The side of the pair's first entrant, head to head.
    pub(crate) seats: Option<Seating>,
    /// Whether a pair is evidence even if it repeats another move for move.
    pub(crate) repeats_count: Option<bool>,
    /// Tells engines with one name apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) builds: Option<Vec<String>>,
    /// A hash of what else shapes the play: the limits and the refereeing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conditions: Option<String>,
    /// How often a bot's revision had changed during the run, which has it play an opening anew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) revisions: Option<usize>,
    /// The engines' places in the tournament file, which break ties for the anchor. A round-robin
    /// that was never edited needs none, as its engines first play in that order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) order: Option<Vec<usize>>,
    /// The first seat of the run's anchor, where it plays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) anchor: Option<usize>,
    /// The rating that each seat's engine was given, in a run with known ratings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) given: Option<Vec<Option<f64>>>,
    /// The pair's round, unless the game is head to head. The pairs of a round share their luck.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) round: Option<u64>,
    /// The seats of entrants that a contest has withdrawn, where the others' results still count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) withdrawn: Option<Vec<usize>>,
    /// A hash of all that a rules program showed in the pair, which chance can change though the moves are the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) views: Option<String>,
    /// What it takes to call an engine stronger, if the run's games end with this pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) verdict_rule: Option<VerdictRule>,
    /// What the run compares engines by, where that was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) measure: Option<Criterion>,
    /// Head to head, the least and the largest margin that the rules allow, in a run that goes by
    /// margins. Otherwise the least and the most points of a seat, wherever they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) points_range: Option<[f64; 2]>,
    /// How the seats' points relate, unless the game is head to head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) payoffs: Option<Payoffs>,
    /// A hash of the pair's seed, which JSON lines have in full.
    #[serde(skip)]
    pub(crate) luck: Option<String>,
}

impl Origin {
    /// The names in [`Origin::tags`], which are also columns of the CSV.
    pub(crate) const TAGS: [&str; 17] = [
        "settings",
        "seats",
        "repeats",
        "builds",
        "conditions",
        "order",
        "anchor",
        "views",
        "revisions",
        "luck",
        "rule",
        "measure",
        "range",
        "payoffs",
        "given",
        "round",
        "withdrawn",
    ];

    /// The `luck` of a pair with this exported seed.
    pub(crate) fn luck_of(seed: u64) -> String {
        // The letter keeps a spreadsheet from taking it for a number.
        format!("h{}", short_hash(&seed.to_string(), HASH_DIGITS))
    }

    /// The settings, builds and conditions of a game with these in its seats.
    pub(crate) fn of(
        definition: &Definition,
        entrants: &[Entrant],
        versions: &[Arc<EngineVersion>],
        game: Option<&GameInfo>,
    ) -> Self {
        let players = definition.players;
        let seats = entrants.iter().zip(versions);
        let mut by_name = Vec::from_iter(seats.clone());
        by_name.sort_by_key(|(entrant, _)| &entrant.name);
        let limit = |Engine { limit, overtime, later_periods, .. }: &Engine| match overtime {
            Some(overtime) => json!([limit, overtime]),
            None if !later_periods.is_empty() => json!([limit, later_periods]),
            None => json!(limit),
        };
        let limits = Vec::from_iter(by_name.iter().map(|(_, version)| limit(&version.engine)));
        let conditions = json!([definition.referee, limits]);
        // A setting that is newer than the run was at its default.
        let settings = game.and_then(|game| definition.settings.resolve(&game.settings).ok());
        Self {
            settings: settings.unwrap_or_else(|| definition.settings.clone()),
            builds: Some(seats.map(|(it, version)| version.build(&it.options, game)).collect()),
            payoffs: (!players.is_head_to_head()).then_some(players.payoffs),
            measure: definition.measuring.measure,
            points_range: if players.is_head_to_head() {
                definition.measuring.largest_margin.map(|largest| [-largest, largest])
            } else {
                players.points_range
            },
            conditions: Some(short_hash(&conditions.to_string(), HASH_DIGITS)),
            ..Self::default()
        }
    }

    pub(crate) fn tags(&self) -> Tags {
        let values = [
            Some(options_text(&self.settings)).filter(|text| !text.is_empty()),
            self.seats.map(word),
            self.repeats_count.map(|count| if count { "count" } else { "once" }.to_owned()),
            self.builds.as_ref().map(|builds| builds.join(" ")),
            self.conditions.clone(),
            self.order.as_deref().map(list_text),
            self.anchor.map(|side| side.to_string()),
            self.views.clone(),
            self.revisions.map(|changes| changes.to_string()),
            self.luck.clone(),
            self.verdict_rule.map(word),
            self.measure.map(word),
            self.points_range.map(|range| list_text(&range[usize::from(range[0] == -range[1])..])),
            self.payoffs.map(word),
            self.given.as_deref().map(list_text),
            self.round.map(|round| round.to_string()),
            self.withdrawn.as_deref().map(list_text),
        ];
        let named = Self::TAGS.into_iter().zip(values);
        named.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    pub(crate) fn from_tags(tags: &Tags) -> Result<Self, Invalid> {
        Ok(Self {
            settings: parse_tag(tags, "settings", parse_options)?.unwrap_or_default(),
            seats: parse_tag(tags, "seats", from_word)?,
            repeats_count: parse_tag(tags, "repeats", |text| {
                ["count", "once"].contains(&text).then_some(text == "count")
            })?,
            builds: parse_tag(tags, "builds", |text| {
                Some(text.split(' ').map(str::to_owned).collect())
            })?,
            conditions: parse_tag(tags, "conditions", |text| Some(text.to_owned()))?,
            order: parse_tag(tags, "order", parse_list)?,
            given: parse_tag(tags, "given", parse_list)?,
            round: parse_tag(tags, "round", |text| text.parse().ok())?,
            withdrawn: parse_tag(tags, "withdrawn", parse_list)?,
            revisions: parse_tag(tags, "revisions", |text| text.parse().ok())?,
            luck: parse_tag(tags, "luck", |text| Some(text.to_owned()))?,
            views: parse_tag(tags, "views", |text| Some(text.to_owned()))?,
            anchor: parse_tag(tags, "anchor", |text| text.parse().ok())?,
            verdict_rule: parse_tag(tags, "rule", from_word)?,
            payoffs: parse_tag(tags, "payoffs", from_word)?,
            measure: parse_tag(tags, "measure", from_word)?,
            points_range: parse_tag(tags, "range", |text| match parse_list::<f64>(text)?[..] {
                [largest] => Some([-largest, largest]),
                [least, most] => Some([least, most]),
                _ => None,
            })?,
        })
    }
}

/// Numbers as JSON writes them, with spaces between them.
fn list_text(items: &[impl Serialize]) -> String {
    let text = |item| json!(item).to_string().trim_end_matches(".0").to_owned();
    Vec::from_iter(items.iter().map(text)).join(" ")
}

fn parse_list<T: DeserializeOwned>(text: &str) -> Option<Vec<T>> {
    text.split(' ').map(|item| serde_json::from_str(item).ok()).collect()
}

/// A variant of an enum as JSON names it.
fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

fn from_word<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_value(text.into()).ok()
}

/// The value of a tag, if it is there, whatever letter case it has been put in.
pub(crate) fn parse_tag<T>(
    tags: &Tags,
    name: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, Invalid> {
    let Some(text) = tags.get(name).map(|text| text.trim()).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let damaged = || Invalid::new(format!("`{name}` is {}, which no export writes", quoted(text)));
    parse(&text.to_lowercase()).map(Some).ok_or_else(damaged)
}

/// Text as [`Tags`] can hold it.
pub(crate) fn tag_text(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &CONTROLS.add(b'[').add(b']').add(b'\\').add(b';').add(b'"').add(b',').add(b'=').add(b'%');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) fn text_of_tag(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// `komi=7.5,size=9`.
fn options_text(options: &Options) -> String {
    let item = |(name, value): (&str, &joust_core::Value)| {
        format!("{}={}", tag_text(name), tag_text(&value.to_string()))
    };
    options.iter().map(item).collect::<Vec<_>>().join(",")
}

fn parse_options(text: &str) -> Option<Options> {
    let item = |item: &str| {
        let (name, value) = item.split_once('=')?;
        Some((text_of_tag(name), joust_core::Value::Text(text_of_tag(value))))
    };
    text.split(',').map(item).collect()
}
