//! Sums, rates and money for any part of a log.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use strum::VariantArray;

use super::cells::{Cell, Sums};
use super::{Audit, Filter};
use crate::cache::HitRate;
use crate::logs::{Counts, Mark};
use crate::units::{Currency, Day, Money};

/// Different currencies are never added.
#[derive(Debug, Clone, PartialEq, Default, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Amounts(pub BTreeMap<Currency, Money>);

impl Amounts {
    pub fn add(&mut self, currency: Currency, amount: Money) {
        *self.0.entry(currency).or_default() += amount;
    }

    pub fn of(&self, currency: Currency) -> Money {
        self.0.get(&currency).copied().unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Totals {
    pub requests: u64,
    pub read: u64,
    pub write: u64,
    pub uncached: u64,
    pub output: u64,
    pub eligible_hit_rate: Option<f64>,
    pub input_reuse_share: Option<f64>,
    /// How many requests each rate covers.
    pub eligible_requests: u64,
    pub auditable_requests: u64,
    pub cost: Amounts,
    pub cost_without_cache: Amounts,
    pub net_savings: Amounts,
    pub unauditable: u64,
    pub unpriced: u64,
    /// Some requests used the cache, and nothing shows what they would have cost without it.
    #[serde(skip)]
    pub has_unknown_saving: bool,
}

/// [`Amounts`] while very many are being added.
#[derive(Clone, Copy, Default)]
pub(super) struct Purse([Option<Money>; Currency::VARIANTS.len()]);

impl Purse {
    pub fn add(&mut self, currency: Currency, amount: Money) {
        *self.0[currency as usize].get_or_insert_default() += amount;
    }

    pub fn held(self) -> impl Iterator<Item = (Currency, Money)> {
        Currency::VARIANTS
            .iter()
            .zip(self.0)
            .filter_map(|(&currency, amount)| Some((currency, amount?)))
    }

    pub fn amounts(self) -> Amounts {
        let mut amounts = Amounts::default();
        self.held()
            .for_each(|(currency, amount)| amounts.add(currency, amount));
        amounts
    }
}

/// [`Totals`] while cells are being added.
#[derive(Clone, Default)]
pub(super) struct Tally {
    requests: u64,
    counts: Counts,
    eligible: HitRate,
    of_all_input: HitRate,
    eligible_requests: u64,
    unauditable: u64,
    unpriced: u64,
    cost: Purse,
    cost_without_cache: Purse,
    net_savings: Purse,
    has_unknown_saving: bool,
}

impl Tally {
    pub fn add(&mut self, Cell { key, sums, costs }: &Cell) {
        let Sums {
            counts, requests, ..
        } = *sums;
        let is_auditable = !key.marks.contains(Mark::Unauditable);
        self.requests = self.requests.saturating_add(requests);
        self.counts += counts;
        let [read, write, uncached] =
            [counts.read, counts.write, counts.uncached].map(|count| count as f64);
        if key.marks.contains(Mark::WritesKnown) {
            self.eligible += HitRate::eligible(read, write);
            self.eligible_requests += requests;
        }
        if is_auditable {
            self.of_all_input += HitRate::of_all_input(read, write, uncached);
        } else {
            self.unauditable += requests;
        }
        let Some(costs) = costs else {
            return self.unpriced += requests;
        };
        self.cost.add(costs.currency, costs.actual);
        self.has_unknown_saving |= costs.without_cache.is_none();
        self.cost_without_cache
            .add(costs.currency, costs.without_cache.unwrap_or(costs.actual));
        if let Some(without_cache) = costs.without_cache.filter(|_| is_auditable) {
            self.net_savings
                .add(costs.currency, without_cache - costs.actual);
        }
    }

    pub fn totals(self) -> Totals {
        Totals {
            requests: self.requests,
            read: self.counts.read,
            write: self.counts.write,
            uncached: self.counts.uncached,
            output: self.counts.output,
            eligible_hit_rate: self.eligible.share(),
            input_reuse_share: self.of_all_input.share(),
            eligible_requests: self.eligible_requests,
            auditable_requests: self.requests - self.unauditable,
            cost: self.cost.amounts(),
            cost_without_cache: self.cost_without_cache.amounts(),
            net_savings: self.net_savings.amounts(),
            unauditable: self.unauditable,
            unpriced: self.unpriced,
            has_unknown_saving: self.has_unknown_saving,
        }
    }
}

impl Audit<'_> {
    /// Ranks amounts of any currencies, at the table's exchange rate.
    pub fn weight(&self, amounts: &Amounts) -> Money {
        amounts
            .0
            .iter()
            .map(|(&currency, &amount)| self.dollars(amount, currency))
            .sum()
    }
    /// The same for one amount.
    pub(crate) fn dollars(&self, amount: Money, currency: Currency) -> Money {
        Money(currency.convert(
            amount.0,
            Currency::Usd,
            self.table.exchange_rate.cny_per_usd,
        ))
    }

    pub fn totals(&self, filter: &Filter) -> Totals {
        let mut tally = Tally::default();
        self.cells(filter).for_each(|cell| tally.add(cell));
        tally.totals()
    }

    /// The first and the last day.
    pub fn window(&self, filter: &Filter) -> Option<(Day, Day)> {
        let days = self.cells(filter).filter_map(|cell| cell.key.day);
        days.map(|day| (day, day))
            .reduce(|(first, last), (day, _)| (first.min(day), last.max(day)))
    }
}
