//! Tests of a project's sandbox options, and of `kedalio project secret` and `registry`.

use kedalio_testkit::e2e::{assert_has, fake_host};
use serde_json::{Value, json};

use crate::fixture::{CliFixture, HOSTILE};

const REGISTRY: &str = "https://packages.example/team/";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn with_site() -> CliFixture {
    let cli = CliFixture::new();
    cli.kedalio(&words("project add site")).ok();
    cli
}

/// The project's secrets as a run's host gets them, which is the only way to read a value.
fn given_to_a_run(cli: &CliFixture) -> Value {
    let mut server = cli.spawn(&words("serve --no-host --listen 127.0.0.1:0"));
    server.wait_for("is ready");
    fake_host::secrets_of_a_run(&cli.owner())
}

#[test]
fn each_option_changes_its_own_setting_and_can_be_undone() {
    let cli = CliFixture::new();
    let add = "project add --env A=b=c --env EMPTY= --local-service DB.internal:5432 --memory 8G";
    cli.kedalio(&words(add)).ok();
    let set = "project set --network open --local-service localhost:6379 --processes 500 --disk";
    let odd = format!("ODD=a b,{HOSTILE}\nsecrets");
    let shown = cli.kedalio(&[&words(set)[..], &["1536 MiB", "--env", &odd]].concat()).ok();
    let lines =
        ["network │ open", "files │ closed", "db.internal:5432", "8 GiB", "1536 MiB", "A=b=c"];
    assert_has(&shown, &lines);
    assert_eq!(cli.kedalio(&words("project show")).ok(), shown);
    let expected = json!({
        "is_network_open": true, "are_files_open": false,
        "local_services": [{"host": "db.internal", "port": 5432}, {"host": "localhost", "port": 6379}],
        "variables": {"A": "b=c", "EMPTY": "", "ODD": odd[4..]},
        "limits": {"memory_mib": 8192, "processes": 500, "disk_mib": 1536},
    });
    assert_eq!(cli.json(&words("project show"))["sandbox"], expected);

    let undo = "project set --network closed --files open --unset-env A --unset-env ODD \
                --remove-local-service db.internal:5432 --memory default --disk 0";
    let expected = json!({
        "is_network_open": false, "are_files_open": true,
        "local_services": [{"host": "localhost", "port": 6379}], "variables": {"EMPTY": ""},
        "limits": {"memory_mib": null, "processes": 500, "disk_mib": null},
    });
    assert_eq!(cli.json(&words(undo))["sandbox"], expected);
}

#[test]
fn a_bad_option_names_its_cause_and_changes_nothing() {
    let cli = with_site();
    let before = cli.json(&words("project set --env A=1 --local-service localhost:1"));
    for (options, cause) in [
        ("--env A", "NAME=VALUE"),
        ("--env 1A=b", "no digit first"),
        ("--env PATH=/bin", "PATH belongs to"),
        ("--unset-env B", "there is no variable B"),
        ("--env A=2 --unset-env A", "both set and unset"),
        ("--network on", "open, closed"),
        ("--local-service localhost", "with its port"),
        ("--remove-local-service localhost:2", "there is no local service"),
        ("--memory 8", "with its unit"),
        ("--processes many", "in digits"),
    ] {
        cli.kedalio(&words(&format!("project set --files open {options}"))).fails(cause);
    }
    assert_eq!(cli.json(&words("project show")), before);
}

#[test]
fn secrets_and_registries_are_saved_listed_and_removed_and_only_a_run_gets_their_values() {
    let cli = with_site();
    let saved = [
        cli.piped(&words("project secret set KEY"), "\u{feff} hunter2 one\r\nhunter2 two\r\n"),
        cli.piped(&words("project secret set OLD --project site --json"), "hunter2-old"),
        cli.piped(
            &words("project registry set https://packages.example/team --user me"),
            "hunter2\n",
        ),
        cli.piped(&words("project registry set https://old.example"), "hunter2-old"),
        cli.kedalio(&words("project secret remove OLD")),
        cli.kedalio(&words("project registry remove https://old.example")),
    ];
    let saved = saved.map(|output| output.ok()).concat();
    assert_eq!(cli.kedalio(&words("project secret")).ok(), "KEY\n");
    let registries = cli.json(&words("project registry list"));
    assert_eq!(registries["items"], json!([{"url": REGISTRY, "user": "me"}]));
    let shown = cli.kedalio(&words("project show")).ok();
    assert_has(&shown, &["secrets │ KEY", &format!("{REGISTRY} (as me)")]);
    assert!(!format!("{saved}{shown}{}", cli.json(&words("project show"))).contains("hunter2"));

    let set = words("project secret set KEY");
    cli.kedalio(&set).fails("pipe it in");
    cli.piped(&set, "short").fails("shorter than 8");
    cli.piped(&set, "x".repeat(100_000)).fails("at most 32 KiB");
    cli.piped(&set, b"\xff\xfeh\0u\0n\0t\0e\0r\0").fails("UTF-8");
    cli.kedalio(&words("project secret remove OLD")).fails("site");
    cli.kedalio(&words("project registry set http://packages.example")).fails("https");
    let expected = json!({
        "variables": {"KEY": " hunter2 one\nhunter2 two"},
        "registries": [{"url": REGISTRY, "user": "me", "token": "hunter2"}],
    });
    assert_eq!(given_to_a_run(&cli), expected);
}

#[test]
fn the_prompt_hides_a_value_and_saves_no_part_of_a_paste_that_it_cannot_take_whole() {
    let cli = with_site();
    let long = format!("hunter2{}\n", "x".repeat(5_000));
    for (pasted, status) in [("hunter2 whole\n", 0), ("hunter2 one\nhunter2 two", 1), (&long, 1)] {
        let mut set = cli.spawn_in_terminal(&words("project secret set KEY"));
        set.wait_for("it is not shown");
        set.send(pasted);
        let printed = set.ends_with(status);
        assert!(
            !printed.contains("hunter2") && printed.contains("pipe") == (status == 1),
            "{printed}"
        );
    }
    assert_eq!(given_to_a_run(&cli)["variables"], json!({"KEY": "hunter2 whole"}));
}

#[test]
fn a_value_typed_as_an_argument_is_refused_and_not_repeated() {
    let cli = with_site();
    for line in [
        "project secret set KEY hunter2",
        "project --json secret set KEY=hunter2",
        "project secret set KEY --value=hunter2",
        "project secret hunter2",
        "project registry set https://packages.example hunter2",
        "project registry set https://me:hunter2@packages.example",
        "project registry set https://packages.example --user me:hunter2",
        "project registry remove https://me:hunter2@packages.example",
    ] {
        let error = cli.piped(&words(line), "another-value").fails("error");
        assert!(!error.contains("hunter2"), "{error}");
    }
}
