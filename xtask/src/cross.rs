//! Cargo for another target.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use wait_timeout::ChildExt;
use xshell::{Cmd, Shell, cmd};

use crate::setup;

pub const WASM: &str = "wasm32-unknown-unknown";
/// The release that conda-forge provides where rustup cannot add a target.
const CONDA_RUST: &str = "1.96.0";

/// `cargo SUBCOMMAND --target TARGET`, from a toolchain that has the target.
pub fn cargo<'a>(shell: &'a Shell, subcommand: &str, target: &str) -> Result<Cmd<'a>> {
    let folder = shell.current_dir().join("target/cross");
    let arguments = [subcommand, "--locked", "--target", target, "--target-dir"];
    let conda = setup::cache(&format!("rust-{CONDA_RUST}"))?;
    let has_conda = conda.join("lib/rustlib/src").exists();
    if has_target(shell, target)? || (!has_conda && rustup_adds(target)?) {
        return Ok(cmd!(shell, "cargo {arguments...} {folder}"));
    }
    if !has_conda {
        ensure!(
            setup::has("micromamba"),
            "`rustup target add {target}` failed: make it work, or install micromamba"
        );
        eprintln!("Downloading Rust {CONDA_RUST} from conda-forge into {}.", conda.display());
        let packages = ["rust", "rust-src", "rust-std-wasm32-unknown-unknown"]
            .map(|name| format!("{name}={CONDA_RUST}"));
        cmd!(
            shell,
            "micromamba create --yes --quiet --prefix {conda} --channel conda-forge {packages...}"
        )
        .ignore_stdout()
        .run()?;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path =
        std::env::join_paths([conda.join("bin")].into_iter().chain(std::env::split_paths(&path)))?;
    let host = cmd!(shell, "rustc --print host-tuple").read()?.to_uppercase().replace('-', "_");
    let cargo = conda.join("bin/cargo");
    let command = cmd!(shell, "{cargo} {arguments...} {folder}")
        .env("PATH", path)
        .env("CARGO", &cargo)
        .env(format!("CARGO_TARGET_{host}_LINKER"), "cc");
    // It has no prebuilt library for microcontrollers. Building one is the only unstable feature used.
    Ok(if target == WASM {
        command
    } else {
        command.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=core")
    })
}

/// Where [`cargo`] leaves a release build.
pub fn output(shell: &Shell, target: &str, name: &str) -> PathBuf {
    shell.current_dir().join("target/cross").join(target).join("release").join(name)
}

fn has_target(shell: &Shell, target: &str) -> Result<bool> {
    Ok(Path::new(&cmd!(shell, "rustc --print target-libdir --target {target}").read()?).exists())
}

/// Behind some mirrors it hangs rather than fails, so it gets a time limit.
fn rustup_adds(target: &str) -> Result<bool> {
    eprintln!("Downloading the {target} target with rustup.");
    let Ok(mut rustup) =
        Command::new("rustup").args(["target", "add", target]).stdout(Stdio::null()).spawn()
    else {
        return Ok(false);
    };
    let status = rustup.wait_timeout(Duration::from_mins(2))?;
    if status.is_none() {
        rustup.kill()?;
        rustup.wait()?;
    }
    Ok(status.is_some_and(|status| status.success()))
}
