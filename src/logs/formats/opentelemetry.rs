//! GenAI spans, with attributes at the top, in an object, or in OTLP's list. Their input includes cached tokens.

use super::response::envelope;
use super::{Claim, Format, Outcome};
use crate::logs::entry::{Entry, Sink, fill};
use crate::logs::json::Json;
use crate::logs::usage::Usage;

#[derive(Default)]
pub(super) struct OpenTelemetry;

/// The name after `gen_ai.`, or one of OpenAI's own, and the value.
fn attribute(member: Json<'_>) -> Option<(&[u8], Json<'_>)> {
    let (key, value) = if member.key().is_empty() {
        (member.get("key").raw(), member.get("value"))
    } else {
        (member.key(), member)
    };
    let key = key.strip_prefix(b"attributes.").unwrap_or(key);
    let key = key.strip_prefix(b"gen_ai.").or(key.starts_with(b"openai.").then_some(key))?;
    Some((key, value.members().next().unwrap_or(value)))
}

impl Format for OpenTelemetry {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        let native = item.first(&["attributes", "span_attributes"]).or(item);
        if !native.members().any(|member| attribute(member).is_some()) {
            return Ok(Claim::NotMine);
        }
        let (mut entry, mut usage) = (envelope(item, outer)?, Usage::default());
        entry.date(item.get("startTimeUnixNano"))?;
        fill(&mut entry.id, item.first(&["spanId", "span_id"]).or(item.get("context").get("span_id")));
        let mut served = Json::default();
        for (key, value) in native.members().filter_map(attribute) {
            match key {
                // An agent's span sums the calls inside it.
                b"operation.name" if value.raw().starts_with(b"invoke_") => return Ok(Claim::Mine),
                b"request.model" => fill(&mut entry.labels.model, value),
                b"response.model" => served = value,
                b"openai.response.service_tier" => entry.name_tier(value),
                b"response.id" => fill(&mut entry.id, value),
                b"conversation.id" => fill(&mut entry.labels.conversation, value),
                b"provider.name" | b"system" => fill(&mut entry.labels.host, value),
                b"usage.cache_read.input_tokens" => usage.take(b"cached_tokens", value)?,
                b"usage.cache_creation.input_tokens" | b"usage.cache_write.input_tokens" => {
                    usage.take(b"cache_write_tokens", value)?;
                }
                _ => usage.take(key.strip_prefix(b"usage.").unwrap_or_default(), value)?,
            }
        }
        fill(&mut entry.labels.model, served);
        if !usage.is_empty() {
            sink.push(entry, &Usage { is_exclusive: false, ..usage }, native);
        }
        Ok(Claim::Mine)
    }
}
