//! The Wasserstein half of the adversary's step: particles move uphill and are projected back.

use super::visit::{Outcome, Visit};
use crate::numbers::{Lanes, Pack, Real};
use crate::{Adversary, LARGEST_VALUE, Leeway, Method, Norm};

/// Keeps the inverse length of a zero vector finite.
const TINY: f64 = 1e-30;

impl<T: Real, L: Lanes<T>> Visit<'_, T, L> {
    /// Moves one particle of each row up U_π. `slopes` holds ∂h/∂x, and is used up.
    #[inline(always)]
    pub(super) fn climb<const B: usize>(
        self,
        rows: &[[T; B]],
        moves: &mut [[T; B]],
        mut label_moves: Option<&mut [T; B]>,
        slopes: &mut [[T; B]],
        outcome: &Outcome<T, B>,
    ) {
        let Self { lanes, dynamics, .. } = self;
        let (settings, cost) = (&dynamics.settings, dynamics.cost);
        let rate = settings.ascent.position.at(dynamics.step);
        let adaptive = settings.method == Method::Adaptive;

        // In a box, the steepest step changes each feature by a share of its own width.
        if adaptive && self.is_boxed() {
            let rate = lanes.splat(rate);
            for (((moves, slopes), row), leeway) in
                moves.iter_mut().zip(&*slopes).zip(rows).zip(self.leeway)
            {
                for at in lanes.packs::<B>() {
                    let width = self.width(leeway, lanes.load(row, at));
                    let uphill = lanes.load(slopes, at) * lanes.load(&outcome.loss_slope, at);
                    let moved = lanes.load(moves, at) + (rate * width).copysign(uphill);
                    moved.max(-width).min(width).store(moves, at);
                }
            }
            return;
        }

        let pull = lanes.splat(-(cost + cost));
        for at in lanes.packs::<B>() {
            let loss_slope = lanes.load(&outcome.loss_slope, at);
            let label_move = match &label_moves {
                Some(column) => lanes.load(*column, at),
                None => lanes.zero(),
            };
            let label_gradient = label_move.mul_add(pull, -loss_slope);
            let mut length = lanes.splat(T::of(TINY));
            for (slope, moves) in slopes.iter_mut().zip(&*moves) {
                let gradient =
                    lanes.load(moves, at).mul_add(pull, lanes.load(slope, at) * loss_slope);
                let gradient = gradient.within(gradient.constant(1e16));
                gradient.store(slope, at);
                length = gradient.mul_add(gradient, length);
            }
            let step = lanes.splat(rate)
                * match settings.game.adversary {
                    _ if !adaptive => lanes.splat(T::ONE),
                    Adversary::Ball(radius, _) => lanes.splat(radius) * length.inverse_sqrt(),
                    // 1 / 2c solves the linearised problem, which is trusted for one standard deviation.
                    _ => lanes.splat(T::of(0.5) / cost).min(length.inverse_sqrt()),
                };
            for (moves, gradient) in moves.iter_mut().zip(&*slopes) {
                lanes.load(gradient, at).mul_add(step, lanes.load(moves, at)).store(moves, at);
            }
            if let Some(column) = &mut label_moves {
                let moved = label_gradient.mul_add(step, label_move);
                moved.within(moved.constant(LARGEST_VALUE)).store(*column, at);
            }
        }
        self.project(rows, moves);
    }

    /// P_Z: returns each particle to the nearest point that its adversary may reach.
    #[inline(always)]
    pub(super) fn project<const B: usize>(self, rows: &[[T; B]], moves: &mut [[T; B]]) {
        let lanes = self.lanes;
        if let Adversary::Ball(radius, Norm::Two) = self.dynamics.settings.game.adversary {
            for at in lanes.packs::<B>() {
                let mut length = lanes.splat(T::of(TINY));
                for moves in &*moves {
                    length = lanes.load(moves, at).mul_add(lanes.load(moves, at), length);
                }
                let length = length.min(length.constant(1.0 / TINY));
                let shrink = (lanes.splat(radius) * length.inverse_sqrt()).min(lanes.splat(T::ONE));
                for moves in &mut *moves {
                    (lanes.load(moves, at) * shrink).store(moves, at);
                }
            }
            return;
        }
        let boxed = self.is_boxed();
        for ((moves, row), leeway) in moves.iter_mut().zip(rows).zip(self.leeway) {
            for at in lanes.packs::<B>() {
                let row = lanes.load(row, at);
                let (low, high) = if boxed {
                    let width = self.width(leeway, row);
                    (-width, width)
                } else {
                    (lanes.splat(leeway.low) - row, lanes.splat(leeway.high) - row)
                };
                lanes.load(moves, at).max(low).min(high).store(moves, at);
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_boxed(self) -> bool {
        let adversary = self.dynamics.settings.game.adversary;
        matches!(adversary, Adversary::Ball(_, Norm::Infinity) | Adversary::Tolerances)
    }

    /// The half-width of a box round `row`.
    #[inline(always)]
    pub(super) fn width(self, leeway: &Leeway<T>, row: L::Pack) -> L::Pack {
        match self.dynamics.settings.game.adversary {
            Adversary::Ball(radius, _) => self.lanes.splat(radius),
            _ => leeway.width(row),
        }
    }
}
