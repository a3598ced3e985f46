//! One billed call, whatever format it came from. It holds no prompt text.

use borsh::{BorshDeserialize, BorshSerialize};
use rust_decimal::Decimal;

use crate::pricing::Surcharged;
use crate::units::{Currency, DAY, Day};

/// A text that the log holds once. The default is the empty one.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Default,
    PartialOrd,
    Ord,
    BorshSerialize,
    BorshDeserialize,
)]
pub struct Name(pub(super) u32);

/// What many records have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, BorshSerialize, BorshDeserialize)]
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
    /// Whose request it is: the customer or end user, the API key's name, and the team.
    pub tenant: T,
    pub key: T,
    pub team: T,
    /// Several are joined by commas.
    pub tags: T,
    /// Of the client that sent it.
    pub version: T,
}

impl<T> Labels<T> {
    pub(super) fn all(&self) -> [&T; 14] {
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
            &self.tenant,
            &self.key,
            &self.team,
            &self.tags,
            &self.version,
        ]
    }

    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Labels<U> {
        Labels {
            model: convert(&self.model),
            host: convert(&self.host),
            tier: convert(&self.tier),
            region: convert(&self.region),
            route: convert(&self.route),
            project: convert(&self.project),
            phase: convert(&self.phase),
            conversation: convert(&self.conversation),
            agent: convert(&self.agent),
            tenant: convert(&self.tenant),
            key: convert(&self.key),
            team: convert(&self.team),
            tags: convert(&self.tags),
            version: convert(&self.version),
        }
    }
}

/// Tokens in buckets that do not overlap, unless [`Mark::Overlap`] says so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, BorshSerialize, BorshDeserialize)]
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
#[enumflags2::bitflags]
#[repr(u64)]
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(rename_all = "snake_case")]
#[borsh(use_discriminant = false)]
pub enum Mark {
    /// It has no cache fields.
    Unauditable,
    Unpriced,
    /// It has a count that looks like cache tokens, and that no reader used.
    UnusedCacheCount,
    /// Its counts add up to less than its own total.
    ShortOfTotal,
    /// Its cost is the one that it records, because there is no list price or that varies by route.
    OwnCharge,
    /// It sums requests of unknown lengths, on a model whose long requests cost more.
    LengthUnknown,
    /// It spans peak and off-peak hours, and is taken to be spread evenly over them.
    PeakEstimated,
    /// Its price depends on the hour, and its time names no zone.
    PeakUnsure,
    /// It counts web searches that have no listed price.
    FeeUnlisted,
    /// Its input may or may not include its cached tokens: the names are Anthropic's, and the model is not.
    InputUnclear,
    /// Another file has a different sum for the same period and labels.
    SumRepeated,
    /// It is a sum whose hours lie on both sides of midnight in the audit's zone. Only its cell has this.
    SpansMidnight,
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
    /// Only the names of its counts say that its input leaves out the cached tokens.
    ExclusiveByName,
    /// Its time is written as a midnight.
    AtMidnight,
    HasWriteField,
    /// The field is present, and the model reports writes.
    WritesKnown,
    HasTtlSplit,
    /// Its long writes last 12 hours, not 1.
    TwelveHours,
    /// An aggregate of requests that are over 200,000 tokens.
    LongContext,
    /// An aggregate of requests that are not.
    ShortContext,
    /// Billed, but not a request: a cache object, or a step inside a response.
    Part,
    /// The making of a cache object. Its tokens are writes.
    CacheObject,
    /// It belongs to a calendar day, which no time zone can move.
    WholeDay,
    /// Its id is certain to name one request, even if the counts differ.
    SureId,
    /// It replaces an earlier line of its file with the same id.
    Latest,
    /// A headless run's message, which that run's total includes.
    InRun,
    RunTotal,
    ReachesMinimum,
    /// It read or wrote something.
    UsedCache,
    /// It comes from a trace, with block hashes in place of cache counts.
    Trace,
    /// It sums requests that are alike in length, in their gaps and in whether they hit.
    Rollup,
}

pub type Marks = enumflags2::BitFlags<Mark>;

#[allow(
    clippy::trivially_copy_pass_by_ref,
    reason = "Borsh passes a field by reference"
)]
fn write_marks(marks: &Marks, writer: &mut impl std::io::Write) -> std::io::Result<()> {
    marks.bits().serialize(writer)
}

fn read_marks(reader: &mut impl std::io::Read) -> std::io::Result<Marks> {
    u64::deserialize_reader(reader).map(Marks::from_bits_truncate)
}

#[derive(Debug, Clone, PartialEq, Default, BorshSerialize, BorshDeserialize)]
pub struct Trace {
    /// Seconds from the start of its file.
    pub at: f64,
    pub blocks: Vec<u64>,
    pub block_size: u64,
    /// Tool and system tokens, where they are given.
    pub prefix: u64,
}

pub const ROLLUP_VERSION: u64 = 1;

/// Whose earlier request a request is judged against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Thread {
    Conversation,
    Tenant,
    /// Its project's.
    None,
}

