//! A stand-in for a model, which streams OpenAI's format at a set pace. Offered the app's tool, it
//! first searches, and then calls that.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::Result;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::app::{RESULT, TOOL};
use super::room::QUESTION;
use super::stand_in::StandIn;

const WORDS: u32 = 300;
const PACE: Duration = Duration::from_millis(25);
pub const ANSWER_TIME: Duration = PACE.saturating_mul(WORDS);
const SENTENCE: &str =
    "Everyone gets twenty days of annual leave and may carry five of them over [1].";

/// Every word but the first, each with the space before it.
fn later_words() -> impl Iterator<Item = String> {
    SENTENCE.split(' ').cycle().take(WORDS as usize - 1).map(|word| format!(" {word}"))
}

/// An answer starts with its question's first word, so that one given to the wrong person shows.
pub fn answer_to(question: &str) -> String {
    static REST: LazyLock<String> = LazyLock::new(|| later_words().collect());
    first_word(question).to_owned() + &REST
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

/// At first it answers at once.
pub struct Model {
    pub server: StandIn,
    paced: Arc<AtomicBool>,
}

impl Model {
    pub async fn start() -> Result<Self> {
        let paced = Arc::<AtomicBool>::default();
        let routes = Router::new().route("/v1/chat/completions", post(complete));
        Ok(Self { server: StandIn::start(routes.with_state(paced.clone())).await?, paced })
    }

    /// From now on an answer takes [`ANSWER_TIME`].
    pub fn slow_down(&self) {
        self.paced.store(true, Ordering::Relaxed);
    }
}

async fn complete(State(paced): State<Arc<AtomicBool>>, request: Json<Value>) -> impl IntoResponse {
    static LATER: LazyLock<Vec<Bytes>> = LazyLock::new(|| {
        let words = later_words().map(|word| event(json!({"content": word}), None));
        words
            .chain([event(json!({}), Some("stop")) + "data: [DONE]\n\n"])
            .map(Bytes::from)
            .collect()
    });
    let messages = request["messages"].as_array().map_or(&[][..], Vec::as_slice);
    if let Some(call) = next_call(&request["tools"], messages) {
        let events = event(json!({"tool_calls": [call]}), Some("tool_calls")) + "data: [DONE]\n\n";
        return ([(CONTENT_TYPE, "text/event-stream")], Body::from(events));
    }
    let last = messages.iter().rfind(|message| message["role"] == "user");
    let question = last.and_then(|message| message["content"].as_str()).unwrap_or_default();
    let first = event(json!({"role": "assistant", "content": first_word(question)}), None);
    let events = [Bytes::from(first)].into_iter().chain(LATER.iter().cloned());
    let body = if paced.load(Ordering::Relaxed) {
        // Each word has its own deadline, so a late one does not make the answer longer.
        let start = Instant::now();
        Body::from_stream(stream::iter(events.zip(0..)).then(move |(event, number)| async move {
            sleep_until(start + PACE * number).await;
            Ok::<_, Infallible>(event)
        }))
    } else {
        Body::from(events.collect::<Vec<_>>().concat())
    };
    ([(CONTENT_TYPE, "text/event-stream")], body)
}

/// It goes on only from the result that it expects, so a call that fails is made again and counted.
fn next_call(tools: &Value, messages: &[Value]) -> Option<Value> {
    tools.as_array()?.iter().find(|tool| tool["function"]["name"] == TOOL)?;
    let last = messages.last()?;
    let result = last["content"].as_str().filter(|_| last["role"] == "tool").unwrap_or_default();
    let (name, arguments) = match result {
        _ if result.contains(RESULT) => return None,
        _ if result.contains("annual leave") => (TOOL, json!({"days": 5})),
        _ => ("search_knowledge", json!({"query": format!("in grade 7, {QUESTION}")})),
    };
    let function = json!({"name": name, "arguments": arguments.to_string()});
    Some(json!({"index": 0, "id": format!("call{}", messages.len()), "function": function}))
}

fn event(delta: Value, finish_reason: Option<&str>) -> String {
    let chunk = json!({
        "id": "chatcmpl-bench", "object": "chat.completion.chunk", "created": 1_767_225_600,
        "model": "stand-in",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
    });
    format!("data: {chunk}\n\n")
}
