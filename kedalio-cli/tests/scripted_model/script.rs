//! What one agent's model does, move by move.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::Conversation;
use super::conversation::IDLE;

/// One response.
pub(super) struct Reply {
    pub(super) block: Value,
    pub(super) usage: Value,
    pub(super) fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// The key is refused.
    Unauthorized,
}

type Reader<T> = Box<dyn Fn(&Conversation) -> T + Send + Sync>;

/// Only a move is a response of its own. The other steps bear on the move after them.
enum Step {
    Move(Reader<Value>),
    Until(Reader<bool>),
    Pause(CancellationToken),
    Fault(Fault),
}

/// After its last move a script ends each turn with `Done.`
pub(crate) struct Script {
    steps: Vec<Step>,
    usage: Value,
}

impl Script {
    /// Each response reads 1,000 tokens and writes 100, which is $0.003 at Sonnet's prices.
    pub(crate) fn new() -> Self {
        Self { steps: Vec::new(), usage: Value::Null }.tokens(1_000, 100)
    }

    pub(crate) fn tokens(self, input: u64, output: u64) -> Self {
        Self { usage: json!({ "input_tokens": input, "output_tokens": output }), ..self }
    }

    /// Calls a tool, with an input made from what the agent has heard.
    pub(crate) fn call_with(
        self,
        tool: &str,
        input: impl Fn(&Conversation) -> Value + Send + Sync + 'static,
    ) -> Self {
        let tool = tool.to_owned();
        self.step(Step::Move(Box::new(
            move |heard| json!({ "type": "tool_use", "name": tool, "input": input(heard) }),
        )))
    }

    pub(crate) fn call(self, tool: &str, input: Value) -> Self {
        self.call_with(tool, move |_| input.clone())
    }

    pub(crate) fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

    pub(crate) fn write(self, file: &str, content: &str) -> Self {
        self.call("Write", json!({ "file_path": file, "content": content }))
    }

    /// Has Codex run a script that calls its tools.
    #[allow(dead_code, reason = "only Codex's suite has a use for it")]
    pub(crate) fn javascript(self, source: &str) -> Self {
        self.call("exec", json!({ "source": source }))
    }

    /// Starts a child, with the `start` tool's other inputs taken from `input`.
    pub(crate) fn start(self, brief: &str, mut input: Value) -> Self {
        input["brief"] = brief.into();
        self.call("mcp__kedalio__start", input)
    }

    /// Merges the branch of the child that it started as number `child`, from 0.
    pub(crate) fn merge(self, child: usize) -> Self {
        self.call_with("Bash", move |heard| {
            let child = heard.children().get(child).cloned().unwrap_or_default();
            json!({ "command": format!("git merge --no-edit kedalio/{child}") })
        })
    }

    /// Ends the turn with these words.
    pub(crate) fn say(self, words: &str) -> Self {
        let block = text(words);
        self.step(Step::Move(Box::new(move |_| block.clone())))
    }

    /// Ends each turn at once until it has heard `words` this many times.
    pub(crate) fn until(self, times: usize, words: &'static str) -> Self {
        self.step(Step::Until(Box::new(move |heard| heard.heard().matches(words).count() >= times)))
    }

    /// Holds the response back until `gate` is cancelled.
    pub(crate) fn pause(self, gate: &CancellationToken) -> Self {
        self.step(Step::Pause(gate.clone()))
    }

    pub(crate) fn refuse_key(self) -> Self {
        self.step(Step::Fault(Fault::Unauthorized))
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) async fn reply(&self, conversation: &Conversation) -> Reply {
        let mut reply = Reply { block: text("Done."), usage: self.usage.clone(), fault: None };
        let mut made = conversation.moves_made();
        for step in &self.steps {
            match step {
                _ if made > 0 => made -= usize::from(matches!(step, Step::Move(_))),
                Step::Move(block) => return Reply { block: block(conversation), ..reply },
                Step::Until(heard) if heard(conversation) => {}
                Step::Until(_) => return Reply { block: text(IDLE), ..reply },
                Step::Pause(gate) => gate.cancelled().await,
                Step::Fault(fault) => reply.fault = Some(*fault),
            }
        }
        reply
    }
}

fn text(words: &str) -> Value {
    json!({ "type": "text", "text": words })
}
