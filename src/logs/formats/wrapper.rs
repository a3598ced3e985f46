//! An object that only holds records: a page of results, a stream event, an application's log line.

use super::response::envelope;
use super::{Claim, Format, Outcome};
use crate::logs::Mark;
use crate::logs::entry::{Entry, Sink};
use crate::logs::json::Json;

const HOLDERS: [&str; 21] = [
    "response",
    "data",
    "results",
    "result",
    "events",
    "chunks",
    "body",
    "message",
    "messages",
    "interaction",
    "metadata",
    "records",
    "items",
    "logs",
    "rows",
    "requests",
    "responses",
    "resourceSpans",
    "scopeSpans",
    "spans",
    "event",
];

#[derive(Default)]
pub(super) struct Wrapper;

impl Format for Wrapper {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, _: &mut Sink) -> Outcome<'a> {
        let Some(inner) = HOLDERS.iter().map(|key| item.get(key)).find(|inner| inner.mentions_tokens())
        else {
            return Ok(Claim::NotMine);
        };
        let mut entry = envelope(item, outer)?;
        if inner.is_array() {
            // The list's own id and cost are not each member's.
            (entry.id, entry.extra) = Default::default();
            let is_bucket = item.first(&["ending_at", "end_time"]).exists() && inner.key() == b"results";
            entry.marks.set(Mark::Aggregate, is_bucket);
            entry.at = entry.at.filter(|_| is_bucket || matches!(inner.key(), b"events" | b"chunks"));
        }
        if let Some(session) = Some(item.get("sessionId")).filter(|session| session.exists()) {
            entry.labels.conversation = session.text();
        }
        Ok(Claim::Inside(Box::new(entry), inner))
    }
}
