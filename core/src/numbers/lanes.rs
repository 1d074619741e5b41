//! The two traits that let the kernel be written once, for vectors and for plain floats.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::Real;

/// The most lanes that any instruction set has.
pub(crate) const MOST_LANES: usize = 16;

/// `0..count`, for a loop that a microcontroller's compiler must not unroll. Unrolling every short
/// loop would cost a third more flash, for little speed.
#[inline(always)]
pub(crate) fn rolled(count: usize) -> core::ops::Range<usize> {
    let start = if cfg!(target_os = "none") && count > 1 { core::hint::black_box(0) } else { 0 };
    start.min(count)..count
}

/// An instruction set: it makes [`Pack`]s, and proves that the processor can compute with them.
pub(crate) trait Lanes<T: Real>: Copy {
    type Pack: Pack<T>;
    const WIDTH: usize;
    /// How many rows of four packs fit in registers, with room to spare.
    const BLOCK: usize;

    fn splat(self, value: T) -> Self::Pack;
    /// The pack at position `index` of a column, counting in packs.
    fn load(self, column: &[T], index: usize) -> Self::Pack;
    /// A pack whose lane `i` is the sum of all lanes of `packs[i]`.
    fn sum_each(self, packs: [Self::Pack; MOST_LANES]) -> Self::Pack;

    #[inline(always)]
    fn zero(self) -> Self::Pack {
        self.splat(T::ZERO)
    }

    /// The positions of the packs in a column of `B` numbers.
    #[inline(always)]
    fn packs<const B: usize>(self) -> core::ops::Range<usize> {
        rolled(B / Self::WIDTH)
    }
}

/// One number from each of several particles.
pub(crate) trait Pack<T: Real>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `value` in every lane of a pack like this one.
    fn like(self, value: T) -> Self;
    fn store(self, column: &mut [T], index: usize);
    /// `self * factor + term`, fused only where that is the faster way.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    /// 1/√x for a positive normal x, at most 5e-6 too small.
    fn inverse_sqrt(self) -> Self;
    /// `then` in the lanes where `self < other`, else `otherwise`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;
    fn shift_into_exponent(self) -> Self;
    fn shift_out_exponent(self) -> Self;
    fn sqrt(self) -> Self;
    fn sum(self) -> T;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.like(T::of(value))
    }

    /// Readies an argument for `exp`, which must not overflow the exponent field. This or
    /// [`power_for_exp`](Self::power_for_exp) does the limiting, whichever is cheaper.
    #[inline(always)]
    fn for_exp(self) -> Self {
        self.within(self.constant(T::EXP_LIMIT))
    }

    #[inline(always)]
    fn power_for_exp(self) -> Self {
        self.shift_into_exponent()
    }

    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.max(-limit).min(limit)
    }
}

/// Implements the arithmetic operators of a newtype by those of its field.
macro_rules! arithmetic {
    ([$($generics:tt)*] $pack:ty) => {
        arithmetic!([$($generics)*] $pack, Add add);
        arithmetic!([$($generics)*] $pack, Sub sub);
        arithmetic!([$($generics)*] $pack, Mul mul);
        arithmetic!([$($generics)*] $pack, Div div);
        impl<$($generics)*> core::ops::Neg for $pack {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }
    };
    ([$($generics:tt)*] $pack:ty, $operator:ident $method:ident) => {
        impl<$($generics)*> core::ops::$operator for $pack {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(core::ops::$operator::$method(self.0, other.0))
            }
        }
    };
}
pub(super) use arithmetic;
