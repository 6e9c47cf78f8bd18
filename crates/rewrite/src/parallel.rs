//! Shares a list of jobs among threads that each keep their own scratch state.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Cuts `weights` into consecutive runs that each weigh about `batch_weight`.
pub fn batches(weights: impl IntoIterator<Item = usize>, batch_weight: usize) -> Vec<Range<usize>> {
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
pub fn map_with_state<Job: Sync, State: Send, Output: Send>(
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

/// Passes on texts in the order of their positions, whichever is finished first.
pub struct InOrder<Consume>(Mutex<Queue<Consume>>);

struct Queue<Consume> {
    consume: Consume,
    next: usize,
    waiting: BTreeMap<usize, Vec<u8>>,
}

impl<Consume: FnMut(&[u8])> InOrder<Consume> {
    pub fn new(consume: Consume) -> Self {
        Self(Mutex::new(Queue { consume, next: 0, waiting: BTreeMap::new() }))
    }

    /// Takes the text for one position, and leaves the buffer empty to be used again.
    pub fn deliver(&self, position: usize, text: &mut Vec<u8>) {
        let queue = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if position == queue.next {
            (queue.consume)(text);
            queue.next += 1;
        } else {
            queue.waiting.insert(position, text.clone());
        }
        text.clear();
        while let Some(text) = queue.waiting.remove(&queue.next) {
            (queue.consume)(&text);
            queue.next += 1;
        }
    }
}
