//! The IDX format: two zero bytes, a type, a count of dimensions, their big-endian sizes, the values.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result, limits};

const UNSIGNED_BYTES: u8 = 0x08;

/// The array of bytes in one IDX file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Idx {
    pub(super) shape: Vec<usize>,
    pub(super) values: Vec<u8>,
}

impl Idx {
    /// Reads a file, gzipped or not.
    ///
    /// # Errors
    /// If it is damaged, empty, of another type than bytes, or past [`limits::IMAGE_BYTES`].
    pub fn read(bytes: impl Read) -> Result<Self> {
        let mut bytes = BufReader::new(bytes);
        let parsed = if bytes.fill_buf()?.starts_with(&[0x1f]) {
            Self::parse(MultiGzDecoder::new(bytes))
        } else {
            Self::parse(bytes)
        };
        parsed.map_err(|error| Error::Data(format!("this is not a whole IDX file: {error}")))
    }

    fn parse(mut bytes: impl Read) -> io::Result<Self> {
        let mut word = || {
            let mut word = [0; 4];
            bytes.read_exact(&mut word).map(|()| word)
        };
        let [0, 0, UNSIGNED_BYTES, dimensions @ 1..=255] = word()? else {
            return Err(io::Error::other("it does not begin as an array of unsigned bytes does"));
        };
        let shape = (0..dimensions).map(|_| Ok(u32::from_be_bytes(word()?) as usize));
        let shape = shape.collect::<io::Result<Vec<_>>>()?;
        let length = shape.iter().fold(1, |length: usize, &size| length.saturating_mul(size));
        if !(1..=limits::IMAGE_BYTES).contains(&length) {
            let limit = limits::IMAGE_BYTES;
            return Err(io::Error::other(format!(
                "its shape {shape:?} must hold from 1 to {limit} values"
            )));
        }
        // Memory follows what is really there, whatever the shape promises.
        let mut values = Vec::new();
        match bytes.take(length as u64 + 1).read_to_end(&mut values)? {
            found if found == length => Ok(Self { shape, values }),
            found if found < length => {
                Err(io::Error::other(format!("it ends after {found} of {length} values")))
            }
            _ => Err(io::Error::other(format!("it goes on past its {length} values"))),
        }
    }
}
