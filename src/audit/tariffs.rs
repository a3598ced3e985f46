//! Which listed prices apply to a record, and what they make of its tokens.

use foldhash::{HashMap, HashMapExt};
use rust_decimal::Decimal;

use crate::logs::{Counts, Labels, Log, Mark, Marks, Record};
use crate::plan::{Key, Pairs};
use crate::pricing::{Bill, CacheId, CacheUse, Expiry, GLOBAL, Offer, Period, Rates, STANDARD, Table, Usage};
use crate::units::{Day, Duration, ValueError, parse_decimal, plain, within};

const HOUR_TTL: Duration = Duration::from_seconds(3600);
const TWELVE_HOUR_TTL: Duration = Duration::from_seconds(12 * 3600);
/// Assumed for a model that no table lists. It is the shortest that any vendor sells.
const UNKNOWN_TTL: f64 = 300.0;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SettingError {
    #[error("the price table has no model {0}")]
    UnknownModel(String),
    #[error("no model has a region {0}")]
    UnknownRegion(String),
}

/// What the user knows about the prices that the log does not say.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Settings {
    /// A logged name, and the id of the listed model that it stands for.
    models: Vec<(String, String)>,
    region: Option<String>,
    pub multiplier: Option<Decimal>,
}

impl Settings {
    pub fn parse_multiplier(text: &str) -> Result<Decimal, ValueError> {
        within(parse_decimal(text)?, Decimal::new(1, 3)..=Decimal::ONE_HUNDRED)
    }

    pub fn map_model(&mut self, table: &Table, logged: &str, listed: &str) -> Result<(), SettingError> {
        let model = table.model(listed).ok_or_else(|| SettingError::UnknownModel(listed.into()))?;
        self.models.push((plain(logged), model.id.clone()));
        Ok(())
    }

    /// For the models that are sold there.
    pub fn set_region(&mut self, table: &Table, region: &str) -> Result<(), SettingError> {
        if !table.models.iter().any(|model| model.region_names().contains(&region)) {
            return Err(SettingError::UnknownRegion(region.into()));
        }
        self.region = Some(region.into());
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub(super) struct Tariff<'a> {
    pub offer: Offer<'a>,
    pub tier: String,
    pub region: String,
    is_tier_unlisted: bool,
    lengths: Vec<u32>,
}

/// With the tariff, it picks one row of prices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct PriceKey {
    period: Period,
    length: u32,
}

#[derive(Debug)]
pub(super) struct Tariffs<'a> {
    all: Vec<Option<Tariff<'a>>>,
    /// For each set of labels.
    of_labels: Vec<usize>,
    /// When an undated record is priced.
    pub table_time: f64,
    pub multiplier: Decimal,
}

impl<'a> Tariff<'a> {
    pub fn new(offer: Offer<'a>, tier: &str, region: &str) -> Self {
        Self {
            lengths: offer.length_thresholds().collect(),
            offer,
            tier: tier.into(),
            region: region.into(),
            is_tier_unlisted: false,
        }
    }

    fn logged(table: &'a Table, settings: &Settings, labels: Labels<&str>) -> Option<Self> {
        let mapped = settings.models.iter().rfind(|(logged, _)| *logged == plain(labels.model));
        let (model, implied) = match mapped {
            Some((_, id)) => (table.model(id)?, GLOBAL),
            None => table.logged_model(labels.model, labels.host)?,
        };
        let regions = [labels.region, settings.region.as_deref().unwrap_or_default()];
        let region =
            regions.into_iter().find(|&region| model.regions.contains_key(region)).unwrap_or(implied);
        let tier = match labels.tier {
            "" => STANDARD,
            // OpenAI and Google report their fast tier so. Anthropic's is a commitment that has no list price.
            "priority" if !model.id.contains("claude") => "fast",
            tier => tier,
        };
        let sold = if model.tiers(region).contains(&tier) { tier } else { STANDARD };
        let offer = Offer::listed(table, model, sold, region)
            .ok()?
            .times(settings.multiplier.unwrap_or(Decimal::ONE));
        Some(Self { is_tier_unlisted: sold != tier, ..Self::new(offer, sold, region) })
    }

