//! The cores of this machine, where several runs take turns on them a pair at a time.
//!
//! A game of a run whose concurrency is N takes one Nth of the machine, and the games together never
//! take more than the whole. The runs' threads of the same number form a lane, in which one plays
//! at a time, so that `{slot}` and `pin` mean what they do in a single run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::Thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// The whole machine, in units so small that rounding never makes room for another game.
const WHOLE: u64 = 1 << 32;
/// A thread that has waited this long for its turn ends its engines, which hold memory.
const LONG_WAIT: Duration = Duration::from_secs(10);
/// A build that hangs must not hold up the others for ever.
const LONGEST_RESERVATION: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub(crate) struct Cores(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    runs: BTreeMap<u64, Member>,
    /// For each lane in use, the run that has it, and since when.
    turns: BTreeMap<usize, (u64, Instant)>,
    shares: u64,
}

/// A turn for work that is no game. It ends when it is dropped, or after a minute.
pub(crate) struct Reservation {
    _until_dropped: mpsc::Sender<()>,
}

struct Member {
    priority: i64,
    /// What one of its games takes of the machine.
    size: u64,
    /// What its games in play take.
    load: u64,
    /// The seconds of the whole machine that it has had.
    used: f64,
    /// Its threads that want a turn, by lane.
    waiting: BTreeMap<usize, Thread>,
    is_closed: bool,
}

impl State {
    /// Gives each free lane to the run of the highest priority that wants it. Among equals, it goes
    /// to the run that has the least of the machine, and then to the one that has had the least.
    fn hand_out(&mut self) {
        loop {
            let load: u64 = self.runs.values().map(|run| run.load).sum();
            let wanting = self.runs.iter_mut().filter_map(|(&id, run)| {
                let lane = *run.waiting.keys().find(|lane| !self.turns.contains_key(lane))?;
                Some((id, run, lane))
            });
            let rank = |run: &Member| (Reverse(run.priority), run.load);
            let first = wanting.min_by(|(_, one, _), (_, other, _)| {
                rank(one).cmp(&rank(other)).then(one.used.total_cmp(&other.used))
            });
            // No smaller game goes ahead of one that does not fit yet, or that might never fit.
            let Some((id, run, lane)) = first.filter(|(_, run, _)| load + run.size <= WHOLE) else {
                return;
            };
            run.load += run.size;
            self.turns.insert(lane, (id, Instant::now()));
            run.waiting.remove(&lane).iter().for_each(Thread::unpark);
        }
    }

    fn has_turn(&self, id: u64, lane: usize) -> bool {
        self.turns.get(&lane).is_some_and(|&(holder, _)| holder == id)
    }

    fn end_turn(&mut self, id: u64, lane: usize) {
        if self.has_turn(id, lane)
            && let Some((_, since)) = self.turns.remove(&lane)
            && let Some(run) = self.runs.get_mut(&id)
        {
            run.load -= run.size;
            run.used += since.elapsed().as_secs_f64() * run.size as f64 / WHOLE as f64;
        }
    }
}

impl Cores {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A part in these cores for a run.
    pub(crate) fn share(&self, priority: i64) -> Share {
        let mut state = self.state();
        state.shares += 1;
        Share { cores: self.clone(), id: state.shares - 1, priority }
    }

    /// Waits for one core, on which to build while the others play.
    pub(crate) fn reserve_core(&self) -> Result<Reservation> {
        self.reserve(crate::system::cores())
    }

    /// Waits until nothing is built or played, so that the machine's speed can be measured.
    pub(crate) fn reserve_all(&self) -> Result<Reservation> {
        self.reserve(1)
    }

    /// Waits, ahead of every run, for one of so many `parts` of the machine. Each reservation takes
    /// the first lane, and so there is one at a time.
    fn reserve(&self, parts: usize) -> Result<Reservation> {
        let share = self.share(i64::MAX);
        share.join(parts);
        let mut lane = share.lane(0);
        lane.take_turn(|| {});
        let (sender, dropped) = mpsc::channel();
        let hold = move || {
            let _turn = (lane, share);
            let _ = dropped.recv_timeout(LONGEST_RESERVATION);
        };
        let thread = std::thread::Builder::new().spawn(hold);
        thread.map_err(|source| Error::System { action: "start a thread", source })?;
        Ok(Reservation { _until_dropped: sender })
    }

    /// Whether a run has no core, as one of a higher priority plays.
    pub(crate) fn is_outranked(&self, id: u64) -> bool {
        let state = self.state();
        let is_above = |run: &Member| {
            state.runs.values().any(|other| other.priority > run.priority && other.load > 0)
        };
        state.runs.get(&id).is_some_and(|run| run.load == 0 && is_above(run))
    }
}

/// One run's part in the cores. Dropping it frees them even of a game that does not end.
pub(crate) struct Share {
    cores: Cores,
    id: u64,
    priority: i64,
}

