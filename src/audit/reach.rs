//! How far a request could have read, judged by what its project's and its tenant's requests read before.

use foldhash::{HashMap, HashSet};

use super::shares::Share;
use super::{Audit, Cause};
use crate::logs::{Labels, Mark, Name, Record, Rolled, Thread};

/// A pool's floor is what nearly all its reads reach. It takes so many reads to tell.
const LESSON: usize = 50;
/// It is found to so many tokens.
const STEP: u64 = 100;
/// No model reads more, and a floor that high would be no use.
const MOST_STEPS: u64 = 50_000;
/// The share of reads that may lie below the floor, such as those just after a release.
const STRAYS: f64 = 0.02;
/// A break lasts: at least half of so many reads in a row stop short.
const RUN: usize = 20;

/// For each of a pool's reads, the tokens that it lacks of the floor. Each comes with its request's input.
fn shortfalls(reads: &[(u64, u64)]) -> Vec<u64> {
    // How many reads have reached each step.
    let mut seen: Vec<u32> = Vec::new();
    let mut count = 0;
    let mut inputs = 0.0;
    let mut floor = 0;
    let mut is_broken = false;
    let mut next_lesson = LESSON;
    let shortfall = |(index, &(read, input)): (usize, &(u64, u64))| {
        let is_short = |read: u64| read + (floor / 50).max(256) < floor;
        if is_short(read) {
            let run =
                &reads[index.min(reads.len().saturating_sub(RUN))..reads.len().min(index + RUN)];
            let short = run.iter().filter(|(read, _)| is_short(*read)).count();
            // A prompt that was cut reads less too, and is no break.
            let is_as_long = run.iter().map(|&(_, input)| input as f64).sum::<f64>()
                / run.len() as f64
                >= 0.9 * inputs / count as f64;
            if short * 2 >= run.len() && (is_as_long || is_broken) {
                is_broken = true;
                return floor - read;
            }
            is_broken = false;
        }
        let step = (read / STEP).min(MOST_STEPS) as usize;
        seen.resize(seen.len().max(step + 1), 0);
        seen[step] += 1;
        count += 1;
        inputs += input as f64;
        if count == next_lesson {
            next_lesson += LESSON.max(count / 4);
            let mut below = 0;
            floor = seen
                .iter()
                .position(|times| {
                    below += times;
                    f64::from(below) > STRAYS * count as f64
                })
                .map_or(0, |step| step as u64 * STEP);
        }
        0
    };
    reads.iter().enumerate().map(shortfall).collect()
}

#[derive(Clone, Copy)]
struct Visit {
    at: f64,
    route: Name,
    cached: u64,
    most_read: u64,
    lifetime: f64,
}

/// What a request could have read beyond what it did, and why it did not.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub reusable: u64,
    pub cause: Cause,
    /// Since its tenant's last request, and how long that one's entry lasts.
    pub gap: Option<(f64, f64)>,
}

/// Follows each tenant's requests that name no conversation.
#[derive(Default)]
pub(super) struct Tenants {
    last: HashMap<(Name, Name, Name), Visit>,
    /// For each project and model, whether its tenants read all that they cache: now, and at any time so far.
    read_all: HashMap<(Name, Name), (bool, bool)>,
}

impl Tenants {
    /// `None` unless the tenant has sent a prefix of this size before.
    pub fn visit(&mut self, audit: &Audit, record: &Record, lifetime: f64) -> Option<Reach> {
        let labels = audit.log.labels_of(record);
        let counts = record.counts;
        let at = record.at().filter(|_| {
            audit.lone_tenant(labels).is_some() && record.marks.contains(Mark::WritesKnown)
        })?;
        let mut visit = Visit {
            at,
            route: labels.route,
            cached: counts.cached(),
            most_read: counts.read,
            lifetime,
        };
        let held = self
            .last
            .entry((labels.project, labels.model, labels.tenant))
            .or_insert(Visit { cached: 0, ..visit });
        let last = Some(*held).filter(|last| {
            last.cached > 0 && last.cached.abs_diff(visit.cached) <= last.cached / 200
        });
        visit.most_read = last.map_or(counts.read, |last| last.most_read.max(counts.read));
        *held = visit;
        let last = last?;

        let gap = at - last.at;
        let (reads_all, has_read_all) = self
            .read_all
            .entry((labels.project, labels.model))
            .or_default();
        let has_lapsed = gap >= last.lifetime;
        let cause = match () {
            () if has_lapsed => Cause::Expired,
            () if last.route != labels.route => Cause::RouteChanged,
            () if gap < super::strands::WARM_UP => Cause::Race,
            () => Cause::PrefixChanged,
        };
        if cause == Cause::PrefixChanged {
            *reads_all = counts.write == 0;
            *has_read_all |= *reads_all;
        }
        // A longer TTL would bring back nothing that a live entry does not.
        let reusable = match (has_lapsed, *reads_all, *has_read_all) {
            (true, true, _) | (false, _, true) => visit.cached,
            (true, false, _) => counts.read,
            (false, _, false) => visit.most_read.min(visit.cached),
        };
        Some(Reach {
            reusable,
            cause,
            gap: Some((gap, last.lifetime)),
        })
    }
}

/// Of some requests that read from the cache: how many there are, and how many had nothing left to write.
#[derive(Default, Clone, Copy)]
struct Readers {
    all: u64,
    of_everything: u64,
}

