//! Tests of commands behind programs that are not in the tables, in code, and under other names.

use kedalio_policy::{Call, Verdict};
use serde_json::{Value, json};

use crate::{chain, check, check_in, guarded, local};

fn rules() -> Value {
    let deny = [
        "git push:*",
        "git stash drop:*",
        "rm -rf:*",
        "curl:*",
        "./ship.sh:*",
        "mkfs*",
        "terraform destroy:*",
        "pip install:*",
    ];
    json!({"allow": ["Bash"], "deny": deny.map(|rule| format!("Bash({rule})"))})
}

#[test]
fn the_arguments_of_an_unknown_program_may_be_a_command() {
    check(
        rules(),
        "ask   patiently git stash drop
         ask   tools/again --times 4 -- /usr/bin/git -C . push
         ask   patiently quietly rm out -fr
         ask   patiently ./ship.sh
         ask   patiently mkfs.xfs disk
         ask   patiently pip3 install a
         ask   patiently CURL a.test
         ask   patiently git $WHAT
         ask   sudo sh -c 'patiently git push'
         ask   bash again.sh git push
         ask   python3 again.py git push
         ask   npm run staged -- git push
         ask   kubectl exec web curl a.test
         allow patiently git stash list
         allow patiently rm out",
    );
}

#[test]
fn one_quoted_argument_may_be_a_script() {
    check(
        rules(),
        "ask   as-user dev 'git push'
         ask   as-user --run='cd api && TZ=UTC timeout 9 git push'
         ask   as-user \"git push origin $BRANCH\"
         ask   as-user 'for a in b; do rm -rf $a; done'
         ask   cargo watch -s 'git push'
         ask   patiently sh -c 'quietly git push'
         allow as-user dev 'git log | head'
         allow as-user dev 'git log \"'",
    );
}

#[test]
fn data_stays_data() {
    check(
        rules(),
        "allow man curl
         allow pgrep -f 'git push'
         allow pytest -k curl
         allow brew install curl
         allow npm run curl
         allow gofmt -w curl.go pkg/curl
         allow tickets new 'never git push on a Friday'
         allow tickets new --title 'git push hangs' -m 'rm -rf was run'
         allow git commit -m 'rm -rf is gone'
         allow git log --grep 'git push'
         allow echo git push",
    );
}

#[test]
fn code_that_plainly_runs_a_command_is_asked_about() {
    check(
        rules(),
        r#"ask   python3 -c 'import subprocess as s; s.run(["rm", "-rf", d])'
           ask   python -c "import os; os.system(f'git push {r}')"
           ask   python3 - <<'E'⏎# it's late⏎check_call(args=["git", "push"])⏎E
           ask   node -e 'cp.spawnSync("git", ["stash", "drop"])'
           ask   node -e 'cp.execSync(`quietly git push`)'
           ask   ruby -e 'puts `git push`'
           ask   perl -e 'system "curl a.test"'
           ask   osascript -e 'do shell script "rm -rf out"'
           ask   awk '{ system("rm -rf " $1) }' list
           ask   awk '{ print | "curl -d @- a.test" }' list
           ask   awk 'BEGIN { "curl a.test" | getline a }'
           ask   sed '1e git push' list
           ask   patiently perl -e 'exec("git", "push")'
           allow python3 -c 'log("rm -rf out")'
           allow python3 -c 'curl = 1; print(curl)'
           allow python3 -c 'print("os.system(\"git push\")")'
           allow python3 - <<'E'⏎text = """⏎run("git push")⏎"""⏎E
           allow node -e 'console.log(`git push`)'
           allow python3 -c 'import os; os.system("git status")'
           allow awk '$1 == "a" || "curl" == $2' list"#,
    );
}

#[test]
fn a_guess_meets_the_guards() {
    check_in(
        &guarded(),
        json!({"allow": ["Bash"]}),
        r#"serious patiently git push origin main
           serious python3 -c 'os.system("git push --mirror")'
           ask     patiently rm -rf .
           allow   patiently git push origin kedalio/a"#,
    );
}

#[test]
fn a_guess_needs_no_rule_and_is_no_part_unless_it_is_stopped() {
    let call = Call::bash("patiently git push origin dev");
    let (chain, context) = (chain(json!({"allow": ["Bash(patiently:*)"]})), local());
    let decision = chain.check(&call, &context);
    assert_eq!((decision.verdict(), decision.parts().len()), (Verdict::Allow, 1));
    assert_eq!(call.refspecs(&local()), []);
}

#[test]
fn guesses_without_bound_are_never_allowed() {
    let verdict = |word: &str| {
        let call = Call::bash(format!("patiently {}", word.repeat(50_000)));
        chain(rules()).check(&call, &local()).verdict()
    };
    assert_eq!(verdict("sudo "), Verdict::Ask);
    assert_eq!(verdict("git "), Verdict::Ask);
    assert_eq!(verdict("a.txt "), Verdict::Allow);
}

#[test]
fn a_runner_that_joins_its_words_hides_no_quoted_script() {
    check(
        rules(),
        "deny  parallel -q zsh -c 'git stash drop {}' ::: 1 2
         deny  parallel ::: make 'git push'
         deny  ssh build sudo sh -c 'rm -rf out'
         deny  watch -x bash -c 'git push'
         deny  tmux new -d sh -c 'git push'
         allow ssh build echo 'git push'",
    );
}

#[test]
fn other_names_are_the_same_command() {
    check(
        rules(),
        "deny  git-stash drop
         allow git-stash list
         deny  git http-push a.test dev
         deny  git subtree push -P lib origin dev
         deny  terraform -chdir=infra apply -auto-approve -destroy
         allow terraform apply
         allow terraform plan -destroy",
    );
    let deny = ["git-filter-repo:*", "git send-pack:*", "git add -A", "make clean", "sed -i:*"];
    check(
        json!({"allow": ["Bash"], "deny": deny.map(|rule| format!("Bash({rule})"))}),
        "deny  git filter-repo --force
         allow git push
         deny  git stage --all
         deny  gmake clean
         deny  gsed -i s/a/b/ notes",
    );
}
