//! The grammar of a schedule: phrases about its times and its days, in any order.

use super::WordsError::{self, *};
use super::days::{Calendar, Dates};
use super::phrases::{
    Range, Read, day, list, month, names, range, skip, starts_with_month, taken, time, weekday,
};
use super::times::DayPlan;
use super::vocabulary::Word::{self, *};
use super::vocabulary::{Part, Sentence};
use crate::refusal::ensure;
use crate::time::CronField;
use crate::time::cron_field::Values;

/// What is left after a phrase, if the words start with one of its kind.
type Step<'a> = Result<Option<&'a [Word]>, WordsError>;
type Phrase = for<'a> fn(&mut Reader, &'a [Word]) -> Step<'a>;

/// The cron expression that says the same as `text`.
pub(in crate::time) fn read_schedule(text: &str) -> Result<String, WordsError> {
    let sentence = Sentence::new(text);
    refuse_by_word(&sentence)?;
    let (mut reader, mut words) = (Reader::default(), &sentence.words[..]);
    while !words.is_empty() {
        words =
            reader.phrase(words)?.ok_or_else(|| WordsMisplaced { word: sentence.quote(words) })?;
    }
    let Reader { plan, calendar, part_clause, times_clause, .. } = reader;
    ensure!(plan.is_named() || calendar.is_named(), WordsNoFrequency);
    ensure!(part_clause.zip(times_clause).is_none_or(|(part, times)| part == times), WordsSeveral);
    let dates = calendar.cron(plan.is_pattern())?;
    Ok(format!("{} {dates}", plan.cron(dates == "* * *")?))
}

/// Some words rule out a schedule wherever they stand.
fn refuse_by_word(sentence: &Sentence) -> Result<(), WordsError> {
    if let Some(word) = sentence.unknown() {
        return Err(WordsUnknown { word });
    }
    let has_month = sentence.words.iter().any(|word| matches!(word, Month(_) | Months));
    for at in 0..sentence.words.len() {
        return Err(match sentence.words[at..] {
            [Once, Every, ..] => continue,
            [Once | Next | InDays(_) | Date(_), ..] => WordsOneDate,
            [Number(1000..), ..] if has_month => WordsOneDate,
            [Last, ..] => WordsLastDay,
            [Times, ..] => WordsCount,
            [Seconds, ..] | [Every, Ordinal(2)] => WordsSeconds,
            [Every, Number(2..) | Ordinal(2..), Weekday(_), ..] if !has_month => WordsUnevenDays,
            _ => continue,
        });
    }
    Ok(())
}

#[derive(Default)]
struct Reader {
    plan: DayPlan,
    calendar: Calendar,
    /// Each "and" between phrases starts a clause. A part of the day speaks only of the times in
    /// its own: "at 8 and every evening" is not 20:00.
    clause: usize,
    part_clause: Option<usize>,
    times_clause: Option<usize>,
}

