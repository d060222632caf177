//! Reading a response's usage as its bytes go by, whether it is a stream of events or plain JSON.

use serde_json::{Map, Value};

/// A rough figure, for where the provider's own count is missing.
pub(super) const BYTES_PER_TOKEN: usize = 4;

#[derive(Debug, Default)]
pub(super) struct UsageReader {
    streamed: bool,
    /// The unfinished line of a stream, or all of a plain response so far.
    unread: Vec<u8>,
    usage: Map<String, Value>,
    output_bytes: usize,
    counted: bool,
    stopped: bool,
}

impl UsageReader {
    pub(super) fn new(streamed: bool) -> Self {
        Self { streamed, ..Self::default() }
    }

    pub(super) fn read(&mut self, bytes: &[u8]) {
        if !self.streamed {
            return self.unread.extend(bytes);
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unread.extend(piece);
            if piece.ends_with(b"\n") {
                self.read_line();
            }
        }
    }

    /// No more bytes will come.
    pub(super) fn finish(&mut self) {
        if self.streamed {
            self.read_line();
        } else if let Ok(message) = serde_json::from_slice::<Value>(&self.unread) {
            self.counted = self.merge(&message["usage"]);
        }
    }

    fn read_line(&mut self) {
        let line = std::mem::take(&mut self.unread);
        let Some(Ok(event)) = line.strip_prefix(b"data:").map(serde_json::from_slice::<Value>)
        else {
            return;
        };
        match event["type"].as_str() {
            Some("message_start") => drop(self.merge(&event["message"]["usage"])),
            Some("message_delta") => self.counted |= self.merge(&event["usage"]),
            Some("message_stop") => self.stopped = true,
            Some("content_block_delta") => {
                let parts =
                    ["text", "partial_json", "thinking"].map(|it| event["delta"][it].as_str());
                self.output_bytes += parts.into_iter().flatten().map(str::len).sum::<usize>();
            }
            _ => {}
        }
    }

    /// A later count replaces an earlier one. Says whether the output's was among them.
    fn merge(&mut self, usage: &Value) -> bool {
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.usage.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
        usage["output_tokens"].is_u64()
    }

    /// Whether the stream's last event has been read.
    pub(super) fn has_stopped(&self) -> bool {
        self.stopped
    }

    /// Whether the provider has given its final count.
    pub(super) fn is_exact(&self) -> bool {
        self.counted
    }

    /// The usage so far. Until the final count comes, the output is estimated from its length.
    pub(super) fn usage(&self) -> Option<Value> {
        let mut usage = self.usage.contains_key("input_tokens").then(|| self.usage.clone())?;
        if !self.counted {
            usage
                .insert("output_tokens".into(), self.output_bytes.div_ceil(BYTES_PER_TOKEN).into());
        }
        Some(usage.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const BEGINNING: &str = concat!(
        "event: message_start\r\n",
        r#"data: {"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":1}}}"#,
        "\r\n\r\n",
        r#"data:{"type":"content_block_delta","delta":{"type":"text_delta","text":"caffè e più"}}"#,
        "\n\n",
    );
    const END: &str = concat!(
        r#"data: {"type":"message_delta","usage":{"input_tokens":null,"output_tokens":200}}"#,
        "\n\n",
        r#"data: {"type":"message_stop"}"#,
        "\n\n",
    );

    fn check(streamed: bool, response: &str, output_tokens: u64, exact: bool) {
        for size in [1, 5, response.len()] {
            let mut reader = UsageReader::new(streamed);
            response.as_bytes().chunks(size).for_each(|chunk| reader.read(chunk));
            reader.finish();
            let usage = json!({ "input_tokens": 7, "output_tokens": output_tokens });
            assert_eq!((reader.usage(), reader.is_exact()), (Some(usage), exact));
        }
    }

    #[test]
    fn a_stream_gives_its_final_count_however_it_is_chunked() {
        check(true, &format!("{BEGINNING}{END}"), 200, true);
    }

    #[test]
    fn a_cut_stream_gives_its_true_input_and_an_estimate_of_its_output() {
        check(true, &format!("{BEGINNING}data: {{\"type\":\"message_de"), 4, false);
    }

    #[test]
    fn a_plain_response_gives_its_count() {
        check(false, r#"{"content":[],"usage":{"input_tokens":7,"output_tokens":9}}"#, 9, true);
    }
}
