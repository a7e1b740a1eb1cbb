use std::convert::Infallible;

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::stream;
use utoipa_axum::routes;
use viewshed_agents::chat::events;

use crate::Routes;
use crate::auth::Auth;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(stream_events))
}

/// The caller's live events, which hold ids only. There is no replay: each stream starts with
/// `resync`.
#[utoipa::path(get, path = "/v1/events", tag = "conversations",
    responses((status = 200, description = "Server-sent events", content_type = "text/event-stream", body = String)))]
async fn stream_events(Auth(caller): Auth) -> impl IntoResponse {
    let events = stream::unfold(events::subscribe(caller), |mut stream| async move {
        let event = stream.next().await?;
        let event = Event::default().event(event.name()).data(event.data().to_string());
        Some((Ok::<_, Infallible>(event), stream))
    });
    // The header stops nginx from holding events back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
}
