//! Tests of assignments across days of downtime, two servers, and a crash during a start.

use std::time::Duration;

use chrono::TimeDelta;
use kedalio_api::{Ending, PreferencesChange};
use kedalio_core::RunId;
use kedalio_core::assignment::{
    Assignment, AssignmentId, Firing, FiringState, Plan, SkipReason, TriggerEvent, When,
};
use kedalio_core::time::Zone;
use tokio_util::sync::CancellationToken;

use crate::clock::now;
use crate::steps::{Attempt, save_assignment};
use crate::testing::Installation;

impl Installation {
    async fn with_project() -> Self {
        let installation = Self::new().await;
        installation.add_project().await;
        installation
    }

    /// An assignment that was added so long ago, and that no server has seen since.
    async fn added(&self, name: &str, ago: TimeDelta, when: When) -> AssignmentId {
        let (id, plan) = (name.parse::<AssignmentId>().unwrap(), Plan::new("Work", "site", when));
        let mut transaction = self.service.store().begin().await.unwrap();
        let (assignment, events) =
            Assignment::create(transaction.now - ago, id.clone(), plan, Zone::utc()).unwrap();
        transaction.add_assignment(&assignment, None).await.unwrap();
        save_assignment(&mut transaction, &assignment, &events, Attempt::Now).await.unwrap();
        transaction.commit().await.unwrap();
        id
    }

    async fn on_event(&self) -> AssignmentId {
        self.added("events", TimeDelta::zero(), When::Label { label: "fix".into() }).await
    }

    async fn firings(&self, id: &AssignmentId) -> Vec<Firing> {
        let mut firings = self.service.store().firings(id, None, u32::MAX).await.unwrap();
        firings.reverse();
        firings
    }

    async fn teams(&self) -> usize {
        self.service.teams().list(&self.owner, None, None, 200).await.unwrap().len()
    }

