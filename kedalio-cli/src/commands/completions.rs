//! `kedalio completions`: prints a shell's completion script.

use std::io::{self, Write};

use anyhow::Result;
use clap_complete::Shell;

#[derive(Debug, clap::Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to print the script for
    shell: Shell,
}

pub(crate) fn run(args: CompletionsArgs, mut program: clap::Command) -> Result<()> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "kedalio", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
