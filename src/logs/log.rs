//! All the records of some files, each request once.

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexSet;

use super::fields::snake_case;
use super::{Charge, FileError, Labels, LineError, Mark, Name, Record};

/// Starts an id that was made up for a record with none.
pub(super) const MADE_UP: char = '\0';
/// Of each file. The rest are only counted.
const MOST_LISTED: usize = 100;

#[derive(Debug, Clone, PartialEq, serde::Serialize, BorshSerialize, BorshDeserialize)]
pub struct Skipped {
    pub line: u32,
    #[serde(flatten)]
    pub error: LineError,
}

/// What a file is read for.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, BorshSerialize, BorshDeserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Its rows with token counts are requests. A row with only a cost is still taken for a bill's.
    #[default]
    Usage,
    /// Only its costs count, whatever else it holds.
    Bill,
}

/// What became of one file's lines, apart from those that are records.
#[derive(Debug, Clone, PartialEq, Default, serde::Serialize, BorshSerialize, BorshDeserialize)]
pub struct Source {
    #[serde(skip)]
    pub number: u32,
    pub path: String,
    pub role: Role,
    /// The user named this very file, so it is expected to be a log. One in a folder need not be.
    #[serde(skip)]
    pub is_named: bool,
    pub formats: Vec<String>,
    /// The fields behind its records' doubts, each with the mark that it earned them.
    #[serde(skip)]
    pub doubted_fields: Vec<(Mark, String)>,
    /// Where its records give their cost.
    #[serde(skip)]
    pub cost_field: String,
    /// The header row, if the file is a table.
    #[serde(skip)]
    pub headers: Vec<String>,
    /// The starts of the cells of its first rows, to assign its columns by.
    #[serde(skip)]
    pub preview: Vec<Vec<String>>,
    /// What the user says that its columns hold.
    #[serde(skip)]
    pub columns: Vec<(super::Column, String)>,
    /// The assigned paths that some object has.
    #[serde(skip)]
    pub found_paths: Vec<String>,
    /// In an archive, the ordinal with which each of its files begins.
    #[serde(skip)]
    pub starts_of_files: Vec<u32>,
    #[serde(skip)]
    pub is_sample: bool,
    /// Its records and its billed amounts, repeats included, and whether any record lacks cache counts.
    #[serde(skip)]
    pub records: u32,
    #[serde(skip)]
    pub charges: u32,
    #[serde(skip)]
    pub lacks_cache_counts: bool,
    pub ignored: u64,
    pub skipped: u64,
    pub first_skipped: Vec<Skipped>,
    pub error: Option<FileError>,
}

impl Source {
    /// `number` orders the files. `path` names the project for tools that keep a folder for each.
    pub fn new(number: u32, path: &str) -> Self {
        Self {
            number,
            path: path.into(),
            ..Self::default()
        }
    }

    /// It was meant to be read, and some or all of it was not.
    pub fn is_unread(&self) -> bool {
        let is_no_log = matches!(self.error, Some(FileError::NoUsage | FileError::NotText));
        self.error.is_some() && (self.is_named || !is_no_log)
    }

    pub(super) fn doubt(&mut self, mark: Mark, field: &[u8]) {
        const MOST_NAMED: usize = 8;
        let field = (
            mark,
            String::from_utf8_lossy(field).chars().take(80).collect(),
        );
        if self.doubted_fields.len() < MOST_NAMED && !self.doubted_fields.contains(&field) {
            self.doubted_fields.push(field);
        }
    }
    /// It is not understood, or not all of it, and the user has assigned none of its columns.
    pub fn needs_columns(&self) -> bool {
        let is_half_known = (self.lacks_cache_counts && !self.headers.is_empty())
            || self
                .doubted_fields
                .iter()
                .any(|(mark, _)| *mark == Mark::UnusedCacheCount);
        matches!(self.error, Some(FileError::UnknownColumns(_)))
            || (is_half_known && !self.preview.is_empty() && self.columns.is_empty())
    }

