//! Where a knowledge base's text may go. [`viewshed_core::flow`] is the rule; this is what it is
//! told.

mod advice;
mod book;
mod choices;

use std::collections::BTreeSet;

pub use advice::{Advice, advise};
pub(crate) use book::{Book, Books};
pub use choices::{Choices, choices};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::precondition::{self, etag};
use viewshed_kernel::access::{Read, Share, Writer};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
pub(crate) use viewshed_store::agents::outlets::Target;
use viewshed_store::agents::{models, outlets as stored};

const MAX_OUTLETS: usize = 1_000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Outlets {
    /// Whether the base's text goes nowhere else, not even to a person's MCP client.
    pub only: bool,
    /// Ids of models, webhook agents and connected apps. Those that the caller cannot see are not
    /// shown, and a save drops them.
    pub to: Vec<Id>,
}

fn view(outlets: &stored::Outlets, keep: impl Fn(&Target) -> bool) -> Outlets {
    let to = outlets.to.iter().filter(|target| keep(target)).map(|target| target.id().clone());
    Outlets { only: outlets.only, to: to.collect() }
}

fn is_shown(caller: &Caller, target: &Target) -> bool {
    matches!(target, Target::Model(_)) || caller.authorize::<Read>(target.id()).is_ok()
}

pub async fn get(caller: &Caller, base: &str) -> Result<Outlets> {
    let proof = caller.authorize_a::<Share>(ResourceType::KnowledgeBase, base)?;
    let outlets = stored::get(caller.db(), caller.org(), proof.id()).await?;
    Ok(view(&outlets, |target| is_shown(caller, target)))
}

pub async fn put(
    caller: &Caller,
    base: &str,
    Outlets { only, to }: Outlets,
    if_match: Option<&str>,
) -> Result<Outlets> {
    if to.len() > MAX_OUTLETS {
        return Err(Error::invalid(format!("a base can have at most {MAX_OUTLETS} outlets")));
    }
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Share>(ResourceType::KnowledgeBase, base)?;
    let old = stored::get(writer.db(), writer.org(), proof.id()).await?;
    precondition::check(&etag(&view(&old, |target| is_shown(caller, target))), if_match)?;
    let new = stored::Outlets { only, to: targets(&writer, to).await? };
    let saved = view(&new, |_| true);
    if new != old {
        stored::replace(writer.db(), writer.org(), proof.id(), &new).await?;
        let event = Event::new("outlets.changed").resource(proof.id());
        writer.audit(event.before(view(&old, |_| true)).after(&saved));
        writer.commit().await?;
    }
    Ok(saved)
}

/// An id is first taken for a model's, since those are random and a resource's can be chosen.
async fn targets(writer: &Writer, ids: Vec<Id>) -> Result<BTreeSet<Target>> {
    let (db, org) = (writer.db(), writer.org());
    let (models, webhooks) = (models::all(db, org).await?, stored::webhooks(db, org).await?);
    let target = |id: Id| {
        if models.iter().any(|model| model.id == id) {
            return Ok(Target::Model(id));
        }
        if writer.authorize::<Read>(&id)?.kind() == ResourceType::ConnectedApp
            || webhooks.contains(&id)
        {
            return Ok(Target::Resource(id));
        }
        Err(Error::invalid("an outlet is a model, a connected app or an agent with its own server"))
    };
    ids.into_iter().map(target).collect()
}

/// Drops `to` from every base, for a new address. A deletion needs no call: its rows go with it.
pub(crate) async fn forget(writer: &Writer, to: &Target) -> Result<()> {
    for base in stored::remove(writer.db(), writer.org(), to).await? {
        writer.audit(Event::new("outlet.removed").resource(&base).subject(to.id()));
    }
    Ok(())
}

/// The caller as their own client may act: without the bases that go only where they name.
pub async fn for_client(caller: Caller) -> Result<Caller> {
    let book = Book::for_caller(&caller).await?;
    let closed = book.closed_to(&caller.index(), None);
    Ok(caller.without(closed))
}
