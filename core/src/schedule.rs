use crate::Real;

/// How a rate changes with the step t, which counts from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Schedule<T> {
    /// Always this.
    Constant(T),
    /// This over t + 1, as in the paper's experiment.
    Harmonic(T),
    /// floor + start / (1 + t / steps)². With no floor its sum is finite, as the paper's theorems
    /// need; with one, a learner never stops following its data.
    InverseSquare {
        /// The first rate, above the floor.
        start: T,
        /// The rate that it tends to.
        floor: T,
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
    #[inline(never)]
    pub fn at(self, step: u32) -> T {
        match self {
            Self::Constant(rate) => rate,
            Self::Harmonic(start) => start / (T::count(step) + T::ONE),
            Self::InverseSquare { start, floor, steps } => {
                let time = T::ONE + T::count(step) / T::count(steps);
                floor + start / (time * time)
            }
            Self::Ramp { peak, steps } => {
                let left = T::count(steps.saturating_sub(step)) / T::count(steps);
                peak * (left / T::of(Self::FALLING)).min(T::ONE)
            }
        }
    }

    /// The same schedule, `factor` times as fast.
    pub fn scaled(self, factor: T) -> Self {
        match self {
            Self::Constant(rate) => Self::Constant(rate * factor),
            Self::Harmonic(start) => Self::Harmonic(start * factor),
            Self::InverseSquare { start, floor, steps } => {
                Self::InverseSquare { start: start * factor, floor: floor * factor, steps }
            }
            Self::Ramp { peak, steps } => Self::Ramp { peak: peak * factor, steps },
        }
    }

    /// Whether its rate is from 0 to 1e6 and it has at least one step.
    #[inline(never)]
    pub(crate) fn is_valid(self) -> bool {
        let fits = |rate: T| rate >= T::ZERO && rate <= T::of(1e6);
        match self {
            Self::Constant(rate) | Self::Harmonic(rate) => fits(rate),
            Self::InverseSquare { start, floor, steps } => fits(start) && fits(floor) && steps > 0,
            Self::Ramp { peak, steps } => fits(peak) && steps > 0,
        }
    }
}
