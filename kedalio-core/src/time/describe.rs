//! Describes a cron schedule in English or Italian, from its values and not its spelling.

use chrono::{NaiveTime, Timelike};

use super::cron_field::{Values, ranges};
use super::cron_text::leads_with_star;
use super::names::{MONTHS, WEEKDAYS, WEEKS};
use super::{Language, Schedule};

/// More times of day than this are described as a pattern, and not one by one.
const TIMES_LISTED_MAX: usize = 6;

impl Schedule {
    /// The schedule in words, such as "Every weekday at 08:00" or "Ogni giorno feriale alle 08:00".
    /// These words parse to a schedule with the same times.
    pub fn describe(&self, language: Language) -> String {
        let describer = Describer { schedule: self, language };
        let times: Vec<_> = self.times_of_day().collect();
        // To a reader, listed times are fixed, and a pattern is what cron would write for it.
        let has_star = leads_with_star(&self.minutes, &self.hours);
        let is_listed = times.len() <= TIMES_LISTED_MAX && !(has_star && self.follows_clock);
        let mut sentence = match (is_listed, describer.dates()) {
            (true, dates) => {
                let dates = dates.unwrap_or_else(|| describer.every_day());
                let comma = if dates.contains(',') { "," } else { "" };
                let times = language.all_of(times.into_iter().map(clock));
                format!("{dates}{comma} {} {times}", language.pick("at", "alle"))
            }
            (false, Some(dates)) => format!("{}, {dates}", describer.time_pattern(&times)),
            (false, None) => describer.time_pattern(&times),
        };
        sentence += match (self.follows_clock, has_star && !is_listed) {
            (true, false) => language.pick(", following the clock", ", seguendo l’orologio"),
            (false, true) => language.pick(", at fixed times", ", a orari fissi"),
            _ => "",
        };
        sentence[..1].make_ascii_uppercase();
        sentence
    }
}

struct Describer<'a> {
    schedule: &'a Schedule,
    language: Language,
}

