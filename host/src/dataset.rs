//! Clean numeric data, in its own units.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use wasd_core::Scale;

use crate::table::{Format, Writer};
use crate::{Error, Result};

/// A named column of numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// As the file's header has it.
    pub name: String,
    /// One a row.
    pub values: Vec<f64>,
}

impl Series {
    /// A column called `name`.
    pub fn new(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), values: values.into_iter().collect() }
    }
}

/// Features, a target and optional row weights: all finite, and of one length.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    features: Vec<Series>,
    target: Series,
    weights: Option<Series>,
    /// Each row's index among its file's data rows, if some of those were left out.
    pub(crate) origins: Option<Vec<u32>>,
    /// The markers of a missing reading that its file was read with.
    pub(crate) missing: Vec<String>,
}

impl Dataset {
    /// Numbers beyond this are refused, so that their squares can be summed.
    pub const LARGEST: f64 = 1e100;

    /// Checks and gathers the columns.
    ///
    /// # Errors
    /// If there is no feature or no row, the lengths differ, a value is not finite, or the
    /// weights are negative or all zero.
    pub fn new(features: Vec<Series>, target: Series, weights: Option<Series>) -> Result<Self> {
        let rows = target.values.len();
        if features.is_empty() || rows == 0 {
            return Err(Error::Data("there must be at least one feature and one row".into()));
        }
        for Series { name, values } in features.iter().chain([&target]).chain(&weights) {
            if values.len() != rows {
                let found = values.len();
                return Err(Error::Data(format!(
                    "{name:?} has {found} rows, but the target has {rows}"
                )));
            }
            if let Some(value) =
                values.iter().find(|value| !(..=Self::LARGEST).contains(&value.abs()))
            {
                return Err(Error::Data(format!(
                    "{name:?} holds {value:e}; numbers must be within ±1e100"
                )));
            }
        }
        if let Some(Series { name, values }) = &weights
            && (values.iter().any(|&weight| weight < 0.0) || values.iter().sum::<f64>() == 0.0)
        {
            return Err(Error::Data(format!(
                "the weights in {name:?} must be 0 or more, and not all 0"
            )));
        }
        Ok(Self { features, target, weights, origins: None, missing: Vec::new() })
    }

    /// The inputs.
    pub fn features(&self) -> &[Series] {
        &self.features
    }

    /// What is to be predicted.
    pub fn target(&self) -> &Series {
        &self.target
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.target.values.len()
    }

    /// How much a row counts.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.values[row])
    }

    /// A row's index among the data rows of the file that it came from.
    pub fn origin(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row] as usize)
    }

    /// `format`, for another table that is to be read as this one was.
    pub fn reading(&self, format: &Format) -> Format {
        let (all, columns) = (self.all(), self.features.iter().chain([&self.target]));
        format.after(&self.missing, columns.map(|series| all.spread(series).1))
    }

    /// Writes the features and the target as CSV.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, output: impl std::io::Write) -> Result<()> {
        let mut writer = Writer::new(output);
        let columns = || self.features.iter().chain([&self.target]);
        columns().try_for_each(|column| writer.text(&column.name))?;
        writer.end_row()?;
        for row in 0..self.rows() {
            columns().try_for_each(|column| writer.number(column.values[row]))?;
            writer.end_row()?;
        }
        writer.flush()
    }

    /// Every row, in order.
    pub fn all(&self) -> Sample<'_> {
        self.select(0..self.rows())
    }

    /// Some rows, without copying them.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Sample<'_> {
        let rows = rows.into_iter().inspect(|&row| assert!(row < self.rows(), "no row {row}"));
        Sample { data: self, rows: rows.map(|row| row as u32).collect() }
    }
}

/// Chosen rows of a [`Dataset`].
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    pub(crate) data: &'a Dataset,
    pub(crate) rows: Vec<u32>,
}

impl<'a> Sample<'a> {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The rows' indices in their data set.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.rows.iter().map(|&row| row as usize)
    }

    /// These rows of a column.
    pub fn values(&self, series: &'a Series) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(|row| series.values[row])
    }

    /// The same rows in a random order.
    pub fn shuffled(mut self, seed: u64) -> Self {
        self.rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        self
    }

    /// The first `count` rows, and the rest.
    pub fn split_at(mut self, count: usize) -> (Self, Self) {
        let rest = Self { data: self.data, rows: self.rows.split_off(count.min(self.len())) };
        (self, rest)
    }

    /// These rows or, if there are more than `count`, that many at random.
    pub fn at_most(self, count: usize) -> Self {
        if self.len() <= count { self } else { self.shuffled(0).split_at(count).0 }
    }

    /// The sum of the rows' weights.
    pub fn mass(&self) -> f64 {
        self.rows().map(|row| self.data.weight(row)).sum()
    }

    /// The weighted mean of one number a row.
    pub fn mean(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        let weights = self.rows().map(|row| self.data.weight(row));
        let terms = weights.zip(values).filter(|&(weight, _)| weight > 0.0);
        terms.map(|(weight, value)| weight * value).sum::<f64>() / self.mass()
    }

    /// Checks that every target is 0 or 1.
    pub(crate) fn check_classes(&self) -> Result<()> {
        let target = self.data.target();
        let Some(value) = self.values(target).find(|&value| value != 0.0 && value != 1.0) else {
            return Ok(());
        };
        let name = crate::names::quote(&target.name);
        Err(Error::Data(format!(
            "the logistic loss needs targets of 0 or 1, but {name} holds {value}"
        )))
    }

    /// A column's mean and standard deviation, and its least and greatest value, over the rows
    /// that have any weight. A constant column gets a scale of 1.
    pub(crate) fn spread(&self, series: &'a Series) -> (Scale<f64>, [f64; 2]) {
        let counted = self.rows().filter(|&row| self.data.weight(row) > 0.0);
        let values = counted.map(|row| series.values[row]);
        let (mut count, mut sum, mut low, mut high) = (0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
        for value in values.clone() {
            (count, sum, low, high) = (count + 1.0, sum + value, low.min(value), high.max(value));
        }
        if low == high {
            return (Scale { mean: low, scale: 1.0 }, [low, high]);
        }
        // Dividing by the width keeps the squares of tiny readings from underflowing.
        let (mean, width) = (sum / count, high - low);
        let squares: f64 = values.map(|value| ((value - mean) / width).powi(2)).sum();
        let scale = (width * (squares / count).sqrt()).max(f64::MIN_POSITIVE);
        (Scale { mean, scale }, [low, high])
    }
}
