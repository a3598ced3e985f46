//! What a record means once its model is known: a reader sees only the fields.

use foldhash::{HashMap, HashSet};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Zone;
use super::tariffs::{Tariff, Tariffs};
use crate::cores;
use crate::logs::{Counts, Log, Mark, Marks, Record};
use crate::pricing::{Api, Expiry};
use crate::units::{DAY, HOUR};

/// Every time zone's midnight falls on a quarter of an hour.
const QUARTER_HOUR: f64 = 900.0;

/// What was logged of a record that its model's rules have changed. Under another model it may mean something else.
#[derive(Debug)]
pub(super) struct AsLogged {
    position: usize,
    at: Option<f64>,
    counts: Counts,
    marks: Marks,
    uncounted: u64,
}

impl AsLogged {
    fn of(position: usize, record: &Record) -> Self {
        Self {
            position,
            at: record.at(),
            counts: record.counts,
            marks: record.marks,
            uncounted: record.extra.as_ref().map_or(0, |extra| extra.uncounted),
        }
    }
}

/// Makes a log ready to be settled under other settings.
pub(super) fn unsettle(log: &mut Log, changed: &[AsLogged]) {
    for logged in changed.iter().rev() {
        let record = &mut log.records[logged.position];
        logged.at.inspect(|&at| record.move_to(at));
        record.counts = logged.counts;
        record.marks = logged.marks;
        if let Some(extra) = &mut record.extra {
            extra.uncounted = logged.uncounted;
        }
    }
}

/// `zone` is that of the times that name none, unless it is UTC.
pub(super) fn settle(log: &mut Log, tariffs: &Tariffs, zone: Option<Zone>) -> Vec<AsLogged> {
    let mut changed = mark_oversized_rows(log, tariffs);
    mark_tables_of_days(log);
    if log
        .records
        .iter()
        .any(|record| record.marks.contains(Mark::Aggregate))
    {
        mark_daily_rows(log);
        mark_repeated_sums(log);
    }
    if let Some(zone) = zone {
        changed.extend(move_to_zone(log, zone));
    }
    // Whatever model answers Claude Code, it is through Anthropic's API.
    let transcripts: HashSet<u32> = log
        .sources
        .iter()
        .filter(|source| source.formats.iter().any(|name| name == "Claude Code"))
        .map(|source| source.number)
        .collect();
    let tables: HashSet<u32> = table_sources(log).collect();
    let has_other_names: Vec<bool> = (0..log.labels.len() as u32)
        .map(|labels| {
            tariffs
                .of(labels)
                .is_some_and(|tariff| has_no_such_names(&tariff.offer.model.id))
        })
        .collect();
    let settle_record = |position: usize, record: &mut Record, changed: &mut Vec<AsLogged>| {
        let tariff = tariffs.of(record.labels);
        record.marks.remove(Mark::InputUnclear);
        if let Some(tariff) = tariff {
            let logged = AsLogged::of(position, record);
            take_hidden_thinking(record, tariff);
            recover_writes(record, tariff, tariffs);
            if (logged.counts, logged.marks) != (record.counts, record.marks) {
                changed.push(logged);
            }
            let is_unclear = record.marks.contains(Mark::ExclusiveByName)
                && if tables.contains(&record.source) {
                    !matches!(tariff.offer.rules.api, Api::Anthropic | Api::Bedrock)
                } else {
                    has_other_names[record.labels as usize] && !transcripts.contains(&record.source)
                };
            record.marks.set(Mark::InputUnclear, is_unclear);
        }
        mark(record, tariff, tariffs);
    };
    let length = cores::piece_length(log.records.len());
    let pieces = cores::each(
        log.records.chunks_mut(length).enumerate().collect(),
        |(piece, records)| {
            let mut changed = Vec::new();
            for (position, record) in (piece * length..).zip(records) {
                settle_record(position, record, &mut changed);
            }
            changed
        },
    );
    changed.extend(pieces.into_iter().flatten());
    changed
}

fn move_to_zone(log: &mut Log, zone: Zone) -> Vec<AsLogged> {
    let mut changed = Vec::new();
    for (position, record) in log.records.iter_mut().enumerate() {
        if let Some(at) = record.at().filter(|_| has_clock_but_no_zone(record)) {
            changed.push(AsLogged::of(position, record));
            record.move_to(at - f64::from(zone(at - f64::from(zone(at)))));
            record.marks.remove(Mark::ZoneAssumed);
        }
    }
    changed
}

fn has_clock_but_no_zone(record: &Record) -> bool {
    record.marks.contains(Mark::ZoneAssumed) && !record.marks.contains(Mark::WholeDay)
}

/// Other vendors offer Anthropic's API too. For these, a gateway or an SDK chose the names, and may mean either.
fn has_no_such_names(model: &str) -> bool {
    model.contains("gpt") || model.contains("gemini")
}

