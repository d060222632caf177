//! Fuzzes webhook deliveries: from GitHub, from GitLab, or to an assignment's own webhook.

#![no_main]

use kedalio_api::LabelEvent;
use kedalio_core::assignment::{Assignment, Plan, TriggerEvent, Webhook, When};
use kedalio_core::time::Zone;
use kedalio_core::{Governance, Team, TeamSpec, Timestamp};
use kedalio_fuzz::is_readable;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let github = LabelEvent::from_github(Some("issues"), body);
    let gitlab = LabelEvent::from_gitlab(Some("Issue Hook"), body);
    let for_pulls = [
        LabelEvent::from_github(Some("pull_request"), body),
        LabelEvent::from_gitlab(Some("Merge Request Hook"), body),
    ];
    assert!(for_pulls.into_iter().all(|read| read.ok().flatten().is_none()));

    if serde_json::from_slice::<serde_json::Value>(body).is_ok() {
        let escaped: String = body.iter().map(|byte| format!("%{byte:02X}")).collect();
        let form = format!("payload={escaped}");
        assert_eq!(LabelEvent::from_github(Some("issues"), form.as_bytes()), github);
    }
    for read in [github, gitlab] {
        match read {
            Err(refusal) => is_readable(&refusal.to_string()),
            Ok(None) => {}
            Ok(Some(LabelEvent { issue, .. })) => {
                let event = issue.trigger_event("fix", "1");
                assert_eq!(event.about, format!("issue #{} got the label fix", issue.number));
                check_stays_data(&event);
            }
        }
    }
    let data = Some(String::from_utf8_lossy(body).into_owned());
    check_stays_data(&TriggerEvent { id: "1".into(), about: "it was called".into(), data });
});

/// The event makes one firing, whose team starts and has the text only between the two marks.
fn check_stays_data(event: &TriggerEvent) {
    let (now, when) = (Timestamp::UNIX_EPOCH, When::Webhook { webhook: Webhook { signed: false } });
    let (id, plan) = ("hook".parse().expect("it is a name"), Plan::new("Mend it", "site", when));
    let (mut assignment, _) = Assignment::create(now, id, plan, Zone::utc()).expect("it is sound");
    assignment.fire(now, event).expect("any text fires");
    let firing = assignment.startable().expect("nothing is in its way");

    let (plan, data) = (assignment.plan(), event.truncated_data());
    let (brief, bare) = (plan.brief_for(firing, data.as_deref()), plan.brief_for(firing, None));
    let added = brief.strip_prefix(&bare).expect("the brief comes first");
    if let Some(data) = data {
        let closing = added.lines().last().expect("a mark ends it");
        assert_eq!(added.matches(closing).count(), 1, "the data holds the mark that ends it");
        assert!(added.ends_with(&format!("{}\n{data}\n{closing}", closing.replace('/', ""))));
    }
    let id = "t".parse().expect("it is a name");
    Team::start(now, id, TeamSpec::new(brief), Governance::default()).expect("it starts");
}
