//! An error in a model server's own words, and what it means for those who wait.

use std::time::Duration;

use http::StatusCode;
use itertools::Itertools;
use serde_json::Value;
use viewshed_egress::Response;
use viewshed_kernel::check_json_values;
use viewshed_store::agents::trouble::Trouble;

use super::echoes::Private;
use super::reading::{MAX_VALUES, unless_silent};
use crate::relays::failure::{Failure, trouble_of};

/// An error may repeat the whole request.
const MAX_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

/// What vendors call the troubles whose status does not tell them from others.
const SIGNS: &[(Trouble, &[&str])] = &[
    (Trouble::OutOfQuota, &["insufficient_quota", "credit balance"]),
    (Trouble::KeyRefused, &["invalid_api_key", "api key not valid", "valid api key"]),
    (
        Trouble::TooLong,
        &["context_length_exceeded", "context length", "context size", "prompt is too long"],
    ),
];

pub(super) struct Complaint {
    /// None if it came in the midst of an answer.
    status: Option<StatusCode>,
    /// Without the server's words.
    failure: Failure,
    message: String,
    code: String,
}

impl Complaint {
    pub async fn of_response(mut response: Response) -> Self {
        let mut body = Vec::new();
        let reading = async {
            while body.len() < MAX_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                body.extend_from_slice(&chunk);
            }
        };
        unless_silent(PATIENCE, reading).await;
        let text = String::from_utf8_lossy(&body);
        let json = check_json_values(&body, MAX_VALUES).ok();
        let error = json.and_then(|()| serde_json::from_str(&text).ok()).unwrap_or_else(|| {
            let is_plain = !text.trim_start().starts_with(['<', '{', '[']);
            if is_plain { text.as_ref().into() } else { Value::Null }
        });
        Self::new(Some(response.status()), Failure::answered(&response, false), &error)
    }

    pub fn amid_answer(error: &Value) -> Self {
        let status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = status.and_then(|code| StatusCode::from_u16(code).ok());
        let failure = Failure::passing("the model's server reported an error");
        Self::new(None, failure.of(status.map_or(Trouble::Unreachable, trouble_of)), error)
    }

    fn new(status: Option<StatusCode>, failure: Failure, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| error.is_object()).unwrap_or(body);
        let code = error["code"].as_str().or(error["type"].as_str()).unwrap_or_default();
        Self { status, failure, message: message_of(error), code: code.into() }
    }

    /// Whether the request's `user` field is among what it refuses.
    pub fn refuses_user(&self) -> bool {
        self.refuses(&["body.user:", "'user'", "\"user\"", "`user`", ": user"], &[])
    }

    pub fn refuses_stream_options(&self) -> bool {
        let also = ["not support", "not allowed", "not permitted", "only allowed", "invalid"];
        self.refuses(&["stream_options", "include_usage"], &also)
    }

    fn refuses(&self, names_it: &[&str], also: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        let is_unknown = ["extra ", "unknown", "unrecognized", "unsupported", "unexpected key"];
        // One that repeats the request names every field.
        let is_echo = message.contains("\"messages\":") || message.contains("'messages':");
        self.status.is_some_and(|status| matches!(status.as_u16(), 400 | 422))
            && !is_echo
            && names_it.iter().any(|name| message.contains(name))
            && is_unknown.iter().chain(also).any(|word| message.contains(word))
    }

    pub fn failure(self, private: &Private) -> Failure {
        let Self { status, mut failure, message, code } = self;
        let said = format!("{code} {message}").to_lowercase();
        let signed = SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| said.contains(sign)));
        failure.trouble = signed.map_or(failure.trouble, |(trouble, _)| *trouble);
        if !matches!(failure.trouble, Trouble::Busy | Trouble::Unreachable) {
            failure.retry_after = None;
        }
        let may_have_written = status.is_none_or(|status| status.is_server_error());
        let code = private.left_out_of(&code, may_have_written);
        let message = private.left_out_of(&message, may_have_written);
        let says = |text: &&String| text.contains(char::is_alphanumeric);
        failure.cause.extend(Some(&message).filter(says).map(|message| format!(": {message}")));
        failure.cause.extend(Some(&code).filter(says).map(|code| format!(" ({code})")));
        failure
    }
}

/// Only the fields that hold a message: others, such as `input`, repeat the request.
fn message_of(error: &Value) -> String {
    match error {
        // Some servers wrap another's error as text. Each level is shorter, and twice as escaped.
        Value::String(text) => match serde_json::from_str::<Value>(text) {
            Ok(inner) if inner.is_object() => message_of(&inner),
            _ => text.clone(),
        },
        Value::Array(errors) => errors.iter().take(5).map(message_of).join("; "),
        Value::Object(fields) => {
            let said = ["message", "msg", "detail", "error"].iter().find_map(|it| fields.get(*it));
            let said = said.map(message_of).unwrap_or_default();
            let Some(place) = error["loc"].as_array() else { return said };
            let step = |step: &Value| step.as_str().map_or_else(|| step.to_string(), String::from);
            format!("{}: {said}", place.iter().map(step).join("."))
        }
        _ => String::new(),
    }
}
