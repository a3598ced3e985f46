use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use super::{Layout, breakpoints_text};
use crate::pricing::{CacheId, CacheRule, Expiry, Offer};
use crate::units::{Duration, HOUR};

/// One of a model's caches, with the user's TTL or assumptions filled in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Cache {
    pub id: CacheId,
    pub ttl: Duration,
    pub expiry: Expiry,
    /// The chance that a request finds a live entry.
    pub reliability: f64,
    pub reliability_in_conversation: f64,
    /// How long a read keeps a sliding entry, if that is less than its TTL.
    pub renewal: Option<Duration>,
    /// A shared prefix is readable only when a second conversation has sent it.
    pub learns_prefix: bool,
    /// The provider finds any common start of two requests, so there are no breakpoints to place.
    #[serde(skip)]
    pub finds_any_prefix: bool,
    /// Hours of storage billed for each write.
    pub storage_hours: f64,
}

impl Cache {
    pub fn new(rule: &CacheRule, ttl: Duration) -> Self {
        // Made at any minute, an object touches one more clock hour than it lasts, on average.
        let rounding = f64::from(rule.storage_by_clock_hour);
        let chance =
            |percent: Option<u8>| percent.map_or(1.0, |percent| f64::from(percent) / 100.0);
        Self {
            id: rule.id,
            ttl,
            expiry: rule.expiry,
            reliability: chance(rule.reliability),
            reliability_in_conversation: chance(
                rule.reliability_in_conversation.or(rule.reliability),
            ),
            renewal: rule.renewal,
            learns_prefix: rule.learns_prefix,
            finds_any_prefix: rule.expiry == Expiry::BestEffort,
            storage_hours: if rule.expiry == Expiry::Object {
                ttl.seconds() / HOUR + rounding
            } else {
                0.0
            },
        }
    }

    /// A cache that always finds a live entry, and that each use renews in full.
    pub fn sliding(ttl: Duration) -> Self {
        Self {
            id: CacheId::Ttl(ttl),
            ttl,
            expiry: Expiry::Sliding,
            reliability: 1.0,
            reliability_in_conversation: 1.0,
            renewal: None,
            learns_prefix: false,
            finds_any_prefix: false,
            storage_hours: 0.0,
        }
    }

    /// The least time for which an entry outlives a read of it.
    pub fn life_after_read(&self) -> Duration {
        if self.expiry.renews() {
            self.renewal.unwrap_or(self.ttl).min(self.ttl)
        } else {
            Duration::ZERO
        }
    }

    /// Each read restarts the whole TTL.
    pub fn slides(&self) -> bool {
        self.life_after_read() == self.ttl
    }

    pub fn reliability_at(&self, is_later_turn: bool) -> f64 {
        if is_later_turn {
            self.reliability_in_conversation
        } else {
            self.reliability
        }
    }

    pub fn is_object(&self) -> bool {
        self.expiry == Expiry::Object
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, BorshSerialize, BorshDeserialize)]
pub struct KeepAlive {
    /// The most pings in one pause.
    pub pings: u32,
    pub every: Duration,
}

