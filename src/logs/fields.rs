//! Counts, amounts and times as logs and spreadsheets write them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::LineError;
use super::json::Json;
use crate::units::parse_decimal;

/// Unix times from 2015 to 2100.
const PLAUSIBLE: std::ops::Range<f64> = 1.42e9..4.11e9;
/// Forms in which the day cannot be mistaken for the month.
const DATE_FORMS: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d-%b-%Y"];
const TIME_FORMS: [&str; 5] = ["", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"];

impl Json<'_> {
    /// The key and the start of the value, for a message.
    fn quoted(self) -> (String, String) {
        let short = |bytes| String::from_utf8_lossy(bytes).chars().take(40).collect();
        (short(self.key()), if self.is_object() || self.is_array() { "…".into() } else { short(self.raw()) })
    }

    #[inline]
    pub(super) fn count(self) -> Result<Option<u64>, LineError> {
        let digits = self.raw();
        if (1..=12).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) {
            return Ok(Some(digits.iter().fold(0, |count, digit| count * 10 + u64::from(digit - b'0'))));
        }
        self.spelled_count()
    }

    fn spelled_count(self) -> Result<Option<u64>, LineError> {
        let text = self.text();
        if matches!(self.source(), b"" | b"\"\"" | b"NaN") {
            return Ok(None);
        }
        // `8.000` is eight thousand in much of Europe, and `1.2M` has been rounded.
        let is_clear = !text.ends_with(".000") && text.ends_with(|c: char| c.is_ascii_digit());
        let count = parse_decimal(&text)
            .ok()
            .filter(|count| is_clear && count.is_integer())
            .and_then(|count| count.to_u64());
        let (field, text) = self.quoted();
        count.map(Some).ok_or(LineError::BadCount { field, text })
    }

    /// `None` for a word, such as "Included".
    pub(super) fn amount(self) -> Result<Option<Decimal>, LineError> {
        let text = self.text();
        if !text.contains(|c: char| c.is_ascii_digit()) {
            return Ok(None);
        }
        let size = text.trim_matches(['-', '$', '¥', '￥', ' ']);
        let (field, quoted) = self.quoted();
        let amount = parse_decimal(size).map_err(|_| LineError::BadAmount { field, text: quoted })?;
        // Twelve places drop the noise of the writer's floats.
        Ok(Some(if text.starts_with('-') { -amount } else { amount }.round_dp(12)))
    }

    /// Unix seconds, and whether the zone was stated. A time with none is taken as UTC.
    pub(super) fn time(self) -> Result<Option<(f64, bool)>, LineError> {
        static PARSER: jiff::fmt::temporal::DateTimeParser = jiff::fmt::temporal::DateTimeParser::new();
        let seconds = |time: Timestamp| time.as_second() as f64 + f64::from(time.subsec_microsecond()) / 1e6;
        if matches!(self.raw(), b"" | b"0") {
            return Ok(None);
        }
        let zoned = PARSER.parse_timestamp(self.raw()).ok().map(|time| (seconds(time), true));
        let time = zoned.or_else(|| {
            let text = self.text();
            if let Ok(number) = text.parse::<f64>() {
                // Seconds, milliseconds, microseconds or nanoseconds.
                return [1.0, 1e3, 1e6, 1e9]
                    .into_iter()
                    .map(|unit| (number / unit, true))
                    .find(|(at, _)| PLAUSIBLE.contains(at));
            }
            if let Ok(zoned) = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text.as_bytes()) {
                return Some((seconds(zoned), true));
            }
            let bare = text.trim().trim_end_matches(" UTC");
            let time = jiff::tz::Offset::UTC.to_timestamp(civil_time(bare)?).ok()?;
            Some((seconds(time), text.ends_with("UTC") || bare.len() <= 10))
        });
        time.filter(|(at, _)| PLAUSIBLE.contains(at)).map(Some).ok_or_else(|| self.bad_time())
    }

    /// Seconds from the start of a trace, which may be the Unix epoch.
    pub(super) fn elapsed(self, units_per_second: f64) -> Result<f64, LineError> {
        let seconds = self.text().parse::<f64>().ok().map(|units| units / units_per_second);
        seconds.filter(|seconds| (0.0..PLAUSIBLE.end).contains(seconds)).ok_or_else(|| self.bad_time())
    }

    fn bad_time(self) -> LineError {
        let (field, text) = self.quoted();
        LineError::BadTime { field, text }
    }
}

fn civil_time(text: &str) -> Option<DateTime> {
    let forms = DATE_FORMS.iter().flat_map(|date| {
        TIME_FORMS.iter().flat_map(move |time| ["", ","].map(|comma| format!("{date}{comma}{time}")))
    });
    text.parse()
        .ok()
        .or_else(|| forms.into_iter().find_map(|form| strtime::parse(form, text).ok()?.to_datetime().ok()))
}
