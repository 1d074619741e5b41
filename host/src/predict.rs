//! Predictions for a table of any length, as it streams past.

use std::io::{Read, Write};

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
    /// The features of the complete rows.
    readings: Vec<f64>,
    complete: Vec<bool>,
    carried: String,
    /// Where each carried cell ends.
    ends: Vec<usize>,
}

impl Predictor<'_> {
    /// Predicts every row, and returns what a user should know, a sentence each.
    ///
    /// A row that lacks a feature gets an empty prediction. Whenever the input pauses, all rows so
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
        for name in carried.iter().map(|&column| &reader.names()[column]) {
            writer.text(&if own.contains(&name.as_str()) {
                format!("input_{name}")
            } else {
                name.clone()
            })?;
        }
        own.iter().try_for_each(|name| writer.text(name))?;
        writer.end_row()?;

        let mut block = Block::default();
        let (mut rows, mut incomplete, mut far_rows, mut far_cells) =
            (0_u64, 0_u64, 0_u64, vec![0_u64; features.len()]);
        while reader.advance()? {
            let complete = reader.append_numbers(&columns, &mut block.readings)?;
            if complete {
                let row = &block.readings[block.readings.len() - columns.len()..];
                let mut far = false;
                for ((count, feature), &reading) in far_cells.iter_mut().zip(features).zip(row) {
                    *count += u64::from(feature.is_far(reading));
                    far |= feature.is_far(reading);
                }
                far_rows += u64::from(far);
            }
            (rows, incomplete) = (rows + 1, incomplete + u64::from(!complete));
            block.complete.push(complete);
            for &column in &carried {
                block.carried += &reader.text(column);
                block.ends.push(block.carried.len());
            }
            if reader.is_drained()
                || block.readings.len() + block.complete.len() + block.carried.len() >= BLOCK
            {
                self.write(&std::mem::take(&mut block), &mut writer)?;
            }
        }
        self.write(&block, &mut writer)?;

        let mut notes = reader.notes();
        if incomplete > 0 {
            notes.push(format!(
                "{incomplete} of {rows} rows lack a feature, and have no prediction"
            ));
        }
        if let Some((1.., name)) = far_cells.into_iter().zip(wanted).max() {
            let name = names::quote(name);
            notes.push(format!(
                "{far_rows} of {rows} rows lie far outside the training range, most often in {name}"
            ));
        }
        Ok(notes)
    }

    fn write(&self, block: &Block, writer: &mut Writer<impl Write>) -> Result<()> {
        let mut predictions = self.model.predict(&block.readings).into_iter();
        let mut ranges =
            self.bounds.as_ref().map(|bounds| bounds.predict(&block.readings).into_iter());
        let mut cells = block
            .ends
            .iter()
            .scan(0, |start, &end| Some(&block.carried[std::mem::replace(start, end)..end]));
        for &complete in &block.complete {
            cells.by_ref().take(self.carry.len()).try_for_each(|cell| writer.text(cell))?;
            writer.number(complete.then(|| predictions.next()).flatten().unwrap_or(f64::NAN))?;
            if let Some(ranges) = &mut ranges {
                let range = complete.then(|| ranges.next()).flatten().unwrap_or([f64::NAN; 2]);
                range.into_iter().try_for_each(|end| writer.number(end))?;
            }
            writer.end_row()?;
        }
        writer.flush()
    }
}
