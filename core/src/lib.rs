//! Robust training by Wasserstein ascent-descent, without `std` or an allocator.
//!
//! Training is a game between weighted particles. The learner's are neurons. The adversary's are
//! moved copies of the rows, which stand for the ways in which a reading can be off. Both sides
//! move their particles and shift weight between them, until neither can gain.
//!
//! # Where to start
//!
//! - [`Learner`] takes sensor readings one at a time, in their own units. It lives in a `static`,
//!   gives a proven range with each prediction, and survives a power cycle.
//! - [`Solver`] is the same game on standardised rows that you supply, in `f32` or `f64`.
//! - The `wasd` crate lends the same step heap memory, for tables of any size.
//!
//! # Layers
//!
//! Each knows only those before it, and the caller owns all storage.
//!
//! 1. **Numbers.** [`Real`] is the float and [`Isa`] the instruction set. A microcontroller is the
//!    one-lane case of the code that runs on AVX-512.
//! 2. **The game.** A [`Game`] is an [`Activation`], a [`Loss`] and an [`Adversary`].
//! 3. **The players.** A [`Network`] and [`Chunk`]s of rows are views of slices. [`reweight`],
//!    [`Schedule`], [`average_weights`] and [`replacements`] know nothing of what a particle is.
//! 4. **One step.** [`Dynamics`] visits chunks through the [`Kernel`], then descends. It has no
//!    loop, clock, thread or I/O.
//! 5. **Owners.** [`Solver`] and [`Learner`] hold the memory, sized by const generics.
//!
//! # Features
//!
//! - `std` picks the widest vectors at run time, rather than those compiled for.
//! - `defmt` and `serde` derive those crates' traits.

#![no_std]

mod average;
mod bound;
mod game;
mod kernel;
mod learner;
mod network;
mod numbers;
mod random;
mod rows;
mod schedule;
mod settings;
pub mod simulation;
pub mod snapshot;
mod solver;
mod step;
mod weights;

pub use average::{average_weights, replacements, resample};
pub use bound::{Band, Boxes};
pub use game::{Activation, Adversary, Game, Leeway, Loss, Norm, Scale, Tolerance};
pub use kernel::Kernel;
pub use learner::{Config, Learner, Memory, Scaling};
pub use network::{Network, Neurons};
pub use numbers::{Isa, Real};
pub use random::Random;
pub use rows::Chunk;
pub use schedule::Schedule;
pub use settings::{Method, Rates, SettingError, Settings};
pub use solver::{RowError, Solver};
pub use step::{Dynamics, Optimiser, Tally, Workspace};
pub use weights::reweight;

/// The largest magnitude of a standardised feature or target for which a step stays finite.
pub const LARGEST_VALUE: f64 = 1e4;

/// Warm-up readings beyond this are refused, so that their squares can be summed.
const LARGEST_READING: f32 = 1e15;
