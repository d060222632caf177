//! Chooses the next move. Most fit the team's state, and some are wild.

use chrono::TimeDelta;

use super::books::{Booked, Books, Entry, Stage};
use super::dice::{COMMANDS, Dice};
use crate::harness::*;

pub(super) enum Move {
    Give(Box<Command>),
    /// Gives an earlier command again.
    Repeat(usize),
    /// Time passes, but the timer is late.
    Drift(Timestamp),
    /// The timer fires.
    Wake(Timestamp),
}

pub(super) struct Player<'a> {
    pub(super) dice: Dice,
    pub(super) books: &'a Books,
    pub(super) team: &'a Team,
    pub(super) now: Timestamp,
}

impl Player<'_> {
    pub(super) fn choose(mut self) -> Move {
        let roll = self.dice.below(100);
        let command = match roll {
            _ if let Some(chore) = self.chore() => chore,
            0..15 => self.start(),
            15..33 => self.call(),
            33..37 => self.push(),
            37..48 => self.answer(),
            48..66 => self.pay(),
            66..72 => self.extend(),
            72..80 => self.mail(),
            80..85 => self.end(),
            85..91 => self.govern(),
            91..93 => return Move::Repeat(self.dice.below(64)),
            _ => return self.pass_time(),
        };
        Move::Give(Box::new(command))
    }

    /// What keeps a team moving: a host's duties, and the owner reviving a team that has ended.
    fn chore(&mut self) -> Option<Command> {
        if self.dice.one_in(3) {
            return None;
        }
        let awaits_host = |it: &&Booked| it.is_queued() || matches!(it.stage, Stage::Ending(_));
        let Some(Booked { id, stage, .. }) = self.books.runs.values().find(awaits_host) else {
            return (!self.team.is_live()).then(|| self.resume());
        };
        let is_rival = self.team.host().is_some() && self.dice.one_in(16);
        let (run, host) = (id.clone(), if is_rival { "other" } else { HOST }.into());
        Some(match stage {
            Stage::Active => claim(run, host),
            _ => Command::Release { run, host, commit: Some(COMMIT.into()), problem: None },
        })
    }

    /// Mostly a run that is `wanted`, and sometimes any.
    fn run_that(&mut self, wanted: impl Fn(&Booked) -> bool) -> RunId {
        let runs = || self.books.runs.values();
        let mut fitting: Vec<_> = runs().filter(|it| wanted(it)).collect();
        if fitting.is_empty() || self.dice.one_in(12) {
            fitting = runs().collect();
        }
        self.dice.pick(&fitting).id.clone()
    }

    fn active(&mut self) -> RunId {
        self.run_that(Booked::is_active)
    }

    fn active_child(&mut self) -> RunId {
        self.run_that(|it| it.is_active() && it.parent.is_some())
    }

    /// Mostly the owner or an ancestor of `run`, and sometimes any run.
    fn superior(&mut self, run: &RunId) -> Actor {
        let mut actors: Vec<_> = self.books.lineage(run).skip(1).map(|it| by(&it.id)).collect();
        actors.push(OWNER);
        if self.dice.one_in(10) { by(&self.active()) } else { self.dice.pick(&actors) }
    }

    /// A part of what `run` has available, or all of it, or a little more.
    fn amount(&mut self, run: &RunId) -> Usd {
        let all = self.books.available(run);
        let over = [all, all + Usd::nanos(1), all + usd("1")];
        self.dice.seldom(4, &over).unwrap_or_else(|| all / self.dice.pick(&[2, 3, 9, 20]))
    }

    /// An overrun that leaves the team alive, but with less than its runs were promised.
    fn nearly_all(&self) -> Usd {
        let lead = self.team.lead();
        let taken = self.books.committed(&lead) + usd("0.10");
        self.books.runs[&lead].budget.cost.saturating_sub(taken)
    }

    /// Often makes serious what a run was allowed for its session.
    fn govern(&mut self) -> Command {
        let mut governance = self.dice.governance();
        let granted = self.books.runs.values().flat_map(|it| it.granted.keys()).next();
        if let Some(command) = granted.filter(|_| self.dice.one_in(2)) {
            let serious = json!({"serious": [format!("Bash({command}:*)")]});
            governance.restrictions.push(from_json(serious));
        }
        Command::Govern(governance)
    }

    fn start(&mut self) -> Command {
        let parent = self.run_that(|it| it.is_active() && it.budget.agents > 1);
        let budget = BudgetSpec {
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
        let books = self.books;
        let callers = books.runs.values().filter(|it| it.is_active());
        let calls = callers.flat_map(|it| COMMANDS.map(|command| (it.id.clone(), command)));
        let was_asked = |(run, command): &(RunId, &str)| {
            books.requests.values().any(|it| it.run == *run && it.command == *command)
        };
        let is_for_a_run = |(run, command): &(RunId, &str)| {
            !books.may(&by(run), command)
                && books.lineage(run).any(|it| it.is_active() && books.may(&by(&it.id), command))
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

    /// Often a push that a request has shown, or the news that it landed.
    fn push(&mut self) -> Command {
        let shown = self.books.requests.values().filter(|it| !it.pushes.is_empty());
        let shown: Vec<_> = shown.map(|it| (it.run.clone(), it.pushes.clone())).collect();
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
                let hosted = self.books.runs.values().find(|it| it.engine.is_hosted());
                let run = hosted.map_or(run, |it| it.id.clone());
                Command::Published { run, host: HOST.into(), commit: Some(COMMIT.into()), problem }
            }
            _ => Command::Push { run, updates },
        }
    }

    fn answer(&mut self) -> Command {
        let is_wild = self.dice.one_in(10);
        let requests = self.books.requests.iter().filter(|(_, it)| it.is_pending || is_wild);
        let requests: Vec<_> = requests.collect();
        if requests.is_empty() {
            return self.call();
        }
        let (request, asked) = self.dice.pick(&requests);
        let others = [OWNER, by(&asked.run), self.superior(&asked.run)];
        let by = self.dice.seldom(4, &others).unwrap_or(asked.holder.clone());
        if by != OWNER && self.dice.one_in(3) {
            return Command::PassUp { by, request: request.clone(), note: None };
        }
        let stranger = parse("t-q999");
        let tied_to = self.dice.pick(&[None, Some(request), Some(request), Some(&stranger)]);
        let passkey = tied_to.map(|it| Passkey { request: it.clone(), credential: "phone".into() });
        let answer = self.dice.pick(&[Answer::Allow, Answer::Session, Answer::Deny]);
        Command::Answer { by, request: request.clone(), answer, note: None, passkey }
    }

    fn pay(&mut self) -> Command {
        let run = if self.dice.one_in(3) { self.active() } else { self.active_child() };
        let (id, amount) = (self.dice.below(30).to_string(), self.amount(&run));
        let open = self.books.runs.values().flat_map(|run| {
            run.entries.iter().filter_map(|(id, entry)| match entry {
                Entry::Held(max) | Entry::Presumed(max) => Some((run.id.clone(), id.clone(), *max)),
                Entry::Spent { .. } => None,
            })
        });
        let open: Vec<_> = open.collect();
        match self.dice.below(8) {
            0 | 1 if !open.is_empty() => {
                let (run, id, max) = self.dice.pick(&open);
                let cost = self.dice.pick(&[max / 4, max / 2, max, max + usd("1")]);
                Command::Spend { run, id, cost, estimate: false }
            }
            2 | 3 => {
                let cost = self.dice.seldom(3, &[self.nearly_all()]).unwrap_or(amount);
                Command::Spend { run, id, cost, estimate: self.dice.one_in(4) }
            }
            4 => {
                let books = self.books;
                let run = self.run_that(|it| it.is_active() && books.may_regain_money(&it.id));
                let needs = self.books.available(&run) + usd(self.dice.pick(&["0", "0.01", "3"]));
                Command::AwaitMoney { run, needs }
            }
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
        if self.books.runs.values().any(Booked::ran_out) && !self.dice.one_in(4) {
            return self.resume();
        }
        let run = self.run_that(|it| it.is_active() || it.ran_out());
        let by = self.superior(&run);
        Command::Fund { extension: self.extension(&by), by, run }
    }

    fn resume(&mut self) -> Command {
        // Often one whose share its parent has since given away.
        let (books, is_picky) = (self.books, self.dice.one_in(2));
        let is_late = |it: &Booked| {
            let unused = it.budget.cost.saturating_sub(books.committed(&it.id));
            it.parent.as_ref().is_some_and(|parent| books.available(parent) < unused)
        };
        let is_picky = is_picky && books.runs.values().any(|it| it.ran_out() && is_late(it));
        let run = self.run_that(|it| it.ran_out() && (!is_picky || is_late(it)));
        let by = self.superior(&run);
        Command::Resume { extension: self.extension(&by), by, run }
    }

    fn mail(&mut self) -> Command {
        let run = self.active();
        match self.dice.below(3) {
            0 => {
                let (by, text) = (self.superior(&run), self.dice.pick(&["One", "Two"]).into());
                Command::Send { by, to: run, text, key: self.dice.key() }
            }
            1 => Command::MarkRead { run, through: self.dice.pick(&[1, 3, u64::MAX]) },
            _ => Command::AwaitMail { run },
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
            .all(|it| it.parent.is_none() || !it.state.is_live())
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
            0 => Command::LoseHost,
            7 if self.team.host().is_some() => claim(run, HOST.into()),
            1 | 2 => Command::Stop { by: self.superior(&run), run, summary: None },
            3 | 4 => Command::Rest { run, summary: None },
            _ => Command::Finish { run, outcome: self.dice.pick(&outcomes), summary: None },
        }
    }

    fn pass_time(&mut self) -> Move {
        let later = self.now + parse::<Span>(self.dice.pick(&["1s", "4m", "4m", "11m", "1h"]));
        let due = self.team.poll_timeout().unwrap_or(later).max(self.now);
        match self.dice.below(8) {
            0 => Move::Drift(later),
            1 => Move::Wake(due - TimeDelta::nanoseconds(1)),
            2 => Move::Wake(due),
            3..6 => Move::Wake(due.min(later)),
            _ => Move::Wake(later),
        }
    }
}

fn claim(run: RunId, host: String) -> Command {
    Command::Claim { context: Context::new(format!("/runs/{run}")), run, host }
}
