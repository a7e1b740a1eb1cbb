//! Talking to the provider: its metadata, its keys, and checking what it signed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use openidconnect::core::{
    CoreIdToken, CoreIdTokenVerifier, CoreJwsSigningAlgorithm as Algorithm, CoreProviderMetadata,
};
use openidconnect::{
    AsyncHttpClient, ClaimsVerificationError as Unverified, ClientId, DiscoveryError, HttpRequest,
    HttpResponse, IssuerUrl, JsonWebTokenType, Nonce,
};
use parking_lot::Mutex;
use viewshed_core::Id;
use viewshed_egress::Egress;
use viewshed_kernel::Service;
use viewshed_kernel::inside::*;

use super::claims::Claims;
use super::{Reason, Rejection};
use crate::Identity;

/// How long a key that the provider has withdrawn may still be trusted.
const METADATA_LIFE: Duration = Duration::from_mins(15);
/// How often a stranger's request can make this node call the provider.
const RETRY_GAP: Duration = Duration::from_secs(5);

/// Public-key ones only: the client secret must never verify a token.
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RsaSsaPkcs1V15Sha256,
    Algorithm::RsaSsaPkcs1V15Sha384,
    Algorithm::RsaSsaPkcs1V15Sha512,
    Algorithm::RsaSsaPssSha256,
    Algorithm::RsaSsaPssSha384,
    Algorithm::RsaSsaPssSha512,
    Algorithm::EcdsaP256Sha256,
    Algorithm::EcdsaP384Sha384,
    Algorithm::EdDsa,
];

type Discovery = Result<Arc<CoreProviderMetadata>, Rejection>;

/// Each organisation's last discovery. Requests that need a new one share it.
#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<Id, Arc<tokio::sync::Mutex<Option<Fetched>>>>>);

struct Fetched {
    issuer: String,
    at: Instant,
    outcome: Discovery,
}

/// The guarded client, as the OpenID Connect library wants it.
pub(super) struct Http(pub Egress);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = viewshed_egress::Error;
    type Future = BoxFuture<'c, Result<HttpResponse, Self::Error>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        self.0.execute(request).boxed()
    }
}

/// What a token must be.
pub(super) enum Expected<'a> {
    IdToken { client_id: &'a str, nonce: &'a str },
    AccessToken { audience: &'a str },
}

/// One organisation's issuer.
pub(super) struct Issuer<'a> {
    pub service: &'a Service,
    pub org: &'a Id,
    pub url: &'a str,
}

impl Issuer<'_> {
    pub fn http(&self) -> Http {
        Http(self.service.config().egress.clone())
    }

    pub async fn metadata(&self) -> Discovery {
        self.metadata_within(METADATA_LIFE).await
    }

    pub async fn metadata_within(&self, age: Duration) -> Discovery {
        let slot = self
            .service
            .subject::<Identity>()
            .issuers
            .0
            .lock()
            .entry(self.org.clone())
            .or_default()
            .clone();
        let mut slot = slot.lock().await;
        let is_fresh = |last: &&Fetched| {
            let life = if last.outcome.is_ok() { age } else { age.min(RETRY_GAP) };
            last.issuer == self.url && last.at.elapsed() < life
        };
        if let Some(last) = slot.as_ref().filter(is_fresh) {
            return last.outcome.clone();
        }
        let outcome = self.discover().await;
        let (issuer, at) = (self.url.into(), Instant::now());
        slot.insert(Fetched { issuer, at, outcome }).outcome.clone()
    }

    /// A token's claims, once its signature, issuer, audience and expiry hold.
    pub async fn verify(&self, jwt: &str, expected: &Expected<'_>) -> Result<Claims, Rejection> {
        let unreadable = || Reason::InvalidToken.because("The token is not a readable signed JWT.");
        let token: CoreIdToken = jwt.parse().map_err(|_| unreadable())?;
        let mut verdict = check(&token, &*self.metadata().await?, expected);
        if matches!(verdict, Err(Unverified::SignatureVerification(_))) {
            // The provider may have a new key. An ID token comes straight from it, not from a stranger.
            let is_id_token = matches!(expected, Expected::IdToken { .. });
            let age = if is_id_token { Duration::ZERO } else { RETRY_GAP };
            verdict = check(&token, &*self.metadata_within(age).await?, expected);
        }
        verdict.map_err(explain)?;
        Claims::unverified(jwt).ok_or_else(unreadable)
    }

    async fn discover(&self) -> Discovery {
        let failure = |cause: String| {
            Reason::ProviderUnreachable.because(format!(
                "The provider's metadata and keys cannot be read from {}: {cause}.",
                self.url
            ))
        };
        let url = IssuerUrl::new(self.url.into()).map_err(|error| failure(error.to_string()))?;
        let found = CoreProviderMetadata::discover_async(url, &self.http()).await;
        let metadata = found.map_err(|error| match error {
            DiscoveryError::Validation(cause) => Reason::WrongIssuer
                .because(format!("Give the issuer exactly as the provider spells it: {cause}.")),
            DiscoveryError::Request(cause) => failure(cause.to_string()),
            DiscoveryError::Parse(cause) => failure(cause.to_string()),
            other => failure(other.to_string()),
        })?;
        // Browsers are sent there.
        if !matches!(metadata.authorization_endpoint().url().scheme(), "https" | "http") {
            return Err(failure("its authorization endpoint is not a web address".into()));
        }
        Ok(Arc::new(metadata))
    }
}

