//! A backlog: the owner's briefs, which wait for their turn for as long as it takes.

use super::commands::one_line;
use super::{Assignment, AssignmentEvent, Firing, Origin, SkipReason};
use crate::limits::{ASSIGNMENT_TEXT_BYTES_MAX, BACKLOG_BRIEFS_MAX};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled};
use crate::{InvalidInput, Refusal, Result, Timestamp};

impl Assignment {
    /// Makes a firing for each of `briefs`, in their order, or for none. The caller keeps each
    /// brief as its firing's data.
    pub fn queue(&mut self, now: Timestamp, briefs: &[String]) -> Result<Vec<AssignmentEvent>> {
        self.check_open()?;
        ensure!(self.plan.when.is_backlog(), InvalidInput::BriefsNeedBacklog);
        let max = BACKLOG_BRIEFS_MAX;
        let has_room = self.waiting.len() + briefs.len() <= max;
        ensure!(has_room, Refusal::QueueFull { assignment: self.id.clone(), max });
        for brief in briefs {
            check_filled(Field::Brief, brief)?;
            let max = ASSIGNMENT_TEXT_BYTES_MAX;
            ensure!(brief.len() <= max, InvalidInput::PlanTooLong { max: max / 1024 });
        }
        Ok(self.step(now, |step| {
            for brief in briefs {
                let about = brief.trim().lines().next().map(one_line);
                step.record_firing(Firing { about, ..step.new_firing(Origin::Backlog, now) });
            }
        }))
    }

    /// Skips a firing that waits.
    pub fn cancel(&mut self, now: Timestamp, number: u64) -> Result<Vec<AssignmentEvent>> {
        let firing = self.waiting.get(&number).ok_or(Refusal::NotWaiting { firing: number })?;
        let firing = firing.clone().skipped(SkipReason::Cancelled);
        Ok(self.step(now, |step| step.record_firing(firing)))
    }
}
