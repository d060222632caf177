//! An embedded team, with its log of events and a time that never runs backwards.

use kedalio_core::{Command, Event, Refusal, Reply, Ruling, RunId, Team, Timestamp, ToolCall, Usd};
use serde_json::{Value, json};

use crate::json::{over, over_defaults, read, write};
use crate::{Error, Result};

/// A team in a program's own memory. Call [`Machine::advance`] before each use.
#[derive(Debug)]
pub struct Machine {
    team: Team,
    log: Vec<Event>,
    now: Timestamp,
}

impl Machine {
    /// Starts a team. `spec` and `governance` are JSON with the fields that are not the defaults.
    pub fn start(now: Timestamp, id: &str, spec: &str, governance: &str) -> Result<Self> {
        let (spec, governance) = (over_defaults(spec)?, over_defaults(governance)?);
        let (team, log) = Team::start(now, id.parse()?, spec, governance)?;
        Ok(Self { team, log, now })
    }

    /// A team from its snapshot.
    pub fn restore(now: Timestamp, snapshot: &[u8]) -> Result<Self> {
        let team =
            serde_json::from_slice(snapshot).map_err(|why| Error::damaged("snapshot", why))?;
        Ok(Self { team, log: Vec::new(), now })
    }

    /// A team from all of its events.
    pub fn replay(now: Timestamp, lines: &[String]) -> Result<Self> {
        let log = events(lines)?;
        let team = Team::replay(&log).map_err(|why| Error::damaged("events", why))?;
        Ok(Self { team, log, now })
    }

    /// Does whatever has fallen due by `now`. A clock that was set back changes nothing.
    pub fn advance(&mut self, now: Timestamp) {
        self.now = self.now.max(now);
        if self.team.poll_timeout().is_some_and(|due| due <= self.now) {
            self.log.extend(self.team.handle_timeout(self.now));
        }
    }

    /// The team, to look at.
    pub fn team(&self) -> &Team {
        &self.team
    }

    /// Its events since it was started or restored.
    pub fn events(&self) -> &[Event] {
        &self.log
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.now
    }

    /// Carries out a command.
    pub fn handle(&mut self, command: Command) -> Result<Reply> {
        let handled = self.team.handle(self.now, command)?;
        self.log.extend(handled.events);
        Ok(handled.reply)
    }

    /// [`Machine::handle`], with the command and its reply in JSON.
    pub fn handle_json(&mut self, command: &str) -> Result<String> {
        write(&self.handle(read(command)?)?)
    }

    /// Decides a tool call.
    pub fn call(&mut self, run: &RunId, call: ToolCall) -> Result<Ruling> {
        let (ruling, events) = self.team.call(self.now, run, call)?;
        self.log.extend(events);
        Ok(ruling)
    }

    /// Reserves `max`.
    pub fn hold(&mut self, run: RunId, id: String, max: Usd) -> Result<()> {
        self.handle(Command::Hold { run, id, max }).map(drop)
    }

    /// Replaces the parts of its governance that the JSON of `changes` names.
    pub fn govern(&mut self, changes: &str) -> Result<()> {
        self.handle(Command::Govern(over(self.team.governance(), changes)?)).map(drop)
    }

    /// Takes every message out of a run's inbox, and gives them as the view `inbox` does.
    pub fn read_inbox(&mut self, run: &str) -> Result<String> {
        let (inbox, run) = (self.query("inbox", run)?, run.parse()?);
        if let Some(through) = self.team.inbox(&run)?.iter().last().map(|entry| entry.number) {
            self.handle(Command::MarkRead { run, through })?;
        }
        Ok(inbox)
    }

    /// One of the views that the packages' properties show, in JSON. `id` names its run or request.
    pub fn query(&self, view: &str, id: &str) -> Result<String> {
        let team = &self.team;
        let run = || id.parse::<RunId>();
        match view {
            "snapshot" => write(team),
            "team" => write(&team.view()),
            "governance" => write(team.governance()),
            "due" => write(&team.poll_timeout()),
            "pending" => write(&Vec::from_iter(team.pending_requests().map(|request| &request.id))),
            "request" => write(&self.request(id)?),
            "run" => write(&team.run(&run()?)?),
            "context" => write(team.context(&run()?)?),
            "hidden_paths" => write(&team.hidden_paths(&run()?)?),
            "awaited" => write(&team.awaited(&run()?)?),
            "inbox" => {
                let inbox = team.inbox(&run()?)?.iter();
                write(&Vec::from_iter(inbox.map(|entry| (entry, entry.body.to_string()))))
            }
            _ => Err(Error::internal(format!("there is no view {view}"))),
        }
    }

    fn request(&self, id: &str) -> std::result::Result<Value, Refusal> {
        let request = self.team.request(&id.parse()?)?;
        let mut shown = json!(request);
        for (index, escalation) in request.trail.iter().enumerate() {
            shown["trail"][index]["text"] = escalation.to_string().into();
        }
        Ok(shown)
    }
}

fn events(lines: &[String]) -> Result<Vec<Event>> {
    let event = |(index, line): (usize, &String)| {
        serde_json::from_str(line).map_err(|why| Error::damaged(&format!("events[{index}]"), why))
    };
    lines.iter().enumerate().map(event).collect()
}
