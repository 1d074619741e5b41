use crate::numbers::{Pack, Real, maths};

/// A neuron's nonlinearity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Activation {
    /// 1 / (1 + exp(−t)): smooth and bounded, so every worst case is finite.
    #[default]
    Sigmoid,
    /// max(t, 0).
    Relu,
    /// max(t, 0)².
    SquaredRelu,
}

impl Activation {
    /// Every activation.
    pub const ALL: [Self; 3] = [Self::Sigmoid, Self::Relu, Self::SquaredRelu];

    /// The size of `b` that suits standardised inputs: the unit of the start and of each step.
    pub(crate) fn steepness<T: Real>(self) -> T {
        match self {
            Self::Sigmoid => T::of(4.0),
            Self::Relu => T::of(0.5),
            Self::SquaredRelu => T::of(0.4),
        }
    }

    /// f(t).
    #[inline(always)]
    pub(crate) fn value<T: Real, P: Pack<T>>(self, t: P) -> P {
        self.fire(t, t).0
    }

    /// f(t), then `output` times it, then `output` times f′(t).
    #[inline(always)]
    pub(crate) fn fire<T: Real, P: Pack<T>>(self, t: P, output: P) -> (P, P, P) {
        let zero = t.constant(0.0);
        match self {
            Self::Sigmoid => {
                let value = maths::sigmoid(t);
                let share = value * output;
                (value, share, share.mul_add(-value, share))
            }
            Self::Relu => (t.max(zero), t.max(zero) * output, zero.if_less(t, output, zero)),
            Self::SquaredRelu => {
                let (positive, half_slope) = (t.max(zero), t.max(zero) * output);
                (positive * positive, positive * half_slope, half_slope + half_slope)
            }
        }
    }
}
