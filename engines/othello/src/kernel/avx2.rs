//! The kernels in AVX2, with one lane for each of the four lines through a square.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{INSIDE, Kernel, RAYS, STEPS};
use crate::board::Board;

/// Only [`Avx2::detect`] makes one, so holding it proves that the CPU has the features.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn moves(self, board: Board) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { moves(board) }
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u8) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { flips(board, square) }
    }

    #[inline(always)]
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that the CPU has every feature that the function enables.
        unsafe { accelerated(work) }
    }

    #[inline(always)]
    fn prefetch<T>(self, data: &T) {
        // SAFETY: every x86-64 CPU has SSE, and a prefetch changes no memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(data).cast()) }
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn lanes([a, b, c, d]: [u64; 4]) -> __m256i {
    _mm256_setr_epi64x(a as i64, b as i64, c as i64, d as i64)
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn union(lanes: __m256i) -> u64 {
    let half = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    _mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half))) as u64
}

#[inline]
#[target_feature(enable = "avx2")]
fn moves(board: Board) -> u64 {
    let (step, leap) = (lanes(STEPS), lanes(STEPS.map(|step| 2 * step)));
    let mover = lanes([board.mover; 4]);
    let between = _mm256_and_si256(lanes([board.waiting; 4]), lanes(INSIDE));
    let pairs_up = _mm256_and_si256(between, _mm256_sllv_epi64(between, step));
    let pairs_down = _mm256_srlv_epi64(pairs_up, step);
    let mut up = _mm256_and_si256(between, _mm256_sllv_epi64(mover, step));
    let mut down = _mm256_and_si256(between, _mm256_srlv_epi64(mover, step));
    for (open_up, open_down, by) in
        [(between, between, step), (pairs_up, pairs_down, leap), (pairs_up, pairs_down, leap)]
    {
        up = _mm256_or_si256(up, _mm256_and_si256(open_up, _mm256_sllv_epi64(up, by)));
        down = _mm256_or_si256(down, _mm256_and_si256(open_down, _mm256_srlv_epi64(down, by)));
    }
    let ends = _mm256_or_si256(_mm256_sllv_epi64(up, step), _mm256_srlv_epi64(down, step));
    union(ends) & board.empty()
}

#[inline]
#[target_feature(enable = "avx2")]
fn flips(board: Board, square: u8) -> u64 {
    let rays = &RAYS[usize::from(square % 64)];
    let (mover, waiting) = (lanes([board.mover; 4]), lanes([board.waiting; 4]));

    // Upwards, subtracting one marks everything up to the first square that stops the run.
    let ray = lanes(rays.up);
    let stops = _mm256_andnot_si256(waiting, ray);
    let reach = _mm256_xor_si256(stops, _mm256_add_epi64(stops, lanes([!0; 4])));
    let reach = _mm256_and_si256(reach, ray);
    let run = _mm256_andnot_si256(mover, reach);
    let up = _mm256_andnot_si256(_mm256_cmpeq_epi64(run, reach), run);

    // Downwards there is no such trick, so the stops are smeared over all that lies behind them.
    let ray = lanes(rays.down);
    let stops = _mm256_andnot_si256(waiting, ray);
    let mut behind = stops;
    for times in [1, 2, 4] {
        let by = lanes(STEPS.map(|step| times * step));
        behind = _mm256_or_si256(behind, _mm256_srlv_epi64(behind, by));
    }
    // The nearest stop is the highest bit, so it is the mover's if the mover's stops are greater.
    let own = _mm256_and_si256(mover, ray);
    let anchored = _mm256_cmpgt_epi64(own, _mm256_xor_si256(stops, own));
    let down = _mm256_andnot_si256(behind, _mm256_and_si256(ray, anchored));
    union(_mm256_or_si256(up, down))
}