impl Reader {
    fn phrase<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let kinds: [Phrase; 8] = [
            Self::frequency,
            Self::minutes,
            Self::days,
            Self::weekdays,
            Self::months,
            Self::exceptions,
            Self::times,
            Self::single_word,
        ];
        kinds.into_iter().find_map(|read| read(self, words).transpose()).transpose()
    }

    /// `every 15 minutes`, `every week`, `of the month`.
    fn frequency<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let [lead @ (Every | Of), rest @ ..] = words else { return Ok(None) };
        let (count, unit, rest) = match skip(rest, &[Every, The]) {
            // "Every 2nd day of the month" is a date.
            [Ordinal(_), Days, Of, ..] => return Ok(None),
            [Number(count) | Ordinal(count), unit, rest @ ..] => (*count, *unit, rest),
            [unit, rest @ ..] => (1, *unit, rest),
            [] => return Ok(None),
        };
        match (unit, count) {
            (Days, 1) | (Hours, 24) => self.calendar.is_daily = true,
            (Minutes, _) => set(&mut self.plan.interval, count)?,
            (Hours, ..24) => set(&mut self.plan.interval, count * 60)?,
            (Months, 1) if *lead == Of => {}
            (Weeks | Years, 1) | (Months, 1..=4 | 6 | 12) => {
                set(&mut self.calendar.period, (unit, count))?;
            }
            (Hours | Days | Weeks | Months | Years, _) => return Err(WordsUnevenDays),
            _ => return Ok(None),
        }
        Ok(Some(rest))
    }

    /// `at minutes 0 and 30`, `at 15 past`, `at :30`.
    fn minutes<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        fn minute(words: &[Word]) -> Read<'_, u32> {
            let [Number(minute), rest @ ..] = words else { return None };
            Some((*minute, skip(rest, &[Past])))
        }
        let words = skip(words, &[At]);
        let Some((ranges, rest)) = list(skip(words, &[Minutes]), |words| range(words, minute))
        else {
            return Ok(None);
        };
        match (taken(words, rest), rest) {
            ([.., Past], [Number(_), ..]) => return Ok(None),
            ([Minutes, ..] | [.., Past], _) => {}
            _ => return Ok(None),
        }
        set(&mut self.plan.minutes, values(CronField::Minute, &ranges)?)?;
        Ok(Some(rest))
    }

    /// `on the 1st and 15th`, `days 1–7`, `15 January`, `the first Monday`.
    fn days<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let Some((ranges, rest)) = day_list(skip(words, &[Days])) else { return Ok(None) };
        let said = taken(words, rest);
        if let ([.., Ordinal(_)], [Weekday(_), ..]) = (said, rest) {
            return self.nth_weekdays(&ranges, rest);
        }
        let is_marked = said.iter().any(|word| matches!(word, The | Days | Ordinal(_)));
        // Neither "the twenty first" nor "the start of every hour" has the day that it starts with.
        let is_other = matches!(rest, [Ordinal(_), ..] | [Of, Every | The, Hours | Days, ..]);
        if is_other || !is_marked && !starts_with_month(rest) {
            return Ok(None);
        }
        self.calendar.add(Dates::days(values(CronField::DayOfMonth, &ranges)?))?;
        Ok(Some(skip(rest, &[Days])))
    }

    fn nth_weekdays<'a>(&mut self, weeks: &[Range<u32>], words: &'a [Word]) -> Step<'a> {
        let Some((weekdays, rest)) = names(words, weekday) else { return Ok(None) };
        refuse_untied(taken(words, rest))?;
        // "The first weekday" is one day, which no week of the month picks out.
        ensure!(weekdays.iter().all(|(_, last)| last.is_none()), WordsWeekdayOfMonth);
        let weeks = values(CronField::DayOfMonth, weeks)?;
        ensure!(weeks.iter().all(|week| *week <= 5), WordsDayAndWeekday);
        let days = CronField::DayOfMonth.all().filter(|day| weeks.contains(&day.div_ceil(7)));
        let dates = Dates::weekdays(values(CronField::DayOfWeek, &weekdays)?, true);
        self.calendar.add(Dates { days: Some(days.collect()), ..dates })?;
        Ok(Some(rest))
    }

    /// `Mon-Fri`, `if that is a Monday`.
    fn weekdays<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let Some((ranges, rest)) = names(skip(words, &[If]), weekday) else { return Ok(None) };
        if words[0] == If {
            refuse_untied(taken(words, rest))?;
        }
        self.calendar
            .add(Dates::weekdays(values(CronField::DayOfWeek, &ranges)?, words[0] == If))?;
        Ok(Some(rest))
    }

    /// `in June and July`, `every January`, `January 15`.
    fn months<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let Some((ranges, rest)) = names(words, month) else { return Ok(None) };
        if words[0] == Every {
            set(&mut self.calendar.period, (Years, 1))?;
        }
        let months = Some(values(CronField::Month, &ranges)?);
        let (days, rest) = match day_list(rest).filter(|_| matches!(rest, [Number(_), ..])) {
            Some((days, rest)) => (Some(values(CronField::DayOfMonth, &days)?), rest),
            None => (None, rest),
        };
        self.calendar.add(Dates { days, months, ..Dates::default() })?;
        Ok(Some(rest))
    }

    /// `except on Sundays and in August`.
    fn exceptions<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let Some(mut words) = words.strip_prefix(&[Except]) else { return Ok(None) };
        let mut left = None;
        loop {
            let (field, excepted, (ranges, rest)) =
                match (names(words, weekday), names(words, month)) {
                    (Some(read), _) => {
                        (CronField::DayOfWeek, &mut self.calendar.but_weekdays, read)
                    }
                    (_, Some(read)) => (CronField::Month, &mut self.calendar.but_months, read),
                    _ => return Ok(left),
                };
            excepted.extend(values(field, &ranges)?);
            left = Some(rest);
            let [And | E | Comma | Or, next @ ..] = rest else { return Ok(left) };
            words = next;
        }
    }

    /// `at 8 and 20`, `from 9 to 17`.
    fn times<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        let item = |words| range(skip(words, &[A]), time);
        let Some((ranges, rest)) = list(words, item) else { return Ok(None) };
        let said = taken(words, rest);
        refuse_hour_or_minute(said)?;
        let spans: Vec<_> = ranges.iter().filter_map(|(from, to)| Some((*from, (*to)?))).collect();
        if !spans.is_empty() {
            ensure!(spans.len() == ranges.len(), WordsIntervalAndTime);
            set(&mut self.plan.spans, spans)?;
        } else if let [Number(number), ..] = said
            && said.iter().all(|word| matches!(word, Number(_) | And | E | Comma))
        {
            return Err(WordsBareNumber { number: *number });
        } else {
            set(&mut self.plan.times, ranges.into_iter().map(|(time, _)| time).collect())?;
            self.times_clause = Some(self.clause);
        }
        Ok(Some(rest))
    }

    fn single_word<'a>(&mut self, words: &'a [Word]) -> Step<'a> {
        match *words {
            [PartOfDay(Part::Am | Part::Pm), ..] => return Ok(None),
            [PartOfDay(part), ..] => {
                set(&mut self.plan.part, part)?;
                self.part_clause = Some(self.clause);
            }
            [FollowsClock(follows), ..] => set(&mut self.plan.follows_clock, follows)?,
            [And | E, _, ..] => {
                self.calendar.is_adding = true;
                self.clause += 1;
            }
            // "Il 15.08" is a date.
            [The, Clock(..), ..] => return Ok(None),
            [Once | Every | At | A | The | Of | In | Dash, _, ..] | [Comma, ..] => {}
            _ => return Ok(None),
        }
        Ok(Some(&words[1..]))
    }
}

