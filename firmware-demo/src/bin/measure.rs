//! Counts instructions on a Cortex-M. Under QEMU's `-icount`, `SysTick` advances with them.

#![no_std]
#![no_main]

use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use defmt::{info, unwrap};
use firmware_demo::calibration::{self, Calibration};
use firmware_demo::{board, entry};
use static_cell::ConstStaticCell;
use wasd_core::simulation::GasSensor;
use wasd_core::{Adversary, Game, Settings, Solver};

static LEARNER: ConstStaticCell<Calibration> = ConstStaticCell::new(Calibration::new());
static ONE_PARTICLE: ConstStaticCell<Solver<f32, 4, 16, 128, 1>> =
    ConstStaticCell::new(Solver::new());

const REPEATS: u32 = 200;
const COUNTER_MASK: u32 = 0x00FF_FFFF;

/// The counter's ticks for each call of `work`.
fn ticks<R>(mut work: impl FnMut() -> R) -> f32 {
    // Each call is timed alone, so that the 24-bit counter cannot wrap twice.
    let once = |_| {
        let start = SYST::get_current();
        black_box(work());
        start.wrapping_sub(SYST::get_current()) & COUNTER_MASK
    };
    (0..REPEATS).map(once).sum::<u32>() as f32 / REPEATS as f32
}

#[allow(unsafe_code, reason = "only assembly has a known number of instructions")]
fn run_instructions(count: u32) {
    // SAFETY: the loop touches only its own register and the flags.
    unsafe {
        core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) count / 2 => _, options(nomem, nostack));
    };
}

#[entry]
fn main() -> ! {
    board::start();
    let mut counter = unwrap!(cortex_m::Peripherals::take()).SYST;
    counter.set_clock_source(SystClkSource::Core);
    counter.set_reload(COUNTER_MASK);
    counter.clear_current();
    counter.enable_counter();
    let per_tick = 50_000.0 / ticks(|| run_instructions(50_000));
    let report = |name: &str, ticks: f32| info!("{=str} {}", name, ticks * per_tick);

    let (learner, mut sensor) = (LEARNER.take(), GasSensor::new(calibration::SEED));
    unwrap!(learner.start(&calibration::config(Adversary::Tolerances)));
    for _ in 0..500 {
        let reading = sensor.read(0.0);
        unwrap!(learner.observe(&reading.features, reading.concentration));
        learner.step();
    }
    let reading = sensor.read(0.0);
    let features = || black_box(&reading.features);
    report("instructions_per_sample", ticks(|| black_box(&mut *learner).step()) / 16.0);
    report("instructions_per_prediction", ticks(|| black_box(&*learner).predict(features())));
    report("instructions_per_range", ticks(|| black_box(&*learner).range(features())));
    report(
        "instructions_per_observation",
        ticks(|| learner.observe(features(), reading.concentration)),
    );

    // A step of the paper's method is one fused pass for each particle, with its move.
    let solver = ONE_PARTICLE.take();
    unwrap!(solver.start(Settings::paper(Game::against(Adversary::Cost(10.0)), 1)));
    for _ in 0..128 {
        let features = sensor.read(0.0).features;
        unwrap!(solver.push(
            &core::array::from_fn(|at| GasSensor::SCALES[at].standardise(features[at])),
            0.5,
            1.0
        ));
    }
    report("instructions_per_particle_pass", ticks(|| black_box(&mut *solver).step()) / 128.0);
    board::finish()
}
