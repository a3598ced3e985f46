//! Reads CSV. Each row becomes a JSON object, so that one set of formats serves both.

use std::io::{self, Read};

use serde_json::{Map, Value};

use super::entry::Sink;
use super::formats::Formats;
use super::json::Index;
use super::{LineError, Log, Source};

const DELIMITERS: [u8; 4] = *b",;\t|";
pub const LONGEST_ROW: u64 = 16 << 20;
/// The header is among this many first rows.
const MOST_TITLE_ROWS: usize = 20;
/// A dotted header under one of these names a member of an object.
const OBJECTS: [&str; 5] = ["usage.", "usage_metadata.", "metadata.", "message.", "response."];

/// What a user can say that a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Time,
    Model,
    /// All input, cached or not.
    Input,
    Uncached,
    Read,
    Write,
    Output,
    Requests,
    Id,
    Conversation,
    Route,
    Project,
    Cost,
}

impl Column {
    /// Each with its name on the command line, and the neutral record's key.
    pub const ALL: [(&str, Self, &str); 13] = [
        ("time", Self::Time, "timestamp"),
        ("model", Self::Model, "model"),
        ("input", Self::Input, "prompt_tokens"),
        ("uncached", Self::Uncached, "uncached_input_tokens"),
        ("read", Self::Read, "cached_tokens"),
        ("write", Self::Write, "cache_write_tokens"),
        ("output", Self::Output, "output_tokens"),
        ("requests", Self::Requests, "num_model_requests"),
        ("id", Self::Id, "request_id"),
        ("conversation", Self::Conversation, "conversation"),
        ("route", Self::Route, "route"),
        ("project", Self::Project, "project"),
        ("cost", Self::Cost, "cost"),
    ];
}

/// Each assigned column with its header.
pub type Columns = [(Column, String)];

/// `Input (w/ Cache Write)` as `input_w_cache_write`, and `startTime` as `start_time`.
pub(super) fn snake_case(header: &str) -> String {
    let (mut name, mut last) = (String::new(), ' ');
    for c in header.chars() {
        let is_kept = c.is_alphanumeric() || c == '.';
        let starts_word =
            !(last.is_alphanumeric() || last == '.') || (last.is_lowercase() && c.is_uppercase());
        if is_kept && starts_word && !name.is_empty() {
            name.push('_');
        }
        name.extend(c.to_lowercase().filter(|_| is_kept));
        last = c;
    }
    name
}

#[derive(Debug)]
pub(super) struct Layout {
    delimiter: u8,
    /// Rows above the header.
    titles: usize,
    header: Vec<String>,
    keys: Vec<String>,
}

fn rows<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input)
}

fn cells(row: &csv::ByteRecord) -> Vec<String> {
    let cell = |bytes| {
        let text = String::from_utf8_lossy(bytes);
        // A space after the delimiter leaves a cell's quotes in place.
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).into()
    };
    row.iter().map(cell).collect()
}

impl Layout {
    fn new(delimiter: u8, titles: usize, header: Vec<String>, columns: &Columns) -> Self {
        let key = |title: &String| {
            let assigned = columns.iter().find(|(_, assigned)| snake_case(assigned) == snake_case(title));
            let neutral =
                assigned.and_then(|(column, _)| Column::ALL.iter().find(|known| known.1 == *column));
            neutral.map_or_else(|| snake_case(title), |known| known.2.into())
        };
        Self { delimiter, titles, keys: header.iter().map(key).collect(), header }
    }

    /// Whether some format would take a row under this header.
    fn is_known(&self) -> bool {
        let sample = |key: &String| match key.as_str() {
            "usage" | "usage_metadata" => r#"{"input_tokens":1}"#.to_owned(),
            _ => "1800000000".to_owned(),
        };
        let mut log = Log::default();
        let mut sink = Sink::new(&mut log, Source::default());
        self.read_row(&self.keys.iter().map(sample).collect::<Vec<_>>(), &mut Formats::new(), &mut sink);
        sink.pushed > 0
    }

