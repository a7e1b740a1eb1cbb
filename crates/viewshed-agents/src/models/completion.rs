//! Reading a chat completion from an OpenAI-compatible server.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde::de::IgnoredAny;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use url::Url;
use viewshed_egress::{Egress, Error as EgressError, Response};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, check_json_values};
use viewshed_store::agents::approvals::Arguments;
use viewshed_store::agents::models::Model;
use viewshed_store::sealed::Place;

use crate::MAX_TEXT;
use crate::chat::drafts::Writing;
use crate::relays::failure::Failure;
use crate::runs::clearance::Clearance;

const WHOLE_ANSWER: Duration = Duration::from_mins(15);
/// A model on a CPU may read its prompt for minutes before the first word.
const SILENCE: Duration = Duration::from_mins(3);
const MAX_STREAM_BYTES: usize = 64 << 20;
/// In one event or call. More than an action's arguments can hold.
const MAX_VALUES: usize = 50_000;
const MAX_TOOL_CALLS: usize = 10;

pub(crate) struct Server {
    egress: Egress,
    url: Url,
    key: Option<String>,
    clearance: Clearance,
}

#[derive(Default)]
pub(crate) struct Completion {
    pub text: String,
    pub tool_calls: BTreeMap<usize, ToolCall>,
}

#[derive(Default)]
pub(crate) struct ToolCall {
    pub name: String,
    arguments: String,
}

/// One event of a stream, or the whole answer of a server that does not stream.
#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    function: Option<FunctionDelta>,
}

#[derive(Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<String>,
}

impl ToolCall {
    pub fn arguments(&self) -> Option<Arguments> {
        let json = self.arguments.trim();
        check_json_values(json.as_bytes(), MAX_VALUES).ok()?;
        serde_json::from_str(if json.is_empty() { "{}" } else { json }).ok()
    }
}

impl Server {
    pub async fn of(
        operator: &Operator,
        model: &Model,
        clearance: &Clearance,
    ) -> Result<Self, Failure> {
        let (service, place) = (operator.service(), Place::model_key(operator.org(), &model.id));
        let key = service.vault().await?.open_text(&place, model.sealed_key.as_deref())?;
        let egress = service.config().egress.clone();
        Ok(Self {
            url: endpoint(egress.check(&model.url)?),
            egress,
            key,
            clearance: clearance.clone(),
        })
    }

    pub async fn complete(
        &self,
        request: &serde_json::Value,
        so_far: &Writing,
    ) -> Result<Completion, Failure> {
        let mut post =
            self.clearance.guard(self.egress.post(self.url.as_str())?, request.to_string().into());
        if let Some(key) = &self.key {
            post = post.bearer(key);
        }
        let sending = post.timeout(WHOLE_ANSWER).limit(MAX_STREAM_BYTES).send();
        let response = timeout(SILENCE, sending).await.map_err(|_| EgressError::Timeout)??;
        let status = response.status();
        if !status.is_success() {
            let busy =
                [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status);
            return Err(Failure::answered(&response, !busy && !status.is_server_error()));
        }
        let mut completion = Completion::default();
        let content_type = response.headers().get(CONTENT_TYPE);
        if content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json")) {
            completion.add(&response.bytes().await?)?;
        } else {
            completion.read_stream(response, so_far).await?;
        }
        Ok(completion)
    }
}

/// People give the base URL, the whole endpoint, or just the host.
fn endpoint(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/');
    let base = path.strip_suffix("/chat/completions").unwrap_or(if path.is_empty() {
        "/v1"
    } else {
        path
    });
    let path = format!("{base}/chat/completions");
    url.set_path(&path);
    url
}

impl Completion {
    async fn read_stream(&mut self, response: Response, so_far: &Writing) -> Result<(), Failure> {
        let bytes = stream::try_unfold(response, |mut response| async move {
            Ok::<_, EgressError>(response.chunk().await?.map(|chunk| (chunk, response)))
        });
        let mut events = pin!(SseByteStream::new(bytes));
        let broken = || Failure::passing("the model's stream broke off before its end");
        loop {
            let event = timeout(SILENCE, events.next()).await.map_err(|_| EgressError::Timeout)?;
            let event = event.ok_or_else(broken)?.map_err(|_| broken())?;
            let Some(data) = event.data.filter(|data| !data.trim().is_empty()) else { continue };
            let length = self.text.len();
            if data.trim() == "[DONE]" || self.add(data.as_bytes())? {
                return Ok(());
            }
            if self.text.len() > length {
                so_far.push(&self.text[length..]);
            }
        }
    }

    /// Returns whether the answer is complete, or as long as a reply may be.
    fn add(&mut self, json: &[u8]) -> Result<bool, Failure> {
        check_json_values(json, MAX_VALUES).map_err(|_| {
            Failure::passing("the server's answer holds too many values for a chat completion")
        })?;
        let chunk: Chunk = serde_json::from_slice(json)
            .map_err(|_| Failure::passing("the server's answer is not a chat completion"))?;
        if chunk.error.is_some() {
            return Err(Failure::passing("the model's server reported an error"));
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(false) };
        let delta = choice.delta.or(choice.message).unwrap_or_default();
        for (place, call) in delta.tool_calls.into_iter().flatten().enumerate() {
            let index = call.index.unwrap_or(place);
            if let Some(function) = call.function.filter(|_| index < MAX_TOOL_CALLS) {
                let whole = self.tool_calls.entry(index).or_default();
                whole.name.extend(function.name);
                whole.arguments.extend(function.arguments);
            }
        }
        self.text.extend(delta.content.unwrap_or_default().split('\0'));
        if self.text.len() > MAX_TEXT
            && let Some((end, _)) = self.text.char_indices().nth(MAX_TEXT)
        {
            self.text.truncate(end);
            return Ok(true);
        }
        Ok(choice.finish_reason.is_some_and(|reason| !reason.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::endpoint;

    #[test]
    fn the_endpoint_is_found_however_the_address_was_typed() {
        for (typed, path) in [
            ("", "/v1/chat/completions"),
            ("/v1/", "/v1/chat/completions"),
            ("/v1/chat/completions", "/v1/chat/completions"),
            ("/chat/completions", "/chat/completions"),
            ("/openai/x?api-version=1", "/openai/x/chat/completions?api-version=1"),
        ] {
            let url = format!("https://models.example{typed}").parse().unwrap();
            assert_eq!(endpoint(url).as_str(), format!("https://models.example{path}"));
        }
    }
}
