//! Sets up the pool of threads that reading, passes and printing share.

use std::num::NonZeroUsize;

use rayon::ThreadPoolBuilder;

use super::Failure;

/// With less input than this to each, starting a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 64 << 10;
/// More threads than this only use up memory.
const MOST_THREADS: usize = 256;

/// Starts rayon's global pool, with the threads that were asked for or else those that the size of
/// the input is worth. The calling thread is one of them, so a pool of one starts none.
pub(super) fn start(asked: Option<NonZeroUsize>, input_bytes: usize) -> Result<(), Failure> {
    let count = match (asked, input_bytes / BYTES_PER_THREAD) {
        (Some(asked), _) => asked.get(),
        (None, 0 | 1) => 1,
        (None, worth) => {
            std::thread::available_parallelism().map_or(1, |cores| worth.min(cores.get()))
        }
    };
    let pool = ThreadPoolBuilder::new().num_threads(count.min(MOST_THREADS)).use_current_thread();
    pool.build_global().map_err(|cause| {
        Failure::error(format!("cannot start {count} threads: {cause}\nnote: try --threads 1"))
    })
}
