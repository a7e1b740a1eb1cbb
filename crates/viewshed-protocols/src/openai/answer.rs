//! A completion, whole or as a stream of chunks.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use viewshed_agents::Ending;
use viewshed_agents::client_calls::{Call, Finish, Piece};
use viewshed_core::{Id, Timestamp};
use viewshed_door::extract::Json;

use super::{OpenAiError, Result};

pub fn seconds(at: Timestamp) -> u64 {
    at.since(Timestamp::default()).as_secs()
}

/// The fields that a completion, and each of its chunks, starts with.
fn head(call: &Call, object: &str) -> Value {
    let (id, created) = (Id::random("chatcmpl").replace('_', "-"), seconds(Timestamp::now()));
    json!({"id": id, "object": object, "created": created, "model": call.agent()})
}

fn finish_reason(finish: &Finish) -> &'static str {
    match finish.ending {
        None | Some(Ending::Stopped) => "stop",
        Some(Ending::Filtered) => "content_filter",
        Some(Ending::Length | Ending::Steps | Ending::Budget) => "length",
    }
}

fn usage(&Finish { input_tokens, output_tokens, .. }: &Finish) -> Value {
    json!({
        "prompt_tokens": input_tokens,
        "completion_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
    })
}

pub async fn whole(mut call: Call) -> Result<Response> {
    let finish = loop {
        if let Piece::Last(finish) = call.next().await? {
            break finish;
        }
    };
    let mut completion = head(&call, "chat.completion");
    let message = json!({"role": "assistant", "content": finish.text, "refusal": null});
    completion["choices"] = json!([
        {"index": 0, "message": message, "logprobs": null, "finish_reason": finish_reason(&finish)}
    ]);
    completion["usage"] = usage(&finish);
    Ok(Json(completion).into_response())
}

struct Chunks {
    head: Value,
    wants_usage: bool,
}

impl Chunks {
    fn with(&self, choices: Value, usage: Value) -> String {
        let mut chunk = self.head.clone();
        chunk["choices"] = choices;
        if self.wants_usage {
            chunk["usage"] = usage;
        }
        chunk.to_string()
    }

    fn of(&self, delta: Value, finish_reason: Option<&str>) -> String {
        self.with(
            json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]),
            Value::Null,
        )
    }

    fn last(&self, finish: &Finish) -> Vec<String> {
        let rest =
            (!finish.text.is_empty()).then(|| self.of(json!({"content": finish.text}), None));
        let end = self.of(json!({}), Some(finish_reason(finish)));
        let usage = self.wants_usage.then(|| self.with(json!([]), usage(finish)));
        [rest, Some(end), usage, Some("[DONE]".into())].into_iter().flatten().collect()
    }
}

/// A failure after the stream has begun is its last event, with no `[DONE]`.
pub fn streamed(call: Call, wants_usage: bool) -> Response {
    let chunks = Chunks { head: head(&call, "chat.completion.chunk"), wants_usage };
    let opening = vec![chunks.of(json!({"role": "assistant", "content": ""}), None)];
    let rest = stream::unfold(Some((call, chunks)), |state| async move {
        let (mut call, chunks) = state?;
        Some(match call.next().await {
            Ok(Piece::Text(text)) => {
                (vec![chunks.of(json!({"content": text}), None)], Some((call, chunks)))
            }
            Ok(Piece::Last(finish)) => (chunks.last(&finish), None),
            Err(failure) => (vec![OpenAiError::from(failure).amid_stream()], None),
        })
    });
    let events = stream::iter([opening]).chain(rest).flat_map(stream::iter);
    let events = events.map(|data| Ok::<_, Infallible>(Event::default().data(data)));
    // The header stops nginx from holding chunks back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response()
}