impl Share {
    /// Begins to take turns, and gives the number of runs that now do.
    pub(super) fn join(&self, concurrency: usize) -> usize {
        let mut state = self.cores.state();
        // A newcomer has no claim to the time that others had before it came.
        let equals = state.runs.values().filter(|run| run.priority == self.priority);
        let member = Member {
            priority: self.priority,
            size: WHOLE / concurrency as u64,
            load: 0,
            used: equals.map(|run| run.used).reduce(f64::min).unwrap_or(0.0),
            waiting: BTreeMap::new(),
            is_closed: false,
        };
        state.runs.insert(self.id, member);
        state.runs.len()
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn priority(&self) -> i64 {
        self.priority
    }

    pub(crate) fn cores(&self) -> &Cores {
        &self.cores
    }

    pub(super) fn lane(&self, index: usize) -> Lane {
        Lane { cores: self.cores.clone(), id: self.id, index }
    }

    /// Asks for no more turns.
    pub(super) fn close(&self) {
        let mut state = self.cores.state();
        if let Some(run) = state.runs.get_mut(&self.id) {
            run.is_closed = true;
            std::mem::take(&mut run.waiting).values().for_each(Thread::unpark);
        }
        state.hand_out();
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut state = self.cores.state();
        state.runs.remove(&self.id);
        state.turns.retain(|_, &mut (holder, _)| holder != self.id);
        state.hand_out();
    }
}

/// What one thread of a run takes its turns through.
pub(super) struct Lane {
    cores: Cores,
    id: u64,
    index: usize,
}

impl Lane {
    /// Ends any turn and waits for the next, in one step, or a run of short games would lose its
    /// core to one of long games after each pair. It is false once the run is closed.
    pub(super) fn take_turn(&mut self, mut after_long_wait: impl FnMut()) -> bool {
        let mut state = self.cores.state();
        state.end_turn(self.id, self.index);
        if let Some(run) = state.runs.get_mut(&self.id).filter(|run| !run.is_closed) {
            run.waiting.insert(self.index, std::thread::current());
        }
        state.hand_out();
        let started = Instant::now();
        while !state.has_turn(self.id, self.index) {
            if state.runs.get(&self.id).is_none_or(|run| run.is_closed) {
                return false;
            }
            drop(state);
            if started.elapsed() >= LONG_WAIT {
                after_long_wait();
            }
            std::thread::park_timeout(LONG_WAIT);
            state = self.cores.state();
        }
        true
    }

    pub(super) fn release(&mut self) {
        let mut state = self.cores.state();
        state.end_turn(self.id, self.index);
        state.hand_out();
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of the machine that each run gets of 1,000, given its priority, its concurrency
    /// and the seconds of a pair. No thread waits: time is moved on from one pair's end to the next.
    fn simulate<const N: usize>(runs: [(i64, usize, u64); N]) -> [f64; N] {
        let cores = Cores::default();
        let mut shares = Vec::new();
        for (id, (priority, concurrency, _)) in (0..).zip(runs) {
            shares.push(cores.share(priority));
            shares[id as usize].join(concurrency);
            let threads = (0..concurrency).map(|lane| (lane, std::thread::current()));
            cores.state().runs.get_mut(&id).unwrap().waiting.extend(threads);
        }
        let mut state = cores.state();
        let mut ends = BTreeMap::new();
        let mut had = [0.0; N];
        state.hand_out();
        for now in 0..1000 {
            for (lane, (id, _)) in state.turns.clone() {
                let (_, concurrency, seconds) = runs[id as usize];
                had[id as usize] += 1.0 / concurrency as f64;
                if *ends.entry(lane).or_insert(now + seconds) == now + 1 {
                    ends.remove(&lane);
                    state.turns.insert(lane, (id, Instant::now() - Duration::from_secs(seconds)));
                    state.end_turn(id, lane);
                    state.runs.get_mut(&id).unwrap().waiting.insert(lane, std::thread::current());
                    state.hand_out();
                }
            }
            let loads = state.turns.values().map(|&(id, _)| 1.0 / runs[id as usize].1 as f64);
            assert!(loads.sum::<f64>() <= 1.0 + 1e-9);
        }
        had
    }

    #[test]
    fn equals_get_equal_time_however_long_their_games_and_no_core_is_idle() {
        for concurrency in [1, 2, 3, 7, 12] {
            let had = simulate([1, 5, 20].map(|seconds| (0, concurrency, seconds)));
            assert!(had.iter().all(|time| (300.0..370.0).contains(time)), "{concurrency}: {had:?}");
            assert!(had.iter().sum::<f64>() > 999.9, "{concurrency}: {had:?}");
        }
    }

    #[test]
    fn a_measurement_waits_for_a_build_to_end() {
        let cores = Cores::default();
        let building = cores.reserve_core().unwrap();
        std::thread::scope(|scope| {
            let measuring = scope.spawn(|| cores.reserve_all().unwrap());
            while cores.state().runs.get(&1).is_none_or(|run| run.waiting.is_empty()) {
                assert!(!measuring.is_finished());
                std::thread::yield_now();
            }
            drop(building);
            let _measuring = measuring.join().unwrap();
            assert_eq!(cores.state().runs[&1].load, WHOLE);
        });
    }

    #[test]
    fn a_higher_priority_gets_every_core() {
        assert_eq!(simulate([(0, 4, 1), (1, 4, 9), (-1, 2, 1)]), [0.0, 1000.0, 0.0]);
    }

    #[test]
    fn a_run_of_large_games_is_not_starved_by_one_of_small_games_nor_that_by_it() {
        for large in [1, 2] {
            let had = simulate([(0, 8, 3), (0, large, 7)]);
            assert!(had.iter().all(|&time| time > 300.0), "{large}: {had:?}");
        }
    }
}
