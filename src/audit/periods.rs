//! Which two periods to compare, when a live log begins and ends in the middle of a day.

use super::{Audit, ChangeError, Filter, Span};
use crate::units::{DAY, Day};

/// A day is unfinished if, on the days beside it, more of the traffic than this came at the hours that it lacks.
const MISSING: f64 = 0.03;
/// A day's sum is unfinished if it is under this share of the same weekday's a week before.
const SHORT: f64 = 0.75;

impl Audit<'_> {
    fn tokens_on(&self, filter: &Filter, day: Day) -> f64 {
        self.cells(filter)
            .filter(|cell| cell.key.day == Some(day))
            .map(|cell| cell.sums.counts.input() as f64)
            .sum()
    }

    /// Whether the log's first day lacks its start, and its last day its end.
    fn partial_ends(&self, filter: &Filter, (first, last): Span) -> [bool; 2] {
        let Some(([start, end], is_by_day)) = self.extent(filter) else {
            return [false; 2];
        };
        if is_by_day {
            let is_short = |day: Day| {
                self.tokens_on(filter, day) < SHORT * self.tokens_on(filter, day.plus(-7))
            };
            return [false, is_short(last) && !is_short(last.plus(-1))];
        }
        let mut counted = [0.0; 2];
        let mut missing = [0.0; 2];
        for (position, record) in self.unordered_records(filter) {
            let Some((at, day)) = record.at().zip(self.key_of(position).day) else {
                continue;
            };
            let [since_first, until_last] = [day.0 - first.0, last.0 - day.0];
            let is_lacked = [
                at - f64::from(since_first) * DAY < start,
                at + f64::from(until_last) * DAY > end,
            ];
            for side in (0..2).filter(|&side| (1..=7).contains(&[since_first, until_last][side])) {
                counted[side] += f64::from(record.requests);
                missing[side] += if is_lacked[side] {
                    f64::from(record.requests)
                } else {
                    0.0
                };
            }
        }
        // A day of few requests may start late or end early by chance.
        [0, 1].map(|side| {
            missing[side] > MISSING * counted[side]
                && missing[side] >= 7.0 * 3.0_f64.min(counted[side] / 28.0)
        })
    }

    /// By default, the last seven whole days and the seven before. A shorter log gives fewer days, and the same
    /// weekdays where it has them twice.
    pub fn periods(
        &self,
        filter: &Filter,
        before: Option<Span>,
        after: Option<Span>,
    ) -> Result<[Span; 2], ChangeError> {
        let window @ (first, last) = self.window(filter).ok_or(ChangeError::Undated)?;
        let as_long_before =
            |(first, last): Span| (first.plus(first.0 - last.0 - 1), first.plus(-1));
        if let Some(after) = after {
            return Ok([before.unwrap_or(as_long_before(after)), after]);
        }

        let [starts_late, ends_early] = if last.0 - first.0 >= 2 {
            self.partial_ends(filter, window)
        } else {
            [false; 2]
        };
        let last = last.plus(-i32::from(ends_early));
        let days = last.0 - first.0 + 1 - i32::from(starts_late);
        let last_days = |count: i32| (last.plus(1 - count), last);
        Ok(match (before, days) {
            (Some(before), _) => [before, last_days(7)],
            (None, 8..) => {
                let after = last_days((days - 7).min(7));
                [(after.0.plus(-7), last.plus(-7)), after]
            }
            (None, _) => {
                let after = last_days((days / 2).max(1));
                [as_long_before(after), after]
            }
        })
    }
}
