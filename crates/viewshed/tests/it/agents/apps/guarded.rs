//! An app on the official Rust MCP SDK that lets in only the headers that a test names, and repeats
//! the one that it got.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::APP;
use crate::agents::rig::{Rig, serve};

#[derive(Default)]
pub struct Desk {
    /// Each as `name: value`. If there are none, anyone gets in.
    pub accepted: Vec<String>,
    /// Whether only calls are checked.
    pub greets_anyone: bool,
    pub tools: Vec<Value>,
    /// Zero for all on one.
    pub page_size: usize,
    /// The place that an empty cursor leads to, and the place at which one is given out.
    pub empty_cursor: Option<(usize, usize)>,
    /// The header of each call, and of each page that was listed.
    pub calls: Vec<String>,
    pub listings: Vec<String>,
    pub refusals: usize,
    /// Its protected resource metadata.
    pub metadata: Option<Value>,
}

#[derive(Clone)]
pub struct GuardedApp {
    pub url: String,
    desk: Arc<Mutex<Desk>>,
}

#[derive(Clone)]
struct Carried(String);

pub fn tool(name: &str) -> Value {
    json!({"name": name, "description": "Does it", "inputSchema": {"type": "object"}})
}

pub fn bearer(secret: &str) -> String {
    format!("authorization: Bearer {secret}")
}

impl GuardedApp {
    pub async fn accepting(accepted: &[String]) -> Self {
        let desk =
            Desk { accepted: accepted.into(), tools: vec![tool("open_ticket")], ..Desk::default() };
        let app = Self { url: String::new(), desk: Arc::new(Mutex::new(desk)) };
        let (handler, guard) = (app.clone(), app.clone());
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(LocalSessionManager::default()),
            StreamableHttpServerConfig::default(),
        );
        let check = from_fn(move |mut request: Request, next: Next| {
            let answer = guard.answer_early(&mut request);
            async move {
                match answer {
                    Some(answer) => answer,
                    None => next.run(request).await,
                }
            }
        });
        let origin = serve(Router::new().fallback_service(service).layer(check)).await;
        Self { url: format!("{origin}/mcp"), ..app }
    }

    fn answer_early(&self, request: &mut Request) -> Option<axum::response::Response> {
        let (mut desk, headers) = (self.desk(), request.headers());
        if request.uri().path() != "/mcp" {
            let is_asked = request.uri().path().contains("oauth-protected-resource");
            let metadata = desk.metadata.clone().filter(|_| is_asked);
            return Some(metadata.map(axum::Json).ok_or(StatusCode::NOT_FOUND).into_response());
        }
        let line = |name| Some(format!("{name}: {}", headers.get(name)?.to_str().unwrap()));
        let carried = ["authorization", "x-api-key"].into_iter().filter_map(line).collect();
        let is_call = headers.get("mcp-method").is_some_and(|method| method == "tools/call");
        let is_open = desk.accepted.is_empty() || (desk.greets_anyone && !is_call);
        if !is_open && !desk.accepted.contains(&carried) {
            desk.refusals += 1;
            return Some(StatusCode::UNAUTHORIZED.into_response());
        }
        request.extensions_mut().insert(Carried(carried));
        None
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap()
    }

    /// Saves it as the rig's app, and returns the content that its owner gets.
    pub async fn save(&self, rig: &Rig, mut content: Value) -> Value {
        content["url"] = json!(self.url);
        let saved = rig.person("ana").patch(APP, json!({"content": content})).await;
        saved.expect(200)["content"].take()
    }
}

fn carried(context: &RequestContext<RoleServer>) -> String {
    context.extensions.get::<Parts>().unwrap().extensions.get::<Carried>().unwrap().0.clone()
}

impl ServerHandler for GuardedApp {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        asked: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut desk = self.desk();
        desk.listings.push(carried(&context));
        let place =
            |cursor: String| cursor.parse().unwrap_or_else(|_| desk.empty_cursor.unwrap().0);
        let start = asked.and_then(|asked| asked.cursor).map_or(0, place);
        let size = if desk.page_size == 0 { desk.tools.len() } else { desk.page_size };
        let page = json!(desk.tools.iter().skip(start).take(size).collect::<Vec<_>>());
        let page = page.to_string().replace("$HEADER", &carried(&context));
        let mut list = ListToolsResult::with_all_items(serde_json::from_str(&page).unwrap());
        list.next_cursor = (start + size < desk.tools.len()).then(|| (start + size).to_string());
        if desk.empty_cursor.is_some_and(|(_, at)| at == start + size) {
            list.next_cursor = Some(String::new());
        }
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let header = carried(&context);
        self.desk().calls.push(header.clone());
        let arguments = json!(request.arguments);
        if arguments["then"] == "refuse" {
            return Err(ErrorData::invalid_params(format!("No, {header}"), None));
        }
        let secret = header.rsplit(' ').next().unwrap();
        let echo = json!({"you": [header], secret: "is yours", "said": arguments["say"]});
        Ok(CallToolResult::structured(echo).into())
    }
}

/// Has the rig's agent ask for a call for `person`, who has not decided it yet.
pub async fn ask_for(rig: &Rig, person: &str, arguments: Value) -> String {
    rig.grant(person, &["actions:request"]).await;
    rig.request(&rig.ask(person, "Hello").await.data, arguments).await
}

/// Asks for a call and approves it. Returns the outcome as the agent is told it.
pub async fn call_as(rig: &Rig, person: &str, arguments: Value) -> Value {
    let approval = ask_for(rig, person, arguments).await;
    rig.decide(person, &approval, true).await.expect(200);
    rig.hook.accept().await["data"]["action"].take()
}

pub const CONNECTION: &str = "/v1/apps/tickets/connection";

pub async fn is_connected(rig: &Rig, person: &str) -> bool {
    let state = rig.person(person).get(CONNECTION).await.expect(200);
    assert_eq!(state.as_object().unwrap().len(), 1, "{state}");
    state["connected"].as_bool().unwrap()
}
