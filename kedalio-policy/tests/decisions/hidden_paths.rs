//! Tests of the paths that `Read` denies hide from a sandbox.

use kedalio_policy::{Chain, Context, HiddenPaths, Restrictions, Visibility};
use serde_json::json;

use crate::{chain, check_in, guarded, local};

/// Each line is a visibility, and the paths that have it.
#[track_caller]
fn check(chain: &Chain, table: &str) {
    let sent = serde_json::to_string(&chain.hidden_paths()).expect("it is JSON");
    let hidden_paths: HiddenPaths = serde_json::from_str(&sent).expect("it loads back");
    for (expected, paths) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        for path in paths.split_whitespace() {
            let visibility: Visibility = hidden_paths.visibility(path, &guarded());
            assert_eq!(format!("{visibility:?}"), expected, "{path}");
        }
    }
}

#[test]
fn a_read_deny_hides_what_it_names_at_any_level_and_in_the_owners_rules() {
    let levels = json!([{ "deny": ["Read(~/Diary/**)"] }, { "deny": ["Grep(//srv/*/{a,b}.key)"] }]);
    let owner = Restrictions::from_value(&json!({ "deny": ["Read(/opt/pay)"] })).unwrap();
    check(
        &chain(levels).restricted_by(owner),
        "Hidden /home/dev/Diary /home/dev/diary/may /srv/www/b.key /opt/pay /opt/./pay/
         NamedAncestor / /home /home/dev /srv /srv/www /opt
         Visible /home/other /home/dev/notes /srv/www/c.key /srv/www/old /usr",
    );
}

#[test]
fn a_double_star_is_told_from_the_names_that_lead_to_it() {
    check(
        &chain(json!({ "deny": ["Read(~/code/**/keys/*.pem)"] })),
        "Hidden /home/dev/code/keys/a.pem /home/dev/code/a/b/keys/a.pem
         NamedAncestor /home/dev/code /home/dev/code/a/keys
         WildcardAncestor /home/dev/code/a /home/dev/code/a/keys/old
         Visible /home/dev/notes",
    );
}

#[test]
fn nothing_is_hidden_in_the_worktree_or_by_a_rule_that_does_not_deny_the_read() {
    let rules = json!({
        "ask": ["Read(~/asked)"],
        "serious": ["Read(~/serious)"],
        "deny": ["Edit(~/frozen)", "Read(.env)", "Read(**/*.pem)"],
    });
    check(
        &chain(rules),
        "Visible / /home/dev/asked /home/dev/serious /home/dev/frozen /home/dev/.env /etc/a.pem
         Visible /srv/runs/a/work /srv/runs/a/work/.env",
    );
}

#[test]
fn a_bare_read_deny_hides_all_but_the_worktree() {
    check(&chain(json!({ "deny": ["Read"] })), "Hidden / /etc \n Visible /srv/runs/a/work/src");
}

#[test]
fn a_rule_for_the_folder_in_which_a_host_keeps_its_runs_spares_the_runs_own_tree() {
    let runs = "/home/dev/.local/share/kedalio/host/runs";
    let worktree = format!("{runs}/a/work");
    let context = Context { runs_root: Some(runs.into()), worktree, ..guarded() };
    for wide in ["~/**", "~", "~/*", "~/.local/**", "//home/**", "~/.local/**/*", "~/**/.*"] {
        let deny = [format!("Read({wide})"), format!("Edit({wide})"), "Read(~/**/*.pem)".into()];
        check_in(
            &context,
            json!({ "allow": ["Bash", "Edit(/**)"], "deny": deny }),
            "allow @Read src/main.rs
             allow @Edit src/main.rs
             allow @Grep src
             allow cat src/*.rs README.md >notes.txt
             allow cargo test --manifest-path app/Cargo.toml
             deny @Read keys/site.pem
             deny @Read ~/.local/notes
             deny cat ~/.local/notes",
        );
    }
    check_in(&context, json!({ "deny": ["Read(~/**/.*)"] }), "deny @Read .env");
    check_in(&context, json!({ "deny": ["Read(//**)"] }), "deny @Read src/main.rs");
    check_in(&local(), json!({ "deny": ["Read(~/**)"] }), "deny @Read src/main.rs");
}
