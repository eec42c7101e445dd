//! A whole position: its tactics, its groups with their degrees of life, and its evaluation.

use joust_core::Side;

use super::groups::{self, Group, Link};
use super::life::{self, AMPLE_FRIENDS, Attributes};
use super::prospects::{self, Case};
use super::{Style, zones};
use crate::bits::Bits;
use crate::board::Board;
use crate::tactics::{Goal, Reader, Reading, Status, Survey};

/// The largest spaces that are searched for one eye and for two, and the most open points at
/// their rim. Anything wider is beyond the budget, and is left to the other attributes.
const LARGEST_SPACE: [usize; 2] = [6, 9];
const WIDEST_RIM: usize = 3;
/// A friend with this degree of life is worth connecting to.
const LIVING: f32 = 0.9;
/// A group is given up only if each enemy beside it has better prospects by this much.
const CLEAR_LEAD: f32 = 0.3;
/// The prospects of a sealed group that the opponent, whose move it is, can kill.
const AT_MERCY: f32 = 0.25;

/// An eye or a life base that whoever moves first decides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EyeFight<const W: usize> {
    pub(crate) group: usize,
    pub(crate) wanted: usize,
    pub(crate) reading: Reading<W>,
}

pub(crate) struct Analysis<const W: usize> {
    pub(crate) survey: Survey<W>,
    pub(crate) mover: Side,
    /// Whether each string of the survey can be saved.
    pub(crate) safety: Vec<Reading<W>>,
    pub(crate) groups: Vec<Group<W>>,
    pub(crate) links: Vec<Link<W>>,
    pub(crate) eye_fights: Vec<EyeFight<W>>,
}

impl<const W: usize> Analysis<W> {
    pub(crate) fn new(
        board: &Board<W>,
        mover: Side,
        reader: &mut Reader<W>,
        style: &Style,
        network: &prospects::Net,
    ) -> Self {
        let mut analysis = Self::tactical(board, mover, reader, style);
        let doomed = analysis.foresee(style, network);
        if !doomed.is_empty() {
            // The dead are room and connections for those around them.
            analysis.regroup(analysis.dead() | doomed, reader, style);
            analysis.foresee(style, network);
        }
        analysis.weigh(style);
        analysis
    }

    /// The analysis as far as it needs nothing learnt: without prospects, degrees and values.
    pub(super) fn tactical(
        board: &Board<W>,
        mover: Side,
        reader: &mut Reader<W>,
        style: &Style,
    ) -> Self {
        let survey = Survey::new(board);
        let safety = groups::read_strings(&survey, reader);
        let lost = survey.strings.iter().zip(&safety).filter(|(_, it)| it.status == Status::Lost);
        let dead = lost.map(|(string, _)| string.stones).collect();
        let mut analysis = Self {
            survey,
            mover,
            safety,
            groups: Vec::new(),
            links: Vec::new(),
            eye_fights: Vec::new(),
        };
        analysis.regroup(dead, reader, style);
        analysis
    }

    fn dead(&self) -> Bits<W> {
        self.groups.iter().filter(|group| group.dead).map(|group| group.stones).collect()
    }

    fn regroup(&mut self, dead: Bits<W>, reader: &mut Reader<W>, style: &Style) {
        (self.groups, self.links) = groups::find(&self.survey, &self.safety, dead, reader);
        zones::assign(&self.survey.board, &mut self.groups, dead, style.reach);
        self.eye_fights.clear();
        for at in 0..self.groups.len() {
            let group = &mut self.groups[at];
            // Nothing is connected, whatever the opponent plays, to a string that they can capture.
            if !group.dead && !group.in_danger {
                group.attributes.friend_intersections = (group.zone.room - dead).len();
                if group.attributes.friend_intersections < AMPLE_FRIENDS {
                    self.read_eyes(at, reader);
                }
            }
        }
    }

    fn read_eyes(&mut self, at: usize, reader: &mut Reader<W>) {
        let (survey, group) = (&self.survey, &self.groups[at]);
        let (mut attributes, room) = (group.attributes, group.zone.room);
        let mut read = |room: Bits<W>, wanted: usize| {
            let rim = ((room.beside() | room.diagonal()[0]) & survey.board.empty()) - room;
            let walls = survey.strings.iter().map(|it| it.stones);
            let walls = walls.filter(|it| it.meets(group.stones & room.beside()));
            let string = walls.max_by_key(|it| it.len())?;
            if rim.len() > WIDEST_RIM || (room | rim).len() > LARGEST_SPACE[wanted - 1] {
                return None;
            }
            let reading =
                reader.read(survey, group.side, Goal::Eyes { string, space: room | rim, wanted });
            if reading.status == Status::Unsettled {
                self.eye_fights.push(EyeFight { group: at, wanted, reading });
            }
            Some(reading.status)
        };
        for part in room.parts() {
            let status = read(part, 1);
            attributes.won_eyes += usize::from(status == Some(Status::Won));
            attributes.unsettled_eyes += usize::from(status == Some(Status::Unsettled));
        }
        let life = match attributes.won_eyes {
            2.. => Some(Status::Won),
            _ if room.len() > 1 => read(room, 2),
            _ => None,
        };
        attributes.won_life_bases = usize::from(life == Some(Status::Won));
        attributes.unsettled_life_bases = usize::from(life == Some(Status::Unsettled));
        (self.groups[at].attributes, self.groups[at].life_base) = (attributes, life);
    }

