//! Tests that allow rules and the baseline mean what they mean to Claude Code.

use serde_json::json;

use crate::check;

#[test]
fn an_exact_rule_allows_only_its_command() {
    check(
        json!({"allow": ["Bash(just build)", "Bash(just say 'a b')", "Bash(just -j $(getconf N))"]}),
        r#"
        allow just build
        allow just   build 2>&1 # again
        allow "just" 'build'
        allow just say 'a b'
        allow just -j $(getconf N)
        ask   just say a b
        ask   just build docs
        ask   just builds
        ask   Just build
        ask   "just build"
        ask   ./just build
        ask   ls | xargs just build
        "#,
    );
}

#[test]
fn a_prefix_rule_ends_at_a_word() {
    for rule in ["Bash(cargo test:*)", "Bash(cargo test *)"] {
        check(
            json!({"allow": [rule]}),
            r#"
            allow cargo test
            allow cargo test --all "$NAME" $(pwd) {a,b} a\ b $'c\t' *.rs
            ask   cargo tests
            ask   cargo test:unit
            ask   cargo "test --all"
            ask   cargo test$X
            ask   cargo -q test
            "#,
        );
    }
}

#[test]
fn a_glued_star_stays_in_its_folder() {
    check(
        json!({"allow": ["Bash(ruby bin/*)", "Bash(go vet ./*)", "Bash(tox * lint)"]}),
        r#"
        allow ruby bin/a/b.rb ../data
        allow go vet ./...
        allow tox -e a lint
        ask   tox lint
        ask   ruby bin/../../a.rb
        ask   ruby bin/.''./a.rb
        ask   ruby bin/{..,a}/a.rb
        ask   ruby bin/"a b/../../../c.rb"
        ask   ruby bin/$SCRIPT
        "#,
    );
}

#[test]
fn only_harmless_variables_are_looked_past() {
    check(
        json!({"allow": ["Bash(cargo test:*)", "Bash(PORT=* just serve)"]}),
        r#"
        allow RUST_LOG=debug cargo test
        allow export CI=1; cargo test
        allow name=a; cargo test $name
        allow TZ=UTC PORT=1 just serve
        ask   just serve
        ask   PORT=1 make just serve
        ask   PORT=1 LD_PRELOAD=a just serve
        ask   PATH=./bin cargo test
        ask   PATH=./bin timeout 5 cargo test
        ask   PATH=./bin; cargo test
        ask   for PATH in bin; do cargo test; done
        ask   read PATH; cargo test
        ask   printf -v PATH bin; cargo test
        ask   echo ${GIT_DIR:=a}
        ask   ((PATH = 1)); cargo test
        ask   export DEBUG=1; cargo test
        ask   GIT_PAGER=less git log
        "#,
    );
}

#[test]
fn only_transparent_wrappers_are_looked_past() {
    check(
        json!({"allow": ["Bash(make:*)", "Bash(sudo -u ci:*)", "Bash(find:*)"]}),
        r#"
        allow time -p nice -n 5 timeout -s KILL 9 make
        allow time (make)
        allow ls | xargs make
        allow sudo -u ci anything
        allow find . -exec make {} +
        ask   find . -exec ninja {} +
        ask   timeout 9 ninja
        ask   timeout $LIMIT make
        ask   timeout {9,ninja} make
        ask   timeout --new 9 make
        ask   sudo make
        ask   env make
        ask   sh -c make
        "#,
    );
}

#[test]
fn git_in_the_worktree_matches_the_plain_rule() {
    check(
        json!({"allow": ["Bash(git commit:*)"]}),
        "
        allow git -C src --no-pager commit
        allow git -C /home/dev/app log
        ask   git -C .. commit
        ask   git -C $DIR commit
        ask   git -c core.hooksPath=a commit
        ask   git --git-dir=a log
        ",
    );
}

#[test]
fn the_baseline_only_reads_and_only_in_the_worktree() {
    check(
        json!({}),
        r#"
        allow ls -la src | sort -r | uniq -c | head -n 3
        allow for f in src/*.rs; do wc -l "$f"; done
        allow if [ -f a ]; then cat a; else echo "no $USER"; fi
        allow while IFS= read -r line; do printf '%s\n' "$line"; done < a
        allow sed -n '/^fn /,/^}/p;s/[a-z]*$//g' a
        allow git log --oneline -- src && git branch --list 'a*' && git config user.name
        allow rg '/etc/passwd' src
        allow n=$(wc -l < a); head -n $((n - 1)) a
        allow ps -ef; ps aux; ps axo user; ps -u dev -o etime= --sort time; ps -u
        allow jq --arg env a '{env: .env, b: .["env"], c: $env, d: .environment}' a
        ask   ps auxeww
        ask   ps -p 1 e
        ask   ps -AE
        ask   jq -n env
        ask   jq -n '"\(env.A)"'
        ask   jq '. + $ENV' a
        ask   cat ../a
        ask   cat ~/a
        ask   cat .*/a
        ask   cat "$FILE"
        ask   grep $PATTERN a
        ask   grep -f /etc/passwd a
        ask   rg --context-separator -t root /etc/passwd
        ask   git diff /etc/passwd a
        ask   git log --outp=a
        ask   git log --decorate-refs -- --output=a
        ask   git log $(echo -n --output=a)
        allow git log "$BASE"..HEAD && git diff $(git merge-base HEAD main)
        ask   git log ${A:---output=a}
        ask   git log $A--output=a
        ask   read a; git log "$a"
        ask   git diff -- $(echo -n /etc/passwd) a
        ask   [ ${A:--v a[\$(make)]} ]
        ask   git branch a
        ask   git reflog expire --all
        ask   git ls-files -X /etc/passwd
        ask   date -r /etc/passwd
        ask   date 01010000
        ask   sort -ro a b
        ask   sed -i s/a/b/ c
        ask   sed 1e\ make a
        ask   sed s/a/make/e a
        ask   sed -n 'w b' a
        ask   find . ! -ilname -name -delete
        ask   find . -fprint a
        ask   docker -H a ps
        ask   node -v -e 1
        ask   /bin/cat a
        "#,
    );
}

