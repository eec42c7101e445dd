//! How many players a game has, and how their points relate.

use serde::{Deserialize, Serialize};

/// How the points of a game's seats relate to each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Payoffs {
    /// What one seat gains the others lose, or only the order of finishing counts.
    #[default]
    Opposed,
    /// The points do not sum to a constant, so each engine goes by its own.
    Own,
    /// Every seat gets the same points.
    Shared,
}

/// The seats of a game.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Players {
    /// The number of seats, from 1 to [`Self::MOST`].
    pub(crate) count: usize,
    pub(crate) payoffs: Payoffs,
    /// The least and the most points that a seat can get, where that is known.
    pub(crate) points_range: Option<[f64; 2]>,
}

impl Default for Players {
    fn default() -> Self {
        Self { count: 2, payoffs: Payoffs::Opposed, points_range: None }
    }
}

impl Players {
    pub(crate) const MOST: usize = 16;

    /// Whether a game is two seats against each other.
    pub(crate) fn is_head_to_head(self) -> bool {
        self.count == 2 && self.payoffs == Payoffs::Opposed
    }

    /// The names of the seats, unless the game has its own.
    pub(crate) fn usual_names(self) -> Vec<String> {
        match self.count {
            2 => vec!["First".to_owned(), "Second".to_owned()],
            count => (0..count).map(|seat| format!("Seat {seat}")).collect(),
        }
    }

    /// Says what is wrong with the points that these seats got in a game.
    pub(crate) fn check_points(
        self,
        seats: impl Iterator<Item = (usize, f64)>,
    ) -> Result<(), String> {
        let mut first = None;
        for (seat, own) in seats {
            if let Some([least, most]) = self.points_range
                && !(least..=most).contains(&own)
            {
                return Err(format!(
                    "seat {seat} has {own} `points`, outside the `points_range` of {least} to {most}"
                ));
            }
            let (other, others) = *first.get_or_insert((seat, own));
            if self.payoffs == Payoffs::Shared && own != others {
                return Err(format!(
                    "the `points` of seats {other} and {seat} differ, though they are shared"
                ));
            }
        }
        Ok(())
    }

    /// Whether the order of finishing says less than each engine's own points.
    pub(crate) fn goes_by_points(self) -> bool {
        self.count == 1 || self.payoffs != Payoffs::Opposed
    }

    /// The largest margin between two engines, where the range of points is known. Head to head a
    /// margin is half the difference of the points, and otherwise the whole of it.
    pub(crate) fn largest_margin(self) -> Option<f64> {
        let [least, most] = self.points_range?;
        Some(if !self.is_head_to_head() {
            most - least
        } else if least < 0.0 && most > 0.0 {
            most.max(-least)
        } else {
            (most - least) / 2.0
        })
    }
}
