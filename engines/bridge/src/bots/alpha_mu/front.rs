//! Pareto fronts: the plans of which no other does as well on every deal.

/// The plans that a front keeps. It drops those with the worst totals.
const MOST_PLANS: usize = 8;

/// Declarer's tricks on each sampled deal, or [`ANY`].
pub(super) type Tricks = Vec<u8>;

/// For a deal on which the play cannot have gone this way.
pub(super) const ANY: u8 = u8::MAX;

/// Each plan's tricks, with what it loses against the most that was asked, from the least loss.
#[derive(Clone, Default)]
pub(super) struct Front(Vec<(i64, Tricks)>);

fn covers(one: &[u8], other: &[u8]) -> bool {
    one.iter().zip(other).fold(true, |all, (one, other)| all & (one >= other))
}

impl Front {
    pub(super) fn of(tricks: Tricks) -> Self {
        Self(vec![(0, tricks)])
    }

    pub(super) fn plans(&self) -> impl Iterator<Item = &Tricks> {
        self.0.iter().map(|(_, tricks)| tricks)
    }

    pub(super) fn least_loss(&self) -> Option<i64> {
        self.0.first().map(|&(loss, _)| loss)
    }

    /// Whether some plan takes at least these tricks on every deal.
    pub(super) fn covers(&self, tricks: &[u8]) -> bool {
        self.plans().any(|plan| covers(plan, tricks))
    }

    pub(super) fn add(&mut self, loss: i64, tricks: Tricks) {
        if !self.covers(&tricks) {
            self.0.retain(|(_, plan)| !covers(&tricks, plan));
            self.0.insert(self.0.partition_point(|it| it.0 <= loss), (loss, tricks));
            self.0.truncate(MOST_PLANS);
        }
    }

    /// The most that any plan takes on a deal.
    pub(super) fn most(&self, deal: usize) -> u8 {
        self.plans().map(|plan| plan[deal]).max().unwrap_or(0)
    }
}

/// The tricks when the defenders choose, deal by deal, which of two plans declarer must follow.
pub(super) fn worse_of(one: &[u8], other: &[u8]) -> Tricks {
    one.iter().zip(other).map(|(&one, &other)| one.min(other)).collect()
}