#[test]
fn a_file_command_is_covered_inside_the_worktree() {
    check(
        json!({"allow": ["Bash(cp:*)", "Bash(rm:*)", "Bash(ln:*)", "Edit(//tmp/**)"]}),
        r#"
        allow cp -r a b && rm -rf b/*.o
        allow cp a /tmp/b
        ask   cp /etc/passwd a
        ask   cp -t /opt a
        ask   cp a/.bashrc b/
        ask   rm "$FILE"
        ask   rm /tmp/../etc/a
        ask   ls | xargs rm
        ask   ln -s /etc a
        ask   ln -s .git a && rm a/config
        ask   cp a b > log
        "#,
    );
}

#[test]
fn bare_bash_stops_at_protected_paths_and_wide_deletes() {
    check(
        json!({"allow": ["Bash"]}),
        r#"
        allow PATH=a make > "$LOG" 2> /tmp/a
        allow rm -rf "$OUT" build/* ../other
        ask   rm -rf .
        ask   rm -r ~
        ask   rm -rf /*
        ask   rm -rf "${OUT}"/*
        ask   rm -rf .gi*
        ask   sh -c 'echo a >> ~/.zshrc'
        ask   curl -o .git/hooks/pre-push a
        "#,
    );
}

#[test]
fn a_mode_and_added_directories_keep_their_meaning() {
    check(
        json!({"defaultMode": "acceptEdits", "additionalDirectories": ["../lib", "~/notes/"]}),
        "
        allow @Write src/a.rs
        allow @Edit /home/dev/lib/a.rs
        allow mkdir a && mv b a && sed -i s/a/b/ c && cat ~/notes/a > d
        ask   @Write /home/dev/library/a.rs
        ask   @Write .git/config
        ask   make
        ",
    );
    check(json!({"defaultMode": "bypassPermissions"}), "ask make");
}

#[test]
fn the_baseline_covers_git_where_it_only_reads() {
    check(
        json!({}),
        "allow git -v
         ask   git --version --exec-path=bin
         ask   git -c core.pager=make --version
         allow git help rebase
         ask   git help --web rebase
         allow git diff-tree -r HEAD
         ask   git diff-tree --output=a HEAD
         allow git range-diff a...b
         allow git show-branch
         allow git fsck --full
         ask   git fsck --lost-found
         allow git notes show HEAD
         ask   git notes --re list prune
         allow git submodule status --recursive
         ask   git submodule update
         allow git bisect log
         ask   git bisect reset
         ask   git ls-remote origin",
    );
}

#[test]
fn the_baseline_covers_an_awk_program_that_only_prints() {
    check(
        json!({}),
        r#"allow awk -F: -v n=3 'NR > n { print $2 }' notes
           allow ls | awk '/a|b/ || $2 >= 5 { n += $2 / 2 } END { printf "%d > | \n", n }'
           allow awk '{ print ($1 > 2) } $3 > 4' notes
           allow awk '/^[[:space:]]*system/' notes
           ask   awk 1 /etc/hosts
           ask   awk '{ printf("a") >> "b" }'
           ask   awk '{ print $1,⏎ $2 > "b" }'
           ask   awk '{ print⏎ for (print > "b";;) exit }'
           ask   awk '{ print | "sh" }'
           ask   awk '{ getline a < "/etc/hosts" }'
           ask   awk 'BEGIN { print ENVIRON["KEY"] }'
           ask   awk 'BEGIN { ARGV[ARGC++] = "/etc/hosts" } 1'
           ask   gawk 'BEGIN { f = "sys" "tem"; @f("make") }'
           ask   awk '{ if (1) /"/; system("make") } # "'
           ask   awk '/[/"]/ { system("make") } # "'
           ask   awk '{ a = b++ / 2; print > "c"; d = 1 / 2 }'
           ask   awk -f report.awk notes
           ask   gawk -i inplace 1 notes
           ask   gawk -o 1 notes
           ask   awk "{ print $A }" notes"#,
    );
}
