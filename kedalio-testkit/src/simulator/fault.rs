//! Bugs to plant in the simulator, to show that its auditor catches each.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    DropsDelegations,
    GrantsRefusedHolds,
    ForgesPasskeys,
    ForgetsCommits,
    ForgetsKeys,
    ForgetsDeliveries,
    SleepsThroughDueTimes,
    ForgetsFollowers,
    EndsRunsUnsaved,
    IgnoresReleases,
    TrustsAnyHost,
    ForgetsHolds,
    QueuesBackwards,
}

impl Fault {
    /// [`Spending::handle`], as a machine with this fault would do it.
    pub(crate) fn handle(
        self,
        spending: &mut Spending,
        team: &mut Team,
        now: Timestamp,
        mut command: Command,
    ) -> Result<Handled, Refusal> {
        let done = |events| Ok(Handled { reply: Reply::Done, events });
        match (self, &mut command) {
            (Self::DropsDelegations, Command::StartChild { child, .. }) => child.delegation = None,
            (Self::ForgetsKeys, Command::Send { key, .. }) => *key = None,
            (Self::ForgesPasskeys, Command::Answer { request, passkey, .. }) => {
                *passkey = Some(Passkey { request: request.clone(), credential: "phone".into() });
            }
            (Self::IgnoresReleases, Command::Release { .. }) => return done(Vec::new()),
            (Self::TrustsAnyHost, Command::Connect { connection, .. }) => {
                connection.is_package_host = true
            }
            _ => {}
        }
        match (self, spending.handle(team, now, command.clone()), command) {
            (
                Self::GrantsRefusedHolds,
                Err(Refusal::LimitReached { .. }),
                Command::Hold { run, id, max },
            ) => done(vec![Event { at: now, kind: EventKind::Held { run, id, max, tokens: 0 } }]),
            (Self::EndsRunsUnsaved, Ok(mut handled), Command::Finish { run, .. }) => {
                let host = team.host().unwrap_or_default().to_owned();
                let release = Command::Release { run, host, commit: None, problem: None };
                handled.events.extend(
                    spending.handle(team, now, release).into_iter().flat_map(|done| done.events),
                );
                Ok(handled)
            }
            (_, handled, _) => handled,
        }
    }
}
