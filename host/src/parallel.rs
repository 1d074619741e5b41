//! Work spread over the current thread pool, or done in turn without the `threads` feature.
//!
//! Each result depends on its own item alone, so the number of threads never changes one.

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// The threads that work can be spread over.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// Runs `work` on one of the pool's threads if `wanted`, and otherwise on this one.
pub(crate) fn inside_pool_if<R: Send>(wanted: bool, work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "threads")]
    if wanted {
        return rayon::scope(|_| work());
    }
    let _ = wanted;
    work()
}

/// `work` on each item, with the results in order. A single item never starts the pool.
pub(crate) fn map<I: Send, R: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> R + Send + Sync,
) -> Vec<R> {
    let items: Vec<I> = items.into_iter().collect();
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        return items.into_par_iter().map(work).collect();
    }
    items.into_iter().map(work).collect()
}
