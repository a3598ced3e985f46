//! Where two bodies first differ, whether that matters, and what kind of change it is.

use serde::Serialize;
use serde_json::Value;

use super::lint::{Warning, lint, outrun};
use super::text::{common_ends, differ_in_a_value, is_reordered, share_a_passage, tokens, word_at};
use super::{Body, Format, Part, Section};
use crate::pricing::Table;

/// So much unchanged text after a difference shows that the difference came too early.
const STABLE_BYTES: usize = 60;
/// So many shared tokens ahead of a question deserve a breakpoint of their own.
const WORTH_MARKING: u64 = 250;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    DynamicValue,
    ToolsChanged,
    OrderChanged,
    HistoryRewritten,
    ModelChanged,
    SettingChanged,
    ControlDropped,
    TextChanged,
}

/// The text that leads up to the difference, the difference, and what follows it. Each is shortened.
pub type Excerpt = [String; 3];

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspection {
    /// `None` if the prefix is intact.
    pub cause: Option<Cause>,
    pub path: Option<String>,
    /// Before and after.
    pub excerpts: Option<[Excerpt; 2]>,
    /// Estimates. Of what the first body cached, the second can read `kept`.
    pub kept_tokens: u64,
    pub lost_tokens: u64,
    /// About the last body.
    pub warnings: Vec<Warning>,
    pub bodies: Vec<Body>,
    /// How many parts of each body come before the first difference.
    #[serde(skip)]
    pub same_parts: [usize; 2],
}

fn is_same(a: &Part, b: &Part) -> bool {
    (a.section, &a.name, &a.text) == (b.section, &b.name, &b.text)
}

fn excerpts(a: &str, b: &str) -> [Excerpt; 2] {
    let (start, same_end) = common_ends(a, b);
    let from = word_at(a, start).0.max(a.floor_char_boundary(start.saturating_sub(40)));
    [a, b].map(|text| {
        let end = word_at(text, text.len() - same_end).1.min(text.ceil_char_boundary(from + 160));
        let (lead, rest) =
            (text.floor_char_boundary(from.saturating_sub(70)), text.ceil_char_boundary(end + 50));
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        [
            format!("{}{}", dots(lead > 0), &text[lead..from]),
            text[from..end].into(),
            format!("{}{}", &text[end..rest], dots(rest < text.len())),
        ]
    })
}

/// Equal as JSON if no order mattered.
fn is_shuffled(a: &str, b: &str) -> bool {
    fn sorted(value: Value) -> Value {
        match value {
            Value::Array(items) => {
                let mut items: Vec<Value> = items.into_iter().map(sorted).collect();
                items.sort_by_cached_key(Value::to_string);
                items.into()
            }
            Value::Object(mut members) => {
                members.sort_keys();
                members.into_iter().map(|(key, member)| (key, sorted(member))).collect()
            }
            Value::String(text) if text.starts_with('{') => {
                serde_json::from_str(&text).map_or(text.into(), sorted)
            }
            other => other,
        }
    }
    let read = |text: &str| {
        serde_json::from_str::<Value>(text).ok().filter(|value| value.is_object() || value.is_array())
    };
    // Equal values may still differ in the order of their keys, which only their text shows.
    read(a).zip(read(b)).is_some_and(|(a, b)| format!("{a}") != format!("{b}") && sorted(a) == sorted(b))
}

/// Both bodies from their first differing parts on.
struct Difference<'a> {
    before: &'a Body,
    at: usize,
    old: &'a [Part],
    new: &'a [Part],
    /// The bytes that the first two parts share at their starts, and at their ends.
    ends: (usize, usize),
}

