//! What a connected app sends back.

use std::sync::Arc;

use rmcp::model::{ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::within_bound;
use crate::agents::rig::{Rig, serve};

/// Lists one tool on each page, whose schema holds this many objects.
struct PagedApp {
    pages: usize,
    objects: usize,
}

impl ServerHandler for PagedApp {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        asked: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let page = asked.and_then(|asked| asked.cursor).map_or(1, |page| page.parse().unwrap());
        let schema = json!({"type": "object", "examples": vec![json!({"": 0}); self.objects]});
        let tool = json!({"name": format!("tool{page}"), "inputSchema": schema});
        let mut list = ListToolsResult::with_all_items(vec![serde_json::from_value(tool).unwrap()]);
        list.next_cursor = (page < self.pages).then(|| (page + 1).to_string());
        Ok(list)
    }
}

/// Connects an app that answers in plain JSON or in events, and returns its content.
async fn connect(rig: &Rig, in_json: bool, pages: usize, objects: usize) -> Value {
    let mut config = StreamableHttpServerConfig::default();
    config.json_response = in_json;
    let app = StreamableHttpService::new(
        move || Ok(PagedApp { pages, objects }),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    let content =
        json!({"content": {"url": serve(axum::Router::new().fallback_service(app)).await}});
    rig.person("ana").patch("/v1/resources/tickets", content).await.expect(200)["content"].take()
}

#[tokio::test]
async fn pages_of_tools_are_followed_until_one_or_all_are_too_large() {
    let rig = Rig::start().await;
    for in_json in [true, false] {
        assert_eq!(connect(&rig, in_json, 3, 10).await["tools"].as_array().unwrap().len(), 3);
        for (pages, objects) in [(10, 30_000), (1, 200_000)] {
            let refused = within_bound(&rig.app, connect(&rig, in_json, pages, objects)).await;
            assert!(refused["error"].as_str().unwrap().contains("100000 JSON values"), "{refused}");
        }
    }
}
