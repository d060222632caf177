//! Fetches the version of an engine that Kedalio is tested with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;
use uuid::Uuid;

use super::program::{EngineSpec, Program};
use crate::error::{At, HostError, Result};
use crate::fs_util::{remove_folder, write_atomically};
use crate::platform::check_linux;
use crate::text::{TAIL_BYTES, tail_of};

/// It goes to a draft folder first, so that half of an engine is never taken for one.
pub(super) async fn fetch(spec: &'static EngineSpec) -> Result<PathBuf> {
    check_linux().map_err(|problem| HostError::Run(problem.into()))?;
    let folder = spec.folder().ok_or_else(|| HostError::Run("set HOME or XDG_DATA_HOME".into()))?;
    let program = spec.program_in(&folder);
    if (Program { spec, path: program.clone() }).version().await.is_ok() {
        return Ok(program);
    }
    let draft = folder.with_file_name(format!("draft-{}", Uuid::new_v4().simple()));
    let installed = async {
        fill(spec, &draft).await?;
        remove_folder(&folder).await?;
        fs::rename(&draft, &folder).at(&folder)
    };
    let installed = installed.await;
    remove_folder(&draft).await?;
    installed.map(|()| program)
}

async fn fill(spec: &'static EngineSpec, folder: &Path) -> Result<()> {
    let EngineSpec { package, version, install_script, .. } = spec;
    write_atomically(&folder.join("package.json"), b"{}")?;
    let wanted = format!("{package}@{version}");
    run(
        "npm",
        &["install", "--ignore-scripts", "--no-audit", "--no-fund", "--include=optional", &wanted],
        folder,
    )
    .await?;
    if let Some(script) = install_script {
        run("node", &[&format!("node_modules/{package}/{script}")], folder).await?;
    }
    Program { spec, path: spec.program_in(folder) }
        .version()
        .await
        .map(drop)
        .map_err(HostError::Run)
}

async fn run(program: &str, arguments: &[&str], folder: &Path) -> Result<()> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
    let output = command.output().await.map_err(|error| {
        HostError::Run(format!("{program} cannot be run ({error}). The engines come from npm, so install Node.js 18 or later"))
    })?;
    if output.status.success() {
        return Ok(());
    }
    Err(HostError::Run(format!("{program} failed:\n{}", tail_of(&output.stderr, TAIL_BYTES))))
}
