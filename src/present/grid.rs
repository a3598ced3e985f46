//! A table whose cells keep their values, so that a screen can round what a spreadsheet gets exactly.

use super::figures::{
    UNKNOWN, amounts, count, estimate, money, percent, price, signed, signed_share,
};
use crate::audit::Amounts;
use crate::units::{Currency, Money};

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Text(String),
    /// A sentence, which may wrap.
    Words(String),
    Count(u64),
    Number(f64),
    /// Measured, and shown to the cent.
    Money(Money, Currency),
    /// Forecast, and shown to three or four digits.
    Estimate(Money, Currency),
    /// By how much a forecast moved, with its sign.
    EstimatedDifference(Money, Currency),
    /// A unit price, with all its digits.
    Price(Money, Currency),
    /// Shown with its sign.
    Difference(Money, Currency),
    Amounts(Amounts),
    Share(f64),
    /// A share by which something grew or shrank.
    Change(f64),
    Unknown,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn share(share: Option<f64>) -> Self {
        share.map_or(Self::Unknown, Self::Share)
    }

    pub(super) fn change(from: Money, to: Money) -> Self {
        (to - from)
            .share_of(from)
            .map_or(Self::Unknown, Self::Change)
    }

    pub fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) | Self::Words(ref text) => text.clone(),
            Self::Count(value) => count(value as f64),
            Self::Number(value) => count(value),
            Self::Money(amount, currency) => money(amount, currency),
            Self::Estimate(amount, currency) => estimate(amount, currency),
            Self::EstimatedDifference(amount, currency) => {
                signed(amount, estimate(amount, currency))
            }
            Self::Price(amount, currency) => price(amount, currency),
            Self::Difference(amount, currency) => signed(amount, money(amount, currency)),
            Self::Amounts(ref all) => amounts(all),
            Self::Share(share) => percent(share),
            Self::Change(share) => signed_share(share),
            Self::Unknown => UNKNOWN.into(),
        }
    }

    /// Where it is not text, the number by which it sorts.
    pub fn magnitude(&self) -> Option<f64> {
        Some(match self {
            Self::Text(_) | Self::Words(_) => return None,
            Self::Count(value) => *value as f64,
            Self::Number(value) | Self::Share(value) | Self::Change(value) => *value,
            Self::Money(amount, _)
            | Self::Estimate(amount, _)
            | Self::EstimatedDifference(amount, _)
            | Self::Price(amount, _)
            | Self::Difference(amount, _) => amount.approximate(),
            Self::Amounts(all) => all
                .0
                .values()
                .next()
                .map_or(f64::MIN, |amount| amount.approximate()),
            Self::Unknown => f64::MIN,
        })
    }

    fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Words(_))
    }
}

/// The first column names each row.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Grid {
    pub title: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub highlighted: Option<usize>,
    /// Its last row sums those that are not listed, and stays last in any order.
    pub ends_in_rest: bool,
    /// Footnotes, which go wherever the table goes.
    pub notes: Vec<String>,
}

impl Grid {
    pub fn new(title: &str, headers: &[&str], rows: Vec<Vec<Cell>>) -> Self {
        let headers = headers.iter().map(|&header| header.into()).collect();
        Self {
            title: title.into(),
            headers,
            rows,
            ..Self::default()
        }
    }

    #[must_use]
    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Such a column is set flush left, and any other flush right.
    pub fn is_text_column(&self, column: usize) -> bool {
        let cells = || {
            self.rows
                .iter()
                .map(|row| &row[column])
                .filter(|cell| **cell != Cell::Unknown)
        };
        column == 0 || (cells().next().is_some() && cells().all(Cell::is_text))
    }

    pub fn ends_in_words(&self) -> bool {
        self.rows
            .iter()
            .any(|row| matches!(row.last(), Some(Cell::Words(_))))
    }

    pub fn shown_rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.rows
            .iter()
            .map(|row| row.iter().map(Cell::shown).collect())
    }

    /// A column of forecasts that are all zero, or of unknowns, tells a reader nothing.
    #[must_use]
    pub(super) fn without_empty_columns(mut self) -> Self {
        let is_empty = |cell: &Cell| match cell {
            Cell::Estimate(amount, _) => *amount == Money::ZERO,
            Cell::Unknown => true,
            _ => false,
        };
        for column in (2..self.headers.len()).rev() {
            if self.rows.iter().all(|row| is_empty(&row[column])) {
                self.headers.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }
}
