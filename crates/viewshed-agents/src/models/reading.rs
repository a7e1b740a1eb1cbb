//! Reading a chat completion, streamed or whole.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio_util::bytes::Bytes;
use viewshed_egress::{Error as EgressError, Response};
use viewshed_kernel::{check_json_values, clock};
use viewshed_store::agents::messages::Ending;
use viewshed_store::agents::trouble::Trouble;

use super::calls::{CallPiece, Calls};
use super::complaint::Complaint;
use super::completion::Completion;
use super::meter::{Meter, bytes_of};
use super::reasoning::Words;
use crate::MAX_TEXT;
use crate::chat::drafts::Writing;
use crate::relays::failure::Failure;

/// How long a server may send nothing at all. A model on a CPU may read its prompt for minutes.
pub(super) const BEFORE_WORDS: Duration = Duration::from_mins(3);
const AMID_WORDS: Duration = Duration::from_mins(1);
/// Some servers give a `finish_reason` with every piece of text, or with each of several calls.
const AFTER_FINISH: Duration = Duration::from_secs(5);
/// The count of tokens comes last, if at all, and some servers never end their stream.
const FOR_THE_COUNT: Duration = Duration::from_secs(2);
/// In one event or call. More than an action's arguments can hold.
pub(super) const MAX_VALUES: usize = 50_000;

pub(super) struct Answer {
    pub completion: Completion,
    pub was_streamed: bool,
    /// None if this answer does not tell.
    pub opened_in_reasoning: Option<bool>,
}

pub(super) enum Broken {
    /// In the server's words, which are not yet fit to show.
    Complained(Complaint),
    Failed(Failure),
}

impl From<Failure> for Broken {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// One event of a stream, or the whole answer of a server that does not stream.
#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<Value>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    /// Text, or a list of parts.
    #[serde(default)]
    content: Value,
    /// Servers differ in the name, and some send both.
    #[serde(default)]
    reasoning_content: Value,
    #[serde(default)]
    reasoning: Value,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallPiece>>,
}

struct Reading<'a> {
    words: Words,
    calls: Calls,
    ending: Option<Ending>,
    /// Whether a `finish_reason` has come, and whether nothing can follow it.
    is_finished: bool,
    is_over: bool,
    /// Whether the latest event counted the tokens.
    is_counted: bool,
    so_far: Option<&'a Writing>,
    meter: &'a Meter,
}

pub(super) async fn unless_silent<T>(span: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        done = work => Some(done),
        () = clock::sleep(span) => None,
    }
}

/// Not tried again, since someone has waited long enough.
pub(super) fn stalled() -> Failure {
    Failure::lasting("the model's server fell silent").of(Trouble::Stalled)
}

fn broken_off(error: Option<EgressError>) -> Failure {
    match error {
        Some(EgressError::Timeout) => stalled(),
        Some(error @ EgressError::TooLarge { .. }) => Failure::lasting(error).of(Trouble::NoAnswer),
        _ => {
            Failure::passing("the model's stream broke off before its end").of(Trouble::Unreachable)
        }
    }
}

fn not_a_completion() -> Failure {
    Failure::passing("the server's answer is not a chat completion").of(Trouble::NoAnswer)
}

pub(super) async fn read(
    response: Response,
    opens_in_reasoning: bool,
    so_far: Option<&Writing>,
    meter: &Meter,
) -> Result<Answer, Broken> {
    let (words, calls) = (Words::new(opens_in_reasoning, MAX_TEXT), Calls::default());
    let mut reading = Reading {
        words,
        calls,
        ending: None,
        is_finished: false,
        is_over: false,
        is_counted: false,
        so_far,
        meter,
    };
    let content_type = response.headers().get(CONTENT_TYPE);
    let is = |kind: &[u8]| content_type.is_some_and(|value| value.as_bytes().starts_with(kind));
    let was_streamed = !is(b"application/json") && !is(b"text/html");
    if was_streamed {
        reading.follow(response).await?;
    } else {
        let whole = unless_silent(BEFORE_WORDS, response.bytes()).await.ok_or_else(stalled)?;
        if !reading.add(&whole.map_err(|error| broken_off(Some(error)))?)? {
            return Err(not_a_completion().into());
        }
    }
    let Reading { words, calls, ending, .. } = reading;
    let calls = calls.finish(ending.is_some());
    let is_whole = ending.is_none() && calls.is_empty();
    let opened_in_reasoning = words.opened_in_reasoning(is_whole);
    let reasoning = words.reasoning().into();
    let (text, was_cut) = words.finish(is_whole);
    let ending = ending.or(was_cut.then_some(Ending::Length));
    let completion = Completion { text, reasoning, calls, ending };
    Ok(Answer { completion, was_streamed, opened_in_reasoning })
}

/// A response, and the seconds for which it may be silent.
type Patient = (Response, Arc<AtomicU64>);

