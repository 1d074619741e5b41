//! The project's chores. Each first installs what it needs, and says so.

mod cross;
mod firmware;
mod setup;
mod test;
mod web;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    about = "The project's chores. Each first installs what it needs."
)]
enum Task {
    /// Run every lint, test and cross build
    Test,
    /// Run the firmware demo in QEMU
    Firmware {
        /// The emulated board
        #[arg(long, default_value = "qemu-m4")]
        board: String,
        /// Print the Cortex-M4F's instruction counts and sizes as one JSON object instead
        #[arg(long, conflicts_with = "board")]
        json: bool,
    },
    /// Flash the firmware demo to a board through probe-rs, and show its log
    Flash {
        /// nucleo-f401re or microbit-v2
        #[arg(long)]
        board: String,
    },
    /// Build the browser playground, and serve it on this machine
    Web {
        /// Write the static site here instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// The port to serve on
        #[arg(long, default_value_t = 8080, conflicts_with = "out")]
        port: u16,
    },
    /// Measure speed, accuracy and memory beside JAX and PyTorch
    Bench {
        /// Run only these: kernel, race, accuracy, memory, proofs, gap, methods, web
        parts: Vec<String>,
    },
}

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    // Tests run in their own folders, where a relative path would lead elsewhere.
    if let Some(data) = std::env::var_os("WASD_DATA") {
        shell.set_var("WASD_DATA", std::path::absolute(data)?);
    }
    match Task::parse() {
        Task::Test => test::all(&shell),
        Task::Firmware { json: true, .. } => {
            firmware::measure(&shell).map(|figures| println!("{figures}"))
        }
        Task::Firmware { board, .. } => firmware::demo(&shell, &board),
        Task::Flash { board } => firmware::flash(&shell, &board),
        Task::Web { out: Some(out), .. } => web::build(&shell, &std::path::absolute(out)?),
        Task::Web { port, .. } => web::serve(&shell, port),
        Task::Bench { mut parts } => {
            let all = parts.is_empty();
            if all || parts.extract_if(.., |part| part == "kernel").count() > 0 {
                cmd!(shell, "cargo bench --package wasd-core --bench kernel").run()?;
            }
            if all || parts.extract_if(.., |part| part == "web").count() > 0 {
                web::bench(&shell)?;
            }
            if all || !parts.is_empty() {
                let python = setup::python(&shell, "bench")?;
                cmd!(shell, "cargo build --release --package wasd").run()?;
                cmd!(shell, "{python} xtask/python/bench.py target/release/wasd {parts...}")
                    .run()?;
            }
            Ok(())
        }
    }
}
