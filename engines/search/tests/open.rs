//! The open-ended search against retrograde analysis, on a made-up game with cycles.

use joust_core::{Limit, Request, Seed};
use joust_search::alphabeta::{Cuts, Open, OpenEnded, Search, Table};

const ROOMS: u64 = 3000;

/// The players move one token through rooms with one-way doors. Who finds no door loses.
#[derive(Clone, Copy)]
struct Maze;

/// The token's room, and who moves it.
type Token = (u64, bool);

fn doors(room: u64) -> impl Iterator<Item = u64> {
    let count = [0, 3, 3, 3, 4, 4, 4, 4][Seed(room).labelled("doors").0 as usize % 8];
    (0..count).map(move |door| Seed(room).numbered(door).0 % ROOMS)
}

impl OpenEnded for Maze {
    type Position = Token;
    type Move = u64;

    const STEP: i32 = 10;
    const DECISIVE: i32 = 100;
    const SLOTS: usize = ROOMS as usize;

    fn moves(self, token: &Token, moves: &mut Vec<u64>) {
        moves.extend(doors(token.0));
    }

    fn forcing_moves(self, _: &Token, _: &mut Vec<u64>) {}

    fn urgency(self, _: &Token, _: u64) -> i16 {
        0
    }

    fn slot(self, _: &Token, room: u64) -> usize {
        room as usize
    }

    fn play(self, token: &Token, room: u64) -> Token {
        (room, !token.1)
    }

    fn in_check(self, _: &Token) -> bool {
        false
    }

    fn is_lost(self, _: &Token) -> bool {
        true
    }

    fn is_drawn(self, _: &Token) -> bool {
        false
    }

    fn reversible_plies(self, _: &Token) -> usize {
        usize::MAX
    }

    fn key(self, token: &Token) -> u64 {
        Seed(token.0).labelled("key").numbered(token.1.into()).0
    }

    fn stage(self, _: &Token) -> u32 {
        1
    }

    fn evaluate(self, token: &Token) -> i32 {
        doors(token.0).count() as i32 * Self::STEP
    }
}

/// By room: the length of the game under best play, if it is less than `limit`. The mover wins an
/// odd one.
fn lengths(limit: i32) -> Vec<Option<i32>> {
    (0..limit).fold(vec![None; ROOMS as usize], |known, plies| {
        let settle = |room: u64| {
            let mut after = doors(room).map(|next| known[next as usize]);
            let ends = if plies % 2 == 1 {
                after.any(|it| it == Some(plies - 1))
            } else {
                after.all(|it| it.is_some_and(|length| length % 2 == 1))
            };
            known[room as usize].or(ends.then_some(plies))
        };
        (0..ROOMS).map(settle).collect()
    })
}

#[test]
fn wins_and_losses_are_found_at_their_distance() {
    let (lengths, cuts, mut table) = (lengths(100), Cuts::none(), Table::new(1 << 16).unwrap());
    let (request, mut checked) = (Request::new(Limit::depth(8)), [0; 2]);
    for (room, length) in (0..).zip(&lengths) {
        table.clear();
        let search = Search::new(Open::new(Maze), &mut table, &cuts, &request);
        let found = search.think_after(&[], &(room, false));
        match *length {
            Some(plies @ 0..8) => {
                let moves = if plies % 2 == 1 { (plies + 1) / 2 } else { -plies / 2 };
                assert_eq!(found.mate, Some(moves), "room {room}");
                checked[0] += 1;
            }
            Some(_) => {}
            None => {
                assert_eq!(found.mate, None, "room {room}");
                checked[1] += 1;
            }
        }
    }
    assert!(checked.iter().all(|&count| count > 200), "{checked:?}");
}
