//! A connected app's content. The catalogue gives it its shape, and knows no app's protocol.

use futures_util::future::BoxFuture;
use serde::Serialize;
use url::Url;
use utoipa::ToSchema;
use viewshed_core::Refusal;
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::input::{check_address, check_secret};
use viewshed_kernel::{Authorized, Result, Service};
pub use viewshed_store::agents::apps::{Auth as AppAuth, Policy as ToolPolicy};

use super::ContentInput;

const MAX_WORD: usize = 100;
/// Headers that HTTP or MCP sets, beside those that start with `mcp-`.
const TAKEN_HEADERS: &[&str] = &[
    "accept",
    "connection",
    "content-length",
    "content-type",
    "host",
    "last-event-id",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// Whoever talks to apps, and so keeps their addresses, secrets and tools.
pub trait Apps: Send + Sync {
    fn save<'a>(&self, proof: &'a Locked<'a, Write>, input: AppInput) -> BoxFuture<'a, Result<()>>;

    fn load<'a>(&self, proof: &'a Authorized<Read>) -> BoxFuture<'a, Result<Option<AppContent>>>;
}

#[derive(ToSchema)]
#[schema(as = AppAuth, rename_all = "snake_case")]
pub enum AuthSchema {
    Oauth,
    Personal,
    Shared,
}

#[derive(ToSchema)]
#[schema(as = ToolPolicy, rename_all = "snake_case")]
pub enum PolicySchema {
    Ask,
    Auto,
    Off,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppContent {
    #[schema(value_type = AuthSchema)]
    pub auth: AppAuth,
    pub tools: Vec<AppTool>,
    /// Only for editors.
    #[serde(flatten)]
    pub connection: Option<AppConnection>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppTool {
    pub name: String,
    pub description: String,
    #[schema(value_type = PolicySchema)]
    pub policy: ToolPolicy,
    /// Only for editors.
    #[serde(flatten)]
    pub review: Option<ToolReview>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ToolReview {
    /// What the server's own hints suggest. They set nothing.
    #[schema(value_type = PolicySchema)]
    pub suggested: ToolPolicy,
    /// It was set to `auto`, and asks again because its description or schema has changed.
    pub changed: bool,
    /// For `If-Match` when its policy is set.
    pub etag: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AppConnection {
    pub url: String,
    /// Whether a shared secret is stored.
    pub authenticated: bool,
    pub header: String,
    pub scheme: String,
    pub client_id: Option<String>,
    pub has_client_secret: bool,
    /// The authorization server that is pinned.
    pub issuer: Option<String>,
    /// For registering a client by hand.
    pub redirect_uri: String,
    /// Why its tools could not be listed.
    pub error: Option<String>,
    /// Which tools were not kept, and why.
    pub left_out: Vec<String>,
}

pub struct AppInput {
    pub url: Url,
    pub secret: Option<Option<String>>,
    pub auth: Option<AppAuth>,
    pub header: Option<String>,
    pub scheme: Option<String>,
    pub client_id: Option<Option<String>>,
    pub client_secret: Option<Option<String>>,
    pub start_afresh: bool,
}

pub(super) fn check(service: &Service, url: &str, input: ContentInput) -> Result<AppInput> {
    let pasted = |field, given: Option<_>| given.map(|text| check_secret(field, text)).transpose();
    let word = |field, given: Option<String>| given.map(|text| check_word(field, &text));
    let header = word("content.header", input.header).transpose()?;
    if header.as_deref().map(str::to_ascii_lowercase).is_some_and(|name| {
        name.is_empty() || name.starts_with("mcp-") || TAKEN_HEADERS.contains(&&*name)
    }) {
        return Err(Refusal::invalid("that header cannot carry a secret")
            .at("content.header")
            .into());
    }
    Ok(AppInput {
        url: check_address(service, "content.url", url)?,
        secret: pasted("content.secret", input.secret)?,
        auth: input.auth,
        header,
        scheme: word("content.scheme", input.scheme).transpose()?,
        client_id: pasted("content.client_id", input.client_id)?,
        client_secret: pasted("content.client_secret", input.client_secret)?,
        start_afresh: input.start_afresh.unwrap_or_default(),
    })
}

/// A header's name or scheme, perhaps copied with its colon.
fn check_word(field: &str, text: &str) -> Result<String> {
    let word = text.trim().trim_end_matches(':');
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if word.len() > MAX_WORD || !word.chars().all(is_plain) {
        let detail = format!("give one word of up to {MAX_WORD} letters, digits or dashes");
        return Err(Refusal::invalid(detail).at(field).into());
    }
    Ok(word.into())
}
