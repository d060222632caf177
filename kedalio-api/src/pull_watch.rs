//! Seeing a team's pull request through: its text, how often to look at it, and what its agent is
//! told of red CI, a conflict or a review.

use std::fmt::Write;

use chrono::TimeDelta;
use kedalio_core::{Digest, RunId, TeamView, Timestamp, Verification, mark_as_data, truncate};
use serde::{Deserialize, Serialize};

use crate::notifications::title_of;
use crate::{CiResult, CiState, Commit, Pull, Remark, ReviewKind, RunPull, secret_rules};

/// How long after a team's latest end its pull request is watched.
const WATCHED_FOR: TimeDelta = TimeDelta::days(7);
const PAUSE_MIN: TimeDelta = TimeDelta::seconds(3);
const PAUSE_MAX: TimeDelta = TimeDelta::minutes(10);
/// An agent writes with the owner's token, so only this tells its comments from the owner's own.
const OWN_MARK: &str = "<!-- kedalio -->";
/// GitHub takes 65,536 characters.
const TEXT_CHARS_MAX: usize = 30_000;
/// For one piece of feedback, and for all in a round. A character may be four bytes.
const PIECE_CHARS_MAX: usize = 8_000;
const ROUND_CHARS_MAX: usize = 48_000;

/// Something on a pull request that its agent should act on, once.
#[derive(Clone, Debug, PartialEq)]
pub struct Feedback {
    /// The same whenever the same event is read.
    pub key: String,
    task: &'static str,
    /// What the forge says, which someone else wrote.
    text: String,
}

/// Why a team's pull request needs the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullStall {
    /// The forge refuses to open it.
    NotOpened,
    /// The forge refuses to show it, or its CI or reviews.
    Unreadable,
    /// It needs work, and its team has had its three rounds or has no money for another.
    NoMoreWork,
}

impl Feedback {
    /// The job's failure on the pull request's present commit, if it has failed.
    pub fn of_ci(pull: &Pull, job: &CiResult) -> Option<Self> {
        let CiResult { name, state, details, url } = job;
        (*state == CiState::Failed).then(|| Self {
            key: key_of(&("ci", &pull.commit, name)),
            task: "Its CI has failed. Find the cause, and mend it.",
            text: format!(
                "CI job {name} failed: {}\n{details}",
                url.as_deref().unwrap_or_default()
            ),
        })
    }

    /// The conflict of its present commit with its base, if the forge says that there is one.
    pub fn of_conflict(pull: &Pull) -> Option<Self> {
        (pull.mergeable == Some(false) && !pull.is_draft).then(|| Self {
            key: key_of(&("conflict", &pull.commit)),
            task: "It conflicts with its base branch. Fetch origin, merge that branch, and resolve the conflicts.",
            text: format!("It cannot be merged into {}.", pull.base),
        })
    }

    /// A comment or a review, unless it is an agent's own or an approval. `id` is the forge's for
    /// it. The caller must make sure that its author may write to the repository.
    pub fn of_remark(id: Option<u64>, remark: &Remark) -> Option<Self> {
        let Remark { author, date, body, review, path, line } = remark;
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = path.as_ref().map(|path| format!(" on {path}{line}")).unwrap_or_default();
        let verb = if *review == Some(ReviewKind::RequestChanges) {
            "requests changes"
        } else {
            "comments"
        };
        (!body.starts_with(OWN_MARK) && *review != Some(ReviewKind::Approve)).then(|| Self {
            key: key_of(&("remark", id, author, date)),
            task: "A maintainer has reviewed it. Make the changes that are asked for, as far as \
                   your brief covers them, and answer with the `reply` tool.",
            text: format!("{author} {verb}{place}:\n{body}"),
        })
    }
}

fn key_of(event: &impl Serialize) -> String {
    Digest::of(event).as_str()[..24].to_owned()
}

/// What the lead is told of `feedback`. `pushed` is the tip of its branch as its host left it.
pub fn rework_brief(pull: &Pull, pushed: Option<&str>, feedback: &[Feedback]) -> String {
    let mut brief = format!("This is about your pull request {}.", pull.number);
    if pushed != Some(&pull.commit) {
        brief += " Someone has added to your branch there, so fetch origin and merge that first.";
    }
    for Feedback { task, .. } in feedback {
        if !brief.contains(task) {
            brief += &format!(" {task}");
        }
    }
    let texts = Vec::from_iter(feedback.iter().map(|it| truncate(&it.text, PIECE_CHARS_MAX)));
    let data = mark_as_data(&truncate(&texts.join("\n\n"), ROUND_CHARS_MAX));
    format!("{brief} Commit, and Kedalio pushes. {data}")
}

/// When to look again at the pull request of a team that `ended`, unless it is too old. Looks grow
/// rarer, so that many of them stay within a forge's rate limit.
pub fn next_look(now: Timestamp, ended: Timestamp) -> Option<Timestamp> {
    let age = now - ended;
    (age < WATCHED_FOR).then(|| now + (age / 10).clamp(PAUSE_MIN, PAUSE_MAX))
}

/// A run's comment as it goes to a forge. It starts with no word of the agent's, which a bot could
/// take for the owner's command.
pub fn comment(run: &RunId, text: &str) -> String {
    let text = secret_rules::blank(text.trim());
    format!("{OWN_MARK}\nFrom the agent {run}:\n\n{}", truncate(&text, TEXT_CHARS_MAX))
}

impl RunPull {
    /// The pull request of a team that is done with these `commits`. `about` is what started it.
    pub fn of_team(team: &TeamView, commits: &[Commit], about: Option<&str>) -> Self {
        let lead = &team.runs[0];
        let is_agents = |only: &&Commit| !only.message.contains(&lead.id.to_string());
        let only = commits.first().filter(|_| commits.len() == 1).filter(is_agents);
        let title = secret_rules::blank(only.map_or(&lead.brief, |only| &only.message));
        let summary = secret_rules::blank(lead.summary.as_deref().unwrap_or_default().trim());
        let mut body = format!(
            "{}\n\n---\n\nBy the Kedalio team {}",
            truncate(&summary, TEXT_CHARS_MAX),
            team.id
        );
        let _ = about.map(|about| write!(body, ", since {about}"));
        let code = |text: &str| format!("`` {} ``", truncate(&text.replace(['`', '\n'], " "), 200));
        match team.check.as_ref().zip(team.check_result.as_ref()) {
            Some((check, result)) if team.verification == Verification::Verified => {
                body += &format!(". **Verified** by {}.\n", code(&check.command));
                for path in &result.changed_tests {
                    body += &format!("\n- Changes the test {}", code(path));
                }
            }
            _ => body += ". **Unchecked.**",
        }
        Self { title: title_of(&title), body }.screened()
    }

    /// The same, with no likely secret in it.
    pub fn screened(self) -> Self {
        Self { title: secret_rules::blank(&self.title), body: secret_rules::blank(&self.body) }
    }
}
