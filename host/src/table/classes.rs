//! A column of labels, which may be words or numbers.

use std::collections::HashMap;
use std::io::Read;

use super::cell::Cell;
use super::{Format, Loaded, Selection, load};
use crate::{Dataset, Error, Model, Result, Series, names};

/// A table whose target is a class.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// Its target holds indices into `classes`.
    pub data: Dataset,
    /// Each as it was first written.
    pub classes: Vec<String>,
    /// Columns and rows that were left out, a sentence each.
    pub notes: Vec<String>,
}

/// Reads a table as [`load`](super::load()) does, but with a target of words or numbers.
///
/// # Errors
/// The same.
pub fn load_labelled(bytes: impl Read, format: &Format, selection: &Selection) -> Result<Labelled> {
    let mut classes = Classes::default();
    let Loaded { data, notes } = load::load_with(bytes, format, selection, Some(&mut classes))?;
    Ok(Labelled { data, classes: classes.names, notes })
}

impl Labelled {
    /// Some rows, with the features of a model in its order and with their labels as numbers.
    ///
    /// # Errors
    /// If the table lacks one of the features, or a label is a word.
    pub fn for_model(&self, model: &Model, rows: &[usize]) -> Result<Dataset> {
        let Self { data, classes, .. } = self;
        let own: Vec<&str> = data.features().iter().map(|feature| feature.name.as_str()).collect();
        let pick =
            |series: &Series| Series::new(&series.name, rows.iter().map(|&row| series.values[row]));
        let features = model
            .features()
            .iter()
            .map(|wanted| Ok(pick(&data.features()[names::find(&own, &wanted.name)?])));
        let mut target = pick(data.target());
        for label in &mut target.values {
            let name = &classes[*label as usize];
            let word = |_| {
                Error::Data(format!(
                    "a model's classes are 0 and 1, but one is {}",
                    names::quote(name)
                ))
            };
            *label = class_key(name).parse().map_err(word)?;
        }
        let weights = Series::new("weights", rows.iter().map(|&row| data.weight(row)));
        Dataset::new(features.collect::<Result<_>>()?, target, Some(weights))
    }
}

/// A label without what people vary freely: `1.0` is `1`, and `Cat` is `cat`. A single letter
/// keeps its case, since `a` and `A` may well be two classes.
pub fn class_key(label: &str) -> String {
    match Cell::parse(label.as_bytes()) {
        Cell::Number(number) | Cell::Either { point: number, .. } if !number.is_nan() => {
            (number + 0.0).to_string()
        }
        _ if label.chars().count() == 1 => label.into(),
        _ => names::fold(label),
    }
}

/// The classes seen so far, each named as it was first written.
#[derive(Default)]
pub(super) struct Classes {
    names: Vec<String>,
    by_key: HashMap<String, usize>,
    by_text: HashMap<String, usize>,
}

impl Classes {
    /// A cell's class. `none` is one, though in a column of readings it would be a gap.
    pub fn index(&mut self, text: &str, cell: Cell) -> Option<usize> {
        if cell == Cell::Missing
            && !["none", "nil"].iter().any(|word| word.eq_ignore_ascii_case(text))
        {
            return None;
        }
        if let Some(&known) = self.by_text.get(text) {
            return Some(known);
        }
        let name = match cell {
            Cell::Number(number) if !text.starts_with(char::is_alphabetic) => number.to_string(),
            _ => text.into(),
        };
        let index = *self.by_key.entry(class_key(&name)).or_insert_with(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        self.by_text.insert(text.into(), index);
        Some(index)
    }
}
