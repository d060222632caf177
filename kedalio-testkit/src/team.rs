//! A test fixture: one team with its clock and event log, and a short method for each command.

use std::fmt::Debug;
use std::str::FromStr;

pub use kedalio_core::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use serde_json::{Value, json};

pub const OWNER: Actor = Actor::Owner;
pub const HOST: &str = "laptop";
pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Debug)]
pub struct World {
    pub team: Team,
    pub now: Timestamp,
    pub log: Vec<Event>,
    ids: u32,
}

pub fn parse<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

pub fn usd(text: &str) -> Usd {
    parse(text)
}

pub fn from_json<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// `base` with the fields that `changes` names replaced.
pub fn changed<T: Serialize + DeserializeOwned>(base: T, changes: Value) -> T {
    let mut value = serde_json::to_value(base).unwrap();
    value.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    from_json(value)
}

pub fn by(run: &RunId) -> Actor {
    Actor::Run(run.clone())
}

/// The code of the refusal that `result` must be.
#[track_caller]
pub fn code<T: Debug>(result: Result<T, Refusal>) -> &'static str {
    result.unwrap_err().code()
}

pub fn dawn() -> Timestamp {
    parse("2027-01-04T08:00:00Z")
}

impl World {
    /// An external team with every default, and its lead.
    pub fn new() -> (Self, RunId) {
        Self::with(json!({}))
    }

    pub fn with(spec: Value) -> (Self, RunId) {
        Self::try_with(spec, Governance::default()).unwrap()
    }

    pub fn try_with(spec: Value, governance: Governance) -> Result<(Self, RunId), Refusal> {
        let spec = changed(TeamSpec::new("Lead the work"), spec);
        let (team, log) = Team::start(dawn(), parse("t"), spec, governance)?;
        let lead = team.lead();
        Ok((Self { team, now: dawn(), log, ids: 0 }, lead))
    }

    /// Gives a command, and checks that a refusal changes nothing.
    pub fn give(&mut self, command: Command) -> Result<Reply, Refusal> {
        let before = self.team.clone();
        let handled = self.team.handle(self.now, command);
        let Handled { reply, events } = handled.inspect_err(|_| assert_eq!(self.team, before))?;
        self.log.extend(events);
        Ok(reply)
    }

    /// Checks that whatever `act` does records nothing.
    #[track_caller]
    pub fn unchanged<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> T {
        let logged = self.log.len();
        let result = act(self);
        assert_eq!(self.log[logged..], []);
        result
    }

    /// Moves the clock on, and fires each timer at its time.
    pub fn pass(&mut self, span: &str) {
        let until = self.now + parse::<DurationSpec>(span);
        while let Some(due) = self.team.poll_timeout().filter(|due| *due <= until) {
            self.log.extend(self.team.handle_timeout(due));
            assert_ne!(self.team.poll_timeout(), Some(due), "a server would spin on this timer");
        }
        self.now = until;
    }

    /// Forgets the state, and rebuilds it from the stored log.
    pub fn restart(&mut self) {
        let rebuilt = Team::replay(&through_json(&self.log)).unwrap();
        assert_eq!(rebuilt, self.team);
        self.team = through_json(&rebuilt);
    }

    pub fn govern(&mut self, governance: Value) {
        self.give(Command::Govern(changed(Governance::default(), governance))).unwrap();
    }

    pub fn try_child(&mut self, parent: &RunId, spec: Value) -> Result<RunId, Refusal> {
        let child = changed(ChildSpec::new("Do a part"), spec);
        match self.give(Command::StartChild { parent: parent.clone(), child })? {
            Reply::Started(child) => Ok(child),
            other => panic!("a start was answered with {other:?}"),
        }
    }

    #[track_caller]
    pub fn child(&mut self, parent: &RunId) -> RunId {
        self.try_child(parent, json!({})).unwrap()
    }

    #[track_caller]
    pub fn child_on(&mut self, parent: &RunId, budget: Value) -> RunId {
        self.try_child(parent, json!({ "budget": budget })).unwrap()
    }

    /// A child with $4 that can start others, and its own child with $1.
    pub fn branch(&mut self, lead: &RunId) -> (RunId, RunId) {
        let middle = self.child_on(lead, json!({"cost": "4", "agents": 3}));
        let leaf = self.child_on(&middle, json!({"cost": "1"}));
        (middle, leaf)
    }

    pub fn hold(&mut self, run: &RunId, id: &str, max: &str) -> Result<Reply, Refusal> {
        self.give(Command::Hold { run: run.clone(), id: id.into(), max: usd(max) })
    }

    pub fn settle(&mut self, run: &RunId, id: &str, cost: &str) -> Result<Reply, Refusal> {
        let (run, id) = (run.clone(), id.into());
        self.give(Command::Spend { run, id, cost: usd(cost), estimate: false })
    }

    pub fn spend(&mut self, run: &RunId, cost: &str) {
        let id = self.fresh_id();
        self.settle(run, &id, cost).unwrap();
    }

    pub fn await_money(&mut self, run: &RunId, needs: &str) -> Result<Reply, Refusal> {
        self.give(Command::AwaitMoney { run: run.clone(), needs: usd(needs) })
    }

