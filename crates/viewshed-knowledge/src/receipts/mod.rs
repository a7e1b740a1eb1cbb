//! Who was given any of a document.

mod journal;
mod noting;

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Page, Paging, Result};
pub use viewshed_store::knowledge::receipts::Way;
use viewshed_store::knowledge::receipts::{self as stored, Receipt as Row};

pub use self::noting::{Receiver, note_agent, write};
pub(crate) use self::noting::{Unwritten, note, place_of, start};
use crate::documents::former::{self, Reviewed};

#[derive(Serialize, ToSchema)]
#[schema(as = DocumentReceipt)]
pub struct Receipt {
    pub person: Recipient,
    /// `search`, `opened`, `downloaded` or `agent`.
    #[schema(value_type = String)]
    pub way: Way,
    /// Null for another way. A deleted agent's name is its id.
    pub agent: Option<Named>,
    /// The name that the agent's model had.
    pub model: Option<String>,
    /// The host of a webhook agent's server.
    pub server: Option<String>,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DocumentRecipient)]
pub struct Recipient {
    pub id: Id,
    /// Null for someone who has been removed.
    pub name: Option<String>,
}

/// In the order in which people first got it.
pub async fn list(caller: &Caller, base: &str, id: &str, paging: &Paging) -> Result<Page<Receipt>> {
    let window = paging.window::<(Timestamp, Id, Way, String, String, String)>()?;
    let base = Reviewed::with(caller, base, Capability::AuditRead)?;
    let document = former::find(caller.db(), &base, id).await?;
    write(caller.service(), caller.org()).await?;
    let rows = stored::of_document(caller.db(), caller.org(), base.id(), &document.id).await?;
    let index = caller.index();
    let key = |it: &Row| {
        (
            it.first_at,
            it.person.clone(),
            it.way.0,
            it.agent.clone(),
            it.model.clone(),
            it.server.clone(),
        )
    };
    let view = |row: Row| Receipt {
        person: Recipient {
            name: index.person(&row.person).map(|person| person.name.clone()),
            id: row.person,
        },
        way: row.way.0,
        agent: Id::new(&row.agent).ok().map(|id| {
            Named::new(&id, index.resource(&id).map_or(id.as_str(), |agent| agent.name()))
        }),
        model: Some(row.model).filter(|name| !name.is_empty()),
        server: Some(row.server).filter(|host| !host.is_empty()),
        first_at: row.first_at,
        last_at: row.last_at,
    };
    Ok(window.of_all(rows, key, view))
}
