//! What a game asks of the harness beyond refereeing.

/// The parts of the harness that a game takes up. The default is none of them.
///
/// ```
/// use joust_core::{Capabilities, ClockTags};
///
/// let dated = Capabilities { annotated: Some(ClockTags::MainTime), ..Capabilities::default() };
/// assert!(!dated.collapses);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capabilities {
    /// Each game's dates and each move's search info are stored. The writer of a format gets them
    /// as [`Annotations`](crate::archive::Annotations), with the clock in these tags.
    pub annotated: Option<ClockTags>,
    /// An annotated record always has each move's nodes, which are the game's measure of a search.
    pub nodes_in_records: bool,
    /// Scores are in pawns, and the report lists the moves of annotated games after which an
    /// engine's own score fell furthest.
    pub collapses: bool,
    /// UCI and XBoard engines must be told that the game is Chess960.
    pub chess960: bool,
    /// Nothing is hidden from any seat, so players are told the opening that a game begins from.
    pub perfect_information: bool,
    /// The names of the [`Measure`](crate::Measure)s that add up what single moves gave away.
    /// The report marks those moves.
    pub loss_measures: &'static [&'static str],
    /// The largest margin by which a game can be won, if the rules set a limit.
    pub largest_margin: Option<f64>,
    /// The largest that [`Game::duplicate_margin`](crate::Game::duplicate_margin) can give.
    pub largest_duplicate_margin: Option<f64>,
}

/// The tags in which a game's records state the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockTags {
    /// `TimeControl`, as in PGN.
    TimeControl,
    /// `MainTime` and `Overtime`, as in SGF.
    MainTime,
}