/// A row with more input than a request can hold is a sum, and so are the rows like it in its file.
fn mark_oversized_rows(log: &mut Log, tariffs: &Tariffs) -> Vec<AsLogged> {
    let is_oversized = |record: &Record| {
        record.is_request()
            && !record.marks.contains(Mark::SureId)
            && tariffs
                .of(record.labels)
                .is_some_and(|tariff| record.counts.input() > tariff.largest_request)
    };
    let files_of_sums: HashSet<u32> = log
        .records
        .iter()
        .filter(|record| is_oversized(record))
        .map(|record| record.source)
        .collect();
    if files_of_sums.is_empty() {
        return Vec::new();
    }
    let is_sum = |(_, record): &(usize, &Record)| {
        let is_like_one =
            || record.at().is_none_or(|at| at % HOUR == 0.0) && log.id(record).is_empty();
        files_of_sums.contains(&record.source) && (is_oversized(record) || is_like_one())
    };
    let sums: Vec<AsLogged> = log
        .records
        .iter()
        .enumerate()
        .filter(is_sum)
        .map(|(position, record)| AsLogged::of(position, record))
        .collect();
    for sum in &sums {
        log.records[sum.position].marks |= Mark::Aggregate;
    }
    sums
}

fn table_sources(log: &Log) -> impl Iterator<Item = u32> {
    log.sources
        .iter()
        .filter(|source| !source.headers.is_empty())
        .map(|source| source.number)
}

/// SQL's `date_trunc` writes a day as its midnight. Several rows that are all so, with no ids, are sums.
fn mark_tables_of_days(log: &mut Log) {
    let mut rows: HashMap<u32, u64> = table_sources(log).map(|source| (source, 0)).collect();
    for record in &log.records {
        if rows.is_empty() {
            return;
        } else if record.marks.contains(Mark::AtMidnight) && log.id(record).is_empty() {
            rows.entry(record.source).and_modify(|rows| *rows += 1);
        } else {
            rows.remove(&record.source);
        }
    }
    for record in log
        .records
        .iter_mut()
        .filter(|record| rows.get(&record.source).is_some_and(|&rows| rows > 1))
    {
        record.marks |= Mark::Aggregate;
    }
}

/// Two accounts look the same as one that was exported twice, so both count, and the audit says so.
fn mark_repeated_sums(log: &mut Log) {
    let mut first_files = HashMap::default();
    for position in 0..log.records.len() {
        let record = &log.records[position];
        if record.marks.contains(Mark::Aggregate) && record.span() > 0.0 {
            let file = log.file_of(record);
            let period = (record.labels, record.at().map(f64::to_bits));
            let first = *first_files.entry(period).or_insert(file);
            log.records[position]
                .marks
                .set(Mark::SumRepeated, first != file);
        }
    }
}

/// Sums that state no span are daily if all those of their file start at one midnight or another.
fn mark_daily_rows(log: &mut Log) {
    let lacks_span = |record: &Record| {
        let states_span = record
            .extra
            .as_ref()
            .is_some_and(|extra| extra.span.is_some());
        record.marks.contains(Mark::Aggregate)
            && !record.marks.contains(Mark::WholeDay)
            && !states_span
    };
    let mut starts: HashMap<u32, Vec<f64>> = HashMap::default();
    for record in log.records.iter().filter(|record| lacks_span(record)) {
        starts.entry(record.source).or_default().extend(record.at());
    }
    starts.retain(|_, starts| {
        let Some(&first) = starts.first() else {
            return false;
        };
        let has_two_days = starts.iter().any(|at| (at - first).abs() >= DAY);
        let are_days_apart = starts.iter().all(|at| (at - first) % DAY == 0.0);
        are_days_apart && (first % DAY == 0.0 || (has_two_days && first % QUARTER_HOUR == 0.0))
    });
    for record in log
        .records
        .iter_mut()
        .filter(|record| lacks_span(record) && starts.contains_key(&record.source))
    {
        record.marks |= Mark::WholeDay;
    }
}

/// Through OpenAI's API, Gemini shows its thinking only in the total.
fn take_hidden_thinking(record: &mut Record, tariff: &Tariff) {
    if let (Api::Gemini, true, Some(extra)) = (
        tariff.offer.rules.api,
        record.marks.contains(Mark::ShortOfTotal),
        &mut record.extra,
    ) {
        // A gap that an unread cache count explains is no thinking.
        if !record.marks.contains(Mark::UnusedCacheCount) {
            record.counts.output += std::mem::take(&mut extra.uncounted);
            record.marks.remove(Mark::ShortOfTotal);
        }
    }
}

