//! Reads a token or key from a prompt or a pipe, and keeps one typed as an argument out of errors.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use kedalio_api::{Password, Secret, SecretValue, SigningSecret};

use crate::terminal::Keyboard;

const PIPED_BYTES_MAX: u64 = 64 << 10;
/// A terminal cuts a line at this length, and says nothing.
const TERMINAL_LINE_BYTES: usize = 4 << 10;
const NAME_BYTES_MAX: usize = 31;
const KNOWN_PREFIXES: [&str; 6] = ["sk-", "ghp_", "gho_", "github_pat_", "glpat-", "kdl_"];

pub(crate) fn read(what: &str) -> Result<Secret> {
    Ok(Secret::try_from(ask(what)?)?)
}

/// Reads a signing secret, which keeps its spaces. Only a byte-order mark and the line end go.
pub(crate) fn read_signing(what: &str) -> Result<SigningSecret> {
    let typed = ask(what)?;
    let line = typed.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    Ok(SigningSecret::try_from(line.to_owned())?)
}

/// Reads a password, which keeps its spaces too. From a pipe, it may have several lines.
pub(crate) fn read_password(what: &str) -> Result<Password> {
    Ok(Password::try_from(read_signing(what)?.expose().to_owned())?)
}

/// Reads two secrets: from two prompts, or from the two lines of a pipe.
pub(crate) fn read_pair(first: &str, second: &str) -> Result<[Password; 2]> {
    if io::stdin().is_terminal() {
        return Ok([read_password(first)?, read_password(second)?]);
    }
    let piped = read_password(first)?;
    let [one, other] = Vec::from_iter(piped.expose().lines())[..] else {
        bail!("pipe in two lines: the {first}, and then the {second}");
    };
    Ok([Password::try_from(one.to_owned())?, Password::try_from(other.to_owned())?])
}

/// Reads the value of a secret variable. From a pipe, it may have several lines.
pub(crate) fn read_value(what: &str) -> Result<SecretValue> {
    Ok(SecretValue::typed(&ask(what)?))
}

/// From a hidden prompt, or from all of a piped standard input.
fn ask(what: &str) -> Result<String> {
    let mut typed = String::new();
    if io::stdin().is_terminal() {
        typed = Keyboard::open().ask_hidden(&format!("Paste the {what} (it is not shown):"))?;
        let is_whole = typed.trim_end().lines().count() <= 1 && typed.len() < TERMINAL_LINE_BYTES;
        ensure!(is_whole, "the prompt takes one line of less than 4 KiB; pipe the {what} in");
    } else {
        let read = io::stdin().take(PIPED_BYTES_MAX).read_to_string(&mut typed);
        read.with_context(|| format!("the {what} cannot be read as UTF-8 text"))?;
    }
    ensure!(!typed.trim().is_empty(), "no {what} was given; paste it at the prompt, or pipe it in");
    Ok(typed)
}

/// The name of a forge or an account. Names are stored and shown, so a secret must not become one.
pub(crate) fn name(typed: &str) -> Result<String, &'static str> {
    if typed.len() > NAME_BYTES_MAX || KNOWN_PREFIXES.iter().any(|prefix| typed.starts_with(prefix))
    {
        return Err("it looks like a token or key; give a short name, such as work");
    }
    Ok(typed.to_owned())
}

/// A usage error without the typed value, which may be a secret.
pub(crate) fn redacted(mut error: clap::Error) -> clap::Error {
    let typed = match error.kind() {
        ErrorKind::UnknownArgument => ContextKind::InvalidArg,
        ErrorKind::InvalidSubcommand => ContextKind::InvalidSubcommand,
        _ => ContextKind::InvalidValue,
    };
    let is_harmless =
        |value: &str| value.is_empty() || value.starts_with("--") && name(&value[2..]).is_ok();
    if matches!(error.get(typed), Some(ContextValue::String(value)) if !is_harmless(value)) {
        error.insert(typed, ContextValue::String("…".to_owned()));
    }
    let tip = "a token or key is never an argument: paste it at the prompt, or pipe it in";
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