    /// Puts its model, tier and region in a link.
    pub fn name_in(&self, pairs: &mut Pairs) {
        for (key, text) in
            [(Key::Model, &self.offer.model.id), (Key::Tier, &self.tier), (Key::Region, &self.region)]
        {
            pairs.set(key, text);
        }
    }

    pub fn price_key(&self, at: f64, input: u64) -> PriceKey {
        let passed = self.lengths.iter().filter(|&&over| input > u64::from(over));
        PriceKey { period: self.offer.period_at(at), length: passed.max().map_or(0, |over| over + 1) }
    }

    /// The same length and kind of hour, on another day's price list.
    pub fn moved(&self, key: PriceKey, at: f64) -> PriceKey {
        PriceKey { period: self.offer.period_on(Day::at(at), key.period.peak), ..key }
    }

    pub fn rates(&self, key: PriceKey) -> Rates<'_> {
        self.offer.rates(key.period, key.length.into())
    }

    /// A record that counts writes used the cache that is asked for; any other, the provider's own.
    pub fn cache_rule(&self, marks: Marks) -> Option<&crate::pricing::CacheRule> {
        let caches = &self.offer.rules.caches;
        caches
            .iter()
            .find(|cache| cache.expiry == Expiry::Sliding && marks.has(Mark::HasWriteField))
            .or(caches.first())
    }

    pub fn long_cache(marks: Marks) -> CacheId {
        CacheId::Ttl(if marks.has(Mark::TwelveHours) { TWELVE_HOUR_TTL } else { HOUR_TTL })
    }

    /// OpenRouter makes a Gemini cache object for a request, and reports its tokens as both written and read.
    fn writes_an_object(&self, marks: Marks) -> bool {
        marks.has(Mark::Overlap) && self.offer.rules.caches.iter().any(|cache| cache.id == CacheId::Object)
    }

    pub fn bill(&self, key: PriceKey, marks: Marks, counts: Counts, mut token_hours: Decimal) -> Bill {
        let (rates, mut counts) = (self.rates(key), counts);
        if marks.has(Mark::NotCharged) {
            return Bill::default();
        }
        if self.writes_an_object(marks) {
            // Its recorded charges fit five minutes of storage.
            token_hours += Decimal::from(std::mem::take(&mut counts.write)) / Decimal::from(12);
        }
        let short = self.cache_rule(marks).map_or(CacheId::Automatic, |rule| rule.id);
        let long =
            Some(Self::long_cache(marks)).filter(|long| rates.row.caches.contains_key(long)).unwrap_or(short);
        let used = |cache, read: u64, write: u64, token_hours| {
            Some(CacheUse { cache, read: read.into(), write: write.into(), token_hours })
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
                used(short, counts.read, counts.write.saturating_sub(counts.write_long), Decimal::ZERO),
                second,
            ],
        })
    }

    pub fn bill_without_cache(&self, key: PriceKey, marks: Marks, counts: Counts) -> Bill {
        let twice = if self.writes_an_object(marks) { counts.write } else { 0 };
        self.bill(
            key,
            marks,
            Counts { uncached: counts.input() - twice, output: counts.output, ..Counts::default() },
            Decimal::ZERO,
        )
    }

    /// The bill for these tokens less what it would be if all their input were read from the cache.
    pub fn premium(&self, key: PriceKey, marks: Marks, counts: Counts) -> crate::units::Money {
        let as_read = Counts { read: counts.input(), ..Counts::default() };
        self.bill(key, marks, counts, Decimal::ZERO).input_side()
            - self.bill(key, marks, as_read, Decimal::ZERO).input_side()
    }
}

