//! Reading tables as people really save them.
//!
//! Bytes become text (`source`), text becomes records (`records`) under a guessed `layout`, and a
//! [`Reader`] hands out rows whose `cell`s are numbers or missing. [`load`] gathers those into a
//! [`Dataset`](crate::Dataset), choosing the columns.

mod cell;
mod classes;
mod feed;
mod gather;
mod layout;
mod load;
pub(crate) mod markers;
mod reader;
mod records;
mod roles;
mod sample;
mod source;
#[cfg(feature = "xlsx")]
mod workbook;
mod writer;

pub use cell::Decimal;
pub use classes::{Labelled, Spelling, class_key};
pub use load::{Loaded, Selection, load, load_labelled};
pub use reader::Reader;
pub use writer::Writer;

/// What a file cannot say about itself. The default suits most files.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// Values that mark a missing reading, such as `-200`, beside the usual `NA` and empty cell.
    pub missing: Vec<String>,
    /// Values that look like such markers but are true readings.
    pub genuine: Vec<f64>,
    /// The decimal mark, for a file in which nothing settles what `1,234` means.
    pub decimal: Option<Decimal>,
    /// A workbook's sheet; by default, the first that holds numbers.
    pub sheet: Option<String>,
}

impl Format {
    /// For a second table, once a first had these markers and ranges. What was a reading there is one here too.
    pub(crate) fn after(&self, missing: &[String], ranges: impl Iterator<Item = [f64; 2]>) -> Self {
        let genuine = self.genuine.iter().copied().chain(ranges.flatten()).collect();
        Self { missing: [missing, &self.missing].concat(), genuine, ..self.clone() }
    }
}
