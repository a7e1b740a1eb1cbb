//! Errors, as the API answers them.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::RefusalKind;
use viewshed_kernel::Error;

use super::extract::Json;

pub type Result<T> = std::result::Result<T, ApiError>;

#[derive(Debug)]
pub struct ApiError(pub Error);

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

/// Why a response is a fault. It is logged, and never sent.
#[derive(Clone)]
pub struct Cause(pub String);

/// An RFC 9457 problem document.
#[derive(Serialize, ToSchema)]
pub struct Problem {
    pub title: &'static str,
    pub status: u16,
    /// Stable, for programs.
    pub code: &'static str,
    /// The cause, for people.
    pub detail: String,
}

/// The whole answer for anything hidden, missing, deleted or another organisation's.
#[derive(Serialize, ToSchema)]
pub struct NotFound {
    pub found: bool,
}

impl Problem {
    fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { title, status: status.as_u16(), code, detail: detail.into() }
    }

    /// What any door may say of an error. A fault's own cause goes only to the log.
    pub fn of(error: &Error) -> Self {
        match error {
            Error::Unauthenticated => {
                Self::new(StatusCode::UNAUTHORIZED, "unauthenticated", error.to_string())
            }
            Error::NotFound => Self::new(StatusCode::NOT_FOUND, "not_found", error.to_string()),
            Error::Refused(refusal) => {
                let status = match refusal.kind {
                    RefusalKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
                    RefusalKind::Forbidden => StatusCode::FORBIDDEN,
                    RefusalKind::Conflict => StatusCode::CONFLICT,
                    RefusalKind::Stale => StatusCode::PRECONDITION_FAILED,
                    RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                    RefusalKind::TooMany { .. } => StatusCode::TOO_MANY_REQUESTS,
                };
                Self::new(status, refusal.code, &refusal.detail)
            }
            Error::Unavailable(_) => {
                let detail = "the server cannot confirm that it is current; try again shortly";
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
            }
            Error::StorageFull => {
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "storage_full", error.to_string())
            }
            Error::Internal(_) => {
                let detail =
                    "something went wrong; the server's log has the cause under this X-Request-Id";
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
            }
        }
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status(), [(CONTENT_TYPE, "application/problem+json")], Json(self)).into_response()
    }
}

/// Gives a door's own error answer its `Retry-After`, and its cause for the log.
pub fn annotate(error: &Error, mut response: Response) -> Response {
    let retry_after = match error {
        Error::Refused(refusal) => match refusal.kind {
            RefusalKind::TooMany { retry_after } => Some(retry_after),
            _ => None,
        },
        Error::Unavailable(_) => Some(1),
        _ => None,
    };
    response.headers_mut().extend(retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
    if matches!(error, Error::Unavailable(_) | Error::StorageFull | Error::Internal(_)) {
        response.extensions_mut().insert(Cause(format!("{error:#}")));
    }
    response
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        match &self.0 {
            Error::NotFound => {
                (StatusCode::NOT_FOUND, Json(NotFound { found: false })).into_response()
            }
            error @ Error::Unauthenticated => {
                ([(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))], Problem::of(error))
                    .into_response()
            }
            error => annotate(error, Problem::of(error).into_response()),
        }
    }
}

pub async fn method_not_allowed() -> Problem {
    Problem::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "method_not_allowed",
        "this route does not take that method",
    )
}
