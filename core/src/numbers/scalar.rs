//! One lane: a microcontroller's case of the kernel.

use super::lanes::arithmetic;
use super::{Lanes, MOST_LANES, Pack, Real};

#[derive(Clone, Copy)]
pub(crate) struct Scalar;

#[derive(Clone, Copy)]
pub(crate) struct One<T>(pub T);

arithmetic!([T: Real] One<T>);

impl<T: Real> Lanes<T> for Scalar {
    type Pack = One<T>;
    const WIDTH: usize = 1;
    const BLOCK: usize = 4;

    #[inline(always)]
    fn splat(self, value: T) -> One<T> {
        One(value)
    }
    #[inline(always)]
    fn load(self, column: &[T], index: usize) -> One<T> {
        One(column[index])
    }
    #[inline(always)]
    fn sum_each(self, packs: [One<T>; MOST_LANES]) -> One<T> {
        packs[0]
    }
}

impl<T: Real> Pack<T> for One<T> {
    #[inline(always)]
    fn like(self, value: T) -> Self {
        Self(value)
    }
    #[inline(always)]
    fn store(self, column: &mut [T], index: usize) {
        column[index] = self.0;
    }
    // A true fused multiply-add is a slow library call on a Cortex-M; this is one instruction.
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn inverse_sqrt(self) -> Self {
        Self(self.0.inverse_sqrt())
    }
    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self.0 < other.0 { then } else { otherwise }
    }
    #[inline(always)]
    fn shift_into_exponent(self) -> Self {
        Self(self.0.shift_into_exponent())
    }
    #[inline(always)]
    fn shift_out_exponent(self) -> Self {
        Self(self.0.shift_out_exponent())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn sum(self) -> T {
        self.0
    }
    #[inline(always)]
    fn for_exp(self) -> Self {
        Self(self.0.for_exp())
    }
    #[inline(always)]
    fn power_for_exp(self) -> Self {
        Self(self.0.power_for_exp())
    }
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        Self(self.0.within(limit.0))
    }
}
