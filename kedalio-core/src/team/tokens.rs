//! The tokens that a team's models have used, and the limit on those that cost nothing.

use serde::{Deserialize, Serialize};

use super::{EventKind, Outcome, Step, Team};
use crate::limits::TOKENS_MAX;
use crate::metering::Tokens;
use crate::{Limit, RunId, Usd};

/// About what the default $10 buys of a paid model, whose input is mostly cached.
const TEAM_TOKENS: u64 = 25_000_000;

/// The tokens of many model calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TokenTotals {
    /// What providers say that their models read.
    pub input: u64,
    /// What they say that those wrote.
    pub output: u64,
    /// What models that cost nothing have read and written, and hold for calls in flight.
    pub free: u64,
}

impl TokenTotals {
    pub(super) fn of(counted: Option<Tokens>, free: u64) -> Self {
        let Tokens { input, output } = counted.unwrap_or_default();
        Self { input: input.into(), output: output.into(), free }
    }

    /// Swaps one part of this sum for another.
    pub(super) fn replace(&mut self, old: Self, new: Self) {
        let swap = |sum: u64, old, new| sum.saturating_sub(old).saturating_add(new);
        self.input = swap(self.input, old.input, new.input);
        self.output = swap(self.output, old.output, new.output);
        self.free = swap(self.free, old.free, new.free);
    }
}

impl Team {
    /// What models that cost nothing may still read and write for it.
    pub fn tokens_left(&self) -> u64 {
        self.token_limit().saturating_sub(self.tokens_used())
    }

    fn token_limit(&self) -> u64 {
        self.config.tokens.unwrap_or(TEAM_TOKENS).min(TOKENS_MAX)
    }

    fn tokens_used(&self) -> u64 {
        self.tree.lead().subtree.money.tokens.free.saturating_sub(self.tokens_before)
    }
}

impl Step<'_> {
    /// No run gives tokens back at its end, so there is nothing to wait for.
    pub(super) fn hold_tokens(&mut self, run: RunId, id: String, max: Usd, tokens: u64) {
        if tokens <= self.team.tokens_left() {
            return self.reserve(run, id, max, tokens.max(1));
        }
        let (limit, left) = (self.team.token_limit(), self.team.tokens_left());
        let summary = Some(format!(
            "Its model costs nothing, so the team may use {limit} tokens. {left} are left, and its \
             next call may take {tokens}."
        ));
        self.record(EventKind::Exhausted { run: run.clone(), limit: Limit::Tokens });
        self.record(EventKind::RunEnding { run, outcome: Outcome::OutOfBudget, summary });
    }

    /// The owner has set a run to work again, which gives the team its tokens again.
    pub(super) fn renew_tokens(&mut self) {
        if self.team.tokens_used() > 0 {
            self.record(EventKind::TokensRenewed);
        }
    }
}
