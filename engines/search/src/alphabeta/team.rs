//! One search on several threads, after Weill's ABDADA.
//!
//! Every thread searches the same subtree, and they share the table. At a large node, all of them
//! join in on the first move. After that each prefers a move that no other is in. A thread that is
//! below a node which another has settled goes back to it, and reads its value from the table.

use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use joust_core::{Limit, Request};

use super::budget::Stopped;
use super::cuts::CutCounts;
use super::domain::{Domain, Node};
use super::ordering::Queue;
use super::root::{Finding, Search};

/// The least depth at which threads share a node. Smaller ones cost less to search twice.
pub(super) const SHARED_DEPTH: u32 = 5;

/// The fewest plies above [`Domain::FINISH`] at which threads share a node of a solve.
pub(super) const SHARED_PLIES: u32 = 4;

/// Nodes that fall on one counter are taken for each other, which only changes the order of moves.
const COUNTERS: usize = 1 << 14;

/// A call of the search at a shared node.
#[derive(Clone, Copy)]
pub(super) struct Task<N> {
    pub(super) node: N,
    pub(super) static_eval: i32,
    /// `None` for a search to the end of the game.
    pub(super) depth: Option<u32>,
    pub(super) principal: bool,
    pub(super) window: [i32; 2],
}

/// What the leader wants of the helpers.
enum Order<N> {
    Wait,
    /// With EndCut's threshold.
    Search(Task<N>, f32),
    Leave,
}

struct Team<N> {
    /// The latest order, and its number.
    order: Mutex<(Order<N>, u64)>,
    ordered: Condvar,
    /// For each helper: whether the order that it follows is out of date.
    recalled: Vec<AtomicBool>,
    /// The threads in each shared node.
    visitors: Vec<AtomicU16>,
    /// Counts the nodes that one thread has finished while another was in them.
    overtakes: AtomicU64,
}

impl<N: Copy> Team<N> {
    fn new(helpers: usize) -> Self {
        Self {
            order: Mutex::new((Order::Wait, 0)),
            ordered: Condvar::new(),
            recalled: (0..helpers).map(|_| AtomicBool::new(false)).collect(),
            visitors: (0..COUNTERS).map(|_| AtomicU16::new(0)).collect(),
            overtakes: AtomicU64::new(0),
        }
    }

    fn lock(&self) -> MutexGuard<'_, (Order<N>, u64)> {
        self.order.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn give(&self, order: Order<N>) {
        let mut latest = self.lock();
        *latest = (order, latest.1 + 1);
        self.recalled.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
        self.ordered.notify_all();
    }

    /// Waits for a task that came after order number `seen`. `None` ends the helper.
    fn take(&self, helper: usize, seen: &mut u64) -> Option<(Task<N>, f32)> {
        let mut latest = self.lock();
        loop {
            match *latest {
                (Order::Leave, _) => return None,
                (Order::Search(task, t), number) if number != *seen => {
                    *seen = number;
                    self.recalled[helper].store(false, Ordering::Relaxed);
                    return Some((task, t));
                }
                _ => latest = self.ordered.wait(latest).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    fn visitors(&self, key: u64, depth: Option<u32>) -> &AtomicU16 {
        let offset = depth.map_or(0, |depth| 1 + depth as usize);
        &self.visitors[(key as usize).wrapping_add(offset) % COUNTERS]
    }
}

/// Ends the helpers, even if the leader panics.
struct Dismissal<'a, N: Copy>(&'a Team<N>);

impl<N: Copy> Drop for Dismissal<'_, N> {
    fn drop(&mut self) {
        self.0.give(Order::Leave);
    }
}

/// A shared node that a thread is in, as the table would settle it.
struct Ancestor {
    key: u64,
    draft: u8,
    window: [i32; 2],
}

/// One thread's part in a team.
pub(super) struct Member<N> {
    team: Arc<Team<N>>,
    leads: bool,
    path: Vec<Ancestor>,
    overtakes_seen: u64,
    /// The place in `path` that a [`Stopped`] on its way up is meant for.
    returning_to: Option<usize>,
}

impl<N> Member<N> {
    fn new(team: &Arc<Team<N>>, leads: bool) -> Self {
        Self { team: team.clone(), leads, path: Vec::new(), overtakes_seen: 0, returning_to: None }
    }
}

impl<D: Domain<Position: Send, Features: Send> + Send> Search<'_, D> {
    /// Runs `search`, which calls [`think`](Self::think) or [`solve`](Self::solve), on so many
    /// threads. Each gets an equal part of a limit on nodes. With more than one thread, the same
    /// search can differ from run to run, but a proven value cannot.
    pub fn on_threads(mut self, threads: usize, search: impl FnOnce(Self) -> Finding) -> Finding {
        if threads <= 1 {
            return search(self);
        }
        let nodes = self.budget.limit.nodes.map(|nodes| nodes.div_ceil(threads as u64));
        self.budget.limit.nodes = nodes;
        let team = &Arc::new(Team::new(threads - 1));
        self.member = Some(Member::new(team, true));
        let (domain, table, cuts) = (self.domain, self.table, self.cuts);
        thread::scope(|scope| {
            let dismissal = Dismissal(team);
            let spawn = |helper| {
                let help = move || {
                    let mut request = Request::new(Limit { nodes, ..Limit::default() });
                    request.stop = &team.recalled[helper];
                    Search::sharing(domain, table, cuts, &request).help(team, helper)
                };
                // If the system gives no more threads, the others do the work.
                thread::Builder::new().spawn_scoped(scope, help).ok()
            };
            let helpers: Vec<_> = (0..threads - 1).map_while(spawn).collect();
            let mut found = search(self);
            drop(dismissal);
            for helper in helpers {
                let (nodes, cuts) =
                    helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
                found.nodes += nodes;
                found.cuts += cuts;
            }
            found
        })
    }
}

