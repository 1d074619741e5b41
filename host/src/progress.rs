/// Hears how long work is getting on, in steps of training. Runs may report side by side.
pub trait Progress: Sync {
    /// This many more steps are to come.
    fn expect(&self, _steps: u64) {}
    /// This many more are done.
    fn advance(&self, _steps: u64) {}
}

/// Hears nothing.
impl Progress for () {}
