//! All the records of some files, each request once.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use hashbrown::HashTable;
use indexmap::IndexSet;
use rust_decimal::Decimal;

use super::table::snake_case;
use super::{FileError, Labels, LineError, Mark, Name, Record};
use crate::units::{Currency, Day};

/// Starts an id that was made up for a record with none.
pub(super) const MADE_UP: char = '\0';
/// Of each file. The rest are only counted.
const MOST_LISTED: usize = 100;

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Skipped {
    pub line: u32,
    #[serde(flatten)]
    pub error: LineError,
}

/// What became of one file's lines, apart from those that are records.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize)]
pub struct Source {
    #[serde(skip)]
    pub number: u32,
    pub path: String,
    pub formats: Vec<&'static str>,
    /// Of a table.
    #[serde(skip)]
    pub headers: Vec<String>,
    pub ignored: u64,
    pub skipped: u64,
    pub first_skipped: Vec<Skipped>,
    pub error: Option<FileError>,
}

impl Source {
    pub fn has_header(&self, header: &str) -> bool {
        let unknown =
            if let Some(FileError::UnknownColumns(headers)) = &self.error { &headers[..] } else { &[] };
        self.headers.iter().chain(unknown).any(|held| snake_case(held) == snake_case(header))
    }

    pub(super) fn skip(&mut self, line: u32, error: LineError) {
        self.skipped += 1;
        if self.first_skipped.len() < MOST_LISTED {
            self.first_skipped.push(Skipped { line, error });
        }
    }
}

/// A ledger's line: what was billed for a request, or for a day.
#[derive(Debug, Clone, PartialEq)]
pub struct Charge {
    pub id: String,
    pub day: Option<Day>,
    pub amount: Decimal,
    pub currency: Currency,
    pub source: u32,
}

#[derive(Debug)]
pub struct Log {
    pub records: Vec<Record>,
    pub labels: IndexSet<Labels, FixedState>,
    pub sources: Vec<Source>,
    pub charges: Vec<Charge>,
    /// Lines that repeated a request.
    pub duplicates: u64,
    pub(super) names: IndexSet<Box<str>, FixedState>,
    pub(super) ids: String,
    /// A hash of each id, and its record's position.
    pub(super) by_id: HashTable<(u32, u32)>,
    /// Each forked session's parent.
    pub(super) parents: HashMap<Name, Name>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            labels: IndexSet::default(),
            sources: Vec::new(),
            charges: Vec::new(),
            duplicates: 0,
            names: ["".into()].into_iter().collect(),
            ids: String::new(),
            by_id: HashTable::new(),
            parents: HashMap::new(),
        }
    }
}

pub(super) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Log {
    pub fn name(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    pub fn labels_of(&self, record: &Record) -> &Labels {
        &self.labels[record.labels as usize]
    }

    pub(super) fn any_id(&self, record: &Record) -> &str {
        &self.ids[record.id.0 as usize..record.id.1 as usize]
    }

    /// Empty if the log gave none.
    pub fn id(&self, record: &Record) -> &str {
        self.any_id(record).split(MADE_UP).next().unwrap_or_default()
    }

    pub fn source(&self, record: &Record) -> Option<&Source> {
        self.sources
            .binary_search_by_key(&record.source, |source| source.number)
            .ok()
            .map(|found| &self.sources[found])
    }

    pub fn skipped(&self) -> u64 {
        self.sources.iter().map(|source| source.skipped).sum()
    }

    pub(super) fn intern(&mut self, text: &str) -> Name {
        Name(self.names.get_index_of(text).unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32)
    }

    /// Adds the record, or merges it into the one that has its id.
    pub(super) fn insert(&mut self, id: &str, mut record: Record) {
        if !id.is_empty() {
            let hash = FixedState::default().hash_one(id) as u32;
            let is_same = |&(held, position): &(u32, u32)| {
                held == hash && self.any_id(&self.records[position as usize]) == id
            };
            if let Some(&(_, position)) = self.by_id.find(spread(hash), is_same) {
                let held = &mut self.records[position as usize];
                if held.marks.and(record.marks).has(Mark::SureId)
                    || held.counts.input() == record.counts.input()
                {
                    self.duplicates += 1;
                    return held.absorb(record);
                }
                record.marks = record.marks.with(Mark::IdReused).with(Mark::SureId);
                return self.insert(&format!("{id}{MADE_UP}{}", record.counts.input()), record);
            }
            self.by_id
                .insert_unique(spread(hash), (hash, self.records.len() as u32), |&(hash, _)| spread(hash));
        }
        record.id = (self.ids.len() as u32, (self.ids.len() + id.len()) as u32);
        self.ids.push_str(id);
        self.records.push(record);
    }
}

impl Record {
    /// The fullest usage with the earliest time and place, in whichever order the files are read.
    pub(super) fn absorb(&mut self, mut other: Self) {
        let origin = |record: &Self| (record.at().unwrap_or(f64::INFINITY), record.source, record.ordinal);
        let fullness = |record: &Self| {
            (
                !record.marks.has(Mark::Unauditable),
                record.counts.output,
                record.marks.has(Mark::HasTtlSplit),
                !record.marks.has(Mark::OutputPartial),
            )
        };
        let first = if origin(&other) < origin(self) { &other } else { &*self };
        let labelled =
            [&*self, &other].into_iter().find(|record| record.marks.has(Mark::FellBack)).unwrap_or(first);
        let (at, labels, first_marks) = (first.at, labelled.labels, first.marks);
        let in_run = self.marks.and(other.marks).has(Mark::InRun);
        let supersedes = other.marks.has(Mark::Latest) && other.source == self.source;
        if supersedes || (fullness(&other), origin(self)) > (fullness(self), origin(&other)) {
            other.id = self.id;
            std::mem::swap(self, &mut other);
        }
        (self.at, self.labels) = (at, labels);
        self.extra = self.extra.take().or(other.extra);
        self.marks.set(Mark::InRun, in_run);
        for mark in [Mark::Undated, Mark::ZoneAssumed] {
            self.marks.set(mark, first_marks.has(mark));
        }
    }
}
