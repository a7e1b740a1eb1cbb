//! Model servers as they really are. Each stand-in sends the shapes that its vendor's SDK reads, or
//! that its users have reported.

mod errors;
mod settings;
mod streams;

use std::convert::Infallible;

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::rig::{Rig, text};

/// Helper, on a model that everyone may use. Returns the model's path too.
async fn played(mut fields: Value) -> (Rig, String) {
    let rig = Rig::start().await;
    fields["everyone"] = json!(true);
    let model = rig.on_model(fields).await;
    (rig, model)
}

/// Bo's message, in a conversation of its own.
struct Question<'a> {
    rig: &'a Rig,
    conversation: String,
    message: String,
}

async fn ask<'a>(rig: &'a Rig, words: &str) -> Question<'a> {
    let conversation = rig.open("bo", "helper").await;
    let message = rig.send("bo", &conversation, words).await;
    Question { rig, conversation, message }
}

impl Question<'_> {
    async fn reply(&self) -> Value {
        self.rig.await_status("bo", &self.message, "answered").await;
        self.rig.messages("bo", &self.conversation).await.remove(1)
    }

    /// What the agent's owner is told, once it has failed at its first attempt.
    async fn last_error(&self) -> String {
        self.rig.await_status("bo", &self.message, "failed").await;
        assert!(self.rig.hook.is_idle().await, "it was tried again");
        let newest = self.rig.person("ana").all("/v1/agents/helper/deliveries").await.remove(0);
        assert_eq!(newest["attempts"], 1);
        text(&newest["last_error"])
    }
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
    format!("data: {}\n\n", json!({"object": "chat.completion.chunk", "choices": [choice]}))
}

/// A stream that is written as the test goes on.
fn open_stream() -> (mpsc::UnboundedSender<String>, Response) {
    let (sender, mut pieces) = mpsc::unbounded_channel();
    let body = stream::poll_fn(move |context| {
        pieces.poll_recv(context).map(|piece| piece.map(Ok::<String, Infallible>))
    });
    (sender, ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response())
}

fn streamed(deltas: Value, finish_reason: &str) -> Response {
    let deltas = deltas.as_array().unwrap().iter().map(|delta| chunk(delta.clone(), None));
    events(deltas.chain([chunk(json!({}), Some(finish_reason))]))
}

fn events(chunks: impl IntoIterator<Item = String>) -> Response {
    let (sender, response) = open_stream();
    chunks.into_iter().chain(["data: [DONE]\n\n".into()]).for_each(|it| sender.send(it).unwrap());
    response
}

fn refusal(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

/// Presses Test, and gives the model's requests these answers. Returns the result and the requests.
async fn test(rig: &Rig, model: &str, answers: Vec<Response>) -> (Value, Vec<Value>) {
    let serving = async {
        let mut requests = Vec::new();
        for answer in answers {
            requests.push(rig.hook.next().await.answer(answer));
        }
        requests
    };
    let (admin, path) = (rig.app.admin(), format!("{model}/test"));
    let (result, requests) = tokio::join!(admin.send("POST", &path, ""), serving);
    (result.expect(200), requests)
}

fn hello() -> Response {
    streamed(json!([{"content": "Hello"}]), "stop")
}
