//! Records summed by all that a report can tell apart, so that each sum is priced once.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use rust_decimal::Decimal;

use super::tariffs::PriceKey;
use super::{Audit, Cause, Zone};
use crate::logs::{Counts, Marks, Record};
use crate::units::{Currency, Day, Money};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CellKey {
    pub labels: u32,
    /// In the user's zone.
    pub day: Option<Day>,
    pub utc_day: Option<Day>,
    pub price: PriceKey,
    pub marks: Marks,
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sums {
    pub requests: u64,
    pub records: u64,
    pub counts: Counts,
    /// The part of `counts` that missed.
    pub lost: Counts,
    pub token_hours: Decimal,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Costs {
    pub currency: Currency,
    pub actual: Money,
    pub input_side: Money,
    pub without_cache: Money,
    /// What the lost tokens cost over reading them.
    pub misses: Money,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub key: CellKey,
    pub sums: Sums,
    /// `None` if it is unpriced.
    pub costs: Option<Costs>,
}

impl Sums {
    fn add(&mut self, record: &Record, lost: u64) {
        self.requests += u64::from(record.requests);
        self.records += 1;
        self.counts += record.counts;
        if lost > 0 {
            let Counts { write: written, write_long, uncached, .. } = record.counts;
            let write = lost.min(written);
            // What is lost lies at the front of the prompt, and so does the longer TTL.
            self.lost += Counts {
                write,
                write_long: write_long.min(write),
                uncached: (lost - write).min(uncached),
                ..Counts::default()
            };
        }
        if let Some(extra) = &record.extra {
            self.token_hours = self.token_hours.saturating_add(extra.token_hours);
        }
    }
}

impl Audit<'_> {
    fn costs(&self, CellKey { labels, price, marks, .. }: CellKey, sums: &Sums) -> Option<Costs> {
        let tariff = self.tariffs.of(labels)?;
        let bill = tariff.bill(price, marks, sums.counts, sums.token_hours);
        Some(Costs {
            currency: tariff.offer.currency,
            actual: bill.total(),
            input_side: bill.input_side(),
            without_cache: tariff.bill_without_cache(price, marks, sums.counts).total(),
            misses: if sums.lost == Counts::default() {
                Money::ZERO
            } else {
                tariff.premium(price, marks, sums.lost)
            },
        })
    }

    /// One record as a cell of its own.
    pub(super) fn cell_for(&self, position: usize) -> Cell {
        let (key, mut sums) = (self.cells[self.cell_of[position] as usize].key, Sums::default());
        sums.add(&self.log.records[position], self.findings[position].lost);
        Cell { key, sums, costs: self.costs(key, &sums) }
    }

    /// The cells, and which one each record is in.
    pub(super) fn sum_cells(&self, zone: Zone) -> (Vec<Cell>, Vec<u32>) {
        let mut cells: IndexMap<CellKey, Sums, FixedState> = IndexMap::default();
        // Zones change their offset only on the quarter hour.
        let (mut quarter, mut offset, mut last) = (i64::MIN, 0.0, 0);
        let cell_of = |(record, finding): (&Record, &super::Finding)| {
            if let Some(at) = record.at().filter(|at| (at / 900.0) as i64 != quarter) {
                (quarter, offset) = ((at / 900.0) as i64, f64::from(zone(at)));
            }
            let key = CellKey {
                labels: record.labels,
                day: record.at().map(|at| Day::at(at + offset)),
                utc_day: record.at().map(Day::at),
                price: self.tariffs.price_key(record),
                marks: record.marks,
                cause: finding.cause,
            };
            if cells.get_index(last).is_none_or(|(held, _)| *held != key) {
                let entry = cells.entry(key);
                last = entry.index();
                entry.or_default();
            }
            cells[last].add(record, finding.lost);
            last as u32
        };
        let cell_of = self.log.records.iter().zip(&self.findings).map(cell_of).collect();
        (
            cells.into_iter().map(|(key, sums)| Cell { key, sums, costs: self.costs(key, &sums) }).collect(),
            cell_of,
        )
    }
}
