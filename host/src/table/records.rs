//! Text split into records, each with its line number.

use std::collections::VecDeque;
use std::io::{self, Read};

use csv::ByteRecord;

use super::source::BUFFER;
use crate::{Result, limits};

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub cells: ByteRecord,
    /// From 1, as an editor counts.
    pub line: u64,
}

pub(super) struct Records<R> {
    parser: csv::Reader<Metered<R>>,
    /// Whether runs of spaces separate cells.
    spaced: bool,
    /// Whether a record ends before the parser has seen its line feed.
    carriage_returns: bool,
    /// Records that were read ahead.
    queue: VecDeque<Record>,
}

impl<R: Read> Records<R> {
    pub fn new(text: R, delimiter: u8, carriage_returns: bool) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter).buffer_capacity(BUFFER);
        let parser = builder.from_reader(Metered { text, delivered: 0, record_start: 0 });
        Self { parser, spaced: delimiter == b' ', carriage_returns, queue: VecDeque::new() }
    }

    /// Fills `record` with the next one, or returns false at the end.
    #[inline]
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        match self.queue.pop_front() {
            Some(queued) => *record = queued,
            None => return self.parse(record),
        }
        Ok(true)
    }

    /// The record that is `distance` after the next, without using it up.
    pub fn peek(&mut self, distance: usize) -> Result<Option<&Record>> {
        while self.queue.len() <= distance {
            let mut record = Record::default();
            if !self.parse(&mut record)? {
                break;
            }
            self.queue.push_back(record);
        }
        Ok(self.queue.get(distance))
    }

    /// The bytes of text parsed so far.
    pub fn bytes(&self) -> u64 {
        self.parser.position().byte()
    }

    /// Whether the next read must wait for more input.
    pub fn is_drained(&self) -> bool {
        self.queue.is_empty() && self.parser.get_ref().delivered <= self.bytes() + 1
    }

    #[inline]
    fn parse(&mut self, record: &mut Record) -> Result<bool> {
        self.parser.get_mut().record_start = self.bytes();
        let found = self.parser.read_byte_record(&mut record.cells)?;
        if self.spaced {
            record.cells = record.cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        // The parser counts line feeds only, so a file without any goes by its records.
        let position = self.parser.position();
        record.line = (position.line() - u64::from(!self.carriage_returns)).max(position.record());
        Ok(found)
    }
}

/// Stops the parser from growing one record without end.
struct Metered<R> {
    text: R,
    delivered: u64,
    record_start: u64,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.delivered - self.record_start > limits::LINE_BYTES as u64 {
            let most = limits::LINE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "a line is longer than {most} MiB, or a quote is never closed"
            )));
        }
        let count = self.text.read(buffer)?;
        self.delivered += count as u64;
        Ok(count)
    }
}
