//! Turns git's error output from a fetch or a push into a cause and a remedy.

use kedalio_api::{ForgeAccess, ForgeFault};

use crate::error::HostError;

/// Git does not pass on how long a forge wants it to wait.
const RATE_WAIT_SECONDS: u64 = 60;

/// Gives a failure of git its cause and remedy, and takes the token out of it.
pub(super) fn explain(error: HostError, access: Option<&ForgeAccess>, address: &str) -> HostError {
    let HostError::Git { command, mut message } = error else { return error };
    if let Some(ForgeAccess { forge, token }) = access {
        if let Some(forge_fault) = forge_fault(&message, address) {
            return HostError::Run(forge.explain(&forge_fault).to_string());
        }
        message = message.replace(token.expose(), "[token]");
    }
    let lines = message.lines().map(str::trim).filter(|line| !line.starts_with("hint:"));
    let message = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    if is_rejection(&message) {
        HostError::Rejected { message }
    } else {
        HostError::Git { command, message }
    }
}

fn is_rejection(message: &str) -> bool {
    let signs = ["[rejected]", "[remote rejected]", "HTTP 413", "exceeds maximum allowed size"];
    signs.iter().any(|sign| message.contains(sign))
}

/// The causes are fixed texts, since git's own include timings, and the owner is notified of each
/// new text.
fn forge_fault(message: &str, address: &str) -> Option<ForgeFault> {
    let text = message.replace(address, "");
    let says = |part: &str| text.contains(part);
    let status = |digits| says(&format!("error: {digits}")) || says(&format!("HTTP {digits}"));
    Some(match () {
        () if says("refusing to allow") && says("workflow") => {
            ForgeFault::Lacks("Workflows: write (`workflow` on a classic token)".to_owned())
        }
        () if is_rejection(message) => return None,
        () if says("Authentication failed") || status("401") => ForgeFault::WrongToken,
        () if status("403") => ForgeFault::CannotPush,
        () if says("' not found") || status("404") => ForgeFault::NoRepository(address.into()),
        () if status("429") => ForgeFault::RateLimited(RATE_WAIT_SECONDS),
        () if status("30") => ForgeFault::Redirected,
        () if status("50") => ForgeFault::Down("a server error".to_owned()),
        () if status("4") => return None,
        () if says("certificate") => ForgeFault::Untrusted,
        () if says("Could not resolve") => ForgeFault::Down("its name is not found".to_owned()),
        () if says("unable to access") || says("RPC failed") => {
            ForgeFault::Down("the connection failed".to_owned())
        }
        () => return None,
    })
}
