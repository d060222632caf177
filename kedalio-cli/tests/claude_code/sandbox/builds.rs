//! Tests that cargo, npm, pip and Java work inside the sandbox.

use std::path::Path;
use std::process::Command;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, write_script};
use serde_json::json;

use super::home_snapshot;

/// Each tool installs or builds something made on the spot, so no registry is asked.
const BUILD: &str = r#"set -e; report=$PWD/built; mkdir /tmp/build; cd /tmp/build
greet >$report

cargo new -q --vcs none app; (cd app; cargo run -q --offline >>$report)

mkdir library; echo '{"name":"library","version":"1.0.0"}' >library/package.json
echo 'console.log("from npm")' >library/index.js; npm pack --silent --offline ./library
echo '{}' >package.json; npm install --silent --offline --no-audit ./library-1.0.0.tgz
node -e 'require("library")' >>$report

mkdir part-1.dist-info; echo 'print("from pip")' >part.py; touch part-1.dist-info/RECORD
printf 'Metadata-Version: 2.1\nName: part\nVersion: 1\n' >part-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >part-1.dist-info/WHEEL
python3 -m zipfile -c part-1-py3-none-any.whl part.py part-1.dist-info; rm -r part.py part-1.dist-info
python3 -m venv ~/.venv; ~/.venv/bin/pip install -q --no-index part-1-py3-none-any.whl
~/.venv/bin/python -c 'import part' >>$report

echo 'class A { public static void main(String[] a) throws Exception {
  javax.net.ssl.SSLContext.getDefault(); System.out.println("from java"); } }' >A.java
java A.java >>$report

for cache in .cargo/registry .npm/_cacache .cache/pip; do echo new >~/$cache/entry; done
echo done >>$report"#;

#[test]
fn the_users_toolchains_build_and_leave_nothing_in_their_home() {
    EngineFixture::of_each_user().for_each(check_builds);
}

fn check_builds(mut env: EngineFixture) {
    for cache in [".cargo/registry", ".npm/_cacache", ".cache/pip"] {
        env.write_at_home(&format!("{cache}/entry"), "old");
    }
    env.write_at_home(".tools/lib/words", "from a toolchain\n");
    let (tools, rust) = (env.home.join(".tools/bin"), env.home.with_file_name("rust"));
    write_script(&tools.join("greet"), "cat ~/.tools/lib/words");
    let path = std::env::var("PATH").unwrap();
    env.variables.push(("PATH", format!("{}:{}/bin:{path}", tools.display(), rust.display())));
    env.commit(&[("build.sh", BUILD)]);
    env.model.set_script(LEAD, Script::new().bash("sh build.sh"));
    env.serve();
    // The user may have no access to the original. It comes last, so that it keeps its owner.
    let copy = r#"mkdir "$1"; cp -al "$0"/bin "$0"/lib "$1" || cp -an "$0"/bin "$0"/lib "$1""#;
    let original = Path::new(env!("CARGO")).ancestors().nth(2).unwrap();
    Command::new("sh").args(["-c", copy]).args([original, &rust]).succeeds();
    let before = home_snapshot(&env);
    let team = env.start(json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let expected = "from a toolchain\nHello, world!\nfrom npm\nfrom pip\nfrom java\ndone";
    assert_eq!(team.file(1, "built").unwrap(), expected, "{}", env.model.latest(LEAD).prompt());
    assert_eq!(home_snapshot(&env), before);
}
