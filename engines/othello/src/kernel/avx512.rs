//! The AVX2 kernels with AVX-512's instructions: three-way logic, masks and leading zeros.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::avx2::{lanes, union};
use super::{Avx2, Kernel, RAYS};
use crate::board::Board;

/// Only [`Avx512::detect`] makes one, so holding it proves that the CPU has the features.
#[derive(Clone, Copy)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub(crate) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq");
        Avx2::detect().filter(|_| present).map(Self)
    }
}

impl Kernel for Avx512 {
    /// The compiler finds the three-way logic in this by itself.
    #[inline(always)]
    fn moves(self, board: Board) -> u64 {
        self.0.moves(board)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: u8) -> u64 {
        // SAFETY: `self` proves that the CPU has every feature that the function enables.
        unsafe { flips(board, square) }
    }

    #[inline(always)]
    fn accelerated<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that the CPU has every feature that the function enables.
        unsafe { accelerated(work) }
    }

    #[inline(always)]
    fn prefetch<T>(self, data: &T) {
        self.0.prefetch(data);
    }
}

#[target_feature(enable = "avx512vl,avx512bw,avx512cd,avx512dq,bmi1,bmi2,lzcnt,popcnt")]
fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[inline]
#[target_feature(enable = "avx512vl,avx512cd")]
fn flips(board: Board, square: u8) -> u64 {
    let rays = &RAYS[usize::from(square % 64)];
    let (mover, waiting) = (lanes([board.mover; 4]), lanes([board.waiting; 4]));

    // Upwards, subtracting one marks everything below the first square that stops the run.
    let ray = lanes(rays.up);
    let stops = _mm256_andnot_si256(waiting, ray);
    let below = _mm256_add_epi64(stops, lanes([!0; 4]));
    let anchored = _mm256_test_epi64_mask(_mm256_andnot_si256(below, stops), mover);
    let up = _mm256_maskz_and_epi64(anchored, below, _mm256_and_si256(ray, waiting));

    // Downwards the nearest stop is the highest bit, and the run is all of the ray above it.
    let ray = lanes(rays.down);
    let stops = _mm256_andnot_si256(waiting, ray);
    let behind = _mm256_srlv_epi64(lanes([!0; 4]), _mm256_lzcnt_epi64(stops));
    let own = _mm256_and_si256(mover, ray);
    let anchored = _mm256_cmpgt_epi64_mask(own, _mm256_xor_si256(stops, own));
    union(_mm256_mask_or_epi64(up, anchored, up, _mm256_andnot_si256(behind, ray)))
}
