//! Finding an app's authorization server, and holding the app to the first that it named.

use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationMetadata};
use tokio::time::timeout;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::agents::apps::{self, App};

use super::guarded::Guarded;
use crate::apps::accounts::host;

const TIMEOUT: Duration = Duration::from_secs(20);

pub struct Server {
    pub manager: AuthorizationManager,
    pub metadata: AuthorizationMetadata,
    pub issuer: String,
}

/// Why nobody can sign in. Readers are told, so it holds no address.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("the app offers no sign-in; an editor must choose another kind of account")]
    NotOffered,
    #[error("the app's sign-in service cannot be used: {0}")]
    Unreachable(viewshed_egress::Error),
    #[error("the app's sign-in settings are for another address than the app's")]
    OtherResource,
    #[error("the app now names another sign-in service; an editor must start it afresh")]
    OtherIssuer,
    #[error("the app's sign-in service takes only clients that were registered by hand")]
    NeedsClient,
    #[error("the app's sign-in service did not register Viewshed; an editor can give a client ID")]
    NotRegistered,
    #[error("the app's sign-in service lacks PKCE with S256")]
    NoPkce,
    #[error("the app's sign-in service did not describe itself as MCP requires")]
    Unusable,
}

impl From<AuthError> for Problem {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::DiscoveryRequestFailed { source, .. } => {
                source.downcast().map_or(Self::Unusable, |cause| Self::Unreachable(*cause))
            }
            AuthError::ProtectedResourceMetadataInvalid { .. } => Self::OtherResource,
            AuthError::RegistrationFailed(_) => Self::NotRegistered,
            AuthError::PkceUnsupported => Self::NoPkce,
            _ => Self::Unusable,
        }
    }
}

/// The app's authorization server, which is pinned if none was.
pub async fn pinned(service: &Service, org: &Id, app: &App) -> Result<Result<Server, Problem>> {
    let late = Err(Problem::Unreachable(viewshed_egress::Error::Timeout));
    let (server, host) = match timeout(TIMEOUT, discover(service, app)).await.unwrap_or(late) {
        Ok(found) => found,
        Err(problem) => return Ok(Err(problem)),
    };
    let is_same = apps::pin_issuer(service.store(), org, app, (&server.issuer, &host)).await?;
    Ok(if is_same { Ok(server) } else { Err(Problem::OtherIssuer) })
}

/// Also returns the host where people sign in.
async fn discover(service: &Service, app: &App) -> Result<(Server, String), Problem> {
    let egress = &service.config().egress;
    let http = Arc::new(Guarded(egress.clone()));
    let mut manager = AuthorizationManager::new_with_oauth_http_client(&app.url, http).await?;
    let found = manager.resolve_metadata().await?;
    // Otherwise the library has only guessed at the endpoints.
    let metadata = found.source.is_discovered().then_some(found.metadata);
    let metadata = metadata.ok_or(Problem::NotOffered)?;
    let issuer = metadata.issuer.clone().ok_or(Problem::Unusable)?;
    // A browser is sent there, so it must be neither plain HTTP nor a script.
    let sign_in = egress.check(&metadata.authorization_endpoint).map_err(Problem::Unreachable)?;
    egress.check(&metadata.token_endpoint).map_err(Problem::Unreachable)?;
    manager.set_metadata(metadata.clone());
    Ok((Server { manager, metadata, issuer }, host(&sign_in)))
}
