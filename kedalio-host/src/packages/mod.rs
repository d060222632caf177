//! The read-only proxy to package hosts.

use kedalio_api::Endpoint;
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedSender;

use crate::sandbox::Additions;

#[derive(Debug)]
pub(crate) struct PackageProxy;

pub(crate) struct PackageHost {
    pub(crate) has_token: bool,
}

pub(crate) enum PackageRefusal {
    Upload,
    UnlistedFile,
}

impl PackageProxy {
    pub(crate) fn add_to(&self, _: &mut Additions) {}

    pub(crate) async fn find(&self, _: &Endpoint) -> Option<PackageHost> {
        None
    }

    pub(crate) async fn loopback_endpoints(&self) -> Vec<Endpoint> {
        Vec::new()
    }

    pub(crate) async fn serve(
        &self,
        _: TcpStream,
        _: Endpoint,
        _: UnboundedSender<PackageRefusal>,
    ) {
    }
}
