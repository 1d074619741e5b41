//! Calibrates a gas sensor against a reference, one reading at a time.

#![no_std]
#![no_main]

use defmt::{info, unwrap, warn};
use firmware_demo::calibration::{self, Calibration, READINGS};
use firmware_demo::{board, entry};
use static_cell::ConstStaticCell;
use wasd_core::Adversary;
use wasd_core::simulation::{GasSensor, Reading};

static LEARNER: ConstStaticCell<Calibration> = ConstStaticCell::new(Calibration::new());

#[entry]
fn main() -> ! {
    board::start();
    let learner = LEARNER.take();

    // Your firmware needs only the robust run. The plain one is here to be compared with.
    for (name, adversary) in [("plain", Adversary::None), ("robust", Adversary::Tolerances)] {
        unwrap!(learner.start(&calibration::config(adversary)));
        let mut sensor = GasSensor::new(calibration::SEED);
        for count in 1..=READINGS {
            // Put your sensor here: its channels, and what the reference says.
            let Reading { features, concentration } = sensor.read(calibration::age(count));

            if let Err(error) = learner.observe(&features, concentration) {
                warn!("reading {} was refused: {}", count, error);
            }
            let batch = learner.step();
            if count % 1000 == 0 {
                info!("{=str}: {} readings, loss {}", name, count, batch.mean_loss());
            }
        }
        let errors = calibration::errors(learner);
        info!(
            "{=str}: RMSE {} ppm clean, {} ppm under attack",
            name, errors.clean, errors.attacked
        );
    }

    let Reading { features, concentration } = GasSensor::new(7).read(1.0);
    let (prediction, (low, high)) =
        unwrap!(learner.predict(&features).zip(learner.range(&features)));
    info!(
        "truth {} ppm: predicted {} ppm, proven from {} to {} within the tolerances",
        concentration, prediction, low, high
    );
    board::finish()
}