    /// `Err` holds the headers of a table that no format knows, or nothing if this is no table.
    pub fn find(head: &[u8], columns: &Columns) -> Result<Self, Vec<String>> {
        let mut unknown = Vec::new();
        for delimiter in DELIMITERS {
            let first: Vec<Vec<String>> = rows(head, delimiter)
                .byte_records()
                .flatten()
                .take(MOST_TITLE_ROWS)
                .map(|row| cells(&row))
                .collect();
            for (titles, header) in first.iter().enumerate().filter(|(_, row)| row.len() > 1) {
                let layout = Self::new(delimiter, titles, header.clone(), columns);
                if layout.is_known() {
                    return Ok(layout);
                }
                let named: Vec<String> = header.iter().filter(|title| !title.is_empty()).cloned().collect();
                let is_figures = |row: &Vec<String>| {
                    row.len() == header.len() && row.iter().any(|cell| cell.parse::<f64>().is_ok())
                };
                if named.len() > unknown.len().max(1)
                    && !is_figures(header)
                    && first.get(titles + 1).is_some_and(is_figures)
                {
                    unknown = named;
                }
            }
        }
        Err(unknown)
    }

    fn value(&self, cell: &str) -> Value {
        if let Some(object) = cell.starts_with('{').then(|| serde_json::from_str(cell).ok()).flatten() {
            return object;
        }
        // Where commas do not part the cells, one that cannot part thousands is a decimal mark.
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        match cell.split_once(',').filter(|_| self.delimiter != b',') {
            Some((whole, part))
                if is_digits(whole) && is_digits(part) && (part.len() != 3 || whole == "0") =>
            {
                format!("{whole}.{part}").into()
            }
            _ => cell.into(),
        }
    }

    fn read_row(&self, cells: &[String], formats: &mut Formats, sink: &mut Sink) {
        let is_blank = |cell: &str| {
            ["", "-", "–", "null", "none", "n/a", "na", "nan"]
                .iter()
                .any(|blank| cell.eq_ignore_ascii_case(blank))
        };
        let mut row = Map::new();
        for (key, cell) in self.keys.iter().zip(cells).filter(|(_, cell)| !is_blank(cell)) {
            let mut path: Vec<&str> = if OBJECTS.iter().any(|object| key.starts_with(object)) {
                key.split('.').take(8).collect()
            } else {
                vec![key]
            };
            let name = path.pop().unwrap_or_default();
            let parent = path.into_iter().try_fold(&mut row, |object, name| {
                object.entry(name).or_insert(Map::new().into()).as_object_mut()
            });
            if let Some(parent) = parent {
                parent.insert(name.into(), self.value(cell));
            }
        }
        let (text, mut index) = (Value::from(row).to_string(), Index::default());
        match index.build(text.as_bytes()) {
            Ok(_) => formats.read(index.root(text.as_bytes()), sink),
            Err(_) => sink.source.skip(sink.line, LineError::TooDeep),
        }
    }

    pub fn read(&self, input: impl Read, formats: &mut Formats, sink: &mut Sink) -> io::Result<()> {
        sink.source.headers.clone_from(&self.header);
        let expected = self.header.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1);
        let (mut reader, mut row) = (rows(input.take(0), self.delimiter), csv::ByteRecord::new());
        for position in 0.. {
            // A quote that is never closed would otherwise take in the whole file.
            reader.get_mut().set_limit(LONGEST_ROW);
            if !reader.read_byte_record(&mut row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                _ => io::ErrorKind::InvalidData.into(),
            })? {
                break;
            }
            if reader.get_ref().limit() == 0 {
                sink.source.skip(sink.line.saturating_add(1), LineError::TooLong);
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            let cells = cells(&row);
            sink.line = row.position().map_or(0, |position| position.line() as u32);
            let first = cells.iter().find(|cell| !cell.is_empty()).map(|cell| snake_case(cell));
            let is_sum = |first: String| {
                ["total", "totals", "grand_total", "subtotal", "sum", "合计", "总计"]
                    .contains(&first.as_str())
            };
            if position <= self.titles || cells == self.header || first.is_none_or(is_sum) {
                sink.source.ignored += 1;
            } else if cells.len() < expected
                || cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty())
            {
                sink.source.skip(sink.line, LineError::Cells { found: cells.len(), expected });
            } else {
                self.read_row(&cells, formats, sink);
            }
        }
        Ok(())
    }
}
