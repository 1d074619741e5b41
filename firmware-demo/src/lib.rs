//! What the demo and its measuring programs share.

#![no_std]

pub mod board;
pub mod calibration;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
