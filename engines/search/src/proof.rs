//! Proof-number search (Allis, van der Meulen and van den Herik, 1994).
//!
//! It decides whether one player, the prover, can force a goal. The tree grows at the leaf that
//! could settle the question with the least further work, so forcing lines are read to their end
//! while wide ones wait.
//!
//! ```
//! use joust_search::proof::{Assessment, Problem, Prover};
//!
//! /// Take one or two counters in turn. The prover wants the last.
//! struct Nim;
//!
//! impl Problem for Nim {
//!     type State = (u32, bool);
//!     type Move = u32;
//!
//!     fn assess(&self, &(left, prover_moves): &(u32, bool)) -> Assessment {
//!         match left {
//!             0 => Assessment::Decided(!prover_moves),
//!             _ => Assessment::Open { prover_moves, breadth: 2 },
//!         }
//!     }
//!
//!     fn moves(&mut self, _: &(u32, bool), moves: &mut Vec<u32>) {
//!         moves.extend([1, 2]);
//!     }
//!
//!     fn play(&self, &(left, prover_moves): &(u32, bool), taken: u32) -> Option<(u32, bool)> {
//!         Some((left.checked_sub(taken)?, !prover_moves))
//!     }
//! }
//!
//! let mut prover = Prover::default();
//! assert_eq!(prover.prove(&mut Nim, (6, true), 1000).verdict, Some(false));
//! assert_eq!(prover.winning_moves(&mut Nim, &(8, true), 1000).0, [2]);
//! ```

use std::ops::Range;

/// What a position says about the goal without any search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assessment {
    /// The goal is reached, or can no longer be.
    Decided(bool),
    /// Play goes on. A mover who has no move loses.
    Open {
        /// Whether it is the prover's turn.
        prover_moves: bool,
        /// About how many moves the mover has. It guides the search and never changes a verdict.
        breadth: u32,
    },
}

/// A goal in a game, with the moves that bear on it. Repetitions are not detected, so a problem
/// whose lines can cycle should decide them by their length.
pub trait Problem {
    /// A position.
    type State;
    /// A move.
    type Move: Copy;

    /// Judges a position.
    fn assess(&self, state: &Self::State) -> Assessment;

    /// Adds the moves to try in an open position, the likeliest first.
    fn moves(&mut self, state: &Self::State, moves: &mut Vec<Self::Move>);

    /// The position after one of those moves, unless it is illegal.
    fn play(&self, state: &Self::State, mv: Self::Move) -> Option<Self::State>;
}

/// The result of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    /// Whether the prover can force the goal, or `None` if the budget ran out first.
    pub verdict: Option<bool>,
    /// The positions judged.
    pub nodes: usize,
}

const NEVER: u32 = u32::MAX;

#[derive(Debug)]
struct Node<S> {
    state: S,
    /// The leaves still to be won to prove the goal here, and to disprove it.
    work: [u32; 2],
    /// The index in `work` of what the mover wants.
    aim: usize,
    parent: usize,
    children: Range<usize>,
}

impl<S> Node<S> {
    fn new(state: S, assessment: Assessment, parent: usize) -> Self {
        let (work, aim) = match assessment {
            Assessment::Decided(true) => ([0, NEVER], 0),
            Assessment::Decided(false) => ([NEVER, 0], 0),
            Assessment::Open { prover_moves: true, breadth } => {
                ([1, breadth.clamp(1, NEVER - 1)], 0)
            }
            Assessment::Open { breadth, .. } => ([breadth.clamp(1, NEVER - 1), 1], 1),
        };
        Self { state, work, aim, parent, children: 0..0 }
    }

    fn verdict(&self) -> Option<bool> {
        self.work.contains(&0).then_some(self.work[0] == 0)
    }
}

/// Runs searches, and keeps their memory for the next.
#[derive(Debug)]
pub struct Prover<S, M> {
    tree: Vec<Node<S>>,
    moves: Vec<M>,
}

impl<S, M> Default for Prover<S, M> {
    fn default() -> Self {
        Self { tree: Vec::new(), moves: Vec::new() }
    }
}

impl<S, M: Copy> Prover<S, M> {
    /// Searches until the goal is decided, expanding no leaf once `budget` nodes exist.
    pub fn prove<P>(&mut self, problem: &mut P, root: S, budget: usize) -> Proof
    where
        P: Problem<State = S, Move = M>,
    {
        self.tree.clear();
        let assessment = problem.assess(&root);
        self.tree.push(Node::new(root, assessment, 0));
        let mut current = 0;
        while self.tree[0].verdict().is_none() && self.tree.len() < budget {
            let leaf = self.most_proving(current);
            self.expand(problem, leaf);
            current = self.update(leaf);
        }
        Proof { verdict: self.tree[0].verdict(), nodes: self.tree.len() }
    }

