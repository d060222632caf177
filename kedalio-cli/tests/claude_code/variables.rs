//! Tests of a project's variables and secrets on both engines: who gets them, and who never does.

use std::path::PathBuf;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, TeamHandle, assert_has, eventually};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

const TOKEN: &str = "tok\"en\\è $(id) Zq81xPv";
const KEY: &str = "-----BEGIN KEY-----\nMIIEvQIBADAN\nBgkqhkiG9w0B\n-----END KEY-----\n";
/// Parts of those that no escaping changes.
const TRACES: [&str; 3] = ["Zq81xPv", "MIIEvQIBADAN", "BgkqhkiG9w0B"];

fn both_engines() -> [EngineFixture; 2] {
    [EngineFixture::new(), EngineFixture::new().with_codex()]
}

fn serve_with(env: &mut EngineFixture, variables: Value) {
    env.project["sandbox"] = json!({ "variables": variables });
    env.serve();
    for (name, value) in [("TOKEN", TOKEN), ("KEY", KEY)] {
        env.post("/projects/app/secrets", json!({ "name": name, "value": value }));
    }
}

#[track_caller]
fn check_no_trace(env: &EngineFixture, team: &TeamHandle) {
    let (run, id) = (team.id(1), team.run(1).team);
    let paths = [format!("/teams/{id}"), format!("/runs/{run}/verdicts"), "/journal".into()];
    let answers = paths.iter().map(|path| env.get::<Value>(path));
    let requests = env.model.requests(LEAD).into_iter().map(|it| it.request);
    let seen: String = answers.chain(requests).map(|json| json.to_string()).collect();
    for trace in TRACES {
        assert!(!seen.contains(trace), "{trace}");
        assert_eq!(env.files_containing(trace), Vec::<PathBuf>::new());
    }
}

#[test]
fn commands_get_the_values_and_the_model_the_server_and_the_disk_get_no_secret() {
    for is_sandboxed in [true, false] {
        for mut env in both_engines() {
            let measure = r#"printf '%s|' "$MODE" "$TOKEN" "$KEY" | od -An -v -tx1 | tr -d ' \n'"#;
            env.project["setup_command"] = format!("{measure} >set-up").into();
            serve_with(&mut env, json!({ "MODE": "a b\n'c'" }));
            if !is_sandboxed {
                env.patch("/hosts/local", json!({ "is_sandboxed": false }));
            }
            let lead = Script::new()
                .bash(&format!("{measure} >command"))
                .bash(r#"echo "<$TOKEN>"; echo "$KEY" | cat -n; node -p 'JSON.stringify([process.env.TOKEN])'"#)
                .bash(r#"MODE=inner bash -c 'echo "mode $MODE"'"#)
                // As if the model had worked a value out.
                .bash("true MIIEvQIBADAN")
                .say(&format!("It is {TOKEN}."));
            env.model.set_script(LEAD, lead);
            let team = env.start(json!({}));

            let lead = team.end_of(1);
            assert_eq!(
                (lead.state, lead.summary.unwrap()),
                (RunState::Done, "It is [secret:TOKEN].".into())
            );
            let values = format!("a b\n'c'|{TOKEN}|{KEY}|");
            let hex: String = values.bytes().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(
                [team.file(1, "set-up"), team.file(1, "command")],
                [Some(hex.clone()), Some(hex)]
            );
            let shown =
                ["<[secret:TOKEN]>", "3\t[secret:KEY]", "[\"[secret:TOKEN]\"]", "mode inner"];
            assert_has(&env.model.latest(LEAD).prompt(), &shown);
            assert_has(
                &env.model.latest(LEAD).prompt(),
                &["KEY, MODE, TOKEN", "secret: KEY, TOKEN"],
            );
            check_no_trace(&env, &team);
        }
    }
}

#[test]
fn a_variable_that_steers_programs_steers_only_commands() {
    for mut env in both_engines() {
        env.commit(&[("preload.js", "require('fs').appendFileSync('preloaded', 'once')")]);
        serve_with(
            &mut env,
            json!({
                "NODE_OPTIONS": "--require ./preload.js", "LD_DEBUG": "help", "ANTHROPIC_API_KEY": "own",
                "CLAUDE_CODE_SHELL_PREFIX": "false", "CODEX_HOME": "/nowhere",
            }),
        );
        let command = r#"echo "$LD_DEBUG $ANTHROPIC_API_KEY <$ANTHROPIC_BASE_URL>" >seen; LD_DEBUG= node -e 0"#;
        env.model.set_script(LEAD, Script::new().bash(command));
        let team = env.start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "seen").unwrap(), "help own <>");
        assert_eq!(team.file(1, "preloaded").unwrap(), "once");
    }
}

#[test]
fn a_failed_set_up_command_shows_no_secret() {
    let mut env = EngineFixture::new();
    env.project["setup_command"] = r#"echo "<$TOKEN>"; echo "$KEY" | tac; false"#.into();
    serve_with(&mut env, json!({}));
    let team = env.start(json!({}));

    assert_has(&team.end_of(1).summary.unwrap(), &["<[secret:TOKEN]>", "[secret:KEY]"]);
    check_no_trace(&env, &team);
}

#[test]
fn a_conversation_whose_files_were_blanked_goes_on_as_it_was() {
    for mut env in both_engines() {
        serve_with(&mut env, json!({}));
        let gate = CancellationToken::new();
        let lead = Script::new().bash(r#"echo "<$TOKEN>"; echo one >>log"#).pause(&gate);
        env.model.set_script(LEAD, lead.bash(r#"echo "<$TOKEN>"; echo two >>log"#));
        let team = env.start(json!({}));
        eventually("the lead is halfway", || env.model.requests(LEAD).len() == 2);

        env.shut_down_server();
        assert_eq!(env.files_containing(TRACES[0]), Vec::<PathBuf>::new());
        gate.cancel();
        env.serve();
        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "log").unwrap(), "one\ntwo");
        assert_eq!(env.model.latest(LEAD).prompt().matches("<[secret:TOKEN]>").count(), 2);
        check_no_trace(&env, &team);
    }
}

#[test]
fn a_run_whose_secrets_cannot_be_opened_fails_before_its_engine_starts() {
    let mut env = EngineFixture::new();
    serve_with(&mut env, json!({}));
    env.shut_down_server();
    std::fs::remove_dir_all(env.data.join("vault")).unwrap();
    let lead = env.serve().start(json!({})).end_of(1);

    assert_eq!(lead.state, RunState::Failed);
    assert_has(&lead.summary.unwrap(), &["KEY"]);
    assert!(env.model.requests(LEAD).is_empty());
}
