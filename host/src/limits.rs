//! The largest inputs that are accepted. Past one, work stops at once with a message.

use wasd_core::SettingError;

/// Data rows in a table that is loaded. `predict` streams, and has no such limit.
pub const ROWS: usize = 50_000_000;
/// Numbers kept from a table that is loaded.
pub const CELLS: usize = 500_000_000;
/// Columns in a table.
pub const COLUMNS: usize = 10_000;
/// Bytes in one line of a table.
pub const LINE_BYTES: usize = 1 << 20;
/// Bytes of text in a table that is loaded, once unpacked.
pub const TEXT_BYTES: u64 = 8 << 30;
/// Bytes in a workbook, packed or unpacked.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
/// Bytes in a model file.
pub const MODEL_BYTES: u64 = 256 << 20;
/// Neurons in a network.
pub const NEURONS: usize = 100_000;
/// Neurons times features.
pub const PARAMETERS: usize = 4_000_000;
/// The adversary's particles for each row.
pub const PARTICLES: usize = 1_000;
/// Numbers that hold the adversary's particles, over all rows.
pub const PARTICLE_CELLS: usize = 2_000_000_000;
/// Values in an IDX file, once unpacked.
pub const IMAGE_BYTES: usize = 1 << 30;
/// Networks in a mixture of the image experiment.
pub const NETWORKS: usize = 16;
/// Bytes that a run of the image experiment may hold, which leaves LibTorch the rest of 4 GB.
pub const EXPERIMENT_BYTES: usize = 3_000_000_000;

pub(crate) fn check_network(features: usize, neurons: usize) -> Result<(), SettingError> {
    SettingError::unless((1..=NEURONS).contains(&neurons), "neurons", "must be from 1 to 100000")?;
    let fits = neurons.saturating_mul(features) <= PARAMETERS;
    SettingError::unless(fits, "neurons", "times features must be at most 4 million")
}

pub(crate) fn check_particles(numbers_each: usize, particles: usize) -> Result<(), SettingError> {
    SettingError::unless(
        (1..=PARTICLES).contains(&particles),
        "particles",
        "must be from 1 to 1000",
    )?;
    let fits = particles.checked_mul(numbers_each).is_some_and(|cells| cells <= PARTICLE_CELLS);
    SettingError::unless(fits, "particles", "times rows times features must be at most 2 billion")
}