    /// Every move that is shown to decide the goal in the mover's favour, each within `budget`
    /// nodes, and the nodes of all those searches. A decided position has no moves.
    pub fn winning_moves<P>(&mut self, problem: &mut P, root: &S, budget: usize) -> (Vec<M>, usize)
    where
        P: Problem<State = S, Move = M>,
    {
        let (mut moves, mut nodes) = (Vec::new(), 0);
        if let Assessment::Open { prover_moves, .. } = problem.assess(root) {
            problem.moves(root, &mut moves);
            moves.retain(|&mv| {
                problem.play(root, mv).is_some_and(|child| {
                    let proof = self.prove(problem, child, budget);
                    nodes += proof.nodes;
                    proof.verdict == Some(prover_moves)
                })
            });
        }
        (moves, nodes)
    }

    fn most_proving(&self, mut at: usize) -> usize {
        loop {
            let node = &self.tree[at];
            let wanted = |&child: &usize| self.tree[child].work[node.aim] == node.work[node.aim];
            match node.children.clone().find(wanted) {
                Some(child) => at = child,
                None => return at,
            }
        }
    }

    fn expand<P: Problem<State = S, Move = M>>(&mut self, problem: &mut P, leaf: usize) {
        self.moves.clear();
        problem.moves(&self.tree[leaf].state, &mut self.moves);
        let (first, aim) = (self.tree.len(), self.tree[leaf].aim);
        for &mv in &self.moves {
            let Some(state) = problem.play(&self.tree[leaf].state, mv) else { continue };
            let assessment = problem.assess(&state);
            let child = Node::new(state, assessment, leaf);
            let wins = child.work[aim] == 0;
            self.tree.push(child);
            if wins {
                break;
            }
        }
        self.tree[leaf].children = first..self.tree.len();
    }

    /// Backs the numbers up as far as they change. The next leaf lies below the node returned.
    fn update(&mut self, mut at: usize) -> usize {
        loop {
            let node = &self.tree[at];
            let (mut least, mut total) = (NEVER, 0_u32);
            for child in &self.tree[node.children.clone()] {
                least = least.min(child.work[node.aim]);
                total = total.saturating_add(child.work[1 - node.aim]);
            }
            // A sum that merely overflows must not pass for a lost cause.
            let total = if least == 0 { NEVER } else { total.min(NEVER - 1) };
            let work = if node.aim == 0 { [least, total] } else { [total, least] };
            let (unchanged, parent) = (work == node.work, node.parent);
            self.tree[at].work = work;
            if unchanged || at == 0 {
                return at;
            }
            at = parent;
        }
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;

    /// A tree whose shape, turns, illegal moves and leaves all follow from a seed.
    struct RandomTree;

    type State = (Seed, u32);

    fn draw((seed, _): &State, what: &str, choices: u64) -> u64 {
        seed.labelled(what).0 % choices
    }

    impl Problem for RandomTree {
        type State = State;
        type Move = u64;

        fn assess(&self, state: &State) -> Assessment {
            if state.1 == 0 || draw(state, "ends", 8) == 0 {
                return Assessment::Decided(draw(state, "won", 2) == 0);
            }
            let breadth = [0, 1, 2, 5, u32::MAX][draw(state, "breadth", 5) as usize];
            Assessment::Open { prover_moves: draw(state, "turn", 2) == 0, breadth }
        }

        fn moves(&mut self, state: &State, moves: &mut Vec<u64>) {
            moves.extend(0..draw(state, "moves", 5));
        }

        fn play(&self, &(seed, depth): &State, mv: u64) -> Option<State> {
            Some((seed.numbered(mv), depth - 1)).filter(|child| draw(child, "legal", 10) > 0)
        }
    }

    fn children(state: &State) -> Vec<(u64, State)> {
        let mut moves = Vec::new();
        RandomTree.moves(state, &mut moves);
        moves.into_iter().filter_map(|mv| Some((mv, RandomTree.play(state, mv)?))).collect()
    }

    fn minimax(state: &State) -> bool {
        match RandomTree.assess(state) {
            Assessment::Decided(won) => won,
            Assessment::Open { prover_moves, .. } => {
                children(state).iter().any(|(_, it)| minimax(it) == prover_moves) == prover_moves
            }
        }
    }

    #[test]
    fn verdicts_and_winning_moves_agree_with_minimax() {
        let mut prover = Prover::default();
        for root in (0..400).map(|seed| (Seed(seed), 8)) {
            assert_eq!(
                prover.prove(&mut RandomTree, root, usize::MAX).verdict,
                Some(minimax(&root))
            );
            let mut expected = Vec::new();
            if let Assessment::Open { prover_moves, .. } = RandomTree.assess(&root) {
                let winning =
                    children(&root).into_iter().filter(|it| minimax(&it.1) == prover_moves);
                expected.extend(winning.map(|(mv, _)| mv));
            }
            assert_eq!(prover.winning_moves(&mut RandomTree, &root, usize::MAX).0, expected);
        }
    }

    #[test]
    fn a_small_budget_gives_the_truth_or_nothing() {
        let (mut prover, mut undecided) = (Prover::default(), 0);
        for root in (0..400).map(|seed| (Seed(seed), 8)) {
            let proof = prover.prove(&mut RandomTree, root, 10);
            assert!(proof.nodes < 10 + 4, "only the last expansion may pass the budget");
            assert_ne!(proof.verdict, Some(!minimax(&root)));
            undecided += usize::from(proof.verdict.is_none());
        }
        assert!(undecided > 20);
    }
}
