//! ETags, and refusing a change that was made to an older state.

use headers::{Header, IfNoneMatch};
use http::HeaderValue;
use serde::Serialize;
use sha2::{Digest, Sha256};
use viewshed_core::RefusalKind;

use crate::{Error, Result};

/// The ETag of a view. It is a digest of what its reader is shown, so it reveals nothing more.
pub fn etag(view: &impl Serialize) -> String {
    let digest = Sha256::digest(serde_json::json!(view).to_string());
    format!("\"{}\"", hex::encode(&digest[..12]))
}

/// `if_match` is the value of an `If-Match` header. Without one, any state will do.
pub fn check(current: &str, if_match: Option<&str>) -> Result<()> {
    if if_match.is_none_or(|tags| names(tags, current) == Some(true)) {
        return Ok(());
    }
    Err(Error::refused(
        RefusalKind::Stale,
        "precondition_failed",
        "it was edited since you read it; read it again",
    ))
}

/// Compares weakly, as `If-None-Match` does, since a compressing proxy weakens the tags that it
/// passes on.
fn names(tags: &str, current: &str) -> Option<bool> {
    let tags = IfNoneMatch::decode(&mut HeaderValue::from_str(tags).iter()).ok()?;
    Some(!tags.precondition_passes(&current.parse().ok()?))
}
