//! Results from run folders and from other tools' records, for one rating list.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::erased::{GameKind, Rules};
use joust_core::text::{quoted, read_file};
use joust_core::{Detail, GameRecord, Invalid, Options, Place, Seed};

use super::Totals;
use crate::Registry;
use crate::config::format_of;
use crate::error::{Error, Result};
use crate::job::{ExportedGame, GameResult, PairResult};
use crate::store::Store;

const MAX_FILE_BYTES: u64 = 4 << 30;
const MAX_LINE_BYTES: u64 = 16 << 20;
/// The fit takes memory and time by the square and the cube of this.
const MOST_PLAYERS: usize = 5000;

/// A game from a record, with hashes of its opening and of its moves where they are known.
struct LoneGame {
    players: [String; 2],
    result: GameResult,
    hashes: Option<[Seed; 2]>,
}

pub(crate) struct Import<'a> {
    registry: &'a Registry,
    pub(crate) totals: Totals,
    pub(crate) game: Option<String>,
    pub(crate) skipped: u64,
    rules: Option<Arc<dyn Rules>>,
    /// Games that wait for the other of their pair, by round and players.
    unpaired: BTreeMap<(String, [String; 2]), LoneGame>,
    seen: HashSet<PathBuf>,
    runs: HashSet<u64>,
}

impl<'a> Import<'a> {
    pub(crate) fn new(registry: &'a Registry, game: Option<&str>) -> Result<Self> {
        let game = game
            .map(|name| registry.game(name))
            .transpose()?
            .map(|kind| kind.info().name.to_owned());
        let (totals, unpaired, seen, runs) = Default::default();
        Ok(Self { registry, totals, game, skipped: 0, rules: None, unpaired, seen, runs })
    }

    pub(crate) fn read(&mut self, path: &Path) -> Result<()> {
        let unreadable = |cause| Error::reading(path, cause);
        if !self.seen.insert(path.canonicalize().map_err(unreadable)?) {
            return Err(Error::input(format!(
                "{} is named twice, which would count its games twice",
                path.display()
            )));
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if path.is_dir() || extension == "sqlite" {
            let store = Store::open(path)?;
            if !self.runs.insert(store.id) {
                return Err(Error::input(format!(
                    "{} is a copy of another run named here",
                    path.display()
                )));
            }
            self.settle_game(&store.definition.game).map_err(|error| error.in_file(path))?;
            store.each_result(0..store.counted, |pair| {
                self.totals.add(pair);
                Ok(())
            })?;
        } else {
            let read =
                if extension == "jsonl" { self.read_lines(path) } else { self.read_records(path) };
            read.map_err(|error| error.in_file(path))?;
            std::mem::take(&mut self.unpaired)
                .into_values()
                .for_each(|game| self.enter(game, None));
        }
        if self.totals.names().count() > MOST_PLAYERS {
            return Err(Error::input(format!(
                "with {}, the list is over the limit of {MOST_PLAYERS} players",
                path.display()
            )));
        }
        Ok(())
    }

    /// Ratings from different games do not belong on one list.
    fn settle_game(&mut self, name: &str) -> Result<(), Invalid> {
        let game = self.game.get_or_insert_with(|| name.to_owned());
        if game != name {
            return Err(Invalid::new(format!(
                "these games are of {}, and the others of {}",
                quoted(name),
                quoted(game)
            )));
        }
        if self.rules.is_none() {
            self.rules =
                self.registry.game(name).and_then(|kind| kind.configure(&Options::default())).ok();
        }
        Ok(())
    }

    fn read_records(&mut self, path: &Path) -> Result<(), Invalid> {
        let fits =
            |kind: &&GameKind| self.game.as_ref().is_none_or(|game| game == kind.info().name);
        // Of the games that share an extension, it belongs to the one that is exported so.
        let is_read_only = |&(kind, name): &(&GameKind, &str)| {
            !kind.info().formats.iter().any(|format| format.name == name && format.writable)
        };
        let readers = self
            .registry
            .games()
            .iter()
            .filter(fits)
            .filter_map(|kind| Some((kind, format_of(path, kind.info())?)));
        let (kind, format) = readers.min_by_key(is_read_only).ok_or_else(|| match &self.game {
            Some(game) => {
                Invalid::new(format!("its extension is neither jsonl nor that of a {game} format"))
            }
            None => {
                Invalid::new("its extension is not that of a known format; `joust list` shows them")
            }
        })?;
        self.settle_game(kind.info().name)?;
        let bytes = read_file(path, MAX_FILE_BYTES)?;
        kind.configure(&Options::default())?.read(
            format,
            &bytes,
            Detail::Results,
            &mut |_, record| {
                let GameRecord { event, round, players, score, margin, termination, .. } = record;
                // A pair's games share their round, or all of it up to a dot.
                let round = round
                    .split('.')
                    .next()
                    .filter(|round| round.starts_with(|c: char| c.is_ascii_digit()));
                let result = score.map(|score| GameResult {
                    score,
                    margin,
                    termination,
                    ..GameResult::default()
                });
                self.take(round.map(|round| format!("{event} {round}")), players, result, None);
                Ok(())
            },
        )
    }

    fn read_lines(&mut self, path: &Path) -> Result<(), Invalid> {
        let unreadable = |cause| Invalid::new(format!("cannot read the file: {cause}"));
        let (mut file, mut text) =
            (BufReader::new(File::open(path).map_err(unreadable)?), String::new());
        for place in (1..).map(Place::Line) {
            text.clear();
            if file
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_line(&mut text)
                .map_err(|cause| unreadable(cause).at(place))?
                == 0
            {
                break;
            }
            let text = text.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                self.read_line(text).map_err(|error| error.at(place))?;
            }
        }
        Ok(())
    }

