//! A whole log of request bodies: which differences break the cache, and what the prompt's parts are.
//!
//! Only hashes are kept, so memory follows the number of requests and not their text. The few requests that serve as
//! examples are read a second time.

mod breaks;
mod chains;
mod log;
mod parts;
mod report;
mod sketch;
mod survey;

pub use log::BodyLog;
pub use parts::Inferred;
pub use report::{LogInspection, LoggedBreak, Opener};
