//! The auditor's model of the caps that teams share, and what each money command must get under them.

use std::collections::{BTreeMap, VecDeque};

use chrono::{Datelike, NaiveDate};

use super::coverage::Coverage;
use super::model::{Entry, TeamModel};
use super::team::TeamAudit;
use crate::simulator::prelude::*;
use crate::simulator::walker::wall;

type Teams = BTreeMap<TeamId, TeamAudit>;

pub(crate) struct CapsModel {
    zone: Zone,
    /// By project, and under none those on all teams.
    caps: BTreeMap<Option<String>, Caps>,
    bookings: VecDeque<Booking>,
}

struct Booking {
    at: Timestamp,
    /// On the calendar of the present zone.
    date: NaiveDate,
    project: Option<String>,
    cost: Usd,
}

/// One cap, as it stands for one team.
struct Standing {
    cap: Cap,
    kind: &'static str,
    unspent: Usd,
    held: Usd,
    held_by_others: Usd,
    /// What was booked before its day or month began.
    earlier: Usd,
}

/// What stood before a command, by which its answer is judged.
#[derive(Default)]
pub(crate) struct Expectation {
    standings: Vec<Standing>,
    /// For a run that awaits money: whether its own budget has that, and whether it is at a cap.
    is_affordable: bool,
    was_at_cap: bool,
    must_end: bool,
}

impl Standing {
    fn left(&self) -> Usd {
        self.unspent.saturating_sub(self.held)
    }
}

impl CapsModel {
    pub(crate) fn new(zone: Zone) -> Self {
        Self { zone, caps: BTreeMap::new(), bookings: VecDeque::new() }
    }

    pub(crate) fn set(&mut self, project: Option<&str>, caps: Caps, coverage: &mut Coverage) {
        let old = self.caps.insert(project.map(str::to_owned), caps).unwrap_or_default();
        let mut is_looser = false;
        for change in [(old.daily, caps.daily), (old.monthly, caps.monthly)] {
            let (situation, loosens) = match change {
                (None, Some(_)) => ("cap: set", false),
                (Some(_), None) => ("cap: removed", true),
                (Some(old), Some(new)) if new < old => ("cap: lowered", false),
                (Some(old), Some(new)) if new > old => ("cap: raised", true),
                _ => continue,
            };
            coverage.note(situation);
            is_looser |= loosens;
        }
        assert_eq!(caps.is_looser_than(&old), is_looser, "from {old:?} to {caps:?}");
    }

    pub(crate) fn set_zone(&mut self, now: Timestamp, zone: &Zone, coverage: &mut Coverage) {
        let counted = |model: &Self| {
            let capped = model.caps.iter().filter(|(_, caps)| **caps != Caps::default());
            Vec::from_iter(capped.map(|(scope, _)| model.booked(now, scope.as_deref())))
        };
        let before = counted(self);
        self.zone = zone.clone();
        self.bookings.iter_mut().for_each(|booking| booking.date = wall(zone, booking.at).date());
        coverage.note_if(counted(self) != before, "cap: its period moved with the zone");
    }

    /// Takes what the runs of a team have booked since it was last asked.
    pub(crate) fn book(&mut self, now: Timestamp, model: &mut TeamModel) {
        let cost: Usd = model.runs.values_mut().map(|run| std::mem::take(&mut run.booked)).sum();
        if cost > Usd::ZERO {
            let (date, project) = (wall(&self.zone, now).date(), model.spec.project.clone());
            self.bookings.push_back(Booking { at: now, date, project, cost });
            self.bookings.retain(|booking| now <= booking.at + BOOKINGS_KEPT);
        }
    }

    /// What was booked in a project, or with none in all: today, in this month, and at any time.
    pub(crate) fn booked(&self, now: Timestamp, project: Option<&str>) -> [Usd; 3] {
        let today = wall(&self.zone, now).date();
        let sum = |counts: &dyn Fn(NaiveDate) -> bool| {
            let covered = self.bookings.iter().filter(|booking| covers(project, &booking.project));
            covered.filter(|booking| counts(booking.date)).map(|booking| booking.cost).sum()
        };
        [sum(&|date| date == today), sum(&|date| date.month() == today.month()), sum(&|_| true)]
    }

    /// Whether a team of `project` could spend anything at all.
    pub(crate) fn lets_start(
        &self,
        now: Timestamp,
        team: &TeamId,
        project: &str,
        teams: &Teams,
    ) -> bool {
        let standings = self.standings(now, team, &Some(project.to_owned()), teams);
        standings.iter().all(|standing| standing.unspent > Usd::ZERO)
    }

    pub(crate) fn expect(
        &self,
        now: Timestamp,
        team: &TeamId,
        teams: &Teams,
        command: &Command,
    ) -> Expectation {
        let (Command::Hold { run: id, .. }
        | Command::HoldCall { run: id, .. }
        | Command::AwaitMoney { run: id, .. }
        | Command::Spend { run: id, .. }) = command
        else {
            return Expectation::default();
        };
        let model = &teams[team].model;
        let (run, standings) =
            (&model.runs[id], self.standings(now, team, &model.spec.project, teams));
        let unheld = match command {
            Command::Spend { id, cost, .. } => match run.entries.get(id) {
                None => *cost,
                Some(Entry::Held(max)) if cost > max => *cost,
                Some(Entry::Presumed(max)) => cost.saturating_sub(*max),
                Some(_) => Usd::ZERO,
            },
            _ => Usd::ZERO,
        };
        Expectation {
            is_affordable: matches!(command, Command::AwaitMoney { needs, .. } if model.passed_by(id, *needs).is_none()),
            was_at_cap: run.is_at_cap(),
            must_end: run.is_active()
                && unheld > Usd::ZERO
                && standings.iter().any(|standing| unheld >= standing.unspent),
            standings,
        }
    }

