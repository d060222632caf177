//! Tests of schedules described in English and Italian.

use kedalio_core::time::{Language, Schedule};

#[test]
fn a_schedule_reads_in_english_and_italian() {
    let cases = "
        0 8 * * 1-5 | Every weekday at 08:00 | Ogni giorno feriale alle 08:00
        @daily | Every day at 00:00 | Ogni giorno alle 00:00
        * * * * * | Every minute | Ogni minuto
        @hourly | Every hour | Ogni ora
        0 */2 * * * | Every 2 hours | Ogni 2 ore
        30 * * * * | At minute 30 of every hour | Al minuto 30 di ogni ora
        */45 * * * * | At minutes 0 and 45 of every hour | Ai minuti 0 e 45 di ogni ora
        30 1-23/2 * * * | Every 2 hours from 01:30 to 23:30 | Ogni 2 ore dalle 01:30 alle 23:30
        */15 9-17 * * mon-fri | Every 15 minutes from 09:00 to 17:45, every weekday \
            | Ogni 15 minuti dalle 09:00 alle 17:45, ogni giorno feriale
        5-9 8,14-15 * * * | At minutes 5–9, from 08:00 to 08:59 and from 14:00 to 15:59 \
            | Ai minuti 5–9, dalle 08:00 alle 08:59 e dalle 14:00 alle 15:59
        30 6,18 * * 0,6 | Every Saturday and Sunday at 06:30 and 18:30 \
            | Ogni sabato e domenica alle 06:30 e 18:30
        0 9 1,15 * * | On days 1 and 15 of every month at 09:00 \
            | I giorni 1 e 15 di ogni mese alle 09:00
        @yearly | On day 1 of January at 00:00 | Il giorno 1 di gennaio alle 00:00
        0 9 * 8 * | Every day in August at 09:00 | Ogni giorno di agosto alle 09:00
        0 9 13 * 5 | On day 13 of every month and every Friday at 09:00 \
            | Il giorno 13 di ogni mese e ogni venerdì alle 09:00
        0 9 1-7 * */7 | On the first Sunday of every month at 09:00 \
            | La prima domenica di ogni mese alle 09:00
        0 9 1-9 * */7 | On days 1–9 of every month, if that is a Sunday, at 09:00 \
            | I giorni 1–9 di ogni mese, se è domenica, alle 09:00
        0 */12 * * * | Every 12 hours | Ogni 12 ore
        0 0,12 * * * | Every day at 00:00 and 12:00 | Ogni giorno alle 00:00 e 12:00
        0 0-23 * * * | Every hour, at fixed times | Ogni ora, a orari fissi
        */60 2 * * * | Every day at 02:00, following the clock \
            | Ogni giorno alle 02:00, seguendo l’orologio
        0 9 1 * 0-6 | Every day at 09:00 | Ogni giorno alle 09:00";
    for case in cases.trim().lines() {
        let parts: Vec<_> = case.split('|').map(str::trim).collect();
        let schedule: Schedule = parts[0].parse().unwrap();
        assert_eq!(
            [Language::En, Language::It].map(|language| schedule.describe(language)),
            parts[1..]
        );
    }
}
