//! Bedrock's model invocation log. The cache counts may be only in the logged response.

use super::response::envelope;
use super::{Claim, Format, Outcome};
use crate::logs::entry::{Entry, Sink};
use crate::logs::json::Json;
use crate::logs::usage::Usage;

#[derive(Default)]
pub(super) struct BedrockLog;

impl Format for BedrockLog {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        let (input, output) = (item.get("input"), item.get("output"));
        if !input.has("inputTokenCount") {
            return Ok(Claim::NotMine);
        }
        let body = output.get("outputBodyJson");
        let mut events = [body].into_iter().chain(body.members());
        let logged = events.find_map(|event| {
            Some(event.get("message").get("usage").or(event.get("usage"))).filter(|usage| usage.exists())
        });
        let mut usage = Usage::of(logged.unwrap_or_default())?;
        usage.update(input)?;
        usage.output = output.get("outputTokenCount").count()?.or(usage.output);
        let mut entry = envelope(item, outer)?;
        entry.labels.host = "bedrock".into();
        entry.labels.route = item.first(&["inferenceRegion", "region"]).text();
        entry.labels.region = "".into();
        sink.push(entry, &usage, logged.unwrap_or(input));
        Ok(Claim::Mine)
    }
}
