//! An HTTP server that hands each request to the test to answer: a webhook, or a model.

use std::convert::Infallible;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc, oneshot};

use super::{serve, soon};

pub struct Listener {
    pub url: String,
    requests: Mutex<mpsc::UnboundedReceiver<Received>>,
}

/// A request that is waiting for its answer.
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
    answer: oneshot::Sender<Response>,
}

/// A chat completion that is being streamed.
pub struct Streaming(mpsc::UnboundedSender<String>);

impl Listener {
    pub async fn start() -> Self {
        let (sender, requests) = mpsc::unbounded_channel();
        let receive = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let (answer, answered) = oneshot::channel();
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let _ = sender.send(Received { path: uri.path().into(), headers, body, answer });
            answered.await.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response())
        };
        Self { url: serve(Router::new().fallback(receive)).await, requests: Mutex::new(requests) }
    }

    pub async fn next(&self) -> Received {
        soon("a request", self.requests.lock().await.recv()).await.unwrap()
    }

    /// Passes over requests whose sender has gone, as a killed server has.
    pub async fn next_awaited(&self) -> Received {
        loop {
            let request = self.next().await;
            if !request.answer.is_closed() {
                return request;
            }
        }
    }

    /// Answers the next request with 200, and returns its body.
    pub async fn accept(&self) -> Value {
        self.next().await.answer(StatusCode::OK)
    }

    pub async fn is_idle(&self) -> bool {
        self.requests.lock().await.is_empty()
    }
}

impl Received {
    pub async fn hung_up(mut self) {
        soon("the request's end", self.answer.closed()).await;
    }

    /// Returns the request's body.
    pub fn answer(self, response: impl IntoResponse) -> Value {
        let _ = self.answer.send(response.into_response());
        self.body
    }

    pub fn stream(self) -> Streaming {
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let body = stream::poll_fn(move |context| {
            pieces.poll_recv(context).map(|piece| piece.map(Ok::<String, Infallible>))
        });
        self.answer(([("content-type", "text/event-stream")], Body::from_stream(body)));
        Streaming(sender)
    }

    /// Streams a whole answer, and returns the request's body.
    pub fn complete(self, text: &str) -> Value {
        let body = self.body.clone();
        self.stream().say(text).end();
        body
    }
}

impl Streaming {
    pub fn delta(self, delta: Value) -> Self {
        let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
        let _ = self.0.send(format!("data: {chunk}\r\n\r\n: keep-alive\n\n"));
        self
    }

    pub fn say(self, text: &str) -> Self {
        self.delta(json!({"content": text}))
    }

    pub fn end(self) {
        let _ = self.0.send("data: {\"choices\":[]}\n\ndata: [DONE]\n\n".into());
    }
}
