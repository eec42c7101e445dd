//! Which shallow searches may stand in for a deep one, and by what margin.

use joust_core::Invalid;

use super::calibration::{Calibration, Fit, LONGEST};
use super::sigma::SigmaModel;
use super::tree::Tree;

/// The deepest search that checks a cut.
pub(super) const DEEPEST_CHECK: u32 = 10;

/// The fewest plies left at which EndCut checks. Below, solving costs less than estimating.
pub(super) const LOWEST_ENDCUT: u32 = 9;

/// The most checks at one height.
const MOST_CHECKS: usize = 3;

/// The height at which Multi-ProbCut's threshold is the one given.
const NOMINAL_HEIGHT: u32 = 4;

/// The share by which that threshold grows with each ply, since a wrong cut high in the tree does
/// more harm.
const CAUTION_PER_PLY: f64 = 0.08;

/// The height from which it grows no more.
const FULL_CAUTION_HEIGHT: u32 = 10;

/// A null move's search is one more ply shallower for each so many plies of height.
const PLIES_PER_REDUCTION: u32 = 4;

/// One shallow search and how to read it: the fit, solved for the shallow value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Check {
    pub(super) depth: u32,
    scale: f32,
    /// In steps of the result, like `spread`.
    shift: f32,
    spread: f32,
}

impl Check {
    /// The shallow values that put the deep one `t` standard deviations below and above `beta`.
    #[inline(always)]
    pub(super) fn bounds<D: Tree>(&self, t: f32, beta: i32) -> [i32; 2] {
        let centre = beta as f32 * self.scale - self.shift * D::UNIT as f32;
        let margin = t * self.spread * D::UNIT as f32;
        [i32::from((centre - margin) as i16) - 1, i32::from((centre + margin) as i16)]
    }
}

/// The checks at one height, in the order that they are made.
#[derive(Clone, Copy, Debug, Default)]
struct Checks {
    list: [Check; MOST_CHECKS],
    length: u32,
    t: f32,
}

impl Checks {
    fn new(stage: &[&Fit], remaining: u32, height: u32, depths: Vec<u32>) -> Self {
        let fits =
            depths.into_iter().filter_map(|depth| Fit::choose(stage, remaining, height, depth));
        let mut checks = Self::default();
        for (check, Fit { shallow, a, b, sigma, .. }) in checks.list.iter_mut().zip(fits) {
            *check = Check { depth: shallow, scale: 1.0 / a, shift: b / a, spread: sigma / a };
            checks.length += 1;
        }
        checks
    }

    #[inline(always)]
    fn as_slice(&self) -> &[Check] {
        &self.list[..MOST_CHECKS.min(self.length as usize)]
    }
}

/// How often a search checked a node for a probable cut, and how often that ended the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CutCounts {
    /// The nodes that were checked.
    pub tried: u64,
    /// Those of them that were cut.
    pub made: u64,
}

impl std::ops::AddAssign for CutCounts {
    fn add_assign(&mut self, other: Self) {
        self.tried += other.tried;
        self.made += other.made;
    }
}

/// The selective part of a search.
#[derive(Clone, Debug, Default)]
pub struct Cuts {
    /// By plies left, and then by height.
    midgame: Vec<[Checks; LONGEST as usize]>,
    /// By plies left: the checks against the final result.
    endgame: Vec<Checks>,
    /// By plies left; empty if sigma goes by the stage alone.
    sigma_models: Vec<Option<SigmaModel>>,
    /// EndCut begins when the depth is within this many plies of the end.
    pub(super) endcut_gap: Option<u32>,
    /// The least by which a null move's search is shallower than a move's.
    null_move: Option<u32>,
}

impl Cuts {
    /// No cuts: a full-width search.
    pub fn none() -> Self {
        Self::default()
    }

