//! The authorization code flow. What one half must tell the other travels in a sealed cookie, so
//! any node can finish what another began, and starting a sign-in writes nothing.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Operator, Result, Service};
use viewshed_store::sso;

use super::accounts::Finder;
use super::attempts::{Attempt, Kind};
use super::claims::Claims;
use super::exchange::{self, Secrets};
use super::groups::{self, Membership};
use super::provider::Provider;
use super::rejection::Stop;
use super::settings::require_manager;
use super::{Reason, Rejection};
use crate::credentials::sessions;

pub const CALLBACK: &str = "/sign-in/oidc/callback";
/// How long someone may take at the provider.
pub const LIFE: Duration = Duration::from_mins(15);
const SEALED_AS: [&str; 1] = ["sso ticket"];

/// Whether a sign-in page should offer single sign-on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    None,
    Ready,
    /// Several organisations have it, so the person must say which is theirs.
    AskForOrganisation,
}

/// Where to send the browser, and the cookie value that it must bring back.
pub struct Departure {
    pub url: String,
    pub ticket: String,
}

/// The query that the provider sends the browser back with.
#[derive(Default, Deserialize)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
    iss: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

pub enum Arrival {
    /// `next` is what [`begin`] was given.
    SignedIn {
        session: String,
        next: String,
    },
    /// The result is among the attempts. Nothing else changed.
    Tested,
    Refused(Rejection),
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    org: Id,
    /// A code must not be taken to any issuer but the one that gave it.
    issuer: String,
    kind: Kind,
    next: String,
    secrets: Secrets,
    expires_at: Timestamp,
}

pub async fn offer(service: &Service, slug: Option<&str>) -> Result<Offer> {
    if Provider::enabled(service.db(), slug, None).await?.is_some() {
        return Ok(Offer::Ready);
    }
    let anywhere = !sso::enabled_orgs(service.db(), None).await?.is_empty();
    Ok(if anywhere { Offer::AskForOrganisation } else { Offer::None })
}

/// Starts a sign-in to the organisation `slug`, or to the only one that has single sign-on.
pub async fn begin(
    service: &Service,
    slug: Option<&str>,
    next: &str,
) -> Result<Result<Departure, Rejection>> {
    depart(service, Provider::enabled(service.db(), slug, None).await?, Kind::SignIn, next).await
}

/// Starts a sign-in that makes every check and changes nothing. It works while the provider is off.
pub async fn begin_test(caller: &Caller) -> Result<Result<Departure, Rejection>> {
    require_manager(caller)?;
    depart(caller.service(), Provider::load(caller.db(), caller.org()).await?, Kind::Test, "").await
}

pub async fn finish(
    service: &Service,
    ticket: Option<&str>,
    callback: Callback,
) -> Result<Arrival> {
    let key = service.master_key().await?;
    let sealed = ticket.and_then(|ticket| BASE64_URL_SAFE_NO_PAD.decode(ticket).ok());
    let json = sealed.and_then(|sealed| key.open(&SEALED_AS, &sealed).ok());
    let ticket = json.and_then(|json| serde_json::from_slice::<Ticket>(&json).ok());
    let Some(ticket) = ticket.filter(|ticket| Timestamp::now() < ticket.expires_at) else {
        return Ok(Arrival::Refused(Reason::WrongState.because(format!(
            "This browser began no sign-in here in the last 15 minutes. Start again at {}, with \
             cookies allowed. If people use another address, --public-url must name it.",
            service.link("/sign-in")
        ))));
    };
    let mut attempt = Attempt::new(ticket.kind);
    match arrive(service, &ticket, callback, &mut attempt).await {
        Ok(Some(session)) => return Ok(Arrival::SignedIn { session, next: ticket.next }),
        Ok(None) => {}
        Err(Stop::Rejected(rejection)) => attempt.refusal = Some(rejection),
        Err(Stop::Failed(error)) => return Err(error),
    }
    attempt.save(service, &ticket.org).await?;
    let refusal = attempt.refusal.filter(|_| ticket.kind != Kind::Test);
    Ok(refusal.map_or(Arrival::Tested, Arrival::Refused))
}

