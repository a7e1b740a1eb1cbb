//! ETags, and refusing a change that was made to an older state.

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
    // A compressing proxy weakens the tags that it passes on.
    let matches = |tag: &str| tag.trim() == "*" || tag.trim().trim_start_matches("W/") == current;
    if if_match.is_none_or(|tags| tags.split(',').any(matches)) {
        return Ok(());
    }
    Err(Error::refused(
        RefusalKind::Stale,
        "precondition_failed",
        "it was edited since you read it; read it again",
    ))
}
