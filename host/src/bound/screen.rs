//! Quick lower bounds on distances, between blocks of rows in `f32`. Only the pairs that they
//! cannot rule out are then measured in `f64`.

use std::cmp::Ordering;

use nalgebra::{DMatrix, DMatrixView};
use wasd_core::{Isa, Norm};

use super::Points;

/// Rows in a block.
pub(super) const BLOCK: usize = 512;
const LANES: usize = 32;

/// How rows are turned into `f32`: centred, scaled to about ±1 at most, the most varied column first.
#[derive(Debug)]
pub(super) struct Screen {
    norm: Norm,
    /// Each column that varies, with its mean. Leaving out the others only lowers a distance.
    columns: Vec<(usize, f64)>,
    scale: f64,
}

#[derive(Debug)]
pub(super) struct Block {
    pub rows: Vec<u32>,
    /// A line for each row, padded to whole vectors.
    values: DMatrix<f32>,
    /// Each row's share of a pair's rounding error, taken off in advance.
    offsets: Vec<f32>,
    /// The least and the greatest value of the leading column.
    range: [f64; 2],
}

impl Screen {
    pub fn new(points: &Points, norm: Norm) -> Self {
        let (first, count) = (points.row(0), points.rows() as f64);
        let (mut sums, mut squares) = (vec![0.0; first.len()], vec![0.0; first.len()]);
        for row in 0..points.rows() as u32 {
            for (((sum, square), value), first) in
                sums.iter_mut().zip(&mut squares).zip(points.row(row)).zip(first)
            {
                *sum += value - first;
                *square += (value - first) * (value - first);
            }
        }
        let variance = |column: usize| squares[column] - sums[column] * sums[column] / count;
        let mut order: Vec<usize> = (0..first.len()).collect();
        order.sort_by(|&a, &b| variance(b).total_cmp(&variance(a)));
        order.truncate(order.iter().rposition(|&column| squares[column] > 0.0).unwrap_or(0) + 1);
        Self {
            norm,
            scale: variance(order[0]).max(1e-200).sqrt(),
            columns: order
                .into_iter()
                .map(|column| (column, first[column] + sums[column] / count))
                .collect(),
        }
    }

    /// The value to sort rows by, so that most blocks of a narrow table lie far apart.
    pub fn lead(&self, row: &[f64]) -> f64 {
        row[self.columns[0].0]
    }

    pub fn block<'a>(&self, rows: Vec<u32>, row: impl Fn(u32) -> &'a [f64]) -> Block {
        let mut values = DMatrix::zeros(rows.len().next_multiple_of(LANES), self.columns.len());
        let (mut offsets, mut range) = (Vec::new(), [f64::INFINITY, f64::NEG_INFINITY]);
        let (height, shrink) = (values.nrows(), self.scale.recip());
        for (at, row) in rows.iter().map(|&index| row(index)).enumerate() {
            let (cells, mut square) = (values.as_mut_slice()[at..].iter_mut().step_by(height), 0.0);
            for (cell, &(column, mean)) in cells.zip(&self.columns) {
                let value = (row[column] - mean) * shrink;
                (*cell, square) = (value as f32, square + value * value);
            }
            // A sum of n products is off by at most n roundings of the sum of their sizes.
            let rounding = (self.columns.len() + 8) as f64 * f64::from(f32::EPSILON);
            offsets.push(match self.norm {
                Norm::Two => (square * (1.0 - rounding)) as f32 - 1e-30,
                Norm::Infinity => -2.0 * f32::EPSILON * square.sqrt() as f32 - 1e-30,
            });
            range = [range[0].min(self.lead(row)), range[1].max(self.lead(row))];
        }
        Block { rows, values, offsets, range }
    }

    /// Whether some pair of their rows could lie within a squared distance.
    pub fn may_meet(one: &Block, other: &Block, square: f64) -> bool {
        let gap = (one.range[0] - other.range[1]).max(other.range[0] - one.range[1]).max(0.0);
        gap * gap <= square
    }

    /// Visits every pair that could lie within a squared distance, by its places in the blocks.
    /// Each row of `other` has its own in `squares`, which a visit may lower.
    pub fn scan(
        &self,
        isa: Isa,
        [one, other]: [&Block; 2],
        squares: &mut [f64],
        mut visit: impl FnMut(usize, usize, &mut f64),
    ) {
        let (height, width) = (one.values.nrows(), self.columns.len());
        let mut products =
            DMatrix::zeros(height, if self.norm == Norm::Two { other.values.nrows() } else { 1 });
        if self.norm == Norm::Two {
            let across = other.values.nrows();
            let transposed = DMatrixView::from_slice_with_strides_generic(
                other.values.as_slice(),
                nalgebra::Dyn(width),
                nalgebra::Dyn(across),
                nalgebra::Dyn(across),
                nalgebra::Dyn(1),
            );
            products.gemm(-2.0, &one.values, &transposed, 0.0);
        }
        for (at, square) in squares.iter_mut().enumerate().take(other.rows.len()) {
            let limit = |square: f64| {
                let scaled = square / (self.scale * self.scale) * (1.0 + 1e-5);
                (if self.norm == Norm::Two { scaled } else { scaled.sqrt() }) as f32
                    - other.offsets[at]
            };
            let column = if self.norm == Norm::Two { at } else { 0 };
            let bounds = &mut products.as_mut_slice()[column * height..][..height];
            let mut most = limit(*square);
            isa.run(
                #[inline(always)]
                || {
                    if self.norm == Norm::Infinity {
                        widest_gaps(one, &other.values.row(at).iter(), most, bounds);
                    }
                    bounds
                        .iter_mut()
                        .zip(&one.offsets)
                        .for_each(|(bound, offset)| *bound += offset);
                },
            );
            for (pack, bounds) in bounds.as_chunks::<LANES>().0.iter().enumerate() {
                // Written so that a NaN, from a new row too large for `f32`, rules nothing out.
                if all_exceed(bounds, most) {
                    continue;
                }
                for (place, &bound) in (pack * LANES..one.rows.len()).zip(bounds) {
                    if bound.partial_cmp(&most).is_none_or(Ordering::is_le) {
                        visit(place, at, square);
                        most = limit(*square);
                    }
                }
            }
        }
    }
}

/// The largest difference in any column between each row of a block and one other row, or as
/// much of it as shows that a whole vector of rows lies past `most`.
#[inline(always)]
fn widest_gaps<'a>(
    block: &Block,
    row: &(impl Iterator<Item = &'a f32> + Clone),
    most: f32,
    gaps: &mut [f32],
) {
    let (packs, _) = block.values.as_slice().as_chunks::<LANES>();
    let stride = gaps.len() / LANES;
    for (pack, gaps) in gaps.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut widest = [0.0_f32; LANES];
        for (column, (values, own)) in
            packs[pack..].iter().step_by(stride).zip(row.clone()).enumerate()
        {
            for (widest, value) in widest.iter_mut().zip(values) {
                let gap = (value - own).abs();
                *widest = if gap > *widest { gap } else { *widest };
            }
            if column % 8 == 7 && all_exceed(&widest, 1.01 * most) {
                break;
            }
        }
        *gaps = widest;
    }
}

/// Counting, unlike `all`, has no branch to keep the compiler from using vectors.
#[inline(always)]
fn all_exceed(bounds: &[f32; LANES], most: f32) -> bool {
    bounds.iter().map(|&bound| u32::from(bound > most)).sum::<u32>() == LANES as u32
}
