//! Cursor's usage export. Its four token columns are disjoint, and a row can span many requests.

use super::envelope::envelope;
use super::{Claim, Format, Outcome};
use crate::logs::Mark;
use crate::logs::entry::Entry;
use crate::logs::json::Json;
use crate::logs::sink::Sink;
use crate::logs::usage::Usage;

#[derive(Default)]
pub(super) struct Cursor;

impl Format for Cursor {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        if !item.has("input_w_o_cache_write") {
            return Ok(Claim::NotMine);
        }
        let usage = Usage {
            uncached: item.get("input_w_o_cache_write").count()?,
            write: item.get("input_w_cache_write").count()?,
            read: item.get("cache_read").count()?,
            output: item.first(&["output_tokens", "output"]).count()?,
            total: item.get("total_tokens").count()?,
            total_field: "total_tokens",
            ..Usage::default()
        };
        let mut entry = envelope(item, outer)?;
        let kind = item.get("kind").text().to_ascii_lowercase();
        entry.marks.set(Mark::Aggregate, true);
        if kind.contains("not charged") || kind.contains("no charge") {
            entry.marks |= Mark::NotCharged;
            entry.billed = None;
        }
        sink.push(entry, &usage, item);
        Ok(Claim::Mine)
    }
}
