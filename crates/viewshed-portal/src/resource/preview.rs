//! One file, of an artifact or a skill, shown in the page.

use askama::Template;
use viewshed_catalogue::resources::artifact::Download;
use viewshed_catalogue::resources::{FileInfo, artifact, skill};
use viewshed_door::Authorized;
use viewshed_door::access::Read;

use crate::{Page, Result, fragment, markdown};

const MAX_TEXT_BYTES: i64 = 256 << 10;

#[derive(Template)]
#[template(path = "resource/preview.html")]
struct Preview<'a> {
    page: &'a Page,
    file: &'a FileInfo,
    address: String,
    download: String,
    form: Form,
}

enum Form {
    Image,
    Page,
    Markdown(String),
    Text(String),
    Unavailable,
}

pub async fn of_artifact(page: &Page, proof: &Authorized<Read>, file: &FileInfo) -> Result<String> {
    let address = format!("/v1/resources/{}/file", proof.id());
    let form = match file.media_type.as_str() {
        "text/html" => Form::Page,
        _ => form_of(file, artifact::download(proof)).await?,
    };
    let download = format!("{address}?download=true");
    fragment(&Preview { page, file, address, download, form })
}

/// A skill's HTML is a source to read, like its scripts.
pub async fn in_skill(page: &Page, proof: &Authorized<Read>, file: &FileInfo) -> Result<String> {
    let name: String = url::form_urlencoded::byte_serialize(file.name.as_bytes()).collect();
    let address = format!("/v1/resources/{}/files?name={name}", proof.id());
    let form = form_of(file, skill::file(proof, &file.name)).await?;
    fragment(&Preview { page, file, download: address.clone(), address, form })
}

/// A name says little about whether a file is text, so its bytes decide.
async fn form_of(
    file: &FileInfo,
    read: impl Future<Output = viewshed_door::Result<Download>>,
) -> Result<Form> {
    Ok(match file.media_type.split_once('/').unwrap_or_default() {
        ("image", "png" | "jpeg" | "gif" | "webp" | "avif" | "svg+xml") => Form::Image,
        (_, "pdf" | "rtf") => Form::Unavailable,
        _ if file.size > MAX_TEXT_BYTES => Form::Unavailable,
        (_, subtype) => match String::from_utf8(read.await?.bytes) {
            Ok(text) if text.contains('\0') => Form::Unavailable,
            Ok(text) if subtype.ends_with("markdown") => Form::Markdown(markdown::render(&text)),
            Ok(text) => Form::Text(text),
            Err(_) => Form::Unavailable,
        },
    })
}
