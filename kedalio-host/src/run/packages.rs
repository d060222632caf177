//! Opens a run's package proxy.

use std::sync::Arc;

use kedalio_api::{ClaimedRun, RegistryAccess};

use super::agent::Agent;
use crate::context::HostContext;
use crate::error::{HostError, Result};
use crate::packages::{PackageProxy, PackageSpec};

pub(super) async fn open(
    host: &HostContext,
    claimed: &ClaimedRun,
    agent: &Agent,
    registries: Vec<RegistryAccess>,
) -> Result<Arc<PackageProxy>> {
    let spec = PackageSpec {
        machine: host.packages.clone(),
        run: agent.id.clone(),
        store: agent.tree().store.clone(),
        folder: host.folder.run(&agent.id),
        variables: claimed.sandbox.variables.clone(),
        registries,
    };
    let proxy = tokio::task::spawn_blocking(|| PackageProxy::open(spec)).await;
    Ok(Arc::new(proxy.map_err(|error| HostError::Run(error.to_string()))??))
}
