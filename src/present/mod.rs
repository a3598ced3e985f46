//! Reports as words, tables and charts. The page, the terminal and the exports render the same blocks.

mod advice;
mod audit;
mod blocks;
mod charts;
mod drawing;
mod embed;
mod export;
mod figures;
mod inspect;
mod keys;
mod link;
mod markdown;
mod messages;
mod pinned;
mod prices;
mod report;
mod settings;
mod spreadsheet;
mod summary;
mod working;

pub use audit::{Findings, Query, Screens, prefill_answer};
pub use blocks::{Block, Control, Grid, Input};
pub use charts::PlanChart;
pub use drawing::{Canvas, Chart, Theme};
pub use embed::Embed;
pub use export::Export;
pub use figures::{count, money};
pub use inspect::inspect_screen;
pub use link::{Link, Look, View};
pub use markdown::markdown;
pub use messages::Lang;
pub use report::Report;
pub use summary::{Summary, Tone};
