//! The `Viewshed-Once` header, with which a person's change can be sent again safely.

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::Response;
use viewshed_door::access::Once;

/// Leaves the key for `Auth`, and tells a repeat what the first request made.
pub async fn carry_key(mut request: Request, next: Next) -> Response {
    let Some(key) = request.headers().get("viewshed-once") else { return next.run(request).await };
    let once = Once::new(String::from_utf8_lossy(key.as_bytes()).into());
    request.extensions_mut().insert(once.clone());
    let mut response = next.run(request).await;
    if let Some(made) = once.made_earlier().and_then(|id| HeaderValue::from_str(id).ok()) {
        response.headers_mut().insert("viewshed-made", made);
    }
    response
}
