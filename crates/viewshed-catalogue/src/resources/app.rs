//! A connected app's content. The catalogue gives it its shape, and knows no app's protocol.

use futures_util::future::BoxFuture;
use serde::Serialize;
use url::Url;
use utoipa::ToSchema;
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::input::{check_address, check_secret};
use viewshed_kernel::{Authorized, Result, Service};

/// Whoever talks to apps, and so keeps their addresses, secrets and tools.
pub trait Apps: Send + Sync {
    fn save<'a>(&self, proof: &'a Locked<'a, Write>, input: AppInput) -> BoxFuture<'a, Result<()>>;

    fn load<'a>(&self, proof: &'a Authorized<Read>) -> BoxFuture<'a, Result<Option<AppContent>>>;
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppContent {
    pub tools: Vec<AppTool>,
    /// Only for editors.
    #[serde(flatten)]
    pub connection: Option<AppConnection>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppTool {
    pub name: String,
    pub description: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppConnection {
    pub url: String,
    /// Whether a secret is stored.
    pub authenticated: bool,
    /// Why its tools could not be listed.
    pub error: Option<String>,
}

pub struct AppInput {
    pub url: Url,
    pub secret: Option<Option<String>>,
}

pub(super) fn check(
    service: &Service,
    url: String,
    secret: Option<Option<String>>,
) -> Result<AppInput> {
    Ok(AppInput {
        url: check_address(service, "content.url", &url)?,
        secret: secret.map(|secret| check_secret("content.secret", secret)).transpose()?,
    })
}
