//! What is learnt, and how it is scored. The host's check of the firmware compiles this too.

use wasd_core::simulation::GasSensor;
use wasd_core::{Adversary, Config, Learner, Memory, Real};

/// 4 features, 16 neurons, and a buffer of 64 readings with two particles each.
pub type Calibration = Learner<4, 16, 64>;

/// Keys the simulated readings.
pub const SEED: u64 = 1;
/// The readings that it learns from.
pub const READINGS: u32 = 4000;
const TEST_READINGS: u16 = 200;

/// The sensor's data sheet, and a memory short enough to follow its drift.
pub fn config(adversary: Adversary<f32>) -> Config<'static, 4> {
    let mut config = Config::new(GasSensor::FEATURES, "gas_ppm", GasSensor::TOLERANCES);
    config.memory = Memory::Recent(128);
    config.settings.game.adversary = adversary;
    config
}

/// The simulated sensor goes through a fifth of its life while it is calibrated.
pub fn age(count: u32) -> f32 {
    0.2 * count as f32 / READINGS as f32
}

/// Root-mean-square errors on fresh readings, in ppm.
pub struct Errors {
    /// As read.
    pub clean: f32,
    /// At the worst corner of each reading's tolerances.
    pub attacked: f32,
}

/// Tests a learner on the sensor as it is at the end of the calibration.
pub fn errors(learner: &Calibration) -> Errors {
    let mut sensor = GasSensor::new(!SEED);
    let (mut clean, mut attacked) = (0.0, 0.0);
    for _ in 0..TEST_READINGS {
        let reading = sensor.read(age(READINGS));
        let squared_error = |features: [f32; 4]| {
            let error = learner.predict(&features).unwrap_or(f32::INFINITY) - reading.concentration;
            error * error
        };
        let corner = |signs: u32| {
            core::array::from_fn(|at| {
                let width = GasSensor::TOLERANCES[at].width(reading.features[at]);
                reading.features[at] + if signs >> at & 1 == 1 { width } else { -width }
            })
        };
        clean += squared_error(reading.features);
        attacked += (0..16).map(corner).map(squared_error).fold(0.0, Real::max);
    }
    let root_mean = |sum: f32| Real::sqrt(sum / f32::from(TEST_READINGS));
    Errors { clean: root_mean(clean), attacked: root_mean(attacked) }
}
