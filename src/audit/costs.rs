//! What a cell's records cost, what they would have cost with no cache, and what their misses cost.

use foldhash::HashMap;
use rust_decimal::Decimal;

use super::Audit;
use super::cells::{CellKey, Sums};
use super::tariffs::{PriceKey, Tariff};
use crate::logs::{Counts, Mark, Marks};
use crate::pricing::{Bill, Surcharged};
use crate::units::{Currency, Money};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Costs {
    pub currency: Currency,
    pub actual: Money,
    /// Its tokens have list prices in that currency.
    pub is_listed: bool,
    /// `None` if neither a list price nor the records show it.
    pub without_cache: Option<Money>,
    /// What the lost tokens cost over reading them.
    pub misses: Money,
}

/// What one token of each kind costs, as the tariff bills it, in whole units of the last decimal place. Multiplying
/// these gives the tariff's own bill with less work, which counts where each request is priced by itself.
#[derive(Clone, Copy)]
struct TokenPrices {
    units: [u64; 5],
    places: u32,
}

impl TokenPrices {
    /// Sums with the same places add fastest, and these hold every listed price.
    const USUAL_PLACES: u32 = 12;
    const MOST_PLACES: u32 = 18;

    /// `None` where a bill is more than tokens times prices, or where some price has too many places.
    fn of(tariff: &Tariff, price: PriceKey, marks: Marks) -> Option<Self> {
        if marks.intersects(Mark::CacheObject | Mark::Overlap) {
            return None;
        }
        let none = Counts::default();
        let tokens = [
            Counts { read: 1, ..none },
            Counts { write: 1, ..none },
            Counts {
                write: 1,
                write_long: 1,
                ..none
            },
            Counts {
                uncached: 1,
                ..none
            },
            Counts { output: 1, ..none },
        ];
        let prices = tokens.map(|token| {
            tariff
                .bill(price, marks, token, Decimal::ZERO)
                .total()
                .0
                .normalize()
        });
        let places = prices
            .iter()
            .map(Decimal::scale)
            .fold(Self::USUAL_PLACES, u32::max);
        let mut units = [0; 5];
        for (units, price) in units.iter_mut().zip(prices) {
            let whole = price
                .mantissa()
                .checked_mul(10_i128.pow(places - price.scale()))?;
            *units = whole.try_into().ok()?;
        }
        (places <= Self::MOST_PLACES).then_some(Self { units, places })
    }

    /// `None` past the largest decimal.
    fn cost(&self, counts: Counts) -> Option<Money> {
        let short_writes = counts.write.saturating_sub(counts.write_long);
        let tokens = [
            counts.read,
            short_writes,
            counts.write_long,
            counts.uncached,
            counts.output,
        ];
        let units = tokens
            .iter()
            .zip(self.units)
            .try_fold(0_u128, |sum, (&tokens, units)| {
                sum.checked_add(u128::from(tokens) * u128::from(units))
            })?;
        Decimal::try_from_i128_with_scale(units.try_into().ok()?, self.places)
            .ok()
            .map(Money)
    }
}

/// Prices cells, and remembers each row of prices that it meets.
pub(super) struct Pricer<'a> {
    audit: &'a Audit<'a>,
    known: HashMap<(usize, PriceKey, Marks), Option<TokenPrices>>,
}

/// One row of one tariff's prices.
struct Prices<'a> {
    tariff: &'a Tariff<'a>,
    key: &'a CellKey,
    by_token: Option<TokenPrices>,
}

