//! Asking an authorization server for tokens. Its own words are never passed on, as they may quote
//! one.

use std::borrow::Cow;
use std::time::Duration;

use oauth2::basic::{BasicClient, BasicErrorResponse, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointNotSet, EndpointSet,
    PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::agents::apps::App;
use viewshed_store::sealed::Place;

use super::guarded::Guarded;
use crate::apps::keys::Credential;

/// A token is renewed this long before its end, or halfway if it is shorter-lived.
const MARGIN: Duration = Duration::from_mins(2);
const LONGEST_LIFE: Duration = Duration::from_hours(24 * 365);
const PASSING_ERRORS: [&str; 3] = ["server_error", "temporarily_unavailable", "slow_down"];
const CLIENT_ERRORS: [&str; 2] = ["invalid_client", "unauthorized_client"];
const REQUEST_ERRORS: [&str; 6] = [
    "invalid_grant",
    "invalid_request",
    "invalid_scope",
    "invalid_target",
    "unsupported_grant_type",
    "unsupported_response_type",
];

type TokenClient =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;
type Answer = Result<BasicTokenResponse, BasicRequestTokenError<viewshed_egress::Error>>;

/// Who Viewshed is at an authorization server, and which app its tokens are for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    /// Of a client that registered itself. One that was registered by hand has the app's.
    pub secret: Option<String>,
    pub posts_secret: bool,
    pub token_endpoint: String,
    pub resource: String,
}

pub struct Code {
    pub code: String,
    pub verifier: String,
    pub redirect_uri: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Renewal {
    client: Client,
    refresh_token: String,
    due_at: Option<Timestamp>,
}

pub enum Declined {
    ForGood(String),
    ForNow(String),
}

impl Renewal {
    pub fn is_due(&self) -> bool {
        self.due_at.is_some_and(|at| at <= Timestamp::now())
    }
}

impl Client {
    async fn ready(&self, service: &Service, org: &Id, app: &App) -> Result<TokenClient> {
        let (place, sealed) = (Place::app_client_secret(org, &app.id), &app.sealed_client_secret);
        let by_hand = service.vault().await?.open_text(&place, sealed.as_deref())?;
        let endpoint = TokenUrl::new(self.token_endpoint.clone()).map_err(anyhow::Error::from)?;
        let how = if self.posts_secret { AuthType::RequestBody } else { AuthType::BasicAuth };
        let client = BasicClient::new(ClientId::new(self.id.clone()));
        let client = client.set_token_uri(endpoint).set_auth_type(how);
        Ok(match by_hand.or_else(|| self.secret.clone()) {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret)),
            None => client,
        })
    }

    /// A server that sends no new refresh token means the `last` one to stay.
    fn credential(self, tokens: BasicTokenResponse, last: Option<String>) -> Credential {
        let life = tokens.expires_in().map(|life| life.min(LONGEST_LIFE));
        let due_at = life.map(|life| Timestamp::now() + (life - MARGIN.min(life / 2)));
        let refresh_token = tokens.refresh_token().map(|token| token.secret().clone()).or(last);
        let renewal =
            refresh_token.map(|refresh_token| Renewal { client: self, refresh_token, due_at });
        Credential { secret: tokens.access_token().secret().clone(), renewal }
    }
}

pub async fn exchange(
    service: &Service,
    org: &Id,
    app: &App,
    client: Client,
    grant: Code,
) -> Result<Result<Credential, Declined>> {
    let (ready, http) = (client.ready(service, org, app).await?, http(service));
    let redirect = RedirectUrl::new(grant.redirect_uri).map_err(anyhow::Error::from)?;
    let request = (ready.exchange_code(AuthorizationCode::new(grant.code)))
        .set_pkce_verifier(PkceCodeVerifier::new(grant.verifier))
        .set_redirect_uri(Cow::Owned(redirect))
        .add_extra_param("resource", client.resource.clone());
    let answer = request.request_async(&http).await;
    Ok(judge(app, answer).map(|tokens| client.credential(tokens, None)))
}

pub async fn refresh(
    service: &Service,
    org: &Id,
    app: &App,
    Renewal { client, refresh_token, .. }: Renewal,
) -> Result<Result<Credential, Declined>> {
    let (ready, http) = (client.ready(service, org, app).await?, http(service));
    let token = RefreshToken::new(refresh_token.clone());
    let request =
        ready.exchange_refresh_token(&token).add_extra_param("resource", client.resource.clone());
    let answer = request.request_async(&http).await;
    Ok(judge(app, answer).map(|tokens| client.credential(tokens, Some(refresh_token))))
}

fn http(service: &Service) -> Guarded {
    Guarded(service.config().egress.clone())
}

fn judge(app: &App, answer: Answer) -> Result<BasicTokenResponse, Declined> {
    let refusal: Option<BasicErrorResponse> = match answer {
        Ok(tokens) => return Ok(tokens),
        Err(RequestTokenError::Request(cause)) => {
            let cause = super::discovery::Problem::Unreachable(cause);
            return Err(Declined::ForNow(cause.to_string()));
        }
        Err(RequestTokenError::ServerResponse(refusal)) => Some(refusal),
        // Some refuse with a 200.
        Err(RequestTokenError::Parse(_, body)) => serde_json::from_slice(&body).ok(),
        Err(RequestTokenError::Other(_)) => None,
    };
    let code = refusal.as_ref().map(|refusal| refusal.error().as_ref());
    // An editor can mend a client that was registered by hand, and everyone's grant outlives that.
    let may_pass = code.is_none_or(|code: &str| {
        PASSING_ERRORS.contains(&code) || (app.client_id.is_some() && CLIENT_ERRORS.contains(&code))
    });
    let cause = refused_with(code.unwrap_or_default());
    Err(if may_pass { Declined::ForNow(cause) } else { Declined::ForGood(cause) })
}

/// Names the error only if it is one of OAuth's own.
pub(super) fn refused_with(code: &str) -> String {
    if [&PASSING_ERRORS[..], &CLIENT_ERRORS, &REQUEST_ERRORS].concat().contains(&code) {
        return format!("the app's sign-in service answered {code}");
    }
    "the app's sign-in service gave no token".into()
}
