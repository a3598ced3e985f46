//! What a log's requests cost, how often they hit, and why they missed.

mod causes;
mod cells;
mod changes;
mod costs;
mod course;
mod doubts;
mod filter;
mod finding;
mod first_request;
mod gaps;
mod gate;
mod groups;
mod guarantee;
mod incidents;
mod levels;
mod periods;
mod reach;
mod reconcile;
mod report;
mod requests;
mod rolled;
mod separators;
mod settle;
mod shares;
mod shifts;
pub(crate) mod strands;
mod suspects;
pub(crate) mod tariffs;
mod totals;

pub use changes::{Change, ChangeError, Culprit, Factor, Span};
pub use course::{Course, Layer};
pub use doubts::Doubt;
pub use filter::{Dimension, Filter};
pub use finding::{Cause, Evidence, Finding};
pub use first_request::RequestShape;
pub use gaps::{GAP_BANDS, GapBand};
pub use gate::{Gate, GateFailure};
pub use groups::Group;
pub use guarantee::{Guarantee, GuaranteeDay, Measure, Unmeasured};
pub use incidents::{Incident, Symptom, Typical};
pub use reconcile::{Compared, Reconciliation};
pub use report::{AuditReport, BillSource, CauseTotal, Outcome, PricedAs};
pub use requests::{RequestRow, Timeline};
pub use separators::Separator;
pub use tariffs::{SettingError, Settings};
pub use totals::{Amounts, Totals};

use crate::cores;
use crate::logs::{Log, Marks, Name, Record};
use crate::pricing::{Api, Table};
use crate::units::Day;
use cells::{Cell, Cells};
use shares::{Offsets, Share};
use tariffs::Tariffs;

/// Seconds east of UTC at a Unix time.
pub type Zone<'a> = &'a dyn Fn(f64) -> i32;

#[derive(Debug)]
pub struct Audit<'a> {
    pub log: Log,
    pub table: &'a Table,
    pub(crate) tariffs: Tariffs<'a>,
    multiplier: Option<rust_decimal::Decimal>,
    settled: Vec<settle::AsLogged>,
    /// Positions of the records by time. Undated ones come last, in the order of their files.
    order: Vec<u32>,
    /// Every mark that some record has.
    marks: Marks,
    /// Labels that would tell applications apart if they had fewer values.
    scattered: Vec<Dimension>,
    /// Projects and models whose tenants have one prefix between them.
    shared_by_tenants: foldhash::HashSet<(Name, Name)>,
    /// For each record.
    findings: Vec<Finding>,
    pub(crate) cells: Cells,
    /// For each record.
    pub(crate) cell_of: Vec<u32>,
}

/// What became of one share. `findings` and `cell_of` follow the order of its records.
struct Judged {
    findings: Vec<Finding>,
    cells: Vec<Cell>,
    cell_of: Vec<u32>,
}

impl<'a> Audit<'a> {
    /// Days are cut in `zone`.
    pub fn new(mut log: Log, table: &'a Table, settings: &Settings, zone: Zone) -> Self {
        let tariffs = Tariffs::new(&log, table, settings);
        let settled = settle::settle(&mut log, &tariffs, settings.has_local_times.then_some(zone));
        let dated = shares::by_time(&log);
        let offsets = Offsets::of(zone, &dated);
        let (shares, order) = cores::both(
            || Share::split(&log, &dated),
            || dated.iter().map(|dated| dated.position).collect(),
        );
        drop(dated);
        let mut audit = Self {
            log,
            table,
            tariffs,
            multiplier: settings.multiplier,
            settled,
            order,
            marks: Marks::empty(),
            scattered: Vec::new(),
            shared_by_tenants: foldhash::HashSet::default(),
            findings: Vec::new(),
            cells: Cells::default(),
            cell_of: Vec::new(),
        };
        audit.shared_by_tenants = cores::each(shares.iter().collect(), |share| {
            audit.find_shared_by_tenants(share)
        })
        .into_iter()
        .flatten()
        .collect();
        audit.judge(&shares, &offsets);
        audit.scattered = audit.find_scattered();
        audit
    }

