//! Gathers the games of all sources, until each can be put with the others of its sample.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use joust_core::archive::Skipped;
use joust_core::erased::Rules;
use joust_core::text::normal_name;
use joust_core::{Invalid, Options, Place};

use super::files::Reader;
use super::game::{ImportedGame, Play, Round};
use super::jobs::{self, SeatedGame};
use super::pairing::{self, LoneGame};
use super::players::is_placeholder;
use super::samples::{Sample, Samples};
use super::variant::{Variant, Variants};
use super::{Import, Request};
use crate::Registry;
use crate::config::largest_margin;
use crate::error::{Error, Result};
use crate::job::exported::Origin;
use crate::job::{EngineVersion, Entrant, GameResult};
use crate::plan::{self, Measuring, Payoffs, Players, Seating};
use crate::store::Store;
use crate::system::words::counted;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// The fit takes memory and time by the square and the cube of this.
const MOST_PLAYERS: usize = 5000;

/// A finished game from a file.
enum Loose {
    HeadToHead(LoneGame),
    Seated(SeatedGame),
}

/// The seats of a game in words, which differ wherever two games cannot be in one list.
fn seats_in_words(seats: Players) -> String {
    let payoffs = match seats.payoffs {
        Payoffs::Own if seats.count > 1 => " with points of their own",
        Payoffs::Shared if seats.count > 1 => " with shared points",
        _ => "",
    };
    counted(seats.count, "seat") + payoffs
}

/// A game's result with these players, by seat, for its entrants.
fn with_players(mut result: GameResult, players: &[usize]) -> GameResult {
    result.seats.iter_mut().zip(players).for_each(|(seat, &player)| seat.entrant = player);
    result
}

