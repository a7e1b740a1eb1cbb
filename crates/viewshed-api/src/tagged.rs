//! Answers that a later change can name in `If-Match`.

use axum::http::header::ETAG;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use viewshed_door::access::precondition::etag;
use viewshed_door::extract::Json;

/// A JSON answer with its ETag.
pub struct Tagged<T>(pub T);

impl<T: Serialize> IntoResponse for Tagged<T> {
    fn into_response(self) -> Response {
        tagged_by(|whole| whole, self.0)
    }
}

/// For an answer of which only one part can be changed, and so makes the ETag.
pub fn tagged_by<T: Serialize, Part: Serialize>(part: fn(&T) -> &Part, answer: T) -> Response {
    ([(ETAG, etag(part(&answer)))], Json(answer)).into_response()
}
