//! Arrays of constant size, lent out as the slices that a step works on.

use crate::{Neurons, Real};

/// The rows in a solver's batch.
pub(crate) const BATCH: usize = 16;

pub(super) type Column<T> = [T; BATCH];

#[derive(Clone, Debug)]
pub(crate) struct Parameters<T, const FEATURES: usize, const NEURONS: usize> {
    a: [T; NEURONS],
    b: [[T; FEATURES]; NEURONS],
    bias: [T; NEURONS],
}

impl<T: Real, const FEATURES: usize, const NEURONS: usize> Parameters<T, FEATURES, NEURONS> {
    pub const ZERO: Self =
        Self { a: [T::ZERO; NEURONS], b: [[T::ZERO; FEATURES]; NEURONS], bias: [T::ZERO; NEURONS] };

    #[inline(always)]
    pub fn view(&self) -> Neurons<&[T]> {
        Neurons { a: &self.a, b: self.b.as_flattened(), bias: &self.bias }
    }

    #[inline(always)]
    pub fn view_mut(&mut self) -> Neurons<&mut [T]> {
        Neurons { a: &mut self.a, b: self.b.as_flattened_mut(), bias: &mut self.bias }
    }
}

/// The fields of every batch's [`Chunk`]. The array types give only their sizes, since stable
/// Rust cannot write `ROWS / BATCH` in a type: each is cut into batches, and those into columns.
#[derive(Clone, Debug)]
pub(crate) struct Rows<T, const FEATURES: usize, const ROWS: usize, const PARTICLES: usize> {
    pub features: [[T; FEATURES]; ROWS],
    pub targets: [T; ROWS],
    pub masses: [T; ROWS],
    pub moves: [[[T; FEATURES]; PARTICLES]; ROWS],
    pub label_moves: [[T; PARTICLES]; ROWS],
    pub weights: [[T; PARTICLES]; ROWS],
}

impl<T: Real, const FEATURES: usize, const ROWS: usize, const PARTICLES: usize>
    Rows<T, FEATURES, ROWS, PARTICLES>
{
    const BATCHES: usize = ROWS / BATCH;

    pub const ZERO: Self = Self {
        features: [[T::ZERO; FEATURES]; ROWS],
        targets: [T::ZERO; ROWS],
        masses: [T::ZERO; ROWS],
        moves: [[[T::ZERO; FEATURES]; PARTICLES]; ROWS],
        label_moves: [[T::ZERO; PARTICLES]; ROWS],
        weights: [[T::ZERO; PARTICLES]; ROWS],
    };

    /// The six fields of a batch, in the order above.
    #[inline(always)]
    pub fn batch(&mut self, batch: usize) -> [&mut [Column<T>]; 6] {
        #[inline(always)]
        fn part<T>(all: &mut [T], batch: usize, batches: usize) -> &mut [Column<T>] {
            let each = all.len() / BATCH / batches;
            &mut all.as_chunks_mut().0[batch % batches * each..][..each]
        }
        [
            part(self.features.as_flattened_mut(), batch, Self::BATCHES),
            part(&mut self.targets, batch, Self::BATCHES),
            part(&mut self.masses, batch, Self::BATCHES),
            part(self.moves.as_flattened_mut().as_flattened_mut(), batch, Self::BATCHES),
            part(self.label_moves.as_flattened_mut(), batch, Self::BATCHES),
            part(self.weights.as_flattened_mut(), batch, Self::BATCHES),
        ]
    }
}
