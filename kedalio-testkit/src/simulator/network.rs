//! Messages on their way to the server. Some come late, some twice, and so in any order.

use super::dice::Dice;
use super::prelude::*;

#[derive(Clone, Debug)]
pub(crate) enum Message {
    Team(TeamId, Box<Command>),
    Assignment(AssignmentId, Order),
    /// A starter has drafted the team of the firing with this number.
    Start(AssignmentId, u64, Box<(TeamSpec, Governance)>),
}

/// What the owner or a trigger asks of an assignment.
#[derive(Clone, Debug)]
pub(crate) enum Order {
    /// A delivery or a "run now", under its sender's id.
    Fire(Origin, String),
    Switch(AssignmentState),
    Rezone(Zone),
}

pub(crate) struct Flight {
    pub(crate) message: Message,
    /// Whether one that was sent later has arrived.
    pub(crate) is_overtaken: bool,
    number: u64,
    pub(crate) sent_at: Timestamp,
    ripe_at: Timestamp,
}

#[derive(Default)]
pub(crate) struct Network {
    flights: Vec<Flight>,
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
            let ripe_at = now + TimeDelta::seconds(dice.pick(&[0, 0, 0, 1, 400, 7000]));
            let (message, number) = (message.clone(), self.sent);
            self.flights.push(Flight {
                message,
                is_overtaken: false,
                number,
                sent_at: now,
                ripe_at,
            });
        }
        is_prompt.then_some(message)
    }

    /// Any one of the messages whose delay is over.
    pub(crate) fn arrival(&mut self, dice: &mut Dice, now: Timestamp) -> Option<Flight> {
        let ripe = (0..self.flights.len()).filter(|it| self.flights[*it].ripe_at <= now);
        let flight = self.flights.swap_remove(dice.any(ripe)?);
        self.overtake(flight.number);
        Some(flight)
    }

    pub(crate) fn messages(&self) -> impl Iterator<Item = &Message> {
        self.flights.iter().map(|it| &it.message)
    }

    fn overtake(&mut self, arrived: u64) {
        self.flights.iter_mut().for_each(|it| it.is_overtaken |= it.number < arrived);
    }
}
