//! An `/embeddings` server whose vector for a text is the sum of a fixed random one for each word.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

/// Words that mean the same to it.
const SYNONYMS: [(&str, &str); 3] =
    [("vacation", "leave"), ("automobile", "car"), ("dog", "hound")];

#[derive(Default)]
pub struct Behaviour {
    /// Every text that it has embedded, in order.
    pub embedded: Vec<String>,
    /// A request waits for as long as one of its texts holds this.
    pub stalls_on: Option<&'static str>,
    /// How many requests wait so.
    pub stalled: usize,
    /// A request is refused if one of its texts holds this.
    pub refuses: Option<&'static str>,
    pub is_down: bool,
    /// Another gives other vectors.
    pub weights: u8,
}

pub struct StandIn {
    flags: [String; 2],
    behaviour: Arc<Mutex<Behaviour>>,
}

impl StandIn {
    pub async fn start() -> Self {
        let (listener, behaviour) =
            (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
        let url = format!("--embedding-url=http://{}/v1", listener.local_addr().unwrap());
        let routes =
            Router::new().route("/v1/embeddings", post(answer)).with_state(Arc::clone(&behaviour));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { flags: [url, "--embedding-model=stand-in".into()], behaviour }
    }

    /// For `serve`.
    pub fn flags(&self) -> [&str; 2] {
        self.flags.each_ref().map(String::as_str)
    }

    pub fn behaviour(&self) -> MutexGuard<'_, Behaviour> {
        self.behaviour.lock().unwrap()
    }

    /// How many of the texts that it has embedded hold `marker`.
    pub fn count(&self, marker: &str) -> usize {
        self.behaviour().embedded.iter().filter(|text| text.contains(marker)).count()
    }
}

async fn answer(
    State(behaviour): State<Arc<Mutex<Behaviour>>>,
    Json(request): Json<Value>,
) -> Result<Json<Value>, StatusCode> {
    let texts: Vec<String> = serde_json::from_value(request["input"].clone()).unwrap();
    let holds =
        |marker: Option<&str>| marker.is_some_and(|it| texts.iter().any(|t| t.contains(it)));
    let stalls = || holds(behaviour.lock().unwrap().stalls_on);
    if stalls() {
        behaviour.lock().unwrap().stalled += 1;
        while stalls() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        behaviour.lock().unwrap().stalled -= 1;
    }
    let mut behaviour = behaviour.lock().unwrap();
    if behaviour.is_down {
        return Err(StatusCode::SERVICE_UNAVAILABLE);
    }
    if holds(behaviour.refuses) {
        return Err(StatusCode::PAYLOAD_TOO_LARGE);
    }
    let data = texts.iter().map(|text| json!({"embedding": vector(text, behaviour.weights)}));
    let data: Vec<_> = data.collect();
    behaviour.embedded.extend(texts);
    Ok(Json(json!({"data": data})))
}

fn vector(text: &str, weights: u8) -> Vec<f32> {
    let mut sum = vec![0.01; 256];
    for word in
        text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty())
    {
        let word = SYNONYMS.iter().find(|(one, _)| *one == word).map_or(word, |(_, other)| other);
        let bits = Sha256::digest(format!("{weights} {word}"));
        for (at, number) in sum.iter_mut().enumerate() {
            *number += if bits[at / 8] >> (at % 8) & 1 == 1 { 1.0 } else { -1.0 };
        }
    }
    sum
}
