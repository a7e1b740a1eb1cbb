//! Answering with a list whose items may be too large to hold together.
//!
//! An ordinary page is one part, read from one state. A larger one is read and sent a part at a
//! time, and the caller's access is checked again whenever the client has been waited for.

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::json;
use viewshed_kernel::{Caller, PART_BYTES, Page, Paging, Result};

/// Of a batch, whose items' sizes are not known before they are read.
const IDS_A_PART: usize = 4;

/// The page that `paging` asks for, with each item made small by `summarise` as it arrives.
pub async fn summarised<T, U, F: Future<Output = Result<Page<T>>>>(
    paging: Paging,
    list: impl FnMut(Paging) -> F,
    mut summarise: impl FnMut(T) -> U,
) -> Result<Page<U>> {
    let (mut parts, mut whole) = (std::pin::pin!(parts(paging, list)), Page::default());
    while let Some((part, _)) = parts.try_next().await? {
        whole.items.extend(part.items.into_iter().map(&mut summarise));
        (whole.total, whole.next_cursor) = (part.total, part.next_cursor);
    }
    Ok(whole)
}

/// The page that `paging` asks for, as JSON.
pub async fn json_page<T, F>(
    caller: Caller,
    paging: Paging,
    list: impl Fn(Caller, Paging) -> F + Send + 'static,
) -> super::problem::Result<Response>
where
    T: Serialize + Send + 'static,
    F: Future<Output = Result<Page<T>>> + Send + 'static,
{
    let reader = caller.clone();
    let parts = parts(paging, move |paging| list(reader.clone(), paging));
    let parts = parts.map_ok(|(Page { items, total, next_cursor }, is_last)| {
        (
            items,
            is_last.then(|| format!(",\"total\":{total},\"next_cursor\":{}", json!(next_cursor))),
        )
    });
    respond(caller, pieces(parts)).await
}

/// `{"items":[…]}`, with what `load` gives for `ids`.
pub async fn json_batch<T: Serialize + Send + 'static>(
    caller: Caller,
    ids: &[&str],
    load: fn(&Caller, &[&str]) -> Result<Vec<T>>,
) -> super::problem::Result<Response> {
    let owned = |ids: &[&str]| ids.iter().map(|&id| id.to_owned()).collect();
    let (reader, batches): (_, Vec<Vec<String>>) =
        (caller.clone(), ids.chunks(IDS_A_PART).map(owned).collect());
    let parts = stream::iter(batches).map(move |ids| {
        Ok((load(&reader, &ids.iter().map(String::as_str).collect::<Vec<_>>())?, None))
    });
    let end = stream::iter([Ok((Vec::new(), Some(String::new())))]);
    respond(caller, pieces(parts.chain(end))).await
}

/// Each part, and whether it is the last.
fn parts<T, F: Future<Output = Result<Page<T>>>>(
    paging: Paging,
    list: impl FnMut(Paging) -> F,
) -> impl Stream<Item = Result<(Page<T>, bool)>> {
    stream::try_unfold((list, Some(paging.in_parts())), |(mut list, paging)| async move {
        let Some(paging) = paging else { return Ok(None) };
        let part = list(paging.clone()).await?;
        let rest = paging.after_part(&part);
        Ok(Some(((part, rest.is_none()), (list, rest))))
    })
}

type Pieces = BoxStream<'static, Result<Vec<u8>>>;

/// Each part's items as JSON. The last part brings the fields that follow the items.
fn pieces<T: Serialize>(
    parts: impl Stream<Item = Result<(Vec<T>, Option<String>)>> + Send + 'static,
) -> Pieces {
    let (mut opening, mut separator) = (Some("{\"items\":["), "");
    let write = move |part: Result<(Vec<T>, Option<String>)>| {
        let (items, ending) = part?;
        let mut json = Vec::from(opening.take().unwrap_or_default());
        for item in items {
            json.extend(std::mem::replace(&mut separator, ",").bytes());
            serde_json::to_writer(&mut json, &item).map_err(anyhow::Error::from)?;
        }
        json.extend(ending.iter().flat_map(|fields| format!("]{fields}}}").into_bytes()));
        Ok(json)
    };
    parts.map(write).fuse().boxed()
}

/// Whether it is streamed follows from the answer's own length, and so from nothing hidden.
async fn respond(caller: Caller, mut pieces: Pieces) -> super::problem::Result<Response> {
    let first = gather(&mut pieces).await?;
    let body = if first.len() < PART_BYTES {
        Body::from(first)
    } else {
        // An error breaks the connection off, so that a part is never taken for the whole.
        let rest = stream::try_unfold((caller, pieces), |(caller, mut pieces)| async move {
            caller.refresh().await?;
            let json = gather(&mut pieces).await?;
            Result::<_>::Ok((!json.is_empty()).then_some((json, (caller, pieces))))
        });
        Body::from_stream(stream::iter([Ok(first)]).chain(rest))
    };
    Ok(([(CONTENT_TYPE, "application/json")], body).into_response())
}

async fn gather(pieces: &mut Pieces) -> Result<Vec<u8>> {
    let mut json = pieces.try_next().await?.unwrap_or_default();
    while json.len() < PART_BYTES
        && let Some(piece) = pieces.try_next().await?
    {
        json.extend(piece);
    }
    Ok(json)
}
