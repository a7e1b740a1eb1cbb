//! Answers that a later change can name in `If-Match`.

use axum::http::header::ETAG;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use viewshed_service::access::precondition::etag;

use crate::http::extract::Json;

/// A JSON answer with its ETag.
pub struct Tagged<T>(pub T);

impl<T: Serialize> IntoResponse for Tagged<T> {
    fn into_response(self) -> Response {
        ([(ETAG, etag(&self.0))], Json(self.0)).into_response()
    }
}
