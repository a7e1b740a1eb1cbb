//! A connected app's content: readers get its tools, editors its address too, nobody its secret.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use viewshed_catalogue::resources::app::{AppConnection, AppContent, AppInput, AppTool, Apps};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Result, Service};
use viewshed_store::agents::apps::{self, App};
use viewshed_store::agents::cancel::Of;
use viewshed_store::sealed::Place;

use crate::apps::client;
use crate::runs::queue;

/// Opening an app whose list of tools is older than this renews it, in the background.
const LISTING_LIFE: Duration = Duration::from_mins(5);
const FAILED_LISTING_LIFE: Duration = Duration::from_secs(5);

/// Connected apps as MCP servers, for the catalogue.
pub struct McpApps;

impl Apps for McpApps {
    fn save<'a>(&self, proof: &'a Locked<'a, Write>, input: AppInput) -> BoxFuture<'a, Result<()>> {
        save(proof, input).boxed()
    }

    fn load<'a>(&self, proof: &'a Authorized<Read>) -> BoxFuture<'a, Result<Option<AppContent>>> {
        load(proof).boxed()
    }
}

async fn save(proof: &Locked<'_, Write>, input: AppInput) -> Result<()> {
    let (writer, org, id) = (proof.writer, proof.org(), proof.id());
    let same_address =
        apps::get(writer.db(), org, id).await?.filter(|old| old.url == input.url.as_str());
    if same_address.is_none() {
        queue::cancel(writer, Of::Apps(std::slice::from_ref(id))).await?;
    }
    let (mut sealed_secret, tools) =
        same_address.map(|old| (old.sealed_secret, old.tools)).unwrap_or_default();
    if let Some(secret) = input.secret {
        let vault = writer.service().vault().await?;
        let seal = |secret: String| vault.seal(&Place::app_secret(org, id), secret.as_bytes());
        sealed_secret = secret.map(seal).transpose()?;
    }
    let (id, url) = (id.clone(), input.url.into());
    let app = App { id, url, sealed_secret, tools, tools_error: None, listed_at: None };
    Ok(apps::put(writer.db(), org, &app).await?)
}

async fn load(proof: &Authorized<Read>) -> Result<Option<AppContent>> {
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
pub(crate) async fn with_tools(service: &Service, org: &Id, id: &Id) -> Result<Option<App>> {
    let Some(mut app) = apps::get(service.db(), org, id).await? else { return Ok(None) };
    let life = if app.tools_error.is_some() { FAILED_LISTING_LIFE } else { LISTING_LIFE };
    let (now, is_first) = (Timestamp::now(), app.listed_at.is_none());
    if app.listed_at.is_some_and(|at| at + life > now)
        || !apps::claim_listing(service.store(), org, &app, now).await?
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
    match client::Target::of(&service, &org, &app).await?.list_tools().await {
        Ok(tools) => (app.tools, app.tools_error) = (tools, None),
        Err(cause) => app.tools_error = Some(cause),
    }
    apps::finish_listing(service.store(), &org, &app).await?;
    Ok(app)
}
