//! The rounds of self-play and fitting that `joust train othello` is asked for.

use joust_core::{Invalid, Seed, ToolCall};

use crate::setup::count;

/// One game in this many is kept out of the fit, to measure it.
pub(crate) const HOLD_OUT: usize = 50;

/// A fit takes the games of so many of the latest rounds.
const ROUNDS_FITTED: usize = 4;

/// The share of the pace at which a last round refines the weights.
const REFINING_PACE: f64 = 0.25;

#[derive(Clone)]
pub(crate) struct Round {
    /// Such as "round 2 of 5: ", if there are several.
    heading: String,
    pub(crate) games: usize,
    pub(crate) depth: u32,
    pub(crate) seed: Seed,
    /// The rounds before it whose games its fit also takes.
    pub(crate) earlier: usize,
    /// Whether its fit starts from nothing.
    pub(crate) fresh: bool,
    pub(crate) epochs: u32,
    pub(crate) pace: f64,
}

impl Round {
    pub(crate) fn all(call: &ToolCall) -> Result<Vec<Self>, Invalid> {
        let options = &call.options;
        let whole = Self {
            heading: String::new(),
            games: count(options, "games") as usize,
            depth: count(options, "depth"),
            seed: call.seed(),
            earlier: ROUNDS_FITTED - 1,
            fresh: options.flag("fresh"),
            epochs: count(options, "epochs"),
            pace: options.real("pace"),
        };
        let mut rounds = whole.split(count(options, "rounds"))?;
        match count(options, "refine") as usize {
            0 => {}
            1..HOLD_OUT => {
                return Err(Invalid::new(format!("`refine` must be 0, or at least {HOLD_OUT}")));
            }
            games => rounds.push(Self {
                heading: "refining: ".to_owned(),
                games,
                earlier: 0,
                fresh: false,
                epochs: 1,
                pace: REFINING_PACE * whole.pace,
                ..whole
            }),
        }
        if rounds.len() > 1 && options.flag("label") {
            return Err(Invalid::new("`label` fits nothing, so it allows only one round"));
        }
        Ok(rounds)
    }

    /// Early rounds are small and shallow, since poor weights gain from any lesson.
    fn split(&self, rounds: u32) -> Result<Vec<Self>, Invalid> {
        if rounds == 1 {
            return Ok(vec![self.clone()]);
        }
        // Each round has half as many games again as the one before.
        let share = |round: u32| 3_u64.pow(round) << (rounds - round);
        let (games, shares) = (self.games as u64, (0..rounds).map(share).sum::<u64>());
        let fewest = (HOLD_OUT as u64 * shares).div_ceil(share(0));
        if games < fewest {
            let reason = format!("{rounds} rounds need at least {fewest} `games`, not {games}");
            return Err(Invalid::new(reason));
        }
        let round = |round: u32| Self {
            heading: format!("round {} of {rounds}: ", round + 1),
            games: (games * share(round) / shares) as usize,
            depth: self.depth.saturating_sub((rounds - round).saturating_sub(2) / 2).max(1),
            seed: self.seed.numbered(round.into()),
            ..*self
        };
        Ok((0..rounds).map(round).collect())
    }

    pub(crate) fn task(&self, name: &str) -> String {
        format!("{}{name}", self.heading)
    }
}
