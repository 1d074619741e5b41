//! Logging, panics and the end of a run: all that differs between QEMU and a real board.

#[cfg(feature = "emulated")]
mod emulated;
#[cfg(feature = "probe")]
mod probe;

// These provide the critical section.
#[cfg(target_arch = "arm")]
use cortex_m as _;
#[cfg(feature = "emulated")]
pub use emulated::{finish, start};
#[cfg(feature = "probe")]
pub use probe::{finish, start};
#[cfg(target_arch = "riscv32")]
use riscv as _;
