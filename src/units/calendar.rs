use std::fmt;
use std::str::FromStr;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::civil::Date;

use super::{ValueError, float_of, parse_decimal, plain, serde_as_text};

pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 86_400.0;

const EPOCH: Date = Date::constant(1970, 1, 1);

/// A calendar day, counted from 1970-01-01.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize,
)]
pub struct Day(pub i32);

impl Day {
    /// The UTC day of a Unix time.
    pub fn at(unix_seconds: f64) -> Self {
        // A cast rounds towards zero. `floor` would be a call, on most processors that a build must suit.
        let days = unix_seconds / DAY;
        Self((days as i32).saturating_sub((f64::from(days as i32) > days).into()))
    }

    /// Its first instant in UTC, as a Unix time.
    pub fn start(self) -> f64 {
        f64::from(self.0) * DAY
    }

    pub fn plus(self, days: i32) -> Self {
        Self(self.0 + days)
    }

    fn date(self) -> Date {
        EPOCH.saturating_add(jiff::SignedDuration::from_hours(24 * i64::from(self.0)))
    }

    /// The year, the month from 1, and the day of the month.
    pub fn parts(self) -> [i32; 3] {
        let date = self.date();
        [date.year().into(), date.month().into(), date.day().into()]
    }

    /// The same day of a later month, or that month's last.
    pub fn plus_months(self, months: u32) -> Self {
        let mut first = self.plus(1 - self.parts()[2]);
        for _ in 0..months {
            first = first.plus(first.date().days_in_month().into());
        }
        first.plus(self.parts()[2].min(first.date().days_in_month().into()) - 1)
    }

    /// Monday is 0.
    pub fn weekday(self) -> u32 {
        (self.0 + 3).rem_euclid(7) as u32
    }
}

impl FromStr for Day {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let text = plain(text);
        let parts: Option<Vec<i16>> = text
            .trim_end_matches('日')
            .split(['-', '/', '年', '月'])
            .map(|part| part.parse().ok())
            .collect();
        let date = match parts.as_deref() {
            Some(&[year @ 2000..=2199, month @ 1..=12, day @ 1..=31]) => {
                Date::new(year, month as i8, day as i8).ok()
            }
            _ => None,
        };
        let date = date.ok_or(ValueError::WrongForm {
            example: "2027-01-31",
        })?;
        Ok(Self((date.duration_since(EPOCH).as_hours() / 24) as i32))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let date = EPOCH.saturating_add(jiff::SignedDuration::from_hours(i64::from(self.0) * 24));
        write!(
            formatter,
            "{}-{:02}-{:02}",
            date.year(),
            date.month(),
            date.day()
        )
    }
}

serde_as_text!(Day);

/// Reads `9`, `5.5` or `09:30` as minutes.
fn minutes(text: &str) -> Option<i32> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    Some((float_of(parse_decimal(hours).ok()?) * 60.0 + f64::from(minutes)).round() as i32)
}

/// A time of day, to the minute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct ClockTime {
    pub minutes: i32,
}

impl FromStr for ClockTime {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let minutes = minutes(&plain(text)).filter(|&minutes| minutes < 24 * 60);
        Ok(Self {
            minutes: minutes.ok_or(ValueError::WrongForm {
                example: "09:00, 17:30",
            })?,
        })
    }
}

impl fmt::Display for ClockTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{:02}:{:02}",
            self.minutes / 60,
            self.minutes % 60
        )
    }
}

/// Minutes east of UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct UtcOffset {
    pub minutes: i32,
}

impl FromStr for UtcOffset {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let text = plain(text);
        let text = if text == "utc" {
            "0"
        } else {
            text.trim_start_matches("utc")
        };
        let (sign, size) = text.strip_prefix('-').map_or((1, text), |size| (-1, size));
        let size = minutes(size).filter(|&minutes| minutes <= 14 * 60);
        Ok(Self {
            minutes: sign
                * size.ok_or(ValueError::WrongForm {
                    example: "8, -5, 5:30",
                })?,
        })
    }
}

impl fmt::Display for UtcOffset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.minutes < 0 { "-" } else { "" };
        let size = self.minutes.abs();
        match size % 60 {
            0 => write!(formatter, "{sign}{}", size / 60),
            minutes => write!(formatter, "{sign}{}:{minutes:02}", size / 60),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_follow_the_calendar() {
        let day: Day = "2027-01-01".parse().unwrap();
        // 57 years with 14 leap days, and a Friday.
        assert_eq!((day.0, day.weekday()), (57 * 365 + 14, 4));
        assert_eq!(day.plus(59).to_string(), "2027-03-01");
        assert!("2027-02-29".parse::<Day>().is_err());
        assert!("01/02/2027".parse::<Day>().is_err());
    }

    #[test]
    fn offsets_keep_their_sign() {
        for (typed, minutes) in [
            ("+8", 480),
            ("UTC+08:00", 480),
            ("-3:30", -210),
            ("5.75", 345),
            ("-0:30", -30),
        ] {
            let offset: UtcOffset = typed.parse().unwrap();
            assert_eq!(
                (offset.minutes, offset.to_string().parse()),
                (minutes, Ok(offset))
            );
        }
    }
}

/// A moment, in Unix seconds. It is written in UTC, as in `2027-01-04T09:00:00Z`.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    borsh::BorshSerialize,
    borsh::BorshDeserialize,
)]
pub struct Instant(pub i64);

impl Instant {
    pub fn at(unix_seconds: f64) -> Self {
        Self(unix_seconds as i64)
    }

    pub fn hour_of(unix_seconds: f64) -> Self {
        Self(Self::at(unix_seconds).0 / 3600 * 3600)
    }

    pub fn day(self) -> Day {
        Day::at(self.0 as f64)
    }

    /// As in `09:00`.
    pub fn clock(self) -> String {
        format!("{:02}:{:02}", self.0 / 3600 % 24, self.0 / 60 % 60)
    }
}

impl serde::Serialize for Instant {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!(
            "{}T{}:{:02}Z",
            self.day(),
            self.clock(),
            self.0 % 60
        ))
    }
}