impl<D: Domain> Search<'_, D> {
    /// Follows the leader's orders, and returns the nodes searched and the cuts among them.
    fn help(mut self, team: &Arc<Team<Node<D>>>, helper: usize) -> (u64, CutCounts) {
        self.member = Some(Member::new(team, false));
        self.budget.look_next_at(0);
        let mut seen = 0;
        while let Some((task, t)) = team.take(helper, &mut seen) {
            self.endcut_t = t;
            // All that a helper finds reaches the leader through the table.
            let _ = self.share(&task);
        }
        (self.nodes, self.cut_counts)
    }

    /// The threads of this search.
    pub(super) fn threads(&self) -> u64 {
        self.member.as_ref().map_or(1, |member| 1 + member.team.recalled.len() as u64)
    }

    /// Searches a node that other threads may be in.
    #[inline(never)]
    pub(super) fn share(&mut self, task: &Task<Node<D>>) -> Result<i32, Stopped> {
        let key = self.domain.key(&task.node.position);
        let (entry, draft) = match task.depth {
            Some(depth) => (key, if task.principal { u8::MAX } else { depth as u8 }),
            None => self.solver_entry(key, task.principal),
        };
        let Some(member) = &mut self.member else { return self.perform(task) };
        let (table, place) = (self.table, member.path.len());
        let overtakes = member.team.overtakes.load(Ordering::Acquire);
        if std::mem::replace(&mut member.overtakes_seen, overtakes) != overtakes {
            member.returning_to = member.path.iter().position(|it| {
                let entry = table.find(it.key).filter(|entry| entry.draft >= it.draft);
                entry.is_some_and(|entry| entry.settles(it.window[0], it.window[1]).is_some())
            });
            if member.returning_to.is_some() {
                return Err(Stopped);
            }
        }
        let gives_orders = member.leads && place == 0;
        if gives_orders {
            member.team.give(Order::Search(*task, self.endcut_t));
        }
        member.path.push(Ancestor { key: entry, draft, window: task.window });
        member.team.visitors(key, task.depth).fetch_add(1, Ordering::Relaxed);
        loop {
            let value = self.perform(task);
            let Some(member) = &mut self.member else { return value };
            if member.returning_to.take_if(|it| *it == place).is_some() {
                continue;
            }
            member.path.pop();
            let visitors = member.team.visitors(key, task.depth).fetch_sub(1, Ordering::Relaxed);
            if visitors > 1 && value.is_ok() {
                member.team.overtakes.fetch_add(1, Ordering::Release);
            }
            if gives_orders {
                member.team.give(Order::Wait);
            }
            return value;
        }
    }

    fn perform(&mut self, task: &Task<Node<D>>) -> Result<i32, Stopped> {
        let &Task { ref node, static_eval, depth, principal, window: [alpha, beta] } = task;
        match (depth, principal) {
            (Some(depth), true) => self.search_alone::<true>(node, static_eval, depth, alpha, beta),
            (Some(depth), false) => {
                self.search_alone::<false>(node, static_eval, depth, alpha, beta)
            }
            (None, true) => self.solve_alone::<true>(node, static_eval, alpha, beta),
            (None, false) => self.solve_alone::<false>(node, static_eval, alpha, beta),
        }
    }

    /// The best move of the queue that no other thread is searching to `depth`, or else the best.
    #[inline(never)]
    pub(super) fn pop_free(
        &self,
        node: &Node<D>,
        queue: &mut Queue,
        depth: Option<u32>,
    ) -> Option<(u8, i32)> {
        queue.pop_avoiding(|mv| {
            let key = self.domain.key(&self.domain.play(&node.position, mv));
            let visitors = |it: &Member<_>| it.team.visitors(key, depth).load(Ordering::Relaxed);
            self.member.as_ref().is_some_and(|member| visitors(member) > 0)
        })
    }
}
