//! Tests of which events the owner is notified of, and of the morning report.

use chrono::{NaiveDate, TimeDelta};
use kedalio_api::notifications::{
    LastReport, Notification, NotificationKind, NotificationRecord, Report, ReportedTeam,
};
use kedalio_core::assignment::{Assignment, Audience, Plan, When};
use kedalio_core::time::Zone;

use kedalio_testkit::team::*;

/// Each notification as its type and whom it reaches.
fn summarize(notifications: &[Notification]) -> Vec<String> {
    let word = |notification: &Notification| match notification {
        Notification::Resolved(dedup_key) => format!("over: {dedup_key}"),
        Notification::Raised { record, is_listed, notifies } => {
            let reach = [("report", true), ("journal", *is_listed), ("phone", *notifies)];
            let (widest, _) = reach.into_iter().rfind(|(_, is_reached)| *is_reached).unwrap();
            format!("{}: {widest}", json!(record.kind)["type"].as_str().unwrap())
        }
    };
    notifications.iter().map(word).collect()
}

fn records(notifications: Vec<Notification>) -> Vec<NotificationRecord> {
    let record = |notification| match notification {
        Notification::Raised { record, .. } => Some(record),
        Notification::Resolved(_) => None,
    };
    notifications.into_iter().filter_map(record).collect()
}

fn notifications_of<T>(world: &mut World, act: impl FnOnce(&mut World) -> T) -> Vec<Notification> {
    let logged = world.log.len();
    act(world);
    Notification::of_team(&world.team, &world.log[logged..], None)
}

#[test]
fn a_request_notifies_when_it_reaches_the_owner_and_never_with_its_command() {
    let spec = json!({"delegation": {"allow": ["Bash"]}, "owner_answer_within": "1h"});
    let (mut world, lead) = World::with(spec);
    let child = world.try_child(&lead, json!({"delegation": {}})).unwrap();
    let call = ToolCall::new("1", Call::bash("TOKEN=hunter2 make upload"));
    let ask = |world: &mut World| world.give(Command::Call { run: child, call }).unwrap();
    assert_eq!(notifications_of(&mut world, ask), []);

    let climbed = notifications_of(&mut world, |world| world.pass("5m"));
    assert_eq!(summarize(&climbed), ["asked: phone"]);
    assert!(!format!("{climbed:?}").contains("hunter2"));
    assert_eq!(records(climbed)[0].kind.path(), "/requests/t-q1");
    let lapsed = notifications_of(&mut world, |world| world.pass("1h"));
    assert_eq!(summarize(&lapsed), ["unanswered: journal", "over: request t-q1"]);
}

#[test]
fn a_spent_budget_and_a_deadline_each_notify_once() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    assert_eq!(notifications_of(&mut world, |world| world.spend(&leaf, "0.50")), []);
    assert_eq!(
        summarize(&notifications_of(&mut world, |world| world.spend(&middle, "4"))),
        ["out_of_budget: phone"]
    );
    let expired = notifications_of(&mut world, |world| world.pass("24h"));
    assert_eq!(summarize(&expired), ["expired: phone", "team_ended: journal"]);
    assert_eq!(notifications_of(&mut world, |world| world.spend(&lead, "1")), []);
}

#[test]
fn a_lost_host_notifies_and_a_usage_limit_does_once_until_it_lifts() {
    let (mut world, lead) = World::new();
    let (child, until) = (world.child(&lead), dawn() + TimeDelta::hours(5));
    let changes = [
        EventKind::HostLost { host: HOST.into() },
        EventKind::UsageLimited { run: lead, until },
        EventKind::UsageLimited { run: child, until },
    ];
    let notifications =
        Notification::of_team(&world.team, &changes.map(|kind| Event { at: dawn(), kind }), None);
    assert_eq!(
        summarize(&notifications),
        ["host_lost: phone", "usage_limited: phone", "usage_limited: phone"]
    );
    let [_, first, second] = &records(notifications)[..] else { panic!("there are three") };
    assert_eq!(first.kind.dedup_key().unwrap(), second.kind.dedup_key().unwrap());
    assert_eq!(first.kind.quiet_until(dawn()), until);
}

fn hourly(tell: &[Audience]) -> Assignment {
    let mut plan = Plan::new("Check production", "shop", When::Cron { cron: parse("0 * * * *") });
    plan.tell = tell.iter().copied().collect();
    Assignment::create(dawn(), parse("hourly"), plan, Zone::utc()).unwrap().0
}

