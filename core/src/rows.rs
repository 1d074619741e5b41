//! The data and the adversary's particles.

use crate::Real;

/// `B` rows with their particles, in standard units. Each `[T; B]` is a column: one number for
/// each row, so that a vector register holds the same quantity of several rows.
///
/// `B` is a multiple of 16. A chunk that is not full is padded with rows of zeros and no mass.
#[derive(Debug)]
pub struct Chunk<'a, T, const B: usize> {
    /// x: a column for each feature.
    pub features: &'a [[T; B]],
    /// y.
    pub targets: &'a [T; B],
    /// How much each row counts.
    pub masses: &'a [T; B],
    /// x̃ − x: a column for each feature, for each particle in turn.
    pub moves: &'a mut [[T; B]],
    /// ỹ − y: a column for each particle, or none if labels are fixed.
    pub label_moves: &'a mut [[T; B]],
    /// ω: a column for each particle. Each row's weights sum to 1.
    pub weights: &'a mut [[T; B]],
}

/// One particle of each row of a chunk.
pub(crate) struct Particle<'a, T, const B: usize> {
    pub moves: &'a mut [[T; B]],
    pub label_moves: Option<&'a mut [T; B]>,
    pub weights: &'a [T; B],
}

impl<T: Real, const B: usize> Chunk<'_, T, B> {
    #[inline(always)]
    pub(crate) fn particle(&mut self, index: usize) -> Option<Particle<'_, T, B>> {
        let features = self.features.len();
        let moves = self.moves.get_mut(index * features..)?.get_mut(..features)?;
        Some(Particle {
            moves,
            label_moves: self.label_moves.get_mut(index),
            weights: self.weights.get(index)?,
        })
    }

    /// Puts every particle on its row, with equal weights.
    pub fn gather(&mut self) {
        let share = T::ONE / T::count(self.weights.len() as u32);
        self.moves.fill([T::ZERO; B]);
        self.label_moves.fill([T::ZERO; B]);
        self.weights.fill([share; B]);
    }
}
