//! Labelled rows with masses.

use std::collections::HashMap;

use crate::images::Images;
use crate::table::{Labelled, class_key};
use crate::{Dataset, Error, Result, names};

/// Which rows to keep. The default keeps all.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Only these classes.
    pub classes: Option<Vec<String>>,
    /// Only this many rows of each class: the first.
    pub per_class: Option<usize>,
}

impl Choice {
    /// The rows kept, of those whose classes are these indices into `names`.
    ///
    /// # Errors
    /// If a class that was asked for has no row.
    pub fn rows(
        &self,
        classes: impl Iterator<Item = usize> + Clone,
        names: &[String],
    ) -> Result<Vec<usize>> {
        let share = self.per_class.unwrap_or(usize::MAX);
        let mut room = vec![if self.classes.is_some() { 0 } else { share }; names.len()];
        let mut is_present = vec![false; names.len()];
        classes.clone().for_each(|class| is_present[class] = true);
        let present = || (0..names.len()).filter(|&class| is_present[class]);
        for wanted in self.classes.iter().flatten() {
            let alike = || present().find(|&class| class_key(&names[class]) == class_key(wanted));
            let Some(class) = present().find(|&class| names[class] == *wanted).or_else(alike)
            else {
                let (wanted, all) =
                    (names::quote(wanted), names::list(present().map(|class| &names[class])));
                return Err(Error::Data(format!(
                    "there is no class {wanted}. The classes are {all}"
                )));
            };
            room[class] = share;
        }
        let mut takes =
            |class: usize| room[class].checked_sub(1).map(|left| room[class] = left).is_some();
        Ok(classes.enumerate().filter_map(|(row, class)| takes(class).then_some(row)).collect())
    }

    /// The rows kept of a labelled table.
    ///
    /// # Errors
    /// As [`rows`](Self::rows).
    pub fn of_table(&self, table: &Labelled) -> Result<Vec<usize>> {
        self.rows(table.data.target().values.iter().map(|&class| class as usize), &table.classes)
    }

    /// The images kept.
    ///
    /// # Errors
    /// As [`rows`](Self::rows).
    pub fn of_images(&self, images: &Images) -> Result<Images> {
        let names: Vec<String> = (0..=u8::MAX).map(|label| label.to_string()).collect();
        Ok(images.select(&self.rows(images.labels().iter().map(|&label| label.into()), &names)?))
    }
}

/// Rows of numbers, each with a class and a mass.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    features: usize,
    values: Vec<f64>,
    classes: Vec<u32>,
    class_names: Vec<String>,
    masses: Vec<f64>,
}

impl Points {
    /// Rows of `features` values each, one after another. They count equally unless `weights` are given.
    ///
    /// # Errors
    /// If there is no row, the lengths disagree, a value is not finite, or the weights are negative or all zero.
    pub fn new(
        features: usize,
        values: Vec<f64>,
        labels: impl IntoIterator<Item = impl ToString>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        let labels: Vec<String> = labels.into_iter().map(|label| label.to_string()).collect();
        let mut masses = weights.unwrap_or_else(|| vec![1.0; labels.len()]);
        if values.is_empty()
            || values.len() != features.saturating_mul(labels.len())
            || masses.len() != labels.len()
        {
            return Err(Error::Data(
                "there must be a row, and each needs its features, a label and a weight".into(),
            ));
        }
        let is_tame = |value: &f64| value.abs() <= Dataset::LARGEST;
        let total: f64 = masses.iter().sum();
        if !values.iter().all(is_tame)
            || !masses.iter().all(|mass| *mass >= 0.0 && is_tame(mass))
            || total == 0.0
        {
            return Err(Error::Data(
                "numbers must be within ±1e100, and weights 0 or more and not all 0".into(),
            ));
        }
        masses.iter_mut().for_each(|mass| *mass /= total);

        let mut class_names = labels.clone();
        let number = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        class_names.sort_unstable();
        class_names.dedup();
        class_names.sort_by(|a, b| number(a).total_cmp(&number(b)));
        let index: HashMap<&String, u32> = class_names.iter().zip(0..).collect();
        let classes = labels.iter().map(|label| index[label]).collect();
        Ok(Self { features, values, classes, class_names, masses })
    }

    /// Some rows of a table.
    ///
    /// # Errors
    /// If there are none, or they have no weight.
    pub fn from_table(Labelled { data, classes, .. }: &Labelled, rows: &[usize]) -> Result<Self> {
        let values = rows
            .iter()
            .flat_map(|&row| data.features().iter().map(move |feature| feature.values[row]));
        let labels = rows.iter().map(|&row| &classes[data.target().values[row] as usize]);
        Self::new(
            data.features().len(),
            values.collect(),
            labels,
            Some(rows.iter().map(|&row| data.weight(row)).collect()),
        )
    }

    /// Images, with pixels from 0 to 1.
    ///
    /// # Errors
    /// If there are none.
    pub fn from_images(images: &Images) -> Result<Self> {
        Self::new(images.size().iter().product(), images.intensities(), images.labels(), None)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.classes.len()
    }

    /// The number of values in a row.
    pub fn features(&self) -> usize {
        self.features
    }

    /// One row's values.
    pub fn row(&self, row: u32) -> &[f64] {
        &self.values[row as usize * self.features..][..self.features]
    }

    /// Each row's index into [`class_names`](Self::class_names).
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// Numbers in their order, then words in theirs.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// Each row's share of the whole, pᵢ.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }
}
