//! Why words are no schedule, each with what to write instead.

use crate::messages;
use crate::time::CronField;

messages! {
    /// What is wrong with a schedule in words. A `word` is quoted.
    pub enum WordsError {
        WordsUnknown { word: String } => "the word {word} is not known; write it like \"every \
            weekday at 8\", or in cron, like \"0 8 * * 1-5\"";
        WordsMisplaced { word: String } => "{word} is not understood where it stands; write it \
            like \"every weekday at 8\" or \"every hour from 9 to 17\"";
        WordsOneDate => "it names one date, and a schedule repeats with no start or end; give it \
            as a date, or write it like \"every day at 9\"";
        WordsNoFrequency => "it does not say how often; write it like \"every day at 9\" or \
            \"every hour from 9 to 17\"";
        WordsCount => "it says how many times, but not when; name the times or the days, like \
            \"every day at 8 and 20\"";
        WordsSeveral => "it joins times or days that one schedule cannot hold; add an assignment \
            for each";

        WordsSeconds => "a schedule counts no seconds; write \"every minute\" or longer";
        WordsUnevenInterval => "a schedule starts anew each hour and each day, so it cannot keep \
            that interval; write every 1, 2, 3, 4, 5, 6, 10, 12, 15, 20 or 30 minutes, or every 1, \
            2, 3, 4, 6, 8 or 12 hours";
        WordsUnevenTimes => "a schedule has the same minutes in each of its hours; write times \
            like \"at 8:30 and 9:30\", or add an assignment for each";
        WordsUnevenEnd { earlier: String, later: String } => "a schedule has the same minutes in \
            each of its hours, the last one too; end it at {earlier} or at {later}";
        WordsIntervalAndTime => "it has both an interval and a time of day; write it like \"every \
            hour from 9 to 17\" or \"every hour at minute 30\"";
        WordsCannotFollowClock => "only a schedule with minute 0 or hour 0 can follow the clock; \
            leave that out";
        WordsBadTime { time: String }
            => "{time} is no time of that part of the day; write one from 00:00 to 23:59";
        WordsBadNumber { field: CronField, min: u32, max: u32 }
            => "its {field} is out of range or runs backwards; write {min} to {max}";
        WordsBareNumber { number: u32 } => "{number} could be an hour, a day or an interval; write \
            it like \"at 9\", \"on the 9th\" or \"every 10 minutes\"";
        WordsHalfOfDay { early: String, late: String }
            => "it could mean {early} or {late}; write am or pm after each time";
        WordsHourOrMinute { hour: u32, number: u32 } => "it could mean one time or two; write \
            {hour}:{number:02} for one, or {hour}:00 and {number}:00 for two";
        WordsWhichDayOfNight => "after midnight it could mean that day or the next; name the day \
            on which each time falls, like \"Tuesday at 02:00\"";

        WordsUnevenDays => "a schedule follows the calendar, so it cannot count days, weeks or \
            years, and counts months only by 2, 3, 4 or 6; name the days, like \"every Monday\" or \
            \"on the 1st and 15th\"";
        WordsLastDay => "a schedule cannot count from the end of a month; write \"on the 28th\" or \
            \"the first of the month\"";
        WordsWhichDay => "it does not say which day; write it like \"every Monday\", \"on the 1st \
            of every month\" or \"the first Monday of the month\"";
        WordsDayAndWeekday => "it could mean either day or both; write \"on the 1st and every \
            Monday\" for either, or \"on the 1st, if that is a Monday\" for both";
        WordsWeekdayOfMonth => "a schedule can tie a day of the week to the month only in the \
            first week, or for Sundays; write \"the first Monday of the month\" or \"on the 15th\"";
    }
}
