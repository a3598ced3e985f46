//! From two request bodies to the first difference that breaks their cached prefix.

mod compare;
mod examples;
mod layout;
mod lint;
mod text;

pub use compare::{Cause, Excerpt, Inspection, inspect};
pub use examples::Example;
pub use layout::{Body, BodyError, Format, LARGEST_BODY, Part, Section};
pub use lint::Warning;
