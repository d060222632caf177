//! Terminal output for a request, with all that the owner needs to answer it.

use kedalio_api::PublicUrl;
use kedalio_core::{Answer, Call, Request, RequestState};
use serde_json::Value;

use super::{first_line, rules, utc_time};
use crate::terminal::{Text, Tone};

const BRIEF_SHOWN: usize = 100;
const REASONS_SHOWN: usize = 8;

/// `brief` is the asking run's. The call comes last, so that it is next to the prompt.
pub(crate) fn describe(text: &mut Text, request: &Request, brief: &str) {
    let Request { id, run, context, reasons, .. } = request;
    text.styled(Tone::Strong, format_args!("Request {id}")).add(" ");
    if request.serious {
        text.styled(Tone::Bad, "serious").add(", ");
    }
    match request.state {
        RequestState::Pending => {
            text.styled(Tone::Caution, format_args!("waits for {}", request.holder))
        }
        _ => text.add(state(request)),
    };
    text.end_line().prose_field("from", format_args!("{run}: {}", first_line(brief, BRIEF_SHOWN)));
    if let Some(question) = &request.question {
        text.prose_field("question", question.text.trim());
        let choices =
            (1..).zip(&question.choices).map(|(number, choice)| format!("{number}. {choice}"));
        text.prose_list("choices", choices);
        text.prose_list("answer", request.resolution.as_ref().map(|_| ending(request)));
        return;
    }
    text.list("in", [context.cwd.as_ref().unwrap_or(&context.worktree)]);
    text.list("branch", &context.branch);
    text.list("found", &request.findings);
    text.list("why", reasons.iter().take(REASONS_SHOWN).map(rules::reason));
    if reasons.len() > REASONS_SHOWN {
        text.field("", format_args!("… and {} more", reasons.len() - REASONS_SHOWN));
    }
    let escalations = request.trail.iter().map(|step| {
        let note = step.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{} to {}: {step}{note}", utc_time(step.at), step.holder)
    });
    let resolution = request
        .resolution
        .iter()
        .map(|resolution| format!("{} {}", utc_time(resolution.at), ending(request)));
    text.prose_list("trail", escalations.chain(resolution));
    match &request.host {
        Some(host) => _ = text.field("host", host),
        None if request.holds_back_work() => {
            text.field("push", "Saved work waits for the answer, because of these:");
            text.list("", request.call.subject().unwrap_or_default().lines());
        }
        None => call(text, &request.call),
    }
    // An approval covers exactly these refs, so all are shown.
    text.list("push", &request.pushes);
}

fn state(request: &Request) -> String {
    match (&request.question, request.state) {
        (Some(_), RequestState::Allowed) => "answered".to_owned(),
        (Some(_), RequestState::Denied) => "left to the agent".to_owned(),
        (_, state) => state.to_string(),
    }
}

/// How it ended, such as `denied by owner: use the test database`.
pub(crate) fn ending(request: &Request) -> String {
    let mut ending = state(request);
    let Some(resolution) = &request.resolution else { return ending };
    if resolution.answer == Some(Answer::Session) && request.state == RequestState::Allowed {
        ending += " for the session";
    }
    ending.extend(resolution.by.iter().map(|by| format!(" by {by}")));
    ending.extend(resolution.note.iter().map(|note| format!(": {note}")));
    ending
}

/// For a serious request, the link to the page where a passkey allows it.
pub(crate) fn where_to_allow(text: &mut Text, request: &Request, app: &PublicUrl) {
    if request.serious {
        text.line(format_args!("To allow it with your passkey: {app}/requests/{}", request.id));
    }
}

/// The command that answers it.
pub(crate) fn how_to_answer(request: &Request) -> String {
    let id = &request.id;
    if request.serious {
        format!("To deny it: kedalio answer {id} deny")
    } else if request.question.is_some() {
        format!(
            "To answer: kedalio answer {id} TEXT (or a choice's number, or deny to let it decide)"
        )
    } else if request.host.is_some() {
        format!("To answer: kedalio answer {id} allow (or always, for the whole project, or deny)")
    } else if request.holds_back_work() {
        format!("To answer: kedalio answer {id} allow (or deny)")
    } else {
        format!("To answer: kedalio answer {id} allow (or session, or deny)")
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
    for (key, value) in
        input.iter().filter(|(_, value)| subject.is_none() || value.as_str() != subject)
    {
        match value.as_str() {
            Some(lines) if lines.contains('\n') => text.field("input", format!("{key}:\n{lines}")),
            _ => text.list("input", [format!("{key}: {value}")]),
        };
    }
    if let Some(subject) = subject {
        text.field(if call.tool == "Bash" { "command" } else { "target" }, subject);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn blank_characters_in_a_call_are_spelled_out() {
        let input = json!({ "command": "rm\u{a0}-r \u{3164}", "description": "\u{3164}" });
        let mut text = Text::new();
        call(&mut text, &Call::new("Bash", input));
        let shown = text.as_str();
        assert!(shown.contains(r"rm\u{a0}-r \u{3164}"), "{shown}");
        assert!(!shown.contains(['\u{a0}', '\u{3164}']), "{shown}");
    }
}
