//! The parts that every report is made of. All their text is plain: each renderer escapes it.

use serde::{Deserialize, Serialize};

use super::Chart;

/// Rows of finished text. The first column names the row, and the others hold figures.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Grid {
    pub title: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub highlighted: Option<usize>,
}

impl Grid {
    pub fn new(title: &str, headers: &[&str], rows: Vec<Vec<String>>) -> Self {
        let headers = headers.iter().map(|&header| header.into()).collect();
        Self { title: title.into(), headers, rows, highlighted: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Block {
    Title(String),
    Heading(String),
    Text(String),
    /// Small print.
    Note(String),
    List(Vec<String>),
    Table(Grid),
    Code(String),
    Link {
        text: String,
        url: String,
    },
    Chart(Box<Chart>),
}
