//! The Italian translations of the core's refusals.
#![cfg(test)]

use kedalio_core::time::{
    CronField, CronFieldError, DateError, Language, Schedule, ScheduleError, Zone,
};
use kedalio_core::validate::{Field, check_filled};
use kedalio_core::{
    AmountKind, Inconsistency, Limit, PushFinding, PushObstacle, Refusal, Remaining, RunPart,
};
use kedalio_text::{Localizer, untranslated};

#[test]
fn every_refusal_and_every_part_of_one_has_a_translation() {
    let missing = [
        untranslated::<Refusal>(),
        untranslated::<Remaining>(),
        untranslated::<kedalio_core::spending::Cap>(),
        untranslated::<Field>(),
        untranslated::<AmountKind>(),
        untranslated::<DateError>(),
        untranslated::<ScheduleError>(),
        untranslated::<CronField>(),
        untranslated::<CronFieldError>(),
        untranslated::<Inconsistency>(),
        untranslated::<RunPart>(),
        untranslated::<PushObstacle>(),
        untranslated::<PushFinding>(),
    ];
    assert_eq!(missing.concat(), [""; 0]);
}

#[test]
fn the_parts_of_a_refusal_are_translated_with_it() {
    let localizer = Localizer { language: Language::It, zone: Zone::utc() };
    let (run, left) = ("t-1".parse().unwrap(), Remaining::LevelsLeft { count: 1 });
    let cases = [
        (check_filled(Field::Brief, " ").unwrap_err(), "manca il brief; scrivi cosa c’è da fare"),
        (
            "60 * * * *".parse::<Schedule>().unwrap_err(),
            "\"60 * * * *\" non è una pianificazione: il campo «minuto» \"60\" è fuori intervallo; \
             scrivi da 0 a 59",
        ),
        (
            Refusal::LimitReached { limit: Limit::Depth, run, left },
            "si supererebbe il limite di profondità di t-1 (margine: 1 livello); fai il lavoro a \
             questo livello",
        ),
    ];
    for (refusal, italian) in cases {
        assert_eq!(localizer.message(&refusal), italian);
    }
}
