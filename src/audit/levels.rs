//! What some requests add up to, and the arithmetic that splits the difference between two such sums.

use foldhash::HashMap;
use rust_decimal::Decimal;
use strum::VariantArray;

use super::cells::Cell;
use super::{Audit, Cause};
use crate::logs::{Counts, Record};
use crate::units::{Currency, Day};

pub(super) const READ: usize = 0;
pub(super) const WRITE: usize = 1;
pub(super) const UNCACHED: usize = 2;
pub(super) const OUTPUT: usize = 3;
/// The writes that have the longer TTL. Their price is what that adds to a write.
pub(super) const LONG: usize = 4;
type ByKind = [f64; 5];

fn by_kind(counts: Counts) -> ByKind {
    [
        counts.read,
        counts.write,
        counts.uncached,
        counts.output,
        counts.write_long,
    ]
    .map(|tokens| tokens as f64)
}

fn cost(tokens: ByKind, prices: ByKind) -> f64 {
    tokens
        .iter()
        .zip(prices)
        .map(|(tokens, price)| tokens * price)
        .sum()
}

/// One cell's prices on one day's list.
#[derive(Clone, Copy)]
pub(super) struct CellPrices {
    pub currency: Currency,
    each: ByKind,
    /// What the cell really cost beyond those, for each of its records: later prices, fees and own charges.
    rest: f64,
    cause: Option<Cause>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Level {
    pub requests: f64,
    pub tokens: ByKind,
    /// Each price times the tokens of the requests that were offered it.
    pub offered: ByKind,
    /// At the one day's prices, and as it was.
    pub listed: f64,
    pub actual: f64,
    lost: [f64; Cause::VARIANTS.len()],
}

/// These add up to the difference between two costs.
#[derive(Debug, Clone, Default)]
pub(super) struct Split {
    pub requests: f64,
    pub size: f64,
    pub cached_share: f64,
    pub ttl: f64,
    pub price: f64,
    pub mix: f64,
    /// What each explains of `cached_share`.
    pub causes: Vec<(Cause, f64)>,
    pub has_ttl_fallen: bool,
}

impl std::ops::AddAssign<&Self> for Level {
    fn add_assign(&mut self, other: &Self) {
        let add = |own: &mut [f64], more: &[f64]| {
            own.iter_mut()
                .zip(more)
                .for_each(|(own, more)| *own += more);
        };
        self.requests += other.requests;
        self.listed += other.listed;
        self.actual += other.actual;
        add(&mut self.tokens, &other.tokens);
        add(&mut self.offered, &other.offered);
        add(&mut self.lost, &other.lost);
    }
}

impl Level {
    #[inline]
    fn of(prices: &CellPrices, counts: Counts, [requests, records, lost]: [u64; 3]) -> Self {
        let tokens = by_kind(counts);
        let listed = cost(tokens, prices.each);
        let mut level = Self {
            requests: requests as f64,
            tokens,
            listed,
            actual: listed + prices.rest * records as f64,
            ..Self::default()
        };
        level.offered = prices.each.map(|price| price * level.all_tokens());
        prices
            .cause
            .inspect(|&cause| level.lost[cause as usize] = lost as f64);
        level
    }

    pub fn of_cell(prices: &CellPrices, Cell { sums, .. }: &Cell) -> Self {
        Self::of(
            prices,
            sums.counts,
            [sums.requests, sums.records, sums.lost().input()],
        )
    }

    pub fn of_record(prices: &CellPrices, record: &Record, lost: u64) -> Self {
        Self::of(prices, record.counts, [record.requests.into(), 1, lost])
    }

    pub fn sum<'a>(levels: impl IntoIterator<Item = &'a Self>) -> Self {
        levels.into_iter().fold(Self::default(), |mut sum, level| {
            sum += level;
            sum
        })
    }

    pub fn input(&self) -> f64 {
        self.tokens[..OUTPUT].iter().sum()
    }

    pub fn all_tokens(&self) -> f64 {
        self.input() + self.tokens[OUTPUT]
    }

    fn long_share(&self) -> f64 {
        self.tokens[LONG] / self.tokens[WRITE].max(1.0)
    }

    /// `then` with this level's length. A longer prompt can add to any kind of input, so the kinds that grew share
    /// what was added. Only tokens that moved from one kind to another are left for the cache to answer for.
    fn resized(&self, then: ByKind) -> ByKind {
        let added = self.input() - then[..OUTPUT].iter().sum::<f64>();
        let moved_alike =
            |kind: usize| ((self.tokens[kind] - then[kind]) * added.signum()).max(0.0);
        let all: f64 = (0..OUTPUT).map(moved_alike).sum();
        std::array::from_fn(|kind| {
            if kind < OUTPUT {
                then[kind] + added * moved_alike(kind) / all.max(f64::MIN_POSITIVE)
            } else {
                self.tokens[kind]
            }
        })
    }

