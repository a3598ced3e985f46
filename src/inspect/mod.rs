//! From two request bodies to the first difference that breaks their cached prefix.

mod body;
mod compare;
mod examples;
mod layout;
mod lint;
mod text;

pub use body::{Body, Format, Part, Section};
pub use compare::{Cause, Excerpt, Inspection, inspect};
pub use examples::Example;
pub use layout::{BodyError, DEEPEST_BODY, LARGEST_BODY, MOST_VALUES};
pub use lint::Warning;
