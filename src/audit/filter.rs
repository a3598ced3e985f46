//! The labels by which requests are told apart, and the filter that chooses some of them.

use std::borrow::Cow;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

use super::cells::Cell;
use super::strands::{count, numbered};
use super::{Audit, Cause};
use crate::logs::{Labels, Mark, Name};
use crate::units::Day;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::IntoStaticStr,
    strum::VariantArray,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Dimension {
    Day,
    Model,
    Route,
    Project,
    Tenant,
    Key,
    Team,
    Tag,
    Version,
    Phase,
    Conversation,
}

impl Dimension {
    /// Those whose values are chosen from a list.
    pub const LABELS: [Self; 9] = [
        Self::Model,
        Self::Route,
        Self::Project,
        Self::Tenant,
        Self::Key,
        Self::Team,
        Self::Tag,
        Self::Version,
        Self::Phase,
    ];

    /// A day is no label, and has the empty name.
    pub(crate) fn of(self, labels: &Labels) -> Name {
        match self {
            Self::Day => Name::default(),
            Self::Model => labels.model,
            Self::Route => labels.route,
            Self::Project => labels.project,
            Self::Tenant => labels.tenant,
            Self::Key => labels.key,
            Self::Team => labels.team,
            Self::Tag => labels.tags,
            Self::Version => labels.version,
            Self::Phase => labels.phase,
            Self::Conversation => labels.conversation,
        }
    }
}

const APPLICATIONS: [Dimension; 2] = [Dimension::Project, Dimension::Team];

/// Causes are found on the whole log, so a filter never changes a request's cause.
#[derive(Debug, Clone, PartialEq, Default, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Filter {
    pub equal: Vec<(Dimension, String)>,
    /// Both days are included.
    pub since: Option<Day>,
    pub until: Option<Day>,
    #[serde(skip)]
    pub cause: Option<Cause>,
}

impl Filter {
    #[must_use]
    pub fn and(&self, dimension: Dimension, value: &str) -> Self {
        let mut filter = self.clone();
        filter.equal.push((dimension, value.into()));
        filter
    }

    /// The value that it asks of a dimension.
    pub fn value(&self, dimension: Dimension) -> Option<&str> {
        self.equal
            .iter()
            .find(|(own, _)| *own == dimension)
            .map(|(_, value)| value.as_str())
    }

    /// Replaces that value, or with `None` lets every one pass.
    pub fn set(&mut self, dimension: Dimension, value: Option<String>) {
        self.equal.retain(|(own, _)| *own != dimension);
        self.equal.extend(value.map(|value| (dimension, value)));
    }

    pub(super) fn during(&self, (first, last): (Day, Day)) -> Self {
        Self {
            since: Some(first),
            until: Some(last),
            ..self.clone()
        }
    }
}