async fn depart(
    service: &Service,
    provider: Option<Provider>,
    kind: Kind,
    next: &str,
) -> Result<Result<Departure, Rejection>> {
    let Some(provider) = provider else { return Ok(Err(not_configured())) };
    let secrets = Secrets::random();
    let url = match exchange::authorization_url(service, &provider, &secrets).await {
        Ok(url) => url,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Rejected(rejection)) => {
            let attempt = Attempt { refusal: Some(rejection.clone()), ..Attempt::new(kind) };
            attempt.save(service, &provider.org).await?;
            return Ok(Err(rejection));
        }
    };
    let (org, issuer, expires_at) =
        (provider.org, provider.settings.issuer, Timestamp::now() + LIFE);
    let ticket = Ticket { org, issuer, kind, next: next.into(), secrets, expires_at };
    let json = serde_json::json!(ticket).to_string();
    let sealed = service.master_key().await?.seal(&SEALED_AS, json.as_bytes())?;
    Ok(Ok(Departure { url, ticket: BASE64_URL_SAFE_NO_PAD.encode(sealed) }))
}

/// The new session's secret; none for a test.
async fn arrive(
    service: &Service,
    ticket: &Ticket,
    callback: Callback,
    attempt: &mut Attempt,
) -> Result<Option<String>, Stop> {
    let code = callback.into_code(ticket)?;
    let is_test = ticket.kind == Kind::Test;
    let provider = (Provider::load(service.db(), &ticket.org).await?)
        .filter(|now| now.settings.issuer == ticket.issuer && (now.settings.enabled || is_test))
        .ok_or_else(not_configured)?;
    let claims = exchange::redeem(service, &provider, &ticket.secrets, code).await?;
    attempt.note_claims(&claims);
    admit(&Operator::of(service, &ticket.org).await?, &provider, &claims, attempt).await
}

async fn admit(
    operator: &Operator,
    provider: &Provider,
    claims: &Claims,
    attempt: &mut Attempt,
) -> Result<Option<String>, Stop> {
    let (writer, settings) = (operator.write().await?, &provider.settings);
    if Provider::load(writer.db(), operator.org()).await?.as_ref() != Some(provider) {
        return Err(not_configured().into());
    }
    let account = Finder { operator, db: writer.db(), settings, claims }.find(attempt).await?;
    let read = |claim: &String| Membership::read(claims, claim, writer.now());
    let membership = settings.groups_claim.as_ref().map(read).transpose();
    if attempt.kind == Kind::Test {
        membership?.iter().for_each(|membership| attempt.note_groups(&membership.names));
        return Ok(None);
    }
    match membership {
        Ok(Some(membership)) => membership.apply(&writer, account.person.clone()).await?,
        Ok(None) => {}
        Err(rejection) => {
            groups::distrust(&writer, account.person)?;
            writer.commit().await?;
            return Err(rejection.into());
        }
    }
    account.pin(&writer, &settings.issuer).await?;
    let session = sessions::begin(&writer, &account.person.id).await?;
    writer.commit().await?;
    Ok(Some(session))
}

impl Callback {
    fn into_code(self, ticket: &Ticket) -> Result<String, Rejection> {
        let sent = ticket.secrets.state.as_bytes();
        if !self.state.is_some_and(|state| state.as_bytes().ct_eq(sent).into()) {
            return Err(Reason::WrongState.because(
                "The state that came back is not the one that this browser last sent. Start \
                 again, in one tab. If it recurs, look for a proxy that changes the query.",
            ));
        }
        if let Some(issuer) = self.iss.filter(|issuer| *issuer != ticket.issuer) {
            return Err(Reason::WrongIssuer.because(format!(
                "Check the issuer in the settings: it is {}, but the answer is from {issuer}.",
                ticket.issuer
            )));
        }
        self.code.filter(|_| self.error.is_none()).ok_or_else(|| {
            Reason::ProviderRefused.because(format!(
                "Check that this person is assigned to the application, and that it allows the \
                 scopes. The browser came back with: {} {}",
                self.error.as_deref().unwrap_or("no code"),
                self.error_description.unwrap_or_default()
            ))
        })
    }
}

fn not_configured() -> Rejection {
    Reason::NotConfigured
        .because("Single sign-on is not on for this organisation, or its settings just changed.")
}
