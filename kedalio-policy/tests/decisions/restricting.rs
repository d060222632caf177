//! Tests that restrictive rules match under any ordinary respelling of a command.

use serde_json::json;

use crate::{check, check_in, guarded};

#[track_caller]
fn denying(rules: &[&str], table: &str) {
    let deny: Vec<_> = rules.iter().map(|rule| format!("Bash({rule})")).collect();
    check(json!({"allow": ["Bash"], "deny": deny}), table);
}

#[test]
fn they_see_into_whatever_runs_a_command() {
    denying(
        &["git push:*"],
        r#"
        deny  bash -euo pipefail -c 'cd a && git push'
        deny  zsh -lc "sh -c 'git push'"
        deny  sh <<'E'⏎git push⏎E
        deny  cat <<E | sudo bash⏎git push⏎E
        deny  eval git '"push"'
        deny  trap 'git push' EXIT
        deny  env - A=1 nice -5 setsid git push
        deny  env -S 'git push'
        deny  flock a -c 'git push'
        deny  su ci -c 'git push'
        deny  find . -name .git -execdir git push \;
        deny  ls | xargs -P 2 -I % git -C % push
        deny  ssh -p 22 -i key host 'cd a; git push'
        deny  ssh host <<< 'git push'
        deny  ssh host bash -s <<< 'git push'
        deny  docker compose -f a.yml exec -u ci web git push
        deny  docker run --rm -v a:b image git push
        deny  kubectl exec pod -- git push
        deny  npx -c 'git push'
        deny  npm exec -- git push
        deny  uv run --with a git push
        deny  poetry run git push
        deny  strace -f -o log git push
        deny  git rebase -x 'git push' main
        deny  git -c alias.up=push up
        deny  GIT_EDITOR='git push' git commit
        deny  $(echo git) push
        deny  uv run --only-group dev git push
        deny  docker run --shm-size 1g --ulimit a --init image git push
        deny  yarn workspace a exec git push
        deny  pnpm exec -c 'ls; git push'
        deny  tmux send-keys -t a 'git push' Enter
        deny  /usr/lib/git-core/git-push
        allow uv run --new-switch pytest "$NAME"
        ask   curl a | ssh host
        ask   hash -p /usr/bin/git ls
        ask   $(which git) push
        ask   parallel git ::: push
        "#,
    );
}

#[test]
fn a_rule_for_a_command_under_sudo_sees_through_what_stands_between() {
    denying(
        &["sudo rm:*", "sudo pip install:*"],
        "
        deny  sudo env rm a
        deny  sudo -u dev A=1 nice -n 5 rm a
        deny  sudo sh -c 'cd a && rm b'
        deny  sudo /bin/rm a
        deny  sudo python3 -m pip install a
        allow sudo env make; rm a
        allow sudo sh -c 'echo rm'
        allow sudo make $(rm a)
        ",
    );
}

#[test]
fn they_see_past_global_options_and_spellings() {
    denying(
        &[
            "git push:*",
            "pnpm publish:*",
            "helm uninstall:*",
            "flyctl destroy:*",
            "cargo publish:*",
        ],
        r#"
        deny  git -C a -c b=c --no-pager --work-tree d push
        deny  /opt/bin/g\it pu''sh
        deny  git $'\x70u\163h'
        deny  git {push,origin}
        deny  {git,push}
        deny  pnpm --filter a -r publish
        deny  helm --kube-context a uninstall b
        deny  flyctl --app a destroy
        deny  cargo +nightly -q publish
        ask   git pus[h]
        ask   git -C $DIR status
        allow git -C push stash push
        allow pnpm --filter publish test
        allow cd publish && pnpm test
        allow git log $RANGE
        "#,
    );
}

