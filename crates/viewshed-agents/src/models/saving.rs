//! Registering, editing and deleting a model.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;
use viewshed_core::{Id, ModelAudience, Target, Timestamp, check_line, limits};
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::access::{Writer, precondition};
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::{check_address, check_secret};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::Json;
use viewshed_store::agents::cancel::Of;
use viewshed_store::agents::models::{self, Habits, Model};
use viewshed_store::sealed::Place;

use super::{Price, RegisteredModel, additions, audience, require_settings, shown, stored, view};
use crate::outlets;
use crate::runs::queue;

pub const DEFAULT_CONTEXT_TOKENS: i64 = 16_000;
const CONTEXT_TOKENS: RangeInclusive<u32> = 1_000..=10_000_000;

/// Registering needs `name`, `url` and `model`. In an edit, a field left out keeps its value.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelInput {
    pub name: Option<String>,
    /// The base URL, such as `https://api.openai.com/v1`.
    pub url: Option<String>,
    /// The model's name on that server.
    pub model: Option<String>,
    /// Left out, the stored one stays unless the URL changes. Null removes it.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub api_key: Option<Option<String>>,
    pub everyone: Option<bool>,
    /// Who may use it when `everyone` is off.
    pub allow: Option<Vec<Target>>,
    /// Who may not, whatever else holds.
    pub deny: Option<Vec<Target>>,
    /// Groups to allow. Without `allow`, they replace only the groups in it.
    pub groups: Option<Vec<Id>>,
    /// Messages for each person in a UTC day. Null is no limit.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub daily_messages: Option<Option<u32>>,
    /// Null for one that costs nothing. A change applies to later steps only.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub price: Option<Option<Price>>,
    /// What the server holds of a request and its answer together: 16,000 unless given.
    #[schema(minimum = 1_000, maximum = 10_000_000)]
    pub context_tokens: Option<u32>,
    /// Whether it may be offered tools: true unless given.
    pub tools: Option<bool>,
    /// Whether it may be sent images: false unless given.
    pub vision: Option<bool>,
    /// Fields that are merged into each request, where null removes one. They replace the stored ones.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    #[schema(value_type = Option<Object>)]
    pub body: Option<Option<Map<String, Value>>>,
    /// Sent with each request. They replace the stored ones, which a new URL or null discards.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub headers: Option<Option<BTreeMap<String, String>>>,
}

pub async fn create(caller: &Caller, input: ModelInput) -> Result<RegisteredModel> {
    if input.name.is_none() || input.url.is_none() || input.model.is_none() {
        return Err(Error::invalid("a model needs a name, a url and a model"));
    }
    save(caller, None, input, None).await
}

pub async fn edit(
    caller: &Caller,
    id: &str,
    input: ModelInput,
    if_match: Option<&str>,
) -> Result<RegisteredModel> {
    save(caller, Some(id), input, if_match).await
}

