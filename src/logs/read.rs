//! Unpacks and decodes a file, and tells JSON from CSV by its content.

use std::cell::Cell;
use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use serde_json::Value;

use super::entry::Sink;
use super::formats::Formats;
use super::table::Layout;
use super::{Columns, FileError, LineError, Log, Record, Source, frames};

/// One line, or one pretty-printed object. An array's elements count one by one.
pub const LONGEST_VALUE: usize = 256 << 20;
pub const MOST_UNPACKED: u64 = 32 << 30;
/// Times its packed size. Real logs reach about 50.
pub const MOST_PACKING: u64 = 700;
const HEAD: u64 = 64 << 10;
const GZIP: [u8; 2] = [0x1F, 0x8B];

/// Calls `check` with the number of bytes read so far.
struct Metered<R, F> {
    input: R,
    total: u64,
    check: F,
}

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.total += length as u64;
        (self.check)(self.total).map(|()| length)
    }
}

/// Gives an error met while looking ahead only after the bytes that came before it.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

fn peek(input: &mut dyn Read, length: u64) -> (Vec<u8>, Failed) {
    let mut head = Vec::with_capacity(length as usize);
    let error = input.take(length).read_to_end(&mut head).err();
    (head, Failed(error))
}

fn read_text(input: &mut dyn Read, columns: &Columns, sink: &mut Sink) -> Result<(), FileError> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let (head, failed) = peek(&mut text, HEAD);
    let starts_json = |line: &[u8]| {
        let mut marks = line.iter().filter(|byte| !byte.is_ascii_whitespace() && **byte != b'[');
        (marks.next() == Some(&b'{') && marks.next().is_none_or(|&byte| matches!(byte, b'"' | b'}')))
            || line.starts_with(b"data:")
    };
    let layout = if starts_json(&head) { Err(Vec::new()) } else { Layout::find(&head, columns) };
    let (input, mut formats) = (Cursor::new(&head).chain(failed).chain(text), Formats::new());
    let result = match layout {
        Ok(layout) => layout.read(input, &mut formats, sink),
        _ if starts_json(&head) || head.split(|&byte| byte == b'\n').any(starts_json) => {
            frames::read(input, &mut formats, sink)
        }
        _ if head.contains(&0) => return Err(FileError::NotText),
        Err(headers) if !headers.is_empty() => return Err(FileError::UnknownColumns(headers)),
        Err(_) => input.take(HEAD + 1).read_to_end(&mut Vec::new()).map(drop),
    };
    formats.finish(sink);
    result.map_err(|error| {
        if error.kind() == io::ErrorKind::FileTooLarge {
            FileError::TooLarge
        } else {
            FileError::Unreadable(error.to_string())
        }
    })
}

fn read_file(input: &mut dyn Read, columns: &Columns, sink: &mut Sink) -> Result<(), FileError> {
    let (magic, failed) = peek(input, 2);
    let mut input = Cursor::new(&magic).chain(failed).chain(input);
    if magic != GZIP {
        return read_text(&mut input, columns, sink);
    }
    let packed = Cell::new(0);
    let note = |total| {
        packed.set(total);
        Ok(())
    };
    let check = |total: u64| {
        let most = (packed.get() * MOST_PACKING).clamp(64 << 20, MOST_UNPACKED);
        if total > most { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
    };
    read_text(
        &mut Metered {
            input: MultiGzDecoder::new(Metered { input, total: 0, check: note }),
            total: 0,
            check,
        },
        columns,
        sink,
    )
}

impl Log {
    /// A response, or a fragment of one such as `"usage": {…},` as people copy it.
    pub fn read_pasted(&mut self, text: &str) {
        let text = text.trim().trim_end_matches(',');
        let whole = if text.starts_with('"') { format!("{{{text}}}") } else { text.into() };
        self.read(0, "usage", &mut whole.as_bytes(), &[]);
    }

    /// `number` orders the files. `path` names the project for tools that keep a folder for each.
    pub fn read(&mut self, number: u32, path: &str, input: &mut dyn Read, columns: &Columns) {
        let mut sink = Sink::new(self, Source { number, path: path.into(), ..Source::default() });
        let error = read_file(input, columns, &mut sink).err();
        let (mut source, is_empty) = (sink.source, sink.pushed == 0);
        // A settings file or a manifest beside the logs is not a log with bad lines.
        let is_foreign = is_empty
            && source.formats.is_empty()
            && source.first_skipped.iter().all(|skipped| matches!(skipped.error, LineError::UnknownShape));
        if is_foreign {
            (source.skipped, source.first_skipped) = (0, Vec::new());
        }
        source.error = error.or(is_foreign.then_some(FileError::NoUsage));
        self.sources.push(source);
    }
}

/// Keeps numbers and the short words that select a price, so that no prompt text can come through.
fn without_text(value: &mut Value) -> bool {
    const WORDS: [&str; 8] =
        ["service_tier", "serviceTier", "inference_geo", "speed", "ttl", "type", "modality", "trafficType"];
    match value {
        Value::Object(members) => {
            members.retain(|key, member| {
                let is_word = |text: &str| {
                    text.len() <= 32
                        && (WORDS.contains(&key.as_str())
                            || key == "key" && text.starts_with("gen_ai.")
                            || text.parse::<f64>().is_ok())
                };
                key.len() <= 64 && (member.as_str().is_some_and(is_word) || without_text(member))
            });
            !members.is_empty()
        }
        Value::Array(items) => {
            items.retain_mut(|item| item.is_object() && without_text(item));
            !items.is_empty()
        }
        Value::String(_) => false,
        _ => true,
    }
}

/// A record's usage as its file has it. Keeping it for every record would double the memory, so the file is read again.
pub fn native_usage(record: &Record, input: &mut dyn Read, columns: &Columns) -> Option<String> {
    let mut log = Log::default();
    let mut sink = Sink::new(&mut log, Source::default());
    sink.wanted = Some((record.ordinal, Vec::new()));
    // A file that breaks off later still has this record.
    _ = read_file(input, columns, &mut sink);
    let mut usage: Value = serde_json::from_slice(&sink.wanted?.1).ok()?;
    without_text(&mut usage).then(|| format!("{usage:#}"))
}
