//! Which listed prices apply to a record, and what they make of its tokens.

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::{HashMap, HashMapExt};
use rust_decimal::Decimal;

use crate::logs::{Counts, Labels, Log, Mark, Marks, Record};
use crate::pricing::{
    Api, Bill, CacheId, CacheUse, Deal, Expiry, GLOBAL, Host, Offer, PriceBook, PricePeriod, Rates,
    STANDARD, Surcharged, Table, Usage,
};
use crate::units::{Day, Duration, HOUR, Money, plain};

const HOUR_TTL: Duration = Duration::from_seconds(3600);
const TWELVE_HOUR_TTL: Duration = Duration::from_seconds(12 * 3600);
/// Assumed for a model that no table lists. It is the shortest that any vendor sells.
const UNKNOWN_TTL: f64 = 300.0;
/// No listed model takes a longer prompt.
const LARGEST_CONTEXT: u64 = 2_100_000;
/// Past so many names of models, it pays to rule most out by their words.
const MANY_NAMES: usize = 100;
/// A longer span has much the same share of peak hours as its first month.
const MOST_SPANNED_HOURS: f64 = 744.0;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, BorshSerialize, BorshDeserialize)]
pub enum SettingError {
    #[error("the price table has no model {0}")]
    UnknownModel(String),
    #[error("no model has a region {0}")]
    UnknownRegion(String),
}

/// What the user knows about the prices that the log does not say.
#[derive(Debug, Clone, PartialEq, Default, BorshSerialize, BorshDeserialize)]
pub struct Settings {
    /// A logged name, and the id of the listed model that it stands for.
    pub models: Vec<(String, String)>,
    /// For the models that are sold there.
    pub region: Option<String>,
    /// On top of the book's prices.
    pub multiplier: Option<Decimal>,
    pub book: PriceBook,
    /// Times that name no zone are in the zone in which days are cut. Otherwise they are in UTC.
    pub has_local_times: bool,
}

impl Settings {
    pub fn check(&self, table: &Table) -> Result<(), SettingError> {
        if let Some((_, listed)) = self.models.iter().find(|(_, listed)| {
            table.model(listed).is_none() && self.book.private(listed, table).is_none()
        }) {
            return Err(SettingError::UnknownModel(listed.clone()));
        }
        let is_sold = |region: &&String| {
            table
                .models
                .iter()
                .any(|model| model.region_names().contains(&region.as_str()))
        };
        match self.region.iter().find(|region| !is_sold(region)) {
            Some(region) => Err(SettingError::UnknownRegion(region.clone())),
            None => Ok(()),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Tariff<'a> {
    pub offer: Offer<'a>,
    pub deal: Deal,
    pub tier: String,
    pub region: String,
    pub is_tier_unlisted: bool,
    /// The most input that one request can have.
    pub largest_request: u64,
}

/// With the tariff, it picks one row of prices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct PriceKey {
    period: PricePeriod,
    length: u32,
    /// For a sum that spans both kinds of hour: how many of its hours are peak, and how many it has.
    peak_hours: u16,
    hours: u16,
}

impl PriceKey {
    pub fn is_blended(self) -> bool {
        self.peak_hours > 0
    }
}

#[derive(Debug)]
pub(crate) struct Tariffs<'a> {
    all: Vec<Option<Box<Tariff<'a>>>>,
    /// For each set of labels.
    of_labels: Vec<usize>,
    /// For each tariff, whether its requests went through a host whose prices vary by route.
    is_routed: Vec<bool>,
    /// When an undated record is priced.
    pub table_time: f64,
}

impl<'a> Tariff<'a> {
    pub fn new(offer: Offer<'a>, tier: &str, region: &str) -> Self {
        // A price for longer prompts shows that the listed window can be exceeded.
        let context = offer
            .model
            .context
            .filter(|context| offer.length_thresholds().all(|over| over < *context));
        Self {
            largest_request: context.map_or(LARGEST_CONTEXT, u64::from),
            offer,
            deal: Deal::default(),
            tier: tier.into(),
            region: region.into(),
            is_tier_unlisted: false,
        }
    }

    fn logged(table: &'a Table, settings: &Settings, labels: Labels<&str>) -> Option<Self> {
        let mapped = settings
            .models
            .iter()
            .rfind(|(logged, _)| plain(logged) == plain(labels.model));
        let private = settings
            .book
            .private(mapped.map_or(labels.model, |(_, id)| id), table);
        let (model, implied) = match (&private, mapped) {
            (Some((like, _)), _) => (*like, GLOBAL),
            (None, Some((_, id))) => (table.model(id)?, GLOBAL),
            (None, None) => table.logged_model(labels.model, labels.host)?,
        };
        let mut deal = private.map_or_else(|| settings.book.deal(model, table), |(_, deal)| deal);
        deal.multiplier *= settings.multiplier.unwrap_or(Decimal::ONE);
        let regions = [
            labels.region,
            settings.region.as_deref().unwrap_or_default(),
        ];
        let region = regions
            .into_iter()
            .find(|&region| model.regions.contains_key(region))
            .unwrap_or(implied);
        let tier = match labels.tier {
            "" => STANDARD,
            // OpenAI and Google report their fast tier so. Anthropic's is a commitment that has no list price.
            "priority"
                if table
                    .rules_of(model)
                    .is_none_or(|rules| rules.api != Api::Anthropic) =>
            {
                "fast"
            }
            tier => tier,
        };
        let sold = if model.tiers(region).contains(&tier) {
            tier
        } else {
            STANDARD
        };
        let offer = deal.offer(table, model, sold, region).ok()?;
        Some(Self {
            deal,
            is_tier_unlisted: sold != tier,
            ..Self::new(offer, sold, region)
        })
    }

