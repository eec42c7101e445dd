//! Which shallow searches may stand in for a deep one, and by what margin.

use joust_core::Invalid;

use super::calibration::{Calibration, Fit, LONGEST};

/// The deepest search that checks a cut.
pub(super) const DEEPEST_CHECK: u32 = 10;

/// The fewest plies left at which EndCut checks. Below, solving costs less than estimating.
pub(super) const LOWEST_ENDCUT: u32 = 10;

/// One shallow search and how to read it, in steps of the result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Check {
    pub(super) depth: u32,
    pub(super) a: f32,
    pub(super) b: f32,
    pub(super) sigma: f32,
}

/// The selective part of a search.
#[derive(Clone, Debug, Default)]
pub struct Cuts {
    /// By plies left: the threshold, and the checks for each height.
    midgame: Vec<(f32, Vec<Vec<Check>>)>,
    /// By plies left: the checks against the final result.
    endgame: Vec<Vec<Check>>,
    /// EndCut begins when the depth is within this many plies of the end.
    pub(super) endcut_gap: Option<u32>,
}

impl Cuts {
    /// No cuts: a full-width search.
    pub fn none() -> Self {
        Self::default()
    }

    /// ProbCut: at height `deep`, cut if a search of depth `shallow` puts the value `t` standard
    /// deviations outside the window.
    pub fn probcut(
        calibration: &Calibration,
        t: f64,
        shallow: u32,
        deep: u32,
    ) -> Result<Self, Invalid> {
        if shallow >= deep {
            return Err(Invalid::new(format!(
                "the shallow depth {shallow} must be less than the deep one, {deep}"
            )));
        }
        if !calibration.fits.iter().any(|fit| fit.deep.is_some() && fit.shallow == shallow) {
            return Err(Invalid::new(format!(
                "the calibration has no fit for the shallow depth {shallow}"
            )));
        }
        Ok(Self::midgame(
            calibration,
            |_| t,
            |height| Vec::from_iter((height == deep).then_some(shallow)),
        ))
    }

    /// Multi-ProbCut: checks of rising depth at every height. `t` gives the threshold for a
    /// number of plies left.
    pub fn multi(calibration: &Calibration, t: impl Fn(u32) -> f64) -> Self {
        Self::midgame(calibration, t, midgame_depths)
    }

    /// Adds EndCut, which takes over from deepening when the depth is within `gap` plies of the
    /// end of the game.
    pub fn with_endcut(mut self, calibration: &Calibration, gap: u32) -> Result<Self, Invalid> {
        if calibration.fits.iter().all(|fit| fit.deep.is_some()) {
            return Err(Invalid::new("the calibration has no fits for the endgame"));
        }
        let at = |remaining| {
            checks(
                &calibration.stage(remaining, true),
                remaining,
                remaining,
                endgame_depths(remaining),
            )
        };
        self.endgame = (0..=LONGEST).map(at).collect();
        self.endcut_gap = Some(gap);
        Ok(self)
    }

    fn midgame(
        calibration: &Calibration,
        t: impl Fn(u32) -> f64,
        depths: impl Fn(u32) -> Vec<u32>,
    ) -> Self {
        let at = |remaining| {
            let stage = calibration.stage(remaining, false);
            let heights =
                (0..remaining).map(|height| checks(&stage, remaining, height, depths(height)));
            (t(remaining) as f32, heights.collect())
        };
        Self { midgame: (0..=LONGEST).map(at).collect(), ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn at_height(&self, remaining: u32, height: u32) -> (f32, &[Check]) {
        let Some((t, heights)) = self.midgame.get(remaining as usize) else { return (0.0, &[]) };
        (*t, heights.get(height as usize).map_or(&[], Vec::as_slice))
    }

    #[inline(always)]
    pub(super) fn to_the_end(&self, remaining: u32) -> &[Check] {
        self.endgame.get(remaining as usize).map_or(&[], Vec::as_slice)
    }
}

fn checks(stage: &[&Fit], remaining: u32, height: u32, depths: Vec<u32>) -> Vec<Check> {
    let fits = depths.into_iter().filter_map(|depth| Fit::choose(stage, remaining, height, depth));
    fits.map(|Fit { shallow, a, b, sigma, .. }| Check { depth: shallow, a, b, sigma }).collect()
}

/// The static value, and then a search of about a third of the height: 5 at height 17.
fn midgame_depths(height: u32) -> Vec<u32> {
    if height < 1 {
        return Vec::new();
    }
    let mut depths = vec![0];
    let deep = (height * 33 / 100).min(DEEPEST_CHECK - 1);
    let deep = deep + (deep + height) % 2;
    if deep >= 5 {
        depths.push(deep - 4);
    }
    if height > 2 {
        depths.push(deep);
    }
    depths.dedup();
    depths
}

fn endgame_depths(remaining: u32) -> Vec<u32> {
    if remaining < LOWEST_ENDCUT {
        return Vec::new();
    }
    let mut depths = vec![0];
    let deep = (remaining.saturating_sub(10) * 40 / 100).min(DEEPEST_CHECK);
    if deep >= 5 {
        depths.push(deep - 4);
    }
    depths.push(deep);
    depths.dedup();
    depths
}
