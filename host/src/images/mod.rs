//! Labelled grey images: reading them from IDX files, and drawing them.

mod idx;
mod sheet;

pub use idx::Idx;
pub use sheet::{Sheet, Tile};

use crate::{Error, Result};

/// Grey images of one size, each with a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Images {
    size: [usize; 2],
    pixels: Vec<u8>,
    labels: Vec<u8>,
}

impl Images {
    /// Pairs a file of images with its file of labels.
    ///
    /// # Errors
    /// If either holds something else, or their counts differ.
    pub fn new(images: Idx, labels: Idx) -> Result<Self> {
        let [count, height, width] = images.shape[..] else {
            let shape = images.shape;
            return Err(Error::Data(format!(
                "the images have shape {shape:?}, not [count, height, width]"
            )));
        };
        if labels.shape != [count] {
            let shape = labels.shape;
            return Err(Error::Data(format!(
                "there are {count} images, but the labels have shape {shape:?}"
            )));
        }
        Ok(Self { size: [height, width], pixels: images.values, labels: labels.values })
    }

    /// The height and the width.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// All pixels, image by image and row by row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// One class an image.
    pub fn labels(&self) -> &[u8] {
        &self.labels
    }

    /// All pixels, from 0 to 1.
    pub fn intensities(&self) -> Vec<f64> {
        let levels: [f64; 256] = std::array::from_fn(|level| level as f64 / 255.0);
        self.pixels.iter().map(|&pixel| levels[usize::from(pixel)]).collect()
    }

    /// Some of the images.
    ///
    /// # Panics
    /// If there is no such image.
    pub fn select(&self, rows: &[usize]) -> Self {
        let area = self.size[0] * self.size[1];
        let images: Vec<&[u8]> =
            rows.iter().map(|row| &self.pixels[row * area..][..area]).collect();
        Self {
            size: self.size,
            pixels: images.concat(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }

    /// The first `count` images.
    pub fn first(mut self, count: usize) -> Self {
        self.labels.truncate(count);
        self.pixels.truncate(self.labels.len() * self.size[0] * self.size[1]);
        self
    }
}