/// Silence is measured in bytes, not events, so that a keep-alive comment ends it.
async fn next_bytes(
    (mut response, seconds): Patient,
) -> Result<Option<(Bytes, Patient)>, EgressError> {
    let patience = Duration::from_secs(seconds.load(Ordering::Relaxed));
    let chunk = unless_silent(patience, response.chunk()).await.ok_or(EgressError::Timeout)??;
    Ok(chunk.map(|chunk| (chunk, (response, seconds))))
}

impl Reading<'_> {
    async fn follow(&mut self, response: Response) -> Result<(), Broken> {
        let seconds = Arc::new(AtomicU64::new(BEFORE_WORDS.as_secs()));
        let mut events =
            pin!(SseByteStream::new(stream::try_unfold((response, seconds.clone()), next_bytes)));
        loop {
            let event = match events.next().await {
                Some(Ok(event)) => event,
                _ if self.is_finished => return Ok(()),
                Some(Err(sse_stream::Error::Body(error))) => {
                    return Err(broken_off(error.downcast_ref().copied()).into());
                }
                _ => return Err(broken_off(None).into()),
            };
            let Some(data) = event.data.filter(|data| !data.trim().is_empty()) else { continue };
            if data.trim() == "[DONE]" {
                return Ok(());
            }
            self.add(data.as_bytes())?;
            if self.is_over && !self.is_counted {
                let counting = async {
                    while let Some(Ok(event)) = events.next().await
                        && !self.is_last(event.data.as_deref().unwrap_or_default())
                    {
                    }
                };
                unless_silent(FOR_THE_COUNT, counting).await;
            }
            if self.words.is_full() || self.is_over {
                return Ok(());
            }
            if self.is_finished || self.words.has_begun() {
                let patience = if self.is_finished { AFTER_FINISH } else { AMID_WORDS };
                seconds.store(patience.as_secs(), Ordering::Relaxed);
            }
        }
    }

    /// Of an event after the answer's end, only the count is taken.
    fn is_last(&self, data: &str) -> bool {
        let is_small = check_json_values(data.as_bytes(), MAX_VALUES).is_ok();
        let chunk = is_small.then(|| serde_json::from_str::<Chunk>(data).ok()).flatten();
        data.trim() == "[DONE]" || chunk.is_some_and(|chunk| self.meter.report(&chunk.usage))
    }

    /// Returns whether it held a choice.
    fn add(&mut self, json: &[u8]) -> Result<bool, Broken> {
        check_json_values(json, MAX_VALUES).map_err(|_| {
            Failure::passing("the server's answer holds too many values for a chat completion")
                .of(Trouble::NoAnswer)
        })?;
        let chunk: Chunk = serde_json::from_slice(json).map_err(|_| not_a_completion())?;
        if let Some(error) = chunk.error {
            return Err(Broken::Complained(Complaint::amid_answer(&error)));
        }
        let taken = chunk.choices.into_iter().flatten().next().map(|choice| self.take(choice));
        self.is_counted = self.meter.report(&chunk.usage);
        Ok(taken.transpose()?.is_some())
    }

    fn take(&mut self, choice: Choice) -> Result<(), Broken> {
        let delta = choice.delta.or(choice.message).unwrap_or_default();
        let earlier = self.calls.bytes();
        self.calls.add(delta.tool_calls.unwrap_or_default())?;
        let thought = delta.reasoning_content.as_str().or(delta.reasoning.as_str());
        self.words.think(thought.unwrap_or_default());
        let said = [thought, delta.refusal.as_deref()].into_iter().flatten().map(str::len);
        self.meter
            .add(said.sum::<usize>() + bytes_of(&delta.content) + self.calls.bytes() - earlier);
        match &delta.content {
            Value::Array(parts) => (parts.iter())
                .filter(|part| part["type"] == "text" || part["type"].is_null())
                .for_each(|part| self.words.push(part["text"].as_str().unwrap_or_default())),
            text => self.words.push(text.as_str().unwrap_or_default()),
        }
        if let Some(refusal) = delta.refusal.filter(|refusal| !refusal.is_empty()) {
            self.words.push_plain(&refusal);
            self.ending = Some(Ending::Filtered);
        }
        if let Some(so_far) = self.so_far {
            let (taken_back, added) = self.words.news();
            so_far.revise(taken_back, added);
        }
        match choice.finish_reason.as_deref().unwrap_or_default() {
            "" => return Ok(()),
            "length" | "model_length" => self.ending = self.ending.or(Some(Ending::Length)),
            "content_filter" => self.ending = Some(Ending::Filtered),
            "error" => return Err(Broken::Complained(Complaint::amid_answer(&Value::Null))),
            _ => {}
        }
        self.is_finished = true;
        self.is_over = self.calls.is_empty() && (delta.content.is_null() || delta.content == "");
        Ok(())
    }
}