    /// Gives every record its finding and its cell.
    fn judge(&mut self, shares: &[Share], offsets: &Offsets) {
        let judged = cores::each(shares.iter().collect(), |share| {
            let findings = self.find_causes(share);
            let (cells, cell_of) = self.sum_cells(share, &findings, offsets);
            Judged {
                findings,
                cells,
                cell_of,
            }
        });
        // For each record: its share, and its place there.
        let mut places = vec![(0_u32, 0_u32); self.order.len()];
        for (number, share) in (0..).zip(shares) {
            for (place, &position) in (0..).zip(&share.positions) {
                places[position as usize] = (number, place);
            }
        }
        let first_cells: Vec<usize> = (0..judged.len())
            .map(|share| {
                judged[..share]
                    .iter()
                    .map(|earlier| earlier.cells.len())
                    .sum()
            })
            .collect();
        let place_of = |position: usize| (places[position].0 as usize, places[position].1 as usize);
        self.findings = cores::list(places.len(), |position| {
            let (share, place) = place_of(position);
            judged[share].findings[place]
        });
        self.cell_of = cores::list(places.len(), |position| {
            let (share, place) = place_of(position);
            first_cells[share] as u32 + judged[share].cell_of[place]
        });
        self.cells = Cells(judged.into_iter().map(|share| share.cells).collect());
        self.marks = self.cells.iter().map(|cell| cell.key.marks).collect();
    }

    /// The log as it was read, to audit under other settings.
    pub fn into_log(mut self) -> Log {
        settle::unsettle(&mut self.log, &self.settled);
        self.log
    }

    /// The filter as a test of a record's position.
    fn passing_records<'s>(&'s self, filter: &Filter) -> impl Fn(usize) -> bool + use<'s, 'a> {
        let passes: Option<Vec<bool>> = (*filter != Filter::default())
            .then(|| self.cells.iter().map(self.passing(filter)).collect());
        move |position| {
            passes
                .as_ref()
                .is_none_or(|passes| passes[self.cell_of[position] as usize])
        }
    }

    /// The stretch of the order that holds the filter's days, in whatever zone they are cut.
    fn order_around(&self, filter: &Filter) -> &[u32] {
        let first_from = |day: Day| {
            let is_earlier = |&position: &u32| {
                self.log.records[position as usize]
                    .at()
                    .is_some_and(|at| at < day.start())
            };
            self.order.partition_point(is_earlier)
        };
        let start = filter.since.map_or(0, |since| first_from(since.plus(-1)));
        let end = filter
            .until
            .map_or(self.order.len(), |until| first_from(until.plus(2)));
        &self.order[start.min(end)..end]
    }

    /// The records that pass, by time, each with its position.
    pub fn records<'s>(
        &'s self,
        filter: &Filter,
    ) -> impl Iterator<Item = (usize, &'s Record)> + use<'s, 'a> {
        let passes = self.passing_records(filter);
        let positions = self
            .order_around(filter)
            .iter()
            .map(|&position| position as usize);
        positions
            .filter(move |&position| passes(position))
            .map(|position| (position, &self.log.records[position]))
    }

    /// The same in the order in which they are held, which is quicker.
    fn unordered_records<'s>(
        &'s self,
        filter: &Filter,
    ) -> impl Iterator<Item = (usize, &'s Record)> + use<'s, 'a> {
        let passes = self.passing_records(filter);
        self.log
            .records
            .iter()
            .enumerate()
            .filter(move |&(position, _)| passes(position))
    }

    pub fn api_of(&self, record: &Record) -> Option<Api> {
        self.tariffs
            .of(record.labels)
            .map(|tariff| tariff.offer.rules.api)
    }

    pub fn finding(&self, position: usize) -> &Finding {
        &self.findings[position]
    }
}
