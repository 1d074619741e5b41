//! A linked firmware image: building it, measuring it, and running it in QEMU.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Object, ObjectSymbol};
use wait_timeout::ChildExt;
use xshell::{Cmd, Shell};

use super::boards::{Board, Runner};
use crate::{cross, setup};

pub struct Image {
    board: &'static Board,
    pub path: PathBuf,
    bytes: Vec<u8>,
}

/// Cargo on the firmware's workspace, for one board.
pub fn cargo<'a>(shell: &'a Shell, subcommand: &str, board: &Board) -> Result<Cmd<'a>> {
    let feature = if let Runner::Qemu(..) = board.runner { "emulated" } else { "probe" };
    let arguments =
        ["--release", "--manifest-path", "firmware-demo/Cargo.toml", "--features", feature];
    Ok(cross::cargo(shell, subcommand, board.target)?
        .args(arguments)
        .env("WASD_BOARD", board.name)
        .env("DEFMT_LOG", "info"))
}

impl Image {
    pub fn build(shell: &Shell, board: &'static Board, program: &str) -> Result<Self> {
        cargo(shell, "build", board)?.args(["--bin", program]).run()?;
        let path = cross::output(shell, board.target, program);
        Ok(Self { board, bytes: shell.read_binary_file(&path)?, path })
    }

    fn elf(&self) -> Result<ElfFile32<'_>> {
        Ok(ElfFile32::parse(&self.bytes[..])?)
    }

    /// The bytes of flash and of static RAM, once every part is known to lie in the chip's memory.
    pub fn layout(&self) -> Result<(u64, u64)> {
        let (elf, Board { flash, ram, name, .. }) = (self.elf()?, self.board);
        let segments = elf
            .elf_program_headers()
            .iter()
            .filter(|segment| segment.p_type(elf.endian()) == PT_LOAD);
        let stored = segments.map(|segment| {
            (u64::from(segment.p_paddr(elf.endian())), u64::from(segment.p_filesz(elf.endian())))
        });
        let stored: Vec<_> =
            stored.filter(|&(_, size)| size > 0).map(|(start, size)| start..start + size).collect();
        let (start, end) =
            (stored.iter().map(|part| part.start).min(), stored.iter().map(|part| part.end).max());
        ensure!(
            start == Some(flash.start) && end <= Some(flash.end),
            "{name}: the image is at {stored:x?}, not in flash from its start"
        );

        let address = |symbol| {
            Ok::<_, anyhow::Error>(
                elf.symbol_by_name(symbol).with_context(|| format!("no {symbol}"))?.address(),
            )
        };
        let (statics_end, stack_top) = (address("__sheap")?, address("_stack_start")?);
        ensure!(
            ram.contains(&statics_end) && stack_top == ram.end,
            "{name}: statics or the stack lie outside RAM"
        );
        Ok((end.unwrap_or(flash.start) - flash.start, statics_end - ram.start))
    }

    /// The symbols of an allocator or of software `f64` arithmetic.
    pub fn forbidden_symbols(&self) -> Result<Vec<String>> {
        let elf = self.elf()?;
        let is_forbidden = |name: &&str| {
            let is_f64 = name.starts_with("__aeabi_d")
                || (name.starts_with("__")
                    && ["2d", "df2", "df3"].iter().any(|end| name.ends_with(end)));
            is_f64 || name.contains("__rust_alloc") || *name == "malloc"
        };
        Ok(elf
            .symbols()
            .filter_map(|symbol| symbol.name().ok())
            .filter(is_forbidden)
            .map(Into::into)
            .collect())
    }

    /// Runs it to its end, showing its log on standard error as it comes, and returns the log.
    pub fn emulate(&self, shell: &Shell) -> Result<Vec<String>> {
        let Runner::Qemu(architecture, machine) = self.board.runner else {
            bail!("{} is not emulated", self.board.name)
        };
        let qemu = format!("qemu-system-{architecture}");
        setup::program(
            shell,
            &qemu,
            if architecture == "arm" { "qemu-system-arm" } else { "qemu-system-misc" },
        )?;
        let mut child = Command::new(qemu)
            .args([
                "-M",
                machine,
                "-nographic",
                "-monitor",
                "none",
                "-serial",
                "none",
                "-icount",
                "shift=0",
            ])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(&self.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = child.stdout.take().context("QEMU has no output")?;
        std::thread::scope(|scope| {
            let log = scope.spawn(|| self.decode(output));
            let status = child.wait_timeout(Duration::from_mins(5))?;
            child.kill()?;
            ensure!(
                status.is_some_and(|status| status.success()),
                "{} did not finish cleanly: {status:?}",
                self.board.name
            );
            log.join().ok().context("decoding the log failed")?
        })
    }

    fn decode(&self, mut output: impl Read) -> Result<Vec<String>> {
        let table =
            defmt_decoder::Table::parse(&self.bytes)?.context("the image has no defmt table")?;
        let (mut decoder, mut buffer, mut log) = (table.new_stream_decoder(), [0; 256], Vec::new());
        while let count @ 1.. = output.read(&mut buffer)? {
            decoder.received(&buffer[..count]);
            while let Ok(frame) = decoder.decode() {
                let line = frame.display_message().to_string();
                eprintln!("{line}");
                log.push(line);
            }
        }
        Ok(log)
    }
}
