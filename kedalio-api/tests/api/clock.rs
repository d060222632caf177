use std::time::Duration;

use chrono::TimeDelta;
use kedalio_api::Health;
use kedalio_api::clock::{ClockChange, ClockLog, SteadyClock};
use kedalio_core::Timestamp;

fn day(number: i64) -> Timestamp {
    "2027-01-04T00:00:00Z".parse::<Timestamp>().unwrap() + TimeDelta::days(number)
}

#[test]
fn a_jump_counts_only_once_it_has_lasted_and_a_correction_at_once() {
    let (mut clock, after) = (SteadyClock::new(), Duration::from_secs);
    assert_eq!(clock.read(day(0), after(0)), day(0));
    assert_eq!(clock.read(day(0) + after(60), after(0)), day(0) + after(60));
    assert_eq!(clock.take_jump(), None);
    for wrong in [day(365), day(-365)] {
        assert_eq!(clock.read(wrong, after(3)), day(0) + after(63));
        assert_eq!(clock.read(day(0) + after(63), after(3)), day(0) + after(63));
        assert!(clock.take_jump().is_some() && clock.take_jump().is_none());
    }
    assert_eq!(clock.read(day(2), after(10)), day(0) + after(70));
    assert_eq!(clock.read(day(2), after(130)), day(2));
}

#[test]
fn only_a_time_in_which_no_server_ran_takes_plans_back() {
    let mut log = ClockLog::default();
    for number in [0, 365, 366] {
        assert_eq!(log.observe(day(number)), None);
    }
    assert_eq!(log.clone().observe(day(-3)), Some(ClockChange::Behind(TimeDelta::days(369))));
    assert_eq!(log.finding(day(-3)).health, Health::Problem);
    assert_eq!(log.observe(day(1)), Some(ClockChange::CameBack(TimeDelta::days(365))));
    assert_eq!((log.observe(day(1)), log.finding(day(1)).health), (None, Health::Ok));
}

#[test]
fn a_time_just_after_a_gap_is_not_certain_enough_to_delete_by() {
    let mut log = ClockLog::default();
    log.observe(day(0));
    assert_eq!(log.certain_time(day(365)), day(0));
    for hour in 0..=25 {
        let now = day(365) + TimeDelta::hours(hour);
        log.observe(now);
        assert_eq!(log.certain_time(now), if hour < 24 { day(0) } else { now });
    }
}
