use serde::Serialize;

use crate::pricing::{CacheId, CacheRule, Expiry, Offer, Rules, Unset};
use crate::units::{Duration, HOUR};

/// One of a model's caches, with the user's TTL or assumptions filled in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cache {
    pub id: CacheId,
    pub ttl: Duration,
    pub expiry: Expiry,
    /// The chance that a request finds a live entry.
    pub reliability: f64,
    /// Hours of storage billed for each write.
    pub storage_hours: f64,
}

impl Cache {
    pub fn new(rule: &CacheRule, ttl: Duration) -> Self {
        // Made at any minute, an object touches one more clock hour than it lasts, on average.
        let rounding = f64::from(rule.storage_by_clock_hour);
        Self {
            id: rule.id,
            ttl,
            expiry: rule.expiry,
            reliability: rule.reliability.map_or(1.0, |percent| f64::from(percent) / 100.0),
            storage_hours: if rule.expiry == Expiry::Object { ttl.seconds() / HOUR + rounding } else { 0.0 },
        }
    }

    pub fn is_object(&self) -> bool {
        self.expiry == Expiry::Object
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct KeepAlive {
    /// The most pings in one pause.
    pub pings: u32,
    pub every: Duration,
}

impl KeepAlive {
    pub fn default_spacing(ttl: Duration) -> Duration {
        ttl.scaled(0.8)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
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
}

impl Policy {
    /// Those that take more than choosing a TTL. `keep_alive` gives the best pings for a cache, if any pay.
    pub fn elaborate(
        caches: &[Cache],
        rules: &Rules,
        in_conversation: bool,
        keep_alive: &mut dyn FnMut(&Cache) -> Option<Self>,
    ) -> Vec<Self> {
        let sliding: Vec<Cache> =
            caches.iter().copied().filter(|cache| cache.expiry == Expiry::Sliding).collect();
        let mut policies = Vec::new();
        // Where a TTL is an option of the whole request, there is no breakpoint to place.
        if in_conversation && rules.api.has_breakpoints() {
            policies.extend(sliding.iter().copied().map(Self::PrefixOnly));
        }
        if let (true, &[history, prefix]) = (in_conversation && rules.mixed_ttls, sliding.as_slice()) {
            policies.push(Self::Mixed { prefix, history });
        }
        policies.extend(sliding.iter().filter_map(keep_alive));
        policies.extend(caches.iter().copied().filter(Cache::is_object).map(Self::Held));
        policies.extend(
            sliding.first().copied().filter(|_| rules.unset == Unset::LastMessage).map(Self::LastMessage),
        );
        policies
    }

    pub fn id(&self) -> String {
        let name = |cache: &Cache| match cache.id {
            CacheId::Automatic => cache.id.to_string(),
            _ => cache.ttl.to_string(),
        };
        match self {
            Self::Off => "off".into(),
            Self::Plain(cache) => name(cache),
            Self::PrefixOnly(cache) => format!("{}-prefix-only", name(cache)),
            Self::Mixed { prefix, history } => format!("{}-prefix-{}-history", name(prefix), name(history)),
            Self::KeepAlive(cache, keep) => format!("{}-keep-alive-{}", name(cache), keep.pings),
            Self::Held(_) => "object-held".into(),
            Self::LastMessage(_) => "provider-default".into(),
        }
    }

    pub fn prefix_cache(&self) -> Option<&Cache> {
        match self {
            Self::Off | Self::LastMessage(_) => None,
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

    pub fn keep_alive(&self) -> Option<KeepAlive> {
        match self {
            Self::KeepAlive(_, keep_alive) => Some(*keep_alive),
            _ => None,
        }
    }

    /// Seconds that an entry in `cache` outlives its last use, pings included.
    pub fn lifetime(&self, cache: &Cache) -> f64 {
        cache.ttl.seconds()
            + self.keep_alive().map_or(0.0, |keep| f64::from(keep.pings) * keep.every.seconds())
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
}

impl SizeLimits {
    pub const NONE: Self = Self { minimum: 0, most: u64::MAX };

    pub fn of(offer: &Offer) -> Self {
        Self {
            minimum: offer.model.minimum.into(),
            most: offer.rules.most_tokens.map_or(u64::MAX, u64::from),
        }
    }

    /// How much of a run of leading tokens can be cached.
    pub fn cacheable(self, tokens: u64) -> u64 {
        if tokens < self.minimum { 0 } else { tokens.min(self.most) }
    }
}
