//! Which requests can share a cache entry, and when one has missed it.

use crate::logs::{Labels, Log, Mark, Name, Record};
use foldhash::{HashMap, HashMapExt};
use std::hash::Hash;

/// Numbers each distinct key from 0. Gives the number for each set of labels.
pub(crate) fn numbered<K: Hash + Eq>(log: &Log, key: impl Fn(&Labels) -> K) -> Vec<u32> {
    number_sets(log, &mut (0..log.labels.len()), key)
}

/// How many distinct keys those numbers stand for.
pub(super) fn count(numbers: &[u32]) -> usize {
    numbers.iter().max().map_or(0, |&last| last as usize + 1)
}

/// Any set that is not among `sets` gets 0.
pub(super) fn number_sets<K: Hash + Eq>(
    log: &Log,
    sets: &mut dyn Iterator<Item = usize>,
    key: impl Fn(&Labels) -> K,
) -> Vec<u32> {
    let mut known = HashMap::new();
    let mut numbers = vec![0; log.labels.len()];
    for set in sets {
        let next = known.len() as u32;
        numbers[set] = *known.entry(key(&log.labels[set])).or_insert(next);
    }
    numbers
}

pub(super) fn thread(labels: &Labels) -> (Name, Name, Name) {
    (labels.project, labels.conversation, labels.agent)
}

/// One thread's requests to one model on one route.
pub(crate) fn strand(labels: &Labels) -> impl Hash + Eq + use<> {
    (thread(labels), labels.model, labels.route)
}

/// One project's cache for one model on one route.
pub(crate) fn pool(labels: &Labels) -> impl Hash + Eq + use<> {
    (labels.project, labels.model, labels.route)
}

pub(super) fn is_miss(record: &Record, read: u64, reusable: u64) -> bool {
    let lost = reusable.saturating_sub(read);
    // A cache that counts no writes works in blocks, and leaves a tail unread.
    let slack = if record.marks.contains(Mark::WritesKnown) {
        (reusable / 100).max(64)
    } else {
        (reusable / 10).max(2048)
    };
    lost > slack || (read == 0 && lost > 0)
}

/// Seconds until a write can be read, where the log does not give the time to the first event.
pub(super) const WARM_UP: f64 = 2.0;

/// A cache that counts no writes is taken to keep the whole of any prompt that is long enough.
pub(super) fn left_cached(record: &Record) -> u64 {
    if record.marks.contains(Mark::WritesKnown) || !record.marks.contains(Mark::ReachesMinimum) {
        record.counts.cached()
    } else {
        record.counts.input()
    }
}