/// OpenRouter counts no writes, but its saving is the reads' discount less the writes' premium.
fn recover_writes(record: &mut Record, tariff: &Tariff, tariffs: &Tariffs) {
    let Some(saving) = record.extra.as_ref().and_then(|extra| extra.billed_saving) else {
        return;
    };
    if record.marks.contains(Mark::HasWriteField) || !tariff.offer.rules.reports_writes {
        return;
    }
    let row = tariff.rates(tariffs.price_key(record)).row;
    let counts = &mut record.counts;
    let sold = tariff
        .offer
        .rules
        .caches
        .iter()
        .filter_map(|rule| row.caches.get(&rule.id));
    for (is_long, price) in [false, true].into_iter().zip(sold) {
        let premium_paid = Decimal::from(counts.read) * (row.input - price.read)
            - saving * Decimal::from(1_000_000);
        let written = premium_paid
            .checked_div(price.write - row.input)
            .and_then(|written| written.round().max(Decimal::ZERO).to_u64());
        // The saving is cut off at a millionth, which can be worth a few tokens.
        let slack = 10 + counts.uncached / 1000;
        if let Some(written) = written.filter(|&written| written <= counts.uncached + slack) {
            counts.write = written.min(counts.uncached);
            counts.write_long = if is_long { counts.write } else { 0 };
            counts.uncached -= counts.write;
            record.marks |= Mark::HasWriteField;
            record.marks.set(Mark::HasTtlSplit, is_long);
            return;
        }
    }
}

/// Whether writes cost extra that the record does not count, or that the table has no price for.
fn is_lower_bound(record: &Record, tariff: &Tariff, tariffs: &Tariffs) -> bool {
    let Record { counts, marks, .. } = *record;
    let rates = || tariff.rates(tariffs.price_key(record));
    if counts.write_long > 0 {
        return !rates().row.caches.contains_key(&Tariff::long_cache(marks));
    }
    let has_premium = || {
        tariff
            .cache_rule(marks)
            .is_some_and(|rule| rates().cache(rule.id).write > rates().row.input)
    };
    !marks.intersects(Mark::WritesKnown | Mark::Unauditable)
        && counts.write == 0
        && counts.uncached >= u64::from(tariff.offer.model.minimum.max(1))
        && has_premium()
}

/// Sets the marks that depend on the record's model.
fn mark(record: &mut Record, tariff: Option<&Tariff>, tariffs: &Tariffs) {
    let counts = record.counts;
    let reports_writes = tariff.is_none_or(|tariff| tariff.offer.rules.reports_writes);
    let minimum = u64::from(tariff.map_or(0, |tariff| tariff.offer.model.minimum));
    // A gateway records a cost of nothing for a model that it has no price for.
    let has_own_charge = record.billed().is_some_and(|(amount, _)| {
        tariffs.varies_by_route(record.labels) || (tariff.is_none() && amount > Decimal::ZERO)
    });
    let marks = &mut record.marks;
    marks.set(Mark::OwnCharge, has_own_charge);
    marks.set(Mark::UsedCache, counts.cached() > 0);
    marks.set(Mark::Unpriced, tariff.is_none() && !has_own_charge);
    marks.set(
        Mark::WritesKnown,
        marks.contains(Mark::HasWriteField) && reports_writes,
    );
    marks.set(
        Mark::ReachesMinimum,
        counts.read > 0 || counts.input() >= minimum * u64::from(record.requests.max(1)),
    );
    marks.remove(
        Mark::LowerBound
            | Mark::TtlAssumed
            | Mark::TierUnlisted
            | Mark::LengthUnknown
            | Mark::PeakEstimated
            | Mark::PeakUnsure
            | Mark::FeeUnlisted,
    );

    let Some(tariff) = tariff.filter(|_| !has_own_charge) else {
        return;
    };
    let is_low = is_lower_bound(record, tariff, tariffs);
    let spans_peak = record.span() > 0.0 && tariffs.price_key(record).is_blended();
    let is_peak_unsure = has_clock_but_no_zone(record) && tariff.offer.calendar.is_some();
    let searches = record
        .extra
        .as_ref()
        .map_or(0, |extra| extra.surcharged.searches);
    let ttls = tariff
        .offer
        .rules
        .caches
        .iter()
        .filter(|cache| cache.expiry == Expiry::Sliding)
        .count();
    let marks = &mut record.marks;
    let is_unsized_sum = marks.contains(Mark::Aggregate)
        && !marks.intersects(Mark::LongContext | Mark::ShortContext | Mark::Rollup);
    marks.set(Mark::LowerBound, is_low);
    marks.set(
        Mark::TtlAssumed,
        ttls > 1 && counts.write > 0 && !marks.contains(Mark::HasTtlSplit),
    );
    marks.set(Mark::TierUnlisted, tariff.is_tier_unlisted);
    marks.set(
        Mark::LengthUnknown,
        is_unsized_sum && tariff.is_long(counts.input()),
    );
    marks.set(Mark::PeakEstimated, spans_peak);
    marks.set(Mark::PeakUnsure, is_peak_unsure);
    marks.set(
        Mark::FeeUnlisted,
        searches > 0 && tariff.offer.search_fee(searches).is_none(),
    );
}
