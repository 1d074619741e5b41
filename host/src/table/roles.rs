//! Telling columns of readings from text, dates and indices.

use super::cell::unit;
use crate::{Error, Result, Series, names};

/// Words that name an index or a time stamp.
const INDEX_WORDS: [&str; 9] = ["id", "idx", "index", "row", "no", "nr", "#", "unnamed", "sample"];
const TIME_WORDS: [&str; 6] = ["date", "time", "datetime", "timestamp", "epoch", "millis"];

/// A column as it is read, before its role is known.
pub(super) struct Gathered {
    name: String,
    unnamed: bool,
    /// NaN where there is no number. A column of text never allocates.
    values: Vec<f64>,
    numbers: usize,
    texts: usize,
    /// What its first text would be measured in, for as long as all the others agree.
    unit: Option<String>,
    first_fault: Option<Error>,
}

impl Gathered {
    pub fn new(name: String, unnamed: bool) -> Self {
        Self {
            name,
            unnamed,
            values: Vec::new(),
            numbers: 0,
            texts: 0,
            unit: None,
            first_fault: None,
        }
    }

    #[inline]
    pub fn push(&mut self, row: usize, number: f64) {
        if self.values.len() < row {
            self.values.resize(row, f64::NAN);
        }
        self.values.push(number);
        self.numbers += 1;
    }

    /// Records a cell that is text or, given none, one that is not finite.
    pub fn reject(&mut self, text: Option<&str>, fault: impl FnOnce() -> Error) {
        match text {
            Some(text) if self.texts == 0 => self.unit = unit(text).map(Into::into),
            Some(text) => drop(self.unit.take_if(|first| unit(text) != Some(first))),
            None => self.numbers += 1,
        }
        self.texts += usize::from(text.is_some());
        self.first_fault.get_or_insert_with(fault);
    }

    pub fn finish(&mut self, rows: usize) {
        if self.numbers > 0 {
            self.values.resize(rows, f64::NAN);
        }
    }

    pub fn into_series(self) -> Result<Series> {
        match self.first_fault {
            Some(fault) => Err(fault),
            None if self.numbers == 0 => {
                Err(Error::Data(format!("{} holds no numbers", names::quote(&self.name))))
            }
            None => Ok(Series { name: self.name, values: self.values }),
        }
    }

    /// Why this is not a column of readings, if it is not.
    fn other_role(&self) -> Option<&'static str> {
        let folded = names::fold(&self.name);
        let named = |words: &[&str]| {
            folded.split([' ', ':', '.', '(', '[']).any(|word| words.contains(&word))
        };
        let steps = || self.values.windows(2).map(|pair| pair[1] - pair[0]);
        if self.numbers + self.texts == 0 {
            Some("empty")
        } else if self.texts > 4 * self.numbers && self.unit.is_none() {
            Some("text or dates")
        } else if self.unnamed {
            Some("no name")
        } else if self.numbers == 0 {
            None
        } else if named(&TIME_WORDS) && self.is_time_stamp() {
            Some("time stamps")
        } else if named(&INDEX_WORDS) && self.is_distinct_whole_numbers() {
            Some("an index")
        } else {
            let counts_rows = self.values.len() >= 10
                && self.values[0].abs() <= 1.0
                && steps().all(|step| step == 1.0);
            counts_rows.then_some(ROW_COUNTER)
        }
    }

    /// Durations are readings; stamps rise in small steps, or are far larger than their spread.
    fn is_time_stamp(&self) -> bool {
        let values = || self.values.iter().copied().filter(|value| !value.is_nan());
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let rises = values().zip(values().skip(1)).all(|(earlier, later)| earlier < later);
        rises || (low > 1e4 && high < 2.0 * low)
    }

    fn is_distinct_whole_numbers(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0) && {
            let mut sorted = self.values.clone();
            sorted.sort_unstable_by(f64::total_cmp);
            sorted.windows(2).all(|pair| pair[0] < pair[1])
        }
    }
}

const ROW_COUNTER: &str = "counts the rows";

/// The columns that hold readings. The others are named in `notes`.
pub(super) fn keep_readings(columns: Vec<Gathered>, notes: &mut Vec<String>) -> Vec<Gathered> {
    let mut roles: Vec<_> = columns.iter().map(Gathered::other_role).collect();
    // On its own, 1, 2, 3 and so on is the setting that a calibration swept through.
    if roles.iter().all(Option::is_some) {
        roles.iter_mut().for_each(|role| *role = role.filter(|&role| role != ROW_COUNTER));
    }
    let (mut kept, mut left_out) = (Vec::new(), Vec::<(&str, Vec<String>)>::new());
    for (column, role) in columns.into_iter().zip(roles) {
        match role {
            None => kept.push(column),
            Some("empty") if column.unnamed => {}
            Some(role) => match left_out.iter_mut().find(|(other, _)| *other == role) {
                Some((_, names)) => names.push(column.name),
                None => left_out.push((role, vec![column.name])),
            },
        }
    }
    notes.extend(
        left_out
            .into_iter()
            .map(|(role, columns)| format!("left out {} ({role})", names::list(columns))),
    );
    kept
}
