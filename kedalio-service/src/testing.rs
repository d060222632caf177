//! A service in a scratch folder, for the tests in this crate.

use kedalio_api::NewTeam;
use kedalio_core::RunId;
use kedalio_testkit::scratch::Scratch;
use serde_json::{from_value, json};

use crate::{Caller, Service};

pub(crate) struct Installation {
    pub(crate) service: Service,
    pub(crate) owner: Caller,
    pub(crate) folder: Scratch,
}

impl Installation {
    pub(crate) async fn new() -> Self {
        Self::in_folder(Scratch::new()).await
    }

    pub(crate) async fn in_folder(folder: Scratch) -> Self {
        let service = Service::open(folder.path()).await.unwrap();
        let token = service.auth().create_owner_token(None).await.unwrap();
        Self { owner: service.auth().authenticate(token).await.unwrap(), service, folder }
    }

    pub(crate) async fn another_server(&self) -> Service {
        Service::open(self.folder.path()).await.unwrap()
    }

    /// An external team with the default budget. Gives its lead.
    pub(crate) async fn start_team(&self) -> RunId {
        let new = NewTeam { brief: "Work".into(), ..NewTeam::default() };
        self.service.teams().start(&self.owner, new).await.unwrap().lead.id
    }

    /// Adds the project `site`, whose teams are external.
    pub(crate) async fn add_project(&self) {
        let project =
            json!({"name": "site", "repository": self.folder.path(), "engine": "external"});
        self.service.projects().add(&self.owner, from_value(project).unwrap()).await.unwrap();
    }
}
