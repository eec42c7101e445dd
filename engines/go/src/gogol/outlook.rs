//! What lies beyond a move's own neighbourhood: open ground, weak groups and the last moves.

use super::analysis::Analysis;
use crate::bits::{Bits, NARROW_SIZE, Point};
use crate::vertex::Vertex;

pub(super) const FACTS: usize = 6;
/// The steps within which stones count as around a point.
const AROUND: usize = 6;
/// The prospects that part the grades of a group's strength.
const GRADES: [f32; 3] = [0.6, 0.85, 0.96];

/// Each array holds the mover's sets, then the opponent's.
pub(super) struct Outlook<const W: usize> {
    area: Bits<W>,
    recent: [Option<Vertex>; 2],
    living: [Bits<W>; 2],
    /// The points within 1 to [`AROUND`] steps of a living stone.
    within: [[Bits<W>; AROUND]; 2],
    /// The zones of the groups of each grade.
    graded: [[Bits<W>; GRADES.len() + 1]; 2],
    /// From the mover's friend intersections through the shared ones to the opponent's.
    leanings: [Bits<W>; 5],
    /// How full the board is, from 0 to 5.
    stage: usize,
    is_wide: bool,
}

impl<const W: usize> Outlook<W> {
    pub(super) fn new(analysis: &Analysis<W>, recent: [Option<Vertex>; 2]) -> Self {
        let board = &analysis.survey.board;
        let (mut living, mut leanings) = ([Bits::EMPTY; 2], [Bits::EMPTY; 5]);
        let mut graded = [[Bits::EMPTY; GRADES.len() + 1]; 2];
        for group in analysis.groups.iter().filter(|group| !group.dead) {
            let (whose, zone) = (usize::from(group.side != analysis.mover), &group.zone);
            let grade = GRADES.iter().filter(|&&least| group.chance > least).count();
            living[whose] |= group.stones;
            graded[whose][grade] |= zone.room | zone.shared() | group.liberties;
            leanings[4 * whose] |= zone.room;
            leanings[1 + 2 * whose] |= zone.near;
            leanings[2] |= zone.tied;
        }
        let within = living.map(|mut reached| {
            std::array::from_fn(|_| {
                reached = reached.grown() & board.area;
                reached
            })
        });
        let stage = (8 * (board.area - board.empty()).len() / board.area.len()).min(5);
        let is_wide = board.size() > NARROW_SIZE;
        Self { area: board.area, recent, living, within, graded, leanings, stage, is_wide }
    }

    /// Each fact is a level below 36.
    pub(super) fn facts(&self, point: Point) -> [usize; FACTS] {
        let first =
            |sets: &[Bits<W>]| sets.iter().position(|it| it.has(point)).unwrap_or(sets.len());
        let vertex = Bits::<W>::vertex(point);
        let [last, before] = self.recent.map(|earlier| {
            earlier.map_or(0, |it| {
                let (across, along) =
                    (it.column.abs_diff(vertex.column), it.row.abs_diff(vertex.row));
                usize::from(across + along + across.max(along)).min(17)
            })
        });
        let nearest = self.within.map(|sets| first(&sets[..3]) + first(&[sets[3], sets[5]]));
        let around = (0..AROUND).fold(Bits::single(point), |set, _| set.grown() & self.area);
        let crowd = self.living.map(|stones| {
            let count = (stones & around).len();
            [1, 2, 4, 8, 14].iter().filter(|&&least| count >= least).count()
        });
        let wide = usize::from(self.is_wide);
        [
            2 * last + wide,
            2 * before + wide,
            6 * nearest[0] + nearest[1],
            6 * crowd[0] + crowd[1],
            5 * first(&self.graded[0]) + first(&self.graded[1]),
            6 * first(&self.leanings) + self.stage,
        ]
    }
}
