//! A table's data rows, one at a time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Chain, Cursor, Read};

use super::cell::{Cell, clean, is_blank, unit};
use super::layout::{DELIMITERS, Layout};
use super::records::{Record, Records};
use super::sample::sample;
use super::source;
use super::{Decimal, Format};
use crate::{Dataset, Error, Result, limits, names};

/// The rows searched for a number that settles the decimal mark.
const LOOKAHEAD_ROWS: usize = 10_000;

/// What a spreadsheet's last lines start with.
const SUMMARIES: [&str; 16] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "max",
    "count",
    "sd",
    "std",
    "stdev",
    "std dev",
    "standard deviation",
];

type Text<'a> = Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>;

/// Streams the rows of a CSV, TSV, gzip or xlsx file.
pub struct Reader<'a> {
    records: Records<Text<'a>>,
    record: Record,
    layout: Layout,
    names: Vec<String>,
    /// The cells that a row needs, to reach the last named column.
    needed: usize,
    missing_numbers: Vec<f64>,
    missing_words: Vec<String>,
    decimal: Option<Decimal>,
    /// A note on the first cell whose mark was taken to separate thousands.
    thousands: Option<String>,
    rows: u64,
    /// How many lines of text were passed over, and the first.
    remarks: (usize, u64),
    sheet: Option<String>,
}

impl<'a> Reader<'a> {
    /// Finds the header, helped by the `wanted` column names.
    ///
    /// # Errors
    /// If the file is empty, binary or damaged, has too many columns, or repeats a name.
    pub fn open(bytes: impl Read + 'a, format: &Format, wanted: &[&str]) -> Result<Self> {
        let source::Source { mut text, sheet } = source::open(bytes, format)?;
        let delimiters = if sheet.is_some() { &DELIMITERS[..1] } else { DELIMITERS };
        let (sample, layout) = sample(&mut text, delimiters, wanted)?;
        if layout.width > limits::COLUMNS {
            let (found, most) = (layout.width, limits::COLUMNS);
            return Err(Error::Data(format!("there are {found} columns; the limit is {most}")));
        }
        let carriage_returns = sample.contains(&b'\r');
        let mut records =
            Records::new(Cursor::new(sample).chain(text), layout.delimiter, carriage_returns);
        let mut record = Record::default();
        for _ in 0..layout.preamble {
            records.read(&mut record)?;
        }
        let header = layout.header.clone().unwrap_or_else(|| vec![String::new(); layout.width]);
        check_distinct(&header)?;
        let needed =
            header.iter().rposition(|name| !name.is_empty()).map_or(layout.width, |last| last + 1);
        let name = |(at, name): (usize, String)| {
            if name.is_empty() { format!("column{}", at + 1) } else { name }
        };
        let marker = |text: &String| match Cell::parse(text.as_bytes()) {
            Cell::Number(number) | Cell::Either { point: number, .. } => Some(number),
            _ => None,
        };
        Ok(Self {
            records,
            record,
            names: header.into_iter().enumerate().map(name).collect(),
            needed,
            missing_numbers: format.missing.iter().filter_map(marker).collect(),
            missing_words: format.missing.iter().map(|word| word.trim().to_owned()).collect(),
            decimal: format.decimal.or(sheet.as_ref().map(|_| Decimal::Point)),
            layout,
            thousands: None,
            rows: 0,
            remarks: (0, 0),
            sheet,
        })
    }

    /// The columns' names. One that has none is `column1`, `column2` and so on, by its position.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The position of a column, whatever its letter case and spacing.
    ///
    /// # Errors
    /// Lists the near matches if there is no such column.
    pub fn column(&self, name: &str) -> Result<usize> {
        names::find(&self.names, name).map_err(|error| match self.layout.header {
            Some(_) => error,
            None => Error::Data(format!("the file has no header, so {error}")),
        })
    }

