//! Tests of programs and names that mean something else on macOS and the BSDs.

use serde_json::json;

use crate::check;

#[test]
fn the_baseline_covers_nothing_that_runs_or_writes_there() {
    check(
        json!({}),
        "allow arch
         ask   arch -arm64e make
         ask   arch -arch x86_64 -e A=1 ls
         ask   arch $TOOL
         allow sed -n -e 1p -e 3p notes
         ask   sed -l 'w /tmp/copy' p
         ask   sed 'w copy' -e p
         allow base64 -D -i notes
         ask   base64 -e notes copy
         ask   base64 notes copy
         allow date -v -2d +%F
         allow date -d tomorrow
         ask   date -d 1
         ask   date -t60
         ask   find . -name '*.o' -rm
         allow ps -C node
         ask   ps -CE
         ask   ps axE",
    );
}

#[test]
fn the_baseline_reads_nothing_outside_the_worktree_there() {
    check(
        json!({}),
        "allow head notes -n 5
         ask   head notes -n /etc/hosts
         ask   tail notes -c ../other
         ask   cut -f1 notes -d /etc/hosts
         ask   awk 1 notes -F /etc/hosts
         allow cut -d / -f1 notes
         allow grep --context 2 word notes
         ask   grep --context root /etc/hosts
         ask   base64 -i/etc/hosts
         ask   base64 --input=/etc/hosts
         ask   hexdump -f/etc/hosts notes
         ask   file -M/etc/hosts notes
         ask   diff -Lx /etc/hosts notes
         ask   du -Id /etc
         allow stat -f %z notes
         ask   stat -tc /etc/hosts
         allow find -Ex src -name a
         ask   find -Ex /etc
         ask   find -f/etc
         ask   find -sf src -f /etc",
    );
}

#[test]
fn its_runners_hide_nothing() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(rm -rf:*)", "Read(.env)"]}),
        "deny  arch -arm64 rm -rf out
         deny  xcrun -sdk iphoneos rm -rf out
         allow xcrun --find rm -rf
         deny  caffeinate -it 60 rm -rf out
         deny  sandbox-exec -n no-network rm -rf out
         ask   script -q /dev/null rm -rf out
         deny  =rm -rf out
         deny  grm -fr out
         ask   genv patiently rm -rf out
         deny  head notes -n .env",
    );
}

#[test]
fn restrictions_ignore_the_case_of_a_programs_name() {
    let deny =
        ["git push:*", "Rscript:*", "./bin/Ship.sh:*", "sudo halt:*", "Make de*", "sudo Wipe:*"];
    let deny: Vec<_> = deny.iter().map(|rule| format!("Bash({rule})")).collect();
    check(
        json!([{"allow": ["Bash"], "deny": deny}, {"allow": ["Bash"], "deny": ["Read(.env)"]}]),
        "deny  Git -C . push
         deny  /usr/bin/ENV SH -c 'GIT push'
         deny  rscript plot.R
         deny  Rscript plot.R
         deny  bin/ship.SH now
         deny  bin/Ship.sh now
         deny  SUDO HALT
         deny  sudo env Wipe
         deny  make deploy
         deny  CAT .env
         allow git PUSH",
    );
}

#[test]
fn nothing_is_allowed_under_another_case() {
    check(
        json!({"allow": ["Bash(make:*)"]}),
        "ask LS
         ask MAKE all
         ask TIMEOUT 5 make
         ask =ls",
    );
}
