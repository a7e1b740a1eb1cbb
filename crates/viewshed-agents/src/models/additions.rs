//! What an admin may add to each of a model's requests.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use viewshed_egress::secret_header;
use viewshed_kernel::input::check_secret;
use viewshed_kernel::{Error, Result};

const MAX_BODY_BYTES: usize = 16_000;
const MAX_HEADERS: usize = 20;
const MAX_HEADER_NAME: usize = 100;
/// What a run decides. With `n`, several answers would come mixed.
const OWN_FIELDS: [&str; 4] = ["messages", "tools", "functions", "n"];
/// What frames a request, or says where it goes.
const OWN_HEADERS: [&str; 11] = [
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) fn check_body(body: &Map<String, Value>) -> Result<()> {
    // Some servers read a field's name in any letter case.
    let is_own = |name: &&String| OWN_FIELDS.contains(&viewshed_core::fold(name).as_str());
    if let Some(name) = body.keys().find(is_own) {
        return Err(Error::invalid(format!("body cannot set {name}, which Viewshed decides")));
    }
    if serde_json::to_vec(body).map_or(true, |json| json.len() > MAX_BODY_BYTES) {
        return Err(Error::invalid(format!("body is over the limit of {MAX_BODY_BYTES} bytes")));
    }
    Ok(())
}

/// Returns them trimmed, with their names in lower case.
pub(super) fn check_headers(given: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    if given.len() > MAX_HEADERS {
        return Err(Error::invalid(format!("a model has at most {MAX_HEADERS} headers")));
    }
    let mut headers = BTreeMap::new();
    for (name, value) in given {
        let name = name.trim().to_ascii_lowercase();
        // Not named, since it may be a secret that was typed in the wrong place.
        if name.len() > MAX_HEADER_NAME || secret_header(&name, "").is_none() {
            return Err(Error::invalid("a header's name is one word, such as api-key"));
        }
        if OWN_HEADERS.contains(&name.as_str()) {
            return Err(Error::invalid(format!(
                "headers cannot set {name}, which Viewshed decides"
            )));
        }
        let value = check_secret("a header's value", Some(value))?
            .ok_or_else(|| Error::invalid("a header has no value"))?;
        if headers.insert(name.clone(), value).is_some() {
            return Err(Error::invalid(format!("the header {name} is given twice")));
        }
    }
    Ok(headers)
}
