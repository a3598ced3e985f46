//! Finds the listed model behind a name as a log spells it. A name that could be priced otherwise finds none.

use super::{GLOBAL, Model, Table};
use crate::units::plain;

/// How gateways and telemetry name the hosts that have their own price lists.
const HOSTS: [(&str, &str); 4] =
    [("bedrock", "bedrock"), ("vertex", "vertex"), ("azure", "azure"), ("az.ai", "azure")];
/// Path segments that leave the vendor's own price in force.
const VENDOR_SEGMENTS: [&str; 18] = [
    "models",
    "publishers",
    "projects",
    "locations",
    "openrouter",
    "gemini",
    "x-ai",
    "z-ai",
    "zai",
    "mistralai",
    "moonshot",
    "moonshotai",
    "dashscope",
    "volcengine",
    "converse",
    "invoke",
    "responses",
    "litellm_proxy",
];
/// Settings that tools append to a name, and that change no price.
const SETTINGS: [&str; 7] = ["thinking", "minimal", "low", "medium", "high", "xhigh", "latest"];

/// A name without its punctuation and word order: `claude-4.5-sonnet` is `claude-sonnet-4-5`.
#[derive(Debug, PartialEq)]
struct Spelling {
    words: Vec<String>,
    numbers: Vec<String>,
    /// A snapshot's day, as eight digits.
    date: Option<String>,
}

impl Spelling {
    fn of(name: &str) -> Self {
        let mut parts: Vec<&str> =
            name.split(['-', '.', '_', ':', '@', ' ']).filter(|part| !part.is_empty()).collect();
        // Bedrock's revision.
        if let Some(at) = parts
            .iter()
            .rposition(|part| matches!(*part, "v1" | "v2"))
            .filter(|&at| at > 1 && parts.len() - at <= 2)
        {
            parts.truncate(at);
        }
        let is_number = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
        let year = parts
            .iter()
            .position(|part| is_number(part) && part.starts_with("20") && matches!(part.len(), 4 | 8));
        let date = year.map(|at| {
            let length = parts[at..].iter().take_while(|part| is_number(part)).count();
            parts.drain(at..at + length).collect()
        });
        let (numbers, mut words): (Vec<&str>, Vec<&str>) = parts.into_iter().partition(is_number);
        words.retain(|word| !["global", "anthropic", "amazon", "openai"].contains(word));
        words.sort_unstable();
        Self {
            words: words.into_iter().map(String::from).collect(),
            numbers: numbers.into_iter().map(String::from).collect(),
            date,
        }
    }

    fn names(&self, model: &Model) -> bool {
        let listed =
            || [model.short_id()].into_iter().chain(model.aliases.iter().map(String::as_str)).map(Self::of);
        // Where a table lists a model's snapshots, another one may have had another price.
        let mut dates = listed().filter_map(|name| name.date).peekable();
        let is_dated_right = self
            .date
            .as_ref()
            .is_none_or(|date| dates.peek().is_none() || dates.any(|listed| date.starts_with(&listed)));
        is_dated_right && listed().any(|name| name.words == self.words && name.numbers == self.numbers)
    }
}

impl Table {
    /// The model, and the region that its name implies. `host` is the log's word for who served it, if any.
    pub fn logged_model(&self, name: &str, host: &str) -> Option<(&Model, &'static str)> {
        let name = plain(name).replace("%3a", ":");
        let name = name.split('[').next().unwrap_or_default();
        if let Some(model) = self.models.iter().find(|model| model.id == name).filter(|_| host.is_empty()) {
            return Some((model, GLOBAL));
        }
        let (path, name) = name.rsplit_once('/').unwrap_or(("", name));
        let host_in = |text: &str| HOSTS.iter().find(|(word, _)| text.contains(word)).map(|&(_, host)| host);
        let scope = ["anthropic.", "amazon.", "openai."].iter().find_map(|vendor| name.find(vendor));
        let named_host =
            host_in(path).or(scope.map(|_| "bedrock")).or(name.contains('@').then_some("vertex"));
        let is_vendors = |segment: &str| {
            segment.is_empty()
                || VENDOR_SEGMENTS.contains(&segment)
                || self.providers.iter().any(|provider| provider.id == segment)
        };
        if named_host.is_none() && !path.split('/').all(is_vendors) {
            return None;
        }
        let region = if scope.is_some() && !name.starts_with("global.") { "regional" } else { GLOBAL };
        let name = &name[scope.unwrap_or(0)..];
        let find = |host: Option<&str>, name: &str| {
            let is_vendor =
                |id: &str| self.providers.iter().any(|provider| provider.id == id && !provider.host);
            let listed = || {
                self.models.iter().filter(|model| {
                    host.map_or_else(|| is_vendor(model.provider_id()), |host| model.provider_id() == host)
                })
            };
            let spelling = Spelling::of(name);
            listed()
                .find(|model| model.short_id() == name)
                .or_else(|| listed().find(|model| spelling.names(model)))
        };
        let shorter = |name: &&'_ str| {
            name.rsplit_once(['-', ':'])
                .filter(|(_, last)| SETTINGS.contains(last))
                .map(|(rest, _)| rest.len())
        };
        let model = std::iter::successors(Some(name), |name| shorter(name).map(|length| &name[..length]))
            .find_map(|name| match named_host {
                Some(host) => find(Some(host), name),
                None => find(host_in(&plain(host)), name)
                    .or_else(|| find(None, name))
                    .or_else(|| self.model(name)),
            })?;
        Some((model, if model.regions.contains_key(region) { region } else { GLOBAL }))
    }
}
