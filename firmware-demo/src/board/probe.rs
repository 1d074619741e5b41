use {defmt_rtt as _, panic_probe as _};

/// The chip runs on its reset clock, so there is nothing to set up.
pub fn start() {}

/// Idles. A sleeping core can drop the probe's connection, so it spins.
pub fn finish() -> ! {
    loop {
        core::hint::spin_loop();
    }
}
