//! Reads each API's JSON into a [`Body`].

use serde_json::{Map, Value, json};

use super::text::tokens;
use super::{Body, Format, Part, Section};
use crate::units::Duration;

pub const LARGEST_BODY: usize = 64 << 20;
/// Each takes about 100 bytes once it is parsed.
pub const MOST_VALUES: usize = 2_000_000;
/// Within what `serde_json` accepts.
pub const DEEPEST_BODY: usize = 120;
const MARKS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    #[error("it is empty")]
    Empty,
    #[error("it is too large")]
    TooLarge,
    #[error("it has too many values, or is nested too deep")]
    TooIntricate,
    #[error("it is plain text, and the other is a request body")]
    PlainBesideJson,
    #[error("it is not valid JSON at line {line}, column {column}")]
    NotJson { line: usize, column: usize },
    #[error("it has no messages, input or contents")]
    UnknownShape,
}

/// The parameters that void a cache, by where they take effect: before the tools, the system text, or the messages.
/// Anthropic's come from its caching guide and OpenAI's from the reasons in its diagnostics. The rest are assumed alike.
fn settings(format: Format) -> [&'static [&'static str]; 3] {
    match format {
        Format::Anthropic => {
            [&[], &["speed", "output_config.format"], &["tool_choice", "thinking", "output_config.effort"]]
        }
        Format::Bedrock => {
            [&[], &["outputConfig"], &["toolConfig.toolChoice", "additionalModelRequestFields.thinking"]]
        }
        Format::OpenaiChat => [
            &["prompt_cache_key", "service_tier", "reasoning_effort", "verbosity"],
            &["response_format"],
            &[],
        ],
        Format::OpenaiResponses => [
            &["prompt_cache_key", "service_tier", "reasoning.effort", "text.verbosity"],
            &["text.format"],
            &[],
        ],
        Format::Gemini => [&["cachedContent", "cached_content"], &[], &["toolConfig", "tool_config"]],
        Format::Plain => [&[], &[], &[]],
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Checked before any value is built.
fn is_too_intricate(json: &str) -> bool {
    let (mut values, mut depth, mut in_text, mut bytes) = (0, 0_usize, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' => _ = bytes.next(),
            _ if in_text => {}
            b'[' | b'{' => (values, depth) = (values + 1, depth + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            _ => {}
        }
        if values > MOST_VALUES || depth > DEEPEST_BODY {
            return true;
        }
    }
    false
}

fn format_of(body: &Value) -> Option<Format> {
    let (has, messages) = (|key: &str| !body[key].is_null(), items(&body["messages"]));
    let blocks = || {
        items(&body["system"]).iter().chain(messages.iter().flat_map(|message| items(&message["content"])))
    };
    let is_chat = messages
        .iter()
        .any(|message| matches!(message["role"].as_str(), Some("system" | "developer" | "tool")))
        || items(&body["tools"]).iter().any(|tool| tool["function"].is_object())
        || [
            "max_completion_tokens",
            "prompt_cache_key",
            "prompt_cache_options",
            "response_format",
            "reasoning_effort",
        ]
        .into_iter()
        .any(has);
    let is_claude = body["model"].as_str().is_some_and(|model| model.contains("claude"))
        || has("anthropic_version")
        || blocks().any(|block| block["cache_control"].is_object());
    Some(match () {
        () if has("contents") => Format::Gemini,
        () if has("input") && !has("messages") => Format::OpenaiResponses,
        () if !body["messages"].is_array() => return None,
        () if has("modelId")
            || has("toolConfig")
            || has("inferenceConfig")
            || blocks().any(|block| block.is_object() && block["type"].is_null()) =>
        {
            Format::Bedrock
        }
        () if has("system")
            || items(&body["tools"]).iter().any(|tool| tool["input_schema"].is_object())
            || (is_claude && !is_chat) =>
        {
            Format::Anthropic
        }
        () => Format::OpenaiChat,
    })
}

/// With its own keys sorted, and without breakpoints. What the user wrote inside, such as a schema, keeps its order.
fn envelope(value: &Value) -> Value {
    const OWN: [&str; 12] = [
        "input",
        "args",
        "json",
        "response",
        "schema",
        "parameters",
        "input_schema",
        "inputSchema",
        "parametersJsonSchema",
        "parameters_json_schema",
        "properties",
        "arguments",
    ];
    match value {
        Value::Object(members) => {
            let kept =
                members.iter().filter(|(key, member)| !MARKS.contains(&key.as_str()) && !member.is_null());
            let mut sorted: Map<String, Value> = kept
                .map(|(key, member)| {
                    (key.clone(), if OWN.contains(&key.as_str()) { member.clone() } else { envelope(member) })
                })
                .collect();
            sorted.sort_keys();
            sorted.into()
        }
        // A lone text block is the same as its string.
        Value::Array(blocks) if blocks.len() == 1 && blocks[0]["type"] == "text" => blocks[0]["text"].clone(),
        Value::Array(blocks) => blocks.iter().map(envelope).collect(),
        other => other.clone(),
    }
}

impl Body {
    fn push(&mut self, section: Section, path: String, name: &str, text: String) {
        let tokens = if section == Section::Setting { 0 } else { tokens(&text) };
        self.parts.push(Part {
            section,
            path,
            tokens,
            breakpoint: None,
            name: name.into(),
            text,
            message: 0,
            kind: String::new(),
        });
    }

    /// Puts the holder's breakpoint, if it has one, on the last part.
    fn mark(&mut self, holder: &Value) {
        let inner = items(&holder["content"])
            .last()
            .filter(|_| holder["type"] == "tool_result")
            .unwrap_or(&Value::Null);
        let marks = [
            &holder[MARKS[0]],
            &holder[MARKS[1]],
            &holder["cachePoint"],
            &holder["function"][MARKS[0]],
            &inner[MARKS[0]],
        ];
        let Some(mark) = marks.into_iter().find(|mark| mark.is_object()) else { return };
        let usual = Duration::from_seconds(if holder[MARKS[1]].is_object() { 1800 } else { 300 });
        if let Some(part) = self.parts.iter_mut().rfind(|part| part.section != Section::Setting) {
            part.breakpoint = Some(mark["ttl"].as_str().and_then(|ttl| ttl.parse().ok()).unwrap_or(usual));
        }
    }

    fn push_settings(&mut self, body: &Value, names: &[&str]) {
        let defaults = [
            json!("auto"),
            json!("default"),
            json!("standard"),
            json!({"type": "auto"}),
            json!({"auto": {}}),
            json!({"type": "disabled"}),
            json!({"type": "text"}),
        ];
        for name in names {
            let value = name.split('.').fold(body, |value, key| &value[key]);
            let text = if value.is_null() || defaults.contains(value) {
                String::new()
            } else {
                envelope(value).to_string()
            };
            self.push(Section::Setting, (*name).into(), name, text);
        }
    }

    fn push_tools(&mut self, path: &str, tools: &Value) {
        for (index, tool) in items(tools).iter().enumerate() {
            let path = format!("{path}[{index}]");
            if let Some(key) = ["functionDeclarations", "function_declarations"]
                .into_iter()
                .find(|&key| tool[key].is_array())
            {
                self.push_tools(&format!("{path}.{key}"), &tool[key]);
            } else if tool["cachePoint"].is_null() {
                // One spelling for every API, so that a body can be compared with an adapter's version of it.
                let mut spec = envelope(
                    [&tool["function"], &tool["toolSpec"]]
                        .into_iter()
                        .find(|spec| spec.is_object())
                        .unwrap_or(tool),
                );
                if let Some(spec) = spec.as_object_mut() {
                    let schema = ["input_schema", "inputSchema", "parameters"]
                        .into_iter()
                        .find_map(|key| spec.shift_remove(key));
                    spec.retain(|key, value| {
                        key != "type" || !matches!(value.as_str(), Some("function" | "custom"))
                    });
                    spec.extend(
                        schema.map(|schema| ("schema".into(), schema.get("json").cloned().unwrap_or(schema))),
                    );
                }
                self.push(
                    Section::Tools,
                    path,
                    spec["name"].as_str().or(spec["type"].as_str()).unwrap_or_default(),
                    spec.to_string(),
                );
            }
            self.mark(tool);
        }
    }

    /// `content` is a string, a block or a list of blocks.
    fn push_content(&mut self, section: Section, path: &str, role: &str, content: &Value) {
        let blocks: Vec<(String, &Value)> = match content {
            Value::Null => Vec::new(),
            Value::Array(blocks) => {
                blocks.iter().enumerate().map(|(index, block)| (format!("{path}[{index}]"), block)).collect()
            }
            block => vec![(path.into(), block)],
        };
        for (path, block) in blocks {
            match block.as_str().or(block["text"].as_str()) {
                Some(text) => self.push(
                    section,
                    if block.is_string() { path } else { path + ".text" },
                    role,
                    text.into(),
                ),
                None if block["cachePoint"].is_object() => {}
                None => {
                    self.push(section, path, role, envelope(block).to_string());
                    let kind = block["type"]
                        .as_str()
                        .or(block.as_object().and_then(|block| block.keys().next()).map(String::as_str));
                    self.parts
                        .last_mut()
                        .into_iter()
                        .for_each(|part| part.kind = kind.unwrap_or_default().into());
                }
            }
            self.mark(block);
        }
    }

    fn push_messages(&mut self, body: &Value, key: &str, between: &[&str]) {
        let (mut between, mut number) = (Some(between), 0);
        let messages = body[key].as_array().map_or(std::slice::from_ref(&body[key]), Vec::as_slice);
        for (index, message) in messages.iter().enumerate() {
            let path = if body[key].is_array() { format!("{key}[{index}]") } else { key.into() };
            let role = match message["role"].as_str() {
                Some("developer") => "system",
                Some("model") => "assistant",
                role => role.or(message["type"].as_str()).unwrap_or("user"),
            };
            let section =
                if role == "system" && between.is_some() { Section::System } else { Section::Messages };
            if let Some(names) = between.take_if(|_| section == Section::Messages) {
                self.push_settings(body, names);
            }
            let (first, role) = (self.parts.len(), if section == Section::System { "" } else { role });
            let fields = ["content", "parts", "tool_calls"].map(|field| (field, &message[field]));
            for (field, content) in
                fields.into_iter().filter(|(_, content)| !content.is_null() && *content != "")
            {
                self.push_content(section, &format!("{path}.{field}"), role, content);
            }
            if self.parts.len() == first {
                self.push_content(section, &path, role, message);
            }
            self.mark(message);
            number += usize::from(section == Section::Messages);
            self.parts[first..].iter_mut().for_each(|part| part.message = number);
        }
    }

    /// JSON of any of the known APIs, or else a plain prompt.
    pub fn parse(text: &str) -> Result<Self, BodyError> {
        let text = text.trim_start_matches('\u{FEFF}');
        let mut body = Self {
            format: Format::Plain,
            model: String::new(),
            parts: Vec::new(),
            needs_breakpoints: false,
            is_chained: false,
        };
        match text.trim_start().strip_prefix(['{', '[']).map(str::trim_start) {
            _ if text.len() > LARGEST_BODY => return Err(BodyError::TooLarge),
            _ if text.trim().is_empty() => return Err(BodyError::Empty),
            Some(rest)
                if rest.starts_with(['"', '\'', '}'])
                    || (rest.starts_with('{') && text.trim_start().starts_with('[')) => {}
            _ => {
                body.push(Section::System, "prompt".into(), "", text.replace("\r\n", "\n"));
                return Ok(body);
            }
        }
        if is_too_intricate(text) {
            return Err(BodyError::TooIntricate);
        }
        let value: Value = serde_json::from_str(text)
            .map_err(|error| BodyError::NotJson { line: error.line(), column: error.column() })?;
        let value = if value.is_array() { json!({ "messages": value }) } else { value };
        body.format = format_of(&value).ok_or(BodyError::UnknownShape)?;
        body.model = value["model"].as_str().or(value["modelId"].as_str()).unwrap_or_default().into();
        body.needs_breakpoints = matches!(body.format, Format::Anthropic | Format::Bedrock)
            || value["prompt_cache_options"]["mode"] == "explicit"
            || body.model.contains("claude");
        body.is_chained = !value["previous_response_id"].is_null() || !value["conversation"].is_null();

        let [first, before_system, before_messages] = settings(body.format);
        body.push_settings(&value, first);
        body.push_tools("tools", &value["tools"]);
        body.push_tools("toolConfig.tools", &value["toolConfig"]["tools"]);
        body.push_settings(&value, before_system);
        for key in ["system", "instructions", "systemInstruction", "system_instruction"] {
            let (path, content) = value[key]
                .get("parts")
                .map_or((key.into(), &value[key]), |parts| (format!("{key}.parts"), parts));
            body.push_content(Section::System, &path, "", content);
        }
        let key = ["messages", "contents", "input"]
            .into_iter()
            .find(|&key| !value[key].is_null())
            .unwrap_or_default();
        body.push_messages(&value, key, before_messages);
        // At the top of a body, it marks the last block.
        body.mark(&value);
        Ok(body)
    }

    /// JSON behind a comment or a command reads as a plain prompt, which would differ from the other at once.
    pub fn check_beside(&self, other: &Self) -> Result<(), BodyError> {
        let is_mixed = self.format == Format::Plain && other.format != Format::Plain;
        if is_mixed { Err(BodyError::PlainBesideJson) } else { Ok(()) }
    }
}