#[test]
fn the_firings_of_a_downtime_are_grouped_and_reported_whatever_their_audience() {
    let cases = [
        (&[Audience::Notification][..], "unstarted: phone"),
        (&[Audience::Journal], "unstarted: journal"),
        (&[], "unstarted: report"),
    ];
    for (tell, reach) in cases {
        let (mut assignment, mut all) = (hourly(tell), Vec::new());
        for hours in [10, 20] {
            let events = assignment.handle_timeout(dawn() + TimeDelta::hours(hours));
            let notifications = Notification::of_firings(
                &assignment,
                events.iter().filter_map(|event| event.firing()),
            );
            assert_eq!(summarize(&notifications), [reach]);
            all.extend(records(notifications));
        }
        let report = Report::new((dawn(), dawn()), &all, Vec::new(), &[]);
        let [missed] = &report.unstarted[..] else { panic!("{report:?}") };
        let hours = [missed.first, missed.last].map(|at| (at - dawn()).num_hours());
        assert_eq!((missed.count, hours), (19, [1, 19]));
    }
}

#[test]
fn a_firing_is_listed_at_its_start_and_notifies_at_its_teams_end() {
    let (mut assignment, due) =
        (hourly(&[Audience::Notification, Audience::Journal]), dawn() + TimeDelta::hours(1));
    assignment.handle_timeout(due);
    let events = assignment.start(due, 1, parse("t")).unwrap();
    let firing = events.iter().find_map(|event| event.firing()).unwrap();
    assert_eq!(summarize(&Notification::of_firings(&assignment, [firing])), ["fired: journal"]);

    let (mut world, lead) = World::new();
    world.finish(&lead);
    let ended = Notification::of_team(&world.team, &world.log, Some((&assignment, firing)));
    assert_eq!(summarize(&ended), ["team_ended: phone"]);
}

#[test]
fn a_report_puts_teams_that_need_the_owner_first_and_counts_no_cost_twice() {
    let team = |outcome, reported| {
        let (mut world, lead) = World::new();
        world.spend(&lead, "3");
        world.end(&lead, outcome).unwrap();
        let kind = NotificationKind::Fired { assignment: parse("hourly"), team: parse("t") };
        ReportedTeam::new(
            world.team.view(),
            &[NotificationRecord { project: None, kind }],
            usd(reported),
        )
    };
    let teams = vec![team(Outcome::Done, "2"), team(Outcome::Failed, "0")];
    let report = Report::new((dawn(), dawn()), &[], teams, &[]);
    let listed = report.teams.iter().map(|team| (team.state, team.needs_owner, team.cost));
    let right = [(RunState::Failed, true, usd("3")), (RunState::Done, false, usd("1"))];
    assert_eq!((listed.collect::<Vec<_>>(), report.cost), (right.into(), usd("4")));
    assert_eq!(report.teams[0].assignment, Some(parse("hourly")));
}

/// The reports of a year in which the server polls every half hour that it is up.
fn reports(at: &str, zone_on: impl Fn(i64) -> Option<Zone>) -> Vec<(NaiveDate, Timestamp)> {
    let (mut last, mut made) = (LastReport { day: None, until: dawn() }, Vec::new());
    for step in 0..365 * 48 {
        let now = dawn() + TimeDelta::minutes(30 * step);
        if let Some(day) = zone_on(step).and_then(|zone| last.due(now, parse(at), &zone)) {
            last = LastReport { day: Some(day), until: now };
            made.push((day, now));
        }
    }
    made
}

#[test]
fn each_day_has_one_report_even_at_a_time_that_clock_changes_skip_and_repeat() {
    let rome: Zone = parse("Europe/Rome");
    let made = reports("02:30", |_| Some(rome.clone()));
    assert_eq!((made.len(), made[0].0), (365, parse("2027-01-05")));
    assert!(made.windows(2).all(|pair| pair[0].0.succ_opt() == Some(pair[1].0)));
    for at in ["2027-03-28T01:00:00Z", "2027-10-31T00:30:00Z"].map(parse::<Timestamp>) {
        assert!(made.contains(&(at.date_naive(), at)), "{at}");
    }
}

#[test]
fn no_change_of_zone_or_downtime_gives_a_day_two_reports_or_leaves_a_long_silence() {
    let zones = ["Pacific/Auckland", "America/Los_Angeles", "Europe/Rome"].map(parse::<Zone>);
    let is_up = |step: i64| step % 1_000 >= 150;
    let made = reports("07:00", |step| is_up(step).then(|| zones[step as usize / 131 % 3].clone()));
    for pair in made.windows(2) {
        let [(day, at), (next_day, next_at)] = [pair[0], pair[1]];
        let [from, to] = [at, next_at].map(|at| (at - dawn()).num_minutes() / 30);
        let up = (from..to).filter(|step| is_up(*step)).count();
        assert!(day < next_day && up <= 2 * 48, "{pair:?}");
    }
    assert!(made.len() > 300, "{}", made.len());
}

#[test]
fn a_fault_notifies_only_once_it_lasts() {
    let (mut world, run) = World::new();
    for (minutes, expected) in [(9, &[][..]), (10, &["outage: phone"])] {
        let (since, cause) = (world.now, DelayCause::Network);
        let delay = Some(Delay { cause, since, until: Some(since + TimeDelta::minutes(minutes)) });
        let report =
            |world: &mut World| world.give(Command::ReportDelay { run: run.clone(), delay });
        assert_eq!(summarize(&notifications_of(&mut world, report)), expected);
    }
}
