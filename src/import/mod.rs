//! Results from run folders and from files of records, for one rating list.

mod files;
mod game;
mod judging;
mod pairing;
mod players;
mod repeats;
mod sheet;
mod variant;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use joust_core::archive::{BadRecords, Skipped};
use joust_core::erased::{GameKind, Rules};
use joust_core::text::normal_name;
use joust_core::{Invalid, Options, Place};

use self::files::Reader;
use self::game::{ImportedGame, Play};
use self::judging::Judging;
use self::pairing::LoneGame;
use self::players::Players;
use self::repeats::Hasher;
use self::variant::{Variant, Variants};
use crate::Registry;
use crate::config::largest_margin;
use crate::error::{Error, Result};
use crate::job::exported::Origin;
use crate::job::{EngineVersion, Entrant, GameResult, PairResult};
use crate::plan::{Measuring, Seating};
use crate::standings::Totals;
use crate::stats::VerdictRule;
use crate::store::Store;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// The fit takes memory and time by the square and the cube of this.
const MOST_PLAYERS: usize = 5000;

/// Results from any number of paths, and what did not go into them.
pub(crate) struct Import {
    pub(crate) totals: Totals,
    pub(crate) measuring: Measuring,
    pub(crate) rule: VerdictRule,
    /// Their game, if it is known and they have only one.
    pub(crate) game: Option<String>,
    pub(crate) rules: Option<Arc<dyn Rules>>,
    /// The ratings that their run holds fixed, if there is one path.
    pub(crate) given: Vec<(String, f64)>,
    pub(crate) skipped: Skipped,
    /// The records with no result, or without two different players.
    pub(crate) unfinished: usize,
    /// The games that are left out because their pair lacks its other game.
    pub(crate) halves: usize,
    /// The games that are left out because another run has them too.
    pub(crate) copies: usize,
    /// The paired games that count singly, because many of the same players' have no pair.
    pub(crate) unpaired: usize,
    /// The games of a duplicate game that count although no other table played them.
    pub(crate) uncompared: usize,
    /// For each name with several builds, what the later ones are called.
    pub(crate) later_builds: BTreeMap<String, Vec<String>>,
    pub(crate) first_doubt: Option<Invalid>,
}

impl Import {
    /// Rates builds that share a name apart, and refuses paths with different games.
    pub(crate) fn of(registry: &Registry, request: &Request) -> Result<Self> {
        let mut pool = Pool {
            request,
            registry,
            variants: Variants::new(registry, request),
            players: Players::default(),
            hasher: Hasher::default(),
            judging: Judging::default(),
            sources: 0,
            totals: Totals::default(),
            games: Vec::new(),
            unfinished: 0,
            copies: 0,
            runs_of_single_games: Vec::new(),
            runs: HashSet::new(),
            given: Vec::new(),
            rules: None,
        };
        let mut reader = Reader::new(registry, request.game.as_ref().map(|(kind, _)| *kind));
        reader.wants_margins = request.measuring.is_by_margin();
        let mut skipped = Skipped::new(request.bad_records);
        for (path, store) in open_runs(request.paths)? {
            match store {
                Some(store) => pool.read_run(store, path)?,
                None => pool.read_files(path, &mut reader, &mut skipped)?,
            }
            pool.check_size().map_err(|error| error.in_file(path))?;
        }
        pool.finish(skipped, reader.first_doubt)
    }
}

/// Each path, with its run if it has one. The runs take each other's places so that the oldest comes
/// first, since that is the order in which an engine's versions are numbered.
fn open_runs(paths: &[PathBuf]) -> Result<Vec<(&Path, Option<Store>)>> {
    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    let mut runs = Vec::new();
    for path in paths {
        if !seen.insert(path.canonicalize().map_err(|cause| Error::reading(path, cause))?) {
            let reason = "is named twice, which would count its games twice";
            return Err(Error::input(format!("{} {reason}", path.display())));
        }
        let is_store =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sqlite"));
        let store = match (is_store, path.is_dir()) {
            (true, _) => Some(Store::open(path)?),
            (_, true) => Store::find(path)?,
            _ => None,
        };
        sources.push(store.is_none().then_some(path.as_path()));
        if let Some(store) = store {
            // Launches are dated to the second.
            let begun = store.launches()?.into_iter().next().map(|launch| launch.started);
            runs.push(((begun, store.modified()), path.as_path(), store));
        }
    }
    runs.sort_by(|(one, ..), (other, ..)| one.cmp(other));
    let mut runs = runs.into_iter().map(|(_, path, store)| (path, Some(store)));
    let source = |file: Option<_>| file.map(|path| (path, None)).or_else(|| runs.next());
    Ok(sources.into_iter().filter_map(source).collect())
}

