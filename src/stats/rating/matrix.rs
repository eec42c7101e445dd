//! The information matrix of a rating list, which is a weighted graph Laplacian.

use nalgebra::{DMatrix, DVector};

/// Up to this size, splitting a matrix gains nothing.
const SMALL: usize = 64;
/// How far the inverse may be from undoing the matrix.
const RESIDUAL: f64 = 1e-4;

/// Nodes from `free` on are held fixed, and so have no row.
pub(super) struct Laplacian {
    pub(super) free: usize,
    pub(super) edges: Vec<([usize; 2], f64)>,
}

impl Laplacian {
    fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        let (vector, mut product) = (vector.as_slice(), vec![0.0; self.free + 1]);
        for &([a, b], weight) in &self.edges {
            let flow = weight * (vector.get(a).unwrap_or(&0.0) - vector.get(b).unwrap_or(&0.0));
            product[a.min(self.free)] += flow;
            product[b.min(self.free)] -= flow;
        }
        DVector::from_column_slice(&product[..self.free])
    }

    fn diagonal(&self) -> DVector<f64> {
        let mut diagonal = DVector::zeros(self.free);
        for &(nodes, weight) in &self.edges {
            nodes
                .into_iter()
                .filter(|&node| node < self.free)
                .for_each(|node| diagonal[node] += weight);
        }
        diagonal
    }

    /// Solves by conjugate gradients, whose steps take time by the edges and not by the nodes squared.
    /// Even an unfinished solution leads uphill, which is all that Newton's method needs of it.
    pub(super) fn solve(&self, mut residual: DVector<f64>) -> DVector<f64> {
        let (diagonal, mut solution) = (self.diagonal(), DVector::zeros(self.free));
        let mut direction = residual.component_div(&diagonal);
        let mut size = residual.dot(&direction);
        let enough = size * 1e-12;
        for _ in 0..10 * self.free {
            if size <= enough {
                break;
            }
            let product = self.times(&direction);
            let step = size / direction.dot(&product);
            solution.axpy(step, &direction, 1.0);
            residual.axpy(-step, &product, 1.0);
            let scaled = residual.component_div(&diagonal);
            let last = std::mem::replace(&mut size, residual.dot(&scaled));
            direction.axpy(1.0, &scaled, size / last);
        }
        solution
    }

    /// The inverse, unless some free node is linked to no fixed one, or so weakly that rounding
    /// swamps the link. `progress` gets the fraction done.
    pub(super) fn inverse(&self, progress: &mut dyn FnMut(f64)) -> Option<DMatrix<f64>> {
        let mut matrix = DMatrix::from_diagonal(&self.diagonal());
        for &([a, b], weight) in self.edges.iter().filter(|([a, b], _)| *a.max(b) < self.free) {
            matrix[(a, b)] -= weight;
            matrix[(b, a)] -= weight;
        }
        let (all, mut done) = (4.0 / 3.0 * (self.free as f64).powi(3), 0.0);
        let inverse = invert(matrix, &mut |operations| {
            done += operations;
            progress(done / all);
        })?;
        // Moving all free nodes together is what the matrix resists least, so errors show most there.
        let together = DVector::repeat(self.free, 1.0);
        let errors = &inverse * self.times(&together) - together;
        errors.iter().all(|error| error.abs() <= RESIDUAL).then_some(inverse)
    }
}

/// Inverts by halves, so that the work is in matrix products. Those are vectorised and blocked for
/// the cache, as a factorisation of the whole is not.
fn invert(mut matrix: DMatrix<f64>, worked: &mut dyn FnMut(f64)) -> Option<DMatrix<f64>> {
    if matrix.nrows() <= SMALL {
        return Some(matrix.cholesky()?.inverse());
    }
    let half = matrix.nrows() / 2;
    let multiply = |left: &DMatrix<f64>, right: &DMatrix<f64>, worked: &mut dyn FnMut(f64)| {
        let product = left * right;
        worked(2.0 * (half as f64).powi(3));
        product
    };
    let upper = invert(matrix.view_range(..half, ..half).into_owned(), worked)?;
    let corner = matrix.view_range(half.., ..half).into_owned();
    let solved = multiply(&corner, &upper, worked);
    let rest = matrix.view_range(half.., half..) - multiply(&solved, &corner.transpose(), worked);
    let lower = invert(rest, worked)?;
    let corner = -multiply(&lower, &solved, worked);
    matrix
        .view_range_mut(..half, ..half)
        .copy_from(&(upper - multiply(&solved.transpose(), &corner, worked)));
    matrix.view_range_mut(half.., ..half).copy_from(&corner);
    matrix.view_range_mut(..half, half..).tr_copy_from(&corner);
    matrix.view_range_mut(half.., half..).copy_from(&lower);
    Some(matrix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_solving_agree_with_a_chain_of_resistors() {
        let edges = (0..150).map(|node| ([node, node + 1], 2.0)).collect();
        let chain = Laplacian { free: 150, edges };
        let resistance = DMatrix::from_fn(150, 150, |a, b| (150 - a.max(b)) as f64 / 2.0);
        assert!((chain.inverse(&mut |_| {}).unwrap() - &resistance).amax() < 1e-8);
        let current = DVector::from_fn(150, |node, _| (node % 7) as f64);
        assert!((chain.solve(current.clone()) - resistance * current).amax() < 1e-3);
    }
}