    pub(super) fn continue_with(&mut self, next: Self) {
        for name in next.formats {
            if !self.formats.contains(&name) {
                self.formats.push(name);
            }
        }
        next.doubted_fields
            .iter()
            .for_each(|(mark, field)| self.doubt(*mark, field.as_bytes()));
        next.found_paths
            .iter()
            .for_each(|path| self.note_found(path));
        if self.cost_field.is_empty() {
            self.cost_field = next.cost_field;
        }
        self.first_skipped.extend(next.first_skipped);
        self.first_skipped.truncate(MOST_LISTED);
        self.records += next.records;
        self.ignored += next.ignored;
        self.skipped += next.skipped;
        self.lacks_cache_counts |= next.lacks_cache_counts;
    }

    pub(super) fn note_found(&mut self, path: &str) {
        if !self.found_paths.iter().any(|found| found == path) {
            self.found_paths.push(path.into());
        }
    }

    /// Or that path into its JSON.
    pub fn has_header(&self, header: &str) -> bool {
        let unknown = if let Some(FileError::UnknownColumns(headers)) = &self.error {
            &headers[..]
        } else {
            &[]
        };
        self.headers
            .iter()
            .chain(unknown)
            .chain(&self.found_paths)
            .any(|held| snake_case(held) == snake_case(header))
    }

    pub(crate) fn skip(&mut self, line: u32, error: LineError) {
        self.skipped += 1;
        if self.first_skipped.len() < MOST_LISTED {
            self.first_skipped.push(Skipped { line, error });
        }
    }
}

/// One page of a report that says whether more follow.
#[derive(Debug, Clone, Copy, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub(super) struct Page {
    pub source: u32,
    pub is_of_costs: bool,
    pub has_more: bool,
    /// The start of its first row and the end of its last, where its rows have them.
    pub period: Option<(f64, f64)>,
    /// From 1, where the pages are numbered.
    pub number: Option<u64>,
}

#[derive(Debug, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct Log {
    pub records: Vec<Record>,
    pub labels: IndexSet<Labels, FixedState>,
    pub sources: Vec<Source>,
    pub charges: Vec<Charge>,
    /// Lines that repeated a request.
    pub duplicates: u64,
    pub(super) names: IndexSet<Box<str>, FixedState>,
    pub(super) ids: String,
    pub(super) pages: Vec<Page>,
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
            pages: Vec::new(),
            parents: HashMap::new(),
        }
    }
}

impl Log {
    pub fn name(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    /// `None` if no record has this text as a label.
    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names
            .get_index_of(text)
            .map(|position| Name(position as u32))
    }

    pub fn labels_of(&self, record: &Record) -> &Labels {
        &self.labels[record.labels as usize]
    }

    pub(super) fn any_id(&self, record: &Record) -> &str {
        &self.ids[record.id.0 as usize..record.id.1 as usize]
    }

    /// Empty if the log gave none.
    pub fn id(&self, record: &Record) -> &str {
        self.any_id(record)
            .split(MADE_UP)
            .next()
            .unwrap_or_default()
    }

    pub fn source(&self, record: &Record) -> Option<&Source> {
        self.sources
            .binary_search_by_key(&record.source, |source| source.number)
            .ok()
            .map(|found| &self.sources[found])
    }

    /// Tells a record's file from every other, those within one archive too.
    pub fn file_of(&self, record: &Record) -> (u32, usize) {
        let starts = self
            .source(record)
            .map_or(&[][..], |source| &source.starts_of_files);
        (
            record.source,
            starts.partition_point(|&start| start <= record.ordinal),
        )
    }

    pub fn skipped(&self) -> u64 {
        self.sources.iter().map(|source| source.skipped).sum()
    }

    pub(super) fn intern(&mut self, text: &str) -> Name {
        if text.is_empty() {
            return Name::default();
        }
        Name(
            self.names
                .get_index_of(text)
                .unwrap_or_else(|| self.names.insert_full(text.into()).0) as u32,
        )
    }

    /// The path of a record's file. Unlike a file's number, it does not depend on the order of reading.
    pub(super) fn path(&self, record: &Record) -> &str {
        self.source(record).map_or("", |source| &source.path)
    }

    /// Drops the records at these positions.
    pub(super) fn remove(&mut self, mut positions: Vec<usize>) {
        self.duplicates += positions.len() as u64;
        positions.sort_unstable();
        for position in positions.into_iter().rev() {
            self.records.swap_remove(position);
        }
    }
}
