//! A stand-in for a webhook agent, which replies, or asks for actions that nobody decides.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc};

use crate::served::ORG;
use crate::served::node::Caller;
use crate::served::room::{Room, fill, shared};
use crate::served::stand_in::StandIn;

pub const AGENT: &str = "requester";
const APP: &str = "tickets";
const ACTIONS_A_DELIVERY: usize = 10;
const DELIVERY_LIMIT: Duration = Duration::from_secs(60);

pub struct Webhook {
    pub server: StandIn,
    delivery_ids: Mutex<mpsc::UnboundedReceiver<Value>>,
}

impl Webhook {
    pub async fn start() -> Result<Self> {
        let (send, received) = mpsc::unbounded_channel();
        let accept = async move |Json(mut delivery): Json<Value>| {
            send.send(delivery["data"]["delivery_id"].take()).ok();
        };
        let server = StandIn::start(Router::new().route("/hook", post(accept))).await?;
        Ok(Self { server, delivery_ids: Mutex::new(received) })
    }

    async fn next_delivery(&self) -> Result<Value> {
        let next = async { self.delivery_ids.lock().await.recv().await };
        let delivery = tokio::time::timeout(DELIVERY_LIMIT, next).await.ok().flatten();
        delivery.context("a message was not delivered")
    }

    /// To the next delivery that arrives.
    pub async fn reply(&self, room: &Room<'_>, token: &str, text: String) -> Result<()> {
        let reply = json!({"delivery_id": self.next_delivery().await?, "text": text});
        let agent = Caller { secret: token, acting_as: None };
        room.server.post(agent, "/v1/agent/replies", &reply).await.map(drop)
    }

    /// Leaves the room's first person one pending approval for each of the `numbers`.
    pub async fn request_actions(&self, room: &Room<'_>, numbers: Range<usize>) -> Result<()> {
        let token = self.register(room).await?;
        let agent = Caller { secret: &token, acting_as: None };
        fill(numbers.len().div_ceil(ACTIONS_A_DELIVERY), async |batch| {
            let messages = room.converse(0, AGENT).await?;
            room.server.post(room.caller(0), &messages, &json!({"text": "Open tickets."})).await?;
            let delivery = self.next_delivery().await?;
            for number in numbers.clone().skip(batch * ACTIONS_A_DELIVERY).take(ACTIONS_A_DELIVERY)
            {
                let action = json!({
                    "delivery_id": delivery, "app": APP, "tool": "create_ticket",
                    "arguments": {"title": format!("Ticket {number}")},
                });
                room.server.post(agent, "/v1/agent/actions", &action).await?;
            }
            Ok(())
        })
        .await
        .map(drop)
    }

    /// Returns a new token for the agent. Doing it again changes nothing else.
    pub async fn register(&self, room: &Room<'_>) -> Result<String> {
        let (server, admin, address) = (&room.server, room.admin.caller(), self.server.address);
        let records = [(AGENT, "agent"), (APP, "connected_app")];
        let records = records.map(|(id, kind)| shared(id, kind, &room.admin));
        room.store.import_records(ORG, records.into_iter())?;
        // Nothing is approved, so the app need not answer.
        let app = json!({"content": {"url": format!("http://{address}/mcp")}});
        server.patch(admin, &format!("/v1/resources/{APP}"), &app).await?;
        let manifest = json!({
            "relay": {"kind": "webhook", "url": format!("http://{address}/hook")},
            "requested_scopes": ["actions:request"], "knowledge_bases": [], "connected_apps": [APP],
        });
        let path = |part| format!("/v1/agents/{AGENT}/{part}");
        server.put(admin, &path("manifest"), &manifest).await?;
        let grant = json!({"granted_scopes": ["actions:request"]});
        server.put(room.caller(0), &path("membership"), &grant).await?;
        let credentials = server.post(admin, &path("credentials"), &json!({})).await?;
        Ok(credentials["token"].as_str().context("the agent got no token")?.into())
    }
}
