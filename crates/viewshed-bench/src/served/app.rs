//! A stand-in for a connected app: an MCP server with one tool, which counts its calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::stand_in::StandIn;

pub const TOOL: &str = "book_leave";
pub const RESULT: &str = "The leave is booked.";

pub struct App {
    pub server: StandIn,
    calls: Arc<AtomicUsize>,
}

impl App {
    pub async fn start() -> Result<Self> {
        let calls = Arc::<AtomicUsize>::default();
        let routes = Router::new().route("/mcp", post(answer)).with_state(calls.clone());
        Ok(Self { server: StandIn::start(routes).await?, calls })
    }

    /// How many calls it has had since this was last asked.
    pub fn take_calls(&self) -> usize {
        self.calls.swap(0, Ordering::Relaxed)
    }
}

async fn answer(State(calls): State<Arc<AtomicUsize>>, Json(request): Json<Value>) -> Response {
    let Some(id) = request.get("id") else { return StatusCode::ACCEPTED.into_response() };
    let result = match request["method"].as_str() {
        Some("initialize") => json!({
            "protocolVersion": request["params"]["protocolVersion"], "capabilities": {"tools": {}},
            "serverInfo": {"name": "stand-in", "version": "1"},
        }),
        Some("tools/list") => {
            let schema = json!({"type": "object", "properties": {"days": {"type": "integer"}}});
            json!({"tools": [{"name": TOOL, "description": "Books leave.", "inputSchema": schema}]})
        }
        Some("tools/call") => {
            calls.fetch_add(1, Ordering::Relaxed);
            json!({"content": [{"type": "text", "text": RESULT}]})
        }
        _ => {
            let error = json!({"code": -32601, "message": "no such method"});
            return Json(json!({"jsonrpc": "2.0", "id": id, "error": error})).into_response();
        }
    };
    Json(json!({"jsonrpc": "2.0", "id": id, "result": result})).into_response()
}
