//! Constants that bound what a caller can ask of a team or an assignment.

use crate::DurationSpec;

/// The most levels that a team can have.
pub const DEPTH_MAX: u32 = 64;
/// The most runs that a team can ever start.
pub const AGENTS_MAX: u32 = 10_000;
/// The furthest that a deadline or a time-out can lie ahead.
pub const DURATION_MAX: DurationSpec = DurationSpec::days(30);
/// The longest brief, message, summary or note.
pub const TEXT_BYTES_MAX: usize = 256 * 1024;
/// The longest key, id or name chosen by a caller.
pub const NAME_BYTES_MAX: usize = 256;
/// How deeply the lists and objects of a call's input can nest.
pub const INPUT_NESTING_MAX: usize = 64;
/// The most messages that can be unread in one inbox.
pub const UNREAD_MAX: usize = 256;
/// The most refs that one push can move.
pub const PUSHED_REFS_MAX: usize = 100;
/// The most requests that one run can have pending.
pub const PENDING_REQUESTS_MAX: usize = 256;
/// The most hosts for which one run can have requests pending.
pub const PENDING_HOSTS_MAX: usize = 10;
/// The most hosts that one run can ask for.
pub const ASKED_HOSTS_MAX: usize = 50;
/// The most refused connections that are listed for one run.
pub const REFUSED_CONNECTIONS_MAX: usize = 50;
/// The most of those that name one host, so that a scan of its ports does not hide the others.
pub const REFUSED_CONNECTIONS_PER_HOST_MAX: usize = 4;
/// How many follow-ups a team can schedule in 24 hours, unless it was started with another figure.
pub const FOLLOW_UPS_A_DAY: u32 = 5;
/// The longest cron expression.
pub const SCHEDULE_BYTES_MAX: usize = 1024;
/// The longest brief of an assignment, with what it produces. It leaves room for outside data.
pub const ASSIGNMENT_TEXT_BYTES_MAX: usize = 120 * 1024;
/// How much of an issue's text or a webhook's body reaches the agent.
pub const OUTSIDE_DATA_BYTES_MAX: usize = 128 * 1024;
/// The most firings of one assignment that can wait.
pub const WAITING_FIRINGS_MAX: usize = 100;
/// The most briefs that can wait in a backlog.
pub const BACKLOG_BRIEFS_MAX: usize = 500;
/// The most teams of a backlog that can work at once.
pub const BACKLOG_AT_ONCE_MAX: u32 = 100;
/// The longest check command.
pub const COMMAND_BYTES_MAX: usize = 32 * 1024;
/// How often a failed check goes back to the lead, before the lead fails.
pub const CHECK_RETURNS_MAX: u32 = 3;
/// The most changed tests that a check's result lists.
pub const CHANGED_TESTS_MAX: usize = 100;
/// How often a team that is done can be sent back to work by feedback.
pub const REWORKS_MAX: usize = 3;
/// The longest question of an agent's.
pub const QUESTION_BYTES_MAX: usize = 4 * 1024;
/// The most choices that a question can offer.
pub const CHOICES_MAX: usize = 6;
/// The longest of those.
pub const CHOICE_BYTES_MAX: usize = 200;
/// The highest limit on the tokens of models that cost nothing.
pub const TOKENS_MAX: u64 = 1_000_000_000_000;
