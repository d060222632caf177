//! The messages for input that is invalid in any state. A `text` field is the input, quoted.

use crate::id::AssignmentId;
use crate::time::{DateError, ScheduleError};
use crate::validate::Field;
use crate::{Inconsistency, Limit, RequestId, RunId, TeamId, Timestamp, Usd, messages};

messages! {
    /// A value that makes no sense.
    #[non_exhaustive]
    pub enum InvalidInput {
        TextTooLong { what: Field, max: usize } => "the {what} is past the limit of {max} KiB";
        TextEmpty { what: Field } => "the {what} is empty; write what should be done";
        BadName { what: Field, max: usize }
            => "the {what} must be 1 to {max} bytes, with no control characters";
        InputTooDeep { max: usize }
            => "the call's input is nested past the limit of {max} levels; flatten it";

        BadBranch { text: String } => "{text} is no name for a git branch; write one such as main";
        BadFolder { text: String }
            => "{text} is no folder of a repository; write its path from the top, such as apps/web";
        BadCommit { text: String }
            => "{text} is not a commit; give its full hash, as `git rev-parse` prints it";
        ShortRef { text: String } => "write {text} in full, as in refs/heads/main";
        TooManyRefs { max: usize } => "push at most {max} refs at a time";
        BadConnectionHost { text: String } => "{text} is not a host; write a name in lower case, \
            such as example.com, or an IPv4 address";
        NoProjectRule { request: RequestId } => "no allow rule of a project can cover the call of \
            {request}; allow it once or for the session";

        BadTeamId { text: String }
            => "{text} is not a team's id, which is up to 64 lower-case letters and digits";
        BadRunId { text: String } => "{text} is not a run's id, such as k3f9x2abcd-1";
        BadRequestId { text: String } => "{text} is not a request's id, such as k3f9x2abcd-q1";
        BadFollowUpId { text: String } => "{text} is not a follow-up's id, such as k3f9x2abcd-f1";
        BadAssignmentId { text: String } => "{text} is not an assignment's name, which is up to 64 \
            lower-case letters, digits and hyphens, such as nightly-tests";
        ReservedAssignmentId => "an assignment cannot be named new; choose another name";
        BadEngine { text: String, names: String }
            => "{text} is not an engine; write one of {names}";
        BadLanguage { text: String } => "Kedalio does not speak {text}; write en or it";

        AmountNegative { text: String }
            => "{text} is not an amount: it cannot be negative; write dollars, such as 10 or 10.50";
        AmountNotDigits { text: String }
            => "{text} is not an amount: write dollars in plain digits, such as 10 or 10.50";
        AmountTooPrecise { text: String } => "{text} is not an amount: write at most nine decimals";
        AmountOverflows { text: String } => "{text} is not an amount: it is far too large";
        AmountAmbiguous { text: String, whole: String, fraction: String }
            => "{text} could mean two amounts; write {whole}{fraction} or {whole}.{fraction}";
        AmountTooLarge { what: AmountKind, max: Usd } => "{what} can be at most ${max}";
        RateTooHigh { max: Usd }
            => "a rate is in dollars for a million tokens, and can be at most ${max}";
        ZeroContextWindow => "a context window is a number of tokens, such as 200000";
        ZeroBudget => "a budget's cost must be above zero, such as 10.00";
        TokensOutOfRange { max: u64 } => "the limit on tokens must be from 1 to {max}";
        TokensOfChild => "the limit on tokens is the whole team's, so a child takes none";
        BudgetCountOutOfRange { limit: Limit, max: u32 }
            => "a budget's {limit} must be from 1 to {max}; it counts the run itself";

        BadDuration { text: String }
            => "the duration {text} is not understood; write it like 90s, 5m, 1h30m or 7d";
        DurationTooShort { text: String } => "the duration {text} is too short; write 1s or more";
        DurationTooLong { text: String }
            => "the duration {text} is past the limit of 30 days; write 30d or less";
        BadTimeOfDay { text: String } => "{text} is not a time of day; write it like 07:00";
        BadDate { text: String, error: DateError } => "the date {text} {error}";
        BadSchedule { text: String, error: ScheduleError } => "{text} is not a schedule: {error}";
        BadZone { text: String }
            => "there is no time zone {text}; write one like Europe/Rome, America/New_York or UTC";
        MisspelledZone { text: String, zone: String }
            => "there is no time zone {text}; did you mean {zone}?";

        ExternalTeamWithHost => "an external team runs on no host; leave that out";
        ExternalTeamWithCheck => "an external team has no host to run a check or push its work; \
            leave out the check and the pull request";
        BadCheckCommand { max: usize } => "a check is a command of at most {max} KiB, with no NUL";
        HostedRunWithContext => "a host gives its runs their context; leave `context` out";
        ChildChangesGuards
            => "a child keeps its parent's home, runs_root and host_token; leave them out";
        WorktreeOutsideRoot => "{OWN_WORKTREE}: put it in a folder under runs_root";
        WorktreeTooFar
            => "{OWN_WORKTREE}: put it in a plain folder near its parent's, or set runs_root";
        WorktreeOverlaps => "{OWN_WORKTREE}: this one overlaps another run's";
        WorktreeHasSecrets => "{OWN_WORKTREE}: this one holds the home folder or the host's token";
        BadFinishOutcome => "a run finishes as done, failed or out_of_budget";
        BadChoices { max: usize, length: usize }
            => "a question has at most {max} choices, each one line of 1 to {length} bytes";
        EmptyExtension => "name a cost to add, or a new deadline";
        DeadlineShortened { run: RunId, deadline: Timestamp }
            => "the deadline of {run} is already later, at {deadline}; it can only be extended";
        FollowUpInPast { at: Timestamp } => "{at} has passed; name a later time";
        FollowUpTooFar { at: Timestamp }
            => "a follow-up can be at most 30 days ahead, and {at} is later; name a nearer time";

        PlanTooLong { max: usize }
            => "the brief, with what it produces, is past the limit of {max} KiB";
        DailyCapTooLow { cap: Usd, cost: Usd } => "a daily cap of ${cap} is below the ${cost} that \
            one team can cost, so nothing could start; raise the cap, or lower the budget";
        ScheduleNeverDue { cron: String, zone: String } => "the schedule \"{cron}\" never comes in \
            {zone}: clock changes skip all its times, or the calendar ends first; name another \
            hour";
        DueDateInPast { at: Timestamp } => "the date {at} is in the past; name a later one";
        /// Each assignment in `cycle` comes after the next.
        AssignmentCycle { cycle: Vec<String> } => "this would be a cycle, whose teams start each \
            other without end: {}; give one of them a schedule, a date or another event",
            cycle.join(" after ");
        BacklogTakesBriefs => "a backlog starts teams only for the briefs that are queued in it";
        BriefsNeedBacklog => "briefs can be queued only in a backlog";
        BacklogStaysOne => "a backlog cannot become another kind of assignment or move to another \
            project, and no other kind can become a backlog";
        AtOnceOutOfRange { max: u32 } => "from 1 to {max} teams of a backlog can work at once";
        OtherAssignmentsTeam { assignment: AssignmentId, team: TeamId }
            => "{assignment} did not start {team}";

        NoCreationEvent => "an assignment's events begin with its creation";
        NoStartEvent => "the events do not begin with a team's start";
        EventOutOfOrder => "an event is missing or out of order";
        EventsInconsistent { error: Inconsistency }
            => "an event is missing or out of order: {error}";
    }

    /// The amount that is too large.
    pub enum AmountKind {
        BudgetCost => "a budget's cost";
        HoldAmount => "a hold";
        SpentCost => "a cost";
        NeededAmount => "what a run needs";
    }
}

const OWN_WORKTREE: &str = "a child's worktree must be a new one of its own";
