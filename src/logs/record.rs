//! One billed call, whatever format it came from. It holds no prompt text.

use rust_decimal::Decimal;

use crate::units::Currency;

/// A text that the log holds once. The default is the empty one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, PartialOrd, Ord)]
pub struct Name(pub(super) u32);

/// What many records have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Labels<T = Name> {
    pub model: T,
    /// Who served the model, where the log says so apart from its name.
    pub host: T,
    pub tier: T,
    pub region: T,
    pub route: T,
    pub project: T,
    pub phase: T,
    pub conversation: T,
    /// A subagent's thread within the conversation.
    pub agent: T,
}

impl<T> Labels<T> {
    pub(super) fn all(&self) -> [&T; 9] {
        [
            &self.model,
            &self.host,
            &self.tier,
            &self.region,
            &self.route,
            &self.project,
            &self.phase,
            &self.conversation,
            &self.agent,
        ]
    }

    pub fn map<'a, U>(&'a self, convert: impl FnMut(&'a T) -> U) -> Labels<U> {
        let [model, host, tier, region, route, project, phase, conversation, agent] = self.all().map(convert);
        Labels { model, host, tier, region, route, project, phase, conversation, agent }
    }
}

/// Tokens in buckets that do not overlap, unless [`Mark::Overlap`] says so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Counts {
    pub read: u64,
    pub write: u64,
    /// The part of `write` that has the longer TTL.
    pub write_long: u64,
    pub uncached: u64,
    pub output: u64,
}

impl Counts {
    pub fn input(&self) -> u64 {
        self.cached().saturating_add(self.uncached)
    }

    pub fn cached(&self) -> u64 {
        self.read.saturating_add(self.write)
    }

    #[must_use]
    pub fn combined(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            read: combine(self.read, other.read),
            write: combine(self.write, other.write),
            write_long: combine(self.write_long, other.write_long),
            uncached: combine(self.uncached, other.uncached),
            output: combine(self.output, other.output),
        }
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = self.combined(other, u64::saturating_add);
    }
}

/// A fact about a record, or about how it had to be read or priced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// It has no cache fields.
    Unauditable,
    Unpriced,
    Undated,
    ZoneAssumed,
    /// It sums many requests.
    Aggregate,
    /// Its format counts cached tokens within the input, but this record cannot.
    ReadAsExclusive,
    Overlap,
    /// Its writes name no TTL, and the model sells more than one.
    TtlAssumed,
    /// Writes cost extra, but the log does not count them or the table lacks their price.
    LowerBound,
    TierUnlisted,
    OutputPartial,
    NotCharged,
    /// Another model answered than the one that its stream began with.
    FellBack,
    /// Its billed cost could not be read.
    UnclearBill,
    /// Another record has its id and other counts.
    IdReused,
    HasWriteField,
    /// The field is present, and the model reports writes.
    WritesKnown,
    HasTtlSplit,
    /// Its long writes last 12 hours, not 1.
    TwelveHours,
    /// An aggregate of requests that are over 200,000 tokens.
    LongContext,
    /// Billed, but not a request: a cache object, or a step inside a response.
    Part,
    /// Its id is certain to name one request, even if the counts differ.
    SureId,
    /// It replaces an earlier line of its file with the same id.
    Latest,
    /// A headless run's message, which that run's total includes.
    InRun,
    RunTotal,
    ReachesMinimum,
    /// It comes from a trace, with block hashes in place of cache counts.
    Trace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Marks(u32);

impl Marks {
    pub fn has(self, mark: Mark) -> bool {
        self.0 & 1 << mark as u32 != 0
    }

    pub fn set(&mut self, mark: Mark, holds: bool) {
        self.0 = self.0 & !(1 << mark as u32) | u32::from(holds) << mark as u32;
    }

    #[must_use]
    pub fn with(mut self, mark: Mark) -> Self {
        self.set(mark, true);
        self
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Trace {
    /// Seconds from the start of its file.
    pub at: f64,
    pub blocks: Vec<u64>,
    pub block_size: u64,
    /// Tool and system tokens, where they are given.
    pub prefix: u64,
}

/// What few records have.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Extra {
    pub billed: Option<(Decimal, Currency)>,
    /// A cache object's tokens times its life.
    pub token_hours: Decimal,
    /// The provider's own reason for a miss, and the tokens that it says were missed.
    pub diagnosis: Option<(String, Option<u64>)>,
    pub seconds_to_first_event: Option<f64>,
    pub trace: Option<Trace>,
    /// Whether a probe's response named its model, route, organisation or region, and request.
    pub exposed: Option<[bool; 4]>,
    /// A session's input, cached and output tokens so far, by which a fork's copy is known.
    pub(super) running_total: Option<[u64; 3]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// Unix seconds, unless it is [`Mark::Undated`].
    pub(super) at: f64,
    /// Where its id lies in the log's text.
    pub(super) id: (u32, u32),
    /// A position in [`super::Log::labels`].
    pub labels: u32,
    pub counts: Counts,
    pub requests: u32,
    pub marks: Marks,
    pub source: u32,
    pub line: u32,
    /// Its place among the records of its file.
    pub ordinal: u32,
    pub extra: Option<Box<Extra>>,
}

impl Record {
    pub fn at(&self) -> Option<f64> {
        (!self.marks.has(Mark::Undated)).then_some(self.at)
    }

    /// It stands for exactly one request, so it has a cause and can be replayed.
    pub fn is_request(&self) -> bool {
        !self.marks.has(Mark::Aggregate) && !self.marks.has(Mark::Part)
    }
}
