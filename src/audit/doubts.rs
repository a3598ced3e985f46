//! What the totals leave out or may have wrong. Every face shows these beside its headline.

use std::collections::{BTreeMap, BTreeSet};

use borsh::{BorshDeserialize, BorshSerialize};
use rust_decimal::Decimal;
use serde::Serialize;

use crate::units::significant;

use super::{Amounts, Audit, Filter, Reconciliation};
use crate::logs::{Mark, Role};

/// The marks that put a total in doubt, gravest first.
pub(super) const DOUBTFUL: [Mark; 17] = [
    Mark::UnusedCacheCount,
    Mark::ShortOfTotal,
    Mark::InputUnclear,
    Mark::SumRepeated,
    Mark::Trace,
    Mark::Unauditable,
    Mark::Unpriced,
    Mark::OwnCharge,
    Mark::LowerBound,
    Mark::TierUnlisted,
    Mark::LengthUnknown,
    Mark::PeakUnsure,
    Mark::PeakEstimated,
    Mark::FeeUnlisted,
    Mark::SpansMidnight,
    Mark::OutputPartial,
    Mark::Undated,
];
/// A recorded cost that is closer to ours than this differs by rounding, not by a misreading.
const CLOSE_ENOUGH: f64 = 0.01;

#[derive(Debug, Clone, PartialEq, Serialize, BorshSerialize, BorshDeserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Doubt {
    /// Lines that were skipped, and files that were not read to their end.
    Unread { lines: u64, files: Vec<String> },
    /// `fields` names those behind the mark, where some field is.
    Marked {
        mark: Mark,
        records: u64,
        fields: Vec<String>,
    },
    /// Most of the costs that the records state are not ours.
    CostsDisagree {
        fields: Vec<String>,
        differing: u64,
        compared: u64,
        billed: Amounts,
        ours: Amounts,
        /// What nearly all of them are, as a multiple of ours.
        #[serde(serialize_with = "crate::units::amount::optional")]
        multiple: Option<Decimal>,
        /// Ours are not at list prices, of which a gateway may know nothing.
        own_prices: bool,
    },
}

fn steady_multiple(records: &Reconciliation) -> Option<Decimal> {
    /// Fewer records could agree by chance, and a small one is rounded too coarsely to tell.
    const LEAST_RECORDS: usize = 3;
    const STEADY_SHARE: f64 = 0.9;
    let mut ratios: Vec<f64> = records
        .multiples
        .iter()
        .copied()
        .filter(|multiple| multiple.is_finite())
        .collect();
    ratios.sort_unstable_by(f64::total_cmp);
    let median = *ratios
        .get(ratios.len() / 2)
        .filter(|&&median| (0.001..=100.0).contains(&median))?;
    let near = ratios
        .iter()
        .filter(|&&ratio| (ratio / median - 1.0).abs() <= CLOSE_ENOUGH)
        .count();
    (near >= LEAST_RECORDS && near as f64 >= STEADY_SHARE * records.compared() as f64)
        .then(|| significant(median, 3))
}

impl Doubt {
    /// The totals may be wrong, and not only incomplete in a known way.
    pub fn is_grave(&self) -> bool {
        match self {
            Self::Marked { mark, .. } => matches!(
                mark,
                Mark::UnusedCacheCount
                    | Mark::ShortOfTotal
                    | Mark::InputUnclear
                    | Mark::SumRepeated
            ),
            Self::Unread { .. } | Self::CostsDisagree { .. } => true,
        }
    }
}

impl Audit<'_> {
    /// How many records have each of these marks.
    pub(super) fn marked(&self, filter: &Filter, marks: &[Mark]) -> BTreeMap<Mark, u64> {
        let wanted: crate::logs::Marks = marks.iter().copied().collect();
        let mut counts = BTreeMap::new();
        for cell in self
            .cells(filter)
            .take_while(|_| self.marks.intersects(wanted))
        {
            // What is said of sums does not hold for a rollup's.
            let own = if cell.key.marks.contains(Mark::Rollup) {
                cell.key.marks & !Mark::Aggregate
            } else {
                cell.key.marks
            };
            for mark in own & wanted {
                *counts.entry(mark).or_default() += cell.sums.records;
            }
        }
        counts
    }

    pub(super) fn unread(&self) -> Option<Doubt> {
        let sources = self.log.sources.iter();
        let files: Vec<String> = sources
            .filter(|source| source.is_unread())
            .map(|source| source.path.clone())
            .collect();
        let lines = self.log.skipped();
        (lines > 0 || !files.is_empty()).then_some(Doubt::Unread { lines, files })
    }

    pub(super) fn fields_behind(&self, mark: Mark) -> Vec<String> {
        let doubted = self
            .log
            .sources
            .iter()
            .flat_map(|source| &source.doubted_fields);
        let fields: BTreeSet<&String> = doubted
            .filter(|(earned, _)| *earned == mark)
            .map(|(_, field)| field)
            .collect();
        fields.into_iter().cloned().collect()
    }

    fn disagreement(&self, filter: &Filter, records: &Reconciliation) -> Option<Doubt> {
        let compared = records.compared();
        let is_far = |multiple: &&f64| (*multiple - 1.0).abs() > CLOSE_ENOUGH;
        let differing = records.multiples.iter().filter(is_far).count() as u64;
        let logs = self
            .log
            .sources
            .iter()
            .filter(|source| source.role == Role::Usage);
        let fields: BTreeSet<&String> = logs
            .map(|source| &source.cost_field)
            .filter(|field| !field.is_empty())
            .collect();
        (2 * differing > compared).then(|| Doubt::CostsDisagree {
            fields: fields.into_iter().cloned().collect(),
            differing,
            compared,
            billed: records.billed.clone(),
            ours: records.ours.clone(),
            multiple: steady_multiple(records),
            own_prices: self.has_own_prices(filter),
        })
    }

    /// `records` is their reconciliation, if it has been made already.
    pub fn doubts(&self, filter: &Filter, records: Option<&Reconciliation>) -> Vec<Doubt> {
        let counts = self.marked(filter, &DOUBTFUL);
        // Where a record's own charge is the cost, it is no matter that list prices differ.
        let disagreement = match records.filter(|_| !counts.contains_key(&Mark::OwnCharge)) {
            Some(records) => self.disagreement(filter, records),
            None => self.disagreement(
                filter,
                &self.reconcile_records(
                    filter,
                    |record| !record.marks.contains(Mark::OwnCharge),
                    0,
                ),
            ),
        };
        let marked = |mark| {
            Some(Doubt::Marked {
                mark,
                records: *counts.get(&mark)?,
                fields: self.fields_behind(mark),
            })
        };
        self.unread()
            .into_iter()
            .chain(disagreement)
            .chain(DOUBTFUL.into_iter().filter_map(marked))
            .collect()
    }
}

impl super::AuditReport {
    /// What the records' own costs steadily are, as a multiple of list prices.
    pub fn billed_multiple(&self) -> Option<Decimal> {
        self.doubts.iter().find_map(|doubt| match doubt {
            Doubt::CostsDisagree {
                multiple,
                own_prices: false,
                ..
            } => *multiple,
            _ => None,
        })
    }
}
