//! Terminal output for the steps of a conversation.

use std::collections::HashMap;

use kedalio_api::conversation::{Step, StepContent, tool_name};
use kedalio_text::precise_money;

use super::{count, rules};
use crate::terminal::{Text, Tone};

/// How many lines are shown at each end of a long block.
const EDGE_LINES: usize = 6;

pub(crate) struct Printer {
    is_full: bool,
    /// The headline of each call that has no output yet, by its id.
    open_calls: HashMap<String, String>,
    last_call: Option<String>,
}

impl Printer {
    pub(crate) fn new(is_full: bool) -> Self {
        Self { is_full, open_calls: HashMap::new(), last_call: None }
    }

    pub(crate) fn step(&mut self, text: &mut Text, Step { at, content, .. }: &Step) {
        let heading = |text: &mut Text, tone, name: &str| {
            text.styled(Tone::Quiet, at.format("%H:%M:%S UTC ")).styled(tone, name);
        };
        let (tone, name, said) = match content {
            StepContent::Message { from, text } => (Tone::Caution, format!("from {from}"), text),
            StepContent::Notice { text } => (Tone::Quiet, "from Kedalio".to_owned(), text),
            StepContent::Said { text } => (Tone::Strong, "says".to_owned(), text),
            StepContent::Thought { text } => (Tone::Quiet, "thinks".to_owned(), text),
            StepContent::Call { id, tool, subject, input, edit, verdict, request } => {
                heading(text, Tone::Busy, tool_name(tool));
                rules::verdict(text.add(" "), *verdict).end_line().list("request", request);
                for (label, block) in [("", subject), ("input", input), ("edit", edit)] {
                    self.block(text, label, block.as_deref().unwrap_or_default());
                }
                self.open_calls.insert(id.clone(), content.headline().unwrap_or_default());
                self.last_call = Some(id.clone());
                return;
            }
            StepContent::Output { id, text: output, is_error } => {
                let call = self.open_calls.remove(id);
                text.list("of", call.filter(|_| self.last_call.take().as_ref() != Some(id)));
                let output = if *is_error && output.is_empty() { "no output" } else { output };
                return self.block(text, if *is_error { "failed" } else { "output" }, output);
            }
            StepContent::Cost { cost, estimate } => {
                let estimate = if *estimate { " (an estimate)" } else { "" };
                text.field("cost", format_args!("{}{estimate}", precise_money(*cost)));
                return;
            }
        };
        self.last_call = None;
        heading(text, tone, &name);
        text.end_line().prose_field("", said.trim().replace('\t', "    "));
    }

    fn block(&self, text: &mut Text, label: &'static str, block: &str) {
        let mut lines =
            Vec::from_iter(block.trim_end().lines().map(|line| line.replace('\t', "    ")));
        let hidden = lines.len().saturating_sub(2 * EDGE_LINES);
        if hidden > 1 && !self.is_full {
            let mark = format!("… {} more, which --full shows", count(hidden, "line"));
            lines.splice(EDGE_LINES..EDGE_LINES + hidden, [mark]);
        }
        text.list(label, lines);
    }
}