impl<'a> Tariffs<'a> {
    pub fn new(log: &Log, table: &'a Table, settings: &Settings) -> Self {
        let (mut all, mut known) = (Vec::new(), HashMap::new());
        let position = |labels: &Labels| {
            *known.entry((labels.model, labels.host, labels.tier, labels.region)).or_insert_with(|| {
                all.push(Tariff::logged(table, settings, labels.map(|&name| log.name(name))));
                all.len() - 1
            })
        };
        Self {
            of_labels: log.labels.iter().map(position).collect(),
            all,
            table_time: table.date.start(),
            multiplier: settings.multiplier.unwrap_or(Decimal::ONE),
        }
    }

    pub fn of(&self, labels: u32) -> Option<&Tariff<'a>> {
        self.all[self.of_labels[labels as usize]].as_ref()
    }

    pub fn price_key(&self, record: &Record) -> PriceKey {
        // No length tier follows from the size of a sum.
        let length = match record.marks {
            marks if marks.has(Mark::LongContext) => 200_001,
            marks if marks.has(Mark::Aggregate) => 0,
            _ => record.counts.input(),
        };
        self.of(record.labels)
            .map(|tariff| tariff.price_key(record.at().unwrap_or(self.table_time), length))
            .unwrap_or_default()
    }

    /// Seconds that what this record writes will last, and whether that is only assumed.
    pub fn lifetime(&self, record: &Record) -> (f64, bool) {
        match (
            Tariff::long_cache(record.marks),
            self.of(record.labels).and_then(|tariff| tariff.cache_rule(record.marks)),
        ) {
            // With both TTLs, the history has the shorter.
            (CacheId::Ttl(ttl), _)
                if record.counts.write > 0 && record.counts.write_long == record.counts.write =>
            {
                (ttl.seconds(), false)
            }
            (_, Some(rule)) => (rule.ttl.seconds(), rule.expiry == Expiry::BestEffort),
            (_, None) => (UNKNOWN_TTL, !record.marks.has(Mark::HasWriteField)),
        }
    }

    /// The record's marks, with those that depend on its model.
    pub fn marked(&self, record: &Record) -> Marks {
        let (mut marks, counts, tariff) = (record.marks, record.counts, self.of(record.labels));
        let is_known =
            marks.has(Mark::HasWriteField) && tariff.is_none_or(|tariff| tariff.offer.rules.reports_writes);
        let minimum = tariff.map_or(0, |tariff| tariff.offer.model.minimum);
        let (mut is_low, mut has_ttls) = (false, false);
        if let Some(tariff) = tariff {
            if (!is_known && !marks.has(Mark::Unauditable) && counts.write == 0) || counts.write_long > 0 {
                let (rates, short) = (tariff.rates(self.price_key(record)), tariff.cache_rule(marks));
                is_low = if counts.write_long > 0 {
                    !rates.row.caches.contains_key(&Tariff::long_cache(marks))
                } else {
                    counts.uncached >= u64::from(minimum.max(1))
                        && short.is_some_and(|rule| rates.cache(rule.id).write > rates.row.input)
                };
            }
            has_ttls =
                tariff.offer.rules.caches.iter().filter(|cache| cache.expiry == Expiry::Sliding).count() > 1;
        }
        marks.set(Mark::Unpriced, tariff.is_none());
        marks.set(Mark::WritesKnown, is_known);
        marks.set(
            Mark::ReachesMinimum,
            counts.read > 0 || counts.input() >= u64::from(minimum) * u64::from(record.requests.max(1)),
        );
        marks.set(Mark::LowerBound, is_low);
        marks.set(Mark::TtlAssumed, has_ttls && counts.write > 0 && !marks.has(Mark::HasTtlSplit));
        marks.set(Mark::TierUnlisted, tariff.is_some_and(|tariff| tariff.is_tier_unlisted));
        marks
    }
}
