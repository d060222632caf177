//! Tests of rules for tools other than the shell.

use serde_json::json;

use crate::check;

#[test]
fn domains_compare_only_the_host() {
    check(
        json!({
            "allow": ["WebFetch(domain:*.a.test)", "WebFetch(domain:cdn-*.test)", "WebFetch(domain:bücher.test)"],
            "deny": ["WebFetch(domain:https://Bad.a.test:8443/x)", "WebFetch(127.0.0.1)"],
        }),
        r"
        allow @WebFetch https://b.c.A.test.:8080/d
        allow @WebFetch https://cdn-1.test
        allow @WebFetch https://xn--bcher-kva.test
        ask   @WebFetch https://a.test
        ask   @WebFetch https://cdn-1.b.test
        ask   @WebFetch https://b.a.test@c.test
        ask   @WebFetch https://c.test\.b.a.test
        ask   @WebFetch b.a.test
        deny  @WebFetch http://bad.a.test
        deny  @WebFetch http://0x7f.1/
        ",
    );
}

#[test]
fn mcp_rules_name_a_server_or_its_tools() {
    check(
        json!({"allow": ["mcp__db", "mcp__ci__get_*", "mcp__*"], "deny": ["mcp__*__drop*", "mcp__db__run(env:live)"]}),
        r#"
        allow @mcp__db__run {"env": "test"}
        allow @mcp__ci__get_log
        ask   @mcp__ci__retry
        ask   @mcp__db2__run
        deny  @mcp__db__drop_table
        deny  @mcp__db__run {"env": "live"}
        "#,
    );
    check(json!({"deny": ["mcp__fs__rm(path:a)"]}), r#"deny @mcp__fs__rm {"path": "a"}"#);
    check(json!({"allow": ["Mcp__db__a"], "deny": ["Mcp__db"]}), "deny @Mcp__db__a");
}

#[test]
fn agents_and_skills_are_restricted_by_name() {
    check(
        json!({"allow": ["Skill"], "ask": ["Task(PLAN*)", "Skill(ship:*)"], "deny": ["Agent(model:opus)", "CronCreate"]}),
        r#"
        allow @Agent
        allow @Skill {"skill": "lint"}
        ask   @Agent {"subagent_type": "planner"}
        ask   @Skill {"skill": "/Ship", "args": "now"}
        deny  @Task {"model": "opus"}
        deny  @CronCreate
        "#,
    );
}

#[test]
fn the_baseline_has_the_team_tools_and_can_be_removed() {
    check(
        json!({}),
        "allow @mcp__kedalio__start\nallow @TaskStop\nask @mcp__kedalio2__start\nask @Skill",
    );
    check(json!({"baseline": false}), "ask @mcp__kedalio__start\nask @Read a\nask ls");
    check(json!({"deny": ["mcp__kedalio__fund"]}), "deny @mcp__kedalio__fund");
}

#[test]
fn a_codex_patch_is_an_edit_of_every_path_that_it_names() {
    check(
        json!({"allow": ["Edit(/src/**)"], "deny": ["Read(.env)"]}),
        r#"
        allow @apply_patch {"command": "*** Begin Patch\n*** Add File: src/a\n+*** Add File: .env\n*** End Patch"}
        ask   @apply_patch {"command": "*** Update File: src/a\n*** Move to: b"}
        ask   @apply_patch {"command": "no patch"}
        deny  @apply_patch {"input": "*** Add File: src/a\r\n  *** Delete File: .env \r\n"}
        allow @view_image a.png
        ask   @view_image /a.png
        "#,
    );
}

#[test]
fn monitor_is_a_second_shell() {
    check(
        json!({"allow": ["Monitor", "Bash(make:*)"], "deny": ["Bash(halt:*)"]}),
        r#"
        allow @Monitor {"command": "make watch"}
        ask   @Monitor {"command": "ninja"}
        deny  @Monitor {"command": "halt"}
        "#,
    );
    check(json!({"deny": ["Bash"]}), r#"deny @Monitor {"command": "ls"}"#);
}

#[test]
fn a_search_reads_where_its_pattern_leads() {
    check(
        json!({"deny": ["Read(*.pem)"]}),
        r#"
        allow @Glob {"pattern": "src/**/*.{rs,md}"}
        ask   @Glob {"pattern": "../*"}
        ask   @Glob {"pattern": "{src,/etc}/*"}
        ask   @Glob {"pattern": "*/../../*"}
        ask   @Grep {"pattern": "a", "glob": "*.pem"}
        "#,
    );
}

#[test]
fn a_rule_on_the_shell_restricts_no_tool_of_another_kind() {
    check(json!({"deny": ["Bash"]}), "deny ls\nallow @Read a");
}

#[test]
fn a_fetch_with_no_host_is_asked_about_even_when_every_fetch_is_allowed() {
    check(
        json!({"allow": ["WebFetch"]}),
        "allow @WebFetch https://example.test\nask @WebFetch file:///srv/notes",
    );
}