impl Difference<'_> {
    /// A sliding window drops parts, but does not bring the old first one back later.
    fn has_swapped_parts(&self) -> bool {
        let recurs = |part: &Part, among: &[Part]| among.iter().skip(1).any(|other| is_same(part, other));
        let (old, new) = (&self.old[0], &self.new[0]);
        let texts = |parts: &[Part]| {
            parts
                .iter()
                .take_while(|part| part.message == parts[0].message && part.section == parts[0].section)
                .map(|part| part.text.as_str())
                .collect::<Vec<_>>()
                .join("\n")
        };
        (recurs(old, self.new) && recurs(new, self.old))
            || is_shuffled(&old.text, &new.text)
            || is_reordered(&old.text, &new.text)
            || is_reordered(&texts(self.old), &texts(self.new))
    }

    fn cause(&self) -> Cause {
        let (old, new) = (&self.old[0], &self.new[0]);
        let is_dynamic = || {
            (old.section, &old.name) == (new.section, &new.name)
                && differ_in_a_value(&old.text, &new.text, self.ends.0)
        };
        let is_history = old.section == Section::Messages
            && (self.before.parts.iter().any(|part| part.message > 1) || self.is_continued());
        match (old.section, new.section) {
            (Section::Setting, Section::Setting) => Cause::SettingChanged,
            (Section::Tools, Section::Tools) if old.name == new.name && is_shuffled(&old.text, &new.text) => {
                Cause::OrderChanged
            }
            (Section::Tools, Section::Tools) if is_dynamic() => Cause::DynamicValue,
            (Section::Tools, _) | (_, Section::Tools) => Cause::ToolsChanged,
            _ if self.has_swapped_parts() => Cause::OrderChanged,
            _ if is_dynamic()
                || (new.section == Section::System
                    && self.new.get(1).is_some_and(|next| is_same(old, next))
                    && differ_in_a_value("", &new.text, 0)) =>
            {
                Cause::DynamicValue
            }
            _ if is_history && new.section == Section::Messages => Cause::HistoryRewritten,
            _ => Cause::TextChanged,
        }
    }

    fn is_continued(&self) -> bool {
        self.new.last().map(|part| part.message) > self.old.last().map(|part| part.message)
    }

    /// A new question in the last message is what every request has, and what lies past the last breakpoint is not cached.
    fn matters(&self, cause: Cause) -> bool {
        let (before, old, new) = (self.before, &self.old[0], &self.new[0]);
        let (start, same_end) = self.ends;
        let stable_parts = self.old[1..]
            .iter()
            .filter(|part| self.new.iter().take(50).any(|other| is_same(part, other)))
            .take(50);
        let is_early = same_end + stable_parts.clone().map(|part| part.text.len()).sum::<usize>()
            >= STABLE_BYTES
            || cause == Cause::OrderChanged
            || share_a_passage(&old.text[start..], &new.text[start..]);
        if before.format == Format::Plain {
            return is_early
                || !old.text[..start].contains('\n')
                || old.text[start..].trim_end().contains('\n');
        }
        let is_last =
            old.section == Section::Messages && self.old.iter().all(|part| part.message == old.message);
        // A question and a prefilled start of its answer are no history.
        let has_history = self.is_continued() || self.old.iter().any(|part| part.message > 2);
        let is_same_conversation = old.message > 1 || (has_history && stable_parts.count() > 0);
        let unmarked = before.tokens(self.at) + tokens(&old.text[..start])
            - before.tokens(before.marked(self.at).unwrap_or(0));
        match cause {
            Cause::SettingChanged => true,
            _ if self.at >= before.cached_parts() => {
                cause == Cause::HistoryRewritten && is_same_conversation && (!is_last || self.is_continued())
            }
            // With a breakpoint only after the question, a request never finds the text before it.
            _ if is_last && !self.is_continued() => {
                is_early
                    || (before.marked(usize::MAX).is_some()
                        && (before.marked(self.at).is_none() || unmarked >= WORTH_MARKING))
            }
            _ => true,
        }
    }
}