    /// The share of `unread` tokens that each cause accounts for. They add up to 1 at most.
    fn shares_of_causes(&self, before: &Self, unread: f64) -> impl Iterator<Item = (Cause, f64)> {
        let growth = self.input() / before.input().max(1.0);
        let added = move |cause: Cause| {
            ((self.lost[cause as usize] - before.lost[cause as usize] * growth) * unread.signum())
                .max(0.0)
        };
        let known = Cause::VARIANTS
            .iter()
            .copied()
            .filter(move |&cause| cause != Cause::Unknown && added(cause) > 0.0);
        let all = known.clone().map(added).sum::<f64>().max(unread.abs());
        known.map(move |cause| (cause, added(cause) / all))
    }

    /// In this order: requests, their size, the share read from the cache, the TTL, the price, and the mix of models.
    pub fn since(&self, before: &Self) -> Split {
        let difference = self.actual - before.actual;
        if [self, before]
            .iter()
            .any(|level| level.listed <= 0.0 || level.requests <= 0.0)
        {
            return Split {
                requests: difference,
                ..Split::default()
            };
        }
        let growth = self.requests / before.requests;
        let markup = before.actual / before.listed;
        let mut prices = before
            .offered
            .map(|offered| offered / before.all_tokens() * markup);
        let premium = std::mem::take(&mut prices[LONG]);
        prices[WRITE] += premium * before.long_share();

        let then = before.tokens.map(|tokens| tokens * growth);
        let resized = self.resized(then);
        let mut split = Split {
            requests: before.actual * (growth - 1.0),
            size: cost(resized, prices) - cost(then, prices),
            cached_share: cost(self.tokens, prices) - cost(resized, prices),
            ttl: premium * (self.tokens[LONG] - self.tokens[WRITE] * before.long_share()),
            price: self.actual - self.listed * markup,
            has_ttl_fallen: self.tokens[WRITE] > 0.0
                && before.long_share() - self.long_share() > 0.5,
            ..Split::default()
        };
        split.mix =
            difference - split.requests - split.size - split.cached_share - split.ttl - split.price;
        let mut shares: Vec<_> = self
            .shares_of_causes(before, resized[READ] - self.tokens[READ])
            .collect();
        if split.has_ttl_fallen && split.cached_share > 0.0 {
            // Without ids most expiries cannot be seen one by one, but a shorter TTL explains them.
            shares.retain(|(cause, _)| !matches!(cause, Cause::Expired | Cause::ColdStart));
            shares.push((
                Cause::Expired,
                1.0 - shares.iter().map(|(_, share)| share).sum::<f64>(),
            ));
        }
        split.causes = shares
            .into_iter()
            .map(|(cause, share)| (cause, share * split.cached_share))
            .collect();
        split
    }
}

impl Audit<'_> {
    /// For each cell, on the list of `day`. `None` where it is unpriced or does not pass, as most may not.
    pub(super) fn cell_prices(
        &self,
        passes: &dyn Fn(&Cell) -> bool,
        day: Day,
    ) -> Vec<Option<Box<CellPrices>>> {
        const MANY: u64 = 1_000_000;
        let mut known = HashMap::default();
        let prices = |cell: &Cell| {
            let Cell { key, sums, costs } = cell;
            let costs = costs.filter(|_| passes(cell))?;
            let actual = costs.actual.approximate();
            let tokens = by_kind(sums.counts);
            // With no list, a record's own charge is spread evenly over its tokens.
            let flat = actual / tokens[..LONG].iter().sum::<f64>().max(1.0);
            let each = self
                .tariffs
                .of(key.labels)
                .filter(|_| costs.is_listed)
                .map_or([flat, flat, flat, flat, 0.0], |tariff| {
                    *known
                        .entry((std::ptr::from_ref(tariff), key.price, key.marks))
                        .or_insert_with(|| {
                            let price = tariff.moved(key.price, day.start());
                            let mut each: ByKind = std::array::from_fn(|kind| {
                                let of =
                                    |kinds: &[usize]| if kinds.contains(&kind) { MANY } else { 0 };
                                let counts = Counts {
                                    read: of(&[READ]),
                                    write: of(&[WRITE, LONG]),
                                    write_long: of(&[LONG]),
                                    uncached: of(&[UNCACHED]),
                                    output: of(&[OUTPUT]),
                                };
                                tariff
                                    .bill(price, key.marks, counts, Decimal::ZERO)
                                    .total()
                                    .approximate()
                                    / MANY as f64
                            });
                            each[LONG] -= each[WRITE];
                            each
                        })
                });
            Some(Box::new(CellPrices {
                currency: costs.currency,
                each,
                rest: (actual - cost(tokens, each)) / sums.records as f64,
                cause: key.cause,
            }))
        };
        self.cells.iter().map(prices).collect()
    }

    /// Each dated record that has prices, with its cell's position and what it adds, in no order of time.
    pub(super) fn record_levels<'s>(
        &'s self,
        prices: &'s [Option<Box<CellPrices>>],
    ) -> impl Iterator<Item = (&'s Record, usize, Level)> {
        let records = self
            .log
            .records
            .iter()
            .zip(&self.cell_of)
            .zip(&self.findings);
        records.filter_map(|((record, &cell), finding)| {
            let prices = prices[cell as usize]
                .as_ref()
                .filter(|_| record.at().is_some())?;
            Some((
                record,
                cell as usize,
                Level::of_record(prices, record, finding.lost),
            ))
        })
    }
}