fn check(
    token: &CoreIdToken,
    metadata: &CoreProviderMetadata,
    expected: &Expected,
) -> Result<(), Unverified> {
    let verifier = |audience: &str| {
        let (issuer, keys) = (metadata.issuer().clone(), metadata.jwks().clone());
        CoreIdTokenVerifier::new_public_client(ClientId::new(audience.into()), issuer, keys)
            .set_allowed_algs(ALGORITHMS)
    };
    match *expected {
        Expected::IdToken { client_id, nonce } => {
            let verifier = verifier(client_id).set_other_audience_verifier_fn(|_| true);
            let claims = token.claims(&verifier, &Nonce::new(nonce.into()))?;
            // Other audiences are harmless only if the token was issued to this client.
            let other = match claims.authorized_party() {
                Some(party) => Some(party.as_str()).filter(|party| *party != client_id),
                None => claims.audiences().iter().map(|it| it.as_str()).find(|it| *it != client_id),
            };
            other.map_or(Ok(()), |other| {
                let cause = format!("it names `{other}`, and its azp is not `{client_id}`");
                Err(Unverified::InvalidAudience(cause))
            })
        }
        Expected::AccessToken { audience } => {
            let types =
                ["jwt", "at+jwt"].map(|name| JsonWebTokenType::new(name.into()).normalize());
            let verifier = verifier(audience)
                .set_allowed_jose_types(types.into_iter().flatten())
                .set_other_audience_verifier_fn(|_| true);
            token.claims(&verifier, |_: Option<&Nonce>| Ok(())).map(drop)
        }
    }
}

fn explain(error: Unverified) -> Rejection {
    match error {
        Unverified::InvalidNonce(cause) => Reason::WrongNonce.because(format!(
            "The token was not issued for this sign-in ({cause}). Try again; if it recurs, look \
             for a cache between here and the provider."
        )),
        Unverified::InvalidAudience(cause) => Reason::WrongAudience.because(format!(
            "The token is for another application. Check the client ID or the MCP audience, and \
             the provider's audience mapping: {cause}."
        )),
        Unverified::InvalidIssuer(cause) => Reason::WrongIssuer.because(format!(
            "The token is from another issuer. Check the issuer, and the tenant or realm in it: \
             {cause}."
        )),
        Unverified::Expired(cause) => Reason::TokenExpired
            .because(format!("Check this server's clock and the provider's: {cause}.")),
        Unverified::SignatureVerification(cause) => Reason::InvalidToken.because(format!(
            "The token must be signed with one of the provider's published keys: {cause}."
        )),
        other => Reason::InvalidToken.because(format!("The token cannot be used: {other}.")),
    }
}
