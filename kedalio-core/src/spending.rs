//! Daily and monthly caps, which hold across teams.
//!
//! ```
//! use kedalio_core::spending::{Caps, Spending, SpendingCaps};
//! use kedalio_core::{Command, Governance, Team, TeamSpec, Usd};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let overall = Caps { daily: Some(Usd::dollars(3)), monthly: None };
//! let mut spending = Spending::new(SpendingCaps { overall, ..SpendingCaps::default() });
//!
//! let now = "2027-01-04T07:00:00Z".parse()?;
//! let mut hold = |id: &str| {
//!     let (mut team, _) = Team::start(now, id.parse()?, TeamSpec::new("Work"), Governance::default())?;
//!     let hold = Command::Hold { run: team.lead(), id: "call".into(), max: Usd::dollars(2) };
//!     spending.handle(&mut team, now, hold)
//! };
//! assert!(hold("first").is_ok());
//! assert_eq!(hold("second").unwrap_err().code(), "cap");
//! # Ok(())
//! # }
//! ```

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::refusal::ensure;
use crate::time::Zone;
use crate::{AmountKind, Command, Handled, Refusal, Result, Team, Timestamp, Usd, messages};

/// The most that teams may spend together in a day and in a month of the owner's calendar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Caps {
    /// The cap of a day, if there is one.
    pub daily: Option<Usd>,
    /// The cap of a month, if there is one.
    pub monthly: Option<Usd>,
}

/// All of an installation's caps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpendingCaps {
    /// Those on all teams together.
    pub overall: Caps,
    /// Those on the teams of one project.
    pub projects: BTreeMap<String, Caps>,
}

/// What counts against caps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Usage {
    /// Booked today.
    pub today: Usd,
    /// Booked in this month, today included.
    pub month: Usd,
    /// Held for calls that are under way, whenever they began.
    pub held: Usd,
}

messages! {
    /// One cap.
    #[derive(Eq, PartialOrd, Ord)]
    pub enum Cap {
        OverallDaily { amount: Usd } => "the daily cap of ${amount} on all teams";
        OverallMonthly { amount: Usd } => "the monthly cap of ${amount} on all teams";
        ProjectDaily { amount: Usd, project: String } => "the daily cap of ${amount} on {project}";
        ProjectMonthly { amount: Usd, project: String }
            => "the monthly cap of ${amount} on {project}";
    }
}

/// What the tightest cap leaves for a team.
#[derive(Clone, Debug)]
pub(crate) struct Room {
    /// The cap with the least `unspent`.
    pub(crate) cap: Cap,
    /// What open holds could still give back is part of this.
    pub(crate) unspent: Usd,
    /// The cap with the least `left`, which other teams' holds can make another one.
    pub(crate) fullest: Cap,
    pub(crate) left: Usd,
}

/// The caps with what counts against them at one moment. Every command of every team that they
/// cover must go through [`Spending::handle`], one at a time.
#[derive(Clone, Debug, Default)]
pub struct Spending {
    caps: SpendingCaps,
    overall: Usage,
    projects: BTreeMap<String, Usage>,
}

impl Caps {
    /// Refuses an amount past [`Usd::MAX`].
    pub fn validate(&self) -> Result<()> {
        let mut amounts = self.daily.into_iter().chain(self.monthly);
        amounts.try_for_each(|amount| amount.within_max(AmountKind::BudgetCost).map(drop))
    }

    /// Whether it lets teams spend more than `old` did, in a day or in a month.
    pub fn is_looser_than(&self, old: &Self) -> bool {
        let is_raised =
            |new: Option<Usd>, old: Option<Usd>| old.is_some() && (new.is_none() || new > old);
        is_raised(self.daily, old.daily) || is_raised(self.monthly, old.monthly)
    }
}

impl SpendingCaps {
    /// The caps of a project, or with none those on all teams.
    pub fn of(&self, project: Option<&str>) -> Caps {
        project.map_or(self.overall, |name| self.projects.get(name).copied().unwrap_or_default())
    }

    /// Replaces what [`Self::of`] gives.
    pub fn set(&mut self, project: Option<&str>, caps: Caps) {
        match project {
            None => self.overall = caps,
            Some(name) if caps == Caps::default() => drop(self.projects.remove(name)),
            Some(name) => drop(self.projects.insert(name.to_owned(), caps)),
        }
    }
}

