//! From two request bodies to the first difference that breaks their cached prefix.

mod compare;
mod examples;
mod layout;
mod lint;
mod text;

pub use compare::{Cause, Excerpt, Inspection, inspect};
pub use examples::Example;
pub use layout::{Body, BodyError, DEEPEST_BODY, Format, LARGEST_BODY, MOST_VALUES, Part, Section};
pub use lint::Warning;
