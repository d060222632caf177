//! Tests that real tools work on a child's own files, when its set-up is a copy of the lead's.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{LEAD, Registry, Script, assert_has, in_private_network};
use serde_json::json;

use crate::{FILES, HOSTS, fixture};

const SETUP: &str = "(cd npm; npm install --no-package-lock); (cd pnpm; pnpm install --no-lockfile)
cd python; uv venv; uv pip install --editable . kit1";
/// Installs the project as editable, with the program `say`.
const BACKEND: &str = r#"import os, zipfile
def build_editable(folder, *_, **__):
    name, info = "app-1-py3-none-any.whl", "app-1.dist-info/"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("app.pth", os.getcwd())
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\nName: app\nVersion: 1\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(info + "entry_points.txt", "[console_scripts]\nsay = app:say\n")
        wheel.writestr(info + "RECORD", "")
    return name
"#;
const PYPROJECT: &str =
    "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']";
const APP: &str = "import kit1, sys\ndef say(): print('python:', kit1.word, 'first', sys.prefix)";
const PROGRAM: &str = "#!/usr/bin/env node\nconsole.log(process.argv[2], require('kit1'), 'first')";
const USE: &str = r#"exec >seen 2>&1; sed -i s/first/mine/ */part/say.js python/app.py
for tool in npm pnpm; do (cd $tool; node_modules/.bin/say $tool:); done; python/.venv/bin/say
(cd pnpm; pnpm install --no-lockfile --offline && pnpm exec say again:)
. python/.venv/bin/activate; echo "active: $VIRTUAL_ENV""#;

#[test]
fn npm_pnpm_and_uv_work_on_the_childs_files_and_it_is_told_of_a_new_manifest() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1"]);
        let mut env = fixture(&registry, &["pnpm", "uv"]);
        let part = json!({
            "name": "part", "version": "1.0.0", "bin": { "say": "say.js" },
            "dependencies": { "kit1": "1" },
        });
        env.commit(&[
            ("npm/package.json", r#"{"workspaces": ["part"]}"#),
            ("npm/part/package.json", &part.to_string()),
            ("npm/part/say.js", PROGRAM),
            ("pnpm/package.json", r#"{"dependencies": {"part": "workspace:*"}}"#),
            ("pnpm/pnpm-workspace.yaml", "packages: [part]"),
            ("pnpm/part/package.json", &part.to_string()),
            ("pnpm/part/say.js", PROGRAM),
            ("python/pyproject.toml", PYPROJECT),
            ("python/backend.py", BACKEND),
            ("python/app.py", APP),
            ("use.sh", USE),
            (".gitignore", "node_modules\n.pnpm-store\n__pycache__"),
        ]);
        env.project["setup_command"] = json!(SETUP);
        let commit = "echo kit2 >requirements.txt; git add requirements.txt; git commit -m more";
        env.model.set_script("child", Script::new().bash("bash use.sh"));
        env.model.set_script(LEAD, Script::new().bash(commit).start("[child]", json!({})));
        let team = env.serve().start(json!({}));

        let child = team.end_of(2);
        assert_eq!(child.state, RunState::Done, "{child:#?}");
        let venv = env.worktree(&child.id).join("python/.venv").display().to_string();
        let python = [format!("python: hello mine {venv}"), format!("active: {venv}")];
        let node = ["npm: hello mine\npnpm: hello mine", "again: hello mine"];
        assert_has(&team.file(2, "seen").unwrap(), &[node[0], node[1], &python[0], &python[1]]);
        let downloads = registry.addresses_at("files.test");
        assert_eq!(downloads.iter().filter(|address| address.ends_with(".whl")).count(), 1);
        assert_has(&env.model.requests("child")[0].prompt(), &["changed \"requirements.txt\""]);
    });
}
