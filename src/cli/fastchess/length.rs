//! `-games`, `-repeat` and `-rounds`, which fastchess and cutechess-cli read differently.
//!
//! In fastchess a round is one opening, and the later of `-games` and `-repeat` gives its games. In
//! cutechess-cli a round has `-games` games, and each opening is played `-repeat` times.

use super::flag::Flag;
use crate::error::{Error, Result};

/// The flags as they were given.
#[derive(Clone, Copy, Default)]
pub(super) struct Length {
    games: Option<u32>,
    repeat: Option<u32>,
    rounds: Option<u32>,
    is_repeat_last: bool,
    /// Whether `-openings` has `policy=round`, under which all of a round has one opening.
    pub(super) has_policy: bool,
}

/// What is played.
pub(super) struct Rounds {
    pub(super) rounds: u32,
    /// The games of each round, which all have the same opening.
    pub(super) games: u32,
    /// How the flags were read, where that may surprise.
    pub(super) remark: Option<String>,
}

impl Length {
    pub(super) fn read(&mut self, flag: Flag) -> Result<()> {
        let is_bare_repeat = flag.name == "-repeat" && flag.values.is_empty();
        let count = Some(if is_bare_repeat { 2 } else { flag.only()?.count()? });
        match flag.name {
            "-rounds" => self.rounds = count,
            "-games" => (self.games, self.is_repeat_last) = (count, false),
            _ => (self.repeat, self.is_repeat_last) = (count, true),
        }
        Ok(())
    }

    /// Reads the flags as fastchess does, unless that would refuse them or lose the match's length.
    pub(super) fn rounds(self) -> Result<Rounds> {
        match self.games {
            Some(games @ 3..) if self.is_repeat_last || self.rounds > Some(2) => {
                self.as_cutechess(games)
            }
            _ => Ok(self.as_fastchess()),
        }
    }

    fn as_fastchess(self) -> Rounds {
        let (kept, dropped, name) = match self.is_repeat_last {
            true => (self.repeat, self.games, "-games"),
            false => (self.games, self.repeat, "-repeat"),
        };
        let mut games = kept.unwrap_or(2);
        let mut rounds = self.rounds.unwrap_or(2);
        let dropped = dropped.filter(|&dropped| dropped != games);
        let is_swapped = games > 2;
        if is_swapped {
            std::mem::swap(&mut games, &mut rounds);
        }
        let times = times(games);
        let outcome = format!("as in fastchess: each pairing plays {rounds} openings {times}");
        let remark = match dropped {
            Some(count) => Some(format!("`{name} {count}` is dropped, {outcome}")),
            None if is_swapped && self.rounds.is_none() => {
                Some(format!("{rounds} is taken for the number of rounds, {outcome}"))
            }
            None => None,
        };
        Rounds { rounds, games, remark }
    }

    fn as_cutechess(self, games_per_round: u32) -> Result<Rounds> {
        let games = if self.has_policy { games_per_round } else { self.repeat.unwrap_or(1) };
        if !(1..=2).contains(&games) {
            let flag = if self.has_policy { "policy=round" } else { &format!("-repeat {games}") };
            let reason = format!(
                "`{flag}` would play each opening {games} times, and only once or twice is supported"
            );
            return Err(Error::input(reason));
        }
        let total = games_per_round.saturating_mul(self.rounds.unwrap_or(1));
        let rounds = total.div_ceil(games);
        let times = times(games);
        let mut remark = format!(
            "`-games {games_per_round}` is read as in cutechess-cli: each pairing plays {rounds} openings {times}"
        );
        if !total.is_multiple_of(games) {
            remark += ", with one more game so that the last opening is played from both sides";
        }
        Ok(Rounds { rounds, games, remark: Some(remark) })
    }
}

fn times(games: u32) -> &'static str {
    if games == 1 { "once" } else { "twice" }
}
