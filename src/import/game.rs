//! One game from any kind of file, before it is paired.

use joust_core::{Invalid, Seed, Side, Termination};

use super::variant::Variant;
use crate::job::GameResult;
use crate::job::exported::{ExportedGame, Origin};
use crate::plan::Players;
use crate::stats::Criterion;

/// Figures are the first side's.
pub(super) struct ImportedGame {
    /// By seat.
    pub(super) players: Vec<String>,
    pub(super) seats: Players,
    /// Its number within its pair, in an export.
    pub(super) number: u64,
    /// How each seat did, where the file says that. Its entrants are the seats' own numbers.
    pub(super) by_seat: Option<GameResult>,
    /// There is none for a game without a result.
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
    /// A hash of the seed that a table gives it.
    pub(super) deal: Option<Seed>,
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

/// How each seat of a game did, if it has points or scores for them.
fn by_seat(game: &ExportedGame) -> Result<Option<GameResult>, Invalid> {
    let count = game.players.len();
    let lengths = [
        ("points", game.points.as_ref().map(Vec::len)),
        ("scores", game.scores.as_ref().map(Vec::len)),
        ("forfeited", game.forfeited.as_ref().map(Vec::len)),
    ];
    if let Some((key, _)) = lengths.iter().find(|(_, own)| own.is_some_and(|own| own != count)) {
        return Err(Invalid::new(format!(
            "`{key}` must have an entry for each of the {count} players"
        )));
    }
    if let Some(kind) = game.forfeited.iter().flatten().flatten().find(|it| !it.is_forfeit()) {
        return Err(Invalid::new(format!(
            "`forfeited` has `{}`, which is no forfeit",
            kind.name()
        )));
    }
    if game.points.is_none() && game.scores.is_none() {
        return match game.score {
            Some(_) if count != 2 => Err(Invalid::new(format!(
                "`score` is for two players, but the game has {count}; give `points` for each"
            ))),
            _ => Ok(None),
        };
    }
    let forfeits = game.forfeited.clone().unwrap_or(vec![None; count]);
    let mut result = GameResult::of_points(
        &Vec::from_iter(0..count),
        &game.points.clone().unwrap_or(vec![None; count]),
        &Vec::from_iter(forfeits.iter().map(Option::is_some)),
    );
    for (seat, forfeit) in result.seats.iter_mut().zip(forfeits) {
        seat.forfeit = forfeit;
    }
    for (seat, &score) in result.seats.iter_mut().zip(game.scores.iter().flatten()) {
        seat.score = score;
    }
    Ok((count > 0).then_some(GameResult { termination: game.termination, ..result }))
}

impl ImportedGame {
    pub(super) fn of_export(game: ExportedGame) -> Result<Self, Invalid> {
        match game.players.len() {
            count @ ..=Players::MOST => Self::with_seats(game, count),
            count => Err(Invalid::new(format!(
                "the game has {count} players, where {} is the most",
                Players::MOST
            ))),
        }
    }

    /// A game that had room for so many players.
    pub(super) fn with_seats(mut game: ExportedGame, count: usize) -> Result<Self, Invalid> {
        let payoffs = game.origin.payoffs.unwrap_or_default();
        let mut seats = Players { count, payoffs, points_range: None };
        let by_seat = by_seat(&game)?;
        if !seats.is_head_to_head() {
            seats.points_range = game.origin.points_range;
        } else if let Some([first, second]) = by_seat.as_ref().map(|result| &result.seats[..])
            && game.score.is_none()
        {
            game.margin = first.points.zip(second.points).map(|(own, other)| (own - other) / 2.0);
        }
        if seats.goes_by_points() && by_seat.is_some() {
            game.origin.measure.get_or_insert(Criterion::Margin);
        }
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
        Ok(Self {
            players: game.players,
            seats,
            number: game.game,
            score: game.score.or(by_seat.as_ref().map(GameResult::score)),
            by_seat,
            margin: game.margin,
            termination: game.termination,
            variant: Variant::new(game.kind, &game.origin.settings),
            round: game.pair.map(Round::Pair),
            play,
            origin: game.origin,
            seated_first: Side::First,
        })
    }
}
