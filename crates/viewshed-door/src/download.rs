//! Serving a file that a user uploaded, so that it can never run script on this origin.

use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HeaderName, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// `sandbox` gives the file an origin of its own and no script; the rest lets it load nothing.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; \
     media-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// The schema of a body that is a file.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(#[expect(dead_code, reason = "only its schema is used")] Vec<u8>);

#[derive(Clone, Copy)]
pub enum Disposition {
    Inline,
    Attachment,
}

pub fn file(name: &str, media_type: &str, bytes: Vec<u8>, disposition: Disposition) -> Response {
    let how = match disposition {
        Disposition::Inline => "inline",
        Disposition::Attachment => "attachment",
    };
    let name = name.rsplit('/').next().unwrap_or_default();
    let plain_name: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || "._- ".contains(c) { c } else { '_' })
        .collect();
    let encoded_name = utf8_percent_encode(name, ESCAPED);
    // Served as anything runnable, it would pass the portal's own `script-src 'self'`.
    let is_code = media_type.contains("script")
        || media_type == "text/css"
        || media_type == "application/wasm";
    let media_type = if is_code { "text/plain" } else { media_type };
    let is_utf8_text = media_type.starts_with("text/") && str::from_utf8(&bytes).is_ok();
    let headers = [
        (
            CONTENT_TYPE,
            if is_utf8_text { format!("{media_type}; charset=utf-8") } else { media_type.into() },
        ),
        (
            CONTENT_DISPOSITION,
            format!("{how}; filename=\"{plain_name}\"; filename*=UTF-8''{encoded_name}"),
        ),
        (CONTENT_SECURITY_POLICY, POLICY.into()),
        (X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin".into()),
    ];
    (headers, bytes).into_response()
}
