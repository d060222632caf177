//! An embedded team. Each method takes the time, and first does whatever has fallen due.

use kedalio_bindings::{Error, json, values};
use kedalio_core::{CallLocation, Ruling, RunId, ToolCall};
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::{memory, wire};

#[wasm_bindgen]
#[derive(Debug)]
pub struct Machine {
    inner: kedalio_bindings::Machine,
    /// The runs that JavaScript names by their place here, which is quicker than by their ids.
    slots: Vec<RunId>,
}

impl Machine {
    /// The team, brought up to `now`.
    pub(crate) fn at(&mut self, now: f64) -> Result<&mut kedalio_bindings::Machine> {
        memory::grow_ahead();
        self.inner.advance(wire::time(now)?);
        Ok(&mut self.inner)
    }

    fn of(inner: kedalio_bindings::Machine) -> Self {
        memory::grow_ahead();
        Self { inner, slots: Vec::new() }
    }

    fn run(&self, slot: usize) -> Result<RunId> {
        Ok(self.slots.get(slot).cloned().ok_or_else(|| Error::internal("a slot has no run"))?)
    }
}

#[wasm_bindgen]
impl Machine {
    pub fn start(now: f64, id: &str, spec: &str, governance: &str) -> Result<Self> {
        Ok(Self::of(kedalio_bindings::Machine::start(wire::time(now)?, id, spec, governance)?))
    }

    pub fn restore(now: f64, snapshot: &[u8]) -> Result<Self> {
        Ok(Self::of(kedalio_bindings::Machine::restore(wire::time(now)?, snapshot)?))
    }

    /// `lines` is a JSON list.
    pub fn replay(now: f64, lines: &str) -> Result<Self> {
        let lines: Vec<String> = json::read(lines)?;
        Ok(Self::of(kedalio_bindings::Machine::replay(wire::time(now)?, &lines)?))
    }

    /// A new slot for a run.
    pub fn slot(&mut self, run: &str) -> Result<usize> {
        self.slots.push(run.parse()?);
        Ok(self.slots.len() - 1)
    }

    pub fn lead(&self) -> String {
        self.inner.team().lead().to_string()
    }

    #[wasm_bindgen(js_name = eventCount)]
    pub fn event_count(&self) -> usize {
        self.inner.events().len()
    }

    /// The events from number `start`, as JSON Lines.
    pub fn events(&mut self, now: f64, start: usize) -> Result<String> {
        let events = self.at(now)?.events().iter().skip(start);
        Ok(events.map(json::write).collect::<kedalio_bindings::Result<Vec<_>>>()?.join("\n"))
    }

    pub fn handle(&mut self, now: f64, command: &str) -> Result<String> {
        Ok(self.at(now)?.handle_json(command)?)
    }

    pub fn query(&mut self, now: f64, view: &str, id: &str) -> Result<String> {
        Ok(self.at(now)?.query(view, id)?)
    }

    pub fn govern(&mut self, now: f64, changes: &str) -> Result<()> {
        Ok(self.at(now)?.govern(changes)?)
    }

    #[wasm_bindgen(js_name = readInbox)]
    pub fn read_inbox(&mut self, now: f64, run: &str) -> Result<String> {
        Ok(self.at(now)?.read_inbox(run)?)
    }

    pub fn hold(&mut self, now: f64, slot: usize, id: String, max: &str) -> Result<()> {
        let (run, max) = (self.run(slot)?, values::amount("max", max)?);
        Ok(self.at(now)?.hold(run, id, max)?)
    }

    pub fn call(
        &mut self,
        now: f64,
        slot: usize,
        id: String,
        tool: String,
        input: &str,
        place: &str,
    ) -> Result<String> {
        let call = ToolCall { id, tool, input: wire::object(input)?, context: location(place)? };
        let run = self.run(slot)?;
        written(&self.at(now)?.call(&run, call)?)
    }

    pub fn check(
        &mut self,
        now: f64,
        slot: usize,
        tool: String,
        input: &str,
        place: &str,
    ) -> Result<String> {
        let (call, place) = (wire::call(tool, input)?, location(place)?.unwrap_or_default());
        let run = self.run(slot)?;
        written(&self.at(now)?.team().check(&run, &call, place)?)
    }
}

fn location(place: &str) -> Result<Option<CallLocation>> {
    if place.is_empty() {
        return Ok(None);
    }
    let context = wire::context(place)?;
    let (cwd, branch, links, files) = (context.cwd, context.branch, context.links, context.files);
    Ok(Some(CallLocation { cwd, branch, links, files, ..CallLocation::default() }))
}

/// The verdict's digit, the id of any request, and the reasons' JSON, which is parsed on demand.
fn written(ruling: &Ruling) -> Result<String> {
    let mut text = Vec::with_capacity(512);
    text.push(b'0' + ruling.verdict as u8);
    if let Some(request) = &ruling.request {
        text.extend(request.to_string().bytes());
    }
    serde_json::to_writer(&mut text, &ruling.reasons).map_err(Error::internal)?;
    Ok(String::from_utf8(text).map_err(Error::internal)?)
}
