//! What must hold of an agent's conversation, whichever engine runs it.

use kedalio_api::Items;
use kedalio_api::conversation::{KEPT_BYTES_MAX, Step, StepContent};
use kedalio_core::{Actor, RunId, RunState, Usd, Verdict};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::EngineFixture;
use crate::e2e::{CommandOutcome, LEAD, Script, assert_has, eventually};

impl EngineFixture {
    /// A run's conversation, which must be numbered with no gap.
    pub fn steps(&self, run: &RunId) -> Vec<StepContent> {
        let steps = self.get::<Items<Step>>(&format!("/runs/{run}/steps")).items;
        assert!(steps.iter().zip(1..).all(|(step, number)| step.number == number), "{steps:#?}");
        steps.into_iter().map(|step| step.content).collect()
    }

    /// Reads, writes to, answers and continues a lead, with its server killed twice on the way.
    pub fn check_talk(mut self) {
        let gate = CancellationToken::new();
        let script = Script::new()
            .write("first", "one\n")
            .bash("echo seen-$((6 * 7))")
            .bash("git push origin nowhere")
            .pause(&gate)
            .call(
                "mcp__kedalio__ask",
                json!({ "question": "Tabs or spaces?", "choices": ["Tabs", "Spaces"] }),
            )
            .until(1, "Answer from owner")
            .say("Spaces it is.")
            .until(1, "Also write the second")
            .write("second", "two\n")
            .say("Both are there.");
        let settings = json!({ "rules": { "deny": ["Bash(git push:*)"] }, "effort": "low" });
        let team = self.serve_lead(script, settings);
        let lead = team.id(1);
        let (id, page) = (lead.to_string(), format!("/teams/{}", lead.team()));

        eventually("its present step shows", || {
            self.get::<Value>(&page)["runs"][0]["step"] == "Bash git push origin nowhere"
        });
        self.kedalio(&["message", &id, "Mind the docs."]).succeeds();
        gate.cancel();
        let question = self.owners_request();
        eventually("it waits for the answer", || team.run(1).state == RunState::Waiting);
        self.kill_server();
        self.serve();
        self.kedalio(&["answer", &question.id.to_string(), "2"]).succeeds();
        assert_eq!(team.end_of(1).summary.unwrap(), "Spaces it is.");

        self.kill_server();
        self.serve();
        self.kedalio(&["run", "--continue", &id, "Also write the second", "--budget", "1"])
            .succeeds();
        let ended = team.run(1);
        assert_eq!(
            (ended.summary.unwrap(), ended.budget.cost),
            ("Both are there.".into(), Usd::dollars(11))
        );
        assert_eq!(["first", "second"].map(|file| team.file(1, file).unwrap()), ["one", "two"]);
        let last = self.model.latest(LEAD);
        assert_has(&last.prompt(), &["Do the work", "Mind the docs.", "\"Spaces\"", "Also write"]);
        let settings = if last.is_codex() { "reasoning" } else { "output_config" };
        assert_eq!(last.request[settings]["effort"], "low");

        let (mut told, mut calls, mut costs) = (Vec::new(), Vec::new(), Usd::ZERO);
        let steps = self.steps(&lead);
        for step in steps.clone() {
            match step {
                StepContent::Message { from: Actor::Owner, text } => told.push(text),
                StepContent::Call { id, verdict, .. } => calls.push((id, verdict)),
                StepContent::Cost { cost, .. } => costs += cost,
                _ => {}
            }
        }
        told.dedup();
        assert_eq!(told, ["Do the work", "Mind the docs.", "Spaces", "Also write the second"]);
        assert_eq!((costs, calls.len()), (ended.spent, 5));
        for (call, verdict) in calls {
            let is_its_output = |step: &StepContent| {
                matches!(step, StepContent::Output { id, is_error, .. }
                    if *id == call && *is_error == (verdict == Verdict::Deny))
            };
            assert!(steps.iter().any(is_its_output), "{call}: {steps:#?}");
        }
        let printed = self.kedalio(&["logs", "-f", &id]).succeeds();
        assert_has(
            &printed,
            &["+one", "output │ seen-42", "Bash deny", "Denied.", "│ Both are there."],
        );
    }

    /// A command prints 100 MB, with secrets, escapes and bytes that are no text at both ends.
    pub fn check_wild_output(mut self) {
        let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4");
        let odd = format!(r#"printf 'start \033[2J \377\000 <b> {token} %s\n' "$DEPLOY_KEY""#);
        let script =
            Script::new().bash(&odd).bash(&format!("{odd}; yes flood | head -c 100000000; {odd}"));
        self.model.set_script(LEAD, script.say("Survived."));
        self.serve();
        let mut save =
            self.kedalio(&["project", "secret", "set", "DEPLOY_KEY", "--project", "app"]);
        std::fs::write(self.home.join("key"), "plain-deploy-value").unwrap();
        save.stdin(std::fs::File::open(self.home.join("key")).unwrap()).succeeds();
        let team = self.start(json!({}));
        assert_eq!(team.end_of(1).state, RunState::Done);

        let mut steps = self.steps(&team.id(1));
        let stored = json!(steps).to_string();
        assert!(!stored.contains(&token) && !stored.contains("plain-deploy-value"), "{stored}");
        assert!(
            steps
                .iter_mut()
                .flat_map(StepContent::texts_mut)
                .all(|text| text.len() <= KEPT_BYTES_MAX)
        );
        let printed = self.kedalio(&["logs", &team.id(1).to_string(), "--full"]).succeeds();
        assert_has(&printed, &["<b> [secret] [secret", "Survived."]);
        assert!(!printed.contains(|it: char| it.is_control() && it != '\n'), "{printed:?}");
    }
}
