//! As many lanes as the processor has.

use fearless_simd::prelude::*;

use super::lanes::arithmetic;
use super::{Lanes, MOST_LANES, Pack, Real};

#[derive(Clone, Copy)]
pub(crate) struct Vectors<S>(pub S);

#[derive(Clone, Copy)]
pub(crate) struct Vector<T: Real, S: Simd>(T::Native<S>);

arithmetic!([T: Real, S: Simd] Vector<T, S>);

impl<T: Real, S: Simd> Lanes<T> for Vectors<S> {
    type Pack = Vector<T, S>;
    const WIDTH: usize = T::Native::<S>::LEN;
    const BLOCK: usize = if S::f32s::LEN == 16 || cfg!(target_arch = "aarch64") { 4 } else { 2 };

    #[inline(always)]
    fn splat(self, value: T) -> Self::Pack {
        Vector(T::Native::splat(self.0, value))
    }

    #[inline(always)]
    fn load(self, column: &[T], index: usize) -> Self::Pack {
        let width = T::Native::<S>::LEN;
        Vector(T::Native::from_slice(self.0, &column[index * width..][..width]))
    }

    // Adding neighbours in a tree takes three instructions a pack; summing each alone, eight.
    #[inline(always)]
    fn sum_each(self, mut packs: [Self::Pack; MOST_LANES]) -> Self::Pack {
        for level in 1..=T::Native::<S>::LEN.ilog2() {
            for pair in 0..T::Native::<S>::LEN >> level {
                let (even, odd) = packs[2 * pair].0.deinterleave(packs[2 * pair + 1].0);
                packs[pair] = Vector(even + odd);
            }
        }
        packs[0]
    }
}

impl<T: Real, S: Simd> Pack<T> for Vector<T, S> {
    #[inline(always)]
    fn like(self, value: T) -> Self {
        Self(T::Native::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn store(self, column: &mut [T], index: usize) {
        let width = T::Native::<S>::LEN;
        self.0.store_slice(&mut column[index * width..][..width]);
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
    // WebAssembly's minimum of floats passes NaNs on, which takes eight x86 instructions. That of
    // their bits takes one, and among negative floats it picks the one nearer to 0.
    #[cfg(target_arch = "wasm32")]
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        let (sign, floor) = (self.constant(-0.0).0.to_bits(), (-limit).0.to_bits());
        Self(T::Native::<S>::from_bits((self.0.to_bits().min(floor) ^ sign).min(floor) ^ sign))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn inverse_sqrt(self) -> Self {
        Self(self.0.sqrt().recip())
    }
    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(other.0).select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn shift_into_exponent(self) -> Self {
        Self(T::Native::<S>::from_bits(self.0.to_bits() << T::MANTISSA_BITS))
    }
    #[inline(always)]
    fn shift_out_exponent(self) -> Self {
        let integers = self.constant(T::INTEGERS).0.to_bits();
        Self(T::Native::<S>::from_bits(self.0.to_bits() >> T::MANTISSA_BITS | integers))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn sum(self) -> T {
        self.0.reduce_sum()
    }
}