    /// Whether any of the cuts goes by a calibration.
    pub(super) fn are_probable(&self) -> bool {
        !self.midgame.is_empty()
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
            |_, _| t,
            |height| Vec::from_iter((height == deep).then_some(shallow)),
        ))
    }

    /// Multi-ProbCut: checks of rising depth at every height. `t` gives the threshold for a
    /// stage, such as the plies left, at height 4. It is 8% less for each ply below, and 8% more for each
    /// above, up to height 10.
    pub fn multi(calibration: &Calibration, t: impl Fn(u32) -> f64) -> Self {
        let at_height = |remaining, height: u32| {
            let above = f64::from(height.min(FULL_CAUTION_HEIGHT)) - f64::from(NOMINAL_HEIGHT);
            t(remaining) * (1.0 + CAUTION_PER_PLY * above)
        };
        Self::midgame(calibration, at_height, midgame_depths)
    }

    /// Adds EndCut, which takes over from deepening when the depth is within `gap` plies of the
    /// end of the game.
    pub fn with_endcut(mut self, calibration: &Calibration, gap: u32) -> Result<Self, Invalid> {
        if calibration.fits.iter().all(|fit| fit.deep.is_some()) {
            return Err(Invalid::new("the calibration has no fits for the endgame"));
        }
        let at = |remaining| {
            Checks::new(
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

    /// Lets the sigma of each cut in the middle game depend on the position.
    pub fn with_sigma_by_position(self, calibration: &Calibration) -> Result<Self, Invalid> {
        let models = &calibration.sigma_models;
        if models.is_empty() {
            return Err(Invalid::new(
                "the calibration has no model of sigma by position; \
                 make it again with `joust calibrate GAME --sigma position`",
            ));
        }
        let at = |remaining| models.iter().find(|it| it.remaining.contains(&remaining)).cloned();
        Ok(Self { sigma_models: (0..=LONGEST).map(at).collect(), ..self })
    }

    #[inline(always)]
    pub(super) fn sigma_model(&self, remaining: u32) -> Option<&SigmaModel> {
        self.sigma_models.get(remaining as usize)?.as_ref()
    }

    /// Adds null-move pruning: a mover who stands at `beta` or above, and stays there even after
    /// passing, cuts. That search is `reduction` plies shallower than a move's, and one more for
    /// each four of height. It applies where [`null_move`](super::OpenEnded::null_move) allows.
    #[must_use]
    pub fn with_null_move(self, reduction: u32) -> Self {
        Self { null_move: Some(reduction), ..self }
    }

    /// The depth to search after a null move at this height.
    #[inline(always)]
    pub(super) fn after_null_move(&self, height: u32) -> Option<u32> {
        Some((height - 1 - height / PLIES_PER_REDUCTION).saturating_sub(self.null_move?))
    }

    fn midgame(
        calibration: &Calibration,
        t: impl Fn(u32, u32) -> f64,
        depths: impl Fn(u32) -> Vec<u32>,
    ) -> Self {
        let at = |remaining| {
            let stage = calibration.stage(remaining, false);
            let at_height = |height| Checks::new(&stage, remaining, height, depths(height));
            std::array::from_fn(|height| Checks {
                t: t(remaining, height as u32) as f32,
                ..at_height(height as u32)
            })
        };
        Self { midgame: (0..=LONGEST).map(at).collect(), ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn at_height(&self, remaining: u32, height: u32) -> (f32, &[Check]) {
        let checks = self.midgame.get(remaining as usize).and_then(|it| it.get(height as usize));
        checks.map_or((0.0, &[]), |checks| (checks.t, checks.as_slice()))
    }

    #[inline(always)]
    pub(super) fn to_the_end(&self, remaining: u32) -> &[Check] {
        self.endgame.get(remaining as usize).map_or(&[], Checks::as_slice)
    }
}

/// The checks at a height reach nearly a third of it, with its parity: 2 at height 8, 5 at 17.
fn midgame_depths(height: u32) -> Vec<u32> {
    let reach = (height / 3).saturating_sub(1).min(DEEPEST_CHECK - 1);
    match height {
        0 => Vec::new(),
        1 | 2 => rising_to(height - 1),
        _ => rising_to(reach + (reach + height) % 2),
    }
}

fn endgame_depths(remaining: u32) -> Vec<u32> {
    let above = remaining.checked_sub(LOWEST_ENDCUT);
    above.map_or(Vec::new(), |above| rising_to((above / 2).min(DEEPEST_CHECK)))
}

/// Checks of rising depth, since the cheap ones settle the clear cases.
fn rising_to(deepest: u32) -> Vec<u32> {
    let mut depths = vec![0, deepest.saturating_sub(4), deepest];
    depths.dedup();
    depths
}