    pub fn price_key(&self, at: f64, input: u64) -> PriceKey {
        PriceKey {
            period: self.offer.period_at(at),
            length: self.offer.length_tier(input),
            ..PriceKey::default()
        }
    }

    /// For requests that are spread evenly over so many seconds.
    fn spread_key(&self, at: f64, span: f64, input: u64) -> PriceKey {
        let key = self.price_key(at, input);
        if span <= HOUR || self.offer.calendar.is_none() {
            return key;
        }
        let hours = (span / HOUR).ceil().min(MOST_SPANNED_HOURS) as u16;
        let peak_hours = (0..hours)
            .filter(|&hour| self.offer.period_at(at + f64::from(hour) * HOUR).peak)
            .count() as u16;
        if peak_hours == 0 || peak_hours == hours {
            return key;
        }
        PriceKey {
            period: PricePeriod {
                peak: false,
                ..key.period
            },
            peak_hours,
            hours,
            ..key
        }
    }

    /// Whether a request of this size costs more for each token than a short one.
    pub fn is_long(&self, input: u64) -> bool {
        self.offer.length_tier(input) > 0
    }

    /// The same length and kind of hour, on another day's price list.
    pub fn moved(&self, key: PriceKey, at: f64) -> PriceKey {
        PriceKey {
            period: self.offer.period_on(Day::at(at), key.period.peak),
            ..key
        }
    }

    pub fn rates(&self, key: PriceKey) -> Rates<'_> {
        self.offer.rates(key.period, key.length.into())
    }

    /// A record that counts writes used the cache that is asked for; any other, the provider's own.
    pub fn cache_rule(&self, marks: Marks) -> Option<&crate::pricing::CacheRule> {
        let caches = &self.offer.rules.caches;
        caches
            .iter()
            .find(|cache| cache.expiry == Expiry::Sliding && marks.contains(Mark::HasWriteField))
            .or(caches.first())
    }

    pub fn long_cache(marks: Marks) -> CacheId {
        CacheId::Ttl(if marks.contains(Mark::TwelveHours) {
            TWELVE_HOUR_TTL
        } else {
            HOUR_TTL
        })
    }

    /// OpenRouter makes a Gemini cache object for a request, and reports its tokens as both written and read.
    fn writes_an_object(&self, marks: Marks) -> bool {
        marks.contains(Mark::Overlap)
            && self
                .offer
                .rules
                .caches
                .iter()
                .any(|cache| cache.id == CacheId::Object)
    }

    pub fn bill(&self, key: PriceKey, marks: Marks, counts: Counts, token_hours: Decimal) -> Bill {
        if marks.contains(Mark::NotCharged) {
            return Bill::default();
        }
        let usual = self.bill_at(self.rates(key), marks, counts, token_hours);
        if !key.is_blended() {
            return usual;
        }
        let peak_rates = self.offer.rates(
            PricePeriod {
                peak: true,
                ..key.period
            },
            key.length.into(),
        );
        let share = Decimal::from(key.peak_hours) / Decimal::from(key.hours);
        usual.times(Decimal::ONE - share)
            + self
                .bill_at(peak_rates, marks, counts, token_hours)
                .times(share)
    }

    /// What audio and web searches add to a bill.
    pub fn surcharge(&self, key: PriceKey, marks: Marks, used: Surcharged) -> Money {
        if used == Surcharged::default() || marks.contains(Mark::NotCharged) {
            return Money::ZERO;
        }
        self.rates(key).audio_surcharge(used)
            + self.offer.search_fee(used.searches).unwrap_or_default()
    }

    fn bill_at(
        &self,
        rates: Rates,
        marks: Marks,
        mut counts: Counts,
        mut token_hours: Decimal,
    ) -> Bill {
        if marks.contains(Mark::CacheObject) {
            let made = CacheUse {
                cache: CacheId::Object,
                read: Decimal::ZERO,
                write: counts.write.into(),
                token_hours,
            };
            return rates.bill(&Usage {
                caches: [Some(made), None],
                ..Usage::default()
            });
        }
        if self.writes_an_object(marks) {
            // Its recorded charges fit five minutes of storage.
            token_hours += Decimal::from(std::mem::take(&mut counts.write)) / Decimal::from(12);
        }
        let short = self
            .cache_rule(marks)
            .map_or(CacheId::Automatic, |rule| rule.id);
        let long = Some(Self::long_cache(marks))
            .filter(|long| rates.row.caches.contains_key(long))
            .unwrap_or(short);
        let used = |cache, read: u64, write: u64, token_hours| {
            Some(CacheUse {
                cache,
                read: read.into(),
                write: write.into(),
                token_hours,
            })
        };
        let second = if token_hours.is_zero() {
            used(long, 0, counts.write_long, Decimal::ZERO)
        } else {
            used(CacheId::Object, 0, 0, token_hours)
        };
        rates.bill(&Usage {
            uncached: counts.uncached.into(),
            output: counts.output.into(),
            caches: [
                used(
                    short,
                    counts.read,
                    counts.write.saturating_sub(counts.write_long),
                    Decimal::ZERO,
                ),
                second,
            ],
        })
    }

    pub fn bill_without_cache(&self, key: PriceKey, marks: Marks, counts: Counts) -> Bill {
        // An object's tokens are counted again by each request that reads it.
        let is_object = self.writes_an_object(marks) || marks.contains(Mark::CacheObject);
        let twice = if is_object { counts.write } else { 0 };
        self.bill(
            key,
            marks & !Mark::CacheObject,
            Counts {
                uncached: counts.input() - twice,
                output: counts.output,
                ..Counts::default()
            },
            Decimal::ZERO,
        )
    }

    /// The bill for these tokens less what it would be if all their input were read from the cache.
    pub fn premium(&self, key: PriceKey, marks: Marks, counts: Counts) -> Money {
        let as_read = Counts {
            read: counts.input(),
            ..Counts::default()
        };
        self.bill(key, marks, counts, Decimal::ZERO).input_side()
            - self.bill(key, marks, as_read, Decimal::ZERO).input_side()
    }
}