    /// The most prospects that the proofs leave a group. One that is sealed in by safe enemies
    /// has nothing but its life base to hope for, however such groups fared in strong hands.
    fn ceiling(&self, group: &Group<W>) -> f32 {
        let ceiling = match group.life_base {
            Some(Status::Lost) => 0.0,
            Some(Status::Unsettled) if group.side != self.mover => AT_MERCY,
            _ => return 1.0,
        };
        let open = (self.survey.board.empty() | self.dead()).joined_to(group.stones.beside());
        let around = (open | group.stones).beside() - group.stones;
        let is_wall = |it: &Group<W>| {
            let Attributes { won_life_bases, friend_intersections, .. } = it.attributes;
            it.side != group.side && (won_life_bases > 0 || friend_intersections >= AMPLE_FRIENDS)
        };
        let mut neighbours = self.groups.iter().filter(|it| !it.dead && it.stones.meets(around));
        if open.len() <= AMPLE_FRIENDS && neighbours.all(is_wall) { ceiling } else { 1.0 }
    }

    pub(super) fn cases(&self) -> Vec<Case> {
        prospects::cases(&self.survey, &self.groups, &self.links, self.mover)
    }

    /// Gives each group its prospects, and returns the stones that have none to speak of.
    fn foresee(&mut self, style: &Style, network: &prospects::Net) -> Bits<W> {
        let mut doomed = Bits::EMPTY;
        let cases = self.cases();
        let chances = prospects::estimate(network, &cases);
        for (case, &chance) in cases.iter().zip(&chances) {
            let chance = chance.min(self.ceiling(&self.groups[case.group]));
            let group = &mut self.groups[case.group];
            group.chance = chance;
            if !style.prospects {
                continue;
            }
            group.attributes.prospects = chance;
            let outclassed = case.foes().iter().all(|&foe| chances[foe] > chance + CLEAR_LEAD);
            let hopeless = chance < style.hopeless && group.attributes.won_life_bases == 0;
            if hopeless && outclassed && !group.in_danger {
                doomed |= group.stones;
            }
        }
        doomed
    }

    /// Fills in the attributes that depend on other groups, and the degrees of life.
    fn weigh(&mut self, style: &Style) {
        let groups = &mut self.groups;
        groups.iter_mut().for_each(|it| it.degree = it.attributes.degree_of_life(&style.curves));
        for at in 0..groups.len() {
            // One move that cuts every connection leaves them worth only one.
            let (mut any, mut cuts_all) = (false, self.survey.board.area);
            for link in self.links.iter().filter(|link| link.groups.contains(&at)) {
                if groups[link.groups[0] + link.groups[1] - at].degree >= LIVING {
                    (any, cuts_all) = (true, cuts_all & link.reading.preventing);
                }
            }
            groups[at].attributes.living_friends =
                usize::from(any) + usize::from(cuts_all.is_empty());
        }
        groups.iter_mut().for_each(|it| it.degree = it.attributes.degree_of_life(&style.curves));

        let dead: Bits<W> = groups.iter().filter(|it| it.dead).map(|it| it.stones).collect();
        for at in 0..groups.len() {
            let Group { side, stones, zone, degree, attributes, .. } = groups[at];
            let [room, near, tied, far] =
                [zone.room, zone.near, zone.tied, zone.far].map(|it| (it - dead).len() as f32);
            groups[at].attributes.shared_intersections += room
                - attributes.friend_intersections as f32
                + near
                + tied
                + (1.0 - style.lean) * far;
            // As far as a group is not alive, its points can be connected to the enemy too.
            let around = (stones | zone.room | zone.shared()).grown();
            let enemies = groups.iter_mut().filter(|it| it.side != side && it.stones.meets(around));
            if let Some(heir) = enemies.max_by(|a, b| a.degree.total_cmp(&b.degree)) {
                heir.attributes.shared_intersections += (1.0 - degree) * (room + style.lean * near);
            }
        }
    }

    /// The paper's evaluation, for the mover.
    pub(crate) fn evaluation(&self, style: &Style) -> f32 {
        let groups = self.groups.iter().map(|group| (group.side == self.mover, &group.attributes));
        life::evaluation(groups, &style.curves)
    }

    /// The mover's expected lead in area. The evaluation counts a stone twice, from life to death,
    /// and area counts it from the middle; otherwise filling one's own territory would gain.
    pub(crate) fn lead(&self, style: &Style) -> f32 {
        let stones = |side| self.survey.board.stones(side).len() as f32;
        self.evaluation(style) - stones(self.mover) + stones(self.mover.opponent())
    }

    /// For each group whose capture or life base is unsettled: the mover's moves that decide it,
    /// and its value.
    pub(crate) fn stakes(&self) -> impl Iterator<Item = (Bits<W>, f32)> {
        let strings = self.survey.strings.iter().zip(&self.safety);
        let captures = strings.filter(|it| it.1.status == Status::Unsettled).filter_map(
            |(string, reading)| {
                Some((self.groups.iter().find(|it| it.stones.meets(string.stones))?, reading))
            },
        );
        let lives = self.eye_fights.iter().filter(|fight| fight.wanted == 2);
        let fights = captures.chain(lives.map(|fight| (&self.groups[fight.group], &fight.reading)));
        fights.map(|(group, reading)| {
            let deciding =
                if group.side == self.mover { reading.achieving } else { reading.preventing };
            (deciding, group.attributes.value())
        })
    }

    /// The stones that are more likely to die than to live.
    pub(crate) fn dying(&self) -> Bits<W> {
        self.groups.iter().filter(|group| group.degree < 0.5).map(|group| group.stones).collect()
    }
}
