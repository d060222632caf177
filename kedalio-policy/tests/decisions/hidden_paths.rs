//! Tests of the paths that rules hide from a sandbox, and show it.

use kedalio_policy::{Chain, Context, HiddenPaths, Reach, Restrictions};
use serde_json::json;

use crate::{chain, check_in, guarded, local};

type Question = fn(&HiddenPaths, &str, &Context) -> Reach;

/// Each line is a reach, and the paths that have it.
#[track_caller]
fn check_reach(paths: &HiddenPaths, question: Question, table: &str) {
    let sent = serde_json::to_string(paths).expect("it is JSON");
    let hidden_paths: HiddenPaths = serde_json::from_str(&sent).expect("it loads back");
    for (expected, paths) in table.lines().filter_map(|line| line.trim().split_once(' ')) {
        for path in paths.split_whitespace() {
            let reach = question(&hidden_paths, path, &guarded());
            assert_eq!(format!("{reach:?}"), expected, "{path}");
        }
    }
}

#[track_caller]
fn check(chain: &Chain, table: &str) {
    check_reach(&chain.hidden_paths(), HiddenPaths::hidden, table);
}

#[track_caller]
fn check_shown(chain: &Chain, table: &str) {
    check_reach(&chain.hidden_paths(), HiddenPaths::shown, table);
}

#[test]
fn a_read_deny_hides_what_it_names_at_any_level_and_in_the_owners_rules() {
    let levels = json!([{ "deny": ["Read(~/Diary/**)"] }, { "deny": ["Grep(//srv/*/{a,b}.key)"] }]);
    let owner = Restrictions::from_value(&json!({ "deny": ["Read(/opt/pay)"] })).unwrap();
    check(
        &chain(levels).restricted_by(owner),
        "Whole /home/dev/Diary /home/dev/diary/may /srv/www/b.key /opt/pay /opt/./pay/
         NamedAncestor / /home /home/dev /srv /srv/www /opt
         Nothing /home/other /home/dev/notes /srv/www/c.key /srv/www/old /usr",
    );
}

#[test]
fn a_double_star_is_told_from_the_names_that_lead_to_it() {
    check(
        &chain(json!({ "deny": ["Read(~/code/**/keys/*.pem)"] })),
        "Whole /home/dev/code/keys/a.pem /home/dev/code/a/b/keys/a.pem
         NamedAncestor /home/dev/code /home/dev/code/a/keys
         WildcardAncestor /home/dev/code/a /home/dev/code/a/keys/old
         Nothing /home/dev/notes",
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
        "Nothing / /home/dev/asked /home/dev/serious /home/dev/frozen /home/dev/.env /etc/a.pem
         Nothing /srv/runs/a/work /srv/runs/a/work/.env",
    );
}

#[test]
fn a_bare_read_deny_hides_all_but_the_worktree() {
    check(&chain(json!({ "deny": ["Read"] })), "Whole / /etc \n Nothing /srv/runs/a/work/src");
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

#[test]
fn a_path_is_shown_where_the_root_names_it_and_every_level_may_read_it() {
    let root = json!({
        "allow": ["Bash", "Read(~/notes/**)", "Read(//data/*.csv)", "Read(docs/**)"],
        "additionalDirectories": ["/opt/sdk", "~/code/lib"],
    });
    let owner = Restrictions::from_value(&json!({ "ask": ["WebSearch"] })).unwrap();
    check_shown(
        &chain(json!([root, { "allow": ["Read"] }])).restricted_by(owner),
        "Whole /home/dev/notes /home/dev/notes/may /data/a.csv /opt/sdk /home/dev/code/lib/src
         NamedAncestor / /home/dev /data /opt /home/dev/code
         Nothing /home/dev/diary /data/a.key /opt/sdk2 /home/dev/code/app /srv/runs/a/work/docs",
    );
    check_shown(
        &chain(json!([root, { "allow": ["Bash", "Read(~/notes/may)", "Read(~/diary)"] }])),
        "Whole /home/dev/notes/may
         NamedAncestor /home/dev/notes
         Nothing /home/dev/notes/june /home/dev/diary /opt/sdk",
    );
    let child = json!({ "allow": ["Read(//**)"], "additionalDirectories": ["/"] });
    check_shown(&chain(json!([{ "allow": ["Bash", "Read"] }, child])), "Nothing / /home/dev");
}

#[test]
fn the_rules_for_all_of_a_folder_can_be_told_from_those_for_a_part() {
    let rules = json!({
        "allow": ["Read(//tmp/**)", "Read(//tmp/logs)"],
        "additionalDirectories": ["/", "/tmp/data"],
        "deny": ["Read(~/*)", "Read", "Read(~/.cargo/git)"],
    });
    let paths = chain(rules).hidden_paths();
    let shown = paths.without_showing_all_of("/tmp", &guarded());
    check_reach(&shown, HiddenPaths::shown, "Whole /tmp/logs /tmp/data \n Nothing /tmp/other");
    let hidden = paths.without_hiding_all_of("/home/dev", &guarded());
    let table = "Whole /home/dev/.cargo/git \n Nothing /home/dev/.cargo/bin";
    check_reach(&hidden, HiddenPaths::hidden, table);
}
