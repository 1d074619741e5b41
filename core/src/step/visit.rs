//! A visit to one chunk: the adversary's moves, and the chunk's share of the learner's gradient.

use super::{Dynamics, Tally};
use crate::numbers::{Lanes, Pack, Real, on_lanes};
use crate::weights::reweight_lanes;
use crate::{Chunk, Isa, Kernel, Leeway, Method, Network, Neurons, Random};

/// The memory that one thread needs for its visits.
#[derive(Debug)]
pub struct Workspace<'a, T, const B: usize> {
    /// The kernel's columns.
    pub kernel: Kernel<'a, T, B>,
    /// A column for each particle of a row. A visit leaves here the first variations U_π that
    /// its last ascent step read.
    pub payoffs: &'a mut [[T; B]],
    /// Visits add the payoff's gradient in (α·a, b, bias) to this.
    pub gradient: Neurons<&'a mut [T]>,
}

/// What the kernel found at one particle of each row.
pub(super) struct Outcome<T, const B: usize> {
    pub loss: [T; B],
    pub loss_slope: [T; B],
    pub distance: [T; B],
}

/// The parts of a step that a visit only reads.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a, T, L> {
    pub lanes: L,
    pub dynamics: &'a Dynamics<T>,
    pub network: Network<&'a [T]>,
    pub leeway: &'a [Leeway<T>],
}

impl<T: Real> Dynamics<T> {
    /// Moves and reweights a chunk's particles, and adds their pull on the network to the
    /// workspace's gradient. `index` tells the chunks of one step apart in random draws.
    ///
    /// # Panics
    /// May panic if the slices disagree about the numbers of features, neurons or particles.
    #[inline(always)]
    pub fn visit<const B: usize>(
        &self,
        isa: Isa,
        network: Network<&[T]>,
        leeway: &[Leeway<T>],
        (index, mut chunk): (u32, Chunk<T, B>),
        workspace: &mut Workspace<T, B>,
    ) -> Tally<T> {
        let random = &mut Random::keyed(self.settings.seed, self.step, index);
        on_lanes!(isa, lanes => {
            Visit { lanes, dynamics: self, network, leeway }.run(&mut chunk, workspace, random)
        })
    }
}

