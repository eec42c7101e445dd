//! The fast board against the referee's rules, and its playouts against known fates.

use joust_core::{Game, Options, Seed, Side, Value};
use rand::seq::IndexedRandom;

use super::FastBoard;
use super::policy::{runs_free, vital_point};
use super::shapes::{Catalogue, Traits};
use crate::bits::{Bits, NARROW, WIDE};
use crate::rules::Go;
use crate::state::State;
use crate::vertex::{Move, Vertex};

fn rules(size: usize) -> Go {
    let settings = [("size", Value::Integer(size as i64)), ("ko", Value::Text("simple".into()))];
    Go::with(&Options::from_iter(settings)).unwrap()
}

pub(crate) fn random_position(size: usize, stones: usize, seed: u64) -> State {
    let (mut state, mut generator) = (rules(size).standard_start(), Seed(seed).generator());
    for _ in 0..stones {
        let legal: Vec<Vertex> = state.legal_points().vertices().collect();
        state.play(legal.choose(&mut generator).map_or(Move::Pass, |&it| Move::Stone(it))).unwrap();
    }
    state
}

fn position(text: &str) -> State {
    rules(text.split('/').count()).start(Some(text)).unwrap()
}

fn point(name: &str) -> crate::bits::Point {
    Bits::<NARROW>::point(Vertex::parse(name, 9).unwrap())
}

fn assert_alike<const W: usize>(fast: &FastBoard<W>, state: &State) {
    let (plain, mover) = (state.now.board.resized::<W>(), state.now.mover);
    assert_eq!((fast.plain, fast.mover), (plain, mover));
    let listed: Bits<W> = (0..fast.open).map(|place| fast.empty_at(place)).collect();
    assert_eq!((listed, fast.open), (plain.empty(), plain.empty().len()));
    let legal: Bits<W> = listed.points().filter(|&it| fast.is_legal(it)).collect();
    assert_eq!(legal, state.legal_points().resized());
    let is_eye = |&it: &_| Catalogue::get().traits(fast.shapes[it], mover).has(Traits::EYE);
    assert_eq!(listed.points().filter(is_eye).collect::<Bits<W>>(), plain.eyes(mover));
    for side in Side::BOTH {
        let mut in_atari = Bits::EMPTY;
        for string in plain.stones(side).parts() {
            let liberties = plain.liberties(string);
            for chain in string.points().map(|stone| fast.chain(stone)) {
                assert_eq!((chain.stones, chain.liberties), (string, liberties));
                assert_eq!(
                    [chain.size, chain.breath].map(usize::from),
                    [string.len(), liberties.len()]
                );
            }
            if liberties.len() == 1 {
                in_atari |= string;
            }
        }
        assert_eq!(fast.in_atari(side).map(|it| it.stones).collect::<Bits<W>>(), in_atari);
    }
    for point in legal.points() {
        let after = plain.after(mover, point).unwrap();
        let (string, taken) = (after.string(mover, point), after.empty() - plain.empty());
        assert_eq!(
            fast.joined(mover, point),
            (string, after.liberties(string), taken.len() as u16)
        );
    }
}

fn follow_playouts<const W: usize>(size: usize, games: u64) {
    for seed in 0..games {
        let mut state = random_position(size, seed as usize % 4 * size * size / 4, seed);
        let (mut fast, mut generator) = (FastBoard::<W>::new(&state), Seed(seed).generator());
        while fast.passes < 2 && !state.is_over() {
            assert_alike(&fast, &state);
            let chosen = fast.choose(Catalogue::get(), &mut generator);
            if chosen.is_none() {
                assert!(fast.sound_points().is_empty(), "a pass in {}", state.now);
            }
            fast.play(chosen);
            state.play(chosen.map_or(Move::Pass, |it| Move::Stone(Bits::<W>::vertex(it)))).unwrap();
        }
    }
}

#[test]
fn playouts_are_legal_and_the_board_keeps_up_with_the_referee() {
    follow_playouts::<NARROW>(5, 60);
    follow_playouts::<NARROW>(9, 40);
    follow_playouts::<WIDE>(10, 4);
    follow_playouts::<WIDE>(19, 4);
}

/// How many of 100 playouts end with a point in Black's area.
fn black_gets(text: &str, name: &str) -> usize {
    let (start, mut generator) = (FastBoard::<NARROW>::new(&position(text)), Seed(1).generator());
    let holds = |_: &usize| {
        let mut board = start.clone();
        board.play_out(&mut generator, &mut Vec::new());
        board.plain.areas()[0].has(point(name))
    };
    (0..100).filter(holds).count()
}

#[test]
fn playouts_leave_a_seki_alone() {
    let seki = ".X.X.X./XXXXXXX/XXXXXXX/XXXXXXX/OOOOOOX/OXXXXOX/O.XX.OX";
    // Black's six stones make no killing shape, and neither side can approach.
    for mover in ["black", "white"] {
        assert_eq!(black_gets(&format!("{seki} {mover}"), "A1"), 0);
        assert_eq!(black_gets(&format!("{seki} {mover}"), "C1"), 100);
    }
}

#[test]
fn playouts_kill_a_group_with_one_large_eye() {
    let dead = ".X.X.X./XXXXXXX/XXXXXXX/XXXXXXX/OOOOOXX/OO..OXX/O.X.OXX white";
    assert!(black_gets(dead, "A1") > 75);
}

#[test]
fn the_vital_points_are_those_of_the_known_dead_shapes() {
    let vital = |names: &str| vital_point(names.split(' ').map(point).collect::<Bits<NARROW>>());
    for killed in [
        "B2 A2 C2",
        "B2 A2 B1",
        "B2 A2 C2 B1",
        "B2 A2 C2 B1 B3",
        "B2 A2 C2 B1 A1",
        "B2 A2 C2 B1 B3 A1",
    ] {
        assert_eq!(vital(killed), Some(point("B2")), "{killed}");
    }
    for settled in [
        "A1 B1",
        "A1 B1 C1 D1",
        "A1 B1 A2 B2",
        "A1 B1 B2 C2",
        "A1 B1 C1 D1 B2",
        "A1 B1 C1 A2 B2 C2",
    ] {
        assert_eq!(vital(settled), None, "{settled}");
    }
}

#[test]
fn a_ladder_works_until_a_stone_breaks_it() {
    let runs = |second_row: &str| {
        let text = format!(
            "........./{second_row}/........./........./........./..X....../.XO....../..XX...../......... white"
        );
        runs_free(
            &position(&text).now.board.resized::<NARROW>(),
            Side::Second,
            point("D3"),
            &mut 40,
        )
    };
    assert!(!runs("........."));
    assert!(runs(".......O."));
}

fn check_short_strings<const W: usize>(state: &State) {
    let board = state.now.board.resized::<W>();
    for (side, most) in Side::BOTH.into_iter().zip([1, 2 + state.moves.len() % 2]) {
        for near in board.area.points().map(Bits::single) {
            let all = board.strings_beside(side, near).map(|string| board.liberties(string));
            let short: Bits<W> = all.filter(|it| it.len() <= most).collect();
            assert_eq!(board.last_liberties(side, near, most), short);
        }
    }
}

#[test]
fn tracing_that_stops_early_finds_the_same_short_strings() {
    for stones in 30..70 {
        check_short_strings::<NARROW>(&random_position(9, stones, stones as u64));
        check_short_strings::<WIDE>(&random_position(13, 2 * stones + 1, stones as u64));
    }
}
