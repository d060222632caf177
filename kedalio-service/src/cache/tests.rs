//! Tests of the team cache with two services on one store, as two servers would be.

use futures_util::future::join_all;
use kedalio_api::notifications::{NotificationKind, NotificationRecord};
use kedalio_api::{Ending, Hold, Spend};
use kedalio_core::{Call, Extension, Restrictions, ToolCall, Usd, Verdict};

use crate::Service;
use crate::store::Store;
use crate::testing::Installation;

#[tokio::test]
async fn only_live_teams_stay_in_memory_whichever_server_ends_them() {
    let setup = Installation::new().await;
    let (one, other, owner) = (&setup.service, setup.another_server().await, &setup.owner);
    let lead = setup.start_team().await;
    other.runs().get(owner, &lead).await.unwrap();
    one.teams().get(owner, &"unknown".parse().unwrap()).await.unwrap_err();
    assert_eq!([one.cache().slots.count(), other.cache().slots.count()], [1, 1]);

    one.runs().finish(owner, &lead, Ending::default()).await.unwrap();
    other.cache().feed.catch_up().await.unwrap();
    assert_eq!([one.cache().slots.count(), other.cache().slots.count()], [0, 0]);
}

#[tokio::test]
async fn holds_that_race_on_two_servers_stop_at_the_cap_and_none_fails() {
    let setup = Installation::new().await;
    let (servers, lead) =
        ([setup.service.clone(), setup.another_server().await], setup.start_team().await);
    let holds = (0..40).map(|number| {
        let hold = Hold { id: number.to_string(), max: Usd::dollars(1) };
        servers[number % 2].runs().hold(&setup.owner, &lead, hold)
    });
    let codes: Vec<_> = join_all(holds).await.into_iter().filter_map(|held| held.err()).collect();
    assert_eq!(Vec::from_iter(codes.iter().map(|error| error.code())), ["cost"; 30]);
    for server in servers {
        assert_eq!(server.runs().get(&setup.owner, &lead).await.unwrap().available, Usd::ZERO);
    }
}

#[tokio::test]
async fn a_new_rule_a_stop_and_a_revoked_token_apply_on_the_other_server_at_once() {
    let setup = Installation::new().await;
    let (one, other, lead) =
        (&setup.service, setup.another_server().await, setup.start_team().await);
    let token = one.auth().create_owner_token(None).await.unwrap();
    let verdict = async || {
        let caller = other.auth().authenticate(token.clone()).await?;
        let call = ToolCall::new("1", Call::bash("ls"));
        other.runs().call(&caller, &lead, call).await.map(|ruling| ruling.verdict)
    };
    assert_eq!(verdict().await.unwrap(), Verdict::Allow);
    let rules = Restrictions::default().with_rules(Verdict::Deny, ["Bash(ls)".to_owned()]);
    one.projects().set_rules(&setup.owner, rules.unwrap()).await.unwrap();
    assert_eq!(verdict().await.unwrap(), Verdict::Deny);
    one.runs().stop(&setup.owner, &lead, Ending::default()).await.unwrap();
    assert_eq!(verdict().await.unwrap_err().code(), "ended");
    one.auth().revoke_token(&token).await.unwrap();
    assert_eq!(verdict().await.unwrap_err().code(), "unauthenticated");
}

#[tokio::test]
async fn a_servers_own_commit_hides_no_earlier_one_of_another() {
    let setup = Installation::new().await;
    let (one, other, owner) = (&setup.service, setup.another_server().await, &setup.owner);
    let (stopped, busy) = (setup.start_team().await, setup.start_team().await);
    other.runs().stop(owner, &stopped, Ending::default()).await.unwrap();
    one.runs().hold(owner, &busy, Hold { id: "1".into(), max: Usd::dollars(1) }).await.unwrap();
    assert!(!one.runs().get(owner, &stopped).await.unwrap().state.is_live());
}

#[tokio::test]
async fn an_end_is_journalled_though_a_resume_arrives_with_it() {
    let setup = Installation::new().await;
    let (Installation { service, owner, .. }, lead) = (&setup, setup.start_team().await);
    let all = Spend { tokens: None, id: "all".into(), cost: Usd::dollars(10), estimate: false };
    let more = Extension { cost: Some(Usd::dollars(1)), deadline: None, key: None };
    let (spent, resumed) =
        (service.runs().spend(owner, &lead, all), service.runs().resume(owner, &lead, more));
    let (spent, resumed) = tokio::join!(biased; spent, resumed);
    assert!(!spent.unwrap().state.is_live() && resumed.unwrap().state.is_live());
    let entries = service.store().entries_about(lead.team()).await.unwrap();
    let is_end =
        |entry: &&NotificationRecord| matches!(entry.kind, NotificationKind::TeamEnded { .. });
    assert_eq!(entries.iter().filter(is_end).count(), 1);
}

#[tokio::test]
async fn a_team_whose_commits_fail_holds_up_no_other_for_long() {
    let setup = Installation::new().await;
    let (broken, sound) = (setup.start_team().await, setup.start_team().await);
    let mut transaction = setup.service.store().begin().await.unwrap();
    let sql = "INSERT INTO firings (assignment, number, team, changed_at, body)
               SELECT 'gone', 1, id, 0, 'not JSON' FROM teams ORDER BY number LIMIT 1";
    transaction.connection().run_script(sql).await.unwrap();
    transaction.commit().await.unwrap();

    let hold = |run| {
        setup.service.runs().hold(&setup.owner, run, Hold { id: "1".into(), max: Usd::dollars(1) })
    };
    setup.service.runs().get(&setup.owner, &broken).await.unwrap();
    hold(&broken).await.unwrap_err();
    let (of_broken, of_sound) = tokio::join!(hold(&broken), hold(&sound));
    assert_eq!([of_broken.is_ok(), of_sound.is_ok()], [false, true]);
}

impl Service {
    pub(crate) fn store(&self) -> &Store {
        &self.cache().store
    }
}