fn compare(before: &Body, after: &Body, table: &Table, found: &mut Inspection) {
    // Through an adapter, the same model and settings have other names.
    let is_adapted = before.format != after.format;
    let compared = |body: &Body| -> Vec<usize> {
        let is_left_out = |part: &Part| {
            (is_adapted && part.section == Section::Setting)
                || (after.is_chained && part.section == Section::Messages)
        };
        (0..body.parts.len()).filter(|&index| !is_left_out(&body.parts[index])).collect()
    };
    let ([old_at, new_at], cached) = ([before, after].map(compared), before.tokens(before.cached_parts()));
    let same = old_at
        .iter()
        .zip(&new_at)
        .take_while(|&(&old, &new)| is_same(&before.parts[old], &after.parts[new]))
        .count();
    let [at, at_after] = [(before, &old_at), (after, &new_at)]
        .map(|(body, at)| at.get(same).copied().unwrap_or(body.parts.len()));
    (found.same_parts, found.kept_tokens) = ([at, at_after], cached);
    let mut breaks = |cause, path: &str, texts: Option<(&str, &str)>, kept: u64| {
        (found.cause, found.path, found.excerpts) =
            (Some(cause), Some(path.into()), texts.map(|(old, new)| excerpts(old, new)));
        (found.kept_tokens, found.lost_tokens) = (kept.min(cached), cached.saturating_sub(kept));
    };

    let listed = |body: &Body| table.logged_model(&body.model, "").map(|(model, _)| model.short_id());
    let is_renamed = (listed(before).is_some() && listed(before) == listed(after) && is_adapted)
        || before.model.is_empty()
        || after.model.is_empty();
    if before.model != after.model && !is_renamed {
        breaks(
            Cause::ModelChanged,
            if after.format == Format::Bedrock { "modelId" } else { "model" },
            Some((&before.model, &after.model)),
            0,
        );
        return found.same_parts = [0, 0];
    }
    if let (Some(marked), None) =
        (before.parts.iter().find(|part| part.breakpoint.is_some()), after.marked(usize::MAX))
    {
        breaks(Cause::ControlDropped, &marked.path, None, 0);
        return found.same_parts = [0, 0];
    }
    let (Some(old), Some(new)) = (before.parts.get(at), after.parts.get(at_after)) else {
        return found.warnings.extend(outrun(before, after, at_after));
    };
    let ends = common_ends(&old.text, &new.text);
    let difference = Difference { before, at, old: &before.parts[at..], new: &after.parts[at_after..], ends };
    let (cause, start) = (difference.cause(), ends.0);
    let is_appended = before.format == Format::Plain && start >= old.text.trim_end().len();
    // Where there are breakpoints, entries exist only at them.
    let kept = match before.marked(usize::MAX) {
        Some(_) => before.tokens(before.marked(at).unwrap_or(0)),
        None => before.tokens(at) + tokens(&old.text[..start]).min(old.tokens),
    };
    if is_appended || !difference.matters(cause) {
        found.kept_tokens = if is_appended { cached } else { kept };
        return found.warnings.extend(outrun(before, after, at_after));
    }
    let is_removed = old.section == Section::Tools && new.section != Section::Tools
        || new.section == Section::Setting && old.section != Section::Setting;
    let named = if is_removed { old } else { new };
    let texts = if old.text == new.text {
        (old.name.as_str(), new.name.as_str())
    } else {
        (old.text.as_str(), new.text.as_str())
    };
    breaks(cause, &named.path, Some(texts), kept);
}

/// With one body, it is only linted.
pub fn inspect(before: Body, after: Option<Body>, table: &Table) -> Inspection {
    let warnings = lint(after.as_ref().unwrap_or(&before), table);
    let kept_tokens = before.tokens(before.cached_parts());
    let mut found = Inspection {
        cause: None,
        path: None,
        excerpts: None,
        kept_tokens,
        lost_tokens: 0,
        warnings,
        bodies: Vec::new(),
        same_parts: [usize::MAX; 2],
    };
    if let Some(after) = &after {
        compare(&before, after, table, &mut found);
        // A request reads nothing past its own last breakpoint.
        if let Some(parts) = after.marked(usize::MAX).filter(|_| !after.is_chained) {
            found.kept_tokens = found.kept_tokens.min(after.tokens(parts));
        }
    }
    Inspection { bodies: [before].into_iter().chain(after).collect(), ..found }
}