impl Prices<'_> {
    fn quickly(&self, counts: Counts) -> Option<Money> {
        self.by_token.as_ref()?.cost(counts)
    }

    fn surcharge(&self, used: Surcharged) -> Money {
        self.tariff.surcharge(self.key.price, self.key.marks, used)
    }

    fn actual(&self, sums: &Sums) -> Money {
        let rare = sums.rare();
        let quick = self
            .quickly(sums.counts)
            .filter(|_| rare.token_hours.is_zero());
        let billed = || {
            self.tariff
                .bill(
                    self.key.price,
                    self.key.marks,
                    sums.counts,
                    rare.token_hours,
                )
                .total()
        };
        quick.unwrap_or_else(billed) + self.surcharge(rare.surcharged)
    }

    fn without_cache(&self, sums: &Sums) -> Money {
        let Sums { counts, .. } = *sums;
        let quick = self.quickly(Counts {
            uncached: counts.input(),
            output: counts.output,
            ..Counts::default()
        });
        let billed = || {
            self.tariff
                .bill_without_cache(self.key.price, self.key.marks, counts)
                .total()
        };
        quick.unwrap_or_else(billed)
            + self.surcharge(Surcharged {
                audio_read: 0,
                ..sums.rare().surcharged
            })
    }

    fn misses(&self, lost: Counts) -> Money {
        if lost == Counts::default() {
            return Money::ZERO;
        }
        let as_read = Counts {
            read: lost.input(),
            ..Counts::default()
        };
        match self.quickly(lost).zip(self.quickly(as_read)) {
            Some((paid, as_read)) => paid - as_read,
            None => self.tariff.premium(self.key.price, self.key.marks, lost),
        }
    }
}

impl<'a> Pricer<'a> {
    pub fn new(audit: &'a Audit<'a>) -> Self {
        Self {
            audit,
            known: HashMap::default(),
        }
    }

    fn prices<'k>(&mut self, key: &'k CellKey) -> Option<Prices<'k>>
    where
        'a: 'k,
    {
        let tariffs = &self.audit.tariffs;
        let tariff = tariffs.of(key.labels)?;
        let by_token = *self
            .known
            .entry((tariffs.number_of(key.labels), key.price, key.marks))
            .or_insert_with(|| TokenPrices::of(tariff, key.price, key.marks));
        Some(Prices {
            tariff,
            key,
            by_token,
        })
    }

    /// The whole cost at list prices, whatever the records say that they cost.
    pub fn listed(&mut self, key: &CellKey, sums: &Sums) -> Option<(Money, Currency)> {
        self.prices(key)
            .map(|prices| (prices.actual(sums), prices.tariff.offer.currency))
    }

    /// `None` if it is unpriced.
    pub fn costs(&mut self, key: &CellKey, sums: &Sums) -> Option<Costs> {
        let listed = self.prices(key).map(|prices| Costs {
            currency: prices.tariff.offer.currency,
            actual: prices.actual(sums),
            is_listed: true,
            without_cache: Some(prices.without_cache(sums)),
            misses: prices.misses(sums.lost()),
        });
        let Some(currency) = key.charged_in else {
            return listed;
        };
        let listed = listed.filter(|listed| listed.currency == currency);
        let stated = sums.rare();
        let saving = match listed {
            _ if key.states_saving => Some(stated.billed_saving),
            Some(listed) => listed.without_cache.map(|without| without - listed.actual),
            None => (sums.counts.cached() == 0).then_some(Money::ZERO),
        };
        Some(Costs {
            currency,
            actual: stated.billed,
            is_listed: listed.is_some(),
            without_cache: saving.map(|saving| stated.billed + saving),
            misses: listed.map_or(Money::ZERO, |listed| listed.misses),
        })
    }
}

impl Audit<'_> {
    /// A cell's tokens as text at list prices, if its costs have any.
    pub(crate) fn token_bill(&self, cell: &super::cells::Cell) -> Option<Bill> {
        let CellKey {
            labels,
            price,
            marks,
            ..
        } = cell.key;
        let tariff = self
            .tariffs
            .of(labels)
            .filter(|_| cell.costs.is_some_and(|costs| costs.is_listed))?;
        Some(tariff.bill(price, marks, cell.sums.counts, cell.sums.rare().token_hours))
    }
}
