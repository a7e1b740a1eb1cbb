//! What someone who sets a base's outlets can choose from.

use viewshed_core::{Capability, Id, ResourceType};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Named, Result};
use viewshed_store::agents::{models, outlets as stored};

use super::Outlets;
use crate::models::admits;
use crate::setup::profile::visible_bindings;

pub struct Choices {
    pub outlets: Outlets,
    /// Those that the caller may use or manage, by name.
    pub models: Vec<Named>,
    /// The other models that the base names.
    pub other_models: Vec<Id>,
    /// Every webhook agent that the caller can see, by name.
    pub webhooks: Vec<Named>,
    /// Only those that the base names.
    pub apps: Vec<Named>,
}

pub async fn choices(caller: &Caller, base: &str) -> Result<Choices> {
    let outlets = super::get(caller, base).await?;
    let (db, org, person) = (caller.db(), caller.org(), caller.person());
    let (mut all, webhooks) = (models::all(db, org).await?, stored::webhooks(db, org).await?);
    all.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    let manages = caller.capabilities().has(Capability::SettingsManage);
    let index = caller.index();
    let (known, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|model| manages || admits(&index, model, person));
    let others = others.into_iter().map(|model| model.id);
    Ok(Choices {
        models: known.iter().map(|model| Named::new(&model.id, &model.name)).collect(),
        other_models: others.filter(|id| outlets.to.contains(id)).collect(),
        webhooks: visible_bindings(&index, person, &webhooks, ResourceType::Agent),
        apps: visible_bindings(&index, person, &outlets.to, ResourceType::ConnectedApp),
        outlets,
    })
}
