//! One game from any kind of file, before it is paired.

use joust_core::{Seed, Side, Termination};

use super::variant::Variant;
use crate::job::exported::{ExportedGame, Origin};

/// Figures are the first side's.
pub(super) struct ImportedGame {
    pub(super) players: [String; 2],
    pub(super) score: Option<f64>,
    pub(super) margin: Option<f64>,
    pub(super) termination: Termination,
    pub(super) variant: Variant,
    pub(super) origin: Origin,
    pub(super) round: Option<Round>,
    pub(super) play: Play,
    pub(super) seated_first: Side,
}

pub(super) fn termination_named(name: &str) -> Option<Termination> {
    Termination::ALL.into_iter().find(|known| known.name() == name)
}

/// What a file says of the games that belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Round {
    /// An export's number, which no other pair of its run has.
    Pair(u64),
    /// Hashes of the event with the round's number, and of the whole round, such as `3.1`.
    Named { shared: Seed, own: Seed },
}

impl Round {
    pub(super) fn named(event: &str, round: &str) -> Option<Self> {
        let number = round.trim().split('.').next()?;
        number.starts_with(|c: char| c.is_ascii_digit()).then(|| Self::Named {
            shared: Seed(0).labelled(event).labelled(number),
            own: Seed(0).labelled(round.trim()),
        })
    }
}

/// Hashes of a game's moves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Play {
    /// Where the file shows the opening.
    pub(super) opening: Option<Seed>,
    /// Whether that is not just the standard start.
    pub(super) has_book: bool,
    pub(super) first_move: Seed,
    /// `None` if it cannot show the game to be a repeat.
    pub(super) whole: Option<Seed>,
    /// Games under other conditions differ without any engine varying.
    pub(super) conditions: Seed,
    /// [`Origin::revisions`].
    pub(super) revisions: usize,
    /// [`Origin::views`].
    pub(super) views: Option<Seed>,
    /// A hash of [`Origin::luck`] and the game's settings.
    pub(super) luck: Option<Seed>,
    /// Whether its run counted every repeat.
    pub(super) repeats_count: bool,
    /// Whether its file lists the players without saying who moved first.
    pub(super) has_unknown_sides: bool,
}

impl Play {
    pub(super) fn of<'a>(
        start: Option<&str>,
        moves: impl IntoIterator<Item = &'a str>,
        opening_length: usize,
    ) -> Self {
        let has_book = start.is_some() || opening_length > 0;
        let start = Seed(0).labelled(start.unwrap_or_default());
        let (mut opening, mut first_move, mut whole) = (start, start, start);
        for (index, mv) in moves.into_iter().enumerate() {
            whole = whole.labelled(mv);
            if index == 0 {
                first_move = whole;
            }
            if index < opening_length {
                opening = whole;
            }
        }
        Self { opening: Some(opening), has_book, first_move, whole: Some(whole), ..Self::default() }
    }

    /// With what its origin adds. `source` numbers the path, for a game that names no conditions.
    pub(super) fn within(self, origin: &Origin, source: u64) -> Self {
        let mut builds = origin.builds.clone().unwrap_or_default();
        builds.sort();
        let setting = |(name, value)| format!("{name}={value}").to_lowercase();
        let settings: Vec<String> = origin.settings.iter().map(setting).collect();
        let luck =
            origin.luck.as_ref().map(|luck| Seed(0).labelled(luck).labelled(&settings.concat()));
        let labels = origin.conditions.iter().cloned().chain(builds).chain(settings);
        let start = Seed(if origin.conditions.is_some() { 0 } else { 1 + source });
        let conditions = labels.fold(start, |seed, label| seed.labelled(&label));
        Self {
            conditions,
            revisions: origin.revisions.unwrap_or(0),
            views: origin.views.as_ref().map(|views| Seed(0).labelled(views)),
            luck,
            repeats_count: origin.repeats_count == Some(true),
            ..self
        }
    }
}

impl From<ExportedGame> for ImportedGame {
    fn from(mut game: ExportedGame) -> Self {
        if game.seed != 0 {
            game.origin.luck = Some(Origin::luck_of(game.seed));
        }
        let moves = game.opening.iter().chain(&game.moves).map(String::as_str);
        let mut play = Play::of(game.start.as_deref(), moves, game.opening.len());
        let lists_no_moves = game.moves.is_empty() && game.termination == Termination::Normal;
        if lists_no_moves && game.origin.repeats_count.is_none() {
            play.whole = None;
        }
        // Without its pair's number, a line shows an opening only if it is not the standard one.
        if game.pair.is_none() && game.start.is_none() && game.opening.is_empty() {
            play.opening = None;
        }
        Self {
            players: game.players.try_into().unwrap_or_default(),
            score: game.score,
            margin: game.margin,
            termination: game.termination,
            variant: Variant::new(game.kind, &game.origin.settings),
            round: game.pair.map(Round::Pair),
            play,
            origin: game.origin,
            seated_first: Side::First,
        }
    }
}
