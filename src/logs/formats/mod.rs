//! The kinds of log. One that only names its fields otherwise is a mapping in `declared/`. Any other gets a file
//! and a row in [`FORMATS`].

mod anthropic_export;
mod anthropic_stream;
mod assigned;
mod batch;
mod bedrock_log;
mod claude_code;
mod codex;
mod cost_report;
mod cursor;
mod declared;
mod deepseek_export;
pub(super) mod envelope;
mod gemini_cli;
mod ledger;
mod litellm;
mod mapping;
mod neutral;
mod openrouter;
mod opentelemetry;
mod response;
mod rollup;
mod trace;
mod wrapper;

use super::LineError;
use super::entry::Entry;
use super::json::Json;
use super::sink::Sink;

type Constructor = fn() -> Box<dyn Format>;

fn new<F: Format + Default + 'static>() -> Box<dyn Format> {
    Box::new(F::default())
}

/// Each object goes to the first format that claims it, so the particular ones come before the general.
const FORMATS: [(&str, Constructor); 21] = [
    ("API usage", new::<neutral::Neutral>),
    ("Claude Code", new::<claude_code::ClaudeCode>),
    ("Codex", new::<codex::Codex>),
    ("Gemini CLI", new::<gemini_cli::GeminiCli>),
    ("Anthropic stream", new::<anthropic_stream::AnthropicStream>),
    ("DeepSeek export", new::<deepseek_export::DeepseekExport>),
    ("bill", new::<ledger::GivenLedger>),
    (DECLARED, new::<mapping::Declared>),
    ("rollup", new::<rollup::Rollup>),
    ("batch results", new::<batch::Batch>),
    ("LiteLLM", new::<litellm::LiteLlm>),
    ("OpenTelemetry", new::<opentelemetry::OpenTelemetry>),
    ("Bedrock invocations", new::<bedrock_log::BedrockLog>),
    ("OpenRouter activity", new::<openrouter::OpenRouter>),
    ("Anthropic export", new::<anthropic_export::AnthropicExport>),
    ("Cursor export", new::<cursor::Cursor>),
    ("request trace", new::<trace::Traces>),
    ("API usage", new::<response::Response>),
    ("cost report", new::<cost_report::CostReport>),
    (WRAPPER, new::<wrapper::Wrapper>),
    ("ledger", new::<ledger::Ledger>),
];

/// These two are not listed among a file's formats.
const DECLARED: &str = "declared";
const WRAPPER: &str = "wrapper";

/// A line of these is read in the light of earlier ones.
pub(super) const ORDERED: [&str; 6] = [
    "Codex",
    "Gemini CLI",
    "Anthropic stream",
    "DeepSeek export",
    "request trace",
    declared::GEMINI_TELEMETRY,
];
/// Most lines of these hold only prompts and tool results.
pub(super) const TRANSCRIPTS: [&str; 2] = ["Claude Code", "Codex"];

/// A transcript's own lines have one of these keys near either end.
pub(super) const TRANSCRIPT_KEYS: [&str; 3] = ["\"parentUuid\"", "\"sessionId\"", "\"payload\""];
/// Such a line, if it is long, is parsed only if a key ends in "tokens", or one of these is near either end.
pub(super) const CONTEXT_MARKERS: [&str; 6] = [
    "TokenCount\"",
    "\"hash_ids\"",
    "\"session_meta\"",
    "\"turn_context\"",
    "\"thread_settings_applied\"",
    "\"has_more\"",
];

enum Claim<'a> {
    NotMine,
    Mine,
    /// The records are in this object or array, and inherit what the entry holds.
    Inside(Box<Entry<'a>>, Json<'a>),
}

type Outcome<'a> = Result<Claim<'a>, LineError>;

/// Made anew for each file, so it can remember earlier lines.
trait Format {
    /// `outer` holds what the enclosing objects said.
    fn read<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>, sink: &mut Sink) -> Outcome<'a>;

    fn finish(&mut self, _sink: &mut Sink) {}
}

