//! The entries that one breakpoint leaves in a provider's cache: one for each tenant, route or conversation.

use super::{Entry, INSTANT, Policy, PrefixMiss};

/// One part of one request's prompt, with everything before it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SentPart {
    /// The tokens up to its end.
    pub end: u64,
    /// Whose text it is, numbered from 0 without large gaps. `None` if no other request sends it.
    pub owner: Option<u32>,
    /// Changes with each edit of it, or of anything before it.
    pub version: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Stored {
    version: u32,
    first_written: f64,
    expires: f64,
    is_learned: bool,
    /// Its last use by a lone request, which a pinger follows, and its tokens.
    pub pinged: Option<(f64, u64)>,
}

/// A request that comes to a breakpoint.
#[derive(Debug, Clone, Copy)]
pub(super) struct Visit {
    pub at: f64,
    pub warmup: f64,
    pub part: SentPart,
    /// When its conversation's previous turn was sent.
    pub last_turn: Option<f64>,
    pub pinged: Option<(f64, u64)>,
}

#[derive(Debug)]
pub(super) struct Breakpoint {
    pub entry: Entry,
    lifetime: f64,
    life_after_read: f64,
    slides: bool,
    pub stored: Vec<Option<Stored>>,
}

pub(super) fn slot<T: Clone>(slots: &mut Vec<Option<T>>, id: u32) -> &mut Option<T> {
    let id = id as usize;
    if id >= slots.len() {
        slots.resize(id + 1, None);
    }
    &mut slots[id]
}

impl Breakpoint {
    pub fn new(entry: Entry, policy: &Policy) -> Self {
        Self {
            entry,
            lifetime: policy.lifetime(&entry.cache),
            life_after_read: policy.life_after_read(&entry.cache),
            slides: entry.cache.slides(),
            stored: Vec::new(),
        }
    }

    pub fn of(&self, part: SentPart) -> Option<&Stored> {
        self.stored.get(part.owner? as usize)?.as_ref()
    }

    fn live(&self, visit: &Visit) -> Option<&Stored> {
        self.of(visit.part).filter(|stored| {
            stored.version == visit.part.version && visit.at < stored.expires - INSTANT
        })
    }

    /// Reading a deeper entry renews a live one, but does not write again one whose whole TTL has run out.
    pub fn renew(&mut self, visit: &Visit) {
        if self.slides || self.live(visit).is_some() {
            self.read_or_write(visit);
        }
    }

    /// Gives the reason if the request has to write it.
    pub fn read_or_write(&mut self, visit: &Visit) -> Option<PrefixMiss> {
        let Some(owner) = visit.part.owner else {
            return Some(PrefixMiss::Cold);
        };
        let now = visit.at;
        let live = self.live(visit);
        // The warm-up never hides an entry from a conversation that has used it.
        let is_own = |stored: &Stored| {
            visit
                .last_turn
                .is_some_and(|last| last >= stored.first_written)
        };
        let miss = match live {
            None => Some(PrefixMiss::Cold),
            Some(stored) if is_own(stored) => None,
            Some(stored) if now >= stored.first_written + visit.warmup - INSTANT => {
                (!stored.is_learned).then_some(PrefixMiss::Unlearned)
            }
            Some(stored) if now < stored.first_written + INSTANT => Some(PrefixMiss::Cold),
            Some(_) => Some(PrefixMiss::Race),
        };
        let expires = match live.filter(|_| miss.is_none()) {
            Some(stored) => stored.expires.max(now + self.life_after_read),
            None => now + self.lifetime,
        };
        let stored = Stored {
            version: visit.part.version,
            first_written: live.map_or(now, |stored| stored.first_written),
            expires,
            is_learned: !self.entry.cache.learns_prefix
                || live.is_some_and(|stored| stored.is_learned || !is_own(stored)),
            pinged: visit.pinged,
        };
        *slot(&mut self.stored, owner) = Some(stored);
        miss
    }
}
