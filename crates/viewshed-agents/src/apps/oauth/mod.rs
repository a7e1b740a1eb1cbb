//! Connecting by MCP's authorization flow.
//!
//! Each app has its own redirect address, so one authorization server's code is never taken to
//! another's. Where clients register themselves, each connection has its own.

pub(super) mod discovery;
mod guarded;
pub(super) mod tokens;

use std::time::Duration;

use anyhow::Context;
use rmcp::transport::auth::{AuthError, InMemoryStateStore, OAuthClientConfig, StateStore};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Id, Refusal, Timestamp, check_line};
use viewshed_kernel::access::secret::digest;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result, Service};
use viewshed_store::agents::apps::connections::{self, SignIn};
use viewshed_store::agents::apps::{App, Auth};
use viewshed_store::sealed::Place;

use self::discovery::{Problem, Server};
use self::tokens::{Client, Declined};
use super::accounts;

/// How long someone may take at the authorization server.
const LIFE: Duration = Duration::from_mins(15);
const MAX_THEN: usize = 2_000;
const CLIENT_NAME: &str = "Viewshed";

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Departure {
    /// The portal's path to go to once connected; the app's page by default.
    pub then: Option<String>,
    /// Refuses with `app_changed` unless the token would go to this host.
    pub host: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Authorization {
    /// For the caller's browser, in which they must be signed in to Viewshed.
    pub url: String,
}

/// The query that the authorization server sends the browser back with.
#[derive(Deserialize)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

pub struct Arrival {
    /// What [`begin`] was given. The door decides whether it is a place to go.
    pub then: Option<String>,
    pub refusal: Option<Refusal>,
}

/// What one half of the flow keeps sealed for the other.
#[derive(Serialize, Deserialize)]
struct Ticket {
    client: Client,
    verifier: String,
    redirect_uri: String,
    issuer: String,
    needs_iss: bool,
    then: Option<String>,
}

pub(super) fn redirect_uri(service: &Service, app: &Id) -> String {
    service.link(&format!("/apps/{app}/callback"))
}

fn document_address(service: &Service, app: &Id) -> String {
    service.link(&format!("/apps/{app}/client.json"))
}

/// The Client ID Metadata Document. It is public, so it is the same whether or not the app exists.
pub fn client_document(service: &Service, app: &Id) -> Value {
    json!({
        "client_id": document_address(service, app),
        "client_name": CLIENT_NAME,
        "redirect_uris": [redirect_uri(service, app)],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    })
}

pub async fn begin(caller: &Caller, app: &str, asked: Departure) -> Result<Authorization> {
    if let Some(then) = &asked.then {
        check_line("then", then, MAX_THEN)?;
    }
    let app = accounts::taking(caller, app, Auth::Oauth, asked.host.as_deref()).await?;
    let (service, org, person) = (caller.service(), caller.org(), caller.person());
    let server = Box::pin(discovery::pinned(service, org, &app)).await?.map_err(Refusal::from)?;
    let departure = Box::pin(depart(service, &app, server, asked.then));
    let (url, state, ticket) = departure.await.map_err(Refusal::from)?;

    let (place, json) = (Place::app_sign_in(org, &app.id, person), json!(ticket).to_string());
    let sealed_secret = service.vault().await?.seal(&place, json.as_bytes())?;
    let writer = accounts::hold(caller, &app).await?;
    let row = SignIn {
        app: app.id,
        person: person.clone(),
        epoch: app.epoch,
        state_digest: digest(&state),
        sealed_secret,
        expires_at: writer.now() + LIFE,
    };
    connections::put_sign_in(writer.db(), org, &row).await?;
    writer.commit().await.map(|()| Authorization { url })
}

/// Finds or registers a client. Returns where to go, the `state`, and what to keep.
async fn depart(
    service: &Service,
    app: &App,
    server: Server,
    then: Option<String>,
) -> Result<(String, String, Ticket), Problem> {
    let Server { mut manager, metadata, issuer } = server;
    let (states, redirect_uri) = (InMemoryStateStore::new(), redirect_uri(service, &app.id));
    manager.set_state_store(states.clone());
    let scopes = manager.select_initial_scopes(&[]).await;
    let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
    let offers = |field: &str| metadata.additional_fields.get(field).unwrap_or(&Value::Null);

    // The server must be able to fetch a document, which it cannot from an intranet.
    let is_secure = service.public_url().scheme() == "https";
    let takes_document = is_secure && offers("client_id_metadata_document_supported") == true;
    let document = takes_document.then(|| document_address(service, &app.id));
    let known = app.client_id.clone().or(document);
    let mut config = OAuthClientConfig::new(known.clone().unwrap_or_default(), &redirect_uri)
        .with_application_type(if is_secure { "web" } else { "native" });
    manager.configure_client(config.clone())?;
    if known.is_none() {
        metadata.registration_endpoint.as_ref().ok_or(Problem::NeedsClient)?;
        config = manager.register_client(CLIENT_NAME, &redirect_uri, &scopes).await?;
    }

    let url = manager.get_authorization_url(&scopes).await?;
    let query = Url::parse(&url).map_err(AuthError::from)?;
    let parameter = |name: &str| {
        let value = query.query_pairs().filter(|pair| pair.0 == name).last();
        value.map(|pair| pair.1.into_owned()).ok_or(Problem::Unusable)
    };
    let state = parameter("state")?;
    let kept = states.load(&state).await?.ok_or(Problem::Unusable)?;
    let methods = offers("token_endpoint_auth_methods_supported").as_array();
    let takes = |method: &str| methods.is_some_and(|all| all.iter().any(|it| it == method));
    let client = Client {
        id: config.client_id,
        secret: config.client_secret,
        posts_secret: takes("client_secret_post") && !takes("client_secret_basic"),
        token_endpoint: metadata.token_endpoint.clone(),
        resource: parameter("resource")?,
    };
    let (verifier, needs_iss) = (kept.pkce_verifier, kept.require_issuer);
    Ok((url, state, Ticket { client, verifier, redirect_uri, issuer, needs_iss, then }))
}

/// Takes the browser back from the authorization server.
pub async fn finish(caller: &Caller, app: &str, callback: Callback) -> Result<Arrival> {
    let id = accounts::readable(caller, app)?.id().clone();
    let (service, org, person) = (caller.service(), caller.org(), caller.person());
    let state = digest(callback.state.as_deref().unwrap_or_default());
    // Spent even if it is another's, so that they cannot finish it with this person's code.
    let row = connections::take_sign_in(service.store(), org, &id, &state).await?;
    let Some(row) = row.filter(|row| row.person == *person && Timestamp::now() < row.expires_at)
    else {
        let detail = "you did not begin this sign-in, or it has run out; connect again";
        let refusal = Some(Refusal::conflict("wrong_state", detail));
        return Ok(Arrival { then: None, refusal });
    };
    let place = Place::app_sign_in(org, &id, person);
    let json = service.vault().await?.open(&place, &row.sealed_secret)?;
    let mut ticket: Ticket =
        serde_json::from_slice(&json).ok().context("a sign-in is unreadable")?;
    let then = ticket.then.take();
    match Box::pin(redeem(caller, &row, ticket, callback)).await {
        Ok(()) => Ok(Arrival { then, refusal: None }),
        Err(Error::Refused(refusal)) => Ok(Arrival { then, refusal: Some(refusal) }),
        Err(error) => Err(error),
    }
}

async fn redeem(caller: &Caller, row: &SignIn, ticket: Ticket, callback: Callback) -> Result<()> {
    let app = accounts::taking(caller, &row.app, Auth::Oauth, None).await?;
    if app.epoch != row.epoch {
        return Err(accounts::changed().into());
    }
    if callback.iss.map_or(ticket.needs_iss, |iss| iss != ticket.issuer) {
        let detail = "the answer did not come from the app's sign-in service";
        return Err(Refusal::conflict("wrong_issuer", detail).into());
    }
    let code = match (callback.code, callback.error.as_deref()) {
        (Some(code), None) => code,
        (_, Some("access_denied")) => {
            return Err(Refusal::conflict("declined", "access was declined at the app").into());
        }
        (_, error) => return Err(failed(tokens::refused_with(error.unwrap_or_default())).into()),
    };
    let Ticket { client, verifier, redirect_uri, .. } = ticket;
    let grant = tokens::Code { code, verifier, redirect_uri };
    match tokens::exchange(caller.service(), caller.org(), &app, client, grant).await? {
        Ok(credential) => accounts::connect(caller, &app, &credential).await,
        Err(Declined::ForGood(cause) | Declined::ForNow(cause)) => Err(failed(cause).into()),
    }
}

fn failed(cause: String) -> Refusal {
    Refusal::conflict("app_sign_in_failed", cause)
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        failed(problem.to_string())
    }
}
