//! Shares a list of jobs among threads that each keep their own scratch state.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Cuts `weights` into consecutive runs that each weigh about `batch_weight`.
pub(super) fn batches(
    weights: impl IntoIterator<Item = usize>,
    batch_weight: usize,
) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let (mut start, mut end, mut total) = (0, 0, 0);
    for weight in weights {
        end += 1;
        total += weight;
        if total >= batch_weight {
            batches.push(start..end);
            (start, total) = (end, 0);
        }
    }
    batches.extend((start < end).then_some(start..end));
    batches
}

/// Runs `work` on each job, and returns the results in order with the state of each thread.
/// A thread takes its jobs in order. A single job does not wake the pool.
pub(super) fn map_with_state<Job: Sync, State: Send, Output: Send>(
    jobs: &[Job],
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Job) -> Output + Sync,
) -> (Vec<Output>, Vec<State>) {
    let next = AtomicUsize::new(0);
    let worker = |_| {
        let mut state = new_state();
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let claimed = claimed.take_while(|&index| index < jobs.len());
        let done: Vec<_> = claimed.map(|index| (index, work(&mut state, &jobs[index]))).collect();
        (done, state)
    };
    let (done, states): (Vec<_>, Vec<_>) = if jobs.len() <= 1 {
        (0..jobs.len()).map(worker).unzip()
    } else {
        (0..rayon::current_num_threads().min(jobs.len())).into_par_iter().map(worker).unzip()
    };
    let mut done: Vec<_> = done.into_iter().flatten().collect();
    done.sort_unstable_by_key(|&(index, _)| index);
    (done.into_iter().map(|(_, output)| output).collect(), states)
}
