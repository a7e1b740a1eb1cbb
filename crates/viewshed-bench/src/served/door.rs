//! Asking through the OpenAI door, as a streaming client does.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use reqwest::Method;
use reqwest::header::COOKIE;
use serde_json::{Value, json};
use sse_stream::SseStream;

use super::model::answer_to;
use super::node::{Caller, succeed};
use super::room::{Answered, Room};

/// The door takes only a person's own token, which only they can make, so they sign in.
pub async fn token(room: &Room<'_>, person: usize) -> Result<String> {
    let cookie = room.sign_in(person).await?;
    let in_session = |method, path| room.server.anonymous(method, path).header(COOKIE, &cookie);

    let page = String::from_utf8(succeed(in_session(Method::GET, "/settings/tokens")).await?)?;
    let csrf = page.split(r#""csrf-token" content=""#).nth(1).and_then(|it| it.split('"').next());
    let making = in_session(Method::POST, "/v1/tokens").json(&json!({"name": "Benchmark"}));
    let made =
        succeed(making.header("x-csrf-token", csrf.context("the page has no token")?)).await?;
    Ok(serde_json::from_slice::<Value>(&made)?["token"].as_str().context("no token")?.into())
}

/// Fails unless the answer is whole, is this person's, and cites the handbook.
pub async fn ask(room: &Room<'_>, person: usize, token: &str) -> Result<Answered> {
    let (question, start) = (room.question(person), Instant::now());
    let body = json!({
        "model": room.agent_of(person), "stream": true, "stream_options": {"include_usage": true},
        "messages": [{"role": "user", "content": question}],
    });
    let caller = Caller { secret: token, acting_as: None };
    let request = room.server.request(caller, Method::POST, "/openai/v1/chat/completions");
    let bytes = request.json(&body).send().await?.error_for_status()?.bytes_stream();
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bytes));
    let (mut text, mut drafts) = (String::new(), 0);
    while let Some(event) = events.try_next().await? {
        let Some(data) = event.data.filter(|data| data != "[DONE]") else { continue };
        let chunk: Value = serde_json::from_str(&data)?;
        ensure!(chunk["error"].is_null(), "an answer failed: {chunk}");
        let more = chunk["choices"][0]["delta"]["content"].as_str().unwrap_or_default();
        drafts += u32::from(!more.is_empty());
        text.push_str(more);
    }
    let expected = answer_to(&question) + "\n\nSources:\n\n1. [handbook.md";
    ensure!(text.starts_with(&expected), "an answer is not whole: {text}");
    Ok(Answered { took: start.elapsed(), drafts })
}
