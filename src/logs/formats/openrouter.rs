//! OpenRouter's generation records and its activity export. Neither counts writes.

use super::{Claim, Format, Outcome};
use crate::logs::entry::{Entry, Sink, fill};
use crate::logs::json::Json;
use crate::logs::usage::Usage;
use crate::units::Currency;

#[derive(Default)]
pub(super) struct OpenRouter;

impl Format for OpenRouter {
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a> {
        let input = item.first(&["native_tokens_prompt", "tokens_prompt"]);
        if !input.exists() {
            return Ok(Claim::NotMine);
        }
        let usage = Usage {
            all_input: input.count()?,
            read: item.first(&["native_tokens_cached", "tokens_cached"]).count()?,
            output: item.first(&["native_tokens_completion", "tokens_completion"]).count()?,
            ..Usage::default()
        };
        let mut entry = outer.clone();
        fill(&mut entry.id, item.first(&["generation_id", "id"]));
        entry.date(item.get("created_at"))?;
        entry.selectors(item);
        fill(&mut entry.labels.model, item.first(&["model_permaslug", "model"]));
        fill(&mut entry.labels.route, item.get("provider_name"));
        fill(&mut entry.labels.project, item.get("api_key_name").or(item.get("app_name")));
        fill(&mut entry.labels.conversation, item.get("session_id"));
        let own_key = if item.get("is_byok").is_true() {
            item.get("upstream_inference_cost")
        } else {
            item.get("byok_usage_inference")
        };
        let own_key =
            Some(own_key.amount()).filter(|cost| !matches!(cost, Ok(None)) && *cost != Ok(Some(0.into())));
        entry.bill(
            &own_key.unwrap_or_else(|| item.first(&["total_cost", "cost_total"]).amount()),
            Currency::Usd,
        );
        sink.push(entry, &usage, item);
        Ok(Claim::Mine)
    }
}