    fn standings(
        &self,
        now: Timestamp,
        team: &TeamId,
        project: &Option<String>,
        teams: &Teams,
    ) -> Vec<Standing> {
        let mut standings = Vec::new();
        for (scope, caps) in &self.caps {
            if !covers(scope.as_deref(), project) || *caps == Caps::default() {
                continue;
            }
            let (mut held, mut held_by_others) = (Usd::ZERO, Usd::ZERO);
            for (id, TeamAudit { model, .. }) in teams {
                if covers(scope.as_deref(), &model.spec.project) {
                    let own: Usd = model.runs.values().map(|run| run.held()).sum();
                    held += own;
                    held_by_others += if id == team { Usd::ZERO } else { own };
                }
            }
            let [today, month, ever] = self.booked(now, scope.as_deref());
            for (amount, spent, is_daily) in
                [(caps.daily, today, true), (caps.monthly, month, false)]
            {
                let Some(amount) = amount else { continue };
                let (cap, kind) = match (scope.clone(), is_daily) {
                    (None, true) => (Cap::OverallDaily { amount }, "overall, daily"),
                    (None, false) => (Cap::OverallMonthly { amount }, "overall, monthly"),
                    (Some(project), true) => {
                        (Cap::ProjectDaily { amount, project }, "project, daily")
                    }
                    (Some(project), false) => {
                        (Cap::ProjectMonthly { amount, project }, "project, monthly")
                    }
                };
                let (unspent, earlier) = (amount.saturating_sub(spent), ever.saturating_sub(spent));
                standings.push(Standing { cap, kind, unspent, held, held_by_others, earlier });
            }
        }
        standings
    }
}

impl Expectation {
    /// `model` has had the command's events.
    pub(crate) fn check(
        &self,
        model: &TeamModel,
        command: &Command,
        handled: &Result<Handled, Refusal>,
        coverage: &mut Coverage,
    ) {
        let events = match handled {
            Ok(handled) => &handled.events,
            Err(Refusal::CapReached { cap }) => return self.check_refusal(command, cap, coverage),
            Err(_) => return,
        };
        for event in events {
            if let EventKind::Held { max, .. } = event.kind {
                self.check_hold(max, coverage);
            }
        }
        let has_ended = events.iter().any(|event| matches!(event.kind, EventKind::Capped { .. }));
        assert_eq!(has_ended, self.must_end, "whether a cost with no hold ends its run at a cap");
        coverage.note_if(has_ended, "cap: ended a run that held nothing");
        if let Command::AwaitMoney { run, needs } = command
            && model.runs[run].is_active()
        {
            self.check_wait(model.runs[run].awaits, *needs, coverage);
        }
    }

    fn check_hold(&self, max: Usd, coverage: &mut Coverage) {
        for standing in &self.standings {
            assert!(max <= standing.left(), "a hold passed a shared cap: {}", standing.cap);
            coverage
                .note_if(standing.held_by_others > Usd::ZERO, "cap: a hold beside another team's");
            if max > standing.left().saturating_sub(standing.earlier) {
                let is_daily = standing.kind.ends_with("daily");
                coverage.note(if is_daily {
                    "cap: room in a new day"
                } else {
                    "cap: room in a new month"
                });
            }
        }
    }

    fn check_refusal(&self, command: &Command, cap: &Cap, coverage: &mut Coverage) {
        let needs = match command {
            Command::Hold { max, .. } => *max,
            Command::HoldCall { bound, price, .. } => bound.needs(price),
            _ => panic!("a cap refused what is no hold"),
        };
        let named = self.standings.iter().find(|standing| standing.cap == *cap);
        let named = named.filter(|standing| needs > standing.left());
        let named = named.unwrap_or_else(|| panic!("a hold that fits {cap} was refused for it"));
        coverage.note(&format!("cap: refused a hold, {}", named.kind));
        let own = named.held.saturating_sub(named.held_by_others);
        coverage.note_if(needs + own <= named.unspent, "cap: refused a hold for another team's");
    }

    fn check_wait(&self, awaits: Option<Awaited>, needs: Usd, coverage: &mut Coverage) {
        let lacks = |room: fn(&Standing) -> Usd| {
            self.standings.iter().any(|standing| needs > room(standing))
        };
        let expected = (self.is_affordable && lacks(Standing::left))
            .then(|| lacks(|standing| standing.unspent));
        let found = if let Some(Awaited::Cap { is_used_up, .. }) = awaits {
            Some(is_used_up)
        } else {
            None
        };
        assert_eq!(found, expected, "a run waits at a cap exactly while that has no room");
        match found {
            Some(true) => coverage.note("cap: a run waits, as it is used up"),
            Some(false) => coverage.note("cap: a run waits for holds to end"),
            None if self.was_at_cap && self.is_affordable => {
                assert_eq!(awaits, None, "a run was not woken by room under its caps");
                coverage.note("cap: a run woken by room");
            }
            None => {}
        }
    }
}

/// Whether the caps of `scope` cover the teams of `project`.
fn covers(scope: Option<&str>, project: &Option<String>) -> bool {
    scope.is_none() || scope == project.as_deref()
}
