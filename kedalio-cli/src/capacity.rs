//! What a data folder can run agents with: its hosts' engines, and the accounts.

use anyhow::Context;
use kedalio_core::api::HostView;
use kedalio_core::hosting::Account;
use kedalio_core::{RunView, Seat};
use serde::Serialize;

pub(crate) const NO_HOST: &str =
    "the server has no host to run agents; start it again without --no-host";

#[derive(Debug, Serialize)]
pub(crate) struct Capacity {
    /// The running server's, or else the one that this environment would make.
    pub(crate) hosts: Vec<HostView>,
    pub(crate) vault: Vec<Account>,
}

impl Capacity {
    pub(crate) fn accounts(&self) -> Vec<Account> {
        let of_hosts = self.hosts.iter().flat_map(|host| host.report.accounts.clone());
        Account::merged(self.vault.clone(), of_hosts)
    }

    /// Refuses a seat that no host could fill, with the remedy.
    pub(crate) fn check_fills(&self, seat: &Seat) -> anyhow::Result<()> {
        if !seat.engine.is_hosted() {
            return Ok(());
        }
        let fills = self.hosts.iter().map(|host| host.report.check_fills(seat, &self.vault));
        Ok(fills.reduce(Result::or).context(NO_HOST)??)
    }

    /// Refuses a run that could not go on here.
    pub(crate) fn check_continues(&self, run: &RunView) -> anyhow::Result<()> {
        self.check_fills(&Seat {
            engine: run.engine,
            account: run.account.clone(),
            ..Seat::default()
        })
    }
}
