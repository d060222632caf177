//! A service in a scratch folder, for the tests in this crate.

#[path = "../tests/scratch/mod.rs"]
mod scratch;

use kedalio_api::NewTeam;
use kedalio_core::RunId;

pub(crate) use self::scratch::Scratch;
use crate::{Caller, Service};

pub(crate) struct Installation {
    pub(crate) service: Service,
    pub(crate) owner: Caller,
    pub(crate) folder: Scratch,
}

impl Installation {
    pub(crate) async fn new() -> Self {
        let folder = Scratch::new();
        let service = Service::open(folder.path()).await.unwrap();
        let token = service.create_owner_token(None).await.unwrap();
        Self { owner: service.authenticate(token).await.unwrap(), service, folder }
    }

    pub(crate) async fn another_server(&self) -> Service {
        Service::open(self.folder.path()).await.unwrap()
    }

    /// An external team with the default budget. Gives its lead.
    pub(crate) async fn start_team(&self) -> RunId {
        let new = NewTeam { brief: "Work".into(), ..NewTeam::default() };
        self.service.start_team(&self.owner, new).await.unwrap().lead.id
    }
}