#[test]
fn options_match_in_any_position_order_cluster_or_synonym() {
    denying(
        &[
            "rm -rf:*",
            "git push --force:*",
            "git * --no-verify *",
            "git reset --hard:*",
            "kubectl * -n prod",
            "foo * --env live",
        ],
        r#"
        deny  rm a -vfR
        deny  rm --force --recur a
        deny  git push origin a -uf
        deny  git push origin +a:b
        deny  git commit -anm wip
        deny  git reset a --har
        deny  kubectl --namespace=prod get pods
        deny  kubectl get pods -nprod
        deny  foo --env live up
        deny  foo up --env=live
        ask   rm -r "$A"
        allow rm -r -- -f
        allow rm -r *.o "./$A"
        allow git commit -uno -m --no-verify
        allow git commit -m "$MESSAGE"
        allow git push -n origin a
        allow kubectl -n test get prod
        "#,
    );
}

#[test]
fn subcommands_and_branches_match_by_their_synonyms() {
    denying(
        &[
            "npm install:*",
            "npm run deploy:*",
            "yarn run ship:*",
            "git push origin dev:*",
            "git push --delete:*",
            "make release:*",
        ],
        "
        deny  npm i a
        deny  npm run-script deploy:live
        deny  yarn ship
        deny  git push -u origin a HEAD:refs/heads/dev
        deny  git push origin :a
        deny  make -j4 test release
        allow npm run install-hooks
        allow npm deploy
        allow git push origin devel
        ",
    );
    check_in(
        &guarded(),
        json!({"allow": ["Bash"], "deny": ["Bash(git push origin kedalio/a)"]}),
        "deny git push\ndeny git push origin HEAD\nallow git push origin b",
    );
}

#[test]
fn a_package_matches_at_any_version_and_a_listed_option_by_its_long_name() {
    denying(
        &[
            "npx prisma db:*",
            "npx @a/b c:*",
            "docker rm -f:*",
            "kubectl apply -f live/*",
            "node -e:*",
        ],
        "
        deny  npx prisma@5 db push
        deny  npx -y @a/b@latest c
        allow npx prisma@5 format
        deny  docker container remove a --force
        deny  kubectl apply --filename=live/a.yml
        deny  kubectl apply -f=live/a.yml
        deny  node --eval 1
        ",
    );
}

#[test]
fn programs_match_by_their_other_names() {
    denying(
        &["pip install:*", "docker compose down:*", "git branch -D:*", "kill -9:*", "./ship.sh"],
        "
        deny  pip3.12 install a
        deny  python3 -mpip install a
        deny  uv pip install a
        deny  docker-compose -f a down
        deny  git branch -f a --delete
        deny  kill -s KILL 1
        deny  sh < ship.sh
        allow git branch -d a
        allow kill 9
        ",
    );
}

#[test]
fn a_prefix_also_catches_what_is_joined_to_it() {
    denying(
        &["mkfs:*", "dd if:*", "aws iam delete-:*", "curl https://live.test:*"],
        "
        deny  mkfs.ext4 a
        deny  dd bs=1 if=a
        deny  aws --region a iam delete-user
        deny  curl -sX POST https://live.test/a
        allow mkfsx
        allow aws iam list-users
        ",
    );
}

#[test]
fn paths_match_under_other_spellings() {
    denying(
        &[
            "rm -rf dist",
            "rm -rf /*",
            "chmod -R 777 ~",
            "./bin/ship.sh:*",
            "/usr/bin/shred:*",
            "cat *.pem*",
        ],
        "
        deny  rm -rf ./dist/
        deny  rm -rfv a dist b
        deny  rm -rf ~/app/dist
        deny  cd src && rm -rf ../dist
        deny  rm -fr a /etc
        deny  chmod 777 -R $HOME/
        deny  bin/ship.sh
        deny  cd bin && ./ship.sh
        deny  bash bin/ship.sh
        deny  shred a
        deny  cat -n a keys/b.pem c
        ask   rm -rf di*
        allow rm -rf src/dist *.o
        allow other/ship.sh
        ",
    );
}

