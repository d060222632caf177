//! Turns random numbers into choices, rules and teams.

use crate::harness::*;

/// Every command that is called. No rule for one matches another, and none is in the baseline.
pub(super) const COMMANDS: [&str; 4] = ["build", "lint", "deploy", "wipe"];

#[derive(Debug)]
pub(super) struct Dice {
    rolls: [u16; 16],
    used: usize,
}

impl Dice {
    pub(super) fn new(rolls: [u16; 16]) -> Self {
        Self { rolls, used: 0 }
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        let at = self.used % self.rolls.len();
        let roll = usize::from(self.rolls[at]);
        self.rolls[at] = u16::try_from(roll / count).unwrap();
        self.used += 1;
        roll % count
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(super) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// Nothing, or in one case of `count` one of `items`.
    pub(super) fn seldom<T: Clone>(&mut self, count: usize, items: &[T]) -> Option<T> {
        self.one_in(count).then(|| self.pick(items))
    }

    pub(super) fn key(&mut self) -> Option<String> {
        self.one_in(2).then(|| self.below(12).to_string())
    }

    /// Rules for some of the commands, each with a chance of `eighths` in eight.
    fn rules(&mut self, eighths: usize) -> Vec<String> {
        let chosen = COMMANDS.iter().filter(|_| self.below(8) < eighths);
        chosen.map(|command| format!("Bash({command}:*)")).collect()
    }

    fn restriction(&mut self, lists: &[&str]) -> Value {
        json!({ self.pick(lists): [format!("Bash({}:*)", self.pick(&COMMANDS))] })
    }

    pub(super) fn delegation(&mut self, eighths: usize) -> Delegation {
        let restricted = self.one_in(4).then(|| self.restriction(&["ask", "serious", "deny"]));
        let allowed = json!({"allow": self.rules(eighths)});
        from_json(changed(restricted.unwrap_or(json!({})), allowed))
    }

    pub(super) fn governance(&mut self) -> Governance {
        let lists = ["serious", "ask", "serious", "deny"];
        Governance {
            delegation: self.one_in(2).then(|| self.delegation(7)),
            restrictions: Vec::from_iter(
                self.one_in(2).then(|| from_json(self.restriction(&lists))),
            ),
            protected: Vec::new(),
            seats: [Engine::External, Engine::ClaudeCode, Engine::Codex].map(seat).into(),
            ..Governance::default()
        }
    }

    pub(super) fn team(&mut self) -> TeamSpec {
        TeamSpec {
            seat: seat(self.pick(&[Engine::External, Engine::External, Engine::ClaudeCode])),
            delegation: (!self.one_in(8)).then(|| self.delegation(7)),
            rules: from_json(if self.one_in(3) {
                self.restriction(&["serious"])
            } else {
                json!({})
            }),
            budget: from_json(json!({
                "depth": self.pick(&[3, 4]),
                "concurrent": self.pick(&[3, 4, 6]),
                "agents": self.pick(&[6, 12]),
                "deadline": self.pick(&["2h", "1d"]),
            })),
            answer_within: self.seldom(2, &["1m"]).map(parse),
            owner_answer_within: self.seldom(2, &["2m", "20m"]).map(parse),
            ..TeamSpec::new("Lead the work")
        }
    }
}

fn seat(engine: Engine) -> Seat {
    Seat { engine, ..Seat::default() }
}
