//! A request body as the parts of its prompt, in the order in which the provider caches them.

use serde::Serialize;

use crate::units::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
    Gemini,
    Bedrock,
    Plain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    /// A parameter that voids what comes after its place.
    Setting,
    Tools,
    System,
    Messages,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Part {
    pub section: Section,
    pub path: String,
    /// An estimate.
    pub tokens: u64,
    /// The TTL of a breakpoint at its end.
    pub breakpoint: Option<Duration>,
    /// A message's role, a tool's name or a setting's.
    #[serde(skip)]
    pub name: String,
    /// What is compared: its text, or JSON without the keys whose order or presence does not reach the model.
    #[serde(skip)]
    pub text: String,
    /// Which message it is in, counting from 1.
    #[serde(skip)]
    pub(super) message: usize,
    /// Its block's `type`.
    #[serde(skip)]
    pub(super) kind: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Body {
    pub format: Format,
    pub model: String,
    pub parts: Vec<Part>,
    /// Nothing is cached without a breakpoint.
    #[serde(skip)]
    pub(super) needs_breakpoints: bool,
    /// The provider keeps the history, so the body has only what is new.
    #[serde(skip)]
    pub(super) is_chained: bool,
}

impl Body {
    pub fn tokens(&self, parts: usize) -> u64 {
        self.parts.iter().take(parts).map(|part| part.tokens).sum()
    }

    /// How many parts lie up to the last breakpoint among the first `parts`.
    pub(super) fn marked(&self, parts: usize) -> Option<usize> {
        self.parts.iter().take(parts).rposition(|part| part.breakpoint.is_some()).map(|last| last + 1)
    }

    /// How many parts the provider caches, or would with a breakpoint at the end.
    pub fn cached_parts(&self) -> usize {
        self.marked(usize::MAX).unwrap_or(self.parts.len())
    }
}
