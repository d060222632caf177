//! Tests of assignments across days of downtime, two servers, and a crash during a start.

use std::time::Duration;

use chrono::TimeDelta;
use kedalio_api::{Ending, PreferencesChange};
use kedalio_core::RunId;
use kedalio_core::assignment::{
    Assignment, AssignmentId, Firing, FiringState, Plan, SkipReason, TriggerEvent, When,
};
use kedalio_core::time::Zone;
use kedalio_testkit::scratch::Scratch;
use tokio_util::sync::CancellationToken;

use crate::clock::now;
use crate::steps::{Attempt, save_assignment};
use crate::testing::Installation;
use crate::{Caller, Service};

struct World {
    service: Service,
    owner: Caller,
    folder: Scratch,
}

impl World {
    async fn new() -> Self {
        let installation = Installation::new().await;
        installation.add_project().await;
        let Installation { service, owner, folder } = installation;
        Self { service, owner, folder }
    }

    /// An assignment that was added so long ago, and that no server has seen since.
    async fn added(&self, name: &str, ago: TimeDelta, when: When) -> AssignmentId {
        let (id, plan) = (name.parse::<AssignmentId>().unwrap(), Plan::new("Work", "site", when));
        let mut transaction = self.service.0.store.begin().await.unwrap();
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
        let mut firings = self.service.0.store.firings(id, None, u32::MAX).await.unwrap();
        firings.reverse();
        firings
    }

    async fn teams(&self) -> usize {
        self.service.teams().list(&self.owner, None, None, 200).await.unwrap().len()
    }

    /// Runs two more servers on the same data, until there are so many teams.
    async fn serve_until(&self, teams: usize) {
        let stop = CancellationToken::new();
        let serve =
            async || Service::open(self.folder.path()).await.unwrap().run(stop.clone()).await;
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
        let mut transaction = self.service.0.store.begin().await.unwrap();
        sqlx::raw_sql(sql).execute(transaction.connection()).await.unwrap();
        transaction.commit().await.unwrap();
    }
}

fn trigger_event(id: &str) -> TriggerEvent {
    TriggerEvent { id: id.into(), about: "it rang".into(), data: Some(format!("body\0 of {id}")) }
}

#[tokio::test]
async fn two_servers_give_each_due_time_of_a_downtime_one_firing() {
    let world = World::new().await;
    let every = When::Cron { cron: "*/10 * * * *".parse().unwrap() };
    let schedule = world.added("schedule", TimeDelta::days(8), every).await;
    for number in 0..10 {
        let once = When::At { at: now() - TimeDelta::minutes(1) };
        world.added(&format!("date-{number}"), TimeDelta::hours(1), once).await;
    }
    world.serve_until(11).await;

    let firings = world.firings(&schedule).await;
    assert!(firings.windows(2).all(|pair| pair[1].due - pair[0].due == TimeDelta::minutes(10)));
    let started = firings.iter().position(|firing| firing.state == FiringState::Started).unwrap();
    assert!(started >= 8 * 24 * 6 - 1, "{started}");
    assert!(
        firings[..started - 1].iter().all(|firing| firing.reason == Some(SkipReason::ServerDown))
    );
    assert_eq!(world.teams().await, 11);
}

#[tokio::test]
async fn a_repeated_event_fires_once_and_queued_ones_start_in_order_with_their_data() {
    let world = World::new().await;
    let id = world.on_event().await;
    let other = Service::open(world.folder.path()).await.unwrap();
    let (first, again) = tokio::join!(
        world.service.triggers().fire(&id, trigger_event("a")),
        other.triggers().fire(&id, trigger_event("a"))
    );
    assert_eq!(first.unwrap(), again.unwrap());
    world.service.triggers().fire(&id, trigger_event("b")).await.unwrap();

    for (index, event) in ["a", "b"].into_iter().enumerate() {
        world.serve_until(index + 1).await;
        let lead = RunId::lead_of(world.firings(&id).await[index].team.as_ref().unwrap());
        let run =
            world.service.runs().finish(&world.owner, &lead, Ending::default()).await.unwrap();
        assert!(run.brief.contains(&format!(">\nbody\0 of {event}\n</outside-data-")));
    }
    assert_eq!((world.firings(&id).await.len(), world.teams().await), (2, 2));
}