impl Audit<'_> {
    /// Empty where the log does not say.
    pub(super) fn value(&self, cell: &Cell, dimension: Dimension) -> Cow<'_, str> {
        if dimension == Dimension::Day {
            return cell
                .key
                .day
                .map(|day| day.to_string())
                .unwrap_or_default()
                .into();
        }
        self.log.name(self.label(cell, dimension)).into()
    }

    pub(super) fn label(&self, cell: &Cell, dimension: Dimension) -> Name {
        dimension.of(&self.log.labels[cell.key.labels as usize])
    }

    /// The first of these that tells any of the filter's requests apart.
    pub(crate) fn first_varying(
        &self,
        filter: &Filter,
        dimensions: &[Dimension],
    ) -> Option<Dimension> {
        // There are fewer sets of labels than cells.
        let varies_in_log = |dimension: &Dimension| {
            let mut names = self.log.labels.iter().map(|labels| dimension.of(labels));
            names
                .next()
                .is_some_and(|first| names.any(|name| name != first))
        };
        dimensions
            .iter()
            .copied()
            .filter(varies_in_log)
            .find(|&dimension| {
                let mut names = self.cells(filter).map(|cell| self.label(cell, dimension));
                names
                    .next()
                    .is_some_and(|first| names.any(|name| name != first))
            })
    }

    /// Those of [`APPLICATIONS`] whose values are so many and so small that no one of them can show a change.
    pub(super) fn find_scattered(&self) -> Vec<Dimension> {
        const MANY_VALUES: usize = 200;
        const FEW_REQUESTS: u64 = 50;
        let is_scattered = |&dimension: &Dimension| {
            let value_of = numbered(&self.log, |labels| dimension.of(labels));
            let values = count(&value_of);
            let mut requests = vec![0; values];
            // A sum need not say how many requests it holds.
            let is_counted =
                !self.marks.contains(Mark::Aggregate) || self.marks.contains(Mark::Rollup);
            for cell in self
                .cells
                .iter()
                .take_while(|_| values > MANY_VALUES && is_counted)
            {
                requests[value_of[cell.key.labels as usize] as usize] += cell.sums.requests;
            }
            let all: u64 = requests.iter().sum();
            let of_small_values: u64 = requests.iter().filter(|&&own| own < FEW_REQUESTS).sum();
            2 * of_small_values > all
        };
        APPLICATIONS.into_iter().filter(is_scattered).collect()
    }

    /// By what the log tells one application from another. Where each user has a project, say, it is the model.
    pub fn application(&self, filter: &Filter) -> Dimension {
        let is_telling = |dimension: &Dimension| {
            !self.scattered.contains(dimension) || filter.value(*dimension).is_some()
        };
        let telling: Vec<Dimension> = APPLICATIONS.into_iter().filter(is_telling).collect();
        let usual = if telling.len() == APPLICATIONS.len() {
            Dimension::Project
        } else {
            Dimension::Model
        };
        self.first_varying(filter, &telling).unwrap_or(usual)
    }

    /// The filter as a test of cells. Names are looked up once, since a log can have a million cells.
    pub(super) fn passing<'s>(&'s self, filter: &Filter) -> impl Fn(&Cell) -> bool + use<'s> {
        let Filter {
            mut equal,
            since,
            until,
            cause,
        } = filter.clone();
        let names: Vec<Option<Name>> = equal
            .iter()
            .map(|(_, wanted)| self.log.find_name(wanted))
            .collect();
        let log = &self.log;
        let has =
            |labels: &Labels, (dimension, wanted): &(Dimension, String), name: &Option<Name>| {
                let own = dimension.of(labels);
                match dimension {
                    Dimension::Day => true,
                    Dimension::Tag => {
                        Some(own) == *name || log.name(own).split(", ").any(|tag| tag == wanted)
                    }
                    _ => Some(own) == *name,
                }
            };
        let has_all = |labels: &Labels| {
            equal
                .iter()
                .zip(&names)
                .all(|(wanted, name)| has(labels, wanted, name))
        };
        let passing_sets: Option<Vec<bool>> =
            (!equal.is_empty()).then(|| log.labels.iter().map(has_all).collect());
        equal.retain(|(dimension, _)| *dimension == Dimension::Day);
        move |cell| {
            let is_its_day =
                |(_, wanted): &(Dimension, String)| self.value(cell, Dimension::Day) == *wanted;
            passing_sets
                .as_ref()
                .is_none_or(|sets| sets[cell.key.labels as usize])
                && equal.iter().all(is_its_day)
                && since.is_none_or(|since| cell.key.day >= Some(since))
                && until.is_none_or(|until| cell.key.day.is_some_and(|day| day <= until))
                && cause.is_none_or(|cause| cell.key.cause == Some(cause))
        }
    }

    pub(super) fn cells<'s>(&'s self, filter: &'s Filter) -> impl Iterator<Item = &'s Cell> {
        let passes = self.passing(filter);
        self.cells.iter().filter(move |cell| passes(cell))
    }

    /// The first `most` in order, without the empty one.
    pub fn values(&self, dimension: Dimension, most: usize) -> Vec<String> {
        let mut is_used = vec![false; self.log.labels.len()];
        for cell in self.cells.iter() {
            is_used[cell.key.labels as usize] = true;
        }
        let used = self
            .log
            .labels
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used);
        let names: foldhash::HashSet<Name> = used.map(|(labels, _)| dimension.of(labels)).collect();
        let separator = if dimension == Dimension::Tag {
            ", "
        } else {
            "\0"
        };
        let values: std::collections::BTreeSet<&str> = names
            .into_iter()
            .flat_map(|name| self.log.name(name).split(separator))
            .collect();
        values
            .into_iter()
            .filter(|value| !value.is_empty())
            .take(most)
            .map(String::from)
            .collect()
    }
}
