//! Reads token usage and status from a model's response as it passes, streamed or as plain JSON.

use kedalio_core::metering::{Caching, Usage};

use super::dialect::{Dialect, ResponseReport};

#[derive(Debug)]
pub(crate) struct ReportReader {
    dialect: &'static Dialect,
    is_streamed: bool,
    /// The unfinished line of a stream, or all of a plain response so far.
    unread: Vec<u8>,
    pub(crate) report: ResponseReport,
}

impl ReportReader {
    pub(crate) fn new(dialect: &'static Dialect, is_streamed: bool) -> Self {
        Self { dialect, is_streamed, unread: Vec::new(), report: ResponseReport::default() }
    }

    pub(crate) fn read(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unread.extend(piece);
            if self.is_streamed && piece.ends_with(b"\n") {
                self.finish();
            }
        }
    }

    /// Reads what is left, which no more bytes will complete.
    pub(crate) fn finish(&mut self) {
        let prefix: &[u8] = if self.is_streamed { b"data:" } else { b"" };
        if let Some(Ok(event)) = self.unread.strip_prefix(prefix).map(serde_json::from_slice) {
            (self.dialect.read_event)(&mut self.report, &event);
        }
        self.unread.clear();
    }

    /// The usage so far, if the provider has told any that can be priced.
    pub(crate) fn usage(&self, asked: Caching) -> Option<Usage> {
        (self.dialect.usage)(&self.report.counts, asked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Api;

    const BEGINNING: &str = concat!(
        "event: message_start\r\n",
        r#"data: {"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":1}}}"#,
        "\r\n\r\n",
        r#"data:{"type":"content_block_delta","delta":{"type":"text_delta","text":"caffè e più"}}"#,
        "\n\n",
    );
    const END: &str = concat!(
        r#"data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"#,
        r#""usage":{"input_tokens":null,"output_tokens":200}}"#,
        "\n\n",
        r#"data: {"type":"message_stop"}"#,
    );

    #[track_caller]
    fn check(api: Api, is_streamed: bool, response: &str, output: u64, is_final: bool) {
        for size in [1, 5, response.len()] {
            let mut reader = ReportReader::new(api.dialect(), is_streamed);
            response.as_bytes().chunks(size).for_each(|chunk| reader.read(chunk));
            reader.finish();
            let usage = Usage { input: 7, output, ..Usage::default() };
            assert_eq!(reader.usage(Caching::None), Some(usage));
            assert_eq!(reader.report.is_final, is_final);
        }
    }

    #[test]
    fn a_stream_gives_its_final_count_however_it_is_chunked() {
        check(Api::Messages, true, &format!("{BEGINNING}{END}"), 200, true);
    }

    #[test]
    fn a_cut_stream_gives_its_input_and_no_final_count() {
        check(Api::Messages, true, &format!("{BEGINNING}{}", &END[..30]), 1, false);
    }

    #[test]
    fn a_plain_response_gives_its_count() {
        let usage = r#""usage":{"input_tokens":7,"output_tokens":9}"#;
        let message = format!("{{\"type\":\"message\",\n\"stop_reason\":\"end_turn\",\n{usage}}}");
        check(Api::Messages, false, &message, 9, true);
        check(Api::Responses, false, &format!("{{\"object\":\"response\",{usage}}}"), 9, true);
    }
}
