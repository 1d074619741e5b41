//! The `wasd` library for a web page. `docs/web.md` shows it in use.
//!
//! Every array that it returns is a copy, so it stays valid when the module's memory grows.

#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "game")]
pub mod game;
#[cfg(any(feature = "files", feature = "game"))]
mod object;
