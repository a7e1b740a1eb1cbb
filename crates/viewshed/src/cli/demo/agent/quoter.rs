//! A webhook agent with no model: it searches for the message's words and quotes what it finds.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{MethodRouter, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::Sha256;
use url::{Position, Url};
use viewshed_agents::setup::keys::AgentCredentials;
use viewshed_egress::Egress;

use super::app::App;
use super::wording::{self, Wording};

const PASSAGES: usize = 3;
/// Characters of a message that are searched for.
const QUERY_LENGTH: usize = 500;
/// The reply is sent as drafts first, so that the demo shows streaming.
const DRAFTS: usize = 12;
const DRAFT_PAUSE: Duration = Duration::from_millis(70);
const CLOCK_TOLERANCE: u64 = 300;
const ACTION_PREFIX: &str = "note:";

#[derive(Deserialize)]
struct Webhook {
    data: Delivery,
}

#[derive(Deserialize)]
struct Delivery {
    delivery_id: String,
    user: User,
    scopes: Vec<String>,
    message: Option<Message>,
    action: Option<Action>,
}

#[derive(Deserialize)]
struct User {
    locale: String,
}

#[derive(Deserialize)]
struct Message {
    text: String,
}

#[derive(Deserialize)]
struct Action {
    state: String,
}

#[derive(Deserialize)]
struct Hit {
    r#ref: String,
    text: String,
}

pub struct Quoter {
    /// The address of `/v1/agent`.
    api: String,
    client: Egress,
    token: String,
    signer: Hmac<Sha256>,
    app: Option<App>,
}

impl Quoter {
    pub fn new(api: &str, credentials: AgentCredentials, app: Option<App>) -> Result<Self> {
        let url = Url::parse(api)?;
        let port = url.port_or_known_default().context("the demo has no port")?;
        let viewshed = format!("{}:{port}", &url[Position::BeforeHost..Position::AfterHost]);
        let secret =
            BASE64_STANDARD.decode(credentials.signing_secret.trim_start_matches("whsec_"))?;
        Ok(Self {
            api: api.into(),
            client: Egress::new(vec![viewshed.parse()?], None)?,
            token: credentials.token,
            signer: Hmac::new_from_slice(&secret)?,
            app,
        })
    }

    pub fn webhook(self) -> MethodRouter {
        let quoter = Arc::new(self);
        post(move |headers: HeaderMap, body: Bytes| async move {
            let Some(delivery) = quoter.verified(&headers, &body) else {
                return StatusCode::UNAUTHORIZED;
            };
            tokio::spawn(async move {
                if let Err(error) = quoter.answer(&delivery).await {
                    tracing::warn!(%error, "the demo's agent could not answer");
                }
            });
            StatusCode::ACCEPTED
        })
    }

    /// The delivery, if it bears a fresh `v1` signature of Standard Webhooks.
    fn verified(&self, headers: &HeaderMap, body: &[u8]) -> Option<Delivery> {
        let header = |name| headers.get(name)?.to_str().ok();
        let (id, sent) = (header("webhook-id")?, header("webhook-timestamp")?);
        let is_fresh =
            jiff::Timestamp::now().as_second().abs_diff(sent.parse().ok()?) <= CLOCK_TOLERANCE;
        let signed = self.signer.clone().chain_update(format!("{id}.{sent}.")).chain_update(body);
        let is_signed = (header("webhook-signature")?.split(' '))
            .filter_map(|signature| BASE64_STANDARD.decode(signature.strip_prefix("v1,")?).ok())
            .any(|signature| signed.clone().verify_slice(&signature).is_ok());
        let webhook: Webhook = serde_json::from_slice(body).ok()?;
        (is_fresh && is_signed).then_some(webhook.data)
    }

    async fn call(&self, delivery: &Delivery, name: &str, mut body: Value) -> Result<Value> {
        body["delivery_id"] = delivery.delivery_id.as_str().into();
        let request = self.client.post(&format!("{}/{name}", self.api))?.bearer(&self.token);
        let response = request.json(body.to_string()).send().await?;
        ensure!(response.status().is_success(), "{name} answered {}", response.status());
        Ok(serde_json::from_slice(&response.bytes().await?).unwrap_or_default())
    }

    async fn answer(&self, delivery: &Delivery) -> Result<()> {
        let wording = Wording::of(&delivery.user.locale);
        let Some(Message { text }) = &delivery.message else {
            let ran = delivery.action.as_ref().is_some_and(|action| action.state == "succeeded");
            return self
                .reply(delivery, if ran { wording.ran } else { wording.did_not_run }, &[])
                .await;
        };
        if let Some(app) = self.app
            && let Some((prefix, note)) = text.split_at_checked(ACTION_PREFIX.len())
            && prefix.eq_ignore_ascii_case(ACTION_PREFIX)
        {
            let action =
                json!({"app": app.id, "tool": app.tool, "arguments": {"text": note.trim()}});
            return match self.call(delivery, "actions", action).await {
                Ok(_) => Ok(()),
                Err(_) => self.reply(delivery, wording.may_not_act, &[]).await,
            };
        }
        if !delivery.scopes.iter().any(|scope| scope == "knowledge:read") {
            return self.reply(delivery, wording.may_not_search, &[]).await;
        }
        let query: String = text.chars().take(QUERY_LENGTH).collect();
        let mut found =
            self.call(delivery, "search", json!({"query": query, "limit": PASSAGES})).await?;
        let hits: Vec<Hit> = serde_json::from_value(found["items"].take())?;
        let mut parts =
            vec![if hits.is_empty() { wording.nothing } else { wording.found }.to_owned()];
        parts.extend((1..).zip(&hits).map(|(number, hit)| wording::quote(&hit.text, number)));
        parts.extend(self.app.map(|_| wording.offer.to_owned()));
        let refs: Vec<_> = hits.iter().map(|hit| hit.r#ref.as_str()).collect();
        self.reply(delivery, &parts.join("\n\n"), &refs).await
    }

    async fn reply(&self, delivery: &Delivery, text: &str, citations: &[&str]) -> Result<()> {
        let word_ends: Vec<_> = text.match_indices(' ').map(|(end, _)| end).collect();
        for end in word_ends.iter().step_by(word_ends.len() / DRAFTS + 1) {
            self.call(delivery, "drafts", json!({"text": text[..*end]})).await?;
            tokio::time::sleep(DRAFT_PAUSE).await;
        }
        self.call(delivery, "replies", json!({"text": text, "citations": citations}))
            .await
            .map(drop)
    }
}
