//! Access tokens that an organisation's issuer made for the MCP endpoint.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result, Service};
use viewshed_store::{credentials, sso};

use super::Reason;
use super::accounts::{Account, Finder};
use super::attempts::{Attempt, Kind};
use super::claims::Claims;
use super::issuer::Expected;
use super::provider::Provider;
use super::rejection::Stop;
use crate::credentials::sessions;

/// How far the provider's clock may be ahead of this one.
const CLOCK_SKEW: Duration = Duration::from_mins(2);

/// Protected resource metadata (RFC 9728).
#[derive(Debug, Serialize)]
pub struct ResourceMetadata {
    pub resource: String,
    pub resource_name: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authorization_servers: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes_supported: Vec<String>,
    pub bearer_methods_supported: [&'static str; 1],
}

/// The endpoint's path: `/mcp`, or one that names its organisation.
pub fn path(slug: Option<&str>) -> String {
    slug.map_or("/mcp".into(), |slug| format!("/mcp/{slug}"))
}

pub(super) fn addresses(service: &Service, slug: &str) -> [String; 2] {
    [None, Some(slug)].map(|slug| service.link(&path(slug)))
}

/// Without a slug, it names an issuer only if just one organisation has single sign-on.
pub async fn metadata(service: &Service, slug: Option<&str>) -> Result<ResourceMetadata> {
    let settings = Provider::enabled(service.db(), slug, None).await?.map(|found| found.settings);
    let scopes = settings.iter().flat_map(|settings| &settings.mcp_scopes);
    Ok(ResourceMetadata {
        resource: service.link(&path(slug)),
        resource_name: "Viewshed",
        scopes_supported: scopes.flat_map(|all| all.split_whitespace()).map(String::from).collect(),
        authorization_servers: settings.into_iter().map(|settings| settings.issuer).collect(),
        bearer_methods_supported: ["header"],
    })
}

/// The caller learns nothing of why a token was refused. The organisation's admin does.
pub async fn authenticate(service: &Service, jwt: &str, slug: Option<&str>) -> Result<Caller> {
    let unverified = Claims::unverified(jwt).ok_or(Error::Unauthenticated)?;
    let issuer = unverified.text("iss").ok_or(Error::Unauthenticated)?;
    let provider = Provider::enabled(service.db(), slug, Some(&issuer)).await?;
    let provider = provider.ok_or(Error::Unauthenticated)?;
    let mut attempt = Attempt::new(Kind::AccessToken);
    match admit(service, &provider, jwt, &unverified, &mut attempt).await {
        Ok(caller) => return Ok(caller),
        Err(Stop::Failed(error)) => return Err(error),
        // Clients find out that a token has run out by using it.
        Err(Stop::Rejected(rejection)) if rejection.code == Reason::TokenExpired => {}
        Err(Stop::Rejected(rejection)) => {
            Attempt { refusal: Some(rejection), ..attempt }.save(service, &provider.org).await?;
        }
    }
    Err(Error::Unauthenticated)
}

async fn admit(
    service: &Service,
    provider: &Provider,
    jwt: &str,
    unverified: &Claims,
    attempt: &mut Attempt,
) -> Result<Caller, Stop> {
    let (operator, settings) = (Operator::of(service, &provider.org).await?, &provider.settings);
    let addresses = addresses(service, operator.org_slug());
    let is_named = |audience: &&String| match unverified.get("aud") {
        Some(Value::Array(named)) => named.iter().any(|named| named == *audience),
        named => named.is_some_and(|named| named == *audience),
    };
    let mut accepted = settings.mcp_audience.iter().chain(&addresses);
    let audience = accepted.clone().find(is_named).or(accepted.next()).unwrap_or(&addresses[0]);
    let claims = provider.issuer(service).verify(jwt, &Expected::AccessToken { audience }).await?;
    attempt.note_claims(&claims);
    let now = Timestamp::now();
    if claims.get("at_hash").is_some() || claims.text("typ").as_deref() == Some("ID") {
        return Err(Reason::InvalidToken.because("An ID token is not an access token.").into());
    }
    if claims.time("nbf").is_some_and(|start| start > now + CLOCK_SKEW) {
        let detail = "The token is not valid yet. Check this server's clock and the provider's.";
        return Err(Reason::InvalidToken.because(detail).into());
    }

    let finder = Finder { operator: &operator, db: service.db(), settings, claims: &claims };
    let account = find(&finder, attempt).await?;
    let (org, person) = (&provider.org, &account.person.id);
    service.admit_person(org, person)?;
    if operator.admits(person).is_none() {
        let detail = "This person's groups are unknown or over 12 hours old. They must sign in to \
                      the portal again.";
        return Err(Reason::ClaimsTooOld.because(detail).into());
    }
    let issued = claims.time("iat").unwrap_or_default();
    if sso::cutoff(service.db(), org, person).await?.is_some_and(|cutoff| issued <= cutoff) {
        let detail = "The token is from before a restore, or before this person was last suspended or disabled.";
        return Err(Reason::PersonInactive.because(detail).into());
    }
    let known = credentials::has_signed_in(service.db(), org, person).await?;
    let person = if !known || account.unpinned_subject.is_some() {
        note_first_use(finder, attempt).await?
    } else {
        person.clone()
    };
    Ok(operator.acting_as(&person)?)
}

async fn find(finder: &Finder<'_>, attempt: &mut Attempt) -> Result<Account, Stop> {
    match &finder.settings.mcp_id_claim {
        Some(claim) => finder.find_by(claim, attempt).await,
        None => finder.find(attempt).await,
    }
}

/// It counts as a sign-in: the account is pinned, and no invitation opens it any more.
async fn note_first_use(finder: Finder<'_>, attempt: &mut Attempt) -> Result<Id, Stop> {
    let writer = finder.operator.write().await?;
    let account = find(&Finder { db: writer.db(), ..finder }, attempt).await?;
    let person = &account.person.id;
    account.pin(&writer, &finder.settings.issuer).await?;
    sessions::note_sign_in(&writer, person).await?;
    writer.commit().await?;
    Ok(account.person.id)
}
