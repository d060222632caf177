//! A builder for the responses that the scripted model gives to one agent.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::Conversation;
use super::conversation::IDLE;

/// One response.
pub(super) struct Reply {
    pub(super) block: Value,
    pub(super) usage: Value,
    pub(super) is_key_refused: bool,
}

type Reader<T> = Box<dyn Fn(&Conversation) -> T + Send + Sync>;

/// Each `Respond` is one response. The other steps modify the response after them.
enum Step {
    Respond(Reader<Value>),
    Until(Reader<bool>),
    Pause(CancellationToken),
    RefuseKey,
}

/// After its last step, a script ends each turn with `Done.`
pub struct Script {
    steps: Vec<Step>,
    usage: Value,
}

impl Script {
    /// Each response reads 1,000 tokens and writes 100, which is $0.003 at Sonnet's prices.
    #[expect(clippy::new_without_default, reason = "a builder chain starts with `new`")]
    pub fn new() -> Self {
        Self { steps: Vec::new(), usage: Value::Null }.tokens(1_000, 100)
    }

    pub fn tokens(self, input: u64, output: u64) -> Self {
        Self { usage: json!({ "input_tokens": input, "output_tokens": output }), ..self }
    }

    /// Calls a tool, with an input computed from the conversation.
    pub fn call_with(
        self,
        tool: &str,
        input: impl Fn(&Conversation) -> Value + Send + Sync + 'static,
    ) -> Self {
        let tool = tool.to_owned();
        self.step(Step::Respond(Box::new(
            move |prompt| json!({ "type": "tool_use", "name": tool, "input": input(prompt) }),
        )))
    }

    pub fn call(self, tool: &str, input: Value) -> Self {
        self.call_with(tool, move |_| input.clone())
    }

    pub fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

    pub fn write(self, file: &str, content: &str) -> Self {
        self.call("Write", json!({ "file_path": file, "content": content }))
    }

    /// Has Codex run a script that calls its tools.
    pub fn javascript(self, source: &str) -> Self {
        self.call("exec", json!({ "source": source }))
    }

    /// Starts a child, with the `start` tool's other inputs taken from `input`.
    pub fn start(self, brief: &str, mut input: Value) -> Self {
        input["brief"] = brief.into();
        self.call("mcp__kedalio__start", input)
    }

    /// Merges the branch of the child that it started as number `child`, from 0.
    pub fn merge(self, child: usize) -> Self {
        self.call_with("Bash", move |conversation| {
            let child = conversation.children().get(child).cloned().unwrap_or_default();
            json!({ "command": format!("git merge --no-edit kedalio/{child}") })
        })
    }

    /// Ends the turn with this text.
    pub fn say(self, content: &str) -> Self {
        let block = text(content);
        self.step(Step::Respond(Box::new(move |_| block.clone())))
    }

    /// Ends each turn at once until the prompt contains `content` this many times.
    pub fn until(self, times: usize, content: &'static str) -> Self {
        self.step(Step::Until(Box::new(move |conversation| {
            conversation.prompt().matches(content).count() >= times
        })))
    }

    /// Delays the next response until `gate` is cancelled.
    pub fn pause(self, gate: &CancellationToken) -> Self {
        self.step(Step::Pause(gate.clone()))
    }

    pub fn refuse_key(self) -> Self {
        self.step(Step::RefuseKey)
    }

    fn step(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) async fn reply(&self, conversation: &Conversation) -> Reply {
        let mut reply =
            Reply { block: text("Done."), usage: self.usage.clone(), is_key_refused: false };
        let mut answered = conversation.responses_given();
        for step in &self.steps {
            match step {
                _ if answered > 0 => answered -= usize::from(matches!(step, Step::Respond(_))),
                Step::Respond(block) => return Reply { block: block(conversation), ..reply },
                Step::Until(is_ready) if is_ready(conversation) => {}
                Step::Until(_) => return Reply { block: text(IDLE), ..reply },
                Step::Pause(gate) => gate.cancelled().await,
                Step::RefuseKey => reply.is_key_refused = true,
            }
        }
        reply
    }
}

fn text(content: &str) -> Value {
    json!({ "type": "text", "text": content })
}
