//! The OpenAI-compatible chat servers that an organisation has registered, and who may use each.

mod additions;
mod audience;
mod calls;
mod complaint;
pub(crate) mod completion;
mod connection;
mod echoes;
pub(crate) mod meter;
mod price;
mod reading;
mod reasoning;
mod saving;
mod trial;

pub(crate) use audience::admits;
pub use audience::name_in_rule;
pub use price::Price;
pub use saving::{DEFAULT_CONTEXT_TOKENS, ModelInput, create, delete, edit};
use serde::Serialize;
use serde_json::{Map, Value};
pub use trial::{ModelCheck, ModelTest, test};
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, ModelAudience, Target, Timestamp, fold};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::models::{self, Model};

#[derive(Debug, Serialize, ToSchema)]
pub struct RegisteredModel {
    pub id: Id,
    pub name: String,
    pub url: String,
    pub model: String,
    /// The key itself is never shown.
    pub has_key: bool,
    pub everyone: bool,
    pub allow: Vec<Target>,
    pub deny: Vec<Target>,
    /// Those in `allow`.
    pub groups: Vec<Id>,
    pub daily_messages: Option<i64>,
    pub price: Option<Price>,
    pub context_tokens: i64,
    pub tools: bool,
    pub vision: bool,
    #[schema(value_type = Object)]
    pub body: Map<String, Value>,
    /// Their values are never shown.
    pub header_names: Vec<String>,
    pub created_at: Timestamp,
}

fn view(model: &Model, audience: ModelAudience) -> RegisteredModel {
    let model = model.clone();
    RegisteredModel {
        price: Price::of(&model),
        id: model.id,
        name: model.name,
        url: model.url,
        model: model.model,
        has_key: model.sealed_key.is_some(),
        groups: audience::groups(&audience.allow),
        everyone: audience.everyone,
        allow: audience.allow,
        deny: audience.deny,
        daily_messages: model.daily_messages,
        context_tokens: model.context_tokens,
        tools: model.tools,
        vision: model.vision,
        body: model.body.0,
        header_names: model.header_names.0,
        created_at: model.created_at,
    }
}

fn shown(caller: &Caller, model: &Model) -> RegisteredModel {
    view(model, audience::of(&caller.index(), &model.id))
}

fn require_settings(caller: &Caller) -> Result<()> {
    caller.require(Capability::SettingsManage, "managing models")
}

async fn by_name(
    caller: &Caller,
    paging: &Paging,
    keep: impl Fn(&Model) -> bool,
) -> Result<Page<Model>> {
    let window = paging.window::<(String, Id)>()?;
    let mut all = models::all(caller.db(), caller.org()).await?;
    all.retain(keep);
    Ok(window.of_all(all, |model| (fold(&model.name), model.id.clone()), |row| row))
}

pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<RegisteredModel>> {
    paging.check()?;
    require_settings(caller)?;
    let page = by_name(caller, paging, |_| true).await?;
    Ok(page.with_items(page.items.iter().map(|model| shown(caller, model)).collect()))
}

/// The models whose audience the caller is in, to build an agent on.
pub async fn usable(caller: &Caller, paging: &Paging) -> Result<Page<Named>> {
    let page =
        by_name(caller, paging, |model| admits(&caller.index(), model, caller.person())).await?;
    Ok(page.with_items(page.items.iter().map(|model| Named::new(&model.id, &model.name)).collect()))
}

pub async fn get(caller: &Caller, id: &str) -> Result<RegisteredModel> {
    require_settings(caller)?;
    Ok(shown(caller, &stored(caller.db(), caller.org(), id).await?))
}

async fn stored(db: &Db, org: &Id, id: &str) -> Result<Model> {
    models::get(db, org, &id_or_missing(id)?).await?.ok_or(Error::NotFound)
}
