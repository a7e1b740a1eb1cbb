//! Errors, in OpenAI's shape.

use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use viewshed_agents::Trouble;
use viewshed_agents::client_calls::Failure;
use viewshed_core::Refusal;
use viewshed_door::Error;
use viewshed_door::extract::Json;
use viewshed_door::problem::{Problem, annotate};

pub struct OpenAiError {
    status: StatusCode,
    code: &'static str,
    message: String,
    param: Option<String>,
    cause: Option<Box<Error>>,
    /// The agent may have acted, so a client must not ask again by itself.
    has_run: bool,
}

impl OpenAiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), param: None, cause: None, has_run: false }
    }

    pub fn of_field(field: &str, code: &'static str, why: &str) -> Self {
        let error = Self::new(StatusCode::BAD_REQUEST, code, format!("{field}: {why}"));
        Self { param: Some(field.into()), ..error }
    }

    fn body(&self) -> Value {
        let kind = match self.status.as_u16() {
            429 if self.code == "budget_exhausted" => "insufficient_quota",
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        json!({"error": {"message": self.message, "type": kind, "param": self.param, "code": self.code}})
    }

    pub fn amid_stream(self) -> String {
        if let Some(cause) = self.cause.as_ref().filter(|_| self.status.is_server_error()) {
            tracing::error!(route = "/openai/v1/chat/completions", cause = format!("{cause:#}"));
        }
        self.body().to_string()
    }
}

impl From<Error> for OpenAiError {
    fn from(error: Error) -> Self {
        let problem = Problem::of(&error);
        let status = match problem.status() {
            StatusCode::UNPROCESSABLE_ENTITY => StatusCode::BAD_REQUEST,
            other => other,
        };
        let (code, message) = match error {
            // It does not repeat the id, so that it is the same for every agent.
            Error::NotFound => {
                ("model_not_found", "there is no such model; /openai/v1/models lists yours".into())
            }
            Error::Unauthenticated => {
                ("invalid_api_key", "the key must be a personal token of Viewshed's".into())
            }
            _ => (problem.code, problem.detail),
        };
        Self { cause: Some(error.into()), ..Self::new(status, code, message) }
    }
}

impl From<Refusal> for OpenAiError {
    fn from(refusal: Refusal) -> Self {
        Error::from(refusal).into()
    }
}

impl From<Failure> for OpenAiError {
    fn from(failure: Failure) -> Self {
        let error = match failure {
            Failure::Error(error) => error.into(),
            Failure::Unanswered(trouble) => unanswered(trouble),
        };
        Self { has_run: true, ..error }
    }
}

fn unanswered(trouble: Trouble) -> OpenAiError {
    let upstream = StatusCode::BAD_GATEWAY;
    let (status, code, message) = match trouble {
        Trouble::Unreachable => (upstream, "unreachable", "the agent's server cannot be reached"),
        Trouble::Busy => (upstream, "busy", "the agent's server is busy; try again shortly"),
        Trouble::Stalled => {
            (StatusCode::GATEWAY_TIMEOUT, "stalled", "the agent's server fell silent")
        }
        Trouble::KeyRefused => {
            (upstream, "key_refused", "the agent's server refused Viewshed's key; tell an admin")
        }
        Trouble::OutOfQuota => {
            (upstream, "out_of_quota", "the model's account has run out of quota; tell an admin")
        }
        Trouble::TooLong => (
            StatusCode::BAD_REQUEST,
            "context_length_exceeded",
            "the messages do not fit the model's context; send fewer or shorter ones",
        ),
        Trouble::Refused => (upstream, "refused", "the agent's server refused the request"),
        Trouble::NoAnswer => (upstream, "no_answer", "the agent's server gave no answer"),
        Trouble::AccessChanged => (
            StatusCode::FORBIDDEN,
            "access_changed",
            "the agent or your access changed while it was answering; ask again",
        ),
        Trouble::Internal => (
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "Viewshed failed; its log has the cause",
        ),
    };
    OpenAiError::new(status, code, message)
}

impl IntoResponse for OpenAiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.body())).into_response();
        let headers = response.headers_mut();
        if self.has_run || matches!(self.code, "budget_exhausted" | "agent_unavailable") {
            headers.insert("x-should-retry", HeaderValue::from_static("false"));
        }
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        match self.cause {
            Some(cause) => annotate(&cause, response),
            None => response,
        }
    }
}
