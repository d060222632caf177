//! Tests that each format names exactly its sources. Whatever is on `no.test` must not be read.

use super::*;

fn names(sources: &Sources) -> String {
    let indexes = sources.indexes.iter().map(|index| format!("{:?} {}", index.kind(), index.url()));
    let mut names: Vec<_> = indexes.chain(sources.files.iter().map(Url::to_string)).collect();
    names.sort();
    names.join(", ").replace("https://", "")
}

/// Also reads the file as Windows saves it.
#[track_caller]
fn check(path: &str, content: &str, expected: &str) {
    let windows = format!("\u{feff}{}\r\n\r\n", content.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [content.into(), windows.into_bytes(), wide] {
        let mut sources = Sources::default();
        sources.read(Path::new(path), &content);
        assert_eq!(names(&sources), expected);
    }
}

#[test]
fn the_settings_of_npm_and_pnpm_name_their_registries() {
    let npmrc = "registry = \"https://me:pw@a.test/npm\" ; ours\n# registry=https://no.test\n\
                 @s:registry=https://b.test\n//b.test/:_authToken=x\nproxy=https://no.test";
    check("web/.npmrc", npmrc, "Npm a.test/npm/, Npm b.test/");
    let workspace = "registries:\n  default: https://a.test # ours\n  '@s': \"https://b.test\"\n\
                     overrides:\n  a: https://no.test";
    check("pnpm-workspace.yaml", workspace, "Npm a.test/, Npm b.test/");
}

#[test]
fn the_settings_of_python_tools_name_their_indexes() {
    let conf = "[global]\nindex_url: https://a.test/s\nextra-index-url =\n  https://b.test\n\
                ; https://no.test\n  https://c.test\nproxy = https://no.test";
    check("pip.conf", conf, "Python a.test/s/, Python b.test/, Python c.test/");
    let list = "-i https://a.test\n--extra-index-url=https://b.test # https://no.test\n--pre\n\
                -f \\\n https://c.test/l.html\nx @ https://d.test/x.whl#sha256=0 ; os_name=='a'\n\
                y@https://d.test/y.zip\nz @ git+https://no.test/z\nw==1 \\\n --hash=sha256:0";
    let named = "Python a.test/, Python b.test/, PythonLinks c.test/l.html, d.test/x.whl, \
                 d.test/y.zip";
    check("requirements/dev.txt", list, named);
    let project = "[project.urls]\nindex = 'https://no.test'\n[[tool.uv.index]]\n\
                   url = 'https://a.test'\npublish-url = 'https://no.test'\n[tool.uv.pip]\n\
                   extra-index-url = ['https://b.test']\n[[tool.poetry.source]]\n\
                   url = 'https://c.test'";
    check("pyproject.toml", project, "Python a.test/, Python b.test/, Python c.test/");
}

#[test]
fn the_settings_of_cargo_go_and_maven_name_their_indexes() {
    let cargo = "[registries]\na.index = 'sparse+https://a.test/i/'\nb.index = 'https://no.test'\n\
                 [source.c]\nregistry = 'sparse+https://c.test/'";
    check(".cargo/config.toml", cargo, "Cargo a.test/i/, Cargo c.test/");
    let go = "GOPROXY=https://a.test|b.test/go,file:///no.test,direct\nGOSUMDB=c.test+1+A/b=";
    check("go/env", go, "Plain a.test/, Plain b.test/go/, Plain c.test/");
    let pom = "<?xml version='1.0'?>\n<project xmlns='urn:pom'><url>https://no.test</url>
        <properties><ours>https://a.test</ours></properties>
        <repositories><repository><url>\n${ours}/m2\n</url></repository></repositories>
        <distributionManagement><repository><url>https://no.test</url></repository>
        </distributionManagement></project>";
    check("pom.xml", pom, "Plain a.test/m2/");
}

#[test]
fn variables_name_indexes() {
    let mut sources = Sources::default();
    sources.read_variable("UV_INDEX", "ours=https://me:p=w@a.test https://b.test");
    sources.read_variable("npm_config_registry", "https://c.test");
    sources.read_variable("CARGO_REGISTRIES_OURS_INDEX", "sparse+https://d.test/");
    sources.read_variable("GOSUMDB", "no.test+1+key https://e.test");
    sources.read_variable("UV_PUBLISH_URL", "https://no.test");
    let named = "Cargo d.test/, Npm c.test/, Plain e.test/, Python a.test/, Python b.test/";
    assert_eq!(names(&sources), named);
}

#[test]
fn lock_files_name_their_files_and_nothing_that_an_author_wrote() {
    let npm = r#"{ "packages": { "node_modules/a": { "resolved": "https://a.test/a.tgz",
        "funding": { "url": "https://no.test" }, "dependencies": { "resolved": "https://no.test" }
    } } }"#;
    check("package-lock.json", npm, "a.test/a.tgz");
    let nested = r#"{ "dependencies": { "a": { "version": "https://a.test/a.tgz",
        "dependencies": { "b": { "version": "1", "resolved": "https://a.test/b.tgz" } } } } }"#;
    check("npm-shrinkwrap.json", nested, "a.test/a.tgz, a.test/b.tgz");
    let pnpm = "packages:\n  a@1:\n    resolution: {integrity: x, tarball: https://a.test/a.tgz}\n    \
                deprecated: |\n      resolution: {tarball: https://no.test}";
    check("pnpm-lock.yaml", pnpm, "a.test/a.tgz");
    check("yarn.lock", "a@1:\n  resolved \"https://a.test/a.tgz#0\"", "a.test/a.tgz");
    let uv = "[[package]]\nsource = { registry = 'https://no.test' }\n\
              sdist = { url = 'https://a.test/a.zip' }\n\
              wheels = [{ url = 'https://a.test/a.whl', upload-time = 2026-01-01T00:00:00Z }]";
    check("uv.lock", uv, "a.test/a.whl, a.test/a.zip");
    check("uv.lock", "<<<<<<< not TOML", "");
    assert!(!is_read(Path::new("web/node_modules/a/.npmrc")));
}

#[test]
fn pages_name_their_downloads_and_nothing_that_an_author_wrote() {
    let html = "<!DOCTYPE html><link href=no.whl><!-- <a href=no.whl> -->\n\
                <A data-yanked=\"> <a href=no.whl \" x HREF = 'a.whl?b&amp;c'>a</A><a href=b.whl>é<";
    assert_eq!(pages::links(IndexKind::Python, html), ["a.whl?b&c", "b.whl"]);
    let json = r#"{ "files": [{ "url": "a.whl", "yanked": "<a href=no.whl>" }] }"#;
    assert_eq!(pages::links(IndexKind::Python, json), ["a.whl"]);
    let npm =
        r#"{ "versions": { "1": { "tarball": "no", "dist": { "tarball": "a" } }, "2": {} } }"#;
    assert_eq!(pages::links(IndexKind::Npm, npm), ["a"]);

    let crates = |dl| cargo_downloads(format!(r#"{{ "dl": "{dl}" }}"#).as_bytes());
    for dl in ["https://a.test/dl", "https://a.test/dl/x-{crate}/{version}"] {
        assert_eq!(crates(dl).unwrap().url().as_str(), "https://a.test/dl/");
    }
    assert_eq!(crates("https://no.{crate}.test/"), None);
}
