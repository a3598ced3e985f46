//! Our costs against what was billed: in the records themselves, or in a ledger by request or by UTC day.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use rust_decimal::Decimal;
use serde::Serialize;

use super::{Amounts, Audit, Filter};
use crate::units::{Currency, Day, Money};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Compared {
    /// A request's id or its place in its file, or a day.
    pub subject: String,
    pub model: String,
    pub currency: Currency,
    pub billed: Money,
    /// `None` if the log lacks the request, or cannot price it in this currency.
    pub ours: Option<Money>,
}

impl Compared {
    pub fn difference(&self) -> Option<Money> {
        Some(self.billed - self.ours?)
    }

    /// To the last digit that the bill gives, but at least to the cent and at most to a millionth.
    fn agrees(&self) -> bool {
        let places = self.billed.0.scale().clamp(2, 6);
        self.difference().is_some_and(|difference| difference.abs().0 <= Decimal::new(5, places + 1))
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Reconciliation {
    pub agreeing: u64,
    /// Billed, but with no cost of ours to set against it.
    pub not_compared: u64,
    pub billed_not_compared: Amounts,
    /// Of those that were compared.
    pub billed: Amounts,
    pub ours: Amounts,
    /// The largest first, then those not compared.
    pub differences: Vec<Compared>,
}

impl Reconciliation {
    fn add(&mut self, compared: Compared) {
        if let Some(ours) = compared.ours {
            self.billed.add(compared.currency, compared.billed);
            self.ours.add(compared.currency, ours);
        } else {
            self.not_compared += 1;
            self.billed_not_compared.add(compared.currency, compared.billed);
        }
        if compared.agrees() {
            self.agreeing += 1;
        } else {
            self.differences.push(compared);
        }
    }
}

impl Audit<'_> {
    /// The records' own billed costs, then a ledger's by request, then a ledger's by day. Any may be empty.
    pub fn reconcile(&self, filter: &Filter) -> [Reconciliation; 3] {
        let [mut own, mut by_request, mut by_day] = <[Reconciliation; 3]>::default();
        let (log, mut requests, mut days) = (&self.log, BTreeMap::new(), BTreeMap::new());
        // A day's or an unknown request's charge cannot be split by model or project.
        let is_shown = |day: Option<Day>| {
            filter.equal.is_empty()
                && filter.since.is_none_or(|since| day >= Some(since))
                && filter.until.is_none_or(|until| day <= Some(until))
        };
        for charge in &log.charges {
            if charge.id.is_empty() {
                *days.entry((charge.day, charge.currency)).or_insert(Money::ZERO) += Money(charge.amount);
            } else {
                requests
                    .entry((charge.id.as_str(), charge.currency))
                    .or_insert((Money::ZERO, charge.day))
                    .0 += Money(charge.amount);
            }
        }
        let billed = |record: &crate::logs::Record| record.extra.as_ref().and_then(|extra| extra.billed);
        if log.charges.is_empty() && !log.records.iter().any(|record| billed(record).is_some()) {
            return [own, by_request, by_day];
        }
        // The steps inside a response are billed with it.
        let mut by_id: HashMap<&str, (Amounts, bool, &str)> = HashMap::new();
        for (position, record) in self.records(filter).filter(|(_, record)| {
            !log.id(record).is_empty() && !record.marks.has(crate::logs::Mark::IdReused)
        }) {
            let (ours, is_whole, _) = by_id.entry(log.id(record)).or_insert((
                Amounts::default(),
                true,
                log.name(log.labels_of(record).model),
            ));
            match self.cell_for(position).costs {
                Some(costs) => ours.add(costs.currency, costs.actual),
                None => *is_whole = false,
            }
        }
        let ours = |id: &str, currency| {
            by_id.get(id).filter(|found| found.1).and_then(|found| found.0.0.get(&currency).copied())
        };
        for (position, record) in self.records(filter) {
            let Some((amount, currency)) = billed(record) else { continue };
            let (id, model) = (log.id(record), log.name(log.labels_of(record).model).into());
            let alone = self
                .cell_for(position)
                .costs
                .filter(|costs| costs.currency == currency)
                .map(|costs| costs.actual);
            let is_alone = id.is_empty() || record.marks.has(crate::logs::Mark::IdReused);
            own.add(Compared {
                subject: self.name_of(record),
                model,
                currency,
                billed: Money(amount),
                ours: if is_alone { alone } else { ours(id, currency) },
            });
        }
        for ((id, currency), (billed, _)) in
            requests.into_iter().filter(|((id, _), (_, day))| by_id.contains_key(id) || is_shown(*day))
        {
            let model = by_id.get(id).map_or("", |found| found.2).into();
            by_request.add(Compared {
                subject: id.into(),
                model,
                currency,
                billed,
                ours: ours(id, currency),
            });
        }
        for ((day, currency), billed) in days.into_iter().filter(|((day, _), _)| is_shown(*day)) {
            let costs = self
                .cells
                .iter()
                .filter(|cell| cell.key.utc_day == day)
                .filter_map(|cell| cell.costs.filter(|costs| costs.currency == currency));
            let ours = costs.map(|costs| costs.actual).reduce(std::ops::Add::add);
            by_day.add(Compared {
                subject: day.map(|day| day.to_string()).unwrap_or_default(),
                model: String::new(),
                currency,
                billed,
                ours,
            });
        }
        [own, by_request, by_day].map(|mut part| {
            part.differences.sort_by_key(|compared| std::cmp::Reverse(compared.difference().map(Money::abs)));
            part
        })
    }
}
