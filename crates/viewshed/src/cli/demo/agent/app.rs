//! An MCP server with one tool, which does nothing and says so.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

#[derive(Clone, Copy)]
pub struct App {
    pub id: &'static str,
    /// It takes one argument, `text`.
    pub tool: &'static str,
    pub purpose: &'static str,
}

impl App {
    pub fn path(self) -> String {
        format!("/apps/{}", self.id)
    }

    pub fn service(self) -> StreamableHttpService<Self, LocalSessionManager> {
        StreamableHttpService::new(
            move || Ok(self),
            Arc::default(),
            StreamableHttpServerConfig::default(),
        )
    }
}

impl ServerHandler for App {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]});
        let description = format!("{} In this demo it stores nothing.", self.purpose);
        let tool = Tool::new(self.tool, description, rmcp::model::object(schema));
        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = json!(request.arguments);
        let answer =
            format!("The demo app received {} {arguments}, and stored nothing.", request.name);
        Ok(CallToolResult::success(vec![ContentBlock::text(answer)]).into())
    }
}
