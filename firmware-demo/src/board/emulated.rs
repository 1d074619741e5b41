#![allow(
    unsafe_code,
    reason = "the stack's depth can be measured only in memory that no Rust object owns"
)]

use defmt_semihosting as _;

const PAINT: u32 = 0xCCCC_CCCC;

unsafe extern "C" {
    /// From the linker script: the first word after the statics, and the top of the stack.
    static mut __sheap: u32;
    static _stack_start: u32;
}

/// Paints the free stack, so that [`finish`] can see how much was used.
#[inline(never)]
pub fn start() {
    let local = 0_u32;
    let below_this_frame = core::hint::black_box(&raw const local).addr() - 128;
    let mut word = &raw mut __sheap;
    while word.addr() < below_this_frame {
        // SAFETY: the word is aligned RAM above the statics and below the stack, and no interrupt is enabled.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
}

/// Logs the stack's deepest point, and ends the emulator.
pub fn finish() -> ! {
    let (bottom, top) = (&raw const __sheap, (&raw const _stack_start).addr());
    let mut word = bottom;
    // SAFETY: the scan starts in RAM that `start` painted, and stops at the first word that the stack has touched.
    while unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    defmt::info!("stack: {} bytes used, {} free", top - word.addr(), word.addr() - bottom.addr());
    semihosting::process::exit(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    defmt::error!("panic");
    semihosting::process::exit(1)
}