pub(super) struct Formats {
    all: Vec<(&'static str, Box<dyn Format>)>,
    /// A table's columns are assigned by its header instead.
    assigned: Option<assigned::Assigned>,
    nothing: Entry<'static>,
}

impl Formats {
    pub fn new() -> Self {
        Self {
            all: FORMATS.iter().map(|&(name, new)| (name, new())).collect(),
            assigned: None,
            nothing: Entry {
                is_outermost: true,
                ..Entry::default()
            },
        }
    }

    pub fn assign(&mut self, columns: &super::Columns) {
        self.assigned = assigned::Assigned::new(columns);
    }

    pub fn read(&mut self, item: Json, sink: &mut Sink) {
        let before = (sink.taken(), sink.source.skipped);
        let mut offer = Offer {
            formats: &mut self.all,
            assigned: self.assigned.as_mut(),
            sink,
        };
        offer.offer(item, &self.nothing);
        let is_ignored = item.is_whole() && before == (sink.taken(), sink.source.skipped);
        sink.source.ignored += u64::from(is_ignored);
        sink.note_shape(item);
    }

    pub fn finish(&mut self, sink: &mut Sink) {
        self.all
            .iter_mut()
            .for_each(|(_, format)| format.finish(sink));
    }
}

/// Other programs' lines lie among a log service's, and are no loss if they are broken.
fn speaks_of_usage(text: &[u8]) -> bool {
    ["oken", "ModelInvocationLog", "usage"]
        .iter()
        .any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
}

/// One object on its way through the formats, with those that it holds.
struct Offer<'s, 'l> {
    formats: &'s mut [(&'static str, Box<dyn Format>)],
    assigned: Option<&'s mut assigned::Assigned>,
    sink: &'s mut Sink<'l>,
}

impl Offer<'_, '_> {
    fn offer<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>) {
        if item.is_array() {
            return item.members().for_each(|member| self.offer(member, outer));
        }
        let Some(assigned) = self.assigned.as_mut().filter(|_| item.is_whole()) else {
            return self.offer_to_formats(item, outer);
        };
        let outer_labels = self.sink.assigned.clone();
        assigned.note_labels(item, self.sink);
        match assigned.read(item, outer, self.sink) {
            None => self.offer_to_formats(item, outer),
            Some(Ok(())) => self.sink.note_format("assigned fields"),
            Some(Err(error)) => self.sink.source.skip(self.sink.line, error),
        }
        self.sink.assigned = outer_labels;
    }

    fn offer_to_formats<'a>(&mut self, item: Json<'a>, outer: &Entry<'a>) {
        let is_whole = item.is_whole();
        for position in 0..self.formats.len() {
            let (name, format) = &mut self.formats[position];
            // Of a value that breaks off, only whole records inside a wrapper can be trusted.
            if !is_whole && *name != WRAPPER {
                continue;
            }
            let outcome = format.read(item, outer, self.sink);
            if matches!(outcome, Ok(Claim::NotMine)) {
                continue;
            }
            if ![DECLARED, WRAPPER].contains(name) {
                self.sink.note_format(name);
            }
            return match outcome {
                Ok(Claim::Inside(entry, inner)) if is_whole || inner.is_array() => {
                    self.offer(inner, &entry);
                }
                Err(error) if is_whole => self.sink.source.skip(self.sink.line, error),
                _ => {}
            };
        }
        // CloudWatch and other log services keep each line as a string.
        let line = item.first(&["message", "@message", "log", "body"]);
        if line.is_json_text() && line.raw().trim_ascii_start().starts_with(b"{") {
            return line.opened(|inner| {
                if inner.is_object() {
                    self.offer(inner, outer);
                } else if is_whole && speaks_of_usage(inner.raw()) {
                    self.sink.source.skip(self.sink.line, LineError::NotJson);
                }
            });
        }
        if is_whole
            && item.holds(&[
                "input_tokens",
                "prompt_tokens",
                "inputTokens",
                "promptTokenCount",
            ])
        {
            self.sink
                .source
                .skip(self.sink.line, LineError::UnknownShape);
        }
    }
}
