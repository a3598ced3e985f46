//! Why the requests of a rollup's row missed. They are alike, so one finding stands for all of them.

use super::strands::{WARM_UP, left_cached};
use super::{Audit, Cause, Evidence, Finding};
use crate::logs::{Mark, Record, Rolled, Thread};
use foldhash::HashMap;

/// What earlier rows have shown of one project's cache.
#[derive(Clone, Copy, Default)]
struct Pool {
    /// The TTL that was last written, which a read renews.
    lifetime: Option<f64>,
    /// What a request with no entry of its own last read.
    shared: u64,
    /// Its tenants read all that they cache: now, and at any time so far.
    reads_all: bool,
    has_read_all: bool,
}

struct Row<'a> {
    record: &'a Record,
    rolled: &'a Rolled,
    lifetime: f64,
    is_best_effort: bool,
}

fn is_racing(gap: Option<u64>) -> bool {
    gap.is_some_and(|gap| (gap as f64) < WARM_UP)
}

impl Row<'_> {
    fn is_counted(&self) -> bool {
        self.record.marks.contains(Mark::WritesKnown)
    }

    fn is_alive(&self, gap: Option<u64>) -> bool {
        gap.is_some_and(|gap| (gap as f64) < self.lifetime)
    }

    fn cached(&self) -> u64 {
        left_cached(self.record)
    }

    fn own_reusable(&self) -> u64 {
        if self.is_counted() {
            self.rolled.reusable
        } else {
            self.rolled.reusable_input
        }
    }

    /// What its requests could have read of their own threads' entries. `None` if they have none to judge by.
    fn by_thread(&self, pool: Pool) -> Option<(u64, Cause)> {
        let read = self.record.counts.read;
        let own = Some(self.own_reusable()).filter(|&own| own > 0)?;
        let is_alive = self.is_alive(self.rolled.gap);
        let keeps_prefix = read > 0
            && read as f64 >= 0.95 * (pool.shared * u64::from(self.record.requests)) as f64;
        match self.rolled.thread {
            Thread::Conversation if !is_alive => Some((own, Cause::Expired)),
            Thread::Conversation if keeps_prefix => Some((own, Cause::HistoryRewritten)),
            Thread::Conversation => Some((own, Cause::PrefixChanged)),
            Thread::Tenant if !self.is_counted() => None,
            Thread::Tenant if is_alive && is_racing(self.rolled.gap) => Some((own, Cause::Race)),
            Thread::Tenant if is_alive => pool.has_read_all.then_some((own, Cause::PrefixChanged)),
            Thread::Tenant => (pool.reads_all
                && (read > 0 || !self.is_alive(self.rolled.shared_gap)))
            .then_some((own, Cause::Expired)),
            Thread::None => None,
        }
    }

    /// What they could have read of the prefix that their project's requests share.
    fn by_pool(&self, pool: Pool) -> (u64, Cause) {
        let read = self.record.counts.read;
        let shared = (pool.shared * u64::from(self.record.requests)).min(self.cached());
        let is_lone = self.rolled.thread != Thread::Conversation;
        let reusable = if is_lone && (self.is_counted() || pool.shared == 0) {
            self.own_reusable().max(shared)
        } else {
            shared
        };
        match self.rolled.shared_gap {
            _ if read > 0 => (read, Cause::Unknown),
            gap if gap.is_none() || reusable == 0 => (self.cached(), Cause::ColdStart),
            gap if !self.is_alive(gap) => (reusable, Cause::Expired),
            gap if is_racing(gap) && pool.shared == 0 => (reusable, Cause::Race),
            _ => (reusable, Cause::PrefixChanged),
        }
    }

    /// `floor` is what nearly all of the pool's reads reached, if these stop short of it.
    fn finding(&self, pool: Pool, floor: Option<u64>) -> Finding {
        let read = self.record.counts.read;
        let requests = u64::from(self.record.requests);
        let is_miss = |reusable: u64| {
            super::strands::is_miss(self.record, read / requests, reusable / requests)
        };
        let own = self.by_thread(pool);
        let of_floor =
            floor.map(|floor| ((floor * requests).min(self.cached()), Cause::PrefixChanged));
        let own_break =
            own.filter(|&(reusable, cause)| cause == Cause::PrefixChanged && is_miss(reusable));
        let (reusable, cause) = own_break
            .or(of_floor)
            .or(own)
            .unwrap_or_else(|| self.by_pool(pool));
        let gap = if own.is_some() {
            self.rolled.gap
        } else {
            self.rolled.shared_gap
        };
        let hit = Finding {
            reusable,
            gap: gap.map(|gap| gap as f32),
            lifetime: self.lifetime as f32,
            leaves_for: self.lifetime as f32,
            ..Finding::default()
        };
        let miss = |cause, evidence| Finding {
            cause: Some(cause),
            evidence,
            lost: reusable.saturating_sub(read),
            ..hit
        };
        match cause {
            _ if self.cached() == 0 && !self.record.marks.contains(Mark::ReachesMinimum) => {
                Finding {
                    cause: Some(Cause::BelowMinimum),
                    ..Finding::default()
                }
            }
            _ if self.cached() == 0 => miss(Cause::Unknown, Evidence::NotRequested),
            _ if !is_miss(reusable) => hit,
            Cause::PrefixChanged | Cause::HistoryRewritten
                if self.is_best_effort && floor.is_none() =>
            {
                miss(Cause::Unknown, Evidence::NoPromise)
            }
            cause => miss(cause, Evidence::Inferred),
        }
    }

    fn teach(&self, pool: &mut Pool) {
        let counts = self.record.counts;
        let is_alive = self.is_alive(self.rolled.gap);
        pool.lifetime = Some(self.lifetime);
        if counts.read > 0 && (!is_alive || self.rolled.thread == Thread::None) {
            pool.shared = counts.read / u64::from(self.record.requests);
        }
        if self.rolled.thread == Thread::Tenant
            && is_alive
            && self.rolled.reusable > 0
            && !is_racing(self.rolled.gap)
        {
            pool.reads_all = counts.write == 0;
            pool.has_read_all |= pool.reads_all;
        }
    }
}

/// Follows each pool's rows, in the order of time.
#[derive(Default)]
pub(super) struct Rollups(HashMap<u32, Pool>);

impl Rollups {
    /// `pool` is the number of the row's pool, and `floor` is given if the row stops short.
    pub fn judge(
        &mut self,
        audit: &Audit,
        record: &Record,
        pool: u32,
        floor: Option<u64>,
    ) -> Finding {
        let Some(rolled) = audit.rolled(record).filter(|_| {
            !record.marks.contains(Mark::Unauditable)
                && record.counts.input() > 0
                && record.requests > 0
        }) else {
            return Finding::default();
        };
        let pool = self.0.entry(pool).or_default();
        let (own_lifetime, is_best_effort) = audit.tariffs.lifetime(record);
        let row = Row {
            record,
            rolled: &rolled,
            lifetime: pool
                .lifetime
                .filter(|_| record.counts.write == 0)
                .unwrap_or(own_lifetime),
            is_best_effort,
        };
        let finding = row.finding(*pool, floor);
        row.teach(pool);
        finding
    }
}