fn day_list(words: &[Word]) -> Read<'_, Vec<Range<u32>>> {
    list(words, |words| range(words, day))
}

/// In "the first Monday and every Friday", the Fridays are not tied to the first week.
fn refuse_untied(weekdays: &[Word]) -> Result<(), WordsError> {
    let starts_anew = |pair: &[Word]| matches!(pair, [And | E | Comma, Every | The | Of]);
    ensure!(!weekdays.windows(2).any(starts_anew), WordsSeveral);
    Ok(())
}

/// "Alle 8 e 20" is 08:20 as well as 08:00 and 20:00. A longer list is one of hours.
fn refuse_hour_or_minute(said: &[Word]) -> Result<(), WordsError> {
    for at in 0..said.len() {
        if let [At, Number(hour), E | Comma, Number(number @ ..24), ref rest @ ..] = said[at..] {
            let is_list = matches!(skip(rest, &[And, E, Comma]), [Number(_), ..]);
            let is_hour = is_list || matches!(rest, [PartOfDay(Part::Am | Part::Pm), ..]);
            ensure!(is_hour, WordsHourOrMinute { hour, number });
        }
    }
    Ok(())
}

/// A phrase can come again only to say the same: "Monday at 8 and Friday at 9" is two schedules.
fn set<T: PartialEq>(slot: &mut Option<T>, value: T) -> Result<(), WordsError> {
    ensure!(slot.as_ref().is_none_or(|earlier| *earlier == value), WordsSeveral);
    *slot = Some(value);
    Ok(())
}

/// A range of names can go round, as `Fri-Mon` does.
fn values(field: CronField, ranges: &[Range<u32>]) -> Result<Values, WordsError> {
    let (min, max) = field.all().into_inner();
    let goes_round = matches!(field, CronField::Month | CronField::DayOfWeek);
    let mut values = Values::new();
    for &(first, last) in ranges {
        let last = last.unwrap_or(first);
        if goes_round && last < first {
            values.extend((first..=max).chain(min..=last));
        } else {
            ensure!([min, first, last, max].is_sorted(), WordsBadNumber { field, min, max });
            values.extend(first..=last);
        }
    }
    Ok(values)
}
