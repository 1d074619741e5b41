use crate::numbers::{One, Pack, Real, maths};

/// Residuals beyond this count as this, so that their squares and products stay finite.
const LARGEST_RESIDUAL: f64 = 1e6;

/// How the network's output h is scored against a target y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Loss {
    /// (h − y)².
    #[default]
    Squared,
    /// −ln|1 − sigmoid(h) − y|, for y of 0 or 1.
    Logistic,
}

impl Loss {
    /// Every loss.
    pub const ALL: [Self; 2] = [Self::Squared, Self::Logistic];

    /// What the output h predicts: itself, or the probability that y is 1.
    pub fn link<T: Real>(self, output: T) -> T {
        match self {
            Self::Squared => output,
            Self::Logistic => maths::sigmoid(One(output.within(T::of(LARGEST_RESIDUAL)))).0,
        }
    }

    /// The least and the greatest prediction for outputs in a range, allowing for the link's rounding in `f32`.
    pub fn link_range<T: Real>(self, [low, high]: [T; 2]) -> [T; 2] {
        if self == Self::Squared {
            return [low, high];
        }
        let margin = T::of(4.0 * f64::from(f32::EPSILON));
        [(self.link(low) - margin).max(T::ZERO), (self.link(high) + margin).min(T::ONE)]
    }

    /// The loss and its derivative in the output.
    #[inline(always)]
    pub fn value_and_slope<T: Real>(self, output: T, target: T) -> (T, T) {
        let (value, slope) = self.on_packs(One(output), One(target));
        (value.0, slope.0)
    }

    #[inline(always)]
    pub(crate) fn on_packs<T: Real, P: Pack<T>>(self, output: P, target: P) -> (P, P) {
        match self {
            Self::Squared => {
                let residual = (output - target).within(output.constant(LARGEST_RESIDUAL));
                (residual * residual, residual + residual)
            }
            Self::Logistic => {
                // Unlike sigmoid(h) − y, this slope keeps its sign when the model is sure.
                let wrong_way = output.constant(1.0) - (target + target);
                let error = (wrong_way * output).within(output.constant(LARGEST_RESIDUAL));
                (maths::softplus(error), wrong_way * maths::sigmoid(error))
            }
        }
    }
}
