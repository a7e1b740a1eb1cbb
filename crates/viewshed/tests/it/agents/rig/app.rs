//! A connected app on the official Rust MCP SDK. Its one tool records its calls, and fails or
//! hangs if its arguments say so.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

pub struct TicketApp {
    pub url: String,
    tools: Tools,
}

/// Its calls, and its answer.
#[derive(Clone)]
struct Tools(Arc<Mutex<Vec<Value>>>, String);

impl TicketApp {
    pub async fn start() -> Self {
        Self::answering("Ticket 42").await
    }

    pub async fn answering(answer: &str) -> Self {
        let tools = Tools(Arc::default(), answer.into());
        let handler = tools.clone();
        let service = StreamableHttpService::new(
            move || Ok(handler.clone()),
            Arc::new(LocalSessionManager::default()),
            StreamableHttpServerConfig::default(),
        );
        let url = super::serve(Router::new().fallback_service(service)).await;
        Self { url: format!("{url}/app-url-marker"), tools }
    }

    /// Each call's `arguments` and `authorization`.
    pub fn calls(&self) -> Vec<Value> {
        self.tools.0.lock().unwrap().clone()
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = json!({"name": "open_ticket", "description": "Opens a ticket",
            "inputSchema": {"type": "object"}});
        Ok(ListToolsResult::with_all_items(vec![serde_json::from_value(tool).unwrap()]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let headers = &context.extensions.get::<Parts>().unwrap().headers;
        let authorization = headers.get("authorization").map(|value| value.to_str().unwrap());
        let arguments = json!(request.arguments);
        self.0
            .lock()
            .unwrap()
            .push(json!({"arguments": arguments, "authorization": authorization}));
        Ok(match arguments["then"].as_str() {
            Some("hang") => std::future::pending().await,
            Some("fail") => CallToolResult::error(vec![ContentBlock::text("No such queue")]).into(),
            _ => CallToolResult::success(vec![ContentBlock::text(&self.1)]).into(),
        })
    }
}
