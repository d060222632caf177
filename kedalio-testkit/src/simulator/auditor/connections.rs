//! The auditor's model of what a connection may be used for, and of when it may ask.

use super::model::TeamModel;
use super::rulings::RequestModel;
use crate::simulator::prelude::*;

impl TeamModel {
    pub(crate) fn access(&self, run: &RunId, connection: &Connection) -> Access {
        let is_allowed = self.host_request(run).is_some_and(|asked| self.allow_stands(asked));
        match self.verdict(run, OUTSIDE_HOST) {
            _ if self.runs[run].engine == Engine::Codex => Access::Refused,
            Verdict::Allow => Access::Full,
            Verdict::Deny => Access::Refused,
            _ if is_allowed => Access::Full,
            _ if connection.is_package_host && !self.restricts_host(run) => Access::Download,
            _ => Access::Refused,
        }
    }

    /// A run asks again only if its allow has ceased to count.
    pub(crate) fn check_may_ask_for_host(&self, run: &RunId) {
        let has_lapsed = |asked: &RequestModel| {
            asked.ended_as(RequestState::Allowed) && !self.allow_stands(asked)
        };
        assert!(self.host_request(run).is_none_or(has_lapsed), "{run} asked for a host twice");
    }

    pub(crate) fn host_request(&self, run: &RunId) -> Option<&RequestModel> {
        self.runs[run].host_request.as_ref().map(|id| &self.requests[id])
    }

    fn restricts_host(&self, run: &RunId) -> bool {
        let levels = self.lineage(run).filter_map(|run| run.delegation.as_ref());
        let levels = levels.chain(&self.governance.delegation).map(Delegation::restrictions);
        let owner = self.governance.restrictions.iter().chain([&self.spec.rules]).cloned();
        levels.chain(owner).any(|rules| {
            let lists = [Verdict::Ask, Verdict::Serious, Verdict::Deny];
            lists.into_iter().any(|list| rules.rules(list).contains(&rule_for(OUTSIDE_HOST)))
        })
    }
}