/// What to rate, and how.
pub(crate) struct Request<'a> {
    pub(crate) paths: &'a [PathBuf],
    /// The only game to take, with any settings that it must have.
    pub(crate) game: Option<(&'a GameKind, Options)>,
    /// Whether builds that share a name, and different games, are pooled.
    pub(crate) merge: bool,
    /// What the user says of the measure.
    pub(crate) measuring: Measuring,
    pub(crate) bad_records: BadRecords,
}

struct Pool<'a> {
    request: &'a Request<'a>,
    registry: &'a Registry,
    variants: Variants<'a>,
    players: Players,
    hasher: Hasher,
    judging: Judging,
    /// The paths so far with more than one game. Files of one game each are taken as one source.
    sources: u64,
    totals: Totals,
    /// These are paired at the end, since a pair's games may be in different files.
    games: Vec<LoneGame>,
    unfinished: usize,
    copies: usize,
    /// These are read last, since their games may be copies of those in pairs.
    runs_of_single_games: Vec<Store>,
    runs: HashSet<u64>,
    given: Vec<(String, f64)>,
    /// Those of the last run, whose game may be a program.
    rules: Option<Arc<dyn Rules>>,
}

impl Pool<'_> {
    fn players(&mut self, names: &[String; 2], mut origin: Origin) -> [usize; 2] {
        origin.builds.take_if(|_| self.request.merge);
        self.players.of_game(names, &origin)
    }

    fn check_size(&self) -> Result<(), Invalid> {
        match self.players.count() {
            ..=MOST_PLAYERS => Ok(()),
            _ => Err(Invalid::new(format!("the list is over the limit of {MOST_PLAYERS} players"))),
        }
    }

    fn read_run(&mut self, store: Store, path: &Path) -> Result<()> {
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
        let rules = definition.rules(self.registry);
        self.rules.clone_from(&rules);
        let game = rules.as_deref().map(Rules::info);
        self.judging
            .see_run(definition.measuring, store.history.verdict_rule(definition, store.counted));
        let is_alone = self.request.paths.len() == 1;
        for engine in store.rated_engines().filter(|_| store.counted > 0) {
            let build = (!self.request.merge)
                .then(|| EngineVersion::of(engine).build(&Options::default(), game));
            let number = self.players.number(&engine.name, build.as_ref(), None);
            self.totals.enter(if is_alone { &engine.name } else { self.players.name(number) });
        }
        if is_alone {
            self.given = store.given_ratings();
            return store.each_result(0..store.counted, |pair| {
                if !pair.names().iter().any(|name| store.history.is_withdrawn(name)) {
                    self.judging.see_pair(&pair);
                    self.totals.add(&pair);
                }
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
            let mut plays = Vec::new();
            for ((stored, origin), result) in games.into_iter().zip(&pair.games) {
                let (record, moves) =
                    (&stored.record, stored.record.moves.iter().map(|mv| &*mv.text));
                let play = Play::of(record.start.as_deref(), moves, record.opening_length)
                    .within(&origin, 0);
                let players = self.players(&record.players, origin);
                for (seat, &player) in result.seats.iter().zip(&players) {
                    pair.entrants[seat.entrant] = Entrant::plain(self.players.name(player));
                }
                plays.push((players[0], play));
            }
            if pair.entrants[0] == pair.entrants[1] {
                self.unfinished += pair.games.len();
            } else {
                self.add(pair, &mut plays);
            }
            Ok(())
        })
    }

    fn read_files(
        &mut self,
        path: &Path,
        reader: &mut Reader,
        skipped: &mut Skipped,
    ) -> Result<()> {
        let extensions = reader.extensions(path)?;
        let mut found: Vec<(Rc<Path>, Place, usize, LoneGame)> = Vec::new();
        skipped.read_files(path, &extensions, MAX_FILE_BYTES, |file, bytes, skip| {
            let file: Rc<Path> = file.into();
            reader.read(&file, bytes, &mut |game| {
                match game {
                    Ok((place, game)) => {
                        if let Some((variant, game)) = self.lone(game) {
                            found.push((Rc::clone(&file), place, variant, game));
                        }
                    }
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
                    self.games.push(game);
                }
                Err(error) => skipped.add(error.at(place).in_file(&file))?,
            }
        }
        Ok(admitted.into_iter().try_for_each(|variant| self.variants.admit(variant, path))?)
    }

    /// The game with the number of its variant, if it can be rated.
    fn lone(&mut self, game: ImportedGame) -> Option<(usize, LoneGame)> {
        let ImportedGame { margin, termination, round, seated_first, .. } = game;
        self.judging.see_game(self.sources, round, &game.origin);
        let is_named = game.players.iter().all(|name| !matches!(&*normal_name(name), "" | "?"));
        let (play, seats) = (game.play.within(&game.origin, self.sources), game.origin.seats);
        let players =
            game.score.filter(|_| is_named).map(|_| self.players(&game.players, game.origin));
        let Some((score, players)) =
            game.score.zip(players).filter(|(_, [first, second])| first != second)
        else {
            self.unfinished += 1;
            return None;
        };
        let variant = self.variants.number(game.variant);
        let duplicate = self.variants.duplicate_game(variant);
        let game = LoneGame {
            players,
            score,
            margin,
            termination,
            round,
            play,
            seats,
            seated_first,
            duplicate,
        };
        Some((variant, game))
    }

    /// Adds a pair with the play of each game, by the number of whoever had the first side.
    fn add(&mut self, mut pair: PairResult, plays: &mut [(usize, Play)]) {
        if self.hasher.is_copy(&pair, plays) {
            self.copies += pair.games.len();
            return;
        }
        self.hasher.mark(&mut pair, plays);
        self.judging.see_pair(&pair);
        self.totals.add(&pair);
    }

    fn add_sample(&mut self, first: LoneGame, second: Option<LoneGame>) {
        let mut entrants = first.players;
        entrants.rotate_left(usize::from(first.seats == Some(Seating::Second)));
        let games = || [first].into_iter().chain(second);
        let result = |LoneGame { players, score, margin, termination, .. }| GameResult {
            margin,
            termination,
            ..GameResult::of_two(if players == entrants { [0, 1] } else { [1, 0] }, score)
        };
        let named = entrants.map(|number| Entrant::plain(self.players.name(number)));
        let mut pair = PairResult::of_games(named.into(), games().map(result).collect());
        pair.has_unknown_sides = first.play.has_unknown_sides;
        if let Some(rules) = first.duplicate.map(|game| self.variants.rules(game)) {
            // In a team match, one team may declare at both tables.
            let sign =
                if second.is_some_and(|second| second.players == entrants) { -1.0 } else { 1.0 };
            pair.compare_tables(|[one, other]| rules.duplicate_margin([one, sign * other]));
        }
        self.add(pair, &mut games().map(|game| (game.players[0], game.play)).collect::<Vec<_>>());
    }

    fn finish(mut self, skipped: Skipped, first_doubt: Option<Invalid>) -> Result<Import> {
        let games = std::mem::take(&mut self.games);
        let samples = pairing::samples(&games);
        let sample = |&(first, second): &(usize, Option<usize>)| {
            (games[first], second.map(|second| games[second]))
        };
        let rated = || samples.games.iter().map(sample);
        let players: BTreeSet<usize> = rated().flat_map(|(first, _)| first.players).collect();
        let mut players = Vec::from_iter(players);
        self.players.sort(&mut players);
        for number in players {
            self.totals.enter(self.players.name(number));
        }
        let may_be_copy =
            |(first, second): &(LoneGame, Option<_>)| second.is_none() && first.play.luck.is_some();
        let in_order = rated().filter(|it| !may_be_copy(it)).chain(rated().filter(may_be_copy));
        in_order.for_each(|(first, second)| self.add_sample(first, second));
        for store in std::mem::take(&mut self.runs_of_single_games) {
            self.pool_run(&store)?;
            self.check_size()?;
        }
        let is_uncompared = |(first, second): &(LoneGame, Option<_>)| {
            first.duplicate.is_some() && first.seats.is_none() && second.is_none()
        };
        if let (Some(anchor), [_]) = (self.players.anchor, self.request.paths) {
            self.given.push((self.players.name(anchor).to_owned(), 0.0));
        }
        let game = self.variants.game();
        let rules =
            |game: &String| self.rules.or_else(|| self.registry.rules(game, &Options::default()));
        let rules = game.as_ref().and_then(rules);
        let of_game = rules.as_deref().and_then(|it| largest_margin(it, self.totals.duplicate));
        let is_one_match = self.request.paths.len() == 1 && self.totals.names().count() == 2;
        let measuring = self.judging.measuring(self.request.measuring, of_game)?;
        if measuring.is_by_margin() && self.totals.has_mixed_margins() {
            return Err(Error::input(
                "some margins are of two tables and others of one, which are in different units; \
                 rate them apart, or use --measure score",
            ));
        }
        Ok(Import {
            measuring,
            rule: self.judging.rule(is_one_match),
            rules,
            game,
            given: self.given,
            skipped,
            unfinished: self.unfinished,
            copies: self.copies,
            halves: samples.left_out,
            unpaired: samples.unpaired,
            uncompared: rated().filter(is_uncompared).count(),
            later_builds: self.players.later_builds,
            first_doubt,
            totals: self.totals,
        })
    }
}
