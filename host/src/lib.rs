//! Trains models that stay accurate when their inputs are off, and proves how robust they are.
//!
//! This is the host's side of [`wasd_core`], and all that the `wasd` program does can be called
//! from here. It reads as a pipeline:
//!
//! 1. [`table::load`] turns a file into a [`Dataset`].
//! 2. [`train`] plays the game on a [`Sample`] of it under some [`Options`], and gives a [`Model`].
//! 3. A [`Trial`] attacks and certifies the model; a [`Predictor`] applies it to new rows.
//!
//! ```
//! use wasd::{Adversary, Certificate, Effort, Options, Trial};
//!
//! let (data, unseen) = (wasd::demo::readings(500, 0.0, 1)?, wasd::demo::readings(100, 0.0, 2)?);
//! let adversary = Adversary::Tolerances("cell_mv=10,humidity_pct=3%".parse()?);
//! let model = wasd::train(&data.all(), &Options::default().against(adversary.clone()))?;
//!
//! let unseen = unseen.all();
//! let trial = Trial::new(&model, &unseen, &adversary, false)?;
//! let Certificate::Errors(proven) = trial.certify(None) else { unreachable!() };
//! assert!(trial.attack(Effort::Quick).errors.rmse <= proven.rmse);
//! # Ok::<(), wasd::Error>(())
//! ```
//!
//! Nothing here opens a path or reads a clock, so with default features off it builds for a browser.

mod adversary;
#[cfg(feature = "bound")]
pub mod bound;
#[cfg(feature = "report")]
pub mod check;
mod columns;
mod compare;
mod dataset;
pub mod demo;
mod error;
mod evaluate;
#[cfg(feature = "export")]
pub mod export;
mod gap;
#[cfg(feature = "images")]
pub mod images;
pub mod limits;
#[cfg(feature = "torch")]
pub mod mnist;
mod model;
mod names;
mod parallel;
mod predict;
mod progress;
#[cfg(feature = "report")]
pub mod report;
mod strategy;
pub mod table;
pub mod text;
mod train;

pub use adversary::{Adversary, Tolerances};
pub use compare::{Comparison, Entry, Holdout, Split, side_by_side};
pub use dataset::{Dataset, Sample, Series};
pub use error::{Error, Result};
pub use evaluate::{Attack, Bounds, Certificate, Effort, Errors, Evaluation, Outcome, Trial};
pub use gap::Gap;
pub use model::{Feature, Model};
pub use predict::Predictor;
pub use progress::Progress;
pub use strategy::{Particle, Strategy};
pub use train::{Average, Options, Precision, Run, Trainer, play, train};
pub use wasd_core::{Activation, Isa, Loss, Method, Norm, Scale, SettingError, Tolerance};