#[tokio::test]
async fn a_start_that_fails_halfway_leaves_no_team_and_is_made_again() {
    let world = World::new().await;
    let id = world.on_event().await;
    let firing = world.service.triggers().fire(&id, trigger_event("a")).await.unwrap();
    let assignment = world.service.assignments().wake(&id).await.unwrap().unwrap();

    // The team is written first, and the firing last.
    world.execute("ALTER TABLE firings RENAME COLUMN changed_at TO hidden").await;
    world.service.assignments().try_start(&assignment, &firing).await.unwrap_err();
    assert_eq!((world.teams().await, world.firings(&id).await), (0, vec![firing.clone()]));

    world.execute("ALTER TABLE firings RENAME COLUMN hidden TO changed_at").await;
    world.serve_until(1).await;
    world.service.assignments().try_start(&assignment, &firing).await.unwrap();
    assert_eq!(world.teams().await, 1);
}

#[tokio::test]
async fn a_snapshot_that_does_not_read_is_rebuilt_from_the_events() {
    let world = World::new().await;
    let id = world.on_event().await;
    world.service.assignments().run_now(&world.owner, &id, None).await.unwrap();
    let whole = world.service.0.store.load_assignment(&id).await.unwrap();
    world.execute("UPDATE assignments SET body = '{}'").await;
    assert_eq!(world.service.0.store.load_assignment(&id).await.unwrap(), whole);
}

#[tokio::test]
async fn newer_zone_rules_plan_schedules_anew() {
    let world = World::new().await;
    let utc = PreferencesChange { zone: Some(Zone::utc()), ..PreferencesChange::default() };
    world.service.assignments().save_preferences(utc).await.unwrap();
    let yearly = When::Cron { cron: "@yearly".parse().unwrap() };
    let id = world.added("yearly", TimeDelta::zero(), yearly).await;
    let right = world.service.0.store.load_assignment(&id).await.unwrap();

    // As other rules might have planned it.
    world
        .execute("UPDATE assignments SET body = replace(body, '01-01T00:00', '01-01T01:00')")
        .await;
    world
        .execute(
            "UPDATE settings SET body = replace(body, '\"zone_rules\":\"', '\"zone_rules\":\"old')",
        )
        .await;
    world.service.assignments().save_preferences(PreferencesChange::default()).await.unwrap();
    let planned = world.service.0.store.load_assignment(&id).await.unwrap();
    assert_eq!(planned.poll_timeout(), right.poll_timeout());
}

#[tokio::test]
async fn a_pause_or_a_new_zone_records_a_backlog_in_batches() {
    for is_pause in [true, false] {
        let world = World::new().await;
        let (service, owner) = (&world.service, &world.owner);
        let every = When::Cron { cron: "*/10 * * * *".parse().unwrap() };
        let id = world.added("schedule", TimeDelta::days(7), every).await;
        let fault = "CREATE UNIQUE INDEX fault ON firings (assignment) WHERE number >= 1000";
        world.execute(fault).await;
        let change = PreferencesChange { zone: Some(Zone::utc()), ..PreferencesChange::default() };
        let has_failed = if is_pause {
            service.assignments().pause(owner, &id).await.is_err()
        } else {
            service.assignments().change_preferences(owner, change).await.is_err()
        };
        assert_eq!((has_failed, world.firings(&id).await.len()), (true, 1000));

        world.execute("DROP INDEX fault").await;
        service.assignments().close(owner, &id).await.unwrap();
        assert!(world.firings(&id).await.len() >= 7 * 24 * 6);
    }
}
