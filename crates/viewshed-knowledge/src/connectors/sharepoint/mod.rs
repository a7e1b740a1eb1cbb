//! SharePoint, through Microsoft Graph.

mod address;
mod delta;
mod grantees;
mod graph;

pub(super) use address::Address;
use grantees::Grantees;
pub use graph::MicrosoftCloud;
use graph::{Credentials, Graph, GraphError};
use viewshed_core::Refusal;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Service};
use viewshed_store::knowledge::sources::Source;

use super::connector::{Connector, Fault, FaultKind, Listing};
use crate::Knowledge;

pub(super) fn connect<'a>(
    service: &'a Service,
    tenant: &str,
    client_id: &str,
    secret: &str,
) -> Graph<'a> {
    let [tenant, client_id, client_secret] = [tenant, client_id, secret].map(|it| it.trim().into());
    let cloud = &service.subject::<Knowledge>().settings.microsoft;
    Graph::new(&service.config().egress, cloud, Credentials { tenant, client_id, client_secret })
}

/// One document library.
pub(super) struct SharePoint<'a> {
    graph: Graph<'a>,
    drive: String,
}

impl<'a> SharePoint<'a> {
    pub fn new(service: &'a Service, source: &Source, secret: &str) -> Self {
        let mut graph = connect(service, &source.tenant, &source.client_id, secret);
        graph.is_in_background = true;
        Self { graph, drive: source.drive.clone() }
    }
}

impl Connector for SharePoint<'_> {
    type Readers = Grantees;

    const NARROWER: &'static str = "SharePoint keeps this file from some of its folder's readers.";
    const UNREADABLE: &'static str = "Its permissions in SharePoint could not be read.";

    async fn list(&mut self, listing: &mut Listing) -> Result<String, Fault> {
        Ok(delta::list(&mut self.graph, &self.drive, listing).await?)
    }

    async fn readers(&mut self, item: &str) -> Result<Grantees, Fault> {
        Ok(Grantees::of(&mut self.graph, &self.drive, item).await?)
    }

    async fn download(&mut self, item: &str) -> Result<Vec<u8>, Fault> {
        Ok(self.graph.download(&self.drive, item).await?)
    }

    fn missing_folder() -> Fault {
        GraphError::NotFound.into()
    }

    fn hidden_permissions() -> Fault {
        GraphError::HiddenPermissions.into()
    }
}

impl From<GraphError> for Fault {
    fn from(error: GraphError) -> Self {
        let kind = match error {
            GraphError::SignIn(_) => FaultKind::SignIn,
            GraphError::Throttled(_) => FaultKind::Throttled,
            GraphError::Status(500..) | GraphError::Network(_) => FaultKind::Outage,
            GraphError::Unexpected(_) => FaultKind::Garbled,
            _ => FaultKind::Item,
        };
        Self { kind, detail: error.to_string() }
    }
}

/// For someone who is attaching or editing a source.
impl From<GraphError> for Error {
    fn from(error: GraphError) -> Self {
        let code = match error {
            GraphError::Network(cause) if cause.is_refusal() => "egress_refused",
            _ => "source_unreachable",
        };
        Refusal::unprocessable(code, error.to_string()).into()
    }
}
