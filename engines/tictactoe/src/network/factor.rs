//! Tables of numbers over the joint states of some variables.

use super::Variable;

/// Some variables, each with its number of states.
pub(super) type Scope = Vec<(Variable, usize)>;

/// A number for each joint state of its scope. The last variable changes fastest.
pub(super) struct Factor {
    pub(super) scope: Scope,
    pub(super) values: Vec<f64>,
}

pub(super) fn joint_states(scope: &[(Variable, usize)]) -> usize {
    scope.iter().map(|&(_, states)| states).product()
}

/// `first`, followed by the other variables of the factors.
pub(super) fn union<'a>(mut first: Scope, factors: impl IntoIterator<Item = &'a Factor>) -> Scope {
    for entry in factors.into_iter().flat_map(|factor| &factor.scope) {
        if !first.contains(entry) {
            first.push(*entry);
        }
    }
    first
}

impl Factor {
    pub(super) fn mentions(&self, variable: Variable) -> bool {
        self.scope.iter().any(|&(other, _)| other == variable)
    }

    /// The product of the factors, summed over every variable that is not in `kept`.
    pub(super) fn sum_of_products(factors: &[Self], kept: Scope) -> Self {
        let scope = union(kept.clone(), factors);
        let summed = joint_states(&scope[kept.len()..]);
        let highest = scope.iter().map(|(variable, _)| variable.index()).max();
        let mut states = vec![0; highest.map_or(0, |index| index + 1)];
        let mut values = vec![0.0; joint_states(&kept)];
        for joint in 0..values.len() * summed {
            values[joint / summed] += factors.iter().map(|it| it.at(&states)).product::<f64>();
            for &(variable, count) in scope.iter().rev() {
                let state = &mut states[variable.index()];
                *state += 1;
                if *state < count {
                    break;
                }
                *state = 0;
            }
        }
        Self { scope: kept, values }
    }

    fn at(&self, states: &[usize]) -> f64 {
        let step = |index, &(variable, count): &(Variable, usize)| {
            index * count + states[variable.index()]
        };
        self.values[self.scope.iter().fold(0, step)]
    }
}
