//! A connected app's content: readers get its tools, editors its address too, nobody its secret.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::timeout;
use viewshed_catalogue::resources::app::{AppConnection, AppContent, AppInput, Apps};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Error, Result, Service};
use viewshed_store::agents::apps::{self, App, Auth, connections};
use viewshed_store::sealed::Place;

use super::client::{Session, Unopened};
use super::keys::{Account, SECRET_REFUSED};
use super::listing::{Listing, STEP_TIMEOUT};
use super::oauth::{self, discovery};
use super::{endings, policies};
use crate::outlets;

/// Opening an app whose list of tools is older than this renews it, in the background.
const LISTING_LIFE: Duration = Duration::from_mins(5);
const FAILED_LISTING_LIFE: Duration = Duration::from_secs(5);
/// A listing that takes longer goes on in the background.
const LONGEST_WAIT: Duration = Duration::from_secs(12);
const NO_EDITOR: &str = "an editor of the app must connect their own account first";
const NO_SECRET: &str = "the app wants a secret, and offers no sign-in";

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
    let old = apps::get(writer.db(), org, id).await?.filter(|old| old.url == input.url.as_str());
    let blank = App::new(id.clone(), input.url.into());
    let was = old.as_ref().unwrap_or(&blank);

    let is_given = |field: &Option<Option<String>>| matches!(field, Some(Some(_)));
    let keeps_account =
        was.is_personal() || (was.sealed_secret.is_some() && input.secret.is_none());
    let auth = (input.auth)
        .or(is_given(&input.secret).then_some(Auth::Shared))
        .or(is_given(&input.client_id).then_some(Auth::Oauth))
        .or(keeps_account.then_some(was.auth));
    if is_given(&input.secret) && auth != Some(Auth::Shared) {
        return Err(Error::invalid("content.secret: only one account for everyone has a secret"));
    }
    if is_given(&input.client_id) && auth != Some(Auth::Oauth) {
        return Err(Error::invalid("content.client_id: only a sign-in with OAuth has a client"));
    }
    let client_id = input.client_id.unwrap_or_else(|| was.client_id.clone());
    let mut app = App {
        auth: auth.unwrap_or(Auth::Shared),
        auth_settled: auth.is_some(),
        header: input.header.unwrap_or_else(|| was.header.clone()),
        scheme: input.scheme.unwrap_or_else(|| was.scheme.clone()),
        client_id: client_id.filter(|_| auth == Some(Auth::Oauth)),
        tools_error: None,
        listed_at: None,
        ..was.clone()
    };
    if is_given(&input.client_secret) && app.client_id.is_none() {
        return Err(Error::invalid("content.client_secret: give its client ID too"));
    }

    // Another header counts, since an app may show one that it does not hold secret.
    let leads_elsewhere = app.auth != was.auth
        || app.client_id != was.client_id
        || !app.header.eq_ignore_ascii_case(&was.header);
    if old.is_none() || leads_elsewhere || input.start_afresh {
        app.epoch = blank.epoch.clone();
        (app.sealed_secret, app.sealed_client_secret) = (None, None);
        (app.issuer, app.sign_in_host) = (None, None);
        endings::start_afresh(writer, id).await?;
    }
    if old.is_none() {
        outlets::forget(writer, &outlets::Target::Resource(id.clone())).await?;
    }
    for (given, place, column) in [
        (input.secret, Place::app_secret(org, id), &mut app.sealed_secret),
        (input.client_secret, Place::app_client_secret(org, id), &mut app.sealed_client_secret),
    ] {
        if let Some(secret) = given {
            let vault = writer.service().vault().await?;
            *column = secret.map(|secret| vault.seal(&place, secret.as_bytes())).transpose()?;
        }
    }
    Ok(apps::put(writer.db(), org, &app).await?)
}

async fn load(proof: &Authorized<Read>) -> Result<Option<AppContent>> {
    let (service, org, edits) = (proof.caller().service(), proof.org(), proof.access().write);
    let Some(app) = with_tools(service, org, proof.id()).await? else { return Ok(None) };
    Ok(Some(AppContent {
        auth: app.auth,
        tools: app.tools.iter().map(|tool| policies::view(&app, tool, edits)).collect(),
        connection: edits.then(|| AppConnection {
            redirect_uri: oauth::redirect_uri(service, &app.id),
            url: app.url,
            authenticated: app.sealed_secret.is_some(),
            header: app.header,
            scheme: app.scheme,
            client_id: app.client_id,
            has_client_secret: app.sealed_client_secret.is_some(),
            issuer: app.issuer,
            error: app.tools_error,
            left_out: app.left_out,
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
    let listing = renew_listing(service.clone(), org.clone(), app.clone()).boxed();
    let listing = service.spawn_until_stopped(listing);
    if is_first && let Ok(listed) = timeout(LONGEST_WAIT, listing).await {
        listed?.transpose()?;
        return Ok(apps::get(service.db(), org, id).await?);
    }
    Ok(Some(app))
}

async fn renew_listing(service: Service, org: Id, mut app: App) -> Result<()> {
    match list(&service, &org, &app).await? {
        Ok(Listing { tools, left_out }) => {
            (app.tools, app.left_out, app.tools_error) = (tools, left_out, None);
        }
        Err(cause) => app.tools_error = Some(cause),
    }
    Ok(apps::finish_listing(service.store(), &org, &app).await?)
}

async fn list(service: &Service, org: &Id, app: &App) -> Result<Result<Listing, String>> {
    // Now, so that people see where they would sign in before they set out.
    if app.auth == Auth::Oauth
        && app.issuer.is_none()
        && let Err(problem) = discovery::pinned(service, org, app).await?
    {
        return Ok(Err(problem.to_string()));
    }
    let person = if app.is_personal() { connected_editor(service, org, app).await? } else { None };
    let account = Account { service: service.clone(), org: org.clone(), app: app.clone(), person };
    Ok(match Session::open(account, STEP_TIMEOUT, true).await? {
        Ok(session) => session.listing.unwrap_or_else(|| Err(NO_EDITOR.into())),
        Err(Unopened::NotConnected) => Err(NO_EDITOR.into()),
        Err(Unopened::Failed(cause)) if cause == SECRET_REFUSED && !app.auth_settled => {
            Err(match discovery::pinned(service, org, app).await? {
                Ok(_) => NO_EDITOR.into(),
                Err(discovery::Problem::NotOffered) => NO_SECRET.into(),
                Err(problem) => problem.to_string(),
            })
        }
        Err(Unopened::Failed(cause)) => Err(cause),
    })
}

/// The same one for as long as can be, since an app may list other tools for each account.
async fn connected_editor(service: &Service, org: &Id, app: &App) -> Result<Option<Id>> {
    let people = connections::people(service.db(), org, &app.id).await?;
    let Some(org) = service.current(org).await? else { return Ok(None) };
    let index = org.index();
    let edits = |person: &Id| {
        index.resource(&app.id).is_some_and(|resource| index.access_for(person)(resource).write)
    };
    Ok(people.into_iter().find(edits))
}