impl<'a> Tariffs<'a> {
    pub fn new(log: &Log, table: &'a Table, settings: &Settings) -> Self {
        let mut all = Vec::new();
        let mut is_routed = Vec::new();
        let mut known = HashMap::new();
        let vocabulary = std::cell::LazyCell::new(|| crate::pricing::Vocabulary::of(table));
        let position = |labels: &Labels| {
            *known
                .entry((labels.model, labels.host, labels.tier, labels.region))
                .or_insert_with(|| {
                    let has_own_names = !settings.models.is_empty() || !settings.book.is_empty();
                    let is_ruled_out = all.len() > MANY_NAMES
                        && !has_own_names
                        && !vocabulary.may_name_a_model(log.name(labels.model));
                    all.push(
                        (!is_ruled_out)
                            .then(|| {
                                Tariff::logged(table, settings, labels.map(|&name| log.name(name)))
                            })
                            .flatten()
                            .map(Box::new),
                    );
                    let path = log
                        .name(labels.model)
                        .rsplit_once('/')
                        .map_or("", |(path, _)| path);
                    let reseller =
                        Host::reseller_in(path).or(Host::reseller_in(log.name(labels.host)));
                    is_routed.push(reseller.is_some_and(Host::varies_by_route));
                    all.len() - 1
                })
        };
        Self {
            of_labels: log.labels.iter().map(position).collect(),
            all,
            is_routed,
            table_time: table.date.start(),
        }
    }

    pub fn of(&self, labels: u32) -> Option<&Tariff<'a>> {
        self.all[self.of_labels[labels as usize]].as_deref()
    }

    /// Sets of labels with one number have one tariff.
    pub fn number_of(&self, labels: u32) -> usize {
        self.of_labels[labels as usize]
    }

    pub fn varies_by_route(&self, labels: u32) -> bool {
        self.is_routed[self.of_labels[labels as usize]]
    }

    pub fn price_key(&self, record: &Record) -> PriceKey {
        // No length tier follows from the size of a sum.
        let length = match record.marks {
            marks if marks.contains(Mark::Rollup) => {
                record.rolled().map_or(0, |rolled| rolled.longer_than + 1)
            }
            marks if marks.contains(Mark::LongContext) => 200_001,
            marks if marks.contains(Mark::Aggregate) => 0,
            _ => record.counts.input(),
        };
        let at = record.at().unwrap_or(self.table_time);
        self.of(record.labels)
            .map(|tariff| tariff.spread_key(at, record.span(), length))
            .unwrap_or_default()
    }

    /// Seconds that what this record writes will last, and whether that is only assumed.
    pub fn lifetime(&self, record: &Record) -> (f64, bool) {
        match (
            Tariff::long_cache(record.marks),
            self.of(record.labels)
                .and_then(|tariff| tariff.cache_rule(record.marks)),
        ) {
            // With both TTLs, the history has the shorter.
            (CacheId::Ttl(ttl), _)
                if record.counts.write > 0 && record.counts.write_long == record.counts.write =>
            {
                (ttl.seconds(), false)
            }
            (_, Some(rule)) => (rule.ttl.seconds(), rule.expiry == Expiry::BestEffort),
            (_, None) => (UNKNOWN_TTL, !record.marks.contains(Mark::HasWriteField)),
        }
    }
}