    /// Moves to the next data row, or returns false at the end.
    ///
    /// # Errors
    /// If the row has too few or too many cells, or reading fails.
    pub fn advance(&mut self) -> Result<bool> {
        let mut previous = self.record.line;
        while self.records.read(&mut self.record)? {
            let is_one_line =
                std::mem::replace(&mut previous, self.record.line) + 1 == self.record.line;
            if (is_one_line && self.is_all_numerals()) || self.is_data()? {
                self.rows += 1;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the next [`advance`](Self::advance) must wait for more input.
    pub fn is_drained(&self) -> bool {
        self.records.is_drained()
    }

    /// A cell of the current row, as text.
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        clean(self.record.cells.get(column).unwrap_or_default())
    }

    /// A cell of the current row, or `None` if it is missing.
    ///
    /// # Errors
    /// Gives the line and column if it is text, is not finite, or could be two numbers.
    #[inline]
    pub fn number(&mut self, column: usize) -> Result<Option<f64>> {
        match self.cell(column)? {
            Cell::Number(number) if number.abs() <= Dataset::LARGEST => Ok(Some(number)),
            Cell::Missing => Ok(None),
            _ => Err(self.not_a_number(column)),
        }
    }

    /// Appends some cells of the current row to `numbers` if none is missing, and says whether it did.
    ///
    /// # Errors
    /// As [`number`](Self::number).
    #[inline]
    pub fn append_numbers(&mut self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<bool> {
        let start = numbers.len();
        for &column in columns {
            numbers.extend(self.number(column)?);
        }
        let is_complete = numbers.len() == start + columns.len();
        if !is_complete {
            numbers.truncate(start);
        }
        Ok(is_complete)
    }

    /// What a user should know about how the file has been read so far.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self
            .sheet
            .iter()
            .map(|sheet| format!("read the sheet {}", names::quote(sheet)))
            .collect();
        notes.extend(self.thousands.clone());
        match self.remarks {
            (0, _) => {}
            (1, line) => notes.push(format!("passed over line {line}, which is not data")),
            (count, line) => notes
                .push(format!("passed over {count} lines that are not data, from line {line} on")),
        }
        notes
    }

    /// Whether the header is there but leaves this column without a name.
    pub(super) fn is_unnamed(&self, column: usize) -> bool {
        self.layout.header.as_ref().is_some_and(|header| header[column].is_empty())
    }

    pub(super) fn bytes(&self) -> u64 {
        self.records.bytes()
    }

    /// A cell with the file's decimal mark and markers applied: never `Either`.
    #[inline]
    pub(super) fn cell(&mut self, column: usize) -> Result<Cell> {
        let number = match Cell::parse(self.record.cells.get(column).unwrap_or_default()) {
            Cell::Number(number) => number,
            Cell::Either { point, .. }
                if self.decimal == Some(Decimal::Point) && point.fract() != 0.0 =>
            {
                point
            }
            Cell::Either { point, comma } => self.settle(column, point, comma)?,
            Cell::Text
                if !self
                    .missing_words
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(&self.text(column))) =>
            {
                return Ok(Cell::Text);
            }
            _ => return Ok(Cell::Missing),
        };
        Ok(if number.is_nan() {
            Cell::Text
        } else if self.missing_numbers.contains(&number) {
            Cell::Missing
        } else {
            Cell::Number(number)
        })
    }

    #[cold]
    pub(super) fn not_a_number(&self, column: usize) -> Error {
        let text = self.text(column);
        if Cell::parse(text.as_bytes()).is_number() {
            self.at_cell(column, "is not a finite number within ±1e100")
        } else if let Some(unit) = unit(&text) {
            self.at_cell(
                column,
                &format!(
                    "is not a number. Remove the {}, or leave the column out with --features",
                    names::quote(unit)
                ),
            )
        } else {
            self.at_cell(column, "is not a number. Correct it or, if it marks a missing reading, give it to --missing")
        }
    }

    fn at_cell(&self, column: usize, problem: &str) -> Error {
        let (name, text) = (names::quote(&self.names[column]), names::quote(&self.text(column)));
        Error::Data(format!("line {}, column {name}: {text} {problem}", self.record.line))
    }

    /// Reads a cell such as `1,234` by the file's decimal mark.
    fn settle(&mut self, column: usize, point: f64, comma: f64) -> Result<f64> {
        let has_point = self.record.cells[column].contains(&b'.');
        if self.decimal.is_none() {
            self.decimal =
                self.find_decimal(has_point)?.or(point.is_nan().then_some(Decimal::Comma));
        }
        let Some(decimal) = self.decimal else {
            return Err(self.at_cell(
                column,
                &format!(
                    "is {point} with --decimal point and {comma} with --decimal comma: give one"
                ),
            ));
        };
        let number = if decimal == Decimal::Point { point } else { comma };
        if has_point == (decimal == Decimal::Comma) && self.thousands.is_none() {
            self.thousands = Some(
                self.at_cell(column, &format!("was read as {number}; --decimal can change that"))
                    .to_string(),
            );
        }
        Ok(number)
    }

    /// The decimal mark that the file's other numbers show, for a cell with a point or a comma.
    #[cold]
    fn find_decimal(&mut self, has_point: bool) -> Result<Option<Decimal>> {
        let (mut evidence, delimiter) = (self.layout.evidence, self.layout.delimiter);
        // Between commas, a point is a decimal mark unless something casts doubt on it.
        if has_point && delimiter == b',' {
            return Ok((evidence.is_empty() || evidence.verdict() == Some(Decimal::Point))
                .then_some(Decimal::Point));
        }
        for distance in 0..LOOKAHEAD_ROWS {
            if evidence.verdict().is_some() {
                break;
            }
            let Some(record) = self.records.peek(distance)? else { break };
            record.cells.iter().for_each(|text| evidence.add(Cell::parse(text), text));
        }
        Ok(evidence
            .verdict()
            .or((has_point && delimiter != b';' && evidence.is_empty()).then_some(Decimal::Point)))
    }

    /// A quick way to know most data rows.
    #[inline]
    fn is_all_numerals(&self) -> bool {
        let cells = &self.record.cells;
        let is_numeral =
            |cell: &[u8]| matches!(cell, [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9']);
        (self.needed..=self.names.len()).contains(&cells.len()) && cells.iter().all(is_numeral)
    }

    /// Tells a data row from a blank one and from a remark.
    fn is_data(&mut self) -> Result<bool> {
        let cells = &self.record.cells;
        if cells.iter().all(is_blank) {
            // In a table of one column, `""` is how a missing value is written.
            return Ok(self.names.len() == 1 && cells.as_slice().is_empty() && cells.len() == 1);
        }
        if let Some(column) = cells.iter().position(|cell| self.swallows_rows(cell)) {
            let swallowed = cells[column].iter().map(|&byte| u64::from(byte == b'\n')).sum();
            let (line, name) = (
                self.record.line.saturating_sub(swallowed),
                names::quote(self.names.get(column).map_or("", |name| name)),
            );
            return Err(Error::Data(format!(
                "near line {line}, column {name}: a quote is left open, and takes in the rows after it"
            )));
        }
        if self.is_remark() || self.is_summary()? {
            self.remarks = (
                self.remarks.0 + 1,
                if self.remarks.0 == 0 { self.record.line } else { self.remarks.1 },
            );
            return Ok(false);
        }
        let cells = &self.record.cells;
        let overflows = !cells.iter().skip(self.names.len()).all(is_blank);
        if self.sheet.is_none() && (overflows || cells.len() < self.needed) {
            let (line, found, wanted) = (self.record.line, cells.len(), self.needed);
            let cause = if overflows {
                "Does a cell hold the separator?"
            } else {
                "Is the file cut short, or a quote left open?"
            };
            return Err(Error::Data(format!(
                "line {line} has {found} cells, but the table has {wanted} columns. {cause}"
            )));
        }
        Ok(true)
    }

    /// Whether a quoted cell runs on over lines that look like rows of the table.
    fn swallows_rows(&self, cell: &[u8]) -> bool {
        let is_row = |line: &[u8]| {
            let mut cells = line.split(|&byte| byte == self.layout.delimiter);
            cells.clone().count() >= self.needed && cells.any(|cell| Cell::parse(cell).is_number())
        };
        cell.split(|byte| matches!(byte, b'\n' | b'\r')).skip(1).any(is_row)
    }

    /// Whether the row is a comment, a repeated header, a line of units or a footnote.
    fn is_remark(&self) -> bool {
        let (cells, header) =
            (&self.record.cells, self.layout.header.as_deref().unwrap_or_default());
        let is_word = |cell: &[u8]| Cell::parse(cell) == Cell::Text;
        let is_numeric = |cell: &[u8]| {
            clean(cell).starts_with(|c: char| c.is_ascii_digit()) || Cell::parse(cell).is_number()
        };
        let is_prose = || cells.iter().any(is_word) && !cells.iter().any(is_numeric);
        let is_unit = |cell: &[u8]| is_word(cell) || is_blank(cell) || clean(cell) == "-";
        let is_units = self.rows == 0
            && !header.is_empty()
            && cells.iter().all(is_unit)
            && cells.iter().skip(1).any(is_word);
        let is_comment = cells[0].starts_with(b"# ") && (is_prose() || cells.len() != self.needed);
        let repeats_header =
            !header.is_empty() && header.iter().zip(cells).all(|(name, cell)| *name == clean(cell));
        repeats_header || is_units || is_comment || (cells.len() < self.needed && is_prose())
    }

    /// Whether the row is a total or a mean, with nothing but more of those after it.
    fn is_summary(&mut self) -> Result<bool> {
        let sums_up = |record: &Record| {
            let label = record.cells.iter().find(|cell| !is_blank(cell)).map(clean);
            label.is_none_or(|label| {
                SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')))
            })
        };
        let mut at_the_end = sums_up(&self.record);
        for distance in 0..SUMMARIES.len() {
            at_the_end = at_the_end && self.records.peek(distance)?.is_none_or(sums_up);
        }
        Ok(at_the_end)
    }
}

fn check_distinct(header: &[String]) -> Result<()> {
    let mut seen = HashMap::new();
    for (at, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if let Some(first) = seen.insert(name, at + 1) {
            let (name, second) = (names::quote(name), at + 1);
            return Err(Error::Data(format!(
                "duplicate name: columns {first} and {second} are both called {name}"
            )));
        }
    }
    Ok(())
}