impl Audit<'_> {
    /// The tenant, if the requests name no conversation and part of their prefix may be that tenant's alone.
    pub(crate) fn lone_tenant(&self, labels: &Labels) -> Option<Name> {
        let is_lone = labels.tenant != Name::default() && labels.conversation == Name::default();
        (is_lone
            && !self
                .shared_by_tenants
                .contains(&(labels.project, labels.model)))
        .then_some(labels.tenant)
    }

    /// A rollup's row as it is judged. Tenants that share their whole prefix have no entries of their own.
    pub(crate) fn rolled(&self, record: &Record) -> Option<Rolled> {
        let rolled = record.rolled()?.clone();
        let labels = self.log.labels_of(record);
        let is_shared = rolled.thread == Thread::Tenant
            && self
                .shared_by_tenants
                .contains(&(labels.project, labels.model));
        Some(if is_shared {
            Rolled {
                thread: Thread::None,
                gap: rolled.shared_gap,
                ..rolled
            }
        } else {
            rolled
        })
    }

    /// The projects and models whose tenants read everything even after their own entries would have lapsed.
    pub(super) fn find_shared_by_tenants(&self, share: &Share) -> HashSet<(Name, Name)> {
        let mut lapses = HashMap::default();
        let mut readers = HashMap::<_, [Readers; 2]>::default();
        let has_tenants = self
            .log
            .labels
            .iter()
            .any(|labels| self.lone_tenant(labels).is_some())
            || self
                .log
                .sources
                .iter()
                .any(|source| source.formats.iter().any(|name| name == "rollup"));
        for &position in share.positions.iter().take_while(|_| has_tenants) {
            let record = &self.log.records[position as usize];
            let labels = self.log.labels_of(record);
            let rolled = record
                .rolled()
                .filter(|rolled| rolled.thread == Thread::Tenant);
            // A rollup names no tenant, but gives the gap since the tenant's last request.
            let tenant = rolled
                .map(|_| Name::default())
                .or(self.lone_tenant(labels).filter(|_| record.is_request()));
            let Some((tenant, at)) = tenant.zip(record.at()) else {
                continue;
            };
            let pool = (labels.project, labels.model);
            // A request that only reads renews the TTL that was written.
            let (last, lifetime) = lapses
                .entry((pool, tenant))
                .or_insert((f64::NEG_INFINITY, 0.0));
            let gap = rolled.map_or(at - *last, |rolled| {
                rolled.gap.map_or(f64::INFINITY, |gap| gap as f64)
            });
            let has_lapsed = gap >= *lifetime;
            *last = at;
            if record.counts.write > 0 || *lifetime == 0.0 {
                *lifetime = self.tariffs.lifetime(record).0;
            }
            if record.counts.read > 0 {
                let readers = &mut readers.entry(pool).or_default()[usize::from(has_lapsed)];
                let requests = u64::from(record.requests);
                readers.all += requests;
                readers.of_everything += if record.counts.write == 0 {
                    requests
                } else {
                    0
                };
            }
        }
        // A break lowers both shares alike.
        let share = |readers: Readers| readers.of_everything as f64 / readers.all.max(1) as f64;
        let is_shared = |[alive, lapsed]: [Readers; 2]| share(lapsed) > 0.5 * share(alive);
        readers
            .into_iter()
            .filter(|(_, readers)| is_shared(*readers))
            .map(|(pool, _)| pool)
            .collect()
    }
    /// For each record that stops short of what nearly all reads of its pool reached before, that number of tokens.
    pub(super) fn broken_floors(&self, share: &Share, pools: &[u32]) -> HashMap<u32, u64> {
        let readers = || {
            let records = share
                .positions
                .iter()
                .map(|&position| (position, &self.log.records[position as usize]));
            records
                .filter(|(_, record)| {
                    record.has_gap() && record.counts.read > 0 && record.at().is_some()
                })
                .map(|(position, record)| {
                    (position, record, pools[record.labels as usize] as usize)
                })
        };
        // A rollup's row counts as a run of its mean request.
        let times = |record: &Record| RUN.min(record.requests.max(1) as usize);
        let mut sizes = vec![0; super::strands::count(pools)];
        readers().for_each(|(_, record, pool)| sizes[pool] += times(record));
        let mut by_pool = HashMap::<usize, (Vec<u32>, Vec<_>)>::default();
        for (position, record, pool) in readers().filter(|&(.., pool)| sizes[pool] > LESSON) {
            let room = || {
                (
                    Vec::with_capacity(sizes[pool]),
                    Vec::with_capacity(sizes[pool]),
                )
            };
            let (positions, reads) = by_pool.entry(pool).or_insert_with(room);
            let mean = |tokens: u64| {
                if record.requests > 1 {
                    tokens / u64::from(record.requests)
                } else {
                    tokens
                }
            };
            for _ in 0..times(record) {
                positions.push(position);
                reads.push((mean(record.counts.read), mean(record.counts.input())));
            }
        }
        let broken = by_pool.into_values().flat_map(|(positions, reads)| {
            let lacking = positions
                .into_iter()
                .zip(shortfalls(&reads))
                .zip(reads)
                .filter(|((_, tokens), _)| *tokens > 0);
            lacking.map(|((position, tokens), (read, _))| (position, read + tokens))
        });
        broken.collect()
    }
}
