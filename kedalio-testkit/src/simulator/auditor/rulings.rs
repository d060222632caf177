//! The auditor's model of verdicts, and of who should have each request.

use super::model::{RunModel, TeamModel};
use crate::simulator::prelude::*;

pub(crate) struct RequestModel {
    pub(crate) run: RunId,
    pub(crate) call_id: String,
    /// Or the host, for a connection.
    pub(crate) command: String,
    pub(crate) pushes: Vec<RefUpdate>,
    pub(crate) is_serious: bool,
    pub(crate) is_pending: bool,
    pub(crate) is_deferred: bool,
    pub(crate) resolution: Option<Resolution>,
    pub(crate) holder: Actor,
    pub(crate) held_since: Timestamp,
}

impl RequestModel {
    pub(crate) fn blocks_call(&self) -> bool {
        self.is_pending && !self.is_deferred && self.command != OUTSIDE_HOST
    }

    pub(crate) fn ended_as(&self, state: RequestState) -> bool {
        self.resolution.as_ref().is_some_and(|end| end.state == state)
    }
}

impl RunModel {
    pub(crate) fn can_answer(&self) -> bool {
        self.is_active()
            && !matches!(
                self.awaits,
                Some(Awaited::Money(_) | Awaited::Reset(_) | Awaited::Cap { .. })
            )
    }
}

impl TeamModel {
    /// The strictest answer of every level and of the owner, by comparing the rules' text.
    pub(crate) fn verdict(&self, run: &RunId, command: &str) -> Verdict {
        let rule = rule_for(command);
        let lists = [Verdict::Deny, Verdict::Serious, Verdict::Ask, Verdict::Allow];
        let of_level = |level: &Delegation| {
            lists
                .into_iter()
                .find(|list| level.rules(*list).contains(&rule))
                .unwrap_or(Verdict::Ask)
        };
        let of_owner = |owner: &Restrictions| {
            lists.into_iter().find(|list| owner.rules(*list).contains(&rule))
        };
        let (project, levels) = (&self.governance.delegation, self.lineage(run));
        let levels = project.iter().chain(levels.filter_map(|run| run.delegation.as_ref()));
        let owner = self.governance.restrictions.iter().chain([&self.spec.rules]);
        let is_bare = project.is_none() && self.spec.delegation.is_none();
        let floor = if is_bare { Verdict::Ask } else { Verdict::Allow };
        levels.map(of_level).chain(owner.filter_map(of_owner)).fold(floor, Verdict::max)
    }

    pub(crate) fn may(&self, actor: &Actor, command: &str) -> bool {
        let Actor::Run(run) = actor else { return true };
        self.verdict(run, command) == Verdict::Allow
    }

    /// Whether the request was allowed by someone who still may, and seriously enough.
    pub(crate) fn allow_stands(&self, asked: &RequestModel) -> bool {
        let answerer = asked.resolution.as_ref().and_then(|end| end.by.as_ref());
        asked.ended_as(RequestState::Allowed)
            && answerer.is_some_and(|by| self.may(by, &asked.command))
            && (asked.is_serious || self.verdict(&asked.run, &asked.command) == Verdict::Ask)
    }

    pub(crate) fn has_deferred(&self, run: &RunId) -> bool {
        self.requests
            .values()
            .any(|asked| asked.run == *run && asked.is_pending && asked.is_deferred)
    }

    /// When the holder's time is up.
    pub(crate) fn due(&self, asked: &RequestModel) -> Option<Timestamp> {
        let timeout = match asked.holder {
            Actor::Owner => self.spec.owner_answer_within?,
            Actor::Run(_) => self.spec.answer_within.unwrap_or(parse("5m")),
        };
        Some(asked.held_since + timeout)
    }

