//! The simulated server's record of what all teams spend, from which it applies the caps.

use std::collections::VecDeque;

use super::prelude::*;

#[derive(Default)]
pub(crate) struct SpendLog {
    caps: SpendingCaps,
    /// When, in which project, and how much.
    bookings: VecDeque<(Timestamp, Option<String>, Usd)>,
    /// The commands of one instant share a count, as those of one commit do.
    counted: Option<(Timestamp, Spending)>,
}

impl SpendLog {
    pub(crate) fn set_caps(&mut self, project: Option<&str>, caps: Caps) {
        self.caps.set(project, caps);
        self.drop_count();
    }

    pub(crate) fn drop_count(&mut self) {
        self.counted = None;
    }

    /// The caps, with what was booked and what `teams` hold.
    pub(crate) fn spending<'a>(
        &mut self,
        now: Timestamp,
        zone: &Zone,
        teams: impl Iterator<Item = &'a Team>,
    ) -> &mut Spending {
        self.counted.take_if(|(at, _)| *at != now);
        let count = || {
            let [day, month] = period_starts(now, zone);
            let mut spending = Spending::new(self.caps.clone());
            for (at, project, cost) in self.bookings.iter().filter(|(at, ..)| *at >= month) {
                let today = if *at >= day { *cost } else { Usd::ZERO };
                spending.count(project.as_deref(), Usage { today, month: *cost, held: Usd::ZERO });
            }
            for team in teams {
                spending
                    .count(team.project(), Usage { held: team.total_held(), ..Usage::default() });
            }
            (now, spending)
        };
        &mut self.counted.get_or_insert_with(count).1
    }

    /// Books a cost that the count has already.
    pub(crate) fn book(&mut self, now: Timestamp, team: &Team, cost: Usd) {
        if cost > Usd::ZERO {
            self.bookings.push_back((now, team.project().map(str::to_owned), cost));
        }
        while self.bookings.pop_front_if(|(at, ..)| *at + BOOKINGS_KEPT < now).is_some() {}
    }

    /// [`Team::handle_timeout`], which books the holds of the runs that it ends.
    pub(crate) fn handle_timeout(&mut self, now: Timestamp, team: &mut Team) -> Vec<Event> {
        let held = team.total_held();
        let events = team.handle_timeout(now);
        if team.total_held() < held {
            self.book(now, team, held.saturating_sub(team.total_held()));
            self.drop_count();
        }
        events
    }
}
