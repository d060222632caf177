//! A request, with all that the owner needs to answer it.

use kedalio_api::PublicUrl;
use kedalio_core::{Answer, Call, Request, RequestState};
use serde_json::Value;

use super::{excerpt, rules, time};
use crate::terminal::{Text, Tone};

const BRIEF_SHOWN: usize = 100;
const REASONS_SHOWN: usize = 8;

/// `brief` is that of the run that asks. The call comes last, next to the question about it.
pub(crate) fn describe(text: &mut Text, request: &Request, brief: &str) {
    let Request { id, run, context, reasons, .. } = request;
    text.toned(Tone::Strong, format_args!("Request {id}")).add(" ");
    if request.serious {
        text.toned(Tone::Bad, "serious").add(", ");
    }
    match request.state {
        RequestState::Pending => {
            text.toned(Tone::Caution, format_args!("waits for {}", request.holder))
        }
        ended => text.add(ended),
    };
    text.end_line().field("from", format_args!("{run}: {}", excerpt(brief, BRIEF_SHOWN)));
    text.list("in", [context.cwd.as_ref().unwrap_or(&context.worktree)]);
    text.list("branch", &context.branch);
    text.list("why", reasons.iter().take(REASONS_SHOWN).map(rules::reason));
    if reasons.len() > REASONS_SHOWN {
        text.field("", format_args!("… and {} more", reasons.len() - REASONS_SHOWN));
    }
    let handovers = request.trail.iter().map(|step| {
        let note = step.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{} to {}: {step}{note}", time(step.at), step.holder)
    });
    let closing = request.closing.iter().map(|it| format!("{} {}", time(it.at), ending(request)));
    text.list("trail", handovers.chain(closing));
    call(text, &request.call);
    // An approval is tied to these, so none is left out.
    text.list("push", &request.pushes);
}

/// How it ended, such as `denied by owner: use the test database`.
pub(crate) fn ending(request: &Request) -> String {
    let mut words = request.state.to_string();
    let Some(closing) = &request.closing else { return words };
    if closing.answer == Some(Answer::Session) && request.state == RequestState::Allowed {
        words += " for the session";
    }
    words.extend(closing.by.iter().map(|by| format!(" by {by}")));
    words.extend(closing.note.iter().map(|note| format!(": {note}")));
    words
}

/// The page where a passkey allows it, if it is serious.
pub(crate) fn where_to_allow(text: &mut Text, request: &Request, app: &PublicUrl) {
    if request.serious {
        text.line(format_args!("To allow it with your passkey: {app}/requests/{}", request.id));
    }
}

/// The command that answers it.
pub(crate) fn how_to_answer(request: &Request) -> String {
    let id = &request.id;
    match request.serious {
        true => format!("To deny it: kedalio answer {id} deny"),
        false => format!("To answer: kedalio answer {id} allow (or session, or deny)"),
    }
}

/// All of a call, however long.
fn call(text: &mut Text, call: &Call) {
    text.list("tool", [&call.tool]);
    let Value::Object(input) = &call.input else {
        text.field("input", &call.input);
        return;
    };
    let subject = call.subject();
    for (key, value) in input.iter().filter(|(_, it)| subject.is_none() || it.as_str() != subject) {
        match value.as_str() {
            Some(lines) if lines.contains('\n') => text.field("input", format!("{key}:\n{lines}")),
            _ => text.list("input", [format!("{key}: {value}")]),
        };
    }
    if let Some(subject) = subject {
        text.field(if call.tool == "Bash" { "command" } else { "target" }, subject);
    }
}
