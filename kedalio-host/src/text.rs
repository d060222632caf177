//! Texts for agents and the server: reasons for refusals, size limits, a program's last output.

use kedalio_core::limits::TEXT_BYTES_MAX;
use kedalio_core::{Reason, Request, RequestState, truncate};
use tokio::io::{AsyncRead, AsyncReadExt};

/// How much of a program's output is kept to explain its failure.
pub(crate) const TAIL_BYTES: usize = 4_000;

/// Reads a program's output to its end, and returns the [tail](tail_of) of it.
pub(crate) async fn read_tail(mut output: impl AsyncRead + Unpin, bytes_max: usize) -> String {
    let (mut tail, mut buffer) = (Vec::new(), vec![0; bytes_max]);
    while let Ok(length @ 1..) = output.read(&mut buffer).await {
        tail.extend(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(bytes_max + 1));
    }
    tail_of(&tail, bytes_max)
}

/// The whole lines in the last `bytes_max` of some output. A line that is cut could begin with the
/// rest of a secret, which nothing would recognize.
pub(crate) fn tail_of(output: &[u8], bytes_max: usize) -> String {
    let tail = String::from_utf8_lossy(&output[output.len().saturating_sub(bytes_max)..]);
    let is_cut = output.len() > bytes_max;
    let lines = if is_cut { tail.split_once(['\n', '\r']).unwrap_or_default().1 } else { &tail };
    lines.trim().to_owned()
}

/// Cuts a text to the size that the server accepts.
pub(crate) fn fit_text(text: String) -> String {
    if text.len() <= TEXT_BYTES_MAX {
        return text;
    }
    let end = text.floor_char_boundary(TEXT_BYTES_MAX - '…'.len_utf8());
    truncate(&text, text[..end].chars().count()).into_owned()
}

/// What an agent is told of a call that its rules deny.
pub(crate) fn denial(reasons: &[Reason]) -> String {
    format!("Denied.{}", reason_lines(reasons))
}

/// What an agent is told of a request whose call does not run now.
pub(crate) fn refusal(request: &Request) -> String {
    let outcome = match request.state {
        RequestState::Pending => &format!(
            "({}) still waits for an answer, so the call has not run. The request stays open: go \
             on with other work, and do not work around it. You will be told of the answer, and \
             once it is allowed you can make the same call again. If nothing else is left to do, \
             end your turn: waiting is free",
            request.id
        ),
        RequestState::Allowed => "was allowed just now. Make the same call again",
        RequestState::Unanswered => "went unanswered. Go on without it",
        RequestState::Withdrawn => "was withdrawn",
        RequestState::Denied => "was denied",
    };
    let note = request.note.as_ref().map(|note| format!(" Note: {note}")).unwrap_or_default();
    format!("The request for this call {outcome}.{note}{}", reason_lines(&request.reasons))
}

pub(crate) fn reason_lines(reasons: &[Reason]) -> String {
    let line = |Reason { part, text, rule, .. }: &Reason| match rule {
        Some(rule) => format!("\n{part}: {text}: {rule}"),
        None => format!("\n{part}: {text}"),
    };
    reasons.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_tail_begins_with_a_whole_line() {
        let output = format!("{}\nlast\n", "x".repeat(TAIL_BYTES));
        assert_eq!(read_tail(output.as_bytes(), TAIL_BYTES).await, "last");
        assert_eq!(read_tail(&b"first\nlast"[..], TAIL_BYTES).await, "first\nlast");
    }

    #[test]
    fn a_long_text_fits_the_servers_limit_in_bytes() {
        assert_eq!(fit_text("x".repeat(TEXT_BYTES_MAX + 1)).len(), TEXT_BYTES_MAX);
        assert!(fit_text("€".repeat(TEXT_BYTES_MAX)).len() <= TEXT_BYTES_MAX);
    }
}
