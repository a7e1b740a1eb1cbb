//! Reading a request's body within its own limit, and within the node's room for all of them.

use axum::body::{Body, HttpBody};
use futures_util::StreamExt;
use tokio::sync::Semaphore;
use viewshed_core::{Refusal, RefusalKind};
use viewshed_service::{Error, Result};

/// Bytes of half-received bodies. It counts what has arrived, so a client cannot reserve room by
/// declaring a length.
static ROOM: Semaphore = Semaphore::const_new(1 << 30);
/// This much of a body is not counted, so ordinary requests go on when uploads fill the room.
const UNCOUNTED_BYTES: usize = 64 << 10;

/// Reads a body of at most `most` bytes. One that says it is larger is refused unread.
pub async fn read_body(body: Body, most: usize) -> Result<Vec<u8>> {
    let too_large = || {
        let limit = if most < 1 << 20 {
            format!("{} KiB", most >> 10)
        } else {
            format!("{} MiB", most >> 20)
        };
        Refusal::too_large(format!("the body is over the limit of {limit}"))
    };
    if body.size_hint().lower() > most as u64 {
        return Err(too_large().into());
    }
    let (mut chunks, mut bytes, mut room_taken) = (body.into_data_stream(), Vec::new(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|_| Error::invalid("the body was cut off, or came too slowly"))?;
        if bytes.len() + chunk.len() > most {
            return Err(too_large().into());
        }
        if bytes.len() + chunk.len() > UNCOUNTED_BYTES {
            room_taken.push(ROOM.try_acquire_many(chunk.len() as u32).map_err(|_| {
                let detail = "too many large uploads are under way; try again shortly";
                Error::refused(RefusalKind::TooMany { retry_after: 10 }, "busy", detail)
            })?);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