/// What the requests of a rollup's row have in common.
#[derive(Debug, Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Rolled {
    pub thread: Thread,
    /// Each has more input than this, and is on the same side of every length tier and every minimum.
    pub longer_than: u64,
    /// Each came at least so many seconds after its thread's last request, and after its project's. `None` for a first.
    pub gap: Option<u64>,
    pub shared_gap: Option<u64>,
    /// The tokens that they cache and that their threads' last requests had cached too.
    pub reusable: u64,
    /// The same of their whole input, for a cache that counts no writes.
    pub reusable_input: u64,
    /// The least and the most that one of them read.
    pub reads: [u64; 2],
}

/// An amount and its currency, in half the room of a decimal's.
#[derive(Debug, Clone, Copy, PartialEq, Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Billed {
    units: [u8; 8],
    scale: u8,
    currency: Option<Currency>,
}

impl Billed {
    pub(super) fn of(billed: Option<(Decimal, Currency)>) -> Self {
        let Some((mut amount, currency)) = billed else {
            return Self::default();
        };
        if i64::try_from(amount.mantissa()).is_err() {
            amount = amount.round_dp(2);
        }
        let units = i64::try_from(amount.mantissa()).unwrap_or(i64::MAX);
        Self {
            units: units.to_le_bytes(),
            scale: amount.scale() as u8,
            currency: Some(currency),
        }
    }
}

/// What few records have.
#[derive(Debug, Clone, PartialEq, Default, BorshSerialize, BorshDeserialize)]
pub struct Extra {
    /// What caching took off its bill, where the log says. It is negative if writes cost more than reads saved.
    pub billed_saving: Option<Decimal>,
    pub surcharged: Surcharged,
    /// The tokens by which its counts fall short of its own total.
    pub uncounted: u64,
    /// The seconds that a summed row covers, where it says.
    pub span: Option<f64>,
    /// A cache object's tokens times its life.
    pub token_hours: Decimal,
    /// The provider's own reason for a miss, and the tokens that it says were missed.
    pub diagnosis: Option<(String, Option<u64>)>,

    pub rolled: Option<Box<Rolled>>,
    pub trace: Option<Trace>,
    /// Whether a probe's response named its model, route, organisation or region, and request.
    pub exposed: Option<[bool; 4]>,
    /// A session's input, cached and output tokens so far, by which a fork's copy is known.
    pub(super) running_total: Option<[u64; 3]>,
    /// Hashes of a span's own id and of its parent's.
    pub(super) lineage: Option<(u64, u64)>,
}

#[derive(Debug, Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Record {
    /// Unix seconds, unless it is [`Mark::Undated`].
    pub(super) at: f64,
    /// Where its id lies in the log's text.
    pub(super) id: (u32, u32),
    /// A position in [`super::Log::labels`].
    pub labels: u32,
    pub counts: Counts,
    pub requests: u32,
    #[borsh(serialize_with = "write_marks", deserialize_with = "read_marks")]
    pub marks: Marks,
    pub source: u32,
    pub line: u32,
    /// Its place among the records of its file.
    pub ordinal: u32,
    pub(super) billed: Billed,
    /// In hundredths of a second. It is 0 where the log does not say.
    pub(super) first_event: u16,
    pub extra: Option<Box<Extra>>,
}

impl Record {
    pub fn at(&self) -> Option<f64> {
        (!self.marks.contains(Mark::Undated)).then_some(self.at)
    }

    pub(crate) fn move_to(&mut self, at: f64) {
        self.at = at;
    }

    /// The seconds from its time that it covers: none for one request.
    pub fn span(&self) -> f64 {
        let stated = self.extra.as_ref().and_then(|extra| extra.span);
        stated.unwrap_or(if self.marks.contains(Mark::WholeDay) {
            DAY
        } else {
            0.0
        })
    }

    /// Its day in a zone that is so many seconds east of UTC.
    pub fn day(&self, offset: f64) -> Option<Day> {
        // A day that was cut in another zone is named by its middle.
        let shift = if self.marks.contains(Mark::WholeDay) {
            DAY / 2.0
        } else {
            offset
        };
        self.at().map(|at| Day::at(at + shift))
    }

    pub fn billed(&self) -> Option<(Decimal, Currency)> {
        let Billed {
            units,
            scale,
            currency,
        } = self.billed;
        Some(currency?).map(|currency| {
            (
                Decimal::new(i64::from_le_bytes(units), scale.into()),
                currency,
            )
        })
    }

    pub fn seconds_to_first_event(&self) -> Option<f64> {
        (self.first_event > 0).then(|| f64::from(self.first_event) / 100.0)
    }

    pub fn rolled(&self) -> Option<&Rolled> {
        self.extra.as_ref()?.rolled.as_deref()
    }

    /// The time before it is known, so its misses can be explained and it can be played under another TTL.
    pub fn has_gap(&self) -> bool {
        self.is_request() || self.marks.contains(Mark::Rollup)
    }

    /// It stands for exactly one request, so it has a cause and can be replayed.
    pub fn is_request(&self) -> bool {
        !self.marks.contains(Mark::Aggregate) && !self.marks.contains(Mark::Part)
    }
}
