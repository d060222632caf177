//! Codex in a test's world.

use std::path::PathBuf;

use crate::world::{SECRET, World};

impl World {
    /// The pinned Codex, which is installed along with Claude Code.
    pub(crate) fn codex(&self) -> PathBuf {
        self.engine.with_file_name("codex")
    }

    /// Gives the host Codex and a key for it, and puts the project on it.
    pub(crate) fn with_codex(mut self) -> Self {
        assert!(self.codex().exists(), "Codex is not installed: run scripts/install-engines");
        self.environment.extend([
            ("KEDALIO_CODEX", self.codex().display().to_string()),
            ("OPENAI_BASE_URL", format!("{}/v1", self.model.url)),
            ("OPENAI_API_KEY", SECRET.to_owned()),
        ]);
        self.project["engine"] = "codex".into();
        self
    }
}
