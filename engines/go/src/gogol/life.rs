//! The paper's strategic rules: from a group's attributes to its degree of life and its value.

/// What tactics and zones say of one group.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Attributes {
    pub(crate) won_life_bases: usize,
    pub(crate) unsettled_life_bases: usize,
    pub(crate) won_eyes: usize,
    pub(crate) unsettled_eyes: usize,
    pub(crate) friend_intersections: usize,
    pub(crate) living_friends: usize,
    /// How often groups like it survive. The paper has no such attribute.
    pub(crate) prospects: f32,
    pub(crate) stones: usize,
    /// Fractional, since a shared intersection can lean to one side.
    pub(crate) shared_intersections: f32,
}

/// The friend intersections that alone give a group life.
pub(crate) const AMPLE_FRIENDS: usize = 12;

/// The degree of life that one of each attribute gives. The paper shows its curves only as figures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Curves {
    pub(crate) unsettled_life_base: f32,
    pub(crate) won_eye: f32,
    pub(crate) unsettled_eye: f32,
    pub(crate) living_friend: f32,
}

impl Attributes {
    /// The attributes that give a degree of life, in the order of [`Self::degrees`].
    pub(crate) const NAMES: [&str; 7] = [
        "won life bases",
        "unsettled life bases",
        "won eyes",
        "unsettled eyes",
        "friend intersections",
        "connections to living friends",
        "prospects",
    ];

    pub(crate) fn degrees(&self, curves: &Curves) -> [f32; 7] {
        // The opponent cannot prevent two things with one move.
        let two_suffice = |count: usize, one: f32| [0.0, one, 1.0][count.min(2)];
        [
            self.won_life_bases.min(1) as f32,
            two_suffice(self.unsettled_life_bases, curves.unsettled_life_base),
            two_suffice(self.won_eyes, curves.won_eye),
            (self.unsettled_eyes as f32 * curves.unsettled_eye).min(1.0),
            ((self.friend_intersections as f32 - 3.0) / 9.0).clamp(0.0, 1.0),
            two_suffice(self.living_friends, curves.living_friend),
            self.prospects,
        ]
    }

    pub(crate) fn degree_of_life(&self, curves: &Curves) -> f32 {
        self.degrees(curves).into_iter().fold(0.0, f32::max)
    }

    /// The points between the group's life and its death.
    pub(crate) fn value(&self) -> f32 {
        (2 * self.stones + self.friend_intersections) as f32 + self.shared_intersections
    }
}

/// The value of a board for one side, from each group and whether it is that side's.
pub(crate) fn evaluation<'a>(
    groups: impl IntoIterator<Item = (bool, &'a Attributes)>,
    curves: &Curves,
) -> f32 {
    let worth = |(own, group): (bool, &Attributes)| {
        group.degree_of_life(curves) * group.value() * if own { 1.0 } else { -1.0 }
    };
    groups.into_iter().map(worth).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gogol::Style;

    /// Table 2 of the paper, with the shared intersections that its values imply.
    fn table_2() -> [Attributes; 4] {
        let group = |friend_intersections, stones, shared_intersections| Attributes {
            friend_intersections,
            stones,
            shared_intersections,
            ..Attributes::default()
        };
        [
            Attributes {
                unsettled_life_bases: 1,
                won_eyes: 1,
                unsettled_eyes: 1,
                ..group(3, 5, 11.0)
            },
            group(26, 7, 40.0),
            group(7, 3, 19.0),
            Attributes { living_friends: 2, ..group(11, 1, 18.0) },
        ]
    }

    fn for_black(groups: &[Attributes; 4]) -> f32 {
        evaluation([true, false, true, false].into_iter().zip(groups), &Style::default().curves)
    }

    fn rounded<const N: usize>(figures: [f32; N]) -> [f32; N] {
        figures.map(|figure| (figure * 100.0).round() / 100.0)
    }

    #[test]
    fn the_papers_degrees_values_and_evaluation() {
        let (groups, curves) = (table_2(), Style::default().curves);
        assert_eq!(rounded(groups[0].degrees(&curves)), [0.0, 0.5, 0.33, 0.16, 0.0, 0.0, 0.0]);
        assert_eq!(rounded(groups[3].degrees(&curves)), [0.0, 0.0, 0.0, 0.0, 0.89, 1.0, 0.0]);
        assert_eq!(rounded(groups.map(|it| it.degree_of_life(&curves))), [0.5, 1.0, 0.44, 1.0]);
        assert_eq!(groups.map(|it| it.value()), [24.0, 80.0, 32.0, 31.0]);
        // With 4/9 rounded to 0.44 this is -84.9. The paper's -85.4 also misreads 24 as 23.
        assert_eq!(rounded([for_black(&groups)]), [-84.78]);
    }

    #[test]
    fn the_papers_move_at_i28_gains_more_than_i59() {
        let (mut i28, mut i59) = (table_2(), table_2());
        i28[0].won_life_bases += 1;
        i28[0].unsettled_life_bases -= 1;
        i28[0].won_eyes += 1;
        i28[0].unsettled_eyes -= 1;
        i59[1].friend_intersections -= 4;
        i59[2].unsettled_eyes += 1;
        i59[3].friend_intersections -= 1;
        i59[3].living_friends -= 1;
        let gains = [i28, i59].map(|after| for_black(&after) - for_black(&table_2()));
        assert_eq!(rounded(gains), [12.0, 11.67]);
    }
}
