//! What a format hands over for each call that it finds.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use rust_decimal::Decimal;

use super::json::Json;
use super::log::MADE_UP;
use super::usage::Usage;
use super::{Charge, Extra, Labels, LineError, Log, Mark, Marks, Name, Record, Source};
use crate::units::{Currency, Day};

pub(super) type Text<'a> = Cow<'a, str>;

/// All of a record but its counts. An empty text is one that the log does not give.
#[derive(Debug, Clone, Default)]
pub(super) struct Entry<'a> {
    pub id: Text<'a>,
    pub labels: Labels<Text<'a>>,
    pub at: Option<f64>,
    /// Given for a row that sums requests.
    pub requests: Option<u64>,
    pub marks: Marks,
    pub extra: Option<Box<Extra>>,
}

/// Leaves `text` as it is if the value is absent.
pub(super) fn fill<'a>(text: &mut Text<'a>, value: Json<'a>) {
    if !value.raw().is_empty() {
        *text = value.text();
    }
}

impl<'a> Entry<'a> {
    pub fn date(&mut self, value: Json) -> Result<(), LineError> {
        if let Some((at, has_zone)) = value.time()? {
            self.at = Some(at);
            self.marks.set(Mark::ZoneAssumed, !has_zone);
        }
        Ok(())
    }

    pub fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    /// A cost that cannot be read is no reason to lose the tokens.
    pub fn bill(&mut self, amount: &Result<Option<Decimal>, LineError>, currency: Currency) {
        match amount {
            Ok(Some(amount)) => self.extra().billed = Some((*amount, currency)),
            Ok(None) => {}
            Err(_) => self.marks.set(Mark::UnclearBill, true),
        }
    }

    /// Vendors put words of their own before a tier's name.
    pub fn name_tier(&mut self, name: Json) {
        let name = name.raw();
        let ends = |ending: &&str| {
            name.len() >= ending.len()
                && name[name.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
        };
        self.labels.tier = ["batch", "flex", "priority", "ultrafast", "fast"]
            .into_iter()
            .find(ends)
            .unwrap_or_default()
            .into();
    }

    /// What a `usage` object, or a row, says about which prices apply.
    pub fn selectors(&mut self, usage: Json<'a>) {
        for member in usage.members() {
            match (member.key(), member.raw()) {
                (b"speed", b"fast") => self.labels.tier = "fast".into(),
                (b"batch", _) if member.is_true() => self.labels.tier = "batch".into(),
                (b"service_tier" | b"serviceTier" | b"trafficType" | b"traffic_type" | b"usage_type", _)
                    if self.labels.tier.is_empty() =>
                {
                    self.name_tier(member.get("type").or(member));
                    if member.key().starts_with(b"traffic") {
                        self.labels.host = "vertex".into();
                    }
                }
                (b"completion_window", b"2h" | b"8h") => self.labels.tier = "background".into(),
                (b"vertex_location", place) if !matches!(place, b"" | b"global") => {
                    self.labels.region = "regional".into();
                }
                (b"inference_geo" | b"region" | b"data_residency", b"us" | b"eu" | b"cn" | b"regional") => {
                    self.labels.region = member.text();
                }
                _ => {}
            }
        }
    }

    /// Anthropic's or OpenAI's own account of a miss.
    pub fn diagnose(&mut self, response: Json) -> Result<(), LineError> {
        let (anthropic, openai) =
            (response.get("diagnostics").get("cache_miss_reason"), response.get("prompt_cache_diagnostics"));
        let reason = anthropic.get("type").or(openai.get("reason")).raw();
        if !reason.is_empty()
            && reason.len() <= 40
            && reason.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'_'))
        {
            let tokens =
                anthropic.get("cache_missed_input_tokens").or(openai.get("cache_missed_tokens")).count()?;
            self.extra().diagnosis = Some((String::from_utf8_lossy(reason).into(), tokens));
        }
        Ok(())
    }

    pub fn into_owned(self) -> Entry<'static> {
        let labels = self.labels.map(|text| Cow::Owned(text.to_string()));
        Entry {
            id: self.id.into_owned().into(),
            labels,
            at: self.at,
            requests: self.requests,
            marks: self.marks,
            extra: self.extra,
        }
    }
}

