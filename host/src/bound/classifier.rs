//! The classifier that a dual describes.

use std::io::{Read, Write};

use wasd_core::Isa;

use super::screen::{BLOCK, Block, Screen};
use super::{Floor, Points, pairs};
use crate::table::{Format, Reader, Writer};
use crate::{Result, parallel};

/// The optimal classifier. It picks a class at random; always taking the likeliest is not optimal.
///
/// Class k has probability max(0, gᵢ − c(xᵢ, x)) at its best row i, and what is left over goes to
/// the class of the nearest row. Its risk on the rows that it was made from is at most
/// [`Floor::upper`]. On new rows nothing is promised.
#[derive(Debug)]
pub struct Classifier<'a> {
    points: &'a Points,
    floor: &'a Floor,
    screen: Screen,
    blocks: Vec<Block>,
}

impl<'a> Classifier<'a> {
    /// The classifier of a floor that was solved on these points.
    pub fn new(points: &'a Points, floor: &'a Floor) -> Self {
        let screen = Screen::new(points, floor.threat.norm());
        Self { blocks: pairs::blocks(points, &screen), points, floor, screen }
    }

    /// The probability of each class, for each of some rows that stand one after another.
    pub fn probabilities(&self, rows: &[f64]) -> Vec<Vec<f64>> {
        let parts =
            parallel::map(rows.chunks(BLOCK * self.points.features()), |rows| self.classify(rows));
        parts.into_iter().flatten().collect()
    }

    fn classify(&self, values: &[f64]) -> Vec<Vec<f64>> {
        let Self { points, floor: Floor { threat, potentials, .. }, .. } = *self;
        let (rows, isa): (Vec<&[f64]>, _) =
            (values.chunks_exact(points.features()).collect(), Isa::best());
        let new = self.screen.block((0..rows.len() as u32).collect(), |row| rows[row as usize]);
        let mut shares = vec![vec![0.0_f64; points.class_names().len()]; rows.len()];
        let (mut nearest, mut limits) =
            (vec![(f64::INFINITY, 0); rows.len()], vec![f64::INFINITY; rows.len()]);
        for block in &self.blocks {
            self.screen.scan(isa, [block, &new], &mut limits, |known, at, limit| {
                let known = block.rows[known];
                let square = threat.square(isa, points.row(known), rows[at]);
                let share = &mut shares[at][points.classes()[known as usize] as usize];
                *share = share.max(potentials[known as usize] - threat.price(square));
                nearest[at] =
                    if (square, known) < nearest[at] { (square, known) } else { nearest[at] };
                *limit = nearest[at].0.max(threat.reach());
            });
        }
        for (shares, (_, nearest)) in shares.iter_mut().zip(nearest) {
            let total: f64 = shares.iter().sum();
            shares[points.classes()[nearest as usize] as usize] += (1.0 - total).max(0.0);
            shares.iter_mut().for_each(|share| *share /= total.max(1.0));
        }
        shares
    }

    /// Writes CSV with a column for each class, and a line for each of some rows.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, rows: &[f64], output: impl Write) -> Result<()> {
        let mut writer = self.start(output)?;
        self.write(rows, &vec![true; rows.len() / self.points.features()], &mut writer)
    }

    /// The same for a table of any length that has columns named `features`. A row that lacks
    /// one gets empty cells.
    ///
    /// # Errors
    /// If a column is absent, the table is damaged, or `output` fails.
    pub fn write_csv_for_table(
        &self,
        table: impl Read,
        format: &Format,
        features: &[&str],
        output: impl Write,
    ) -> Result<()> {
        let mut reader = Reader::open(table, format, features)?;
        let columns =
            features.iter().map(|name| reader.column(name)).collect::<Result<Vec<_>>>()?;
        let (mut writer, mut rows, mut complete) = (self.start(output)?, Vec::new(), Vec::new());
        while reader.advance()? {
            complete.push(reader.append_numbers(&columns, &mut rows)?);
            if complete.len() == 16 * BLOCK {
                self.write(
                    &std::mem::take(&mut rows),
                    &std::mem::take(&mut complete),
                    &mut writer,
                )?;
            }
        }
        self.write(&rows, &complete, &mut writer)
    }

    fn start<W: Write>(&self, output: W) -> Result<Writer<W>> {
        let mut writer = Writer::new(output);
        self.points.class_names().iter().try_for_each(|name| writer.text(name))?;
        writer.end_row()?;
        Ok(writer)
    }

    fn write(
        &self,
        rows: &[f64],
        complete: &[bool],
        writer: &mut Writer<impl Write>,
    ) -> Result<()> {
        let (mut lines, empty) =
            (self.probabilities(rows).into_iter(), vec![f64::NAN; self.points.class_names().len()]);
        for &complete in complete {
            let line = complete.then(|| lines.next()).flatten();
            line.as_ref().unwrap_or(&empty).iter().try_for_each(|&share| writer.number(share))?;
            writer.end_row()?;
        }
        writer.flush()
    }
}
