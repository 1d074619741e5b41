//! x
#![no_std]

mod average;
mod bound;
mod game;
mod kernel;
mod network;
mod numbers;
mod random;
mod rows;
mod schedule;
mod settings;
pub mod simulation;
mod solver;
mod step;
mod weights;

pub use average::{average_weights, replacements, resample};
pub use bound::{Band, Boxes};
pub use game::{Activation, Adversary, Game, Leeway, Loss, Norm, Scale, Tolerance};
pub use kernel::Kernel;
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