impl KeepAlive {
    pub const MOST_PINGS: u32 = 100;
    pub fn default_spacing(cache: &Cache) -> Duration {
        cache.life_after_read().scaled(0.8)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, BorshSerialize, BorshDeserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    Off,
    /// The prefix and the history in one cache. An object is made on demand and holds only the prefix.
    Plain(Cache),
    PrefixOnly(Cache),
    Mixed {
        prefix: Cache,
        history: Cache,
    },
    KeepAlive(Cache, KeepAlive),
    /// An object made at opening time and kept until closing time.
    Held(Cache),
    /// One breakpoint after the last message: a conversation reads its own history and nothing else.
    LastMessage(Cache),
    /// Breakpoints between the parts of a prompt.
    Layout(Layout),
}

impl Policy {
    /// Writes a policy into JSON as its id.
    pub fn as_id<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.id())
    }

    /// The name by which JSON and the manual know it.
    pub fn id(&self) -> String {
        let name = |cache: &Cache| match cache.id {
            CacheId::Automatic => cache.id.to_string(),
            _ => cache.ttl.to_string(),
        };
        match self {
            Self::Off => "off".into(),
            Self::Plain(cache) => name(cache),
            Self::PrefixOnly(cache) => format!("{}-prefix-only", name(cache)),
            Self::Mixed { prefix, history } => {
                format!("{}-prefix-{}-history", name(prefix), name(history))
            }
            Self::KeepAlive(cache, keep) => format!("{}-keep-alive-{}", name(cache), keep.pings),
            Self::Held(_) => "object-held".into(),
            Self::LastMessage(_) => "provider-default".into(),
            Self::Layout(layout) => breakpoints_text(layout.breakpoints()),
        }
    }

    /// The same settings, perhaps on another model. A cache object and a TTL can be equally long, yet are not.
    pub fn is_same_choice(&self, other: &Self) -> bool {
        self.id() == other.id()
            && self.cache().map(|cache| cache.id) == other.cache().map(|cache| cache.id)
    }

    pub fn prefix_cache(&self) -> Option<&Cache> {
        match self {
            Self::Off | Self::LastMessage(_) => None,
            Self::Layout(layout) => layout.prefix_cache(),
            Self::Plain(cache)
            | Self::PrefixOnly(cache)
            | Self::Mixed { prefix: cache, .. }
            | Self::KeepAlive(cache, _)
            | Self::Held(cache) => Some(cache),
        }
    }

    /// Where the input after the prefix is written. A lone request has no use for that.
    pub fn history_cache(&self, in_conversation: bool) -> Option<&Cache> {
        match self {
            Self::LastMessage(cache) => Some(cache),
            Self::Layout(layout) => layout.history_cache(),
            Self::Plain(cache) | Self::Mixed { history: cache, .. } | Self::KeepAlive(cache, _) => {
                (in_conversation && !cache.is_object()).then_some(cache)
            }
            Self::Off | Self::PrefixOnly(_) | Self::Held(_) => None,
        }
    }

    /// The cache whose read price and reliability apply.
    pub fn cache(&self) -> Option<&Cache> {
        self.prefix_cache().or(self.history_cache(true))
    }

    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Layout(layout) => Some(layout),
            _ => None,
        }
    }

    /// The shorter TTL of the later breakpoints, where a request has two.
    pub fn second_cache(&self) -> Option<&Cache> {
        match self {
            Self::Mixed { history, .. } => Some(history),
            other => other.layout()?.second_cache(),
        }
    }

    /// Its last breakpoint comes after the tokens that the next turn drops, so that turn cannot read the entry.
    pub fn marks_transient(&self) -> bool {
        matches!(self, Self::LastMessage(_))
    }

    pub fn keep_alive(&self) -> Option<KeepAlive> {
        match self {
            Self::KeepAlive(_, keep_alive) => Some(*keep_alive),
            _ => None,
        }
    }

    /// Seconds that an entry in `cache` outlives its write, pings included.
    pub fn lifetime(&self, cache: &Cache) -> f64 {
        cache.ttl.seconds().max(self.life_after_read(cache))
    }

    /// The least seconds that it outlives a read, pings included.
    pub fn life_after_read(&self, cache: &Cache) -> f64 {
        let after_read = cache.life_after_read();
        // Pings that are further apart than a read lasts do not form a chain.
        let pings = self.keep_alive().filter(|keep| keep.every < after_read);
        after_read.seconds()
            + pings.map_or(0.0, |keep| f64::from(keep.pings) * keep.every.seconds())
    }

    /// It takes no more than choosing a TTL.
    pub fn is_simple(&self) -> bool {
        matches!(self, Self::Off | Self::Plain(_))
    }
}

/// How many tokens a model's cache accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SizeLimits {
    pub minimum: u64,
    pub most: u64,
    /// Entries end at multiples of this.
    pub step: u64,
    /// The end of a request that is never read from the cache.
    pub unread_tail: u64,
}

impl SizeLimits {
    pub const NONE: Self = Self {
        minimum: 0,
        most: u64::MAX,
        step: 1,
        unread_tail: 0,
    };

    pub fn of(offer: &Offer) -> Self {
        Self {
            minimum: offer.model.minimum.into(),
            most: offer.rules.most_tokens.map_or(u64::MAX, u64::from),
            step: offer.rules.step_tokens.map_or(1, u64::from).max(1),
            unread_tail: offer.rules.unread_tail.map_or(0, u64::from),
        }
    }

    /// How much of a run of leading tokens can be cached.
    pub fn cacheable(self, tokens: u64) -> u64 {
        if tokens < self.minimum {
            0
        } else if self.step == 1 {
            // Most caches have no step, and a division is slow.
            tokens.min(self.most)
        } else {
            (tokens - tokens % self.step).min(self.most)
        }
    }

    /// The part of a hit that lies in the request's unread tail, and so is billed as ordinary input.
    pub fn unread(self, hit: u64, input: u64) -> u64 {
        hit.saturating_sub(input.saturating_sub(self.unread_tail))
    }
}
