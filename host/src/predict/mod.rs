//! Predictions for a table of any length, as it streams past.

mod census;

use std::io::{Read, Write};

use self::census::Census;
use crate::table::{Format, Reader, Writer};
use crate::{Bounds, Model, Result, names};

/// The most numbers or bytes of carried text that wait for their predictions.
const BLOCK: usize = 1 << 18;

/// Writes CSV with a line for each data row of a table.
#[derive(Clone, Debug)]
pub struct Predictor<'a> {
    /// What predicts. Its columns are found by name.
    pub model: &'a Model,
    /// Adds each row's proven `low` and `high`.
    pub bounds: Option<Bounds<'a>>,
    /// Input columns to copy in front of the prediction.
    pub carry: &'a [String],
}

/// Rows that have been read but not yet written.
#[derive(Default)]
struct Block {
    /// The features of the usable rows.
    readings: Vec<f64>,
    usable: Vec<bool>,
    carried: String,
    /// Where each carried cell ends.
    ends: Vec<usize>,
}

impl Predictor<'_> {
    /// Predicts every row, and returns what a user should know, a sentence each.
    ///
    /// A row that lacks a feature, or holds a marker such as −9999, gets an empty prediction. Whenever the input pauses, all rows so
    /// far are written.
    ///
    /// # Errors
    /// If a column is absent, the table is damaged, or `output` fails.
    pub fn run(
        &self,
        input: impl Read,
        format: &Format,
        output: impl Write,
    ) -> Result<Vec<String>> {
        let features = self.model.features();
        let wanted: Vec<&str> = features.iter().map(|feature| feature.name.as_str()).collect();
        let mut reader = Reader::open(input, &self.model.reading(format), &wanted)?;
        let columns = wanted.iter().map(|name| reader.column(name)).collect::<Result<Vec<_>>>()?;
        let carried =
            self.carry.iter().map(|name| reader.column(name)).collect::<Result<Vec<_>>>()?;

        let mut writer = Writer::new(output);
        let own: &[&str] =
            if self.bounds.is_some() { &["prediction", "low", "high"] } else { &["prediction"] };
        let header: Vec<&str> =
            carried.iter().map(|&column| reader.names()[column].as_str()).collect();
        let taken = [own, &header].concat();
        for name in header {
            writer.text(&names::unused(
                name,
                "input_",
                if own.contains(&name) { &taken } else { &[] },
            ))?;
        }
        own.iter().try_for_each(|name| writer.text(name))?;
        writer.end_row()?;

        let (mut block, mut census) = (Block::default(), Census::new(features, &format.genuine));
        let mut take_row = |reader: &mut Reader, block: &mut Block| -> Result<bool> {
            if !reader.advance()? {
                return Ok(false);
            }
            let start = block.readings.len();
            let is_complete = reader.append_numbers(&columns, &mut block.readings)?;
            let is_usable = census.admit(is_complete.then(|| &block.readings[start..]));
            if !is_usable {
                block.readings.truncate(start);
            }
            block.usable.push(is_usable);
            for &column in &carried {
                block.carried += &reader.text(column);
                block.ends.push(block.carried.len());
            }
            Ok(true)
        };
        loop {
            // The rows before a damaged one are still written.
            let taken = take_row(&mut reader, &mut block);
            let size = block.readings.len() + block.usable.len() + block.carried.len();
            if !matches!(taken, Ok(true)) || reader.is_drained() || size >= BLOCK {
                self.write(&std::mem::take(&mut block), &mut writer)?;
            }
            if !taken? {
                return Ok([reader.notes(), census.notes()].concat());
            }
        }
    }

    fn write(&self, block: &Block, writer: &mut Writer<impl Write>) -> Result<()> {
        let mut predictions = self.model.predict(&block.readings).into_iter();
        let mut ranges =
            self.bounds.as_ref().map(|bounds| bounds.predict(&block.readings).into_iter());
        let mut cells = block
            .ends
            .iter()
            .scan(0, |start, &end| Some(&block.carried[std::mem::replace(start, end)..end]));
        for &is_usable in &block.usable {
            cells.by_ref().take(self.carry.len()).try_for_each(|cell| writer.text(cell))?;
            writer.number(is_usable.then(|| predictions.next()).flatten().unwrap_or(f64::NAN))?;
            if let Some(ranges) = &mut ranges {
                let range = is_usable.then(|| ranges.next()).flatten().unwrap_or([f64::NAN; 2]);
                range.into_iter().try_for_each(|end| writer.number(end))?;
            }
            writer.end_row()?;
        }
        writer.flush()
    }
}