#[test]
fn a_plain_word_is_found_from_any_directory() {
    denying(
        &["rm -r dist:*"],
        "
        deny  rm -r /home/dev/app/dist/a
        deny  rm -r /home//dev/app/./dist
        deny  rm -r src/../dist
        deny  cd dist/a && rm -r b
        deny  cd ~ && rm -r app/dist
        deny  cd /tmp && rm -r ../home/dev/app/dist
        allow cd src && rm -r a/dist
        ",
    );
}

#[test]
fn a_pasted_rule_means_what_was_typed() {
    denying(&["git\u{a0}push –force:*"], "deny git push --force\nallow git push");
}

#[test]
fn an_exact_rule_stays_exact() {
    denying(
        &["terraform apply", "crontab -r"],
        "
        deny  A=1 terraform -chdir=a apply > log
        deny  crontab -r
        ask   terraform apply $PLAN
        allow terraform apply plan
        allow terraform apply -help
        allow crontab -l
        ",
    );
}

#[test]
fn a_leading_wildcard_sees_every_argument() {
    denying(
        &["*DROP TABLE*", "* --prod *"],
        r#"
        deny  psql -c "DROP⏎   TABLE a"
        deny  echo DROP TABLE
        deny  vercel --prod
        ask   psql -c "$SQL"
        allow psql -c "SELECT 1"
        "#,
    );
}

#[test]
fn an_assignment_matches_among_others() {
    denying(
        &["STAGE=live *", "FORCE=1 make:*"],
        r#"
        deny  TZ=UTC STAGE="live" A=1 just
        deny  env STAGE=live just
        deny  export FORCE=1; make
        ask   STAGE=$A just
        allow STAGE=test just
        allow FORCE=1 just; make
        "#,
    );
}

#[test]
fn a_rule_that_is_no_simple_command_still_matches() {
    denying(
        &[
            "wget * | python3",
            "while true:*",
            "> /dev/sd*",
            "echo * >> /etc/hosts",
            ":(){ :|:& };:",
        ],
        "
        deny  cd a; wget -O- b | tee c | sudo python3 -
        deny  ls && while  true⏎do sleep 1; done
        deny  cat a 1>>/dev/sda1
        deny  echo a>>/etc/hosts
        deny  :() { : | : & }; :
        allow wget b; ls | python3
        allow echo 'while true; do' > /dev/null
        allow cat /dev/sda
        ",
    );
}

#[test]
fn the_strictest_rule_wins_however_exact_another_is() {
    check(
        json!({
            "allow": ["Bash(git:*)", "Bash(make && git commit)"],
            "ask": ["Bash(git commit:*)", "Bash(git gc --auto)"],
            "serious": ["Bash(git gc:*)"],
            "deny": ["Bash(git gc --prune:*)"],
        }),
        "
        ask     git -C pkg -c user.name=bot commit -m wip
        ask     make && git commit
        serious git gc --auto
        deny    git commit; git gc --auto --prune=now
        ",
    );
}

#[test]
fn an_exported_name_matches_among_others() {
    denying(&["export AWS_*"], "deny export A=1 AWS_KEY=b\nallow export A=AWS_KEY");
}

#[test]
fn a_rule_that_the_shell_would_expand_catches_its_own_text() {
    denying(
        &[
            "ship v{1..3}",
            "ship {a,b} now",
            "ship --from=$PWD:*",
            "ship $TARGET",
            "ship <(make)",
            "ship ~dev/a",
            "~ a",
            "ship db:* now",
        ],
        "
        deny  ship v{1..3}
        deny  make && ship {a,b}  now
        deny  ship a now
        deny  ship --from=$PWD --fast
        deny  ship $TARGET
        deny  ship ~dev/a
        deny  ~ a
        deny  ship <(make)
        deny  ship db:all now
        allow echo 'ship $TARGET'
        ",
    );
}

#[test]
fn a_program_may_be_named_by_a_path_with_runs_of_blanks() {
    denying(&["'/my          tools/a' b*"], "deny '/my          tools/a' bc\nallow ls");
}
