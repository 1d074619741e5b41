//! Links only if observing, stepping and predicting have no path to a panic, whatever the
//! learner's state: its panic handler calls a function that does not exist.

#![no_std]
#![no_main]
#![allow(unsafe_code, reason = "declaring the missing function")]

use core::hint::black_box;

#[cfg(target_arch = "arm")]
use cortex_m as _;
use static_cell::ConstStaticCell;
use wasd_core::Learner;

static LEARNER: ConstStaticCell<Learner<4, 16, 64>> = ConstStaticCell::new(Learner::new());

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        let Some(learner) = LEARNER.try_take() else { continue };
        let (learner, features) = (black_box(learner), black_box([0.0; 4]));
        black_box((learner.observe(&features, black_box(0.0)).is_ok(), learner.step()));
        black_box((learner.predict(&features), learner.range(&features)));
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn the_step_has_a_path_to_a_panic() -> !;
    }
    the_step_has_a_path_to_a_panic()
}
