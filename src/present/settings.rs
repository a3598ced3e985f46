//! The request fields that put a policy into effect.

use serde_json::{Value, json};

use super::{Block, Lang};
use crate::cache::{Cache, Policy};
use crate::plan::{Forecast, ModelChoice, Planner};
use crate::pricing::{Api, Expiry, Unset};

/// JSON to merge into a request, where the vendor's SDK defines the fields.
fn fields(api: Api, policy: &Policy, in_conversation: bool) -> Option<Value> {
    const PREFIX: &str = "<prefix>";
    const LATEST: &str = "<latest message>";
    let Some(prefix) = policy.prefix_cache() else {
        return (api == Api::Openai && *policy == Policy::Off)
            .then(|| json!({ "prompt_cache_options": { "mode": "explicit" } }));
    };
    let history = policy.history_cache(in_conversation);
    let marked = |mut block: Value, key: &str, mark: Option<Value>| {
        if let Some(mark) = mark {
            block[key] = mark;
        }
        block
    };
    Some(match (api, prefix.expiry) {
        (Api::CacheKey, _) => json!({ "prompt_cache_key": "<one key for each prefix>" }),
        (Api::Retention, _) => {
            json!({ "prompt_cache_key": "<one key for each prefix>", "prompt_cache_retention": "24h" })
        }
        (_, Expiry::BestEffort) | (Api::Ark | Api::Automatic | Api::ChatBreakpoints, _) => return None,
        (Api::Anthropic, _) => {
            let mark = |cache: &Cache| json!({ "type": "ephemeral", "ttl": cache.ttl });
            let block = |text, cache: Option<&Cache>| {
                marked(json!({ "type": "text", "text": text }), "cache_control", cache.map(mark))
            };
            json!({ "system": [block(PREFIX, Some(prefix))], "messages": [{ "role": "user", "content": [block(LATEST, history)] }] })
        }
        (Api::Openai, _) => {
            let mark = |cache: &Cache| json!({ "mode": "explicit", "ttl": cache.ttl });
            let message = |role, text, cache: Option<&Cache>| json!({ "role": role, "content": [marked(json!({ "type": "input_text", "text": text }), "prompt_cache_breakpoint", cache.map(mark))] });
            json!({ "prompt_cache_options": { "mode": "explicit" }, "input": [message("developer", PREFIX, Some(prefix)), message("user", LATEST, history)] })
        }
        (Api::Bedrock, _) => {
            // Five minutes is the default, and the only TTL of models that take none.
            let point = |cache: &Cache| json!({ "cachePoint": marked(json!({ "type": "default" }), "ttl", (cache.ttl.seconds() > 300.0).then(|| json!(cache.ttl))) });
            let blocks = |text, cache: Option<&Cache>| {
                [json!({ "text": text })].into_iter().chain(cache.map(point)).collect::<Value>()
            };
            json!({ "system": blocks(PREFIX, Some(prefix)), "messages": [{ "role": "user", "content": blocks(LATEST, history) }] })
        }
        (Api::Gemini, _) => {
            json!({ "systemInstruction": { "parts": [{ "text": PREFIX }] }, "ttl": format!("{}s", prefix.ttl.seconds()) })
        }
        (Api::TtlOption, _) => json!({ "prompt_cache_options": { "ttl": prefix.ttl } }),
    })
}

impl Lang {
    /// For the recommended policy.
    pub fn settings(self, planner: &Planner, forecast: &Forecast) -> Vec<Block> {
        let (rules, policy) = (&planner.offer.rules, forecast.recommended().policy);
        let mut steps = vec![self.recommended_is(&self.policy_name(&policy))];
        steps.extend((rules.api == Api::Retention).then(|| self.ask_for_retention().into()));
        if matches!(planner.scenario.model, ModelChoice::Listed(_)) {
            steps.push(
                match rules.unset {
                    Unset::Off => self.unset_off(),
                    Unset::FirstCache => self.unset_cached(),
                    Unset::LastMessage => self.unset_last_message(),
                }
                .into(),
            );
            steps.push(self.vendor_guide(&rules.source));
        }
        steps.extend(
            policy.keep_alive().map(|keep| self.send_pings(&keep.every.to_string(), &keep.pings.to_string())),
        );
        steps.extend(
            policy
                .cache()
                .filter(|cache| cache.is_object() && rules.api == Api::Gemini)
                .map(|_| self.make_object().into()),
        );
        steps.extend(matches!(policy, Policy::Held(_)).then(|| self.hold_object().into()));
        steps.extend([self.prefix_rules(), self.usual_doubts()].map(String::from));
        let fields = fields(rules.api, &policy, planner.scenario.turns > 1);
        [Block::List(steps)]
            .into_iter()
            .chain(fields.map(|fields| Block::Code(format!("{fields:#}"))))
            .collect()
    }
}