/// When the day and the month of `now` began, on the calendar of `zone`.
pub fn period_starts(now: Timestamp, zone: &Zone) -> [Timestamp; 2] {
    let today = now.with_timezone(zone).date_naive();
    [today, today.with_day(1).unwrap_or(today)].map(|day| start_of_day(day, zone))
}

/// The first instant of `day` in `zone`, where a clock change may skip midnight or the whole day.
pub fn start_of_day(day: NaiveDate, zone: &Zone) -> Timestamp {
    let midnight = day.and_time(chrono::NaiveTime::MIN);
    let times =
        (0..).map_while(|n| midnight.checked_add_signed(chrono::TimeDelta::minutes(15 * n)));
    let mut instants = times.filter_map(|time| time.and_local_timezone(zone.clone()).earliest());
    instants.next().map_or(midnight.and_utc(), |first| first.to_utc())
}

impl Spending {
    /// Caps against which nothing counts yet.
    pub fn new(caps: SpendingCaps) -> Self {
        Self { caps, ..Self::default() }
    }

    /// The caps.
    pub fn caps(&self) -> &SpendingCaps {
        &self.caps
    }

    /// Counts the usage of teams of `project`, or of teams that have none.
    pub fn count(&mut self, project: Option<&str>, more: Usage) {
        self.add(project, more, Usd::ZERO);
    }

    /// What counts against the caps of a project, or with none against those on all teams.
    pub fn usage(&self, project: Option<&str>) -> Usage {
        project.map_or(self.overall, |name| self.projects.get(name).copied().unwrap_or_default())
    }

    /// [`Team::handle`] under the caps. A hold must fit them as it must fit the team's budget, and a
    /// run that [awaits money](Command::AwaitMoney) waits until a repeat of that command finds room.
    /// A cost that no hold covered ends its run if it uses a cap up.
    pub fn handle(&mut self, team: &mut Team, now: Timestamp, command: Command) -> Result<Handled> {
        // A corrected estimate may be an earlier day's, so it makes no room here.
        let spent = team.total_spent().saturating_sub(team.overestimate(&command));
        let held = team.total_held();
        let handled = team.handle_within(now, self.room(team.project()), command)?;
        let booked = team.total_spent().saturating_sub(spent);
        self.add(
            team.project(),
            Usage { today: booked, month: booked, held: team.total_held() },
            held,
        );
        Ok(handled)
    }

    /// Refuses a new team whose first call no cap would let through.
    pub fn check_start(&self, team: &Team) -> Result<()> {
        let Some(Room { cap, unspent, .. }) = self.room(team.project()) else { return Ok(()) };
        let needs = team.first_call_needs();
        ensure!(unspent > Usd::ZERO, Refusal::CapReached { cap });
        ensure!(unspent >= needs, Refusal::CapLeavesTooLittle { cap, needs });
        Ok(())
    }

    fn add(&mut self, project: Option<&str>, more: Usage, released: Usd) {
        let of_project = project.map(|name| self.projects.entry(name.to_owned()).or_default());
        for usage in of_project.into_iter().chain([&mut self.overall]) {
            usage.today += more.today;
            usage.month += more.month;
            usage.held = usage.held.saturating_sub(released) + more.held;
        }
    }

    fn room(&self, project: Option<&str>) -> Option<Room> {
        let mut rooms = Vec::new();
        for scope in project.map(Some).into_iter().chain([None]) {
            let (Caps { daily, monthly }, usage) = (self.caps.of(scope), self.usage(scope));
            for (amount, spent, is_daily) in
                [(monthly, usage.month, false), (daily, usage.today, true)]
            {
                let Some(amount) = amount else { continue };
                let cap = match (scope.map(str::to_owned), is_daily) {
                    (None, true) => Cap::OverallDaily { amount },
                    (None, false) => Cap::OverallMonthly { amount },
                    (Some(project), true) => Cap::ProjectDaily { amount, project },
                    (Some(project), false) => Cap::ProjectMonthly { amount, project },
                };
                let unspent = amount.saturating_sub(spent);
                rooms.push((cap, unspent, unspent.saturating_sub(usage.held)));
            }
        }
        let (fullest, _, left) = rooms.iter().min_by_key(|(_, _, left)| *left)?.clone();
        let (cap, unspent, _) = rooms.into_iter().min_by_key(|(_, unspent, _)| *unspent)?;
        Some(Room { cap, unspent, fullest, left })
    }
}
