//! Typed messages about setting up an assignment's webhook, and the results that carry them.

use kedalio_api::{AddedAssignment, PublicUrl, Secret, WatchView};
use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Timestamp, Warning, messages};

messages! {
    /// A warning, a step to take on the forge, or a problem. `SetupText` is a stored sentence.
    pub enum SetupNotice {
        SetupText { text: String } => "{text}";
        WebhookSilent { id: AssignmentId } => "its webhook is added by hand, and nothing has come \
            from it; `kedalio assignments new-hook {id}` shows what to add";
        ServerOnLoopback { public: PublicUrl } => "only this machine reaches {public}; for a forge \
            elsewhere, start the server with --public-url";
        GithubWebhookSteps { repository: String } => "At {repository}/settings/hooks/new, give the \
            address as Payload URL and the secret as Secret, and select the individual event \
            Issues.";
        GitlabWebhookSteps { repository: String } => "At {repository}/-/hooks, add a webhook with \
            the address as URL and the secret as Secret token, and tick the trigger for issue \
            events.";
        FirstAddressGone { id: AssignmentId } => "its first address is gone, or was given to \
            another token; `kedalio assignments new-hook {id}` makes a new one";
        ..Rules(Warning);
    }
}

/// An [`AddedAssignment`] whose sentences can be translated.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are those of `AddedAssignment`")]
pub struct AssignmentSetup {
    pub id: AssignmentId,
    pub webhook_url: Option<String>,
    pub webhook_secret: Option<Secret>,
    pub webhook_steps: Option<SetupNotice>,
    pub warnings: Vec<SetupNotice>,
}

/// A [`WatchView`] whose problem can be translated.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are those of `WatchView`")]
pub struct WatchStatus {
    pub heard_at: Option<Timestamp>,
    pub problem: Option<SetupNotice>,
    pub notices: Vec<SetupNotice>,
}

impl From<AssignmentSetup> for AddedAssignment {
    fn from(setup: AssignmentSetup) -> Self {
        let AssignmentSetup { id, webhook_url, webhook_secret, webhook_steps, warnings } = setup;
        let webhook_steps = webhook_steps.as_ref().map(ToString::to_string);
        let warnings = warnings.iter().map(ToString::to_string).collect();
        Self { id, webhook_url, webhook_secret, webhook_steps, warnings }
    }
}

impl From<WatchStatus> for WatchView {
    fn from(WatchStatus { heard_at, problem, notices }: WatchStatus) -> Self {
        let notices = notices.iter().map(ToString::to_string).collect();
        Self { heard_at, problem: problem.as_ref().map(ToString::to_string), notices }
    }
}