    fn read_line(&mut self, text: &str) -> Result<(), Invalid> {
        let line = serde_json::from_str(text)
            .map_err(|cause| Invalid::new(format!("this is no exported game: {cause}")))?;
        let ExportedGame {
            pair,
            players,
            start,
            opening,
            moves,
            score,
            margin,
            termination,
            kind,
            ..
        } = line;
        if let Some(score) = score.filter(|score| ![0.0, 0.5, 1.0].contains(score)) {
            return Err(Invalid::new(format!("`score` must be 0, 0.5 or 1, not {score}")));
        }
        kind.map_or(Ok(()), |kind| self.settle_game(&kind))?;
        let hash =
            |seed: Seed, moves: &[String]| moves.iter().fold(seed, |seed, mv| seed.labelled(mv));
        let opening = hash(Seed(0).labelled(&start.unwrap_or_default()), &opening);
        let hashes = (!moves.is_empty()).then(|| [opening, hash(opening, &moves)]);
        let result =
            score.map(|score| GameResult { score, margin, termination, ..GameResult::default() });
        self.take(pair.map(|pair| pair.to_string()), players, result, hashes);
        Ok(())
    }

    fn take(
        &mut self,
        round: Option<String>,
        players: [String; 2],
        result: Option<GameResult>,
        hashes: Option<[Seed; 2]>,
    ) {
        let named =
            players[0] != players[1] && players.iter().all(|name| !matches!(name.trim(), "" | "?"));
        let Some(result) = result.filter(|_| named) else {
            self.skipped += 1;
            return;
        };
        let (reversed, game) =
            ([players[1].clone(), players[0].clone()], LoneGame { players, result, hashes });
        let Some(round) = round else { return self.enter(game, None) };
        if let Some(first) = self.unpaired.remove(&(round.clone(), reversed)) {
            self.enter(first, Some(game));
        } else if let Some(alone) = self.unpaired.insert((round, game.players.clone()), game) {
            self.enter(alone, None);
        }
    }

    fn enter(&mut self, first: LoneGame, second: Option<LoneGame>) {
        let later = second.as_ref().and_then(|game| game.hashes).map_or(0, |[_, play]| play.0);
        let games = [first.result]
            .into_iter()
            .chain(second.map(|game| GameResult { swapped: true, ..game.result }));
        let mut pair = PairResult {
            opening_hash: first.hashes.map_or(0, |[opening, _]| opening.0),
            play_hash: first.hashes.map(|[_, play]| play.numbered(later).0),
            ..PairResult::of_games(first.players, games.collect())
        };
        pair.compare_tables(|margins| self.rules.as_ref()?.duplicate_margin(margins));
        self.totals.add(pair);
    }
}
