//! From a file's bytes to records. `formats/` has one file for each kind of log.

mod archive;
mod attempts;
mod bodies;
mod charges;
mod columns;
mod doubts;
mod entry;
mod fields;
mod formats;
mod frames;
mod identity;
mod json;
mod log;
mod merge;
mod parts;
mod paths;
mod printed;
mod read;
mod record;
mod rows;
mod sink;
mod table;
mod unpack;
mod usage;

pub use archive::{LARGEST_ZIP, MOST_ZIPPED_FILES};
pub use bodies::{LoggedBody, read_bodies};
pub use charges::Charge;
pub use columns::{Column, Columns};
pub use frames::LONGEST_VALUE;
pub use identity::SHORTEST_UNIQUE_ID;
pub use json::{DEEPEST, MOST_NODES};
pub use log::{Log, Role, Skipped, Source};
pub use parts::{LEAST_SPLIT, Part, Seam};
pub use read::HEAD;
pub use read::native_usage;
pub use record::{Counts, Extra, Labels, Mark, Marks, Name, Record, Trace};
pub use record::{ROLLUP_VERSION, Rolled, Thread};
pub use rows::LONGEST_ROW;
pub use unpack::{MOST_PACKING, MOST_UNPACKED};

use borsh::{BorshDeserialize, BorshSerialize};

/// Why a line was skipped. The rest of its file is still read.
#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    serde::Serialize,
    thiserror::Error,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum LineError {
    #[error("not valid JSON")]
    NotJson,
    #[error("cut off")]
    CutOff,
    #[error("too long")]
    TooLong,
    #[error("nested too deeply")]
    TooDeep,
    #[error("a quote is never closed")]
    OpenQuote,
    #[error("its amount is in {currency}")]
    OtherCurrency { currency: String },
    #[error("{found} cells under {expected} headers")]
    Cells { found: usize, expected: usize },
    #[error("{field} is not a count: {text}")]
    BadCount { field: String, text: String },
    #[error("{field} is not an amount: {text}")]
    BadAmount { field: String, text: String },
    #[error("{field} is not a clear time: {text}")]
    BadTime { field: String, text: String },
    #[error("token counts in an unknown shape")]
    UnknownShape,
    #[error("no input count")]
    NoInput,
    #[error("no request body")]
    NoRequest,
    #[error("a rollup of a later version")]
    NewerRollup,
    #[error("{name}: {error}")]
    InArchive { name: String, error: Box<FileError> },
}

/// Why a file, or the rest of it, was not read. What came before is kept.
#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    serde::Serialize,
    thiserror::Error,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(tag = "reason", content = "detail", rename_all = "snake_case")]
pub enum FileError {
    #[error("{0}")]
    Unreadable(String),
    #[error("not text")]
    NotText,
    #[error("a header or a name is not UTF-8")]
    NotUtf8,
    #[error("a {0} archive")]
    Archive(String),
    #[error("a Parquet file")]
    Parquet,
    #[error("a spreadsheet")]
    Spreadsheet,
    #[error("too large a zip archive")]
    ZipTooLarge,
    #[error("later pages of the report are missing")]
    MorePages,
    #[error("no billed costs")]
    NoCharges,
    #[error("it unpacks to too much")]
    TooLarge,
    #[error("no usage records")]
    NoUsage,
    #[error("no request bodies")]
    NoRequests,
    #[error("unknown columns")]
    UnknownColumns(Vec<String>),
}
