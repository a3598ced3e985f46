//! What can be settled only when every file has been read.

use foldhash::{HashMap, HashMapExt};

use super::{Counts, Log, Mark, Name, Record};

impl Log {
    /// Takes in a log that was read at the same time from other files.
    pub fn merge(&mut self, mut other: Self) {
        let names: Vec<Name> = other.names.iter().map(|name| self.intern(name)).collect();
        let renamed = |name: &Name| names[name.0 as usize];
        let labels: Vec<u32> =
            other.labels.iter().map(|labels| self.labels.insert_full(labels.map(renamed)).0 as u32).collect();
        self.parents.extend(other.parents.iter().map(|(child, parent)| (renamed(child), renamed(parent))));
        self.sources.append(&mut other.sources);
        self.charges.append(&mut other.charges);
        self.duplicates += other.duplicates;
        self.by_id.reserve(std::mem::take(&mut other.by_id).len(), |&(hash, _)| super::log::spread(hash));
        for mut record in other.records {
            record.labels = labels[record.labels as usize];
            self.insert(&other.ids[record.id.0 as usize..record.id.1 as usize], record);
        }
    }

    /// Call it once, after the last file.
    #[must_use]
    pub fn finished(mut self) -> Self {
        self.by_id = hashbrown::HashTable::new();
        self.sources.sort_by_key(|source| source.number);
        self.charges.sort_by_key(|charge| charge.source);
        self.drop_copies_in_forks();
        self.reduce_run_totals();
        self
    }

    /// The oldest known ancestor, and how many forks lie between.
    fn family(&self, session: Name) -> (Name, usize) {
        // The limit ends a cycle of parents.
        let line = std::iter::successors(Some(session), |child| self.parents.get(child).copied())
            .take(self.parents.len() + 1);
        line.enumerate().last().map_or((session, 0), |(depth, root)| (root, depth))
    }

    /// A fork starts with its parent's events under new times, but with the same running totals.
    fn drop_copies_in_forks(&mut self) {
        let (mut families, mut originals, mut copies) = (HashMap::new(), HashMap::new(), Vec::new());
        for (position, record) in self.records.iter().enumerate() {
            let Some(total) = record.extra.as_ref().and_then(|extra| extra.running_total) else { continue };
            let session = self.labels_of(record).conversation;
            let (root, depth) = *families.entry(session).or_insert_with(|| self.family(session));
            let rank =
                (depth, !record.marks.has(Mark::HasWriteField), record.at as i64, record.source, position);
            let original = originals.entry((root, total)).or_insert(rank);
            if *original != rank {
                copies.push(rank.max(*original).4);
                *original = rank.min(*original);
            }
        }
        self.duplicates += copies.len() as u64;
        self.remove(copies);
    }

    /// A headless run's total covers its messages too, so it keeps only what they do not show.
    fn reduce_run_totals(&mut self) {
        let key = |record: &Record| {
            (self.labels[record.labels as usize].conversation, self.labels[record.labels as usize].model)
        };
        let totals: Vec<usize> = (0..self.records.len())
            .filter(|&position| self.records[position].marks.has(Mark::RunTotal))
            .collect();
        let mut shown: HashMap<_, _> =
            totals.iter().map(|&position| (key(&self.records[position]), Counts::default())).collect();
        for message in self.records.iter_mut().filter(|record| record.marks.has(Mark::InRun)) {
            if let Some(sum) = shown.get_mut(&key(message)) {
                *sum += message.counts;
                message.marks.set(Mark::OutputPartial, false);
            }
        }
        let mut emptied = Vec::new();
        for position in totals {
            let total = &mut self.records[position];
            let messages = shown.entry(key(total)).or_default();
            let mut rest = total.counts.combined(*messages, u64::saturating_sub);
            *messages = messages.combined(total.counts, u64::saturating_sub);
            rest.write_long = rest.write_long.min(rest.write);
            (total.counts, total.requests) = (rest, u32::from(rest.input() > 0));
            emptied.extend((rest == Counts::default()).then_some(position));
        }
        self.duplicates += emptied.len() as u64;
        self.remove(emptied);
    }

    fn remove(&mut self, mut positions: Vec<usize>) {
        positions.sort_unstable();
        for position in positions.into_iter().rev() {
            self.records.swap_remove(position);
        }
    }
}