    /// Runs two more servers on the same data, until there are so many teams.
    async fn serve_until(&self, teams: usize) {
        let stop = CancellationToken::new();
        let serve = async || self.another_server().await.run(stop.clone()).await;
        let watch = async {
            while self.teams().await < teams {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            stop.cancel();
        };
        let all = async { tokio::join!(serve(), serve(), watch) };
        tokio::time::timeout(Duration::from_secs(120), all).await.unwrap();
    }

    async fn execute(&self, sql: &'static str) {
        let mut transaction = self.service.store().begin().await.unwrap();
        transaction.connection().run_script(sql).await.unwrap();
        transaction.commit().await.unwrap();
    }
}

fn trigger_event(id: &str) -> TriggerEvent {
    TriggerEvent { id: id.into(), about: "it rang".into(), data: Some(format!("body\0 of {id}")) }
}

#[tokio::test]
async fn two_servers_give_each_due_time_of_a_downtime_one_firing() {
    let setup = Installation::with_project().await;
    let every = When::Cron { cron: "*/10 * * * *".parse().unwrap() };
    let schedule = setup.added("schedule", TimeDelta::days(8), every).await;
    for number in 0..10 {
        let once = When::At { at: now() - TimeDelta::minutes(1) };
        setup.added(&format!("date-{number}"), TimeDelta::hours(1), once).await;
    }
    setup.serve_until(11).await;

    let firings = setup.firings(&schedule).await;
    assert!(firings.windows(2).all(|pair| pair[1].due - pair[0].due == TimeDelta::minutes(10)));
    let started = firings.iter().position(|firing| firing.state == FiringState::Started).unwrap();
    assert!(started >= 8 * 24 * 6 - 1, "{started}");
    assert!(
        firings[..started - 1].iter().all(|firing| firing.reason == Some(SkipReason::ServerDown))
    );
    assert_eq!(setup.teams().await, 11);
}

#[tokio::test]
async fn a_repeated_event_fires_once_and_queued_ones_start_in_order_with_their_data() {
    let setup = Installation::with_project().await;
    let id = setup.on_event().await;
    let other = setup.another_server().await;
    let (first, again) = tokio::join!(
        setup.service.triggers().fire(&id, trigger_event("a")),
        other.triggers().fire(&id, trigger_event("a"))
    );
    assert_eq!(first.unwrap(), again.unwrap());
    setup.service.triggers().fire(&id, trigger_event("b")).await.unwrap();

    for (index, event) in ["a", "b"].into_iter().enumerate() {
        setup.serve_until(index + 1).await;
        let lead = RunId::lead_of(setup.firings(&id).await[index].team.as_ref().unwrap());
        let run =
            setup.service.runs().finish(&setup.owner, &lead, Ending::default()).await.unwrap();
        assert!(run.brief.contains(&format!(">\nbody\0 of {event}\n</outside-data-")));
    }
    assert_eq!((setup.firings(&id).await.len(), setup.teams().await), (2, 2));
}

#[tokio::test]
async fn a_start_that_fails_halfway_leaves_no_team_and_is_made_again() {
    let setup = Installation::with_project().await;
    let id = setup.on_event().await;
    let firing = setup.service.triggers().fire(&id, trigger_event("a")).await.unwrap();
    let assignment = setup.service.assignments().wake(&id).await.unwrap().unwrap();

    // The team is written first, and the firing last.
    setup.execute("ALTER TABLE firings RENAME COLUMN changed_at TO hidden").await;
    setup.service.assignments().try_start(&assignment, &firing).await.unwrap_err();
    assert_eq!((setup.teams().await, setup.firings(&id).await), (0, vec![firing.clone()]));

    setup.execute("ALTER TABLE firings RENAME COLUMN hidden TO changed_at").await;
    setup.serve_until(1).await;
    setup.service.assignments().try_start(&assignment, &firing).await.unwrap();
    assert_eq!(setup.teams().await, 1);
}

#[tokio::test]
async fn a_snapshot_that_does_not_read_is_rebuilt_from_the_events() {
    let setup = Installation::with_project().await;
    let id = setup.on_event().await;
    setup.service.assignments().run_now(&setup.owner, &id, None).await.unwrap();
    let whole = setup.service.store().load_assignment(&id).await.unwrap();
    setup.execute("UPDATE assignments SET body = '{}'").await;
    assert_eq!(setup.service.store().load_assignment(&id).await.unwrap(), whole);
}

#[tokio::test]
async fn newer_zone_rules_plan_schedules_anew() {
    let setup = Installation::with_project().await;
    let utc = PreferencesChange { zone: Some(Zone::utc()), ..PreferencesChange::default() };
    setup.service.assignments().save_preferences(utc).await.unwrap();
    let yearly = When::Cron { cron: "@yearly".parse().unwrap() };
    let id = setup.added("yearly", TimeDelta::zero(), yearly).await;
    let right = setup.service.store().load_assignment(&id).await.unwrap();

    // As other rules might have planned it.
    let later = "UPDATE assignments SET body = replace(body, '01-01T00:00', '01-01T01:00')";
    setup.execute(later).await;
    let older =
        r#"UPDATE settings SET body = replace(body, '"zone_rules":"', '"zone_rules":"old')"#;
    setup.execute(older).await;
    setup.service.assignments().save_preferences(PreferencesChange::default()).await.unwrap();
    let planned = setup.service.store().load_assignment(&id).await.unwrap();
    assert_eq!(planned.poll_timeout(), right.poll_timeout());
}

#[tokio::test]
async fn a_pause_or_a_new_zone_records_a_backlog_in_batches() {
    for is_pause in [true, false] {
        let setup = Installation::with_project().await;
        let (service, owner) = (&setup.service, &setup.owner);
        let every = When::Cron { cron: "*/10 * * * *".parse().unwrap() };
        let id = setup.added("schedule", TimeDelta::days(7), every).await;
        let fault = "CREATE UNIQUE INDEX fault ON firings (assignment) WHERE number >= 1000";
        setup.execute(fault).await;
        let change = PreferencesChange { zone: Some(Zone::utc()), ..PreferencesChange::default() };
        let has_failed = if is_pause {
            service.assignments().pause(owner, &id).await.is_err()
        } else {
            service.assignments().change_preferences(owner, change).await.is_err()
        };
        assert_eq!((has_failed, setup.firings(&id).await.len()), (true, 1000));

        setup.execute("DROP INDEX fault").await;
        service.assignments().close(owner, &id).await.unwrap();
        assert!(setup.firings(&id).await.len() >= 7 * 24 * 6);
    }
}
