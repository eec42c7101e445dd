//! The bots and options of a game that plays by this search. The bots differ only in their cuts.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use joust_core::{
    Bot, BotSpec, Briefing, Decision, Game, Invalid, OptionSpec, Options, Request, text,
};

use super::tree::Tree;
use super::{Calibration, CutCounts, Cuts, Finding, Search, Table};

const MAX_CALIBRATION_BYTES: u64 = 1 << 20;

/// What a game supplies to get its bots.
pub trait Engine: 'static {
    /// The game.
    type Game: Game;
    /// Trained weights.
    type Weights: Send + Sync;

    /// Whether [`decide`](Self::decide) uses [`Searcher::threads`], which gives the bots that option.
    const HAS_THREADS: bool = false;

    /// The weights in a file, or else the built-in ones.
    fn weights(file: Option<&Path>) -> Result<Arc<Self::Weights>, Invalid>;

    /// The one word by which a calibration knows these weights.
    fn name(weights: &Self::Weights) -> &str;

    /// The calibration of the built-in weights.
    fn calibration() -> Result<Arc<Calibration>, Invalid>;

    /// Chooses a move with a search from `searcher`, and has that [count its cuts](Searcher::count_cuts).
    fn decide(
        game: &Self::Game,
        weights: &Self::Weights,
        seen: &<Self::Game as Game>::View,
        searcher: &mut Searcher,
        request: &Request,
    ) -> Decision<<Self::Game as Game>::Move>;
}

/// What a bot keeps from one search to the next.
pub struct Searcher {
    cuts: Cuts,
    table: Table,
    cpu_time: bool,
    threads: usize,
    /// The cuts of the game so far.
    cut_counts: CutCounts,
}

impl Searcher {
    /// The threads that a search is to run on.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Adds a finished search's cuts to those of the game, which the standings show.
    pub fn count_cuts(&mut self, found: &Finding) {
        self.cut_counts += found.cuts;
    }

    /// A search with the bot's table, cuts and way of counting time.
    #[expect(private_bounds, reason = "games implement one of the two traits behind it")]
    pub fn search<'a, D: Tree>(&'a mut self, domain: D, request: &Request<'a>) -> Search<'a, D> {
        let search = Search::new(domain, &mut self.table, &self.cuts, request);
        if self.cpu_time { search.on_cpu_time() } else { search }
    }
}

struct Player<E: Engine> {
    game: E::Game,
    weights: Arc<E::Weights>,
    searcher: Searcher,
}

impl<E: Engine> Bot<E::Game> for Player<E> {
    fn new_game(&mut self, _: &Briefing) {
        self.searcher.table.clear();
        self.searcher.cut_counts = CutCounts::default();
    }

    fn counts(&self) -> Vec<(&'static str, u64)> {
        let CutCounts { tried, made } = self.searcher.cut_counts;
        if self.searcher.cuts.are_probable() {
            vec![("cuts tried", tried), ("cuts made", made)]
        } else {
            Vec::new()
        }
    }

    fn choose(
        &mut self,
        seen: &<E::Game as Game>::View,
        request: &Request,
    ) -> Decision<<E::Game as Game>::Move> {
        let request = request.or_limit(self.game.default_limit());
        E::decide(&self.game, &self.weights, seen, &mut self.searcher, &request)
    }
}

/// A bot with these cuts, and the options `table_mb`, `cpu_time` and `weights`.
pub fn searching<E: Engine>(
    name: &'static str,
    about: &'static str,
    cuts: impl Fn(&E::Weights, &Options) -> Result<Cuts, Invalid> + Send + Sync + 'static,
) -> BotSpec<E::Game> {
    BotSpec::new(name, about, move |game: &E::Game, options| {
        let weights = weights::<E>(options)?;
        let (cuts, table) = (cuts(&weights, options)?, table(options)?);
        let threads = if E::HAS_THREADS { count(options, "threads") as usize } else { 1 };
        let cpu_time = options.flag("cpu_time");
        let searcher =
            Searcher { cuts, table, cpu_time, threads, cut_counts: CutCounts::default() };
        Ok(Player::<E> { game: game.clone(), weights, searcher })
    })
    .options([
        table_option(16),
        OptionSpec::flag("cpu_time", false, "Count `move_time` in CPU time, for a busy machine"),
        weights_option(),
    ])
    .options(E::HAS_THREADS.then(|| {
        count_option("threads", 1, 1..=256, "Threads for one search; only 1 is reproducible")
    }))
}

/// As [`searching`], for cuts from a calibration, which the option `calibration` can name.
pub fn selective<E: Engine>(
    name: &'static str,
    about: &'static str,
    cuts: impl Fn(&Calibration, &Options) -> Result<Cuts, Invalid> + Send + Sync + 'static,
) -> BotSpec<E::Game> {
    searching::<E>(name, about, move |weights, options| {
        cuts(&*calibration::<E>(options, weights)?, options)
    })
    .options([calibration_option()])
}

