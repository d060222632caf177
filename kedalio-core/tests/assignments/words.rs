//! Tests of schedules in English and Italian words.

use kedalio_core::time::{Language, Schedule, looks_like_date, parse_date};
use kedalio_testkit::time::{at, zone};
use proptest::prelude::*;

use crate::harness::seeded;
use crate::schedules::{CHANGES, field};

/// Each line is an expected result, and the texts that have it. All that miss it are reported.
#[track_caller]
fn check(cases: &str, holds: impl Fn(&str, &Result<String, String>) -> bool) {
    let mut wrong = Vec::new();
    for line in cases.trim().lines() {
        let mut parts = line.split('|').map(str::trim);
        let expected = parts.next().unwrap();
        for text in parts.flat_map(|text| [text.to_owned(), text.to_uppercase()]) {
            let read = text.parse::<Schedule>().map(|schedule| schedule.to_string());
            let read = read.map_err(|refusal| refusal.to_string());
            if !holds(expected, &read) {
                wrong.push(format!("{text}: {read:?}, and not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn words_become_the_cron_that_says_the_same() {
    let cases = "
        0 8 * * 1-5 | every weekday at 8 | Weekdays, 8 a.m. | at 8 o'clock on working days
        0 8 * * 1-5 | Monday through Friday at 08:00:00 | every day except weekends at 8
        0 8 * * 1-5 | dal lunedì al venerdì alle 8 | nei giorni feriali alle ore 8 | lun-ven ore 8
        0 8 * * 1-5 | da lunedì a venerdì alle otto | tutti i giorni alle 8 tranne sabato e domenica
        0 9 * * 1-5 | Mon-Fri 9:00 | mon–fri @ 9 | weekdays | Mon - Fri - 9am | “Weekdays: 9.00!”
        30 9 * * 1 | ogni lunedì alle 9:30 | ogni lunedi alle 9.30 | ogni lunedi' alle 9 e mezza
        30 9 * * 1 | il lunedi\u{300} alle 9 e 30 | tutti i lunedì alle 9,30 | Mondays at half past 9
        0 9 * * 1 | weekly | once a week | every week on Monday | ogni settimana | lunedì mattina
        0 9 * * 1,3,5 | Mon/Wed/Fri | mon wed fri | on Mondays, Wednesdays, and Fridays
        0 9 * * 2,4 | Tues & Thurs | mar e gio | il martedì e il giovedì | di martedì e di giovedì
        0 9 * * 0,1,5,6 | Fri-Mon
        0 8 * * 1,5 | Monday at 8 and Friday at 8
        0 12 * * 0,6 | weekends at noon | nel fine settimana a mezzogiorno | Sat & Sun 12pm
        0 18 * * * | daily at 6pm | every evening at 6 | ogni giorno alle 6 di sera | at 18
        0 0 * * * | tutti i giorni a mezzanotte | everyday at 12am | every night at 12
        0 2 * * * | nightly at 2 | ogni notte alle 2 | at 2 in the morning every day
        0 1 * * * | ogni giorno all'una
        0 9 * * * | every day | daily | every morning | una volta al giorno | every 24 hours
        0 9 * * * | every day of the week | every day of the year | once daily
        0 23 * * * | nightly | tutte le notti
        0 8,20 * * * | at 8 and 20 | 8am and 8pm daily | alle 8 e alle 20
        0 8,12,18 * * * | alle 8, 12 e 18 | at 8, noon and 6pm
        0,30 8,9 * * * | at 8, 8:30, 9 and 9:30
        * * * * * | every minute | ogni minuto
        */15 * * * * | every 15 minutes | every 15m | ogni quarto d’ora | every fifteen mins
        */30 * * * * | every half hour | ogni mezz'ora | at :00 and :30
        0 * * * * | hourly | every 60 minutes | every hour on the hour | once an hour | ogni ora
        30 * * * * | every hour at :30 | at 30 minutes past the hour | ogni ora al minuto 30
        0 */2 * * * | ogni due ore | every other hour | every 2h | every 120 minutes
        15 */6 * * * | every 6 hours at quarter past
        0 9-17 * * 1-5 | hourly from 9am to 5pm on weekdays | every hour 9-17 Mon-Fri
        0 9-17 * * 1-5 | ogni ora tra le 9 e le 17 nei giorni feriali
        0 9-17/2 * * * | every 2 hours between 9 and 17 | ogni 2 ore dalle 9 alle 17
        0 9-17 * 1 * | every hour from 9 to 17 in January | every hour in January from 9 to 17
        0 0-6,22,23 * * * | every hour from 22 to 6 | hourly from 10pm to 6am
        */15 9-16 * * * | every 15 minutes from 9 to 16:45 | every 15 minutes from 9:00 to 16:59
        0 9 1 * * | the first of the month | il primo del mese | monthly | il 1° di ogni mese
        0 9 1 * * | first day of every month | every 1st | a inizio mese | at the start of each month
        0 7 1,15 * * | on the 1st and 15th at 7 | il 1 e il 15 del mese alle 7 | 1, 15 of the month 7am
        0 9 15 * * | ogni 15 del mese | every month on the 15th | ogni mese il 15
        0 9 1-5 * * | dal 1 al 5 di ogni mese | from the 1st to the 5th
        0 9 */31,1-7 * 1 | the first Monday of the month | ogni primo lunedì del mese
        0 9 8-14 * */7 | every second Sunday of the month | la seconda domenica del mese
        0 9 */31,1-7,15-21 * 5 | first and third Friday of each month
        0 9 13 * 5 | on the 13th and every Friday
        0 9 1 1,4,7,10 * | quarterly | every 3 months | il primo giorno di ogni trimestre
        0 9 1 1 * | yearly | every January | ogni anno | the first day of the year
        0 9 25 12 * | every year on December 25 | ogni 25 dicembre | Dec 25th | 25 dec
        0 9 1 3 * | every 1 Mar | Mar 1 | il primo marzo
        0 9 1 1,7 * | 1 January and 1 July | Jan 1 and Jul 1
        0 9 * 1-3 1 | Mondays Jan-Mar | ogni lunedì da gennaio a marzo
        0 9 * 1-7,9-12 1-6 | every day except Sundays and August";
    check(cases, |cron, read| read.as_deref() == Ok(cron));
}

#[test]
fn what_cron_cannot_say_or_is_ambiguous_is_refused_with_its_cause() {
    let cases = "
        cannot count days, weeks | every other week | every 2 days | biweekly | ogni due settimane
        cannot count days, weeks | every other Monday | every second Sunday | every 5 months
        cannot count days, weeks | a giorni alterni | every 48 hours | every 0 days
        from the end of a month | the last day of the month | l'ultimo venerdì del mese | a fine mese
        cannot keep that interval | every 90 minutes | every 7 minutes | ogni 5 ore | every 0 minutes
        cannot keep that interval | every 45 minutes from 9 to 17 | every 4000000000 minutes
        no seconds | every 30 seconds | every second
        same minutes in each of its hours; write | at 8:00 and 9:30
        end it at 16:45 or at 17:45 | every 15 minutes from 9 to 17
        add an assignment for each | Monday at 8 and Friday at 9 | 1 January and 15 June
        add an assignment for each | every Monday and 1 January | every 3 months in February
        add an assignment for each | every hour on weekends and every 15 minutes on weekdays
        add an assignment for each | every day except Sundays in August
        add an assignment for each | at 8 and every evening | Monday morning and Friday at 5pm
        add an assignment for each | the first Monday and every Friday
        where it stands | at the start of every hour | ogni anno il 15.08 | on 1/15
        20 could be | on the twenty first
        only in the first week | the second Tuesday of the month | the first weekday of the month
        only in the first week | on the 13th if it's a Friday
        either day or both | Friday the 13th
        which day | monthly on Monday | weekly on the 1st | weekends except Sat and Sun
        how many times | twice a day | tre volte al giorno
        how often | from 9 to 17 | at fixed times
        both an interval and a time | every hour at 9 | every 15 minutes at night
        05:00 or 17:00 | every hour from 9 to 5
        06:00 or 18:00 | at 6 and 8 pm
        8:20 for one, or 8:00 and 20:00 | ogni giorno alle 8 e 20
        that day or the next | Monday night at 2 | every hour from 22 to 6 on weekdays
        15 could be an hour, a day | monthly 15 | every 15 | at 8 15
        one date | tomorrow at 9 | next Monday | 4 January 2028 | every day until 2027-03-01
        from 00:00 to 23:59 | daily at 25 | daily at 9:60 | every morning at 20 | at 13am
        write 1 to 31 | on the 32nd | from the 20th to the 5th
        none of its months has a day 30 | every 30 February
        can follow the clock | at 9:30, following the clock
        the word \"mondya\" is not known | every mondya at 8
        the word \"utc\" is not known | daily at 8 UTC
        \"every\" is not understood where it stands | every
        \"from\" is not understood where it stands | every hour from 9
        it has 4 fields | 0 8 1 jan | 0 8 * mon
        its day of the week | 0 8 1 1 lun | 0 8 * * weekdays";
    check(cases, |cause, read| read.as_ref().is_err_and(|message| message.contains(cause)));
    let long = "every day ".repeat(200).parse::<Schedule>().unwrap_err();
    assert!(long.to_string().contains("past the limit"));
}

#[test]
fn the_manual_gives_each_example_its_cron() {
    let rows = include_str!("../../../docs/schedules.md").lines();
    let rows = rows.skip_while(|row| !row.ends_with("Stored as |")).skip(2);
    let cases = rows.take_while(|row| !row.is_empty()).map(|row| {
        let mut examples: Vec<_> = row.split('`').skip(1).step_by(2).collect();
        examples.rotate_right(1);
        examples.join("|") + "\n"
    });
    let cases: String = cases.collect();
    assert!(cases.lines().count() > 10);
    check(&cases, |cron, read| read.as_deref() == Ok(cron));
}

#[test]
fn words_are_stored_as_cron() {
    let schedule: Schedule = serde_json::from_str("\"ogni lunedì alle 9:30\"").unwrap();
    assert_eq!(serde_json::to_string(&schedule).unwrap(), "\"30 9 * * 1\"");
    assert_eq!(Ok(schedule), "30 9 * * 1".parse());
}

#[test]
fn the_longest_description_is_short_enough_to_read() {
    let pairs = |max: u32| {
        let values = (1..=max).filter(|value| value % 3 != 0).map(|value| value.to_string());
        values.collect::<Vec<_>>().join(",")
    };
    let cron = format!("{} 0-23/2 {} 1-4,6-12 0-5", pairs(59), pairs(31));
    let schedule: Schedule = cron.parse().unwrap();
    for language in [Language::En, Language::It] {
        let words = schedule.describe(language);
        assert_eq!(words.parse::<Schedule>().unwrap().describe(language), words);
    }
}

/// Any field, but often a plain one, so that each shape of description comes up.
fn often_plain(min: u32, max: u32) -> impl Strategy<Value = String> {
    let value = (min..=max).prop_map(|value| value.to_string());
    let odd = (min..=max).prop_map(|value| format!("*/99,{value}"));
    prop_oneof![2 => Just("*".to_owned()), 2 => value, 1 => odd, 4 => field(min, max)]
}

/// Its times around both of Rome's clock changes, and on its next days.
fn firings(schedule: &Schedule) -> Vec<kedalio_core::Timestamp> {
    let mut times = Vec::new();
    for (name, change) in &CHANGES[..2] {
        let zone = zone(name);
        for minutes in [-61, -31, -1, 0, 29, 59, 600] {
            let after = at(change) + chrono::TimeDelta::minutes(minutes);
            times.extend(schedule.times_after(&zone, after).take(2));
        }
    }
    let next_day = |last: &_| schedule.next_after(&chrono::Utc, *last + chrono::Days::new(1));
    times.extend(std::iter::successors(Some(at("2027-01-01T00:00")), next_day).take(30));
    times
}

const WORDS: &str = "every at from to and , - the of in 0 1 2 9 15 30 4294967295 1st 9:30 :30 pm \
    night minutes hours day week month Monday weekdays mar June except if past between alle e \
    tomorrow 2027 2027-03-28 é";

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_description_reads_back_with_the_same_firings(
        minute in often_plain(0, 59),
        // Clocks change at 02:00.
        hour in prop_oneof![often_plain(0, 23), field(0, 4)],
        day in prop_oneof![
            4 => often_plain(1, 31),
            1 => prop::sample::select(&["1-7", "*/31,1-7", "8-14", "22-28"][..]).prop_map(String::from),
        ],
        month in often_plain(1, 12),
        weekday in often_plain(0, 7),
        is_daily in prop::bool::weighted(0.3),
    ) {
        let dates = if is_daily { "* * *".to_owned() } else { format!("{day} {month} {weekday}") };
        let schedule = format!("{minute} {hour} {dates}").parse::<Schedule>();
        prop_assume!(schedule.is_ok());
        let schedule = schedule.unwrap();
        let [english, italian] = [Language::En, Language::It].map(|language| {
            let words = schedule.describe(language);
            assert!(!looks_like_date(&words), "{words}");
            let read: Schedule = words.parse().unwrap_or_else(|error| panic!("{words}: {error}"));
            assert_eq!(read.describe(language), words);
            read
        });
        prop_assert_eq!(&english, &italian);
        prop_assert_eq!(firings(&english), firings(&schedule), "{} as {}", schedule, english);
    }

    #[test]
    fn any_words_are_refused_or_give_what_is_stored_and_read_again(
        words in prop::collection::vec(prop::sample::select(Vec::from_iter(WORDS.split(' '))), 1..7),
    ) {
        let (text, now) = (words.join(" "), at("2027-01-04T12:00"));
        match text.parse::<Schedule>() {
            Ok(schedule) => prop_assert_eq!(schedule.to_string().parse(), Ok(schedule)),
            Err(refusal) => prop_assert!(refusal.to_string().contains("is not a schedule")),
        }
        if let Ok(date) = parse_date(&text, now, &zone("Europe/Rome")) {
            prop_assert!(date > now);
        }
    }
}
