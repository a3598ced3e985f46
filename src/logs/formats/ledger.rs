//! What was billed, by request id or by day, with no token counts.

use super::response::{currency, envelope};
use super::{Claim, Format, Outcome};
use crate::logs::entry::{Entry, Sink, fill};
use crate::logs::json::Json;

#[derive(Default)]
pub(super) struct Ledger;

impl Format for Ledger {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        let amount = item.first(&[
            "cost",
            "cost_usd",
            "amount",
            "amount_value",
            "billed",
            "billed_cost",
            "total_cost",
            "spend",
        ]);
        // A table with token columns is usage under unknown headers.
        let has_counts = item.members().any(|member| {
            !member.key().ends_with(b"token_type")
                && [&b"token"[..], b"input", b"prompt", b"cache"]
                    .iter()
                    .any(|word| memchr::memmem::find(member.key(), word).is_some())
        });
        if amount.raw().is_empty() || has_counts {
            return Ok(Claim::NotMine);
        }
        let mut entry = envelope(item, outer)?;
        // A row's plain `id` may be the ledger's own.
        entry.id = "".into();
        fill(&mut entry.id, item.first(&["request_id", "requestId", "generation_id"]));
        entry.date(item.get("usage_date_utc"))?;
        if entry.id.is_empty() && entry.at.is_none() {
            fill(&mut entry.id, item.get("id"));
        }
        match amount.amount()? {
            Some(amount) if entry.at.is_some() || !entry.id.is_empty() => {
                sink.charge(&entry, (amount, currency(item)));
                Ok(Claim::Mine)
            }
            _ => Ok(Claim::NotMine),
        }
    }
}
