//! A discrete Bayesian network with exact inference, and tables that are learnt by counting.

mod factor;
#[cfg(test)]
mod tests;

use factor::{Factor, Scope, joint_states, union};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};

/// A node of a network.
pub(crate) type Variable = NodeIndex;

/// The states of some variables.
pub(crate) type Case = [(Variable, usize)];

/// A variable's table has a row for each joint state of its parents.
#[derive(Clone)]
struct Node {
    name: &'static str,
    states: usize,
    /// The parents and then the variable itself, in the order of the table.
    family: Scope,
    prior: Vec<f64>,
    counts: Vec<f64>,
}

impl Node {
    /// The entry of the table that a case falls in, if it has the whole family.
    fn entry(&self, case: &Case) -> Option<usize> {
        self.family.iter().try_fold(0, |entry, &(member, states)| {
            let &(_, state) = case.iter().find(|&&(variable, _)| variable == member)?;
            Some(entry * states + state)
        })
    }

    /// The mean of the Dirichlet posterior of each row. A row without any weight is uniform.
    fn probabilities(&self) -> Factor {
        let mut values: Vec<f64> =
            self.prior.iter().zip(&self.counts).map(|(a, b)| a + b).collect();
        for row in values.chunks_mut(self.states) {
            if normalise(row).is_none() {
                row.fill(1.0 / self.states as f64);
            }
        }
        Factor { scope: self.family.clone(), values }
    }
}

/// Scales weights to a sum of 1, unless they are all zero.
pub(crate) fn normalise(weights: &mut [f64]) -> Option<()> {
    let total: f64 = weights.iter().sum();
    (total > 0.0).then(|| weights.iter_mut().for_each(|weight| *weight /= total))
}

#[derive(Clone, Default)]
pub(crate) struct Network {
    graph: DiGraph<Node, ()>,
}

impl Network {
    /// Adds a variable with `prior` imagined cases in each entry of its table.
    /// Its parents are there already, so no cycle can form.
    pub(crate) fn add(
        &mut self,
        name: &'static str,
        states: usize,
        parents: &[Variable],
        prior: f64,
    ) -> Variable {
        let mut family = self.scope(parents);
        family.push((Variable::new(self.graph.node_count()), states));
        let entries = joint_states(&family);
        let (prior, counts) = (vec![prior; entries], vec![0.0; entries]);
        let variable = self.graph.add_node(Node { name, states, family, prior, counts });
        for &parent in parents {
            self.graph.add_edge(parent, variable, ());
        }
        variable
    }

    /// Adds an imagined case to the prior.
    pub(crate) fn imagine(&mut self, case: &Case, weight: f64) {
        for node in self.graph.node_weights_mut() {
            if let Some(entry) = node.entry(case) {
                node.prior[entry] += weight;
            }
        }
    }

    /// Counts a case in the table of each variable that it has together with the parents.
    pub(crate) fn learn(&mut self, case: &Case) {
        for node in self.graph.node_weights_mut() {
            if let Some(entry) = node.entry(case) {
                node.counts[entry] += 1.0;
            }
        }
    }

    /// Whether any real case has been counted in the variable's table.
    pub(crate) fn has_seen(&self, variable: Variable) -> bool {
        self.graph[variable].counts.iter().any(|&count| count > 0.0)
    }

    /// What has been counted, by the name of the variable.
    pub(crate) fn counts(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        self.graph.node_weights().map(|node| (node.name, node.counts.as_slice()))
    }

    pub(crate) fn counts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut [f64])> {
        self.graph.node_weights_mut().map(|node| (node.name, node.counts.as_mut_slice()))
    }

    /// The joint distribution of distinct variables given the evidence, with the last variable
    /// changing fastest; or `None` if the evidence is impossible. It eliminates variables one by
    /// one, each time the one that leaves the smallest table.
    pub(crate) fn infer(&self, query: &[Variable], evidence: &Case) -> Option<Vec<f64>> {
        let observed = evidence.iter().map(|&(variable, _)| variable);
        let mut hidden = self.with_ancestors(query.iter().copied().chain(observed));
        let mut factors: Vec<Factor> =
            hidden.iter().map(|&variable| self.graph[variable].probabilities()).collect();
        factors.extend(evidence.iter().map(|&(variable, seen)| Factor {
            scope: self.scope(&[variable]),
            values:
                (0..self.graph[variable].states).map(|state| f64::from(state == seen)).collect(),
        }));
        hidden.retain(|variable| !query.contains(variable));

        let neighbours = |factors: &[Factor], variable| {
            let mut scope = union(Vec::new(), factors.iter().filter(|it| it.mentions(variable)));
            scope.retain(|&(other, _)| other != variable);
            scope
        };
        while let Some((variable, kept)) = hidden
            .iter()
            .map(|&variable| (variable, neighbours(&factors, variable)))
            .min_by_key(|(_, kept)| joint_states(kept))
        {
            hidden.retain(|&other| other != variable);
            let involved: Vec<Factor> =
                factors.extract_if(.., |it| it.mentions(variable)).collect();
            factors.push(Factor::sum_of_products(&involved, kept));
        }
        let mut joint = Factor::sum_of_products(&factors, self.scope(query)).values;
        normalise(&mut joint).map(|()| joint)
    }

    /// Any other variable sums to 1, and so cannot affect a query about these.
    fn with_ancestors(&self, variables: impl Iterator<Item = Variable>) -> Vec<Variable> {
        let upwards = Reversed(&self.graph);
        let mut search = Dfs::empty(upwards);
        search.stack.extend(variables);
        std::iter::from_fn(|| search.next(upwards)).collect()
    }

    fn scope(&self, variables: &[Variable]) -> Scope {
        variables.iter().map(|&variable| (variable, self.graph[variable].states)).collect()
    }
}
