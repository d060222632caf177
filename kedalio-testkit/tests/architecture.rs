//! Checks the workspace against the layers that `docs/architecture.md` describes.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Each crate, with the others that it may depend on. Dev-dependencies are free.
const LAYERS: [(&str, &str); 17] = [
    ("policy", ""),
    ("core", "policy"),
    ("disk", "policy"),
    ("meter", "core"),
    ("bindings", "core meter"),
    ("py", "policy core disk bindings"),
    ("js", "policy core disk bindings"),
    ("mail", "core"),
    ("calendar", "core"),
    ("text", "policy core"),
    ("api", "policy core text"),
    ("testkit", "policy core text api"),
    ("host", "policy core disk meter text api"),
    ("service", "policy core mail calendar meter text api"),
    ("server", "policy core text api service"),
    ("web", "policy core text api service"),
    ("cli", "policy core disk text api service server web host"),
];

/// The top-level modules that each top-level module imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn source_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../kedalio-{name}/src"))
}

fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
}

fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first segment of a path, or of each path in a `{…}` group.
fn first_segments(path: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut starts = vec![0];
    for (index, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth == 0 {
            break;
        } else if depth == 1 && c == ',' && !path[index + 1..].trim_start().starts_with('}') {
            starts.push(index);
        }
    }
    starts.into_iter().filter_map(|start| identifiers(&path[start..]).next()).collect()
}

fn imports(source: &Path) -> Imports {
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let is_module =
        |name: &str| source.join(name).is_dir() || source.join(format!("{name}.rs")).exists();
    // `crate::Name` belongs to the module that `lib.rs` re-exports it from.
    let mut homes = BTreeMap::new();
    for statement in root.split("use ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let mut names = identifiers(statement).skip_while(|name| ["crate", "self"].contains(name));
        if let Some(module) = names.next().filter(|name| is_module(name)) {
            homes.extend(names.map(|name| (name, module)));
        }
    }

    let mut imports = Imports::from([("lib".to_owned(), BTreeSet::new())]);
    for file in files(source).iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let path = file.strip_prefix(source).unwrap().with_extension("");
        let parts: Vec<_> = path.iter().map(|part| part.to_str().unwrap()).collect();
        if parts.iter().any(|part| ["lib", "tests", "testing"].contains(part)) {
            continue;
        }
        let text = fs::read_to_string(file).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = Vec::from_iter(lines.filter_map(|line| line.split("//").next())).join("\n");
        let to_root = "super::".repeat(parts.iter().filter(|part| **part != "mod").count());
        let code = code.replace(&to_root, "crate::");
        let names = code.split("crate::").skip(1).flat_map(first_segments);
        let modules = names
            .map(|name| if is_module(name) { name } else { homes.get(name).unwrap_or(&"lib") });
        let others = modules.filter(|module| *module != parts[0]).map(str::to_owned);
        imports.entry(parts[0].to_owned()).or_default().extend(others);
        imports.get_mut("lib").unwrap().insert(parts[0].to_owned());
    }
    imports
}

/// Removes modules that import none of the remaining ones. Whatever stays leads into a cycle.
fn cyclic(mut imports: Imports) -> Imports {
    loop {
        let remaining: BTreeSet<_> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&remaining));
        if imports.len() == remaining.len() {
            return imports;
        }
    }
}

#[test]
fn the_modules_of_the_service_and_the_host_import_in_no_cycle() {
    for name in ["service", "host"] {
        assert_eq!(cyclic(imports(&source_folder(name))), Imports::new(), "kedalio-{name}");
    }
}

#[test]
fn a_cycle_is_found_through_a_group_a_re_export_and_a_relative_path() {
    let source = tempfile::tempdir().unwrap();
    let write = |name, code| fs::write(source.path().join(name), code).unwrap();
    write("lib.rs", "pub use self::b::B;");
    write("a.rs", "use crate::{c::{C, D}, B};");
    write("b.rs", "// Not crate::a.");
    write("c.rs", "");
    assert_eq!(cyclic(imports(source.path())), Imports::new());
    write("b.rs", "fn f() { super::a::g() }");
    assert_eq!(Vec::from_iter(cyclic(imports(source.path())).keys()), ["a", "b", "lib"]);
}

#[test]
fn the_core_names_nothing_of_the_product() {
    for file in files(&source_folder("core")) {
        let text = fs::read_to_string(&file).unwrap();
        let names_a_command = text.contains("kedalio ") || text.contains("`kedalio`");
        let names_a_service =
            ["ntfy", "oauth"].iter().any(|name| text.to_lowercase().contains(name));
        assert!(!names_a_command && !names_a_service, "{}", file.display());
    }
}

#[test]
fn crates_depend_only_on_lower_layers() {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    for package in packages.iter().filter(|package| package["name"] != "kedalio-examples") {
        let name = package["name"].as_str().unwrap().trim_start_matches("kedalio-");
        let (_, below) = LAYERS.iter().find(|layer| layer.0 == name).expect(name);
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter(|dependency| dependency["kind"] != "dev") {
            let dependency = dependency["name"].as_str().unwrap();
            let is_allowed = match dependency.strip_prefix("kedalio-") {
                Some(other) => below.split(' ').any(|lower| lower == other),
                None => dependency != "maud" || name == "web",
            };
            assert!(is_allowed, "kedalio-{name} depends on {dependency}");
        }
    }
}
