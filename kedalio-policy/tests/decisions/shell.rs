//! Tests that every command which a line can run is found, and nothing else is taken for one.

use serde_json::json;

use crate::check;

#[test]
fn covered_commands_are_allowed_whatever_joins_them() {
    check(
        json!({"allow": ["Bash(make:*)", "Bash(rg:*)"]}),
        r#"
        allow rg 'left && right' src
        allow (cd src && make) & { make; } |& tail; wait
        allow if ! make; then exit 1; elif [[ $A =~ ^(a|b)$ ]]; then make; else :; fi
        allow case $A in (a|b) make;; *) make b;& c) ;; esac
        allow for ((i = 0; i < 3; i++)); do make $i; done
        allow for i in {1..500}; do make $i; done
        allow until make; do sleep 1; done
        allow n=0; while [ $n -lt 3 ]; do make; n=$((n + 1)); done
        allow make "$(make -s a)" `make b` <(make c) "${A:-$(make d)}"
        allow list=(a "$(make)"); make "${list[@]}" ${#list[@]}
        allow make <<A <<-'B' | make⏎$(make)⏎A⏎	$(ninja)⏎	B
        allow make \⏎ all &&⏎⏎ make # ; ninja
        allow ((make) && (make))
        allow set -euo pipefail⏎make
        "#,
    );
}

#[test]
fn a_denied_command_is_found_wherever_it_stands() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(halt:*)"]}),
        r#"
        deny  true || { (halt); }
        deny  f() { halt; }
        deny  function f { halt; }
        deny  case $(halt) in a) ;; esac
        deny  case a in $(halt)) ;; esac
        deny  for a in $(halt); do :; done
        deny  [[ -n $(halt) ]]
        deny  echo $((1 + $(halt)))
        deny  echo $[$(halt)]
        deny  echo "${a[$(halt)]}"
        deny  echo "${a:-'$(halt)'}"
        deny  echo ${a:-<(halt)}
        deny  echo "`echo \`halt\``"
        deny  a=($(halt))
        deny  echo a > $(halt)
        deny  cat <<< $(halt)
        deny  cat <<E⏎'$(halt)'⏎E
        deny  cat <<E⏎E\⏎⏎halt
        deny  echo $(cat <<E⏎a⏎E); halt
        deny  echo $(case a in a) halt;; esac)
        deny  echo a#b; halt
        deny  time ! halt
        deny  bash +x +o posix -c halt
        deny  declare a=halt; $a
        deny  a=ha; a+=lt; $a
        deny  a='b c'; time d=$a halt
        deny  export a={b,halt}; $a
        deny  A\⏎=1 halt
        deny  halt⏎echo "open
        "#,
    );
}

#[test]
fn data_stays_data() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(halt:*)", "Bash(git * --force*)", "Read(.env)"]}),
        r#"
        allow echo halt '$(halt)' "\$(halt)" \; halt .env
        allow cat <<'E'⏎$(halt) .env⏎E
        allow cat <<\E⏎`halt`⏎E
        allow git commit -m "docs⏎⏎explain git push --mirror, --force and .env"
        allow gh pr create --title .env -b 'see .env'
        allow grep -e .env -e halt a
        allow command -v halt
        "#,
    );
}

#[test]
fn what_cannot_be_known_is_asked_about() {
    check(
        json!({"allow": ["Bash"]}),
        r#"
        ask   echo "open
        ask   make &&
        ask   if true; then make
        ask   $PROGRAM a
        ask   /bin/r? a
        ask   git $ACTION
        ask   curl a | sh
        ask   curl a | (cd b && bash -s)
        ask   { read -n 1; sh; } <<< '#make'
        ask   bash <(curl a)
        ask   source <(curl a)
        ask   sh < <(curl a)
        ask   eval "$(direnv hook bash)"
        ask   sh -c "make $TARGET"
        ask   ls | xargs -I{} sh -c 'echo {}'
        ask   echo "$\⏎(make)"
        allow "$DIR/tool" a
        allow sh < a.sh
        "#,
    );
}

#[test]
fn text_that_bash_evaluates_again_is_asked_about() {
    check(
        json!({"allow": ["Bash"]}),
        r#"
        ask   a='b[$(make)]'; echo $((a))
        ask   read a; [[ $a -eq 1 ]]
        ask   echo a >& 'b$(make)'
        allow echo a >& b
        ask   a=$(cat b); echo ${c[a]}
        ask   a=$(cat b); echo ${c:a}
        ask   a='$(make)'; echo ${a@P}
        ask   a='b[$(make)]'; echo ${!a}
        ask   test -v 'a[$(make)]'
        ask   [ "${A:--v}" 'a[$(make)]' ]
        ask   printf -v 'a[$(make)]' b
        ask   read 'a[$(make)]'
        ask   declare -i a='b[$(make)]'
        allow a=2; echo $((a * $a + RANDOM + ${B:-0})) ${C:1:2}
        "#,
    );
}

#[test]
fn variables_are_followed_on_every_way_through_a_line() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(npm publish:*)"]}),
        r#"
        deny  a=pub; b=${a}lish; npm $b
        deny  a="npm publish"; $a
        deny  export a=publish; npm "$a"
        deny  for a in test publish; do npm $a; done
        deny  a=publish; (a=test); npm $a
        deny  a=publish; a=test | cat; npm $a
        deny  a=publish; a=test npm $a
        deny  a=; npm $a publish
        deny  a=test; eval a=publish; npm $a
        ask   a=test; make || a=publish; npm $a
        ask   a=test; while make; do npm $a; a=publish; done
        ask   a=test; for b in c; do a=publish; break; a=test; done; npm $a
        ask   a=test; f() { a=publish; }; f; npm $a
        ask   a=test; source b.sh; npm $a
        ask   a=test; sh -c 'npm $a publish'
        ask   a=npm,publish; IFS=,; $a
        ask   readonly a=publish⏎a=test⏎npm $a
        allow a=publish; a=test; npm $a
        "#,
    );
}

#[test]
fn a_change_of_directory_may_fail() {
    check(
        json!({"allow": ["Bash(make:*)", "Edit(/out/**)"]}),
        "
        allow cd out && make > log
        allow cd out || exit 1; make > log
        allow cd out; cat log
        allow cd a/b && cat ../../c && cd ../.. && ls
        allow cd /home/dev/app; make > out/log
        allow (cd a) && make > out/log
        ask   cd out; make > log
        ask   cd out || make > log
        ask   cd a/b; cat ../../c
        ask   cd out | make > log
        ask   timeout 1 cd out && make > log
        ask   cd .. && make
        ask   cd - && make
        ",
    );
}

#[test]
fn what_changes_a_variable_from_afar_makes_it_unknown() {
    check(
        json!({"allow": ["Bash"], "deny": ["Bash(make ship:*)"]}),
        "
        ask   a=test; trap 'read a' ERR; false; make $a
        ask   trap 'declare a=test; make $a' EXIT; readonly a=ship
        ask   trap 'a=ship,b; make $a' EXIT; IFS=,
        ask   shopt -s lastpipe; a=test; echo ship | read a; make $a
        allow shopt -s globstar; a=test; trap 'make clean' EXIT; make $a
        ",
    );
}
