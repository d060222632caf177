//! What a team's check is, which one suits a repository, and which changed files bear on it.

use kedalio_core::Check;

use crate::{NewTeam, Project};

/// Folders that hold tests.
const TEST_FOLDERS: [&str; 10] = [
    "test",
    "tests",
    "__tests__",
    "spec",
    "specs",
    "e2e",
    "testdata",
    "fixtures",
    "__snapshots__",
    "workflows",
];
/// The words that mark a test among the parts of a file's name.
const TEST_WORDS: [&str; 6] = ["test", "tests", "spec", "conftest", "snap", "cy"];
/// How the names of the files begin that say which tests run, and how.
const TEST_SETTINGS: [&str; 19] = [
    ".gitlab-ci.",
    ".mocharc",
    ".rspec",
    "Cargo.toml",
    "Makefile",
    "build.gradle",
    "jest.config.",
    "justfile",
    "nextest.toml",
    "noxfile.py",
    "package.json",
    "phpunit.xml",
    "playwright.config.",
    "pom.xml",
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "tox.ini",
    "vitest.config.",
];

impl NewTeam {
    /// Its check: its own, in the folder where it starts, or else its project's.
    pub fn final_check(&self, project: Option<&Project>) -> Option<Check> {
        let (typed, folder) = match &self.check {
            Some(own) => (own, self.folder.clone()),
            None => (project?.check_command.as_ref()?, None),
        };
        Some(Check { command: command_of(typed)?, folder })
    }
}

/// A command as it was typed, unless it is blank. A form sends its lines with CRLF, and bash would
/// take the CR for part of a word.
pub(crate) fn command_of(typed: &str) -> Option<String> {
    Some(typed.trim().replace("\r\n", "\n")).filter(|command| !command.is_empty())
}

/// Whether a change to the file at `path` could change what `check` tests.
pub fn bears_on(check: &Check, path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or_default();
    let from_folder = check.folder.as_ref().and_then(|it| path.strip_prefix(it)?.strip_prefix('/'));
    let is_separator = |letter: char| letter.is_whitespace() || ";&|()'\"".contains(letter);
    let mut words = check.command.split(is_separator).map(|word| word.trim_start_matches("./"));
    folders.split('/').any(|folder| TEST_FOLDERS.contains(&folder.to_lowercase().as_str()))
        || name.split(['.', '_', '-']).any(|word| TEST_WORDS.contains(&word))
        || ["Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
        || TEST_SETTINGS.iter().any(|start| name.starts_with(start))
        || words.any(|word| word == from_folder.unwrap_or(path))
}

/// The usual test command of a folder, given a way to `read` its files by name.
pub fn propose(read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let has = |name: &str| read(name).is_some();
    let has_target = |name: &str| {
        let is_target =
            |line: &str| line.split([':', ' ']).next() == Some("test") && line.contains(':');
        read(name).is_some_and(|text| text.lines().any(is_target))
    };
    let manifest = read("package.json").and_then(|text| serde_json::from_str(&text).ok());
    let manifest: serde_json::Value = manifest.unwrap_or_default();
    // `npm init` writes a script that only fails.
    let has_script =
        manifest["scripts"]["test"].as_str().is_some_and(|it| !it.contains("no test specified"));
    let names_pytest = |name: &&str| read(name).is_some_and(|text| text.contains("pytest"));
    let has_pytest = has("pytest.ini")
        || has("conftest.py")
        || ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt"].iter().any(names_pytest);
    let candidates = [
        (has_target("Makefile"), "make test"),
        (has_target("justfile"), "just test"),
        (has("Cargo.toml"), "cargo test"),
        (has("go.mod"), "go test ./..."),
        (has_script && has("pnpm-lock.yaml"), "pnpm install && pnpm test"),
        (has_script && has("yarn.lock"), "yarn install && yarn test"),
        (has_script, "npm install && npm test"),
        (has_pytest && has("uv.lock"), "uv run pytest"),
        (has_pytest && has("poetry.lock"), "poetry install && poetry run pytest"),
        (has_pytest, "python3 -m pytest"),
        (has("gradlew"), "./gradlew test"),
        (has("pom.xml"), "mvn test"),
    ];
    candidates.into_iter().find_map(|(fits, command)| fits.then(|| command.to_owned()))
}
