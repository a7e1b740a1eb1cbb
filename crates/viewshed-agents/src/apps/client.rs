//! Talking MCP to a connected app. Causes are put in our own words, because the library's errors
//! hold the app's address.

use std::time::Duration;

use http::StatusCode;
use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Value, json};
use tokio::time::timeout;
use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::agents::approvals::{Arguments, State};
use viewshed_store::agents::apps::App;

use super::http::{BoundedHttp, MAX_BYTES, MAX_VALUES};
use super::keys::{Account, Key, SECRET_REFUSED};
use super::listing::{self, Listing};
use super::secret::Secret;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_RESULT_BYTES: usize = 256 << 10;
/// The stored key, its successor, and one that another call got meanwhile.
const MAX_KEYS: usize = 3;
const NO_ANSWER: &str = "the app did not answer in time";
const FORBIDDEN: &str = "the app does not allow this for the account";

pub(crate) enum Unopened {
    /// The person has no connection, or the app has just refused theirs, which ended it.
    NotConnected,
    Failed(String),
}

/// How a call ended.
pub(crate) struct Outcome {
    pub state: State,
    /// JSON.
    pub result: Option<String>,
    pub error: Option<String>,
}

impl Outcome {
    pub fn without_result(state: State, cause: impl Into<String>) -> Self {
        Self { state, result: None, error: Some(cause.into()) }
    }
}

/// Why an exchange with an app failed.
pub(super) enum Fault {
    /// It answered 401.
    Refused,
    Other(String),
}

/// An app that has been greeted with one secret.
pub(super) struct Link {
    pub peer: RunningService<RoleClient, ()>,
    pub http: BoundedHttp,
    pub secret: Option<Secret>,
}

impl BoundedHttp {
    /// Gives `exchange` up once its time is over or an answer is too large.
    pub(super) async fn bounded<T>(
        &self,
        time: Duration,
        exchange: impl Future<Output = T>,
    ) -> Result<T, Fault> {
        let done = self.overflow.run_until_cancelled(timeout(time, exchange)).await;
        let done = done.filter(|_| !self.overflow.is_cancelled()).ok_or_else(|| {
            let most = MAX_BYTES >> 20;
            Fault::Other(format!("the app's answer is over {most} MiB or {MAX_VALUES} JSON values"))
        })?;
        done.map_err(|_| Fault::Other(NO_ANSWER.into()))
    }

    /// Why a request failed: the app's refusal, if there was one.
    pub(super) fn fault(&self, otherwise: &str) -> Fault {
        match self.seen.lock().refusal.take() {
            Some(StatusCode::UNAUTHORIZED) => Fault::Refused,
            Some(_) => Fault::Other(FORBIDDEN.into()),
            None => Fault::Other(otherwise.into()),
        }
    }
}

impl Link {
    pub async fn connect(
        service: &Service,
        app: &App,
        secret: Option<&str>,
        time: Duration,
    ) -> Result<Self, Fault> {
        let secret = secret.map(|secret| Secret::new(app, secret).ok_or(Fault::Refused));
        let (secret, egress) = (secret.transpose()?, &service.config().egress);
        let client = egress.check(&app.url).and_then(|url| egress.client_for(&url));
        let client = client.map_err(|error| Fault::Other(error.to_string()))?;
        let http = BoundedHttp { client, overflow: Default::default(), seen: Default::default() };
        let mut config = StreamableHttpClientTransportConfig::with_uri(app.url.as_str())
            // Recovering a session would send the call a second time.
            .reinit_on_expired_session(false);
        config.custom_headers.extend(secret.as_ref().map(|secret| secret.header.clone()));
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let transport = StreamableHttpClientTransport::with_client(http.clone(), config);
        let greeting = Box::pin(().serve_with_lifecycle(transport, lifecycle));
        let peer = http.bounded(time, greeting).await?.map_err(|_| {
            http.fault("the app could not be reached, or does not speak MCP over HTTP")
        })?;
        Ok(Self { peer, http, secret })
    }

    fn answered(&self, state: State, mut result: Value) -> Outcome {
        if let Some(secret) = &self.secret {
            secret.hide_in(&mut result);
        }
        let result = result.to_string();
        if result.len() > MAX_RESULT_BYTES {
            return Outcome::without_result(state, "the result is over 256 KiB, and was not kept");
        }
        Outcome { state, result: Some(result), error: None }
    }
}

