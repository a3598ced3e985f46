//! Records summed by all that a report can tell apart, so that each sum is priced once.

use std::ops::Index;

use foldhash::HashMap;
use rust_decimal::Decimal;

use super::costs::{Costs, Pricer};
use super::shares::{Offsets, Share};
use super::tariffs::PriceKey;
use super::{Audit, Cause, Finding};
use crate::logs::{Counts, Mark, Marks, Record};
use crate::pricing::Surcharged;
use crate::units::{Currency, Day, Money};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CellKey {
    pub labels: u32,
    /// In the user's zone.
    pub day: Option<Day>,
    pub utc_day: Option<Day>,
    pub price: PriceKey,
    pub marks: Marks,
    pub cause: Option<Cause>,
    /// Present where the records' own charges are the cost.
    pub charged_in: Option<Currency>,
    /// Those records also say what caching saved.
    pub states_saving: bool,
}

/// The sums that few cells have.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rare {
    pub token_hours: Decimal,
    pub surcharged: Surcharged,
    /// As the records state them.
    pub billed: Money,
    pub billed_saving: Money,
}

/// It is kept small, since a log of very many names has nearly as many cells as requests.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sums {
    pub requests: u64,
    pub records: u64,
    pub counts: Counts,
    lost_write: u64,
    lost_write_long: u64,
    lost_uncached: u64,
    rare: Option<Box<Rare>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Cell {
    pub key: CellKey,
    pub sums: Sums,
    /// `None` if it is unpriced.
    pub costs: Option<Costs>,
}

impl Sums {
    pub(super) fn of(record: &Record, lost: u64) -> Self {
        let mut sums = Self::default();
        sums.add(record, lost);
        sums
    }

    fn add(&mut self, record: &Record, lost: u64) {
        let counts = record.counts;
        self.requests += u64::from(record.requests);
        self.records += 1;
        self.counts += counts;
        // What is lost lies at the front of the prompt, and so does the longer TTL.
        let write = lost.min(counts.write);
        self.lost_write = self.lost_write.saturating_add(write);
        self.lost_write_long = self
            .lost_write_long
            .saturating_add(counts.write_long.min(write));
        self.lost_uncached = self
            .lost_uncached
            .saturating_add((lost - write).min(counts.uncached));
        if let Some((amount, _)) = own_charge(record) {
            self.rare.get_or_insert_default().billed += Money(amount);
        }
        if let Some(extra) = &record.extra {
            let rare = self.rare.get_or_insert_default();
            rare.token_hours = rare.token_hours.saturating_add(extra.token_hours);
            rare.surcharged += extra.surcharged;
            rare.billed_saving += Money(extra.billed_saving.unwrap_or_default());
        }
    }

    /// The part of its counts that missed.
    pub fn lost(&self) -> Counts {
        Counts {
            write: self.lost_write,
            write_long: self.lost_write_long,
            uncached: self.lost_uncached,
            ..Counts::default()
        }
    }

    pub(super) fn rare(&self) -> Rare {
        self.rare.as_deref().copied().unwrap_or_default()
    }
}

fn own_charge(record: &Record) -> Option<(Decimal, Currency)> {
    record
        .marks
        .contains(Mark::OwnCharge)
        .then(|| record.billed())?
}

/// The cells of each share, numbered as one list. Joining them would take their memory twice.
#[derive(Debug, Default)]
pub(crate) struct Cells(pub(super) Vec<Vec<Cell>>);

impl Cells {
    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Cell> {
        self.0.iter().flatten()
    }
}

impl Index<usize> for Cells {
    type Output = Cell;

    fn index(&self, mut number: usize) -> &Cell {
        let mut share = 0;
        while number >= self.0[share].len() {
            number -= self.0[share].len();
            share += 1;
        }
        &self.0[share][number]
    }
}

impl Audit<'_> {
    pub(super) fn key_of(&self, position: usize) -> &CellKey {
        &self.cells[self.cell_of[position] as usize].key
    }

    /// One record as a cell of its own.
    pub(super) fn cell_for(&self, position: usize, pricer: &mut Pricer) -> Cell {
        let key = *self.key_of(position);
        let sums = Sums::of(&self.log.records[position], self.findings[position].lost);
        Cell {
            key,
            costs: pricer.costs(&key, &sums),
            sums,
        }
    }

    /// A share's cells, and which of them each of its records is in. `findings` are those of its records.
    pub(super) fn sum_cells(
        &self,
        share: &Share,
        findings: &[Finding],
        offsets: &Offsets,
    ) -> (Vec<Cell>, Vec<u32>) {
        let mut cells: Vec<Cell> = Vec::new();
        let mut pricer = Pricer::new(self);
        let mut price = |cells: &mut [Cell]| {
            for cell in cells {
                cell.costs = pricer.costs(&cell.key, &cell.sums);
            }
        };
        // Records come by time, so only the cells of the current day are still open.
        let mut open: HashMap<CellKey, u32> = HashMap::default();
        let mut open_day = None;
        let mut first_open = 0;
        let mut last_of_labels = vec![0; self.log.labels.len()];
        let cell_of = |(&position, finding): (&u32, &Finding)| {
            let record = &self.log.records[position as usize];
            let day = record.at().map(Day::at);
            if day != open_day {
                price(&mut cells[first_open..]);
                open.clear();
                open_day = day;
                first_open = cells.len();
            }
            let charged_in = own_charge(record).map(|(_, currency)| currency);
            let offset = record.at().map_or(0.0, |at| offsets.at(at));
            let mut marks = record.marks;
            marks.set(
                Mark::SpansMidnight,
                record.span() > 0.0
                    && record.day(offset) != record.day(offset + record.span() - 1.0),
            );
            let key = CellKey {
                labels: record.labels,
                day: record.day(offset),
                utc_day: record.day(0.0),
                charged_in,
                states_saving: charged_in.is_some()
                    && record
                        .extra
                        .as_ref()
                        .is_some_and(|extra| extra.billed_saving.is_some()),
                price: self.tariffs.price_key(record),
                marks,
                cause: finding.cause,
            };
            let last = &mut last_of_labels[record.labels as usize];
            if (*last as usize) < first_open
                || cells.get(*last as usize).is_none_or(|cell| cell.key != key)
            {
                *last = *open.entry(key).or_insert_with(|| {
                    cells.push(Cell {
                        key,
                        sums: Sums::default(),
                        costs: None,
                    });
                    cells.len() as u32 - 1
                });
            }
            cells[*last as usize].sums.add(record, finding.lost);
            *last
        };
        let cell_of = share.positions.iter().zip(findings).map(cell_of).collect();
        price(&mut cells[first_open..]);
        (cells, cell_of)
    }
}
