//! Stable sorting with one copy of the sort. The standard one is compiled anew for every type and comparison, which
//! made an eighth of the page's download. Long lists of plain numbers still use the standard one, for its speed.

use std::cmp::Ordering;

/// The positions from 0 to `length`, in the order of what they hold.
fn ranked(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    positions
}

/// The first `most` of those positions, found without ordering the rest.
pub fn first_in_order(
    length: usize,
    most: usize,
    compare: &mut dyn FnMut(usize, usize) -> Ordering,
) -> Vec<usize> {
    let mut first = ranked(length.min(most), compare);
    for position in first.len()..length {
        if first
            .last()
            .is_some_and(|&last| compare(position, last).is_lt())
        {
            first.pop();
            first.insert(
                first.partition_point(|&held| compare(held, position).is_le()),
                position,
            );
        }
    }
    first
}

/// The `most` items with the lowest keys, in that order. Items with equal keys keep theirs.
pub fn first_by_key<'a, T, K: Ord>(
    items: &'a [T],
    most: usize,
    key: impl Fn(&'a T) -> K,
) -> impl Iterator<Item = &'a T> {
    let first = first_in_order(items.len(), most, &mut |a, b| {
        key(&items[a]).cmp(&key(&items[b]))
    });
    first.into_iter().map(|position| &items[position])
}

/// Brings each item from the position that `sources` names, one cycle of swaps at a time.
fn rearrange<T>(items: &mut [T], mut sources: Vec<usize>) {
    for start in 0..items.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            items.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = ranked(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        rearrange(self, sources);
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        rearrange(self, ranked(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])));
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let mut ours: Vec<(u8, usize)> =
                (0..length).map(|place| (rng.u8(..9), place)).collect();
            let mut standard = ours.clone();
            let first = super::first_in_order(length, 7, &mut |a, b| ours[a].0.cmp(&ours[b].0));
            ours.order_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert!(first.iter().eq(standard.iter().take(7).map(|item| &item.1)));
            assert_eq!(ours, standard);
        }
    }
}
