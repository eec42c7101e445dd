//! The order in which moves are tried.

use super::budget::Stopped;
use super::domain::{Domain, Node};
use super::midgame::{INFINITY, UNKNOWN};
use super::root::Search;

/// The steps below its target at which a move is not worth ranking finely.
const HOPELESS: i32 = 6;

/// The steps above its target at which a move is surely good enough.
const AMPLE: i32 = 2;

/// The moves of a set, lowest first.
#[inline(always)]
pub(super) fn each(mut moves: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let mv = (moves != 0).then(|| moves.trailing_zeros() as u8);
        moves &= moves.wrapping_sub(1);
        mv
    })
}

/// The set that holds this move alone, or nothing for no move.
#[inline(always)]
pub(super) fn only(mv: u8) -> u64 {
    1_u64.checked_shl(mv.into()).unwrap_or(0)
}

/// How often each move has lately been the best, for either parity of the plies left.
pub(super) struct History([[u16; 64]; 2]);

impl History {
    pub(super) fn new() -> Self {
        Self([[1 << 13; 64]; 2])
    }

    #[inline(always)]
    pub(super) fn favourite(&self, remaining: u32, moves: u64) -> u8 {
        let rates = &self.0[remaining as usize % 2];
        let ranked =
            each(moves).map(|mv| u32::from(rates[usize::from(mv % 64)]) << 6 | u32::from(mv));
        (ranked.fold(0, u32::max) % 64) as u8
    }

    /// Records that `best` cut off after the moves of `failed` did not.
    #[inline(always)]
    pub(super) fn reward(&mut self, remaining: u32, best: u8, failed: u64) {
        let rates = &mut self.0[remaining as usize % 2];
        let rate = &mut rates[usize::from(best % 64)];
        *rate += (u16::MAX - *rate) >> 2;
        for mv in each(failed) {
            rates[usize::from(mv % 64)] -= rates[usize::from(mv % 64)] >> 2;
        }
    }
}

/// Moves waiting their turn, each with the static value of the position that it leads to.
pub(super) struct Queue {
    /// Rank, value and move in one number, so that the least is found without a branch.
    items: [i64; 64],
    length: usize,
}

impl Queue {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { items: [0; 64], length: 0 }
    }

    #[inline(always)]
    fn push(&mut self, rank: i32, value: i32, mv: u8) {
        self.items[self.length % 64] =
            i64::from(rank) << 32 | i64::from(value as u16) << 16 | i64::from(mv);
        self.length += 1;
    }

    /// Takes the move of lowest rank. Most nodes need only the first, so nothing is sorted.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<(u8, i32)> {
        let (last, rest) = self.items[..self.length].split_last_mut()?;
        let mut least = *last;
        for item in rest {
            (least, *item) = (least.min(*item), least.max(*item));
        }
        self.length -= 1;
        Some(Self::unpack(least))
    }

    /// Takes the move of lowest rank that is not `busy`, or the lowest of all if there is none.
    pub(super) fn pop_avoiding(&mut self, busy: impl Fn(u8) -> bool) -> Option<(u8, i32)> {
        let items = &mut self.items[..self.length];
        items.sort_unstable();
        let place = items.iter().position(|&item| !busy(item as u8)).unwrap_or(0);
        self.length = self.length.checked_sub(1)?;
        items.swap(place, self.length);
        Some(Self::unpack(items[self.length]))
    }

    #[inline(always)]
    fn unpack(item: i64) -> (u8, i32) {
        (item as u8, i32::from((item >> 16) as i16))
    }
}

/// How moves are ranked at a node.
#[derive(Clone, Copy)]
pub(super) struct Ranking {
    /// The depth of the search that values each move.
    pub(super) depth: u32,
    /// The value that a move must reach.
    pub(super) target: i32,
    /// The weight of the opponent's freedom, in sixteenths.
    pub(super) freedom: i32,
    /// What to change in a move's key to fetch its entry, if that will be wanted.
    pub(super) salt: Option<u64>,
    /// The static value from which the position after a move is sure to be cut.
    pub(super) cut_from: i32,
}

impl<D: Domain> Search<'_, D> {
    #[inline(always)]
    pub(super) fn rank(
        &mut self,
        node: &Node<D>,
        moves: u64,
        ranking: Ranking,
        queue: &mut Queue,
    ) -> Result<(), Stopped> {
        let domain = self.domain;
        if moves.is_power_of_two() {
            queue.push(0, UNKNOWN, moves.trailing_zeros() as u8);
            return Ok(());
        }
        // No branch waits for a value here, so the evaluations overlap.
        let (mut static_evals, mut hopeful) = ([0_i16; 64], 0);
        for mv in each(moves) {
            let static_eval = self.evaluate(&node.then(domain, domain.play(&node.position, mv)));
            static_evals[usize::from(mv % 64)] = static_eval as i16;
            hopeful |= u64::from(static_eval < ranking.cut_from) << mv;
        }
        // One of the moves that will be cut gives the same bound as all of them.
        if let Some(mv) = each(moves & !hopeful).next() {
            queue.push(i32::MAX, static_evals[usize::from(mv % 64)].into(), mv);
        }
        for mv in each(hopeful) {
            let position = domain.play(&node.position, mv);
            if let Some(salt) = ranking.salt {
                domain.prefetch(self.table.bucket(domain.key(&position) ^ salt));
            }
            let freedom = domain.freedom(&position) * ranking.freedom / 16;
            let static_eval = static_evals[usize::from(mv % 64)].into();
            let mut reply = static_eval;
            if ranking.depth > 0 {
                let child = node.then(domain, position);
                let hopeless = (HOPELESS * D::STEP - ranking.target).min(INFINITY);
                reply =
                    self.search::<true>(&child, static_eval, ranking.depth, -INFINITY, hopeless)?;
            }
            // Among moves that are surely good enough, the smaller tree counts for more.
            let surplus = (-reply - ranking.target - AMPLE * D::STEP).max(0);
            queue.push(reply + surplus / 2 + freedom, static_eval, mv);
        }
        Ok(())
    }
}