pub(super) struct Pool<'a> {
    request: &'a Request<'a>,
    registry: &'a Registry,
    variants: Variants<'a>,
    samples: Samples,
    /// The seats of the first game, and its path.
    seats: Option<(Players, PathBuf)>,
    /// The paths so far with more than one game. Files of one game each are taken as one source.
    sources: u64,
    /// These are paired at the end, since a pair's games may be in different files.
    games: Vec<LoneGame>,
    seated: Vec<SeatedGame>,
    unfinished: usize,
    placeholders: BTreeSet<String>,
    /// These are read last, since their games may be copies of those in pairs.
    runs_of_single_games: Vec<Store>,
    runs: HashSet<u64>,
    given: Vec<(String, f64)>,
    /// Those of the last run, whose game may be a program.
    rules: Option<Arc<dyn Rules>>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(registry: &'a Registry, request: &'a Request<'a>) -> Self {
        Self {
            request,
            registry,
            variants: Variants::new(registry, request),
            samples: Samples::default(),
            seats: None,
            sources: 0,
            games: Vec::new(),
            seated: Vec::new(),
            unfinished: 0,
            placeholders: BTreeSet::new(),
            runs_of_single_games: Vec::new(),
            runs: HashSet::new(),
            given: Vec::new(),
            rules: None,
        }
    }

    fn players(&mut self, names: &[String], origin: &mut Origin) -> Vec<usize> {
        origin.builds.take_if(|_| self.request.merge);
        self.samples.players.of_game(names, origin)
    }

    /// Refuses games whose seats are not those of the games so far.
    fn admit_seats(&mut self, seats: Players, path: &Path) -> Result<(), Invalid> {
        let (first, source) = self.seats.get_or_insert_with(|| (seats, path.to_owned()));
        if (first.count, first.payoffs) == (seats.count, seats.payoffs) {
            return Ok(());
        }
        let [own, first] = [seats, *first].map(seats_in_words);
        let source = source.display();
        Err(Invalid::new(format!(
            "a game has {own}, but one in {source} has {first}; rate them apart"
        ))
        .in_file(path))
    }

    pub(super) fn check_size(&self) -> Result<(), Invalid> {
        match self.samples.players.count() {
            ..=MOST_PLAYERS => Ok(()),
            _ => Err(Invalid::new(format!("the list is over the limit of {MOST_PLAYERS} players"))),
        }
    }

    pub(super) fn read_run(&mut self, store: Store, path: &Path) -> Result<()> {
        let definition = &store.definition;
        if !self.runs.insert(store.id) {
            return Err(Error::input(format!(
                "{} is a copy of another run named here",
                path.display()
            )));
        }
        let variant =
            self.variants.number(Variant::new(Some(definition.game.clone()), &definition.settings));
        self.variants.admit(variant, path)?;
        self.admit_seats(definition.players, path)?;
        let rules = definition.rules(self.registry);
        self.rules.clone_from(&rules);
        let game = rules.as_deref().map(Rules::info);
        let rule = store.history.verdict_rule(definition, store.counted);
        self.samples.judging.see_run(definition.measuring, definition.players, rule);
        let is_alone = self.request.paths.len() == 1;
        for engine in store.rated_engines().filter(|_| store.counted > 0) {
            let build = (!self.request.merge)
                .then(|| EngineVersion::of(engine).build(&Options::default(), game));
            let number = self.samples.players.number(&engine.name, build.as_ref(), None);
            self.samples.totals.enter(if is_alone {
                &engine.name
            } else {
                self.samples.players.name(number)
            });
        }
        if is_alone {
            self.given = store.given_ratings();
            return store.each_result(0..store.counted, |mut pair| {
                pair.players.points_range = self.request.points_range.or(pair.players.points_range);
                self.samples.add_hashed(&pair, |name| !store.history.is_withdrawn(name));
                Ok(())
            });
        }
        if definition.schedule.seats == Seating::Swap {
            return self.pool_run(&store);
        }
        self.runs_of_single_games.push(store);
        Ok(())
    }

    /// Adds a run that is not the only source. Its stored hashes depend on the order of its engines,
    /// so they are taken anew.
    fn pool_run(&mut self, store: &Store) -> Result<()> {
        let rules = store.definition.rules(self.registry);
        let game = rules.as_deref().map(Rules::info);
        store.each_whole_pair(0..store.counted, game, |mut pair, games| {
            let mut seated = Vec::new();
            for ((stored, mut origin), result) in games.into_iter().zip(&pair.games) {
                let record = &stored.record;
                let moves = record.moves.iter().map(|mv| &*mv.text);
                let play = Play::of(record.start.as_deref(), moves, record.opening_length)
                    .within(&origin, 0);
                let names = Vec::from_iter(stored.seats.iter().map(|seat| seat.name.clone()));
                let players = self.players(&names, &mut origin);
                for (seat, &player) in result.seats.iter().zip(&players) {
                    pair.entrants[seat.entrant] = Entrant::plain(self.samples.players.name(player));
                }
                let result = with_players(result.clone(), &players);
                seated.push(SeatedGame::new(result, pair.players, &origin, play));
            }
            if !pair.players.is_head_to_head() {
                self.samples.add_job(seated, self.request.points_range);
            } else if pair.entrants[0] == pair.entrants[1] {
                self.unfinished += pair.games.len();
            } else {
                let plays = seated.iter().map(|game| (game.result.seats[0].entrant, game.play));
                self.samples.add(Sample { pair, plays: plays.collect(), withdrawn: Vec::new() });
            }
            Ok(())
        })
    }

    pub(super) fn read_files(
        &mut self,
        path: &Path,
        reader: &mut Reader,
        skipped: &mut Skipped,
    ) -> Result<()> {
        let extensions = reader.extensions(path)?;
        let mut found: Vec<(Rc<Path>, Place, usize, Loose)> = Vec::new();
        skipped.read_files(path, &extensions, MAX_FILE_BYTES, |file, bytes, skip| {
            let file: Rc<Path> = file.into();
            reader.read(&file, bytes, &mut |game| {
                match game {
                    Ok((place, game)) => match self.loose(game) {
                        Some((variant, game)) => {
                            found.push((Rc::clone(&file), place, variant, game))
                        }
                        None => self.unfinished += 1,
                    },
                    Err(error) => skip(error)?,
                }
                self.check_size()
            })
        })?;
        self.sources += u64::from(found.len() > 1);
        let Some(main) = self.variants.most_common(found.iter().map(|&(_, _, variant, _)| variant))
        else {
            return Ok(());
        };
        let mut admitted = BTreeSet::from([main]);
        for (file, place, variant, game) in found {
            match self.variants.check_record(variant, main) {
                Ok(()) => {
                    admitted.insert(variant);
                    self.keep(game, &file)?;
                }
                Err(error) => skipped.add(error.at(place).in_file(&file))?,
            }
        }
        Ok(admitted.into_iter().try_for_each(|variant| self.variants.admit(variant, path))?)
    }

    fn keep(&mut self, game: Loose, file: &Path) -> Result<(), Invalid> {
        match game {
            Loose::HeadToHead(game) => {
                self.games.push(game);
                self.admit_seats(Players::default(), file)
            }
            Loose::Seated(game) => {
                let seats = game.seats;
                self.seated.push(game);
                self.admit_seats(seats, file)
            }
        }
    }

    /// The game with the number of its variant, if it can be rated.
    fn loose(&mut self, mut game: ImportedGame) -> Option<(usize, Loose)> {
        self.samples.judging.see_game(self.sources, &game);
        // The engines of a run may have any name.
        let is_own = matches!(game.round, Some(Round::Pair(_)));
        let is_nobody =
            |name: &&String| matches!(name.trim(), "" | "?") || (!is_own && is_placeholder(name));
        if let Some(name) = game.players.iter().find(is_nobody) {
            self.placeholders.insert(normal_name(name));
            return None;
        }
        let score = game.score?;
        let play = game.play.within(&game.origin, self.sources);
        let players = self.players(&game.players, &mut game.origin);
        let ImportedGame { margin, termination, round, seated_first, by_seat, origin, .. } = game;
        let variant = self.variants.number(game.variant);
        let is_alone = players.iter().all(|&player| player == players[0]);
        if !game.seats.is_head_to_head() {
            let numbers = match round {
                Some(Round::Pair(pair)) => Some([pair, game.number]),
                _ if is_alone && game.seats.count > 1 => return None,
                _ => None,
            };
            let seated =
                SeatedGame::new(with_players(by_seat?, &players), game.seats, &origin, play);
            return Some((variant, Loose::Seated(SeatedGame { numbers, ..seated })));
        }
        let players: [usize; 2] = players.try_into().ok().filter(|_| !is_alone)?;
        let game = LoneGame {
            players,
            score,
            margin,
            points: [0, 1].map(|side| by_seat.as_ref()?.seats[side].points),
            termination,
            round,
            play,
            seats: origin.seats,
            seated_first,
            duplicate: self.variants.duplicate_game(variant),
        };
        Some((variant, Loose::HeadToHead(game)))
    }

    pub(super) fn finish(mut self, skipped: Skipped, doubts: Vec<Invalid>) -> Result<Import> {
        let games = std::mem::take(&mut self.games);
        let samples = pairing::samples(&games);
        let sample = |&(first, second): &(usize, Option<usize>)| {
            (games[first], second.map(|second| games[second]))
        };
        let rated = || samples.games.iter().map(sample);
        let seated = std::mem::take(&mut self.seated);
        let withdrawn =
            HashSet::<&usize>::from_iter(seated.iter().flat_map(|game| &game.withdrawn));
        let in_seats = seated.iter().flat_map(|game| &game.result.seats).map(|seat| seat.entrant);
        let players = rated().flat_map(|(first, _)| first.players).chain(in_seats);
        let players: BTreeSet<usize> = players.filter(|own| !withdrawn.contains(own)).collect();
        let mut players = Vec::from_iter(players);
        self.samples.players.sort(&mut players);
        for number in players {
            self.samples.totals.enter(self.samples.players.name(number));
        }
        for sample in jobs::samples(seated) {
            self.samples.add_job(sample, self.request.points_range);
        }
        let may_be_copy =
            |(first, second): &(LoneGame, Option<_>)| second.is_none() && first.play.luck.is_some();
        let in_order = rated().filter(|it| !may_be_copy(it)).chain(rated().filter(may_be_copy));
        in_order.for_each(|(first, second)| self.samples.add_of_two(first, second, &self.variants));
        for store in std::mem::take(&mut self.runs_of_single_games) {
            self.pool_run(&store)?;
            self.check_size()?;
        }
        self.samples.finish();
        let is_uncompared = |(first, second): &(LoneGame, Option<_>)| {
            first.duplicate.is_some() && first.seats.is_none() && second.is_none()
        };
        if self.request.paths.len() == 1 {
            self.given.extend(self.samples.players.given_ratings());
        }
        let game = self.variants.game();
        let rules =
            |game: &String| self.rules.or_else(|| self.registry.rules(game, &Options::default()));
        let rules = game.as_ref().and_then(rules);
        let of_game =
            rules.as_deref().and_then(|it| largest_margin(it, self.samples.totals.duplicate));
        let is_one_match =
            self.request.paths.len() == 1 && self.samples.totals.names().count() == 2;
        let seats = self.seats.map_or(Players::default(), |(seats, _)| seats);
        let largest_margin = match self.request.points_range {
            Some(range) if seats.is_head_to_head() => plan::largest_margin(range).ok(),
            points_range => Players { points_range, ..seats }.largest_margin(),
        };
        let asked = Measuring { measure: self.request.measure, largest_margin };
        let measuring = self.samples.judging.measuring(asked, of_game)?;
        if measuring.is_by_margin() && self.samples.totals.has_mixed_margins() {
            return Err(Error::input(
                "some margins are of two tables and others of one, which are in different units; \
                 rate them apart, or use --measure score",
            ));
        }
        Ok(Import {
            measuring,
            rule: self.samples.judging.rule(is_one_match),
            rules,
            game,
            given: self.given,
            skipped,
            unfinished: self.unfinished,
            placeholders: self.placeholders,
            copies: self.samples.copies,
            unmatched: self.samples.unmatched,
            halves: samples.left_out + self.samples.halves,
            unpaired: samples.unpaired,
            uncompared: rated().filter(is_uncompared).count(),
            later_builds: self.samples.players.later_builds,
            doubts,
            totals: self.samples.totals,
        })
    }
}