impl<T: Real, L: Lanes<T>> Visit<'_, T, L> {
    #[inline(always)]
    fn run<const B: usize>(
        self,
        chunk: &mut Chunk<T, B>,
        work: &mut Workspace<T, B>,
        random: &mut Random,
    ) -> Tally<T> {
        let settings = &self.dynamics.settings;
        let moving = !settings.game.adversary.is_idle() && !chunk.weights.is_empty();
        let simultaneous = settings.method == Method::Paper;
        if moving {
            if !simultaneous {
                self.rebirth(chunk, random);
            }
            let mut tally = Tally::default();
            for steps_left in (0..settings.ascent_steps).rev() {
                tally = self.ascend(chunk, work, simultaneous && steps_left == 0);
            }
            if simultaneous {
                return tally;
            }
        }
        // One particle a row, drawn by weight, gives the learner the same gradient on average
        // as all of them, and it gets to see them after their move.
        let mut label_moves = [T::ZERO; B];
        if moving {
            self.draw(chunk, work.kernel.input_slopes, &mut label_moves, random);
        } else {
            work.kernel.input_slopes.fill([T::ZERO; B]);
        }
        let distance = self.place(chunk.features, work.kernel.input_slopes, work.kernel.inputs);
        let outcome = self.score(&mut work.kernel, chunk.targets, &label_moves, distance);
        self.teach(work, &outcome, chunk.masses, &[T::ONE; B])
    }

    /// One ascent step of every particle. If `teaching`, the same pass feeds the learner.
    #[inline(always)]
    fn ascend<const B: usize>(
        self,
        chunk: &mut Chunk<T, B>,
        work: &mut Workspace<T, B>,
        teaching: bool,
    ) -> Tally<T> {
        let Self { lanes, dynamics, network, .. } = self;
        let mut tally = Tally::default();
        let unmoved = [T::ZERO; B];
        let mut label_moves = chunk.label_moves.iter_mut();
        let moves = chunk.moves.chunks_exact_mut(chunk.features.len());
        for (particle, (moves, weights)) in moves.zip(&*chunk.weights).enumerate() {
            let label_move = label_moves.next();
            let distance = self.place(chunk.features, moves, work.kernel.inputs);
            let shift = label_move.as_deref().unwrap_or(&unmoved);
            let outcome = self.score(&mut work.kernel, chunk.targets, shift, distance);
            for at in lanes.packs::<B>() {
                let distance = lanes.load(&outcome.distance, at);
                let payoff =
                    distance.mul_add(lanes.splat(-dynamics.cost), lanes.load(&outcome.loss, at));
                payoff.store(&mut work.payoffs[particle], at);
            }
            work.kernel.pull_back(lanes, network);
            if teaching {
                tally += self.teach(work, &outcome, chunk.masses, weights);
            }
            self.climb(chunk.features, moves, label_move, work.kernel.input_slopes, &outcome);
        }
        let mut rate = dynamics.settings.ascent.weight.at(dynamics.step);
        if dynamics.settings.method == Method::Adaptive {
            rate /= dynamics.mean_loss.max(T::of(1e-9));
        }
        reweight_lanes(lanes, chunk.weights, work.payoffs, rate);
        tally
    }

    /// Sets `points` to the moved rows, and returns the moves' squared lengths.
    #[inline(always)]
    fn place<const B: usize>(
        self,
        rows: &[[T; B]],
        moves: &[[T; B]],
        points: &mut [[T; B]],
    ) -> [T; B] {
        let lanes = self.lanes;
        let mut distance = [T::ZERO; B];
        for at in lanes.packs::<B>() {
            let mut sum = lanes.zero();
            for ((point, row), moves) in points.iter_mut().zip(rows).zip(moves) {
                let step = lanes.load(moves, at);
                (lanes.load(row, at) + step).store(point, at);
                sum = step.mul_add(step, sum);
            }
            sum.store(&mut distance, at);
        }
        distance
    }

    /// Runs the network on the kernel's points.
    #[inline(always)]
    fn score<const B: usize>(
        self,
        kernel: &mut Kernel<T, B>,
        targets: &[T; B],
        label_moves: &[T; B],
        distance: [T; B],
    ) -> Outcome<T, B> {
        let (lanes, game) = (self.lanes, self.dynamics.settings.game);
        let outputs = kernel.forward(lanes, game.activation, self.network);
        let mut outcome = Outcome { loss: [T::ZERO; B], loss_slope: [T::ZERO; B], distance };
        for at in lanes.packs::<B>() {
            let shift = lanes.load(label_moves, at);
            let target = lanes.load(targets, at) + shift;
            let (loss, slope) = game.loss.on_packs(lanes.load(&outputs, at), target);
            loss.store(&mut outcome.loss, at);
            slope.store(&mut outcome.loss_slope, at);
            shift.mul_add(shift, lanes.load(&distance, at)).store(&mut outcome.distance, at);
        }
        outcome
    }

    /// Adds the scored points, each with its row's mass times `weights`, to the gradient.
    #[inline(always)]
    fn teach<const B: usize>(
        self,
        work: &mut Workspace<T, B>,
        outcome: &Outcome<T, B>,
        masses: &[T; B],
        weights: &[T; B],
    ) -> Tally<T> {
        let lanes = self.lanes;
        let mut factors = [T::ZERO; B];
        let [mut total, mut loss, mut distance] = [lanes.zero(); 3];
        for at in lanes.packs::<B>() {
            let mass = lanes.load(masses, at) * lanes.load(weights, at);
            (mass * lanes.load(&outcome.loss_slope, at)).store(&mut factors, at);
            total = total + mass;
            loss = mass.mul_add(lanes.load(&outcome.loss, at), loss);
            distance = mass.mul_add(lanes.load(&outcome.distance, at), distance);
        }
        work.kernel.accumulate(lanes, &factors, &mut work.gradient);
        Tally { mass: total.sum(), loss: loss.sum(), distance: distance.sum() }
    }

    /// Copies out the move of one particle of each row, drawn by weight.
    #[inline(always)]
    fn draw<const B: usize>(
        self,
        chunk: &Chunk<T, B>,
        moves: &mut [[T; B]],
        label_moves: &mut [T; B],
        random: &mut Random,
    ) {
        let lanes = self.lanes;
        let draws = random.column::<T, B>();
        for at in lanes.packs::<B>() {
            // The draw is uniform on (0, 1); the last particle that starts below it is chosen.
            let half = lanes.splat(T::of(0.5));
            let draw = lanes.load(&draws, at).mul_add(half, half);
            let mut start = lanes.zero();
            let particles = chunk.moves.chunks_exact(chunk.features.len()).zip(&*chunk.weights);
            for (particle, (candidates, weight)) in particles.enumerate() {
                for (chosen, candidate) in moves.iter_mut().zip(candidates) {
                    start
                        .if_less(draw, lanes.load(candidate, at), lanes.load(chosen, at))
                        .store(chosen, at);
                }
                if let Some(candidate) = chunk.label_moves.get(particle) {
                    let chosen = lanes.load(label_moves, at);
                    start.if_less(draw, lanes.load(candidate, at), chosen).store(label_moves, at);
                }
                start = start + lanes.load(weight, at);
            }
        }
    }
}