    pub fn fund(&mut self, by: Actor, run: &RunId, more: Value) -> Result<Reply, Refusal> {
        self.give(Command::Fund { by, run: run.clone(), extension: from_json(more) })
    }

    pub fn resume(&mut self, by: Actor, run: &RunId, more: Value) -> Result<Reply, Refusal> {
        self.give(Command::Resume { by, run: run.clone(), extension: from_json(more) })
    }

    pub fn end(&mut self, run: &RunId, outcome: Outcome) -> Result<Reply, Refusal> {
        self.give(Command::Finish { run: run.clone(), outcome, summary: Some("Over".into()) })
    }

    #[track_caller]
    pub fn finish(&mut self, run: &RunId) {
        self.end(run, Outcome::Done).unwrap();
    }

    pub fn stop(&mut self, by: Actor, run: &RunId) -> Result<Reply, Refusal> {
        self.give(Command::Stop { by, run: run.clone(), summary: None })
    }

    pub fn end_turn(&mut self, run: &RunId) {
        self.give(Command::EndTurn { run: run.clone(), summary: Some("Rested".into()) }).unwrap();
    }

    pub fn await_message(&mut self, run: &RunId) {
        self.give(Command::AwaitMessage { run: run.clone() }).unwrap();
    }

    pub fn send(&mut self, by: Actor, to: &RunId, text: &str) -> Result<Reply, Refusal> {
        self.give(Command::Send { by, to: to.clone(), text: text.into(), key: None })
    }

    /// Takes all of the run's unread messages.
    pub fn read(&mut self, run: &RunId) -> Vec<MessageBody> {
        let bodies = self.team.inbox(run).unwrap().iter().map(|entry| entry.body.clone()).collect();
        self.give(Command::MarkRead { run: run.clone(), through: u64::MAX }).unwrap();
        bodies
    }

    /// Takes the run's unread messages, and gives the ends that it tells of.
    pub fn results(&mut self, run: &RunId) -> Vec<(RunId, Outcome)> {
        let result = |body| match body {
            MessageBody::Result { run, outcome, .. } => Some((run, outcome)),
            _ => None,
        };
        self.read(run).into_iter().filter_map(result).collect()
    }

    pub fn try_call(&mut self, run: &RunId, call: ToolCall) -> Result<Ruling, Refusal> {
        match self.give(Command::Call { run: run.clone(), call })? {
            Reply::Ruled(ruling) => Ok(ruling),
            other => panic!("a call was answered with {other:?}"),
        }
    }

    #[track_caller]
    pub fn call_at(&mut self, run: &RunId, call: Call, location: Value) -> Ruling {
        let call =
            ToolCall { context: from_json(location), ..ToolCall::new(self.fresh_id(), call) };
        self.try_call(run, call).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, run: &RunId, call: Call) -> Ruling {
        self.call_at(run, call, Value::Null)
    }

    #[track_caller]
    pub fn verdict(&mut self, run: &RunId, command: &str) -> Verdict {
        self.call(run, Call::bash(command)).verdict
    }

    /// The request that a command must open.
    #[track_caller]
    pub fn ask(&mut self, run: &RunId, command: &str) -> RequestId {
        self.call(run, Call::bash(command)).request.unwrap()
    }

    pub fn answer(
        &mut self,
        by: Actor,
        request: &RequestId,
        answer: Answer,
    ) -> Result<Reply, Refusal> {
        let request = request.clone();
        self.give(Command::Answer { by, request, answer, note: None, passkey: None })
    }

    pub fn request(&self, request: &RequestId) -> &Request {
        self.team.request(request).unwrap()
    }

    pub fn run(&self, run: &RunId) -> RunView {
        self.team.run(run).unwrap()
    }

    pub fn state(&self, run: &RunId) -> RunState {
        self.run(run).state
    }

    pub fn states<const N: usize>(&self, runs: [&RunId; N]) -> [RunState; N] {
        runs.map(|run| self.state(run))
    }

    pub fn available(&self, run: &RunId) -> Usd {
        self.run(run).available
    }

    /// The limits that the owner was told of, each with its run.
    pub fn exhausted(&self) -> Vec<(RunId, Limit)> {
        let exhausted = |event: &Event| match &event.kind {
            EventKind::Exhausted { run, limit } => Some((run.clone(), *limit)),
            _ => None,
        };
        self.log.iter().filter_map(exhausted).collect()
    }

    fn fresh_id(&mut self) -> String {
        self.ids += 1;
        format!("id{}", self.ids)
    }
}

/// A lead that may `make` and `cargo`, a child that may `make`, and a grandchild that may neither.
pub fn three_levels() -> (World, [RunId; 3]) {
    let (mut world, lead) = World::with(json!({
        "delegation": {"allow": ["Bash(make:*)", "Bash(cargo:*)"]},
        "rules": {"serious": ["Bash(make deploy:*)"]},
    }));
    let middle = json!({"delegation": {"allow": ["Bash(make:*)"]}, "budget": {"agents": 3}});
    let middle = world.try_child(&lead, middle).unwrap();
    let leaf = world.try_child(&middle, json!({"delegation": {}})).unwrap();
    (world, [lead, middle, leaf])
}