impl Describer<'_> {
    /// Its many times of day, such as "every 15 minutes from 09:00 to 17:45".
    fn time_pattern(&self, times: &[NaiveTime]) -> String {
        let Self { schedule: Schedule { minutes, hours, .. }, language } = self;
        let (first, last) = (times[0], times[times.len() - 1]);
        let step = times[1] - first;
        if times.windows(2).all(|pair| pair[1] - pair[0] == step) {
            let every = self.every(step.num_minutes());
            let is_all_day = step.num_minutes() * times.len() as i64 == 24 * 60;
            if is_all_day && first == NaiveTime::MIN {
                return every;
            } else if !is_all_day || hours.len() < 24 {
                return format!("{every} {}", self.between(clock(first), clock(last)));
            }
        }
        let at = match minutes.len() {
            60 => self.every(1),
            1 => format!("{} {}", language.pick("at minute", "al minuto"), self.numbers(minutes)),
            _ => format!("{} {}", language.pick("at minutes", "ai minuti"), self.numbers(minutes)),
        };
        if hours.len() == 24 {
            return format!("{at} {}", language.pick("of every hour", "di ogni ora"));
        }
        let spans = ranges(hours).into_iter().map(|range| {
            self.between(format!("{:02}:00", range.start()), format!("{:02}:59", range.end()))
        });
        format!("{at}, {}", language.all_of(spans))
    }

    fn every(&self, minutes: i64) -> String {
        let (english, italian) = match (minutes / 60, minutes % 60) {
            (0, 1) => ("every minute".to_owned(), "ogni minuto".to_owned()),
            (1, 0) => ("every hour".to_owned(), "ogni ora".to_owned()),
            (hours, 0) => (format!("every {hours} hours"), format!("ogni {hours} ore")),
            _ => (format!("every {minutes} minutes"), format!("ogni {minutes} minuti")),
        };
        self.language.pick(english, italian)
    }

    fn between(&self, from: String, to: String) -> String {
        self.language.pick(format!("from {from} to {to}"), format!("dalle {from} alle {to}"))
    }

    fn every_day(&self) -> String {
        self.language.pick("every day", "ogni giorno").to_owned()
    }

    /// Its dates, unless it has them all.
    fn dates(&self) -> Option<String> {
        let Self { schedule: Schedule { days, weekdays, either_day, .. }, language } = self;
        let months = self.months();
        let within = |dates: String| match &months {
            Some(months) => format!("{dates} {} {months}", language.pick("in", "di")),
            None => dates,
        };
        let of_month = |days: String| {
            let months = months.as_deref().unwrap_or(language.pick("every month", "ogni mese"));
            format!("{days} {} {months}", language.pick("of", "di"))
        };
        let numbered = || {
            let on = match days.len() {
                1 => language.pick("on day", "il giorno"),
                _ => language.pick("on days", "i giorni"),
            };
            of_month(format!("{on} {}", self.numbers(days)))
        };
        match (days.len() == 31, weekdays.len() == 7, either_day) {
            (true, true, _) | (true, _, true) | (_, true, true) => {
                months.is_some().then(|| within(self.every_day()))
            }
            (true, false, false) => Some(within(self.every_weekday())),
            (false, true, false) => Some(numbered()),
            (false, false, true) => {
                Some(language.all_of([numbered(), within(self.every_weekday())]))
            }
            (false, false, false) => self.nth_weekday().map(of_month).or_else(|| {
                let only_if = language.pick("if that is a", "se è");
                Some(format!("{}, {only_if} {}", numbered(), language.any_of(self.weekdays())))
            }),
        }
    }

    /// Such as "on the first Monday", if its days are one week and it has one weekday.
    fn nth_weekday(&self) -> Option<String> {
        let Self { schedule: Schedule { days, weekdays, .. }, language } = self;
        let mut weeks = WEEKS.into_iter().zip((1..).step_by(7));
        let ((english, [masculine, feminine]), _) =
            weeks.find(|(_, first)| days.iter().copied().eq(*first..first + 7))?;
        let italian = if weekdays.contains(&0) {
            format!("la {feminine}")
        } else {
            format!("il {masculine}")
        };
        let week = language.pick(format!("on the {english}"), italian);
        (weekdays.len() == 1).then(|| format!("{week} {}", language.all_of(self.weekdays())))
    }

    fn every_weekday(&self) -> String {
        let language = self.language;
        if self.schedule.weekdays.iter().copied().eq(1..=5) {
            return language.pick("every weekday", "ogni giorno feriale").to_owned();
        }
        format!("{} {}", language.pick("every", "ogni"), language.all_of(self.weekdays()))
    }

    fn weekdays(&self) -> impl Iterator<Item = &'static str> {
        let named = WEEKDAYS.into_iter().zip(1..);
        let named = named.filter(|(_, number)| self.schedule.weekdays.contains(&(number % 7)));
        named.map(|((english, italian), _)| self.language.pick(english, italian))
    }

    fn months(&self) -> Option<String> {
        let Self { schedule: Schedule { months, .. }, language } = self;
        let names = months.iter().map(|month| MONTHS[*month as usize - 1]);
        let names = names.map(|(english, italian)| language.pick(english, italian));
        (months.len() < 12).then(|| language.all_of(names))
    }

    /// Such as "1, 2 and 10–15".
    fn numbers(&self, values: &Values) -> String {
        self.language.all_of(ranges(values).into_iter().flat_map(|range| {
            match range.end() - range.start() {
                0 | 1 => range.map(|value| value.to_string()).collect(),
                _ => vec![format!("{}–{}", range.start(), range.end())],
            }
        }))
    }
}

fn clock(time: NaiveTime) -> String {
    format!("{:02}:{:02}", time.hour(), time.minute())
}
