//! Stylesheets, scripts and images, compiled into the binary.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use rust_embed::Embed;
use sha2::{Digest, Sha256};

use super::Language;

#[derive(Embed)]
#[folder = "assets"]
struct Folder;

struct Assets {
    /// A digest of them all. It is part of every address, so browsers may keep a file for good.
    version: String,
    /// By path: the media type and the content.
    files: BTreeMap<String, (String, Bytes)>,
}

static ASSETS: LazyLock<Assets> = LazyLock::new(|| {
    let embedded = Folder::iter().filter_map(|path| {
        let file = Folder::get(&path)?;
        Some((path.into_owned(), file.metadata.mimetype().to_owned(), file.data.into_owned()))
    });
    let strings = Language::ALL.map(|language| {
        let path = format!("strings/{}.js", language.tag());
        (path, "text/javascript".to_owned(), language.script().into_bytes())
    });
    let files: BTreeMap<_, _> = (embedded.chain(strings))
        .map(|(path, kind, data)| (path, (format!("{kind}; charset=utf-8"), Bytes::from(data))))
        .collect();
    let digest = files.values().fold(Sha256::new(), |digest, (_, data)| digest.chain_update(data));
    Assets { version: hex::encode(&digest.finalize()[..6]), files }
});

/// The address of a file under `assets/`.
pub fn url(path: &str) -> String {
    format!("/assets/{}/{path}", ASSETS.version)
}

pub async fn serve(Path((version, path)): Path<(String, String)>) -> Response {
    let Some((kind, data)) = ASSETS.files.get(&path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // During an upgrade a page from one node may ask another for a version that it does not have.
    let current = version == ASSETS.version;
    let cache = if current { "public, max-age=31536000, immutable" } else { "no-store" };
    ([(CONTENT_TYPE, kind.as_str()), (CACHE_CONTROL, cache)], data.clone()).into_response()
}
