//! Talking MCP to a connected app. Causes are put in our own words, because the library's errors
//! hold the app's address.

use std::time::Duration;

use rmcp::RoleClient;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use viewshed_core::Id;
use viewshed_egress::Egress;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service, count_json_values};
use viewshed_store::agents::approvals::{Arguments, State};
use viewshed_store::agents::apps::{App, Tool};
use viewshed_store::sealed::Place;

use crate::apps::http::{BoundedHttp, MAX_BYTES, MAX_VALUES};

const LIST_TIMEOUT: Duration = Duration::from_secs(8);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_RESULT_BYTES: usize = 256 << 10;
const MAX_PAGES: usize = 10;
const MAX_TOOLS: usize = 500;
const MAX_LIST_BYTES: usize = 8 << 20;
const NO_ANSWER: &str = "the app did not answer in time";

pub(crate) struct Target {
    egress: Egress,
    url: String,
    secret: Option<String>,
    overflow: CancellationToken,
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

    fn answered(state: State, result: Value) -> Self {
        let result = result.to_string();
        if result.len() > MAX_RESULT_BYTES {
            return Self::without_result(state, "the result is over 256 KiB, and was not kept");
        }
        Self { state, result: Some(result), error: None }
    }
}

impl Target {
    pub async fn of(service: &Service, org: &Id, app: &App) -> Result<Self> {
        let place = Place::app_secret(org, &app.id);
        let secret = service.vault().await?.open_text(&place, app.sealed_secret.as_deref())?;
        let (egress, overflow) = (service.config().egress.clone(), CancellationToken::new());
        Ok(Self { egress, url: app.url.clone(), secret, overflow })
    }

    async fn connect(&self) -> Result<RunningService<RoleClient, ()>, String> {
        let client = self.egress.check(&self.url).and_then(|url| self.egress.client_for(&url));
        let client = client.map_err(|error| error.to_string())?;
        let client = BoundedHttp { client, overflow: self.overflow.clone() };
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            // Recovering a session would send the call a second time.
            .reinit_on_expired_session(false);
        config.auth_header = self.secret.clone();
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let transport = StreamableHttpClientTransport::with_client(client, config);
        let session = timeout(CONNECT_TIMEOUT, ().serve_with_lifecycle(transport, lifecycle)).await;
        session.map_err(|_| NO_ANSWER)?.map_err(|error| {
            let cause = if error.is_authorization_required() {
                "the app did not accept its secret"
            } else {
                "the app could not be reached, refused its secret, or does not speak MCP over HTTP"
            };
            cause.into()
        })
    }

    /// Gives `exchange` up, with the cause, once its time is over or an answer is too large.
    async fn bounded<T>(
        &self,
        time: Duration,
        exchange: impl Future<Output = T>,
    ) -> Result<T, String> {
        let done = self.overflow.run_until_cancelled(timeout(time, exchange)).await;
        let done = done.filter(|_| !self.overflow.is_cancelled()).ok_or_else(|| {
            format!("the app's answer is over {} MiB or {MAX_VALUES} JSON values", MAX_BYTES >> 20)
        })?;
        done.map_err(|_| NO_ANSWER.into())
    }

    pub async fn list_tools(self) -> Result<Vec<Tool>, String> {
        let listing = async { all_tools(&self.connect().await?).await };
        let listed = self.bounded(LIST_TIMEOUT, listing).await??;
        let tools = listed.into_iter().map(|tool| Tool {
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
            input_schema: Value::Object((*tool.input_schema).clone()),
        });
        Ok(tools.collect())
    }

    /// Sends the call once, and never again whatever happens. `objection` is asked once the session
    /// is open, and can end it there.
    pub async fn call(
        self,
        tool: &str,
        arguments: Arguments,
        objection: impl Future<Output = Option<Outcome>>,
    ) -> Outcome {
        let session = match self.connect().await {
            Ok(session) => session,
            Err(cause) => return Outcome::without_result(State::Failed, cause),
        };
        if let Some(outcome) = objection.await {
            return outcome;
        }
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match self.bounded(CALL_TIMEOUT, session.call_tool_once(call)).await {
            Ok(Ok(CallToolResponse::Complete(answer))) => {
                let failed = answer.is_error == Some(true);
                let mut result = json!({"content": answer.content});
                if let Some(structured) = answer.structured_content {
                    result["structuredContent"] = structured;
                }
                Outcome::answered(if failed { State::Failed } else { State::Succeeded }, result)
            }
            Ok(Ok(CallToolResponse::InputRequired(_))) => {
                Outcome::without_result(State::Failed, "the app wanted more than was approved")
            }
            Ok(Err(ServiceError::McpError(refusal))) => {
                let content = json!([{"type": "text", "text": refusal.message}]);
                Outcome::answered(State::Failed, json!({"content": content}))
            }
            Ok(_) => {
                Outcome::without_result(State::Unknown, "the call was sent, but no result came")
            }
            Err(cause) => Outcome::without_result(State::Unknown, cause),
        }
    }
}

/// Gives up as soon as the list is too large, since each page can take far more than its bytes.
async fn all_tools(
    session: &RunningService<RoleClient, ()>,
) -> Result<Vec<rmcp::model::Tool>, String> {
    const NOT_LISTED: &str = "the app did not list its tools";
    let (mut tools, mut cursor, mut bytes, mut values) = (Vec::new(), None, 0, 0);
    for _ in 0..MAX_PAGES {
        let asked = PaginatedRequestParams::default().with_cursor(cursor);
        let mut page = session.list_tools(Some(asked)).await.map_err(|_| NOT_LISTED)?;
        page.tools.truncate(MAX_TOOLS - tools.len());
        let json = serde_json::to_vec(&page.tools).map_err(|_| NOT_LISTED)?;
        (bytes, values) = (bytes + json.len(), values + count_json_values(&json));
        if bytes > MAX_LIST_BYTES || values > MAX_VALUES {
            let most = MAX_LIST_BYTES >> 20;
            return Err(format!("the app's tools are over {most} MiB or {MAX_VALUES} JSON values"));
        }
        tools.append(&mut page.tools);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(NOT_LISTED.into())
}