async fn save(
    caller: &Caller,
    id: Option<&str>,
    input: ModelInput,
    if_match: Option<&str>,
) -> Result<RegisteredModel> {
    for (field, text) in [("name", &input.name), ("model", &input.model)] {
        text.as_ref().map_or(Ok(()), |text| check_line(field, text, limits::NAME))?;
    }
    let api_key = input.api_key.map(|key| check_secret("api_key", key)).transpose()?;
    let headers = input
        .headers
        .map(|given| additions::check_headers(given.unwrap_or_default()))
        .transpose()?;
    let body = input.body.map(Option::unwrap_or_default);
    body.as_ref().map_or(Ok(()), additions::check_body)?;
    input.price.flatten().map_or(Ok(()), Price::check)?;
    if input.context_tokens.is_some_and(|tokens| !CONTEXT_TOKENS.contains(&tokens)) {
        let (least, most) = CONTEXT_TOKENS.into_inner();
        return Err(Error::invalid(format!("context_tokens must be from {least} to {most}")));
    }
    let writer = caller.write().await?;
    require_settings(caller)?;
    let url = input.url.map(|url| check_address(caller.service(), "url", &url)).transpose()?;
    let old = match id {
        Some(id) => Some(stored(writer.db(), writer.org(), id).await?),
        None => None,
    };
    let mut new = old.clone().unwrap_or_else(|| blank(writer.now()));
    match &old {
        Some(old) => precondition::check(&etag(&shown(caller, old)), if_match)?,
        None => writer.note_made(&new.id),
    }
    if let Some(url) = url.filter(|url| url.as_str() != new.url) {
        (new.url, new.sealed_key) = (url.into(), None);
        (new.header_names, new.sealed_headers) = (Json(Vec::new()), None);
        cancel_work(&writer, &new.id).await?;
        outlets::forget(&writer, &outlets::Target::Model(new.id.clone())).await?;
    }
    if let Some(key) = api_key {
        let vault = caller.service().vault().await?;
        let place = Place::model_key(writer.org(), &new.id);
        new.sealed_key = key.map(|key| vault.seal(&place, key.as_bytes())).transpose()?;
    }
    if let Some(headers) = headers {
        let vault = caller.service().vault().await?;
        let (place, json) =
            (Place::model_headers(writer.org(), &new.id), json!(headers).to_string());
        let sealed = (!headers.is_empty()).then(|| vault.seal(&place, json.as_bytes()));
        new.sealed_headers = sealed.transpose()?;
        new.header_names = Json(headers.into_keys().collect());
    }
    let before = audience::of(&writer.index(), &new.id);
    let wanted =
        audience::edited(before.clone(), input.everyone, input.allow, input.groups, input.deny);
    let after = writer.edit(|draft| draft.put_model_audience(&new.id, wanted))?;
    new.name = input.name.unwrap_or(new.name);
    new.model = input.model.map_or(new.model, |model| model.trim().into());
    new.daily_messages =
        input.daily_messages.map_or(new.daily_messages, |most| most.map(i64::from));
    if let Some(price) = input.price {
        new.input_price = price.map(|price| price.input.micros());
        new.output_price = price.map(|price| price.output.micros());
    }
    new.context_tokens = input.context_tokens.map_or(new.context_tokens, i64::from);
    new.tools = input.tools.unwrap_or(new.tools);
    new.vision = input.vision.unwrap_or(new.vision);
    new.body = body.map_or(new.body, Json);
    if old.as_ref().is_some_and(|old| (&old.url, &old.model) != (&new.url, &new.model)) {
        new.habits = Habits::default();
    }

    models::put(writer.db(), writer.org(), &new).await?;
    let event = Event::new(if old.is_some() { "model.updated" } else { "model.created" });
    let event = event.subject(&new.id).before(old.as_ref().map(|old| audited(old, &before)));
    writer.audit(event.after(audited(&new, &after)));
    writer.commit().await?;
    Ok(view(&new, after))
}

/// Its agents become unavailable until they are given another relay.
pub async fn delete(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    require_settings(caller)?;
    let old = stored(writer.db(), writer.org(), id).await?;
    cancel_work(&writer, &old.id).await?;
    models::delete(writer.db(), writer.org(), &old).await?;
    let before = audited(&old, &audience::of(&writer.index(), &old.id));
    writer.edit(|draft| draft.delete_model_audience(&old.id));
    writer.audit(Event::new("model.deleted").subject(&old.id).before(before));
    writer.commit().await
}

fn blank(created_at: Timestamp) -> Model {
    Model {
        id: Id::random("mdl"),
        name: String::new(),
        url: String::new(),
        model: String::new(),
        sealed_key: None,
        daily_messages: None,
        input_price: None,
        output_price: None,
        created_at,
        context_tokens: DEFAULT_CONTEXT_TOKENS,
        tools: true,
        vision: false,
        body: Json(Map::new()),
        header_names: Json(Vec::new()),
        sealed_headers: None,
        habits: Habits::default(),
    }
}

async fn cancel_work(writer: &Writer, model: &Id) -> Result<()> {
    let agents = models::agents(writer.db(), writer.org(), model).await?;
    queue::cancel(writer, Of::Agents(&agents)).await
}

/// Only the URL's origin and the names in `body`, since the rest may hold a secret.
fn audited(model: &Model, audience: &ModelAudience) -> Value {
    json!({
        "name": model.name,
        "server": url::Url::parse(&model.url).ok().map(|url| url.origin().ascii_serialization()),
        "model": model.model,
        "everyone": audience.everyone,
        "groups": audience::groups(&audience.allow),
        "others_allowed": audience.allow.iter().filter(|it| it.noun() != "group").collect_vec(),
        "denied": audience.deny,
        "daily_messages": model.daily_messages,
        "input_price": Price::of(model).map(|price| price.input),
        "output_price": Price::of(model).map(|price| price.output),
        "context_tokens": model.context_tokens,
        "tools": model.tools,
        "vision": model.vision,
        "body": model.body.0.keys().collect_vec(),
        "headers": model.header_names.0,
    })
}
