//! The built-in engines, Claude Code and Codex: one table of what the host knows about each.

mod claude_code;
mod codex;
mod exchange;
mod hook;
mod install;
mod mcp;
pub(crate) mod notes;
mod process;
mod program;

use std::path::{Path, PathBuf};

use kedalio_core::Engine;

use self::program::{EngineSpec, ProgramDriver};
use crate::driver::EngineDriver;
use crate::error::HostError;
use crate::meter::Api;

/// The facts that do not depend on a host, such as the default model, are in [`Engine::info`].
static ENGINES: [EngineSpec; 2] = [
    EngineSpec {
        engine: Engine::ClaudeCode,
        command: "claude",
        variable: "KEDALIO_CLAUDE_CODE",
        package: "@anthropic-ai/claude-code",
        version: "2.1.358",
        install_script: Some("install.cjs"),
        // An older one may run a call whose hook fails. A newer one is checked at each start.
        known_versions: [2, 1, 358]..[u32::MAX, 0, 0],
        probe_variables: &claude_code::NO_TELEMETRY,
        api: Api::Messages,
        url_variable: "ANTHROPIC_BASE_URL",
        default_url: "https://api.anthropic.com",
        transcripts: "work/.git/engine/projects",
        instructions: "One that they do not cover becomes a request to an agent above you, or to \
            the owner. If the owner does not answer within minutes, the call returns without \
            having run, and its request stays open: go on with other work. You are told of the \
            answer, and after an allow you make the same call again.",
        limits: None,
        start: claude_code::start,
    },
    EngineSpec {
        engine: Engine::Codex,
        command: "codex",
        variable: "KEDALIO_CODEX",
        package: "@openai/codex",
        version: "0.177.4",
        install_script: None,
        // Each minor release may bring tools that no hook sees, and change the protocol.
        known_versions: [0, 177, 4]..[0, 178, 0],
        // It would otherwise make folders in the user's own ~/.codex.
        probe_variables: &[("CODEX_HOME", "/dev/null")],
        api: Api::Responses,
        url_variable: "OPENAI_BASE_URL",
        default_url: "https://api.openai.com/v1",
        transcripts: "codex/sessions",
        instructions: "One that they do not allow is refused, so prefer simple commands and \
            `apply_patch`. Your commands have no outside network, so they cannot download packages.",
        limits: Some("has no outside network, and is refused where another would ask"),
        start: codex::start,
    },
];

/// A driver for each built-in engine, set up from the host's environment.
pub(crate) fn drivers() -> Vec<Box<dyn EngineDriver>> {
    ENGINES.iter().map(|spec| Box::new(ProgramDriver::from_env(spec)) as _).collect()
}

/// The version of a built-in engine that Kedalio is tested with.
pub fn tested_version(engine: Engine) -> Option<&'static str> {
    Some(ENGINES.iter().find(|spec| spec.engine == engine)?.version)
}

/// Fetches that version with npm, unless it is there, and returns its program. Hosts that start
/// afterwards prefer it to the one on `PATH`.
pub async fn install_engine(engine: Engine) -> Result<PathBuf, HostError> {
    let spec = ENGINES.iter().find(|spec| spec.engine == engine);
    install::fetch(spec.ok_or_else(|| HostError::Run(format!("{engine} has no program")))?).await
}

/// Where a built-in engine writes the files from which it resumes, below its run's folder.
pub(crate) fn transcripts(engine: Engine) -> Option<&'static Path> {
    Some(ENGINES.iter().find(|spec| spec.engine == engine)?.transcripts.as_ref())
}

/// What an agent should know about each engine before it starts a child there.
pub(crate) fn limits() -> impl Iterator<Item = (Engine, &'static str)> {
    ENGINES.iter().filter_map(|spec| Some((spec.engine, spec.limits?)))
}
