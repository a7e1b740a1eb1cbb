//! The two requests of the code flow: the browser's for a code, and this server's for the tokens.

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use viewshed_kernel::Service;

use super::Reason;
use super::claims::Claims;
use super::flow::CALLBACK;
use super::issuer::Expected;
use super::provider::Provider;
use super::rejection::Stop;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// What ties an answer to the browser that asked for it.
#[derive(Serialize, Deserialize)]
pub(super) struct Secrets {
    pub state: String,
    nonce: String,
    verifier: String,
}

impl Secrets {
    pub fn random() -> Self {
        let random = || hex::encode(rand::random::<[u8; 32]>());
        Self { state: random(), nonce: random(), verifier: random() }
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.verifier.clone())
    }
}

pub(super) async fn authorization_url(
    service: &Service,
    provider: &Provider,
    secrets: &Secrets,
) -> Result<String, Stop> {
    let client = client(service, provider, &*provider.issuer(service).metadata().await?).await?;
    let (state, nonce) = (CsrfToken::new(secrets.state.clone()), Nonce::new(secrets.nonce.clone()));
    let scopes = provider.settings.scopes.split_whitespace().filter(|scope| *scope != "openid");
    let request = client
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
        .add_scopes(scopes.map(|scope| Scope::new(scope.into())))
        .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&secrets.verifier()));
    Ok(request.url().0.into())
}

/// Trades a code for the account's verified claims.
pub(super) async fn redeem(
    service: &Service,
    provider: &Provider,
    secrets: &Secrets,
    code: String,
) -> Result<Claims, Stop> {
    let (issuer, settings) = (provider.issuer(service), &provider.settings);
    let (metadata, http) = (issuer.metadata().await?, issuer.http());
    let client = client(service, provider, &metadata).await?;
    let unusable = |cause: &dyn std::fmt::Display| {
        Reason::ProviderUnreachable
            .because(format!("The provider's token endpoint gave no usable answer: {cause}."))
    };
    let request = client.exchange_code(AuthorizationCode::new(code));
    let request = request.map_err(|error| unusable(&error))?.set_pkce_verifier(secrets.verifier());
    let tokens = request.request_async(&http).await.map_err(|error| match error {
        RequestTokenError::ServerResponse(answer) => Reason::ProviderRefused.because(format!(
            "Check the client ID, the redirect address, and that the client secret has not \
             expired. The provider refused the code: {answer}"
        )),
        RequestTokenError::Request(cause) => unusable(&cause),
        // The parser's own message may quote a token.
        RequestTokenError::Parse(cause, _) => match cause.path().to_string().as_str() {
            "." | "?" => unusable(&"it is not the JSON of a token response"),
            field => unusable(&format!("its field {field} is malformed")),
        },
        RequestTokenError::Other(cause) => unusable(&cause),
    })?;
    let id_token = tokens.id_token().ok_or_else(|| unusable(&"it has no ID token"))?.to_string();
    let expected = Expected::IdToken { client_id: &settings.client_id, nonce: &secrets.nonce };
    let mut claims = issuer.verify(&id_token, &expected).await?;

    if let Some(url) = metadata.userinfo_endpoint().filter(|_| claims.are_incomplete(settings)) {
        let failed = |cause: viewshed_egress::Error| {
            Reason::ProviderUnreachable.because(format!(
                "The ID token lacks a claim, and the UserInfo endpoint cannot be asked: {cause}."
            ))
        };
        let request = http.0.get(url).map_err(failed)?.bearer(tokens.access_token().secret());
        let body = request.send().await.map_err(failed)?.bytes().await.map_err(failed)?;
        // Any other answer adds nothing, and the sign-in is refused for the claim that it lacks.
        serde_json::from_slice(&body).into_iter().for_each(|more| claims.complete_with(more));
    }
    Ok(claims)
}

async fn client(
    service: &Service,
    provider: &Provider,
    metadata: &CoreProviderMetadata,
) -> Result<Client, Stop> {
    let redirect = RedirectUrl::new(service.link(CALLBACK)).map_err(anyhow::Error::from)?;
    let takes_basic = (metadata.token_endpoint_auth_methods_supported())
        .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
    let id = ClientId::new(provider.settings.client_id.clone());
    let secret = provider.secret(service).await?.map(ClientSecret::new);
    Ok(CoreClient::from_provider_metadata(metadata.clone(), id, secret)
        .set_redirect_uri(redirect)
        .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody }))
}
