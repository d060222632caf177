//! Opens a run's package proxy.

use std::sync::Arc;

use kedalio_api::{ClaimedRun, RegistryAccess};

use super::agent::Agent;
use crate::context::HostContext;
use crate::error::Result;
use crate::packages::PackageProxy;

pub(super) async fn open(
    _: &HostContext,
    _: &ClaimedRun,
    _: &Agent,
    _: Vec<RegistryAccess>,
) -> Result<Arc<PackageProxy>> {
    Ok(Arc::new(PackageProxy))
}
