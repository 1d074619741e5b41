use wasd_core::SettingError;

/// What can go wrong. Each message is written for the person who gave the input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A table, or a choice of its columns, cannot be used.
    #[error("{0}")]
    Data(String),
    /// A model file cannot be used.
    #[error("{0}")]
    Model(String),
    /// Training ended far worse than it began.
    #[error(
        "training diverged: the loss ended at {0:.3e}. The sigmoid and the default method are the most stable"
    )]
    Diverged(f64),
    /// The system refused the memory for something.
    #[error("there is not enough memory for {0}")]
    Memory(&'static str),
    /// A device that was asked for cannot be used.
    #[error("{0}")]
    Device(&'static str),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(error) => Self::Io(error),
            other => Self::Data(format!("{other:?}")),
        }
    }
}
