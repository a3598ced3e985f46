//! Tracing tools, gateways and agents whose logs differ from the neutral record only in their fields' names.
//! In that record `prompt_tokens` has the cached tokens in it, `uncached_input_tokens` does not, and
//! `thoughts_token_count` is output on top of `output_tokens`.

mod agents;
mod gateways;
mod tracers;

use super::mapping::From::At;
use super::mapping::{From, Mapping};
use crate::logs::json::{Json, Names};

type Fields = &'static [(&'static str, From)];

pub(super) const GEMINI_TELEMETRY: &str = "Gemini CLI telemetry";

const SPAN: Fields = &[
    (
        "timestamp",
        At(&[
            "attributes.event.timestamp",
            "startTimeUnixNano",
            "timeUnixNano",
            "start_time",
            "timestamp",
        ]),
    ),
    ("conversation", At(&["attributes.session.id"])),
];

const PLAIN: Mapping = Mapping {
    name: "",
    is_mine: |_| false,
    is_call: |_| true,
    each: None,
    usage: &[],
    fields: &[],
};

/// Nearly every object has none of these keys, and is then asked nothing more.
static SIGNS: Names<19> = Names::new([
    "usageDetails",
    "usage_details",
    "usagedetails",
    "run_type",
    "request_created_at",
    "prompt_cache_read_tokens",
    "model_name",
    "tokens",
    "tokens.cache.read",
    "message",
    "cacheRead",
    "attributes",
    "attributes.event.name",
    "attributes.openinference.span.kind",
    "attributes.llm.token_count.prompt",
    "attributes.langfuse.observation.usage_details",
    "breakdown",
    "model_breakdown",
    "name",
]);

/// The first that knows an object takes it.
pub(super) fn mapping_of(item: Json) -> Option<&'static Mapping> {
    let may_be_known = SIGNS.any_in(item) || item.get("usage").has("cacheRead");
    let mut all = [
        &tracers::MAPPINGS[..],
        &gateways::MAPPINGS,
        &agents::MAPPINGS,
    ]
    .into_iter()
    .flatten();
    may_be_known.then(|| all.find(|mapping| (mapping.is_mine)(item)))?
}