/// An app that is ready for one call.
pub(crate) struct Session {
    link: Link,
    account: Account,
    key: Key,
    /// If it was asked for.
    pub(super) listing: Option<Result<Listing, String>>,
}

/// Greets the app with `person`'s account at it. Call it outside any transaction.
pub(crate) async fn open(
    operator: &Operator,
    app: &App,
    person: &Id,
) -> Result<Result<Session, Unopened>> {
    // The library sends arguments as headers only for tools that it has seen listed.
    let may_need_headers =
        app.tools.is_empty() || app.tools.iter().any(|tool| marks_headers(&tool.input_schema));
    let (service, org) = (operator.service().clone(), operator.org().clone());
    let account = Account { service, org, app: app.clone(), person: Some(person.clone()) };
    match Box::pin(Session::open(account, CONNECT_TIMEOUT, may_need_headers)).await? {
        // A listing that failed may have spent the link, and most calls need none.
        Ok(Session { listing: Some(Err(_)), account, .. }) => {
            Box::pin(Session::open(account, CONNECT_TIMEOUT, false)).await
        }
        opened => Ok(opened),
    }
}

fn marks_headers(schema: &Value) -> bool {
    let mut properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    schema.get("x-mcp-header").is_some() || properties.any(marks_headers)
}

impl Session {
    pub(super) async fn open(
        account: Account,
        time: Duration,
        with_listing: bool,
    ) -> Result<Result<Self, Unopened>> {
        let mut found = account.key().await?;
        for _ in 0..MAX_KEYS {
            let key = match found {
                Ok(key) => key,
                Err(unopened) => return Ok(Err(unopened)),
            };
            let attempt = async {
                let link =
                    Link::connect(&account.service, &account.app, key.secret(), time).await?;
                if !with_listing {
                    return Ok((link, None));
                }
                let listing = match listing::list(&link).await {
                    Ok(listing) => Ok(listing),
                    Err(Fault::Other(cause)) => Err(cause),
                    Err(Fault::Refused) => return Err(Fault::Refused),
                };
                Ok((link, Some(listing)))
            };
            match attempt.await {
                Ok((link, listing)) => return Ok(Ok(Self { link, account, key, listing })),
                Err(Fault::Other(cause)) => return Ok(Err(Unopened::Failed(cause))),
                Err(Fault::Refused) => found = account.replace(key).await?,
            }
        }
        Ok(Err(found.err().unwrap_or_else(|| Unopened::Failed(SECRET_REFUSED.into()))))
    }

    /// Sends the call once, and never again whatever happens.
    pub async fn call(self, tool: &str, arguments: Arguments) -> Outcome {
        let Self { link, account, key, .. } = self;
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let answer = link.http.bounded(CALL_TIMEOUT, link.peer.call_tool_once(call)).await;
        let refusal = link.http.seen.lock().refusal;
        if refusal == Some(StatusCode::UNAUTHORIZED) {
            // So that the next call has a new token, or asks the person to connect.
            if let Err(error) = Box::pin(account.replace(key)).await {
                tracing::warn!(%error, "a refused connection to an app could not be renewed");
            }
            return Outcome::without_result(State::Failed, SECRET_REFUSED);
        }
        match answer {
            Ok(Ok(CallToolResponse::Complete(answer))) => {
                let failed = answer.is_error == Some(true);
                let mut result = json!({"content": answer.content});
                if let Some(structured) = answer.structured_content {
                    result["structuredContent"] = structured;
                }
                link.answered(if failed { State::Failed } else { State::Succeeded }, result)
            }
            Ok(Ok(CallToolResponse::InputRequired(_))) => {
                Outcome::without_result(State::Failed, "the app wanted more than was approved")
            }
            Ok(Err(ServiceError::McpError(refusal))) => {
                let content = json!([{"type": "text", "text": refusal.message}]);
                link.answered(State::Failed, json!({"content": content}))
            }
            _ if refusal.is_some() => Outcome::without_result(State::Failed, FORBIDDEN),
            Err(Fault::Other(cause)) => Outcome::without_result(State::Unknown, cause),
            _ => Outcome::without_result(State::Unknown, "the call was sent, but no result came"),
        }
    }
}