/// Takes one file's entries into a log.
pub(super) struct Sink<'a> {
    pub log: &'a mut Log,
    pub source: Source,
    pub line: u32,
    /// Records and charges so far, duplicates included.
    pub pushed: u32,
    /// The ordinal of a record whose native usage is wanted, and that usage once it is found.
    pub wanted: Option<(u32, Vec<u8>)>,
    /// How often each dated row with no id has come.
    occurrences: HashMap<u64, u32>,
    last_labels: usize,
}

impl<'a> Sink<'a> {
    pub fn new(log: &'a mut Log, source: Source) -> Self {
        Self {
            log,
            source,
            line: 0,
            pushed: 0,
            wanted: None,
            occurrences: HashMap::default(),
            last_labels: 0,
        }
    }

    /// An id that no other line has.
    pub fn new_id(&self) -> String {
        format!("{MADE_UP}{}:{}", self.source.number, self.pushed)
    }

    fn labels(&mut self, labels: &Labels<Text>) -> u32 {
        let log = &mut *self.log;
        let is_last = |last: &Labels| {
            last.all()
                .iter()
                .zip(labels.all())
                .all(|(name, text)| if text.is_empty() { name.0 == 0 } else { log.name(**name) == text })
        };
        if !log.labels.get_index(self.last_labels).is_some_and(is_last) {
            let labels = labels.map(|text| log.intern(text));
            self.last_labels = log.labels.insert_full(labels).0;
        }
        self.last_labels as u32
    }

    /// `native` is the usage as the log has it.
    pub fn push(&mut self, mut entry: Entry, usage: &Usage, native: Json) {
        let (counts, marks) = usage.counts();
        if let Some((_, text)) = self.wanted.as_mut().filter(|(ordinal, _)| *ordinal == self.pushed) {
            *text = native.source().into();
        }
        // The nth such row of one file is the nth of another: overlapping exports merge, and repeats within one do not.
        if let Some(at) = entry.at.filter(|_| {
            entry.id.is_empty() && entry.extra.as_ref().is_none_or(|extra| extra.running_total.is_none())
        }) {
            let row = FixedState::default().hash_one((at.to_bits(), counts, &entry.labels, entry.requests));
            let seen = self.occurrences.entry(row).or_default();
            *seen += 1;
            entry.id = format!("{MADE_UP}{at}:{}:{row:x}:{seen}", counts.input()).into();
        }
        let mut marks = marks.and(entry.marks);
        marks.set(Mark::Undated, entry.at.is_none());
        marks.set(
            Mark::Aggregate,
            marks.has(Mark::Aggregate) || entry.requests.is_some_and(|requests| requests > 1),
        );
        let requests = if marks.has(Mark::Part) {
            0
        } else {
            u32::try_from(entry.requests.unwrap_or(1)).unwrap_or(u32::MAX)
        };
        let record = Record {
            at: entry.at.unwrap_or_default(),
            id: (0, 0),
            labels: self.labels(&entry.labels),
            counts,
            requests,
            marks,
            source: self.source.number,
            line: self.line,
            ordinal: self.pushed,
            extra: entry.extra,
        };
        self.pushed += 1;
        self.log.insert(&entry.id, record);
    }

    pub fn charge(&mut self, entry: &Entry, (amount, currency): (Decimal, Currency)) {
        self.pushed += 1;
        self.log.charges.push(Charge {
            id: entry.id.to_string(),
            day: entry.at.map(Day::at),
            amount,
            currency,
            source: self.source.number,
        });
    }

    pub fn fork(&mut self, child: &str, parent: &str) {
        let names = (self.log.intern(child), self.log.intern(parent));
        self.log.parents.insert(names.0, names.1);
    }

    pub fn is_parent(&self, parent: &str, child: &str) -> bool {
        let child = self.log.names.get_index_of(child).map(|child| Name(child as u32));
        let line = std::iter::successors(child, |child| self.log.parents.get(child).copied());
        line.skip(1).take(self.log.parents.len()).any(|name| self.log.name(name) == parent)
    }

    /// A line that only repeats the one before.
    pub fn repeat(&mut self) {
        self.pushed += 1;
        self.log.duplicates += 1;
    }

    /// The folders that hold the file, innermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.source.path.rsplit(['/', '\\']).skip(1).filter(|folder| !matches!(*folder, "" | "." | ".."))
    }
}