/// The bot `probcut`, with these defaults for its threshold and its two depths.
pub fn probcut<E: Engine>(t: f64, shallow: u32, deep: u32) -> BotSpec<E::Game> {
    let about = "Buro's ProbCut: one shallow search predicts one deep one";
    selective::<E>("probcut", about, |calibration, options| {
        Cuts::probcut(calibration, options.real("t"), count(options, "s"), count(options, "d"))
    })
    .options([
        threshold("t", t, "The cut threshold, in standard deviations"),
        count_option("s", shallow, 0..=10, "The depth of the shallow search"),
        count_option("d", deep, 2..=30, "The height at which it stands in for the deep one"),
    ])
}

/// Multi-ProbCut's two thresholds in one game.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    defaults: [f64; 2],
    middle_game: u32,
    measure: &'static str,
}

impl Thresholds {
    /// Defaults for the opening and for the rest, which begins when the stage has fallen to
    /// `middle_game`. `measure` is what a stage counts, in the plural.
    pub const fn new(defaults: [f64; 2], middle_game: u32, measure: &'static str) -> Self {
        Self { defaults, middle_game, measure }
    }

    /// The options `t_opening` and `t_middle`.
    pub fn options(self) -> [OptionSpec; 2] {
        let help = format!("The cut threshold with over {} {}", self.middle_game, self.measure);
        [
            threshold("t_opening", self.defaults[0], &help),
            threshold("t_middle", self.defaults[1], "The cut threshold from then on"),
        ]
    }

    /// The cuts that those options ask for.
    pub fn cuts(self, calibration: &Calibration, options: &Options) -> Cuts {
        Cuts::multi(calibration, |stage| {
            options.real(if stage > self.middle_game { "t_opening" } else { "t_middle" })
        })
    }

    /// The bot `mpc`.
    pub fn bot<E: Engine>(self) -> BotSpec<E::Game> {
        let about = "Multi-ProbCut: cuts at every height, fitted by game stage";
        selective::<E>("mpc", about, move |fits, options| Ok(self.cuts(fits, options)))
            .options(self.options())
    }
}

fn threshold(name: &str, default: f64, help: &str) -> OptionSpec {
    OptionSpec::real(name, default, 0.0..=f64::INFINITY, help)
}

/// The option `weights`.
pub fn weights_option() -> OptionSpec {
    OptionSpec::file("weights", "Weights from `joust train`, in place of the built-in ones")
}

/// The weights that it names.
pub fn weights<E: Engine>(options: &Options) -> Result<Arc<E::Weights>, Invalid> {
    E::weights(options.file("weights"))
}

/// The option `table_mb`.
pub fn table_option(default: i64) -> OptionSpec {
    OptionSpec::integer("table_mb", default, 1..=65_536, "The transposition table's size in MiB")
}

/// A table of that size.
pub fn table(options: &Options) -> Result<Table, Invalid> {
    Table::new(usize::try_from(options.integer("table_mb") << 20).unwrap_or(usize::MAX))
}

/// The option `calibration`.
pub fn calibration_option() -> OptionSpec {
    OptionSpec::file("calibration", "Fits from `joust calibrate` for those weights")
}

/// The calibration that it names, which must have been made for these weights.
pub fn calibration<E: Engine>(
    options: &Options,
    weights: &E::Weights,
) -> Result<Arc<Calibration>, Invalid> {
    let fitting = |calibration: Arc<Calibration>, subject: &str| {
        if calibration.evaluation() == E::name(weights) {
            return Ok(calibration);
        }
        Err(Invalid::new(format!(
            "{subject} was made for the weights {}, not for `{}`; \
             run `joust calibrate {}` on these weights and pass its file as `calibration`",
            text::quoted(calibration.evaluation()),
            E::name(weights),
            E::Game::NAME
        )))
    };
    let Some(file) = options.file("calibration") else {
        return fitting(E::calibration()?, "the built-in calibration");
    };
    let bytes = text::read_file(file, MAX_CALIBRATION_BYTES)?;
    let read = || fitting(Arc::new(text::decode(&bytes)?.parse()?), "the calibration");
    read().map_err(|error| error.in_file(file))
}

/// An option that counts something.
pub fn count_option(
    name: &str,
    default: u32,
    range: RangeInclusive<u32>,
    help: &str,
) -> OptionSpec {
    OptionSpec::integer(name, default.into(), (*range.start()).into()..=(*range.end()).into(), help)
}

/// The value of a [`count_option`].
pub fn count(options: &Options, name: &str) -> u32 {
    options.integer(name) as u32
}
