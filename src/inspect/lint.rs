//! What one body shows about how well it will cache.

use serde::Serialize;

use super::text::is_fleeting;
use super::{Body, Format, Part, Section};
use crate::pricing::Table;

/// Anthropic, Bedrock and OpenAI each allow four.
const MOST_BREAKPOINTS: usize = 4;
/// Positions that Anthropic searches for an earlier entry, counting the breakpoint's own.
const LOOKBACK: usize = 20;
/// Less stable text than this behind a volatile value is not worth moving it for.
const WORTH_MOVING: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Warning {
    VolatileFirst {
        path: String,
        text: String,
    },
    BelowMinimum {
        tokens: u64,
        minimum: u32,
    },
    NoBreakpoint,
    TooManyBreakpoints {
        count: usize,
    },
    /// A longer TTL follows a shorter one.
    TtlOrder {
        path: String,
    },
    Lookback {
        blocks: usize,
    },
}

/// Times and ids in the history are written once and then stay, so only the parts before it are searched.
fn volatile_first(body: &Body) -> Option<Warning> {
    let cached = &body.parts[..body.cached_parts()];
    let found = |(index, part): (usize, &Part)| {
        let word = part
            .text
            .split(|c: char| c.is_whitespace() || "\"'<>(),;=，。：".contains(c))
            .find(|word| word.len() < 80 && is_fleeting(word))?;
        let behind = part.text.split_once(word)?.1.len()
            + cached[index + 1..].iter().map(|part| part.text.len()).sum::<usize>();
        (behind >= WORTH_MOVING).then(|| Warning::VolatileFirst {
            path: part.path.clone(),
            text: word.trim_end_matches('.').into(),
        })
    };
    cached
        .iter()
        .enumerate()
        .filter(|(_, part)| part.section == Section::System || (part.message == 1 && part.kind.is_empty()))
        .find_map(found)
}

pub(super) fn lint(body: &Body, table: &Table) -> Vec<Warning> {
    let marked: Vec<&Part> = body.parts.iter().filter(|part| part.breakpoint.is_some()).collect();
    let (tokens, minimum) = (
        body.tokens(body.cached_parts()),
        table.logged_model(&body.model, "").map_or(0, |(model, _)| model.minimum),
    );
    // OpenAI takes TTLs in any order, and bills each token at the longest that covers it.
    let misordered = marked
        .windows(2)
        .find(|pair| pair[0].breakpoint < pair[1].breakpoint)
        .filter(|_| body.format != Format::OpenaiResponses);
    let warnings = [
        volatile_first(body),
        (tokens < u64::from(minimum) && !body.is_chained)
            .then_some(Warning::BelowMinimum { tokens, minimum }),
        (body.needs_breakpoints && marked.is_empty()).then_some(Warning::NoBreakpoint),
        (marked.len() > MOST_BREAKPOINTS).then_some(Warning::TooManyBreakpoints { count: marked.len() }),
        misordered.map(|pair| Warning::TtlOrder { path: pair[1].path.clone() }),
    ];
    warnings.into_iter().flatten().collect()
}

/// The first `same` parts of `after` are unchanged. Whether its next breakpoint is too far on to find their entry.
pub(super) fn outrun(before: &Body, after: &Body, same: usize) -> Option<Warning> {
    let entry =
        before.marked(same).filter(|_| matches!(after.format, Format::Anthropic | Format::Bedrock))?;
    let parts = after.parts.get(entry - 1..)?;
    let next = parts.iter().position(|part| part.breakpoint.is_some())?;
    // A run of tool calls, or of tool results, is one position.
    let is_new_position = |pair: &&[Part]| {
        pair[1].section != Section::Setting
            && !(pair[0].kind == pair[1].kind && pair[1].kind.starts_with("tool"))
    };
    let blocks = parts[..=next].windows(2).filter(is_new_position).count();
    (blocks >= LOOKBACK).then_some(Warning::Lookback { blocks })
}
