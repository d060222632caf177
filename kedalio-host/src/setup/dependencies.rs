//! Tells an agent when its commit asks for other dependencies than the set-up command installed.

use std::path::Path;

const NAMED_MAX: usize = 10;
/// Files that say what a package manager installs.
const MANIFESTS: &str = "
    package.json npm-shrinkwrap.json package-lock.json pnpm-lock.yaml pnpm-workspace.yaml bun.lockb
    deno.json deno.jsonc .npmrc .yarnrc.yml pyproject.toml setup.py setup.cfg Pipfile uv.toml
    environment.yml environment.yaml pixi.toml Cargo.toml go.mod go.sum go.work Gemfile composer.json
    pom.xml libs.versions.toml build.sbt mix.exs pubspec.yaml Package.swift Package.resolved
    packages.lock.json Directory.Packages.props conanfile.txt conanfile.py vcpkg.json MODULE.bazel
    .tool-versions .nvmrc .python-version mise.toml rust-toolchain.toml .pre-commit-config.yaml";
const ENDINGS: &str = ".lock .lockfile .gemspec .csproj .fsproj .gradle .gradle.kts .cabal .patch";

/// None if `changed`, the files in which the run differs from its team's first commit, has no
/// manifest, and no file that `command` names.
pub(crate) fn stale_notice(command: &str, changed: &[String]) -> Option<String> {
    let is_stale = |path: &&String| is_manifest(Path::new(path)) || names(command, path);
    let stale: Vec<_> = changed.iter().filter(is_stale).collect();
    let more = stale.len().checked_sub(NAMED_MAX).filter(|more| *more > 0);
    let named = stale.iter().take(NAMED_MAX).map(|path| format!("{path:?}"));
    let named: Vec<_> = named.chain(more.map(|more| format!("and {more} more"))).collect();
    (!stale.is_empty()).then(|| {
        format!(
            "The dependencies in your tree were installed for the commit that the team started \
             from. Your commit has changed {}, so they may be out of date. Install them again \
             before you rely on them, or say in your summary that you could not.",
            named.join(", ")
        )
    })
}

fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_list =
        ["requirements", "constraints"].iter().any(|word| path.to_string_lossy().contains(word))
            && (name.ends_with(".txt") || name.ends_with(".in"));
    is_list
        || name.starts_with("pylock.")
        || MANIFESTS.split_whitespace().any(|known| name == known)
        || ENDINGS.split_whitespace().any(|ending| name.ends_with(ending))
}

fn names(command: &str, path: &str) -> bool {
    let mut words = command.split(|it: char| it.is_whitespace() || "'\"=;&|<>()".contains(it));
    words.any(|word| word.trim_start_matches("./") == path || word == "make" && path == "Makefile")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn manifests_and_the_commands_own_files_make_dependencies_stale() {
        let is_stale =
            |path: &str| stale_notice("sh ./tools/get.sh; make", &[path.into()]).is_some();
        for path in
            ["web/package.json", "uv.lock", "requirements/dev.in", "tools/get.sh", "Makefile"]
        {
            assert!(is_stale(path), "{path}");
        }
        for path in ["README.md", "src/package.rs", "docs/requirements.md", "get.sh"] {
            assert!(!is_stale(path), "{path}");
        }
    }
}
