//! Decides what becomes of a run that has passed a bound.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How often in a row a run may grow above a bound before it is ended.
const WARNINGS_MAX: u32 = 2;
/// A run that is left above a bound may grow by one part in this many, so that it can clean up.
const ROOM_PARTS: u64 = 10;
/// A command with less than one part in this many of the bound is a bystander.
const BYSTANDER_PARTS: u64 = 100;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Within,
    /// Kill these commands, which may be none, and tell the agent.
    Kill(Vec<u64>),
    End,
}

/// What a run has done about one bound since it was last within it.
#[derive(Debug, Default)]
pub(super) struct Bound {
    warnings: u32,
    /// What it still used after its last warning, as with files that it has yet to delete.
    left_over: u64,
}

impl Bound {
    pub(super) fn is_passed(&self) -> bool {
        self.warnings > 0
    }

    /// How much the run can use before it is warned again.
    pub(super) fn allowance(&self, limit: u64) -> u64 {
        if self.is_passed() { self.left_over + limit / ROOM_PARTS } else { limit }
    }

    /// `commands` has each command's share of the total.
    pub(super) fn judge(
        &mut self,
        total: u64,
        limit: u64,
        commands: &BTreeMap<u64, u64>,
    ) -> Verdict {
        if total <= limit {
            *self = Self::default();
        }
        if total <= self.allowance(limit) {
            return Verdict::Within;
        }
        self.warnings += 1;
        match self.warnings {
            1 => Verdict::Kill(heaviest(commands, total - limit, limit)),
            ..=WARNINGS_MAX => Verdict::Kill(commands.keys().copied().collect()),
            _ => Verdict::End,
        }
    }

    /// Notes what the run uses once its commands are gone.
    pub(super) fn settle(&mut self, total: u64, limit: u64) {
        self.left_over = total;
        if total <= limit {
            *self = Self::default();
        }
    }
}

/// The fewest commands whose shares cover the excess. If all would not, bystanders are spared.
fn heaviest(commands: &BTreeMap<u64, u64>, mut excess: u64, limit: u64) -> Vec<u64> {
    let least = if commands.values().sum::<u64>() < excess { limit / BYSTANDER_PARTS } else { 0 };
    let mut by_share: Vec<_> = commands.iter().filter(|(_, share)| **share > least).collect();
    by_share.sort_by_key(|(_, share)| Reverse(**share));
    let is_needed = |(_, share): &(&u64, &u64)| {
        let before = excess;
        excess = excess.saturating_sub(**share);
        before > 0
    };
    by_share.into_iter().take_while(is_needed).map(|(command, _)| *command).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_commands_are_killed_and_bystanders_are_spared() {
        let commands = BTreeMap::from([(1, 5), (2, 600), (3, 300)]);
        let judge = |total| Bound::default().judge(total, 1_000, &commands);
        assert_eq!(judge(1_000), Verdict::Within);
        assert_eq!(judge(1_100), Verdict::Kill(vec![2]));
        assert_eq!(judge(1_700), Verdict::Kill(vec![2, 3]));
        assert_eq!(judge(1_903), Verdict::Kill(vec![2, 3, 1]));
        assert_eq!(judge(5_000), Verdict::Kill(vec![2, 3]));
    }

    #[test]
    fn a_run_is_ended_only_if_it_stays_above_the_bound_and_grows() {
        let (mut bound, commands) = (Bound::default(), BTreeMap::from([(1, 0)]));
        let mut step = |total| {
            let verdict = bound.judge(total, 1_000, &commands);
            if verdict != Verdict::Within {
                bound.settle(total, 1_000);
            }
            verdict
        };
        let (warned, emptied) = (|| Verdict::Kill(vec![]), || Verdict::Kill(vec![1]));
        assert_eq!([2_000, 2_100, 2_200].map(&mut step), [warned(), Verdict::Within, emptied()]);
        assert_eq!([900, 1_001, 2_000].map(&mut step), [Verdict::Within, warned(), emptied()]);
        assert_eq!(step(3_000), Verdict::End);
    }
}
