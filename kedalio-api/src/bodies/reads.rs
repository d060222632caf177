//! JSON bodies of the small reads that the app's screens are made of.

use chrono::{DateTime, NaiveDate, Utc};
use kedalio_core::{TeamView, Usd};

use super::bodies;
use crate::PublicUrl;
use crate::notifications::Concern;

bodies! {
    /// What a server says about itself.
    pub struct ServerView {
        /// Where the owner opens the app.
        pub public_url: PublicUrl as String,
    }

    /// What a team had spent by some moment.
    pub struct SpendPoint {
        /// The moment.
        pub at: DateTime<Utc>,
        /// The total until then.
        pub spent: Usd,
    }

    /// A team that waits for the owner.
    pub struct WaitingTeam {
        /// The team.
        pub team: TeamView,
        /// What is wrong with it.
        pub concerns: Vec<Concern>,
    }

    /// What it takes to resume or continue a run.
    pub struct ResumeCost {
        /// The least money that must be added.
        pub least: Usd,
    }

    /// Whether a rule has come for a request since it was made.
    pub struct Coverage {
        /// Whether it is pending, and its project's rules would now allow its call.
        pub is_covered: bool,
    }

    /// The nearest days that have a morning report.
    pub struct ReportDays {
        /// The one before.
        pub earlier: Option<NaiveDate>,
        /// The one after.
        pub later: Option<NaiveDate>,
    }

    /// Whether a project can have pull requests.
    pub struct ProjectForge {
        /// Whether its repository is on a forge, or has its `origin` on a saved one.
        pub has_forge: bool,
    }

    /// The key that signs a server's Web Push messages.
    pub struct WebPushKey {
        /// Its public half, in base64url.
        pub public_key: String,
    }
}
