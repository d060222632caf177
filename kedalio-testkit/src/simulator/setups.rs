//! Random rules, teams and assignments for the simulator.

use serde_json::from_value;

use super::dice::Dice;
use super::prelude::*;

/// Zones, each with an instant at which its clocks change.
const CLOCK_CHANGES: [(&str, &str); 8] = [
    ("Europe/Rome", "2027-03-28T01:00:00Z"),
    ("Europe/Rome", "2027-10-31T01:00:00Z"),
    ("America/New_York", "2027-03-14T07:00:00Z"),
    ("America/New_York", "2027-11-07T06:00:00Z"),
    ("Australia/Lord_Howe", "2027-04-03T15:00:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30:00Z"),
    ("America/Santiago", "2027-04-04T03:00:00Z"),
    ("America/Santiago", "2027-09-05T04:00:00Z"),
];
const MONTH_END: &str = "2028-01-01T00:00:00Z";
const SCHEDULES: [&str; 6] = [
    "30 0-2,23 * * *",
    "0,15,45 1,2 * * *",
    "*/30 0-2 * * *",
    "15 */3 * * *",
    "0 0,2,8 * * 1-5",
    "0 9 13 * 5",
];
const GRACES: [&str; 4] = ["5m", "1h", "1h", "4h"];

impl Dice {
    /// A zone, and a time shortly before its clocks change or a month ends.
    pub(crate) fn start(&mut self) -> (Zone, Timestamp) {
        let (zone, change) = self.pick(&CLOCK_CHANGES);
        let change = self.seldom(4, &[MONTH_END]).unwrap_or(change);
        (parse(zone), parse::<Timestamp>(change) - TimeDelta::hours(self.pick(&[2, 5, 14])))
    }

    pub(crate) fn span(&mut self, spans: &[&str]) -> DurationSpec {
        parse(self.pick(spans))
    }

    pub(crate) fn plan(&mut self, now: Timestamp, other: Option<AssignmentId>) -> Plan {
        let when = if self.one_in(6) { self.backlog(&[1, 2, 3]) } else { self.when(now, other) };
        Plan {
            budget: self.budget(),
            grace: self.span(&GRACES),
            daily_cap: usd(self.pick(&["10", "25", "50"])),
            ..Plan::new("Check production", self.pick(&PROJECTS), when)
        }
    }

    /// `plan` with some of its settings changed, now and then in a way that is refused.
    pub(crate) fn edited(
        &mut self,
        mut plan: Plan,
        now: Timestamp,
        other: Option<AssignmentId>,
    ) -> Plan {
        if !self.one_in(4) {
            let is_backlog = plan.when.is_backlog() != self.one_in(16);
            plan.when = if is_backlog {
                self.backlog(&[0, 1, 1, 1, 2, 3, 3])
            } else {
                self.when(now, other)
            };
        }
        plan.budget.cost = self.seldom(3, &[4, 10, 12]).map(Usd::dollars).or(plan.budget.cost);
        plan.grace = self.seldom(2, &GRACES).map_or(plan.grace, parse);
        plan.daily_cap = self.seldom(4, &["10", "25", "50"]).map_or(plan.daily_cap, usd);
        plan.project = self.seldom(8, &PROJECTS).map_or(plan.project, str::to_owned);
        plan
    }

    /// Caps near what was `booked` today and in this month, so that they soon matter.
    pub(crate) fn caps(&mut self, [today, month, _]: [Usd; 3]) -> Caps {
        let mut near = |booked: Usd| {
            let amount = self.seldom(8, &[booked / 2]).unwrap_or(booked)
                + usd(self.pick(&["0", "2", "5", "9", "14"]));
            self.one_in(2).then_some(amount)
        };
        Caps { daily: near(today), monthly: near(month) }
    }

    fn backlog(&mut self, at_once: &[u32]) -> When {
        When::Backlog { backlog: Backlog { at_once: self.pick(at_once) } }
    }

