//! The list of a run's games, small enough to be held and filtered in memory.

use std::collections::{BTreeSet, HashMap};

use joust_core::Termination;
use serde::Serialize;

use crate::error::Result;
use crate::job::PairResult;
use crate::store::Store;

/// The games that are listed at once.
const PAGE: usize = 200;

/// Numbers for engines' names.
#[derive(Default)]
pub(super) struct Names {
    numbers: HashMap<String, u32>,
    names: Vec<String>,
}

impl Names {
    pub(crate) fn number(&mut self, name: String) -> u32 {
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        })
    }
}

/// A game as the browser lists it. Engines go by side, and figures are the first side's.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Listed<Name> {
    pair: u64,
    game: u8,
    engines: [Name; 2],
    score: f32,
    margin: Option<f32>,
    termination: Termination,
    /// What the game counts in the standings, which in a duplicate game is the pair's score.
    points: f32,
    /// The pair's margin, in a duplicate game.
    lead: Option<f32>,
}

impl<Name: Copy> Listed<Name> {
    /// The games of a pair whose entrants go by these names.
    pub(crate) fn of(pair: &PairResult, entrants: [Name; 2]) -> impl Iterator<Item = Self> {
        let games = (0..).zip(&pair.games).zip(pair.game_scores());
        games.map(move |((game, result), points)| {
            let (points, sign) =
                if result.seats[0].entrant == 0 { (points, 1.0) } else { (1.0 - points, -1.0) };
            Self {
                pair: pair.number,
                game,
                engines: [0, 1].map(|side| entrants[result.seats[side].entrant]),
                score: result.score() as f32,
                margin: result.margin.map(|margin| margin as f32),
                termination: result.termination,
                points: points as f32,
                lead: pair.margin.filter(|_| pair.duplicate).map(|lead| (sign * lead) as f32),
            }
        })
    }
}

/// Which games to list. The browser of a saved page filters by the same rules.
#[derive(Default)]
pub(super) struct Filter {
    pub(super) engine: Option<String>,
    pub(super) opponent: Option<String>,
    /// The points of the engine; else of whoever met the opponent; else of the first side.
    pub(super) points: Option<f32>,
    pub(super) ending: Option<Termination>,
    pub(super) pair: Option<u64>,
}

/// The place in a list that a page of it is to include.
#[derive(Clone, Copy)]
pub(super) enum Around {
    Index(usize),
    Game(u64, u8),
}

#[derive(Serialize)]
pub(super) struct ListPage<'a> {
    total: usize,
    from: usize,
    games: Vec<Listed<&'a str>>,
}

#[derive(Default)]
pub(super) struct Listing {
    names: Names,
    games: Vec<Listed<u32>>,
}

impl Listing {
    pub(crate) fn of(store: &Store) -> Result<Self> {
        let mut listing = Self::default();
        store.each_result(0..store.counted, |pair| {
            let entrants = pair.names().map(|name| listing.names.number(name.to_owned()));
            listing.games.extend(Listed::of(&pair, entrants));
            Ok(())
        })?;
        Ok(listing)
    }

    pub(crate) fn engines(&self) -> &[String] {
        &self.names.names
    }

    pub(super) fn endings(&self) -> BTreeSet<Termination> {
        let occurs =
            |ending: &Termination| self.games.iter().any(|game| game.termination == *ending);
        Termination::ALL.into_iter().filter(occurs).collect()
    }

    pub(crate) fn page(&self, filter: &Filter, around: Around) -> ListPage<'_> {
        let [engine, opponent] = [&filter.engine, &filter.opponent].map(|name| {
            name.as_ref().map(|name| self.names.numbers.get(name).copied().unwrap_or(u32::MAX))
        });
        let sides = if engine.or(opponent).is_some() { 0..2 } else { 0..1 };
        let fits = |game: &&Listed<u32>| {
            let fits_side = |side: usize| {
                engine.is_none_or(|engine| game.engines[side] == engine)
                    && opponent.is_none_or(|opponent| game.engines[1 - side] == opponent)
                    && filter
                        .points
                        .is_none_or(|points| [game.points, 1.0 - game.points][side] == points)
            };
            filter.pair.is_none_or(|pair| game.pair == pair)
                && filter.ending.is_none_or(|ending| game.termination == ending)
                && sides.clone().any(fits_side)
        };
        let found: Vec<&Listed<u32>> = self.games.iter().filter(fits).collect();
        let index = match around {
            Around::Index(index) => index.min(found.len().saturating_sub(1)),
            Around::Game(pair, game) => found
                .binary_search_by_key(&(pair, game), |listed| (listed.pair, listed.game))
                .unwrap_or(0),
        };
        let from = index / PAGE * PAGE;
        let named = |listed: &&Listed<u32>| {
            let Listed { pair, game, engines, score, margin, termination, points, lead } = **listed;
            let engines = engines.map(|number| self.names.names[number as usize].as_str());
            Listed { pair, game, engines, score, margin, termination, points, lead }
        };
        ListPage {
            total: found.len(),
            from,
            games: found[from..].iter().take(PAGE).map(named).collect(),
        }
    }
}
