//! Picks random commands for a simulated team. Most fit its state, and some do not.

use kedalio_core::metering::CostBound;
use serde_json::from_value;

use super::auditor::{Entry, RunModel, TeamModel};
use super::dice::Dice;
use super::prelude::*;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// A team with more events than this is brought to its end.
const EVENTS_MAX: usize = 400;

pub(crate) struct CommandPicker<'a> {
    pub(crate) dice: &'a mut Dice,
    pub(crate) model: &'a TeamModel,
    pub(crate) team: &'a Team,
    /// The team's host, unless it is silent.
    pub(crate) host: Option<&'a str>,
    pub(crate) now: Timestamp,
}

impl CommandPicker<'_> {
    pub(crate) fn choose(mut self, is_quiet: bool) -> Command {
        match self.dice.below(100) {
            _ if let Some(host_command) = self.host_command() => host_command,
            _ if self.model.events > EVENTS_MAX => {
                Command::Stop { by: OWNER, run: self.team.lead(), summary: None }
            }
            0..40 if self.team.wants_review() && self.team.outcome() == Some(Outcome::Done) => {
                self.feedback()
            }
            0..50
                if self.may_hand_in()
                    && (is_quiet || self.model.runs.len() > 1 || self.team.wants_review()) =>
            {
                self.hand_in()
            }
            0..50 if !self.team.is_live() && !is_quiet => self.resume(),
            0..50 if is_quiet => {
                Command::Finish { run: self.active(), outcome: Outcome::Done, summary: None }
            }
            0..12 if self.model.runs.values().any(|run| !run.allowed_once.is_empty()) => {
                self.call()
            }
            0..12 if self.model.runs.keys().any(|run| self.model.has_deferred(run)) => {
                self.answer()
            }
            0..25 if let Some(run) = self.model.runs.values().find(|run| run.is_at_cap()) => {
                let needs = self.amount(&run.id);
                Command::AwaitMoney { run: run.id.clone(), needs }
            }
            0..15 => self.start(),
            15..40 if self.model.runs.len() < 3 => self.start(),
            15..30 => self.call(),
            30..33 => self.connect(),
            33..37 => self.push(),
            37..48 => self.answer(),
            48..66 => self.pay(),
            66..72 => self.extend(),
            72..77 => self.message(),
            77..80 => self.fault(),
            80..87 => self.end(),
            87..92 => self.govern(),
            _ => self.follow_up(),
        }
    }

    /// One of the host's duties. Now and then another host tries it.
    fn host_command(&mut self) -> Option<Command> {
        let host = self.host.filter(|_| !self.dice.one_in(3))?;
        let mut host_command = self.dice.any(host_commands(self.team, self.model, host))?;
        if let Command::Checked { result, .. } = &mut host_command {
            let usual = if self.team.wants_review() {
                Verification::Verified
            } else {
                Verification::CheckFailed
            };
            let others =
                [Verification::Verified, Verification::CheckFailed, Verification::Unchecked];
            result.verification = self.dice.seldom(4, &others).unwrap_or(usual);
        }
        if let Command::Claim { host, .. }
        | Command::Release { host, .. }
        | Command::Checked { host, .. } = &mut host_command
            && self.dice.one_in(16)
        {
            *host = self.dice.pick(&HOSTS).into();
        }
        Some(host_command)
    }

    fn may_hand_in(&self) -> bool {
        let lead = self.model.lead();
        lead.is_active() && lead.is_claimed && self.model.live(&lead.id) == 1
    }

    /// The lead reads its messages, and ends its turn.
    fn hand_in(&mut self) -> Command {
        let run = self.team.lead();
        if !self.team.inbox(&run).unwrap().is_empty() {
            return Command::MarkRead { run, through: u64::MAX };
        }
        Command::EndTurn { run, summary: self.dice.seldom(5, &[QUESTION]).map(str::to_owned) }
    }

    /// Red CI, a conflict or a review, which the team may have had already.
    fn feedback(&mut self) -> Command {
        let keys = (0..2).map(|_| self.dice.below(12).to_string()).collect();
        Command::Rework { keys, feedback: "Mend it".into() }
    }

    /// An outage or its end, a dead engine, a usage limit, or an agent that cannot go on.
    fn fault(&mut self) -> Command {
        use DelayCause::{Background, Check, Engine, Gateway, Network, Overloaded, RateLimited};
        let run = self.run_that(|run| run.is_active() && run.is_claimed);
        match self.dice.below(8) {
            0 => Command::ReportDelay { run, delay: None },
            1 if let Some(host) = self.team.host() => claim(run, host.into()),
            2 | 3 => Command::UseFallback { run, from: self.dice.pick(&ACCOUNTS).into() },
            4 => {
                let failure = self.dice.pick(&[
                    Failure::GaveUp,
                    Failure::Blocked,
                    Failure::Loop,
                    Failure::Check,
                ]);
                Command::Fail { run: self.active_child(), failure, summary: None }
            }
            _ => {
                let cause = self.dice.pick(&[
                    Background,
                    Check,
                    Engine,
                    Gateway,
                    Network,
                    Overloaded,
                    RateLimited,
                ]);
                let until = Some(self.now + self.dice.span(&["1s", "20m"]));
                Command::ReportDelay { run, delay: Some(Delay { cause, since: self.now, until }) }
            }
        }
    }

    fn follow_up(&mut self) -> Command {
        let known = self.dice.any(&self.model.follow_ups).filter(|_| self.dice.one_in(6));
        if let Some((id, promise)) = known {
            return Command::CancelFollowUp {
                by: self.superior(&promise.run),
                follow_up: id.clone(),
            };
        }
        // Often one that has some already, so that they share.
        let (model, is_picky) = (self.model, self.dice.one_in(3));
        let run = self.run_that(|run| run.is_active() && (!is_picky || model.ahead(&run.id) > 0));
        if model.ahead(&run) > 0 && self.dice.one_in(2) {
            return Command::Finish { run, outcome: Outcome::Done, summary: None };
        }
        let at = self.now + self.dice.span(&["1s", "3m", "10m", "10m", "1h", "3h", "26h"]);
        Command::FollowUp { run, brief: "Look again".into(), at, key: self.dice.key() }
    }

    /// Mostly a run that is `wanted`, and sometimes any.
    fn run_that(&mut self, wanted: impl Fn(&RunModel) -> bool) -> RunId {
        let runs = || self.model.runs.values();
        let mut fitting: Vec<_> = runs().filter(|run| wanted(run)).collect();
        if fitting.is_empty() || self.dice.one_in(12) {
            fitting = runs().collect();
        }
        self.dice.pick(&fitting).id.clone()
    }

    fn active(&mut self) -> RunId {
        self.run_that(RunModel::is_active)
    }

    fn active_child(&mut self) -> RunId {
        self.run_that(|run| run.is_active() && run.parent.is_some())
    }

    /// Mostly the owner or an ancestor of `run`, and sometimes any run.
    fn superior(&mut self, run: &RunId) -> Actor {
        let mut actors: Vec<_> = self.model.lineage(run).skip(1).map(|run| by(&run.id)).collect();
        actors.push(OWNER);
        if self.dice.one_in(10) { by(&self.active()) } else { self.dice.pick(&actors) }
    }

    /// A part of what `run` has available, or all of it, or a little more.
    fn amount(&mut self, run: &RunId) -> Usd {
        let all = self.model.available(run);
        let over = [all, all + Usd::nanos(1), all + usd("1")];
        self.dice.seldom(4, &over).unwrap_or_else(|| all / self.dice.pick(&[2, 3, 9, 20]))
    }

    /// An overrun that leaves the team alive, but with less than its runs were promised.
    fn nearly_all(&self) -> Usd {
        let lead = self.team.lead();
        let taken = self.model.committed(&lead) + usd("0.10");
        self.model.runs[&lead].budget.cost.saturating_sub(taken)
    }

    /// Often makes serious what a run was allowed for its session.
    fn govern(&mut self) -> Command {
        let mut governance = self.dice.governance();
        let granted = self.model.runs.values().flat_map(|run| run.granted.keys()).next();
        if let Some(command) = granted.filter(|_| self.dice.one_in(2)) {
            let serious = json!({"serious": [format!("Bash({command}:*)")]});
            governance.restrictions.push(from_value(serious).unwrap());
        }
        Command::Govern(governance)
    }

    fn start(&mut self) -> Command {
        let parent = self.run_that(|run| run.is_active() && run.budget.agents > 1);
        let budget = BudgetSpec {
            tokens: None,
            cost: self.dice.one_in(3).then(|| self.amount(&parent)),
            depth: self.dice.seldom(6, &[1, 2, 3]),
            concurrent: self.dice.seldom(6, &[1, 2, 5]),
            agents: self.dice.pick(&[None, Some(2), Some(3), Some(4)]),
            deadline: self.dice.seldom(4, &["3m", "30m", "3h"]).map(parse),
        };
        let child = ChildSpec {
            key: self.dice.key(),
            budget: Some(budget),
            delegation: (!self.dice.one_in(4)).then(|| self.dice.delegation(4)),
            engine: self.dice.seldom(4, &[Engine::External, Engine::ClaudeCode, Engine::Codex]),
            ..ChildSpec::new("Do a part")
        };
        Command::StartChild { parent, child }
    }

    /// Often a call that an ancestor may allow, or one that earlier answers bear on.
    fn call(&mut self) -> Command {
        let model = self.model;
        let deferred = model.requests.iter().filter(|(id, asked)| {
            let is_open = asked.is_pending || model.runs[&asked.run].allowed_once.contains(id);
            asked.is_deferred && is_open && asked.pushes.is_empty()
        });
        if let Some((_, asked)) = self.dice.any(deferred).filter(|_| self.dice.one_in(2)) {
            let call = ToolCall::new(self.dice.below(40).to_string(), Call::bash(&asked.command));
            return Command::Call { run: asked.run.clone(), call };
        }
        let callers = model.runs.values().filter(|run| run.is_active());
        let calls = callers.flat_map(|run| COMMANDS.map(|command| (run.id.clone(), command)));
        let was_asked = |(run, command): &(RunId, &str)| {
            model
                .requests
                .values()
                .any(|request| request.run == *run && request.command == *command)
        };
        let is_for_a_run = |(run, command): &(RunId, &str)| {
            !model.may(&by(run), command)
                && model.lineage(run).any(|run| run.is_active() && model.may(&by(&run.id), command))
        };
        let mut calls: Vec<_> = match self.dice.below(4) {
            0 => Vec::new(),
            1 => calls.filter(was_asked).collect(),
            _ => calls.filter(is_for_a_run).collect(),
        };
        if calls.is_empty() {
            calls.push((self.active_child(), self.dice.pick(&COMMANDS)));
        }
        let (run, command) = self.dice.pick(&calls);
        let call = ToolCall::new(self.dice.below(40).to_string(), Call::bash(command));
        Command::Call { run, call }
    }

    /// Often by a run that has asked for the host before.
    fn connect(&mut self) -> Command {
        let is_picky = self.dice.one_in(2);
        let run = self.run_that(|run| run.is_active() && (!is_picky || run.host_request.is_some()));
        let (port, is_package_host) = (self.dice.pick(&[80, 443]), self.dice.one_in(4));
        let connection = Connection { host: OUTSIDE_HOST.into(), port, is_package_host };
        Command::Connect { run, connection }
    }

    /// Often a push that a request has shown, or the report that it landed.
    fn push(&mut self) -> Command {
        let shown = self.model.requests.values().filter(|request| !request.pushes.is_empty());
        let shown: Vec<_> =
            shown.map(|request| (request.run.clone(), request.pushes.clone())).collect();
        let (run, updates) = if shown.is_empty() || self.dice.one_in(4) {
            let run = self.active();
            let branch = self.dice.seldom(4, &[run.branch()]).unwrap_or("side".into());
            let commit = Some(self.dice.pick(&["a", "b"]).repeat(40));
            (run, vec![RefUpdate { name: format!("refs/heads/{branch}"), commit, forced: false }])
        } else {
            self.dice.pick(&shown)
        };
        match self.dice.below(6) {
            0 => Command::Landed { run, updates },
            1 => {
                let problem = self.dice.pick(&[None, Some("Down".into())]);
                let hosted = self.model.runs.values().find(|run| run.engine.is_hosted());
                let run = hosted.map_or(run, |run| run.id.clone());
                let host = self.host.unwrap_or(HOSTS[0]).into();
                Command::Published {
                    run,
                    host,
                    commit: Some(COMMIT.into()),
                    problem,
                    held_back: None,
                }
            }
            _ => Command::Push { run, updates },
        }
    }

    fn answer(&mut self) -> Command {
        let is_any = self.dice.one_in(10);
        let requests =
            self.model.requests.iter().filter(|(_, request)| request.is_pending || is_any);
        let requests: Vec<_> = requests.collect();
        if requests.is_empty() {
            return self.call();
        }
        let (request, asked) = self.dice.pick(&requests);
        if asked.is_deferred && self.dice.one_in(4) {
            return Command::EndTurn { run: asked.run.clone(), summary: None };
        }
        if !asked.is_deferred && self.dice.one_in(3) {
            return Command::Defer { request: request.clone() };
        }
        let others = [OWNER, by(&asked.run), self.superior(&asked.run)];
        let by = self.dice.seldom(4, &others).unwrap_or(asked.holder.clone());
        if by != OWNER && self.dice.one_in(3) {
            return Command::PassUp { by, request: request.clone(), note: None };
        }
        let stranger = parse("t-q999");
        let tied_to = self.dice.pick(&[None, Some(request), Some(request), Some(&stranger)]);
        let passkey =
            tied_to.map(|tied| Passkey { request: tied.clone(), credential: "phone".into() });
        let answer = self.dice.pick(&[Answer::Allow, Answer::Session, Answer::Deny]);
        Command::Answer { by, request: request.clone(), answer, note: None, passkey }
    }

    fn pay(&mut self) -> Command {
        let run = if self.dice.one_in(3) { self.active() } else { self.active_child() };
        let (id, amount) = (self.dice.below(30).to_string(), self.amount(&run));
        let open = self.model.runs.values().flat_map(|run| {
            run.entries.iter().filter_map(|(id, entry)| match entry {
                Entry::Held(max) | Entry::Presumed(max) => Some((run.id.clone(), id.clone(), *max)),
                Entry::Spent { .. } => None,
            })
        });
        let open: Vec<_> = open.collect();
        let is_metered = self.model.spec.engine_config.metered;
        match self.dice.below(9) {
            roll @ 0..4 if !open.is_empty() && (roll < 2 || is_metered) => {
                let (run, id, max) = self.dice.pick(&open);
                let most = if is_metered { max } else { max + usd("1") };
                let cost = self.dice.pick(&[max / 4, max / 2, max, most]);
                Command::Spend { run, id, cost, estimate: false }
            }
            2 | 3 if !is_metered => {
                let cost = self.dice.seldom(3, &[self.nearly_all()]).unwrap_or(amount);
                Command::Spend { run, id, cost, estimate: self.dice.one_in(4) }
            }
            4 => {
                let model = self.model;
                let run = self.run_that(|run| run.is_active() && model.may_regain_money(&run.id));
                let needs = self.model.available(&run) + usd(self.dice.pick(&["0", "0.01", "3"]));
                Command::AwaitMoney { run, needs }
            }
            5 => {
                let bound = CostBound::new(self.dice.pick(&[9_000, 90_000]), 64_000);
                let price = json!({"model": "m", "rates": {"input": "5", "output": "50"}});
                Command::HoldCall { run, id, bound, price: from_value(price).unwrap() }
            }
            6 if self.dice.one_in(3) => {
                Command::AwaitReset { run, until: self.now + self.dice.span(&["4m", "5h"]) }
            }
            6 => Command::AwaitMoney { run, needs: amount },
            _ => Command::Hold { run, id, max: amount },
        }
    }

    fn extension(&mut self, by: &Actor) -> Extension {
        Extension {
            cost: self.dice.pick(&[None, Some("0.50"), Some("2"), Some("8")]).map(usd),
            deadline: self.dice.seldom(if *by == OWNER { 2 } else { 12 }, &["1h", "2d"]).map(parse),
            key: self.dice.key(),
        }
    }

    fn extend(&mut self) -> Command {
        if self.model.runs.values().any(RunModel::may_go_on) && !self.dice.one_in(4) {
            return self.resume();
        }
        let run = self.run_that(|run| run.is_active() || run.may_go_on());
        let by = self.superior(&run);
        Command::Fund { extension: self.extension(&by), by, run }
    }

    fn resume(&mut self) -> Command {
        // Often one whose share its parent has since given away.
        let (model, is_picky) = (self.model, self.dice.one_in(2));
        let is_late = |run: &RunModel| {
            let unused = run.budget.cost.saturating_sub(model.committed(&run.id));
            run.parent.as_ref().is_some_and(|parent| model.available(parent) < unused)
        };
        let is_picky = is_picky && model.runs.values().any(|run| run.may_go_on() && is_late(run));
        let run = self.run_that(|run| run.may_go_on() && (!is_picky || is_late(run)));
        if self.dice.one_in(5) {
            let (run, extension) = (self.run_that(|run| !run.is_live()), self.extension(&OWNER));
            return Command::Continue { run, brief: "Also this".into(), extension };
        }
        let by = self.superior(&run);
        Command::Resume { extension: self.extension(&by), by, run }
    }

    fn message(&mut self) -> Command {
        let run = self.active();
        match self.dice.below(3) {
            0 => {
                let (by, text) = (self.superior(&run), self.dice.pick(&["One", "Two"]).into());
                Command::Send { by, to: run, text, key: self.dice.key() }
            }
            1 => Command::MarkRead { run, through: self.dice.pick(&[1, 3, u64::MAX]) },
            _ => Command::AwaitMessage { run },
        }
    }

    fn end(&mut self) -> Command {
        // A lead that is alone is left to run out, so that the history can go on.
        let run = self.active_child();
        if self
            .team
            .subtree(&run)
            .unwrap()
            .iter()
            .all(|run| run.parent.is_none() || !run.state.is_live())
        {
            return self.start();
        }
        let outcomes = [
            Outcome::Done,
            Outcome::Failed,
            Outcome::OutOfBudget,
            Outcome::OutOfBudget,
            Outcome::Lost,
        ];
        match self.dice.below(8) {
            // The host has restarted.
            7 if let Some(host) = self.team.host() => claim(run, host.into()),
            1 | 2 => Command::Stop { by: self.superior(&run), run, summary: None },
            3 | 4 => Command::EndTurn {
                run,
                summary: self.dice.seldom(4, &[QUESTION]).map(str::to_owned),
            },
            _ => Command::Finish { run, outcome: self.dice.pick(&outcomes), summary: None },
        }
    }
}

/// What the team's host has to do. If no host has taken the team, `host` does.
pub(crate) fn host_commands(team: &Team, model: &TeamModel, host: &str) -> Vec<Command> {
    let mut host_commands = Vec::new();
    for duty in model.runs.keys().filter_map(|id| team.host_run(id).unwrap()) {
        let (run, host) = (duty.id, team.host().unwrap_or(host).to_owned());
        if duty.ending.is_some() {
            host_commands.push(Command::Release {
                run,
                host,
                commit: Some(COMMIT.into()),
                problem: None,
            });
        } else if duty.state == RunState::Queued {
            host_commands.push(claim(run, host));
        } else if model.runs[&run].awaits_check() {
            let result =
                CheckResult { verification: Verification::Verified, ..CheckResult::default() };
            host_commands.push(Command::Checked { run, host, result: Box::new(result) });
        }
    }
    host_commands
}

fn claim(run: RunId, host: String) -> Command {
    Command::Claim { context: Context::new(format!("/runs/{run}")), run, host }
}
