//! The body of each request, made of common words in an order that is new on every run.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Experiment, Step};
use crate::pricing::{CacheUse, Offer, Usage};
use crate::units::{Currency, Money};

const MOST_OUTPUT: u64 = 16;
/// Each is one token in the vendors' vocabularies.
const WORDS: [&str; 32] = [
    "water", "house", "green", "table", "river", "paper", "light", "stone", "music", "field", "glass",
    "bread", "chair", "cloud", "train", "plant", "north", "small", "round", "quiet", "early", "clean",
    "board", "point", "level", "sound", "place", "story", "group", "order", "night", "world",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The Messages API.
    Anthropic,
    /// Chat Completions.
    Openai,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Design {
    pub dialect: Dialect,
    /// Makes this run's prompts unlike any other's.
    pub run: u64,
    /// Of the system prompt.
    pub words: usize,
    pub is_streamed: bool,
    /// Whether requests carry `cache_control`.
    pub is_marked: bool,
}

/// The most that a run can use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ceiling {
    pub requests: usize,
    pub input: u64,
    /// At list prices, if nothing is ever read from the cache.
    pub cost: Option<(Money, Currency)>,
}

impl Design {
    pub fn conversation(&self, experiment: Experiment) -> String {
        format!("{:016x}-{}", self.run, experiment.phase())
    }

    fn blocks(&self, text: &str, is_marked: bool) -> Value {
        let mut block = json!({ "type": "text", "text": text });
        if is_marked && self.is_marked {
            block["cache_control"] = json!({ "type": "ephemeral" });
        }
        json!([block])
    }

    fn tools(&self, step: Step) -> Value {
        let mut names = ["subject", "detail"];
        names.rotate_left(step.number);
        let schema = json!({ "type": "object", "properties": names.iter().map(|&name| (name, json!({ "type": "string" }))).collect::<Value>() });
        let description = format!("Keeps a note for test {}.", self.conversation(step.experiment));
        match self.dialect {
            Dialect::Anthropic => {
                json!([{ "name": "keep_note", "description": description, "input_schema": schema }])
            }
            Dialect::Openai => {
                json!([{ "type": "function", "function": { "name": "keep_note", "description": description, "parameters": schema } }])
            }
        }
    }

    pub fn body(&self, step @ Step { experiment, number }: Step, model: &str) -> Value {
        let mut rng = Rng::with_seed(self.run ^ experiment as u64);
        let mut filler =
            |words: usize| (0..words).map(|_| WORDS[rng.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ");
        let stamp = if experiment == Experiment::Timestamp {
            format!("Current time: 2027-01-01T09:0{number}:00Z. ")
        } else {
            String::new()
        };
        let system = format!(
            "{stamp}This is cache test {}. The word lists mean nothing.\n{}",
            self.conversation(experiment),
            filler(self.words)
        );
        let turns = if experiment == Experiment::Append { number } else { 0 };
        let mut messages = Vec::new();
        for turn in 0..=turns {
            // A long turn shows whether the history is cached as well as the system prompt.
            let list = filler(if experiment == Experiment::Append { self.words / 8 } else { 0 });
            messages.push(json!({ "role": "user", "content": self.blocks(format!("{list}\nReply with OK.").trim_start(), turn == turns) }));
            messages.extend((turn < turns).then(|| json!({ "role": "assistant", "content": "OK" })));
        }
        let mut body = json!({ "model": model, "stream": self.is_streamed });
        if self.dialect == Dialect::Anthropic {
            (body["max_tokens"], body["system"]) = (MOST_OUTPUT.into(), self.blocks(&system, true));
        } else {
            messages.insert(0, json!({ "role": "system", "content": self.blocks(&system, true) }));
            // OpenAI's own models refuse the older name, and most others ignore the newer.
            let name = model.rsplit('/').next().unwrap_or(model);
            let is_openais = name.starts_with("gpt")
                || name.strip_prefix('o').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            body[if is_openais { "max_completion_tokens" } else { "max_tokens" }] = MOST_OUTPUT.into();
            if self.is_streamed {
                body["stream_options"] = json!({ "include_usage": true });
            }
        }
        if experiment == Experiment::ToolOrder {
            body["tools"] = self.tools(step);
        }
        body["messages"] = messages.into();
        body
    }

    /// Allows for a token for every three bytes, about twice what these words take, and for a provider's tool preamble.
    pub fn ceiling(&self, steps: &[Step], offer: Option<&Offer>, now: f64) -> Ceiling {
        let sizes: Vec<u64> =
            steps.iter().map(|&step| self.body(step, "").to_string().len() as u64 / 3 + 600).collect();
        let cost = |offer: &Offer| {
            let bill = |&size: &u64| {
                let rates = offer.rates(offer.period_on(crate::units::Day::at(now), true), size);
                let cache = offer.rules.caches.first().map(|rule| CacheUse {
                    cache: rule.id,
                    read: 0.into(),
                    write: size.into(),
                    token_hours: 0.into(),
                });
                let usage = |uncached: u64, cache| Usage {
                    uncached: uncached.into(),
                    output: MOST_OUTPUT.into(),
                    caches: [cache, None],
                };
                rates.bill(&usage(size, None)).total().max(rates.bill(&usage(0, cache)).total())
            };
            (sizes.iter().map(bill).sum(), offer.currency)
        };
        Ceiling { requests: steps.len(), input: sizes.iter().sum(), cost: offer.map(cost) }
    }
}
