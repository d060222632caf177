//! A simulated network that delays, repeats and reorders messages to the server.

use super::dice::Dice;
use super::prelude::*;

#[derive(Clone, Debug)]
pub(crate) enum Message {
    Team(TeamId, Box<Command>),
    Assignment(AssignmentId, AssignmentCommand),
    /// A starter has drafted the team of the firing with this number.
    Start(AssignmentId, u64, Box<(TeamSpec, Governance)>),
}

/// What the owner or a trigger asks of an assignment.
#[derive(Clone, Debug)]
pub(crate) enum AssignmentCommand {
    /// A delivery or a "run now", under its sender's id.
    Fire(Origin, String),
    /// An event that fell due earlier.
    FireLate(String, Timestamp),
    /// Briefs for a backlog, under their sender's key.
    Queue(String, Vec<String>),
    Cancel(u64),
    Edit(Box<Plan>),
    Switch(AssignmentState),
    SetZone(Zone),
}

pub(crate) struct InFlight {
    pub(crate) message: Message,
    /// Whether one that was sent later has arrived.
    pub(crate) is_overtaken: bool,
    number: u64,
    pub(crate) sent_at: Timestamp,
    arrives_at: Timestamp,
}

#[derive(Default)]
pub(crate) struct Network {
    flights: Vec<InFlight>,
    pub(crate) sent: u64,
}

impl Network {
    /// Gives the message back if it arrives at once. A copy may be under way all the same.
    pub(crate) fn send(
        &mut self,
        dice: &mut Dice,
        now: Timestamp,
        message: Message,
    ) -> Option<Message> {
        self.sent += 1;
        let is_prompt = !dice.one_in(8);
        if is_prompt {
            self.overtake(self.sent);
        }
        let copies = dice.seldom(8, &[1, 1, 2]).unwrap_or(0);
        for _ in 0..usize::from(!is_prompt) + copies {
            let arrives_at = now + TimeDelta::seconds(dice.pick(&[0, 0, 0, 1, 400, 7000]));
            let (message, number) = (message.clone(), self.sent);
            self.flights.push(InFlight {
                message,
                is_overtaken: false,
                number,
                sent_at: now,
                arrives_at,
            });
        }
        is_prompt.then_some(message)
    }

    /// Any one of the messages whose delay is over.
    pub(crate) fn arrival(&mut self, dice: &mut Dice, now: Timestamp) -> Option<InFlight> {
        let arrived =
            (0..self.flights.len()).filter(|index| self.flights[*index].arrives_at <= now);
        let flight = self.flights.swap_remove(dice.any(arrived)?);
        self.overtake(flight.number);
        Some(flight)
    }

    pub(crate) fn messages(&self) -> impl Iterator<Item = &Message> {
        self.flights.iter().map(|flight| &flight.message)
    }

    fn overtake(&mut self, arrived: u64) {
        self.flights.iter_mut().for_each(|flight| flight.is_overtaken |= flight.number < arrived);
    }
}