    fn when(&mut self, now: Timestamp, other: Option<AssignmentId>) -> When {
        match (self.below(9), other) {
            (0..3, Some(after)) => {
                let outcomes = self.pick(&[&[][..], &[], &[Outcome::Done, Outcome::Expired]]);
                When::After { after, outcomes: outcomes.to_vec() }
            }
            (3 | 4, _) => from_value(self.pick(&[
                json!({"webhook": {"signed": false}}),
                json!({"label": "fix"}),
                json!({"mail": {"mailbox": "work", "from": ["@example.com"]}}),
                json!({"calendar": {"name": "work"}}),
            ]))
            .unwrap(),
            (5, _) => When::At { at: now + self.span(&["1s", "40m", "5h"]) },
            _ => When::Cron { cron: parse(self.pick(&SCHEDULES)) },
        }
    }

    pub(crate) fn key(&mut self) -> Option<String> {
        self.one_in(2).then(|| self.below(12).to_string())
    }

    /// Rules for some of the commands, each with a chance of `eighths` in eight.
    fn rules(&mut self, eighths: usize) -> Vec<String> {
        let chosen = COMMANDS.iter().filter(|_| self.below(8) < eighths);
        let mut rules: Vec<_> = chosen.map(|command| rule_for(command)).collect();
        rules.extend((self.below(12) < eighths).then(|| rule_for(OUTSIDE_HOST)));
        rules
    }

    fn restriction(&mut self, lists: &[&str]) -> Value {
        let subject = self.seldom(8, &[OUTSIDE_HOST]).unwrap_or_else(|| self.pick(&COMMANDS));
        json!({ self.pick(lists): [rule_for(subject)] })
    }

    pub(crate) fn delegation(&mut self, eighths: usize) -> Delegation {
        let restricted = self.one_in(4).then(|| self.restriction(&["ask", "serious", "deny"]));
        let mut lists = restricted.unwrap_or(json!({}));
        lists["allow"] = json!(self.rules(eighths));
        from_value(lists).unwrap()
    }

    pub(crate) fn governance(&mut self) -> Governance {
        let lists = ["serious", "ask", "serious", "deny"];
        Governance {
            delegation: self.one_in(2).then(|| self.delegation(7)),
            restrictions: Vec::from_iter(
                self.one_in(2).then(|| from_value(self.restriction(&lists)).unwrap()),
            ),
            engine_configs: Engine::ALL.map(engine_config).into(),
            fallback: self.one_in(2).then(|| EngineConfig {
                account: Some(ACCOUNTS[1].into()),
                metered: true,
                ..engine_config(Engine::ClaudeCode)
            }),
            ..Governance::default()
        }
    }

    /// The agents of a team on a metered account hold every cost first.
    pub(crate) fn team(&mut self) -> TeamSpec {
        let engine_config =
            engine_config(self.pick(&[Engine::External, Engine::External, Engine::ClaudeCode]));
        let rules = if self.one_in(3) { self.restriction(&["serious"]) } else { json!({}) };
        let is_hosted = engine_config.engine.is_hosted();
        TeamSpec {
            check: (is_hosted && !self.one_in(3))
                .then(|| Check { command: "make test".into(), folder: None }),
            project: (!self.one_in(4)).then(|| self.pick(&PROJECTS).into()),
            wants_review: is_hosted && self.one_in(3),
            engine_config: EngineConfig {
                account: is_hosted.then(|| ACCOUNTS[0].into()),
                metered: is_hosted && self.one_in(2),
                ..engine_config
            },
            delegation: (!self.one_in(8)).then(|| self.delegation(7)),
            rules: from_value(rules).unwrap(),
            budget: self.budget(),
            answer_within: self.seldom(2, &["1m"]).map(parse),
            owner_answer_within: self.seldom(2, &["2m", "20m"]).map(parse),
            follow_ups_a_day: self.seldom(3, &[2, 9]),
            ..TeamSpec::new("Lead the work")
        }
    }

    fn budget(&mut self) -> BudgetSpec {
        BudgetSpec {
            tokens: None,
            cost: Some(Usd::dollars(10)),
            depth: Some(self.pick(&[3, 4])),
            concurrent: Some(self.pick(&[3, 4, 6])),
            agents: Some(self.pick(&[6, 12])),
            deadline: Some(self.span(&["2h", "2h", "1d"])),
        }
    }
}

fn engine_config(engine: Engine) -> EngineConfig {
    EngineConfig { engine, ..EngineConfig::default() }
}
