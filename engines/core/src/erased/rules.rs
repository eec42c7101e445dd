//! [`Rules`] for any typed game.

use std::path::PathBuf;
use std::sync::Arc;

use super::{AnyBot, Board, GameInfo, Rules, board, written};
use crate::archive::{Annotations, EntrySink, Reading, Tags};
use crate::bot::Instance;
use crate::openings::OpeningGenerator;
use crate::text::unknown;
use crate::{
    Capabilities, Decision, Dialects, Game, GameRecord, Invalid, Limit, Opening, Options, Package,
    Request, Seed, Tablebases, gtp,
};

pub(super) struct Typed<G: Game> {
    pub(super) game: G,
    pub(super) info: Arc<GameInfo>,
    pub(super) package: Arc<Package<G>>,
}

impl<G: Game> Rules for Typed<G> {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn board(&self, start: Option<&str>) -> Result<Box<dyn Board + '_>, Invalid> {
        Ok(Box::new(board::Typed::new(&self.game, self.game.start(start)?)))
    }

    fn bot(&self, name: &str, options: &Options) -> Result<AnyBot, Invalid> {
        let info = self.info.bot(name)?;
        let spec = self.package.bots.iter().find(|spec| spec.info.name == info.name);
        let build = &spec.expect("the info lists the package's bots").build;
        Ok(AnyBot(Box::new(build(&self.game, &options.resolve(&info.options)?)?)))
    }

    fn ask_view(
        &self,
        bot: &mut AnyBot,
        view: serde_json::Value,
        request: &Request,
    ) -> Result<Decision<String>, Invalid> {
        let view: G::View = serde_json::from_value(view)
            .map_err(|error| Invalid::new(format!("not a view of {}: {error}", G::NAME)))?;
        self.game.check_view(&view)?;
        if self.game.legal_moves(&view).is_empty() {
            return Err(Invalid::new("the game is over"));
        }
        match bot.typed::<G>() {
            Instance::Fair(bot) => Ok(written(&self.game, bot.choose(&view, request))),
            Instance::Oracle(_) => Err(Invalid::new("an oracle cannot play from a seat's view")),
        }
    }

    fn read_entries(
        &self,
        format: &str,
        bytes: &[u8],
        reading: Reading,
        sink: &mut EntrySink,
    ) -> Result<(), Invalid> {
        let formats = &self.package.formats;
        match formats.iter().find(|known| known.info.name.eq_ignore_ascii_case(format)) {
            Some(found) => (found.read)(&self.game, bytes, reading, sink),
            None => Err(unknown("format", format, formats.iter().map(|known| known.info.name))),
        }
    }

    fn write_annotated(
        &self,
        format: &str,
        record: &GameRecord,
        tags: &Tags,
        annotations: &Annotations,
    ) -> Result<String, Invalid> {
        let formats = &self.package.formats;
        let writers =
            || formats.iter().filter_map(|known| Some((known.info.name, known.write.as_ref()?)));
        match writers().find(|(name, _)| name.eq_ignore_ascii_case(format)) {
            Some((_, write)) => write(&self.game, record, tags, annotations),
            None => Err(unknown("format", format, writers().map(|(name, _)| name))),
        }
    }

    fn tablebases(&self, folders: &[PathBuf]) -> Result<Arc<dyn Tablebases>, Invalid> {
        self.game.tablebases(folders)
    }

    fn default_limit(&self) -> Limit {
        self.game.default_limit()
    }

    fn score_scale(&self) -> Option<crate::ScoreScale> {
        self.game.score_scale()
    }

    fn book(&self) -> Vec<Opening> {
        self.game.book()
    }

    fn opening_generator(&self) -> Option<OpeningGenerator> {
        self.game.opening_generator()
    }

    fn deal(&self, seed: Seed) -> Option<Opening> {
        self.game.deal(seed)
    }

    fn opening_from(&self, recorded: Opening) -> Result<Opening, Invalid> {
        self.game.opening_from(recorded)
    }

    fn duplicate_margin(&self, margins: [f64; 2]) -> Option<f64> {
        self.game.duplicate_margin(margins)
    }

    fn dialects(&self) -> Dialects {
        self.game.dialects()
    }

    fn capabilities(&self) -> Capabilities {
        self.game.capabilities()
    }

    fn gtp_extension(&self) -> &'static dyn gtp::Extension {
        self.game.gtp_extension()
    }
}
