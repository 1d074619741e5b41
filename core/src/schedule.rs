use crate::Real;

/// How a rate changes with the step t, which counts from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Schedule<T> {
    /// Always this.
    Constant(T),
    /// This over t + 1, as in the paper's experiment.
    Harmonic(T),
    /// start / (1 + t / steps)², whose sum is finite, as the paper's theorems need.
    InverseSquare {
        /// The first rate.
        start: T,
        /// The steps after which it is a quarter of that.
        steps: u32,
    },
    /// Holds, then falls in a line to reach 0 at the end.
    Ramp {
        /// The rate while it holds.
        peak: T,
        /// The length of the run.
        steps: u32,
    },
}

impl<T: Real> Schedule<T> {
    /// The share of a ramp's steps over which it falls.
    const FALLING: f64 = 0.9;

    /// The rate at a step.
    #[inline]
    pub fn at(self, step: u32) -> T {
        match self {
            Self::Constant(rate) => rate,
            Self::Harmonic(start) => start / (T::count(step) + T::ONE),
            Self::InverseSquare { start, steps } => {
                let time = T::ONE + T::count(step) / T::count(steps);
                start / (time * time)
            }
            Self::Ramp { peak, steps } => {
                let left = T::count(steps.saturating_sub(step)) / T::count(steps);
                peak * (left / T::of(Self::FALLING)).min(T::ONE)
            }
        }
    }

    /// Whether its rate is from 0 to 1e6 and it has at least one step.
    pub(crate) fn is_valid(self) -> bool {
        let (Self::Constant(rate)
        | Self::Harmonic(rate)
        | Self::InverseSquare { start: rate, steps: 1.. }
        | Self::Ramp { peak: rate, steps: 1.. }) = self
        else {
            return false;
        };
        rate >= T::ZERO && rate <= T::of(1e6)
    }
}
