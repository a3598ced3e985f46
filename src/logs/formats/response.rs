//! The neutral record, any API's response or last stream chunk, and rows of usage reports.

use rust_decimal::Decimal;

use super::{Claim, Format, Outcome};
use crate::logs::attempts::Refusals;
use crate::logs::entry::{Entry, Sink, fill};
use crate::logs::json::Json;
use crate::logs::usage::Usage;
use crate::logs::{LineError, Mark};
use crate::units::{Currency, HOUR, decimal_of};

/// The first that is present counts.
const TIMES: [&str; 14] = [
    "timestamp",
    "created",
    "created_at",
    "createTime",
    "create_time",
    "start_time",
    "startTime",
    "starting_at",
    "start_time_iso",
    "time",
    "datetime",
    "ts",
    "date",
    "day",
];

/// What an object says about itself, under the names that logs commonly use.
pub(super) fn envelope<'a>(item: Json<'a>, outer: &Entry<'a>) -> Result<Entry<'a>, LineError> {
    let mut entry = outer.clone();
    fill(&mut entry.id, item.first(&["request_id", "requestId", "id", "responseId", "response_id"]));
    if entry.at.is_none() || item.has("timestamp") {
        entry.date(item.first(&TIMES))?;
    }
    let labels = &mut entry.labels;
    for member in item.members() {
        let label = match member.key() {
            b"model" | b"modelVersion" | b"model_version" | b"modelId" | b"model_id" | b"model_name" => {
                &mut labels.model
            }
            b"route" => &mut labels.route,
            b"provider" if labels.route.is_empty() => &mut labels.route,
            b"project" => &mut labels.project,
            b"project_id" | b"workspace" | b"workspace_id" if labels.project.is_empty() => {
                &mut labels.project
            }
            b"phase" => &mut labels.phase,
            b"conversation" | b"conversation_id" | b"session_id" | b"thread_id" => &mut labels.conversation,
            b"agent" | b"agent_id" => &mut labels.agent,
            _ => continue,
        };
        fill(label, member.get("id").or(member));
    }
    entry.selectors(item);
    entry.bill(&item.first(&["cost", "cost_usd"]).amount(), currency(item));
    Ok(entry)
}

pub(super) fn currency(item: Json) -> Currency {
    let named = item.first(&["currency", "amount_currency"]).text();
    let is_yuan = ["CNY", "RMB"].iter().any(|code| named.eq_ignore_ascii_case(code))
        || item.first(&["cost", "amount"]).text().contains(['¥', '￥']);
    if is_yuan { Currency::Cny } else { Currency::Usd }
}

fn billed(usage: Json) -> Result<Option<Decimal>, LineError> {
    let upstream = usage.get("cost_details").get("upstream_inference_cost").amount()?;
    // With the user's own key, OpenRouter's `cost` is only its fee.
    let cost = if usage.get("is_byok").is_true() { upstream } else { usage.get("cost").amount()? };
    Ok(cost
        .or(usage.get("cost_in_usd_ticks").amount()?.map(|ticks| ticks / Decimal::from(10_000_000_000_u64))))
}

/// Gemini's cached content is billed for its storage.
fn cache_object(item: Json, usage: Json, mut entry: Entry, sink: &mut Sink) -> Result<(), LineError> {
    let tokens = usage.first(&["totalTokenCount", "total_token_count"]).count()?.unwrap_or(0);
    let (made, expires) = (
        item.first(&["createTime", "create_time"]).time()?,
        item.first(&["expireTime", "expire_time"]).time()?,
    );
    let seconds = made
        .zip(expires)
        .map(|(made, expires)| (expires.0 - made.0).max(0.0))
        .ok_or(LineError::UnknownShape)?;
    entry.extra().token_hours = Decimal::from(tokens) * decimal_of(seconds) / decimal_of(HOUR);
    entry.marks = entry.marks.with(Mark::Part).with(Mark::Latest);
    if !item.get("name").raw().is_empty() {
        entry.id = item.get("name").text().into_owned().into();
    }
    sink.push(entry, &Usage { omits_zeros: true, ..Usage::default() }, usage);
    Ok(())
}

#[derive(Default)]
pub(super) struct Response {
    /// The id made up for a Gemini stream that has none and has not finished.
    open_stream: Option<String>,
}

impl Format for Response {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        let native =
            item.first(&["usage", "usageMetadata", "usage_metadata", "amazon-bedrock-invocationMetrics"]);
        if native.is_object() && item.first(&["expireTime", "expire_time"]).exists() {
            return cache_object(item, native, envelope(item, outer)?, sink).map(|()| Claim::Mine);
        }
        // A row of a table has its counts beside its other fields.
        let native = if native.is_object() { native } else { item };
        let usage = Usage::of(native)?;
        // A probe's record shows that a gateway removed the usage.
        let is_stripped =
            item.has("phase") && item.has("request_id") && item.has("model") && !item.has("response");
        if usage.is_empty() && !is_stripped {
            return if usage.read.or(usage.write).or(usage.output).is_some() {
                Err(LineError::NoInput)
            } else {
                Ok(Claim::NotMine)
            };
        }
        let mut entry = envelope(item, outer)?;
        entry.selectors(native);
        entry.diagnose(item)?;
        if item.has("usage") && entry.extra.as_ref().is_none_or(|extra| extra.billed.is_none()) {
            entry.bill(&billed(native), Currency::Usd);
        }
        if let Some(millis) = item.get("first_event_ms").amount()? {
            entry.extra().seconds_to_first_event = Some(crate::units::float_of(millis) / 1000.0);
        }
        if item.get("exposed").is_object() {
            entry.extra().exposed = Some(
                ["model", "route", "place", "request_id"].map(|name| item.get("exposed").get(name).is_true()),
            );
        }
        entry.requests = item
            .get("num_model_requests")
            .or(native.get("num_model_requests"))
            .or(item.get("requests"))
            .count()?;
        super::anthropic_export::mark_length(item, &mut entry);
        if item.has("candidates") || item.get("object").raw().ends_with(b"chunk") {
            entry.marks = entry.marks.with(Mark::Latest).with(Mark::SureId);
            let is_open = item
                .get("candidates")
                .members()
                .any(|candidate| !candidate.first(&["finishReason", "finish_reason"]).exists());
            if entry.id.is_empty() && (is_open || self.open_stream.is_some()) {
                // A chunk of the same stream repeats the prompt's length.
                let prompt = format!("{:?}", usage.all_input);
                let id = self
                    .open_stream
                    .take()
                    .filter(|id| id.ends_with(&prompt))
                    .unwrap_or_else(|| sink.new_id() + &prompt);
                self.open_stream = is_open.then(|| id.clone());
                entry.id = id.into();
            }
        }
        sink.push_with_steps(entry, &usage, native, &Refusals::of(item)).map(|()| Claim::Mine)
    }
}
