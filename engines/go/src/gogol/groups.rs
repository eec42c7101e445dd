//! Groups: strings that cannot be disconnected.

use joust_core::Side;
use petgraph::algo::{DfsSpace, has_path_connecting, kosaraju_scc};
use petgraph::graph::{NodeIndex, UnGraph};

use super::life::Attributes;
use super::zones::Zone;
use crate::bits::Bits;
use crate::tactics::{Goal, MOST_LIBERTIES, Reader, Reading, Status, Survey};

#[derive(Clone, Debug)]
pub(crate) struct Group<const W: usize> {
    pub(crate) side: Side,
    pub(crate) stones: Bits<W>,
    pub(crate) liberties: Bits<W>,
    /// Whether it is a string that the opponent, moving first, can capture.
    pub(crate) in_danger: bool,
    /// Whether it is given up for dead. It then has no zone and no attribute but its stones.
    pub(crate) dead: bool,
    pub(crate) zone: Zone<W>,
    pub(crate) attributes: Attributes,
    /// How its life base stands, where that was read.
    pub(crate) life_base: Option<Status>,
    /// The learnt chance that it survives. It guides interest even where it is no attribute.
    pub(crate) chance: f32,
    pub(crate) degree: f32,
}

/// A connection between two groups that whoever moves first decides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link<const W: usize> {
    pub(crate) groups: [usize; 2],
    pub(crate) reading: Reading<W>,
}

/// For each string of the survey, whether it can be saved from capture.
pub(super) fn read_strings<const W: usize>(
    survey: &Survey<W>,
    reader: &mut Reader<W>,
) -> Vec<Reading<W>> {
    let strings = &survey.strings;
    let mut readings: Vec<Reading<W>> = (strings.iter())
        .map(|string| match string.liberties.len() {
            ..=MOST_LIBERTIES => reader.read(survey, string.side, Goal::Save(string.stones)),
            _ => Reading::settled(Status::Won),
        })
        .collect();
    // Stones thrown into a snapback, or filling an eye space, are captured only as a step in
    // capturing the larger string around them.
    for (lost, victim) in strings.iter().enumerate() {
        if readings[lost].status == Status::Lost {
            for (string, reading) in strings.iter().zip(&mut readings) {
                let touches = string.stones.meets(victim.stones.beside() - victim.stones);
                if touches && string.stones.len() < victim.stones.len() {
                    *reading = Reading::settled(Status::Won);
                }
            }
        }
    }
    readings
}

/// The groups, given each string's safety and the dead stones, with the links between them.
pub(super) fn find<const W: usize>(
    survey: &Survey<W>,
    safety: &[Reading<W>],
    dead: Bits<W>,
    reader: &mut Reader<W>,
) -> (Vec<Group<W>>, Vec<Link<W>>) {
    let strings = &survey.strings;
    let is_dead = |at: usize| strings[at].stones.meets(dead);
    let in_danger = |at: usize| !is_dead(at) && safety[at].status == Status::Unsettled;
    let mut graph = UnGraph::<(), ()>::with_capacity(strings.len(), strings.len());
    let nodes: Vec<NodeIndex> = strings.iter().map(|_| graph.add_node(())).collect();
    let mut pairs = Vec::new();
    for (a, first) in strings.iter().enumerate().filter(|&(a, _)| !is_dead(a) && !in_danger(a)) {
        let enemy = survey.board.stones(first.side.opponent());
        let beside_enemy =
            |stones: Bits<W>| (stones & enemy).joined_to(first.stones.beside()).beside();
        let (by_prisoner, by_cutter) =
            (beside_enemy(dead), beside_enemy(survey.short[0] | survey.short[1]));
        for (b, second) in strings.iter().enumerate().skip(a + 1) {
            if second.side != first.side || is_dead(b) || in_danger(b) {
                continue;
            }
            if second.stones.meets(by_prisoner) {
                graph.add_edge(nodes[a], nodes[b], ());
            } else if second.liberties.meets(first.liberties.grown())
                || second.stones.meets(by_cutter)
            {
                pairs.push(((first.liberties & second.liberties).len(), a, b));
            }
        }
    }
    // The closest pairs are the cheapest to prove, and make most of the others needless.
    pairs.sort_unstable_by(|a, b| b.cmp(a));
    let (mut space, mut unsettled) = (DfsSpace::new(&graph), Vec::new());
    for (_, a, b) in pairs {
        if !has_path_connecting(&graph, nodes[a], nodes[b], Some(&mut space)) {
            let goal = Goal::Connect(strings[a].stones, strings[b].stones);
            let reading = reader.read(survey, strings[a].side, goal);
            match reading.status {
                Status::Won => drop(graph.add_edge(nodes[a], nodes[b], ())),
                Status::Unsettled => unsettled.push(([a, b], reading)),
                Status::Lost | Status::Unknown => {}
            }
        }
    }

    let mut group_of = vec![0; strings.len()];
    let mut groups = Vec::with_capacity(strings.len());
    for component in kosaraju_scc(&graph) {
        let members = || component.iter().map(|node| node.index());
        members().for_each(|member| group_of[member] = groups.len());
        let (first, stones) =
            (component[0].index(), members().map(|it| strings[it].stones).collect());
        groups.push(Group {
            side: strings[first].side,
            stones,
            liberties: survey.board.liberties(stones),
            in_danger: in_danger(first),
            dead: is_dead(first),
            zone: Zone::NONE,
            attributes: Attributes { stones: stones.len(), ..Attributes::default() },
            life_base: None,
            chance: 0.0,
            degree: 0.0,
        });
    }
    let links = (unsettled.into_iter())
        .map(|(ends, reading)| Link { groups: ends.map(|end| group_of[end]), reading })
        .filter(|link| link.groups[0] != link.groups[1]);
    (groups, links.collect())
}
