//! A person's own account at an app. Only they can make, see or end their connection.

use serde::{Deserialize, Serialize};
use url::{Position, Url};
use utoipa::{IntoParams, ToSchema};
use viewshed_catalogue::resources::app::AuthSchema;
use viewshed_core::{Id, Refusal, ResourceType, fold};
use viewshed_kernel::access::{Read, SharedWriter};
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::check_secret;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
pub use viewshed_store::agents::apps::Auth as AppAuth;
use viewshed_store::agents::apps::connections::{self, Connected, Connection, Of};
use viewshed_store::agents::apps::{self, App};
use viewshed_store::sealed::Place;

use super::client::{Fault, Link};
use super::content::with_tools;
use super::endings;
use super::keys::Credential;
use super::listing::{self, STEP_TIMEOUT};
use crate::runs::waiting;

/// Whose account the caller's calls to an app carry, and where it is used.
#[derive(Debug, Serialize, ToSchema)]
pub struct AppAccount {
    pub app: Named,
    #[schema(value_type = AuthSchema)]
    pub auth: AppAuth,
    /// Where the caller's secret or token goes; null for a shared account.
    pub host: Option<String>,
    /// Where they sign in, once that is known.
    pub sign_in_host: Option<String>,
    pub connected: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ConnectionState {
    /// Always true of an app with one account for everyone.
    pub connected: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PastedSecret {
    pub secret: String,
}

/// What the person was shown. If the app leads elsewhere by now, nothing is sent.
#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Shown {
    /// Refuses with `app_changed` unless the secret goes to this host.
    pub host: Option<String>,
}

/// With its port, if that is not the usual one.
pub(super) fn host(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].into()
}

pub(super) fn readable(caller: &Caller, app: &str) -> Result<Authorized<Read>> {
    caller.authorize_a(ResourceType::ConnectedApp, app)
}

/// Refuses an app that takes another kind of account, or is no longer at the host that was `shown`.
pub(super) async fn taking(
    caller: &Caller,
    id: &str,
    auth: AppAuth,
    shown: Option<&str>,
) -> Result<App> {
    let app = apps::get(caller.db(), caller.org(), readable(caller, id)?.id()).await?;
    let app = app
        .filter(|app| app.auth == auth)
        .ok_or_else(|| Refusal::conflict("wrong_auth", "this app takes another kind of account"))?;
    if shown.is_some_and(|shown| !Url::parse(&app.url).is_ok_and(|url| host(&url) == shown)) {
        return Err(changed().into());
    }
    Ok(app)
}

pub(crate) async fn is_connected(db: &Db, org: &Id, app: &App, person: &Id) -> Result<bool> {
    Ok(!app.is_personal() || connections::get(db, org, app, person).await?.is_some())
}

pub async fn state(caller: &Caller, app: &str) -> Result<ConnectionState> {
    Ok(ConnectionState { connected: describe(caller, app).await?.connected })
}

pub async fn describe(caller: &Caller, app: &str) -> Result<AppAccount> {
    let (db, org, id) = (caller.db(), caller.org(), readable(caller, app)?.id().clone());
    let (row, connected) = match apps::get(db, org, &id).await? {
        Some(app) => {
            let connected = is_connected(db, org, &app, caller.person()).await?;
            let App { url, auth, sign_in_host, .. } = app;
            (Connected { id, url, auth, sign_in_host }, connected)
        }
        None => {
            (Connected { id, url: String::new(), auth: AppAuth::Shared, sign_in_host: None }, false)
        }
    };
    view(caller, row, connected).ok_or(Error::NotFound)
}

fn view(caller: &Caller, row: Connected, connected: bool) -> Option<AppAccount> {
    readable(caller, &row.id).ok()?;
    let app = caller.index().resource(&row.id).map(|app| Named::new(app.id(), app.name()))?;
    let url = Url::parse(&row.url).ok().filter(|_| row.auth != AppAuth::Shared);
    let Connected { auth, sign_in_host, .. } = row;
    Some(AppAccount { app, auth, host: url.as_ref().map(host), sign_in_host, connected })
}

/// The caller's connections to the apps that they can see, by name.
pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<AppAccount>> {
    let window = paging.window::<(String, Id)>()?;
    let rows = connections::of_person(caller.db(), caller.org(), caller.person()).await?;
    let visible = rows.into_iter().filter_map(|row| view(caller, row, true)).collect();
    let key = |account: &AppAccount| (fold(&account.app.name), account.app.id.clone());
    Ok(window.of_all(visible, key, |row| row))
}

/// Tries the secret first. An app that is down cannot say, so the secret is then kept.
pub async fn paste(
    caller: &Caller,
    app: &str,
    shown: Shown,
    pasted: PastedSecret,
) -> Result<ConnectionState> {
    let secret = check_secret("secret", Some(pasted.secret))?;
    let secret = secret.ok_or_else(|| Error::invalid("secret is empty"))?;
    let app = taking(caller, app, AppAuth::Personal, shown.host.as_deref()).await?;
    let trial = async {
        let link = Link::connect(caller.service(), &app, Some(&secret), STEP_TIMEOUT).await?;
        // Some apps greet anyone.
        link.http.bounded(STEP_TIMEOUT, listing::list(&link)).await?
    };
    if matches!(Box::pin(trial).await, Err(Fault::Refused)) {
        let detail = "the app did not accept this secret";
        return Err(Refusal::unprocessable("secret_refused", detail).into());
    }
    connect(caller, &app, &Credential { secret, renewal: None }).await?;
    Ok(ConnectionState { connected: true })
}

/// Takes the lock, and checks that the caller still sees the app and that it leads where it did.
pub(super) async fn hold(caller: &Caller, app: &App) -> Result<SharedWriter> {
    let hold = connections::hold(caller.org(), &app.id, caller.person());
    let writer = caller.write_shared(&[hold]).await?;
    let now = apps::get(writer.db(), caller.org(), readable(caller, &app.id)?.id()).await?;
    if now.is_none_or(|now| now.epoch != app.epoch) {
        return Err(changed().into());
    }
    Ok(writer)
}

pub(super) fn changed() -> Refusal {
    Refusal::conflict("app_changed", "the app was changed meanwhile; reload the page")
}

pub(super) async fn connect(caller: &Caller, app: &App, credential: &Credential) -> Result<()> {
    let (service, org, person) = (caller.service(), caller.org(), caller.person());
    let sealed_secret =
        credential.seal(service, &Place::app_connection(org, &app.id, person)).await?;
    let writer = hold(caller, app).await?;
    let row = Connection {
        app: app.id.clone(),
        person: person.clone(),
        epoch: app.epoch.clone(),
        sealed_secret,
        stamp: Id::random("stp"),
        created_at: writer.now(),
    };
    connections::put(writer.db(), org, &row).await?;
    writer.audit(Event::new("connection.created").resource(&app.id).subject(person));
    waiting::on_connected(&writer, &app.id, person).await?;
    let may_list = readable(caller, &app.id)?.access().write;
    if may_list {
        apps::outdate_listing(writer.db(), org, &app.id).await?;
    }
    writer.commit().await?;
    if may_list {
        with_tools(service, org, &app.id).await?;
    }
    Ok(())
}

/// Viewshed forgets the secret. The app itself is not told.
pub async fn disconnect(caller: &Caller, app: &str) -> Result<()> {
    let (app, person) = (readable(caller, app)?.id().clone(), caller.person());
    let writer = caller.write_shared(&[connections::hold(caller.org(), &app, person)]).await?;
    endings::end(&writer, Of::One { app: &app, person }).await?;
    writer.commit().await
}
