//! The interest network in integers: half the memory to read, and vector sums throughout.
//!
//! Integer sums do not depend on their order, so every CPU gets the same outputs.

use super::interest::Net;
use super::network::SCALE;

const WIDTH: usize = 64;

/// Two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([i16; WIDTH]);

pub(super) struct IntegerNet {
    output: Row,
    rows: Vec<Row>,
    /// Set only where the CPU has AVX2.
    #[cfg(target_arch = "x86_64")]
    avx2: bool,
}

impl IntegerNet {
    pub(super) fn new(network: &Net) -> Self {
        let mut stored = network.stored();
        Self {
            output: Row(stored.next().expect("a network has output weights")),
            rows: stored.map(Row).collect(),
            #[cfg(target_arch = "x86_64")]
            avx2: is_x86_feature_detected!("avx2") && !joust_search::portable_only(),
        }
    }

    #[allow(unsafe_code)]
    pub(super) fn output(&self, inputs: &[u16]) -> f32 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `new` found that the CPU has AVX2.
            return unsafe { self.with_avx2(inputs) };
        }
        self.portable(inputs)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn with_avx2(&self, inputs: &[u16]) -> f32 {
        self.portable(inputs)
    }

    /// The sums of the built-in weights outgrow 16 bits, and their products 32.
    #[inline(always)]
    fn portable(&self, inputs: &[u16]) -> f32 {
        let mut sums = [0_i32; WIDTH];
        for &input in inputs {
            for (sum, &weight) in sums.iter_mut().zip(&self.rows[usize::from(input)].0) {
                *sum = sum.wrapping_add(i32::from(weight));
            }
        }
        let mut total = 0_i64;
        for (&sum, &weight) in sums.iter().zip(&self.output.0) {
            total = total.wrapping_add(i64::from(sum.max(0)).wrapping_mul(i64::from(weight)));
        }
        total as f32 / (SCALE * SCALE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::WIDE;
    use crate::gogol::Style;
    use crate::gogol::analysis::Analysis;
    use crate::gogol::interest::Scene;
    use crate::gogol::network::Weights;
    use crate::rollout::tests::random_position;
    use crate::tactics::Reader;

    /// The inputs of every candidate move in some random positions.
    fn sample_inputs(weights: &Weights) -> Vec<Vec<u16>> {
        let style = Style::default();
        let mut reader = Reader::<WIDE>::new(style.proof_nodes);
        let mut samples = Vec::new();
        for (seed, size) in (0..12).zip([9, 13, 19].into_iter().cycle()) {
            let state = random_position(size, 5 * seed, seed as u64);
            let (board, mover) = (state.now.board, state.now.mover);
            let analysis = Analysis::new(&board, mover, &mut reader, &style, &weights.prospects);
            let scene = Scene::new(&analysis, &board, state.recent());
            samples.extend(scene.candidates.iter().map(|it| scene.inputs(it, seed % 8).to_vec()));
        }
        assert!(!samples.is_empty());
        samples
    }

    #[test]
    fn it_agrees_with_the_real_network() {
        let weights = Weights::built_in();
        let real = &weights.interest;
        let integer = IntegerNet::new(real);
        for inputs in sample_inputs(&weights) {
            let output = integer.output(&inputs);
            let exact = real.output(&real.hidden(&inputs));
            assert!((output - exact).abs() < 0.01, "{output} for {exact}");
        }
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[ignore = "needs a CPU with AVX2"]
    fn avx2_gives_the_portable_outputs() {
        let weights = Weights::built_in();
        let integer = IntegerNet::new(&weights.interest);
        assert!(integer.avx2, "AVX2 is not in use");
        for inputs in sample_inputs(&weights) {
            assert_eq!(integer.output(&inputs), integer.portable(&inputs));
        }
    }
}
