//! A connected app's content: readers get its tools, editors its address too, nobody its secret.

use std::time::Duration;

use serde::Serialize;
use url::Url;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_store::agents::apps::{self, App};
use viewshed_store::agents::work::Of;

use super::{app_client, check_address, check_secret, work};
use crate::access::{Locked, Read, Write};
use crate::{Authorized, Result, Service};

/// Opening an app whose list of tools is older than this renews it, in the background.
const LISTING_LIFE: Duration = Duration::from_mins(5);
const FAILED_LISTING_LIFE: Duration = Duration::from_secs(5);

#[derive(Debug, Serialize, ToSchema)]
pub struct AppContent {
    pub tools: Vec<AppTool>,
    /// Only for editors.
    #[serde(flatten)]
    pub connection: Option<AppConnection>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppTool {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppConnection {
    pub url: String,
    /// Whether a secret is stored.
    pub authenticated: bool,
    /// Why its tools could not be listed.
    pub error: Option<String>,
}

pub(crate) struct AppInput {
    url: Url,
    secret: Option<Option<String>>,
}

pub(crate) fn check(
    service: &Service,
    url: String,
    secret: Option<Option<String>>,
) -> Result<AppInput> {
    Ok(AppInput {
        url: check_address(service, "content.url", &url)?,
        secret: secret.map(|secret| check_secret("content.secret", secret)).transpose()?,
    })
}

pub(super) fn secret_place<'a>(org: &'a Id, app: &'a Id) -> [&'a str; 3] {
    ["app secret", org, app]
}

pub(crate) async fn save(proof: &Locked<'_, Write>, input: AppInput) -> Result<()> {
    let (writer, org, id) = (proof.writer, proof.org(), proof.id());
    let same_address =
        apps::get(writer.db(), org, id).await?.filter(|old| old.url == input.url.as_str());
    if same_address.is_none() {
        work::cancel(writer, Of::Apps(std::slice::from_ref(id))).await?;
    }
    let (mut sealed_secret, tools) =
        same_address.map(|old| (old.sealed_secret, old.tools)).unwrap_or_default();
    if let Some(secret) = input.secret {
        let master = writer.service().master_key().await?;
        let seal = |secret: String| master.seal(&secret_place(org, id), secret.as_bytes());
        sealed_secret = secret.map(seal).transpose()?;
    }
    let (id, url) = (id.clone(), input.url.into());
    let app = App { id, url, sealed_secret, tools, tools_error: None, listed_at: None };
    Ok(apps::put(writer.db(), org, &app).await?)
}

pub(crate) async fn load(proof: &Authorized<Read>) -> Result<Option<AppContent>> {
    let (service, org) = (proof.caller().service(), proof.org());
    let Some(app) = with_tools(service, org, proof.id()).await? else { return Ok(None) };
    let tools = app.tools.into_iter();
    Ok(Some(AppContent {
        tools: tools
            .map(|tool| AppTool { name: tool.name, description: tool.description })
            .collect(),
        connection: proof.access().write.then_some(AppConnection {
            url: app.url,
            authenticated: app.sealed_secret.is_some(),
            error: app.tools_error,
        }),
    }))
}

/// Only the first reading after a save waits for the app, so a dead one slows nobody else.
pub(super) async fn with_tools(service: &Service, org: &Id, id: &Id) -> Result<Option<App>> {
    let Some(mut app) = apps::get(service.db(), org, id).await? else { return Ok(None) };
    let life = if app.tools_error.is_some() { FAILED_LISTING_LIFE } else { LISTING_LIFE };
    let (now, is_first) = (Timestamp::now(), app.listed_at.is_none());
    if app.listed_at.is_some_and(|at| at + life > now)
        || !apps::claim_listing(service.db(), org, &app, now).await?
    {
        return Ok(Some(app));
    }
    app.listed_at = Some(now);
    let listing = list_tools(service.clone(), org.clone(), app.clone());
    let listing = service.spawn_until_stopped(listing);
    if is_first && let Some(listed) = listing.await? {
        return listed.map(Some);
    }
    Ok(Some(app))
}

async fn list_tools(service: Service, org: Id, mut app: App) -> Result<App> {
    match app_client::Target::of(&service, &org, &app).await?.list_tools().await {
        Ok(tools) => (app.tools, app.tools_error) = (tools, None),
        Err(cause) => app.tools_error = Some(cause),
    }
    apps::finish_listing(service.db(), &org, &app).await?;
    Ok(app)
}
