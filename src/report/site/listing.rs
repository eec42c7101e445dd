//! The list of a run's games, small enough to be held and filtered in memory.

use std::collections::{BTreeSet, HashMap};

use joust_core::Termination;
use serde::Serialize;

use crate::job::PairResult;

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

/// What a list says of a game apart from its seats. Figures are the first side's, head to head.
#[derive(Clone, Copy, Serialize)]
struct Entry {
    pair: u64,
    game: u16,
    score: f32,
    margin: Option<f32>,
    termination: Termination,
    /// The pair's margin, in a duplicate game.
    lead: Option<f32>,
}

#[derive(Clone, Copy)]
struct ListedSeat {
    engine: u32,
    /// Whether it won, drew or lost, as 1, a half or 0. In a duplicate game that goes by the pair.
    result: f32,
    points: Option<f64>,
}

/// A game as the browser lists it. Each list has an entry for each seat.
#[derive(Serialize)]
pub(super) struct Listed<'a> {
    #[serde(flatten)]
    entry: Entry,
    engines: Vec<&'a str>,
    results: Vec<f32>,
    points: Vec<Option<f64>>,
}

/// Which games to list. The browser of a saved page filters by the same rules.
#[derive(Default)]
pub(super) struct Filter {
    pub(super) engine: Option<String>,
    pub(super) opponent: Option<String>,
    /// The result of the engine; else of whoever met the opponent; else of the first seat.
    pub(super) result: Option<f32>,
    pub(super) ending: Option<Termination>,
    pub(super) pair: Option<u64>,
}

/// The place in a list that a page of it is to include.
#[derive(Clone, Copy)]
pub(super) enum Around {
    Index(usize),
    Game(u64, u16),
}

#[derive(Serialize)]
pub(super) struct ListPage<'a> {
    total: usize,
    from: usize,
    games: Vec<Listed<'a>>,
}

#[derive(Default)]
pub(super) struct Listing {
    names: Names,
    games: Vec<Entry>,
    /// Those of each game in turn. Every game has equally many.
    seats: Vec<ListedSeat>,
}

impl Listing {
    pub(super) fn add(&mut self, pair: &PairResult) {
        let engines = pair.entrants.iter().map(|own| self.names.number(own.name.clone()));
        let engines = Vec::from_iter(engines);
        for (game, result) in (0..=u16::MAX).zip(&pair.games) {
            let sign = if result.seats[0].entrant == 0 { 1.0 } else { -1.0 };
            self.games.push(Entry {
                pair: pair.number,
                game,
                score: result.score() as f32,
                margin: result.margin.map(|margin| margin as f32),
                termination: result.termination,
                lead: pair.margin.filter(|_| pair.duplicate).map(|lead| (sign * lead) as f32),
            });
            for seat in &result.seats {
                let outcome = match seat.entrant {
                    _ if !pair.duplicate => result.outcome(seat),
                    0 => pair.score,
                    _ => 1.0 - pair.score,
                };
                let engine = engines[seat.entrant];
                self.seats.push(ListedSeat { engine, result: outcome as f32, points: seat.points });
            }
        }
    }

    fn seats_of(&self, game: usize) -> &[ListedSeat] {
        let count = self.seats.len() / self.games.len();
        &self.seats[game * count..][..count]
    }

    /// The game with this index in the list.
    pub(super) fn listed(&self, game: usize) -> Listed<'_> {
        let seats = self.seats_of(game).iter();
        Listed {
            entry: self.games[game],
            engines: seats.clone().map(|seat| &*self.names.names[seat.engine as usize]).collect(),
            results: seats.clone().map(|seat| seat.result).collect(),
            points: seats.map(|seat| seat.points).collect(),
        }
    }

    /// The games from a pair on.
    pub(super) fn since(&self, pair: u64) -> Vec<Listed<'_>> {
        let first = self.games.partition_point(|game| game.pair < pair);
        (first..self.games.len()).map(|game| self.listed(game)).collect()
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
        let fits = |&index: &usize| {
            let (game, seats) = (&self.games[index], self.seats_of(index));
            let fits_seat = |(own, seat): (usize, &ListedSeat)| {
                let mut others = seats.iter().enumerate().filter(|&(other, _)| other != own);
                engine.is_none_or(|engine| seat.engine == engine)
                    && opponent.is_none_or(|it| others.any(|(_, other)| other.engine == it))
                    && filter.result.is_none_or(|result| seat.result == result)
            };
            let asked = if engine.or(opponent).is_some() { seats } else { &seats[..1] };
            filter.pair.is_none_or(|pair| game.pair == pair)
                && filter.ending.is_none_or(|ending| game.termination == ending)
                && asked.iter().enumerate().any(fits_seat)
        };
        let found = Vec::from_iter((0..self.games.len()).filter(fits));
        let index = match around {
            Around::Index(index) => index.min(found.len().saturating_sub(1)),
            Around::Game(pair, game) => found
                .binary_search_by_key(&(pair, game), |&it| {
                    (self.games[it].pair, self.games[it].game)
                })
                .unwrap_or(0),
        };
        let from = index / PAGE * PAGE;
        let games = found[from..].iter().take(PAGE).map(|&game| self.listed(game)).collect();
        ListPage { total: found.len(), from, games }
    }
}
