//! Reading a request's body within its own limit, and within the node's room for all of them.

use std::cell::RefCell;

use axum::body::{Body, BodyDataStream, HttpBody};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use viewshed_core::{Refusal, RefusalKind};
use viewshed_kernel::{Error, Result};

/// The first bytes of a request have a room of their own, so ordinary requests go on when uploads
/// fill the other. The two make 1 GiB.
const FIRST_BYTES: usize = 64 << 10;
static ROOM_FOR_FIRST_BYTES: Semaphore = Semaphore::const_new(256 << 20);
static ROOM_FOR_THE_REST: Semaphore = Semaphore::const_new(768 << 20);

/// A buffer grows toward its declared length by this factor: few copies are left behind, and a
/// client cannot take much room by declaring a length that it does not send.
const GROWTH: usize = 8;

tokio::task_local! {
    static TAKEN: RefCell<Taken>;
}

#[derive(Default)]
struct Taken {
    bytes: usize,
    permits: Vec<SemaphorePermit<'static>>,
}

impl Taken {
    fn add(&mut self, bytes: usize) -> Result<()> {
        let first = bytes.min(FIRST_BYTES.saturating_sub(self.bytes));
        for (room, bytes) in [(&ROOM_FOR_FIRST_BYTES, first), (&ROOM_FOR_THE_REST, bytes - first)] {
            if bytes > 0 {
                let permit = room.try_acquire_many(bytes.try_into().unwrap_or(u32::MAX));
                self.permits.push(permit.map_err(|_| {
                    let detail = "too many large uploads are under way; try again shortly";
                    Error::refused(RefusalKind::TooMany { retry_after: 10 }, "busy", detail)
                })?);
            }
        }
        self.bytes += bytes;
        Ok(())
    }
}

/// Runs a handler, which keeps the room that its body takes until it has answered: the bytes may
/// wait for a parser or the writers' lock long after they have arrived.
pub fn keeping_room<F: Future>(handler: F) -> impl Future<Output = F::Output> {
    TAKEN.scope(RefCell::default(), handler)
}

/// Counts bytes that this request holds, or refuses it as `busy`.
pub(super) fn take_room(bytes: usize) -> Result<()> {
    let taken = TAKEN.try_with(|taken| taken.borrow_mut().add(bytes));
    taken.map_err(|_| anyhow::anyhow!("a body was read outside `keeping_room`"))?
}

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
    let declared = body.size_hint().exact().map(|length| length as usize);
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|_| Error::invalid("the body was cut off, or came too slowly"))?;
        let length = bytes.len() + chunk.len();
        if length > most {
            return Err(too_large().into());
        }
        if length > bytes.capacity() {
            let capacity = capacity_for(length, declared.unwrap_or(most));
            // The old buffer stays counted, since the allocator does not give it back at once.
            if let Err(busy) = take_room(capacity) {
                tokio::spawn(discard(chunks));
                return Err(busy);
            }
            bytes.reserve_exact(capacity - bytes.len());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// The smallest step on the way to `whole` that holds `length` bytes.
fn capacity_for(length: usize, whole: usize) -> usize {
    let steps = std::iter::successors(Some(whole), |step| Some(step / GROWTH));
    steps.take_while(|&step| step >= length).last().unwrap_or(length)
}

/// A client that is cut off while it sends reports a broken connection, and not the refusal.
async fn discard(mut rest: BodyDataStream) {
    while let Some(Ok(_)) = rest.next().await {}
}
