//! Gives the linker the memory map of the board that `WASD_BOARD` names.

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let board = env::var("WASD_BOARD").map_err(|_| "set WASD_BOARD to a name in boards/")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::copy(format!("boards/{board}.x"), out.join("memory.x"))?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-env-changed=WASD_BOARD");
    println!("cargo::rerun-if-changed=boards");
    Ok(())
}