    pub(crate) fn enter_request(
        &mut self,
        at: Timestamp,
        kind: EventKind,
        cause: Option<&Command>,
    ) {
        match kind {
            EventKind::RequestOpened { request, .. } => {
                let Request { id, run, call_id, call, pushes, host, .. } = *request;
                self.check_acts(&run, at);
                if host.is_some() {
                    self.check_may_ask_for_host(&run);
                    self.run(&run).host_request = Some(id.clone());
                }
                let command = host.unwrap_or_else(|| call.subject().unwrap().to_owned());
                let is_serious = self.verdict(&run, &command) == Verdict::Serious;
                let (holder, held_since, is_pending) = (by(&run), at, true);
                let asked = RequestModel {
                    run,
                    call_id,
                    command,
                    pushes,
                    is_serious,
                    is_pending,
                    is_deferred: false,
                    resolution: None,
                    holder,
                    held_since,
                };
                self.requests.insert(id, asked);
            }
            EventKind::RequestEscalated { request, escalation, .. } => {
                assert_eq!(escalation.holder, self.next_holder(&self.requests[&request]));
                let asked = self.requests.get_mut(&request).unwrap();
                (asked.holder, asked.held_since) = (escalation.holder, at);
            }
            EventKind::RequestTurnedSerious { request, .. } => {
                self.requests.get_mut(&request).unwrap().is_serious = true;
            }
            EventKind::RequestDeferred { request } => {
                let is_wanted =
                    matches!(cause, Some(Command::Defer { request: named }) if *named == request);
                let asked = self.requests.get_mut(&request).unwrap();
                assert!(is_wanted && asked.blocks_call(), "{request} was deferred with no cause");
                asked.is_deferred = true;
            }
            EventKind::AllowUsed { request, call_id, .. } => {
                let run = self.runs.get_mut(&self.requests[&request].run).unwrap();
                assert!(run.allowed_once.contains(&request), "{request} let its call run twice");
                run.allowed_once.retain(|other| *other != request);
                run.repeated_calls.push(call_id);
            }
            EventKind::RequestClosed { request, resolution } => {
                self.check_resolution(&request, &resolution, cause);
                let asked = self.requests.get_mut(&request).unwrap();
                (asked.is_pending, asked.resolution) = (false, Some(resolution.clone()));
                let (run, command) =
                    (self.runs.get_mut(&asked.run).unwrap(), asked.command.clone());
                if resolution.state == RequestState::Allowed {
                    run.approved
                        .extend(asked.pushes.iter().map(|push| (push.clone(), asked.is_serious)));
                }
                match resolution.answer {
                    _ if command == OUTSIDE_HOST => {}
                    Some(Answer::Allow) if asked.is_deferred => run.allowed_once.push(request),
                    Some(Answer::Session) => {
                        drop(run.granted.insert(command, resolution.by.unwrap()))
                    }
                    Some(Answer::Deny) => drop(run.denied.insert(command, at)),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn next_holder(&self, asked: &RequestModel) -> Actor {
        let Actor::Run(last) = &asked.holder else { panic!("a request left the owner") };
        let above = self.lineage(last).skip(1).filter(|run| run.can_answer() && !asked.is_serious);
        above.map(|run| by(&run.id)).find(|actor| self.may(actor, &asked.command)).unwrap_or(OWNER)
    }

    fn check_resolution(&self, id: &RequestId, resolution: &Resolution, cause: Option<&Command>) {
        let asked = &self.requests[id];
        assert!(asked.is_pending, "{id} ended twice");
        let verdict = self.verdict(&asked.run, &asked.command);
        let (by, answer, passkey) = match cause {
            Some(Command::Answer { by, request, answer, passkey, .. }) if request == id => {
                (by, *answer, passkey)
            }
            _ => {
                return assert!(match resolution.state {
                    RequestState::Denied => verdict == Verdict::Deny,
                    RequestState::Withdrawn => {
                        matches!(cause, Some(Command::Claim { run, .. }) if *run == asked.run)
                            && asked.blocks_call()
                            || !self.runs[&asked.run].is_active()
                    }
                    RequestState::Unanswered => {
                        asked.holder == OWNER && self.due(asked).unwrap() <= resolution.at
                    }
                    RequestState::Allowed => verdict == Verdict::Allow && !asked.blocks_call(),
                    RequestState::Pending => false,
                });
            }
        };
        assert!(*by == OWNER || *by == asked.holder, "{by} answered another's request");
        assert_eq!((resolution.by.as_ref(), resolution.answer), (Some(by), Some(answer)));
        assert_eq!(resolution.state == RequestState::Denied, answer == Answer::Deny);
        if answer != Answer::Deny {
            self.check_acts(&asked.run, resolution.at);
            assert!(verdict < Verdict::Deny && self.may(by, &asked.command), "{by} went too far");
            let is_confirmed = passkey.as_ref().is_some_and(|proof| proof.request == *id);
            let is_confirmed = is_confirmed && *by == OWNER && answer == Answer::Allow;
            let is_serious = verdict == Verdict::Serious || asked.is_serious;
            assert!(is_confirmed || !is_serious, "{id} was allowed without its passkey");
        }
    }
}

/// A call gets the verdict of its rules, as earlier answers amend it.
pub(crate) fn check_reply(model: &TeamModel, now: Timestamp, command: &Command, reply: &Reply) {
    if let (Command::Push { run, updates }, Reply::Ruled(ruling)) = (command, reply) {
        // No rule of these histories allows a push.
        let RunModel { engine, approved, .. } = &model.runs[run];
        let is_own = engine.is_hosted() && updates[0].branch() == Some(&run.branch());
        let verdict =
            model.verdict(run, &format!("git push origin {}", updates[0].branch().unwrap()));
        let is_approved = approved.iter().any(|(shown, was_serious)| {
            *shown == updates[0] && (*was_serious || verdict == Verdict::Ask)
        });
        assert_eq!(ruling.verdict == Verdict::Allow, is_own || is_approved);
        return model.check_acts(run, now);
    }
    if let (Command::Connect { run, connection }, Reply::Connection(ruling)) = (command, reply) {
        assert_eq!(
            ruling.access,
            model.access(run, connection),
            "a connection got the wrong access"
        );
        return model.check_acts(run, now);
    }
    let (Command::Call { run, call }, Reply::Ruled(ruling)) = (command, reply) else { return };
    if let Some((id, _)) =
        model.requests.iter().find(|(_, asked)| (&asked.run, &asked.call_id) == (run, &call.id))
    {
        return assert_eq!(ruling.request.as_ref(), Some(id));
    }
    if model.runs[run].repeated_calls.contains(&call.id) {
        return assert_eq!(ruling.verdict, Verdict::Allow);
    }
    model.check_acts(run, now);
    let (run, command) = (&model.runs[run], call.input["command"].as_str().unwrap());
    let is_barred = run.denied.get(command).is_some_and(|at| now - *at < TimeDelta::minutes(10));
    let is_granted = run.granted.get(command).is_some_and(|granter| model.may(granter, command));
    let mut allowed_once = run.allowed_once.iter().map(|id| &model.requests[id]);
    let is_allowed_once =
        allowed_once.any(|asked| asked.command == command && model.allow_stands(asked));
    let deferred = model.requests.iter().find(|(_, asked)| {
        asked.is_pending && asked.is_deferred && asked.run == run.id && asked.command == command
    });
    let expected = match model.verdict(&run.id, command) {
        verdict @ (Verdict::Allow | Verdict::Deny) => verdict,
        _ if is_barred || run.engine == Engine::Codex => Verdict::Deny,
        Verdict::Ask if is_granted => Verdict::Allow,
        _ if is_allowed_once => Verdict::Allow,
        _ if let Some((id, _)) = deferred => return assert_eq!(ruling.request.as_ref(), Some(id)),
        verdict => verdict,
    };
    assert_eq!(ruling.verdict, expected);
    assert_eq!(ruling.request.is_some(), matches!(expected, Verdict::Ask | Verdict::Serious));
}

/// Spend is never refused for lack of money, and a hold only when it does not fit.
pub(crate) fn check_refusal(model: &TeamModel, command: &Command, refusal: &Refusal) {
    match command {
        Command::Spend { run, id, .. } => assert!(model.runs[run].entries.contains_key(id)),
        Command::Hold { run, max, .. } if refusal.code() == "cost" => {
            assert!(model.passed_by(run, *max).is_some(), "a hold that fits was refused");
        }
        _ => {}
    }
}

/// No child may do more than its parent. Only a start or new rules can change that.
pub(crate) fn check_chains(model: &TeamModel, team: &Team, command: &Command, reply: &Reply) {
    let is_touched = |run: &&RunModel| match reply {
        Reply::Started(started) => *started == run.id,
        _ => matches!(command, Command::Govern(_)),
    };
    for RunModel { id, parent, .. } in model.runs.values().filter(is_touched) {
        for command in COMMANDS {
            let verdict =
                team.check(id, &Call::bash(command), CallLocation::default()).unwrap().verdict;
            assert_eq!(verdict, model.verdict(id, command), "{id} is not held to its levels");
            assert!(parent.iter().all(|parent| verdict >= model.verdict(parent, command)));
        }
    }
}
